"""The one shape of everything periodic."""

import asyncio
import contextlib
import math
from collections.abc import AsyncIterator, Awaitable, Callable

import structlog

from sidecar.runtime.clock import Clock
from sidecar.runtime.errors import Problem

Counters = dict[str, int]

# The least time between two ticks, so that a burst of hints costs one tick.
SHORTEST_PAUSE = 0.5

log = structlog.get_logger()


class Job:
    """Runs `work(now)` at once and then every `interval` seconds. A failure is logged and the loop goes on."""

    def __init__(
        self,
        name: str,
        server: str,
        work: Callable[[float], Awaitable[Counters]],
        clock: Clock,
        interval: float,
        retry: float = 60.0,
    ) -> None:
        self.name, self._server, self._work, self._clock = name, server, work, clock
        self.interval, self._retry = interval, retry
        self._soonest = math.inf
        self._woken = asyncio.Event()
        self._turn = asyncio.Lock()  # the doctor may ask for a tick while the loop is in one
        self._task: asyncio.Task[None] | None = None
        self._failure = ""

    def start(self) -> None:
        self._task = asyncio.create_task(self._loop(), name=f"{self.name}:{self._server}")

    async def stop(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.gather(self._task, return_exceptions=True)

    @contextlib.asynccontextmanager
    async def interrupted(self) -> AsyncIterator[None]:
        """Ends any tick of the loop, and has the loop begin anew after the block."""
        await self.stop()
        yield
        if self._task:
            self.start()

    def wake(self) -> None:
        self._woken.set()

    def again_within(self, seconds: float) -> None:
        """Called from within a tick, to bring the next one forward."""
        self._soonest = min(self._soonest, seconds)

    async def tick(self, now: float) -> Counters:
        try:
            async with self._turn:
                counters = await self._work(now)
        except Exception as error:
            failure = str(error) or type(error).__name__
            if failure != self._failure:
                bug = not isinstance(error, Problem)
                log.error("job_failed", job=self.name, server=self._server, cause=failure, exc_info=bug)
            self._failure = failure
            self.again_within(self._retry)
            return {"failed": 1}
        self._failure = ""
        return counters

    async def _loop(self) -> None:
        while True:
            self._woken.clear()
            self._soonest = self.interval
            await self.tick(self._clock.now())
            pause = min(SHORTEST_PAUSE, self.interval)
            await asyncio.sleep(pause)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(self._soonest - pause):
                    await self._woken.wait()
