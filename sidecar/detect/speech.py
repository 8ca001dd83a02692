"""Tell talk from music. A recap is shared between episodes just as a theme is, but it is talk."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from sidecar.detect.sound.fingerprint import FRAME_SECONDS, band_levels, patterns, products
from sidecar.media.audio import RATE, Samples

FFT_SIZE = 1024
HOP = RATE // 16
VOICE_BINS = slice(14, 450)  # 110 to 3500 Hz
HOLD_HOPS = 3  # notes hold their pitch for this long, and syllables do not
LOUDNESS_SAMPLES = RATE // 20
PIECE_SECONDS = 2

# Music scores 0.4 to 0.9, and speech under 0.3 even with music behind it.
HELD_PITCH = 0.3
# How like an earlier or later bar a piece is. Drums hold no pitch but score over 0.55, and speech under 0.5.
REPEATED = 0.55
REPEAT_REACH_SECONDS = 12
# How far loudness dips between words, in dB. Distortion may do neither, but it stays loud.
TALK_DIP_DB = 10
BARE_TALK_DIP_DB = 25  # nothing plays behind it
LEAST_TALK_PIECES = 2


def is_bare_talk(samples: Samples) -> bool:
    return bool(np.median(_dips(samples)) > BARE_TALK_DIP_DB)


def music_within(samples: Samples) -> tuple[float, float]:
    """The seconds of `samples` that are left once talk is cut from both ends. Empty if it is mostly talk."""
    votes = np.where(_dips(samples) > TALK_DIP_DB, 1, -1)
    head, tail = _talk_pieces(votes), _talk_pieces(votes[::-1])
    if votes[head : len(votes) - tail].sum() >= 0:
        return 0.0, 0.0
    return head * PIECE_SECONDS, (len(votes) - tail) * PIECE_SECONDS if tail else len(samples) / RATE


def _talk_pieces(votes: NDArray[np.int64]) -> int:
    """How many leading pieces to cut: up to where talk is furthest ahead of music."""
    lead = np.cumsum(votes)
    return len(lead) - int(lead[::-1].argmax()) if lead.max() >= LEAST_TALK_PIECES else 0


def _dips(samples: Samples) -> NDArray[np.float64]:
    """For each piece, the depth of its pauses in dB, or 0 if it holds its pitch or repeats."""
    size = PIECE_SECONDS * RATE
    pieces = samples[: len(samples) // size * size].reshape(-1, size)
    musical = (np.array([_held_pitch(piece) for piece in pieces]) >= HELD_PITCH) | (
        _repeats(pieces.ravel()) >= REPEATED
    )
    return np.where(musical, 0.0, [_dip(piece) for piece in pieces])


def _repeats(samples: Samples) -> NDArray[np.float32]:
    """For each piece, its best likeness to sound nearby."""
    frames = round(PIECE_SECONDS / FRAME_SECONDS)
    levels = band_levels(samples, np.arange(len(samples) // HOP) * FRAME_SECONDS)
    everywhere = patterns(sliding_window_view(levels, frames, axis=0).swapaxes(1, 2))
    starts = np.arange(len(everywhere))
    apart = np.abs(starts[::frames, None] - starts) * FRAME_SECONDS
    likeness = products(everywhere[::frames], everywhere)
    best: NDArray[np.float32] = likeness.max(axis=1, where=(apart >= 1) & (apart <= REPEAT_REACH_SECONDS), initial=0)
    return best


def _dip(piece: Samples) -> float:
    power = (piece.reshape(-1, LOUDNESS_SAMPLES) ** 2).mean(axis=1)
    quiet, loud = np.percentile(10 * np.log10(power + 1e-10), [10, 90])
    return float(loud - quiet)


def _held_pitch(piece: Samples) -> float:
    """How well the spectrum's narrow peaks correlate with those of a moment later."""
    spectra = np.abs(np.fft.rfft(sliding_window_view(piece, FFT_SIZE)[::HOP] * np.hanning(FFT_SIZE)))[:, VOICE_BINS]
    peaks = spectra[:, 8:-8] - sliding_window_view(spectra, 17, axis=1).mean(axis=2)
    peaks /= np.linalg.norm(peaks, axis=1, keepdims=True) + 1e-9
    return float((peaks[:-HOLD_HOPS] * peaks[HOLD_HOPS:]).sum(axis=1).mean())
