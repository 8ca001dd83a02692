"""Each kind of credits, and where it ends, on small generated clips."""

import pytest

from sidecar.demo.parts import Part, black, credit_cards, credits_roll, dark_story, prose, story, subtitles
from sidecar.demo.video import Encoding
from sidecar.media.container import Media
from sidecar.model import Outcome
from tests.detect.credit_clips import (
    CORPUS,
    EMBLEM,
    LOGO,
    LONG_GAPS,
    PICTURE,
    assert_spans,
    cards,
    detect,
    needs_corpus,
    shrunk,
    sign,
    written,
)


@pytest.mark.parametrize(
    "credits",
    [
        credits_roll(12),
        credit_cards(10),
        credit_cards(12, background=(250, 250, 250), ink=(0, 0, 0)),
        credit_cards(12, background=(220, 160, 30), ink=(60, 30, 10)),
        credit_cards(12, background=PICTURE),
        credits_roll(12, background=PICTURE),
        shrunk(credit_cards(12, background=PICTURE), 0.7, (-0.1, 0.15)),
        shrunk(credits_roll(12, background=(20, 20, 20)), 0.5, (0.25, 0.25)),
    ],
    ids=["roll", "ten seconds", "on white", "on colour", "over picture", "roll over picture", "squeezed", "tiny"],
)
def test_credits_are_found_and_end_with_the_file(credits):
    detection = detect([story(11), credits])
    assert_spans(detection, (11, 11 + credits.seconds))
    [segment] = detection.segments
    assert segment.end == detection.duration
    assert (detection.outcome, segment.source) == (Outcome.FOUND, "lettering")
    assert segment.confidence >= 0.6
    assert "a job title" in segment.evidence


NAMES = [
    "Annabel Lee-Smith",
    "Bartholomew Okoro",
    "Ines Duarte",
    "Maximilian Featherstone",
    "Kofi Mensah",
    "Rosalind Marsh",
]


@pytest.mark.parametrize("place", [(0.5, 0.86), (0.18, 0.86), (0.5, 0.1)], ids=["lower third", "corner", "top"])
def test_cards_where_subtitles_and_logos_go(place):
    texts = ["Director\nAnn Lee", "Wrangler\nBartholomew Okoro", "Editor\nInes Duarte"]
    assert_spans(detect([story(11), *cards(texts, PICTURE, at=place, height=0.05)]), (11, 23))


@pytest.mark.parametrize(
    "long", ["Based on the novel by Ann Lee", "Still Photographer Kofi Mensah", "Drawn from the tales of\nInes Duarte"]
)
def test_a_credit_that_reads_as_a_sentence_does_not_split_cards_that_are_set_like_it(long):
    texts = ["Director\nAnn Lee", long, "Editor\nInes Duarte", "Music\nKofi Mensah"]
    assert_spans(detect([story(11), *cards(texts)]), (11, 27))


def test_a_card_with_an_unknown_job_opens_credits_that_are_set_like_it():
    assert_spans(detect([story(11), *cards(["Wrangler\nKofi Mensah", "Editor\nInes Duarte"], seconds=5)]), (11, 21))


def test_a_cast_list_with_dot_leaders():
    texts = [
        f"{part} . . .\n{name.upper()}"
        for part, name in zip(["Old Nurse", "Tom", "The Harbour Master"], NAMES, strict=False)
    ]
    assert_spans(detect([story(11), *cards(texts)]), (11, 23))


def test_cards_that_name_no_known_job_count_if_there_are_many():
    many = cards([f"Wrangler\n{name}" for name in NAMES], PICTURE)
    assert_spans(detect([story(20), *many]), (20, 44))
    assert detect([story(20), *many[:3]]).segments == ()


def test_lone_names_over_picture_count_if_they_lead_into_a_roll():
    names = cards(NAMES, PICTURE)
    assert detect([story(8), *names]).segments == ()
    assert_spans(detect([story(8), *names, credits_roll(8)]), (8, 40))


def test_a_roll_that_leaves_the_picture_before_a_black_end_ends_with_the_file():
    page = "\n".join(f"{job}   Ann Lee" for job in ["Editor", "Sound", "Music", "Camera"] * 2)
    detection = detect([story(20), Part("roll", 20, lettering=written(page, (0.5, 0.55), 0.05, (0, -0.05))), black(3)])
    assert_spans(detection, (20, detection.duration))


@pytest.mark.parametrize(
    "thanks", ["We thank the people of the island.", "In memory of Ann,\nwho never gave up on us."]
)
def test_a_closing_thank_you_belongs_to_the_credits(thanks):
    assert_spans(detect([story(11), credits_roll(12), *cards([thanks], seconds=8)]), (11, 31))


@pytest.mark.parametrize("scene", [story(3), dark_story(8), subtitles(8), prose(7), sign(8), story(70)])
def test_a_scene_after_the_credits_stays(scene):
    assert_spans(detect([story(45), credits_roll(14), black(1), scene]), (45, 59))


@pytest.mark.parametrize("scene", [story(5), dark_story(20), prose(7)], ids=["short", "dark", "epilogue"])
def test_a_scene_between_credits_gives_two_segments(scene):
    resumed = 33 + scene.seconds
    assert_spans(detect([story(21), credit_cards(12), scene, credits_roll(12)]), (21, 33), (resumed, resumed + 12))


def test_scenes_that_no_keyframe_shows_stay():
    parts = [story(19), credit_cards(14), story(5), credit_cards(15), story(5)]
    assert_spans(detect(parts, LONG_GAPS), (19, 33), (38, 53))


@pytest.mark.parametrize(("gop_seconds", "scene"), [(10, 7), (4, 3)])
def test_a_scene_between_keyframes_stays_although_the_index_shows_a_constant_rate(monkeypatch, gop_seconds, scene):
    monkeypatch.setattr(Media, "byte_rate", lambda media, *_: media.source.size / media.duration)
    parts = [story(20), credit_cards(20.6), story(scene), credit_cards(20)]
    found = detect(parts, Encoding(audio_codec=None, gop_seconds=gop_seconds))
    assert_spans(found, (20, 40.6), (40.6 + scene, 60.6 + scene))


@needs_corpus
def test_a_real_cartoons_gag_between_its_cards_stays():
    segments = detect(CORPUS / "films/glass-half.mkv").segments
    assert segments
    assert all(segment.end <= 185.5 or segment.start >= 188.5 for segment in segments)


def test_logos_and_dubbing_cards_belong_to_the_credits():
    detection = detect([story(21), credits_roll(12), LOGO, black(2), EMBLEM, credit_cards(9), EMBLEM, black(3)])
    assert_spans(detection, (21, 59))
    assert detection.segments[0].end == detection.duration
