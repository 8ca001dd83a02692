"""What a stretch of sound looks like: band levels over time, and how two are compared.

Levels are kept rather than hashed to bits, because only levels show that something plays *over* the music.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from sidecar.detect.agreement import Agreement
from sidecar.media.audio import RATE, Samples

Levels = NDArray[np.float32]  # (frames, BANDS), in dB against full scale

# Stored themes depend on these four: changing one needs a new format, and a reader for the old one.
FRAME_SECONDS = 1 / 16
FFT_SIZE = 1536
BANDS = 32
BAND_LIMITS_HZ = (110, 3500)

TAPER = np.hanning(FFT_SIZE).astype(np.float32)
FRAME_REACH = FFT_SIZE / RATE / 2  # seconds of sound that a frame needs on each side of its centre
WINDOW = 16  # frames that are compared at a time
SILENCE_DB = -60
DEPTH_DB = 35  # what lies further below a window's peak is codec noise, and is ignored
MASKING_DB = 12  # and so is what lies this far below the cell beside it, where codecs smear a note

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


def band_levels(samples: Samples, centres: NDArray[np.floating], pitch: float = 1.0) -> Levels:
    """One frame for each centre, in seconds into `samples`. `pitch` undoes a shift by that factor."""
    return levels_of(spectra(samples, centres), pitch)


def spectra(samples: Samples, centres: NDArray[np.floating]) -> NDArray[np.float32]:
    starts = np.round(centres * RATE).astype(int) - FFT_SIZE // 2
    frames = sliding_window_view(samples, FFT_SIZE)[starts.clip(0, len(samples) - FFT_SIZE)]
    frames *= TAPER
    # The scaled form keeps NumPy in single precision, which is several times faster.
    parts = np.fft.rfft(frames, norm="ortho")
    return np.asarray(parts.real**2 + parts.imag**2)


def levels_of(power: NDArray[np.float32], pitch: float) -> Levels:
    levels: Levels = 10 * np.log10(products(power, _bands(pitch)) + np.float32(1e-10))
    return levels


@cache
def _bands(pitch: float) -> NDArray[np.float32]:
    edges = np.geomspace(*BAND_LIMITS_HZ, BANDS + 2) * pitch
    hertz = np.fft.rfftfreq(FFT_SIZE, 1 / RATE)
    triangles = np.stack([np.interp(hertz, edges[band : band + 3], [0, 1, 0]) for band in range(BANDS)])
    return np.asarray(triangles * 2 / np.sum(TAPER**2), np.float32)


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


def compare(reference: Levels, shifts: NDArray[np.float32]) -> Agreement:
    """Judge one window against the best of `shifts`, a stack of slightly earlier and later windows of a copy."""
    likeness = products(patterns(shifts), patterns(reference[None]))
    copy = shifts[likeness.argmax()]
    if max(reference.max(), copy.max()) <= SILENCE_DB:
        return Agreement.BLANK
    # Only cells that both can hear say how the copy was mixed. Between sparse notes, the rest is each codec's own.
    audible = (reference > reference.max() - DEPTH_DB) & (copy > copy.max() - DEPTH_DB)
    for axis in (None, 0, 1):  # loudness, tone control, dynamic range compression
        copy = copy - _median(copy - reference, audible, axis)
    stray = (copy - _masked(reference) > STRAY_DB) | (reference - _masked(copy) > STRAY_DB)
    if stray.sum() >= STRAY_CELLS or not audible.any():
        return Agreement.DIFFERENT
    return Agreement.SAME if likeness.max() >= SAME_LIKENESS else Agreement.BLANK


def _median(values: Levels, counted: NDArray[np.bool], axis: int | None) -> Levels:
    """Of the counted values along an axis, or 0 where there are none. `np.nanmedian` is ten times slower."""
    if axis is None:
        return _median(values.reshape(1, -1), counted.reshape(1, -1), 1)
    count = counted.sum(axis=axis, keepdims=True)
    ordered = np.sort(np.where(counted, values, np.inf), axis=axis)
    return np.where(count > 0, np.take_along_axis(ordered, (count - 1) // 2, axis), 0)


def _masked(levels: Levels) -> Levels:
    """Each cell, raised to the level below which the sound around it hides a difference."""
    raised, spread = np.maximum(levels, max(levels.max() - DEPTH_DB, SILENCE_DB - STRAY_DB)), levels - MASKING_DB
    for cells, neighbours in ((raised, spread), (raised.T, spread.T)):
        np.maximum(cells[1:], neighbours[:-1], out=cells[1:])
        np.maximum(cells[:-1], neighbours[1:], out=cells[:-1])
    return np.asarray(raised)
