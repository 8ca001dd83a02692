"""Lay a reference (a stored theme, or another episode) against a soundtrack, and find where the two agree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from sidecar.detect.fingerprint import (
    FRAME_REACH,
    FRAME_SECONDS,
    NORMAL,
    SPEEDS,
    WINDOW,
    Levels,
    Speed,
    Verdict,
    band_levels,
    compare,
    patterns,
    products,
    windows,
)
from sidecar.media.audio import Soundtrack

PROBE_SECONDS = 1.5  # one window at any speed, with its slack
CANDIDATE_LIKENESS = 0.65  # a probe's rough score; `compare` has the last word
RIVAL_MARGIN = 0.08  # candidates this close to the best are kept too
MOST_CANDIDATES = 24

# The rest count frames, 16 to a second.
SLACK = 2  # how far a copy may drift: 24 beside 23.976 fps gains 1.5 frames over 90 s
SUBFRAMES = 4
STRIDE = 4  # between judged windows
STEP = 64  # read at a time while tracing
LONGEST_GAP = 48  # a sound effect or a dubbed title may interrupt a theme for this long
LEAST_CLEAN = 64  # anything shorter between two interruptions may be a pause in dialogue
EDGE = 8  # a window can pass while half of it is quiet story, so this much is given back
LONGEST_TRACE = 150 * 16  # beyond any theme

Span = tuple[float, float]


class Reference(Protocol):
    @property
    def frames(self) -> int: ...

    def levels(self, first: int, last: int) -> Levels: ...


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

    reference: Reference
    copy: Soundtrack
    speed: Speed
    anchor: int
    at: float

    def time(self, frame: float) -> float:
        return self.at + (frame - self.anchor) * FRAME_SECONDS / self.speed.tempo

    def window_around(self, time: float) -> int:
        """The first frame of the window that is centred on a time in the copy."""
        return self.anchor + round((time - self.at) * self.speed.tempo / FRAME_SECONDS - (WINDOW - 1) / 2)

    def span(self, run: range) -> Span:
        return max(0.0, self.time(run.start)), min(self.copy.duration, self.time(run.stop))

    def is_read(self, frame: int) -> bool:
        """Whether the window that starts at `frame` can be judged without reading more of the copy."""
        last = frame + WINDOW - 1
        return self.copy.has(self.time(frame - SLACK) - FRAME_REACH, self.time(last + SLACK) + FRAME_REACH)

    def verdict(self, frame: int) -> Verdict:
        return self.verdicts(frame, frame + 1).get(frame, Verdict.BLANK)

    def verdicts(self, first: int, last: int) -> dict[int, Verdict]:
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

    def trace(self) -> range:
        """Read outwards from the anchor until the two part. Returns the longest run of frames that agrees."""
        judged: dict[int, Verdict] = {}
        for step in (STEP, -STEP):
            first = self.anchor + min(step, 0)
            while len(judged) * STRIDE < LONGEST_TRACE and (more := self.verdicts(first, first + STEP)):
                judged |= more
                outermost = sorted(more, reverse=step > 0)[: LONGEST_GAP // STRIDE]
                if all(more[frame] is not Verdict.SAME for frame in outermost):
                    break
                first += step
        run = max(_bridged(_clean_runs(judged)), key=len, default=range(0))
        if not run:
            return run
        frames = self.reference.frames
        return range(
            0 if run.start < STRIDE else run.start + EDGE, frames if run.stop > frames - STRIDE else run.stop - EDGE
        )


@dataclass(frozen=True)
class Match:
    alignment: Alignment
    run: range  # frames of the reference

    @property
    def span(self) -> Span:
        """Where it lies in the copy."""
        return self.alignment.span(self.run)


def longest_match(candidates: Sequence[Alignment], traces: int = 3) -> Match | None:
    # The wrong tempo drifts off within seconds, so each speed gets its turn before any gets a second.
    turns = sorted(range(len(candidates)), key=lambda n: sum(c.speed == candidates[n].speed for c in candidates[:n]))
    matches = [Match(candidates[n], run) for n in turns[:traces] if (run := candidates[n].trace())]
    return max(matches, key=lambda match: len(match.run), default=None)


def _clean_runs(judged: dict[int, Verdict]) -> Iterator[range]:
    """Runs that start and end with agreement, and hold no disagreement."""
    same: list[int] = []
    for frame in sorted(judged):
        if judged[frame] is Verdict.SAME:
            same.append(frame)
        elif judged[frame] is Verdict.DIFFERENT and same:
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
        self.middle = start + PROBE_SECONDS / 2
        self._variants: list[tuple[Speed, float]] = []
        stack = []
        for speed in SPEEDS:
            for offset in (-0.25, 0.25):
                times = self.middle + (np.arange(WINDOW) - (WINDOW - 1) / 2 + offset) * FRAME_SECONDS / speed.tempo
                self._variants.append((speed, float(times[0])))
                stack.append(levels_at(sound, times, speed))
        self._patterns = patterns(np.stack(stack))

    @classmethod
    def near(cls, sound: Soundtrack, at: float) -> "Probe":
        """Taken where reading is cheapest, up to a few seconds before `at`."""
        return cls(sound, sound.read_near(at, PROBE_SECONDS))

    @classmethod
    def beside(cls, sound: Soundtrack, span: Span) -> tuple["Probe", "Probe"]:
        """Just before and just after a match, clear of the edges that it gave back."""
        return cls(sound, span[0] - 1 - PROBE_SECONDS), cls(sound, span[1] + 1)

    def alignments(self, block: "Block") -> list[Alignment]:
        """The places in `block` that this may be, likeliest first. Music repeats, so there may be many."""
        likeness = products(self._patterns, block.patterns)
        found: list[Alignment] = []
        while (best := likeness.max()) >= CANDIDATE_LIKENESS and len(found) < MOST_CANDIDATES:
            variant, frame = map(int, np.unravel_index(likeness.argmax(), likeness.shape))
            speed, at = self._variants[variant]
            found.append(Alignment(block.reference, self.sound, speed, block.first + frame, at))
            # A second of sound shows its pitch but hardly its tempo, so close rivals at other speeds stay in.
            around = likeness[:, max(0, frame - SLACK) : frame + SLACK + 1]
            around[[other == speed for other, _ in self._variants]] = 0
            likeness[likeness < best - RIVAL_MARGIN] = 0
        found.sort(key=lambda guess: guess.speed != NORMAL and guess.speed.pitch == 1)  # the rarest kind goes last
        return [guess for guess in found if guess.verdict(guess.anchor) is Verdict.SAME]


class Block:
    """A stretch of a reference, prepared for search."""

    def __init__(self, reference: Reference, run: range) -> None:
        self.reference = reference
        self.first = run.start
        self.patterns = patterns(windows(reference.levels(run.start, run.stop)))
