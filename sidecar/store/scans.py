"""Completed scans. Only the catalog comes here."""

from dataclasses import replace

from sidecar.model import FileKey, MediaFile, Method, Outcome, Reason, Scan
from sidecar.store.database import Database
from sidecar.store.rows import BY_KEY, scan_of, scan_row

OF_FILE = f"scans INDEXED BY scans_by_file WHERE {BY_KEY}"


class Scans:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, scan: Scan) -> Scan:
        row = scan_row(scan)
        with self._database.write() as db:
            added = db.execute(f"INSERT INTO scans ({', '.join(row)}) VALUES (:{', :'.join(row)})", row)
        return replace(scan, id=added.lastrowid or 0)

    def of_size(self, size: int) -> list[Scan]:
        """Those that a file of this size might turn out to match, newest first."""
        sql = "SELECT * FROM scans WHERE size = ? AND content_hash != '' AND unreadable = '' ORDER BY id DESC LIMIT 100"
        return list(map(scan_of, self._database.rows(sql, (size,))))

    def latest(self, key: FileKey) -> Scan | None:
        return next(map(scan_of, self._database.rows(f"SELECT * FROM {OF_FILE} ORDER BY id DESC LIMIT 1", key)), None)

    def last_scan_now(self, key: FileKey) -> int:
        """The id of the latest scan for which an admin had the whole file read again; 0 if there is none."""
        sql = f"SELECT max(id) FROM {OF_FILE} AND reason = ? AND method = ?"
        return self._database.value(sql, (*key, Reason.ADMIN, Method.FULL)) or 0

    def times_unreadable(self, file: MediaFile) -> int:
        sql = f"SELECT count(*) FROM {OF_FILE} AND size = ? AND tag = ? AND outcome = ?"
        return int(self._database.value(sql, (*file.key, file.signature.size, file.signature.tag, Outcome.UNREADABLE)))
