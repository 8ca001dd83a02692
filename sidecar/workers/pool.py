"""The workers: each claims the head of the queue, and lets go of it however the scan ends."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from weakref import WeakValueDictionary

import structlog
from cachetools import FIFOCache

from sidecar.media.meter import Meter
from sidecar.model import Candidate, FileKey, Reason, Scan
from sidecar.queue import CandidateQueue
from sidecar.runtime.clock import Clock
from sidecar.runtime.errors import Problem
from sidecar.workers.process import STOPPING_SECONDS, Scanner
from sidecar.workers.scanning import Scanning

# Once every worker has spent this long on other servers' files, a server gets a stand-by worker of its own. A stalled
# read or publish takes up to a minute to time out, and must not keep a healthy server's next episode waiting.
PATIENCE_SECONDS = 5.0
STAND_BY_CHECK_SECONDS = 0.5
PAUSE_AFTER_FAILURE = 30.0
# A scan starts over when it is interrupted, so it gets this long to finish first. Learning stops at once.
FINISHING_SECONDS = 1.5
# A scan that gave way once is left alone this long the next time, or a busy evening could keep it from finishing.
SECOND_TRY_SECONDS = 60.0

log = structlog.get_logger()


@dataclass
class Claim:
    candidate: Candidate
    began: float
    meter: Meter = field(default_factory=Meter)
    ended: asyncio.Event = field(default_factory=asyncio.Event)
    last_chance: asyncio.TimerHandle | None = None


class Pool:
    def __init__(self, queue: CandidateQueue, count: int, make_scanner: Callable[[], Scanner], clock: Clock) -> None:
        self._queue, self._make_scanner, self._clock = queue, make_scanner, clock
        self.scanners = [make_scanner() for _ in range(count)]
        self.servers: Mapping[str, Scanning] = {}
        self._stand_bys: dict[str, Scanner] = {}
        self._claims: dict[Scanner, Claim] = {}  # oldest first
        self._gave_way: FIFOCache[FileKey, bool] = FIFOCache(1000)
        self._work_waiting = asyncio.Event()
        self._stopping = False
        self._tasks: dict[Scanner, asyncio.Task[None]] = {}
        # Weak, so that an entry lasts only while someone waits on it.
        self._flights: WeakValueDictionary[FileKey, asyncio.Future[Scan | None]] = WeakValueDictionary()

    def start(self) -> None:
        """Starts each worker that is not running."""
        for scanner in self.scanners:
            if scanner not in self._tasks:
                self._tasks[scanner] = asyncio.create_task(self._work(scanner), name="worker")
        for server in self.servers.keys() - self._stand_bys.keys() if len(self.servers) > 1 else ():
            self._stand_bys[server] = scanner = self._make_scanner()
            self._tasks[scanner] = asyncio.create_task(self._stand_by(server), name="stand-by")

    async def arrange(self, count: int, servers: Mapping[str, Scanning], renew: bool) -> None:
        """After a save; `start` must follow. A scan goes on unless its server or its worker has to go."""
        gone = self.servers.keys() - servers.keys()
        self._queue.drop(lambda entry: entry.key.server in gone)
        self.servers = servers
        busy_first = sorted(self.scanners, key=lambda scanner: scanner not in self._claims)
        leaving = {scanner for scanner, claim in self._claims.items() if claim.candidate.key.server in gone}
        leaving.update(busy_first[0 if renew else count :])
        leaving.update(scanner for server, scanner in self._stand_bys.items() if renew or server in gone)
        self._stand_bys = {server: scanner for server, scanner in self._stand_bys.items() if scanner not in leaving}
        self.scanners = [scanner for scanner in self.scanners if scanner not in leaving]
        self.scanners += [self._make_scanner() for _ in range(count - len(self.scanners))]
        for scanner in leaving & self._claims.keys():
            self._claims[scanner].meter.stop.set()  # so that whoever waits for the scan goes on waiting
        await self._dismiss(leaving)

    async def stop(self) -> None:
        """Learning first gets a moment to store its progress. A scan has nothing to keep."""
        self._stopping = True
        for claim in (learning := [claim for claim in self._claims.values() if claim.candidate.learning]):
            claim.meter.stop.set()
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*(claim.ended.wait() for claim in learning)), STOPPING_SECONDS)
        await self._dismiss({*self.scanners, *self._stand_bys.values()})

    async def _dismiss(self, scanners: set[Scanner]) -> None:
        tasks = [self._tasks.pop(scanner) for scanner in scanners & self._tasks.keys()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await asyncio.gather(*(scanner.close() for scanner in scanners))

    def wake(self) -> None:
        """Call when the queue may have changed. If no worker is free, weaker work gives way to stronger."""
        for key, flight in list(self._flights.items()):
            scanning = self.servers.get(key.server)
            if not (self._queue.is_in_flight(key) or (scanning and scanning.pending.is_coming(key))):
                del self._flights[key]
                flight.set_result(None)
        if not (waiting := self._queue.waiting()):
            return
        self._work_waiting.set()
        if all(scanner in self._claims for scanner in self.scanners):
            weakest_first = sorted(
                map(self._claims.__getitem__, self.scanners), key=lambda claim: claim.candidate.priority
            )
            for candidate, claim in zip(waiting, weakest_first, strict=False):
                self._give_way(claim, candidate)
        for server, stand_by in self._stand_bys.items():
            own = next((candidate for candidate in waiting if candidate.key.server == server), None)
            if own and stand_by in self._claims:
                self._give_way(self._claims[stand_by], own)

    def stop_learning_from(self, key: FileKey) -> None:
        """For a file that is wanted for more than that, and cannot be queued while it is in flight."""
        for claim in self._claims.values():
            if claim.candidate.key == key and claim.candidate.learning:
                claim.meter.stop.set()

    async def result(self, key: FileKey) -> Scan | None:
        """Single-flight: all who want one file wait on the same run, whether it is in flight or still to come."""
        flight = self._flights.setdefault(key, asyncio.get_running_loop().create_future())
        return await asyncio.shield(flight)

    async def work_once(self, scanner: Scanner, instead: Candidate | None = None) -> bool:
        """False if nothing was waiting."""
        with self._queue.claim(instead) as candidate:
            if candidate is None:
                return False
            scan, claim = None, Claim(candidate, self._clock.monotonic())
            self._claims[scanner] = claim
            try:
                self.wake()  # this may have been the last free worker
                await self._wait_for_copy(claim)
                scan = await self.servers[candidate.key.server].run(candidate, scanner, claim.meter)
            finally:
                del self._claims[scanner]
                claim.ended.set()
                gave_way = claim.meter.stop.is_set() and not scan
                if not candidate.learning:
                    self._gave_way[candidate.key] = gave_way
                if (scan or not (gave_way or candidate.learning)) and (
                    flight := self._flights.pop(candidate.key, None)
                ):
                    flight.set_result(scan)
        for server in self.servers.values():
            server.pending.offer()
        return True

    def _give_way(self, claim: Claim, waiting: Candidate) -> None:
        running = claim.candidate
        if waiting.priority <= running.priority:
            return
        if running.learning:
            claim.meter.stop.set()
        elif self._may_interrupt(claim, waiting) and not claim.last_chance:
            claim.last_chance = asyncio.get_running_loop().call_later(
                FINISHING_SECONDS, self._stop_for, claim, waiting.key
            )

    def _may_interrupt(self, claim: Claim, waiting: Candidate) -> bool:
        running = claim.candidate.reason
        equals = running.urgent and running.by_admin == waiting.reason.by_admin
        if waiting.learning or not waiting.reason.urgent or equals:
            return False
        protected = (
            self._gave_way.get(claim.candidate.key) and self._clock.monotonic() < claim.began + SECOND_TRY_SECONDS
        )
        return waiting.reason is Reason.ADMIN or not protected

    def _stop_for(self, claim: Claim, waiting: FileKey) -> None:
        claim.last_chance = None
        if self._queue.is_waiting(waiting) and not claim.ended.is_set():
            claim.meter.stop.set()

    async def _wait_for_copy(self, claim: Claim) -> None:
        """Two servers over the same files want them at the same moment. The second can then recognise the content."""
        own = claim.candidate
        for other in [] if own.learning else list(self._claims.values())[:-1]:
            theirs, seen = other.candidate, -1
            if (
                theirs.learning
                or theirs.key.server == own.key.server
                or theirs.file.signature.size != own.file.signature.size
            ):
                continue
            while not (other.ended.is_set() or claim.meter.stop.is_set()) and other.meter.bytes_read > seen:
                seen = other.meter.bytes_read
                with suppress(TimeoutError):
                    await asyncio.wait_for(other.ended.wait(), PATIENCE_SECONDS)

    async def _work(self, scanner: Scanner) -> None:
        while not self._stopping:
            if not await self._attempt(partial(self.work_once, scanner)):
                self._work_waiting.clear()
                await self._work_waiting.wait()

    async def _stand_by(self, server: str) -> None:
        """It goes to the server's own demand, because the stalled server's files may fill the queue."""
        while not self._stopping:
            if not (self._held_up(server) and await self._attempt(partial(self._stand_in, server))):
                await asyncio.sleep(STAND_BY_CHECK_SECONDS)

    async def _stand_in(self, server: str) -> bool:
        candidate = next(iter(self.servers[server].pending.due()), None)
        return candidate is not None and await self.work_once(self._stand_bys[server], candidate)

    def _held_up(self, server: str) -> bool:
        now = self._clock.monotonic()
        claims = [self._claims.get(scanner) for scanner in self.scanners]
        overdue = all(claim and now - claim.began >= PATIENCE_SECONDS for claim in claims)
        return overdue and all(entry.key.server != server for entry in self._queue.in_flight())

    async def _attempt(self, work: Callable[[], Awaitable[bool]]) -> bool:
        """False if nothing was waiting. After a failure something may be, and no new push need announce it."""
        try:
            if not await work():
                return False
            await asyncio.sleep(0)  # a claim that is discarded at once must not starve the loop
        except Exception as error:
            log.error("worker_failed", cause=str(error), exc_info=not isinstance(error, Problem))
            await asyncio.sleep(PAUSE_AFTER_FAILURE)
        return True
