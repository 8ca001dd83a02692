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

MOST_KEYFRAMES = 2000  # with more, they come too fast to mark anything
SAME_SECONDS = 0.03  # under a frame
# A pair of intervals scores how rare so close a likeness is, less this. By chance it scores 1 on average.
CHANCE = 1.4
MISMATCH = -3.0  # one encode may have a keyframe that the other lacks


class Lead(NamedTuple):
    score: float
    here: float  # the middle of the stretch, in each of the two files
    there: float


def rhythm_of(media: Media, span: Span) -> Rhythm:
    """Of the keyframes within a stretch. Reads nothing, and is empty for a file without an index."""
    rows: list[tuple[float, float, float]] = []
    time = span.start
    while media.indexed and time < span.end and len(rows) <= MOST_KEYFRAMES:
        start, end = media.index_span(time)
        if span.start <= start < end <= span.end:
            rows.append((start, end - start, (media.byte_rate(start, end) or 0) * (end - start)))
        time = max(time, end) + SAME_SECONDS / 2
    return np.array(rows) if 0 < len(rows) <= MOST_KEYFRAMES else NO_RHYTHM


def leads(ours: Rhythm, theirs: Rhythm, most: int) -> list[Lead]:
    """The runs of intervals that are more alike than chance explains, best first."""
    if not len(ours) or not len(theirs):
        return []
    sizes = np.log(np.maximum(theirs[:, 2], 1))
    totals, lengths = np.zeros(len(theirs)), np.zeros(len(theirs), int)  # of the best run that ends at each of theirs
    ends = []
    for row, (_, seconds, size) in enumerate(ours):
        unlike = np.where(abs(theirs[:, 1] - seconds) <= SAME_SECONDS, abs(sizes - np.log(max(size, 1))), np.inf)
        as_alike = np.searchsorted(np.sort(unlike), unlike, side="right") / len(theirs)
        totals = np.maximum(0, np.r_[0, totals[:-1]] + np.where(unlike < np.inf, -np.log(as_alike) - CHANCE, MISMATCH))
        lengths = np.where(totals > 0, np.r_[0, lengths[:-1]] + 1, 0)
        column = int(totals.argmax())
        back = lengths[column] // 2
        ends.append(Lead(totals[column], ours[max(0, row - back), 0], theirs[max(0, column - back), 0]))
    best: list[Lead] = []
    for lead in sorted(ends, reverse=True):
        is_new = all(abs(lead.there - lead.here - other.there + other.here) > 1 for other in best)
        if is_new and len(best) < most and lead.score > np.log(len(ours) * len(theirs)) / 2:
            best.append(lead)
    return best
