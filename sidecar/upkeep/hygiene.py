"""Retires, and later deletes, the records of items that have left the server."""

from collections import Counter

from sidecar.config.settings import UpkeepSettings
from sidecar.freshness import Freshness
from sidecar.model import Record
from sidecar.publish.publisher import Publisher
from sidecar.runtime.clock import DAY
from sidecar.runtime.jobs import Counters
from sidecar.servers.server import IDS_PER_REQUEST
from sidecar.store.store import SIDECAR, Store
from sidecar.upkeep.comparison import Comparison


class Hygiene:
    def __init__(
        self,
        server: str,
        store: Store,
        comparison: Comparison,
        publisher: Publisher,
        freshness: Freshness,
        settings: UpkeepSettings,
    ) -> None:
        self._server, self._store, self._comparison, self._publisher = server, store, comparison, publisher
        self._freshness, self._settings = freshness, settings

    async def tick(self, now: float) -> Counters:
        counters: Counter[str] = Counter(retired=0, deleted=0, kept=0)
        due = [record for record in self._store.files.gone_since(self._server, now) if self._action(record, now)]
        item_ids = list({record.item.id for record in due})
        for first in range(0, len(item_ids), IDS_PER_REQUEST):
            # Asked again now, because a server that cannot be reached has not lost its items.
            _, left = await self._comparison.compare(item_ids[first : first + IDS_PER_REQUEST], now, read_back=True)
            for record in left:
                if action := self._action(record, now):
                    counters[await self._act(record, action, now)] += 1
        return dict(counters)

    def _action(self, record: Record, now: float) -> str:
        if (
            record.gone_at is None
            or self._store.edits.of(record.content_hash)
            or self._store.edits.of(record.held_hash)
        ):
            return ""
        days_away = (now - record.gone_at) / DAY
        if days_away >= self._settings.delete_days:
            return "deleted"
        return "retired" if days_away >= self._settings.retire_days and not record.retired else ""

    async def _act(self, record: Record, action: str, now: float) -> str:
        left_over = await self._publisher.withdraw(record)
        if left_over.owed or left_over.edl_path:
            return "kept"
        with self._store.database.write():
            if action == "deleted":
                self._store.files.delete(record)
            else:
                self._store.files.retire(record.file.key)
            self._store.audit(now, SIDECAR, action, record)
        self._freshness.forget()
        return action
