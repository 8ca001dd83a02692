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
