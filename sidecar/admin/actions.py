"""What an admin can do to a file. The console and its API both come through here."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from itertools import pairwise
from typing import TypeVar

from sidecar.app import Daemon
from sidecar.demand.priority import Want, candidates
from sidecar.media.errors import BudgetSpent, MediaUnavailable, MediaUnreadable
from sidecar.media.location import Location
from sidecar.media.meter import Meter
from sidecar.model import Candidate, Edit, EditAction, Item, MediaFile, Reason, Record, Scan, SegmentType
from sidecar.pipeline import Pipeline
from sidecar.publish.plan import AT_THE_END, SHORTEST
from sidecar.runtime.errors import Problem
from sidecar.store.store import ADMIN

MOST_SPANS = 8
WAIT_STEP_SECONDS = 0.1

Span = tuple[float, float]
T = TypeVar("T")


class Unknown(Problem):
    """No such server, item or version."""


class NotAllowed(Problem):
    """The request makes no sense for this file, or a rule forbids it."""


def no_such_item(server: str) -> Unknown:
    return Unknown(f"The server {server!r} has no episode or film with that id.")


class Admin:
    """Each method may also raise ServerError, StoreError or WorkerDied."""

    def __init__(self, daemon: Daemon) -> None:
        self._daemon, self._store, self._pipelines = daemon, daemon.store, daemon.pipelines

    def pipeline_for(self, server: str, item_id: str) -> Pipeline:
        """Refuses an id that this kind of server cannot have given."""
        if not (pipeline := self._pipelines.get(server)):
            raise Unknown(f"No server is named {server!r}. The names are: {', '.join(self._pipelines)}.")
        if (known := pipeline.link.last_seen) and not known.could_be_id(item_id):
            raise Unknown(f"{item_id[:40]!r} is not one of {known.kind}'s ids. Copy it from the item's address.")
        return pipeline

    async def find(self, server: str, item_id: str, source_id: str = "") -> tuple[Item, MediaFile]:
        """Fresh from the server, with any stored signature checked. No `source_id` means the first version."""
        item, _ = await self.pipeline_for(server, item_id).publisher.checked(item_id)
        if not (item and (file := item.file(source_id) if source_id else next(iter(item.files), None))):
            raise no_such_item(server)
        return item, file

    def scan_now(self, item: Item, file: MediaFile) -> Candidate:
        """Reads the file again even if its scan is current. `result_of` waits for the outcome."""
        pipeline = self._readable(item, file)
        want = Want(item, Reason.ADMIN, source_id=file.key.source_id)
        candidate = candidates([want], self._daemon.clock.now())[file.key]
        pipeline.admission.backoff.clear(file.key)
        self._daemon.catalog.series.allow_new_search(item)
        self._daemon.pool.stop_learning_from(file.key)
        pipeline.pending.request([candidate])
        return candidate

    async def result_of(self, candidate: Candidate) -> Scan:
        """Waits for a scan that was asked for, and for any theme that it then needs."""
        pipeline, key = self._pipelines[candidate.key.server], candidate.key
        if not (scan := await self._daemon.pool.result(key)):
            refusal = pipeline.admission.refusal(candidate)
            raise Problem(f"The scan did not complete. {refusal.detail if refusal else 'See the log.'}")
        while self._daemon.queue.is_waiting(key) or self._daemon.queue.is_in_flight(key):
            await asyncio.sleep(WAIT_STEP_SECONDS)
        record = self._daemon.catalog.record(candidate.file)
        return (record and record.scan) or scan

    async def scan_season(self, item: Item) -> list[Candidate]:
        """Asks for each episode of the item's season whose scan is not current."""
        if not item.series_id:
            raise NotAllowed("A film has no season.")
        pipeline = self._pipelines[item.server]
        server = pipeline.link.server
        # As on the season's page, episodes with no season go with the specials.
        ids = [one.id for one in await server.episodes(item.series_id) if (one.season or 0) == (item.season or 0)]
        wants = [Want(episode, Reason.SEASON) for episode in await server.items(ids)]
        wanted = candidates(wants, self._daemon.clock.now()).values()
        needed = [entry for entry in wanted if self._daemon.catalog.needs(entry.item, entry.file)]
        due = [entry for entry in needed if not pipeline.admission.eligibility.refusal(entry.item, entry.file)]
        if needed and not due:
            self._readable(needed[0].item, needed[0].file)  # raises, so that "none" is not taken for "all done"
        pipeline.pending.request(due)
        return due

    async def edit(self, item: Item, file: MediaFile, kind: SegmentType, spans: Sequence[Span]) -> None:
        runtime, ordered = file.signature.runtime, sorted(spans)
        if not 0 < len(ordered) <= MOST_SPANS:
            raise NotAllowed(f"Give between 1 and {MOST_SPANS} segments. To have none, delete the marker.")
        if not all(start >= 0 and start + SHORTEST <= end for start, end in ordered):
            raise NotAllowed("A segment must end at least a second after it starts.")
        if not all(end <= runtime + AT_THE_END for _, end in ordered):
            raise NotAllowed(f"A segment cannot end after the video does, at {runtime:.1f} s.")
        record = await self._identified(item, file)
        others = [
            part for part in self._pipelines[item.server].publisher.plan(record).segments if part.type is not kind
        ]
        everything = sorted([*ordered, *((part.start, part.end) for part in others)])
        if any(later[0] < earlier[1] for earlier, later in pairwise(everything)):
            raise NotAllowed("Segments cannot overlap.")
        await self._decide(record, kind, EditAction.EDIT, tuple(ordered))

    async def pin(self, file: MediaFile, kind: SegmentType) -> None:
        """Keeps what was detected, whatever later scans find."""
        record = self._store.files.get(file.key)
        found = [part for part in record.scan.result.segments if part.type is kind] if record and record.scan else []
        if not (record and found):
            raise NotAllowed(f"No {kind} segment was detected, so there is nothing to pin.")
        await self._decide(record, kind, EditAction.PIN, tuple((part.start, part.end) for part in found))

    async def delete(self, item: Item, file: MediaFile, kind: SegmentType) -> None:
        await self._decide(await self._identified(item, file), kind, EditAction.DELETE, ())

    async def revert(self, file: MediaFile, kind: SegmentType) -> None:
        """Returns to the detected value. It also dismisses an edit that is held for review."""
        if record := self._store.files.get(file.key):
            await self._decide(record, kind, None, ())

    async def stills(self, item: Item, file: MediaFile, times: Sequence[float]) -> list[bytes]:
        process = self._daemon.console_process
        return await self._read(item, file, lambda location, meter: process.stills(location, times, meter))

    async def _decide(
        self, record: Record, kind: SegmentType, action: EditAction | None, spans: tuple[Span, ...]
    ) -> None:
        edits, key = self._store.edits, record.file.key
        with self._store.database.write():
            if action:
                edits.put(Edit(record.content_hash, kind, action, spans))
            else:
                edits.remove(record.content_hash, kind)
            if record.held_hash:
                # Any decision on the new content answers the review of the old edit, which a copy may still need.
                has_copy = bool(self._store.files.with_content(record.held_hash))
                if not has_copy:
                    edits.remove(record.held_hash, kind)
                if has_copy or not edits.of(record.held_hash):
                    self._store.files.end_review(key)
            self._store.audit(self._daemon.clock.now(), ADMIN, f"{action or 'revert'} {kind}", record)
        # The same content may be under other ids, or on other servers.
        copies = self._store.files.with_content(record.content_hash) if record.content_hash else [record]
        for copy in copies:
            if copy.gone_at is None and (pipeline := self._pipelines.get(copy.item.server)):
                await pipeline.publisher.publish(copy.item.id, copy.file.key)

    async def _identified(self, item: Item, file: MediaFile) -> Record:
        """An edit is tied to content, so a file that was never scanned has two small blocks read now."""
        record = self._store.files.get(file.key)
        if record and record.content_hash:
            return record
        content_hash = await self._read(item, file, self._daemon.console_process.identify)
        if not (record := self._daemon.catalog.take_identity(item, file, content_hash)):
            raise Problem("The file has just changed. Look at it again.")
        return record

    async def _read(self, item: Item, file: MediaFile, read: Callable[[Location, Meter], Awaitable[T]]) -> T:
        """Within the rules, and charged to the budgets."""
        access, meter = self._readable(item, file).access, Meter()
        try:
            with access.charged(file, meter):
                return await read(access.location(file), meter)
        except MediaUnavailable as error:
            raise Problem(f"The file cannot be read just now: {str(error).rstrip('.')}.") from None
        except (MediaUnreadable, BudgetSpent) as error:
            raise NotAllowed(f"The file cannot be read: {str(error).rstrip('.')}.") from None

    def _readable(self, item: Item, file: MediaFile) -> Pipeline:
        pipeline = self._pipelines[item.server]
        if refusal := pipeline.admission.eligibility.refusal(item, file):
            raise NotAllowed(refusal.detail)
        return pipeline
