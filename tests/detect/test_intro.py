"""Learning a theme from neighbouring episodes."""

from contextlib import ExitStack
from fractions import Fraction

import pytest

from sidecar.detect.intro import find_ending_song
from sidecar.detect.request import ScanRequest, SiblingResult
from sidecar.detect.scan import scan
from sidecar.media.container import Media
from sidecar.media.errors import MediaChanged, MediaUnavailable
from sidecar.media.location import Location
from sidecar.media.source import Budget, Source
from sidecar.model import ItemKind, Outcome, SegmentType
from tests.detect.intro_clips import Piece, Track, assert_covers, scan_intro, story, titles, write
from tests.media.range_server import serving

RECAP = story(24, words=5, picture=5)
FOOTAGE = Piece(20, 6, picture=6)  # a wordless scene that the next episode shows again


@pytest.fixture
def series(tmp_path):
    """Writes an episode for each list of pieces, with story after them."""

    def make(*openings):
        return [write(tmp_path / f"e{n}.mkv", [*pieces, story(60)]) for n, pieces in enumerate(openings)]

    return make


def test_two_episodes_teach_the_theme_and_reading_stops_there(series):
    paths = series([story(12), titles(), Piece(500)], [story(31), titles(), Piece(500)])
    found = scan_intro(*paths)
    assert_covers(found.segments, 12, 42)
    assert [theme.type for theme in found.learnt] == [SegmentType.INTRO]
    assert found.cost.bytes_read < paths[0].stat().st_size / 2

    later = scan_intro(paths[1], paths[0], themes=found.learnt)
    assert_covers(later.segments, 31, 61)
    assert (later.learnt, later.cost.sibling_bytes) == ((), (0,))


@pytest.mark.parametrize("swapped", [0, 1], ids=["the episode", "its neighbour"])
def test_only_the_episodes_own_change_counts_as_a_replacement(series, tmp_path, swapped):
    paths = series([story(12), titles()], [story(31), titles()])
    with serving(tmp_path) as server:
        server.fault, server.healthy_requests = lambda code, headers, body: (code, headers | {"ETag": "2"}, body), 2
        own, other = (Location(server.url(path) if n == swapped else str(path)) for n, path in enumerate(paths))
        with pytest.raises(MediaUnavailable, match="changed") as outage:
            scan(ScanRequest(own, ItemKind.EPISODE, frozenset([SegmentType.INTRO]), siblings=(other,)))
    assert isinstance(outage.value, MediaChanged) == (swapped == 0)


def test_a_lone_episode_is_unsure(series):
    found = scan_intro(*series([story(12), titles()]))
    assert (found.outcome, found.segments) == (Outcome.UNSURE, ())


def test_long_cold_opens_in_both(series):
    found = scan_intro(*series([Piece(880), titles(), Piece(40)], [Piece(640), titles(), Piece(40)]))
    assert_covers(found.segments, 880, 910)


def test_a_theme_that_changes_is_learnt_beside_the_old_one(series):
    old, older, new, newer = series(
        *([story(at), titles(tune=tune)] for at, tune in ((5, 1), (20, 1), (14, 2), (0, 2)))
    )
    themes = scan_intro(old, older).learnt
    found = scan_intro(new, older, newer, themes=themes)
    assert_covers(found.segments, 14, 44)
    assert len(found.learnt) == 1
    assert_covers(scan_intro(old, themes=found.learnt + themes).segments, 5, 35)


def test_a_sibling_at_another_speed(tmp_path):
    own = write(tmp_path / "a.mkv", [story(12), titles(), story(60)])
    other = write(tmp_path / "b.mkv", [story(25), titles(), story(60)], tempo=Fraction(25, 24))
    assert_covers(scan_intro(own, other).segments, 12, 42)


def test_the_language_that_both_have_is_used(tmp_path):
    pieces, dubbed = [story(12), titles(), story(60)], [story(12), titles(tune=9), story(60)]
    tracks = [Track(dubbed, {"language": "ger"}), Track(pieces, {"language": "jpn"})]
    own, other = write(tmp_path / "a.mkv", pieces, tracks=tracks), write(tmp_path / "b.mkv", pieces, tracks=tracks[1:])
    assert_covers(scan_intro(own, other).segments, 12, 42)


@pytest.mark.parametrize(
    ("openings", "start", "end"),
    [
        pytest.param([[story(at), titles(36, loop=6)] for at in (8, 27)], 8, 44, id="a theme that loops"),
        pytest.param([[RECAP, titles()]] * 2, 24, 54, id="the same recap before it"),
        pytest.param([[titles(18, 7), story(at), titles()] for at in (20, 33)], 38, 68, id="long studio logos"),
        pytest.param([[story(at), Piece(20, 7), story(15), titles()] for at in (5, 14)], 40, 70, id="a stock cue"),
        pytest.param([[story(20), FOOTAGE, story(14), titles()], [FOOTAGE, story(9), titles()]], 54, 84, id="footage"),
        pytest.param([[story(at), Piece(40, 1)] for at in (8, 27, 15)], 8, 48, id="new pictures each week"),
        pytest.param(
            [[story(at), titles(10, talk=True, words=3), titles(20, skip=10)] for at in (8, 27, 15)],
            8,
            38,
            id="a narrator",
        ),
        pytest.param(
            [[story(8), titles()], [story(9), story(8, tune=1), titles(22, skip=8)], [story(15), titles()]],
            8,
            38,
            id="the nearest sibling talks over it",
        ),
    ],
)
def test_the_theme_is_told_from_what_lies_around_it(series, openings, start, end):
    assert_covers(scan_intro(*series(*openings)).segments, start, end)


@pytest.mark.parametrize(
    "openings",
    [
        pytest.param([[titles(9, 7)]] * 3, id="a studio sting"),
        pytest.param([[story(at), Piece(30, picture=3)] for at in (5, 20)], id="silence"),
        pytest.param([[RECAP], [story(30), RECAP], [RECAP]], id="a recap"),
        pytest.param([[story(at), story(24, tune=4, words=5, picture=5)] for at in (0, 30)], id="a scored recap"),
        pytest.param([[story(at), story(40, tune=4)] for at in (5, 20, 12)], id="score under other dialogue"),
        pytest.param([[story(at), Piece(20, 4)] for at in (5, 20, 12)], id="a cue under other scenes"),
        pytest.param([[story(at), titles(150, 4), story(70)] for at in (5, 20)], id="minutes in common"),
        pytest.param([[story(at), titles(40)] for at in (110, 120)], id="an ending song"),
    ],
)
def test_nothing_is_learnt_from(series, openings):
    found = scan_intro(*series(*openings))
    assert (found.segments, found.learnt) == ((), ())
    assert found.note


def test_a_second_copy_of_the_episode_teaches_nothing(tmp_path, series):
    pieces = [story(10), Piece(25, 4), story(20), titles(), story(150)]
    own, copy = (write(tmp_path / name, pieces, seed=1) for name in ("a.mkv", "b.mkv"))
    found = scan_intro(own, copy)
    assert (found.outcome, found.learnt) == (Outcome.UNSURE, ())
    assert_covers(scan_intro(own, copy, *series([story(5), titles()])).segments, 55, 85)


def test_siblings_that_cannot_be_read_are_passed_over(tmp_path, series):
    own, other = series([story(12), titles()], [story(31), titles()])
    broken = tmp_path / "broken.mkv"
    broken.write_bytes(b"no video" * 999)
    assert scan_intro(own, broken, tmp_path / "gone.mkv").outcome is Outcome.UNSURE
    assert_covers(scan_intro(own, broken, tmp_path / "gone.mkv", other).segments, 12, 42)


def test_a_series_without_intros_gets_only_a_glance(series):
    paths = series(*[[Piece(900)]] * 3)
    found = scan_intro(*paths, sibling_results=(SiblingResult(960, ()),) * 3)
    assert found.outcome is Outcome.NOTHING_FOUND
    assert found.cost.sibling_bytes[1] == 0
    assert found.cost.bytes_read < paths[0].stat().st_size / 3


def ending_song(path, *siblings, themes=(), learn_at=None):
    """The finding, and the bytes read for it."""
    budget = Budget(10**9)
    with ExitStack() as stack:
        sources = [stack.enter_context(Source(Location(str(file)), budget)) for file in (path, *siblings)]
        own, *others = (stack.enter_context(Media(source)) for source in sources)
        before = budget.remaining
        request = ScanRequest(Location(str(path)), ItemKind.EPISODE, themes=themes)
        finding = find_ending_song(own, request, [lambda other=other: other for other in others], learn_at)
        return finding, before - budget.remaining


def test_an_ending_song_is_learnt_only_on_request_and_then_found_alone(tmp_path):
    first = write(tmp_path / "a.mkv", [story(100), Piece(40, 3), story(15)])
    second = write(tmp_path / "b.mkv", [story(120), Piece(40, 3), story(40)])
    unasked, cost = ending_song(first, second)
    assert (unasked.segment, cost) == (None, 0)

    learnt, _ = ending_song(first, second, learn_at=125)
    assert_covers([learnt.segment], 100, 140)
    assert [theme.type for theme in learnt.learnt] == [SegmentType.CREDITS]
    assert_covers([ending_song(second, themes=learnt.learnt)[0].segment], 120, 160)
    assert scan_intro(second, themes=learnt.learnt).segments == ()
