"""Pure rules: how another provider's markers compare with what we detected."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sidecar.catalog.facts import Facts
from sidecar.catalog.matching import spans_of
from sidecar.model import ScanResult, SegmentType, Spans, Status

AGREE_WITHIN = 5.0


@dataclass(frozen=True)
class SecondOpinion:
    type: SegmentType
    ours: Spans  # empty if we searched and found none
    theirs: Spans
    differs: bool
    story_seconds: float  # that theirs skips and we take for story
    settled: bool  # an admin has chosen

    @property
    def is_open(self) -> bool:
        return self.differs and not self.settled


def second_opinions(facts: Facts, result: ScanResult) -> Iterator[SecondOpinion]:
    """For each type on which both have an answer. A marker that was adopted or replaced is still their answer."""
    runtime, skippable = facts.file.signature.runtime, [(one.start, one.end) for one in result.segments]
    for part in result.types:
        kind, owner = part.type, facts.decided.owners.get(part.type)
        theirs = spans_of(facts.theirs, kind, runtime) or facts.decided.copies.get(kind) or facts.replaced.get(kind)
        if not theirs or not (part.segments or (part.status is Status.ABSENT and not part.wants_theme)):
            continue
        ours = tuple(sorted((segment.start, segment.end) for segment in part.segments))
        apart = max([*_uncovered(theirs, ours), *_uncovered(ours, theirs)], default=0.0)
        story = max(_uncovered(theirs, skippable), default=0.0)
        chosen = kind in facts.edits or kind in facts.off or kind in facts.replaced
        settled = chosen or bool(owner and owner.spans == theirs)
        yield SecondOpinion(kind, ours, theirs, apart > AGREE_WITHIN, story if story > AGREE_WITHIN else 0.0, settled)


def _uncovered(spans: Spans, cover: Sequence[tuple[float, float]]) -> Iterator[float]:
    """The length of each stretch of `spans` that lies outside `cover`."""
    for start, end in spans:
        for low, high in sorted(cover):
            if low < end and high > start:
                yield max(0.0, low - start)
                start = min(high, end)
        yield end - start
