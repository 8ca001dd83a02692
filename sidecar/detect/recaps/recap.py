"""Proposes a recap from what the episode holds.

It starts at an announcement, at the season's music, or at many lines from earlier episodes. It lasts for as long as
those lines or that music do, and on to a break that comes just after them. A cold open may follow with no break at all.
"""

from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np

from sidecar.detect.index.chapters import chapter_claims
from sidecar.detect.proposal import Proposal
from sidecar.detect.recaps.announcements import Announcement, in_subtitles, keyframes, on_cards
from sidecar.detect.recaps.music import CLEAN, Recording, best_place, shared_music
from sidecar.detect.recaps.pattern import Pattern
from sidecar.detect.recaps.quotes import EarlierEpisodes, Quote, quoted_run
from sidecar.detect.recaps.rooms import (
    ADJOINING_SECONDS,
    MOST_LINES,
    SHORTEST,
    SHORTEST_MUSIC,
    SLACK_SECONDS,
    between_ends,
    first_black,
)
from sidecar.detect.spans import Span
from sidecar.detect.text.pages import JUST_BEFORE
from sidecar.detect.timeline import Timeline
from sidecar.media.audio import RATE
from sidecar.model import SegmentType

RECAP = SegmentType.RECAP
FIRST_LINES = 6  # among which a recap begins, after any logos and warnings, unless its announcement is certain
FEWEST_QUOTES, FEWEST_UNANNOUNCED_QUOTES = 3, 7
JUMP_SECONDS = 5.0  # by which two quotes lay nearer or further apart in their own episode, if a cut lies between them
FEWEST_JUMPS = 2  # a replayed scene, a weekly narration and a copy of the episode have none
LONGEST_UNPROVEN = 75.0  # seconds from a recap's start to its closing sting
LONGEST_RUN_ON = 12.0  # seconds by which a recap may outlast the music that is known


def announcement_in(
    timeline: Timeline, room: Span, card_times: Span, patterns: Sequence[Pattern] = ()
) -> Announcement | None:
    words = [pattern.words for pattern in patterns]
    lines = timeline.dialogue.lines_within(*room)[:MOST_LINES]
    first = in_subtitles(timeline.dialogue, lines[:FIRST_LINES], RECAP, words)
    cards = on_cards(timeline.pages, keyframes(timeline.pages, card_times), RECAP, words)
    later = (one for one in in_subtitles(timeline.dialogue, lines[FIRST_LINES:], RECAP, words) if one.is_certain)
    return next(chain(first, cards, later), None)


def known_music(timeline: Timeline, room: Span, pattern: Pattern, at: float) -> Span | None:
    """Where the pattern's music plays from its first moment on, if it begins at about that time."""
    stored, own = Recording.stored(pattern.music), Recording.of(timeline.sound, room)
    shared = shared_music(own, at + SLACK_SECONDS / 2, stored, Span(0, SHORTEST_MUSIC)) if own else None
    return shared.span if shared and shared.in_second.start <= SLACK_SECONDS else None


def propose(timeline: Timeline, room: Span, patterns: Sequence[Pattern], earlier: EarlierEpisodes) -> Proposal | str:
    """Or else why what seems to be a recap cannot be proposed, which is empty if nothing does."""
    announced = announcement_in(timeline, room, _card_times(timeline, room, patterns), patterns)
    music, pattern = _music(timeline, room, patterns, announced)
    chapters = [claim for claim in chapter_claims(timeline.media, RECAP) if claim.span.overlap(room)]
    if chapters and not announced:  # which is as good a reason to look for quotes
        begins = max(room.start, chapters[0].span.start) - JUST_BEFORE
        announced = Announcement(begins, chapters[0].title, "chapter", False)
    quotes = _quotes(timeline, room, announced, earlier)
    starts = [announced.time] if announced else []
    starts += [music.start] if music else []
    if not (starts := starts or [quote.line.start for quote in quotes[:1]]):
        return ""

    start = room.start if min(starts) - room.start <= ADJOINING_SECONDS else min(starts)
    reasons, sure_until = [(announced.source, str(announced))] if announced else [], start
    if quotes:
        reasons.append(("subtitles", f"{len(quotes)} of its lines were spoken in earlier episodes"))
        sure_until = quotes[-1].line.end
    if music:
        reasons.append(("theme", f"the season's recap music plays for {music.length:.0f} s"))
        sure_until = max(sure_until, music.end) if music.length >= SHORTEST_MUSIC else sure_until
    if sure_until - start >= SHORTEST:
        known = len(pattern.music) / RATE - SLACK_SECONDS if pattern and pattern.runs_on else float("inf")
        runs_on = music is not None and music.length >= known
        end, ending = _end_near(timeline, room, Span(start, min(sure_until, room.end)), patterns, runs_on=runs_on)
    elif not (music or (announced and announced.is_certain)):
        return ""
    elif sting := _closing_sting(timeline, Span(start + SHORTEST, room.end), patterns):
        end, ending = sting, "it ends at the season's closing sting"
    else:  # black alone is no evidence, since a cold open that follows with no break may have some too
        return f"A recap seems to begin at {start:.0f} s, but nothing shows where it ends."
    sentence = "; ".join([*(reason for _, reason in reasons), ending])
    return between_ends(Span(start, end), "+".join(dict(reasons)), f"{sentence[0].upper()}{sentence[1:]}.")


def _card_times(timeline: Timeline, room: Span, patterns: Sequence[Pattern]) -> Span:
    """Only the first keyframe is looked at, unless the season's recaps are known to have a card."""
    if leads := [pattern.lead for pattern in patterns if pattern.has_card]:
        return Span(room.start + max(0, min(leads) - SLACK_SECONDS), room.start + max(leads) + ADJOINING_SECONDS)
    early = Span(max(0, room.start - SLACK_SECONDS / 3), room.start + ADJOINING_SECONDS)
    return next((Span(key - 0.01, key + 0.01) for key in keyframes(timeline.pages, early)), Span(0, 0))


def _music(
    timeline: Timeline, room: Span, patterns: Sequence[Pattern], announced: Announcement | None
) -> tuple[Span | None, Pattern | None]:
    heard = [
        (span, pattern)
        for pattern in patterns
        if len(pattern.music)
        and (span := known_music(timeline, room, pattern, announced.time if announced else room.start + pattern.lead))
    ]
    return max(heard, key=lambda pair: pair[0].length, default=(None, None))


def _quotes(timeline: Timeline, room: Span, announced: Announcement | None, earlier: EarlierEpisodes) -> list[Quote]:
    """A track is read only once a recap is announced. With no announcement it takes many quotes, from many scenes."""
    dialogue = timeline.dialogue
    if not (announced or dialogue.is_from_a_file):
        return []
    lines = [line for line in dialogue.lines_within(*room) if not announced or line.start > announced.time]
    if not any(map(dialogue.words, lines[:FIRST_LINES])):
        return []
    quotes = quoted_run(dialogue, lines, earlier.from_files)
    if announced and len(quotes) < FEWEST_QUOTES:
        quotes = quoted_run(dialogue, lines, earlier.from_track)
    if not quotes or quotes[0].line not in lines[:FIRST_LINES]:
        return []
    shifts = [quote.said_at - quote.line.start for quote in quotes]
    jumps = sum(abs(after - before) > JUMP_SECONDS for before, after in pairwise(shifts))
    has_many = len(quotes) >= (FEWEST_QUOTES if announced else FEWEST_UNANNOUNCED_QUOTES)
    return quotes if has_many and (jumps >= FEWEST_JUMPS or (announced and announced.is_certain)) else []


def _end_near(
    timeline: Timeline, room: Span, sure: Span, patterns: Sequence[Pattern], *, runs_on: bool
) -> tuple[float, str]:
    """The break that comes just after what is surely recap, and what it is."""
    later = (one.start for one in timeline.spans_of(SegmentType.INTRO) if one.end > sure.end + ADJOINING_SECONDS)
    titles = next(later, None)
    to_titles = float("inf") if titles is None else titles - sure.end
    # Music rings on past the black, so that may come a little before the last sure moment.
    after = Span(max(sure.start + SHORTEST, sure.end - SHORTEST_MUSIC), sure.end + SHORTEST)
    black = first_black(timeline, Span(after.start, min(after.end, sure.end + to_titles)))
    # Black just before the titles may as well end a short cold open.
    if black and sure.end + to_titles - black.end > ADJOINING_SECONDS:
        return black.end, "it ends at black"
    if titles is not None and to_titles <= ADJOINING_SECONDS:
        return titles, "the titles follow it"
    if sting := _closing_sting(timeline, Span(sure.end - SHORTEST, room.end), patterns):
        return sting, "it ends at the season's closing sting"
    if titles is not None and runs_on and to_titles <= LONGEST_RUN_ON and _music_goes_on(timeline, sure.end, titles):
        return titles, "it runs on to the titles, as in other episodes"
    return sure.end, "no break shows its end, so it stops at the last moment that is surely recap"


def _closing_sting(timeline: Timeline, span: Span, patterns: Sequence[Pattern]) -> float | None:
    """When it ends. The sound is heard a piece at a time, and no further than needed."""
    stings = [pattern.closing_sting for pattern in patterns if len(pattern.closing_sting)]
    if not (stings and (own := Recording.of(timeline.sound, span))):
        return None
    for start in np.arange(span.start, min(span.end, span.start + LONGEST_UNPROVEN), SHORTEST_MUSIC).tolist():
        for sting in stings:
            seconds = len(sting) / RATE
            likeness, place = best_place(sting, own.signs(start, min(start + SHORTEST_MUSIC + seconds, span.end)))
            if likeness >= CLEAN:
                return float(start + place + seconds)
    return None


def _music_goes_on(timeline: Timeline, known_until: float, end: float) -> bool:
    """Whether the pauses in the talk stay as loud as they were. They fall quiet once the music stops."""

    def floor(start: float, end: float) -> float:
        samples = timeline.sound.samples(start, end) if timeline.sound else np.zeros(RATE)
        tenths = samples[: len(samples) // (RATE // 10) * (RATE // 10)].reshape(-1, RATE // 10)
        return float(np.quantile(tenths.std(axis=1), 0.1))

    return 0.4 < floor(known_until, end) / (floor(known_until - SHORTEST_MUSIC, known_until) + 1e-9) < 2.5
