"""The files that have been scanned or edited, from first sight to deletion."""

from collections.abc import Sequence

from sidecar.model import FileKey, Item, MediaFile, Record
from sidecar.store.database import Database
from sidecar.store.rows import ANYTHING_OUT, BY_KEY, file_row, record_of, scan_of

# Edits follow content, so when it changes the old hash is kept to show which edits await review.
HOLD_EDITS = """
    held_hash = CASE
        WHEN content_hash != :hash AND content_hash IN (SELECT content_hash FROM edits) THEN content_hash
        WHEN held_hash = :hash THEN ''
        ELSE held_hash
    END
"""


class Files:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, key: FileKey) -> Record | None:
        return next(iter(self.where(BY_KEY, key)), None)

    def of_item(self, server: str, item_id: str) -> list[Record]:
        return self.where("server = ? AND item_id = ?", (server, item_id))

    def with_content(self, content_hash: str) -> list[Record]:
        return self.where("content_hash = ?", (content_hash,))

    def titled(self, server: str, title: str) -> list[str]:
        """The ids of a series' episodes, or of a film, by name."""
        name = "iif(kind = 'movie', name, series_name) COLLATE NOCASE"
        sql = f"SELECT DISTINCT item_id FROM files WHERE server = ? AND {name} = ?"
        return [row["item_id"] for row in self._database.rows(sql, (server, title))]

    def item_ids(self, server: str, after: str, limit: int) -> list[str]:
        sql = "SELECT DISTINCT item_id FROM files WHERE server = ? AND item_id > ? ORDER BY item_id LIMIT ?"
        return [row["item_id"] for row in self._database.rows(sql, (server, after, limit))]

    def nearest_siblings(self, item: Item, limit: int) -> list[Record]:
        others = "server = ? AND series_id = ? AND item_id != ? AND scan_id IS NOT NULL"
        nearness = "ORDER BY abs(ifnull(season, 0) - ?), abs(ifnull(episode, 0) - ?) LIMIT ?"
        values = (item.server, item.series_id, item.id, item.season or 0, item.episode or 0, limit)
        return self.where(f"{others} {nearness}", values) if item.series_id else []

    def gone_since(self, server: str, before: float) -> list[Record]:
        return self.where("server = ? AND gone_at <= ?", (server, before))

    def with_edl(self, path: str) -> list[Record]:
        return self.where(
            "(server, source_id) IN (SELECT server, source_id FROM publications WHERE edl_path = ?)", (path,)
        )

    def where(self, clause: str, parameters: Sequence[object]) -> list[Record]:
        records = []
        for row in self._database.rows(f"SELECT * FROM files WHERE {clause}", parameters):
            scans = self._database.rows("SELECT * FROM scans WHERE id = ?", (row["scan_id"],))
            records.append(record_of(row, scan_of(scans[0]) if scans else None))
        return records

    def observe(self, item: Item, file: MediaFile) -> None:
        """Record the file as the server now lists it. Nothing is written if nothing differs."""
        known, row = self.get(file.key), file_row(item, file)
        if known and known.gone_at is None and file_row(known.item, known.file) == row:
            return
        with self._database.write() as db:
            if known is None:
                db.table("files").insert(row)
                return
            db.table("files").update(file.key, row | {"gone_at": None, "retired": 0})
            if known.file.signature != file.signature:
                self.set_content(file.key, "")
            elif known.gone_at is not None:
                self._owe_a_look(file.key)

    def set_content(self, key: FileKey, content_hash: str, scan_id: int | None = None) -> None:
        """An empty hash says that the content is no longer what was scanned."""
        with self._database.write() as db:
            db.execute(
                f"UPDATE files SET {HOLD_EDITS}, content_hash = :hash, scan_id = :scan "
                "WHERE server = :server AND source_id = :source_id",
                {"hash": content_hash, "scan": scan_id, **key._asdict()},
            )
            if not content_hash:
                self._owe_a_look(key)

    def end_review(self, key: FileKey) -> None:
        self._update(key, held_hash="")

    def mark_gone(self, key: FileKey, now: float) -> None:
        self._update(key, gone_at=now)

    def retire(self, key: FileKey) -> None:
        self._update(key, retired=1)

    def shift_gone_dates(self, seconds: float) -> None:
        """Keeps a jump of the clock from counting as time that an item was away."""
        with self._database.write() as db:
            db.execute("UPDATE files SET gone_at = gone_at + ? WHERE gone_at IS NOT NULL", (seconds,))

    def delete(self, record: Record) -> None:
        """With its scans, and with its series' themes if it was the last to have a scan."""
        series = (record.item.server, record.item.series_id)
        with self._database.write() as db:
            db.execute(f"DELETE FROM files WHERE {BY_KEY}", record.file.key)
            db.execute(
                "DELETE FROM themes WHERE server = ?1 AND series_id = ?2 AND NOT EXISTS "
                "(SELECT 1 FROM files JOIN scans USING (server, source_id) WHERE server = ?1 AND series_id = ?2)",
                series,
            )

    def _owe_a_look(self, key: FileKey) -> None:
        """Whoever notices that a file changed or came back, what was published for it is then put right."""
        with self._database.write() as db:
            db.execute(f"UPDATE publications SET owed = 1 WHERE {BY_KEY} AND {ANYTHING_OUT}", key)

    def _update(self, key: FileKey, **values: object) -> None:
        with self._database.write() as db:
            db.table("files").update(key, values)
