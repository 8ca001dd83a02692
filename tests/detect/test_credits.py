"""The search for credits, and what chapters, siblings and viewers add to it."""

import av
import pytest

from sidecar.demo.parts import Part, black, credit_cards, credits_roll, dark_story, story
from sidecar.demo.video import Encoding
from sidecar.detect.learning import learn
from sidecar.detect.request import LearnRequest, SiblingResult
from sidecar.media.location import Location
from sidecar.model import ItemKind, Outcome, Segment, SegmentType, Status
from tests.detect.credit_clips import (
    CORPUS,
    PICTURE,
    Subtitles,
    assert_spans,
    cards,
    clip,
    detect,
    dubbed,
    needs_corpus,
    spoken,
    written,
)


def test_opening_credits_are_not_the_end():
    assert detect([story(4), credit_cards(12), story(40)]).segments == ()


def test_a_right_chapter_is_evidence():
    detection = detect([story(12, chapter="Story"), credit_cards(12, chapter="End Credits")])
    assert_spans(detection, (12, 24))
    assert detection.segments[0].source == "lettering+chapter"


def test_a_chapter_on_the_dubbing_cards_does_not_hide_the_start():
    assert_spans(detect([story(12, chapter="Story"), credits_roll(12), credit_cards(9, chapter="Credits")]), (12, 33))


def test_a_chapter_that_spans_a_scene_does_not_skip_it():
    parts = [story(20, chapter="Story"), credit_cards(12, chapter="Credits"), story(10), credits_roll(12)]
    assert_spans(detect(parts), (20, 32), (42, 54))


def test_hints_alone_make_no_marker():
    sibling = SiblingResult(30, (Segment(SegmentType.CREDITS, 15, 30, "lettering", 0.9, ""),))
    parts = [story(15, chapter="Story"), dark_story(15, chapter="Credits")]
    detection = detect(parts, sibling_results=(sibling,), stops=(15, 15, 14))
    assert (detection.outcome, detection.segments) == (Outcome.NOTHING_FOUND, ())
    assert "No credits" in detection.note


def test_where_viewers_stopped_takes_the_search_further_back(monkeypatch):
    monkeypatch.setattr("sidecar.detect.credits.LONGEST_SCENE_AFTER", {ItemKind.EPISODE: 10})
    parts = [story(20), credits_roll(12), story(20)]
    assert detect(parts).segments == ()
    assert_spans(detect(parts, stops=(32,)), (20, 32))


def test_lettering_that_proves_too_little_is_unsure():
    detection = detect([story(10), Part("title", 10, lettering=written("To Be Continued"))])
    assert (detection.outcome, detection.segments) == (Outcome.UNSURE, ())
    assert "too little" in detection.note


def test_many_cards_in_a_script_that_is_not_read_are_credits_by_how_they_are_set():
    texts = [
        "\u0e01" * job + "\n" + "\u0e01" * name
        for job, name in zip((4, 6, 8, 5, 7, 9), (9, 7, 5, 11, 9, 7), strict=True)
    ]
    assert_spans(detect([story(10), *cards(texts)]), (10, 34))


def test_a_few_cards_in_a_script_that_is_not_read_are_unsure():
    detection = detect([story(10), *cards(["\u0e01" * count + "\n" + "\u0e01" * 5 for count in (7, 9, 11)])])
    assert (detection.outcome, detection.segments) == (Outcome.UNSURE, ())


@pytest.mark.parametrize("budget", [1000, 140_000, 250_000])
def test_a_spent_budget_interrupts_the_search(budget):
    detection = detect([story(20), credits_roll(30)], byte_budget=budget)
    assert ([result.status for result in detection.types], detection.segments) == ([Status.OUT_OF_BYTES], ())
    assert detection.cost.bytes_read <= budget


def test_the_evidence_says_where_people_talk():
    [segment] = detect(dubbed(clip([story(20), credit_cards(30)]), tracks=[Subtitles(spoken(0, 30))])).segments
    assert "from 20 s to 30 s is left out, because people talk" in segment.evidence


NO_KEYFRAMES = Encoding(audio_codec=None, gop_seconds=40)


def test_cards_between_distant_keyframes_are_found():
    assert_spans(detect([story(42), credit_cards(30), story(12)], NO_KEYFRAMES), (42, 72))


def test_where_decoding_between_distant_keyframes_costs_too_much_credits_are_unsure(monkeypatch):
    monkeypatch.setattr("sidecar.detect.credits.BYTES_BETWEEN_KEYFRAMES", 0)
    detection = detect([story(42), credit_cards(30), story(12)], NO_KEYFRAMES)
    assert detection.outcome is Outcome.UNSURE
    assert "no keyframe shows" in detection.note


def test_cards_whose_repeated_frames_were_dropped_are_whole(tmp_path):
    with av.open(clip([story(20), credit_cards(18), story(4)])) as old, av.open(tmp_path / "a.mkv", "w") as new:
        stream = new.add_stream("libx264", 5, {"preset": "ultrafast", "g": "10"}, width=480, height=270)
        for frame in old.decode(video=0):
            if not 20 < frame.time < 38 or (frame.time - 20) % 3 < 0.1:
                frame.pict_type = av.video.frame.PictureType.NONE
                new.mux(stream.encode(frame))
        new.mux(stream.encode())
    assert_spans(detect(tmp_path / "a.mkv"), (20, 38))


def test_cost_does_not_grow_with_the_story():
    short, long = (detect([black(seconds), story(90), credits_roll(12)]).cost for seconds in (150, 600))
    assert long.requests <= short.requests + 2
    assert long.bytes_read <= 1.2 * short.bytes_read


def test_an_intro_only_scan_looks_at_no_credits():
    assert detect([story(11), credits_roll(12)], wanted=frozenset([SegmentType.INTRO])).segments == ()


def test_an_ending_song_is_only_asked_for_where_it_could_change_the_answer():
    over_picture = credit_cards(15, background=PICTURE)
    assert detect([story(11), credits_roll(12)], Encoding()).types[0].theme_near is None
    assert 20 < detect([story(20), over_picture, story(6)], Encoding()).types[0].theme_near < 35


def test_an_ending_song_is_learnt_and_bridges_pauses_in_the_lettering():
    song = [
        story(3, tune=5),
        credit_cards(15, background=PICTURE, tune=6),
        story(8, tune=7),
        credit_cards(9, background=PICTURE, tune=8),
    ]
    first, second = (clip([black(n), story(10), *song, story(8)], Encoding(), f"{n}.mkv") for n in (40, 46))
    near = detect(first).types[0].theme_near
    learnt = learn(LearnRequest(Location(str(first)), SegmentType.CREDITS, near, (Location(str(second)),)))
    assert 0 < learnt.cost.sibling_bytes[0] < learnt.cost.bytes_read
    found = detect(second, themes=learnt.themes)
    assert_spans(found, (59, 91))
    assert found.segments[0].source == "lettering+theme"


@needs_corpus
@pytest.mark.parametrize(
    ("film", "expected"), [("wanna-work-together.mp4", [(153.5, 180.3)]), ("screen-recording.mp4", [])]
)
def test_real_films(film, expected):
    assert_spans(detect(CORPUS / "films" / film), *expected)
