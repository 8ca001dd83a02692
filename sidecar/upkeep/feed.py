"""The change feed: a poll for items that the server has saved since the last one."""

import structlog
from cachetools import FIFOCache

from sidecar.runtime.jobs import Counters
from sidecar.servers.isolation import ABOUT_ONE_REQUEST
from sidecar.servers.link import Link
from sidecar.servers.server import MediaServer
from sidecar.upkeep.coverage import Coverage
from sidecar.upkeep.pending import MOST_CHANGES, PendingChanges

PAGE = 500
# Each poll reaches back this far, since a save can show a while after its date.
OVERLAP = 120.0
FUTURE = 600.0  # nothing can have been saved this long from now
SLOWED_SECONDS = 900.0
REPEATS = "The server keeps listing unchanged items as changed."

log = structlog.get_logger()


async def repeats_itself(server: MediaServer, now: float) -> bool:
    """Whether the server ignores the date that it is given. `now` is on the server's clock."""
    return bool(await server.saved_since(now + FUTURE, 0, 1))


class Feed:
    def __init__(self, link: Link, changes: PendingChanges, coverage: Coverage, started_at: float) -> None:
        self._link, self._changes, self._coverage = link, changes, coverage
        self._started_at = started_at
        self._since: float | None = None  # on the server's clock, as are all dates here
        self._tags: FIFOCache[str, str] = FIFOCache(MOST_CHANGES)  # as last marked, by item id
        self._slowed = False

    async def tick(self, now: float) -> Counters:
        now += self._link.clock_ahead
        self._since = self._since or self._started_at + self._link.clock_ahead
        if self._slowed and 0 <= now - self._since < SLOWED_SECONDS:
            return {"marked": 0}
        try:
            marked = await self._read(min(self._since, now), now)
        except ABOUT_ONE_REQUEST:
            # One item that the server chokes on would stay among those asked for, and hide all later changes.
            if now - self._since > SLOWED_SECONDS:
                self._since = now
                self._coverage.raise_doubt(
                    "Asking the server what changed keeps failing, so changes may have been missed."
                )
            raise
        self._since = now
        return {"marked": marked}

    async def _read(self, since: float, now: float) -> int:
        server, marked = self._link.server, 0
        for start in range(0, MOST_CHANGES, PAGE):
            saved = await server.saved_since(since - OVERLAP, start, PAGE)
            if not start:
                self._set_slowed(bool(saved) and await repeats_itself(server, now))
            marked += self._mark(saved)
            # A slowed feed still gives the newest items. The daily reconcile sees to the rest.
            if len(saved) < PAGE or self._slowed:
                break
        else:
            self._coverage.overflowed("More items changed at once than can be listed.")
        return marked

    def _mark(self, saved: dict[str, str]) -> int:
        # Without a tag, a repeat may be a second change, unless the feed is known to repeat itself.
        changed = [key for key, tag in saved.items() if self._tags.get(key) != tag or not (tag or self._slowed)]
        for item_id in changed:
            self._tags[item_id] = saved[item_id]
            self._changes.add(item_id, saved=True)
        return len(changed)

    def _set_slowed(self, slowed: bool) -> None:
        if slowed and not self._slowed:
            log.warning("feed_slowed", server=self._link.name, cause=REPEATS)
        if slowed != self._slowed:
            self._coverage.raise_doubt(
                REPEATS if slowed else "The server was asked for changes less often, so some may have been missed."
            )
        self._slowed = slowed
