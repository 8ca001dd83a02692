"""Turns one server's sessions, history and library changes into standing demand."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import structlog

from sidecar.config.rules import Rules
from sidecar.config.settings import DemandSettings
from sidecar.demand.backfill import Backfill
from sidecar.demand.gate import AWAKE_SECONDS, Gate
from sidecar.demand.history import read_history
from sidecar.demand.live import LiveDemand
from sidecar.demand.playbacks import Playback, Playbacks
from sidecar.demand.priority import Want, candidates, priority
from sidecar.demand.standing import MOST_BACKLOG, Standing
from sidecar.demand.stops import Stops
from sidecar.model import Candidate, FileKey, Item, MediaFile, Reason, Session, Signature
from sidecar.queue import CandidateQueue
from sidecar.runtime.activity import Activity, Cause, Hold
from sidecar.runtime.clock import DAY, Clock
from sidecar.runtime.jobs import Counters
from sidecar.servers.link import Link
from sidecar.servers.tracearr import Tracearr
from sidecar.store.store import Store

NEW_FOR = 2 * DAY  # a saved item that was added before this has only had its metadata changed
HEAD_LOGGED = 5

log = structlog.get_logger()


class Planner:
    def __init__(
        self,
        link: Link,
        store: Store,
        queue: CandidateQueue,
        standing: Standing,
        gate: Gate,
        rules: Rules,
        tracearr: Tracearr | None,
        settings: DemandSettings,
        activity: Activity,
        clock: Clock,
        recheck: Callable[[str], None],
    ) -> None:
        self._link, self._store, self._queue, self._standing, self._gate = link, store, queue, standing, gate
        self._rules, self._tracearr, self._settings = rules, tracearr, settings
        self._activity, self._clock, self._recheck = activity, clock, recheck
        self.playbacks = Playbacks(clock, settings.settle_seconds, self._was_ready)
        self.live = LiveDemand(settings.lookahead)
        self.stops = Stops()
        self._backfill = Backfill(settings.backfill, clock)
        self._followed: set[str] = set()
        self._first_refresh: float | None = None

    def ready(self, key: FileKey) -> bool:
        """Whether the file has been scanned, and no publishing is still owed for it."""
        record = self._store.files.get(key)
        return bool(record and record.scan) and not self._store.publications.get(key).owed

    def settling(self) -> list[Candidate]:
        """What each unsettled playback would ask for."""
        return [self._provisional(playback) for playback in self._counted(self.playbacks.settling())]

    async def poll(self, sessions: Sequence[Session], now: float) -> Counters:
        changes = self.playbacks.update(sessions)
        for playback in self._counted(changes.cancelled):
            self._activity.discarded(self._provisional(playback), Hold(Cause.VIEWER_LEFT))
        for playback in self._counted(changes.settled):
            self._activity.played(playback.ready)
            self._followed |= {playback.session.item.series_id} - {""}
        for playback in changes.finished:
            self.stops.note(playback.session)
        self._gate.watching = any(not playback.session.paused for playback in self.playbacks.settled())
        self._gate.transcoding = any(session.transcoding and not session.paused for session in sessions)

        settled = self._counted(self.playbacks.settled())
        for item in await self.live.look_up(self._link.server, settled):
            self._recheck(item.id)
        self._standing.live = candidates(self.live.wants(settled), now)
        self._standing.offer()
        return {"sessions": len(sessions), "wanted": len(self._standing.live)}

    async def refresh(self, now: float) -> Counters:
        since = now - self._settings.recent_days * DAY
        history = await read_history(self._link.server, self._tracearr, self._rules.counts, since)
        self._followed = history.followed | {
            playback.session.item.series_id for playback in self.playbacks.settled()
        } - {""}
        wanted = candidates(history.wants, now)
        if self._first_refresh is None:
            self._first_refresh = self._clock.monotonic()
            self._gate.start_up(wanted)
        self.live.outdate()
        self._standing.refresh(wanted.values())
        for candidate in self._standing.speculative.values():
            self._recheck(candidate.item.id)
        waiting = self._queue.waiting()
        counters = {"wanted": len(wanted), "waiting": len(waiting), "in_flight": len(self._queue.in_flight())}
        head = [f"{entry.item.title} ({entry.reason}, {entry.priority})" for entry in waiting[:HEAD_LOGGED]]
        log.info("queue_refreshed", server=self._link.name, **counters, head=head)
        return counters

    async def backfill(self, now: float) -> Counters:
        """Adds a page when the last is done, and only while the disks are awake anyway."""
        starting = self._first_refresh is not None and self._clock.monotonic() < self._first_refresh + AWAKE_SECONDS
        backlog = self._standing.backlog.values()
        if (
            not (self._backfill.due and (starting or self._gate.may_speculate))
            or len(backlog) > MOST_BACKLOG / 2
            or any(entry.reason is Reason.BACKFILL and not self._gate.hold(entry) for entry in backlog)
        ):
            return {}
        items = await self._backfill.next_page(self._link.server)
        self._add([Want(item, Reason.BACKFILL) for item in items], now, awake=starting)
        return {"listed": len(items)}

    def update(self, item: Item) -> None:
        """Takes the server's newer description of an item, or each poll would want the old file again."""
        self._standing.update(item)
        self.live.update(item)

    def notice(self, items: Sequence[Item]) -> None:
        """Takes items that the server has just saved: new, replaced, moved or merely retitled."""
        now, wants = self._clock.now(), []
        taken: Counter[str] = Counter()
        for item in sorted(items, key=lambda item: (item.season or 0, item.episode or 0)):
            for file in item.files:
                if (wanted := self._standing.strongest(file.key)) and wanted.file.signature != file.signature:
                    self._gate.wake(file.key)
                    self._gate.clear(file.key)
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
        room = max(0, MOST_BACKLOG - len(self._standing.backlog))
        added = list(candidates(wants, now).values())[:room]
        for candidate in added if awake else ():
            self._gate.wake(candidate.key)
        self._standing.request(added)
        self._standing.offer()

    def _unscanned_but_known(self, item: Item) -> bool:
        return any(
            not self.ready(file.key) and self._store.scans.findings_of_size(file.signature.size) for file in item.files
        )

    def _counted(self, playbacks: Iterable[Playback]) -> list[Playback]:
        return [playback for playback in playbacks if self._rules.counts(playback.session.user)]

    def _was_ready(self, session: Session) -> bool:
        return self.ready(FileKey(self._link.name, session.source_id))

    def _provisional(self, playback: Playback) -> Candidate:
        session = playback.session
        file = MediaFile(FileKey(self._link.name, session.source_id), "", "", Signature(0, session.runtime, ""))
        item = replace(session.item, files=(file,))
        return Candidate(item, file, priority(Reason.PLAYING, 1, 0), Reason.PLAYING, 1, playback.viewed_at)
