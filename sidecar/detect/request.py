"""What a scan is asked and what it answers. The daemon imports this, so it must not import a decoder."""

from dataclasses import dataclass, replace
from typing import TypeVar

from sidecar.media.location import Location
from sidecar.model import Finding, ItemKind, Outcome, Segment, SegmentType, Theme

# Raise this when a change alters results: older scans then stop being current.
DETECTOR_VERSION = 1

DEFAULT_BYTE_BUDGET = 1_000_000_000


@dataclass(frozen=True)
class SiblingResult:
    """Where a sibling's segments fell. It says where to look first, and is never the answer."""

    duration: float
    segments: tuple[Segment, ...]


@dataclass(frozen=True)
class ScanRequest:
    location: Location
    kind: ItemKind
    wanted: frozenset[SegmentType] = frozenset(SegmentType)
    byte_budget: int = DEFAULT_BYTE_BUDGET  # covers the siblings' bytes too
    themes: tuple[Theme, ...] = ()  # the series' known themes, newest first
    siblings: tuple[Location, ...] = ()  # neighbours that may be read to learn a theme, nearest first
    sibling_results: tuple[SiblingResult, ...] = ()  # nearest first
    stops: tuple[float, ...] = ()  # where viewers of this series left, in seconds before the end


@dataclass(frozen=True)
class Cost:
    bytes_read: int = 0
    requests: int = 0
    sibling_bytes: tuple[int, ...] = ()  # the part of `bytes_read` that each of the request's siblings took


@dataclass(frozen=True)
class Detection:
    outcome: Outcome  # FOUND whenever there is a segment
    notes: tuple[tuple[SegmentType, str], ...] = ()  # for an admin: why a wanted type has no segment
    duration: float = 0.0
    segments: tuple[Segment, ...] = ()
    learnt: tuple[Theme, ...] = ()  # themes that the request lacked
    content_hash: str = ""
    cost: Cost = Cost()
    budget_spent: bool = False

    @classmethod
    def cut_off(cls, outcome: Outcome, cause: str) -> "Detection":
        """A scan that never got as far as either search."""
        return cls(outcome, tuple((kind, cause) for kind in SegmentType))

    @property
    def note(self) -> str:
        return " ".join(dict.fromkeys(note for _, note in self.notes))


Earlier = TypeVar("Earlier", Detection, Finding)


def with_later_intro(earlier: Earlier, later: Detection) -> Earlier:
    """Adds what an intro-only pass found. What is marked as credits stays so, even if the theme plays over it."""
    intros: list[Segment] = [new for new in later.segments if all(new.end <= old.start for old in earlier.segments)]
    notes = [note for note in earlier.notes if note[0] is SegmentType.CREDITS]
    notes += [note for note in later.notes if note[0] is SegmentType.INTRO]
    outcome = Outcome.FOUND if intros else earlier.outcome
    return replace(earlier, outcome=outcome, segments=(*intros, *earlier.segments), notes=tuple(notes))
