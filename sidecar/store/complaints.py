"""Markers that a viewer skipped and then went back into. A row names no viewer."""

from dataclasses import dataclass

from pydantic import TypeAdapter

from sidecar.model import TOLERANCE, Marker, Record, SegmentType
from sidecar.store.database import Queries
from sidecar.store.rows import outdate


@dataclass(frozen=True)
class Complaint:
    """It is tied to content, so it follows a file that moves."""

    type: SegmentType
    start: float  # the marker's, as it was then
    end: float
    place: float  # where the viewer went back to
    at: float  # the date
    dismissed: bool = False  # an admin found the marker right
    id: int = 0  # set once stored

    def is_about(self, marker: Marker) -> bool:
        moved = max(abs(self.start - marker.start), abs(self.end - (marker.end or self.end)))
        return marker.type is self.type and moved <= TOLERANCE


COMPLAINTS = TypeAdapter(list[Complaint])


class Complaints(Queries):
    def of(self, content_hash: str) -> list[Complaint]:
        sql = "SELECT type, start, end, place, at, dismissed, id FROM complaints WHERE content_hash = ? ORDER BY id"
        return COMPLAINTS.validate_python(self._database.rows(sql, (content_hash,)))

    def add(self, record: Record, complaint: Complaint) -> None:
        row = record.file.key._asdict() | vars(complaint) | {"content_hash": record.content_hash, "id": None}
        with self._database.write() as db:
            self._database.insert("complaints", row)
            outdate(db, "content_hash = ?", (record.content_hash,))

    def dismiss(self, complaint: Complaint) -> None:
        with self._database.write() as db:
            db.execute("UPDATE complaints SET dismissed = 1 WHERE id = ?", (complaint.id,))
            outdate(db, "content_hash = (SELECT content_hash FROM complaints WHERE id = ?)", (complaint.id,))
