"""Everything that is stored, behind one object."""

from pathlib import Path

from sidecar.model import Record
from sidecar.store.adopted import Adopted
from sidecar.store.backfill import BackfillPlaces
from sidecar.store.bulk_requests import BulkRequests
from sidecar.store.complaints import Complaints
from sidecar.store.database import Database
from sidecar.store.edits import Edits
from sidecar.store.files import Files
from sidecar.store.imported import Imported
from sidecar.store.lineage import Lineage
from sidecar.store.overrides import Overrides
from sidecar.store.playbacks import PlaybackLog
from sidecar.store.publications import Publications
from sidecar.store.scans import Scans
from sidecar.store.series import Series
from sidecar.store.servers import Servers
from sidecar.store.themes import Themes
from sidecar.store.types_off import TypesOff

SIDECAR = "sidecar"
ADMIN = "admin"


class Store:
    def __init__(self, data_dir: Path) -> None:
        self.database = Database(data_dir)
        self.servers = Servers(self.database)
        self.files = Files(self.database)
        self.series = Series(self.database)
        self.lineage = Lineage(self.database)
        self.scans = Scans(self.database)
        self.themes = Themes(self.database)
        self.publications = Publications(self.database)
        self.complaints = Complaints(self.database)
        self.edits = Edits(self.database)
        self.overrides = Overrides(self.database)
        self.imported = Imported(self.database)
        self.adopted = Adopted(self.database)
        self.playbacks = PlaybackLog(self.database)
        self.bulk_requests = BulkRequests(self.database)
        self.backfill = BackfillPlaces(self.database)
        self.types_off = TypesOff(self.database)

    def audit(self, now: float, actor: str, action: str, record: Record) -> None:
        row = {"at": now, "actor": actor, "action": action, **record.file.key._asdict(), "title": record.item.title}
        with self.database.write() as db:
            db.table("audit").insert(row)

    def close(self) -> None:
        self.database.close()
