"""Telling credits from sentences."""

import pytest

from sidecar.detect.text.wording import Wording, judge_line

LINES = {
    Wording.CREDIT: [
        "Written and directed by",
        "DIRECTOR OF PHOTOGRAPHY",
        "ExecutiveProducers",
        "Edited by Ann Lee, A.C.E.",
        "Réalisation",
        "撮影監督",
        "プロデューサー",
        "Heron Pictures",
    ],
    Wording.NOTICE: [
        "We are grateful to all who helped.",
        "For Ann, with love.",
        "© 2019 Heron Pictures, Inc. All rights reserved.",
        "Filmed on location in the county of Kent",
    ],
    Wording.SENTENCE: [
        "He never returned.",
        "Dr Hale was stripped of his medical license.",
        "The studio kept the copyright.",
        "Sigue luchando por los derechos humanos.",
        "For ten days the city burned.",
        "And then...",
        "THE WAR ENDED IN 1945",
        "SHE BECAME A FILM DIRECTOR",
        "Il ne revint jamais au village",
        "Das Dorf wurde wieder aufgebaut.",
        "その後、彼は故郷に戻った。",
        "他再也没有回来。",
        "村は水の底に沈んだ",
        "十年后他们回到了故乡",
        "Where are you?",
        "CLOSED IN 1974",
        "DAS DORF WURDE VERLASSEN",
    ],
    Wording.UNCLEAR: ["NORA FINCH LEFT TOWN", "LISBON, 1755", "KAUPUNKI RAKENNETTIIN SODAN JALKEEN UUDELLEEN"],
    Wording.NAME: [
        "SCRIPTURE",
        "DIRECTORY",
        "Old Nurse . . .",
        "Second Guard ....... TOM OKORO",
        "Dolly Wrangler Ann Lee",
        "Ann Lee",
        "Sammy Okoro Jr.",
        "Ludwig van Berg",
        "CENTRAL STATION",
        "山田 太郎",
        "1st AD",
        "のん",
    ],
}


@pytest.mark.parametrize(("text", "wording"), [(text, wording) for wording in LINES for text in LINES[wording]])
def test_a_legible_line(text, wording):
    assert judge_line(text, 0.98, len(text) / 2.5).wording is wording


def test_an_illegible_line_counts_as_a_sentence_if_it_is_as_long_as_one():
    assert judge_line("Opoa", 0.5, 5).wording is Wording.ILLEGIBLE
    assert judge_line("Opoa eeH", 0.5, 15).wording is Wording.SENTENCE
