"""Find the sound that episodes share: stretches of one are searched with short probes of another."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from sidecar.detect.agreement import Agreement
from sidecar.detect.learning.plan import Listen
from sidecar.detect.sound.alignment import (
    MOST_CANDIDATES,
    PROBE_SECONDS,
    Alignment,
    Excerpt,
    Live,
    Match,
    Probe,
    longest_match,
)
from sidecar.detect.sound.fingerprint import FRAME_REACH, FRAME_SECONDS, NORMAL, WINDOW
from sidecar.detect.spans import Span
from sidecar.detect.zone import THEME_SECONDS, Zone
from sidecar.media.audio import Soundtrack

# Two files that share this much of their length, or more than an intro lasts, are copies or recuts of one episode.
LARGEST_SHARE = 0.6
MOST_LANGUAGES = 4
COPY_CHECK_SECONDS = 45  # this far to either side of a match, such files still agree and episodes do not


@dataclass(frozen=True)
class Shared:
    """The same sound, with nothing over it, in two files."""

    one: Zone  # the match's reference
    other: Zone
    match: Match

    @property
    def span(self) -> Span:
        """Where it lies in `one`."""
        return Span(self.match.run.start * FRAME_SECONDS, self.match.run.stop * FRAME_SECONDS)

    @property
    def sound(self) -> Soundtrack:
        """The track of `one` in which it was found."""
        reference = self.match.alignment.reference
        assert isinstance(reference, Live)
        return reference.sound

    def heard_in_full(self) -> "Shared":
        alignment = self.match.alignment
        return Shared(self.one, self.other, Match(alignment, alignment.longest_run_within(self.match.run)))

    def in_other(self, time: float) -> float:
        return self.match.alignment.time(time / FRAME_SECONDS)


class Comparison:
    """Holds what has been heard so far. Each new piece is tried against those of the other episodes."""

    def __init__(self) -> None:
        self.copies: set[frozenset[Zone]] = set()  # pairs that turned out to be one episode twice
        self._excerpts: list[tuple[Zone, Excerpt]] = []
        self._probes: list[tuple[Zone, Probe]] = []
        self._traced: list[Shared] = []

    def listen(self, steps: Iterable[Listen]) -> Iterator[Shared]:
        for episode, span in steps:
            episode.media.source.stop_if_asked()
            if round(span.length, 3) <= PROBE_SECONDS:
                probe = Probe.near(episode.sound, span.start, lead=0)
                self._probes.append((episode, probe))
                for one, excerpt in list(self._excerpts):
                    yield from self._try(one, excerpt, episode, probe)
            else:
                start = episode.sound.read_near(span.start, span.length, lead=0) + FRAME_REACH
                first, frames = int(start / FRAME_SECONDS) + 1, int((span.length - 2 * FRAME_REACH) / FRAME_SECONDS)
                excerpt = Excerpt(Live(episode.sound), range(first, first + max(WINDOW, frames)))
                self._excerpts.append((episode, excerpt))
                for other, probe in list(self._probes):
                    yield from self._try(episode, excerpt, other, probe)

    def are_copies(self, one: Zone, here: Span, other: Zone, there: Span) -> bool:
        """For two files in which the same theme has been found. It lies at about the same time in copies."""
        if abs(here.start - there.start) < THEME_SECONDS.start and frozenset((one, other)) not in self.copies:
            alignment = Alignment(Live(one.sound), other.sound, NORMAL, 0, there.start - here.start)
            if _goes_on(alignment, there):
                self.copies.add(frozenset((one, other)))
        return frozenset((one, other)) in self.copies

    def _try(self, one: Zone, excerpt: Excerpt, other: Zone, probe: Probe) -> Iterator[Shared]:
        if one is other or frozenset((one, other)) in self.copies:
            return
        candidates = [guess for guess in probe.alignments(excerpt) if not self._was_traced(one, other, guess)]
        if not (match := longest_match(candidates, hopping=True)):
            return
        shared = Shared(one, other, _in_the_cleanest_language(one, other, _slide_along_loops(match)))
        self._traced.append(shared)
        if shared.span.length < THEME_SECONDS.start:
            return
        longest = min(THEME_SECONDS.end, LARGEST_SHARE * one.duration)
        if shared.span.length > longest or _goes_on(shared.match.alignment, shared.match.span):
            self.copies.add(frozenset((one, other)))
        else:
            yield shared

    def _was_traced(self, one: Zone, other: Zone, guess: Alignment) -> bool:
        middles = {one: (guess.anchor + WINDOW / 2) * FRAME_SECONDS, other: guess.time(guess.anchor + WINDOW / 2)}
        return any(
            {seen.one, seen.other} == {one, other}
            and abs(middles[seen.one] - seen.span.middle) <= seen.span.length / 2 + PROBE_SECONDS
            and abs(middles[seen.other] - seen.match.span.middle) <= seen.span.length / 2 + PROBE_SECONDS
            for seen in self._traced
        )


def _goes_on(alignment: Alignment, span: Span) -> bool:
    story = Span(0, LARGEST_SHARE * alignment.copy.duration)  # episodes of equal length do agree in their credits
    times = filter(story.holds, (span.end + COPY_CHECK_SECONDS, span.start - COPY_CHECK_SECONDS))
    agreements = (alignment.agreement(alignment.window_near(time)) for time in times)
    return next((found for found in agreements if found is not Agreement.BLANK), None) is Agreement.SAME


def _in_the_cleanest_language(one: Zone, other: Zone, match: Match) -> Match:
    """A dub's voice may read out the titles, which leaves less to share than the original has."""
    languages = [language for language in one.timeline.soundtracks if language in other.timeline.soundtracks]
    for language in languages[:MOST_LANGUAGES]:
        if (copy := other.timeline.soundtracks[language]) is not match.alignment.copy:
            alignment = replace(match.alignment, reference=Live(one.timeline.soundtracks[language]), copy=copy)
            if len(run := alignment.trace(hopping=True)) > len(match.run) + 2 * WINDOW:
                match = Match(alignment, run)
    return match


def _slide_along_loops(match: Match) -> Match:
    """Music that loops also matches itself a few bars off, but for less long; the copy then plays on beside it."""
    while len(match.run) * FRAME_SECONDS <= THEME_SECONDS.end:
        excerpt = Excerpt(match.alignment.reference, match.run)
        rivals = [
            guess
            for probe in Probe.beside(match.alignment.copy, match.span)
            for guess in probe.alignments(excerpt)
            if guess.speed == match.alignment.speed
        ]
        rival = longest_match(rivals, MOST_CANDIDATES, hopping=True)
        if rival is None or len(rival.run) < len(match.run) + WINDOW:
            break
        match = rival
    return match
