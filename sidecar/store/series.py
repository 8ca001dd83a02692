"""Our own ids for series. Rows that share an `identity` are one show under several servers' ids."""

from sidecar.model import Item
from sidecar.store.database import Queries
from sidecar.store.rows import SAME_SHOW, outdate

MOST_LOOKALIKES = 50


class Series(Queries):
    def id_of(self, item: Item) -> int:
        """0 for a film, and for a series with no row."""
        sql = "SELECT id FROM series WHERE server = ? AND series_id = ? AND (NOT id_in_doubt OR name = ?)"
        return (item.series_id and self._database.value(sql, (item.server, item.series_id, item.series_name))) or 0

    def add(self, item: Item) -> int:
        """Gives the series' id, and adds a row if it has none."""
        if not item.series_id:
            return 0
        with self._database.write() as db:
            if known := self.id_of(item):
                db.execute("UPDATE series SET name = ?2 WHERE id = ?1 AND name != ?2", (known, item.series_name))
                return known
            listed = item.server, item.series_id
            db.execute("UPDATE series SET series_id = NULL WHERE server = ? AND series_id = ?", listed)
            sql = "INSERT INTO series (identity, server, series_id, name) VALUES (0, ?, ?, ?)"
            added = db.execute(sql, (*listed, item.series_name)).lastrowid or 0
            db.execute("UPDATE series SET identity = id WHERE id = ?", (added,))
        return added

    def identity(self, series: int) -> int:
        return self._database.value("SELECT identity FROM series WHERE id = ?", (series,)) or 0

    def join(self, one: int, other: int) -> None:
        with self._database.write() as db:
            identities = sorted(map(self.identity, (one, other)))
            db.execute("UPDATE series SET identity = ? WHERE identity = ?", identities)
            outdate(db, SAME_SHOW, (one,))

    def overlap(self, one: int, other: int) -> tuple[int, int]:
        """How many episodes of `other` are known by their content, and how many of those `one` has too."""
        known = "SELECT content_hash, season, episode FROM files WHERE series = ? AND content_hash != ''"
        total = self._database.value(f"SELECT count(*) FROM ({known})", (other,))
        return total, self._database.value(f"SELECT count(*) FROM ({known} INTERSECT {known})", (one, other))

    def lookalikes(self, item: Item) -> list[int]:
        """Other shows that may be this one: those with its name, and those that an admin has decided about."""
        sql = """
            SELECT id FROM series WHERE identity != ?1 AND id IN (
                SELECT id FROM series WHERE name = ?2 UNION SELECT series FROM types_off
                UNION SELECT series FROM theme_rulings
            ) ORDER BY name = ?2 DESC, id DESC LIMIT ?3
        """
        values = self.identity(self.id_of(item)), item.series_name, MOST_LOOKALIKES
        return [row["id"] for row in self._database.rows(sql, values)]

    def doubt_ids(self, server: str) -> None:
        """A rebuilt Emby gives old ids to other series. From now on an id counts only with the name that it had."""
        self._database.execute("UPDATE series SET id_in_doubt = 1 WHERE server = ?", (server,))
