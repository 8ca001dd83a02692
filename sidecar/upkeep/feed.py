"""The change feed: a poll for items that the server has saved since the last one."""

from sidecar.runtime.jobs import Counters
from sidecar.servers.link import Link
from sidecar.upkeep.marks import MOST_MARKS, Coverage, Mark, Marks

PAGE = 500
# Each poll reaches back this far, for a server whose clock is a little behind ours.
OVERLAP = 120.0


class Feed:
    def __init__(self, link: Link, marks: Marks, coverage: Coverage, started_at: float) -> None:
        self._link, self._marks, self._coverage = link, marks, coverage
        self._since = started_at

    async def tick(self, now: float) -> Counters:
        marked = 0
        for start in range(0, MOST_MARKS, PAGE):
            ids = await self._link.server.changed_ids(min(self._since, now) - OVERLAP, start, PAGE)
            for item_id in ids:
                self._marks.add(item_id, Mark.RESCAN)
            marked += len(ids)
            if len(ids) < PAGE:
                break
        else:
            self._coverage.raise_doubt("More items changed at once than the change feed reads.")
        self._since = now
        return {"marked": marked}
