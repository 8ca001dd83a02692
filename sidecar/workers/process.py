"""Runs decoding in a child process, so that a crash or a hang costs one scan and an idle daemon stays small."""

import asyncio
import contextlib
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Protocol

from sidecar.detect.request import Detection, LearnRequest, LearnResult, ScanRequest
from sidecar.media.errors import Interrupted, MediaUnavailable
from sidecar.media.location import Location
from sidecar.media.meter import Meter
from sidecar.runtime.errors import Problem
from sidecar.runtime.processor import TOO_OLD, numpy_refused
from sidecar.workers import child

IDLE_SECONDS = 60.0  # the text model takes a second to load, so a child waits this long for more work
SHORT_CALL_PATIENCE = 120.0
STOP_CHECK_SECONDS = 0.1
STOPPING_SECONDS = 2.5  # a child that was asked to stop is killed after this long
REAPING_SECONDS = 2.0
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1"}
ILLEGAL_INSTRUCTION = (-signal.SIGILL, 0xC000001D)  # the exit status on POSIX, and on Windows


class WorkerDied(Problem):
    """The child crashed, hung or ran out of memory on a file."""


class WorkerBug(Problem):
    """The fault is in our code or our installation, and says nothing about any file."""

    def __init__(self, cause: str, trace: str = "") -> None:
        cause = TOO_OLD if numpy_refused(trace) else cause
        super().__init__(f"The sidecar's own decoder failed, through no fault of the file: {cause}")
        self.trace = trace


class Scanner(Protocol):
    """All that a worker needs of media. Each call may raise the errors in `media.errors`, WorkerDied or WorkerBug.

    It adds what it reads to the meter. `patience` is the seconds it may go without progress.
    """

    async def scan(self, request: ScanRequest, meter: Meter, patience: float) -> Detection: ...

    async def learn(self, request: LearnRequest, meter: Meter, patience: float) -> LearnResult: ...

    async def identify(self, location: Location, meter: Meter) -> str: ...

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

    async def scan(self, request: ScanRequest, meter: Meter, patience: float) -> Detection:
        detection: Detection = await self.call("sidecar.detect.scan:scan", (request,), patience, meter)
        return detection

    async def learn(self, request: LearnRequest, meter: Meter, patience: float) -> LearnResult:
        result: LearnResult = await self.call("sidecar.detect.learning:learn", (request,), patience, meter)
        return result

    async def identify(self, location: Location, meter: Meter) -> str:
        content_hash, _ = await self.call("sidecar.media.identity:identify", (location,), SHORT_CALL_PATIENCE, meter)
        return str(content_hash)

    async def stills(self, location: Location, times: Sequence[float], meter: Meter) -> list[bytes]:
        pictures, _ = await self.call("sidecar.media.stills:stills", (location, times), SHORT_CALL_PATIENCE, meter)
        return list(pictures)

    async def call(self, target: str, arguments: tuple[Any, ...], patience: float, meter: Meter | None = None) -> Any:
        """`target` is a name, not a function, so that the daemon need not import the decoders."""
        async with self._turn:
            if self._idle:
                self._idle.cancel()
            call = pickle.dumps((target, arguments, meter is not None))
            try:
                kind, content = await self._answer(call, meter, patience)
            except BaseException:
                await self._kill()
                raise
            self._idle = asyncio.create_task(self._exit_when_idle())
        if kind == child.EXPECTED_ERROR:
            raise content
        if kind == child.OUT_OF_MEMORY:
            raise WorkerDied("The decoder ran out of memory.")
        if kind == child.BUG:
            raise WorkerBug(content.strip().splitlines()[-1], content)
        return content

    async def close(self) -> None:
        if self._idle:
            self._idle.cancel()
        await self._kill()

    async def _answer(self, call: bytes, meter: Meter | None, patience: float, again: bool = True) -> tuple[int, Any]:
        before = meter and replace(meter)
        try:
            return await self._exchange(call, meter or Meter(), patience)
        except TimeoutError:
            await self._kill()
            raise _blame(f"made no progress for {patience:.0f} s", before, meter) from None
        except (asyncio.IncompleteReadError, ConnectionError):
            cause = await self._cause_of_crash(before, meter)
        # A child may be killed from outside while it is idle or loading. Only a second death shows a fault of ours.
        if again and isinstance(cause, WorkerBug):
            return await self._answer(call, meter, patience, again=False)
        raise cause

    async def _cause_of_crash(self, before: Meter | None, after: Meter | None) -> Exception:
        printed = b""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(REAPING_SECONDS):
                if self._process and self._process.stderr:
                    printed = await self._process.stderr.read()
                    await self._process.wait()  # or the status might be that of our own kill
        status, trace = await self._kill(), printed.decode(errors="replace").strip()
        if status == 1 and trace:
            return WorkerBug(f"it could not start: {trace.splitlines()[-1]}", trace)
        if status in ILLEGAL_INSTRUCTION:
            return WorkerBug(TOO_OLD)
        return _blame(f"crashed (exit status {status})", before, after)

    async def _exchange(self, call: bytes, meter: Meter, patience: float) -> tuple[int, Any]:
        """Gives the last report. Those before it go onto the meter."""
        calls, reports = await self._pipes()
        before, loop = replace(meter), asyncio.get_running_loop()
        async with asyncio.timeout(patience) as deadline:
            _send(calls, call)
            stopping = asyncio.create_task(_pass_on_stop(meter, calls, deadline))
            try:
                await calls.drain()
                while True:
                    kind, content = pickle.loads(
                        await reports.readexactly(int.from_bytes(await reports.readexactly(8)))
                    )
                    if kind != child.PROGRESS:
                        return kind, content
                    counter, count = content
                    setattr(meter, counter, getattr(before, counter) + count)
                    if not (stopping.done() or deadline.expired()):
                        deadline.reschedule(loop.time() + patience)
            finally:
                stopping.cancel()

    async def _pipes(self) -> tuple[asyncio.StreamWriter, asyncio.StreamReader]:
        if not self._process or self._process.returncode is not None:
            self._process = await asyncio.create_subprocess_exec(
                sys.executable,
                "-P",
                "-m",
                child.__name__,
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.PIPE,
                env=os.environ | ONE_THREAD,
                **_background_options(),
            )
        assert self._process.stdin and self._process.stdout
        return self._process.stdin, self._process.stdout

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
            await asyncio.wait_for(process.wait(), REAPING_SECONDS)
        return process.returncode


def _background_options() -> dict[str, Any]:
    """Keeps Ctrl-C from the child, where it would look like a crash. On Windows it also lowers the priority."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.BELOW_NORMAL_PRIORITY_CLASS}
    return {"start_new_session": True}


def _send(calls: asyncio.StreamWriter, message: bytes) -> None:
    """uvloop raises RuntimeError for a write to a dead child's closed pipe. Reading the reports shows the death."""
    if not calls.is_closing():
        calls.write(message)


async def _pass_on_stop(meter: Meter, calls: asyncio.StreamWriter, deadline: asyncio.Timeout) -> None:
    while not meter.stop.is_set():
        await asyncio.sleep(STOP_CHECK_SECONDS)
    _send(calls, pickle.dumps(child.STOP))
    if not deadline.expired():
        deadline.reschedule(asyncio.get_running_loop().time() + STOPPING_SECONDS)


def _blame(what: str, before: Meter | None, after: Meter | None) -> Exception:
    """A file is at fault only if some of it had arrived."""
    if after and after.stop.is_set():
        return Interrupted("more urgent work is waiting")
    if not (before and after) or after.bytes_read > before.bytes_read:
        return WorkerDied(f"The decoder {what}.")
    if after.requests > before.requests:
        return MediaUnavailable(f"the decoder {what} before any of the file arrived")
    return WorkerBug(f"it {what} before it read anything.")
