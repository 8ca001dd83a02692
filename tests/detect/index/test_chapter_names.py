"""What a chapter's name claims."""

import pytest

from sidecar.detect.index.chapters import type_named
from sidecar.model import SegmentType

NAMES = {
    SegmentType.INTRO: [
        "OP",
        "op2",
        "Intro",
        "Opening Credits",
        "02 - Main Titles",
        'OP: "Blue Bird"',
        "Générique de début",
    ],
    SegmentType.CREDITS: [
        "ED",
        "End Credits",
        "Chapter 12: Credits",
        "Epilogue / Credits",
        "Abspann",
        "エンディング",
        " outro ",
    ],
    SegmentType.RECAP: ["Recap", "Previously on Harbour...", "Was bisher geschah"],
    SegmentType.PREVIEW: ["Preview", "Next Episode", "Next time on Harbour", "次回予告"],
    None: ["", "Chapter 4", "Prologue", "Post-credits scene", "The Opening of the Tomb", "Ed Comes Home", "Intro End"],
}


@pytest.mark.parametrize(("title", "kind"), [(title, kind) for kind in NAMES for title in NAMES[kind]])
def test_a_name(title, kind):
    assert type_named(title) is kind
