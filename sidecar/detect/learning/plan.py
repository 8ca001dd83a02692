"""What to listen to, and in which order, to meet any sound that episodes share. Planning reads no sound.

Sound is interleaved with the picture, so a second of it costs a second of the whole file. One episode is
therefore heard in stretches, and another in short probes that are at most one stretch apart.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise, product
from typing import NamedTuple

import numpy as np

from sidecar.detect.episode import INTRO_SECONDS, USUAL_SECONDS, Episode
from sidecar.detect.index.rhythm import leads
from sidecar.detect.sound.alignment import PROBE_SECONDS
from sidecar.detect.spans import Span, without

PROBE_STRIDE, LONGEST_STRIDE = 7.0, 12.0  # probes begin at keyframes, which may be further apart
STRETCH_SECONDS = PROBE_STRIDE + PROBE_SECONDS
STRETCH_STRIDE = 3 * PROBE_STRIDE  # a theme of this length is met, and a shorter one by chance
SWEPT_EPISODES = 3  # so that two remain if one is a pilot without titles
FIRST_SECONDS = 300
BYTES_FOR_A_SECOND = 340_000  # that the sweep may read, for each second of an episode in which an intro could be
READ_OVERHEAD_SECONDS = 0.3

INDEX_LEADS = 4
CHAPTER_SLACK_SECONDS = 1.0


class Listen(NamedTuple):
    """A stretch of an episode, or a probe if it is no longer than one."""

    episode: Episode
    span: Span


def following_leads(episodes: Sequence[Episode]) -> Iterator[Listen]:
    """Where chapters or keyframes say that two episodes may show the same."""
    pairs = list(combinations(episodes, 2))
    for one, other in pairs:
        for here, there in _like_chapters(one, other):
            yield from at_both(one, here, other, there)
    ranked = [
        (lead, one, other)
        for one, other in pairs
        for lead in leads(one.rhythm, other.rhythm, INDEX_LEADS)
        if any(gap.holds(lead.here) for gap in one.gaps) and any(gap.holds(lead.there) for gap in other.gaps)
    ]
    for lead, one, other in sorted(ranked, key=lambda entry: -entry[0].score)[:INDEX_LEADS]:
        yield from at_both(one, lead.here, other, lead.there)


def at_both(one: Episode, here: float, other: Episode, there: float) -> Iterator[Listen]:
    """Tests whether two moments are the same, to within about a second. Both are best at keyframes."""
    yield Listen(one, Span(here, here + 3 * PROBE_SECONDS))
    yield Listen(other, Span(there + PROBE_SECONDS, there + 2 * PROBE_SECONDS))


def sweeps(episodes: Sequence[Episode]) -> list[list[Listen]]:
    """Three, each earliest first: the first minutes, the rest of the opening, and what short themes slip between.

    The last two go only as far as the files' bit rates allow.
    """
    swept = episodes[:SWEPT_EPISODES]
    # Each episode has its stretches searched with the probes of those after it.
    probes = {episode: [list(_probes(episode, gap, PROBE_STRIDE)) for gap in _wide(episode)] for episode in swept[1:]}
    strides = [b.start - a.start for gaps in probes.values() for spans in gaps for a, b in pairwise(spans)]
    seconds = float(np.clip(np.quantile(strides or [0], 0.9), PROBE_STRIDE, LONGEST_STRIDE)) + PROBE_SECONDS
    sparse, dense = [], []
    for episode in swept:
        spans = [span for gap in probes.get(episode, ()) for span in gap]
        early = [gap._replace(end=min(gap.end, FIRST_SECONDS)) for gap in episode.gaps]
        rest = [span for gap in early if episode in probes for span in _probes(episode, gap, INTRO_SECONDS.start)]
        if episode is not swept[-1]:
            stretches = [span for gap in _wide(episode) for span in _stretches(episode, gap, seconds)]
            between = (part for gap in early for part in without(gap, stretches))
            spans += stretches
            rest += [Span(max(0, part.start - PROBE_SECONDS), part.end + PROBE_SECONDS) for part in between]
        sparse += _in_order(episode, spans)
        dense += _in_order(episode, [span for span in rest if span not in spans])

    allowance = BYTES_FOR_A_SECOND * sum(gap.length for episode in swept for gap in episode.gaps) / len(swept)
    first: list[Listen] = []
    later: list[Listen] = []
    filling: list[Listen] = []
    for steps, optional in ((sparse, later), (dense, filling)):
        for elapsed, listen in sorted(steps, key=lambda step: step[0]):
            allowance -= (listen.span.length + READ_OVERHEAD_SECONDS) * listen.episode.bytes_per_second
            if steps is sparse and elapsed < FIRST_SECONDS:
                first.append(listen)
            elif allowance >= 0:
                optional.append(listen)
    return [first, later, filling]


def _wide(episode: Episode) -> list[Span]:
    return [gap for gap in episode.gaps if gap.length >= USUAL_SECONDS.start]


def _in_order(episode: Episode, spans: list[Span]) -> list[tuple[float, Listen]]:
    """Each with the seconds of gaps before it, which without subtitles is its time."""
    return [(sum(gap.overlap(Span(0, span.start)) for gap in episode.gaps), Listen(episode, span)) for span in spans]


def _stretches(episode: Episode, gap: Span, seconds: float) -> Iterator[Span]:
    count = max(1, int(gap.length / STRETCH_STRIDE))
    for number in range(1, count + 1):
        start = max(gap.start, gap.start + gap.length * number / (count + 1) - seconds / 2)
        start = _keyframe_within(episode, Span(max(gap.start, start - PROBE_STRIDE), start + 1))
        yield Span(start, start + seconds)


def _probes(episode: Episode, gap: Span, stride: float) -> Iterator[Span]:
    start = _keyframe_within(episode, Span(gap.start, gap.start + stride))
    while start + PROBE_SECONDS <= gap.end:
        yield Span(start, start + PROBE_SECONDS)
        start = _keyframe_within(episode, Span(start + PROBE_SECONDS, start + stride))


def _keyframe_within(episode: Episode, span: Span) -> float:
    """The last one, since reading can only begin at a keyframe. If there is none, the next."""
    if not episode.media.indexed:
        return span.end
    key, following = episode.media.index_span(span.end)
    return key if key >= span.start else max(following, span.end)


def _like_chapters(one: Episode, other: Episode) -> Iterator[tuple[float, float]]:
    """The middles of chapters that are named like an intro, or that are equally long and no regular division."""
    for ours, theirs in product(one.claims, other.claims):
        half = min(ours.span.length, theirs.span.length) / 2 - PROBE_SECONDS
        yield ours.span.start + half, theirs.span.start + half
    for here, there in product(_odd_chapters(one), _odd_chapters(other)):
        if abs(here.length - there.length) <= CHAPTER_SLACK_SECONDS:
            yield here.middle - PROBE_SECONDS, there.middle - PROBE_SECONDS


def _odd_chapters(episode: Episode) -> list[Span]:
    spans = [Span(chapter.start, chapter.end) for chapter in episode.media.chapters()]
    lengths = [round(span.length) for span in spans]
    possible = [span for span in spans if INTRO_SECONDS.holds(span.length) and episode.opening.holds(span.start)]
    return [span for span in possible if lengths.count(round(span.length)) == 1]
