"""One server's share of the daemon. Each server has its own jobs, so that a slow one holds up no other."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from sidecar.config.rules import Budgets, Rules
from sidecar.config.settings import Settings
from sidecar.demand.gate import Gate
from sidecar.demand.planner import Planner
from sidecar.demand.standing import Standing
from sidecar.freshness import Freshness
from sidecar.publish.auto_skip import AutoSkip
from sidecar.publish.publisher import Publisher
from sidecar.queue import CandidateQueue
from sidecar.runtime.activity import Activity
from sidecar.runtime.clock import DAY, HOUR, Clock
from sidecar.runtime.jobs import Counters, Job
from sidecar.servers.errors import ServerError
from sidecar.servers.link import Link
from sidecar.servers.replies import plain_id
from sidecar.servers.tracearr import Tracearr
from sidecar.store.store import Store
from sidecar.upkeep.changes import Changes
from sidecar.upkeep.comparison import Comparison
from sidecar.upkeep.feed import Feed
from sidecar.upkeep.hints import Hint
from sidecar.upkeep.hygiene import Hygiene
from sidecar.upkeep.marks import Coverage, Mark, Marks
from sidecar.upkeep.reconcile import Reconcile
from sidecar.workers.access import Access
from sidecar.workers.examiner import Examiner
from sidecar.workers.scanning import Scanning

FEED_SECONDS = 60.0
DOUBT_RETRY_SECONDS = 300.0
# With many viewers someone is always about to settle, and that must not multiply the polls.
SOONEST_SETTLING_POLL = 5.0
# The feed does not list removals, so an outage longer than this counts as a gap in it.
LONGEST_HARMLESS_OUTAGE = 300.0


@dataclass(frozen=True)
class Common:
    """What all the servers share."""

    settings: Settings
    clock: Clock
    store: Store
    queue: CandidateQueue
    rules: Rules
    budgets: Budgets
    freshness: Freshness
    activity: Activity
    wake_workers: Callable[[], None]
    check_clock: Callable[[], None]


class Pipeline:
    def __init__(self, link: Link, tracearr: Tracearr | None, common: Common) -> None:
        name, settings, clock, store = link.name, common.settings, common.clock, common.store
        rules, freshness, activity = common.rules, common.freshness, common.activity
        self.name, self.link, self.tracearr, self._clock, self._store = name, link, tracearr, clock, store
        self._check_clock = common.check_clock

        self.coverage = Coverage(name, on_doubt=lambda: self.jobs["reconcile"].wake())
        self.marks = Marks(self.coverage, on_mark=lambda: self.jobs["changes"].wake())
        self.gate = Gate(link, rules, common.budgets, freshness, clock, settings.demand.speculate == "always")
        self.standing = Standing(name, common.queue, self.gate, activity, common.wake_workers)
        self.planner = Planner(
            *(link, store, common.queue, self.standing, self.gate, rules, tracearr, settings.demand, activity, clock),
            recheck=lambda item_id: self.marks.add(item_id, Mark.RECHECK),
        )
        self.publisher = Publisher(link, store, rules, settings.publish, activity)
        self._auto_skip = AutoSkip(link, store, self.publisher, settings.auto_skip, settings.publish.dry_run)
        self.access = Access(link, rules, common.budgets, settings.scan, activity)
        examiner = Examiner(link, store, self.access, self.gate, self.planner.stops, settings.scan.timeout_seconds)
        self.scanning = Scanning(
            *(store, self.standing, self.gate, freshness, self.access, examiner, self.publisher, activity, clock),
            on_replaced=lambda item_id: self.marks.add(item_id, Mark.REPLACED),
            on_listed=self.planner.update,
        )
        comparison = Comparison(link, store, self.publisher, freshness)
        self._reconciler = Reconcile(name, store, comparison, self.coverage)
        changes = Changes(name, store, self.marks, comparison, freshness, clock, self.planner.notice)
        hygiene = Hygiene(name, store, comparison, self.publisher, freshness, settings.upkeep)

        schedule = {
            "refresh": (self._refresh, settings.demand.refresh_seconds),
            "feed": (Feed(link, self.marks, self.coverage, clock.now()).tick, FEED_SECONDS),
            "changes": (changes.tick, 30.0),
            "reconcile": (self._reconcile, DAY),
            "hygiene": (hygiene.tick, 6 * HOUR),
            "backfill": (self.planner.backfill, 30.0),
        }
        self.jobs = {"poll": Job("poll", name, self._poll, clock, settings.demand.poll_seconds)}
        self.jobs |= {
            job: Job(job, name, self._when_up(job, work), clock, every) for job, (work, every) in schedule.items()
        }
        self._missed: set[str] = set()  # jobs that fell due while the server was down
        self.coverage.raise_doubt("Files may have changed while the sidecar was not running.")

    def start(self) -> None:
        for job in self.jobs.values():
            job.start()

    async def stop(self) -> None:
        await asyncio.gather(*(job.stop() for job in self.jobs.values()))

    def take_hint(self, hint: Hint) -> None:
        known = self.link.last_seen
        if hint.server_id and known and plain_id(known.identity.id) != hint.server_id:
            return
        if hint.poll:
            self.jobs["poll"].wake()
        if hint.library_changed:
            self.jobs["feed"].wake()
        titled = self._store.files.titled(self.name, hint.title) if hint.title else []
        for item_id in [hint.item_id] if known and known.could_be_id(hint.item_id) else titled:
            self.marks.add(item_id, hint.mark)

    def _when_up(
        self, job: str, work: Callable[[float], Awaitable[Counters]]
    ) -> Callable[[float], Awaitable[Counters]]:
        async def tick(now: float) -> Counters:
            if self.link.up:
                self._check_clock()
                return await work(now)
            self._missed.add(job)
            return {}

        return tick

    async def _poll(self, now: float) -> Counters:
        if self.link.asked_to_wait:
            return {}
        try:
            server = self.link.server if self.link.up else await self.link.dial()
            sessions = await server.sessions()
            if not self.link.up:
                # A restart is when plugins come and go.
                self._recovered(server.identity.id, await self.publisher.find_routes(server))
                self.link.mark_up(server)
            counters = await self.planner.poll(sessions, now)
        except ServerError as error:
            self.link.mark_down(error)
            self.gate.watching = False
            self.standing.offer()
            return {"failed": 1}
        playbacks = self.planner.playbacks
        next_settling = min(map(playbacks.seconds_to_settle, playbacks.settling()), default=math.inf)
        self.jobs["poll"].again_within(await self._auto_skip.skip_due(playbacks.all()))
        self.jobs["poll"].again_within(max(next_settling, SOONEST_SETTLING_POLL))
        return counters

    def _recovered(self, server_id: str, routes_changed: bool) -> None:
        if earlier := self.link.last_seen:
            if earlier.identity.id != server_id:
                self.coverage.raise_doubt("A different server now answers at this address.")
            elif self._clock.monotonic() - self.link.down_since > LONGEST_HARMLESS_OUTAGE:
                self.coverage.raise_doubt("The server was out of reach, so changes may have been missed.")
        for job in self._missed | ({"reconcile"} if routes_changed else set()):
            self.jobs[job].wake()
        self._missed.clear()

    async def _refresh(self, now: float) -> Counters:
        await self.link.read_libraries(self.link.server)
        if await self.publisher.find_routes(self.link.server):
            self.jobs["reconcile"].wake()
        return await self.planner.refresh(now)

    async def _reconcile(self, now: float) -> Counters:
        counters = await self._reconciler.tick(now)
        if self.coverage.doubt:
            self.jobs["reconcile"].again_within(DOUBT_RETRY_SECONDS)
        return counters
