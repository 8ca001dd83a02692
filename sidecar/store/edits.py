"""The admin's edits, pins and deletions. Only an admin's own action calls what writes here."""

from sidecar.model import Edit, EditAction, Record, SegmentType
from sidecar.store.database import Database, Row
from sidecar.store.rows import BY_KEY, SPANS

OF_TYPE = "content_hash = ? AND type = ?"


class Edits:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, content_hash: str) -> list[Edit]:
        rows = self._database.rows("SELECT * FROM edits WHERE content_hash = ? ORDER BY type", (content_hash,))
        return list(map(_edit_of, rows))

    def get(self, content_hash: str, kind: SegmentType) -> Edit | None:
        return next((edit for edit in self.of(content_hash) if edit.type is kind), None)

    def change(self, content_hash: str, kind: SegmentType, edit: Edit | None) -> None:
        """Sets or removes the edit, and keeps what was there for `undo`."""
        with self._database.write() as db:
            if (before := self.get(content_hash, kind)) != edit:
                row = _row(before) if before else (content_hash, kind, "", "[]")
                db.execute("INSERT OR REPLACE INTO earlier_edits VALUES (?, ?, ?, ?)", row)
                self._put(content_hash, kind, edit)

    def add(self, edit: Edit) -> None:
        """For a type that has no edit, with nothing to undo."""
        self._put(edit.content_hash, edit.type, edit)

    def earlier(self, content_hash: str) -> dict[SegmentType, Edit | None]:
        """For each type whose last change can be undone, what was there before."""
        rows = self._database.rows("SELECT * FROM earlier_edits WHERE content_hash = ?", (content_hash,))
        return {SegmentType(row["type"]): _edit_of(row) if row["action"] else None for row in rows}

    def undo(self, content_hash: str, kind: SegmentType) -> None:
        with self._database.write() as db:
            self._put(content_hash, kind, self.earlier(content_hash)[kind])
            db.execute(f"DELETE FROM earlier_edits WHERE {OF_TYPE}", (content_hash, kind))

    def held(self, record: Record) -> dict[SegmentType, Edit]:
        """The edits of the file's earlier content that still await review."""
        if not record.held_hash:
            return {}
        sql = f"SELECT type FROM reviewed WHERE {BY_KEY} AND content_hash = ?"
        done = {row["type"] for row in self._database.rows(sql, (*record.file.key, record.held_hash))}
        return {edit.type: edit for edit in self.of(record.held_hash) if edit.type not in done}

    def dismiss(self, record: Record, kind: SegmentType, *, has_copy: bool) -> bool:
        """Ends the review of one held edit, which stays for any copy of the old file. True if it was the last."""
        with self._database.write() as db:
            if has_copy:
                row = (*record.file.key, record.held_hash, kind)
                db.execute("INSERT OR IGNORE INTO reviewed VALUES (?, ?, ?, ?)", row)
            else:
                self._put(record.held_hash, kind, None)
            if last := not self.held(record):
                db.execute(f"DELETE FROM reviewed WHERE {BY_KEY}", record.file.key)
        return last

    def _put(self, content_hash: str, kind: SegmentType, edit: Edit | None) -> None:
        with self._database.write() as db:
            if edit:
                db.execute("INSERT OR REPLACE INTO edits VALUES (?, ?, ?, ?)", _row(edit))
            else:
                db.execute(f"DELETE FROM edits WHERE {OF_TYPE}", (content_hash, kind))


def _edit_of(row: Row) -> Edit:
    spans = SPANS.validate_json(row["spans"])
    return Edit(row["content_hash"], SegmentType(row["type"]), EditAction(row["action"]), spans)


def _row(edit: Edit) -> tuple[str, str, str, str]:
    return edit.content_hash, edit.type, edit.action, SPANS.dump_json(edit.spans).decode()
