"""Compares stored items with the server, a batch at a time. It reads no media."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import structlog

from sidecar.catalog.catalog import Catalog
from sidecar.config.rules import libraries_of
from sidecar.model import Item, Library, Record
from sidecar.publish.publisher import Publisher
from sidecar.servers.errors import ServerError
from sidecar.servers.isolation import ABOUT_ONE_REQUEST, ask_together
from sidecar.servers.link import Link
from sidecar.upkeep.intake import Intake

Nonempty = dict[Library | None, bool]

log = structlog.get_logger()


@dataclass
class Compared:
    listed: list[Item] = field(default_factory=list)  # in full, just now
    unchanged: int = 0
    left: list[Record] = field(default_factory=list)  # really gone from the server
    failures: dict[str, ServerError] = field(default_factory=dict)  # by item id; nothing is concluded about these


class Comparison:
    def __init__(self, link: Link, catalog: Catalog, intake: Intake, publisher: Publisher) -> None:
        self._link, self._catalog, self._intake, self._publisher = link, catalog, intake, publisher

    async def compare(
        self,
        item_ids: Sequence[str],
        in_full: Collection[str] = (),
        nonempty: Nonempty | None = None,
    ) -> Compared:
        """Brings records and markers up to date.

        Listing an item's files can make the server touch them. So that is done only for the ids `in_full`, and for
        stored items whose cheap tag has changed.
        A run of many batches passes one `nonempty`, since asking a large library whether it is empty is slow.
        """
        compared = Compared()
        stored = {}
        for item_id in item_ids:
            stored[item_id] = self._catalog.browse.of_item(self._link.name, item_id)
            await asyncio.sleep(0)
        tags = {
            item_id: records[0].item.change_tag
            for item_id, records in stored.items()
            if records and item_id not in in_full
            if all(one.gone_at is None and one.item.change_tag == records[0].item.change_tag for one in records)
        }
        for item_id in await self.unchanged(tags):
            for record in stored.pop(item_id):
                await self._publisher.publish(record.file.key)
            compared.unchanged += 1
            await asyncio.sleep(0)
        await self._sync([item_id for item_id in stored if stored[item_id] or item_id in in_full], compared)
        left = await self._in_nonempty_libraries(
            _missing([one for records in stored.values() for one in records], compared),
            {} if nonempty is None else nonempty,
        )
        # Asked once more, since one empty reply is no proof, and a version may now be an item of its own.
        again = {item_id for record in left for item_id in (record.item.id, record.file.version_id)}
        await self._sync(sorted(again), compared)
        compared.left = _missing(left, compared)
        for record in compared.left:
            if record.gone_at is None:
                log.info("item_left", server=self._link.name, item_id=record.item.id, title=record.item.title)
                self._catalog.has_left(record)
                with suppress(*ABOUT_ONE_REQUEST):  # the new file's first scan makes the link too
                    await self._intake.find_successor(record)
            try:  # a file that takes this one's name must not inherit its EDL list
                await self._publisher.edl.release(record.file)
            except OSError as error:
                self._publisher.failed(record, f"The EDL file cannot be removed: {error.strerror}.")
            await asyncio.sleep(0)
        return compared

    async def listed(self, item_ids: Sequence[str], expected: Sequence[Record] = ()) -> list[Item]:
        """Fresh from the server. The catalog learns what has changed, and which of `expected` have left."""
        items = await self._link.server.items(item_ids)
        for item in items:
            await self._intake.take(item)
        keys = {file.key for item in items for file in item.files}
        if missing := [one.item.id for one in expected if one.gone_at is None and one.file.key not in keys]:
            await self.compare(missing, in_full=missing)
        return items

    async def note_departures(self, records: Sequence[Record]) -> None:
        """Finds out which of these files have left the server. It touches none that is still there."""
        stored = {record.item.id: record.item.change_tag for record in records if record.gone_at is None}
        if missing := list(stored.keys() - await self._link.server.change_tags(stored)):
            await self.compare(missing)

    async def unchanged(self, tags: Mapping[str, str]) -> list[str]:
        """The ids of the items that still have these change tags."""

        async def ask(item_ids: Sequence[str]) -> list[str]:
            now = await self._link.server.change_tags({item_id: tags[item_id] for item_id in item_ids})
            return [item_id for item_id in item_ids if now.get(item_id) == tags[item_id]]

        answers = await ask_together(ask, [item_id for item_id in tags if tags[item_id]], self._check_server)
        return [item_id for reply in answers.replies for item_id in reply]

    async def _sync(self, item_ids: Sequence[str], compared: Compared) -> None:
        answers = await ask_together(self._link.server.items, item_ids, self._check_server)
        for item in (item for batch in answers.replies for item in batch):
            try:
                await self._intake.sync(item)  # which may look up its versions and its series
                compared.listed.append(item)
            except ABOUT_ONE_REQUEST as error:
                answers.failures.append((item.id, error))
            await asyncio.sleep(0)
        for item_id, cause in answers.failures:
            log.warning("item_unlisted", server=self._link.name, item_id=item_id, cause=str(cause))
            compared.failures[item_id] = cause

    async def _check_server(self) -> None:
        await self._link.server.video_ids(0, 1)

    async def _in_nonempty_libraries(self, missing: list[Record], nonempty: Nonempty) -> list[Record]:
        """A library with nothing at all in it is unmounted, or the server is not itself: that is no proof."""
        left = []
        if missing and not nonempty:
            # A rebuilt server has new library ids too.
            await self._link.read_libraries(self._link.server)
        for record in missing:
            library = next(iter(libraries_of(record.file, self._link.libraries)), None)
            if library not in nonempty:
                nonempty[library] = bool(await self._link.server.video_ids(0, 1, library))
            if nonempty[library]:
                left.append(record)
        return left


def _missing(records: list[Record], compared: Compared) -> list[Record]:
    listed = {file.key for item in compared.listed for file in item.files}
    answered = (one for one in records if compared.failures.keys().isdisjoint((one.item.id, one.file.version_id)))
    return [record for record in answered if record.file.key not in listed]
