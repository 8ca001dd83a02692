"""Where chapters, an ending song, other episodes and viewers lead us to expect credits. None makes a marker alone."""

from collections.abc import Iterator
from dataclasses import dataclass

from sidecar.detect.index.chapters import chapter_claims
from sidecar.detect.request import ScanRequest
from sidecar.detect.spans import Span
from sidecar.detect.text.signs import Sign
from sidecar.media.container import Media
from sidecar.model import SegmentType

HEEDED = 3  # the most siblings, and the most places where viewers stopped, that guide the search
NEAR_SECONDS = 5.0


@dataclass(frozen=True)
class Expected:
    chapters: list[Span]
    songs: list[Span]
    siblings: list[Span]  # their credits, moved to the same distance from the end
    stops: list[float]

    @classmethod
    def of(cls, media: Media, request: ScanRequest, song: Span | None) -> "Expected":
        siblings = [
            Span(segment.start + media.duration - sibling.duration, segment.end + media.duration - sibling.duration)
            for sibling in request.sibling_results[:HEEDED]
            for segment in sibling.segments
            if segment.type is SegmentType.CREDITS
        ]
        stops = sorted(request.stops)
        typical = {stops[len(stops) * (part + 1) // (HEEDED + 1)] for part in range(HEEDED) if stops}
        return cls(
            [claim.span for claim in chapter_claims(media, SegmentType.CREDITS) if claim.has_plausible_length],
            [song] if song else [],
            siblings,
            [media.duration - stop + NEAR_SECONDS / 2 for stop in typical],  # viewers leave as the credits begin
        )

    @property
    def backed(self) -> list[Span]:
        """Where the file's own chapters or ending song suggest credits."""
        return self.chapters + self.songs

    def places(self) -> list[float]:
        """Times worth a look even if the regular search stops short of them, latest first."""
        inside = [span.start + span.length * share for span in self.backed + self.siblings for share in (0.25, 0.6)]
        return sorted(self.stops + inside, reverse=True)

    def signs(self, span: Span) -> Iterator[Sign]:
        if any(abs(chapter.start - span.start) <= NEAR_SECONDS for chapter in self.chapters):
            yield Sign(25, "a chapter named like credits", "chapter")
        if any(song.holds(span.start + span.length / 2) for song in self.songs):
            yield Sign(30, "the series' ending song", "theme")
        if self.starts_like_siblings(span.start):
            yield Sign(5, "the same place as in other episodes", "siblings")

    def starts_like_siblings(self, start: float) -> bool:
        return bool(self.siblings) and abs(min(self.siblings).start - start) <= NEAR_SECONDS
