"""The workers: each claims the head of the queue, and lets go of it however the scan ends."""

import asyncio
from collections.abc import Callable, Mapping
from weakref import WeakValueDictionary

import structlog

from sidecar.errors import Problem
from sidecar.model import FileKey, Scan
from sidecar.queue import CandidateQueue
from sidecar.workers.process import Scanner
from sidecar.workers.scanning import Scanning

log = structlog.get_logger()


class Pool:
    def __init__(self, queue: CandidateQueue, count: int, make_scanner: Callable[[], Scanner]) -> None:
        self._queue = queue
        self.scanners = [make_scanner() for _ in range(count)]
        self.servers: Mapping[str, Scanning] = {}
        self._work_waiting = asyncio.Event()
        self._tasks: list[asyncio.Task[None]] = []
        # Weak, so that an entry lasts only while someone waits on it.
        self._flights: WeakValueDictionary[FileKey, asyncio.Future[Scan | None]] = WeakValueDictionary()
        self._series_turns: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()

    def start(self) -> None:
        self._tasks = [asyncio.create_task(self._work(scanner), name="worker") for scanner in self.scanners]

    async def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await asyncio.gather(*(scanner.close() for scanner in self.scanners))

    def wake(self) -> None:
        self._work_waiting.set()

    async def result(self, key: FileKey) -> Scan | None:
        """Single-flight: all who want one file wait on the same run, whether it is in flight or still to come."""
        flight = self._flights.setdefault(key, asyncio.get_running_loop().create_future())
        return await asyncio.shield(flight)

    async def work_once(self, scanner: Scanner) -> bool:
        """False if nothing was waiting."""
        with self._queue.claim() as candidate:
            if candidate is None:
                return False
            scanning, scan = self.servers[candidate.key.server], None
            # Siblings read each other to learn a theme. In turn, the second finds it already learnt.
            series = (candidate.key.server, candidate.item.series_id or candidate.item.id)
            try:
                async with self._series_turns.setdefault(series, asyncio.Lock()):
                    scan = await scanning.run(candidate, scanner)
            finally:
                if flight := self._flights.pop(candidate.key, None):
                    flight.set_result(scan)
        for server in self.servers.values():
            server.offer_more()
        return True

    async def _work(self, scanner: Scanner) -> None:
        while True:
            try:
                if await self.work_once(scanner):
                    await asyncio.sleep(0)  # a claim that is discarded at once must not starve the loop
                    continue
            except Exception as error:
                log.error("worker_failed", cause=str(error), exc_info=not isinstance(error, Problem))
            self._work_waiting.clear()
            await self._work_waiting.wait()
