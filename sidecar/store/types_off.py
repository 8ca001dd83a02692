"""The segment types that an admin has turned off for a series. Only an admin's own action calls what writes here."""

from sidecar.model import Item, SegmentType
from sidecar.store.database import Database


class TypesOff:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, item: Item) -> frozenset[SegmentType]:
        sql = "SELECT type FROM types_off WHERE server = ? AND series_id = ?"
        rows = self._database.rows(sql, (item.server, item.series_id)) if item.series_id else []
        return frozenset(SegmentType(row["type"]) for row in rows)

    def set(self, item: Item, kind: SegmentType, off: bool) -> None:
        add = "INSERT OR IGNORE INTO types_off VALUES (?, ?, ?)"
        remove = "DELETE FROM types_off WHERE server = ? AND series_id = ? AND type = ?"
        with self._database.write() as db:
            db.execute(add if off else remove, (item.server, item.series_id, kind))
