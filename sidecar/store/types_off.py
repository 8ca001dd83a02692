"""The segment types that an admin has turned off for a series. Only an admin's own action calls what writes here."""

from sidecar.model import Item, SegmentType
from sidecar.store.database import Database

# An export has no ids, so an imported row has no server, and the series' name in place of its id.
OF_SERIES = "((server = ? AND series_id = ?) OR (server = '' AND series_id = ?))"
ADD = "INSERT OR REPLACE INTO types_off VALUES (?, ?, ?, ?)"


class TypesOff:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, item: Item) -> frozenset[SegmentType]:
        sql = f"SELECT type FROM types_off WHERE {OF_SERIES}"
        rows = self._database.rows(sql, _series(item)) if item.series_id else []
        return frozenset(SegmentType(row["type"]) for row in rows)

    def by_name(self) -> dict[str, list[SegmentType]]:
        """Sorted."""
        names: dict[str, list[SegmentType]] = {}
        for row in self._database.rows("SELECT DISTINCT series_name, type FROM types_off ORDER BY 1, 2"):
            names.setdefault(row["series_name"], []).append(SegmentType(row["type"]))
        return names

    def set(self, item: Item, kind: SegmentType, off: bool) -> None:
        with self._database.write() as db:
            if off:
                db.execute(ADD, (item.server, item.series_id, kind, item.series_name))
            else:
                db.execute(f"DELETE FROM types_off WHERE {OF_SERIES} AND type = ?", (*_series(item), kind))

    def turn_off_by_name(self, name: str, kind: SegmentType) -> None:
        with self._database.write() as db:
            db.execute(ADD, ("", name.casefold(), kind, name))


def _series(item: Item) -> tuple[str, str, str]:
    return item.server, item.series_id, item.series_name.casefold()
