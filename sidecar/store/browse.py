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

# The condition of the index scans_in_doubt, word for word.
IN_DOUBT = "(outcome = 'unreadable' OR doubts != '')"
# A file's scan left this type in doubt, and no admin has settled it. An import turns a type off by the series' name.
UNSETTLED_TYPE = """(
    instr(doubts, '{0}')
    AND NOT EXISTS (SELECT 1 FROM edits WHERE content_hash = files.content_hash AND type = '{0}')
    AND NOT EXISTS (SELECT 1 FROM types_off WHERE (server, series_id, type) = (files.server, files.series_id, '{0}'))
    AND files.series_name NOT IN (SELECT series_name FROM types_off WHERE server = '' AND type = '{0}')
)"""
NOBODY_MARKS = """NOT EXISTS (
    SELECT 1 FROM publications
    WHERE server = files.server AND source_id = files.source_id AND instr(left_to_others, '{0}')
)"""
NEVER_EDITED = "NOT EXISTS (SELECT 1 FROM edits WHERE content_hash = files.content_hash)"
ANY_UNSETTLED = " OR ".join(f"({UNSETTLED_TYPE} AND {NOBODY_MARKS})".format(kind) for kind in EXPECTED_TYPES)
UNSETTLED = f"CASE WHEN outcome = 'unreadable' THEN {NEVER_EDITED} WHEN {ANY_UNSETTLED} THEN 1 END"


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
        columns = ", ".join(f"{UNSETTLED_TYPE.format(kind)} AS {kind}" for kind in EXPECTED_TYPES)
        scan = "files CROSS JOIN scans ON scan_id = id WHERE files.server = ? AND files.source_id = ?"
        rows = self._rows(f"SELECT {columns} FROM {scan}", key)
        return [kind for row in rows for kind in EXPECTED_TYPES if row[kind]]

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
        """(bytes read, size) of the files scanned last, oldest first. The bytes count every pass, and learning."""
        own = "server = files.server AND source_id = files.source_id"
        sql = f"""
            SELECT size,
                (SELECT total(bytes_read) FROM scans INDEXED BY scans_by_file WHERE {own} AND size = files.size)
                + (SELECT total(bytes_read) FROM theme_searches WHERE {own} AND content_hash = files.content_hash)
                AS bytes_read
            FROM {SELECTIONS[None]} LIMIT ?
        """
        return [(int(row["bytes_read"]), row["size"]) for row in reversed(self._rows(sql, (limit,)))]


def _starts(text: str) -> list[tuple[str, str]]:
    return [(article + text, article + text + LAST_CHARACTER) for article in ARTICLES]
