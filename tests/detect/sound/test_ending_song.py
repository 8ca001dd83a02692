"""Endings that episodes share: with their pictures they are credits, and a song alone vouches only for the sound."""

from dataclasses import replace

import pytest

from sidecar.model import Learning, SegmentType, Status
from tests.detect.credit_clips import detect
from tests.detect.intro_clips import Piece, assert_covers, episode, learn_from, scan_intro, story

CREDITS = SegmentType.CREDITS
ENDING = Piece(40, 3, picture=3)


def season(*ending, count=3, after=15):
    return [episode(f"e{at}.mkv", [Piece(at), *ending, story(after)]) for at in (160, 180, 151)[:count]]


def test_the_same_pictures_and_music_that_close_three_episodes_are_credits():
    paths = season(ENDING)
    [unknown] = detect(paths[0]).types
    assert (unknown.status, unknown.wants_theme) == (Status.ABSENT, True)
    themes = learn_from(*paths, kind=CREDITS).themes
    for path, start in zip(paths, (160, 180, 151), strict=True):
        assert_covers(detect(path, themes=themes).segments, start, start + 40)
    assert scan_intro(paths[1], themes).segments == ()


@pytest.mark.parametrize(
    "paths",
    [lambda: season(ENDING, count=2), lambda: season(Piece(40, 3)), lambda: season(ENDING, Piece(85))],
    ids=["two episodes", "other pictures", "long before the end"],
)
def test_these_are_no_ending(paths):
    assert detect(paths()[0], themes=learn_from(*paths(), kind=CREDITS).themes).segments == ()


def test_a_song_alone_makes_no_credits():
    paths = season(Piece(40, 3), count=2)
    themes = learn_from(*paths, kind=CREDITS, near=185).themes
    assert [theme.type for theme in themes] == [CREDITS]
    assert detect(paths[0], themes=themes).segments == ()


@pytest.mark.parametrize("taught", [None, (160, 200)], ids=["learnt", "taught"])
def test_a_finales_lines_over_the_usual_ending_stay(taught):
    themes = learn_from(*season(ENDING), kind=CREDITS, taught=taught).themes
    lines = replace(ENDING, seconds=4, skip=18, talk=True)
    finale = episode(
        "finale.mkv", [Piece(160), replace(ENDING, seconds=18), lines, replace(ENDING, seconds=18, skip=22)]
    )
    segments = detect(finale, themes=themes).segments
    assert segments
    assert all(segment.end <= 178.5 or segment.start >= 181.5 for segment in segments)


def test_three_episodes_that_end_on_their_own_music_settle_it():
    paths = [episode(f"e{tune}.mkv", [Piece(160), Piece(40, tune)]) for tune in (3, 4, 5)]
    assert learn_from(*paths, kind=CREDITS, near=180).status is Learning.NONE_SHARED
