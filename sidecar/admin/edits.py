"""An admin's word on a file's markers."""

from collections.abc import Sequence
from itertools import pairwise

from sidecar.admin.actions import Admin, NotAllowed
from sidecar.admin.desk import Desk
from sidecar.admin.receipts import Receipt, judge, times
from sidecar.admin.words import timecode
from sidecar.app import Daemon
from sidecar.catalog.neighbours import SHORTEST, overlap
from sidecar.catalog.plan import AT_THE_END, means_the_end
from sidecar.catalog.streams import stream_hash
from sidecar.model import Edit, EditAction, Item, Marker, MediaFile, Record, Segment, SegmentType
from sidecar.publish.fit import shares_markers_with_another_cut
from sidecar.publish.routes.route import unlike
from sidecar.publish.served import Served
from sidecar.runtime.errors import Problem
from sidecar.servers.errors import ServerError
from sidecar.store.store import ADMIN

MOST_SPANS = 8
LONGEST_STREAM = 24 * 3600.0  # stands in for a runtime that the server does not know yet
SHOWN_TO = 0.051  # pages round to a tenth of a second, so a time that is copied from one may be this far out
NO_EDIT = "There is no edit to remove."
KEPT = "The old times are kept, so this can be undone."

Span = tuple[float, float]


class Editor:
    """Items and files must be fresh from the server. A method may raise ServerError, StoreError or WorkerDied."""

    def __init__(self, daemon: Daemon) -> None:
        self._daemon, self._store, self._edits = daemon, daemon.store, daemon.store.edits
        self._catalog = daemon.catalog

    async def served(self, item: Item, file: MediaFile) -> Served:
        """What players get now."""
        return await self._desk(item).publisher.served(item, file)

    def held(self, file: MediaFile) -> dict[SegmentType, Edit]:
        record = self._catalog.browse.get(file.key)
        return self._edits.held(record) if record else {}

    def can_undo(self, file: MediaFile) -> set[SegmentType]:
        if not (record := self._catalog.record(file)):
            return set()
        edited = {edit.type for edit in self._edits.of(record.content_hash)}
        return {*self._edits.earlier(record.content_hash), *self._edits.dismissed(record) - edited}

    def has_ours(self, file: MediaFile, kind: SegmentType) -> bool:
        """Whether a marker of this type is planned, whether or not players get it."""
        record = self._catalog.record(file)
        return record is not None and any(part.type is kind for part in self._planned(record))

    def replaced(self, file: MediaFile) -> dict[SegmentType, tuple[Marker, ...]]:
        record = self._catalog.record(file)
        return self._store.overrides.replaced(record) if record else {}

    def held_for_versions(self, item: Item, file: MediaFile) -> bool:
        return self._has_other_cut(item, file) and not self.is_published_anyway(file)

    def is_published_anyway(self, file: MediaFile) -> bool:
        record = self._catalog.record(file)
        return bool(record and self._store.overrides.is_published_anyway(record.content_hash))

    async def edit(
        self, item: Item, file: MediaFile, kind: SegmentType, spans: Sequence[Span], *, replace: bool = False
    ) -> Receipt:
        """With `replace`, other providers' markers of the type go in the same step, where a plugin allows."""
        runtime = file.signature.runtime or LONGEST_STREAM
        if not 0 < len(spans) <= MOST_SPANS:
            raise NotAllowed(f"Give between 1 and {MOST_SPANS} segments. To have none, delete the marker.")
        if not all(end <= runtime + AT_THE_END for _, end in spans):
            raise NotAllowed(f"A segment cannot end after the video does, at {timecode(runtime)}.")
        if not all(start >= 0 and start + SHORTEST <= min(end, runtime) for start, end in spans):
            raise NotAllowed("A segment must end at least a second after it starts.")
        record = await self._identified(item, file)
        others = [part for part in self._planned(record) if part.type is not kind]
        ordered = tuple(_as_meant(span, runtime, others) for span in sorted(spans))
        edit = Edit(record.content_hash, kind, EditAction.EDIT, ordered)
        served = await self.served(item, file) if replace else None
        if not (served and kind in served.can_save_over):
            return await self._decide(item, record, kind, edit, "Saved.")
        self._refuse_overlaps(record, edit)
        self._start_replacing(record, kind, served.of(ours=False, kind=kind))
        return await self._decide(item, record, kind, edit, f"Saved. {KEPT}")

    async def pin(self, item: Item, file: MediaFile, kind: SegmentType) -> Receipt:
        """Keeps what was detected, whatever later scans find."""
        record, result = self._catalog.record(file), self._catalog.states.of(item, file).result
        if not (record and (found := [part for part in result.segments if part.type is kind])):
            raise NotAllowed(f"No {kind} segment was detected, so there is nothing to pin.")
        edit = Edit(record.content_hash, kind, EditAction.PIN, tuple((part.start, part.end) for part in found))
        return await self._decide(item, record, kind, edit, "Pinned.")

    async def delete(self, item: Item, file: MediaFile, kind: SegmentType) -> Receipt:
        record = await self._identified(item, file)
        edit = Edit(record.content_hash, kind, EditAction.DELETE, ())
        done = "Ours is deleted." if self.has_ours(file, kind) else f"It is noted as having no {kind}."
        return await self._decide(item, record, kind, edit, done)

    async def revert(self, item: Item, file: MediaFile, kind: SegmentType) -> Receipt:
        """Returns to the detected value. It also dismisses an edit that is held for review."""
        if not (record := self._catalog.browse.get(file.key)):
            return Receipt(True, NO_EDIT)
        edited = kind in self.held(file) or self._edits.get(record.content_hash, kind)
        return await self._decide(item, record, kind, None, "The edit is removed." if edited else NO_EDIT)

    async def undo(self, item: Item, file: MediaFile, kind: SegmentType) -> Receipt:
        """Takes back the last edit, pin, deletion, dismissal or return to detected."""
        if not ((record := self._catalog.record(file)) and kind in self.can_undo(file)):
            raise NotAllowed(f"There is no change to the {kind} marker to undo.")
        earlier = self._edits.earlier(record.content_hash)
        self._refuse_overlaps(record, earlier.get(kind))
        with self._store.database.write():
            if kind in earlier:
                self._edits.undo(record.content_hash, kind)
            else:
                self._edits.undo_dismissal(record, kind)
            self._audit(f"undo {kind}", record)
        return await self.deliver(item, record, [kind], "Undone.")

    async def replace(self, item: Item, file: MediaFile, kind: SegmentType) -> Receipt:
        """Takes other providers' markers of this type away, now and whenever they come back, in favour of ours."""
        served = await self.served(item, file)
        if not (theirs := served.of(ours=False, kind=kind)):
            raise NotAllowed(f"No other tool has marked its {kind}.")
        if kind not in served.can_replace:
            raise NotAllowed(served.advice)
        record = await self._identified(item, file)
        self._start_replacing(record, kind, theirs)
        return await self.deliver(item, record, [kind], KEPT)

    async def undo_replace(self, item: Item, file: MediaFile, kind: SegmentType) -> Receipt:
        record, publisher = self._catalog.record(file), self._desk(item).publisher
        if not record or (theirs := self._store.overrides.replaced(record).get(kind)) is None:
            raise NotAllowed(f"No {kind} marker was replaced.")
        gone = unlike(theirs, (await self.served(item, file)).of(ours=False))
        if gone and self._daemon.settings.publish.dry_run:
            raise NotAllowed("Nothing is written to the server while publish.dry_run is on.")
        as_ours = None
        if gone and publisher.routes.reaching_others:
            await publisher.hand_back(record, item, kind, theirs)
        elif gone:
            # Emby's credits run to the end, but an intro that lacks its end skips nothing.
            skipping = [old for old in theirs if old.end or kind is SegmentType.CREDITS]
            spans = tuple((old.start, old.end or file.signature.runtime) for old in skipping)
            as_ours = Edit(record.content_hash, kind, EditAction.EDIT if spans else EditAction.DELETE, spans)
            self._refuse_overlaps(record, as_ours)
        with self._store.database.write():
            self._store.overrides.stop_replacing(record, kind)
            self._audit(f"undo replace {kind}", record)
        if as_ours:
            done = "The plugin cannot write for another tool, so the old times are saved as an edit."
            return await self._decide(item, record, kind, as_ours, done)
        await self._desk(item).intake.publish(item.id, file.key)
        if not theirs:
            return Receipt(True, f"Another tool's {kind} marker will no longer be replaced.")
        return Receipt(True, f"Players get the other tool's {kind} marker again, {times(theirs)}.")

    async def publish_anyway(self, item: Item, file: MediaFile, on: bool) -> Receipt:
        """Although a version of another length shares the item's markers in some players."""
        if on and not self._has_other_cut(item, file):
            raise NotAllowed("Its markers are not held back for another version's sake.")
        record = await self._identified(item, file)
        with self._store.database.write():
            self._store.overrides.publish_anyway(record.content_hash, on)
            self._audit("publish anyway" if on else "stop publishing anyway", record)
        if on:
            kinds = list(dict.fromkeys(segment.type for segment in self._planned(record)))
            return await self.deliver(item, record, kinds, "The other version no longer holds its markers back.")
        receipt = await self.deliver(item, record, [], "Its markers are held back again.")
        sent = self._store.publications.get(file.key)
        stay = receipt.delivered and sent.markers and self._has_other_cut(item, file)
        return Receipt(False, f"Players still get its markers. {sent.note}") if stay else receipt

    def _start_replacing(self, record: Record, kind: SegmentType, theirs: Sequence[Marker]) -> None:
        with self._store.database.write():
            self._store.overrides.keep_removed(record, kind, theirs)
            self._audit(f"replace {kind}", record)

    async def _decide(self, item: Item, record: Record, kind: SegmentType, edit: Edit | None, done: str) -> Receipt:
        self._refuse_overlaps(record, edit)
        with self._store.database.write():
            self._edits.change(record.content_hash, kind, edit)
            if not edit:
                self._edits.dismiss(record, kind)
            self._audit(f"{edit.action if edit else 'revert'} {kind}", record)
        return await self.deliver(item, record, [kind], done)

    def _refuse_overlaps(self, record: Record, edit: Edit | None) -> None:
        if not edit:
            return
        if any(later[0] < earlier[1] for earlier, later in pairwise(edit.spans)):
            raise NotAllowed("Segments cannot overlap.")
        for other in self._planned(record):
            if other.type is not edit.type and any(overlap(Marker(edit.type, *span), other) for span in edit.spans):
                raise NotAllowed(f"Segments cannot overlap, and the {other.type} segment runs {times([other])}.")

    async def deliver(self, item: Item, record: Record, kinds: Sequence[SegmentType], done: str) -> Receipt:
        """Publishes the file, and the same content under other ids or on other servers."""
        copies = self._catalog.browse.with_content(record.content_hash) if record.content_hash else [record]
        copies = [copy for copy in copies if copy.gone_at is None and copy.item.server in self._daemon.desks]
        for copy in copies:
            await self._desk(copy.item).intake.publish(copy.item.id, copy.file.key)
        if self._daemon.settings.publish.dry_run:
            return Receipt(False, f"{done} Nothing reaches players while publish.dry_run is on.")
        for copy in copies:
            if (sent := self._store.publications.get(copy.file.key)).owed:
                which = "" if copy.file.key == record.file.key else f" for its copy on {copy.item.server}"
                return Receipt(False, f"{done} Publishing failed{which}, and will be tried again. {sent.note}")
        try:
            receipts = await self._judge(item, record, kinds)
        except ServerError as error:
            return Receipt(False, f"{done} What players now get could not be checked. {error}")
        delivered = all(receipt.delivered for receipt in receipts)
        return Receipt(delivered, " ".join([done, *(receipt.message for receipt in receipts)]))

    async def _judge(self, item: Item, record: Record, kinds: Sequence[SegmentType]) -> list[Receipt]:
        publisher, sent = self._desk(item).publisher, self._store.publications.get(record.file.key)
        if sent.edl_path and not publisher.routes.usable:
            return [Receipt(True, "Only the EDL file beside the video has its intro and credits.")]
        plan = self._catalog.states.of_record(self._catalog.browse.get(record.file.key) or record).plan
        served = await publisher.served(item, record.file)
        by_admin = plan.edited | set(served.replaced)
        # A write runs other providers, which may bring back a replaced marker of another type.
        kinds = [*kinds, *(kind for kind in served.replaced if kind not in kinds and served.of(ours=False, kind=kind))]
        return [
            judge(kind, [one for one in plan.segments if one.type is kind], served, sent, by_admin=kind in by_admin)
            for kind in kinds
        ]

    async def _identified(self, item: Item, file: MediaFile) -> Record:
        """An edit is tied to content, so a file that was never scanned has two small blocks read now."""
        record = self._catalog.browse.get(file.key)
        if record and record.content_hash:
            return record
        content_hash = stream_hash(item, file) or await Admin(self._daemon).content_hash(item, file)
        if not (record := self._catalog.take_identity(item, file, content_hash)):
            raise Problem("The file has just changed. Look at it again.")
        return record

    def _has_other_cut(self, item: Item, file: MediaFile) -> bool:
        # A version may be stored under another id than the one that the admin came by.
        record = self._catalog.record(file)
        return shares_markers_with_another_cut(record.listing if record else item, file)

    def _planned(self, record: Record) -> list[Segment]:
        return self._catalog.states.of_record(record).plan.segments

    def _desk(self, item: Item) -> Desk:
        return self._daemon.desks[item.server]

    def _audit(self, action: str, record: Record) -> None:
        self._store.audit(self._daemon.clock.now(), ADMIN, action, record)


def _as_meant(span: Span, runtime: float, neighbours: Sequence[Segment]) -> Span:
    """A time that a page shows for the video's end, or for a neighbour's edge, means exactly that."""
    start, end = span
    start = next((other.end for other in neighbours if 0 < other.end - start <= SHOWN_TO), start)
    end = next((other.start for other in neighbours if 0 < end - other.start <= SHOWN_TO), end)
    return start, runtime if means_the_end(end, runtime) else end
