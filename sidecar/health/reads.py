"""One server's files whose last read failed. Each is probed until it can be read or is no longer listed."""

from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from cachetools import FIFOCache

from sidecar.common import Common
from sidecar.demand.admission import Admission
from sidecar.health.problems import HealthProblem, Kind
from sidecar.media.errors import Diverted, MediaChanged, MediaUnavailable, RangesIgnored, ServerAway
from sidecar.media.location import Location
from sidecar.media.meter import Meter
from sidecar.media.transport import transport_for
from sidecar.model import FileKey, Item, MediaFile
from sidecar.publish.routes.disk import Disk
from sidecar.runtime.activity import Cause
from sidecar.runtime.backoff import Backoff
from sidecar.runtime.clock import HOUR
from sidecar.workers.access import Access

SAMPLE_BYTES = 65_536
MOST_FAILED_PROBES = 5  # in one round. An unmounted disk fails a thousand files alike.
TITLES_NAMED = 3
RANGES_FIX = "Point url at the server itself, or let the proxy pass Range headers, or add a [[paths]] entry."
FILE_FIX = "Check that the disk is mounted and that the server can play the file. If it was deleted, scan its library."
MOUNT_FIX = "Mount the server's folder at local_path, readable by this user. Or remove local_path to read over HTTP."
DIVERTED_FIX = (
    "The sidecar follows no redirect and signs in to no proxy. Use the server's own address, "
    "such as http://192.168.1.10:8096, or mount the videos and add them to the path map."
)
AWAY_FIX = "Check that the server and its disks respond, and that any proxy before it lets the sidecar fetch video."


def fix_through_server(error: Exception) -> str:
    fixes = {RangesIgnored: RANGES_FIX, Diverted: DIVERTED_FIX, ServerAway: AWAY_FIX}
    return next((fix for kind, fix in fixes.items() if isinstance(error, kind)), FILE_FIX)


def read_sample(location: Location) -> None:
    """From the middle, as a scan reads. Jellyfin 10.11 sends a symlink's first few bytes and no more."""
    with closing(transport_for(location)) as transport:
        _, version = transport.fetch(max(0, (location.size or 0) - SAMPLE_BYTES) // 2, SAMPLE_BYTES)
    if version.size != location.size:
        raise MediaChanged(f"it has {version.size} bytes, where the server lists {location.size}")


def look_for(location: Location) -> None:
    """Asks for a byte past the end. The answer needs only the file's size, so a sleeping disk reads no data."""
    with closing(transport_for(location)) as transport, suppress(MediaChanged):
        transport.fetch(location.size or 0, 1)


@dataclass
class FailedRead:
    item: Item
    file: MediaFile
    cause: str
    fix: str
    probe_failed: bool = False
    missing: bool = False  # `look_for` fails too, so it can tell when the failure ends


class FailedReads:
    def __init__(self, admission: Admission, access: Access, common: Common) -> None:
        self._admission, self._access, self._common, self._disk = admission, access, common, Disk()
        self.files: FIFOCache[FileKey, FailedRead] = FIFOCache(1000)  # the longest unprobed first
        self._sample_waits: Backoff[FileKey] = Backoff(common.clock, first=30, longest=6 * HOUR)

    def failed(self, item: Item, file: MediaFile, error: Exception) -> None:
        fix = MOUNT_FIX if self._common.rules.mounted(file) else fix_through_server(error)
        self.files[file.key] = FailedRead(item, file, str(error).rstrip("."), fix)

    def clear(self, key: FileKey) -> None:
        self.files.pop(key, None)
        self._sample_waits.clear(key)

    def problem(self) -> HealthProblem | None:
        if not (failures := list(self.files.values())):
            return None
        titles = sorted({one.item.series_name or one.item.title for one in failures})
        named = ", ".join(titles[:TITLES_NAMED]) + (" and others" if titles[TITLES_NAMED:] else "")
        subject = f"{len(failures)} files of {named}" if failures[1:] else failures[0].item.title
        cause = f"{subject} cannot be read: {failures[-1].cause}."
        return HealthProblem(Kind.READS_FAIL, self._admission.link.name, cause, failures[-1].fix)

    async def probe(self, admin_asked: bool = False) -> None:
        """Raises ServerError."""
        failed_probes = 0
        for key, failure in list(self.files.items()):
            if await self._has_ended(failure, admin_asked):
                self.clear(key)
                # A failure that only a whole scan meets keeps its back-off, or the scan would repeat at every probe.
                if failure.probe_failed or admin_asked:
                    self._admission.backoff.clear(key)
            elif self.files.get(key) is failure:
                failure.probe_failed, self.files[key] = True, self.files.pop(key)
                if (failed_probes := failed_probes + 1) == MOST_FAILED_PROBES:
                    return

    async def _has_ended(self, failure: FailedRead, admin_asked: bool) -> bool:
        key = failure.file.key
        item = (await self._admission.link.server.look_up([failure.item.id])).get(failure.item.id)
        if not (item and (file := item.file(key.source_id))):
            return True
        refusal = self._admission.eligibility.refusal(item, file)
        if refusal and refusal.cause is not Cause.OVER_BUDGET:
            return True
        location = self._access.location(file)
        if refusal or (self._admission.disks.refusal(key) and not admin_asked):
            if not await self._passes(partial(look_for, location), location):
                failure.missing = True
                return False
            if failure.missing or refusal:
                return True
            # The file is there and yet could not be read. Only a read can tell more, so reads grow ever rarer.
            if self._sample_waits.waiting(key):
                return False
            self._sample_waits.fail(key)
        with self._access.charged(file, meter := Meter()):
            passed = await self._passes(partial(read_sample, location), location)
            meter.bytes_read = SAMPLE_BYTES * passed
        return passed

    async def _passes(self, attempt: partial[None], location: Location) -> bool:
        try:
            await self._disk.run(Path(location.target), None, attempt)
        except (MediaUnavailable, TimeoutError):
            return False
        return True
