"""Tracearr's watch history, through its public API v2."""

from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass

import httpx
import structlog

from sidecar.config.settings import Service
from sidecar.model import Item, User
from sidecar.runtime.clock import DAY, Clock
from sidecar.servers.errors import NotFound, ServerError, Unavailable
from sidecar.servers.http import Api, Json, Query, expected_shape
from sidecar.servers.replies import from_date, plain_id, to_date

PAGE_SIZE = 100
MOST_PAGES = 10  # newest first, so this bounds both the requests and how far back a busy server is seen
WAIT_WHEN_LIMITED = 60.0

log = structlog.get_logger()


@dataclass(frozen=True)
class Play:
    item_id: str
    server_kind: str
    name: str
    user: User
    at: float
    finished: bool

    def describes(self, item: Item) -> bool:
        """Ids can repeat across the servers that one Tracearr watches; titles rarely do as well."""
        return self.name.casefold() == (item.series_name or item.name).casefold()


class Tracearr:
    """One server's view of Tracearr. History is an extra, so a failure gives what was last read."""

    def __init__(self, client: httpx.AsyncClient, settings: Service, server_id: str, clock: Clock) -> None:
        headers = {"Authorization": f"Bearer {settings.api_key.get_secret_value()}"}
        self._api = Api(client, settings.url, headers, settings.trust_certificate)
        self.server_id, self._clock = server_id, clock
        self._plays: dict[str, Play] = {}
        self._accounts: dict[str, User] = {}  # as the media server knows them, by Tracearr's id for the account
        self._accounts_expire_at = self._retry_at = 0.0
        self.problem = ""

    async def history(self, since: float) -> list[Play]:
        if self._clock.monotonic() >= self._retry_at:
            try:
                await self._read(since)
                self.problem = ""
            except ServerError as error:
                self._failed(error)
        newest = sorted(self._plays.items(), key=lambda entry: -entry[1].at)[: PAGE_SIZE * MOST_PAGES]
        self._plays = {key: play for key, play in newest if play.at >= since}
        return list(self._plays.values())

    async def _read(self, since: float) -> None:
        query: Query = {"server_id": self.server_id or None, "since": to_date(since)}
        async for rows in self._pages("history", query):
            with expected_shape():
                rows = [row for row in rows if row.get("media_type") in ("episode", "movie") and row.get("rating_key")]
                users = {row["id"]: row.get("user") or {} for row in rows}
                await self._learn_accounts(list(users.values()))
                self._plays |= {row["id"]: _parse_play(row, self._accounts[_account(users[row["id"]])]) for row in rows}

    async def _learn_accounts(self, users: list[Json]) -> None:
        """A play carries Tracearr's own name for the person. The rules name users as their server does."""
        if self._clock.monotonic() >= self._accounts_expire_at:
            self._accounts, self._accounts_expire_at = {}, self._clock.monotonic() + DAY
        if all(_account(user) in self._accounts for user in users):
            return
        found = {_account(user): User(str(user.get("id") or ""), str(user.get("username") or "")) for user in users}
        with suppress(NotFound):  # an older release has only those names
            async for people in self._pages("users", {"include_removed": True}):
                for account in (account for person in people for account in person["accounts"]):
                    found[_account(account)] = User(plain_id(account["external_user_id"]), account["username"])
        self._accounts |= found

    async def _pages(self, name: str, query: Query) -> AsyncIterator[list[Json]]:
        cursor = None
        for _ in range(MOST_PAGES):
            reply = await self._api.get(f"/api/v2/public/{name}", {**query, "pageSize": PAGE_SIZE, "cursor": cursor})
            with expected_shape():
                rows, cursor = reply["data"], reply["meta"].get("nextCursor")
            yield rows
            if not cursor:
                return

    def _failed(self, error: ServerError) -> None:
        if isinstance(error, Unavailable):
            self._retry_at = self._clock.monotonic() + (error.retry_after or WAIT_WHEN_LIMITED)
        too_old = "Tracearr has no API v2 at this address. Update it, or check tracearr.url."
        problem = too_old if isinstance(error, NotFound) else str(error)
        if problem != self.problem:
            log.warning("tracearr_unavailable", cause=problem)
        self.problem = problem


def _account(user: Json) -> str:
    return str(user.get("server_user_id") or user.get("id") or "")


def _parse_play(row: Json, user: User) -> Play:
    return Play(
        item_id=str(row["rating_key"]),
        server_kind=str(row.get("server_type") or ""),
        name=str(row.get("show_title") or row.get("media_title") or ""),
        user=user,
        at=from_date(row.get("stopped_at") or row.get("started_at")),
        finished=bool(row.get("watched")),
    )
