"""Says what an admin's action came to, from what the server serves afterwards."""

from collections.abc import Sequence
from dataclasses import dataclass

from sidecar.admin.words import timecode
from sidecar.catalog.neighbours import beside, overlap
from sidecar.model import TOLERANCE, Marker, Segment, SegmentType
from sidecar.publication import BarrierKind, Publication
from sidecar.publish.served import Served


@dataclass(frozen=True)
class Receipt:
    """The action itself is stored in any case."""

    delivered: bool  # players now get what the admin asked for
    message: str


def times(parts: Sequence[Marker | Segment]) -> str:
    return " and ".join(
        f"from {timecode(part.start)} to {'the end' if part.end is None else timecode(part.end)}" for part in parts
    )


def judge(
    kind: SegmentType, planned: Sequence[Segment], served: Served, sent: Publication, *, by_admin: bool
) -> Receipt:
    """For one type. `by_admin` says that the admin wants these segments and no others."""
    ours, theirs = served.of(ours=True, kind=kind), served.of(ours=False, kind=kind)
    if theirs:
        fix = 'Choose "Replace it with ours" to remove it.' if kind in served.can_replace else served.advice
        if served.replaced.get(kind) and kind in served.can_replace:
            fix = "That tool makes it again with each write. Turn the tool off for the library."
        still = f"Players still get another tool's {kind} marker, {times(theirs)}."
        return Receipt(False, f"{still} {fix}") if by_admin else Receipt(True, still)
    if kind in sent.barred(BarrierKind.NOT_CARRIED):
        return Receipt(False, f"Players do not get it, as {sent.route or 'the plugin'} has no {kind} markers.")
    foreign = served.of(ours=False)
    fitted = [beside(segment, foreign) for segment in planned]
    if not all(fitted):
        blocking = next(other for other in foreign if any(overlap(other, segment) for segment in planned))
        name = f"another tool's {blocking.type or 'other'} marker, {times([blocking])}"
        return Receipt(False, f"Players do not get it, as it overlaps {name}.")
    gets = f"Players get the {kind} marker {times(ours)}." if ours else f"Players get no {kind} marker."
    if len(ours) == len(fitted) and all(map(_is_served_as, filter(None, fitted), ours)):
        return Receipt(True, gets)
    return Receipt(False, f"{gets} {sent.note}".strip())


def _is_served_as(segment: Segment, marker: Marker) -> bool:
    return max(abs(segment.start - marker.start), abs(segment.end - (marker.end or segment.end))) <= TOLERANCE
