"""Recaps and previews from chapters, and how the types share a file."""

import pytest

from sidecar.demo.parts import Part, Scenery, black, credits_roll, story
from sidecar.detect.request import ScanRequest
from sidecar.detect.scan import scan
from sidecar.media.location import Location
from sidecar.model import ItemKind, Segment, SegmentType, Status
from tests.detect.credit_clips import Subtitles, clip, detect, dubbed, spoken

RECAP, PREVIEW = SegmentType.RECAP, SegmentType.PREVIEW
BOTH = frozenset([RECAP, PREVIEW])
HONEST = [
    story(10, chapter="Previously on"),
    black(40, chapter="Part A"),
    credits_roll(12, chapter="ED"),
    story(8, chapter="Preview"),
]


def spans(detection):
    return [(segment.type, round(segment.start), round(segment.end)) for segment in detection.segments]


def test_chapters_that_pass_the_check_are_marked_although_people_speak_in_them():
    path = dubbed(clip(HONEST), tracks=[Subtitles(spoken(0, 10) + spoken(62, 70))])
    detection = detect(path, wanted=frozenset(SegmentType))
    assert spans(detection) == [(RECAP, 0, 10), (SegmentType.CREDITS, 50, 62), (PREVIEW, 62, 70)]
    assert all(result.segments or result.note for result in detection.types)
    assert {result.type for result in detection.types} == set(SegmentType)


@pytest.mark.parametrize(
    ("parts", "kind", "reason"),
    [
        ([black(40, chapter="Recap"), black(20, chapter="Part B")], RECAP, "it lasts 40 s"),
        ([story(8, chapter="Preview"), black(52, chapter="Part A")], PREVIEW, "does not come at that point"),
        ([black(50, chapter="Part A"), story(8, chapter="Recap")], RECAP, "does not come at that point"),
    ],
)
def test_a_chapter_of_the_wrong_length_or_place_is_not_believed(parts, kind, reason):
    result = detect(parts, wanted=BOTH).of(kind)
    assert (result.status, result.segments) == (Status.UNSURE, ())
    assert reason in result.note


def test_a_chapter_that_ends_within_a_shot_is_not_believed():
    same_shot = [Part("story", 8, Scenery(shot_seconds=10_000), chapter=title, tune=1) for title in ("Recap", "Part A")]
    assert "one shot runs across 8 s" in detect([*same_shot, black(40)], wanted=BOTH).of(RECAP).note


def test_a_chapter_that_ends_within_a_spoken_line_is_not_believed():
    path = dubbed(clip(HONEST), tracks=[Subtitles(((8, 12, "It was you all along."),))])
    assert "a spoken line runs across 10 s" in detect(path, wanted=BOTH).of(RECAP).note


def test_types_never_overlap_what_is_settled():
    intro, credits = (
        Segment(SegmentType.INTRO, 6, 20, "admin", 1, ""),
        Segment(SegmentType.CREDITS, 50, 70, "admin", 1, ""),
    )
    detection = detect(HONEST, wanted=BOTH, settled=(intro, credits))
    assert spans(detection) == [(RECAP, 0, 6)]
    assert "it belongs to the credits" in detection.of(PREVIEW).note


def test_a_film_has_no_recap():
    detection = scan(ScanRequest(Location(str(clip(HONEST))), ItemKind.MOVIE, BOTH))
    assert [(result.status, "Films" in result.note) for result in detection.types] == [(Status.ABSENT, True)] * 2
