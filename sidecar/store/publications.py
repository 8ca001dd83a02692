"""The record of what we wrote to servers and beside videos."""

import json
from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter

from sidecar.model import FileKey, Publication
from sidecar.store.database import Database
from sidecar.store.rows import ANYTHING_OUT, BY_KEY

PUBLICATION = TypeAdapter(Publication)
LISTS = ("markers", "unconfirmed", "left_to_others", "not_carried")
OWED = "publications INDEXED BY publications_owed CROSS JOIN files USING (server, source_id) WHERE server = ? AND owed"


class Publications:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, key: FileKey) -> Publication:
        for row in self._database.rows(f"SELECT * FROM publications WHERE {BY_KEY}", key):
            return PUBLICATION.validate_python(row | {name: json.loads(row[name]) for name in LISTS})
        return Publication()

    def update(self, key: FileKey, **changes: Any) -> None:
        """Nothing is written if nothing differs."""
        before = self.get(key)
        if (publication := replace(before, **changes)) == before:
            return
        row = key._asdict() | PUBLICATION.dump_python(publication, mode="json")
        row |= {name: json.dumps(row[name], separators=(",", ":")) for name in LISTS}
        with self._database.write() as db:
            db.table("publications").insert(row, replace=True)

    def flag_for_republish(self, key: FileKey) -> None:
        """Whoever notices that a file changed or came back, what was published for it is then put right."""
        with self._database.write() as db:
            db.execute(f"UPDATE publications SET owed = 1 WHERE {BY_KEY} AND {ANYTHING_OUT}", key)

    def owed(self, server: str, after: str, limit: int) -> list[tuple[str, str]]:
        """(source id, item id), in the order of the first."""
        sql = f"SELECT source_id, item_id FROM {OWED} AND source_id > ? ORDER BY source_id LIMIT ?"
        return [(row["source_id"], row["item_id"]) for row in self._database.rows(sql, (server, after, limit))]

    def withdrawal_owed(self, server: str) -> bool:
        """Whether markers may still be up for content that has since changed."""
        sql = f"SELECT 1 FROM {OWED} AND {ANYTHING_OUT} AND gone_at IS NULL AND content_hash = '' LIMIT 1"
        return bool(self._database.value(sql, (server,)))

    def servers_with_markers(self) -> list[str]:
        sql = "SELECT DISTINCT server FROM publications WHERE markers != '[]' OR edl_path != ''"
        return [row["server"] for row in self._database.rows(sql)]

    def keys(self, server: str) -> list[FileKey]:
        rows = self._database.rows("SELECT source_id FROM publications WHERE server = ?", (server,))
        return [FileKey(server, row["source_id"]) for row in rows]
