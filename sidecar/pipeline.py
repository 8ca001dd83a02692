"""One server's share of the daemon. Each server has its own jobs, so that a slow one holds up no other."""

import asyncio
import math
from collections.abc import Awaitable, Callable

from sidecar.catalog.state import Filter
from sidecar.common import Common
from sidecar.demand.admission import Admission
from sidecar.demand.allowance import Allowance
from sidecar.demand.backoff import ScanBackoff
from sidecar.demand.disks import Disks
from sidecar.demand.eligibility import Eligibility
from sidecar.demand.growth import Growth
from sidecar.demand.pending import PendingDemand
from sidecar.demand.planner import Planner
from sidecar.demand.playbacks import Playback
from sidecar.demand.requests import Requests
from sidecar.health.reads import FailedReads
from sidecar.health.server import PROBE_SECONDS, ServerWatch
from sidecar.model import Item
from sidecar.publish.auto_skip import AutoSkip
from sidecar.publish.installer import Installer
from sidecar.publish.publisher import Publisher
from sidecar.runtime.clock import DAY, HOUR
from sidecar.runtime.jobs import Counters, Job
from sidecar.servers.errors import ServerError
from sidecar.servers.link import Link
from sidecar.servers.replies import plain_id
from sidecar.servers.server import IDS_PER_REQUEST, MediaServer
from sidecar.servers.tracearr import Tracearr
from sidecar.upkeep.adoption import Adoption
from sidecar.upkeep.changes import Changes
from sidecar.upkeep.comparison import Comparison
from sidecar.upkeep.coverage import Coverage
from sidecar.upkeep.feed import Feed
from sidecar.upkeep.hygiene import Hygiene
from sidecar.upkeep.intake import Intake
from sidecar.upkeep.pending import PendingChanges
from sidecar.upkeep.reconcile import Reconcile
from sidecar.upkeep.renames import follow_rename
from sidecar.upkeep.webhooks import Webhook
from sidecar.workers.access import Access
from sidecar.workers.examiner import Examiner
from sidecar.workers.learner import Learner
from sidecar.workers.lookalikes import Lookalikes
from sidecar.workers.scanning import Scanning

FEED_SECONDS = 60.0
DOUBT_RETRY_SECONDS = 300.0
# With many viewers someone is always about to settle, and that must not multiply the polls.
SOONEST_SETTLING_POLL = 5.0
# The feed does not list removals, so an outage longer than this counts as a gap in it.
LONGEST_HARMLESS_OUTAGE = 300.0


class Pipeline:
    def __init__(
        self,
        link: Link,
        common: Common,
        wake_workers: Callable[[], None],
        check_clock: Callable[[], None],
        refuse_twin: Callable[[MediaServer], Awaitable[None]],
    ) -> None:
        name, settings, clock, catalog = link.name, common.settings, common.clock, common.catalog
        self.name, self.link, self._clock, self.common = name, link, clock, common
        self._check_clock, self._refuse_twin = check_clock, refuse_twin
        self.tracearr: Tracearr | None = None

        self.coverage = Coverage(name, on_doubt=lambda: self.jobs["reconcile"].wake())
        self.changes = PendingChanges(self.coverage, on_added=self.publish_soon)

        self.access, eligibility = Access(link, common), Eligibility(link, common)
        backoff, allowance = ScanBackoff(clock), Allowance(link, common, self.access.read_hash)
        self.admission = Admission(link, common, eligibility, backoff, Disks(common), Growth(clock), allowance)
        self.pending = PendingDemand(common.queue, self.admission, common.activity, wake_workers)
        self.planner = Planner(common, self.admission, self.pending, self._recheck)
        self.requests = Requests(common, self.admission, self.pending)

        self.publisher = Publisher(link, common, self.access.still_scanned, self.publish_soon)
        self.installer = Installer(link, common)
        self.intake = Intake(link, common, self.publisher, self.changes.add)
        self.auto_skip = AutoSkip(link, common, self.intake.checked, self.publisher)
        reads = FailedReads(self.admission, self.access, common)
        self.watch = ServerWatch(link, common, self.coverage, None, reads, self.publisher, self._retry)
        self.scanning = Scanning(
            common=common,
            admission=self.admission,
            pending=self.pending,
            examiner=Examiner(common, self.access, self.planner.stops.of, self.publisher.look),
            learner=Learner(link, common, self.access, eligibility),
            lookalikes=Lookalikes(link, catalog, self.access, eligibility),
            intake=self.intake,
            on_read_failed=reads.failed,
            on_read=reads.clear,
            on_changed=lambda item_id: self.changes.add(item_id, saved=True),
            on_learnt=self.publish_soon,
            on_listed=self.planner.update,
        )

        self.comparison = comparison = Comparison(link, catalog, self.intake, self.publisher)
        self._reconciler = Reconcile(name, common, comparison, self.coverage)
        changes = Changes(name, common, self.changes, comparison, self.planner.notice)
        hygiene = Hygiene(name, common, comparison, self.publisher)
        self.adoption = Adoption(link, common, self.publisher, self.access.read_hash)
        schedule = {
            "refresh": (self._refresh, settings.demand.refresh_seconds),
            "feed": (Feed(link, self.changes, self.coverage, clock.now()).tick, FEED_SECONDS),
            "changes": (changes.tick, 30.0),
            "reconcile": (self._reconcile, DAY),
            "hygiene": (hygiene.tick, 6 * HOUR),
            "backfill": (self.planner.starts.tick, 30.0),
            "adopt": (self.adoption.tick, 60.0),
            "probe": (self.watch.tick, PROBE_SECONDS),
            "install": (self.installer.tick, 10.0),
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
        self.planner.playbacks.store_changes(stopping=True)

    def use_tracearr(self, tracearr: Tracearr | None) -> None:
        self.tracearr = self.watch.tracearr = tracearr

    def follow_settings(self) -> None:
        """After a save: looks again at what is wanted and what is published."""
        demand = self.common.settings.demand
        self.jobs["poll"].interval, self.jobs["refresh"].interval = demand.poll_seconds, demand.refresh_seconds
        for job in ("poll", "refresh", "changes", "reconcile", "backfill", "hygiene"):
            self.jobs[job].wake()
        self.planner.starts.follow_settings()
        self.pending.offer()

    async def connect(self) -> MediaServer:
        """For a command that works on a server without starting the jobs. Raises ServerError."""
        await self._mark_up(await self.link.dial())
        return self.link.server

    def playbacks(self) -> list[Playback]:
        """What a server last said of its viewers is no longer known to be true once it is down."""
        return self.planner.playbacks.all() if self.link.up else []

    def publish_soon(self) -> None:
        """The files that a change has made due."""
        self.jobs["changes"].wake()

    def take_webhook(self, webhook: Webhook) -> None:
        known = self.link.last_seen
        if webhook.server_id and known and plain_id(known.identity.id) != webhook.server_id:
            return
        if webhook.poll:
            self.jobs["poll"].wake()
        if webhook.library_changed:
            self.jobs["feed"].wake()
        titled = self.common.catalog.browse.titled(self.name, webhook.title) if webhook.title else []
        named = bool(known and known.could_be_id(webhook.item_id))
        for item_id in [webhook.item_id] if named else titled:
            self.changes.add(item_id, saved=named)

    def _recheck(self, item: Item) -> None:
        """A file may be stored under any of its item's versions' ids."""
        for item_id in {item.id, *(file.version_id for file in item.files)}:
            self.changes.add(item_id)

    def _when_up(
        self, job: str, work: Callable[[float], Awaitable[Counters]]
    ) -> Callable[[float], Awaitable[Counters]]:
        async def tick(now: float) -> Counters:
            # A server's start-up, in which the disks may be woken, begins once its libraries are chosen.
            if self.link.up and not (job in ("refresh", "backfill") and self.name in self.common.rules.waiting):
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
            self.link.compare_clocks(server)
            if not self.link.up:
                await self._mark_up(server)
            counters = await self.planner.poll(sessions, now)
        except ServerError as error:
            self.link.mark_down(error)
            self.admission.disks.watching = False
            self.pending.offer()
            return {"failed": 1}
        if sessions:
            self.installer.played_at = self._clock.monotonic()
        playbacks = self.planner.playbacks
        next_settling = min(map(playbacks.seconds_to_settle, playbacks.settling()), default=math.inf)
        self.jobs["poll"].again_within(await self.auto_skip.skip_due(playbacks.all()))
        self.jobs["poll"].again_within(self.planner.viewers.follow(playbacks.all()))
        playbacks.store_changes()
        self.jobs["poll"].again_within(max(next_settling, SOONEST_SETTLING_POLL))
        return counters

    async def _mark_up(self, server: MediaServer) -> None:
        common, server_id = self.common, server.identity.id
        await self._refuse_twin(server)
        await follow_rename(server, common.store, common.catalog, [one.name for one in common.settings.servers])
        await self.publisher.find_routes(server)  # a restart is when plugins come and go
        if earlier := self.link.last_seen:
            if earlier.identity.id != server_id:
                self.coverage.raise_doubt("A different server now answers at this address.")
            elif self._clock.monotonic() - self.link.down_since > LONGEST_HARMLESS_OUTAGE:
                self.coverage.raise_doubt("The server was out of reach, so changes may have been missed.")
        for job in self._missed:
            self.jobs[job].wake()
        self._missed.clear()
        self.link.mark_up(server)

    async def _retry(self) -> None:
        """For the doctor: connects, and repeats failed publishing, without waiting for a back-off."""
        if not self.link.up:
            await self.jobs["poll"].tick(self._clock.now())
        for _, item_id in self.common.catalog.browse.due(self.name, "", IDS_PER_REQUEST):
            self.changes.add(item_id)
        await self.jobs["changes"].tick(self._clock.now())

    async def _refresh(self, now: float) -> Counters:
        await self.publisher.refresh_routes()
        await self.requests.keep_up(now)
        counters = await self.planner.refresh(self.tracearr, now)
        listed = self.common.catalog.browse.listed(Filter.ATTENTION, IDS_PER_REQUEST)
        await self.comparison.note_departures([record for record in listed if record.item.server == self.name])
        return counters

    async def _reconcile(self, now: float) -> Counters:
        counters = await self._reconciler.tick(now)
        await self.planner.starts.restore_replaced()
        if self.coverage.doubt:
            self.jobs["reconcile"].again_within(DOUBT_RETRY_SECONDS)
        return counters
