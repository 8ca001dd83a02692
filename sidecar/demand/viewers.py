"""What viewers did with the markers that they got: the complaints of those who went back."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import structlog

from sidecar.catalog.state import Readiness
from sidecar.common import Common
from sidecar.demand.playbacks import Playback
from sidecar.demand.seeks import Return
from sidecar.model import FileKey, Marker, Record, SegmentType
from sidecar.store.database import StoreError

WAIT_FOR_MARKERS = 300.0  # another provider's are first read when the playing file is scanned

QUICK_POLL = 2.0
SKIPPED_WITHIN = 30.0  # how far into a marker a skip is still expected
# With many viewers someone is always near a marker. So quick polls come from an allowance that refills slowly.
MOST_QUICK_POLLS, QUICK_POLLS_PER_POLL = 60.0, 0.5

log = structlog.get_logger()


class Viewers:
    """One server's. A user whom a rule leaves out is not followed."""

    def __init__(self, server: str, common: Common) -> None:
        self._server, self._clock, self._common = server, common.clock, common
        self._catalog, self._seen = common.catalog, common.store.seen
        self._quick_polls, self._refilled_at = MOST_QUICK_POLLS, self._clock.monotonic()

    def follow(self, playbacks: Sequence[Playback]) -> float:
        """Takes a poll's playbacks. Returns the seconds after which the next poll should come, at the latest."""
        soonest = math.inf
        for playback in playbacks:
            if not self._common.rules.counts(playback.session.user):
                continue
            key = FileKey(self._server, playback.session.source_id)
            seen = self._seen.get(key).markers
            served = [marker for marker in seen or () if not marker.hidden]
            if playback.at_start.theirs is None and seen is not None:
                playback.at_start = replace(playback.at_start, theirs=tuple(one for one in served if not one.stamped))
            if playback.ready and playback.at_start.lacked_any(served):
                playback.at_start = replace(playback.at_start, readiness=Readiness.PENDING)
            markers = _followed(playback, [*served, *map(Marker.of, playback.skipped)])
            for marker in markers:
                playback.seeks.note_ending(marker)
            if playback.seeks.returns:
                with suppress(StoreError):  # it is on the health list, and the next poll tries again
                    self._judge_returns(playback, self._catalog.browse.get(key))
            soonest = min(soonest, _next_look(playback, markers))
        return soonest if soonest < self._common.settings.demand.poll_seconds and self._take_quick_poll() else math.inf

    def _judge_returns(self, playback: Playback, record: Record | None) -> None:
        for back in list(playback.seeks.returns):
            undone = self._undone(playback, record, back) if record and record.content_hash else []
            for marker in undone:
                assert record and marker.type
                place = round(max(back.place, marker.start))
                playback.went_back[marker.type] = place
                if self._catalog.complaints.add(record, marker, place):
                    title, user = record.item.title, playback.session.user.name
                    log.info(
                        "viewer_went_back",
                        server=self._server,
                        title=title,
                        user=user,
                        type=marker.type.value,
                        to=place,
                    )
            if undone or self._clock.monotonic() - back.seen.at > WAIT_FOR_MARKERS:
                playback.seeks.returns.remove(back)

    def _undone(self, playback: Playback, record: Record, back: Return) -> list[Marker]:
        """The markers whose skip the viewer took back."""
        state = self._catalog.states.of_record(record)
        seen, auto_skipped = state.facts.seen, {segment.type for segment in playback.skipped}
        # A viewer who skipped by hand, before we had a marker there, has said nothing about that marker.
        jumped_at = self._clock.now() - (self._clock.monotonic() - back.jumps[-1].after.at)
        markers = [*(state.served if seen.changed_at <= jumped_at else state.facts.theirs)]
        markers += [Marker.of(one) for one in state.plan.segments if one.type in auto_skipped or seen.edl_path]
        return [one for one in _followed(playback, markers) if back.undoes_skip_of(one)]

    def _take_quick_poll(self) -> bool:
        now = self._clock.monotonic()
        earned = QUICK_POLLS_PER_POLL * (now - self._refilled_at) / self._common.settings.demand.poll_seconds
        self._quick_polls, self._refilled_at = min(MOST_QUICK_POLLS, self._quick_polls + earned), now
        if allowed := self._quick_polls >= 1:
            self._quick_polls -= 1
        return allowed


def _followed(playback: Playback, markers: Sequence[Marker]) -> list[Marker]:
    """Emby's credits have no end of their own, and run to the end of the file."""
    ends = {SegmentType.CREDITS: playback.session.runtime}
    return [replace(one, end=end) for one in markers if one.type and (end := one.end or ends.get(one.type))]


def _next_look(playback: Playback, markers: Sequence[Marker]) -> float:
    """Polls are quick where a skip is likely, and for as long after one as going back would count."""
    position, soonest = playback.session.position, math.inf
    for marker in () if playback.session.paused else markers:
        if any(jump.crosses(marker) for jump in playback.seeks.jumps):
            return QUICK_POLL
        if position < min(marker.start + SKIPPED_WITHIN, marker.end or 0.0):
            soonest = min(soonest, max(marker.start - position, QUICK_POLL))
    return soonest
