"""Copies other providers' markers into our decisions, and counts what players would lose without those providers."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import replace

import structlog

from sidecar.catalog.delivery import Obstacle
from sidecar.catalog.matching import spans_of
from sidecar.catalog.state import FileState, file_state
from sidecar.catalog.streams import stream_hash
from sidecar.common import Common
from sidecar.media.errors import MediaUnavailable, MediaUnreadable, ServerAway
from sidecar.model import Item, MediaFile, SegmentType
from sidecar.publish.publisher import Publisher
from sidecar.runtime.jobs import Counters
from sidecar.servers.errors import Unavailable
from sidecar.servers.isolation import ask_each, ask_together
from sidecar.servers.link import Link
from sidecar.servers.server import IDS_PER_REQUEST, VIDEOS
from sidecar.store.adoptions import AdoptionProgress
from sidecar.store.decisions import Actor, Choice, decision

WRITTEN_AT_ONCE = 10  # files in one transaction, for which the event loop waits
MOST_CAUSES = 20
OTHER_CAUSES = "They have other causes."
OTHER_TYPE = "They are commercials, or of another type that the sidecar does not have."
ONLY_PLUGIN = "{} is also the only plugin that takes our markers. Keep it, and turn its analysis off."

log = structlog.get_logger()


class Adoption:
    def __init__(
        self, link: Link, common: Common, publisher: Publisher, read_hash: Callable[[Item, MediaFile], Awaitable[str]]
    ) -> None:
        self._link, self._common, self._publisher, self._read_hash = link, common, publisher, read_hash
        self._store, self._catalog = common.store, common.catalog

    def progress(self) -> AdoptionProgress | None:
        return self._store.adoptions.get(self._link.name)

    def begin(self) -> None:
        """An unfinished walk goes on. A new one reads no file whose markers are already copied."""
        if not (progress := self.progress()) or progress.finished:
            self._store.adoptions.put(self._link.name, AdoptionProgress())

    async def tick(self, now: float) -> Counters:
        while await self.copy_page():
            pass
        return {}

    async def copy_page(self) -> bool:
        """False if there is nothing left to copy. Raises ServerError, and then goes on from the same page."""
        if not (progress := self.progress()) or progress.finished:
            return False
        server, read, lost = self._link.server, list[tuple[FileState, str]](), Counter(progress.would_lose)
        total = progress.total or await server.count(VIDEOS)
        item_ids = await server.video_ids(progress.passed, IDS_PER_REQUEST)
        listed = await ask_together(server.items, item_ids)
        files = {file.key: (item, file) for batch in listed.replies for item in batch for file in item.files}

        async def identify(version: tuple[Item, MediaFile]) -> None:
            if not (facts := (state := await self._publisher.look(*version)).facts).theirs:
                return
            if exclusion := self._common.rules.exclusion(*version, self._link.libraries):
                lost[exclusion] += len(facts.theirs)
                return
            record = self._catalog.record(facts.file)
            try:
                known = (record and record.content_hash) or stream_hash(*version)
                read.append((state, known or await self._read_hash(*version)))
            except ServerAway as error:
                raise Unavailable(f"The server stopped sending video: {error}.") from None
            except (MediaUnavailable, MediaUnreadable) as error:
                lost[f"{facts.item.title} cannot be identified: {error}."] += len(facts.theirs)

        failures = (await ask_each(identify, list(files.values()))).failures
        lost.update(f"{item.title}: {error}" for (item, _), error in failures)
        lost.update(f"Item {item_id}: {error}" for item_id, error in listed.failures)
        for first in range(0, len(read), WRITTEN_AT_ONCE):
            with self._store.database.write():
                for state, content_hash in read[first : first + WRITTEN_AT_ONCE]:
                    lost += self._copy(state, content_hash)
            await asyncio.sleep(0)
        passed, finished = progress.passed + len(item_ids), len(item_ids) < IDS_PER_REQUEST
        if finished and await server.count(VIDEOS) < total:
            # A removal moves later videos to pages that were already read.
            self._store.adoptions.put(self._link.name, AdoptionProgress())
            return True
        named = Counter(dict(lost.most_common(MOST_CAUSES)))
        named += {OTHER_CAUSES: lost.total() - named.total()}
        progress = AdoptionProgress(passed, passed if finished else total, progress.files + len(read), named, finished)
        self._store.adoptions.put(self._link.name, progress)
        if finished:
            log.info("markers_adopted", server=self._link.name, files=progress.files, would_lose=lost.total())
        return not finished

    def _copy(self, state: FileState, content_hash: str) -> Counter[str]:
        """Gives the markers that would still go with their provider, by the cause."""
        item, file, markers = state.facts.item, state.facts.file, state.facts.seen.markers or ()
        if not (record := self._catalog.take_identity(item, file, content_hash)):
            return Counter({f"{item.title} has just changed.": len(state.facts.theirs)})
        self._catalog.take_markers(record, markers, ())
        known = self._store.decisions.of(content_hash).copies
        theirs = {kind: spans_of(state.facts.theirs, kind, file.signature.runtime) for kind in SegmentType}
        copies = [
            decision(kind, Choice.COPY, spans) for kind, spans in theirs.items() if spans and spans != known.get(kind)
        ]
        self._catalog.choices.decide(record, copies, Actor.SIDECAR)
        return Counter(filter(None, _losses(self._catalog.states.of_record(record))))


def _losses(state: FileState) -> list[str]:
    """For each of the other providers' markers, why players would lack it without its provider. It may be empty."""
    facts, providers = state.facts, {marker.holder for marker in state.facts.theirs}
    # Only a plugin that takes markers without making any is sure to stay.
    staying = tuple(one for one in facts.reach.plugins if not (one.name in providers and one.analyses))
    advice = facts.reach.advice or ONLY_PLUGIN.format(facts.reach.plugins[0].name)
    after = file_state(
        replace(
            facts,
            reach=replace(facts.reach, plugins=staying, advice=advice),
            seen=replace(facts.seen, markers=(), failure=""),
        )
    )

    def cause(kind: SegmentType | None) -> str:
        if not kind:
            return OTHER_TYPE
        delivery = after.types[kind].delivery
        return facts.off.get(kind) or ("" if delivery.obstacle is Obstacle.WAITING else delivery.why)

    return [cause(marker.type) for marker in facts.theirs]
