"""A child that is killed from outside before it has read anything, on the event loop that the daemon uses."""

import asyncio
import os
import signal

from sidecar.commands.common import run_async
from sidecar.media.meter import Meter
from sidecar.workers.process import ChildProcess


def answer(child, name, *arguments):
    async def call():
        try:
            return await child.call(f"tests.workers.misbehaving:{name}", arguments, 60, Meter())
        finally:
            await child.close()

    return run_async(call())


def test_a_child_that_is_killed_while_it_loads_is_replaced(tmp_path):
    assert answer(ChildProcess(), "be_killed_once_before_reading", tmp_path / "killed") == "finished"


def test_a_child_whose_pipe_closes_just_before_the_call_is_replaced():
    class KilledOnce(ChildProcess):
        killed = False

        async def _pipes(self):
            calls, reports = await super()._pipes()
            if not self.killed:
                self.killed = True
                os.kill(self.pid, signal.SIGKILL)
                await self._process.wait()
                async with asyncio.timeout(60):
                    await calls.wait_closed()
            return calls, reports

    assert answer(KilledOnce(), "trickle", 0, 0) == "finished"
