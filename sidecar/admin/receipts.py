"""Says what an admin's action came to, from what the server serves afterwards."""

from collections.abc import Sequence
from dataclasses import dataclass

from sidecar.admin.words import timecode
from sidecar.catalog.state import FileState
from sidecar.model import Marker, Segment, SegmentType
from sidecar.store.decisions import Choice, Decision, Question


@dataclass(frozen=True)
class Receipt:
    """The action itself is stored in any case."""

    delivered: bool  # players now get what the admin asked for
    message: str


def times(parts: Sequence[Marker | Segment]) -> str:
    return " and ".join(
        f"from {timecode(part.start)} to {'the end' if part.end is None else timecode(part.end)}" for part in parts
    )


def receipt(done: str, decided: Decision, states: Sequence[FileState]) -> Receipt:
    """`states` are those of the file, and then of the other files with its content, once they have been published."""
    state = states[0]
    if state.facts.settings.dry_run:
        return Receipt(False, f"{done} Nothing reaches players during a dry run.")
    for one in states:
        if failure := one.facts.seen.failure:
            which = "" if one is state else f" for its copy on {one.facts.item.server}"
            return Receipt(False, f"{done} Publishing failed{which}, and will be tried again. {failure}")
    if state.facts.seen.edl_path and not state.facts.reach.plugins:
        return Receipt(True, f"{done} Only the EDL file beside the video has its intro and credits.")
    if not decided.type and not decided.choice:  # the admin asked for markers to be withheld
        return Receipt(not state.unserved[0], f"{done} {state.unserved[1]}".strip())
    kinds = [decided.type] if decided.type else [kind for kind, one in state.types.items() if one.planned]
    wants_theirs = decided.question is Question.OWNER and decided.choice is not Choice.OURS
    outcomes = [_outcome(state, kind, wants_theirs) for kind in kinds]
    # A write runs the other providers, so a marker that was replaced may have come back with it.
    returned = (kind for kind in state.facts.replaced if kind not in kinds and state.types[kind].delivery.theirs)
    outcomes += [_outcome(state, kind, wants_theirs=False) for kind in returned]
    return Receipt(all(one.delivered for one in outcomes), " ".join([done, *(one.message for one in outcomes)]))


def _outcome(state: FileState, kind: SegmentType, wants_theirs: bool) -> Receipt:
    delivery, facts = state.types[kind].delivery, state.facts
    if delivery.theirs and (wants_theirs or not (kind in facts.edits or kind in facts.replaced)):
        return Receipt(True, f"Players get the other tool's {kind} marker, {times(delivery.theirs)}.")
    if delivery.theirs:
        fix = 'Choose "Replace it with ours" to remove it.' if delivery.can_replace else facts.reach.removal_advice
        return Receipt(False, f"Players still get another tool's {kind} marker, {times(delivery.theirs)}. {fix}")
    gets = (
        f"Players get the {kind} marker {times(delivery.ours)}." if delivery.ours else f"Players get no {kind} marker."
    )
    return Receipt(not delivery.obstacle, f"{gets} {delivery.why}".strip())
