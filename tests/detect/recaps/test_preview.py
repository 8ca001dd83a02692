"""Previews without chapters, and the scenes that must not be taken for one."""

import pytest

from sidecar.model import Learning, SegmentType
from tests.detect.recaps.episodes import BLACK, CREDITS, REST, Bit, episode, learnt, scene

PREVIEW = SegmentType.PREVIEW
ANNOUNCED = scene(2.5, lines=("Next time on Lighthouse...",))
UNDER_MUSIC = scene(12, tune=5)
NAMES = "The Late Boat", "Supper for Nine", "A Road Home"


def ending(*bits, name="own", track=True):
    return episode(name, scene(30), REST, *bits, track=track)


def season(bits_of):
    return [ending(*bits_of(number), name=f"e{number}", track=False) for number in range(3)]


def closing(words, tune=5, skip=12):
    return Bit(3, tune=tune, skip=skip, card=words)


def found_after_learning(episodes):
    themes = learnt(PREVIEW, *episodes).themes
    return [[(one.start, one.end) for one in own.search(PREVIEW, themes=themes).segments] for own in episodes]


@pytest.mark.parametrize(
    ("bits", "span"),
    [
        ((scene(10), ANNOUNCED, scene(12.5), CREDITS), (123, 138)),
        ((CREDITS, scene(15), ANNOUNCED, scene(12.5)), (135, 150)),
        ((CREDITS, ANNOUNCED, scene(12.5), BLACK, BLACK, scene(10)), (123, 138)),
    ],
    ids=["before the credits", "after a scene", "before a scene"],
)
def test_a_subtitle_announces_it(bits, span):
    assert ending(*bits).spans(PREVIEW) == [span]


@pytest.mark.parametrize(
    ("after", "spans"), [((BLACK, scene(15)), [(120, 135)]), ((scene(30),), [])], ids=["after black", "with no break"]
)
def test_a_scene_after_a_preview_that_a_card_announces_stays(after, spans):
    own = ending(CREDITS, Bit(2, card="NEXT TIME ON LIGHTHOUSE"), scene(12), *after, track=False)
    assert own.spans(PREVIEW) == [pytest.approx(span, abs=1) for span in spans]


@pytest.mark.parametrize("words", ["Next time...", "Next time, bring a boat."])
def test_a_last_scene_may_speak_of_next_time(words):
    assert ending(CREDITS, scene(2.5, lines=(words,)), scene(12.5)).spans(PREVIEW) == []


@pytest.mark.parametrize("card", ["NEXT TIME ON LIGHTHOUSE\n{}", "EPISODE TITLE\n{}"])
def test_the_seasons_music_and_closing_card_find_it_after_a_scene(card):
    episodes = season(lambda n: (CREDITS, *[scene(15)] * (n == 1), UNDER_MUSIC, closing(card.format(NAMES[n]))))
    assert found_after_learning(episodes) == [[pytest.approx((135, 150), abs=0.8)]] * 3


def test_a_card_before_the_credits_opens_previews_of_any_length():
    episodes = season(lambda n: (scene(10), Bit(2, card="NEXT WEEK"), scene(10 + 4 * n), CREDITS))
    assert found_after_learning(episodes) == [[pytest.approx((126 - 4 * n, 138), abs=0.3)] for n in range(3)]


@pytest.mark.parametrize(
    "bits",
    [
        (CREDITS, scene(15)),
        (CREDITS, UNDER_MUSIC),
        (CREDITS, scene(12, tune=2, skip=12), closing("BLUE HERON STUDIOS", tune=2, skip=24)),
        (UNDER_MUSIC, closing("Executive Producer\nAnna Marsh"), CREDITS),
    ],
    ids=["a scene", "the same music", "the song runs on to a logo", "the last scene's music"],
)
def test_a_weekly_scene_is_no_preview(bits):
    assert learnt(PREVIEW, *season(lambda _: bits)).status is Learning.NONE_SHARED


def test_one_taught_preview_finds_the_others():
    episodes = season(lambda n: (scene(10), scene(12 + 4 * n, tune=5), CREDITS))
    themes = learnt(PREVIEW, episodes[1], taught=(122, 138)).themes
    assert [own.spans(PREVIEW, themes=themes) for own in episodes] == [[(126, 138)], [(122, 138)], [(118, 138)]]


def test_taught_credits_are_found_by_their_music_although_they_have_no_lettering():
    first, other = (ending(Bit(20, tune=3), scene(after), name=f"e{after}", track=False) for after in (5, 15))
    assert other.spans(SegmentType.CREDITS) == []
    themes = learnt(SegmentType.CREDITS, first, taught=(125, 145)).themes
    assert other.spans(SegmentType.CREDITS, themes=themes) == [(115, 135)]
