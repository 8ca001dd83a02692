"""Which server each name stands for. Rows are keyed by name, so they must follow when an admin changes it."""

from sidecar.model import FileKey
from sidecar.store.database import Database
from sidecar.store.publications import Publications


class Servers:
    def __init__(self, database: Database) -> None:
        self._database = database

    def ids(self) -> dict[str, str]:
        """By name. The id is empty for a name that has files and has not been connected to since format 1."""
        sql = "SELECT min(server) FROM files WHERE server > ?"
        ids, name = {}, ""
        while name := self._database.value(sql, (name,)):
            ids[name] = ""
        return ids | {row["name"]: row["id"] for row in self._database.rows("SELECT * FROM servers")}

    def remember(self, name: str, server_id: str) -> None:
        with self._database.write() as db:
            db.execute("INSERT OR REPLACE INTO servers VALUES (?, ?)", (name, server_id))

    def rename(self, old: str, new: str) -> None:
        """A file that has rows under both names keeps the old name's scans, and the markers of both."""
        publications = Publications(self._database)
        with self._database.write() as db:
            db.execute("PRAGMA defer_foreign_keys = ON")
            published = "SELECT source_id FROM publications WHERE server = ?"
            for row in self._database.rows(f"{published} INTERSECT {published}", (old, new)):
                earlier, later = (publications.get(FileKey(name, row["source_id"])) for name in (old, new))
                both = (*earlier.unconfirmed, *later.markers, *later.unconfirmed)
                publications.update(FileKey(old, row["source_id"]), unconfirmed=both, owed=True)
            # Files come first, since replacing one deletes the rows that refer to it.
            tables = [table.name for table in db.tables if "server" in table.columns_dict]
            for table in sorted(tables, key=lambda name: name != "files"):
                db.execute(f"UPDATE OR REPLACE {table} SET server = ? WHERE server = ?", (new, old))
            db.execute("DELETE FROM servers WHERE name = ?", (old,))
