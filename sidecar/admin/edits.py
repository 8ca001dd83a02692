"""An admin's word on a file's markers."""

from collections.abc import Sequence
from itertools import pairwise

from sidecar.admin.actions import Admin, NotAllowed
from sidecar.app import Daemon
from sidecar.model import Edit, EditAction, Item, MediaFile, Record, SegmentType
from sidecar.publish.plan import AT_THE_END, SHORTEST
from sidecar.runtime.errors import Problem
from sidecar.store.store import ADMIN

MOST_SPANS = 8

Span = tuple[float, float]


class Editor:
    """Each method may also raise ServerError, StoreError or WorkerDied."""

    def __init__(self, daemon: Daemon) -> None:
        self._daemon, self._store, self._pipelines = daemon, daemon.store, daemon.pipelines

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

    async def pin(self, item: Item, file: MediaFile, kind: SegmentType) -> None:
        """Keeps what was detected, whatever later scans find."""
        record = self._store.files.get(file.key)
        found = [part for part in record.scan.result.segments if part.type is kind] if record and record.scan else []
        if not (record and found):
            raise NotAllowed(f"No {kind} segment was detected, so there is nothing to pin.")
        await self._decide(record, kind, EditAction.PIN, tuple((part.start, part.end) for part in found))

    async def delete(self, item: Item, file: MediaFile, kind: SegmentType) -> None:
        await self._decide(await self._identified(item, file), kind, EditAction.DELETE, ())

    async def revert(self, item: Item, file: MediaFile, kind: SegmentType) -> None:
        """Returns to the detected value. It also dismisses an edit that is held for review."""
        if record := self._store.files.get(file.key):
            await self._decide(record, kind, None, ())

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
        content_hash = await Admin(self._daemon).content_hash(item, file)
        if not (record := self._daemon.catalog.take_identity(item, file, content_hash)):
            raise Problem("The file has just changed. Look at it again.")
        return record
