"""`sidecar evaluate`, and its scoring."""

import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from sidecar.cli import main
from sidecar.demo.parts import credits_roll, story
from sidecar.evaluate.labels import Label, LabelledFile
from sidecar.evaluate.scoring import score
from sidecar.model import ItemKind, ScanResult, Segment, SegmentType, Status, TypeResult
from tests.detect.credit_clips import clip

EPISODE = [story(12, chapter="Story"), credits_roll(12, chapter="Credits")]
CREDITS = {"type": "credits", "start": [11, 12], "end": 24}


def evaluate(folder, labels=None, parts=EPISODE):
    shutil.copy(clip(parts), folder / "é.mkv")
    if labels is not None:
        (folder / "labels.json").write_bytes(labels if isinstance(labels, bytes) else json.dumps(labels).encode())
    return CliRunner().invoke(main, ["evaluate", str(folder)])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_labels_are_scored_for_each_file_and_in_total(tmp_path, encoding):
    labels = {"é.mkv": {"segments": [CREDITS, {"type": "Intro", "start": 1, "end": 6}]}}
    result = evaluate(tmp_path, json.dumps(labels, ensure_ascii=False).encode(encoding))
    assert result.exit_code == 0
    assert "é.mkv: credits right; intro missed (is 1.0-6.0); no story cut" in result.output
    assert "total: 1 of 2 right, 0 late, 1 missed\nstory cut in 0 of 1 files\n0." in result.output


def test_without_labels_chapters_are_the_truth_and_the_detector_does_not_see_them(tmp_path, monkeypatch):
    scored = []
    monkeypatch.setattr("sidecar.evaluate.scoring.score", lambda *given: scored.append(score(*given)) or scored[-1])
    (tmp_path / "Season 1").mkdir()
    evaluate(tmp_path / "Season 1")
    (tmp_path / "broken.mkv").write_bytes(b"no video")
    assert "Season 1/é.mkv: credits right" in CliRunner().invoke(main, ["evaluate", str(tmp_path)]).output
    assert [segment.source for segment in scored[-1].result.segments] == ["lettering"]


def test_a_folder_with_nothing_to_score_against_says_so(tmp_path):
    result = evaluate(tmp_path, parts=[story(11), credits_roll(12)])
    assert (result.exit_code, "no file that a labels.json lists" in result.output) == (1, True)


def test_an_unreadable_file_counts_as_missed_and_fails_the_command(tmp_path):
    (tmp_path / "b.mkv").write_bytes(b"no video")
    result = evaluate(tmp_path, {"b.mkv": {"segments": [CREDITS]}})
    assert (result.exit_code, "b.mkv: error: " in result.output, "credits missed" in result.output) == (1, True, True)


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (b'{"a": ', "cannot be read as JSON: Expecting value: line 1"),
        (b'{"a": {}, "a": {}}', "'a' is given twice"),
        ([], "the top level"),
        ({"gone.mkv": {"segments": []}}, "'gone.mkv', but there is no such file"),
        ({"é.mkv": {}}, "é.mkv.segments: Field required"),
        ({"é.mkv": {"kind": "song", "segments": []}}, "'episode' or 'movie'"),
        ({"é.mkv": {"segments": [CREDITS | {"start": "0:12"}]}}, "é.mkv.segments.0.start"),
        ({"é.mkv": {"segments": [CREDITS | {"end": 3}]}}, "out of order"),
    ],
)
def test_bad_labels_are_refused_with_their_cause(tmp_path, labels, cause):
    result = evaluate(tmp_path, labels)
    assert result.exit_code == 1
    assert "labels.json" in result.output
    assert cause in result.output


@pytest.mark.parametrize(
    ("found", "from_chapters", "grade", "cut"),
    [
        (("credits", 98.5, 139), False, "right", 0),
        (("credits", 110, 140), False, "late", 0),
        (("credits", 90, 140), False, "late", 10),
        (("intro", 10, 40), False, "missed", 30),
        (("intro", 10, 40), True, "missed", 0),
    ],
)
def test_a_segment_is_graded(found, from_chapters, grade, cut):
    file = LabelledFile(Path("a"), ItemKind.EPISODE, [Label(type="credits", start=100, end=140)], from_chapters)
    segment = Segment(SegmentType(found[0]), *found[1:], "", 1, "")
    scored = score(file, ScanResult(types=(TypeResult(segment.type, Status.FOUND, (segment,)),)), 0)
    assert (scored.grades[0][1], scored.story_cut) == (grade, cut)
