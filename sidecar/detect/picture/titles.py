"""Where a title sequence begins and ends: with the pictures that episodes share, and not with its music.

A theme may run on under each week's first shot, which is story. Titles may also open or close in silence.
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import filterfalse, pairwise

import numpy as np

from sidecar.detect.agreement import Agreement
from sidecar.detect.picture.thumbnails import SYNC_SECONDS, Pixels, Thumbnails
from sidecar.detect.spans import Span, joined, without
from sidecar.detect.zone import MOMENT
from sidecar.media.audio import Samples

SCENE_SECONDS = 6  # a card with this week's names is shorter
LONGEST_GAG_SECONDS = 15
GAG_SHARE = 0.5  # of the titles around a gag, at most
LONGEST_SILENCE_SECONDS = 12  # of titles, before or after their music
MOST_PICTURES = 40  # that stand for a sequence
QUIET = 0.1  # of the music's amplitude


def times_to_compare(music: Span) -> list[float]:
    """Every step of the music, and of the silence that may lie around it."""
    within = np.linspace(*music, max(2, round(music.length / SYNC_SECONDS) + 1))
    beyond = np.arange(SYNC_SECONDS, LONGEST_SILENCE_SECONDS, SYNC_SECONDS)
    return [float(time) for time in (*(music.start - beyond[::-1]), *within, *(music.end + beyond)) if time >= 0]


def cheap_times(thumbnails: Thumbnails, span: Span) -> list[float]:
    """Both ends and keyframes between them, and where keyframes are far apart, other times too."""
    apart = max(MOMENT, span.length / MOST_PICTURES)
    keys = {thumbnails.keyframe_before(float(time)) for time in np.arange(span.start + apart, span.end, apart)}
    times = sorted({span.start, span.end, *(key for key in keys if span.holds(key))})
    steps = (np.arange(start, end, 2 * SCENE_SECONDS).tolist() for start, end in pairwise(times))
    return [*(time for step in steps for time in step), span.end]


def pictures_of(thumbnails: Thumbnails, times: Sequence[float], zero: float) -> dict[float, Pixels]:
    """By their time since `zero`. MP4 lists a keyframe a little before it is shown."""
    return {max(time, (shown := thumbnails.at(time)).time) - zero: shown.pixels for time in times}


def own_pictures(music: Span, coarse: Sequence[float], agreement: Callable[[float], Agreement]) -> list[Span]:
    """Where the pictures under the music differ for as long as a scene."""
    spaced = {int((time - music.start) / SCENE_SECONDS): time for time in coarse}.values()
    return joined(Span(*pair) for pair in pairwise(spaced) if all(agreement(at) is Agreement.DIFFERENT for at in pair))


def without_scenes(
    music: Span, differing: Sequence[Span], coarse: Sequence[float], agreement: Callable[[float], Agreement]
) -> Span:
    """The longest part of the music that holds no scene. A short stretch between shared pictures is the week's gag."""

    def border(time: float, direction: int) -> float | None:
        """About where the shared pictures resume."""
        for further in (further for further in coarse[::direction] if direction * (further - time) > 0):
            if agreement(further) is Agreement.SAME:
                return (time + further) / 2
            time = further
        return None

    def is_a_gag(span: Span) -> bool:
        start, end = border(span.start, -1), border(span.end, 1)
        if start is None or end is None or min(start - music.start, music.end - end) < 2 * MOMENT:
            return False
        return end - start <= min(LONGEST_GAG_SECONDS, GAG_SHARE * (music.length - (end - start)))

    return max(without(music, filterfalse(is_a_gag, differing)), key=lambda part: part.length, default=music)


def shared_titles(
    music: Span,
    coarse: Sequence[float],
    fine: Sequence[float],
    agreement: Callable[[float], Agreement],
    samples: Callable[[float, float], Samples],
) -> Span | None:
    """The stretch around `music` in which the pictures agree, or None if none do.

    Each end is approached from outside along the `coarse` times, and then moved back out along the `fine` ones.
    """
    agreement = cache(agreement)
    inside = [time for time in coarse if music.holds(time)]
    first = next((time for time in inside if agreement(time) is Agreement.SAME), None)
    if first is None:
        return None
    last = next(time for time in reversed(inside) if agreement(time) is Agreement.SAME)

    def edge(seen: float, limit: float, direction: int) -> float:
        outwards = [time for time in fine[::direction] if direction * (time - seen) > 0]
        for time in (time for time in outwards if music.holds(time)):
            if agreement(time) is Agreement.DIFFERENT:
                return seen
            seen = time
        if abs(limit - seen) > MOMENT:  # music is trusted no further beyond the last picture that could be compared
            return seen + direction * MOMENT
        loudness = _amplitude(samples(*sorted((limit - 2 * direction, limit))))
        seen, faded = limit, limit + direction * MOMENT  # the music sounds a little beyond its match
        for time in (time for time in outwards if direction * (time - faded) > 0):
            if _amplitude(samples(*sorted((faded, time)))) > QUIET * loudness or agreement(time) is Agreement.DIFFERENT:
                break
            seen = time if agreement(time) is Agreement.SAME else seen
        return seen

    return Span(edge(first, music.start, -1), edge(last, music.end, 1))


def _amplitude(samples: Samples) -> float:
    return float(np.sqrt(np.sum(samples**2) / max(1, len(samples))))
