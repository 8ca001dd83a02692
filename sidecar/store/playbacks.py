"""The last 30 days' playbacks. They name viewers, so no export holds them."""

from dataclasses import dataclass
from typing import NamedTuple

from pydantic import TypeAdapter

from sidecar.model import Marker, Segment, SegmentType
from sidecar.runtime.clock import DAY, HOUR
from sidecar.store.database import Queries

KEPT_FOR = 30 * DAY


@dataclass(frozen=True)
class Watched:
    """The part of a playback that the API shows as it is stored."""

    began_at: float  # when a poll first saw it
    client: str
    item_id: str
    source_id: str
    title: str
    position: float  # as last seen
    runtime: float
    went_back: dict[SegmentType, float]  # the place, in each marker that was skipped and then watched


@dataclass(frozen=True)
class StoredPlayback(Watched):
    session_id: str
    user_id: str  # the session's id, if the server names no user
    user: str
    ended: bool
    readiness: str  # as it began
    ready: bool | None  # None if it does not count: the viewer only browsed, or it began before start-up
    ours: tuple[Marker, ...]  # what the player was offered
    theirs: tuple[Marker, ...] | None  # None if other providers' markers were never read
    skipped: frozenset[Segment]
    dry_run: bool  # so that `skipped` only says what would have been


class LastPlay(NamedTuple):
    began_at: float
    server: str
    user_id: str
    user: str


DETAILS = TypeAdapter(StoredPlayback)


class PlaybackLog(Queries):
    def put(self, server: str, playback: StoredPlayback) -> None:
        keys = server, playback.session_id, playback.began_at, playback.user_id, playback.user, playback.ready
        self._database.execute(
            "REPLACE INTO playbacks VALUES (?, ?, ?, ?, ?, ?, ?)", (*keys, DETAILS.dump_json(playback).decode())
        )

    def last_of_session(self, server: str, session_id: str) -> StoredPlayback | None:
        return next(iter(self._newest("session_id", server, session_id, 1)), None)

    def of_viewer(self, server: str, user_id: str, limit: int) -> list[StoredPlayback]:
        """Newest first."""
        return self._newest("user_id", server, user_id, limit)

    def viewers(self) -> list[LastPlay]:
        sql = "SELECT max(began_at) AS began_at, server, user_id, user FROM playbacks GROUP BY server, user_id"
        return [LastPlay(**row) for row in self._database.rows(sql)]

    def by_hour(self) -> list[tuple[float, int, int]]:
        """Each hour's start, the playbacks that count, and how many of those were ready."""
        sql = """SELECT CAST(began_at / ?1 AS INTEGER) * ?1 AS start, count(*) AS total, sum(ready) AS ready
            FROM playbacks WHERE playbacks.ready IS NOT NULL GROUP BY start ORDER BY start"""
        return [(row["start"], row["total"], row["ready"]) for row in self._database.rows(sql, (HOUR,))]

    def forget_old(self, now: float) -> None:
        if self._database.value("SELECT 1 FROM playbacks WHERE began_at < ? LIMIT 1", (now - KEPT_FOR,)):
            self._database.execute("DELETE FROM playbacks WHERE began_at < ?", (now - KEPT_FOR,))

    def _newest(self, column: str, server: str, value: str, limit: int) -> list[StoredPlayback]:
        sql = f"SELECT details FROM playbacks WHERE server = ? AND {column} = ? ORDER BY began_at DESC LIMIT ?"
        return [DETAILS.validate_json(row["details"]) for row in self._database.rows(sql, (server, value, limit))]
