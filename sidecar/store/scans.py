"""Completed scans. Only the catalog writes here."""

from dataclasses import replace

from sidecar.model import FileKey, Item, ItemKind, MediaFile, Outcome, Reason, Scan, ScanResult
from sidecar.store.database import Database
from sidecar.store.rows import BY_KEY, doubts_row, file_of, result_of, result_row, scan_of, scan_row

USABLE = "size = ? AND content_hash != '' AND unreadable = ''"
LATELY = 1000  # scans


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
            db.table("scans").update(scan.id, result_row(result) | doubts_row(result))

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

    def items_since(self, server: str, reason: Reason, moment: float) -> set[str]:
        """The ids of the items that have been scanned for this reason since then."""
        sql = (
            "SELECT item_id FROM scans INDEXED BY scans_by_time CROSS JOIN files USING (server, source_id) "
            "WHERE finished_at >= ? AND server = ? AND reason = ?"
        )
        return {row["item_id"] for row in self._database.rows(sql, (moment, server, reason))}

    def mean_bytes(self, server: str, reason: Reason) -> dict[ItemKind, float]:
        """What a file has lately cost that was scanned for this reason, with its theme searches."""
        sql = """
            SELECT kind, avg(scanned + (
                SELECT total(bytes_read) FROM theme_searches WHERE server = ?1 AND source_id = files.source_id
            )) AS mean
            FROM (
                SELECT server, source_id, sum(bytes_read) AS scanned
                FROM (SELECT server, source_id, reason, bytes_read FROM scans ORDER BY id DESC LIMIT ?3)
                WHERE server = ?1 AND reason = ?2 GROUP BY source_id
            ) CROSS JOIN files USING (server, source_id) GROUP BY kind
        """
        return {ItemKind(row["kind"]): row["mean"] for row in self._database.rows(sql, (server, reason, LATELY))}

    def was_watched(self, item: Item) -> bool:
        """Whether someone's playback has ever led to a scan in this series."""
        sql = (
            "SELECT 1 FROM files INDEXED BY files_by_series CROSS JOIN scans USING (server, source_id) "
            "WHERE server = ? AND series_id = ? AND reason IN (?, ?) LIMIT 1"
        )
        return bool(self._database.value(sql, (item.server, item.series_id, Reason.PLAYING, Reason.NEXT_EPISODE)))
