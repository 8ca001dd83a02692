"""What a scan for credits costs beside Intro Skipper's method, through HTTP ranges with bytes counted at the server.

    python -m tests.benchmarks.detection_cost CORPUS

CORPUS holds `full/`, with three long 1080p episodes, and `roll-film-length/`. Copies with subtitles and
in other containers (12 GB) are made in a temporary folder. That and the baseline need ffmpeg, with chromaprint.
"""

import json
import multiprocessing
import os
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
from sidecar.workers.process import ONE_THREAD
from tests.media.range_server import serving

CREDITS_WINDOW = 450
TOLERANCE = 2
CREDITS = frozenset([SegmentType.CREDITS])
LINE_EVERY = 3.5  # seconds
TRACKS, FONTS, FONT_BYTES = 30, 12, 2_000_000
CHROMAPRINT = "-vn -ac 2 -f chromaprint -fp_format raw -"
STORY_BEFORE = 70  # seconds, in the copy with credits over picture
LIGHTER = f"blend=c0_mode=lighten:shortest=1:enable=gte(t\\,{STORY_BEFORE})"
AS_THE_EPISODES = "-c:v libx264 -preset veryfast -crf 19 -maxrate 5M -bufsize 10M -g 96"
# Few frames a second keep the encode short; a decoder's memory depends on their size, not their number.
TO_4K = "-vf fps=1,scale=3840:2160 -pix_fmt yuv420p10le -c:v libx265 -preset ultrafast -g 8 -x265-params log-level=none"


@dataclass(frozen=True)
class Measurement:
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
        os.environ.update(ONE_THREAD)  # as the daemon starts its worker
        super().__init__(1, multiprocessing.get_context("spawn"))
        self.server = server

    def scan(self, file, kind=ItemKind.EPISODE, **more):
        server = self.server
        server.bytes_sent = server.requests = 0
        request = ScanRequest(Location(server.url(file)), kind, CREDITS, **more)
        return Measurement(*self.submit(scan_in_worker, request).result(), server.bytes_sent / 1e6, server.requests)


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


def is_right(run, truth):
    label = next(label for label in truth["segments"] if label["type"] == "credits")
    return any(
        label["start"][0] - TOLERANCE <= segment.start <= label["start"][1] + TOLERANCE
        and label["end"][0] - TOLERANCE <= segment.end <= label["end"][1] + TOLERANCE
        for segment in run.detection.segments
    )


def report(name, runs, baselines, truths):
    megabytes, cpu = mean(run.megabytes for run in runs), mean(run.cpu for run in runs)
    base_megabytes, base_cpu = map(mean, zip(*baselines, strict=True))
    right = sum(is_right(run, truth) for run, truth in zip(runs, truths, strict=True))
    print(
        f"{name}: {megabytes:.1f} MB against {base_megabytes:.0f} ({base_megabytes / megabytes:.1f} times fewer); "
        f"{cpu:.2f} s of CPU against {base_cpu:.2f} ({base_cpu / cpu:.1f} times less); "
        f"at most {max(run.requests for run in runs)} requests; {right} of {len(runs)} right",
        flush=True,
    )


def as_sibling(run):
    return (SiblingResult(run.detection.duration, run.detection.segments),)


def remux(file, target, *options):
    command = ["ffmpeg", "-v", "error", "-nostdin", "-i", file, *options, "-c", "copy", target]
    subprocess.run(list(map(str, command)), check=True)
    return target


def with_subtitles(file, truth, target, tracks=1, fonts=0):
    """Speech all through the story, up to its last second."""

    def clock(seconds):
        return time.strftime("%H:%M:%S", time.gmtime(seconds)) + f",{int(seconds % 1 * 1000):03}"

    starts = (number * LINE_EVERY for number in range(int(truth["duration"] / LINE_EVERY)))
    silent = [(label["start"][0], label["end"][1]) for label in truth["segments"]]
    lines = [f"{clock(at)} --> {clock(at + 2)}" for at in starts if not any(a - 2 < at < b for a, b in silent)]
    srt, font = target.with_suffix(".srt"), target.with_suffix(".ttf")
    srt.write_text("".join(f"{n}\n{line}\nWe should have turned back.\n\n" for n, line in enumerate(lines, 1)))
    font.write_bytes(os.urandom(FONT_BYTES))
    attached = ["-attach", font] * fonts + ["-metadata:s:t", "mimetype=font/ttf"] * bool(fonts)
    return remux(file, target, "-i", srt, "-map", "0", *["-map", "1"] * tracks, *attached)


def measure_episodes(worker, files, truths, work):
    subtitled = [with_subtitles(*pair, work / f"subtitled-{pair[0].name}") for pair in zip(files, truths, strict=True)]
    worker.scan(files[0])  # loads the models
    # Each scan runs next to its baseline, so that a busy machine slows both alike.
    bare, with_lines, baselines = zip(
        *(
            (worker.scan(file), worker.scan(copy), credits_baseline(file, truth["duration"]))
            for file, copy, truth in zip(files, subtitled, truths, strict=True)
        ),
        strict=True,
    )
    for name, group, alone in (("Bare", files, bare), ("Subtitled", subtitled, with_lines)):
        report(name, alone, baselines, truths)
        guided = [worker.scan(file, sibling_results=as_sibling(alone[n - 1])) for n, file in enumerate(group)]
        report(f"{name}, a sibling scanned", guided, baselines, truths)
        report(f"{name}, as a film", [worker.scan(file, ItemKind.MOVIE) for file in group], baselines, truths)
    print(f"Worker's peak memory at 1080p: {worker.scan(files[0]).peak_mb:.0f} MB", flush=True)
    return with_lines[0]


def measure_containers(worker, file, truth, subtitled, work):
    def compare(name, copy, plain):
        run = worker.scan(copy)
        copy.unlink()
        print(
            f"{name}: {run.megabytes:.1f} MB in {run.requests} requests, against {plain.megabytes:.1f} MB in "
            f"{plain.requests}; {'right' if is_right(run, truth) else 'WRONG'}",
            flush=True,
        )

    plain = worker.scan(remux(file, work / "plain.mp4"))
    for name, flags in (("one sidx", "dash+global_sidx"), ("a sidx each", "dash")):
        compare(
            f"MP4 in fragments with {name}", remux(file, work / "parts.mp4", "-movflags", f"{flags}+delay_moov"), plain
        )
    laden = with_subtitles(file, truth, work / "laden.mkv", TRACKS, FONTS)
    compare(f"{TRACKS} subtitle tracks with fonts", laden, subtitled)


def measure_over_picture(worker, file, truth, work):
    """The episode's last minutes, with its lettering laid over its own story. A scan hears all of such credits."""
    label = next(label for label in truth["segments"] if label["type"] == "credits")
    start = label["start"][1] - STORY_BEFORE
    blend = (
        f"-ss 600 -i {file} -filter_complex [1:v]setpts=PTS-STARTPTS[story];[0:v][story]{LIGHTER} -map 0:a -c:a copy"
    )
    ffmpeg_cpu(f"-ss {start}", file, f"{blend} {AS_THE_EPISODES} {work / 'over.mkv'}")
    for name, copy in (("Matroska", work / "over.mkv"), ("MP4", remux(work / "over.mkv", work / "over.mp4"))):
        run = worker.scan(copy)
        seconds, marked = truth["duration"] - label["start"][1], sum(one.length for one in run.detection.segments)
        print(
            f"{seconds:.0f} s of credits over picture, in {name}: {run.megabytes:.1f} MB in {run.requests} requests, "
            f"{run.cpu:.1f} s of CPU; {marked:.0f} s marked",
            flush=True,
        )


def measure_film(worker, folder, work):
    [(name, truth)] = json.loads((folder / "labels.json").read_text()).items()
    (film := work / "film.mkv").symlink_to(folder / name)
    run = worker.scan(film, ItemKind.MOVIE)
    verdict = "right" if is_right(run, truth) else "WRONG"
    print(
        f"A film's roll: {run.megabytes:.1f} MB in {run.requests} requests, {run.cpu:.1f} s of CPU; {verdict}",
        flush=True,
    )


def measure_4k(worker, episode, work):
    ffmpeg_cpu("-sseof -80", episode, f"{TO_4K} -c:a copy {work / '4k.mkv'}")
    run = worker.scan(work / "4k.mkv")
    print(f"Worker's peak memory at 4K (HEVC, 10-bit): {run.peak_mb:.0f} MB; credits {run.detection.outcome}")


def main(folder):
    labels = json.loads((folder / "labels.json").read_text())
    with tempfile.TemporaryDirectory() as name, serving(work := Path(name)) as server:
        files, truths = [work / file for file in labels], list(labels.values())
        for file in files:
            file.symlink_to(folder / file.name)
        with Worker(server) as worker:
            subtitled = measure_episodes(worker, files, truths, work)
            measure_containers(worker, files[0], truths[0], subtitled, work)
            measure_over_picture(worker, files[0], truths[0], work)
            measure_film(worker, folder.with_name("roll-film-length"), work)
        with Worker(server) as worker:
            measure_4k(worker, files[0], work)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    main(Path(sys.argv[1]).resolve() / "full")
