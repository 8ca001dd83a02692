"""Whether a file's scan is current, and if not, how much of it must be done again."""

from sidecar.detect.request import DETECTOR_VERSION
from sidecar.model import FileKey, Item, MediaFile, Method, Outcome, SegmentType, Signature
from sidecar.runtime.bounded import BoundedMap
from sidecar.runtime.clock import DAY, Clock
from sidecar.store.store import Store

FIRST_UNREADABLE_WAIT = DAY  # doubles each time
LONGEST_UNREADABLE_WAIT = 64 * DAY


class Freshness:
    def __init__(self, store: Store, clock: Clock) -> None:
        self._store, self._clock = store, clock
        # Standing demand asks at every poll, and nearly all of it is current.
        self._current: BoundedMap[FileKey, tuple[Signature, str]] = BoundedMap(20_000)  # with its series' id

    def forget(self) -> None:
        """Call after any change to the store that can make a scan stop being current."""
        self._current.clear()

    def forget_series(self, series_id: str) -> None:
        """Enough after a scan, which can change nothing outside its own series."""
        for key in [key for key, (_, series) in self._current.items() if series == series_id]:
            del self._current[key]

    def needs(self, item: Item, file: MediaFile) -> Method | None:
        """None if the scan is current."""
        if self._current.get(file.key) == (file.signature, item.series_id):
            return None
        record = self._store.files.get(file.key)
        scan = record.scan if record else None
        if not scan or scan.signature != file.signature or scan.finding.detector_version < DETECTOR_VERSION:
            return Method.FULL
        if scan.finding.outcome is Outcome.UNREADABLE:
            doublings = min(self._store.scans.times_unreadable(file) - 1, 10)
            wait = min(FIRST_UNREADABLE_WAIT * 2**doublings, LONGEST_UNREADABLE_WAIT)
            return Method.FULL if self._clock.now() >= scan.finished_at + wait else None
        has_intro = any(segment.type is SegmentType.INTRO for segment in scan.finding.segments)
        if not has_intro and self._store.scans.newest_theme(item) > scan.newest_theme:
            return Method.INTRO_ONLY
        self._current[file.key] = (file.signature, item.series_id)
        return None
