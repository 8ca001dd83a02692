"""Subtitle files beside a video: which are read, and which are believed."""

import pytest

from sidecar.detect.timeline import Timeline
from sidecar.media.container import Media
from sidecar.media.location import Location
from sidecar.media.source import Budget, Source
from sidecar.media.subtitle_files import MOST_BYTES
from sidecar.model import SegmentType
from tests.detect.credit_clips import opened
from tests.detect.recaps.episodes import TITLES, Bit, episode, learnt, scene, subrip

FRENCH = "Précédemment, le café était déjà fermé. Où êtes-vous allé à Noël ?"


def video():
    return episode("own", scene(20, lines=(FRENCH,) * 8), TITLES, scene(30), Bit(15), scene(20))


def gaps(path):
    with opened(path) as media:
        return [(round(start), round(end)) for start, end in Timeline(media).dialogue.gaps(0, 150, 8)]


GAPS, NO_LINES = [(20, 32), (62, 77), (97, 150)], [(0, 150)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_is_read_however_it_was_saved(tmp_path, encoding):
    with opened(video().with_file(tmp_path, encoding=encoding).path) as media:
        dialogue = Timeline(media).dialogue
        assert dialogue.is_complete
        assert dialogue.words(dialogue.lines[0]).startswith("Précédemment, le café")


def clock(time):
    return f"0:{int(time // 60):02}:{time % 60:05.2f}"


EVENTS = "[Events]\nFormat: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text\n"
EVENT = "Dialogue: 0,{},{},Default,,0,0,0,,{}\n"
FORMATS = {
    "a short colour code": (".ass", "[Script Info]\n[V4+ Styles]\nStyle: Default,Arial,20,&HF\n" + EVENTS, EVENT),
    "no styles": (".ssa", "[Script Info]\n" + EVENTS, EVENT.replace("0,", "Marked=0,", 1)),
    "a long header": (".ass", "[Script Info]\n" + "; A remark.\n" * 9000 + EVENTS, EVENT),
    "names and notes": (".vtt", "WEBVTT\n\n", "NOTE Check this.\n\nA cue.\n0{}0 --> 0{}0\n{}\n\n"),
}


@pytest.mark.parametrize("case", FORMATS)
def test_other_formats(tmp_path, case):
    suffix, header, event = FORMATS[case]
    path = video().with_file(tmp_path, suffix=".txt").path
    events = (event.format(clock(start), clock(end), text) for start, end, text in video().cues)
    path.with_suffix(suffix).write_text(header + "".join(events), "utf-8")
    assert gaps(path) == GAPS
    with opened(path) as media:
        dialogue = Timeline(media).dialogue
        assert list(map(dialogue.words, dialogue.lines)) == [text for *_, text in video().cues]


@pytest.mark.parametrize(("shift", "expected"), [(0, GAPS), (4, NO_LINES), (25, NO_LINES), (70, NO_LINES)])
def test_a_file_is_believed_only_if_its_times_fit_the_sound(tmp_path, shift, expected):
    assert gaps(video().with_file(tmp_path, shift=shift).path) == expected


def test_a_file_for_another_frame_rate_is_not_believed(tmp_path):
    slower = [(start * 25 / 23.976, end * 25 / 23.976, text) for start, end, text in video().cues]
    assert gaps(video().with_file(tmp_path, slower).path) == NO_LINES


@pytest.mark.parametrize(
    "content",
    [b"", b"<html>Not found</html>", bytes(range(256)) * 9, b"[Script Info]\n[V4+ Styles]\n[Events]\nDialogue: 0,x,y"],
    ids=["empty", "a page", "binary", "broken"],
)
def test_a_bad_file_is_passed_over_for_a_good_one(tmp_path, content):
    path = video().with_file(tmp_path).path
    path.with_suffix(".en.srt").write_bytes(content)
    assert gaps(path) == NO_LINES
    video().with_file(tmp_path, suffix=".fr.srt")
    assert gaps(path) == GAPS


def test_signs_and_the_files_of_other_videos_count_for_nothing(tmp_path):
    path = video().with_file(tmp_path, [(22, 25, "Closed on Sundays.")]).path
    for name in ("own.en.forced.srt", "own2.en.srt"):
        path.with_name(name).write_text(subrip(video().cues))
    assert gaps(path) == NO_LINES


@pytest.mark.parametrize(("padding", "excluded"), [(MOST_BYTES, ()), (0, ("*.srt",))], ids=["too large", "excluded"])
def test_a_file_is_not_read_if_it_is(tmp_path, padding, excluded):
    path = video().with_file(tmp_path).path
    path.with_suffix(".en.srt").write_text(subrip(video().cues) + "\n" * padding)
    with Source(Location(str(path), excluded_names=excluded), Budget(10**9)) as source, Media(source) as media:
        before = source.bytes_read
        assert (Timeline(media).dialogue.lines, source.bytes_read) == ([], before)


def test_a_file_that_does_not_fit_gives_the_same_intro_as_none(tmp_path):
    themes = learnt(SegmentType.INTRO, episode("teacher", scene(5), TITLES, scene(5)), taught=(5, 17)).themes
    late = video().with_file(tmp_path, shift=9)
    assert late.spans(SegmentType.INTRO, themes=themes) == video().spans(SegmentType.INTRO, themes=themes) == [(20, 32)]


@pytest.mark.parametrize("shift", [0, 9, -14])
def test_files_that_fit_or_not_teach_the_same_theme_as_none(tmp_path, shift):
    bare = [episode(f"teacher{start}", scene(start), Bit(20, tune=1, picture=1), scene(70)) for start in (15, 25, 35)]
    subtitled = [one.with_file(tmp_path, shift=shift) for one in bare]
    found = [
        bare[1].spans(SegmentType.INTRO, themes=learnt(SegmentType.INTRO, *episodes).themes)
        for episodes in (bare, subtitled)
    ]
    assert found[0] == found[1] == [pytest.approx((25, 45), abs=1)]
