"""Works off the pending changes, and publishes the files that are due."""

from collections.abc import Awaitable, Callable

from cachetools import FIFOCache

from sidecar.common import Common
from sidecar.model import Item
from sidecar.runtime.backoff import Backoff
from sidecar.runtime.clock import HOUR
from sidecar.runtime.jobs import Counters
from sidecar.servers.server import IDS_PER_REQUEST
from sidecar.upkeep.comparison import Comparison
from sidecar.upkeep.pending import PendingChanges

DUE_A_TICK = 2000
MOST_FAILING = 1_000_000  # a whole library, since an item whose wait is forgotten is tried again at once
MOST_UNLISTED = 1000  # the reconcile catches any more


class Changes:
    def __init__(
        self,
        server: str,
        common: Common,
        pending: PendingChanges,
        comparison: Comparison,
        notice: Callable[[list[Item]], Awaitable[None]],
    ) -> None:
        self._server, self._catalog = server, common.catalog
        self._pending, self._comparison, self._notice = pending, comparison, notice
        self._retries: Backoff[str] = Backoff(common.clock, first=30, longest=HOUR, keys=MOST_FAILING)
        self._due_after = ""  # where the next tick goes on, if more files are due than one takes
        self._unlisted: FIFOCache[str, bool] = FIFOCache(MOST_UNLISTED)  # the server failed on these

    async def tick(self, now: float) -> Counters:
        await self._catalog.states.catch_up()
        page = self._catalog.browse.due(self._server, self._due_after, DUE_A_TICK)
        self._due_after = page[-1][0] if len(page) == DUE_A_TICK else ""
        for item_id, saved in {**{item_id: False for _, item_id in page}, **self._unlisted}.items():
            if not self._retries.waiting(item_id):
                self._retries.fail(item_id)
                self._pending.add(item_id, saved)
        handled = 0
        while batch := self._pending.take(IDS_PER_REQUEST):
            try:
                await self._handle(batch)
            except BaseException:
                self._pending.put_back(batch)
                raise
            handled += len(batch)
        return {"handled": handled}

    async def _handle(self, batch: dict[str, bool]) -> None:
        saved = {item_id for item_id in batch if batch[item_id]}
        compared = await self._comparison.compare(list(batch), in_full=saved)
        for item_id in batch:
            if item_id in compared.failures:
                self._unlisted[item_id] = batch[item_id]
                continue
            self._unlisted.pop(item_id, None)
            if not self._catalog.browse.is_due(self._server, item_id):
                self._retries.clear(item_id)
        await self._notice([item for item in compared.listed if item.id in saved])
