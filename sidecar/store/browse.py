"""The console's queries. Each walks an index and stops at its limit, so none slows as the store grows."""

from enum import StrEnum

from sidecar.model import Record
from sidecar.store.store import Store

LAST_CHARACTER = "\U0010ffff"
ARTICLES = ("", "The ", "A ", "An ")


class Filter(StrEnum):
    UNSURE = "unsure"
    UNREADABLE = "unreadable"
    UNPUBLISHED = "unpublished"
    HELD = "held"


def _with_outcome(outcome: Filter) -> str:
    return (
        "scans INDEXED BY scans_by_outcome CROSS JOIN files ON scan_id = id "
        f"WHERE outcome = '{outcome}' AND gone_at IS NULL ORDER BY id DESC"
    )


SELECTIONS = {
    None: "files INDEXED BY files_by_scan WHERE scan_id IS NOT NULL AND gone_at IS NULL ORDER BY scan_id DESC",
    Filter.UNSURE: _with_outcome(Filter.UNSURE),
    Filter.UNREADABLE: _with_outcome(Filter.UNREADABLE),
    Filter.UNPUBLISHED: (
        "publications INDEXED BY publications_unpublished CROSS JOIN files USING (server, source_id) "
        "WHERE (owed OR note != '') AND gone_at IS NULL ORDER BY publications.server, publications.source_id"
    ),
    Filter.HELD: "files INDEXED BY files_held WHERE held_hash != '' AND gone_at IS NULL ORDER BY server, source_id",
}


class Browse:
    def __init__(self, store: Store) -> None:
        self._files, self._rows = store.files, store.database.rows

    def files(self, only: Filter | None, limit: int, offset: int) -> list[Record]:
        """With no filter, the most recently scanned."""
        rows = self._rows(f"SELECT files.rowid AS n FROM {SELECTIONS[only]} LIMIT ? OFFSET ?", (limit, offset))
        return [record for row in rows for record in self._files.where("rowid = ?", (row["n"],))]

    def series_starting(self, server: str, text: str, limit: int) -> list[tuple[str, str]]:
        """As (id, name). An index cannot find text in the middle of a title, so only an article is passed over."""
        sql = (
            "SELECT DISTINCT series_name, series_id FROM files INDEXED BY files_by_series_name "
            "WHERE server = ? AND series_name BETWEEN ? AND ? AND series_id != '' LIMIT ?"
        )
        rows = [row for bounds in _starts(text) for row in self._rows(sql, (server, *bounds, limit))]
        return list({row["series_id"]: row["series_name"] for row in rows}.items())[:limit]

    def films_starting(self, server: str, text: str, limit: int) -> list[Record]:
        clause = "server = ? AND kind = 'movie' AND name BETWEEN ? AND ? ORDER BY name LIMIT ?"
        found = [record for bounds in _starts(text) for record in self._files.where(clause, (server, *bounds, limit))]
        return list({record.file.key: record for record in found}.values())[:limit]

    def episodes(self, server: str, series_id: str) -> list[Record]:
        return self._files.where("server = ? AND series_id = ? ORDER BY season, episode", (server, series_id))

    def publish_problem(self, server: str) -> str:
        """Why one of the files whose publishing has failed is still owed; empty if there is none."""
        sql = (
            "SELECT note FROM publications INDEXED BY publications_owed CROSS JOIN files USING (server, source_id) "
            "WHERE server = ? AND owed AND note != '' AND gone_at IS NULL LIMIT 1"
        )
        return next((row["note"] for row in self._rows(sql, (server,))), "")

    def recent_costs(self, limit: int) -> list[tuple[int, int]]:
        """(bytes read, size of the file) of the latest scans, oldest first."""
        rows = self._rows("SELECT bytes_read, size FROM scans ORDER BY id DESC LIMIT ?", (limit,))
        return [(row["bytes_read"], row["size"]) for row in reversed(rows)]


def _starts(text: str) -> list[tuple[str, str]]:
    return [(article + text, article + text + LAST_CHARACTER) for article in ARTICLES]
