"""What the intros of three episodes cost from nothing, through HTTP ranges with bytes counted at the server.

    python -m tests.benchmarks.intro_cost FULL VARIANTS

FULL holds three long 1080p episodes and their labels.json. Their variants are remuxed into VARIANTS with ffmpeg,
once, and take 11 GB.
"""

import json
import random
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from sidecar.detect.batch import detect_together
from sidecar.detect.spans import Span, without
from sidecar.media.location import Location
from sidecar.model import ItemKind, SegmentType
from tests.media.range_server import serving

SECONDS = 20 * 60
WORDLESS_SCENES = (20, 30, 40)  # seconds; one in each third of the first 15 minutes
LONGEST_PAUSE = 5  # seconds between two lines of one scene
TOLERANCE = 2
FFMPEG = ["ffmpeg", "-nostdin", "-v", "error", "-y"]


@dataclass(frozen=True)
class Variant:
    name: str
    most_megabytes: int
    cut: int = 0  # seconds left off the start, and the theme with them
    subtitled: bool = False


BARE, SUBTITLED, THEMELESS, THEMELESS_SUBTITLED = VARIANTS = (
    Variant("bare", 180),
    Variant("subtitled", 130, subtitled=True),
    Variant("no-theme", 400, cut=300),
    Variant("no-theme-subtitled", 60, cut=300, subtitled=True),
)


def remuxed(full, folder, variant):
    """The variant's files, each with where its intro is, if it has one."""
    (folder := folder / variant.name).mkdir(parents=True, exist_ok=True)
    episodes = {}
    for name, truth in json.loads((full / "labels.json").read_text()).items():
        label = next(label for label in truth["segments"] if label["type"] == "intro")
        intro = episodes[folder / name] = None if variant.cut else Span(label["start"][1], label["end"][0])
        if not (folder / name).exists():
            lines = ["-f", "srt", "-i", "-"] if variant.subtitled else []
            inputs = ["-ss", variant.cut, "-i", full / name, *lines]
            command = [*FFMPEG, *inputs, "-t", SECONDS, "-c", "copy", folder / "part.mkv"]
            subprocess.run(list(map(str, command)), input=subtitles(name, intro), text=True, check=True)
            (folder / "part.mkv").rename(folder / name)
    return episodes


def subtitles(seed, intro):
    rng = random.Random(seed)
    lengths = rng.sample(WORDLESS_SCENES, len(WORDLESS_SCENES))
    pauses = [Span(at := 300 * third + rng.uniform(10, 250), at + length) for third, length in enumerate(lengths)]
    lines = []
    for start, end in without(Span(0, SECONDS), [*pauses, *filter(None, [intro])]):
        while start < end - 1:
            until = min(start + rng.uniform(1.5, 3), end)
            lines.append(f"{len(lines) + 1}\n{clock(start)} --> {clock(until)}\nWe should go home.\n\n")
            start = until + rng.uniform(0.1, LONGEST_PAUSE)
    return "".join(lines)


def clock(seconds):
    return f"00:{int(seconds // 60):02}:{int(seconds % 60):02},{int(seconds % 1 * 1000):03}"


def is_right(segments, intro):
    if not intro:
        return not segments
    return any(max(abs(found.start - intro.start), abs(found.end - intro.end)) <= TOLERANCE for found in segments)


def measure(full, folder, variant):
    episodes = remuxed(full, folder, variant)
    with serving(folder) as server:
        began = time.thread_time()
        locations = [Location(server.url(path)) for path in episodes]
        reports = detect_together(locations, ItemKind.EPISODE, frozenset([SegmentType.INTRO]))
        cpu = time.thread_time() - began
    right = sum(map(is_right, (report.detection.segments for report in reports), episodes.values()))
    print(
        f"{variant.name}: {server.bytes_sent / 1e6:.0f} MB of at most {variant.most_megabytes}; "
        f"{server.requests} requests; {cpu:.1f} s of CPU; {right} of {len(episodes)} right",
        flush=True,
    )
    return right == len(episodes) and server.bytes_sent <= variant.most_megabytes * 1e6


if __name__ == "__main__":
    if len(sys.argv) != 3:
        raise SystemExit(__doc__)
    met = [measure(*(Path(folder).resolve() for folder in sys.argv[1:]), variant) for variant in VARIANTS]
    sys.exit(not all(met))
