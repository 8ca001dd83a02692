"""What another sidecar has found in content. Only an admin's own action calls what writes here."""

from dataclasses import dataclass

from sidecar.model import ScanResult
from sidecar.store.database import Queries, Row
from sidecar.store.rows import outdate, result_of, result_row


@dataclass(frozen=True)
class Entry:
    """One content's part of an export."""

    title: str
    size: int
    result: ScanResult


class Imported(Queries):
    def of(self, content_hash: str) -> Entry | None:
        rows = self._database.rows("SELECT * FROM imported WHERE content_hash = ?", (content_hash,))
        return next(map(entry_of, rows), None)

    def of_size(self, size: int) -> list[Entry]:
        return list(map(entry_of, self._database.rows("SELECT * FROM imported WHERE size = ? AND size > 0", (size,))))

    def put(self, row: Row) -> None:
        """Takes an `entry_row`."""
        with self._database.write() as db:
            self._database.insert("imported", row, "REPLACE")
            outdate(db, "content_hash = ?", (row["content_hash"],))


def entry_row(entry: Entry) -> Row:
    return result_row(entry.result) | {"title": entry.title, "size": entry.size}


def entry_of(row: Row) -> Entry:
    return Entry(row["title"], row["size"], result_of(row))
