"""The one entry point of detection: a request in, a verdict out."""

from contextlib import ExitStack
from dataclasses import replace

from sidecar.detect.credits import find_credits
from sidecar.detect.request import Cost, Detection, ScanRequest
from sidecar.media.container import Media
from sidecar.media.errors import BudgetSpent, MediaUnavailable, MediaUnreadable
from sidecar.media.identity import content_hash
from sidecar.media.source import Budget, Source
from sidecar.model import Outcome, SegmentType


def scan(request: ScanRequest) -> Detection:
    """Blocks until done. Raises `MediaUnavailable`, with the cost so far, when the bytes cannot be had."""
    with ExitStack() as stack:
        source = stack.enter_context(Source(request.location, Budget(request.byte_budget)))
        identity = ""
        try:
            identity = content_hash(source)
            media = stack.enter_context(Media(source))
            segments = find_credits(media) if SegmentType.CREDITS in request.wanted else ()
            outcome, note = (Outcome.FOUND, "") if segments else (Outcome.NOTHING_FOUND, "No credits were found.")
            detection = Detection(outcome, note, media.duration, segments)
        except MediaUnreadable as error:
            detection = Detection(Outcome.UNREADABLE, str(error))
        except BudgetSpent as error:
            detection = Detection(Outcome.UNSURE, str(error))
        except MediaUnavailable as error:
            error.cost = Cost(source.bytes_read, source.requests)
            raise
        cost = Cost(source.bytes_read, source.requests, (0,) * len(request.siblings))
        return replace(detection, content_hash=identity, cost=cost)
