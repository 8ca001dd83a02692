"""The map of the dialogue, from real subtitle tracks."""

import pytest

from sidecar.demo.parts import black
from sidecar.detect.index.dialogue import Dialogue
from sidecar.detect.index.lines import LineKind, kind_of_line
from sidecar.media.audio import Soundtrack
from tests.detect.credit_clips import Subtitles, clip, dubbed, opened, spoken

LINES = {
    LineKind.SPEECH: [
        "Where is she?",
        "<i>I never knew.</i>",
        "[sighs] Fine.",
        "2,0,Subtitles,Ed,0,0,0,,Stay here.",
        "3,0,Default,,0,0,0,,Wait, come back!",
        "行こう。",
    ],
    LineKind.NOT_SPEECH: [
        *(
            "♪ Row me home. ♪",
            "# Row me home #",
            "[door slams]",
            "(THEME MUSIC PLAYING)",
            "",
            "Synced by Ann, www.example.org",
        ),
        *(
            "4,0,OP-Romaji,,0,0,0,,Kaze ga fuku.",
            "4,,Signs,,0000,0000,0000,,Closed on Sundays.",
            "4,Marked=0,OP,,0000,0000,0000,,Kaze ga fuku.",
            r"5,0,Default,,0,0,0,,{\k20}Ka{\k31}ze",
            r"6,0,Default,,0,0,0,,{\pos(9,9)}Bakery",
        ),
    ],
    LineKind.DOUBTFUL: [None, "Row me home tonight", "<i>Will you row me home?</i>", "我们走吧"],
}
PICTURE = b"\x15\x00\xc8" + bytes(200) + b"\x80\x00\x00"  # the outline of a Blu-ray subtitle
CLEAR = b"\x16\x00\x0b" + bytes(11) + b"\x80\x00\x00"
SCRIPT = spoken(0, 21) + spoken(24, 45, "♪ Row me home ♪") + spoken(48, 90)


def with_tracks(*tracks, **more):
    return opened(dubbed(clip([black(90)]), tracks=tracks, **more))


def rounded(spans):
    return [(round(start, 1), round(end, 1)) for start, end in spans]


@pytest.mark.parametrize(("text", "kind"), [(text, kind) for kind in LINES for text in LINES[kind]])
def test_a_line(text, kind):
    assert kind_of_line(text) is kind


@pytest.mark.parametrize(("name", "codec"), [("a.mkv", "subrip"), ("a.mp4", "mov_text")])
def test_lyrics_leave_a_gap_in_the_dialogue(name, codec):
    with with_tracks(Subtitles(SCRIPT, codec), name=name) as media:
        dialogue = Dialogue(media, None)
        assert dialogue.is_complete
        assert rounded(dialogue.gaps(0, 90, 5)) == [(20.5, 48)]
        assert dialogue.spoken(25, 45) == []


def test_the_full_track_is_chosen_over_signs_and_commentary():
    others = Subtitles(spoken(0, 90), title="Signs & Songs"), Subtitles(spoken(0, 90), title="Commentary")
    with with_tracks(*others, Subtitles(SCRIPT)) as media:
        assert rounded(Dialogue(media, None).gaps(0, 90, 5)) == [(20.5, 48)]


@pytest.mark.parametrize(
    "tracks", [[], [Subtitles(SCRIPT, forced=True)], [Subtitles(spoken(0, 6))]], ids=["none", "forced", "sparse"]
)
def test_a_partial_track_shows_speech_but_not_silence(tracks):
    with with_tracks(*tracks) as media:
        dialogue = Dialogue(media, None)
        assert not dialogue.is_complete
        assert bool(dialogue.spoken(0, 5)) == bool(tracks)


def test_the_sound_decides_about_lines_that_are_pictures():
    pictures = Subtitles(spoken(0, 20, PICTURE) + spoken(40, 60, PICTURE), "hdmv_pgs_subtitle")
    with with_tracks(pictures, talk=[(0, 20)]) as media:
        dialogue = Dialogue(media, None)
        assert dialogue.spoken(30, 90)
        assert rounded(dialogue.spoken(0, 90, Soundtrack.of(media))) == [(0, 20)]


def test_a_picture_stays_up_until_the_next_cue():
    cues = [(5, 5, PICTURE), (12, 12, CLEAR), (40, 40, PICTURE), (41, 41, CLEAR)]
    with with_tracks(Subtitles(tuple(cues), "hdmv_pgs_subtitle")) as media:
        assert rounded(Dialogue(media, None).spoken(0, 90)) == [(5, 12), (40, 41)]


def test_a_sign_that_is_drawn_anew_for_each_frame_hides_no_line():
    frames = tuple((at / 25, (at + 1) / 25, r"1,0,Sign,,0,0,0,,{\pos(1,2)}Bakery") for at in range(2000))
    lines = spoken(30, 40, "2,0,Default,,0,0,0,,Stay here.")
    with with_tracks(Subtitles(tuple(sorted(frames + lines)), "ass")) as media:
        assert rounded(Dialogue(media, None).gaps(0, 90, 5)) == [(0, 30), (40, 90)]
