"""An admin's word on a file's markers. Each press stores one decision, and has the file published."""

from collections.abc import Sequence
from itertools import pairwise

from sidecar.admin.actions import Admin, NotAllowed
from sidecar.admin.receipts import Receipt, receipt, times
from sidecar.admin.words import timecode
from sidecar.app import Daemon
from sidecar.catalog.delivery import has_other_cut
from sidecar.catalog.matching import spans_of
from sidecar.catalog.neighbours import SHORTEST, overlap
from sidecar.catalog.plan import AT_THE_END, means_the_end
from sidecar.catalog.state import FileState
from sidecar.catalog.streams import stream_hash
from sidecar.model import Item, Marker, MediaFile, Record, Segment, SegmentType
from sidecar.runtime.errors import Problem
from sidecar.store.decisions import Actor, Choice, Decision, Question, decision

MOST_SPANS = 8
LONGEST_STREAM = 24 * 3600.0  # stands in for a runtime that the server does not know yet
SHOWN_TO = 0.051  # pages round to a tenth of a second, so a time that is copied from one may be this far out
KEPT = "The old times are kept, so this can be undone."

Span = tuple[float, float]


class Editor:
    """Items and files must be fresh from the server. A method may raise ServerError, StoreError or WorkerDied."""

    def __init__(self, daemon: Daemon) -> None:
        self._daemon, self._catalog, self._state = daemon, daemon.catalog, daemon.catalog.states.of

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
        await self._identified(item, file)
        state = await self.look(item, file) if replace else self._state(item, file)
        others = [part for part in state.plan.segments if part.type is not kind]
        edit = decision(kind, Choice.EDIT, tuple(_as_meant(span, runtime, others) for span in sorted(spans)))
        if replace and state.types[kind].delivery.can_save_over:
            return await self._press(state, [edit, _ours_over_theirs(state, kind)], f"Saved. {KEPT}")
        return await self._press(state, [edit], "Saved.")

    async def pin(self, item: Item, file: MediaFile, kind: SegmentType) -> Receipt:
        """Keeps what was detected, whatever later scans find."""
        state = self._state(item, file)
        if not (found := tuple((part.start, part.end) for part in state.result.segments if part.type is kind)):
            raise NotAllowed(f"No {kind} segment was detected, so there is nothing to pin.")
        return await self._press(state, [decision(kind, Choice.PIN, found)], "Pinned.")

    async def delete(self, item: Item, file: MediaFile, kind: SegmentType) -> Receipt:
        state = self._state(item, file)
        done = "Ours is deleted." if state.types[kind].planned else f"It is noted as having no {kind}."
        return await self._press(state, [decision(kind, Choice.DELETE)], done)

    async def revert(self, item: Item, file: MediaFile, kind: SegmentType) -> Receipt:
        """Returns to the detected value. It also dismisses an edit that waits for review."""
        state = self._state(item, file)
        if kind not in {*state.facts.edits, *state.facts.to_review}:
            return Receipt(True, "There is no edit to remove.")
        return await self._press(state, [decision(kind, Choice.FOUND)], "The edit is removed.")

    async def undo(self, item: Item, file: MediaFile, kind: SegmentType) -> Receipt:
        """Takes back all of the last press on this type."""
        state = self._state(item, file)
        if not (rows := state.facts.decided.undoing(kind)):
            raise NotAllowed(f"There is no change to the {kind} marker to undo.")
        return await self._press(state, rows, "Undone.", Actor.UNDO)

    async def replace(self, item: Item, file: MediaFile, kind: SegmentType) -> Receipt:
        """Takes other providers' markers of this type away, also when they come back, or sets their copy aside."""
        state = await self.look(item, file)
        delivery = state.types[kind].delivery
        if not (delivery.theirs or kind in state.facts.copies):
            raise NotAllowed(f"No other tool has marked its {kind}.")
        if delivery.theirs and not delivery.can_replace:
            raise NotAllowed(state.facts.reach.removal_advice)
        return await self._press(state, [_ours_over_theirs(state, kind)], KEPT)

    async def undo_replace(self, item: Item, file: MediaFile, kind: SegmentType) -> Receipt:
        state = self._state(item, file)
        if kind not in state.facts.replaced:
            raise NotAllowed(f"No {kind} marker was replaced.")
        return await self._press(state, [decision(kind, Choice.NEITHER)], f"Their {kind} is no longer replaced.")

    async def keep_theirs(self, item: Item, file: MediaFile, kind: SegmentType) -> Receipt:
        """Their marker is copied, so the choice outlasts their plugin."""
        facts = (state := await self.look(item, file)).facts
        if kind in facts.edits or kind in facts.replaced:
            raise NotAllowed(f"An admin has already chosen the {kind}. Undo that first.")
        if not (spans := spans_of(facts.theirs, kind, file.signature.runtime) or facts.decided.copies.get(kind)):
            raise NotAllowed(f"No other tool has marked its {kind}.")
        rows = [decision(kind, Choice.THEIRS, spans), decision(kind, Choice.COPY, spans)]
        return await self._press(state, rows, f"Their {kind} is kept.")

    async def publish_anyway(self, item: Item, file: MediaFile, on: bool) -> Receipt:
        """Although a version of another length shares the item's markers in some players."""
        # A version may be stored under another id than the one that the admin came by.
        record = self._catalog.record(file)
        state = self._catalog.states.of_record(record) if record else self._state(item, file)
        if on and not has_other_cut(state.facts):
            raise NotAllowed("Its markers are not withheld for another version's sake.")
        done = "The other version no longer holds its markers back." if on else "Its markers are withheld again."
        return await self._press(state, [Decision(None, Question.VERSIONS, Choice.ANYWAY if on else None)], done)

    async def look(self, item: Item, file: MediaFile) -> FileState:
        return await self._daemon.pipelines[item.server].publisher.look(item, file)

    async def _press(self, state: FileState, rows: list[Decision], done: str, actor: Actor = Actor.ADMIN) -> Receipt:
        """Also publishes the same content under other ids and on other servers."""
        item, pipelines = state.facts.item, self._daemon.pipelines
        record = await self._identified(item, state.facts.file)
        for row in rows:
            _refuse_overlaps(state, row)
        standing = [state.facts.decided.answer(row.type, row.question) for row in rows]
        # A press that is repeated is not stored, so that Undo still takes back the first.
        if [one and (one.choice, one.spans) for one in standing] != [(row.choice, row.spans) for row in rows]:
            self._catalog.choices.decide(record, rows, actor)
        states: list[FileState] = []
        for copy in self._catalog.browse.with_content(record.content_hash):
            if copy.gone_at is None and copy.item.server in pipelines:
                own = copy.file.key == record.file.key
                await pipelines[copy.item.server].intake.publish(copy, listed=item if own else None)
                states.insert(0 if own else len(states), self._catalog.states.of_record(copy))
        return receipt(done, rows[0], states or [self._catalog.states.of_record(record)])

    async def _identified(self, item: Item, file: MediaFile) -> Record:
        """A decision is about content, so a file that was never scanned has two small blocks read now."""
        record = self._catalog.browse.get(file.key)
        if record and record.content_hash:
            return record
        content_hash = stream_hash(item, file) or await Admin(self._daemon).content_hash(item, file)
        if not (record := self._catalog.take_identity(item, file, content_hash)):
            raise Problem("The file has just changed. Look at it again.")
        return record


def _ours_over_theirs(state: FileState, kind: SegmentType) -> Decision:
    """The loop that removes their markers adds a copy of each first."""
    return decision(kind, Choice.OURS, state.facts.replaced.get(kind, ()))


def _refuse_overlaps(state: FileState, row: Decision) -> None:
    spans = row.spans if row.question is Question.TIMES else ()
    if any(later[0] < earlier[1] for earlier, later in pairwise(spans)):
        raise NotAllowed("Segments cannot overlap.")
    for other in state.plan.segments:
        resting = state.types[other.type].delivery.theirs and other.type in state.facts.copies
        if (
            other.type is not row.type
            and not resting
            and any(overlap(Marker(row.type, *span), other) for span in spans)
        ):
            raise NotAllowed(f"Segments cannot overlap, and the {other.type} segment runs {times([other])}.")


def _as_meant(span: Span, runtime: float, neighbours: Sequence[Segment]) -> Span:
    """A time that a page shows for the video's end, or for a neighbour's edge, means exactly that."""
    start, end = span
    start = next((other.end for other in neighbours if 0 < other.end - start <= SHOWN_TO), start)
    end = next((other.start for other in neighbours if 0 < end - other.start <= SHOWN_TO), end)
    return start, runtime if means_the_end(end, runtime) else end
