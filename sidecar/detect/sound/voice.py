"""Where people talk. The voice detector hears singers too, so a voice that holds its pitch is set aside."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sidecar.detect.sound.silero import STEP, STEP_SECONDS, voice_chances
from sidecar.detect.spans import Span, joined
from sidecar.media.audio import RATE, Samples, Soundtrack

LOUDNESS = 0.08  # root mean square; the detector is deaf to quiet mixes
MOST_GAIN = 30  # more would raise hiss to the level of speech
LONGEST_PAUSE = 2.0  # within one stretch of voice
SHORTEST_VOICE = 0.5  # seconds; instruments set the detector off for less
CLEAR_SPEECH, CLEAREST_SPEECH = 0.85, 0.95  # its mean certainty about talk; about singing it is less sure
SPEECH_WITHOUT_NOTES = 0.6  # and what is left of that once held notes are taken out
NOTE_STEPS = 15  # a quarter of a second; a syllable's pitch moves on sooner
PIECE_SECONDS = 4  # about one line of dialogue


def find_talk(
    sound: Soundtrack, start: float, end: float, *, expect_song: bool = False, in_pieces: bool = False
) -> list[Span]:
    """Reads all the sound between two times."""
    hear = lines_in if in_pieces else talk_in
    return hear(sound.samples(start, end), start, expect_song=expect_song) if end > start else []


def lines_in(samples: Samples, start: float = 0.0, *, expect_song: bool = False) -> list[Span]:
    """Like `talk_in`, but what seemed free of talk is heard again in pieces.

    Long music dulls the detector, and one line within a song is outvoted by the singing. So brief a piece of
    song can sound like talk, so it counts only if it is clear speech with its held notes taken out.
    """
    talk, size = talk_in(samples, start, expect_song=expect_song), PIECE_SECONDS * RATE
    last = len(samples) - size
    lines = []
    for first in (*range(0, last, size), last) if last > 0 else ():
        piece = Span(start + first / RATE, start + (first + size) / RATE)
        if not any(piece.overlap(span) for span in talk):
            lines += _talk(samples[first : first + size], piece.start, np.inf, CLEAR_SPEECH)
    return joined(talk + lines)


def talk_in(samples: Samples, start: float = 0.0, *, expect_song: bool = False) -> list[Span]:
    """The stretches of talk in samples that begin at `start`. Give it two seconds at least.

    With `expect_song`, all but the clearest voice must pass the test for held notes.
    """
    return _talk(samples, start, CLEAREST_SPEECH if expect_song else CLEAR_SPEECH, SPEECH_WITHOUT_NOTES)


def _talk(samples: Samples, start: float, least: float, least_without_notes: float) -> list[Span]:
    """The voices that reach either certainty."""
    chances = voice_chances(_levelled(samples)) if len(samples) >= STEP else np.zeros(0)
    voiced = np.flatnonzero(chances > 0.5)
    talk = []
    for stretch in joined((Span(step, step + 1) for step in voiced.tolist()), LONGEST_PAUSE / STEP_SECONDS):
        steps = voiced[(voiced >= stretch.start) & (voiced < stretch.end)]
        # After a voice stops, the detector stays half sure for a second or two.
        steps = steps[: np.flatnonzero(chances[steps] >= min(chances[steps].mean(), CLEAR_SPEECH) - 1e-6)[-1] + 1]
        if len(steps) * STEP_SECONDS < SHORTEST_VOICE:
            continue
        heard = samples[steps[0] * STEP : (steps[-1] + 1) * STEP]
        if (
            chances[steps].mean() >= least
            or voice_chances(_levelled(_without_notes(heard)))[steps - steps[0]].mean() >= least_without_notes
        ):
            onset = max(0.0, stretch.start * STEP_SECONDS - SHORTEST_VOICE)  # the detector takes that long to be sure
            talk.append(Span(start + onset, start + int(steps[-1] + 1) * STEP_SECONDS))
    return talk


def _levelled(samples: Samples) -> Samples:
    return samples * np.float32(LOUDNESS / max(float(np.sqrt(np.mean(samples**2))), LOUDNESS / MOST_GAIN))


def _without_notes(samples: Samples) -> Samples:
    """Takes out whatever stays at one pitch: a singer goes with the band, and a speaker is left."""
    hop = STEP // 2
    taper = np.sqrt(np.hanning(STEP + 1)[:-1])
    spectra = np.fft.rfft(sliding_window_view(np.pad(samples, hop), STEP)[::hop] * taper)
    levels = np.abs(spectra)
    around = np.pad(levels, ((NOTE_STEPS // 2,) * 2, (0, 0)), "reflect")
    held = np.median(sliding_window_view(around, NOTE_STEPS, axis=0), axis=2)
    pieces = np.fft.irfft(spectra * np.clip(1 - 1.5 * held / (levels + 1e-9), 0, 1)) * taper
    return np.asarray(pieces[1:, :hop] + pieces[:-1, hop:], np.float32).ravel()
