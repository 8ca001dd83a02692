"""Proposes the intro: where a known theme plays, or else a chapter of that name."""

from dataclasses import replace
from functools import partial

from sidecar.detect.gate import admit
from sidecar.detect.index.chapters import Claim, chapter_claims
from sidecar.detect.proposal import Proposal, Witness
from sidecar.detect.request import ScanRequest
from sidecar.detect.season import NO_THEME_YET
from sidecar.detect.sound.known import ThemeMatch, find_known_theme
from sidecar.detect.sound.theme import known_themes
from sidecar.detect.spans import Span
from sidecar.detect.timeline import Timeline
from sidecar.detect.witnesses.lettering import title_pages
from sidecar.detect.witnesses.theme import clean_music, shared_pictures
from sidecar.detect.zone import MOMENT, THEME_SECONDS, Zone
from sidecar.model import SegmentType, Status, TypeResult

INTRO = SegmentType.INTRO
UNDECODABLE = "There is no decoder for the sound."


def find_intro(timeline: Timeline, request: ScanRequest) -> TypeResult:
    """Reads no other file. Where comparing this one with others could help, `wants_theme` is set."""
    if not timeline.media.audio:
        return TypeResult(INTRO, Status.ABSENT, note="The file has no sound in which to find an intro.")
    if not timeline.sound:
        return TypeResult(INTRO, Status.UNSURE, note=UNDECODABLE)
    themes, zone = known_themes(request.themes, INTRO), Zone(timeline, INTRO)
    themes = [theme for theme in themes if not theme.outdated] or themes
    match = find_known_theme(zone, themes, request.sibling_results)
    if match and match.is_enough:
        result = admit(timeline, INTRO, [_by_theme(match)])
        return replace(result, theme=match.theme.name * bool(result.segments), wants_theme=match.theme.outdated)

    status, note = _why_none(zone, bool(themes), match)
    for claim in zone.claims:
        if _may_be_a_cold_open(claim, zone):
            note += f' The chapter "{claim.title}" was not believed: a cold open may have that name.'
            continue
        evidence = f'The chapter "{claim.title}" is named like an intro.'
        result = admit(timeline, INTRO, [Proposal(claim.span, "chapter", 0.8, evidence, (title_pages,))])
        if result.segments or result.status is Status.OUT_OF_BYTES:
            return replace(result, wants_theme=True)  # a theme is surer, and may show that this is story
        note += f" {result.note}"
    return TypeResult(INTRO, status, note=note, wants_theme=zone.has_gaps())


def _by_theme(match: ThemeMatch) -> Proposal:
    pictures: Witness = title_pages
    if match.shown and not match.theme.outdated:
        if match.span.start <= MOMENT:  # a match stops a moment short of each end
            match = replace(match, span=Span(0.0, match.span.end))
        pictures = partial(shared_pictures, match)
    witnesses = (pictures,), (partial(clean_music, match),)
    return Proposal(match.span, "theme", *match.described("theme"), *witnesses, match.left_out, match.theme.taught)


def _why_none(zone: Zone, has_theme: bool, match: ThemeMatch | None) -> tuple[Status, str]:
    if match and match.over_other_pictures:
        return Status.UNSURE, "The theme plays over other pictures than the titles', which may be story."
    if match:
        return Status.UNSURE, f"Only {match.span.length:.0f} s of the theme play, which may be story."
    if not zone.has_gaps():
        return Status.ABSENT, "The subtitles leave no gap for an intro."
    if has_theme:
        return Status.ABSENT, "The series' theme does not play on its own in the opening."
    return Status.UNSURE, NO_THEME_YET


def _may_be_a_cold_open(claim: Claim, zone: Zone) -> bool:
    recaps = sum(recap.span.length for recap in chapter_claims(zone.media, SegmentType.RECAP))
    return claim.span.start - recaps < THEME_SECONDS.start and "intro" in claim.title.casefold()
