"""The daily comparison of everything stored, which also settles a coverage doubt."""

from collections import Counter

from sidecar.common import Common
from sidecar.runtime.jobs import Counters
from sidecar.servers.errors import ServerError
from sidecar.servers.server import IDS_PER_REQUEST
from sidecar.upkeep.comparison import Comparison, Nonempty
from sidecar.upkeep.coverage import Coverage


class Reconcile:
    def __init__(self, server: str, common: Common, comparison: Comparison, coverage: Coverage) -> None:
        self._server, self._comparison, self._coverage = server, comparison, coverage
        self._browse, self._states, self._seen = common.catalog.browse, common.catalog.states, common.store.seen

    async def tick(self, now: float) -> Counters:
        doubts_at_start = self._coverage.doubts_raised
        if self._coverage.markers_in_doubt:
            self._seen.recheck("server = ?", (self._server,))
            self._coverage.markers_in_doubt = False  # the store has the doubt now
        await self._states.catch_up()
        counters: Counter[str] = Counter(compared=0, left=0)
        failures: dict[str, ServerError] = {}
        after, nonempty = "", Nonempty()
        while tags := self._browse.quiet_tags(self._server, after, IDS_PER_REQUEST):
            quiet = await self._comparison.unchanged(tags)
            rest = [one for one in tags if one not in quiet]
            compared = await self._comparison.compare(rest, in_full=set(filter(tags.get, rest)), nonempty=nonempty)
            counters.update(compared=len(quiet) + len(compared.listed) + compared.unchanged, left=len(compared.left))
            failures |= compared.failures
            after = max(tags)
        if failures and not counters.total():
            raise next(iter(failures.values()))
        if not self._browse.withdrawal_due(self._server):
            self._coverage.clear(doubts_at_start, unchecked=set(failures))
        return dict(counters)
