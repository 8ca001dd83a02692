"""How long the page of a season with 2,000 scanned episodes takes.

    python -m tests.benchmarks.long_season

Each figure is a median. The time on the clock includes the stand-in server's, which runs in the same process.
"""

import asyncio
import tempfile
import time
from pathlib import Path
from statistics import median

import httpx

from sidecar.config.settings import LogSettings
from sidecar.console.site import build_site
from sidecar.runtime.logs import configure_logging
from tests.rig import Rig, credits, intro, result_with

SIZES = (20, 2000)
ROUNDS = 5
PUBLISHED = 30  # the first page's; publishing the rest would only make the benchmark slow to begin
SEGMENTS = intro(10, 60), credits(1700, 1800)


async def measure(client, path):
    """Seconds on the clock, of the processor, and of the daemon's thread alone."""
    clocks, rounds = (time.perf_counter, time.process_time, time.thread_time), []
    for _ in range(ROUNDS):
        began = [clock() for clock in clocks]
        (await client.get(path)).raise_for_status()
        rounds.append([clock() - start for clock, start in zip(clocks, began, strict=True)])
    return [median(times) for times in zip(*rounds, strict=True)]


async def main(folder):
    rig = Rig(folder)
    try:
        seasons = [rig.add_series(size, f"Series of {size}") for size in SIZES]
        await rig.start()
        for season in seasons:
            for item in await rig.pipeline.link.server.items([episode.id for episode in season[PUBLISHED:]]):
                rig.store_result(item, item.files[0], result_with(*SEGMENTS, content_hash=item.id, duration=1800))
            for episode in season[:PUBLISHED]:
                await rig.found(episode, *SEGMENTS)
        transport = httpx.ASGITransport(build_site(rig.daemon, ""))
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            figures = [await measure(client, f"/series/den/{season[0].series.id}") for season in seasons]
    finally:
        await rig.close()
    for size, (clock, processor, daemon) in zip(SIZES, figures, strict=True):
        print(f"{size:>5} episodes: {clock:.3f} s on the clock, {processor:.3f} s of CPU, {daemon:.3f} s in the daemon")
    print(f"The long season costs the daemon {figures[1][2] / figures[0][2]:.1f} times as much.")


if __name__ == "__main__":
    configure_logging(LogSettings(level="error"))
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch)))
