"""Learn a theme: choose what to read of an episode and its siblings, and judge what they turn out to share."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from sidecar.detect.alignment import Span
from sidecar.detect.fingerprint import Fingerprint
from sidecar.detect.shared import Search, Shared
from sidecar.detect.theme import find_theme
from sidecar.detect.titles import shows_same_pictures
from sidecar.media.audio import Soundtrack
from sidecar.media.errors import BudgetSpent

LATEST_INTRO_SECONDS = 930  # a 15 minute cold open, and a way into the theme
LEAST_STORY_AFTER_SECONDS = 90  # closer to the end, the same music belongs to the credits
STEP_SECONDS = 10  # the length of a stretch of the episode, and the distance between a sibling's probes
LONGEST_STOCK_CUE_SECONDS = 28  # score seldom plays for longer without a word or a sound over it
# Shorter music at the very start of both files may be studio logos.
LONGEST_LOGOS_SECONDS = 25
LOGOS_START_SECONDS = 3
ENDING_REACH_SECONDS = 120  # how far an ending song may move between episodes, counted from the end


@dataclass(frozen=True)
class Round:
    """Read one step in `every` of the episode, and probe each step of its siblings.

    That meets any theme longer than `every + 1` steps, and shorter ones by chance.
    """

    until: float
    every: int


GLANCE = (Round(300, 6),)
THOROUGH = (Round(300, 3), Round(300, 1), Round(LATEST_INTRO_SECONDS, 2))


@dataclass(frozen=True)
class Lesson:
    theme: Fingerprint | None = None
    span: Span = (0.0, 0.0)  # roughly where the episode plays it
    provisional: bool = False  # it stands only if the search finds nothing surer or longer
    doubt: str = ""  # why shared sound was not taken for a theme


def intro_window(sound: Soundtrack) -> Span:
    return 0.0, min(LATEST_INTRO_SECONDS, sound.duration - min(LEAST_STORY_AFTER_SECONDS, sound.duration / 3))


def is_opening(sound: Soundtrack, span: Span) -> bool:
    """In a short episode, the credits reach into the window too, and often to the same music."""
    return span[0] < sound.duration / 2 or span[1] < sound.duration - LEAST_STORY_AFTER_SECONDS


def learn_intro(sound: Soundtrack, others: Sequence[Soundtrack], rounds: Sequence[Round]) -> Lesson:
    search = Search(sound)
    fallback = Lesson()
    for shared in _openings(search, others, rounds):
        if not (is_opening(sound, shared.span) and is_opening(shared.other, shared.match.span)):
            continue
        lesson = _judge(shared, [other for other in others if other is not shared.other and other not in search.copies])
        if lesson.theme and not lesson.provisional:
            return lesson
        fallback = max(lesson, fallback, key=lambda lesson: lesson.theme.seconds if lesson.theme else 0)
    if len(search.copies) == len(others) and not fallback.theme:
        return Lesson(doubt="The neighbouring files share minutes of sound with this one, as copies of it would.")
    return fallback


def learn_ending_song(sound: Soundtrack, others: Sequence[Soundtrack], at: float) -> Lesson:
    """The pictures are not compared: an ending song often plays over new ones."""
    for shared in _endings(Search(sound), others, at):
        if not shared.is_bare_talk() and shared.span[0] <= at + STEP_SECONDS and shared.span[1] >= at - STEP_SECONDS:
            return Lesson(shared.fingerprint(), shared.span)
    return Lesson()


def _openings(search: Search, others: Sequence[Soundtrack], rounds: Sequence[Round]) -> Iterator[Shared]:
    phase = int(search.sound.duration)  # differs between episodes, so one finds what another stepped over
    for plan in rounds:
        for step, at in enumerate(range(0, round(plan.until), STEP_SECONDS)):
            if len(search.copies) == len(others):
                return
            if (step + phase) % plan.every == 0 and at < intro_window(search.sound)[1]:
                yield from search.hear((at, at + STEP_SECONDS))
            for other in others:
                if at + STEP_SECONDS / 2 < intro_window(other)[1]:
                    yield from search.probe(other, at + STEP_SECONDS / 2)


def _endings(search: Search, others: Sequence[Soundtrack], at: float) -> Iterator[Shared]:
    if not others:
        return
    start = max(0.0, min(at - STEP_SECONDS / 2, search.sound.duration - STEP_SECONDS))
    yield from search.hear((start, start + STEP_SECONDS))
    for shift in sorted(range(-ENDING_REACH_SECONDS, ENDING_REACH_SECONDS + 1, STEP_SECONDS), key=abs):
        for other in others:
            there = other.duration - search.sound.duration + at + shift
            if other.duration / 2 < there < other.duration - 2:
                yield from search.probe(other, there)


def _judge(shared: Shared, witnesses: Sequence[Soundtrack]) -> Lesson:
    """A theme is music over the same pictures in two episodes. A third episode can make up for either."""
    if shared.is_bare_talk():
        return Lesson(doubt="Neighbouring episodes share only talk, which may be a recap.")
    music = shared.music()
    same_pictures = shows_same_pictures(music or shared)
    pairs, missing_elsewhere = [], False
    with suppress(BudgetSpent):  # what two episodes have shown still stands
        pairs = _with_a_third(shared, witnesses)
        missing_elsewhere = bool(witnesses) and not pairs
    is_long = shared.seconds >= LONGEST_STOCK_CUE_SECONDS
    # A pair can lose an end to dialogue in either episode, or gain a recap that only they have.
    versions = [version for version in (music, *(pair.music() for pair in pairs)) if version]
    if pairs and same_pictures:
        versions.append(min(shared, *pairs, key=lambda pair: pair.seconds))  # a narrator and all
    if not versions or not (same_pictures or (pairs and is_long)):
        return Lesson(doubt="Neighbouring episodes share sound, but it may be a recap or a reused cue.")
    theme = max(versions, key=lambda version: version.seconds).fingerprint()
    may_be_recap = missing_elsewhere or not (pairs or is_long)
    provisional = may_be_recap or not same_pictures or _may_be_logos(shared)
    return Lesson(theme, shared.span, provisional)


def _with_a_third(shared: Shared, witnesses: Sequence[Soundtrack]) -> list[Shared]:
    """What the two share with the first other episode that has the same sound and is a copy of neither."""
    theme = shared.fingerprint()
    for third in witnesses:
        sighting = find_theme(third, [theme], intro_window(third), [sum(shared.span) / 2, sum(shared.match.span) / 2])
        if sighting and sighting.is_enough:
            there = sighting.start, sighting.end
            first = _meet(shared.sound, shared.span, third, there)
            if first and (second := _meet(shared.other, shared.match.span, third, there)):
                return [first, second]
    return []


def _meet(sound: Soundtrack, here: Span, other: Soundtrack, there: Span) -> Shared | None:
    search = Search(sound)
    found = list(search.hear(here))
    for share in (0.5, 0.25, 0.75):
        found = found or list(search.probe(other, there[0] + share * (there[1] - there[0])))
    return max(found, key=lambda shared: shared.seconds, default=None)


def _may_be_logos(shared: Shared) -> bool:
    return shared.seconds < LONGEST_LOGOS_SECONDS and max(shared.span[0], shared.match.span[0]) < LOGOS_START_SECONDS
