"""Find a known theme in an episode: short probes, likeliest place first, and then its own two ends."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from sidecar.detect.alignment import (
    EDGE,
    PROBE_SECONDS,
    STRIDE,
    Alignment,
    Block,
    Match,
    Probe,
    Span,
    Stored,
    longest_match,
)
from sidecar.detect.fingerprint import FRAME_SECONDS, WINDOW, Fingerprint, Verdict
from sidecar.media.audio import Soundtrack

LEAST_SECONDS = 13.5  # a 15 s theme, less its edges. Studio stings and quoted bars are shorter
LEAST_SHARE = 0.4  # of a theme, for a shortened one; any less may be a quotation
WHOLE_SHARE = 0.9

PROBE_SHARE = 0.85  # of a theme's length between probes; the rest allows for landing early on a keyframe
EDGE_FRAMES = 40  # of each end, heard before a match is believed: longer than most pauses in dialogue
LONGEST_UNHEARD_FRAMES = 20 * 16
LONGEST_JOIN_SECONDS = 2.0  # between two pieces of an edited theme, which includes both their given-back edges


@dataclass(frozen=True)
class Sighting:
    """Where a theme plays with nothing over it."""

    theme: Fingerprint
    start: float
    end: float

    @property
    def seconds(self) -> float:
        return self.end - self.start

    @property
    def is_whole(self) -> bool:
        return self.seconds >= WHOLE_SHARE * self.theme.seconds

    @property
    def is_enough(self) -> bool:
        return self.is_whole or self.seconds >= max(LEAST_SECONDS, LEAST_SHARE * self.theme.seconds)


def find_theme(
    sound: Soundtrack, themes: Sequence[Fingerprint], within: Span, hints: Sequence[float]
) -> Sighting | None:
    """The first whole theme that a probe inside `within` meets, or failing that the longest part of one."""
    if not themes:
        return None
    # Longest first, since a series' short theme is often a part of its long one.
    ordered = sorted(themes, key=lambda theme: -theme.seconds)
    blocks = [(theme, Block(Stored(theme.levels), range(len(theme.levels)))) for theme in ordered]
    best: Sighting | None = None
    for at in _probe_times(within, hints, ordered[-1].seconds * PROBE_SHARE - PROBE_SECONDS):
        if best and best.start <= at <= best.end:
            continue
        probe = Probe.near(sound, at)
        for theme, block in blocks:
            if best and best.is_whole:
                break
            sighting = _follow(probe, theme, block)
            if sighting and (best is None or _rank(sighting) > _rank(best)):
                best = sighting
        if best and best.is_whole:
            break
    return best


def _rank(sighting: Sighting) -> tuple[bool, float]:
    return sighting.is_enough, sighting.seconds


def _probe_times(within: Span, hints: Sequence[float], stride: float) -> list[float]:
    """A grid through the first hint that no whole theme slips through, and its midpoints for shortened ones."""
    first, last = within
    hints = [hint for hint in hints if first <= hint <= last] or [min(first + stride / 2, last)]
    half = stride / 2
    steps = range(math.ceil((first - hints[0]) / half), math.floor((last - hints[0]) / half) + 1)

    def remoteness(step: int) -> float:
        distance = min(abs(hints[0] + step * half - hint) for hint in hints)
        return 2 * distance + 6 * stride if step % 2 else distance

    return [hints[0] + step * half for step in sorted(steps, key=remoteness)]


def _follow(probe: Probe, theme: Fingerprint, block: Block) -> Sighting | None:
    candidates = probe.alignments(block)
    for alignment in candidates:
        if _passes_spot_checks(alignment):
            return Sighting(theme, *alignment.span(range(len(theme.levels))))
    piece = longest_match(candidates)
    return Sighting(theme, *_join_pieces(piece, block)) if piece else None


def _passes_spot_checks(alignment: Alignment) -> bool:
    """Whether the whole theme plays clean, going by its two ends and a moment now and then between them."""
    # A theme's outermost moments may hold a trace of whatever lay beside it when it was learnt.
    first, last = EDGE, alignment.reference.frames - WINDOW - EDGE
    if alignment.time(first) < -1 or alignment.time(last) > alignment.copy.duration:
        return False
    already_read = [frame for frame in range(first, last, STRIDE) if alignment.is_read(frame)]
    if any(alignment.verdict(frame) is Verdict.DIFFERENT for frame in already_read[::2]):
        return False
    reach = EDGE_FRAMES - WINDOW
    for edge in (first, last - reach):
        if not _is_clean(alignment.verdicts(edge, edge + reach + 1).values()):
            return False
    heard = sorted({first + reach, *already_read, last - reach})
    for before, after in pairwise(heard):
        parts = math.ceil((after - before) / LONGEST_UNHEARD_FRAMES)
        for part in range(1, parts):
            at = alignment.time(before + (after - before) * part / parts)
            start = alignment.copy.read_near(at, PROBE_SECONDS)
            if alignment.verdict(alignment.window_around(start + PROBE_SECONDS / 2)) is Verdict.DIFFERENT:
                return False
    return True


def _is_clean(verdicts: Iterable[Verdict]) -> bool:
    seen = set(verdicts)
    return Verdict.SAME in seen and Verdict.DIFFERENT not in seen


def _join_pieces(piece: Match, block: Block) -> Span:
    """Grow a piece by its neighbours: a shortened theme is often its head cut to its tail, and loops mislead."""
    sound = piece.alignment.copy
    start, end = piece.span
    while end - start < WHOLE_SHARE * block.reference.frames * FRAME_SECONDS:
        matches = (longest_match(probe.alignments(block)) for probe in Probe.beside(sound, (start, end)))
        spans = [match.span for match in matches if match]
        touching = [span for span in spans if max(span[0] - end, start - span[1]) <= LONGEST_JOIN_SECONDS]
        grown = min([start, *(span[0] for span in touching)]), max([end, *(span[1] for span in touching)])
        if grown[1] - grown[0] < end - start + PROBE_SECONDS:
            break
        start, end = grown
    return start, end
