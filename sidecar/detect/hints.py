"""What suggests where credits are, without showing that they are there."""

import re
from dataclasses import dataclass

from sidecar.detect.request import ScanRequest
from sidecar.media.container import Chapter, Media
from sidecar.model import Segment, SegmentType

CREDITS_TITLE = re.compile(
    r"credit|crédit|créditos|end ?titles|\bending\b|\boutro\b|\bED\d?\b|abspann|générique|titoli di coda|aftiteling"
    r"|титры|エンディング|片尾",
    re.IGNORECASE,
)
NOT_CREDITS_TITLE = re.compile(r"opening|\b(?:pre|post|mid|after)\b|scene|début", re.IGNORECASE)
SIBLINGS_HEEDED = 3
STOPS_HEEDED = 3
AFTER_A_STOP = 3.0  # viewers leave as the credits begin, give or take


@dataclass(frozen=True)
class Hints:
    chapters: tuple[Chapter, ...] = ()  # those named like credits
    siblings: tuple[tuple[float, float], ...] = ()  # siblings' credits, moved to the same distance from the end
    stops: tuple[float, ...] = ()
    song: Segment | None = None

    @classmethod
    def gather(cls, media: Media, request: ScanRequest) -> "Hints":
        chapters = [
            chapter
            for chapter in media.chapters()
            if CREDITS_TITLE.search(chapter.title) and not NOT_CREDITS_TITLE.search(chapter.title)
        ]
        siblings = [
            (segment.start + media.duration - sibling.duration, segment.end + media.duration - sibling.duration)
            for sibling in request.sibling_results[:SIBLINGS_HEEDED]
            for segment in sibling.segments
            if segment.type is SegmentType.CREDITS
        ]
        stops = sorted(request.stops)
        typical = {stops[len(stops) * (part + 1) // (STOPS_HEEDED + 1)] for part in range(STOPS_HEEDED) if stops}
        return cls(tuple(chapters), tuple(siblings), tuple(media.duration - stop + AFTER_A_STOP for stop in typical))

    def places(self) -> list[float]:
        """Times worth a look even if the regular search stops short of them."""
        spans = [*self.siblings, *((chapter.start, chapter.end) for chapter in self.chapters)]
        spans += [(self.song.start, self.song.end)] if self.song else []
        return [*self.stops, *(start + (end - start) * share for start, end in spans for share in (0.25, 0.6))]

    def in_song(self, time: float) -> bool:
        return self.song is not None and self.song.start <= time <= self.song.end

    def cover(self, time: float) -> bool:
        return self.in_song(time) or any(chapter.start <= time <= chapter.end for chapter in self.chapters)
