"""The same recording in two episodes, with different talk over it in each.

A theme's fingerprint compares loudness, which talk changes. This compares waveforms, with every pitch at every moment
made equally loud. The music then shows in all the places that the two voices leave free.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from sidecar.detect.spans import Span
from sidecar.media.audio import RATE, Soundtrack

Signs = NDArray[np.float32]  # of the evened waveform: 1 or -1 for each sample, and 0 in digital silence

# Stored patterns depend on these two.
FFT_SIZE = 512
BAND_HZ = (50, 2500)

WINDOW, STEP = 1.0, 0.5  # seconds
JITTER = 16  # samples; containers round their timestamps
# Correlations. Music 6 dB under talk gives 0.1 to 0.3, and unrelated sound stays below 0.05 at a given offset.
SHARED, SHARED_SOMEWHERE, CLEAN = 0.06, 0.075, 0.3
LONGEST_LULL = 4.0  # seconds for which talk may drown the music
PROBE_SECONDS = 2.0


@dataclass(frozen=True)
class Recording:
    """Sound that is evened only as it is asked for. Outside `span` there is none."""

    signs: Callable[[float, float], Signs]
    span: Span

    @classmethod
    def of(cls, sound: Soundtrack | None, span: Span) -> "Recording | None":
        return cls(lambda start, end: _evened(sound.samples(start, end)), span) if sound else None

    @classmethod
    def stored(cls, signs: Signs) -> "Recording":
        padded = np.pad(signs, RATE)

        def cut(start: float, end: float) -> Signs:
            return padded[round((start + 1) * RATE) :][: round((end - start) * RATE)]

        return cls(cut, Span(0, len(signs) / RATE))


@dataclass(frozen=True)
class SharedMusic:
    span: Span  # in the first recording
    offset: float  # to add, for the same moment in the second

    @property
    def in_second(self) -> Span:
        return Span(self.span.start + self.offset, self.span.end + self.offset)


def shared_music(first: Recording, at: float, second: Recording, within: Span) -> SharedMusic | None:
    """Looks for the first's sound at one moment within a stretch of the second, and follows the two until they part."""
    probe = Span(max(at, first.span.start), min(max(at, first.span.start) + PROBE_SECONDS, first.span.end))
    within = Span(max(within.start, second.span.start), min(within.end, second.span.end))
    if probe.length < WINDOW or within.length < probe.length:
        return None
    likeness, place = best_place(first.signs(*probe), second.signs(*within))
    if likeness < SHARED_SOMEWHERE:
        return None
    offset = within.start + place - probe.start
    limits = Span(max(first.span.start, second.span.start - offset), min(first.span.end, second.span.end - offset))

    def agrees(start: float) -> bool:
        there = second.signs(start + offset - JITTER / RATE, start + offset + WINDOW + JITTER / RATE)
        return best_place(first.signs(start, start + WINDOW), there)[0] >= SHARED

    start = _follow(agrees, probe.start, limits.start)
    end = _follow(agrees, probe.end - WINDOW, limits.end - WINDOW) + WINDOW
    # A window passes while part of it is other sound, so half of it is given back.
    span = Span(start + STEP * (start > limits.start), end - STEP * (end < limits.end - 1e-6))
    return SharedMusic(span, offset)


def best_place(part: Signs, whole: Signs) -> tuple[float, float]:
    """The highest correlation of `part` with `whole`, and how many seconds into `whole` that is."""
    if not 0 < len(part) <= len(whole):
        return 0.0, 0.0
    size = 1 << len(whole).bit_length()
    sums = np.fft.irfft(np.fft.rfft(whole, size) * np.fft.rfft(part, size).conj())[: len(whole) - len(part) + 1]
    return float(sums.max()) / len(part), int(sums.argmax()) / RATE


def _follow(agrees: Callable[[float], bool], start: float, limit: float) -> float:
    """The furthest window towards `limit` that agrees. One window alone after a lull may be chance."""
    step = STEP if limit > start else -STEP
    reached, agreed = start, True
    for time in (*np.arange(start + step, limit, step).tolist(), limit):
        if abs(time - reached) > LONGEST_LULL:
            break
        before, agreed = agreed, agrees(time)
        reached = time if agreed and before else reached
    return reached


def _evened(samples: NDArray[np.float32]) -> Signs:
    hop, taper = FFT_SIZE // 2, np.sqrt(np.hanning(FFT_SIZE + 1)[:-1])
    spectra = np.fft.rfft(sliding_window_view(np.pad(samples, (hop, FFT_SIZE)), FFT_SIZE)[::hop] * taper)
    hertz = np.fft.rfftfreq(FFT_SIZE, 1 / RATE)
    pieces = np.fft.irfft(spectra / (np.abs(spectra) + 1e-4) * ((hertz > BAND_HZ[0]) & (hertz < BAND_HZ[1]))) * taper
    wave = (pieces[1:, :hop] + pieces[:-1, hop:]).ravel()[: len(samples)]
    return np.sign(wave).astype(np.float32)
