"""Does the work that marks ask for, and retries the publishing that is owed."""

from collections.abc import Callable

from sidecar.freshness import Freshness
from sidecar.model import Item
from sidecar.runtime.bounded import Backoff
from sidecar.runtime.clock import HOUR, Clock
from sidecar.runtime.jobs import Counters
from sidecar.servers.server import IDS_PER_REQUEST
from sidecar.store.store import Store
from sidecar.upkeep.comparison import Comparison
from sidecar.upkeep.marks import Mark, Marks


class Changes:
    def __init__(
        self,
        server: str,
        store: Store,
        marks: Marks,
        comparison: Comparison,
        freshness: Freshness,
        clock: Clock,
        notice: Callable[[list[Item]], None],
    ) -> None:
        self._server, self._store, self._marks, self._comparison = server, store, marks, comparison
        self._freshness, self._notice = freshness, notice
        self._retries: Backoff[str] = Backoff(clock, first=30, longest=HOUR)
        self._owed: set[str] = set()

    async def tick(self, now: float) -> Counters:
        self._mark_owed()
        handled = 0
        while batch := self._marks.take(IDS_PER_REQUEST):
            try:
                await self._handle(batch, now)
            except BaseException:
                self._marks.put_back(batch)
                raise
            handled += len(batch)
        return {"handled": handled}

    def _mark_owed(self) -> None:
        owed = set(self._store.publications.owed_item_ids(self._server))
        for item_id in self._owed - owed:
            self._retries.clear(item_id)
        self._owed = owed
        for item_id in owed:
            if not self._retries.waiting(item_id):
                self._retries.fail(item_id)
                self._marks.add(item_id, Mark.RECHECK)

    async def _handle(self, batch: dict[str, Mark], now: float) -> None:
        for item_id in [item_id for item_id, mark in batch.items() if mark is Mark.REPLACED]:
            for record in self._store.files.of_item(self._server, item_id):
                self._store.files.set_content(record.file.key, "")
                self._freshness.forget()
        items, _ = await self._comparison.compare(list(batch), now, read_back=True)
        self._notice([item for item in items if batch[item.id] is not Mark.RECHECK])
