"""The segment types that an admin has turned off for a series."""

import json
from collections.abc import Sequence
from typing import Any

from sidecar.model import Item, Record, SegmentType
from sidecar.store.database import Database
from sidecar.store.rows import SAME_SHOW, outdate
from sidecar.store.series import Series

# An export has no ids. So an imported row has the series 0 and goes by its name, until one of its episodes is met.
OF_SERIES = f"({SAME_SHOW} OR (series = 0 AND series_name = ?2))"
# A series of that name which already has the switch is probably the one that the imported row means.
CLAIMED = """series = 0 AND episodes != '[]'
    AND type IN (SELECT type FROM types_off WHERE series > 0 AND series_name = ?2)"""
NAMED = "series IN (SELECT id FROM series WHERE name = ?2)"
EPISODES_EXPORTED = 50


class TypesOff:
    def __init__(self, database: Database) -> None:
        self._database, self._series = database, Series(database)

    def of(self, series: int, item: Item) -> frozenset[SegmentType]:
        sql = f"SELECT type FROM types_off WHERE {OF_SERIES} AND NOT ({CLAIMED})"
        rows = self._database.rows(sql, (series, item.series_name)) if item.series_id else []
        return frozenset(SegmentType(row["type"]) for row in rows)

    def set(self, item: Item, kind: SegmentType, off: bool) -> None:
        with self._database.write():
            self._change(self._series.add(item), item.series_name, kind, off)

    def exported(self) -> list[dict[str, Any]]:
        """Sorted, so that the same switches give the same text."""
        kinds: dict[tuple[str, tuple[str, ...]], set[str]] = {}
        for row in self._database.rows("SELECT * FROM types_off"):
            sql = (
                f"SELECT DISTINCT content_hash FROM files WHERE {SAME_SHOW} AND content_hash != '' ORDER BY 1 LIMIT ?2"
            )
            stored = [one["content_hash"] for one in self._database.rows(sql, (row["series"], EPISODES_EXPORTED))]
            kinds.setdefault((row["series_name"], tuple(stored or json.loads(row["episodes"]))), set()).add(row["type"])
        return [{"name": key[0], "episodes": key[1], "types_off": sorted(kinds[key])} for key in sorted(kinds)]

    def take_import(self, name: str, kind: SegmentType, episodes: Sequence[str]) -> None:
        hashes = json.dumps(episodes)
        sql = "SELECT series FROM files WHERE content_hash IN (SELECT value FROM json_each(?)) AND series > 0"
        series = self._database.value(sql, (hashes,))
        # Without episodes, a series of that name which already has the switch is taken to be the one that is meant.
        known = self._database.value("SELECT 1 FROM types_off WHERE series_name = ? AND type = ?", (name, kind))
        if series or episodes or not known:
            self._change(series or 0, name, kind, off=True, episodes="[]" if series else hashes)

    def meet(self, record: Record) -> bool:
        """Ties an imported switch to the record's series, if the record is one of its episodes."""
        sql = "SELECT rowid, * FROM types_off WHERE series = 0 AND instr(episodes, ?)"
        rows = self._database.rows(sql, (f'"{record.content_hash}"',)) if record.series else []
        for row in rows:
            self._database.db.execute("DELETE FROM types_off WHERE rowid = ?", (row["rowid"],))
            self._change(record.series, row["series_name"], row["type"], off=True)
        return bool(rows)

    def _change(self, series: int, name: str, kind: SegmentType, off: bool, episodes: str = "[]") -> None:
        with self._database.write() as db:
            if off:
                db.execute("INSERT OR IGNORE INTO types_off VALUES (?, ?, ?, ?)", (series, name, kind, episodes))
            else:
                db.execute(f"DELETE FROM types_off WHERE {OF_SERIES} AND type = ?3", (series, name, kind))
            outdate(db, f"{SAME_SHOW} OR {NAMED}", (series, name))
