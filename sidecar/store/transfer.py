"""Export and import. Entries are matched by content hash, so they fit any server and any id."""

import json
from collections import Counter
from itertools import pairwise
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from sidecar.model import Edit, EditAction, Outcome, ScanResult, SegmentType
from sidecar.runtime.errors import Problem
from sidecar.store.format_1 import type_results
from sidecar.store.rows import TYPES, record_of, result_of, result_row
from sidecar.store.store import Store

FORMAT = "sidecar-markers"
VERSION = 1
LARGEST_IMPORT = 256_000_000

Seconds = Annotated[float, Field(ge=0, le=1_000_000)]


class BadImport(Problem):
    pass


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


class _Detected(_Part):
    size: int = Field(gt=0, lt=2**63)
    duration: Seconds
    outcome: Outcome
    detector_version: int = Field(ge=0, lt=2**31)
    segments: list[_Segment]
    notes: dict[SegmentType, str] = {}

    @model_validator(mode="after")
    def _within_the_file(self) -> Self:
        if any(segment.end > self.duration + 1 for segment in self.segments):
            raise ValueError("a segment ends after the file does")
        _refuse_overlaps(list(self.segments))
        return self


class _Edit(_Part):
    action: EditAction
    spans: list[_Span]

    @model_validator(mode="after")
    def _spans_fit_action(self) -> Self:
        if (self.action is EditAction.DELETE) == bool(self.spans):
            raise ValueError("a deletion has no spans, and an edit or a pin has some")
        return self


class _Entry(_Part):
    content_hash: str = Field(pattern=r"^[0-9a-z:]{8,128}$")
    title: str = ""
    detected: _Detected | None = None
    edits: dict[SegmentType, _Edit] = {}

    @field_validator("edits")
    @classmethod
    def _apart(cls, edits: dict[SegmentType, _Edit]) -> dict[SegmentType, _Edit]:
        _refuse_overlaps([span for edit in edits.values() for span in edit.spans])
        return edits


def export_markers(store: Store) -> str:
    """Sorted, and free of ids, dates and costs, so that the same markers give the same text."""
    rows = store.database.rows
    known = {row["content_hash"]: (row["title"], row["size"], result_of(row)) for row in rows("SELECT * FROM imported")}
    scanned = (
        "SELECT files.*, scans.* FROM files JOIN scans ON scans.id = scan_id WHERE outcome != 'unreadable' ORDER BY id"
    )
    for row in rows(scanned):
        known[row["content_hash"]] = (record_of(row, None).item.title, row["size"], result_of(row))
    edited = {row["content_hash"] for row in rows("SELECT content_hash FROM edits")}
    entries = []
    for content_hash in sorted((known.keys() | edited) - {""}):
        title, size, result = known.get(content_hash, ("", 0, None))
        entries.append(
            {
                "content_hash": content_hash,
                "title": title,
                "detected": result and _detected(size, result),
                "edits": {
                    edit.type: {"action": edit.action, "spans": [{"start": a, "end": b} for a, b in edit.spans]}
                    for edit in store.edits.of(content_hash)
                },
            }
        )
    return json.dumps({"format": FORMAT, "version": VERSION, "files": entries}, indent=1, sort_keys=True) + "\n"


def import_markers(store: Store, content: bytes) -> Counter[str]:
    """All or nothing. An imported edit replaces ours for the same content and type."""
    entries = _parse(content)
    counts: Counter[str] = Counter(files=len(entries), edits=0)
    with store.database.write() as db:
        for entry in entries:
            if found := entry.detected:
                segments = [segment.model_dump() for segment in found.segments]
                notes = {kind.value: note for kind, note in found.notes.items()}
                types = TYPES.validate_python(type_results(found.outcome, segments, notes, found.detector_version))
                unreadable = "It is no usable video." if found.outcome is Outcome.UNREADABLE else ""
                result = ScanResult(entry.content_hash, found.duration, types, unreadable)
                db.table("imported").insert(
                    result_row(result) | {"size": found.size, "title": entry.title}, replace=True
                )
            for kind, edit in entry.edits.items():
                spans = tuple((span.start, span.end) for span in edit.spans)
                store.edits.put(Edit(entry.content_hash, kind, edit.action, spans))
                counts["edits"] += 1
    return counts


def _detected(size: int, result: ScanResult) -> dict[str, Any]:
    return {
        "size": size,
        "duration": result.duration,
        "outcome": result.outcome,
        "detector_version": min((part.detector_version for part in result.types), default=0),
        "segments": [vars(segment) for segment in result.segments],
        "notes": dict(result.notes),
    }


def _refuse_overlaps(spans: list[_Span]) -> None:
    if any(later.start < earlier.end for earlier, later in pairwise(sorted(spans, key=lambda span: span.start))):
        raise ValueError("two segments overlap")


def _parse(content: bytes) -> list[_Entry]:
    if len(content) > LARGEST_IMPORT:
        raise BadImport(f"The file is over {LARGEST_IMPORT // 1_000_000} MB, the most that an import may be.")
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise BadImport(f"The file is not valid JSON: {error}.") from None
    if not (
        isinstance(document, dict) and document.get("format") == FORMAT and isinstance(document.get("files"), list)
    ):
        raise BadImport("The file is not one that `sidecar export` wrote.")
    if document.get("version") != VERSION:
        fix = "Upgrade it" if isinstance(document.get("version"), int) else "It must be a number, without quotes"
        raise BadImport(
            f"The file has format version {document.get('version')!r}; this sidecar reads {VERSION}. {fix}."
        )
    entries: dict[str, _Entry] = {}
    for number, raw in enumerate(document["files"], 1):
        name = f"Entry {number}" + (f" ({raw['title']!r})" if isinstance(raw, dict) and raw.get("title") else "")
        try:
            entry = _Entry.model_validate(raw)
        except ValidationError as error:
            fault = error.errors()[0]
            where, rule = ".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")
            raise BadImport(f"{name} is wrong at {where or 'its top level'}: {rule}. Nothing was imported.") from None
        if entries.setdefault(entry.content_hash, entry) != entry:
            raise BadImport(f"{name} contradicts an earlier entry for the same file. Nothing was imported.")
    return list(entries.values())
