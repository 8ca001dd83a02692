"""The rule for one episode's intro: statuses, chapters and spoken lines."""

import pytest

from sidecar.detect.season import without_waiting
from sidecar.model import Status
from tests.detect.intro_clips import (
    Piece,
    assert_covers,
    scan_intro,
    series,
    story,
    titles,
    undecodable,
    usual_themes,
)


def lettered(**more):
    return titles(lettering="HARBOUR LIGHTS", **more)


def result_for(pieces, themes=(), **options):
    [path] = series(pieces, **options)
    return scan_intro(path, themes).types[0]


def test_without_a_theme_a_scan_listens_to_nothing_and_asks_for_learning():
    [path] = series([story(12), titles(), Piece(500)])
    found = scan_intro(path)
    assert (found.types[0].status, found.types[0].wants_theme) == (Status.UNSURE, True)
    assert found.cost.bytes_read < 200_000


def test_a_known_theme_that_does_not_play_may_have_been_replaced():
    result = result_for([], usual_themes())
    assert (result.status, result.wants_theme) == (Status.ABSENT, True)


def test_sound_that_cannot_be_decoded_is_unsure():
    result = scan_intro(undecodable(), usual_themes()).types[0]
    assert (result.status, result.wants_theme) == (Status.UNSURE, False)
    assert "decoded" in result.note


def test_with_no_gap_in_the_subtitles_there_is_no_search():
    result = result_for([story(60)], after=(), subtitled=True)
    assert (result.status, result.wants_theme) == (Status.ABSENT, False)


def test_subtitles_lead_to_the_theme(without_keyframe_leads):
    pieces = [Piece(300, lines="Hush."), titles(40), Piece(60)]
    bare, subtitled = (scan_intro(*series(pieces, subtitled=flag), usual_themes()) for flag in (False, True))
    assert_covers(subtitled.segments, 300, 340)
    assert subtitled.cost.bytes_read < bare.cost.bytes_read


@pytest.mark.parametrize(("text", "start"), [("♪ Home is far away ♪", 20), ("Who's there?", 30)])
def test_lyrics_are_skipped_but_lines_too_quiet_to_hear_are_not(text, start):
    pieces = [story(20), titles(10, lines=text), titles(30, skip=10)]
    segments = result_for(pieces, usual_themes(), subtitled=True).segments
    assert_covers(segments, start, 60)
    assert ("to 30 s is left out, because people talk" in segments[0].evidence) == (start == 30)


@pytest.mark.parametrize(("cold_open", "name"), [(20, "OP"), (0, "Opening Credits"), (20, "Intro")])
def test_a_chapter_that_is_borne_out_is_a_lone_episodes_intro(cold_open, name):
    result = result_for([story(cold_open), lettered(chapter=name), story(9, chapter="Part A")])
    assert (result.segments, result.wants_theme) == ((), True)
    [segment] = without_waiting(result).segments
    assert_covers([segment], cold_open, cold_open + 30)
    assert segment.source == "chapter"


@pytest.mark.parametrize(
    "scene",
    [
        [Piece(16, 4)],
        [Piece(16, 1, skip=30, lettering="Guest Ann Lee")],
        [Piece(8, 4), Piece(8, 4, skip=8, lettering="No entry" + " " * 20)],
    ],
)
def test_a_chapter_that_runs_on_into_a_wordless_scene_ends_with_the_titles(scene):
    result = result_for([story(20), lettered(chapter="Intro"), *scene, story(9, chapter="Part A")])
    [segment] = without_waiting(result).segments
    assert_covers([segment], 20, 50)
    assert " s is left out, because nothing shows that its pictures are not story" in segment.evidence


REFUSED = {
    "a cold open": [story(30, chapter="Intro")],
    "a wordless cold open": [Piece(30, 4, chapter="Intro")],
    "a wordless cold open after a recap": [story(12, chapter="Recap"), Piece(30, 4, chapter="Opening")],
    "a wordless scene": [story(9), Piece(30, 4, chapter="Intro")],
    "talk": [story(9), lettered(talk=True, chapter="OP")],
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_chapter_is_not_believed_on(case):
    result = result_for([*REFUSED[case], story(9, chapter="Part A")])
    assert without_waiting(result).segments == ()
    assert "not believed" in result.note or "is not marked" in result.note
