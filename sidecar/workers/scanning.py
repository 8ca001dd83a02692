"""One claimed candidate, from the last checks to its row and its markers."""

from collections.abc import Callable
from dataclasses import replace

import structlog

from sidecar.demand.gate import Gate
from sidecar.demand.standing import Standing
from sidecar.detect.request import Detection
from sidecar.freshness import Freshness
from sidecar.media.errors import MediaChanged, MediaUnavailable
from sidecar.model import Candidate, FileKey, Item, Method, Reason, Scan, Theme
from sidecar.publish.publisher import Publisher
from sidecar.runtime.activity import Activity, Cause, Hold, described
from sidecar.runtime.bounded import BoundedMap
from sidecar.runtime.clock import Clock
from sidecar.servers.errors import ServerError
from sidecar.store.database import StoreError
from sidecar.store.store import Store
from sidecar.workers.access import Access, Allowance
from sidecar.workers.examiner import Examiner, OverBudget, Result
from sidecar.workers.process import Scanner, WorkerDied

log = structlog.get_logger()


class Scanning:
    def __init__(
        self,
        store: Store,
        standing: Standing,
        gate: Gate,
        freshness: Freshness,
        access: Access,
        examiner: Examiner,
        publisher: Publisher,
        activity: Activity,
        clock: Clock,
        on_replaced: Callable[[str], None],
        on_listed: Callable[[Item], None],
    ) -> None:
        self._store, self._standing, self._gate, self._freshness = store, standing, gate, freshness
        self._access, self._examiner, self._publisher = access, examiner, publisher
        self._activity, self._clock, self._on_replaced, self._on_listed = activity, clock, on_replaced, on_listed
        self._crashed_once: BoundedMap[FileKey, bool] = BoundedMap(1000)
        # Results that the database could not take, kept so that the file is not read twice.
        self._unsaved: BoundedMap[FileKey, tuple[Scan, tuple[Theme, ...]]] = BoundedMap(100)

    async def run(self, candidate: Candidate, scanner: Scanner) -> Scan | None:
        """None if no scan was completed. Then nothing was written, and the file waits before its next try."""
        try:
            return await self._run(candidate, scanner)
        except OverBudget as problem:
            self._access.exhaust(candidate.file)
            self._activity.discarded(candidate, Hold(Cause.OVER_BUDGET, str(problem)))
        except (MediaUnavailable, ServerError, StoreError, WorkerDied) as problem:
            log.warning("scan_interrupted", **described(candidate), cause=str(problem))
            self._gate.failed(
                candidate.key, str(problem), blame_server=not isinstance(problem, MediaChanged | WorkerDied)
            )
            if isinstance(problem, MediaChanged):
                self._on_replaced(candidate.item.id)
        except Exception:
            log.exception("scan_failed", **described(candidate))
            self._gate.failed(candidate.key, "An unforeseen error; see the log.", blame_server=False)
        return None

    def offer_more(self) -> None:
        self._standing.offer()

    def most_wanted(self) -> Candidate | None:
        return next(iter(self._standing.due()), None)

    async def _run(self, claimed: Candidate, scanner: Scanner) -> Scan | None:
        # The candidate may have waited a long time since the server described it.
        item, _ = await self._publisher.checked(claimed.item.id)
        if not (item and (file := item.file(claimed.key.source_id))):
            self._standing.forget(claimed.key)
            self._gate.failed(claimed.key, "The server did not list it.", blame_server=False)
            self._activity.discarded(claimed, Hold(Cause.NO_LONGER_WANTED, "The server no longer lists it."))
            return None
        candidate = replace(claimed, item=item, file=file)
        self._on_listed(item)
        if hold := self._gate.hold(candidate):
            self._activity.discarded(candidate, hold)
            return None
        if file.key not in self._unsaved or self._unsaved[file.key][0].signature != file.signature:
            self._unsaved[file.key] = await self._scan(candidate, scanner)
        scan = self._store.scans.add(item, file, *self._unsaved[file.key])
        if self._unsaved.pop(file.key)[1] or candidate.reason is Reason.ADMIN:
            self._freshness.forget_series(item.series_id)
        self._gate.clear(file.key)
        self._standing.backlog.pop(file.key, None)
        self._activity.scanned(candidate, scan)
        await self._publisher.publish(item.id, file.key)
        return scan

    async def _scan(self, candidate: Candidate, scanner: Scanner) -> tuple[Scan, tuple[Theme, ...]]:
        began, newest_theme = self._clock.monotonic(), self._store.scans.newest_theme(candidate.item)
        with self._access.allowance(candidate.file) as allowance:
            result = await self._examine(candidate, scanner, allowance)
        self._crashed_once.pop(candidate.key, None)
        scan = Scan(
            key=candidate.key,
            signature=candidate.file.signature,
            finding=result.finding,
            method=result.method,
            reason=candidate.reason,
            finished_at=self._clock.now(),
            seconds=self._clock.monotonic() - began,
            bytes_read=allowance.used,
            requests=allowance.requests,
            newest_theme=newest_theme,
        )
        return scan, result.learnt

    async def _examine(self, candidate: Candidate, scanner: Scanner, allowance: Allowance) -> Result:
        item, file, afresh = candidate.item, candidate.file, candidate.reason is Reason.ADMIN
        method = Method.FULL if afresh else self._freshness.needs(item, file) or Method.FULL
        try:
            if (
                method is Method.FULL
                and not afresh
                and (known := await self._examiner.recognise(scanner, file, allowance))
            ):
                return known
            # The first crash may have been a sibling's doing, and must not make this file unreadable.
            alone = file.key in self._crashed_once
            return await self._examiner.detect(scanner, item, file, method, allowance, alone)
        except WorkerDied as death:
            if file.key not in self._crashed_once:
                self._crashed_once[file.key] = True
                raise
            twice = Detection(unreadable=f"{death} That happened twice.")
            return Result(self._examiner.finding(file, method, twice), method)
