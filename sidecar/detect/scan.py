"""The entry point for scanning one file: a request in, a result for each type out."""

from contextlib import suppress
from dataclasses import replace

from sidecar.detect.credits import find_credits
from sidecar.detect.intro import Finding, find_intro
from sidecar.detect.request import DETECTOR_VERSION, Detection, ScanRequest
from sidecar.detect.sound.ending_song import find_ending_song
from sidecar.media.container import Media
from sidecar.media.errors import BudgetSpent, MediaUnavailable, MediaUnreadable
from sidecar.media.identity import content_hash
from sidecar.media.meter import Cost, Meter
from sidecar.media.source import Budget, Source
from sidecar.model import ItemKind, SegmentType, Status, TypeResult


def scan(request: ScanRequest, meter: Meter | None = None) -> Detection:
    """Blocks until done. Raises `MediaUnavailable` when the bytes cannot be had, and `Interrupted`."""
    budget = Budget(request.byte_budget, meter or Meter())
    with Source(request.location, budget) as source:
        identity = ""
        try:
            identity = content_hash(source)
            with Media(source) as media:
                detection = _detect(media, request, budget)
        except MediaUnreadable as error:
            detection = Detection(unreadable=str(error))
        except BudgetSpent:
            note = "The byte budget ran out while the file was being opened."
            wanted = [kind for kind in SegmentType if kind in request.wanted]
            detection = Detection(types=tuple(TypeResult(kind, Status.INTERRUPTED, note=note) for kind in wanted))
        except MediaUnavailable as error:
            error.cost = Cost(source.bytes_read, source.requests)
            raise
        types = tuple(replace(result, detector_version=DETECTOR_VERSION) for result in detection.types)
        return replace(detection, content_hash=identity, types=types, cost=Cost(source.bytes_read, source.requests))


def _detect(media: Media, request: ScanRequest, budget: Budget) -> Detection:
    is_episode = request.kind is ItemKind.EPISODE
    results = {kind: TypeResult(kind, Status.ABSENT) for kind in SegmentType if kind in request.wanted}
    others, learn_at = request.settled, None

    def find_song(at: float | None) -> Finding:
        nonlocal learn_at
        learn_at = at if is_episode else None
        with suppress(BudgetSpent, MediaUnreadable):
            return Finding(find_ending_song(media, request) if is_episode and at is None else None)
        return Finding(None)

    if SegmentType.CREDITS in results:
        credits = find_credits(media, request, find_song)
        open_ended = Status.INTERRUPTED if budget.spent else Status.UNSURE
        status = Status.FOUND if credits.segments else open_ended if credits.unsure else Status.ABSENT
        results[SegmentType.CREDITS] = TypeResult(SegmentType.CREDITS, status, credits.segments, credits.note, learn_at)
        others += credits.segments
    if SegmentType.INTRO in results and is_episode:
        intro = find_intro(media, request)
        if any(o.type is SegmentType.CREDITS and part.end > o.start for o in others for part in intro.segments):
            note = "The theme plays during or after the credits, so it is no intro."
            intro = TypeResult(SegmentType.INTRO, Status.ABSENT, note=note)
        results[SegmentType.INTRO] = intro
    elif request.wanted == {SegmentType.INTRO}:
        results[SegmentType.INTRO] = TypeResult(
            SegmentType.INTRO, Status.ABSENT, note="Films are not searched for intros."
        )
    return Detection(duration=media.duration, types=tuple(results.values()), first_timestamp=media.origin)
