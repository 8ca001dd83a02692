"""The files that have been scanned or edited, from first sight to deletion."""

from collections.abc import Sequence

from sidecar.model import FileKey, Item, MediaFile, Record
from sidecar.store.database import Queries
from sidecar.store.rows import (
    BY_KEY,
    FRESH,
    JUST_CHANGED,
    NOTICED,
    SAME_SHOW,
    file_row,
    key_of,
    outdate,
    record_of,
    scan_of,
)


class Records(Queries):
    def get(self, key: FileKey) -> Record | None:
        return next(iter(self._records(BY_KEY, key)), None)

    def _records(self, clause: str, parameters: Sequence[object], index: str = "") -> list[Record]:
        """SQLite takes `server = ?` to be selective, so a query that could walk the primary key names its index."""
        records, table = [], f"files INDEXED BY {index}" if index else "files"
        for row in self._database.rows(f"SELECT * FROM {table} WHERE {clause}", parameters):
            scans = self._database.rows("SELECT * FROM scans WHERE id = ?", (row["scan_id"],))
            records.append(record_of(row, scan_of(scans[0]) if scans else None))
        return records


class Files(Records):
    def in_place_of(self, series: int, item: Item) -> list[Record]:
        """The server's files for the same episode, or for a film of the same name."""
        if item.series_id:
            clause = f"{SAME_SHOW} AND season = ?2 AND episode = ?3 AND +server = ?4"
            return self._records(clause, (series, item.season, item.episode, item.server))
        clause = "server = ? AND kind = 'movie' AND name = ?"
        return self._records(clause, (item.server, item.name), "films_by_name")

    def of_show(self, series: int) -> list[Record]:
        return self._records(SAME_SHOW, (series,))

    def samples(self, series: int, limit: int) -> list[Record]:
        """Episodes whose content is known."""
        clause = "series = ? AND content_hash != '' ORDER BY season, episode LIMIT ?"
        return self._records(clause, (series, limit), "files_by_our_series")

    def nearest_siblings(self, series: int, item: Item, limit: int) -> list[Record]:
        others = "series = ? AND item_id != ? AND scan_id IS NOT NULL"
        nearness = "ORDER BY abs(ifnull(season, 0) - ?), abs(ifnull(episode, 0) - ?) LIMIT ?"
        values = (series, item.id, item.season or 0, item.episode or 0, limit)
        return self._records(f"{others} {nearness}", values, "files_by_our_series") if series else []

    def put(self, item: Item, file: MediaFile, series: int) -> None:
        """Records the file as the server now lists it."""
        row = file_row(item, file) | {"series": series, "gone_at": None, "retired": 0, "stale": JUST_CHANGED}
        changes = ", ".join(f"{name} = :{name}" for name in row if name not in FileKey._fields)
        values = ", ".join(f":{name}" for name in row)
        self._database.execute(
            f"INSERT INTO files ({', '.join(row)}) VALUES ({values}) "
            f"ON CONFLICT (server, source_id) DO UPDATE SET {changes}",
            row,
        )

    def update(self, key: FileKey, **values: object) -> None:
        """With no values, it only has the file's state worked out again."""
        changes = ", ".join([*(f"{name} = ?" for name in values), f"stale = {JUST_CHANGED}"])
        self._database.execute(f"UPDATE files SET {changes} WHERE {BY_KEY}", (*values.values(), *key))

    def shift_gone_dates(self, seconds: float) -> None:
        """Keeps a jump of the clock from counting as time that an item was away."""
        self._database.execute("UPDATE files SET gone_at = gone_at + ? WHERE gone_at IS NOT NULL", (seconds,))

    def delete(self, key: FileKey) -> None:
        """With its scans, its theme searches and what was seen of its markers."""
        self._database.execute(f"DELETE FROM files WHERE {BY_KEY}", key)

    def mark_season_stale(self, series: int, season: int | None) -> None:
        with self._database.write() as db:
            outdate(db, "series = ? AND season IS ?", (series, season))

    def mark_all_stale_unless(self, digest: str) -> None:
        """`digest` stands for all that states depend on outside the database."""
        if self._database.value("SELECT digest FROM state_inputs") != digest:
            with self._database.write() as db:
                db.execute(f"UPDATE files SET stale = {NOTICED}")
                db.execute("DELETE FROM state_inputs")
                db.execute("INSERT INTO state_inputs VALUES (?)", (digest,))

    def stale(self, at_least: int, limit: int = -1) -> list[FileKey]:
        sql = "SELECT server, source_id FROM files INDEXED BY files_stale WHERE stale > 0 AND stale >= ? LIMIT ?"
        return list(map(key_of, self._database.rows(sql, (at_least, limit))))

    def notice_changes(self) -> list[FileKey]:
        """The files that have become stale since the last call. It runs within a transaction."""
        if keys := self.stale(JUST_CHANGED):
            self._database.db.execute(f"UPDATE files SET stale = {NOTICED} WHERE stale > 0 AND stale = {JUST_CHANGED}")
        return keys

    def set_state(self, key: FileKey, columns: Sequence[str]) -> None:
        """It runs within a transaction."""
        sql = f"UPDATE files SET (state, obstacle, cause, sample) = (?, ?, ?, ?), stale = {FRESH} WHERE {BY_KEY}"
        self._database.db.execute(sql, (*columns, *key))
