"""Find the sound that two episodes share: stretches of one are searched with short probes of the other."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from sidecar.detect.alignment import (
    MOST_CANDIDATES,
    PROBE_SECONDS,
    Alignment,
    Block,
    Live,
    Match,
    Probe,
    Span,
    longest_match,
)
from sidecar.detect.fingerprint import FRAME_SECONDS, WINDOW, Fingerprint, Verdict
from sidecar.detect.speech import is_bare_talk, music_within
from sidecar.detect.theme import LEAST_SECONDS
from sidecar.media.audio import Samples, Soundtrack

# Files that share more than either of these are one episode twice, a recut or a clip show.
LONGEST_SECONDS = 130
LARGEST_SHARE = 0.6  # of the episode
# Where such files still agree and episodes do not: seconds after the probe, and seconds outside the match.
COPY_CHECKS_AFTER_PROBE = (LONGEST_SECONDS + 20, LONGEST_SECONDS + 50)
COPY_CHECKS_OUTSIDE = (-45, 45, 90)
ENDING_SHARE = 0.3  # of a file, where episodes of equal length do agree, in their credits


@dataclass(frozen=True)
class Shared:
    """The same sound, with nothing over it, in two files."""

    sound: Soundtrack  # the match's reference
    match: Match

    @property
    def other(self) -> Soundtrack:
        return self.match.alignment.copy

    @property
    def span(self) -> Span:
        return self.match.run.start * FRAME_SECONDS, self.match.run.stop * FRAME_SECONDS

    @property
    def seconds(self) -> float:
        return len(self.match.run) * FRAME_SECONDS

    def fingerprint(self) -> Fingerprint:
        return Fingerprint(Live(self.sound).levels(self.match.run.start, self.match.run.stop), self.sound.language)

    def is_bare_talk(self) -> bool:
        return is_bare_talk(self._samples())

    def music(self) -> "Shared | None":
        """What is left without talk at its ends, if that is still long enough for a theme."""
        start, end = music_within(self._samples())
        run = self.match.run[round(start / FRAME_SECONDS) : round(end / FRAME_SECONDS)]
        return replace(self, match=replace(self.match, run=run)) if end - start >= LEAST_SECONDS else None

    def _samples(self) -> Samples:
        return self.sound.samples(*self.span)


class Search:
    """Holds what has been read so far. Each new piece is tried against all of the other side's."""

    def __init__(self, sound: Soundtrack) -> None:
        self.sound = sound
        self.copies: set[Soundtrack] = set()  # files that turned out to be this episode again
        self._blocks: dict[Span, Block] = {}
        self._probes: dict[tuple[Soundtrack, float], Probe] = {}
        self._seen: list[Shared] = []

    def hear(self, span: Span) -> Iterator[Shared]:
        """Read a stretch of the episode itself."""
        if span not in self._blocks:
            first, last = (round(time / FRAME_SECONDS) for time in span)
            block = self._blocks[span] = Block(Live(self.sound), range(first, last + WINDOW))
            for probe in self._probes.values():
                yield from self._try(probe, block)

    def probe(self, other: Soundtrack, at: float) -> Iterator[Shared]:
        """Read a moment of another episode."""
        if other not in self.copies and (other, at) not in self._probes:
            probe = self._probes[other, at] = Probe.near(other, at)
            for block in self._blocks.values():
                yield from self._try(probe, block)

    def _try(self, probe: Probe, block: Block) -> Iterator[Shared]:
        if probe.sound in self.copies:
            return
        candidates = [guess for guess in probe.alignments(block) if not self._was_seen(guess)]
        if not candidates:
            return
        if any(_agrees_at(candidates[0], probe.middle + later) for later in COPY_CHECKS_AFTER_PROBE):
            self.copies.add(probe.sound)
        elif match := longest_match(candidates):
            shared = Shared(self.sound, _slide_along_loops(match))
            self._seen.append(shared)
            longest = min(LONGEST_SECONDS, LARGEST_SHARE * self.sound.duration)
            if shared.seconds > longest or (shared.seconds >= LEAST_SECONDS and _goes_on(shared.match)):
                self.copies.add(probe.sound)
            elif shared.seconds >= LEAST_SECONDS:
                yield shared

    def _was_seen(self, guess: Alignment) -> bool:
        return any(
            seen.other is guess.copy
            and seen.match.run.start - WINDOW <= guess.anchor <= seen.match.run.stop
            and seen.match.span[0] - PROBE_SECONDS <= guess.at <= seen.match.span[1]
            for seen in self._seen
        )


def _agrees_at(alignment: Alignment, time: float) -> bool:
    if not 0 <= time <= alignment.copy.duration * (1 - ENDING_SHARE):
        return False
    middle = alignment.copy.read_near(time, PROBE_SECONDS) + PROBE_SECONDS / 2
    return alignment.verdict(alignment.window_around(middle)) is Verdict.SAME


def _goes_on(match: Match) -> bool:
    start, end = match.span
    return any(_agrees_at(match.alignment, (start if away < 0 else end) + away) for away in COPY_CHECKS_OUTSIDE)


def _slide_along_loops(match: Match) -> Match:
    """Music that loops also matches itself a few bars off, but for less long; the copy then plays on beside it."""
    while True:
        block = Block(match.alignment.reference, match.run)
        rivals = [
            guess
            for probe in Probe.beside(match.alignment.copy, match.span)
            for guess in probe.alignments(block)
            if guess.speed == match.alignment.speed
        ]
        rival = longest_match(rivals, MOST_CANDIDATES)
        if rival is None or len(rival.run) < len(match.run) + WINDOW:
            return match
        match = rival
