"""Running detection on labelled files, and scoring what it finds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from sidecar.detect.batch import detect_together
from sidecar.detect.spans import Span, without
from sidecar.evaluate.labels import Label, LabelledFile
from sidecar.media.location import Location
from sidecar.model import ScanResult, Segment, SegmentType

TOLERANCE_SECONDS = 2.0


class Grade(StrEnum):
    RIGHT = "right"
    LATE = "late"  # found, but an end is off
    MISSED = "missed"


@dataclass(frozen=True)
class Score:
    file: LabelledFile
    result: ScanResult
    grades: list[tuple[Label, Grade]]
    story_cut: float  # the most seconds that one segment covers and no label allows; 0 within the tolerance
    bytes_read: int


def score_folder(files: Sequence[LabelledFile]) -> Iterator[Score]:
    """The episodes among them are siblings."""
    for kind in dict.fromkeys(file.kind for file in files):
        group = [file for file in files if file.kind is kind]
        locations = [Location(str(file.path), hides_chapters=file.from_chapters) for file in group]
        for file, report in zip(group, detect_together(locations, kind, SegmentType.of(kind)), strict=True):
            yield score(file, report.detection, report.bytes_read)


def score(file: LabelledFile, result: ScanResult, bytes_read: int) -> Score:
    named = {label.type for label in file.labels}
    segments = [segment for segment in result.segments if segment.type in named or not file.from_chapters]
    wanted = [label for label in file.labels if not label.optional and label.type in list(SegmentType)]
    allowed = [_widest(label) for label in file.labels]
    cut = max((sum(part.length for part in without(_span(segment), allowed)) for segment in segments), default=0.0)
    grades = [(label, _grade(label, segments)) for label in wanted]
    return Score(file, result, grades, cut if cut > TOLERANCE_SECONDS else 0.0, bytes_read)


def _grade(label: Label, segments: Sequence[Segment]) -> Grade:
    found = [_span(part) for part in segments if part.type == label.type and _span(part).overlap(_widest(label))]
    if any(_is_near(span.start, label.start) and _is_near(span.end, label.end) for span in found):
        return Grade.RIGHT
    return Grade.LATE if found else Grade.MISSED


def _is_near(time: float, edge: tuple[float, float]) -> bool:
    return edge[0] - TOLERANCE_SECONDS <= time <= edge[1] + TOLERANCE_SECONDS


def _widest(label: Label) -> Span:
    return Span(label.start[0], label.end[1])


def _span(segment: Segment) -> Span:
    return Span(segment.start, segment.end)
