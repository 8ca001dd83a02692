"""Takes viewers' complaints, and says what they add up to in a season. They never move a marker."""

from collections import defaultdict
from collections.abc import Iterable

from sidecar.catalog.states import States
from sidecar.model import Item, Marker, Record, SegmentType
from sidecar.runtime.clock import Clock
from sidecar.store.browse import Browse
from sidecar.store.complaints import Complaint
from sidecar.store.decisions import Actor
from sidecar.store.store import Store

EPISODES_TO_DISTRUST = 2


class ComplaintCatalog:
    def __init__(self, store: Store, browse: Browse, states: States, clock: Clock) -> None:
        self._store, self._browse, self._states, self._clock = store, browse, states, clock

    def add(self, record: Record, marker: Marker, place: float) -> bool:
        """False if the marker has had a complaint before. One that an admin found right is not raised again."""
        earlier = self._store.complaints.of(record.content_hash)
        if not (marker.type and marker.end) or any(one.is_about(marker) for one in earlier):
            return False
        self._store.complaints.add(record, Complaint(marker.type, marker.start, marker.end, place, self._clock.now()))
        return True

    def dismiss(self, records: Iterable[Record], kind: SegmentType) -> int:
        """Gives the number of files that had such a complaint."""
        found = {
            record: [one for one in self._states.of_record(record).complaints if one.type is kind] for record in records
        }
        with self._store.database.write():
            for record, complaints in found.items():
                for complaint in complaints:
                    self._store.complaints.dismiss(complaint)
                    self._store.audit(self._clock.now(), Actor.ADMIN, f"dismiss {kind} complaint", record)
        return sum(map(bool, found.values()))

    def distrusted(self, item: Item) -> dict[SegmentType, int]:
        """The types that are not auto-skipped in the item's season, with the number of episodes complained of."""
        episodes: defaultdict[SegmentType, set[int | str]] = defaultdict(set)
        for record in self._browse.complained_of_in_season(item):
            for complaint in self._states.of_record(record).complaints:
                episodes[complaint.type].add(record.item.episode or record.item.id)  # an episode's versions count once
        return {kind: len(numbers) for kind, numbers in episodes.items() if len(numbers) >= EPISODES_TO_DISTRUST}
