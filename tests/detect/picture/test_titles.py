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
