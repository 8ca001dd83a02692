"""The daemon, wired together."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, closing
from functools import partial

import httpx
import structlog

from sidecar.catalog.catalog import Catalog
from sidecar.common import Common
from sidecar.config.budgets import Budgets
from sidecar.config.rules import Rules
from sidecar.config.settings import ServerSettings, Settings
from sidecar.health.daemon import DaemonWatch
from sidecar.health.problems import Health
from sidecar.pipeline import Pipeline
from sidecar.queue import CandidateQueue
from sidecar.runtime.activity import Activity
from sidecar.runtime.clock import HOUR, Clock, JumpWatch
from sidecar.runtime.jobs import Counters, Job
from sidecar.servers.http import direct_client
from sidecar.servers.link import Link, connect
from sidecar.servers.server import MediaServer
from sidecar.servers.tracearr import Tracearr
from sidecar.store.leftovers import tidied_folder
from sidecar.store.store import Store
from sidecar.upkeep.webhooks import Webhook
from sidecar.workers.pool import Pool
from sidecar.workers.process import ChildProcess, Scanner

Connect = Callable[[httpx.AsyncClient, ServerSettings], Awaitable[MediaServer]]

log = structlog.get_logger()


class Daemon:
    """Nothing runs until `start`. Tests and the replay leave it stopped, and tick its jobs by hand."""

    def __init__(
        self,
        settings: Settings,
        clock: Clock,
        store: Store,
        client: httpx.AsyncClient,
        make_scanner: Callable[[], Scanner],
        connect: Connect,
        earlier: "Daemon | None" = None,
    ) -> None:
        self._make_scanner, self._connect = make_scanner, connect
        self.settings, self.clock, self.store, self.client = settings, clock, store, client
        self.queue = CandidateQueue(settings.queue.limit)
        self.activity: Activity = earlier.activity if earlier else Activity(clock)
        self.rules = Rules(settings)
        self.catalog = Catalog(store, settings, self.rules, clock)
        self.pool = Pool(self.queue, settings.scan.workers, make_scanner, clock)
        self.console_process = ChildProcess()  # so that a page never waits for a scan
        budgets = Budgets(self.rules, clock)
        for file, size in self.catalog.browse.reads_since(budgets.day_start()):
            budgets.spend(file, size)

        common = Common(settings, clock, store, self.catalog, self.queue, self.rules, budgets, self.activity)
        self.pipelines: dict[str, Pipeline] = {}
        for server in settings.servers:
            link = Link(server.name, partial(connect, client, server), clock)
            tracearr = (
                Tracearr(client, settings.tracearr, server.tracearr_server_id, clock) if settings.tracearr else None
            )
            self.pipelines[server.name] = Pipeline(link, tracearr, common, self.pool.wake, self._check_clock)
        self.pool.servers = {name: pipeline.scanning for name, pipeline in self.pipelines.items()}
        self.desks = {name: pipeline.desk for name, pipeline in self.pipelines.items()}
        self._own_watch = DaemonWatch(common, self.console_process)
        watches = (pipeline.watch for pipeline in self.pipelines.values())
        self.health: Health = Health(clock, (self._own_watch, *watches), earlier.health.starts if earlier else {})

        self._jumps = JumpWatch(clock)
        self._unshifted = 0.0  # seconds of jumps that the stored dates do not yet allow for
        self._outside_writes = store.database.outside_writes()
        self.watch = Job("watch", "", self._watch, clock, interval=10)
        self.backup = Job("backup", "", self._own_watch.back_up, clock, HOUR, retry=HOUR)
        self.sorting = Job("states", "", self._store_states, clock, interval=10)

    def successor(self, settings: Settings) -> "Daemon":
        """A daemon on other settings, with this one's database and counters. Stop this one before starting it."""
        return Daemon(settings, self.clock, self.store, self.client, self._make_scanner, self._connect, self)

    def start(self) -> None:
        self.watch.start()
        self.backup.start()
        self.sorting.start()
        self.pool.start()
        for pipeline in self.pipelines.values():
            pipeline.start()

    async def stop(self) -> None:
        pipelines = (pipeline.stop() for pipeline in self.pipelines.values())
        await asyncio.gather(
            self.watch.stop(),
            self.backup.stop(),
            self.sorting.stop(),
            self.pool.stop(),
            self.console_process.close(),
            *pipelines,
        )

    async def connect(self, server: str) -> MediaServer:
        """For a command that works on a server without starting the jobs. Raises ServerError."""
        return await self.pipelines[server].connect()

    def take_webhook(self, webhook: Webhook) -> None:
        for pipeline in self.pipelines.values():
            pipeline.take_webhook(webhook)

    async def _store_states(self, now: float) -> Counters:
        while not await self.catalog.states.catch_up():
            pass
        return {}

    def _check_clock(self) -> None:
        if jump := self._jumps.jump():
            log.warning(
                "clock_jumped", seconds=round(jump), effect="The jump does not count towards deleting any record."
            )
            self._unshifted += jump
            for pipeline in self.pipelines.values():
                pipeline.coverage.raise_doubt("The clock jumped, so changes may have been missed.")
        if self._unshifted:
            # While this write fails, so does every job that checks the clock first, hygiene among them.
            self.catalog.shift_gone_dates(self._unshifted)
            self._unshifted = 0.0

    async def _watch(self, now: float) -> Counters:
        await self._own_watch.probe()
        self.health.problems()  # so that each problem's start is noted, even if nobody looks
        self._check_clock()
        before, self._outside_writes = self._outside_writes, self.store.database.outside_writes()
        if before != self._outside_writes:
            # An import may have brought edits and switches for files that are already published or wanted.
            self.catalog.states.forget_unstored()
            await self.catalog.states.catch_up()
            for pipeline in self.pipelines.values():
                pipeline.jobs["reconcile"].wake()
        return {}


@asynccontextmanager
async def open_daemon(
    settings: Settings, clock: Clock, make_scanner: Callable[[], Scanner] = ChildProcess, connect: Connect = connect
) -> AsyncIterator[Daemon]:
    with tidied_folder(settings.data_dir), closing(Store(settings.data_dir)) as store:
        async with direct_client() as client:
            daemon = Daemon(settings, clock, store, client, make_scanner, connect)
            try:
                yield daemon
            finally:
                await daemon.stop()
