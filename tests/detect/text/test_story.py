"""Lettering and darkness that are story."""

import pytest

from sidecar.demo.parts import Part, black, credit_cards, dark_story, prose, story, subtitles
from tests.detect.credit_clips import (
    CAPTION_ON_BLACK,
    CHANNEL,
    PICTURE,
    assert_spans,
    cards,
    detect,
    scribbled,
    sign,
    typed,
    written,
)

CAPTIONS = ["Ann Lee\nFilm Director", "Bartholomew Okoro\nFerryman", "Ines Duarte\nComposer"]
STORY = {
    "dark scene": [dark_story(11)],
    "act break": [black(5), dark_story(6)],
    "epilogue": [prose(11)],
    "epilogue in capitals": [
        Part("prose", 4, lettering=written(words))
        for words in ("NORA FINCH LEFT TOWN\nFOR GOOD", "NO ONE TOOK OVER\nTHAT MILL", "BOTH SONS GOT OUT ALIVE")
    ],
    "epilogue in a script that is not read": [Part("prose", 4, lettering=scribbled(count)) for count in (9, 13, 11)],
    "epilogue with a word of small print": cards(["Dr Hale lost his medical license."], seconds=7),
    "epilogue that names a job": cards(["SHE WAS LATER\nA FAMOUS FILM DIRECTOR"], seconds=7),
    "three words, one of them a job": cards(["THE CREW SURVIVED"], seconds=7),
    "two lines, the first ending in a job": cards(["The Crew\nAll Drowned"], seconds=7, height=0.1),
    "place whose name has a job word": cards(["Milford Sound"], seconds=7),
    "short lines in a script that is not read": cards(["\u0e01" * n + "\n" + "\u0e01" * 5 for n in (7, 9, 11)]),
    "sentence that ends in a name": cards(["The ship sailed on without Ann Lee"], seconds=7),
    "captions": cards(CAPTIONS, PICTURE, at=(0.25, 0.8), height=0.055),
    "captions that name no known job": cards(
        [f"{name}\nFarmer" for name in ("Ann Lee", "Bartholomew Okoro", "Ines Duarte", "Rosalind Marsh", "Tom Fry")],
        PICTURE,
        at=(0.75, 0.6),
        height=0.055,
    ),
    "captions in the middle": cards(CAPTIONS, PICTURE),
    "table of results": cards([f"STANDINGS\nAnn Lee   {n}1\nKofi Ba   {n}" for n in (2, 37, 145)]),
    "terminal": [Part("terminal", 12, lettering=typed(("LOGIN OK", "OPEN VAULT", "ACCESS DENIED", "RETRY", "ALARM")))],
    "epilogue over picture": [prose(11, background=PICTURE)],
    "subtitles": [subtitles(11)],
    "subtitles on black": [CAPTION_ON_BLACK],
    "channel logo": [CHANNEL],
    "sign": [sign(11)],
    "sign that names a job": [sign(11, "CASTING OFFICE\nSecond Floor")],
}


def test_story_is_no_credits():
    parts = [part for trap in STORY.values() for part in (*trap, story(3))]
    assert detect([black(90), *parts]).segments == ()


@pytest.mark.parametrize("name", STORY)
def test_story_just_before_the_credits_stays(name):
    start = 6 + sum(part.seconds for part in STORY[name])
    assert_spans(detect([story(6), *STORY[name], credit_cards(12)]), (start, start + 12))


def test_a_wall_of_lettering_in_the_last_shot_opens_no_cards_on_a_plain_ground():
    wall = Part("wall", 3, PICTURE, written("\n".join(["North Quay Landing"] * 8), height=0.05))
    parts = [story(10), wall, *cards(["THE CREW SURVIVED"], seconds=7), credit_cards(12)]
    assert_spans(detect(parts), (20, 32))


def test_lists_of_names_in_the_midst_of_story_are_no_credits():
    teams = [
        "RED TEAM\nAnn Lee\nKofi Mensah",
        "BLUE TEAM\nBartholomew Okoro",
        "THE JURY\nInes Duarte\nTom Fry\nRos Marsh",
    ]
    assert detect([story(11), *cards(teams), story(5)]).segments == ()


def test_a_terminal_is_no_credits_even_as_the_last_thing_shown():
    assert detect([story(20), *STORY["terminal"]]).segments == ()


@pytest.mark.parametrize("text", ["CENTRAL STATION\nPlatform Nine", "CASTING OFFICE\nSecond Floor"])
def test_a_sign_before_cards_over_picture_stays(text):
    assert_spans(detect([story(6), sign(7, text), credit_cards(12, background=PICTURE)]), (13, 25))


def test_the_evidence_says_which_lettering_was_left_out():
    [segment] = detect([story(6), *STORY["three words, one of them a job"], credit_cards(12)]).segments
    assert "from 6 s to 13 s is left out, because its lettering may be story" in segment.evidence


@pytest.mark.parametrize("name", ["short lines in a script that is not read", "sentence that ends in a name"])
def test_a_card_just_after_the_credits_stays(name):
    assert_spans(detect([story(20), credit_cards(12), *STORY[name]]), (20, 32))


@pytest.mark.parametrize("words", ["Meanwhile", "Three months later", "Lisbon\nPortugal"])
def test_a_card_that_opens_a_last_scene_stays(words):
    texts = ["Director\nAnn Lee", "Editor\nInes Duarte", "Music\nKofi Mensah", words]
    assert_spans(detect([story(30), *cards(texts), story(8)]), (30, 42))
