"""Compares stored items with the server, a batch at a time. It reads no media."""

from collections.abc import Sequence

import structlog

from sidecar.config.rules import library_of
from sidecar.freshness import Freshness
from sidecar.model import Item, Library, Record
from sidecar.publish.publisher import Publisher
from sidecar.servers.link import Link
from sidecar.store.store import Store

log = structlog.get_logger()


class Comparison:
    def __init__(self, link: Link, store: Store, publisher: Publisher, freshness: Freshness) -> None:
        self._link, self._store, self._publisher, self._freshness = link, store, publisher, freshness

    async def compare(self, item_ids: Sequence[str], now: float, read_back: bool) -> tuple[list[Item], list[Record]]:
        """Brings records and markers up to date. Returns the items listed, and the records that have really left."""
        items = await self._sync(item_ids, read_back)
        stored = [record for item_id in item_ids for record in self._store.files.of_item(self._link.name, item_id)]
        left = await self._in_stocked_libraries(_missing(stored, items))
        # Asked once more, since one empty reply is no proof, and a version may now be an item of its own.
        ids = {item_id for record in left for item_id in (record.item.id, record.file.version_id)}
        left = _missing(left, await self._sync(sorted(ids), read_back))
        for record in left:
            if record.gone_at is None:
                log.info("item_left", server=self._link.name, item_id=record.item.id, title=record.item.title)
                self._store.files.mark_gone(record.file.key, now)
            await self._publisher.withdraw_edl(record)
        return items, left

    async def _sync(self, item_ids: Sequence[str], read_back: bool) -> list[Item]:
        items = await self._link.server.items(item_ids)
        for item in items:
            if self._changed(item):
                self._freshness.forget()
            await self._publisher.sync(item, read_back)
        return items

    def _changed(self, item: Item) -> bool:
        records = [(self._store.files.get(file.key), file) for file in item.files]
        return any(record and record.file.signature != file.signature for record, file in records)

    async def _in_stocked_libraries(self, missing: list[Record]) -> list[Record]:
        """A library with nothing at all in it is unmounted, or the server is not itself: that is no proof."""
        stocked: dict[Library | None, bool] = {}
        left = []
        if missing:
            # A rebuilt server has new library ids too.
            await self._link.read_libraries(self._link.server)
        for record in missing:
            library = library_of(record.file.path, self._link.libraries)
            if library not in stocked:
                stocked[library] = bool(await self._link.server.video_ids(0, 1, library))
            if stocked[library]:
                left.append(record)
        return left


def _missing(records: list[Record], items: list[Item]) -> list[Record]:
    listed = {file.key for item in items for file in item.files}
    return [record for record in records if record.file.key not in listed]
