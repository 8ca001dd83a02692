"""How a segment of ours makes room for its neighbours: an admin's edits, and other providers' markers."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import TypeVar

from sidecar.model import TOLERANCE, Marker, Segment, SegmentType

SHORTEST = 1.0  # players ignore less
# Two detectors put one boundary a few seconds apart. Beyond either of these, they disagree on what the stretch is.
SMALL_OVERLAP_SECONDS, SMALL_OVERLAP_SHARE = 10.0, 0.5

Stretch = TypeVar("Stretch", Segment, Marker)


def beside(ours: Stretch, neighbours: Iterable[Segment | Marker]) -> Stretch | None:
    """Our segment without any small overlaps. None if an overlap is large, or a neighbour lies within the segment."""
    start, end = ours.start, _end(ours)
    most = min(SMALL_OVERLAP_SECONDS, SMALL_OVERLAP_SHARE * (end - start))
    for other in neighbours:
        if not overlap(ours, other):
            continue
        if other.start <= ours.start + TOLERANCE and _end(other) - ours.start <= most:
            start = max(start, _end(other))
        elif ours.end is not None and _end(other) >= ours.end - TOLERANCE and ours.end - other.start <= most:
            end = min(end, other.start)
        else:
            return None
    if end - start < SHORTEST and (start, end) != (ours.start, _end(ours)):
        return None
    return replace(ours, start=start) if ours.end is None else replace(ours, start=start, end=end)


def overlap(one: Segment | Marker, other: Segment | Marker) -> bool:
    return one.start + TOLERANCE < _end(other) and other.start + TOLERANCE < _end(one)


def _end(span: Segment | Marker) -> float:
    if span.end is None:
        return math.inf if span.type is SegmentType.CREDITS else span.start
    return span.end
