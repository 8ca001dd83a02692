"""Rows to the model and back."""

from collections.abc import Sequence

import sqlite_utils
from pydantic import TypeAdapter

from sidecar.model import (
    FileKey,
    Item,
    MediaFile,
    Record,
    Scan,
    ScanResult,
    Signature,
    TypeResult,
)
from sidecar.store.database import Row

TYPES = TypeAdapter(tuple[TypeResult, ...])
FILES = TypeAdapter(tuple[MediaFile, ...])
ITEM, RECORD, SCAN = TypeAdapter(Item), TypeAdapter(Record), TypeAdapter(Scan)
SPANS = TypeAdapter(tuple[tuple[float, float], ...])

FRESH, NOTICED, JUST_CHANGED = 0, 1, 2  # the values of a file's `stale`
BY_KEY = "server = ? AND source_id = ?"
# Rows of every series that has the same identity as the series ?1.
SAME_SHOW = "series IN (SELECT id FROM series WHERE identity = (SELECT identity FROM series WHERE id = ?1))"


def outdate(db: sqlite_utils.Database, where: str, values: Sequence[object]) -> None:
    """Every write that bears on a file's state calls this, so that the stored state is worked out again."""
    db.execute(f"UPDATE files SET stale = {JUST_CHANGED} WHERE {where}", values)


def file_row(item: Item, file: MediaFile) -> Row:
    return {
        **file.key._asdict(),
        **vars(file.signature),
        "item_id": item.id,
        "version_id": file.version_id,
        "kind": item.kind,
        "name": item.name,
        "series_id": item.series_id,
        "series_name": item.series_name,
        "season": item.season,
        "episode": item.episode,
        "last_episode": item.last_episode,
        "path": file.path,
        "link_path": file.link_path,
        "change_tag": item.change_tag,
        "versions": FILES.dump_json(item.files if len(item.files) > 1 else ()).decode(),
    }


def file_of(row: Row) -> MediaFile:
    return MediaFile(key_of(row), row["version_id"], row["path"], _signature_of(row), link_path=row["link_path"])


def record_of(row: Row, scan: Scan | None) -> Record:
    file, versions = file_of(row), FILES.validate_json(row["versions"])
    # A stored listing is older than anything that a server says.
    item = ITEM.validate_python(row | {"id": row["item_id"], "files": (file,), "listed_at": 0.0})
    return RECORD.validate_python(row | {"item": item, "file": file, "scan": scan, "versions": versions})


def result_row(result: ScanResult) -> Row:
    return {
        "content_hash": result.content_hash,
        "outcome": result.outcome,  # follows from the rest, and is stored for queries
        "duration": result.duration,
        "first_timestamp": result.first_timestamp,
        "unreadable": result.unreadable,
        "types": TYPES.dump_json(result.types).decode(),
    }


def result_of(row: Row) -> ScanResult:
    types = TYPES.validate_json(row["types"])
    return ScanResult(row["content_hash"], row["duration"], types, row["unreadable"], row["first_timestamp"])


def scan_row(scan: Scan) -> Row:
    plain = ("method", "reason", "finished_at", "seconds", "bytes_read", "requests")
    row = scan.key._asdict() | vars(scan.signature) | {name: vars(scan)[name] for name in plain}
    return row | result_row(scan.result)


def scan_of(row: Row) -> Scan:
    return SCAN.validate_python(row | {"key": key_of(row), "signature": _signature_of(row), "result": result_of(row)})


def key_of(row: Row) -> FileKey:
    return FileKey(row["server"], row["source_id"])


def _signature_of(row: Row) -> Signature:
    return Signature(row["size"], row["runtime"], row["tag"])
