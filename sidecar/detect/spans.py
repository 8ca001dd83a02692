"""Stretches of time, in which every kind of evidence reports what it found."""

from collections.abc import Iterable
from typing import NamedTuple


class Span(NamedTuple):
    start: float
    end: float

    @property
    def length(self) -> float:
        return self.end - self.start

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2

    def holds(self, time: float) -> bool:
        return self.start <= time <= self.end

    def overlap(self, other: "Span") -> float:
        """The seconds that both cover."""
        return max(0.0, min(self.end, other.end) - max(self.start, other.start))


def joined(spans: Iterable[Span], within: float = 0.0) -> list[Span]:
    """In order, with those that are at most `within` seconds apart made one."""
    result: list[Span] = []
    for span in sorted(spans):
        if result and span.start - result[-1].end <= within:
            result[-1] = Span(result[-1].start, max(result[-1].end, span.end))
        else:
            result.append(span)
    return result


def without(span: Span, holes: Iterable[Span]) -> list[Span]:
    """The parts of `span` that no hole covers, in order."""
    parts, start = [], span.start
    for hole in joined(holes):
        parts.append(Span(start, min(hole.start, span.end)))
        start = max(start, hole.end)
    return [part for part in (*parts, Span(start, span.end)) if part.length > 0]


def within(span: Span, others: Iterable[Span]) -> list[Span]:
    """The parts of `span` that the others cover, in order."""
    return without(span, without(span, (other for other in others if other.length > 0)))
