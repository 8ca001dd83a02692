"""What detection is asked and what it answers. The daemon imports this, so it must not import a decoder."""

from dataclasses import dataclass, field

from sidecar.media.location import Location
from sidecar.media.meter import Cost
from sidecar.model import ItemKind, Learning, ScanResult, Segment, SegmentType, Spans, Theme

# Raise this when a change alters results: older scans then stop being current.
DETECTOR_VERSION = 4

DEFAULT_BYTE_BUDGET = 1_000_000_000


@dataclass(frozen=True)
class SiblingResult:
    """Where a sibling's segments fell. It says where to look first, and is never the answer."""

    duration: float
    segments: tuple[Segment, ...]
    content_hash: str = ""


@dataclass(frozen=True)
class ScanRequest:
    location: Location
    kind: ItemKind
    wanted: frozenset[SegmentType] = frozenset(SegmentType)
    byte_budget: int = DEFAULT_BYTE_BUDGET
    themes: tuple[Theme, ...] = ()  # the series' known themes, newest first
    sibling_results: tuple[SiblingResult, ...] = ()  # nearest first
    stops: tuple[float, ...] = ()  # where viewers of this series left, in seconds before the end
    settled: tuple[Segment, ...] = ()  # this file's segments of the types that are not wanted again
    earlier: tuple[Location, ...] = ()  # the episodes before it, nearest first, whose lines a recap repeats
    theirs: tuple[tuple[SegmentType, Spans], ...] = ()  # other providers' markers, in which talk is to be reported


@dataclass(frozen=True)
class Detection(ScanResult):
    """Has a result for each wanted type, unless the file is unreadable."""

    cost: Cost = field(default_factory=Cost)

    @property
    def note(self) -> str:
        return " ".join(dict.fromkeys(note for _, note in self.notes))


@dataclass(frozen=True)
class LearnRequest:
    """Asks for a series' theme, starting from one episode."""

    location: Location
    type: SegmentType
    near: float = 0.0  # the `theme_near` of that episode's scan
    siblings: tuple[Location, ...] = ()  # in the series' order
    byte_budget: int = DEFAULT_BYTE_BUDGET  # covers the siblings' bytes too
    themes: tuple[Theme, ...] = ()  # those already known, newest first
    sibling_results: tuple[SiblingResult, ...] = ()
    progress: bytes = b""  # from an unfinished turn for the same episode
    taught: tuple[float, float] | None = None  # an admin says that the theme plays here, so no sibling is read
    place: int = 0  # how many of the siblings come before this episode
    settled: tuple[Segment, ...] = ()  # this episode's segments


@dataclass(frozen=True)
class LearnResult:
    status: Learning
    themes: tuple[Theme, ...] = ()
    note: str = ""  # for an admin: why there is no new theme
    progress: bytes = b""  # what an unfinished turn has read, so that the next need not read it again
    cost: Cost = field(default_factory=Cost)
