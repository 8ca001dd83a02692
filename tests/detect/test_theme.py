"""Finding a theme that is already known."""

from fractions import Fraction

import numpy as np
import pytest

from sidecar.detect.fingerprint import Fingerprint
from sidecar.detect.request import SiblingResult
from sidecar.model import Outcome, Segment, SegmentType, Theme
from tests.detect.intro_clips import Piece, Track, assert_covers, scan_intro, story, titles, write

PAL = Fraction(25, 24)
USUAL = [story(21), titles(40), story(70)]


@pytest.fixture(scope="module")
def themes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lesson")
    episodes = [[story(cold_open), titles(40), story(60)] for cold_open in (5, 16)]
    paths = [
        write(folder / f"e{n}.mkv", pieces, tracks=[Track(pieces, {"language": "eng"})])
        for n, pieces in enumerate(episodes)
    ]
    return scan_intro(*paths).learnt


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
def test_encoding_does_not_matter(tmp_path, themes, name, options):
    found = scan_intro(write(tmp_path / name, USUAL, **options), themes=themes)
    assert_covers(found.segments, 21, 61)
    assert found.learnt == ()


@pytest.mark.parametrize("keep_pitch", [False, True])
@pytest.mark.parametrize("tempo", [PAL, 1 / PAL])
def test_a_release_at_another_frame_rate(tmp_path, themes, tempo, keep_pitch):
    path = write(tmp_path / "e.mkv", USUAL, tempo=tempo, keep_pitch=keep_pitch)
    assert_covers(scan_intro(path, themes=themes).segments, 21 / tempo, 61 / tempo)


def test_the_track_is_in_the_themes_language_and_no_commentary(tmp_path, themes):
    tracks = [
        Track([story(21), story(40, tune=1), story(70)], {"language": "eng", "title": "Cast commentary"}),
        Track([story(21), titles(40, tune=9), story(70)], {"language": "ger"}),
        Track(USUAL, {"language": "eng"}),
    ]
    assert_covers(scan_intro(write(tmp_path / "e.mkv", USUAL, tracks=tracks), themes=themes).segments, 21, 61)


def test_a_file_without_sound(tmp_path, themes):
    found = scan_intro(write(tmp_path / "e.mkv", USUAL, tracks=[]), themes=themes)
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
        pytest.param([story(20), titles(12), titles(12, skip=28)], 20, 44, id="middle cut out"),
    ],
)
def test_each_episode_gets_its_own_ends(tmp_path, themes, pieces, start, end):
    path = write(tmp_path / "e.mkv", [*pieces, story(70)])
    assert_covers(scan_intro(path, themes=themes).segments, start, end)


@pytest.mark.parametrize(
    "pieces",
    [
        pytest.param([story(120)], id="no intro"),
        pytest.param([story(20), Piece(12, 1), story(80)], id="a few bars"),
        pytest.param([story(20), story(40, tune=1), story(70)], id="all of it under dialogue"),
        pytest.param([story(100), titles(40), story(50)], id="over the credits"),
    ],
)
def test_these_are_no_intro(tmp_path, themes, pieces):
    found = scan_intro(write(tmp_path / "e.mkv", pieces), themes=themes)
    assert found.segments == ()
    assert "theme" in found.note


def test_a_long_cold_open_is_crossed_in_probes_and_a_hint_saves_most_of_those(tmp_path, themes):
    path = write(tmp_path / "e.mkv", [Piece(890), titles(40), Piece(100)])
    hint = SiblingResult(1000, (Segment(SegmentType.INTRO, 860, 900, "theme", 1, ""),))
    blind, hinted = scan_intro(path, themes=themes), scan_intro(path, themes=themes, sibling_results=(hint,))
    assert_covers(blind.segments, 890, 930)
    assert_covers(hinted.segments, 890, 930)
    assert blind.cost.bytes_read < path.stat().st_size / 5
    assert hinted.cost.bytes_read < blind.cost.bytes_read / 3


def test_a_spent_budget_is_unsure(tmp_path, themes):
    found = scan_intro(write(tmp_path / "e.mkv", USUAL), themes=themes, byte_budget=200_000)
    assert (found.outcome, found.segments) == (Outcome.UNSURE, ())
    assert "before an intro" in found.note


def test_a_stored_theme_is_small_and_survives_storage(themes):
    [theme] = themes
    unpacked = Fingerprint.unpack(theme.fingerprint)
    assert len(theme.fingerprint) < 400 * unpacked.seconds
    assert unpacked.language == "eng"
    assert np.array_equal(Fingerprint.unpack(unpacked.pack()).levels, unpacked.levels)


def test_format_1_stays_readable():
    stored = bytes.fromhex(
        "016a706e78daedc1091640200005c0ee7fcb286953b4d022ddc3fb33e41b6f6fb53c77"
        "4e315ca77787355ac95d6c9cad0b25000000f03b13ce2a1d11"
    )
    theme = Fingerprint.unpack(stored)
    assert (theme.language, theme.seconds) == ("jpn", 4.0)
    assert np.array_equal(theme.levels, np.tile(np.arange(32) * -1.5, (64, 1)))


def test_damaged_themes_and_later_formats_are_passed_over(tmp_path, themes):
    good = themes[0].fingerprint
    bad = tuple(Theme(SegmentType.INTRO, stored) for stored in (b"", good[:50], b"\x02" + good[1:]))
    path = write(tmp_path / "e.mkv", USUAL)
    assert scan_intro(path, themes=bad).segments == ()
    assert_covers(scan_intro(path, themes=bad + themes).segments, 21, 61)
