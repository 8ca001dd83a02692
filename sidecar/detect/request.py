"""What a scan is asked and what it answers. The daemon imports this, so it must not import a decoder."""

from dataclasses import dataclass

from sidecar.media.location import Location
from sidecar.model import ItemKind, Outcome, Segment, SegmentType, Theme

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
    note: str  # for an admin: why each wanted type that has no segment has none
    duration: float = 0.0
    segments: tuple[Segment, ...] = ()
    learnt: tuple[Theme, ...] = ()  # themes that the request lacked
    content_hash: str = ""
    cost: Cost = Cost()
