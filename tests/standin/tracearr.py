"""Tracearr's history, in version 2 of its public API."""

import base64
import math
import time
import uuid
from datetime import UTC, datetime

from sidecar.demo.standin.records import Clock, Item, locked
from sidecar.demo.standin.wire import Call, Json, Refusal, Reply, Route, guid
from tests.standin.server import StandIn
from tests.standin.serving import WatchedServer

DEFAULT_PAGE_SIZE = 25
PAGE_SIZE_LIMIT = 100
RATE_WINDOW_SECONDS = 60


class Tracearr(WatchedServer):
    def __init__(
        self,
        *,
        api_key: str = "trr_pub_standin",
        requests_per_minute: int = 240,
        base_url: str = "",
        port: int = 0,
        clock: Clock = time.time,
    ) -> None:
        super().__init__(api_key, port, base_url)
        self.requests_per_minute, self._clock = requests_per_minute, clock
        self.has_v2 = True  # False is a release that is too old
        self.has_users = True
        self._people: dict[str, Json] = {}  # by their account's id
        self._plays: list[tuple[float, Json]] = []
        self._window_start, self._spent = -math.inf, 0

    @staticmethod
    def server_id(server: StandIn) -> str:
        """Tracearr's own id for a server, which means nothing to that server."""
        return _own_id(server.library.server_id)

    @locked
    def add_play(self, server: StandIn, user: str, item: Item, *, when: float | None = None, share: float = 1) -> Json:
        """Record a play that began at `when` and got through `share` of the item. The row returned can be edited."""
        started = self._clock() if when is None else when
        runtime = item.runtime or 0
        row = {
            "id": str(uuid.uuid4()),
            "server_id": self.server_id(server),
            "server_type": "emby" if server.dialect.is_emby else "jellyfin",
            "server_name": "Stand-in",
            "rating_key": item.id,
            # What these two hold is unconfirmed, and they may be null.
            "parent_rating_key": None,
            "grandparent_rating_key": None,
            "media_id": _own_id(item.path),
            "show_media_id": item.series and _own_id(item.series.path),
            "state": "stopped",
            "media_type": item.kind.lower(),
            "media_title": item.name,
            "show_title": item.series and item.series.name,
            "season_number": item.season_number,
            "episode_number": item.number,
            "started_at": _date(started),
            "stopped_at": _date(started + runtime * share),
            "watched": share >= 0.85,
            "percent_complete": round(share * 100, 1),
            "progress_ms": round(runtime * share * 1000),
            "duration_ms": round(runtime * share * 1000),
            "total_duration_ms": round(runtime * 1000),
            "user": {"id": _own_id(user), "server_user_id": _own_id(server.library.server_id + user), "username": user},
        }
        account = {
            "server_user_id": row["user"]["server_user_id"],
            "external_user_id": server.audience.user(user).id,
            "username": user,
        }
        self._people[account["server_user_id"]] = {"id": row["user"]["id"], "accounts": [account]}
        self._plays.append((started, row))
        return row

    def routes(self) -> list[Route]:
        routes = [Route("GET", "/api/v2/public/history", self._history)] if self.has_v2 else []
        return routes + ([Route("GET", "/api/v2/public/users", self._users)] if self.has_users else [])

    def admit(self, call: Call) -> Reply | None:
        if not call.path.startswith(f"{self.base_url}/"):
            return Reply(404)
        call.path = call.path.removeprefix(self.base_url)
        return None

    def check_caller(self, call: Call, route: Route) -> None:
        if call.headers.get("authorization") != f"Bearer {self.api_key}":
            raise Refusal(401, {"error": "Unauthorized"})
        now = self._clock()
        if now >= self._window_start + RATE_WINDOW_SECONDS:
            self._window_start, self._spent = now, 0
        self._spent += 1
        if self._spent > self.requests_per_minute:
            wait = math.ceil(self._window_start + RATE_WINDOW_SECONDS - now)
            raise Refusal(429, {"error": "Too Many Requests"}, {"retry-after": str(wait)})

    def _history(self, call: Call) -> Json:
        query = dict(call.query)  # names are case-sensitive here, unlike on the media servers
        size = (call.number("pageSize") or 0) if "pageSize" in query else DEFAULT_PAGE_SIZE
        since, until = call.date("since") or -math.inf, call.date("until") or math.inf
        if not 1 <= size <= PAGE_SIZE_LIMIT or since > until:
            raise Refusal(400, {"error": "Bad Request"})
        for name in query.keys() & {"server_id", "user_id", "media_id"}:
            guid(query[name])
        plays = sorted(self._plays, key=lambda play: play[0], reverse=True)
        rows = [row for started, row in plays if since <= started <= until and _matches(row, query)]
        return self._page(rows, query, size)

    def _users(self, call: Call) -> Json:
        return self._page(list(self._people.values()), dict(call.query), call.number("pageSize") or DEFAULT_PAGE_SIZE)

    def _page(self, rows: list[Json], query: dict[str, str], size: int) -> Json:
        if "cursor" in query:
            cursors = [_cursor(row) for row in rows]
            if query["cursor"] not in cursors:
                raise Refusal(400, {"error": "Invalid cursor"})
            rows = rows[cursors.index(query["cursor"]) + 1 :]
        cursor = _cursor(rows[size - 1]) if len(rows) > size else None
        return {"data": rows[:size], "meta": {"nextCursor": cursor, "pageSize": size}}


def _matches(row: Json, query: dict[str, str]) -> bool:
    facts = {name: row[name] for name in ("server_id", "media_id", "rating_key", "media_type")}
    facts |= {"user_id": row["user"]["id"], "watched": str(row["watched"]).lower()}
    return all(query.get(name, value) == value for name, value in facts.items())


def _cursor(row: Json) -> str:
    return base64.urlsafe_b64encode(row["id"].encode()).decode()


def _own_id(name: str) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_OID, name))


def _date(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
