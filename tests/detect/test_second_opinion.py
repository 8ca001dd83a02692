"""Talk inside another provider's marker, where ours leaves it out."""

import pytest

from sidecar.demo.parts import credit_cards, story
from sidecar.model import SegmentType, Status
from tests.detect.credit_clips import PICTURE, Subtitles, assert_spans, clip, detect, dubbed, spoken

CREDITS = SegmentType.CREDITS
WITH_A_SCENE = [story(20), credit_cards(30), story(20)]


def told_of(path, *theirs):
    return detect(path, theirs=((CREDITS, theirs),))


def seconds(detection):
    return sum(end - start for start, end in detection.of(CREDITS).talk)


def test_a_scene_that_only_their_marker_covers_is_heard():
    detection = told_of(dubbed(clip(WITH_A_SCENE), talk=[(0, 18), (54, 66)]), (20, 70))
    assert_spans(detection, (20, 50))
    assert seconds(detection) > 6
    assert all(52 < start < end < 68 for start, end in detection.of(CREDITS).talk)


@pytest.mark.parametrize(("talk", "theirs"), [([(0, 18)], (20, 70)), ([(0, 18), (54, 66)], (16, 52))])
def test_a_difference_without_talk_or_of_a_few_seconds_is_not_reported(talk, theirs):
    assert seconds(told_of(dubbed(clip(WITH_A_SCENE), talk=talk), theirs)) == 0


@pytest.mark.parametrize(("text", "is_talk"), [("We should have turned back.", True), ("♪ La la la ♪", False)])
def test_spoken_subtitles_count_and_lyrics_do_not(text, is_talk):
    lines = spoken(0, 18) + spoken(52, 77, text)
    path = dubbed(clip([*WITH_A_SCENE[:2], story(30)]), tracks=[Subtitles(lines)])
    assert (seconds(told_of(path, (20, 80))) > 6) is is_talk


def test_nothing_is_claimed_where_our_own_search_is_unsure():
    path = dubbed(clip([story(20), credit_cards(30, background=PICTURE)]), talk=[(0, 50)])
    detection = told_of(path, (20, 50))
    assert (detection.of(CREDITS).status, seconds(detection)) == (Status.UNSURE, 0)


def test_a_marker_that_agrees_costs_no_byte():
    path = dubbed(clip(WITH_A_SCENE), talk=[(0, 18)])
    assert told_of(path, (19, 51)).cost == detect(path).cost
