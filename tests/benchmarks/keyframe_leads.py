"""How often the keyframe index alone points at shared titles, in episodes that are each encoded in one pass.

    python -m tests.benchmarks.keyframe_leads STORY TITLES

Three episodes take different thirds of the film STORY, so no shot repeats. Their titles come from the film TITLES.
"""

import subprocess
import sys
import tempfile
from itertools import combinations
from pathlib import Path

import numpy as np

from sidecar.detect.index.rhythm import leads, rhythm_of
from sidecar.detect.spans import Span
from sidecar.media.container import Media
from sidecar.media.location import Location
from sidecar.media.source import Budget, Source

FPS, WIDTH, HEIGHT = 24, 160, 90
RAW = ["-f", "rawvideo", "-pix_fmt", "yuv420p"]
STORY_SECONDS = 150
COLD_OPENS = (20.3, 61.75, 103.1)
TITLES = (Span(10, 50), Span(60, 100), Span(110, 150), Span(155, 175))
KEYFRAMES = {"on cuts": ["-g", "250"], "every 2 s": ["-g", "48", "-sc_threshold", "0"]}


def frames(film, start, seconds):
    command = ["ffmpeg", "-v", "error", "-ss", str(start), "-t", str(seconds), "-i", film]
    raw = subprocess.check_output([*command, "-vf", f"fps={FPS},scale={WIDTH}:{HEIGHT}", *RAW, "-"])
    return np.frombuffer(raw, np.uint8).reshape(-1, WIDTH * HEIGHT * 3 // 2)


def rhythm(path, pictures, keyframes):
    command = ["ffmpeg", "-v", "error", "-y", *RAW, "-s", f"{WIDTH}x{HEIGHT}", "-r", str(FPS), "-i", "-"]
    encoder = ["-c:v", "libx264", "-preset", "veryfast", "-crf", "18", "-threads", "1", *keyframes]
    subprocess.run([*command, *encoder, path], input=pictures.tobytes(), check=True)
    with Source(Location(str(path)), Budget(10**9)) as source, Media(source) as media:
        return rhythm_of(media, Span(0, media.duration))


def rhythms(story_film, titles_film, folder):
    """For each kind of keyframes and each title sequence, those of the three episodes."""
    stories = np.array_split(frames(story_film, 32, 3 * STORY_SECONDS), 3)
    sequences = frames(titles_film, 0, TITLES[-1].end)
    for kind, keyframes in KEYFRAMES.items():
        for span in TITLES:
            titles = sequences[span.start * FPS : span.end * FPS]
            cuts = [round(cold_open * FPS) for cold_open in COLD_OPENS]
            episodes = (np.vstack([story[:at], titles, story[at:]]) for story, at in zip(stories, cuts, strict=True))
            yield kind, span, [rhythm(folder / "e.mkv", pictures, keyframes) for pictures in episodes]


def report(measured):
    for kind, span, episodes in measured:
        places = []
        for one, other in combinations(range(3), 2):
            offset = COLD_OPENS[other] - COLD_OPENS[one]
            errors = [abs(lead.there - lead.here - offset) for lead in leads(episodes[one], episodes[other], 4)]
            places.append(next((str(place) for place, error in enumerate(errors, 1) if error <= 1.25), "none"))
        print(f"Keyframes {kind}, titles of {span.length} s: the right lead's place is {', '.join(places)}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        raise SystemExit(__doc__)
    with tempfile.TemporaryDirectory() as work:
        report(rhythms(*sys.argv[1:], Path(work)))
