"""The seasons and series that an admin has asked to have scanned, until they are done."""

import json
from collections.abc import Iterable

from sidecar.store.database import Database


class BulkRequests:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, server: str) -> dict[int, list[str]]:
        """Each request's item ids."""
        rows = self._database.rows("SELECT * FROM bulk_requests WHERE server = ?", (server,))
        return {row["id"]: json.loads(row["item_ids"]) for row in rows}

    def add(self, server: str, item_ids: Iterable[str]) -> None:
        with self._database.write() as db:
            db.table("bulk_requests").insert({"server": server, "item_ids": json.dumps(sorted(item_ids))})

    def remove(self, request_id: int) -> None:
        with self._database.write() as db:
            db.execute("DELETE FROM bulk_requests WHERE id = ?", (request_id,))
