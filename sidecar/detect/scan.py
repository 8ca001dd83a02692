"""The entry point for scanning one file: a request in, a result for each type out."""

from dataclasses import replace

from sidecar.detect.credits import find_credits
from sidecar.detect.gate import BUDGET_SPENT
from sidecar.detect.intro import find_intro
from sidecar.detect.recaps.quotes import EarlierEpisodes
from sidecar.detect.recaps.search import find_recap_or_preview
from sidecar.detect.request import DETECTOR_VERSION, Detection, ScanRequest
from sidecar.detect.season import with_provisional_chapter
from sidecar.detect.second_opinion import with_talk
from sidecar.detect.timeline import Timeline
from sidecar.media.container import Media
from sidecar.media.errors import BudgetSpent, MediaUnavailable, MediaUnreadable
from sidecar.media.identity import content_hash
from sidecar.media.meter import Meter
from sidecar.media.source import Budget, Source, cost_of
from sidecar.model import SegmentType, Status, TypeResult

# Where two types overlap, the earlier one here keeps its place: it rests on more than a chapter's word.
SEARCH_ORDER = (SegmentType.CREDITS, SegmentType.INTRO, SegmentType.RECAP, SegmentType.PREVIEW)


def scan(request: ScanRequest, meter: Meter | None = None) -> Detection:
    """Blocks until done. Raises `MediaUnavailable` when the bytes cannot be had, `NoWeights` and `Interrupted`."""
    budget = Budget(request.byte_budget, meter or Meter())
    earlier = EarlierEpisodes(request.earlier, budget)
    with Source(request.location, budget) as source:
        identity = ""
        try:
            identity = content_hash(source)
            with Media(source) as media:
                results = _search_all(Timeline(media, request.settled), request, earlier)
                detection = Detection(duration=media.duration, types=results, first_timestamp=media.origin)
        except MediaUnreadable as error:
            detection = Detection(unreadable=str(error))
        except BudgetSpent:
            detection = Detection(types=none_of(request, Status.OUT_OF_BYTES, BUDGET_SPENT))
        except MediaUnavailable as error:
            error.cost = cost_of(source, *earlier.sources)
            raise
        parts = map(with_provisional_chapter, detection.types)
        types = tuple(replace(part, detector_version=DETECTOR_VERSION) for part in parts)
        return replace(detection, content_hash=identity, types=types, cost=cost_of(source, *earlier.sources))


def none_of(request: ScanRequest, status: Status, note: str) -> tuple[TypeResult, ...]:
    return tuple(TypeResult(kind, status, note=note) for kind in SegmentType if kind in request.wanted)


def _search_all(timeline: Timeline, request: ScanRequest, earlier: EarlierEpisodes) -> tuple[TypeResult, ...]:
    media, results = timeline.media, {}
    for kind in (kind for kind in SEARCH_ORDER if kind in request.wanted and not media.clock_restarts):
        met_before = len(media.damage.spans)
        try:
            result = _search(kind, timeline, request, earlier)
        except BudgetSpent:
            result = TypeResult(kind, Status.OUT_OF_BYTES, note=BUDGET_SPENT)
        if result.status is Status.ABSENT and (damage := media.damage.spans[met_before:]):  # which may hold the segment
            note = f"The file cannot be decoded near {damage[-1][0]:.0f} s. It is damaged, or still being written."
            result = replace(result, status=Status.UNSURE, note=note)
        results[kind] = replace(result, met_damage=bool(media.damage.spans))
        timeline.settled += result.segments
    if media.clock_restarts:
        note = "The file's clock goes backwards, as in joined recordings, so a marker could fall anywhere."
        return none_of(request, Status.UNSURE, note)
    results |= {kind: with_talk(timeline, results[kind], spans) for kind, spans in request.theirs if kind in results}
    return tuple(results[kind] for kind in SegmentType if kind in results)


def _search(kind: SegmentType, timeline: Timeline, request: ScanRequest, earlier: EarlierEpisodes) -> TypeResult:
    if kind not in SegmentType.of(request.kind):
        return TypeResult(kind, Status.ABSENT, note=f"Films are not searched for {kind}s.")
    if kind is SegmentType.CREDITS:
        return find_credits(timeline, request)
    try:
        if kind is SegmentType.INTRO:
            return find_intro(timeline, request)
        return find_recap_or_preview(kind, timeline, request.themes, earlier)
    except MediaUnreadable as error:
        return TypeResult(kind, Status.UNSURE, note=f"The search for the {kind} stopped: {error}.")
