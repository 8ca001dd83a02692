"""Hearing talk, with real voices where the corpus is present."""

from types import SimpleNamespace

import numpy as np
import pytest

from sidecar.demo.sound import music
from sidecar.detect.sound.talk_model import BLOCK
from sidecar.detect.sound.voice import POSSIBLE_TALK, find_talk, may_be_talk, talk_in
from sidecar.detect.sound.weights import NoWeights
from sidecar.detect.spans import Span
from sidecar.media.audio import RATE, WIDE_RATE, Soundtrack
from tests.benchmarks.talk.sounds import decoded, levelled
from tests.detect.credit_clips import CORPUS, needs_corpus, opened, talking

SONGS = sorted(CORPUS.glob("songs/*.opus"))


class Sound:
    """As much of a soundtrack as hearing needs."""

    def __init__(self, samples, rate=WIDE_RATE):
        self.whole, self.rate, self.talk_scores = samples, rate, {}

    def samples(self, start, end, rate=RATE):
        spectrum = np.fft.rfft(self.whole[round(start * self.rate) : round(end * self.rate)])
        return np.fft.irfft(spectrum, round((end - start) * rate)).astype(np.float32) * rate / self.rate

    def wide_samples(self, start, end):
        return self.samples(start, end, WIDE_RATE)


def excerpt(path, start, seconds, decibels=0):
    return levelled(decoded(path, start + seconds)[start * WIDE_RATE :][: seconds * WIDE_RATE], decibels)


@pytest.mark.needs_weights
@pytest.mark.parametrize("gain", [1, 0.03])
def test_talk_is_placed_within_music_at_any_loudness(gain):
    samples = 0.3 * music([1], 15 * RATE, RATE)
    samples[5 * RATE : 10 * RATE] = talking(5)
    [talk] = find_talk(Sound(samples * gain, RATE), 1, 15)
    assert talk == pytest.approx((5, 10), abs=0.7)


@pytest.mark.needs_weights
@pytest.mark.parametrize("seconds", [0, 0.01, 0.3, 3])
@pytest.mark.parametrize("loudness", [0, 0.05])
def test_silence_and_hiss_are_no_talk(seconds, loudness):
    assert find_talk(Sound(np.random.default_rng(0).normal(0, loudness, 3 * WIDE_RATE)), 0, seconds) == []


@pytest.mark.parametrize(
    ("scores", "talk"),
    [
        ([-9, 1, 1, -9, -9, -9, -9, -9, 2, 2], []),
        ([-9, 5, 4, -9, -9, 2, -2, -2], [(0.5, 3.5)]),
        ([1.5, -0.5] * 10, []),
        ([1.5] * 6, [(0, 3)]),
        ([6], [(0, 0.5)]),
    ],
)
def test_a_stretch_is_talk_once_its_scores_add_up(scores, talk):
    assert talk_in(np.array(scores, np.float32)) == talk


def test_on_a_plain_ground_it_takes_clearer_talk():
    scores = np.full(8, 2.5, np.float32)
    assert (talk_in(scores), talk_in(scores, is_plain=True)) == ([(0, 4)], [])


def test_no_sound_is_heard_twice(monkeypatch):
    heard = []
    model = SimpleNamespace(scores=lambda samples: heard.append(len(samples)) or np.zeros(len(samples) // BLOCK))
    monkeypatch.setattr("sidecar.detect.sound.voice.talk_model", lambda: model)
    sound = Sound(np.zeros(30 * WIDE_RATE))
    for span in ((0, 20), (5, 15), (10, 30)):
        find_talk(sound, *span)
    assert sum(heard) == 30 * WIDE_RATE


def test_without_the_weights_nothing_is_heard(without_weights):
    with pytest.raises(NoWeights):
        find_talk(Sound(music([1], 4 * RATE, RATE), RATE), 0, 4)


@needs_corpus
@pytest.mark.needs_weights
@pytest.mark.parametrize("number", range(5))
def test_a_real_reader_is_heard_under_real_music_and_the_music_alone_is_not(number):
    reader = excerpt(CORPUS / "voices/reading.opus", 16, 8, -6)
    band = excerpt(sorted((CORPUS / "music").glob("*.opus"))[number], 20, 8)
    assert sum(span.length for span in find_talk(Sound(reader + band), 0, 8)) > 5
    assert not may_be_talk(Sound(band), Span(0, 8), POSSIBLE_TALK)


@needs_corpus
@pytest.mark.needs_weights
@pytest.mark.parametrize("path", SONGS, ids=lambda path: path.stem)
def test_a_real_song_is_no_talk_but_one_line_within_it_is(path):
    song, line = excerpt(path, 40, 12), excerpt(CORPUS / "voices/reading.opus", 17, 3)
    assert find_talk(Sound(song), 0, 12) == []
    song[5 * WIDE_RATE : 8 * WIDE_RATE] += line
    [talk] = find_talk(Sound(song), 0, 12)
    assert talk == pytest.approx((5, 8), abs=1.5)


@needs_corpus
def test_a_soundtrack_gives_its_upper_half_unless_its_cells_were_restored():
    path = CORPUS / "films/wanna-work-together.mp4"
    expected = decoded(path, 15)[10 * WIDE_RATE : 14 * WIDE_RATE]
    with opened(path) as media:
        sound, restored = Soundtrack.of(media), Soundtrack.of(media)
        wide = sound.wide_samples(10, 14)
        restored.cells.update(sound.cells)
        whole, upper_half_lacking, wanted = (
            np.abs(np.fft.rfft(samples)) for samples in (wide, restored.wide_samples(10, 14), expected)
        )
    low, high = slice(0, 14_000), slice(17_000, 28_000)
    assert whole[high].sum() == pytest.approx(wanted[high].sum(), rel=0.05)
    assert upper_half_lacking[low].sum() == pytest.approx(wanted[low].sum(), rel=0.05)
    assert upper_half_lacking[high].sum() < wanted[high].sum() / 10
