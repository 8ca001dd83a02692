"""Load against the stand-in, over real HTTP on loopback."""

import argparse
import asyncio
import itertools
import json
import statistics
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from sidecar.config.settings import LogSettings
from sidecar.demo.parts import credits_roll, story
from sidecar.demo.video import write_video
from sidecar.runtime.clock import DAY, HOUR
from sidecar.runtime.logs import configure_logging
from sidecar.servers.http import LARGEST_REPLY
from tests.faults.process import Run, padded, wait_until
from tests.rig import Rig, credits
from tests.standin import Dialect, Fault, PluginKind, StandIn

QUICK = {"demand__poll_seconds": 1, "demand__settle_seconds": 0}
IDLE_SECONDS = 180
LARGE_REPLY = 20_000_000


def polls(folder):
    """The daemon's own processor time for a poll, with 100 sessions and with 1,000."""
    configure_logging(LogSettings(level="warning"))
    few, many = (asyncio.run(time_polls(folder / str(count), count)) for count in (100, 1000))
    for name in few:
        print(f"{name}: {few[name] * 1000:.0f} ms and {many[name] * 1000:.0f} ms, {many[name] / few[name]:.1f} times")


async def time_polls(folder, sessions):
    rig = await Rig(folder).start()
    fill(rig.server, sessions)

    async def timed_poll():
        began = time.thread_time()  # the stand-in has a thread of its own
        assert (await rig.tick("poll", after=30))["sessions"] == sessions
        return time.thread_time() - began

    await timed_poll()
    times = {"The poll at which all settle": await timed_poll()}
    times["A later poll (median of 15)"] = statistics.median([await timed_poll() for _ in range(15)])
    await rig.close()
    return times


def fill(server, sessions, video=None):
    """The worst case: everyone watches a different series, and none of it has been scanned."""
    for n in range(sessions):
        series = server.library.add_series(f"Series {n}")
        first, *_ = [server.library.add_episode(series, 1, number, video) for number in range(1, 5)]
        server.audience.connect(f"user{n}").play(first)


def crowd(folder):
    """The queue and the console of a real daemon with 1,000 sessions."""
    with bridged() as server, Run(folder / "data", server, demand__settle_seconds=0) as run:
        run.logged("queue_refreshed")
        fill(server, 1000, film(folder))
        wait_until(lambda: run.events("scan_completed"), 600)
        lengths, waits = watch_console(run, 30)
        print(f"Longest queue {max(lengths)}; {waits}; {memory(run)}")


def large_reply(folder):
    """Sessions that embed whole play queues, and then a reply past the limit."""
    with bridged(Dialect.JELLYFIN_10_11) as server, Run(folder / "data", server, **QUICK) as run:
        run.logged("queue_refreshed")
        print(f"Before: {memory(run)}")
        series = server.library.add_series("Long")
        episodes = [server.library.add_episode(series, 1, number) for number in range(1, 501)]
        viewers, size = [], 0
        while size < LARGE_REPLY:
            for _ in range(5):
                viewers.append(server.audience.connect("ann"))
                viewers[-1].play(episodes[0], queue=episodes)
            headers = {"Authorization": f'MediaBrowser Token="{server.api_key}"'}
            size = len(httpx.get(f"{server.url}/Sessions", headers=headers, timeout=60).content)
        server.clear_requests()
        began = cpu_seconds(run)
        _, waits = watch_console(run, 20)
        each = (cpu_seconds(run) - began) / sum(call.path == "/Sessions" for call in server.requests)
        assert run.events("candidate_queued") and not run.events("waiting_for_server")
        print(f"{size / 1e6:.1f} MB: {each:.2f} s of processor time a poll; {waits}; {memory(run)}")
        for viewer in viewers:
            viewer.disconnect()
        time.sleep(10)
        print(f"Afterwards: {memory(run)}")

        began = cpu_seconds(run)
        server.faults.add(Fault.OVERSIZED, path="/Sessions", size=LARGEST_REPLY, times=1)
        cause = run.logged("waiting_for_server")["cause"]
        print(f"Past the limit: {cpu_seconds(run) - began:.2f} s of processor time; {memory(run)}; {cause}")


def idle(folder):
    """Default settings and the console, after one scan."""
    with bridged() as server, Run(folder / "data", server) as run:
        viewer = server.audience.connect("ann")
        viewer.play(server.library.add_film("Tide", film(folder)))
        run.logged("markers_published")
        viewer.stop()
        began = time.monotonic()
        run.get("/")
        wait_until(lambda: not run.process.children())
        print(f"The worker exited {time.monotonic() - began:.0f} s after its scan")
        began, reads = cpu_seconds(run), server.reads.requests
        time.sleep(IDLE_SECONDS)
        share = (cpu_seconds(run) - began) / IDLE_SECONDS
        print(f"{share:.2%} of a core; {memory(run)}; {server.reads.requests - reads} media requests")


def idle_hour(folder):
    """An hour with nobody watching, on Jellyfin 10.11 with 100,000 episodes, of which 2,000 have markers."""
    configure_logging(LogSettings(level="warning"))
    asyncio.run(count_idle_hour(folder))


async def count_idle_hour(folder):
    rig = Rig(folder, Dialect.JELLYFIN_10_11)
    shows = [rig.add_series(100, f"Series {n}") for n in range(1000)]
    rig.clock.advance(DAY)
    for n, episodes in enumerate(shows[:200]):
        rig.audience.mark_played(f"user{n % 20}", episodes[0])
    await rig.start()
    for episodes in shows[:200]:
        for episode in episodes[:10]:
            await rig.found(episode, credits(1700, 1800))
    await rig.tick(*rig.pipeline.jobs, after=HOUR)

    sizes = Counter()

    def count(call, reply):
        sizes["feed" if call.text("minDateLastSaved") else "rest"] += len(json.dumps(reply.body, separators=(",", ":")))

    rig.server.after_request = count
    library = rig.library
    library.sources_listed = library.file_touches = 0
    for second in range(10, int(HOUR) + 1, 10):
        rig.clock.advance(10)
        # Each job at its own pace, and those that come less than hourly once.
        for name, job in rig.pipeline.jobs.items():
            if second % min(job.interval, HOUR) < 10:
                await rig.tick(name)
    print(f"Feed: {sizes['feed'] / 1e3:.1f} kB; everything else, with a reconcile: {sizes['rest'] / 1e6:.1f} MB")
    print(f"{library.sources_listed} sources listed; {library.file_touches + rig.server.reads.requests} file accesses")
    await rig.close()
    assert sizes["feed"] < 1e6 and not library.sources_listed


def stall(folder):
    """How long a healthy server's film waits for a worker, when the only one has just met another server's stall."""
    video = film(folder)
    sizes = itertools.count(video.stat().st_size + 8)

    def play(server):
        path = folder / f"{next(sizes)}.mp4"
        path.write_bytes(padded(video, int(path.stem)))
        item = server.library.add_film(path.stem, path)
        server.audience.connect("ann").play(item)
        return item

    for scope in ("media", "writes"):
        with bridged() as bad, bridged() as good, Run(folder / scope, bad, good, **QUICK) as run:
            rule = bad.faults.add(Fault.STALL, scope)
            play(bad)
            wait_until(lambda: rule.hits)  # noqa: B023
            began, item = time.monotonic(), play(good)
            wait_until(lambda: item.id in run.get("/api/queue").text.partition("in_flight")[2])  # noqa: B023
            print(f"Stalled {scope}: claimed after {time.monotonic() - began:.1f} s")


def bridged(dialect=Dialect.JELLYFIN_12):
    return StandIn(dialect, plugins=[PluginKind.BRIDGE])


def film(folder):
    return write_video(folder / "film.mp4", [story(70), credits_roll(25)]).path


def watch_console(run, seconds):
    """The queue's length at each look, and a summary of how long the answers took."""
    lengths, waits, end = [], [], time.monotonic() + seconds
    while (began := time.monotonic()) < end:
        lengths.append(len(run.get("/api/queue").json()["waiting"]))
        waits.append((time.monotonic() - began) * 1000)
        time.sleep(0.25)
    return lengths, f"the console answered in {statistics.median(waits):.0f} ms (median), {max(waits):.0f} ms at worst"


def cpu_seconds(run):
    times = run.process.cpu_times()
    return times.user + times.system


def memory(run):
    status = dict(line.split(":", 1) for line in Path(f"/proc/{run.process.pid}/status").read_text().splitlines())
    now, peak = (int(status[name].split()[0]) * 1024 / 1e6 for name in ("VmRSS", "VmHWM"))
    return f"{now:.0f} MB resident, {peak:.0f} MB at the peak"


def main():
    parts = {part.__name__: part for part in (polls, crowd, large_reply, idle, idle_hour, stall)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    only = parser.parse_args().only
    for name in [only] if only else parts:
        print(f"\n{name}: {parts[name].__doc__}", flush=True)
        with TemporaryDirectory() as folder:
            parts[name](Path(folder))


main()
