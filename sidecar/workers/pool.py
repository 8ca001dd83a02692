"""The workers: each claims the head of the queue, and lets go of it however the scan ends."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from weakref import WeakValueDictionary

import structlog

from sidecar.model import Candidate, FileKey, Scan
from sidecar.queue import CandidateQueue
from sidecar.runtime.clock import Clock
from sidecar.runtime.errors import Problem
from sidecar.workers.process import Scanner
from sidecar.workers.scanning import Scanning

# Once every worker has spent this long on other servers' files, a server gets a stand-by worker of its own. A stalled
# read or publish takes up to a minute to time out, and must not keep a healthy server's next episode waiting.
PATIENCE_SECONDS = 5.0
STAND_BY_CHECK_SECONDS = 0.5
PAUSE_AFTER_FAILURE = 30.0

log = structlog.get_logger()


class Pool:
    def __init__(self, queue: CandidateQueue, count: int, make_scanner: Callable[[], Scanner], clock: Clock) -> None:
        self._queue, self._make_scanner, self._clock = queue, make_scanner, clock
        self.scanners = [make_scanner() for _ in range(count)]
        self.servers: Mapping[str, Scanning] = {}
        self._stand_bys: dict[str, Scanner] = {}
        self._claimed_at: dict[Scanner, float] = {}
        self._work_waiting = asyncio.Event()
        self._tasks: list[asyncio.Task[None]] = []
        # Weak, so that an entry lasts only while someone waits on it.
        self._flights: WeakValueDictionary[FileKey, asyncio.Future[Scan | None]] = WeakValueDictionary()
        self._series_turns: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()

    def start(self) -> None:
        self._tasks = [asyncio.create_task(self._work(scanner), name="worker") for scanner in self.scanners]
        if len(self.servers) > 1:
            self._stand_bys = {server: self._make_scanner() for server in self.servers}
            self._tasks += [asyncio.create_task(self._stand_by(server), name="stand-by") for server in self.servers]

    async def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await asyncio.gather(*(scanner.close() for scanner in (*self.scanners, *self._stand_bys.values())))

    def wake(self) -> None:
        self._work_waiting.set()

    async def result(self, key: FileKey) -> Scan | None:
        """Single-flight: all who want one file wait on the same run, whether it is in flight or still to come."""
        flight = self._flights.setdefault(key, asyncio.get_running_loop().create_future())
        return await asyncio.shield(flight)

    async def work_once(self, scanner: Scanner, instead: Candidate | None = None) -> bool:
        """False if nothing was waiting."""
        with self._queue.claim(instead) as candidate:
            if candidate is None:
                return False
            scanning, scan = self.servers[candidate.key.server], None
            # Siblings read each other to learn a theme. In turn, the second finds it already learnt.
            series = (candidate.key.server, candidate.item.series_id or candidate.item.id)
            self._claimed_at[scanner] = self._clock.monotonic()
            try:
                async with self._series_turns.setdefault(series, asyncio.Lock()):
                    scan = await scanning.run(candidate, scanner)
            finally:
                del self._claimed_at[scanner]
                if flight := self._flights.pop(candidate.key, None):
                    flight.set_result(scan)
        for server in self.servers.values():
            server.offer_more()
        return True

    async def _work(self, scanner: Scanner) -> None:
        while True:
            if not await self._attempt(partial(self.work_once, scanner)):
                self._work_waiting.clear()
                await self._work_waiting.wait()

    async def _stand_by(self, server: str) -> None:
        """It goes to the server's own demand, because the stalled server's files may fill the queue."""
        while True:
            if not (self._held_up(server) and await self._attempt(partial(self._stand_in, server))):
                await asyncio.sleep(STAND_BY_CHECK_SECONDS)

    async def _stand_in(self, server: str) -> bool:
        candidate = self.servers[server].most_wanted()
        return candidate is not None and await self.work_once(self._stand_bys[server], candidate)

    def _held_up(self, server: str) -> bool:
        now = self._clock.monotonic()
        overdue = all(now - self._claimed_at.get(scanner, now) >= PATIENCE_SECONDS for scanner in self.scanners)
        return overdue and all(claim.key.server != server for claim in self._queue.in_flight())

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
