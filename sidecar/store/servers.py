"""Which server each name stands for. Rows are keyed by name, so they must follow when an admin changes it."""

from sidecar.store.database import Queries
from sidecar.store.rows import outdate


class Servers(Queries):
    def ids(self) -> dict[str, str]:
        """By name. The id is empty for a name that has never been connected to since release 0.1."""
        return {row["name"]: row["id"] for row in self._database.rows("SELECT * FROM servers")}

    def remember(self, name: str, server_id: str) -> None:
        self._database.execute(
            "INSERT INTO servers (name, id) VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET id = ?2",
            (name, server_id),
        )

    def reaches(self) -> dict[str, str]:
        """What each server's plugins could do when it was last asked, as JSON."""
        return {row["name"]: row["reach"] for row in self._database.rows("SELECT * FROM servers WHERE reach != ''")}

    def remember_reach(self, name: str, reach: str) -> None:
        self._database.execute("UPDATE servers SET reach = ? WHERE name = ?", (reach, name))

    def rename(self, old: str, new: str) -> None:
        """A file that has rows under both names keeps the scans of both."""
        with self._database.write() as db:
            db.execute("PRAGMA defer_foreign_keys = ON")
            # A series that has rows under both names keeps both, since other rows refer to them.
            twice = "series_id IN (SELECT series_id FROM series WHERE server = ?)"
            db.execute(f"UPDATE series SET series_id = NULL WHERE server = ? AND {twice}", (new, old))
            shared = "source_id IN (SELECT source_id FROM files WHERE server = ?1)"
            db.execute(f"UPDATE scans SET server = ?1 WHERE server = ?2 AND {shared}", (old, new))
            scanned = "source_id IN (SELECT source_id FROM files WHERE server = ?2 AND scan_id IS NOT NULL)"
            taken = "scan_id, content_hash, size, runtime, tag"
            db.execute(
                f"UPDATE files SET ({taken}) = (SELECT {taken} FROM files AS later WHERE later.server = ?2 "
                f"AND later.source_id = files.source_id) WHERE server = ?1 AND scan_id IS NULL AND {scanned}",
                (old, new),
            )
            # Files come first, since replacing one deletes the rows that refer to it.
            tables = [table.name for table in db.tables if "server" in table.columns_dict]
            for table in sorted(tables, key=lambda name: name != "files"):
                db.execute(f"UPDATE OR REPLACE {table} SET server = ? WHERE server = ?", (new, old))
            outdate(db, "server = ?", (new,))
            db.execute("DELETE FROM servers WHERE name = ?", (old,))
