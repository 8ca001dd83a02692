"""The entry point for learning a series' theme."""

from sidecar.detect.request import LearnRequest, LearnResult, ScanRequest
from sidecar.detect.scan import scan
from sidecar.media.errors import Interrupted
from sidecar.media.meter import Meter
from sidecar.model import ItemKind, Status


def learn(request: LearnRequest, meter: Meter | None = None) -> LearnResult:
    """Blocks until done or interrupted. Raises `MediaUnavailable` when the bytes cannot be had."""
    search = ScanRequest(
        request.location,
        ItemKind.EPISODE,
        frozenset([request.type]),
        request.byte_budget,
        request.themes,
        request.siblings,
        request.sibling_results,
    )
    try:
        detection = scan(search, meter)
    except Interrupted:
        return LearnResult(Status.INTERRUPTED)
    if detection.learnt:
        return LearnResult(Status.FOUND, detection.learnt, cost=detection.cost)
    status = detection.types[0].status if detection.types else Status.UNSURE
    if status is Status.FOUND or (status is Status.ABSENT and request.themes):
        status = Status.UNSURE
    return LearnResult(status, note=detection.note, cost=detection.cost)
