"""One claimed candidate, from the last checks to its row and its markers."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import structlog
from cachetools import FIFOCache

from sidecar.common import Common
from sidecar.demand.admission import Admission
from sidecar.demand.pending import PendingDemand
from sidecar.detect.sound.weights import NoWeights
from sidecar.media.errors import Interrupted, MediaChanged, MediaUnavailable, ServerAway
from sidecar.media.meter import Meter
from sidecar.model import Candidate, FileKey, Item, MediaFile, Method, Reason, Scan, SegmentType, Status
from sidecar.runtime.activity import Cause, Refusal, described
from sidecar.servers.errors import ServerError
from sidecar.servers.isolation import ABOUT_ONE_REQUEST
from sidecar.store.database import StoreError
from sidecar.upkeep.intake import Intake
from sidecar.workers.access import OverBudget
from sidecar.workers.examiner import Examiner
from sidecar.workers.learner import Learner
from sidecar.workers.lookalikes import Lookalikes
from sidecar.workers.process import Scanner, WorkerBug, WorkerDied

log = structlog.get_logger()


@dataclass(frozen=True)
class Scanning:
    common: Common
    admission: Admission
    pending: PendingDemand
    examiner: Examiner
    learner: Learner
    lookalikes: Lookalikes
    intake: Intake
    on_read_failed: Callable[[Item, MediaFile, Exception], None]
    on_read: Callable[[FileKey], None]
    on_changed: Callable[[str], None]
    on_learnt: Callable[[], None]  # the end of a wait for a theme can release markers
    on_listed: Callable[[Item], None]
    # Results that the database could not take, kept so that the file is not read twice.
    _unsaved: FIFOCache[FileKey, Scan] = field(default_factory=lambda: FIFOCache(100))

    async def run(self, candidate: Candidate, scanner: Scanner, meter: Meter) -> Scan | None:
        """None if no scan was completed. After a failure nothing was written, and the file waits for its next try."""
        key, backoff, activity = candidate.key, self.admission.backoff, self.common.activity
        try:
            return await self._run(candidate, scanner, meter)
        except Interrupted:
            log.info("gave_way", **described(candidate), bytes_read=meter.bytes_read)
            self.admission.disks.was_read(key)
        except OverBudget as problem:
            if self.admission.eligibility.refusal(candidate.item, candidate.file):
                activity.discarded(candidate, Refusal(Cause.OVER_BUDGET, str(problem)))
            else:
                backoff.failed(key, "Other workers held part of today's byte budget.")
        except (MediaUnavailable, NoWeights, ServerError, StoreError, WorkerDied) as problem:
            log.warning("scan_interrupted", **described(candidate), cause=str(problem))
            of_server = isinstance(problem, ServerAway | ServerError | StoreError)
            backoff.failed(key, str(problem), blame_server=of_server and not isinstance(problem, ABOUT_ONE_REQUEST))
            if isinstance(problem, MediaChanged):
                self.on_changed(candidate.item.id)
                self.common.catalog.content_changed(key)
            if isinstance(problem, MediaUnavailable):
                self.on_read_failed(candidate.item, candidate.file, problem)
        except Exception as bug:
            if isinstance(bug, WorkerBug):
                activity.scan_problem = str(bug)
                log.error("scan_failed", **described(candidate), cause=str(bug), traceback=bug.trace)
            else:
                activity.scan_problem = "A scan met an unforeseen error of the sidecar's own; see the log."
                log.exception("scan_failed", **described(candidate))
            backoff.failed(key, activity.scan_problem)
        finally:
            if candidate.reason is Reason.BACKFILL:
                self.admission.allowance.spend(meter.bytes_read)
        return None

    async def _run(self, claimed: Candidate, scanner: Scanner, meter: Meter) -> Scan | None:
        if not (candidate := await self._as_listed_now(claimed)):
            return None
        item, file, scan = candidate.item, candidate.file, None
        await self.lookalikes.check(item, scanner, meter)
        need = self.admission.need(candidate)
        if need.scan or candidate.afresh:
            scan = await self._scan(candidate, need.scan, scanner, meter)
        elif claimed.learning and need.learn:
            # Learning that only gives way stores its own byte count.
            with self.common.activity.counting_break_offs(lambda: meter.bytes_read, (MediaUnavailable, WorkerDied)):
                cheaply = self.admission.learns_cheaply(candidate)
                await self.learner.learn(item, file, need.learn, scanner, meter, cheaply)
            self.admission.backoff.clear(file.key)
            self.on_learnt()
        self.admission.disks.was_read(file.key)
        self.on_read(file.key)
        return scan

    async def _as_listed_now(self, claimed: Candidate) -> Candidate | None:
        """The candidate may have waited a long time since the server described it."""
        item, _ = await self.intake.checked(claimed.item.id)
        if not (item and (file := item.file(claimed.key.source_id))):
            self.pending.forget(claimed.key)
            self.on_changed(claimed.item.id)
            self.on_read(claimed.key)
            self.admission.backoff.failed(claimed.key, "The server did not list it.")
            self.common.activity.discarded(claimed, Refusal(Cause.NO_LONGER_WANTED, "The server no longer lists it."))
            return None
        candidate = replace(claimed, item=item, file=file)
        self.on_listed(item)
        if refusal := self.admission.refusal(candidate):
            self.common.activity.discarded(candidate, refusal)
            return None
        return candidate

    async def _scan(
        self, candidate: Candidate, wanted: frozenset[SegmentType], scanner: Scanner, meter: Meter
    ) -> Scan | None:
        item, file, key = candidate.item, candidate.file, candidate.key
        if key not in self._unsaved or self._unsaved[key].signature != file.signature:
            asked = self.pending.admin_asked(key)
            with self.common.activity.counting_break_offs(lambda: meter.bytes_read, (Exception,)):
                self._unsaved[key] = await self.examiner.examine(candidate, wanted, scanner, meter, admin_asked=asked)
        scan = self.common.catalog.take_scan(item, file, self._unsaved[key])
        del self._unsaved[key]
        if not scan:
            raise MediaUnavailable("the file was replaced while it was read")
        if (
            scan.method is not Method.RECOGNISED
            and _has(scan, Status.OUT_OF_BYTES)
            and self.common.catalog.needs(item, file).scan
        ):
            self.admission.backoff.failed(key, "The byte budget ran out.")
        else:
            self.admission.backoff.clear(key)
        # An admin may have asked while it ran, and for more than it searched for.
        if candidate.afresh or (scan.method is Method.FULL and not _has(scan, Status.COVERED)):
            self.pending.scanned(key)
        self.common.activity.scanned(candidate, scan)
        if record := self.common.catalog.browse.get(key):
            await self.intake.publish(record)
        return scan


def _has(scan: Scan, status: Status) -> bool:
    return any(part.status is status for part in scan.result.types)
