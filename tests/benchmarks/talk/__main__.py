"""Fits the talk model's head, and scores it on artists and speakers that were left out of the fit.

    python -m tests.benchmarks.talk ../shared/corpus [--write]

It needs espeak-ng and these Debian packages, installed or unpacked with `dpkg -x`: fillets-ng-data,
fillets-ng-data-cs, fillets-ng-data-nl, asterisk-core-sounds-{en,es,fr,it,ru}-g722, asterisk-moh-opsound-g722,
wesnoth-1.16-music, drascula-music, fretsonfire-songs-muldjord and fretsonfire-songs-sectoid.
"""

import argparse
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from sidecar.detect.sound.talk_model import BLOCK, HEAD, TalkModel, features, with_context
from sidecar.detect.sound.voice import talk_in
from sidecar.detect.sound.weights import read_weights, weights_file
from sidecar.detect.sound.whisper import Encoder
from tests.benchmarks.talk.fitting import fitted
from tests.benchmarks.talk.scenes import passages
from tests.benchmarks.talk.sounds import FOLDS, Recordings, mix

WINDOWS = 12_000
MIXED_SHARE = 0.75  # of those. The rest are instrumental
LEAST_TALK = 0.4  # the share of a block that makes it talk. A block with less, but some, is left out


def examples(encoder, recordings, count):
    """For each block: its features, whether it is talk, and the folds of its ground and its speaker."""
    inputs, talks, folds = [], [], []
    for seed in range(count):
        samples, talking, *heard = mix(recordings, seed, instrumental=seed >= MIXED_SHARE * count)
        shares = talking.reshape(-1, BLOCK).mean(axis=1)
        clear = (shares == 0) | (shares >= LEAST_TALK)
        inputs.append(with_context(features(encoder, samples))[clear])
        talks.append(shares[clear] > 0)
        folds += [heard] * clear.sum()
        if seed % 500 == 0:
            print(f"{seed} of {count} windows", file=sys.stderr)
    return np.concatenate(inputs), np.concatenate(talks).astype(np.float32), np.array(folds)


def is_right(passage, heard):
    """No talk where there is none, and at least half of what there is."""
    if passage.talk is None:
        return not heard
    return sum(span.overlap(passage.talk) for span in heard) >= passage.talk.length / 2


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--share", type=Path, default=Path("/usr/share"), help="where the packages' files are")
    parser.add_argument("--windows", type=int, default=WINDOWS, help="how many mixes to fit on")
    parser.add_argument("--write", action="store_true", help=f"replace {HEAD.name}")
    options = parser.parse_args()

    encoder, recordings = Encoder(*read_weights(weights_file())), Recordings(options.corpus, options.share)
    inputs, talks, folds = examples(encoder, recordings, options.windows)
    head = fitted(inputs, talks)
    if options.write:
        np.savez(HEAD, **head)
    with np.load(HEAD) as shipped:
        gap = max(float(np.abs(shipped[name] - values).max()) for name, values in head.items())
    print(f"Fitted on {len(inputs)} blocks. No value differs from {HEAD.name} by more than {gap:.2g}.", flush=True)

    kept = [(folds != fold).all(axis=1) for fold in FOLDS]
    models = [TalkModel(encoder, fitted(inputs[rows], talks[rows])) for rows in kept]
    results = defaultdict(list)
    for passage in passages(recordings, options.corpus):
        scores = models[passage.fold].scores(passage.samples)
        results[passage.kind].append([is_right(passage, talk_in(scores, is_plain=plain)) for plain in (False, True)])
    print("| Passages | Count | Right over picture | Right on a plain ground |\n| --- | --- | --- | --- |")
    for kind, rows in results.items():
        print(f"| {kind} | {len(rows)} |", " | ".join(map(str, np.sum(rows, axis=0))), "|")


if __name__ == "__main__":
    main()
