"""Copies other providers' markers into our store, and notices when those providers have gone."""

import asyncio
import math
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

import structlog

from sidecar.catalog.opinions import Spans, spans_of
from sidecar.catalog.streams import stream_hash
from sidecar.common import Common
from sidecar.media.errors import MediaUnavailable, MediaUnreadable, ServerAway
from sidecar.model import Item, Marker, MediaFile, Record, SegmentType
from sidecar.publish.ledger import Ledger, Sighting
from sidecar.publish.publisher import Publisher
from sidecar.runtime.jobs import Counters
from sidecar.servers.errors import Unavailable
from sidecar.servers.isolation import ask_each, ask_together
from sidecar.servers.link import Link
from sidecar.servers.server import IDS_PER_REQUEST
from sidecar.store.adopted import AdoptedMarker, AdoptionProgress

SAMPLED = 2  # files a tick, to see whether the provider of their adopted markers is still there
WRITTEN_AT_ONCE = 10  # files in one transaction, for which the event loop waits

log = structlog.get_logger()


@dataclass(frozen=True)
class Copy:
    item: Item
    file: MediaFile
    content_hash: str
    theirs: tuple[Marker, ...]
    spans: dict[SegmentType, Spans]


class Adoption:
    def __init__(
        self,
        link: Link,
        common: Common,
        publisher: Publisher,
        read_hash: Callable[[Item, MediaFile], Awaitable[str]],
        publish_soon: Callable[[], None],
    ) -> None:
        self._link, self._publisher, self._read_hash, self._publish_soon = link, publisher, read_hash, publish_soon
        self._store, self._catalog, self._common = common.store, common.catalog, common
        self._ledger = Ledger(common.store.publications, common.clock)
        self._sampled_up_to = ""

    def progress(self) -> AdoptionProgress | None:
        return self._store.adopted.progress(self._link.name)

    def begin(self) -> None:
        """An unfinished walk goes on. A new one reads no file whose markers are already copied."""
        if not (progress := self.progress()) or progress.finished:
            self._store.adopted.set_progress(self._link.name, AdoptionProgress())

    async def tick(self, now: float) -> Counters:
        while await self.copy_page():
            pass
        return {"released": await self._release()}

    async def copy_page(self) -> bool:
        """False if there is nothing left to copy. Raises ServerError, and then goes on from the same page."""
        if not (progress := self.progress()) or progress.finished:
            return False
        server, copies, problems = self._link.server, list[Copy](), list[str]()
        total = progress.total or (await server.newest_videos(0, 1)).total
        item_ids = await server.video_ids(progress.passed, IDS_PER_REQUEST)
        listed = await ask_together(server.items, item_ids)
        files = {file.key: (item, file) for batch in listed.replies for item in batch for file in item.files}

        async def read(version: tuple[Item, MediaFile]) -> None:
            try:
                copies.extend(filter(None, [await self.read(*version)]))
            except ServerAway as error:
                raise Unavailable(f"The server stopped sending video: {error}.") from None
            except (MediaUnavailable, MediaUnreadable) as error:
                problems.append(f"{version[0].title} cannot be identified: {error}.")

        failures = (await ask_each(read, list(files.values()))).failures
        problems += [f"{item.title}: {error}" for (item, _), error in failures]
        problems += [f"Item {item_id}: {error}" for item_id, error in listed.failures]
        for first in range(0, len(copies), WRITTEN_AT_ONCE):
            with self._store.database.write():
                for copy in copies[first : first + WRITTEN_AT_ONCE]:
                    self.store(copy)
            await asyncio.sleep(0)
        passed, finished = progress.passed + len(item_ids), len(item_ids) < IDS_PER_REQUEST
        if finished and (await server.newest_videos(0, 1)).total < total:
            # A removal moves later videos to pages that were already read.
            self._store.adopted.set_progress(self._link.name, AdoptionProgress())
            return True
        progress = AdoptionProgress(
            passed=passed,
            total=passed if finished else total,
            files=progress.files + len(copies),
            skipped=progress.skipped + len(problems),
            problem=problems[-1] if problems else progress.problem,
            finished=finished,
        )
        self._store.adopted.set_progress(self._link.name, progress)
        if finished:
            log.info("markers_adopted", server=self._link.name, files=progress.files, skipped=progress.skipped)
        return not finished

    async def read(self, item: Item, file: MediaFile, only: SegmentType | None = None) -> Copy | None:
        """None if there is nothing to copy. Raises ServerError, and what a read of the file's two ends raises."""
        if self._common.rules.exclusion(item, file, self._link.libraries):
            return None
        ours, theirs = await self._publisher.look(item, file)
        # Where players get both, neither is taken over the other until an admin chooses.
        kinds = [only] if only else [kind for kind in SegmentType if all(one.type is not kind for one in ours)]
        runtime = file.signature.runtime or math.inf
        if not (spans := {kind: found for kind in kinds if (found := spans_of(theirs, kind, runtime))}):
            return None
        record = self._catalog.record(file)
        content_hash = (record and record.content_hash) or stream_hash(item, file) or await self._read_hash(item, file)
        return Copy(item, file, content_hash, tuple(theirs), spans)

    def store(self, copy: Copy, preferred: bool = False) -> None:
        with self._store.database.write():
            if not self._catalog.take_identity(copy.item, copy.file, copy.content_hash):
                return  # the file has just changed
            known = self._store.adopted.of(copy.content_hash)
            for kind, spans in copy.spans.items():
                if preferred or kind not in known or known[kind].spans != spans:
                    marker = AdoptedMarker(spans, preferred)
                    self._store.adopted.put(copy.content_hash, copy.file.signature.size, kind, marker)
            self._ledger.note(copy.file.key, Sighting(theirs=copy.theirs))

    async def _release(self) -> int:
        """A server says nothing when a provider goes. So a few files are sampled, and one loss has all looked at."""
        browse, name = self._catalog.browse, self._link.name
        sample = browse.dormant(name, self._sampled_up_to, SAMPLED) or browse.dormant(name, "", SAMPLED)
        self._sampled_up_to = sample[-1].file.key.source_id if sample else ""
        if not await self._look_at(sample):
            return 0
        released, after = 0, ""
        while records := browse.dormant(name, after, IDS_PER_REQUEST):
            released += await self._look_at(records)
            after = records[-1].file.key.source_id
        return released

    async def _look_at(self, records: Sequence[Record]) -> int:
        """Gives how many of the files have lost another provider's marker, and are now due to get the copy."""
        await ask_each(lambda record: self._publisher.look(record.listing, record.file), records)
        if due := sum(self._catalog.browse.is_due(self._link.name, record.item.id) for record in records):
            self._publish_soon()
        return due
