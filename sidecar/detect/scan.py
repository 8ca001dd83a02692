"""The entry point for scanning one file: a request in, a result for each type out."""

from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial

from sidecar.detect.credits import find_credits
from sidecar.detect.intro import Finding, Openers, find_ending_song, find_intro
from sidecar.detect.request import DETECTOR_VERSION, Detection, ScanRequest
from sidecar.media.container import Media
from sidecar.media.errors import BudgetSpent, MediaChanged, MediaUnavailable, MediaUnreadable
from sidecar.media.identity import content_hash
from sidecar.media.meter import Cost, Meter
from sidecar.media.source import Budget, Source
from sidecar.model import ItemKind, Segment, SegmentType, Status, TypeResult


def scan(request: ScanRequest, meter: Meter | None = None) -> Detection:
    """Blocks until done. Raises `MediaUnavailable` when the bytes cannot be had, and `Interrupted`."""
    budget = Budget(request.byte_budget, meter or Meter())
    with ExitStack() as stack:

        @cache
        def open_media(source: Source) -> Media:
            return stack.enter_context(Media(source))

        own, *siblings = (stack.enter_context(Source(file, budget)) for file in (request.location, *request.siblings))
        identity = ""
        try:
            identity = content_hash(own)
            openers = [partial(open_media, source) for source in siblings]
            detection = _detect(open_media(own), request, openers, budget)
        except MediaUnreadable as error:
            detection = Detection(unreadable=str(error))
        except BudgetSpent:
            note = "The byte budget ran out while the file was being opened."
            wanted = [kind for kind in SegmentType if kind in request.wanted]
            detection = Detection(types=tuple(TypeResult(kind, Status.INTERRUPTED, note=note) for kind in wanted))
        except MediaUnavailable as error:
            # A changed file loses its markers, and a neighbour's change must not cost this one its own.
            by_neighbour = isinstance(error, MediaChanged) and not own.changed
            outage = MediaUnavailable("a neighbouring episode changed while it was read") if by_neighbour else error
            outage.cost = _cost(own, siblings)
            raise outage from None
        types = tuple(replace(result, detector_version=DETECTOR_VERSION) for result in detection.types)
        return replace(detection, content_hash=identity, types=types, cost=_cost(own, siblings))


def _detect(media: Media, request: ScanRequest, siblings: Openers, budget: Budget) -> Detection:
    is_episode = request.kind is ItemKind.EPISODE
    results = {kind: TypeResult(kind, Status.ABSENT) for kind in SegmentType if kind in request.wanted}
    learnt, others = [], request.settled

    def conclude(kind: SegmentType, segments: tuple[Segment, ...], note: str, unsure: bool) -> None:
        open_ended = Status.INTERRUPTED if budget.spent else Status.UNSURE
        status = Status.FOUND if segments else open_ended if unsure else Status.ABSENT
        may_learn = is_episode and kind is SegmentType.INTRO and not segments
        results[kind] = TypeResult(kind, status, segments, note, 0.0 if may_learn else None)

    if SegmentType.CREDITS in results:
        song = partial(find_ending_song, media, request, siblings)
        credits = find_credits(media, request, song if is_episode else lambda _: Finding(None))
        conclude(SegmentType.CREDITS, credits.segments, credits.note, credits.unsure)
        learnt, others = list(credits.learnt), others + credits.segments
    if SegmentType.INTRO in results and is_episode:
        try:
            intro = find_intro(media, request, siblings)
        except MediaUnreadable as error:
            intro = Finding(None, f"The search for an intro stopped: {error}.", unsure=True)
        if intro.segment and any(o.type is SegmentType.CREDITS and intro.segment.end > o.start for o in others):
            intro = replace(intro, segment=None, note="The theme plays during or after the credits, so it is no intro.")
        conclude(SegmentType.INTRO, (intro.segment,) if intro.segment else (), intro.note, intro.unsure)
        learnt = [*intro.learnt, *learnt]
    elif request.wanted == {SegmentType.INTRO}:
        conclude(SegmentType.INTRO, (), "Films are not searched for intros.", False)
    return Detection(
        duration=media.duration, types=tuple(results.values()), first_timestamp=media.origin, learnt=tuple(learnt)
    )


def _cost(own: Source, siblings: list[Source]) -> Cost:
    return Cost(
        sum(source.bytes_read for source in (own, *siblings)),
        sum(source.requests for source in (own, *siblings)),
        tuple(source.bytes_read for source in siblings),
    )
