"""Completed scans. Only the catalog comes here."""

from dataclasses import replace

from sidecar.model import FileKey, MediaFile, Method, Outcome, Reason, Scan
from sidecar.store.database import Queries
from sidecar.store.rows import BY_KEY, scan_of, scan_row

OF_FILE = f"scans INDEXED BY scans_by_file WHERE {BY_KEY}"


class Scans(Queries):
    def add(self, scan: Scan) -> Scan:
        return replace(scan, id=self._database.insert("scans", scan_row(scan)))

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
