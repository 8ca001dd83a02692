"""The entries of an export file. One set of shapes reads every format, and marks the fields that only old ones have."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from sidecar.model import Outcome, ScanResult, SegmentType, Spans, Status, TypeResult
from sidecar.store.decisions import Choice, Decided, Decision, decision
from sidecar.store.imported import Entry
from sidecar.store.old_formats import type_results, with_theme_fields
from sidecar.store.rows import TYPES

FORMAT = "sidecar-markers"
VERSION = 4

Seconds = Annotated[float, Field(ge=0, le=1_000_000)]
ContentHash = Annotated[str, Field(pattern=r"^[0-9a-z:]{8,128}$")]
Version = Annotated[int, Field(ge=0, lt=2**31)]


class _Part(BaseModel):
    # Any limit on text also makes pydantic refuse broken Unicode, which SQLite cannot store.
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, str_max_length=100_000)


class _Span(_Part):
    start: Seconds
    end: Seconds

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        if self.end <= self.start:
            raise ValueError("end must be after start")
        return self


class _Segment(_Span):
    type: SegmentType
    source: str
    confidence: float = Field(ge=0, le=1)
    evidence: str


class _Search(_Part):
    """How the search for one type ended."""

    status: Status
    detector_version: Version
    wants_theme: bool = False
    theme_near: Seconds | None = None
    theme: str = ""
    subtitles_tag: str = ""
    learn_at: Seconds | None = None  # formats 2 and 3


class _Detected(_Part):
    size: int = Field(gt=0, lt=2**63)
    duration: Seconds
    outcome: Outcome = Outcome.FOUND  # formats 1 to 3, as is the next
    detector_version: Version = 0
    segments: list[_Segment]
    notes: dict[SegmentType, str] = {}
    first_timestamp: float = 0
    types: dict[SegmentType, _Search] | None = None  # format 1 has none

    @model_validator(mode="after")
    def _within_the_file(self) -> Self:
        if any(segment.end > self.duration + 1 for segment in self.segments):
            raise ValueError("a segment ends after the file does")
        if self.types is not None and any(segment.type not in self.types for segment in self.segments):
            raise ValueError("a segment's type is missing from types")
        for kind in SegmentType:  # types that were searched for at different times may overlap each other
            _refuse_overlaps([segment for segment in self.segments if segment.type is kind])
        return self

    def result(self, content_hash: str) -> ScanResult:
        segments = [segment.model_dump() for segment in self.segments]
        notes = {kind.value: note for kind, note in self.notes.items()}
        if self.types is None:
            types = type_results(self.outcome, segments, notes, self.detector_version)
        else:
            found = {kind: [segment for segment in segments if segment["type"] is kind] for kind in self.types}
            types = [
                with_theme_fields(search.model_dump())
                | search.model_dump(exclude_defaults=True)
                | {"type": kind, "segments": found[kind], "note": notes.get(kind, "")}
                for kind, search in self.types.items()
            ]
        unreadable = "It is no usable video." if self.outcome is Outcome.UNREADABLE else ""
        return ScanResult(content_hash, self.duration, TYPES.validate_python(types), unreadable, self.first_timestamp)


class _Edit(_Part):
    action: Literal["edit", "pin", "delete"]
    spans: list[_Span]

    @model_validator(mode="after")
    def _spans_fit_action(self) -> Self:
        if (self.action == "delete") == bool(self.spans):
            raise ValueError("a deletion has no spans, and an edit or a pin has some")
        return self


class _Adopted(_Part):
    spans: list[_Span] = Field(min_length=1)
    preferred: bool = False  # format 3


class _Owner(_Part):
    choice: Literal["ours", "theirs"]
    spans: list[_Span]


class FileEntry(_Part):
    content_hash: ContentHash
    title: str = ""
    detected: _Detected | None = None
    edits: dict[SegmentType, _Edit] = {}
    size: int = Field(default=0, ge=0, lt=2**63)  # where nothing was detected
    publish_anyway: bool = False
    adopted: dict[SegmentType, _Adopted] = {}
    owners: dict[SegmentType, _Owner] = {}

    @field_validator("edits")
    @classmethod
    def _apart(cls, edits: dict[SegmentType, _Edit]) -> dict[SegmentType, _Edit]:
        for edit in edits.values():
            _refuse_overlaps(edit.spans)
        # An export must always import, and types can overlap in one: pins hold times before they are shifted, and an
        # import can add to an admin's edits. But nobody types one segment inside another on purpose.
        typed = [span for edit in edits.values() if edit.action == "edit" for span in edit.spans]
        if any(inner.end <= outer.end for outer, inner in pairwise(sorted(typed, key=lambda s: (s.start, -s.end)))):
            raise ValueError("two segments overlap")
        return edits

    def decisions(self) -> list[Decision]:
        owners = {kind: (Choice.THEIRS, one.spans) for kind, one in self.adopted.items() if one.preferred}
        owners |= {kind: (Choice(one.choice), one.spans) for kind, one in self.owners.items()}
        return [
            *(decision(kind, Choice(one.action), _pairs(one.spans)) for kind, one in sorted(self.edits.items())),
            *(decision(kind, choice, _pairs(spans)) for kind, (choice, spans) in sorted(owners.items())),
            *(decision(kind, Choice.COPY, _pairs(one.spans)) for kind, one in sorted(self.adopted.items())),
            *[decision(None, Choice.ANYWAY)] * self.publish_anyway,
        ]

    def entry(self) -> Entry:
        if not self.detected:
            return Entry(self.title, self.size, ScanResult(self.content_hash))
        return Entry(self.title, self.detected.size, self.detected.result(self.content_hash))


class SeriesEntry(_Part):
    name: str
    types_off: list[SegmentType]
    episodes: list[ContentHash] = []  # a few, which tell it from a namesake


def file_json(entry: Entry, decided: Decided) -> dict[str, Any]:
    """What `FileEntry` reads. Empty if there is nothing to say about the content."""
    result = entry.result
    said = {
        "detected": result.types and _detected_json(entry.size, result),
        "edits": {kind: {"action": one.choice, "spans": _spans_json(one.spans)} for kind, one in decided.edits.items()},
        "owners": {
            kind: {"choice": one.choice, "spans": _spans_json(one.spans)} for kind, one in decided.owners.items()
        },
        "adopted": {kind: {"spans": _spans_json(spans)} for kind, spans in decided.copies.items()},
        "publish_anyway": decided.anyway,
    }
    if not (extras := {name: value for name, value in said.items() if value}):
        return {}
    plain: dict[str, Any] = {"content_hash": result.content_hash, "title": entry.title, "detected": None, "edits": {}}
    return plain | extras | ({"size": entry.size} if entry.size and not result.types else {})


def _detected_json(size: int, result: ScanResult) -> dict[str, Any]:
    def search(part: TypeResult) -> _Search:
        return _Search.model_validate(
            {name: value for name, value in vars(part).items() if name in _Search.model_fields}
        )

    return {
        "size": size,
        "duration": result.duration,
        "first_timestamp": result.first_timestamp,
        "segments": [vars(segment) for segment in result.segments],
        "notes": dict(result.notes),
        "types": {part.type: search(part).model_dump(exclude_defaults=True) for part in result.types},
    }


def _pairs(spans: Sequence[_Span]) -> Spans:
    return tuple(sorted((span.start, span.end) for span in spans))


def _spans_json(spans: Spans) -> list[dict[str, float]]:
    return [{"start": start, "end": end} for start, end in spans]


def _refuse_overlaps(spans: Sequence[_Span]) -> None:
    if any(later.start < earlier.end for earlier, later in pairwise(sorted(spans, key=lambda span: span.start))):
        raise ValueError("two segments overlap")
