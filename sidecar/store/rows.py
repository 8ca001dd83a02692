"""Rows to the model and back."""

from pydantic import TypeAdapter

from sidecar.model import (
    FileKey,
    Finding,
    Item,
    ItemKind,
    Marker,
    MediaFile,
    Method,
    Outcome,
    Reason,
    Record,
    Scan,
    Segment,
    SegmentType,
    Signature,
)
from sidecar.store.database import Row

SEGMENTS = TypeAdapter(tuple[Segment, ...])
NOTES = TypeAdapter(tuple[tuple[SegmentType, str], ...])
MARKERS = TypeAdapter(tuple[Marker, ...])
SPANS = TypeAdapter(tuple[tuple[float, float], ...])

BY_KEY = "server = ? AND source_id = ?"
ANYTHING_OUT = "(markers != '[]' OR unconfirmed != '[]' OR edl_path != '')"  # of a publication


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
    }


def record_of(row: Row, scan: Scan | None) -> Record:
    file = MediaFile(key_of(row), row["version_id"], row["path"], _signature_of(row))
    item = Item(
        server=row["server"],
        id=row["item_id"],
        kind=ItemKind(row["kind"]),
        name=row["name"],
        series_id=row["series_id"],
        series_name=row["series_name"],
        season=row["season"],
        episode=row["episode"],
        last_episode=row["last_episode"],
        files=(file,),
    )
    return Record(item, file, scan, row["content_hash"], row["held_hash"], row["gone_at"], bool(row["retired"]))


def finding_row(finding: Finding) -> Row:
    lists = {"segments": SEGMENTS.dump_json(finding.segments), "notes": NOTES.dump_json(finding.notes)}
    return vars(finding) | {name: text.decode() for name, text in lists.items()}


def finding_of(row: Row) -> Finding:
    return Finding(
        content_hash=row["content_hash"],
        outcome=Outcome(row["outcome"]),
        duration=row["duration"],
        segments=SEGMENTS.validate_json(row["segments"]),
        notes=NOTES.validate_json(row["notes"]),
        detector_version=row["detector_version"],
    )


def scan_row(scan: Scan) -> Row:
    plain = ("method", "reason", "finished_at", "seconds", "bytes_read", "requests", "newest_theme")
    return (
        scan.key._asdict()
        | vars(scan.signature)
        | finding_row(scan.finding)
        | {name: vars(scan)[name] for name in plain}
    )


def scan_of(row: Row) -> Scan:
    return Scan(
        key=key_of(row),
        signature=_signature_of(row),
        finding=finding_of(row),
        method=Method(row["method"]),
        reason=Reason(row["reason"]),
        finished_at=row["finished_at"],
        seconds=row["seconds"],
        bytes_read=row["bytes_read"],
        requests=row["requests"],
        newest_theme=row["newest_theme"],
        id=row["id"],
    )


def key_of(row: Row) -> FileKey:
    return FileKey(row["server"], row["source_id"])


def _signature_of(row: Row) -> Signature:
    return Signature(row["size"], row["runtime"], row["tag"])
