"""Turns one server's sessions, history and library changes into pending demand."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import structlog

from sidecar.catalog.state import Readiness
from sidecar.common import Common
from sidecar.demand.admission import Admission
from sidecar.demand.history import History
from sidecar.demand.live import LiveDemand
from sidecar.demand.pending import PendingDemand
from sidecar.demand.playbacks import Playback, Playbacks
from sidecar.demand.priority import Want, candidates, priority
from sidecar.demand.readiness import ReadinessCheck
from sidecar.demand.rechecks import Rechecks
from sidecar.demand.shuffles import is_random_pick, is_shuffled
from sidecar.demand.starts import Starts
from sidecar.demand.stops import Stops
from sidecar.demand.viewers import Viewers
from sidecar.demand.walk import NEW_FOR, Walk
from sidecar.model import Candidate, FileKey, Item, MediaFile, Reason, Session, Signature
from sidecar.runtime.activity import Cause, Refusal
from sidecar.runtime.jobs import Counters
from sidecar.servers.errors import ServerError
from sidecar.servers.isolation import ask_each
from sidecar.servers.tracearr import Tracearr

HEAD_LOGGED = 5
LOOKED_UP_AT_ONCE = 100  # in the store, before other tasks get a turn

log = structlog.get_logger()


class Planner:
    def __init__(
        self, common: Common, admission: Admission, pending: PendingDemand, recheck: Callable[[Item], None]
    ) -> None:
        self._common, self._activity = common, common.activity
        self._catalog, self._queue, self._pending = common.catalog, common.queue, pending
        self._admission, self._link, self._disks = admission, admission.link, admission.disks
        self._readiness = ReadinessCheck(self._link, common.catalog)
        self.playbacks = Playbacks(self._link.name, common, self._readiness.at_start)
        self.live = LiveDemand(common)
        self.stops = Stops()
        self.viewers = Viewers(self._link.name, common)
        self._history = History(common)
        self._rechecks = Rechecks(common, recheck)
        self._walk = Walk(self._link, common)
        self.starts = Starts(common, admission, pending, self._walk)
        self._followed: set[str] = set()
        self._last_activity: Mapping[str, float] = {}  # by user id, as of the last poll
        self.starts_up = True  # whether the next refresh may wake the disks

    def settling(self) -> list[Candidate]:
        """What each unsettled playback would ask for."""
        return [self._provisional(playback) for playback in self._counted(self.playbacks.settling())]

    async def poll(self, sessions: Sequence[Session], now: float) -> Counters:
        changes = self.playbacks.update(sessions)
        for playback in self._counted(changes.cancelled):
            self._activity.discarded(self._provisional(playback), Refusal(Cause.VIEWER_LEFT))
        for playback in self._counted(changes.settled):
            self._followed |= {playback.session.item.series_id} - {""}
        for playback in changes.finished:
            self.stops.note(playback.session)
        self._disks.watching = any(not playback.session.paused for playback in self.playbacks.settled())
        self._disks.transcoding = any(session.transcoding and not session.paused for session in sessions)

        settled = self._counted(self.playbacks.settled())
        fetched = await self.live.look_up(self._link.server, settled)
        for playback in self._counted(changes.settled):
            if self._may_be_shuffled(playback):
                self.starts.shuffled.add(playback.session.item.series_id)
        wanted = candidates(self.live.wants(settled), now)
        self._pending.set_live(wanted.values())
        # Before the rechecks, which would put back a marker that the player has already gone without.
        await self._count_playbacks(self._counted(changes.settled))
        self._rechecks.now(fetched)
        self._note_activity(self._link.server.last_activity, {session.user.id for session in sessions})
        return {"sessions": len(sessions), "wanted": len(wanted)}

    async def refresh(self, tracearr: Tracearr | None, now: float) -> Counters:
        wants = await self._history.read(self._link.server, tracearr, now + self._link.clock_ahead)
        playing = {playback.session.item.series_id for playback in self.playbacks.settled()}
        self._followed = (self._history.followed() | playing) - {""}
        wanted = candidates(wants, now)
        # The catalog remembers its answers, so the one step that swaps the set then waits for no look-ups.
        for count, candidate in enumerate(wanted.values(), 1):
            self._catalog.needs(candidate.item, candidate.file)
            if not count % LOOKED_UP_AT_ONCE:
                await asyncio.sleep(0)
        if self.starts_up:
            self.starts_up = False
            self._disks.start_up(wanted)
        self.live.outdate()
        self._pending.refresh(wanted.values())
        self._rechecks.in_turn(candidate.item for candidate in self._pending.speculative())
        waiting = self._queue.waiting()
        counters = {"wanted": len(wanted), "waiting": len(waiting), "in_flight": len(self._queue.in_flight())}
        head = [f"{entry.item.title} ({entry.reason}, {entry.priority})" for entry in waiting[:HEAD_LOGGED]]
        log.info("queue_refreshed", server=self._link.name, **counters, head=head)
        await self.starts.restore_replaced()
        await self.starts.refresh(self._history.favourites(), now)
        return counters

    def update(self, item: Item) -> None:
        """Takes the server's newer description of an item, or each poll would want the old file again."""
        self._pending.update(item)
        self.live.update(item)
        self._history.update(item)

    async def notice(self, items: Sequence[Item]) -> None:
        """Takes items that the server has just saved."""
        for item in items:
            for file in item.files:
                if (wanted := self._pending.strongest(file.key)) and wanted.file.signature != file.signature:
                    self._disks.wake(file.key)
                    self._admission.backoff.clear(file.key)
            self.update(item)
            self._walk.note_saved(item)
        # An episode that is not stored may be new, whatever its date says, and so change what comes next.
        for series_id in {item.series_id for item in items if not any(map(self._catalog.record, item.files))} - {""}:
            self.live.outdate(series_id)
            self._history.outdate({series_id} & self._followed)
        again = [item for item in items if any(self._catalog.was_known(item, file) for file in item.files)]
        wants = [*(Want(item, Reason.MOVED) for item in again), *self._new_episodes(items)]
        self._pending.request_awake(candidates(wants, self._common.clock.now()).values(), {item.id for item in items})
        taken = {want.item.id for want in wants}
        await self.starts.notice([item for item in items if item.id not in taken])

    def _new_episodes(self, items: Sequence[Item]) -> Iterable[Want]:
        taken: Counter[str] = Counter()
        for item in sorted(items, key=lambda item: (item.season or 0, item.episode or 0)):
            is_new = self._walk.arrived_at(item) or self._common.clock.now() - self._walk.date(item) < NEW_FOR
            is_touched = any(
                self._catalog.record(one) and self._catalog.possible_matches(item, one) for one in item.files
            )
            if item.series_id and is_new and not is_touched:
                taken[item.series_id] += 1
                # When a whole season arrives, viewing will reach the rest.
                early = taken[item.series_id] <= max(1, self._common.settings.demand.lookahead)
                if early and (item.series_id in self._followed or self._catalog.browse.was_watched(item)):
                    yield Want(item, Reason.NEW_EPISODE)

    def _may_be_shuffled(self, playback: Playback) -> bool:
        """A player's queue shows only from its second item, if at all. So an episode that nobody foresaw counts too."""
        if not ((item := self.live.item(playback)) and item.series_id):
            return False
        foreseen = any(self._catalog.record(file) or self._pending.strongest(file.key) for file in item.files)
        return is_shuffled(item, self.live.queued(playback)) or (not foreseen and is_random_pick(item))

    def _note_activity(self, last_activity: Mapping[str, float], playing: set[str]) -> None:
        """Someone who has just opened a player is about to press play, so their markers are checked now."""
        active = {user_id for user_id, at in last_activity.items() if at != self._last_activity.get(user_id)}
        self._last_activity = last_activity
        self._history.outdate(active | playing)
        self._rechecks.unless_recent(item for user_id in active - playing for item in self._history.wanted_by(user_id))

    async def _count_playbacks(self, playbacks: Sequence[Playback]) -> None:
        async def confirm(playback: Playback) -> None:
            item, source_id = self.live.item(playback), playback.session.source_id
            playback.at_start = await self._readiness.confirm(playback.at_start, item, source_id)

        # Where the server cannot say, the store is believed.
        with suppress(ServerError):
            await ask_each(confirm, playbacks)
        for playback in playbacks:
            if playback.readiness is not Readiness.UNKNOWN:
                playback.counts = True
                self._activity.playbacks[playback.ready] += 1

    def _counted(self, playbacks: Iterable[Playback]) -> list[Playback]:
        return [playback for playback in playbacks if self._common.rules.counts(playback.session.user)]

    def _provisional(self, playback: Playback) -> Candidate:
        session = playback.session
        file = MediaFile(FileKey(self._link.name, session.source_id), "", "", Signature(0, session.runtime, ""))
        item = replace(session.item, files=(file,))
        return Candidate(item, file, priority(Reason.PLAYING, 1, 0), Reason.PLAYING, 1, playback.viewed_at)
