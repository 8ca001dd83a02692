"""What each file's server was last seen to serve, and the EDL file beside its video."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from pydantic import TypeAdapter

from sidecar.model import FileKey, Marker
from sidecar.store.database import Queries
from sidecar.store.rows import BY_KEY, outdate


@dataclass(frozen=True)
class Seen:
    markers: tuple[Marker, ...] | None = None  # every provider's; None before the first read
    changed_at: float = 0.0  # when ours last changed
    recheck: bool = False  # the server may have something else by now
    unverified: bool = False  # the file may have other bytes, although the server lists it as before
    failure: str = ""  # why the last attempt to publish failed
    to_restore: tuple[Marker, ...] = ()  # other providers' markers that must be on the server again
    edl_path: str = ""  # empty beside a text if someone else's list is in the way
    edl_text: str = ""
    edl_recheck: bool = False


SEEN = TypeAdapter(Seen)
HAS_OURS = """instr(record, '"stamped":true') OR edl_path != ''"""


class Sightings(Queries):
    def get(self, key: FileKey) -> Seen:
        return SEEN.validate_json(self._database.value(f"SELECT record FROM seen WHERE {BY_KEY}", key) or "{}")

    def update(self, key: FileKey, **changes: Any) -> None:
        """Nothing is written if nothing differs, or if the file has no record."""
        before = self.get(key)
        if (seen := replace(before, **changes)) != before:
            values = seen.edl_path, SEEN.dump_json(seen, exclude_defaults=True).decode(), *key
            with self._database.write() as db:
                db.execute(f"REPLACE INTO seen SELECT server, source_id, ?, ? FROM files WHERE {BY_KEY}", values)
                outdate(db, BY_KEY, key)

    def recheck(self, where: str = "1", values: Sequence[object] = (), flag: str = "recheck") -> None:
        """Has the markers of all these files read again, also after a restart."""
        files = f"(server, source_id) IN (SELECT server, source_id FROM files WHERE {where})"
        with self._database.write() as db:
            db.execute(f"UPDATE seen SET record = json_set(record, '$.{flag}', json('true')) WHERE {files}", values)
            outdate(db, where, values)

    def count_ours(self) -> dict[str, int]:
        """The markers with our stamp that players get, by type, and as "edl" our EDL files."""
        sql = """
            SELECT json_extract(value, '$.type') AS kind, count(*) AS count FROM seen, json_each(record, '$.markers')
            WHERE json_extract(value, '$.stamped') AND json_extract(value, '$.hidden') IS NULL GROUP BY kind
            UNION ALL SELECT 'edl', count(DISTINCT edl_path) FROM seen WHERE edl_path != ''
        """
        return {row["kind"]: row["count"] for row in self._database.rows(sql) if row["count"]}

    def servers_with_markers(self) -> list[str]:
        sql = f"SELECT DISTINCT server FROM seen WHERE {HAS_OURS}"
        return [row["server"] for row in self._database.rows(sql)]
