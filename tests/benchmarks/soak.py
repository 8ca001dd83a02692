"""A real `sidecar run` through thousands of scans and polls, sampled as it goes."""

import argparse
import json
import tempfile
import time
from pathlib import Path

from sidecar.demo.parts import credits_roll, story
from sidecar.demo.video import Encoding, write_video
from tests.faults.process import Run, padded
from tests.standin import PluginKind, StandIn

VIEWERS = 4
SERIES_LENGTH = 10
WITH_CREDITS = 100  # one episode in this many, since the text model is most of a scan's cost
SAMPLES = 10


class Watchers:
    """Each moves on once the episode on screen has been scanned, and takes a new session for each series."""

    def __init__(self, server, folder, episodes):
        tiny = write_video(folder / "tiny.mp4", [story(8)], Encoding(size=(96, 54), fps=1, gop_seconds=8)).path
        credited = write_video(folder / "credited.mp4", [story(70), credits_roll(25)]).path
        self.server, self.unwatched, self.watching = server, [], {}
        for n in range(episodes):
            if n % SERIES_LENGTH == 0:
                series = server.library.add_series(f"Series {n}")
                self.unwatched.append([])
            video, runtime = (tiny, 8) if n % WITH_CREDITS else (credited, 95)
            path = folder / f"{n}.mp4"
            path.write_bytes(padded(video, video.stat().st_size + 8 + n))
            self.unwatched[-1].append(
                server.library.add_episode(series, 1, n % SERIES_LENGTH + 1, path, runtime=runtime)
            )

    def step(self, scanned):
        while len(self.watching) < VIEWERS and self.unwatched:
            self.watching[self.server.audience.connect(f"user{len(self.unwatched) % 20}")] = self.unwatched.pop()
        for viewer, episodes in list(self.watching.items()):
            if viewer.item and viewer.item.id not in scanned:
                continue
            if episodes:
                viewer.play(episodes.pop(0))
            else:
                viewer.disconnect()
                del self.watching[viewer]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scans", type=int, default=5000)
    parser.add_argument("--polls", type=int, default=100_000)
    options = parser.parse_args()
    polls = 0

    def count(call):
        nonlocal polls
        polls += call.path == "/Sessions"

    with tempfile.TemporaryDirectory() as name, StandIn(plugins=[PluginKind.BRIDGE]) as server:
        watchers = Watchers(server, Path(name), options.scans)
        server.before_request = count
        hurried = {"demand__poll_seconds": 0.001, "demand__settle_seconds": 0, "demand__refresh_seconds": 60}
        with Run(Path(name) / "data", server, **hurried) as run:
            print("| Scans | Polls | Daemon MB | Descriptors | Threads | Children | Worker MB | Descriptors |")
            run.get("/healthz")
            scanned, problems, printed = set(), [], 0
            while printed < SAMPLES:
                watchers.step(scanned)
                time.sleep(0.2)
                run.get("/api/queue")
                while run.lines:
                    line = json.loads(run.lines.popleft())
                    scanned |= {line["item_id"]} if line["event"] == "scan_completed" else set()
                    problems += [line] if line["level"] != "info" else []
                scans = len(scanned)
                progress = (min(scans / options.scans, 1) + min(polls / options.polls, 1)) / 2
                if progress >= (printed + 1) / SAMPLES:
                    printed += 1
                    print_sample(run, scans, polls)
            print("Warnings and errors:", len(problems), *problems[:5])


def print_sample(run, scans, polls):
    daemon, cells = run.process, [f"{scans:,}", f"{polls:,}"]
    cells += [f"{daemon.memory_info().rss / 1e6:.1f}", daemon.num_fds(), daemon.num_threads(), len(daemon.children())]
    for worker in run.workers():
        cells += [f"{worker.memory_info().rss / 1e6:.0f}", worker.num_fds()]
    print("|", " | ".join(map(str, cells)), "|", flush=True)


main()
