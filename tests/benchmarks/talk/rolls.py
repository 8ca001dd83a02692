"""Scores the shipped talk model on whole rolls, under music by composers that the fit left out.

    python -m tests.benchmarks.talk.rolls CORPUS FOLDER...

The manual's figures use the music in Debian's colobot-common-sounds, extremetuxracer-data, frozen-bubble-data,
neverball-common, warzone2100-music and xmoto-data. The voices are the corpus's two readers.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from sidecar.detect.sound.talk_model import talk_model
from sidecar.detect.sound.voice import talk_in
from sidecar.detect.sound.whisper import RATE
from tests.benchmarks.talk.sounds import decoded, levelled

LEAD_IN, ROLL, AROUND_A_VOICE = 10, 48, 16  # seconds


def passages(tunes, readers):
    """Each with its kind, and whether it has talk."""
    rng = np.random.default_rng(0)
    for tune in tunes:
        yield f"{ROLL} s of music, with no talk", tune, False
        for seconds, decibels, where in ((3, 0, "as loud as"), (3, -6, "6 dB under"), (8, -6, "6 dB under")):
            mix, voice = tune[: AROUND_A_VOICE * RATE].copy(), readers[rng.integers(len(readers) - seconds * RATE) :]
            mix[4 * RATE :][: seconds * RATE] += levelled(voice[: seconds * RATE], decibels)
            yield f"{seconds} s of talk, {where} the music", mix, True


def main(corpus, *folders):
    files = sorted(file for folder in folders for file in folder.rglob("*") if file.suffix in (".ogg", ".opus"))
    excerpts = (decoded(file, LEAD_IN + ROLL + 1)[LEAD_IN * RATE :][: ROLL * RATE] for file in files)
    tunes = (levelled(excerpt) for excerpt in excerpts if len(excerpt) == ROLL * RATE)
    results = defaultdict(list)
    for kind, samples, has_talk in passages(tunes, decoded(corpus / "voices/reading.opus")):
        scores = talk_model().scores(samples)
        results[kind].append([bool(talk_in(scores, is_plain=plain)) == has_talk for plain in (False, True)])
    print("| Passages | Count | Right over picture | Right on a plain ground |\n| --- | --- | --- | --- |")
    for kind, rows in results.items():
        print(f"| {kind} | {len(rows)} |", " | ".join(map(str, np.sum(rows, axis=0))), "|")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        raise SystemExit(__doc__)
    main(*map(Path, sys.argv[1:]))
