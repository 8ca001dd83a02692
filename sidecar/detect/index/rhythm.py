"""Where two files may show the same pictures, going by their indexes alone. It is a lead, which sound must confirm.

Encoders put keyframes on cuts, so the same titles have the same spacing. Where keyframes come at a fixed
rate, the bytes between them still rise and fall alike.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sidecar.detect.spans import Span
from sidecar.media.container import Media

Rhythm = NDArray[np.float64]  # a row for each keyframe: its time, and the seconds and bytes up to the next
NO_RHYTHM: Rhythm = np.zeros((0, 3))

MOST_KEYFRAMES = 2000  # more keyframes than this come too often to mark cuts
SAME_SECONDS = 0.03  # under a frame
# Two intervals score the logarithm of how rare their likeness is, minus CHANCE. Unrelated ones average 1 before that.
CHANCE = 1.4
MOST_LEADS = 4


class Lead(NamedTuple):
    score: float
    here: float  # the middle of the stretch, in each of the two files
    there: float


def rhythm_of(media: Media, span: Span) -> Rhythm:
    """Of the keyframes within a stretch. Reads nothing, and is empty for a file without an index."""
    rows: list[tuple[float, float, float]] = []
    time = span.start
    while media.indexed and time < min(span.end, media.duration) and len(rows) <= MOST_KEYFRAMES:
        start, end = media.index_span(time)
        if span.start <= start < end <= span.end:
            rows.append((start, end - start, (media.byte_rate(start, end) or 0) * (end - start)))
        time = max(time, end) + SAME_SECONDS / 2
    return np.array(rows) if 0 < len(rows) <= MOST_KEYFRAMES else NO_RHYTHM


def leads(ours: Rhythm, theirs: Rhythm, most: int = MOST_LEADS) -> list[Lead]:
    """The runs of intervals that are more alike than chance explains, best first."""
    if not len(ours) or not len(theirs):
        return []
    sizes = _sizes(theirs)
    totals, lengths = np.zeros(len(theirs)), np.zeros(len(theirs), int)  # of the best run that ends at each of theirs
    ends = []
    for row, (seconds, size) in enumerate(zip(ours[:, 1], _sizes(ours), strict=True)):
        unlike = np.where(abs(theirs[:, 1] - seconds) <= SAME_SECONDS, abs(sizes - size), np.inf)
        as_alike = np.searchsorted(np.sort(unlike), unlike, side="right") / len(theirs)
        scores = -np.log(as_alike) - CHANCE  # unequal lengths score lowest, but one stray keyframe ends no run
        totals = np.maximum(0, np.r_[0, totals[:-1]] + scores)
        lengths = np.where(totals > 0, np.r_[0, lengths[:-1]] + 1, 0)
        column = int(totals.argmax())
        back = lengths[column] // 2
        here, there = ours[max(0, row - back), 0], theirs[max(0, column - back), 0]
        ends.append(Lead(float(totals[column]), float(here), float(there)))
    best: list[Lead] = []
    for lead in sorted(ends, reverse=True):
        is_new = all(abs(lead.there - lead.here - other.there + other.here) > 1 for other in best)
        if is_new and len(best) < most and lead.score > np.log(len(ours) * len(theirs)) / 2:
            best.append(lead)
    return best


def _sizes(rhythm: Rhythm) -> NDArray[np.float64]:
    """Each interval's bytes as a logarithm, blurred at fixed keyframes, which fall differently in each file."""
    _, seconds, sizes = np.pad(rhythm, ((1, 1), (0, 0)), "edge").T
    is_even = np.maximum(abs(seconds[:-2] - seconds[1:-1]), abs(seconds[2:] - seconds[1:-1])) <= SAME_SECONDS
    return np.log1p(np.maximum(0, np.where(is_even, np.convolve(sizes, [0.25, 0.5, 0.25], "valid"), sizes[1:-1])))
