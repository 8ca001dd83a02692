"""Read-only queries of files and scans, which the catalog hands to the other parts. Each walks an index."""

from collections import Counter
from typing import NamedTuple

from sidecar.model import FileKey, Item, MediaFile, Reason, Record, Scan
from sidecar.store.files import Records
from sidecar.store.rows import BY_KEY, file_of, scan_of
from sidecar.store.seen import HAS_OURS

LAST_CHARACTER = "\U0010ffff"
ARTICLES = ("", "The ", "A ", "An ")
LATELY = 1000  # scans
RECENT = "scan_id IS NOT NULL AND gone_at IS NULL ORDER BY scan_id DESC"
SAMPLED = "server = ? AND sample != '' AND sample"
DUE = "files INDEXED BY files_due WHERE server = ? AND instr(state, '+due')"


class Tagged(NamedTuple):
    item_id: str
    source_id: str
    season: int
    tags: list[str]  # of its stored state


class Browse(Records):
    def of_item(self, server: str, item_id: str) -> list[Record]:
        return self._records("server = ? AND item_id = ?", (server, item_id), "files_by_item")

    def with_content(self, content_hash: str) -> list[Record]:
        return self._records("content_hash = ?", (content_hash,))

    def episodes(self, server: str, series_id: str) -> list[Record]:
        clause = "server = ? AND series_id = ? ORDER BY season, episode"
        return self._records(clause, (server, series_id), "files_by_series")

    def tags_in_series(self, server: str, series_id: str, having: str = "") -> list[Tagged]:
        """Of its present files whose state has this text. It builds no record, so it stays quick for thousands."""
        sql = (
            "SELECT item_id, source_id, season, state FROM files INDEXED BY files_by_series "
            "WHERE server = ? AND series_id = ? AND gone_at IS NULL AND instr(state, ?)"
        )
        return [
            Tagged(row["item_id"], row["source_id"], row["season"] or 0, row["state"].split("+"))
            for row in self._database.rows(sql, (server, series_id, having))
        ]

    def of_pilot(self, server: str, series_id: str) -> list[Record]:
        clause = "server = ? AND series_id = ? AND season = 1 AND episode = 1"
        return self._records(clause, (server, series_id), "files_by_series")

    def complained_of_in_season(self, item: Item) -> list[Record]:
        """The files with a complaint that is not dismissed. Only their states say whether it is void."""
        complained = "EXISTS (SELECT 1 FROM complaints WHERE content_hash = files.content_hash AND NOT dismissed)"
        clause = f"server = ? AND series_id = ? AND ifnull(season, 0) = ? AND {complained} ORDER BY episode"
        values = item.server, item.series_id, item.season or 0
        return self._records(clause, values, "files_by_series") if item.series_id else []

    def with_edl(self, path: str) -> list[Record]:
        holders = "SELECT server, source_id FROM seen WHERE edl_path = ? AND edl_path != ''"
        return self._records(f"(server, source_id) IN ({holders})", (path,))

    def listed(self, name: str | None, limit: int, offset: int = 0) -> list[Record]:
        """The files whose stored state puts them on this list, or with no name all scanned files. Newest first."""
        clause, index = (_on_list(name), f"files_{name}") if name else (RECENT, "files_by_scan")
        return self._records(f"{clause} LIMIT ? OFFSET ?", (limit, offset), index)

    def count(self, name: str, limit: int = -1) -> int:
        sql = f"SELECT count(*) FROM (SELECT 1 FROM files INDEXED BY files_{name} WHERE {_on_list(name)} LIMIT ?)"
        return int(self._database.value(sql, (limit,)))

    def due(self, server: str, after: str, limit: int) -> list[tuple[str, str]]:
        """The files that are due to be published, as (source id, item id), in the order of the source ids."""
        sql = f"SELECT source_id, item_id FROM {DUE} AND source_id > ? ORDER BY source_id LIMIT ?"
        return [(row["source_id"], row["item_id"]) for row in self._database.rows(sql, (server, after, limit))]

    def unserved(self, server: str, obstacle: str, limit: int) -> Counter[str]:
        """How many files have each cause, of those whose players do not get what is wanted because of `obstacle`."""
        sql = "SELECT cause FROM files INDEXED BY files_unserved WHERE server = ? AND obstacle = ? AND obstacle != ''"
        return Counter(row["cause"] for row in self._database.rows(f"{sql} LIMIT ?", (server, obstacle, limit)))

    def next_sample(self, server: str, after: str) -> str:
        """The name of the next group of files that share a library and a plugin; empty after the last."""
        return self._database.value(f"SELECT min(sample) FROM files WHERE {SAMPLED} > ?", (server, after)) or ""

    def sample(self, server: str, group: str, after: str, limit: int) -> list[Record]:
        clause = f"{SAMPLED} = ? AND source_id > ? ORDER BY source_id LIMIT ?"
        return self._records(clause, (server, group, after, limit), "files_by_sample")

    def agreement(self) -> tuple[int, int]:
        """Of the files scanned last for which another provider has an answer too: how many, and how many agree."""
        latest = f"SELECT state FROM files INDEXED BY files_compared WHERE {_on_list('compared')} LIMIT ?"
        sql = f"SELECT count(*) AS compared, total(NOT instr(state, '+differs')) AS agreed FROM ({latest})"
        (row,) = self._database.rows(sql, (LATELY,))
        return row["compared"], int(row["agreed"])

    def is_due(self, server: str, item_id: str) -> bool:
        sql = "SELECT 1 FROM files INDEXED BY files_by_item WHERE server = ? AND item_id = ? AND instr(state, '+due')"
        return bool(self._database.value(sql, (server, item_id)))

    def withdrawal_due(self, server: str) -> bool:
        """Whether markers may still be up for content that has since changed."""
        ours = f"SELECT 1 FROM seen WHERE server = files.server AND source_id = files.source_id AND ({HAS_OURS})"
        sql = f"SELECT 1 FROM {DUE} AND content_hash = '' AND EXISTS ({ours}) LIMIT 1"
        return bool(self._database.value(sql, (server,)))

    def quiet_tags(self, server: str, after: str, limit: int) -> dict[str, str]:
        """Items' change tags, by id. A tag is empty if the item needs a look although the server has not saved it."""
        sql = """
            SELECT item_id, iif(
                min(change_tag) = max(change_tag)
                AND NOT max(gone_at IS NOT NULL OR instr(state, '+due') OR instr(state, '+copying')), change_tag, ''
            ) AS tag FROM files INDEXED BY files_by_item WHERE server = ? AND item_id > ? GROUP BY item_id LIMIT ?
        """
        return {row["item_id"]: row["tag"] for row in self._database.rows(sql, (server, after, limit))}

    def of_server(self, server: str, after: str, limit: int) -> list[Record]:
        return self._records("server = ? AND source_id > ? ORDER BY source_id LIMIT ?", (server, after, limit))

    def gone_item_ids(self, server: str, retire_before: float, delete_before: float) -> list[str]:
        """The items that left before `retire_before` and are not yet retired, or before `delete_before`."""
        sql = (
            "SELECT item_id FROM files INDEXED BY files_gone WHERE server = ?1 AND gone_at <= max(?2, ?3) "
            "AND (gone_at <= ?3 OR NOT retired)"
        )
        return list({row["item_id"] for row in self._database.rows(sql, (server, retire_before, delete_before))})

    def titled(self, server: str, title: str) -> list[str]:
        """The ids of a series' episodes, or of a film, by name."""
        sql = (
            "SELECT item_id FROM files INDEXED BY files_by_series_name WHERE server = ?1 AND series_name = ?2 UNION "
            "SELECT item_id FROM files INDEXED BY films_by_name WHERE server = ?1 AND name = ?2 AND kind = 'movie'"
        )
        return [row["item_id"] for row in self._database.rows(sql, (server, title))]

    def series_starting(self, server: str, text: str, limit: int) -> list[tuple[str, str]]:
        """As (id, name). An index cannot find text in the middle of a title, so only an article is passed over."""
        sql = (
            "SELECT DISTINCT series_name, series_id FROM files INDEXED BY files_by_series_name "
            "WHERE server = ? AND series_name BETWEEN ? AND ? AND series_id != '' LIMIT ?"
        )
        rows = [row for bounds in _starts(text) for row in self._database.rows(sql, (server, *bounds, limit))]
        return list({row["series_id"]: row["series_name"] for row in rows}.items())[:limit]

    def films_starting(self, server: str, text: str, limit: int) -> list[Record]:
        clause = "server = ? AND kind = 'movie' AND name BETWEEN ? AND ? ORDER BY name LIMIT ?"
        found = [record for bounds in _starts(text) for record in self._records(clause, (server, *bounds, limit))]
        return list({record.file.key: record for record in found}.values())[:limit]

    def named(self, server: str, file_name: str, limit: int) -> list[Record]:
        """The present files whose name begins with this text."""
        clause = "server = ? AND file_name BETWEEN ? AND ? AND gone_at IS NULL LIMIT ?"
        return self._records(clause, (server, *_starts(file_name)[0], limit), "files_by_file_name")

    def recent_scans(self, limit: int, before: int | None = None) -> list[Scan]:
        sql = "SELECT * FROM scans WHERE id < ? ORDER BY id DESC LIMIT ?"
        return list(map(scan_of, self._database.rows(sql, (before or 2**63 - 1, limit))))

    def scans_of(self, key: FileKey, limit: int) -> list[Scan]:
        sql = f"SELECT * FROM scans WHERE {BY_KEY} ORDER BY id DESC LIMIT ?"
        return list(map(scan_of, self._database.rows(sql, (*key, limit))))

    def recent_costs(self, limit: int) -> list[tuple[int, int]]:
        """(bytes read, size) of the files scanned last, oldest first. The bytes count every pass, and learning."""
        own = "server = files.server AND source_id = files.source_id"
        sql = f"""
            SELECT size,
                (SELECT total(bytes_read) FROM scans INDEXED BY scans_by_file WHERE {own} AND size = files.size)
                + (SELECT total(bytes_read) FROM theme_searches WHERE {own} AND content_hash = files.content_hash)
                AS bytes_read
            FROM files INDEXED BY files_by_scan WHERE {RECENT} LIMIT ?
        """
        return [(int(row["bytes_read"]), row["size"]) for row in reversed(self._database.rows(sql, (limit,)))]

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

    def bytes_since(self, server: str, reason: Reason, moment: float) -> int:
        """What was read for this reason since then, with the theme searches of those files."""
        sql = """
            SELECT (SELECT total(bytes_read) FROM scans INDEXED BY scans_by_time
                    WHERE finished_at >= ?3 AND server = ?1 AND reason = ?2) + total(search.bytes_read)
            FROM theme_searches AS search WHERE finished_at >= ?3 AND server = ?1 AND EXISTS (
                SELECT 1 FROM scans INDEXED BY scans_by_file
                WHERE server = ?1 AND source_id = search.source_id AND reason = ?2
            )
        """
        return int(self._database.value(sql, (server, reason, moment)))

    def has_search(self, key: FileKey, note: str) -> bool:
        """Whether a search for a theme in this file ended with this note."""
        sql = "SELECT 1 FROM theme_searches WHERE server = ? AND source_id = ? AND note = ?"
        return bool(self._database.value(sql, (*key, note)))

    def replaced(self, server: str) -> list[FileKey]:
        """The files that have changed since they were known, and have not been read since."""
        clause = "scan_id IS NULL AND replaced AND content_hash = '' AND gone_at IS NULL AND server = ?"
        rows = self._database.rows(f"SELECT source_id FROM files INDEXED BY files_by_scan WHERE {clause}", (server,))
        return [FileKey(server, row["source_id"]) for row in rows]

    def was_watched(self, item: Item) -> bool:
        """Whether someone's playback has ever led to a scan in this series."""
        sql = (
            "SELECT 1 FROM files INDEXED BY files_by_series CROSS JOIN scans USING (server, source_id) "
            "WHERE server = ? AND series_id = ? AND reason IN (?, ?) LIMIT 1"
        )
        return bool(self._database.value(sql, (item.server, item.series_id, Reason.PLAYING, Reason.NEXT_EPISODE)))


def _on_list(name: str) -> str:
    """Word for word as in the list's index. Files with no scan come first."""
    worst_first = "instr(state, '+story') > 0 DESC, " if name == "disagreements" else ""
    return f"instr(state, '+{name}') ORDER BY {worst_first}ifnull(scan_id, 1e18) DESC"


def _starts(text: str) -> list[tuple[str, str]]:
    return [(article + text, article + text + LAST_CHARACTER) for article in ARTICLES]
