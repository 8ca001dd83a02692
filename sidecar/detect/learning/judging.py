"""Whether sound that two episodes share is a theme.

Two episodes may share a scene, and any number may share a piece of score. So titles need the same pictures in three
episodes, or their lettering. An ending needs the same pictures in three.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, IntEnum, auto
from functools import cache
from itertools import combinations_with_replacement

import numpy as np

from sidecar.detect.agreement import Agreement
from sidecar.detect.index.chapters import type_named
from sidecar.detect.index.rhythm import rhythm_of
from sidecar.detect.learning.shared import Comparison, Shared
from sidecar.detect.picture.cards import compare_cards, end_cards, without_other_cards
from sidecar.detect.picture.thumbnails import compare_pictures, is_plain
from sidecar.detect.picture.titles import (
    cheap_times,
    own_pictures,
    pictures_of,
    shared_titles,
    times_to_compare,
    without_scenes,
)
from sidecar.detect.sound.alignment import Live
from sidecar.detect.sound.fingerprint import FRAME_SECONDS
from sidecar.detect.sound.known import find_known_theme
from sidecar.detect.sound.theme import KnownTheme
from sidecar.detect.sound.voice import find_talk
from sidecar.detect.spans import Span, without
from sidecar.detect.witnesses.lettering import shows_title, spread_over
from sidecar.detect.zone import MOMENT, THEME_SECONDS, USUAL_SECONDS, Zone
from sidecar.media.audio import Samples, Soundtrack
from sidecar.model import SegmentType

LONGEST_CUE_SECONDS = 28  # stock cues, studio logos and repeated footage seldom last longer
LONGEST_ADVERT_SECONDS = 35
LONGEST_STING_SECONDS = 10  # a studio's, which opens every file
NEAR = 2 * MOMENT  # a match stops a moment short of each end


class Refusal(Enum):
    TALK = "Neighbouring episodes share only talk, which may be a recap or an advert."
    NO_TITLES = "Neighbouring episodes share only a logo, a reused cue or another programme's credits."
    UNBACKED = "Two episodes share music that may be a theme, but neither a third one nor lettering shows it."


class Doubt(IntEnum):
    """What else a theme may be, mildest first. With any doubt, it stands only if the search finds nothing better."""

    NONE = auto()
    REPEATED_FOOTAGE = auto()
    STING = auto()
    REUSED_CUE = auto()
    STUDIO_LOGOS = auto()
    ADVERT = auto()
    OTHER_CREDITS = auto()


@dataclass(frozen=True)
class Candidate:
    theme: KnownTheme
    doubt: Doubt


def judge(shared: Shared, episodes: Sequence[Zone], comparison: Comparison) -> Candidate | Refusal:
    one, other = shared.one, shared.other
    if not (shared.match.run and one.fits(shared.span) and other.fits(shared.match.span)):
        return Refusal.NO_TITLES
    pictures, has_own_pictures = _shared_pictures(shared, shared.span)
    titles = pictures and _without_other_cards(shared, pictures)
    if one.type is SegmentType.CREDITS:
        return _as_ending(shared, titles, [episode for episode in episodes if episode not in (one, other)], comparison)
    whole = titles or shared.span
    if whole.length < (THEME_SECONDS.start if titles else LONGEST_CUE_SECONDS):
        return Refusal.NO_TITLES
    talk = find_talk(shared.sound, *whole)
    if _is_an_advert(whole, talk):
        return Refusal.TALK

    # Only the ends and a few moments have been compared. That is too little with talk, or where the pictures differ.
    is_doubtful = talk or has_own_pictures or not titles
    if is_doubtful and (heard := shared.heard_in_full()).span.length < shared.span.length - NEAR:
        return judge(heard, episodes, comparison)

    # Talk that only two episodes share may be a recap. In three it is a narrator's.
    others = [episode for episode in episodes if episode not in (one, other)]
    span = whole
    theme, backed = _with_the_others(shared, span, bool(titles), others, comparison)
    if unbacked := [part for spoken in talk for part in without(spoken, backed) if part.length > MOMENT / 2]:
        span = _without_talk_at_its_ends(whole, unbacked)
        if span.length < (USUAL_SECONDS.start if titles else LONGEST_CUE_SECONDS) or _is_an_advert(span, talk):
            return Refusal.TALK
        theme, backed = _with_the_others(shared, span, bool(titles), others, comparison)
    doubt = _doubt(shared, theme, is_backed=bool(backed), has_others=bool(others), is_narrated=_is_narrated(span, talk))
    return doubt if isinstance(doubt, Refusal) else Candidate(theme, doubt)


def _as_ending(
    shared: Shared, shown: Span | None, others: Sequence[Zone], comparison: Comparison
) -> Candidate | Refusal:
    """Without its pictures it is only a song, which vouches for the sound under credits and makes none."""
    span, closes = shared.span, shared.one.closes
    if span.length < USUAL_SECONDS.start or not closes(span) or _is_narrated(span, find_talk(shared.sound, *span)):
        return Refusal.NO_TITLES
    if shown and shown.length >= USUAL_SECONDS.start and closes(shown):
        theme, backed = _with_the_others(shared, shown, True, others, comparison)
        if backed:
            return Candidate(theme, Doubt.NONE)
    return Candidate(_theme_of_both(shared, span, has_pictures=False), Doubt.REUSED_CUE)


def _doubt(
    shared: Shared, theme: KnownTheme, *, is_backed: bool, has_others: bool, is_narrated: bool
) -> Doubt | Refusal:
    """`is_backed` says that one of the other episodes has the theme too."""
    one, other, titles = shared.one, shared.other, bool(theme.pictures)
    span = theme.heard[one.timeline.content_hash]
    there = theme.heard[other.timeline.content_hash]
    has_lettering = cache(lambda: sum(map(shows_title, spread_over(one.timeline.pages, span))) > 1)
    if not ((titles and is_backed) or has_lettering()):
        return Refusal.NO_TITLES if is_backed else Refusal.UNBACKED
    if titles and (_is_a_chapter(one, span) or _is_a_chapter(other, there)):
        return Doubt.NONE
    at_start = [part.start < NEAR for part in (span, there)]
    plain = all(is_plain(one.thumbnails.at(time).pixels) for time in cheap_times(one.thumbnails, span))
    # A roll has new names each week, or is cut off where a recording begins.
    if plain and (not titles or sum(at_start) == 1):
        return Refusal.NO_TITLES
    is_short_opener = all(at_start) and span.length < USUAL_SECONDS.start
    if is_short_opener and (plain or span.length < LONGEST_STING_SECONDS or not has_lettering()):
        return Refusal.NO_TITLES
    if not is_backed and not (titles and USUAL_SECONDS.holds(span.length)):
        return Refusal.UNBACKED
    is_long = span.length >= LONGEST_CUE_SECONDS
    doubts = {
        Doubt.NONE: True,
        Doubt.REPEATED_FOOTAGE: not is_backed and (has_others or not is_long),
        Doubt.STING: span.length < USUAL_SECONDS.start,
        Doubt.REUSED_CUE: not titles,
        Doubt.STUDIO_LOGOS: all(at_start) and not is_long,
        Doubt.ADVERT: is_narrated,
        Doubt.OTHER_CREDITS: plain,
    }
    return max(doubt for doubt, applies in doubts.items() if applies)


def theme_of(episode: Zone, music: Span, titles: Span | None = None, sound: Soundtrack | None = None) -> KnownTheme:
    """`titles` may reach beyond the music, and without them the theme has no pictures."""
    first, last = (round(time / FRAME_SECONDS) for time in music)
    sound = sound or episode.sound
    theme = KnownTheme(Live(sound).levels(first, last), sound.language)
    if titles:
        zero = first * FRAME_SECONDS
        # The ends are taken a moment inside, where a frame's slip would not show the next shot.
        inside = Span(max(titles.start, zero) + 0.01, min(titles.end, last * FRAME_SECONDS) - 0.01)
        outside = [time for time in cheap_times(episode.thumbnails, titles) if not music.holds(time)]
        times = sorted({*outside, *cheap_times(episode.thumbnails, inside)})
        pictures = pictures_of(episode.thumbnails, times, zero)
        theme = replace(theme, pictures=pictures, rhythm=rhythm_of(episode.media, titles))
    return replace(theme, heard={episode.timeline.content_hash: titles or music})


def _shared_pictures(shared: Shared, music: Span) -> tuple[Span | None, bool]:
    """The titles, and whether each episode shows pictures of its own within them."""
    ours, theirs = shared.one.thumbnails, shared.other.thumbnails

    @cache
    def agreement(time: float) -> Agreement:
        picture = ours.at(time)
        there = shared.in_other(max(time, picture.time))
        return compare_pictures(picture.pixels, theirs.around(there)) if there >= 0 else Agreement.DIFFERENT

    def both(start: float, end: float) -> Samples:
        other = shared.match.alignment.copy.samples(shared.in_other(start), shared.in_other(end))
        return np.concatenate([shared.sound.samples(start, end), other])

    coarse = cheap_times(ours, music)
    differing = own_pictures(music, coarse, agreement)
    music = without_scenes(music, differing, coarse, agreement)
    titles = shared_titles(music, coarse, times_to_compare(music), agreement, both)
    return titles, bool(titles and any(map(titles.overlap, differing)))


def _without_other_cards(shared: Shared, titles: Span) -> Span | None:
    ours, theirs = shared.one.thumbnails, shared.other.thumbnails
    rest = without_other_cards(ours, titles, lambda at: compare_cards(ours.close_up(at), theirs, shared.in_other(at)))
    if rest == titles or not rest.length:
        return rest
    # The week's own shot may lie between the titles and the card.
    inner, _ = _shared_pictures(shared, rest)
    return inner and Span(max(inner.start, rest.start), min(inner.end, rest.end))


def _is_narrated(span: Span, talk: Sequence[Span]) -> bool:
    return sum(map(span.overlap, talk)) > span.length / 2


def _is_an_advert(span: Span, talk: Sequence[Span]) -> bool:
    return _is_narrated(span, talk) and span.length <= LONGEST_ADVERT_SECONDS


def _without_talk_at_its_ends(span: Span, talk: Sequence[Span]) -> Span:
    """The part in which music is furthest ahead of talk. A shout within a theme does not split it."""
    parts = (Span(first.start, last.end) for first, last in combinations_with_replacement(without(span, talk), 2))
    return max(parts, key=lambda part: part.length - 2 * sum(map(part.overlap, talk)), default=Span(0, 0))


def _with_the_others(
    shared: Shared, span: Span, has_pictures: bool, others: Sequence[Zone], comparison: Comparison
) -> tuple[KnownTheme, list[Span]]:
    """The theme that `span` would make, and the parts of `span` that other episodes play too. Copies do not count."""
    theme, backed = _theme_of_both(shared, span, has_pictures=has_pictures), []
    pairs = [(episode, theme.heard[episode.timeline.content_hash]) for episode in (shared.one, shared.other)]
    music = max(span.start, shared.span.start)
    for third in others:
        match = find_known_theme(third, [theme], ())
        if not match or not match.is_enough or any(comparison.are_copies(*pair, third, match.span) for pair in pairs):
            continue
        # Two episodes may name the same place. A third that names another shows that the card is story in all.
        before, after = match.span.start - match.titles.start, match.titles.end - match.span.end
        narrower = Span(span.start + before, span.end - after)
        if before + after > 1.5 * MOMENT and narrower.length >= THEME_SECONDS.start:
            return _with_the_others(shared, narrower, has_pictures, others, comparison)
        theme = theme.heard_in(third.timeline.content_hash, match.span)
        played = ((piece.run.start * FRAME_SECONDS, piece.run.stop * FRAME_SECONDS) for piece in match.pieces)
        backed += [Span(music + start - MOMENT, music + end + MOMENT) for start, end in played]
    return theme, backed


def _theme_of_both(shared: Shared, span: Span, *, has_pictures: bool) -> KnownTheme:
    music = Span(max(span.start, shared.span.start), min(span.end, shared.span.end))
    theme = theme_of(shared.one, music, span if has_pictures else None, shared.sound)
    if has_pictures:
        cards = end_cards(shared.one.thumbnails, span)
        theme = replace(theme, cards={time - music.start: card for time, card in cards.items()})
    there = Span(max(0.0, shared.in_other(span.start)), shared.in_other(span.end))
    return theme.heard_in(shared.one.timeline.content_hash, span).heard_in(shared.other.timeline.content_hash, there)


def _is_a_chapter(episode: Zone, span: Span) -> bool:
    """Whether a chapter has the same ends, and its name does not say that it is something else."""
    return any(
        max(abs(chapter.start - span.start), abs(chapter.end - span.end)) <= NEAR
        and type_named(chapter.title) in (None, SegmentType.INTRO)
        for chapter in episode.media.chapters()
    )
