"""Everything that is stored, behind one object."""

from pathlib import Path

from sidecar.model import Record
from sidecar.store.adoptions import Adoptions
from sidecar.store.bulk_requests import BulkRequests
from sidecar.store.complaints import Complaints
from sidecar.store.database import Database
from sidecar.store.decisions import Actor, Decisions
from sidecar.store.files import Files
from sidecar.store.imported import Imported
from sidecar.store.playbacks import PlaybackLog
from sidecar.store.scans import Scans
from sidecar.store.seen import Sightings
from sidecar.store.series import Series
from sidecar.store.servers import Servers
from sidecar.store.themes import Themes
from sidecar.store.types_off import TypesOff


class Store:
    def __init__(self, data_dir: Path) -> None:
        self.database = Database(data_dir)
        self.servers = Servers(self.database)
        self.files = Files(self.database)
        self.series = Series(self.database)
        self.scans = Scans(self.database)
        self.themes = Themes(self.database)
        self.decisions = Decisions(self.database)
        self.seen = Sightings(self.database)
        self.complaints = Complaints(self.database)
        self.imported = Imported(self.database)
        self.adoptions = Adoptions(self.database)
        self.playbacks = PlaybackLog(self.database)
        self.bulk_requests = BulkRequests(self.database)
        self.types_off = TypesOff(self.database)

    def audit(self, now: float, actor: Actor, action: str, record: Record) -> None:
        row = {"at": now, "actor": actor, "action": action, **record.file.key._asdict(), "title": record.item.title}
        self.database.insert("audit", row)

    def close(self) -> None:
        self.database.close()
