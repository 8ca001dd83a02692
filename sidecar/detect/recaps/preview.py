"""Proposes a preview from what the episode holds.

It lies just before or after the credits, and starts at an announcement or where the season's preview music starts.
Whatever comes before that may be a last scene.
"""

from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from sidecar.detect.proposal import Proposal
from sidecar.detect.recaps.announcements import Announcement, in_subtitles, keyframes, on_cards
from sidecar.detect.recaps.music import PROBE_SECONDS, Recording, shared_music
from sidecar.detect.recaps.pattern import Pattern
from sidecar.detect.recaps.rooms import (
    ADJOINING_SECONDS,
    MOST_LINES,
    SHORTEST,
    SHORTEST_MUSIC,
    SLACK_SECONDS,
    between_ends,
    first_black,
)
from sidecar.detect.sound.voice import find_talk
from sidecar.detect.spans import Span
from sidecar.detect.timeline import Timeline
from sidecar.model import SegmentType

PREVIEW = SegmentType.PREVIEW
LONGEST_PAUSE = 6.0  # between a preview's lines
LONGEST_WORDLESS_END = 10.0  # seconds of cards and logos after its last line or its known music
PAUSE_FOR_BLACK = 1.0  # a shorter pause holds no break
LONGEST_AFTER_A_CARD = 60.0
LONGEST_UNKNOWN = 35.0  # after a card that the season is not known to have; more may be a preview and a scene


def announcement_in(
    timeline: Timeline, room: Span, card_times: Iterable[float], patterns: Sequence[Pattern] = ()
) -> Announcement | None:
    """The first that is certain, or else the first."""
    words = [pattern.words for pattern in patterns]
    lines = [line for line in timeline.dialogue.lines_within(*room) if line.start >= room.start - SLACK_SECONDS]
    doubtful = None
    for found in (
        in_subtitles(timeline.dialogue, lines[-MOST_LINES:], PREVIEW, words),
        on_cards(timeline.pages, card_times, PREVIEW, words),
    ):
        for announcement in found:
            if announcement.is_certain:
                return announcement
            doubtful = doubtful or announcement
    return doubtful


def known_music(timeline: Timeline, room: Span, pattern: Pattern) -> Span | None:
    """Where the pattern's music plays from its first moment on. A preview whose length varies may start anywhere."""
    stored, own = Recording.stored(pattern.music), Recording.of(timeline.sound, room)
    if not own or stored.span.length < SHORTEST_MUSIC:
        return None
    middle = room.end - pattern.lead + stored.span.length / 2
    stride = stored.span.length - 2 * PROBE_SECONDS
    others = np.arange(room.end - stride / 2, max(room.start, room.end - LONGEST_AFTER_A_CARD), -stride).tolist()
    for at in (middle, middle + PROBE_SECONDS, *(others if pattern.runs_on else ())):
        if (shared := shared_music(own, at, stored, stored.span)) and shared.in_second.start <= SLACK_SECONDS:
            is_whole = shared.span.length >= stored.span.length - ADJOINING_SECONDS
            is_cut_down = shared.span.length >= SHORTEST_MUSIC and room.end - shared.span.end <= ADJOINING_SECONDS
            if is_whole or is_cut_down:
                return shared.span
    return None


def propose(timeline: Timeline, room: Span, patterns: Sequence[Pattern], *, inner: bool) -> Proposal | str:
    """Or else why what seems to be a preview cannot be proposed, which is empty if nothing does."""
    for pattern in patterns:
        if music := known_music(timeline, room, pattern):
            reach = LONGEST_WORDLESS_END if pattern.runs_on else ADJOINING_SECONDS
            span = Span(music.start, room.end if room.end - music.end <= reach else music.end)
            return _found(timeline, span, "theme", f"The season's preview music plays for {music.length:.0f} s.")
    announced = announcement_in(timeline, room, _card_times(timeline, room, patterns, inner=inner), patterns)
    if not (announced and announced.is_certain):
        return ""
    end = _end_of_the_talk(timeline, announced, room)
    longest = LONGEST_AFTER_A_CARD if any(pattern.has_card for pattern in patterns) else LONGEST_UNKNOWN
    if SHORTEST <= end - announced.time <= (longest if announced.on_card else room.length + SLACK_SECONDS):
        place = "before the credits" if inner else "near the end"
        return _found(timeline, Span(announced.time, end), announced.source, f"{announced}, {place}.")
    return f"A preview is named at {announced.time:.0f} s, but nothing shows where it begins and ends."


def _card_times(timeline: Timeline, room: Span, patterns: Sequence[Pattern], *, inner: bool) -> Iterable[float]:
    """Only the first keyframe after the credits is looked at, unless the season's previews open with a card."""
    if any(pattern.has_card for pattern in patterns):
        return keyframes(timeline.pages, Span(max(room.start, room.end - LONGEST_AFTER_A_CARD) - 0.5, room.end))
    if inner or not timeline.spans_of(SegmentType.CREDITS):
        return ()
    return islice(keyframes(timeline.pages, Span(room.start - 0.5, room.start + ADJOINING_SECONDS)), 1)


def _end_of_the_talk(timeline: Timeline, announced: Announcement, room: Span) -> float:
    """The talk must run on to the credits or the end. What follows a long pause or black may be a scene."""
    end, sound = announced.time, timeline.sound
    lines = [Span(line.start, line.end) for line in timeline.dialogue.lines_within(end, room.end)]
    if announced.on_card and not lines and sound:
        lines = find_talk(sound, end, min(room.end, end + LONGEST_AFTER_A_CARD + SHORTEST))
    for line in lines:
        pause = Span(end, line.start)
        if pause.length > LONGEST_PAUSE:
            return end
        if end - announced.time > SHORTEST_MUSIC and pause.length >= PAUSE_FOR_BLACK and first_black(timeline, pause):
            return end
        end = max(end, line.end)
    end = room.end if room.end - end <= LONGEST_WORDLESS_END else end
    # Heard talk runs on through a short black, so after a card all the pictures are looked at.
    black = first_black(timeline, Span(announced.time + SHORTEST_MUSIC, end)) if announced.on_card else None
    return black.end if black and end - black.end > SLACK_SECONDS else end


def _found(timeline: Timeline, span: Span, source: str, evidence: str) -> Proposal:
    credits = timeline.spans_of(SegmentType.CREDITS)
    adjoining = (one.end for one in credits if 0 <= span.start - one.end <= ADJOINING_SECONDS)
    return between_ends(Span(next(adjoining, span.start), span.end), source, evidence, 0.8)
