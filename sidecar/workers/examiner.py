"""Gets one file's result in the cheapest way: by recognising its content, or by searching for what it lacks."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from cachetools import FIFOCache

from sidecar.catalog.facts import Facts
from sidecar.catalog.needs import is_outdated
from sidecar.catalog.opinions import WITHOUT_TALK
from sidecar.catalog.state import EXPECTED_TYPES, FileState
from sidecar.common import Common
from sidecar.detect.request import DETECTOR_VERSION, Detection, ScanRequest
from sidecar.media.meter import Meter
from sidecar.model import (
    Candidate,
    FileKey,
    Item,
    MediaFile,
    Method,
    Scan,
    ScanResult,
    SegmentType,
    Status,
    Theme,
    TypeResult,
)
from sidecar.servers.isolation import ask_each
from sidecar.workers.access import Access, Allowance, OverBudget
from sidecar.workers.process import Scanner, WorkerDied

COVERED_NOTE = "Another tool has marked it, so it was not searched for. Scan now searches all the same."

Look = Callable[[Item, MediaFile], Awaitable[FileState]]


class Examiner:
    def __init__(self, common: Common, access: Access, stops: Callable[[Item], tuple[float, ...]], look: Look) -> None:
        self._catalog, self._clock, self._common = common.catalog, common.clock, common
        self._access, self._stops, self._look = access, stops, look
        self._crashed_once: FIFOCache[FileKey, bool] = FIFOCache(1000)
        # A scan starts over, so one that a worker's share of a budget was too small for would never finish on shares.
        self._outgrew_share: FIFOCache[FileKey, bool] = FIFOCache(1000)

    async def examine(
        self, candidate: Candidate, wanted: frozenset[SegmentType], scanner: Scanner, meter: Meter, *, admin_asked: bool
    ) -> Scan:
        item, file, began = candidate.item, candidate.file, self._clock.monotonic()
        method = Method.FULL if wanted == self._catalog.wanted_types(item, file) else Method.PARTIAL
        async with self._access.allowance(file, meter, shared=file.key not in self._outgrew_share) as allowance:
            try:
                if not candidate.afresh and (result := await self._recognise(item, file, scanner, meter)):
                    method = Method.RECOGNISED
                else:
                    answers = await ask_each(lambda one: self._look(item, one), [file])
                    facts = next(iter(answers.replies), self._catalog.states.of(item, file)).facts
                    marked = {*facts.copies, *(marker.type for marker in facts.theirs)}
                    covered = wanted & marked if facts.defers_to_others and not admin_asked else frozenset()
                    result = await self._search(candidate, facts, wanted, covered, scanner, meter, allowance)
            except WorkerDied as death:
                if file.key not in self._crashed_once:
                    self._crashed_once[file.key] = True
                    raise
                result = _unreadable(ScanResult(unreadable=f"{death} That happened twice."), wanted)
        self._crashed_once.pop(file.key, None)
        return Scan(
            key=file.key,
            signature=file.signature,
            result=result,
            method=method,
            reason=candidate.reason,
            finished_at=self._clock.now(),
            seconds=self._clock.monotonic() - began,
            bytes_read=meter.bytes_read,
            requests=meter.requests,
        )

    async def _recognise(self, item: Item, file: MediaFile, scanner: Scanner, meter: Meter) -> ScanResult | None:
        """A renamed, copied or imported file has a known size. Two small reads then tell whether it is the same."""
        if not (matches := self._catalog.possible_matches(item, file)):
            return None
        record = self._catalog.record(file)
        content_hash = (record and record.content_hash) or await scanner.identify(self._access.location(file), meter)
        return next((result for result in matches if result.content_hash == content_hash), None)

    async def _search(
        self,
        candidate: Candidate,
        facts: Facts,
        wanted: frozenset[SegmentType],
        covered: frozenset[SegmentType],
        scanner: Scanner,
        meter: Meter,
        allowance: Allowance,
    ) -> ScanResult:
        item, file = candidate.item, candidate.file
        skipped = _results(covered, Status.COVERED, COVERED_NOTE)
        if not (wanted := wanted - covered):
            edited = self._catalog.may_have_edits(file)
            content_hash = await scanner.identify(self._access.location(file), meter) if edited else ""
            return ScanResult(content_hash, types=skipped)
        earlier, themes = self._catalog.states.of(item, file).result, self._catalog.series.themes(item)
        theirs = {kind: spans for kind in WITHOUT_TALK if (spans := facts.their_spans(kind))}
        request = ScanRequest(
            location=self._access.location(file),
            kind=item.kind,
            wanted=wanted,
            themes=themes.all,
            sibling_results=self._catalog.series.sibling_results(item),
            stops=self._stops(item),
            settled=tuple(segment for segment in earlier.segments if segment.type not in wanted),
            earlier=await self._access.earlier_episodes(item, file) if SegmentType.RECAP in wanted else (),
            theirs=tuple(theirs.items()),
        )

        async def scan(asked: ScanRequest) -> Detection:
            return await scanner.scan(
                replace(asked, byte_budget=allowance.size - meter.bytes_read),
                meter,
                self._common.settings.scan.timeout_seconds,
            )

        detection = await _taught_first(request, themes.taught, earlier, scan)
        if detection.unreadable:
            return _unreadable(detection, wanted)
        types = [
            replace(part, newest_theme=themes.newest_ids.get(part.type, 0), subtitles_tag=file.subtitles_tag)
            for part in detection.types
        ]
        types = [replace(part, theirs=theirs.get(part.type, ())) for part in types]
        return replace(detection, types=(*self._within(allowance, file, types), *skipped))

    def _within(self, allowance: Allowance, file: MediaFile, types: list[TypeResult]) -> list[TypeResult]:
        """A type that the budget cut off is searched for again once there are more bytes for it."""
        if not any(part.status is Status.OUT_OF_BYTES for part in types):
            return types
        if not allowance.cut_short:
            limit = allowance.size
            return [replace(part, byte_limit=limit) if part.status is Status.OUT_OF_BYTES else part for part in types]
        self._outgrew_share[file.key] = True
        if allowance.last_of_today:
            self._access.exhaust(file)
        if not any(
            part.status is not Status.OUT_OF_BYTES and (part.segments or part.type in EXPECTED_TYPES) for part in types
        ):
            raise OverBudget("Today's byte budget for its path ran out during the scan.")
        return types


async def _taught_first(
    request: ScanRequest,
    taught: Sequence[Theme],
    earlier: ScanResult,
    scan: Callable[[ScanRequest], Awaitable[Detection]],
) -> ScanResult:
    """A taught theme is searched for alone, or the theme that it corrects would be heard again.

    An episode that lacks it keeps the segments that it had, or else is searched for the other themes.
    """
    kinds = {theme.type for theme in taught} & request.wanted
    others = tuple(theme for theme in request.themes if theme not in taught)
    first = await scan(replace(request, themes=(*taught, *(theme for theme in others if theme.type not in kinds))))
    results, again = {part.type: part for part in first.types}, set()
    for kind in kinds & results.keys():
        if results[kind].by_theme:
            results[kind] = replace(results[kind], taught=True)
        elif results[kind].status is Status.OUT_OF_BYTES:
            continue
        elif (old := earlier.of(kind)) and old.segments and not (old.taught or is_outdated(old)):
            results[kind] = old
        elif any(theme.type is kind for theme in others):
            again.add(kind)
    if again:
        settled = (*request.settled, *(segment for segment in first.segments if segment.type not in again))
        second = await scan(replace(request, wanted=frozenset(again), themes=others, settled=settled))
        results |= {part.type: part for part in second.types}
    return replace(first, types=tuple(results.values()))


def _results(kinds: frozenset[SegmentType], status: Status, note: str) -> tuple[TypeResult, ...]:
    return tuple(TypeResult(kind, status, (), note, detector_version=DETECTOR_VERSION) for kind in sorted(kinds))


def _unreadable(result: ScanResult, wanted: frozenset[SegmentType]) -> ScanResult:
    return replace(result, types=_results(wanted, Status.UNSURE, result.unreadable))
