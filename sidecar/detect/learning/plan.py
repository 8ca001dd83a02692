"""What to listen to, and in which order, to meet any sound that episodes share. Planning reads no sound.

Sound is interleaved with the picture, so a second of it costs a second of the whole file. One episode is
therefore heard in stretches, and another in short probes that are at most one stretch apart.
"""

from collections.abc import Iterator, Sequence
from enum import IntEnum, auto
from itertools import combinations, pairwise, product
from typing import NamedTuple

import numpy as np

from sidecar.detect.index.rhythm import MOST_LEADS, leads
from sidecar.detect.sound.alignment import PROBE_SECONDS
from sidecar.detect.sound.places import SEARCH_BYTES
from sidecar.detect.spans import Span, without
from sidecar.detect.zone import MOMENT, THEME_SECONDS, USUAL_SECONDS, Zone
from sidecar.model import SegmentType

PROBE_STRIDE = 7.0  # or more, since probes begin at keyframes
STRETCH_STRIDE = 3 * PROBE_STRIDE  # a theme of this length is met, and a shorter one by chance
SWEPT_EPISODES = 3  # so that two remain if one is a pilot without titles
FIRST_SECONDS = 300
MOST_PROBES_IN_A_SHORT_GAP = 9  # about a minute
BYTES_FOR_A_SECOND = 385_000  # a sweep may read this much for each second in which an intro could lie
READ_OVERHEAD_SECONDS = 0.7  # each read also takes in a keyframe and the packets that the decoder needs first


class Need(IntEnum):
    """Why a step of the sweep is taken, most pressing first."""

    ALWAYS = auto()
    SCENE_BESIDE = auto()  # in case a wordless scene shares a short gap with the first episode's titles
    THIRD_PAIR = auto()  # in case the second episode is the one without titles
    LATE_THEMES = auto()
    SHORT_THEMES = auto()


class Listen(NamedTuple):
    """A stretch of an episode, or a probe if it is no longer than one."""

    episode: Zone
    span: Span

    @property
    def expected_bytes(self) -> float:
        return (self.span.length + READ_OVERHEAD_SECONDS) * self.episode.bytes_per_second


def following_leads(episodes: Sequence[Zone]) -> Iterator[Listen]:
    """Where chapters or keyframes say that two episodes may show the same."""
    pairs = list(combinations(episodes, 2))
    for one, other in pairs:
        for here, there in _like_chapters(one, other):
            yield from at_both(one, here, other, there)
    ranked = [
        (lead, one, other)
        for one, other in pairs
        for lead in leads(one.rhythm, other.rhythm)
        if one.is_in_a_gap(lead.here) and other.is_in_a_gap(lead.there)
    ]
    for lead, one, other in sorted(ranked, key=lambda entry: -entry[0].score)[:MOST_LEADS]:
        yield from at_both(one, lead.here, other, lead.there)


def at_both(one: Zone, here: float, other: Zone, there: float) -> Iterator[Listen]:
    """Tests whether two moments are the same, to within about a second. Both are best at keyframes."""
    yield Listen(one, Span(here, here + 3 * PROBE_SECONDS))
    yield Listen(other, Span(there + PROBE_SECONDS, there + 2 * PROBE_SECONDS))


def sweeps(episodes: Sequence[Zone], spent: float = 0.0) -> tuple[list[Listen], list[Listen]]:
    """The first minutes, and then the rest of the opening and what short themes slip between.

    The second episode's first minutes are always compared with the others', since the first may be a pilot. The bit
    rates and the bytes already `spent` on leads decide how much more.
    """
    # Each episode's stretches are searched with the probes of the episodes after it in this list.
    swept = [*episodes[1:SWEPT_EPISODES], episodes[0]]
    probes = {episode: [_probes(episode, gap, PROBE_STRIDE) for gap in _wide(episode)] for episode in swept[1:]}
    strides = [b.start - a.start for gaps in probes.values() for spans in gaps for a, b in pairwise(spans)]
    seconds = float(np.clip(np.quantile(strides or [0], 0.9), PROBE_STRIDE, STRETCH_STRIDE / 2)) + PROBE_SECONDS

    steps: list[tuple[Need, Listen]] = []
    for episode in swept:
        early = _first_seconds(episode.gaps)
        sparse = {span: Need.ALWAYS for spans in probes.get(episode, ()) for span in spans}
        if episode is swept[-1] and len(swept) == SWEPT_EPISODES:
            sparse |= dict.fromkeys(_outer_probes(probes[episode]), Need.SCENE_BESIDE)
        dense = [span for gap in early if episode in probes for span in _probes(episode, gap, THEME_SECONDS.start)]
        if episode is not swept[-1]:
            stretches = [span for gap in _wide(episode) for span in _stretches(episode, gap, seconds)]
            sparse |= dict.fromkeys(stretches, Need.ALWAYS if episode is swept[0] else Need.THIRD_PAIR)
            between = (part for gap in early for part in without(gap, stretches))
            dense += [Span(max(0, part.start - PROBE_SECONDS), part.end + PROBE_SECONDS) for part in between]
        for span, need in (dict.fromkeys(dense, Need.SHORT_THEMES) | sparse).items():
            is_late = need < Need.SHORT_THEMES and span.start > early[-1].end
            steps.append((Need.LATE_THEMES if is_late else need, Listen(episode, span)))

    room = sum(gap.length for episode in swept for gap in episode.gaps) / len(swept)
    allowance = max(SEARCH_BYTES, BYTES_FOR_A_SECOND * room) - spent
    is_intro = episodes[0].type is SegmentType.INTRO  # an ending is swept from the end, and is never short
    if not all(episode.media.indexed for episode in swept):
        allowance *= 2  # no keyframes can point at a late theme, and recordings often begin early
    first: list[Listen] = []
    further: list[Listen] = []
    for need, listen in sorted(steps, key=lambda step: (step[0], step[1].span.start * (1 if is_intro else -1))):
        allowance -= listen.expected_bytes
        if need is Need.ALWAYS or allowance >= 0:
            (first if need <= Need.THIRD_PAIR else further).append(listen)
    return first, further * is_intro


def _wide(episode: Zone) -> list[Span]:
    return [gap for gap in episode.gaps if gap.length >= USUAL_SECONDS.start]


def _first_seconds(gaps: Sequence[Span]) -> list[Span]:
    """The earliest gaps that add up to FIRST_SECONDS. With subtitles they reach further into the episode."""
    early, left = [], float(FIRST_SECONDS)
    for gap in gaps:
        if left > 0:
            early.append(Span(gap.start, min(gap.end, gap.start + left)))
        left -= gap.length
    return early


def _stretches(episode: Zone, gap: Span, seconds: float) -> Iterator[Span]:
    count = max(1, round(gap.length / STRETCH_STRIDE) - 1)
    for number in range(1, count + 1):
        start = max(gap.start, gap.start + gap.length * number / (count + 1) - seconds / 2)
        start = _keyframe_within(episode, Span(max(gap.start, start - PROBE_STRIDE), start + 1))
        yield Span(start, start + seconds)


def _probes(episode: Zone, gap: Span, stride: float) -> list[Span]:
    """As few as leave no `stride` of the gap without one, where the keyframes allow."""
    starts = [gap.start - PROBE_SECONDS]
    while max(starts[-1], gap.start) + stride + PROBE_SECONDS < gap.end:
        starts.append(_keyframe_within(episode, Span(starts[-1] + PROBE_SECONDS, max(starts[-1], gap.start) + stride)))
    return [Span(start, start + PROBE_SECONDS) for start in starts[1:] if start + PROBE_SECONDS <= gap.end]


def _outer_probes(by_gap: Sequence[list[Span]]) -> Iterator[Span]:
    """Titles that fill a short gap are met by its middle two probes. These are the others."""
    for probes in (probes for probes in by_gap if 2 < len(probes) <= MOST_PROBES_IN_A_SHORT_GAP):
        middle = len(probes) // 2
        yield from (*probes[: middle - 1], *probes[middle + 1 :])


def _keyframe_within(episode: Zone, span: Span) -> float:
    """The last one, since reading can only begin at a keyframe. If there is none, the next."""
    if not episode.media.indexed:
        return span.end
    key, following = episode.media.index_span(span.end)
    return key if key >= span.start else max(following, span.end)


def _like_chapters(one: Zone, other: Zone) -> Iterator[tuple[float, float]]:
    """The middles of chapters that are named like an intro, or that are equally long and no regular division."""
    for ours, theirs in product(one.claims, other.claims):
        half = min(ours.span.length, theirs.span.length) / 2 - PROBE_SECONDS
        yield ours.span.start + half, theirs.span.start + half
    for here, there in product(_odd_chapters(one), _odd_chapters(other)):
        if abs(here.length - there.length) <= MOMENT:
            yield here.middle - PROBE_SECONDS, there.middle - PROBE_SECONDS


def _odd_chapters(episode: Zone) -> list[Span]:
    spans = [Span(chapter.start, chapter.end) for chapter in episode.media.chapters()]
    lengths = [round(span.length) for span in spans]
    possible = [span for span in spans if THEME_SECONDS.holds(span.length) and episode.span.holds(span.start)]
    return [span for span in possible if lengths.count(round(span.length)) == 1]
