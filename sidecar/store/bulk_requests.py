"""The seasons and series that an admin has asked to have scanned, until they are done."""

import json
from collections.abc import Iterable

from sidecar.store.database import Queries


class BulkRequests(Queries):
    def of(self, server: str) -> dict[int, list[str]]:
        """Each request's item ids."""
        rows = self._database.rows("SELECT * FROM bulk_requests WHERE server = ?", (server,))
        return {row["id"]: json.loads(row["item_ids"]) for row in rows}

    def add(self, server: str, item_ids: Iterable[str]) -> None:
        self._database.insert("bulk_requests", {"server": server, "item_ids": json.dumps(sorted(item_ids))})

    def remove(self, request_id: int) -> None:
        self._database.execute("DELETE FROM bulk_requests WHERE id = ?", (request_id,))
