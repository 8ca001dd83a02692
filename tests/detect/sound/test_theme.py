"""Themes in storage."""

import zlib

import numpy as np
import pytest

from sidecar.detect.arrays import pack_arrays, unpack_arrays
from sidecar.detect.sound.theme import KnownTheme
from sidecar.model import Theme
from tests.detect.intro_clips import INTRO, assert_covers, episode, scan_intro, story, titles, usual_themes

USUAL = [story(21), titles(40), story(70)]


def test_a_stored_theme_is_small_and_survives_storage():
    [stored] = usual_themes()
    theme = KnownTheme.unpack(stored.fingerprint)
    assert len(stored.fingerprint) < 2000 * theme.seconds
    assert (theme.language, len(theme.heard), theme.taught) == ("eng", 2, False)
    again = KnownTheme.unpack(theme.pack())
    assert np.array_equal(again.levels, theme.levels)
    assert np.array_equal(list(again.pictures.values()), list(theme.pictures.values()))
    assert (again.heard, list(again.pictures)) == (theme.heard, list(theme.pictures))


def test_format_1_stays_readable():
    stored = bytes.fromhex(
        "016a706e78daedc1091640200005c0ee7fcb286953b4d022ddc3fb33e41b6f6fb53c77"
        "4e315ca77787355ac95d6c9cad0b25000000f03b13ce2a1d11"
    )
    theme = KnownTheme.unpack(stored)
    assert (theme.language, theme.seconds) == ("jpn", 4.0)
    assert np.array_equal(theme.levels, np.tile(np.arange(32) * -1.5, (64, 1)))


def test_a_theme_in_format_1_is_found_by_its_sound_where_lettering_vouches_for_the_picture():
    steps = np.round(KnownTheme.unpack(usual_themes()[0].fingerprint).levels / 1.5).astype(np.int8)
    stored = b"\x01eng" + zlib.compress(np.diff(steps, axis=0, prepend=np.int8(0)).tobytes())
    path = episode("e.mkv", [story(21), titles(40, lettering="HARBOUR"), story(70)])
    assert_covers(scan_intro(path, (Theme(INTRO, stored),)).segments, 21, 61)


@pytest.mark.parametrize(
    ("version", "teachers", "taught", "ends_on_a_card", "is_kept"),
    [(2, 3, False, False, True), (2, 3, False, True, False), (3, 2, False, False, False), (3, 1, True, False, True)],
)
def test_an_earlier_format_is_learnt_again_if_story_may_have_joined_it(
    version, teachers, taught, ends_on_a_card, is_kept
):
    arrays = unpack_arrays(usual_themes()[0].fingerprint[4:])
    arrays |= {"hashes": np.array(list("abc"[:teachers])), "spans": np.ones((teachers, 2)), "taught": np.array(taught)}
    if ends_on_a_card:
        arrays["pictures"][-1] = 16
    stored = bytes([version]) + b"eng" + pack_arrays(arrays)
    found = scan_intro(episode("e.mkv", USUAL), (Theme(INTRO, stored),)).of(INTRO)
    assert found.wants_theme != is_kept
    if is_kept:
        assert_covers(found.segments, 21, 61)


def test_damaged_themes_and_later_formats_are_passed_over():
    good = usual_themes()[0].fingerprint
    flipped = good[:99] + bytes([good[99] ^ 1]) + good[100:]
    bad = tuple(Theme(INTRO, stored) for stored in (b"", b"\1\2\3\4", good[:50], flipped, b"\5" + good[1:]))
    path = episode("e.mkv", USUAL)
    assert scan_intro(path, bad).segments == ()
    assert_covers(scan_intro(path, bad + usual_themes()).segments, 21, 61)
