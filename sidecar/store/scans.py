"""Completed scans, and the themes that they learnt."""

from collections.abc import Sequence
from dataclasses import replace

from sidecar.model import FileKey, Finding, Item, MediaFile, Outcome, Reason, Scan, SegmentType, Theme
from sidecar.store.database import Database
from sidecar.store.files import Files
from sidecar.store.rows import BY_KEY, finding_of, scan_of, scan_row

MOST_THEMES = 16  # a long-running series has had many, and each one costs the search a little
USABLE = "size = ? AND content_hash != '' AND outcome != 'unreadable'"


class Scans:
    def __init__(self, database: Database, files: Files) -> None:
        self._database, self._files = database, files

    def add(self, item: Item, file: MediaFile, scan: Scan, learnt: Sequence[Theme] = ()) -> Scan:
        """The one transaction of a completed scan."""
        with self._database.write() as db:
            self._files.observe(item, file)
            for theme in learnt:
                row = {"server": item.server, "series_id": item.series_id, **vars(theme)}
                theme_id = db.table("themes").insert(row).last_rowid or 0
                if theme.type is SegmentType.INTRO:
                    scan = replace(scan, newest_theme=theme_id)
            scan = replace(scan, id=db.table("scans").insert(scan_row(scan)).last_rowid or 0)
            self._files.set_content(file.key, scan.finding.content_hash, scan.id)
        return scan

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

    def findings_of_size(self, size: int) -> list[Finding]:
        """What a file of this size might turn out to be: our own scans, newest first, and then imports."""
        scans = self._database.rows(f"SELECT * FROM scans WHERE {USABLE} ORDER BY id DESC LIMIT 100", (size,))
        return [
            finding_of(row) for row in scans + self._database.rows(f"SELECT * FROM imported WHERE {USABLE}", (size,))
        ]

    def bytes_since(self, moment: float) -> list[tuple[str, int]]:
        """(path, bytes) of each scan since then."""
        sql = "SELECT path, bytes_read FROM scans JOIN files USING (server, source_id) WHERE finished_at >= ?"
        return [(row["path"], row["bytes_read"]) for row in self._database.rows(sql, (moment,))]

    def was_watched(self, item: Item) -> bool:
        """Whether someone's playback has ever led to a scan in this series."""
        sql = (
            "SELECT 1 FROM files JOIN scans USING (server, source_id) "
            "WHERE server = ? AND series_id = ? AND reason IN (?, ?) LIMIT 1"
        )
        return bool(self._database.value(sql, (item.server, item.series_id, Reason.PLAYING, Reason.NEXT_EPISODE)))

    def themes(self, item: Item) -> tuple[Theme, ...]:
        sql = "SELECT type, fingerprint FROM themes WHERE server = ? AND series_id = ? ORDER BY id DESC LIMIT ?"
        rows = self._database.rows(sql, (item.server, item.series_id, MOST_THEMES))
        return tuple(Theme(SegmentType(row["type"]), row["fingerprint"]) for row in rows)

    def newest_theme(self, item: Item) -> int:
        sql = "SELECT max(id) FROM themes WHERE server = ? AND series_id = ? AND type = ?"
        return int(self._database.value(sql, (item.server, item.series_id, SegmentType.INTRO)) or 0)
