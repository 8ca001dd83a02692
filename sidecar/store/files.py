"""The files that have been scanned or edited, from first sight to deletion. Only the catalog writes here."""

from collections.abc import Sequence

from sidecar.model import FileKey, Item, MediaFile, Record
from sidecar.store.database import Database
from sidecar.store.rows import BY_KEY, file_row, record_of, scan_of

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
        return self.where("server = ? AND item_id = ?", (server, item_id), "files_by_item")

    def with_content(self, content_hash: str) -> list[Record]:
        return self.where("content_hash = ?", (content_hash,))

    def titled(self, server: str, title: str) -> list[str]:
        """The ids of a series' episodes, or of a film, by name."""
        sql = (
            "SELECT item_id FROM files INDEXED BY files_by_series_name WHERE server = ?1 AND series_name = ?2 UNION "
            "SELECT item_id FROM files INDEXED BY films_by_name WHERE server = ?1 AND name = ?2 AND kind = 'movie'"
        )
        return [row["item_id"] for row in self._database.rows(sql, (server, title))]

    def of_series(self, server: str, series_id: str) -> list[Record]:
        return self.where("server = ? AND series_id = ?", (server, series_id), "files_by_series")

    def of_pilot(self, server: str, series_id: str) -> list[Record]:
        clause = "server = ? AND series_id = ? AND season = 1 AND episode = 1"
        return self.where(clause, (server, series_id), "files_by_series")

    def of_season(self, server: str, series_id: str, season: int | None) -> list[Record]:
        clause = "server = ? AND series_id = ? AND season IS ?"
        return self.where(clause, (server, series_id, season), "files_by_series")

    def item_ids(self, server: str, after: str, limit: int) -> list[str]:
        sql = "SELECT DISTINCT item_id FROM files WHERE server = ? AND item_id > ? ORDER BY item_id LIMIT ?"
        return [row["item_id"] for row in self._database.rows(sql, (server, after, limit))]

    def nearest_siblings(self, item: Item, limit: int) -> list[Record]:
        others = "server = ? AND series_id = ? AND item_id != ? AND scan_id IS NOT NULL"
        nearness = "ORDER BY abs(ifnull(season, 0) - ?), abs(ifnull(episode, 0) - ?) LIMIT ?"
        values = (item.server, item.series_id, item.id, item.season or 0, item.episode or 0, limit)
        return self.where(f"{others} {nearness}", values, "files_by_series") if item.series_id else []

    def gone_item_ids(self, server: str, retire_before: float, delete_before: float) -> list[str]:
        """Those that left before the one date and are not yet retired, or before the other."""
        sql = (
            "SELECT item_id FROM files INDEXED BY files_gone WHERE server = ?1 AND gone_at <= max(?2, ?3) "
            "AND (gone_at <= ?3 OR NOT retired)"
        )
        return list({row["item_id"] for row in self._database.rows(sql, (server, retire_before, delete_before))})

    def any_edited(self, size: int) -> bool:
        """Among files of this size, imported ones too."""
        sql = (
            "SELECT 1 FROM imported CROSS JOIN edits USING (content_hash) WHERE size = ?1 UNION ALL "
            "SELECT 1 FROM edits CROSS JOIN files USING (content_hash) WHERE size = ?1 LIMIT 1"
        )
        return bool(self._database.value(sql, (size,)))

    def with_edl(self, path: str) -> list[Record]:
        holders = "SELECT server, source_id FROM publications WHERE edl_path = ? AND edl_path != ''"
        return self.where(f"(server, source_id) IN ({holders})", (path,))

    def where(self, clause: str, parameters: Sequence[object], index: str = "") -> list[Record]:
        """SQLite takes `server = ?` to be selective, so a query that could walk the primary key names its index."""
        records, table = [], f"files INDEXED BY {index}" if index else "files"
        for row in self._database.rows(f"SELECT * FROM {table} WHERE {clause}", parameters):
            scans = self._database.rows("SELECT * FROM scans WHERE id = ?", (row["scan_id"],))
            records.append(record_of(row, scan_of(scans[0]) if scans else None))
        return records

    def put(self, item: Item, file: MediaFile) -> None:
        """Records the file as the server now lists it."""
        row = file_row(item, file) | {"gone_at": None, "retired": 0}
        changes = ", ".join(f"{name} = :{name}" for name in row if name not in FileKey._fields)
        values = ", ".join(f":{name}" for name in row)
        with self._database.write() as db:
            db.execute(
                f"INSERT INTO files ({', '.join(row)}) VALUES ({values}) "
                f"ON CONFLICT (server, source_id) DO UPDATE SET {changes}",
                row,
            )

    def set_content(self, key: FileKey, content_hash: str, scan_id: int | None = None) -> None:
        """An empty hash says that the content is not known."""
        with self._database.write() as db:
            db.execute(
                f"UPDATE files SET {HOLD_EDITS}, content_hash = :hash, scan_id = :scan "
                "WHERE server = :server AND source_id = :source_id",
                {"hash": content_hash, "scan": scan_id, **key._asdict()},
            )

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

    def delete(self, key: FileKey) -> None:
        """With its scans, its theme searches and the record of what was published."""
        with self._database.write() as db:
            db.execute(f"DELETE FROM files WHERE {BY_KEY}", key)

    def _update(self, key: FileKey, **values: object) -> None:
        with self._database.write() as db:
            db.table("files").update(key, values)
