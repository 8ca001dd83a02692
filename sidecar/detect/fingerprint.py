"""What a stretch of sound looks like: band levels over time, how two are compared, and how they are stored.

Levels are kept rather than hashed to bits, because only levels show that something plays *over* the music.
"""

import struct
import zlib
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from sidecar.media.audio import RATE, Samples

Levels = NDArray[np.float32]  # (frames, BANDS), in dB against full scale

# These five define the stored format: changing one needs a new FORMAT, and a reader for the old one.
FRAME_SECONDS = 1 / 16
FFT_SIZE = 1536
BANDS = 32
BAND_LIMITS_HZ = (110, 3500)
STORED_STEP_DB = 1.5

FORMAT = 1
HEADER = struct.Struct("B3s")  # format, language

FRAME_REACH = FFT_SIZE / RATE / 2  # seconds of sound that a frame needs on each side of its centre
WINDOW = 16  # frames that are compared at a time
SILENCE_DB = -66
DEPTH_DB = 35  # what lies further below a window's peak is codec noise, and is ignored

# Lossy copies correlate at 0.95 or more, and at 0.8 after heavy compression. Unrelated music stays below 0.8.
SAME_LIKENESS = 0.75
# Speech 10 dB below the music hardly lowers the correlation, but lifts a few cells far above the rest.
STRAY_DB = 9
STRAY_CELLS = 3


@dataclass(frozen=True)
class Speed:
    """How much faster, and how much higher, a copy plays than its reference."""

    tempo: float = 1.0
    pitch: float = 1.0


NORMAL = Speed()
PAL = 25 / 23.988  # midway between 23.976 and 24 fps; matching absorbs the last 0.05%
SPEEDS = (NORMAL, Speed(PAL, PAL), Speed(PAL, 1), Speed(1 / PAL, 1 / PAL), Speed(1 / PAL, 1))


class Verdict(Enum):
    SAME = auto()
    BLANK = auto()  # silence or an even hum in both: no evidence either way
    DIFFERENT = auto()


@dataclass(frozen=True, eq=False)
class Fingerprint:
    levels: Levels
    language: str = ""  # of the audio track that it came from

    @property
    def seconds(self) -> float:
        return len(self.levels) * FRAME_SECONDS

    def pack(self) -> bytes:
        steps = np.round(np.maximum(self.levels, -120) / STORED_STEP_DB).astype(np.int8)
        changes = np.diff(steps, axis=0, prepend=np.int8(0))
        return HEADER.pack(FORMAT, self.language.encode("ascii", "ignore")) + zlib.compress(changes.tobytes(), 9)

    @classmethod
    def unpack(cls, stored: bytes) -> "Fingerprint | None":
        """None if it is damaged or in a later release's format. The theme is then learnt again."""
        try:
            version, language = HEADER.unpack_from(stored)
            changes = np.frombuffer(zlib.decompress(stored[HEADER.size :]), np.int8).reshape(-1, BANDS)
        except (struct.error, zlib.error, ValueError):
            return None
        if version != FORMAT or len(changes) < 4 * WINDOW:
            return None
        steps = changes.cumsum(axis=0, dtype=np.int8)
        return cls(steps.astype(np.float32) * STORED_STEP_DB, language.rstrip(b"\0").decode("ascii", "ignore"))


def band_levels(samples: Samples, centres: NDArray[np.floating], pitch: float = 1.0) -> Levels:
    """One frame for each centre, in seconds into `samples`. `pitch` undoes a shift by that factor."""
    starts = np.round(centres * RATE).astype(int) - FFT_SIZE // 2
    frames = sliding_window_view(samples, FFT_SIZE)[starts.clip(0, len(samples) - FFT_SIZE)]
    taper, bands = _filters(pitch)
    power = np.abs(np.fft.rfft(frames * taper)) ** 2
    levels: Levels = 10 * np.log10(products(power, bands) + np.float32(1e-10))
    return levels


@cache
def _filters(pitch: float) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    taper = np.hanning(FFT_SIZE)
    edges = np.geomspace(*BAND_LIMITS_HZ, BANDS + 2) * pitch
    hertz = np.fft.rfftfreq(FFT_SIZE, 1 / RATE)
    triangles = np.stack([np.interp(hertz, edges[band : band + 3], [0, 1, 0]) for band in range(BANDS)])
    return taper.astype(np.float32), (triangles * 2 / (FFT_SIZE * np.sum(taper**2))).astype(np.float32)


def products(rows: NDArray[np.float32], others: NDArray[np.float32]) -> NDArray[np.float32]:
    """`rows @ others.T`. That would start BLAS threads, which at this size slow a busy machine tenfold."""
    table: NDArray[np.float32] = np.vecdot(rows[:, None], others)
    return table


def windows(levels: Levels) -> NDArray[np.float32]:
    """Every run of WINDOW frames, as (count, WINDOW, BANDS)."""
    return sliding_window_view(levels, WINDOW, axis=0).swapaxes(1, 2)


def patterns(stack: NDArray[np.float32]) -> NDArray[np.float32]:
    """A unit vector for each window, blind to loudness and tone control. Two windows' likeness is their product."""
    peaks = stack.max(axis=(1, 2), keepdims=True)
    detail = np.maximum(stack, peaks - DEPTH_DB)
    detail -= detail.mean(axis=1, keepdims=True)
    detail -= detail.mean(axis=2, keepdims=True)
    flat = (detail * (peaks > SILENCE_DB)).reshape(len(stack), -1)
    # The added term keeps the rounding noise of a steady tone from being scaled up into a pattern.
    units: NDArray[np.float32] = flat / np.sqrt((flat**2).sum(axis=1, keepdims=True) + 0.05 * WINDOW * BANDS)
    return units


def compare(reference: Levels, shifts: NDArray[np.float32]) -> Verdict:
    """Judge one window against the best of `shifts`, a stack of slightly earlier and later windows of a copy."""
    likeness = products(patterns(shifts), patterns(reference[None]))
    copy = shifts[likeness.argmax()]
    if max(reference.max(), copy.max()) <= SILENCE_DB:
        return Verdict.BLANK
    residue = copy - reference
    residue -= np.median(residue, axis=0)  # tone control
    residue -= np.median(residue, axis=1, keepdims=True)  # dynamic range compression
    floor = reference.max() - DEPTH_DB
    stray = np.abs(np.maximum(reference + residue, floor) - np.maximum(reference, floor)) > STRAY_DB
    if stray.sum() >= STRAY_CELLS:
        return Verdict.DIFFERENT
    return Verdict.SAME if likeness.max() >= SAME_LIKENESS else Verdict.BLANK
