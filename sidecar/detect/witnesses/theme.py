"""A series' theme vouches for the sound where nothing plays over it, and for the picture where that is its own."""

from collections.abc import Iterator
from itertools import groupby

from sidecar.detect.agreement import Agreement
from sidecar.detect.picture.thumbnails import Pixels, Thumbnails, compare_pictures
from sidecar.detect.picture.titles import LONGEST_GAG_SECONDS
from sidecar.detect.proposal import LONGEST_GAP, Finding, Inquiry, Need
from sidecar.detect.sound.alignment import SLACK, Alignment
from sidecar.detect.sound.fingerprint import FRAME_SECONDS, WINDOW
from sidecar.detect.sound.known import ThemeMatch
from sidecar.detect.spans import Span, within
from sidecar.detect.witnesses.talk import pieces, samples
from sidecar.detect.zone import MOMENT
from sidecar.model import SegmentType


def shared_pictures(match: ThemeMatch, inquiry: Inquiry) -> Iterator[Finding]:
    """The matcher has compared the ends. Titles may change a few shots each week, but not a whole scene."""
    thumbnails, reached, slip = inquiry.timeline.thumbnails, match.span.start, 0.0
    pictures = {
        time: pixels
        for alignment, shown in match.shown
        for at, pixels in match.theme.pictures.items()
        if shown.holds(time := alignment.time(at / FRAME_SECONDS)) and time < match.span.end
    }
    while match.span.end - reached > LONGEST_GAG_SECONDS:
        near = sorted((time for time in pictures if reached < time <= reached + LONGEST_GAG_SECONDS), reverse=True)
        far = sorted(time for time in pictures if time > reached + LONGEST_GAG_SECONDS)
        same = (at for at in near + far if _is_shown(pictures[at], at, thumbnails))
        if (time := next(same, match.span.end)) in near:
            yield Finding(Span(reached + slip, time - MOMENT), Need.PICTURE)
        reached, slip = time, MOMENT
    yield Finding(Span(reached + slip, match.span.end), Need.PICTURE)


def clean_music(match: ThemeMatch, inquiry: Inquiry) -> Iterator[Finding]:
    """An ending song is compared whole, since a finale's few lines may lie anywhere in it."""
    for alignment in (piece.alignment for piece in match.pieces):
        for span in within(alignment.span(range(alignment.reference.frames)), inquiry.unheard()):
            windows = (samples if inquiry.type is SegmentType.INTRO else pieces)(alignment.copy, span)
            judged = (one for window in windows for one in _judged(alignment, window))
            for is_clean, group in groupby(judged, key=lambda one: one[1] is not Agreement.DIFFERENT):
                frames = [frame for frame, _ in group]
                # Less than a line's length of music is only a pause in the talk over it.
                if (clean := alignment.span(range(frames[0], frames[-1] + WINDOW))).length >= LONGEST_GAP and is_clean:
                    yield Finding(clean, Need.SOUND)


def _is_shown(pixels: Pixels, time: float, thumbnails: Thumbnails) -> bool:
    """Picture and sound may have slipped a moment further apart than at the ends. The caller gives that back."""
    candidates = (candidate for slip in (0, MOMENT, -MOMENT) for candidate in thumbnails.around(time + slip))
    return compare_pictures(pixels, candidates) is not Agreement.DIFFERENT


def _judged(alignment: Alignment, window: Span) -> Iterator[tuple[int, Agreement]]:
    """Comparing takes in a little on each side, which must not reach beyond what has been read."""
    first, last = (round(alignment.frame(time)) for time in window)
    return iter(alignment.agreements(first + 2 * SLACK, last - WINDOW - 2 * SLACK + 1).items())
