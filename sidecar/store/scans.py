"""Completed scans. Only the catalog writes here."""

from dataclasses import replace

from sidecar.model import FileKey, Item, MediaFile, Outcome, Reason, Scan, ScanResult
from sidecar.store.database import Database
from sidecar.store.rows import BY_KEY, file_of, result_of, result_row, scan_of, scan_row

USABLE = "size = ? AND content_hash != '' AND unreadable = ''"


class Scans:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, scan: Scan) -> Scan:
        row = scan_row(scan)
        with self._database.write() as db:
            added = db.execute(
                f"INSERT INTO scans ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", [*row.values()]
            )
        return replace(scan, id=added.lastrowid or 0)

    def amend(self, scan: Scan, result: ScanResult) -> None:
        with self._database.write() as db:
            db.table("scans").update(scan.id, result_row(result))

    def recent(self, limit: int, before: int | None = None) -> list[Scan]:
        sql = "SELECT * FROM scans WHERE id < ? ORDER BY id DESC LIMIT ?"
        return [scan_of(row) for row in self._database.rows(sql, (before or 2**63 - 1, limit))]

    def of_file(self, key: FileKey, limit: int) -> list[Scan]:
        sql = f"SELECT * FROM scans WHERE {BY_KEY} ORDER BY id DESC LIMIT ?"
        return [scan_of(row) for row in self._database.rows(sql, (*key, limit))]

    def times_unreadable(self, file: MediaFile) -> int:
        sql = f"SELECT count(*) FROM scans INDEXED BY scans_by_file WHERE {BY_KEY} AND size = ? AND tag = ?"
        sql += " AND outcome = ?"
        return int(self._database.value(sql, (*file.key, file.signature.size, file.signature.tag, Outcome.UNREADABLE)))

    def results_of_size(self, size: int) -> list[ScanResult]:
        """What a file of this size might turn out to be: our own scans, newest first, and then imports."""
        scans = self._database.rows(f"SELECT * FROM scans WHERE {USABLE} ORDER BY id DESC LIMIT 100", (size,))
        imports = self._database.rows(f"SELECT * FROM imported WHERE {USABLE}", (size,))
        return [result_of(row) for row in scans + imports]

    def reads_since(self, moment: float) -> list[tuple[MediaFile, int]]:
        """The file and the bytes of each scan and each theme search since then."""
        sql = "SELECT files.*, bytes_read FROM {} CROSS JOIN files USING (server, source_id) WHERE finished_at >= ?"
        rows = [
            row for table in ("scans", "theme_searches") for row in self._database.rows(sql.format(table), (moment,))
        ]
        return [(file_of(row), row["bytes_read"]) for row in rows]

    def was_watched(self, item: Item) -> bool:
        """Whether someone's playback has ever led to a scan in this series."""
        sql = (
            "SELECT 1 FROM files INDEXED BY files_by_series CROSS JOIN scans USING (server, source_id) "
            "WHERE server = ? AND series_id = ? AND reason IN (?, ?) LIMIT 1"
        )
        return bool(self._database.value(sql, (item.server, item.series_id, Reason.PLAYING, Reason.NEXT_EPISODE)))
