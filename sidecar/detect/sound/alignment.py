"""Lay a reference (a stored theme, or another episode) against a soundtrack, and find where the two agree."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sidecar.detect.agreement import Agreement
from sidecar.detect.sound.fingerprint import (
    FRAME_REACH,
    FRAME_SECONDS,
    NORMAL,
    SPEEDS,
    WINDOW,
    Levels,
    Speed,
    band_levels,
    compare,
    levels_of,
    patterns,
    products,
    spectra,
    windows,
)
from sidecar.detect.spans import Span
from sidecar.detect.zone import THEME_SECONDS
from sidecar.media.audio import LONGEST_LEAD_SECONDS, Soundtrack

PROBE_SECONDS = 1.25  # one window at any speed
CANDIDATE_LIKENESS = 0.65  # a probe's rough score; `compare` has the last word
RIVAL_MARGIN = 0.08  # candidates this close to the best are kept too
MOST_CANDIDATES = 24

# The rest count frames, 16 to a second.
SLACK = 2  # how far a copy may drift: 24 beside 23.976 fps gains 1.5 frames over 90 s
SUBFRAMES = 4
STRIDE = 4  # between judged windows
STEP = 2 * WINDOW  # read at a time near an end
HOP = 128  # between the windows that are heard on the way there; a wrong tempo drifts off within one
LONGEST_GAP = 48  # a sound effect or a dubbed title may interrupt a theme for this long
LEAST_CLEAN = 64  # anything shorter between two interruptions may be a pause in dialogue
EDGE = WINDOW // 2  # a window can pass while half of it is quiet story, so this much is given back
LONGEST_TRACE = THEME_SECONDS.end / FRAME_SECONDS + HOP


@dataclass(frozen=True, eq=False)
class Stored:
    whole: Levels

    @property
    def frames(self) -> int:
        return len(self.whole)

    def levels(self, first: int, last: int) -> Levels:
        return self.whole[first:last]


@dataclass(frozen=True)
class Live:
    """An episode as a reference, read as it is asked for. Frame 0 is the start of playback."""

    sound: Soundtrack

    @property
    def frames(self) -> int:
        return int(self.sound.duration / FRAME_SECONDS)

    def levels(self, first: int, last: int) -> Levels:
        return levels_at(self.sound, np.arange(first, last) * FRAME_SECONDS, NORMAL)


def levels_at(sound: Soundtrack, times: NDArray[np.floating], speed: Speed) -> Levels:
    start = times[0] - FRAME_REACH
    return band_levels(sound.samples(start, times[-1] + FRAME_REACH), times - start, speed.pitch)


@dataclass(frozen=True)
class Alignment:
    """A guess that `copy` plays `reference` at `speed`, with frame `anchor` at the time `at`."""

    reference: Stored | Live
    copy: Soundtrack
    speed: Speed
    anchor: int
    at: float

    def time(self, frame: float) -> float:
        return self.at + (frame - self.anchor) * FRAME_SECONDS / self.speed.tempo

    def frame(self, time: float) -> float:
        return self.anchor + (time - self.at) * self.speed.tempo / FRAME_SECONDS

    def window_near(self, time: float) -> int:
        """Read the copy where that is cheapest, at `time` or a little before. Returns the frame of that window."""
        start = self.copy.read_near(time, PROBE_SECONDS + 2 * SLACK * FRAME_SECONDS) + FRAME_REACH
        return math.ceil(self.frame(start)) + SLACK

    def span(self, run: range) -> Span:
        return Span(max(0.0, self.time(run.start)), min(self.copy.duration, self.time(run.stop)))

    def agreement(self, frame: int) -> Agreement:
        return self.agreements(frame, frame + 1).get(frame, Agreement.BLANK)

    def agreements(self, first: int, last: int) -> dict[int, Agreement]:
        """Judge the windows that start at `first`, `first + STRIDE` and so on, as far as the reference has them."""
        starts = [frame for frame in range(first, last, STRIDE) if 0 <= frame <= self.reference.frames - WINDOW]
        if not starts:
            return {}
        first, last = starts[0], starts[-1] + WINDOW
        subframes = np.arange((first - SLACK) * SUBFRAMES, (last + SLACK - 1) * SUBFRAMES + 1) / SUBFRAMES
        copy = levels_at(self.copy, self.time(0) + subframes * FRAME_SECONDS / self.speed.tempo, self.speed)
        reference = windows(self.reference.levels(first, last))
        shifts = np.arange(2 * SLACK * SUBFRAMES + 1)[:, None] + np.arange(WINDOW) * SUBFRAMES
        return {
            frame: compare(reference[frame - first], copy[shifts + (frame - first) * SUBFRAMES]) for frame in starts
        }

    def trace(self, *, hopping: bool = False) -> range:
        """Read outwards from the anchor until the two part. Returns the longest run of frames that agrees.

        `hopping` hears the ends in full, and only a window now and then between them.
        """
        return self._longest_run(self._follow(1, hopping) | self._follow(-1, hopping))

    def longest_run_within(self, run: range) -> range:
        """Hears all of a run that was traced by hopping."""
        return self._longest_run(self.agreements(run.start - EDGE, run.stop - EDGE + 1))

    def _longest_run(self, judged: dict[int, Agreement]) -> range:
        for frame in judged:
            # Windows overlap, so anything played over the music is in several. One alone is a codec's slip.
            beside = [judged.get(frame + step, Agreement.DIFFERENT) for step in (-STRIDE, STRIDE)]
            if judged[frame] is Agreement.DIFFERENT and Agreement.DIFFERENT not in beside:
                judged[frame] = Agreement.BLANK
        run = max(_bridged(_clean_runs(judged)), key=len, default=range(0))
        if not run:
            return run
        frames = self.reference.frames
        start = 0 if run.start < STRIDE else run.start + EDGE
        return range(start, frames if run.stop > frames - STRIDE else run.stop - EDGE)

    def _follow(self, direction: int, hopping: bool) -> dict[int, Agreement]:
        judged: dict[int, Agreement] = {}
        last = self.anchor  # the outermost window that agrees
        while hopping and self._within_reach(last) and (further := self._hop(last, direction)) is not None:
            judged[last := further] = Agreement.SAME
        first = last if direction > 0 else last - STEP
        while self._within_reach(last) and (more := self.agreements(first, first + STEP)):
            judged |= more
            same = [frame for frame in more if more[frame] is Agreement.SAME]
            last = max([last, *same], key=lambda frame: direction * frame)
            patience = LONGEST_GAP if Agreement.DIFFERENT in more.values() else HOP  # a silence may last longer
            if max(abs(frame - last) for frame in more) >= patience - EDGE:
                break
            first += direction * STEP
        return judged

    def _within_reach(self, frame: int) -> bool:
        return abs(frame - self.anchor) < LONGEST_TRACE

    def _hop(self, frame: int, direction: int) -> int | None:
        """A window further on that agrees too."""
        if not 0 <= (time := self.time(frame + direction * HOP)) <= self.copy.duration - PROBE_SECONDS:
            return None
        further = self.window_near(time)
        return further if direction * (further - frame) > 0 and self.agreement(further) is Agreement.SAME else None


@dataclass(frozen=True)
class Match:
    alignment: Alignment
    run: range  # frames of the reference

    @property
    def span(self) -> Span:
        """Where it lies in the copy."""
        return self.alignment.span(self.run)


def longest_match(candidates: Sequence[Alignment], traces: int = 3, *, hopping: bool = False) -> Match | None:
    # The wrong tempo drifts off within seconds, so each speed gets its turn before any gets a second.
    turns = sorted(range(len(candidates)), key=lambda n: sum(c.speed == candidates[n].speed for c in candidates[:n]))
    best = None
    for candidate in (candidates[n] for n in turns[:traces]):
        if best and len(best.run) > HOP and candidate.speed != best.alignment.speed:
            continue
        if len(run := candidate.trace(hopping=hopping)) > (len(best.run) if best else 0):
            best = Match(candidate, run)
    return best


def _clean_runs(judged: dict[int, Agreement]) -> Iterator[range]:
    """Runs that start and end with agreement, and hold no disagreement."""
    same: list[int] = []
    for frame in sorted(judged):
        if judged[frame] is Agreement.SAME:
            same.append(frame)
        elif judged[frame] is Agreement.DIFFERENT and same:
            yield range(same[0], same[-1] + WINDOW)
            same = []
    if same:
        yield range(same[0], same[-1] + WINDOW)


def _bridged(runs: Iterator[range]) -> list[range]:
    joined: list[range] = []
    for run in runs:
        if len(run) < LEAST_CLEAN:
            continue
        if joined and run.start - joined[-1].stop <= LONGEST_GAP - WINDOW:
            run = range(joined.pop().start, run.stop)
        joined.append(run)
    return joined


class Probe:
    """A moment of a soundtrack, prepared for search at every speed and at two offsets within a frame."""

    def __init__(self, sound: Soundtrack, start: float) -> None:
        self.sound = sound
        self._variants: list[tuple[Speed, float]] = []
        samples, stack = sound.samples(start, start + PROBE_SECONDS), []
        frames = np.arange(WINDOW) - (WINDOW - 1) / 2 + np.array([[-0.25], [0.25]])
        power = {}  # speeds of one tempo share it
        for speed in SPEEDS:
            times = PROBE_SECONDS / 2 + frames * FRAME_SECONDS / speed.tempo
            if speed.tempo not in power:
                power[speed.tempo] = spectra(samples, times.ravel())
            self._variants += [(speed, start + first) for first in times[:, 0].tolist()]
            stack.append(levels_of(power[speed.tempo], speed.pitch).reshape(len(times), WINDOW, -1))
        self._patterns = patterns(np.concatenate(stack))

    @classmethod
    def near(cls, sound: Soundtrack, at: float, lead: float = LONGEST_LEAD_SECONDS) -> "Probe":
        """Taken where reading is cheapest, up to `lead` seconds before `at`."""
        return cls(sound, sound.read_near(at, PROBE_SECONDS, lead))

    @classmethod
    def beside(cls, sound: Soundtrack, span: Span) -> tuple["Probe", "Probe"]:
        """Just before and just after a match, clear of the edges that it gave back."""
        return cls(sound, span.start - 1 - PROBE_SECONDS), cls(sound, span.end + 1)

    def alignments(self, excerpt: "Excerpt") -> list[Alignment]:
        """The places in `excerpt` that this may be, likeliest first. Music repeats, so there may be many."""
        if not self._patterns.any():
            return []  # silence is like nothing
        likeness = products(self._patterns, excerpt.patterns)
        found: list[Alignment] = []
        while (best := likeness.max()) >= CANDIDATE_LIKENESS and len(found) < MOST_CANDIDATES:
            variant, frame = map(int, np.unravel_index(likeness.argmax(), likeness.shape))
            speed, at = self._variants[variant]
            found.append(Alignment(excerpt.reference, self.sound, speed, excerpt.first + frame, at))
            # A second of sound shows its pitch but hardly its tempo, so close rivals at other speeds stay in.
            around = likeness[:, max(0, frame - SLACK) : frame + SLACK + 1]
            around[[other == speed for other, _ in self._variants]] = 0
            likeness[likeness < best - RIVAL_MARGIN] = 0
        found.sort(key=lambda guess: guess.speed != NORMAL and guess.speed.pitch == 1)  # the rarest kind goes last
        return [guess for guess in found if guess.agreement(guess.anchor) is Agreement.SAME]


class Excerpt:
    """A stretch of a reference, prepared for search."""

    def __init__(self, reference: Stored | Live, run: range) -> None:
        self.reference = reference
        self.first = run.start
        self.patterns = patterns(windows(reference.levels(run.start, run.stop)))
