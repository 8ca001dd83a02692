"""Seeded synthetic music for generated video."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

NOTE_SECONDS = (0.15, 0.6)
# Each voice's range in hertz. Pitches are drawn from no scale, so that two seeds never share a phrase.
VOICES = ((90, 300), (300, 900), (900, 2700))


def music(seed: Sequence[int], samples: int, rate: int) -> NDArray[np.float32]:
    """Mono chords that never repeat. One seed gives the same opening at any length and sample rate."""
    rng = np.random.default_rng(seed)
    low, high = np.log(VOICES).T
    sound = np.zeros(samples, np.float32)
    seconds = 0.0
    while (start := round(seconds * rate)) < samples:
        seconds += rng.uniform(*NOTE_SECONDS)
        note = sound[start : round(seconds * rate)]
        time = np.arange(len(note), dtype=np.float32) / rate
        for pitch, level in zip(np.exp(rng.uniform(low, high)), rng.uniform(0.08, 0.25, len(VOICES)), strict=True):
            note += np.float32(level) * np.sin(np.float32(2 * np.pi * pitch) * time)
        note *= np.minimum(time * 100, 1) * np.exp(-3 * time)
    return sound
