"""What the daily reconcile costs for each published file that has not changed.

    python -m tests.benchmarks.daily_comparison [EPISODES]

Each figure is the median of five runs. CPU is that of the daemon's thread; the time on the clock includes the stand-in.
The yardstick is a pass that reads every file's markers back, as the reconcile does when any may have been wiped.
"""

import asyncio
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from sidecar.config.settings import LogSettings
from sidecar.runtime.logs import configure_logging
from tests.rig import Rig, credits, intro

SERIES_LENGTH = 50
ROUNDS = 5
ALLOWED_RATIO = 0.04  # release 0.3's reconcile cost a fifth of the yardstick, and this is a fifth of that


async def measure(rig, count, name, prepare):
    """Gives the CPU milliseconds for one file."""
    runs = []
    for _ in range(ROUNDS):
        prepare()
        began, cpu_before = time.monotonic(), time.thread_time()
        assert await rig.tick("reconcile") == {"compared": count, "left": 0}
        runs.append((time.thread_time() - cpu_before, time.monotonic() - began))
    cpu, seconds = (median(column) * 1000 / count for column in zip(*runs, strict=True))
    print(f"{name}: {cpu:.3f} ms of CPU a file, and {seconds:.3f} ms on the clock.", flush=True)
    return cpu


async def main(folder, count):
    rig = Rig(folder)
    episodes = [one for n in range(count // SERIES_LENGTH) for one in rig.add_series(SERIES_LENGTH, f"Series {n}")]
    await rig.start()
    try:
        for episode in episodes:
            await rig.found(episode, intro(10, 60), credits(1700, 1800))
        await rig.tick("reconcile")
        daily = await measure(rig, len(episodes), "The daily reconcile", lambda: None)
        full = await measure(rig, len(episodes), "Reading all back", lambda: rig.pipeline.coverage.overflowed("Test."))
    finally:
        await rig.close()
    return daily / full <= ALLOWED_RATIO


if __name__ == "__main__":
    configure_logging(LogSettings(level="error"))
    with TemporaryDirectory() as scratch:
        sys.exit(not asyncio.run(main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 500)))
