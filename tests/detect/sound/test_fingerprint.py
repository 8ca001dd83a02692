"""Fingerprints survive lossy coding, and still notice a voice over the music."""

import io
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest

from sidecar.demo.sound import music
from sidecar.detect.agreement import Agreement
from sidecar.detect.sound.fingerprint import FRAME_SECONDS, band_levels, compare, windows
from sidecar.media.audio import RATE
from tests import clips
from tests.detect.credit_clips import CORPUS
from tests.detect.intro_clips import speech

SECONDS, SOURCE_RATE = 6, 48000
REAL_MUSIC = sorted((CORPUS / "music").glob("*.opus"))
# Codec, sample rate, bits a second, and samples of silence before the music, which move it against the codec's frames.
CODINGS = [
    ("aac", 48000, 32_000, 0),
    ("aac", 48000, 64_000, 333),
    ("aac", 48000, 128_000, 771),
    ("aac", 16000, 24_000, 90),
    ("ac3", 48000, 64_000, 1200),
    ("libopus", 48000, 24_000, 507),
    ("libmp3lame", 44100, 48_000, 150),
    ("mp2", 48000, 64_000, 999),
]


def decoded(file, rate):
    mixer, pieces = av.AudioResampler("flt", "mono", rate), []
    with av.open(file) as container:
        for frame in container.decode(audio=0):
            pieces += [mono.to_ndarray()[0] for mono in mixer.resample(frame)]
            if frame.time > SECONDS:
                break
    return np.concatenate(pieces)[: SECONDS * rate]


@clips.once
def coded(_, source, codec="flac", rate=SOURCE_RATE, bits=0, delay=0):
    sound = music([2, 1], SECONDS * SOURCE_RATE, SOURCE_RATE) if source == "sparse" else decoded(source, SOURCE_RATE)
    file = io.BytesIO()
    with av.open(file, "w", "matroska") as output:
        stream = output.add_stream(codec, rate, {"aac_coder": "fast"} if codec == "aac" else {})
        stream.layout, stream.bit_rate = "mono", bits
        frame = av.AudioFrame.from_ndarray(np.pad(sound, (delay, 0))[None], "fltp", "mono")
        frame.sample_rate, frame.time_base, frame.pts = SOURCE_RATE, Fraction(1, SOURCE_RATE), 0
        output.mux(stream.encode(frame) + stream.encode())
    file.seek(0)
    return decoded(file, RATE)


def agreements(reference, copy):
    times = np.arange(0.5, SECONDS - 0.5, FRAME_SECONDS)
    shifted = np.stack([windows(band_levels(copy, times + shift)) for shift in np.arange(-4, 5) / 64], axis=1)
    return list(map(compare, windows(band_levels(reference, times))[::4], shifted[::4]))


@pytest.mark.parametrize("source", ["sparse", *map(str, REAL_MUSIC)], ids=lambda source: Path(source).stem)
def test_any_two_codings_agree(source):
    versions = [coded(source), *(coded(source, *coding) for coding in CODINGS)]
    for reference, copy in zip(versions, versions[1:] + versions[:1], strict=True):
        found = agreements(reference, copy)
        assert found.count(Agreement.SAME) >= len(found) - (source != "sparse")  # a trace passes over one alone


def test_loudness_tone_and_hiss_do_not_matter():
    sound = coded("sparse")
    hiss = np.random.default_rng(1).normal(0, 0.02 * sound.std(), len(sound))
    assert set(agreements(sound, 0.2 * np.convolve(sound + hiss, [1, -0.7], "same"))) == {Agreement.SAME}


@pytest.mark.parametrize("swapped", [False, True])
def test_a_voice_under_the_music_is_a_difference(swapped):
    sound = coded("sparse")
    voice = speech(1, len(sound))
    pair = sound, sound + voice * 0.3 * sound.std() / voice.std()
    assert set(agreements(*(pair[::-1] if swapped else pair))) == {Agreement.DIFFERENT}
