"""Find a known theme in an episode: a short probe meets it, and then its own two ends are checked."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from sidecar.detect.agreement import Agreement
from sidecar.detect.picture.cards import compare_cards, without_other_cards
from sidecar.detect.picture.thumbnails import compare_pictures, is_flat
from sidecar.detect.picture.titles import shared_titles
from sidecar.detect.request import SiblingResult
from sidecar.detect.sound.alignment import EDGE, Alignment, Excerpt, Match, Probe, Stored, longest_match
from sidecar.detect.sound.fingerprint import FRAME_SECONDS, WINDOW
from sidecar.detect.sound.places import lead_for, places
from sidecar.detect.sound.theme import KnownTheme
from sidecar.detect.spans import Span, joined, without
from sidecar.detect.zone import MOMENT, USUAL_SECONDS, Zone
from sidecar.model import SegmentType

LEAST_SHARE = 0.4  # of a theme that is known by its sound alone; any less may be a quotation
MOST_OF_IT = 0.7  # is enough however short the theme is
WHOLE_SHARE = 0.9

EDGE_FRAMES = 40  # of each end, heard before a match is believed: longer than most pauses in dialogue


@dataclass(frozen=True)
class ThemeMatch:
    """Where a theme plays with nothing over it, and with its own pictures if it has any."""

    theme: KnownTheme
    pieces: Sequence[Match]  # of its music
    shown: Sequence[tuple[Alignment, Span]]  # in order: for each piece that has them, where its pictures are shown
    span: Span  # of those pictures, less any card with other words; or else of the music

    @property
    def music(self) -> Span:
        return _around(piece.span for piece in self.pieces)

    @property
    def titles(self) -> Span:
        return _around([span for _, span in self.shown] or [self.music])

    @property
    def over_other_pictures(self) -> bool:
        """An admin's one episode could not show whether its pictures recur."""
        return bool(self.theme.pictures) and not self.shown and not self.theme.taught

    @property
    def left_out(self) -> list[tuple[Span, str]]:
        # An opening that is cut down keeps its first and last bars, so only the outer pieces say what is missing.
        first, last = (choose(self.pieces, key=lambda piece: piece.span).alignment for choose in (min, max))
        whole = range(len(self.theme.levels))
        wider = {
            "its card has words that other episodes lack": self.titles,
            "the theme plays over pictures that other episodes lack": self.music,
            "the theme is cut short there, or other sound plays over it": Span(
                first.span(whole)[0], last.span(whole)[1]
            ),
        }
        spans = [self.span, *wider.values()]
        parts = ((part, why) for n, why in enumerate(wider, 1) for part in without(spans[n], spans[:n]))
        return [(part, why) for part, why in parts if part.length > 1.5 * MOMENT]

    @property
    def is_whole(self) -> bool:
        return self.is_enough and self.span.length >= WHOLE_SHARE * self.theme.seconds

    @property
    def is_enough(self) -> bool:
        # The titles' own pictures show that a short stretch is an opening cut down, and no quotation.
        share = 0 if self.shown else LEAST_SHARE
        least = min(MOST_OF_IT * self.theme.seconds, max(USUAL_SECONDS.start, share * self.theme.seconds))
        return self.span.length >= least and not self.over_other_pictures

    def described(self, name: str) -> tuple[float, str]:
        """Its confidence and its evidence."""
        if self.is_whole:
            return 0.95, f"The series' {name} plays here."
        return 0.8, f"{self.span.length:.0f} s of the series' {self.theme.seconds:.0f} s {name} play here."


def find_known_theme(
    episode: Zone, themes: Sequence[KnownTheme], results: Sequence[SiblingResult]
) -> ThemeMatch | None:
    """`themes` come newest first. One that an admin taught corrects those before it, so they are tried last."""
    hints = [
        (part.start + part.end) / 2 + (episode.duration - result.duration) * (part.type is SegmentType.CREDITS)
        for result in results
        for part in result.segments
        if part.type is episode.type
    ]
    corrected = next((number + 1 for number, theme in enumerate(themes) if theme.taught), len(themes))
    match = None
    for group in filter(None, (themes[:corrected], themes[corrected:])):
        if not (match and match.is_enough):
            match = _find(episode, group, places(episode, group, hints)) or match
    return match


def _find(episode: Zone, themes: Sequence[KnownTheme], times: Iterable[float]) -> ThemeMatch | None:
    """The first whole theme that a probe at one of the `times` meets, or failing that the longest part of one."""
    # Longest first, since a series' short theme is often a part of its long one.
    ordered = sorted(themes, key=lambda theme: -theme.seconds)
    excerpts = {theme: Excerpt(Stored(theme.levels), range(len(theme.levels))) for theme in ordered}
    sound = episode.timeline.soundtracks.get(themes[0].language, episode.sound)
    found: list[ThemeMatch] = []
    for at in times:
        if any(match.span.holds(at) for match in found):
            continue
        probe = Probe.near(sound, at, lead_for(themes))
        for theme, excerpt in excerpts.items():
            if pieces := _pieces(probe, excerpt):
                found.append(match := _with_pictures(episode, theme, _whole_in_another_language(episode, pieces)))
                if match.is_whole and episode.fits(match.span):
                    return match
    fitting = (match for match in found if episode.fits(match.span))
    return max(fitting, key=lambda match: (match.is_enough, match.span.length), default=None)


def _pieces(probe: Probe, excerpt: Excerpt) -> list[Match]:
    """The whole theme, or the part at the probe and those that adjoin it: a short version is often head and tail."""
    candidates = probe.alignments(excerpt)
    if whole := next(filter(_has_both_ends, candidates), None):
        return [Match(whole, range(whole.reference.frames))]
    if not (first := longest_match(candidates)):
        return []
    pieces, span = [first], first.span
    while span.length < WHOLE_SHARE * excerpt.reference.frames * FRAME_SECONDS:
        beside = filter(None, (longest_match(near.alignments(excerpt)) for near in Probe.beside(probe.sound, span)))
        touching = [piece for piece in beside if len(joined([span, piece.span], 2 * MOMENT)) == 1]
        [grown] = joined([span, *(piece.span for piece in touching)], 2 * MOMENT)
        if grown.length < span.length + MOMENT:
            break
        pieces, span = pieces + touching, grown
    return pieces


def _whole_in_another_language(episode: Zone, pieces: list[Match]) -> list[Match]:
    """Where a dub's voice cuts the theme into pieces, the original may play all of it."""
    alignment, frames = pieces[0].alignment, range(pieces[0].alignment.reference.frames)
    tracks = episode.timeline.soundtracks.values()
    others = (replace(alignment, copy=sound) for sound in tracks if sound is not alignment.copy)
    whole = None if pieces[0].run == frames else next(filter(_has_both_ends, others), None)
    return [Match(whole, frames)] if whole else pieces


def _has_both_ends(alignment: Alignment) -> bool:
    """Whether the whole theme plays clean, going by its two ends. The gate hears what lies between them."""
    # A theme's outermost moments may hold a trace of whatever lay beside it when it was learnt.
    first, last = EDGE, alignment.reference.frames - WINDOW - EDGE
    if alignment.time(first) < -1 or alignment.time(last) > alignment.copy.duration:
        return False
    reach = min(EDGE_FRAMES - WINDOW, last - first)
    for edge in (first, last - reach):
        seen = set(alignment.agreements(edge, edge + reach + 1).values())
        if Agreement.SAME not in seen or Agreement.DIFFERENT in seen:
            return False
    return True


def _with_pictures(episode: Zone, theme: KnownTheme, pieces: list[Match]) -> ThemeMatch:
    pieces = sorted(pieces, key=lambda piece: piece.span)
    shown = [(piece.alignment, span) for piece in pieces if (span := _titles(episode, theme, piece))]
    titles = _around([span for _, span in shown] or [piece.span for piece in pieces])
    return ThemeMatch(theme, pieces, shown, _without_other_cards(episode, theme, pieces, titles) if shown else titles)


def _around(spans: Iterable[Span]) -> Span:
    starts, ends = zip(*spans, strict=True)
    return Span(max(0.0, min(starts)), max(ends))


def _titles(episode: Zone, theme: KnownTheme, piece: Match) -> Span | None:
    pictures = {piece.alignment.time(time / FRAME_SECONDS): pixels for time, pixels in theme.pictures.items()}
    music = Span(piece.alignment.time(piece.run.start), piece.alignment.time(piece.run.stop))

    def agreement(time: float) -> Agreement:
        return compare_pictures(pictures[time], episode.thumbnails.around(time))

    return shared_titles(music, list(pictures), list(pictures), agreement, piece.alignment.copy.samples)


def _without_other_cards(episode: Zone, theme: KnownTheme, pieces: list[Match], titles: Span) -> Span:
    """The episodes that taught the theme may all have named one place, where this one names another."""
    cards = {piece.alignment.time(at / FRAME_SECONDS): card for piece in pieces for at, card in theme.cards.items()}

    def compare(time: float) -> Agreement:
        nearest = min(cards, key=lambda at: abs(at - time))
        if abs(nearest - time) <= MOMENT:
            return compare_cards(cards[nearest], episode.thumbnails, nearest)
        return Agreement.BLANK if is_flat(episode.thumbnails.at(time).pixels) else Agreement.SAME

    return without_other_cards(episode.thumbnails, titles, compare) if cards else titles
