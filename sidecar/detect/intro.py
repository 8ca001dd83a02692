"""The rule for intros and ending songs: look for a known theme, and else try to learn one from siblings."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from sidecar.detect.alignment import Span
from sidecar.detect.fingerprint import Fingerprint
from sidecar.detect.learn import GLANCE, THOROUGH, Lesson, intro_window, is_opening, learn_ending_song, learn_intro
from sidecar.detect.request import ScanRequest
from sidecar.detect.theme import Sighting, find_theme
from sidecar.media.audio import Soundtrack
from sidecar.media.container import Media
from sidecar.media.errors import BudgetSpent, MediaUnavailable, MediaUnreadable
from sidecar.model import Segment, SegmentType, Theme

Openers = Sequence[Callable[[], Media]]

SOURCE = "theme"
WHOLE_CONFIDENCE = 0.95
PART_CONFIDENCE = 0.8
ENDING_SECONDS = 420  # how far from the end an ending song is looked for
ENDING_SIBLINGS = 2
SNAP_SECONDS = 1.0  # a segment that starts this near the start of playback starts there
# With this many of the nearest siblings scanned and no intro found, learning has had its chances.
FAILED_ATTEMPTS = 3


@dataclass(frozen=True)
class Finding:
    segment: Segment | None
    note: str = ""  # why there is no segment
    unsure: bool = False
    learnt: tuple[Theme, ...] = ()


def find_intro(media: Media, request: ScanRequest, siblings: Openers) -> Finding:
    """`siblings` open the request's siblings, in order. The caller closes whatever they open."""
    try:
        return _find_intro(media, request, siblings)
    except BudgetSpent:
        return Finding(None, "The byte budget ran out before an intro was found.", unsure=True)


def find_ending_song(media: Media, request: ScanRequest, siblings: Openers, learn_at: float | None = None) -> Finding:
    """Where an ending song plays with nothing over it. That is evidence of credits, and no proof.

    It reads nothing unless a song is known or `learn_at` gives a time at which a new one may be playing.
    """
    try:
        return _find_ending_song(media, request, siblings, learn_at)
    except BudgetSpent:
        return Finding(None, "The byte budget ran out before an ending song was found.", unsure=True)


def _find_intro(media: Media, request: ScanRequest, openers: Openers) -> Finding:
    themes = _known(request, SegmentType.INTRO)
    language = themes[0].language if themes else ""
    if (sound := Soundtrack.of(media, language)) is None:
        return Finding(None, "The file has no sound in which to find an intro.")
    intros = [
        [segment for segment in result.segments if segment.type is SegmentType.INTRO]
        for result in request.sibling_results
    ]
    hints = [(segment.start + segment.end) / 2 for found in intros for segment in found]
    sighting = find_theme(sound, themes, intro_window(sound), hints)
    if sighting and not is_opening(sound, (sighting.start, sighting.end)):
        sighting = None
    if sighting and sighting.is_enough:
        return Finding(_segment(SegmentType.INTRO, sighting))

    hopeless = len(intros) >= FAILED_ATTEMPTS and not any(intros[:FAILED_ATTEMPTS])
    opened, all_opened = _open(openers[:1] if hopeless else openers, sound.language)
    if opened and sound.language != opened[0].language:
        sound = Soundtrack.of(media, opened[0].language) or sound
    try:
        # A sibling that plays a known theme has no new one to teach.
        others = [other for other in opened if not _is_enough(find_theme(other, themes, intro_window(other), hints))]
        lesson = learn_intro(sound, others, GLANCE if hopeless else THOROUGH) if others else Lesson()
    except MediaUnreadable:
        lesson = Lesson(doubt="No intro was found, because this episode or a neighbour is damaged.")
    if lesson.theme:
        return _apply(SegmentType.INTRO, sound, lesson.theme, lesson.span, themes)

    if lesson.doubt:
        return Finding(None, lesson.doubt, unsure=True)
    if not all_opened:
        return Finding(None, "No intro was found, but a neighbouring episode could not be read.", unsure=True)
    if sighting:
        return Finding(None, f"Only {sighting.seconds:.0f} s of the theme play, which may be story.", unsure=True)
    if themes:
        return Finding(None, "The series' theme does not play on its own in the first 15 minutes.")
    if not others:
        return Finding(None, "No theme is known yet, and there is no other episode to learn one from.", unsure=True)
    return Finding(None, "No opening music was found that neighbouring episodes share.")


def _find_ending_song(media: Media, request: ScanRequest, openers: Openers, learn_at: float | None) -> Finding:
    songs = _known(request, SegmentType.CREDITS)
    if (sound := Soundtrack.of(media, songs[0].language if songs else "")) is None:
        return Finding(None, "The file has no sound in which to find an ending song.")
    hints = [] if learn_at is None else [learn_at]
    hints += [
        sound.duration - result.duration + (segment.start + segment.end) / 2
        for result in request.sibling_results
        for segment in result.segments
        if segment.type is SegmentType.CREDITS
    ]
    window = max(sound.duration / 2, sound.duration - ENDING_SECONDS), sound.duration - 2
    sighting = find_theme(sound, songs, window, hints or [sound.duration - 30])
    if sighting and sighting.is_enough:
        return Finding(_segment(SegmentType.CREDITS, sighting))
    if learn_at is not None:
        with suppress(MediaUnreadable):
            lesson = learn_ending_song(sound, _open(openers[:ENDING_SIBLINGS], sound.language)[0], learn_at)
            if lesson.theme:
                return _apply(SegmentType.CREDITS, sound, lesson.theme, lesson.span, songs)
    return Finding(None, "No ending song was found that other episodes share.")


def _open(openers: Openers, language: str) -> tuple[list[Soundtrack], bool]:
    """The siblings that have sound, and whether all of the files could be opened."""
    files = []
    for opener in openers:
        with suppress(MediaUnavailable, MediaUnreadable):
            files.append(opener())
    return [sound for media in files if (sound := Soundtrack.of(media, language))], len(files) == len(openers)


def _is_enough(sighting: Sighting | None) -> bool:
    return sighting is not None and sighting.is_enough


def _known(request: ScanRequest, kind: SegmentType) -> list[Fingerprint]:
    unpacked = (Fingerprint.unpack(theme.fingerprint) for theme in request.themes if theme.type is kind)
    return [theme for theme in unpacked if theme]


def _apply(kind: SegmentType, sound: Soundtrack, theme: Fingerprint, span: Span, known: list[Fingerprint]) -> Finding:
    """Place a theme that was just learnt from `span`. If the sparse probes only missed a known one, learn nothing."""
    hints = [(span[0] + span[1]) / 2]
    if (old := find_theme(sound, known, span, hints)) and old.is_enough:
        return Finding(_segment(kind, old))
    finding = Finding(None, "Only a part of the theme plays, which may be story.", unsure=True)
    if (new := find_theme(sound, [theme], span, hints)) and new.is_enough:
        finding = Finding(_segment(kind, new))
    return replace(finding, learnt=(Theme(kind, theme.pack()),))


def _segment(kind: SegmentType, sighting: Sighting) -> Segment:
    name = "theme" if kind is SegmentType.INTRO else "ending song"
    if sighting.is_whole:
        confidence, evidence = WHOLE_CONFIDENCE, f"The series' {name} plays here."
    else:
        confidence = PART_CONFIDENCE
        evidence = f"{sighting.seconds:.0f} s of the series' {sighting.theme.seconds:.0f} s {name} play here."
    start = sighting.start if sighting.start > SNAP_SECONDS else 0.0
    return Segment(kind, round(start, 2), round(sighting.end, 2), SOURCE, confidence, evidence)
