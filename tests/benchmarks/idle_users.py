"""Requests a minute, counted at the stand-in, while a large household watches nothing."""

import argparse
import asyncio
import re
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from sidecar.config.settings import LogSettings
from sidecar.runtime.clock import DAY, HOUR
from sidecar.runtime.logs import configure_logging
from tests.rig import Rig, credits

SERIES_EACH = 4
MOST_A_MINUTE = 30


async def household(folder, users):
    """The worst case: no two share a series, and every next episode has a marker to read back."""
    rig = Rig(folder)
    shows = [rig.add_series(3, f"Series {n}") for n in range(users * SERIES_EACH)]
    rig.clock.advance(7 * DAY)
    for n, episodes in enumerate(shows):
        rig.audience.mark_played(f"user{n % users}", episodes[0])
    rig.clock.advance(HOUR)
    await rig.start()
    for episodes in shows:
        await rig.found(episodes[1], credits(1700, 1800))
    await rig.tick(*rig.pipeline.jobs)
    return rig, [episodes[1] for episodes in shows]


async def idle_hour(rig, hour):
    """Each job at its own pace."""
    requests = Counter()
    rig.server.after_request = lambda call, reply: requests.update([re.sub("[0-9a-f]{32}", "{id}", call.path)])
    for second in range(round(hour * HOUR) + 10, round((hour + 1) * HOUR) + 1, 10):
        rig.clock.advance(10)
        for name, job in rig.pipeline.jobs.items():
            if second % job.interval < 10:
                assert "failed" not in await rig.tick(name)
    return requests


async def measure(folder, users):
    rig, next_episodes = await household(folder, users)
    hours = {"The first hour": await idle_hour(rig, 0)}
    rig.clock.advance(22.5 * HOUR)
    await rig.tick("feed")
    hours["The hour in which the reconcile runs and the lists grow old"] = await idle_hour(rig, 23.5)
    hours["The hour after that"] = await idle_hour(rig, 24.5)
    for name, requests in hours.items():
        routes = ", ".join(f"{path} {count / 60:.1f}" for path, count in requests.most_common(5))
        print(f"{name}: {requests.total() / 60:.1f} a minute ({routes})")

    await rig.tick("poll", after=rig.settings.demand.refresh_seconds)
    theirs = next_episodes[::users]
    for episode in next_episodes:
        episode.segments.clear()
    rig.audience.connect("user0")
    await rig.tick("poll", "changes", after=rig.settings.demand.poll_seconds)
    restored = sum(bool(rig.markers(episode)) for episode in theirs)
    print(f"All markers wiped with no save: {restored} of a user's {len(theirs)} were back a poll after they connected")
    await rig.close()
    assert restored == len(theirs) and max(requests.total() for requests in hours.values()) <= MOST_A_MINUTE * 60


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks.idle_users", description=__doc__)
    parser.add_argument("--users", type=int, default=500)
    users = parser.parse_args().users
    configure_logging(LogSettings(level="warning"))
    with TemporaryDirectory() as folder:
        asyncio.run(measure(Path(folder), users))


main()
