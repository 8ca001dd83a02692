"""The console's queries. Each walks an index and stops at its limit, so none slows as the store grows."""

from collections.abc import Iterator, Mapping
from enum import StrEnum
from itertools import islice

from sidecar.model import FileKey, Record, SegmentType
from sidecar.store.store import Store

LAST_CHARACTER = "\U0010ffff"
ARTICLES = ("", "The ", "A ", "An ")
# Most episodes have these. Nobody is asked to look for a recap or a preview.
EXPECTED_TYPES = (SegmentType.INTRO, SegmentType.CREDITS)

# The condition of the index scans_in_doubt, word for word. It only narrows the search.
IN_DOUBT = """(outcome = 'unreadable'
    OR types GLOB '*"intro","status":"unsure"*' OR types GLOB '*"credits","status":"unsure"*'
    OR (outcome = 'found' AND types GLOB '*"credits","status":"absent"*'))"""
# The types of a file's scan that are left to an admin. An intro that waits for its theme may yet be found. Many
# episodes have no intro, but one that has another segment nearly always has credits.
UNSETTLED_TYPES = """
    SELECT kind FROM (
        SELECT json_extract(value, '$.type') AS kind, json_extract(value, '$.status') AS status,
            json_extract(value, '$.learn_at') AS learn_at
        FROM json_each(scans.types)
    )
    WHERE CASE kind
        WHEN 'intro' THEN status = 'unsure' AND learn_at IS NULL
        WHEN 'credits' THEN status = 'unsure' OR (status = 'absent' AND outcome = 'found')
    END
    AND NOT EXISTS (SELECT 1 FROM edits WHERE content_hash = files.content_hash AND type = kind)
    AND NOT EXISTS (SELECT 1 FROM types_off WHERE server = files.server AND series_id = files.series_id AND type = kind)
"""
NEVER_EDITED = "NOT EXISTS (SELECT 1 FROM edits WHERE content_hash = files.content_hash)"
NOBODY_MARKS = """NOT EXISTS (
    SELECT 1 FROM publications
    WHERE server = files.server AND source_id = files.source_id AND instr(left_to_others, kind)
)"""
UNSETTLED = f"iif(outcome = 'unreadable', {NEVER_EDITED}, EXISTS ({UNSETTLED_TYPES} AND {NOBODY_MARKS}))"


class Filter(StrEnum):
    ATTENTION = "attention"
    UNSURE = "unsure"
    UNREADABLE = "unreadable"
    UNPUBLISHED = "unpublished"
    HELD = "held"


def _scans(index: str, condition: str) -> str:
    return (
        f"scans INDEXED BY {index} CROSS JOIN files INDEXED BY files_by_scan ON scan_id = id "
        f"WHERE {condition} AND gone_at IS NULL ORDER BY id DESC"
    )


def _publications(index: str, condition: str) -> str:
    return (
        f"publications INDEXED BY {index} CROSS JOIN files USING (server, source_id) "
        f"WHERE {condition} AND gone_at IS NULL ORDER BY publications.server, publications.source_id"
    )


def _held(condition: str = "1") -> str:
    return (
        f"files INDEXED BY files_held WHERE held_hash != '' AND {condition} AND gone_at IS NULL "
        "ORDER BY server, source_id"
    )


SELECTIONS = {
    None: "files INDEXED BY files_by_scan WHERE scan_id IS NOT NULL AND gone_at IS NULL ORDER BY scan_id DESC",
    Filter.UNSURE: _scans("scans_by_outcome", f"outcome = 'unsure' AND ({NEVER_EDITED} OR {UNSETTLED})"),
    Filter.UNREADABLE: _scans("scans_by_outcome", f"outcome = 'unreadable' AND {NEVER_EDITED}"),
    Filter.UNPUBLISHED: _publications("publications_unpublished", "(owed OR note != '')"),
    Filter.HELD: _held(),
}
FAILED = _publications("publications_owed", "server = ? AND owed AND note != ''")
WITHHELD = _publications("publications_unpublished", "server = ? AND (owed OR note != '') AND note != ''")


class Browse:
    def __init__(self, store: Store) -> None:
        self._files, self._rows = store.files, store.database.rows

    def files(self, only: Filter | None, limit: int, offset: int) -> list[Record]:
        """With no filter, the most recently scanned."""
        rows = self._rows(f"SELECT files.rowid AS n FROM {SELECTIONS[only]} LIMIT ? OFFSET ?", (limit, offset))
        return [record for row in rows for record in self._files.where("rowid = ?", (row["n"],))]

    def needing_attention(self, servers: Mapping[str, bool], limit: int, offset: int) -> list[Record]:
        """`servers` says of each whether it publishes at all. If not, that is the server's fault and no file's."""
        rowids = islice(self._needing_attention(servers, offset + limit), offset, offset + limit)
        return [record for rowid in rowids for record in self._files.where("rowid = ?", (rowid,))]

    def count_needing_attention(self, servers: Mapping[str, bool], limit: int) -> int:
        return len(list(islice(self._needing_attention(servers, limit), limit)))

    def unsettled_types(self, key: FileKey) -> list[SegmentType]:
        """Whether or not another provider marks them."""
        sql = (
            f"SELECT (SELECT group_concat(kind) FROM ({UNSETTLED_TYPES})) AS kinds "
            "FROM files CROSS JOIN scans ON scan_id = id WHERE files.server = ? AND files.source_id = ?"
        )
        kinds = [name for row in self._rows(sql, key) for name in (row["kinds"] or "").split(",")]
        return [kind for kind in SegmentType if kind in kinds]

    def _needing_attention(self, servers: Mapping[str, bool], limit: int) -> Iterator[int]:
        """Held edits, then what is not published, then the newest doubtful scans."""
        names = list(servers)
        in_settings = f"files.server IN ({', '.join('?' * len(names))})"
        queries = [
            (_held(in_settings), names),
            *((WITHHELD if publishes else FAILED, [name]) for name, publishes in servers.items()),
            (_scans("scans_in_doubt", f"{IN_DOUBT} AND {in_settings} AND {UNSETTLED}"), names),
        ]
        seen: set[int] = set()
        for selection, values in queries:
            sql = f"SELECT files.rowid AS n FROM {selection} LIMIT ?"
            rowids = [row["n"] for row in self._rows(sql, (*values, limit))]
            yield from (rowid for rowid in rowids if rowid not in seen)
            seen.update(rowids)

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
        return next((row["note"] for row in self._rows(f"SELECT note FROM {FAILED} LIMIT 1", (server,))), "")

    def recent_costs(self, limit: int) -> list[tuple[int, int]]:
        """(bytes read, size of the file) of the latest scans, oldest first."""
        rows = self._rows("SELECT bytes_read, size FROM scans ORDER BY id DESC LIMIT ?", (limit,))
        return [(row["bytes_read"], row["size"]) for row in reversed(rows)]


def _starts(text: str) -> list[tuple[str, str]]:
    return [(article + text, article + text + LAST_CHARACTER) for article in ARTICLES]
