"""How likely each half second is to hold talk: a small fitted network on Whisper's layers.

`tests/benchmarks/talk` fits the network, and must be run again after any change to `features`.
"""

from collections.abc import Mapping
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np

from sidecar.detect.sound.weights import read_weights, weights_file
from sidecar.detect.sound.whisper import FRAME, RATE, Encoder, Floats
from sidecar.media.audio import Samples

BLOCK_SECONDS = 0.5
BLOCK = round(BLOCK_SECONDS * RATE)
WINDOW_BLOCKS = 8  # heard at a time
LOUDNESS = 0.05  # root mean square
SILENCE, SILENT_SCORE = 1e-4, -10.0
CHANGE_FRAMES = 3  # 60 ms; speech moves from sound to sound faster than song does
HEAD = Path(__file__).with_name("talk_head.npz")


class TalkModel:
    def __init__(self, encoder: Encoder, head: Mapping[str, Floats]) -> None:
        self._encoder = encoder
        self._head = {name: np.asarray(values, np.float32) for name, values in head.items()}

    def scores(self, samples: Samples) -> Floats:
        """The log odds of talk in each block of 16 kHz samples. Where two windows overlap, it is their mean."""
        blocks = max(1, round(len(samples) / BLOCK))
        samples = np.pad(samples, (0, BLOCK))
        size = min(blocks, WINDOW_BLOCKS)
        totals, counts = np.zeros((2, blocks), np.float32)
        for first in np.linspace(0, blocks - size, -(-blocks // size)).round().astype(int):
            totals[first : first + size] += self._window_scores(samples[first * BLOCK : (first + size) * BLOCK])
            counts[first : first + size] += 1
        return np.asarray(totals / counts)

    def _window_scores(self, window: Samples) -> Floats | float:
        if window.std() < SILENCE:
            return SILENT_SCORE
        head = self._head
        inputs = (with_context(features(self._encoder, window)) - head["mean"]) / head["spread"]
        return np.asarray(np.maximum(inputs @ head["hidden"] + head["hidden_bias"], 0) @ head["output"] + head["bias"])


def talk_model() -> TalkModel:
    """Raises `NoWeights`. They are looked for each time, so a running worker uses them once they arrive."""
    return _loaded(weights_file())


@cache
def _loaded(weights: Path) -> TalkModel:
    return TalkModel(Encoder(*read_weights(weights)), np.load(HEAD))


def with_context(blocks: Floats) -> Floats:
    """Each block's features, and then those of its whole window."""
    return np.concatenate([blocks, np.broadcast_to(blocks.mean(axis=0), blocks.shape)], axis=1)


def features(encoder: Encoder, window: Samples) -> Floats:
    """For each block, the mean of the second and third layers, and how fast they change. The fourth added nothing."""
    columns = []
    for layer in islice(encoder.layers(window * np.float32(LOUDNESS / (window.std() + 1e-7))), 1, 3):
        earlier = np.concatenate([layer[CHANGE_FRAMES : 2 * CHANGE_FRAMES], layer[:-CHANGE_FRAMES]])
        shape = -1, BLOCK // FRAME, layer.shape[1]
        columns += [
            layer.reshape(shape).mean(axis=1),
            np.log(np.abs(layer - earlier).reshape(shape).mean(axis=1) + 1e-4),
        ]
    return np.concatenate(columns, axis=1)
