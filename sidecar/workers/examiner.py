"""Gets a finding for one file in the cheapest way: by recognising it, by an intro pass, or by a full scan."""

from dataclasses import dataclass, replace

from sidecar.demand.gate import Gate
from sidecar.demand.stops import Stops
from sidecar.detect.request import DETECTOR_VERSION, Detection, ScanRequest, SiblingResult
from sidecar.media.location import Location
from sidecar.model import Finding, Item, MediaFile, Method, Outcome, SegmentType, Status, Theme
from sidecar.runtime.errors import Problem
from sidecar.servers.link import Link
from sidecar.servers.server import place_of
from sidecar.store.store import Store
from sidecar.workers.access import Access, Allowance
from sidecar.workers.process import Scanner

SIBLINGS = 3
SIBLING_RESULTS = 4


class OverBudget(Problem):
    pass


@dataclass(frozen=True)
class Result:
    finding: Finding
    method: Method
    learnt: tuple[Theme, ...] = ()


class Examiner:
    def __init__(self, link: Link, store: Store, access: Access, gate: Gate, stops: Stops, timeout: float) -> None:
        self._link, self._store, self._access, self._gate, self._stops = link, store, access, gate, stops
        self._timeout = timeout

    async def recognise(self, scanner: Scanner, file: MediaFile, allowance: Allowance) -> Result | None:
        """A renamed, moved or imported file has a known size. Two small reads then tell whether it is the same."""
        known = self._store.scans.findings_of_size(file.signature.size)
        if not (known := [finding for finding in known if finding.detector_version >= DETECTOR_VERSION]):
            return None
        content_hash, cost = await scanner.identify(self._access.location(file))
        allowance.add(cost)
        return next(
            (Result(finding, Method.RECOGNISED) for finding in known if finding.content_hash == content_hash), None
        )

    async def detect(
        self, scanner: Scanner, item: Item, file: MediaFile, method: Method, allowance: Allowance, alone: bool
    ) -> Result:
        location, budget = self._access.location(file), allowance.size - allowance.used
        siblings = self._store.files.nearest_siblings(item, SIBLING_RESULTS)
        findings = [record.scan.finding for record in siblings if record.scan and record.scan.finding.duration]
        request = ScanRequest(
            location=location,
            kind=item.kind,
            wanted=frozenset(SegmentType if method is Method.FULL else [SegmentType.INTRO]),
            byte_budget=budget,
            themes=self._store.scans.themes(item),
            siblings=await self._neighbours(item, file) if method is Method.FULL and not alone else (),
            sibling_results=tuple(SiblingResult(finding.duration, finding.segments) for finding in findings),
            stops=self._stops.of(item),
        )
        # Waiting on a rate limit is not hanging.
        seconds = self._timeout + (budget / location.bytes_per_second if location.bytes_per_second else 0)
        detection = await scanner.scan(request, seconds)
        allowance.add(detection.cost)
        interrupted = any(result.status is Status.INTERRUPTED for result in detection.types)
        if interrupted and allowance.cut_short and not detection.segments:
            raise OverBudget("Today's byte budget for its path ran out during the scan.")
        return Result(self.finding(file, method, detection), method, detection.learnt)

    def finding(self, file: MediaFile, method: Method, detection: Detection) -> Finding:
        record = self._store.files.get(file.key)
        if method is not Method.FULL and record and record.scan:
            earlier = record.scan.finding
            intros = [new for new in detection.segments if all(new.end <= old.start for old in earlier.segments)]
            notes = [note for note in earlier.notes if note[0] is SegmentType.CREDITS]
            notes += [note for note in detection.notes if note[0] is SegmentType.INTRO]
            outcome = Outcome.FOUND if intros else earlier.outcome
            return replace(earlier, outcome=outcome, segments=(*intros, *earlier.segments), notes=tuple(notes))
        return Finding(
            detection.content_hash,
            detection.outcome,
            detection.duration,
            detection.segments,
            detection.notes,
            DETECTOR_VERSION,
        )

    async def _neighbours(self, item: Item, file: MediaFile) -> tuple[Location, ...]:
        """Nearest first, and the same season before others. Only those that this scan's own rules and budget cover."""
        episodes = await self._link.server.episodes(item.series_id)
        place = place_of(item, episodes)
        if place is None:
            return ()
        others = [
            (episode.season != item.season, abs(n - place), -n, episode.id)
            for n, episode in enumerate(episodes)
            if n != place
        ]
        near = await self._link.server.items([entry[-1] for entry in sorted(others)[: 2 * SIBLINGS]])
        readable = [
            other
            for episode in near
            for other in episode.files[:1]
            if not item.file(other.key.source_id)
            and not self._gate.ban(episode, other)
            and self._access.metered_alike(file, other)
        ]
        return tuple(self._access.location(other) for other in readable[:SIBLINGS])
