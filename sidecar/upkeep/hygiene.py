"""Retires, and later deletes, the records of items that have left the server."""

import asyncio
from collections import Counter

from sidecar.common import Common
from sidecar.model import Record
from sidecar.publish.publisher import Publisher
from sidecar.runtime.clock import DAY
from sidecar.runtime.jobs import Counters
from sidecar.servers.server import IDS_PER_REQUEST
from sidecar.store.decisions import Actor
from sidecar.upkeep.comparison import Comparison


class Hygiene:
    def __init__(self, server: str, common: Common, comparison: Comparison, publisher: Publisher) -> None:
        self._server, self._comparison, self._publisher = server, comparison, publisher
        self._store, self._catalog, self._common = common.store, common.catalog, common

    async def tick(self, now: float) -> Counters:
        counters: Counter[str] = Counter(retired=0, deleted=0, kept=0)
        upkeep = self._common.settings.upkeep
        limits = now - upkeep.retire_days * DAY, now - upkeep.delete_days * DAY
        item_ids = self._catalog.browse.gone_item_ids(self._server, *limits)
        for first in range(0, len(item_ids), IDS_PER_REQUEST):
            await asyncio.sleep(0)
            due = [item_id for item_id in item_ids[first : first + IDS_PER_REQUEST] if self._is_due(item_id, now)]
            # Asked again now, because a server that cannot be reached has not lost its items.
            for record in (await self._comparison.compare(due)).left:
                if action := self._action(record, now):
                    counters[await self._act(record, action, now)] += 1
                    await asyncio.sleep(0)
        return dict(counters)

    def _is_due(self, item_id: str, now: float) -> bool:
        return any(self._action(record, now) for record in self._catalog.browse.of_item(self._server, item_id))

    def _action(self, record: Record, now: float) -> str:
        if record.gone_at is None or self._catalog.choices.has_decisions(record):
            return ""
        days_away = (now - record.gone_at) / DAY
        if days_away >= self._common.settings.upkeep.delete_days:
            return "deleted"
        return "retired" if days_away >= self._common.settings.upkeep.retire_days and not record.retired else ""

    async def _act(self, record: Record, action: str, now: float) -> str:
        await self._publisher.publish(record.file.key, withdrawing=True)
        if self._catalog.states.of_record(record, withdrawing=True).due:
            return "kept"
        with self._store.database.write():
            if action == "deleted":
                self._catalog.delete(record)
            else:
                self._catalog.retire(record)
            self._store.audit(now, Actor.SIDECAR, action, record)
        return action
