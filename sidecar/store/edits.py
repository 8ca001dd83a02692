"""The admin's edits, pins and deletions. Only an admin's own action calls what writes here."""

from sidecar.model import Edit, EditAction, SegmentType
from sidecar.store.database import Database
from sidecar.store.rows import SPANS


class Edits:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, content_hash: str) -> list[Edit]:
        rows = self._database.rows("SELECT * FROM edits WHERE content_hash = ? ORDER BY type", (content_hash,))
        return [
            Edit(content_hash, SegmentType(row["type"]), EditAction(row["action"]), SPANS.validate_json(row["spans"]))
            for row in rows
        ]

    def put(self, edit: Edit) -> None:
        with self._database.write() as db:
            db.table("edits").insert(vars(edit) | {"spans": SPANS.dump_json(edit.spans).decode()}, replace=True)

    def remove(self, content_hash: str, kind: SegmentType) -> None:
        with self._database.write() as db:
            db.execute("DELETE FROM edits WHERE content_hash = ? AND type = ?", (content_hash, kind))
