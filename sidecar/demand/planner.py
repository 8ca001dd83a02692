"""Turns one server's sessions, history and library changes into pending demand."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import structlog

from sidecar.common import Common
from sidecar.demand.admission import Admission
from sidecar.demand.backfill import Backfill
from sidecar.demand.disks import AWAKE_SECONDS
from sidecar.demand.history import read_history
from sidecar.demand.live import LiveDemand
from sidecar.demand.pending import MOST_BACKLOG, PendingDemand
from sidecar.demand.playbacks import Playback, Playbacks
from sidecar.demand.priority import Want, candidates, priority
from sidecar.demand.readiness import Readiness, ReadinessCheck
from sidecar.demand.stops import Stops
from sidecar.model import Candidate, FileKey, Item, MediaFile, Reason, Session, Signature
from sidecar.runtime.activity import Cause, Refusal
from sidecar.runtime.clock import DAY
from sidecar.runtime.jobs import Counters
from sidecar.servers.isolation import ask_each
from sidecar.servers.tracearr import Tracearr

NEW_FOR = 2 * DAY  # a saved item that was added before this has only had its metadata changed
HEAD_LOGGED = 5

log = structlog.get_logger()


class Planner:
    def __init__(
        self,
        common: Common,
        admission: Admission,
        pending: PendingDemand,
        tracearr: Tracearr | None,
        recheck: Callable[[Item], None],
    ) -> None:
        settings, clock = common.settings.demand, common.clock
        self._settings, self._clock, self._rules, self._activity = settings, clock, common.rules, common.activity
        self._store, self._catalog, self._queue = common.store, common.catalog, common.queue
        self._admission, self._link, self._disks = admission, admission.link, admission.disks
        self._pending, self._tracearr, self._recheck = pending, tracearr, recheck
        self._readiness = ReadinessCheck(self._link, common)
        self.playbacks = Playbacks(clock, settings.settle_seconds, self._readiness.at_start)
        self.live = LiveDemand(settings.lookahead)
        self.stops = Stops()
        self._backfill = Backfill(settings.backfill, clock)
        self._followed: set[str] = set()
        self._first_refresh: float | None = None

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
        # Before the rechecks, which would put back a marker that the player has already gone without.
        await ask_each(self._count_playback, self._counted(changes.settled))
        for item in fetched:
            self._recheck(item)
        wanted = candidates(self.live.wants(settled), now)
        self._pending.set_live(wanted.values())
        return {"sessions": len(sessions), "wanted": len(wanted)}

    async def refresh(self, now: float) -> Counters:
        since = now - self._settings.recent_days * DAY
        history = await read_history(self._link.server, self._tracearr, self._rules.counts, since)
        self._followed = history.followed | {
            playback.session.item.series_id for playback in self.playbacks.settled()
        } - {""}
        wanted = candidates(history.wants, now)
        if self._first_refresh is None:
            self._first_refresh = self._clock.monotonic()
            self._disks.start_up(wanted)
        self.live.outdate()
        self._pending.refresh(wanted.values())
        for candidate in self._pending.speculative():
            self._recheck(candidate.item)
        waiting = self._queue.waiting()
        counters = {"wanted": len(wanted), "waiting": len(waiting), "in_flight": len(self._queue.in_flight())}
        head = [f"{entry.item.title} ({entry.reason}, {entry.priority})" for entry in waiting[:HEAD_LOGGED]]
        log.info("queue_refreshed", server=self._link.name, **counters, head=head)
        return counters

    async def backfill(self, now: float) -> Counters:
        """Adds a page when the last is done, and only while the disks are awake anyway."""
        starting = self._first_refresh is not None and self._clock.monotonic() < self._first_refresh + AWAKE_SECONDS
        backlog = self._pending.backlog()
        if (
            not (self._backfill.due and (starting or self._disks.may_speculate))
            or len(backlog) > MOST_BACKLOG / 2
            or any(entry.reason is Reason.BACKFILL and not self._admission.refusal(entry) for entry in backlog)
        ):
            return {}
        items = await self._backfill.next_page(self._link.server)
        self._add([Want(item, Reason.BACKFILL) for item in items], now, awake=starting)
        return {"listed": len(items)}

    def update(self, item: Item) -> None:
        """Takes the server's newer description of an item, or each poll would want the old file again."""
        self._pending.update(item)
        self.live.update(item)

    def notice(self, items: Sequence[Item]) -> None:
        """Takes items that the server has just saved: new, replaced, moved or merely retitled."""
        now, wants = self._clock.now(), []
        taken: Counter[str] = Counter()
        for item in sorted(items, key=lambda item: (item.season or 0, item.episode or 0)):
            for file in item.files:
                if (wanted := self._pending.strongest(file.key)) and wanted.file.signature != file.signature:
                    self._disks.wake(file.key)
                    self._admission.backoff.clear(file.key)
            self.update(item)
            if self._unscanned_but_known(item):
                wants.append(Want(item, Reason.MOVED))
            if now - item.added_at < NEW_FOR and item.series_id:
                self.live.outdate(item.series_id)
                taken[item.series_id] += 1
                # When a whole season arrives, viewing will reach the rest.
                early = taken[item.series_id] <= max(1, self._settings.lookahead)
                if early and (item.series_id in self._followed or self._store.scans.was_watched(item)):
                    wants.append(Want(item, Reason.NEW_EPISODE))
        self._add(wants, now, awake=True)

    def _add(self, wants: Iterable[Want], now: float, awake: bool) -> None:
        room = max(0, MOST_BACKLOG - self._pending.backlog_size)
        added = list(candidates(wants, now).values())[:room]
        for candidate in added if awake else ():
            self._disks.wake(candidate.key)
        self._pending.request(added)

    def _unscanned_but_known(self, item: Item) -> bool:
        return any(self._catalog.possible_matches(item, file) for file in item.files)

    def _counted(self, playbacks: Iterable[Playback]) -> list[Playback]:
        return [playback for playback in playbacks if self._rules.counts(playback.session.user)]

    async def _count_playback(self, playback: Playback) -> None:
        playback.verdict = await self._readiness.confirm(playback.verdict, self.live.file(playback))
        if playback.readiness is not Readiness.UNKNOWN:
            self._activity.played(playback.ready)

    def _provisional(self, playback: Playback) -> Candidate:
        session = playback.session
        file = MediaFile(FileKey(self._link.name, session.source_id), "", "", Signature(0, session.runtime, ""))
        item = replace(session.item, files=(file,))
        return Candidate(item, file, priority(Reason.PLAYING, 1, 0), Reason.PLAYING, 1, playback.viewed_at)
