"""The nouns that every part shares. All are frozen, and all times are in seconds."""

from dataclasses import dataclass
from enum import StrEnum


class ItemKind(StrEnum):
    EPISODE = "episode"
    MOVIE = "movie"


class SegmentType(StrEnum):
    INTRO = "intro"
    CREDITS = "credits"


class Outcome(StrEnum):
    FOUND = "found"
    NOTHING_FOUND = "nothing_found"
    UNSURE = "unsure"
    UNREADABLE = "unreadable"


@dataclass(frozen=True)
class Segment:
    """A stretch that may be skipped, counted from the start of playback."""

    type: SegmentType
    start: float
    end: float
    source: str  # the kinds of evidence behind it, such as "lettering"
    confidence: float  # 0 to 1
    evidence: str  # one sentence for an admin

    @property
    def length(self) -> float:
        return self.end - self.start


@dataclass(frozen=True)
class Theme:
    """Music that a series' episodes share."""

    type: SegmentType
    fingerprint: bytes  # opaque outside `detect`; it carries its own format version
