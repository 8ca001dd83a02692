"""What a scan costs beside Intro Skipper's method, through HTTP ranges with bytes counted at the server.

    python -m tests.benchmarks.detection_cost CORPUS

CORPUS holds `full/`: three long 1080p episodes and their labels.json. The baseline needs ffmpeg with chromaprint.
"""

import json
import multiprocessing
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from sidecar.detect.request import Detection, ScanRequest, SiblingResult
from sidecar.media.location import Location
from sidecar.model import ItemKind, SegmentType
from tests.media.range_server import serving

CREDITS_WINDOW, INTRO_WINDOW = 450, 600
TOLERANCE = 2
CREDITS, INTRO = frozenset([SegmentType.CREDITS]), frozenset([SegmentType.INTRO])
CHROMAPRINT = "-vn -ac 2 -f chromaprint -fp_format raw -"
# Few frames a second keep the encode short; a decoder's memory depends on their size, not their number.
TO_4K = "-vf fps=1,scale=3840:2160 -pix_fmt yuv420p10le -c:v libx265 -preset ultrafast -g 8 -x265-params log-level=none"


@dataclass(frozen=True)
class Run:
    detection: Detection
    cpu: float
    peak_mb: float
    megabytes: float
    requests: int


def scan_in_worker(request):
    from sidecar.detect.scan import scan

    began = time.process_time()
    detection = scan(request)
    return detection, time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000


class Worker(ProcessPoolExecutor):
    def __init__(self, server):
        super().__init__(1, multiprocessing.get_context("spawn"))
        self.server = server

    def scan(self, file, wanted, siblings=(), **more):
        server = self.server
        server.bytes_sent = server.requests = 0
        own, *others = (Location(server.url(path)) for path in (file, *siblings))
        request = ScanRequest(own, ItemKind.EPISODE, wanted, siblings=tuple(others), **more)
        return Run(*self.submit(scan_in_worker, request).result(), server.bytes_sent / 1e6, server.requests)


def ffmpeg_cpu(before, file, after):
    def spent():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    began = spent()
    command = ["ffmpeg", "-v", "error", "-nostdin", *before.split(), "-i", file, *after.split()]
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return spent() - began


def megabytes_between(file, start, end):
    command = ["ffprobe", "-v", "error", "-read_intervals", f"{max(0, start - 15)}%{end}", "-of", "json"]
    listing = subprocess.run([*command, "-show_entries", "packet=pts_time,size", file], capture_output=True, check=True)
    packets = json.loads(listing.stdout)["packets"]
    return sum(int(packet["size"]) for packet in packets if start <= float(packet["pts_time"]) <= end) / 1e6


def credits_baseline(file, duration):
    start = duration - CREDITS_WINDOW
    cpu = ffmpeg_cpu(f"-skip_frame nokey -ss {start}", file, "-an -sn -dn -vf blackframe=amount=50 -f null -")
    return megabytes_between(file, start, duration), cpu + ffmpeg_cpu(f"-ss {start}", file, CHROMAPRINT)


def intro_baseline(file):
    return megabytes_between(file, 0, INTRO_WINDOW), ffmpeg_cpu(f"-t {INTRO_WINDOW}", file, CHROMAPRINT)


def is_right(run, truth, kind):
    label = next(label for label in truth["segments"] if label["type"] == kind)
    return any(
        segment.type == kind
        and label["start"][0] - TOLERANCE <= segment.start <= label["start"][1] + TOLERANCE
        and label["end"][0] - TOLERANCE <= segment.end <= label["end"][1] + TOLERANCE
        for segment in run.detection.segments
    )


def report(name, kind, runs, baselines, truths):
    megabytes, cpu = mean(run.megabytes for run in runs), mean(run.cpu for run in runs)
    base_megabytes, base_cpu = map(mean, zip(*baselines, strict=True))
    right = sum(is_right(run, truth, kind) for run, truth in zip(runs, truths, strict=True))
    print(
        f"{name}: {megabytes:.1f} MB against {base_megabytes:.0f} ({base_megabytes / megabytes:.1f} times fewer); "
        f"{cpu:.2f} s of CPU against {base_cpu:.2f} ({base_cpu / cpu:.1f} times less); "
        f"at most {max(run.requests for run in runs)} requests; {right} of {len(runs)} right",
        flush=True,
    )


def as_sibling(run):
    return (SiblingResult(run.detection.duration, run.detection.segments),)


def measure_episodes(folder):
    labels = json.loads((folder / "labels.json").read_text())
    files, truths = [folder / name for name in labels], list(labels.values())
    with serving(folder) as server, Worker(server) as worker:
        worker.scan(files[0], CREDITS)  # loads the models
        # Each scan runs next to its baseline, so that a busy machine slows both alike.
        pairs = [
            (worker.scan(file, CREDITS), credits_baseline(file, truth["duration"]))
            for file, truth in zip(files, truths, strict=True)
        ]
        alone, baselines = zip(*pairs, strict=True)
        report("Credits, no sibling scanned", "credits", alone, baselines, truths)
        guided = [worker.scan(file, CREDITS, sibling_results=as_sibling(alone[n - 1])) for n, file in enumerate(files)]
        report("Credits, a sibling scanned", "credits", guided, baselines, truths)

        baselines = [intro_baseline(file) for file in files]
        learning = [worker.scan(file, INTRO, siblings=[files[n - 1]]) for n, file in enumerate(files)]
        report("Intro, learning the theme from a sibling", "intro", learning, baselines, truths)
        known = [
            worker.scan(file, INTRO, themes=lesson.detection.learnt, sibling_results=as_sibling(lesson))
            for file, lesson in zip(files, learning[-1:] + learning[:-1], strict=True)
        ]
        report("Intro, theme known", "intro", known, baselines, truths)
        print(f"Worker's peak memory at 1080p: {known[-1].peak_mb:.0f} MB", flush=True)
    return files[0]


def measure_4k(episode):
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder)) as server, Worker(server) as worker:
        file = Path(folder) / "4k.mkv"
        ffmpeg_cpu("-sseof -80", episode, f"{TO_4K} -c:a copy {file}")
        run = worker.scan(file, CREDITS)
        print(f"Worker's peak memory at 4K (HEVC, 10-bit): {run.peak_mb:.0f} MB; credits {run.detection.outcome}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    measure_4k(measure_episodes(Path(sys.argv[1]).resolve() / "full"))
