"""Finding a theme that is already known."""

from fractions import Fraction

import pytest

from sidecar.detect.request import SiblingResult
from sidecar.model import Outcome, Segment, SegmentType, Status
from tests.detect.intro_clips import Piece, Track, assert_covers, episode, scan_intro, story, titles, usual_themes

PAL = Fraction(25, 24)
USUAL = [story(21), titles(40), story(5), Piece(65)]


@pytest.fixture
def themes():
    return usual_themes()


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("quiet.mp4", {"codec": "aac", "rate": 22050, "gain": 0.1}),
        ("surround.mkv", {"codec": "ac3", "rate": 32000, "layout": "5.1"}),
        ("opus.mkv", {"codec": "libopus", "rate": 16000}),
        ("late-clock.ts", {"codec": "mp2", "rate": 32000, "clock": 31000}),
        ("late-clock.mkv", {"clock": 600}),
    ],
)
def test_encoding_does_not_matter(themes, name, options):
    found = scan_intro(episode(name, USUAL, **options), themes)
    assert_covers(found.segments, 21, 61)
    assert not found.types[0].wants_theme


@pytest.mark.parametrize("keep_pitch", [False, True])
@pytest.mark.parametrize("tempo", [PAL, 1 / PAL])
def test_a_release_at_another_frame_rate(themes, tempo, keep_pitch):
    path = episode("e.mkv", USUAL, tempo=tempo, keep_pitch=keep_pitch)
    assert_covers(scan_intro(path, themes).segments, 21 / tempo, 61 / tempo)


def test_the_track_is_in_the_themes_language_and_no_commentary(themes):
    tracks = [
        Track([story(21), story(40, tune=1), story(5), Piece(65)], {"language": "eng", "title": "Cast commentary"}),
        Track([story(21), titles(40, tune=9), story(5), Piece(65)], {"language": "ger"}),
        Track(USUAL, {"language": "eng"}),
    ]
    assert_covers(scan_intro(episode("e.mkv", USUAL, tracks=tracks), themes).segments, 21, 61)


def test_a_file_without_sound(themes):
    found = scan_intro(episode("e.mkv", USUAL, tracks=[]), themes)
    assert (found.outcome, found.segments) == (Outcome.NOTHING_FOUND, ())
    assert "no sound" in found.note


@pytest.mark.parametrize(
    ("pieces", "start", "end"),
    [
        pytest.param([titles(40)], 0, 40, id="no cold open"),
        pytest.param([story(9), Piece(10, 1), story(40), titles(40)], 59, 99, id="quoted first"),
        pytest.param([story(20), story(8, tune=1), titles(32, skip=8)], 28, 60, id="starts under dialogue"),
        pytest.param([story(20), titles(33), story(7, tune=1, skip=33)], 20, 53, id="ends under dialogue"),
        pytest.param([story(20), titles(22)], 20, 42, id="cut short"),
        pytest.param([story(20), titles(30), Piece(10, 1, skip=30)], 20, 50, id="ends under a wordless scene"),
        pytest.param([story(20), titles(12), titles(12, skip=28)], 20, 44, id="middle cut out"),
    ],
)
def test_each_episode_gets_its_own_ends(themes, pieces, start, end):
    path = episode("e.mkv", [*pieces, story(5), Piece(65)])
    assert_covers(scan_intro(path, themes).segments, start, end)


@pytest.mark.parametrize(
    "middle", [story(5, tune=1, skip=12, picture=1), Piece(18, 1, skip=12)], ids=["a line", "a wordless scene"]
)
def test_story_between_the_themes_ends_stays(themes, middle, monkeypatch):
    monkeypatch.setattr("sidecar.detect.witnesses.talk.FEW_BYTES", 0)  # as in a large file
    rest = titles(28 - middle.seconds, skip=12 + middle.seconds)
    found = scan_intro(episode("e.mkv", [story(20), titles(12), middle, rest, story(70)]), themes)
    assert all(segment.end <= 32.5 or segment.start >= 31.5 + middle.seconds for segment in found.segments)


@pytest.mark.parametrize(
    "pieces",
    [
        pytest.param([story(30), Piece(90)], id="no intro"),
        pytest.param([story(20), Piece(12, 1), story(5), Piece(75)], id="a few bars"),
        pytest.param([story(20), story(40, tune=1), story(5), Piece(65)], id="all of it under dialogue"),
        pytest.param([Piece(100), titles(40), Piece(50)], id="over the credits"),
        pytest.param([story(20), Piece(40, 1), story(5), Piece(65)], id="all of it under a wordless scene"),
    ],
)
def test_these_are_no_intro(themes, pieces):
    found = scan_intro(episode("e.mkv", pieces), themes)
    assert found.segments == ()
    assert "theme" in found.note


def test_a_long_cold_open_is_crossed_in_probes_and_a_hint_saves_most_of_those(themes, without_keyframe_leads):
    path = episode("e.mkv", [Piece(890), titles(40), Piece(100)])
    hint = SiblingResult(1000, (Segment(SegmentType.INTRO, 860, 900, "theme", 1, ""),))
    blind, hinted = scan_intro(path, themes), scan_intro(path, themes, sibling_results=(hint,))
    assert_covers(blind.segments, 890, 930)
    assert_covers(hinted.segments, 890, 930)
    assert blind.cost.bytes_read < path.stat().st_size / 5
    opening = scan_intro(path).cost.bytes_read
    assert hinted.cost.bytes_read - opening < (blind.cost.bytes_read - opening) / 2


def test_a_spent_budget_is_an_interruption(themes):
    found = scan_intro(episode("e.mkv", USUAL), themes, byte_budget=200_000)
    assert (found.types[0].status, found.segments) == (Status.OUT_OF_BYTES, ())
