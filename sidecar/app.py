"""The daemon, wired together."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, closing, suppress
from functools import partial

import httpx
import structlog

from sidecar.catalog.catalog import Catalog
from sidecar.common import Common
from sidecar.config.budgets import Budgets
from sidecar.config.rules import Rules
from sidecar.config.settings import ServerSettings, Settings
from sidecar.health.daemon import DaemonWatch
from sidecar.health.problems import Health, Watch
from sidecar.pipeline import Pipeline
from sidecar.queue import CandidateQueue
from sidecar.runtime.activity import Activity
from sidecar.runtime.clock import HOUR, Clock, JumpWatch
from sidecar.runtime.jobs import Counters, Job
from sidecar.servers.errors import Misconfigured
from sidecar.servers.http import direct_client
from sidecar.servers.link import Link, connect
from sidecar.servers.server import MediaServer
from sidecar.servers.tracearr import Tracearr
from sidecar.store.database import StoreError
from sidecar.store.leftovers import tidied_folder
from sidecar.store.store import Store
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
    ) -> None:
        self.clock, self.store, self.client, self._connect = clock, store, client, connect
        self.queue, self.activity, rules = CandidateQueue(settings.queue.limit), Activity(clock), Rules(settings)
        self.catalog = Catalog(store, settings, rules, clock)
        self.pool = Pool(self.queue, settings.scan.workers, make_scanner, clock)
        self.console_process = ChildProcess()  # so that a page never waits for a scan
        budgets = Budgets(rules, clock)
        self.common = Common(settings, clock, store, self.catalog, self.queue, rules, budgets, self.activity)
        self._configure_catalog()
        self.pipelines = {server.name: self._new_pipeline(server) for server in settings.servers}
        self.pool.servers = {name: pipeline.scanning for name, pipeline in self.pipelines.items()}
        self._own_watch = DaemonWatch(self.common, self.console_process)
        self.watches: list[Watch] = [self._own_watch]  # beside each server's
        self.health = Health(clock, lambda: [*self.watches, *(one.watch for one in self.pipelines.values())])
        self.started = False

        self._jumps = JumpWatch(clock)
        self._unshifted = 0.0  # seconds of jumps that the stored dates do not yet allow for
        self._outside_writes = store.database.outside_writes()
        self.watch = Job("watch", "", self._watch, clock, interval=10)
        self.backup = Job("backup", "", self._own_watch.back_up, clock, HOUR, retry=HOUR)
        self.sorting = Job("states", "", self._store_states, clock, interval=10)

    @property
    def settings(self) -> Settings:
        return self.common.settings

    @property
    def rules(self) -> Rules:
        return self.common.rules

    async def configure(self, settings: Settings) -> None:
        """Takes saved settings in place, and keeps all that is known about the servers that stay."""
        before, names = self.settings, {server.name for server in settings.servers}
        earlier = {server.name: server for server in before.servers}
        leaving = [pipeline for name, pipeline in self.pipelines.items() if name not in names]
        await asyncio.gather(*(pipeline.stop() for pipeline in leaving))
        self.common.settings, self.common.rules = settings, Rules(settings)
        with suppress(StoreError):  # the settings are saved, so `_store_states` tries again
            self._configure_catalog()
        self.queue.set_limit(settings.queue.limit)
        self.pipelines = {one.name: self.pipelines.get(one.name) or self._new_pipeline(one) for one in settings.servers}
        scanning = {name: pipeline.scanning for name, pipeline in self.pipelines.items()}
        await self.pool.arrange(settings.scan.workers, scanning, settings.scan.weights_dir != before.scan.weights_dir)
        if self.started:
            self.pool.start()
        for server in settings.servers:
            pipeline = self.pipelines[server.name]
            if not (was := earlier.get(server.name)):
                # A server that was only renamed has had its start-up.
                pipeline.planner.starts_up = all(server.url != one.url for one in before.servers)
                if self.started:
                    pipeline.start()
                continue
            if (was.url, was.api_key, was.trust_certificate) != (server.url, server.api_key, server.trust_certificate):
                async with pipeline.jobs["poll"].interrupted():
                    pipeline.link.hang_up()
            if (before.tracearr, was.tracearr_server_id) != (settings.tracearr, server.tracearr_server_id):
                pipeline.use_tracearr(self._tracearr(server))
            pipeline.follow_settings()

    def start(self) -> None:
        self.started = True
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

    def _new_pipeline(self, server: ServerSettings) -> Pipeline:
        link = Link(server.name, partial(self._dial, server.name), self.clock)
        pipeline = Pipeline(link, self.common, self.pool.wake, self._check_clock, self._refuse_twin)
        pipeline.use_tracearr(self._tracearr(server))
        return pipeline

    def _tracearr(self, server: ServerSettings) -> Tracearr | None:
        service = self.settings.tracearr
        return Tracearr(self.client, service, server.tracearr_server_id, self.clock) if service else None

    async def _dial(self, name: str) -> MediaServer:
        return await self._connect(self.client, next(one for one in self.settings.servers if one.name == name))

    async def _refuse_twin(self, server: MediaServer) -> None:
        """A server that the settings list twice is served under the name that its scans are stored under."""
        ids, own_id = self.store.servers.ids(), server.identity.id
        holder = next((name for name in self.pipelines if ids.get(name) == own_id), server.name)
        # The holder is asked, since two servers may have swapped names.
        if holder != server.name and (await self._dial(holder)).identity.id == own_id:
            raise Misconfigured(f"This is the same server as {holder}. Remove {server.name} from the settings.")

    def _configure_catalog(self) -> None:
        budgets, self._catalog_is_behind = self.common.budgets, True
        budgets.configure(self.rules, self.catalog.browse.reads_since(budgets.day_start()))
        self.catalog.states.configure(self.settings, self.rules)
        self._catalog_is_behind = False

    async def _store_states(self, now: float) -> Counters:
        if self._catalog_is_behind:
            self._configure_catalog()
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
        self.store.playbacks.forget_old(now)
        before, self._outside_writes = self._outside_writes, self.store.database.outside_writes()
        if before != self._outside_writes:
            # An import may have brought edits and switches for files that are already published or wanted.
            self.catalog.states.forget_unstored()
            await self.catalog.states.catch_up()
            for pipeline in self.pipelines.values():
                pipeline.publish_soon()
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
