"""The one entry point of detection: a request in, a verdict out."""

from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial

from sidecar.detect.credits import Credits, find_credits
from sidecar.detect.intro import Finding, Openers, find_ending_song, find_intro
from sidecar.detect.request import Cost, Detection, ScanRequest
from sidecar.media.container import Media
from sidecar.media.errors import BudgetSpent, MediaChanged, MediaUnavailable, MediaUnreadable
from sidecar.media.identity import content_hash
from sidecar.media.source import Budget, Source
from sidecar.model import ItemKind, Outcome, SegmentType


def scan(request: ScanRequest) -> Detection:
    """Blocks until done. Raises `MediaUnavailable`, with the cost so far, when the bytes cannot be had."""
    budget = Budget(request.byte_budget)
    with ExitStack() as stack:

        @cache
        def open_media(source: Source) -> Media:
            return stack.enter_context(Media(source))

        own, *siblings = (stack.enter_context(Source(file, budget)) for file in (request.location, *request.siblings))
        identity = ""
        try:
            identity = content_hash(own)
            detection = _detect(open_media(own), request, [partial(open_media, source) for source in siblings])
        except MediaUnreadable as error:
            detection = Detection.cut_off(Outcome.UNREADABLE, str(error))
        except BudgetSpent:
            detection = Detection.cut_off(Outcome.UNSURE, "The byte budget ran out while the file was being opened.")
        except MediaUnavailable as error:
            # A changed file loses its markers, and a neighbour's change must not cost this one its own.
            by_neighbour = isinstance(error, MediaChanged) and not own.changed
            outage = MediaUnavailable("a neighbouring episode changed while it was read") if by_neighbour else error
            outage.cost = _cost(own, siblings)
            raise outage from None
        return replace(detection, content_hash=identity, cost=_cost(own, siblings), budget_spent=budget.spent)


def _detect(media: Media, request: ScanRequest, siblings: Openers) -> Detection:
    is_episode = request.kind is ItemKind.EPISODE
    credits, intro = Credits(()), Finding(None)
    # Credits come first: learning a theme may use up the budget.
    if SegmentType.CREDITS in request.wanted:
        song = partial(find_ending_song, media, request, siblings)
        credits = find_credits(media, request, song if is_episode else lambda _: Finding(None))
    if SegmentType.INTRO in request.wanted and is_episode:
        try:
            intro = find_intro(media, request, siblings)
        except MediaUnreadable as error:
            intro = Finding(None, f"The search for an intro stopped: {error}.", unsure=True)
    elif request.wanted == {SegmentType.INTRO}:
        intro = Finding(None, "Films are not searched for intros.")

    segments = credits.segments
    if intro.segment and all(intro.segment.end <= segment.start for segment in segments):
        segments = (intro.segment, *segments)
    elif intro.segment:
        intro = replace(intro, note="The theme plays during or after the credits, so it is no intro.")
    outcome = Outcome.UNSURE if credits.unsure or intro.unsure else Outcome.NOTHING_FOUND
    notes = {SegmentType.CREDITS: credits.note, SegmentType.INTRO: intro.note}
    return Detection(
        Outcome.FOUND if segments else outcome,
        tuple((kind, note) for kind, note in notes.items() if note),
        media.duration,
        segments,
        intro.learnt + credits.learnt,
    )


def _cost(own: Source, siblings: list[Source]) -> Cost:
    return Cost(
        sum(source.bytes_read for source in (own, *siblings)),
        sum(source.requests for source in (own, *siblings)),
        tuple(source.bytes_read for source in siblings),
    )
