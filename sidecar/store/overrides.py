"""Where an admin has overruled a safeguard. Only an admin's own action calls what writes here."""

from collections.abc import Sequence

from sidecar.model import Marker, Record, SegmentType
from sidecar.store.database import Database
from sidecar.store.files import Files
from sidecar.store.rows import BY_KEY, MARKERS

OF_CONTENT = f"{BY_KEY} AND content_hash = ?"


class Overrides:
    def __init__(self, database: Database) -> None:
        self._database = database

    def replaced(self, record: Record) -> dict[SegmentType, tuple[Marker, ...]]:
        """The types for which ours replace other providers' markers, and what those were."""
        rows = self._database.rows(f"SELECT * FROM replaced WHERE {OF_CONTENT}", _content(record))
        return {SegmentType(row["type"]): MARKERS.validate_json(row["markers"]) for row in rows}

    def with_replaced(self, server: str) -> list[Record]:
        """The files that are still there, and still have the content on which something was replaced."""
        same = "(server, source_id, content_hash) IN (SELECT server, source_id, content_hash FROM replaced)"
        return Files(self._database).where(f"server = ? AND gone_at IS NULL AND {same}", (server,))

    def replace(self, record: Record, kind: SegmentType, theirs: Sequence[Marker]) -> None:
        row = (*_content(record), kind, MARKERS.dump_json(tuple(theirs)).decode())
        with self._database.write() as db:
            db.execute("INSERT OR REPLACE INTO replaced VALUES (?, ?, ?, ?, ?)", row)

    def stop_replacing(self, record: Record, kind: SegmentType) -> None:
        with self._database.write() as db:
            db.execute(f"DELETE FROM replaced WHERE {OF_CONTENT} AND type = ?", (*_content(record), kind))

    def is_published_anyway(self, content_hash: str) -> bool:
        """Although the item has a version of another length."""
        return bool(self._database.value("SELECT 1 FROM published_anyway WHERE content_hash = ?", (content_hash,)))

    def publish_anyway(self, content_hash: str, on: bool) -> None:
        add = "INSERT OR IGNORE INTO published_anyway VALUES (?)"
        with self._database.write() as db:
            db.execute(add if on else "DELETE FROM published_anyway WHERE content_hash = ?", (content_hash,))


def _content(record: Record) -> tuple[str, str, str]:
    return record.file.key.server, record.file.key.source_id, record.content_hash
