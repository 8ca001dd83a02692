"""Each series' themes, the searches for them, and an admin's rulings on them. Only the catalog comes here."""

from dataclasses import dataclass
from enum import StrEnum

from pydantic import TypeAdapter

from sidecar.detect.request import DETECTOR_VERSION
from sidecar.detect.season import ThemeSearch
from sidecar.model import FileKey, Item, Learning, Record, SegmentType, Theme
from sidecar.store.database import Queries
from sidecar.store.rows import SAME_SHOW, key_of, outdate

MOST_THEMES = 16  # of one type. A long-running series has had many, and each one costs the search a little
MOST_UNFINISHED = 16  # each may hold a few megabytes of what it has read

# A show that is joined with another after a Forget loses the other's older themes too.
REMEMBERED = f"""{SAME_SHOW} AND id > (
    SELECT ifnull(max(theme), 0) FROM theme_rulings WHERE {SAME_SHOW} AND action = 'forget' AND type = themes.type
)"""
NEWEST_SCAN = "(SELECT ifnull(max(id), 0) FROM scans)"
OF_SERIES_AND_TYPE = "server = ? AND series_id = ? AND type = ?"


class RulingAction(StrEnum):
    TEACH = "teach"
    FORGET = "forget"


@dataclass(frozen=True)
class Ruling:
    """An admin's word on a season's theme. It ends learning there, except for a file that Scan now reads later."""

    action: RulingAction
    type: SegmentType
    season: int | None
    theme: int  # the id of the taught theme, or of the newest that was forgotten
    newest_scan: int  # at the time of the ruling


@dataclass(frozen=True)
class UnfinishedSearch:
    """Where a series' learning goes on from."""

    key: FileKey
    progress: bytes
    bytes_read: int  # in all its turns


RULINGS, SEARCHES = TypeAdapter(list[Ruling]), TypeAdapter(list[ThemeSearch])


class Themes(Queries):
    """`series` is our own id for one."""

    def of(self, series: int, kind: SegmentType) -> dict[int, Theme]:
        """By id, newest first."""
        sql = f"SELECT id, fingerprint FROM themes WHERE {REMEMBERED} AND type = ?2 ORDER BY id DESC LIMIT ?3"
        rows = self._database.rows(sql, (series, kind, MOST_THEMES))
        return {row["id"]: Theme(kind, row["fingerprint"]) for row in rows}

    def newest_ids(self, series: int) -> dict[SegmentType, int]:
        sql = f"SELECT type, max(id) AS id FROM themes WHERE {REMEMBERED} GROUP BY type"
        return {SegmentType(row["type"]): row["id"] for row in self._database.rows(sql, (series,))}

    def add(self, series: int, theme: Theme) -> int:
        with self._database.write() as db:
            outdate(db, SAME_SHOW, (series,))
            sql = "INSERT INTO themes VALUES (NULL, ?, ?, ?)"
            return db.execute(sql, (series, theme.type, theme.fingerprint)).lastrowid or 0

    def delete(self, series: int, kind: SegmentType, only: int | None = None) -> None:
        self._database.execute(
            f"DELETE FROM themes WHERE {SAME_SHOW} AND type = ?2 AND id = ifnull(?3, id)", (series, kind, only)
        )

    def delete_if_unused(self, series: int) -> None:
        """A show's learnt themes go with its last file, so that a show that comes back starts clean."""
        taught = f"SELECT theme FROM theme_rulings WHERE {SAME_SHOW} AND action = 'teach'"
        unused = f"NOT EXISTS (SELECT 1 FROM files WHERE {SAME_SHOW})"
        self._database.execute(f"DELETE FROM themes WHERE {SAME_SHOW} AND id NOT IN ({taught}) AND {unused}", (series,))

    def rulings(self, series: int) -> list[Ruling]:
        """Oldest first."""
        sql = f"SELECT * FROM theme_rulings WHERE {SAME_SHOW} ORDER BY id"
        return RULINGS.validate_python(self._database.rows(sql, (series,)))

    def add_ruling(self, series: int, season: int | None, kind: SegmentType, action: RulingAction, theme: int) -> None:
        with self._database.write() as db:
            sql = f"INSERT INTO theme_rulings VALUES (NULL, ?, ?, ?, ?, ?, {NEWEST_SCAN})"
            db.execute(sql, (series, season, kind, action, theme))
            outdate(db, SAME_SHOW, (series,))

    def searches(self, series: int, season: int | None, since_scan: int, byte_limit: int) -> list[ThemeSearch]:
        """The finished searches that still count. One that ran out of bytes counts until the limit is raised."""
        sql = f"""
            SELECT theme_searches.* FROM files CROSS JOIN theme_searches USING (server, source_id)
            WHERE {SAME_SHOW} AND season IS ?2 AND newest_scan >= ?3 AND detector_version >= ?4
                AND status != ?5 AND (status != ?6 OR byte_limit >= ?7)
            ORDER BY id
        """
        values = series, season, since_scan, DETECTOR_VERSION, Learning.GAVE_WAY, Learning.OUT_OF_BYTES, byte_limit
        rows = self._database.rows(sql, values)
        return SEARCHES.validate_python(
            row | {"status": Learning.UNSETTLED} if row["byte_limit"] else row for row in rows
        )

    def add_search(self, record: Record, search: ThemeSearch, byte_limit: int) -> None:
        with self._database.write() as db:
            row = {"detector_version": DETECTOR_VERSION, "byte_limit": byte_limit}
            row["newest_scan"] = self._database.value(f"SELECT {NEWEST_SCAN}")
            db.table("theme_searches").insert(record.file.key._asdict() | vars(search) | row)
            if search.status is not Learning.GAVE_WAY:
                outdate(db, f"{SAME_SHOW} AND season IS ?2", (record.series, record.item.season))

    def unfinished(self, item: Item, kind: SegmentType) -> UnfinishedSearch | None:
        sql = f"SELECT * FROM unfinished_searches WHERE {OF_SERIES_AND_TYPE}"
        rows = self._database.rows(sql, (item.server, item.series_id, kind))
        return next((UnfinishedSearch(key_of(row), row["progress"], row["bytes_read"]) for row in rows), None)

    def set_unfinished(self, item: Item, kind: SegmentType, search: UnfinishedSearch | None) -> None:
        series = item.server, item.series_id, kind
        with self._database.write() as db:
            db.execute(f"DELETE FROM unfinished_searches WHERE {OF_SERIES_AND_TYPE}", series)
            if search:
                row = (*series, search.key.source_id, search.bytes_read, search.progress)
                db.execute("INSERT INTO unfinished_searches VALUES (?, ?, ?, ?, ?, ?)", row)
                newest = "SELECT rowid FROM unfinished_searches ORDER BY rowid DESC LIMIT ?"
                db.execute(f"DELETE FROM unfinished_searches WHERE rowid NOT IN ({newest})", (MOST_UNFINISHED,))
