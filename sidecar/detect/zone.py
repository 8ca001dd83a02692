"""The part of an episode in which a theme can play: the opening for an intro, and the ending for credits."""

from functools import cached_property

from sidecar.detect.index.chapters import Claim, chapter_claims
from sidecar.detect.index.rhythm import Rhythm, rhythm_of
from sidecar.detect.spans import Span, without
from sidecar.detect.timeline import Timeline
from sidecar.model import SegmentType

# A theme lasts from 5 s to 3 minutes. A match stops a little short of each end, or may include a logo.
THEME_SECONDS = Span(3.5, 185)
USUAL_SECONDS = Span(13.5, 130)  # stings and quoted bars are shorter, and a clip show shares more
MOMENT = 1.0  # seconds; times that are no further apart count as one
SHORTEST_GAP = 5.5  # between subtitled lines, for a theme to lie there; people pause for up to 5 s as they talk
# A cold open and the theme's first 30 s. Past the first, only subtitles, chapters and keyframes lead to a theme.
LATEST_UNGUIDED, LATEST_INTRO = 15 * 60 + 30, 25 * 60 + 30
ENDING_SECONDS = 300
CLOSING_SECONDS = 90  # this near to the end, shared music belongs to the credits


class Zone:
    """Of a timeline that has sound."""

    def __init__(self, timeline: Timeline, kind: SegmentType) -> None:
        assert timeline.sound
        self.timeline, self.type, self.sound = timeline, kind, timeline.sound
        self.media, self.duration, self.thumbnails = timeline.media, timeline.duration, timeline.thumbnails
        self.bytes_per_second = self.media.source.size / self.duration
        if kind is SegmentType.INTRO:
            self.span = Span(0.0, min(LATEST_INTRO, self.duration - min(CLOSING_SECONDS, self.duration / 3)))
        else:
            self.span = Span(max(self.duration / 2, self.duration - ENDING_SECONDS), self.duration)

    @cached_property
    def rhythm(self) -> Rhythm:
        return rhythm_of(self.media, self.span)

    @cached_property
    def gaps(self) -> list[Span]:
        """Where a theme can be: between the spoken lines, or anywhere without subtitles."""
        dialogue, (start, end) = self.timeline.dialogue, self.span
        end = end if dialogue.is_complete else min(end, start + LATEST_UNGUIDED)
        return dialogue.gaps(start, end, SHORTEST_GAP, keep_doubtful=True)

    def has_gaps(self) -> bool:
        """The lines' times are free, and mostly settle it. Telling speech from lyrics takes reads."""
        unsubtitled = without(self.span, (Span(line.start, line.end) for line in self.timeline.dialogue.lines))
        return any(gap.length >= SHORTEST_GAP for gap in unsubtitled) or bool(self.gaps)

    def is_in_a_gap(self, time: float) -> bool:
        near = self.timeline.dialogue.gaps(time - SHORTEST_GAP, time + SHORTEST_GAP, SHORTEST_GAP, keep_doubtful=True)
        return any(gap.holds(time) for gap in near)

    @cached_property
    def claims(self) -> list[Claim]:
        """The chapters that are named like this type, and could be it by their length and place."""
        named = chapter_claims(self.media, self.type)
        return [claim for claim in named if claim.has_plausible_length and self.fits(claim.span)]

    def fits(self, span: Span) -> bool:
        """In a short episode, the credits reach into the opening too, and often to the same music."""
        is_late = span.start >= self.duration / 2
        return not (is_late and self.closes(span)) if self.type is SegmentType.INTRO else span.end > self.span.start

    def closes(self, span: Span) -> bool:
        return span.end >= self.duration - CLOSING_SECONDS
