"""Tracearr's watch history, through its public API v2."""

from dataclasses import dataclass

import httpx
import structlog

from sidecar.config.settings import Service
from sidecar.model import Item, User
from sidecar.runtime.clock import Clock
from sidecar.servers.errors import NotFound, ServerError, Unavailable
from sidecar.servers.http import Api, Json, Query, expected_shape
from sidecar.servers.replies import from_date, to_date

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
        self._api = Api(client, settings.url, {"Authorization": f"Bearer {settings.api_key.get_secret_value()}"})
        self.server_id, self._clock = server_id, clock
        self._plays: dict[str, Play] = {}
        self._retry_at = 0.0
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
        query: Query = {"server_id": self.server_id or None, "since": to_date(since), "pageSize": PAGE_SIZE}
        cursor = None
        for _ in range(MOST_PAGES):
            reply = await self._api.get("/api/v2/public/history", {**query, "cursor": cursor})
            with expected_shape():
                videos = [row for row in reply["data"] if row.get("media_type") in ("episode", "movie")]
                self._plays |= {row["id"]: _parse_play(row) for row in videos if row.get("rating_key")}
                cursor = reply["meta"].get("nextCursor")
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


def _parse_play(row: Json) -> Play:
    user = row.get("user") or {}
    return Play(
        item_id=str(row["rating_key"]),
        server_kind=str(row.get("server_type") or ""),
        name=str(row.get("show_title") or row.get("media_title") or ""),
        user=User(str(user.get("id") or ""), str(user.get("username") or "")),
        at=from_date(row.get("stopped_at") or row.get("started_at")),
        finished=bool(row.get("watched")),
    )
