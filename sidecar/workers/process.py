"""Runs decoding in a child process, so that a crash or a hang costs one scan and an idle daemon stays small."""

import asyncio
import contextlib
import os
import pickle
import sys
from collections.abc import Sequence
from typing import Any, Protocol

from sidecar.detect.request import Detection, ScanRequest
from sidecar.media.location import Location
from sidecar.media.meter import Cost
from sidecar.runtime.errors import Problem

IDLE_SECONDS = 60.0  # the text model takes a second to load, so a child waits this long for more work
SHORT_CALL_SECONDS = 120.0
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class WorkerDied(Problem):
    """The child crashed, hung or raised something unforeseen."""


class Scanner(Protocol):
    """All that a worker needs of media. Each call may raise the errors in `media.errors`, or WorkerDied."""

    async def scan(self, request: ScanRequest, seconds: float) -> Detection: ...

    async def identify(self, location: Location) -> tuple[str, Cost]: ...

    async def close(self) -> None: ...


class ChildProcess:
    def __init__(self, idle_seconds: float = IDLE_SECONDS) -> None:
        self._idle_seconds = idle_seconds
        self._process: asyncio.subprocess.Process | None = None
        self._turn = asyncio.Lock()
        self._idle: asyncio.Task[None] | None = None

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process else None

    async def scan(self, request: ScanRequest, seconds: float) -> Detection:
        detection: Detection = await self.call("sidecar.detect.scan:scan", (request,), seconds)
        return detection

    async def identify(self, location: Location) -> tuple[str, Cost]:
        content_hash, cost = await self.call("sidecar.media.identity:identify", (location,), SHORT_CALL_SECONDS)
        return content_hash, cost

    async def stills(self, location: Location, times: Sequence[float]) -> tuple[list[bytes], Cost]:
        pictures, cost = await self.call("sidecar.media.stills:stills", (location, times), SHORT_CALL_SECONDS)
        return pictures, cost

    async def call(self, target: str, arguments: tuple[Any, ...], seconds: float) -> Any:
        """`target` is a name, not a function, so that the daemon need not import the decoders."""
        async with self._turn:
            if self._idle:
                self._idle.cancel()
            try:
                async with asyncio.timeout(seconds):
                    result, error = await self._exchange(pickle.dumps((target, arguments)))
            except BaseException as failure:
                status = await self._kill()
                if isinstance(failure, TimeoutError):
                    raise WorkerDied(f"The decoder did not finish within {seconds:.0f} s.") from None
                if isinstance(failure, asyncio.IncompleteReadError | ConnectionError):
                    raise WorkerDied(f"The decoder crashed (exit status {status}).") from None
                raise
            self._idle = asyncio.create_task(self._exit_when_idle())
        if isinstance(error, RuntimeError):
            raise WorkerDied(f"The decoder failed ({error}).")
        if error:
            raise error
        return result

    async def close(self) -> None:
        if self._idle:
            self._idle.cancel()
        await self._kill()

    async def _exchange(self, call: bytes) -> Any:
        if not self._process or self._process.returncode is not None:
            self._process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", "sidecar.workers.child"),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.DEVNULL,
                env=os.environ | ONE_THREAD,
                start_new_session=True,  # Ctrl-C is for the daemon; in the child it would look like a crash
            )
        calls, answers = self._process.stdin, self._process.stdout
        assert calls and answers
        calls.write(call)
        await calls.drain()
        return pickle.loads(await answers.readexactly(int.from_bytes(await answers.readexactly(8))))

    async def _exit_when_idle(self) -> None:
        await asyncio.sleep(self._idle_seconds)
        await self._kill()

    async def _kill(self) -> int | None:
        process, self._process = self._process, None
        if not process:
            return None
        with contextlib.suppress(ProcessLookupError):
            process.kill()
        if process.stdin:
            process.stdin.close()
        # A process that is stuck on a dead mount cannot be reaped, and must not hold up the daemon.
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(process.wait(), 2)
        return process.returncode
