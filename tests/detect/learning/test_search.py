"""Learning a theme from neighbouring episodes."""

import zlib
from fractions import Fraction

import numpy as np
import pytest

from sidecar.detect.sound.theme import KnownTheme
from sidecar.model import Learning, Theme
from tests.detect.intro_clips import (
    INTRO,
    Piece,
    Track,
    assert_covers,
    episode,
    intro_after_learning,
    learn_from,
    scan_intro,
    series,
    story,
    titles,
)

RECAP = story(24, words=9, picture=5)
ADVERT = story(30, tune=4, words=5, picture=5)
FOOTAGE = Piece(20, 6, picture=6)  # a wordless scene that the next episode shows again


def roll(seconds=32, **more):
    """The end of the programme before, in a recording that began early."""
    return Piece(seconds, 8, skip=32 - seconds, card=True, **more)


def test_two_episodes_teach_the_theme_and_reading_stops_there():
    paths = series([story(12), titles(), Piece(500)], [story(31), titles(), Piece(500)])
    learnt = learn_from(*paths)
    assert (learnt.status, [theme.type for theme in learnt.themes]) == (Learning.LEARNT, [INTRO])
    assert learnt.cost.bytes_read < paths[0].stat().st_size / 2
    for path, start in zip(paths, (12, 31), strict=True):
        found = scan_intro(path, learnt.themes)
        assert_covers(found.segments, start, start + 30)
        assert found.cost.bytes_read < path.stat().st_size / 4  # the theme says where it was heard


def test_long_cold_opens_in_both():
    paths = series([Piece(880), titles(), Piece(40)], [Piece(640), titles(), Piece(40)])
    assert_covers(intro_after_learning(*paths), 880, 910)


def test_subtitles_lead_to_titles_after_twenty_minutes(without_keyframe_leads):
    acts = ([Piece(at, lines="Hush."), titles(), Piece(120, lines="Hush.")] for at in (1200, 1230))
    assert_covers(intro_after_learning(*series(*acts, subtitled=True)), 1200, 1230)


def test_a_theme_that_changes_is_learnt_beside_the_old_one():
    old, older, new, newer = series(
        *([story(at), titles(tune=tune)] for at, tune in ((5, 1), (20, 1), (14, 2), (0, 2)))
    )
    themes = learn_from(old, older).themes
    assert learn_from(new, older, themes=themes).status is Learning.UNSETTLED
    [theme] = learn_from(new, older, newer, themes=themes).themes
    assert_covers(scan_intro(new, (theme, *themes)).segments, 14, 44)
    assert_covers(scan_intro(old, (theme, *themes)).segments, 5, 35)


def test_the_theme_is_the_same_whichever_episode_asks():
    paths = series(*([story(at), titles()] for at in (8, 13, 4)))
    learnt = {learn_from(path, *paths[:n], *paths[n + 1 :], place=n).themes for n, path in enumerate(paths)}
    assert [len(themes) for themes in learnt] == [1]


def test_of_two_themes_in_a_group_each_episode_learns_its_own():
    old, older, new, newer = series(
        *([story(at), titles(tune=tune)] for at, tune in ((5, 1), (20, 1), (14, 2), (0, 2)))
    )
    assert_covers(scan_intro(new, learn_from(new, old, older, newer, place=2).themes).segments, 14, 44)
    assert_covers(intro_after_learning(old, older, new, newer), 5, 35)


def test_a_sibling_at_another_speed():
    own = episode("a.mkv", [story(12), titles(), story(60)])
    other = episode("b.mkv", [story(25), titles(), story(60)], tempo=Fraction(25, 24))
    assert_covers(intro_after_learning(own, other), 12, 42)


def test_the_language_that_both_have_is_used():
    pieces, dubbed = [story(12), titles(), story(60)], [story(12), titles(tune=9), story(60)]
    tracks = [Track(dubbed, {"language": "ger"}), Track(pieces, {"language": "jpn"})]
    own, other = episode("a.mkv", pieces, tracks=tracks), episode("b.mkv", pieces, tracks=tracks[1:])
    assert_covers(intro_after_learning(own, other), 12, 42)


def test_a_dub_that_reads_out_the_titles_gives_way_to_the_clean_track():
    def dubbed(at, voice):
        clean = [story(at), titles(), story(60)]
        over = [story(at), titles(voice), story(6, tune=1, skip=voice), titles(24 - voice, skip=voice + 6), story(60)]
        tracks = [Track(over, {"language": "hun"}), Track(clean, {"language": "eng"})]
        return episode(f"{at}.mkv", clean, tracks=tracks)

    paths = [dubbed(8, 3), dubbed(13, 5), dubbed(4, 12)]
    themes = learn_from(*paths[:2]).themes
    for path, at in zip(paths, (8, 13, 4), strict=True):
        assert_covers(scan_intro(path, themes).segments, at, at + 30)


def test_the_longest_opening_is_learnt_and_those_cut_down_from_it_are_found(without_keyframe_leads):
    openings = [titles(80)], [titles(12), titles(8, skip=72)], [titles(40), titles(8, skip=72)], [titles(80)]
    paths = series(*([story(5 * n), *pieces, Piece(150)] for n, pieces in enumerate(openings, 1)))
    themes = learn_from(*paths).themes
    for n, (path, seconds) in enumerate(zip(paths, (80, 20, 48, 80), strict=True), 1):
        assert_covers(scan_intro(path, themes).segments, 5 * n, 5 * n + seconds)


def test_a_voice_in_the_titles_stays_if_a_cut_down_opening_has_it_too():
    voice = titles(8, talk=True, words=3)
    whole, short = [voice, titles(40, skip=8)], [voice, titles(12, skip=8)]
    paths = series([story(8), *whole], [story(13), *whole], [story(4), *short])
    assert_covers(intro_after_learning(*paths), 8, 56)


THEMES = {
    "a theme that loops": ([[story(at), titles(36, loop=6)] for at in (8, 13)], 8, 44),
    "the same recap before it": ([[RECAP, titles()]] * 2, 24, 54),
    "long studio logos": ([[titles(18, 7), story(at), titles()] for at in (20, 33)], 38, 68),
    "a stock cue": ([[story(at), Piece(20, 7), story(15), titles()] for at in (5, 14)], 40, 70),
    "footage": ([[story(20), FOOTAGE, story(14), titles()], [FOOTAGE, story(9), titles()]], 54, 84),
    "no lettering, in three episodes": ([[story(at), titles(name=False)] for at in (8, 13, 4)], 8, 38),
    "new pictures each week": ([[story(at), Piece(40, 1, lettering="HARBOUR")] for at in (8, 13, 4)], 8, 48),
    "a narrator": ([[story(at), titles(10, talk=True, words=3), titles(20, skip=10)] for at in (8, 13, 4)], 8, 38),
    "the nearest sibling talks over it": (
        [[story(8), titles()], [story(9), story(8, tune=1), titles(22, skip=8)], [story(15), titles()]],
        8,
        38,
    ),
    "this week's words in the middle": (
        [[story(at), titles(20), story(5, tune=1, skip=20, picture=1), titles(9, skip=25)] for at in (8, 13)],
        8,
        28,
    ),
    "the same advert before it": ([[story(at), ADVERT, story(at), titles(20)] for at in (8, 13, 4)], 46, 66),
    "the same roll before it": ([[roll(picture=8), story(at), titles(20)] for at in (8, 13)], 40, 60),
    "5 s, in three episodes": ([[story(at), titles(5)] for at in (8, 13, 4)], 8, 13),
    "3 minutes, in three episodes": ([[story(at), titles(180), Piece(150)] for at in (8, 13, 4)], 8, 188),
    "12 s that open every file": ([[titles(12), story(at)] for at in (8, 13, 4)], 0, 12),
    "8 s, between chapters": (
        [
            [story(at, chapter="1"), titles(8, lettering="HARBOUR", chapter="2"), story(9, chapter="3")]
            for at in (12, 5)
        ],
        12,
        20,
    ),
}
NO_THEMES = {
    "a studio sting": [[titles(9, 7)]] * 3,
    "silence": [[story(at), Piece(30, picture=3)] for at in (5, 10)],
    "a recap": [[RECAP], [story(9), RECAP], [RECAP]],
    "a scored recap": [[story(at), story(24, tune=4, words=5, picture=5)] for at in (0, 9)],
    "score under other dialogue": [[story(at), story(40, tune=4)] for at in (5, 12, 8)],
    "a cue under other scenes": [[story(at), Piece(20, 4)] for at in (5, 12, 8)],
    "a long cue under each week's scene": [[story(at), Piece(40, 4)] for at in (5, 12, 8)],
    "a scene in two episodes": [[story(5), titles(name=False)], [story(12), titles(name=False)], [story(8)]],
    "minutes in common": [[story(at), titles(150, 4), Piece(70)] for at in (5, 10)],
    "an ending song": [[Piece(at), titles(40)] for at in (110, 120)],
    "5 s, in two episodes": [[story(at), titles(5)] for at in (8, 13)],
    "an advert": [[story(at), ADVERT] for at in (8, 13, 4)],
    "a roll with new names": [[roll()]] * 3,
    "a roll that recordings cut off": [[roll(seconds, picture=8)] for seconds in (32, 20, 26)],
}


@pytest.mark.parametrize("case", THEMES)
def test_the_theme_is_told_from_what_lies_around_it(case):
    openings, start, end = THEMES[case]
    assert_covers(intro_after_learning(*series(*openings)), start, end)


@pytest.mark.parametrize("case", NO_THEMES)
def test_nothing_is_learnt_from(case):
    result = learn_from(*series(*NO_THEMES[case]))
    assert result.themes == ()
    assert result.note


def test_a_second_copy_of_the_episode_teaches_nothing():
    pieces = [story(10), Piece(25, 4), story(20), titles(), story(60), Piece(90)]
    own, copy = (episode(name, pieces, seed=1) for name in ("a.mkv", "b.mkv"))
    result = learn_from(own, copy)
    assert (result.status, result.themes) == (Learning.UNSETTLED, ())
    assert_covers(intro_after_learning(own, copy, *series([story(5), titles()])), 55, 85)


def test_a_pilot_without_titles_does_not_condemn_its_season():
    pilot, second, third = series([], [story(27), titles()], [story(15), titles()])
    assert learn_from(pilot, second).status is Learning.UNSETTLED
    themes = learn_from(pilot, second, third).themes
    assert scan_intro(pilot, themes).segments == ()
    assert_covers(scan_intro(second, themes).segments, 27, 57)


def test_three_episodes_that_share_nothing_settle_it_and_subtitles_make_that_cheap():
    openings = [[story(at), Piece(20, tune=at), Piece(200, lines="Hush.")] for at in (8, 13, 4)]
    bare, subtitled = (learn_from(*series(*openings, subtitled=subtitled)) for subtitled in (False, True))
    assert (bare.status, subtitled.status) == (Learning.NONE_SHARED, Learning.NONE_SHARED)
    assert subtitled.cost.bytes_read < bare.cost.bytes_read / 3


def test_an_admins_marks_become_the_theme_without_a_sibling():
    marked, other, new_pictures = series([story(8), titles()], [story(27), titles()], [story(15), Piece(30, 1)])
    taught = learn_from(marked, other, taught=(7, 39))  # a little generous at both ends
    assert (taught.status, taught.cost.sibling_bytes) == (Learning.LEARNT, (0,))
    assert_covers(scan_intro(other, taught.themes).segments, 27, 57)
    assert scan_intro(new_pictures, taught.themes).segments == ()


def test_what_an_admin_taught_corrects_what_was_learnt():
    marked, other = series([story(8), titles()], [story(27), titles()])
    themes = learn_from(marked, taught=(8, 24)).themes + learn_from(marked, other).themes
    assert_covers(scan_intro(other, themes).segments, 27, 43)


@pytest.mark.parametrize(("marks", "why"), [((5, 6), "5 s"), ((0, 400), "3 minutes"), ((100, 130), "silent")])
def test_marks_that_can_be_no_theme(marks, why):
    [path] = series([story(12), titles(), Piece(500)])
    result = learn_from(path, taught=marks)
    assert result.status is Learning.UNSETTLED
    assert why in result.note


def test_a_theme_in_the_first_format_is_learnt_again_with_its_pictures():
    paths = series(*([story(at), titles()] for at in (5, 20)))
    [learnt] = learn_from(*paths).themes
    steps = np.round(KnownTheme.unpack(learnt.fingerprint).levels / 1.5).astype(np.int8)
    old = (Theme(INTRO, b"\x01\0\0\0" + zlib.compress(np.diff(steps, axis=0, prepend=np.int8(0)).tobytes())),)
    found = scan_intro(paths[0], old)
    assert found.of(INTRO).wants_theme
    [new] = learn_from(*paths, themes=old).themes
    assert not scan_intro(paths[0], (new, *old)).of(INTRO).wants_theme
