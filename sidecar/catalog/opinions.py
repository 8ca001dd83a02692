"""Pure rules: how another provider's markers compare with what we detected."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sidecar.catalog.facts import Facts
from sidecar.model import ScanResult, SegmentType, Spans, Status

AGREE_WITHIN = 5.0
WITHOUT_TALK = (SegmentType.INTRO, SegmentType.CREDITS)  # recaps and previews are made of spoken scenes
LEAST_TALK = 3.0  # seconds. Less may be the last words of the scene before


@dataclass(frozen=True)
class SecondOpinion:
    type: SegmentType
    ours: Spans  # empty if we searched and found none
    theirs: Spans
    differs: bool
    story_seconds: float  # that theirs skips and we take for story
    talk: Spans  # in that story, if there is enough to call it a spoken scene
    settled: bool  # a decision has chosen

    @property
    def is_open(self) -> bool:
        return self.differs and not self.settled


def second_opinions(facts: Facts, result: ScanResult) -> Iterator[SecondOpinion]:
    """For each type on which both have an answer."""
    skippable = [(one.start, one.end) for one in result.segments]
    for part in result.types:
        kind, owner = part.type, facts.decided.owners.get(part.type)
        theirs = facts.their_spans(kind)
        if not theirs or not (part.segments or (part.status is Status.ABSENT and not part.wants_theme)):
            continue
        ours = tuple(sorted((segment.start, segment.end) for segment in part.segments))
        differs = bool(_longest(_uncovered(theirs, ours)) or _longest(_uncovered(ours, theirs)))
        story = _uncovered(theirs, skippable)
        talk = _uncovered(part.talk, _uncovered(part.talk, story))  # their marker may have moved since the scan
        talk = talk if sum(end - start for start, end in talk) >= LEAST_TALK else ()
        aside = kind in facts.decided.set_aside and all(one.type is not kind for one in facts.theirs)
        chosen = kind in facts.edits or kind in facts.off or kind in facts.replaced
        settled = chosen or aside or bool(owner and owner.spans == theirs)
        yield SecondOpinion(kind, ours, theirs, differs, _longest(story), talk, settled)


def unheard(facts: Facts, result: ScanResult) -> Iterator[SegmentType]:
    """The types whose other marker may skip story that no scan has listened to, as when it came after our scan."""
    for one in () if facts.defers_to_others else second_opinions(facts, result):
        part = result.of(one.type) if one.type in WITHOUT_TALK and one.is_open and one.story_seconds else None
        if part and not one.talk and _longest(_uncovered(one.theirs, part.theirs)):
            yield one.type


def _longest(spans: Spans) -> float:
    """In seconds; 0 if all are too short to matter."""
    return max((end - start for start, end in spans if end - start > AGREE_WITHIN), default=0.0)


def _uncovered(spans: Spans, cover: Sequence[tuple[float, float]]) -> Spans:
    """The stretches of `spans` that lie outside `cover`."""
    parts = []
    for start, end in spans:
        for low, high in sorted(cover):
            if low < end and high > start:
                parts.append((start, low))
                start = min(high, end)
        parts.append((start, end))
    return tuple((start, end) for start, end in parts if end > start)
