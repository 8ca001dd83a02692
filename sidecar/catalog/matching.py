"""Comparing markers by their times."""

import math
from collections.abc import Iterable, Sequence

from sidecar.model import TOLERANCE, Marker, Segment, SegmentType, Spans


def same(one: Marker, other: Marker) -> bool:
    if one.type != other.type or abs(one.start - other.start) > TOLERANCE:
        return False
    return one.end is other.end if one.end is None or other.end is None else abs(one.end - other.end) <= TOLERANCE


def without(markers: Iterable[Marker], others: Iterable[Marker]) -> list[Marker]:
    """Each of `others` cancels one marker with the same times and stamp, so that a duplicate is left over."""
    rest = list(markers)
    for other in others:
        if match := next((one for one in rest if one.stamped == other.stamped and same(one, other)), None):
            rest.remove(match)
    return rest


def alike(markers: Sequence[Marker], others: Sequence[Marker]) -> bool:
    return len(markers) == len(others) and not without(markers, others)


def spans_of(markers: Iterable[Marker], kind: SegmentType, runtime: float) -> Spans:
    """Emby's credits run to the end of the file. An intro that lacks its end skips nothing."""
    runtime = runtime or math.inf
    open_end = runtime if kind is SegmentType.CREDITS else 0.0
    spans = {(marker.start, min(marker.end or open_end, runtime)) for marker in markers if marker.type is kind}
    return tuple(sorted((start, end) for start, end in spans if 0 <= start < end < math.inf))


def describe(parts: Sequence[Marker | Segment], runtime: float) -> str:
    """For the log."""
    return ", ".join(f"{part.type} {part.start:.1f}-{part.end or runtime:.1f}" for part in parts)
