"""Both ends of an intro follow the pictures that episodes share."""

import numpy as np
import pytest
from PIL import Image

from sidecar.detect.agreement import Agreement
from sidecar.detect.picture.thumbnails import compare_pictures
from tests.detect.intro_clips import Piece, assert_covers, learn_from, scan_intro, series, story, titles

# What follows the cold open, and where in that the intro lies.
CASES = {
    "music runs on under the first shot": ([titles(), Piece(10, 1, skip=30)], 0, 30),
    "music starts under the last shot": ([Piece(10, 1), titles(skip=10)], 10, 40),
    "music runs on for longer than the titles": ([titles(16), Piece(32, 1, skip=16)], 0, 16),
    "a place card follows, to the same sound": ([titles(), Piece(5, 4, card=True)], 0, 30),
    "a scene lies between two titles": ([titles(20), Piece(16, 1, skip=20), titles(4, skip=36)], 0, 20),
    "a gag lies within the titles": ([titles(16), Piece(12, 1, skip=16), titles(12, skip=28)], 0, 40),
    "titles open in silence": ([Piece(4, picture=2), titles()], 0, 34),
    "titles close in silence": ([titles(), Piece(6, picture=2)], 0, 36),
    "titles fall silent for a while": ([titles(12), Piece(5, picture=2), titles(13, skip=12)], 0, 30),
    "a silent scene comes first": ([Piece(4), titles()], 4, 34),
    "this week's voice-over comes first": ([story(4, picture=2), titles()], 4, 34),
}


@pytest.mark.parametrize("case", CASES)
def test_in_the_episodes_that_teach_and_in_later_ones(case):
    pieces, start, end = CASES[case]
    cold_opens = 8, 13, 4
    paths = series(*([story(at), *pieces] for at in cold_opens))
    themes = learn_from(*paths[:2]).themes
    for path, at in zip(paths, cold_opens, strict=True):
        assert_covers(scan_intro(path, themes).segments, at + start, at + end)


def with_place_card(at, place, shot=0):
    return [story(at), titles(), Piece(shot, 1, skip=30), Piece(5, 1, skip=30 + shot, card=True, lettering=place)]


PLACES = {
    "other names": ("Milan 1961", "Salem 1981", "Sidon 1931"),
    "one other digit": ("Milan 1961", "Milan 1981", "Milan 1931"),
    "only the third differs": ("Milan 1961", "Milan 1961", "Milan 1981"),
}


@pytest.mark.parametrize(("case", "shot"), [*((case, 0) for case in PLACES), ("other names", 4)])
def test_a_card_with_the_weeks_own_words_is_no_part_of_the_titles(case, shot):
    cold_opens = 8, 13, 4
    paths = series(*(with_place_card(at, place, shot) for at, place in zip(cold_opens, PLACES[case], strict=True)))
    themes = learn_from(*paths).themes
    found = [scan_intro(path, themes).segments for path in paths]
    for segments, at in zip(found, cold_opens, strict=True):
        assert_covers(segments, at, at + 30)


def test_a_card_that_says_the_same_belongs_to_the_titles_until_an_episode_has_other_words():
    first, second, third = series(*map(with_place_card, (8, 13, 4), PLACES["only the third differs"]))
    themes = learn_from(first, second).themes
    assert_covers(scan_intro(second, themes).segments, 13, 48)
    assert_covers(segments := scan_intro(third, themes).segments, 4, 34)
    assert "left out, because its card has words" in segments[0].evidence


def test_a_release_that_keeps_its_black_bars():
    scene = Image.fromarray(np.random.default_rng(1).integers(40, 220, (9, 16), np.uint8))
    cropped, boxed = np.asarray(scene.resize((64, 36))), np.pad(scene.resize((64, 26)), ((5, 5), (0, 0)))
    assert compare_pictures(cropped, [boxed]) is compare_pictures(boxed, [cropped]) is Agreement.SAME


def test_black_bars_make_no_likeness_and_a_channel_logo_no_difference():
    one, other = np.random.default_rng(1).integers(120, 200, (2, 36, 64), np.uint8)
    for picture in (one, other):
        picture[:5] = picture[-5:] = 0
    with_logo = one.copy()
    with_logo[6:9, 54:60] = 235
    assert compare_pictures(one, [other]) is Agreement.DIFFERENT
    assert compare_pictures(one, [other, with_logo]) is Agreement.SAME
