"""Talk and subtitles under the credits."""

import pytest

from sidecar.demo.parts import black, credit_cards, credits_roll, story
from sidecar.model import Outcome
from tests.detect.credit_clips import (
    CORPUS,
    PICTURE,
    Subtitles,
    assert_spans,
    clip,
    detect,
    dubbed,
    needs_corpus,
    spoken,
)

OVER_PICTURE = [story(20), credit_cards(30, background=PICTURE)]
PLAIN = [story(20), credit_cards(30)]


def test_a_scene_with_dialogue_under_the_cards_stays():
    assert_spans(detect(dubbed(clip(OVER_PICTURE), talk=[(0, 32)])), (32, 50))


def test_talk_all_through_the_cards_is_unsure():
    detection = detect(dubbed(clip(OVER_PICTURE), talk=[(0, 50)]))
    assert (detection.outcome, detection.segments) == (Outcome.UNSURE, ())
    assert "talk" in detection.note


def test_a_scene_under_the_cards_lasts_through_its_lulls():
    picture = clip([story(6), credit_cards(21, background=PICTURE), credits_roll(12)])
    assert_spans(detect(dubbed(picture, talk=[(15, 19)])), (27, 39))


def test_a_voice_over_plain_credits_stays_too():
    assert_spans(detect(dubbed(clip(PLAIN), talk=[(0, 20), (32, 38)])), (20, 32), (38, 50))


@pytest.mark.parametrize("parts", [PLAIN, OVER_PICTURE], ids=["plain", "over picture"])
@pytest.mark.parametrize("at", [27, 33, 38])
def test_a_few_lines_anywhere_in_a_large_files_credits_stay(monkeypatch, parts, at):
    monkeypatch.setattr("sidecar.detect.witnesses.talk.FEW_BYTES", 0)
    segments = detect(dubbed(clip(parts), talk=[(at, at + 4)])).segments
    assert segments or (parts, at) == (OVER_PICTURE, 33)  # whose lulls are both part of the scene
    assert all(segment.end <= at + 0.5 or segment.start >= at + 3.5 for segment in segments)


def test_subtitles_that_end_early_do_not_stand_in_for_listening():
    assert_spans(detect(dubbed(clip(PLAIN), [(0, 32)], [Subtitles(spoken(0, 18))])), (32, 50))


def test_a_pause_between_subtitles_needs_no_hearing(without_weights):
    path = dubbed(clip([*PLAIN, story(9)]), tracks=[Subtitles(spoken(0, 18) + spoken(52, 58))])
    assert_spans(detect(path), (20, 50))


def test_last_words_over_black_stay():
    picture = clip([story(14), black(6, chapter="Credits"), credit_cards(12), black(8)])
    [segment] = detect(dubbed(picture, talk=[(0, 21), (36, 40)])).segments
    assert 21 <= segment.start <= 23
    assert 34 <= segment.end <= 36


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (spoken(20, 31), [(31, 50)]),
        (spoken(20, 50, "♪ Row me home ♪"), [(20, 50)]),
        (spoken(20, 50, "Row me home tonight"), [(20, 50)]),
        (spoken(44, 50, "Subtitles by Ann Lee."), [(20, 50)]),
    ],
    ids=["speech", "lyrics", "unmarked lyrics", "the subtitler"],
)
def test_no_marker_covers_a_spoken_line_even_if_no_voice_is_heard(lines, expected):
    assert_spans(detect(dubbed(clip(PLAIN), tracks=[Subtitles(spoken(0, 20) + lines)])), *expected)


@pytest.mark.needs_weights
@pytest.mark.parametrize(
    ("parts", "talk", "expected"),
    [(PLAIN, [], [(20, 50)]), (PLAIN, [(34, 35)], [(20, 34), (35, 50)]), (OVER_PICTURE, [], [(20, 34), (35, 50)])],
    ids=["the subtitler's", "spoken", "over picture"],
)
def test_a_lone_sentence_over_plain_credits_counts_only_if_it_is_heard(parts, talk, expected):
    lines = spoken(0, 20) + spoken(34, 35, "Join us to see no more adverts.")
    assert_spans(detect(dubbed(clip(parts), talk, [Subtitles(lines)])), *expected)


def test_a_forced_track_does_not_stand_in_for_listening():
    assert_spans(detect(dubbed(clip(PLAIN), [(0, 32)], [Subtitles(spoken(0, 20), forced=True)])), (32, 50))


def test_no_picture_is_read_where_subtitles_show_speech():
    picture = clip([story(90), credits_roll(12)])
    bare, subtitled = detect(dubbed(picture)), detect(dubbed(picture, tracks=[Subtitles(spoken(0, 90))]))
    assert subtitled.segments == bare.segments
    assert subtitled.cost.bytes_read < bare.cost.bytes_read


@pytest.mark.parametrize("parts", [OVER_PICTURE, PLAIN])
def test_cards_are_unsure_if_the_sound_cannot_be_decoded(tmp_path, parts):
    (path := tmp_path / "a.mkv").write_bytes(dubbed(clip(parts)).read_bytes().replace(b"A_FLAC", b"A_NONE", 1))
    detection = detect(path)
    assert detection.outcome is Outcome.UNSURE
    assert "cannot be decoded" in detection.note


@needs_corpus
@pytest.mark.needs_weights
@pytest.mark.parametrize(("voice", "expected"), [("song", [(20, 50)]), ("reading", [])])
def test_a_real_singer_is_no_scene_and_a_real_reader_is(voice, expected):
    assert_spans(detect(dubbed(clip(OVER_PICTURE), sound=(20, CORPUS / "voices" / f"{voice}.opus"))), *expected)
