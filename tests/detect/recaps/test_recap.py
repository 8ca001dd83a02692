"""Recaps without chapters: from subtitles, from what a season shares, and from one taught marker."""

import pytest

from sidecar.media.container import Chapter, Media
from sidecar.model import Learning, SegmentType, Status
from tests.detect.recaps.episodes import BLACK, TITLES, Bit, episode, learnt, lines_of, scene

RECAP = SegmentType.RECAP
BODY = lines_of("body", 24)
QUOTES = tuple(BODY[number] for number in (2, 3, 9, 10, 15, 16, 21, 22))
ANNOUNCED = scene(2.5, lines=("Previously on Lighthouse...",))
CARD = Bit(3, tune=5, card="PREVIOUSLY ON LIGHTHOUSE")


def pilot(track=False):
    return episode("pilot", scene(10), TITLES, scene(60, lines=BODY), track=track)


def second(*opening, track=False):
    return episode("second", *opening, TITLES, scene(15), track=track)


def season(opening, *after, lengths=(12, 17, 22)):
    """A first episode with no recap, and then one for each length. `opening` gives the bits of a recap."""
    later = (episode(f"e{seconds}", *opening(seconds), *after, TITLES, scene(5)) for seconds in lengths)
    return [episode("first", scene(10), TITLES, scene(5)), *later]


def over_music(first):
    return lambda seconds: (first, scene(seconds, tune=5, skip=3))


def test_a_track_gives_a_recap_that_ends_at_black_before_the_cold_open():
    own = second(ANNOUNCED, scene(20, lines=QUOTES), BLACK, scene(15), track=True)
    [found] = own.search(RECAP, pilot(track=True)).segments
    assert (found.start, round(found.end)) in ((0, 23), (0, 24))
    assert "8 of its lines were spoken in earlier episodes" in found.evidence


def test_with_no_break_it_ends_at_the_last_quote_and_a_later_echo_adds_nothing(tmp_path):
    cold_open = scene(15, lines=(*lines_of("new", 4), BODY[5], *lines_of("newer", 1)))
    own = second(ANNOUNCED, scene(20, lines=QUOTES), cold_open).with_file(tmp_path)
    assert own.spans(RECAP, pilot().with_file(tmp_path)) == [(0, 22)]


def test_many_quotes_from_many_scenes_need_no_announcement(tmp_path):
    own = second(scene(20, lines=QUOTES)).with_file(tmp_path)
    assert own.spans(RECAP, pilot().with_file(tmp_path)) == [(0, 20)]


@pytest.mark.parametrize(
    "lines",
    [BODY[16:], ("Previously, I worked on the boats.", *lines_of("new", 4), BODY[2], *lines_of("newer", 2))],
    ids=["the last scene goes on", "one quote"],
)
def test_a_cold_open_is_no_recap(tmp_path, lines):
    own = second(scene(20, lines=lines)).with_file(tmp_path)
    assert own.search(RECAP, pilot().with_file(tmp_path)).of(RECAP).status is Status.ABSENT


def test_the_titles_alone_do_not_end_an_announced_recap():
    result = second(ANNOUNCED, scene(35), BLACK, track=True).search(RECAP).of(RECAP)
    assert (result.status, result.segments) == (Status.UNSURE, ())
    assert "nothing shows where it ends" in result.note


def test_a_file_that_was_timed_for_a_cut_with_a_recap_gives_none(tmp_path):
    with_recap = second(ANNOUNCED, scene(20, lines=QUOTES), BLACK, scene(15))
    own = episode("without", scene(15), TITLES, scene(60)).with_file(tmp_path, with_recap.cues)
    assert own.search(RECAP, pilot().with_file(tmp_path)).of(RECAP).status is Status.ABSENT


def test_with_the_earlier_episode_gone_black_does_not_end_it_since_that_may_lie_in_the_cold_open(tmp_path):
    gone = pilot().with_file(tmp_path)
    for file in tmp_path.iterdir():
        file.unlink()
    own = second(ANNOUNCED, scene(20), BLACK, scene(15), track=True)
    result = own.search(RECAP, gone).of(RECAP)
    assert (result.status, result.segments, result.provisional) == (Status.UNSURE, (), ())


def test_a_recap_may_follow_a_scene():
    own = second(scene(20), ANNOUNCED, scene(20, lines=QUOTES), BLACK, scene(5), track=True)
    assert own.spans(RECAP, pilot(track=True)) == [pytest.approx((20, 43), abs=1)]


def test_subtitles_shorten_a_chapter_that_holds_the_cold_open_too(monkeypatch):
    monkeypatch.setattr(Media, "chapters", lambda _: [Chapter("Recap", 0, 30)])
    own = second(scene(20, lines=QUOTES), scene(10), track=True)
    assert own.spans(RECAP, pilot(track=True)) == [(0, 20)]


def test_a_card_and_the_seasons_music_find_recaps_of_any_length():
    episodes = season(over_music(CARD))
    themes = learnt(RECAP, *episodes).themes
    assert [one.spans(RECAP, themes=themes) for one in episodes] == [[], [(0, 15)], [(0, 20)], [(0, 25)]]
    assert learnt(RECAP, *episodes, themes=themes).status is Learning.NONE_SHARED


def test_the_marker_stops_with_the_music_where_a_cold_open_follows():
    episodes = season(over_music(CARD), scene(10))
    themes = learnt(RECAP, *episodes).themes
    ends = [one.search(RECAP, themes=themes).segments[0].end for one in episodes[1:]]
    assert ends == pytest.approx([15, 20, 20], abs=0.8)


def test_a_closing_sting_ends_a_recap_that_has_no_shared_music():
    episodes = season(lambda seconds: (CARD, scene(seconds), Bit(2, tune=6)), scene(12))
    themes = learnt(RECAP, *episodes).themes
    ends = [one.search(RECAP, themes=themes).segments[0].end for one in episodes[1:]]
    assert ends == pytest.approx([17, 22, 27], abs=0.8)


def test_a_sting_announces_a_recap_only_if_the_first_episode_lacks_it():
    episodes = season(over_music(Bit(3, tune=5, picture=5)))
    assert episodes[1].spans(RECAP, themes=learnt(RECAP, *episodes).themes) == [(0, 15)]
    monologue = episode("monologue", Bit(3, tune=5, picture=5), scene(14, tune=5, skip=3), TITLES)
    assert learnt(RECAP, monologue, *episodes[1:]).status is Learning.NONE_SHARED


def test_a_logo_before_the_cold_open_is_no_recap():
    episodes = season(lambda seconds: (Bit(4, tune=7, card="BLUE HERON"), scene(seconds), BLACK))
    assert learnt(RECAP, *episodes).status is Learning.NONE_SHARED


def test_one_taught_recap_finds_the_others():
    episodes = season(lambda seconds: (scene(seconds, tune=5),))
    assert not learnt(RECAP, *episodes).themes
    themes = learnt(RECAP, episodes[2], taught=(0, 17)).themes
    assert [one.spans(RECAP, themes=themes) for one in episodes] == [[], [(0, 12)], [(0, 17)], [(0, 22)]]


def test_a_recap_cannot_be_taught_from_the_middle_of_an_episode():
    result = learnt(RECAP, pilot(), taught=(70, 90))
    assert (result.themes, "at the start" in result.note) == ((), True)
