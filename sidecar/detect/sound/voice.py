"""Where people talk. Singing is not talk. Without the speech model's weights, all of this raises `NoWeights`."""

import math

import numpy as np

from sidecar.detect.sound.talk_model import BLOCK_SECONDS, WINDOW_BLOCKS, talk_model
from sidecar.detect.sound.whisper import Floats
from sidecar.detect.spans import Span, joined, within
from sidecar.media.audio import Soundtrack

LONGEST_PAUSE = 2.0  # seconds, within one stretch of talk
# The rest are the model's scores, which are log odds for each half second.
ENOUGH_EVIDENCE = 5.0  # summed over a stretch. Less hears more lines under loud music, and breaks more songs
# Weak scores add up over a long stretch of music, so its best two seconds must average this too.
CLEAR_TALK, CLEAR_ON_A_PLAIN_GROUND = 2.0, 3.0
STEADY_TALK = 0.6  # or, over picture, all of it must average this, as a scene under loud music does
POSSIBLE_TALK = -1.0  # enough where a subtitle says so too
TRACE_OF_TALK = -3.0  # beside talk, this may be its first or last syllable


def find_talk(sound: Soundtrack, start: float, end: float, *, is_plain: bool = False) -> list[Span]:
    """Hears all the sound between two times. Give it two seconds at least."""
    blocks = range(math.ceil(start / BLOCK_SECONDS), round(end / BLOCK_SECONDS))
    zero = blocks.start * BLOCK_SECONDS
    talk = talk_in(_scores(sound, blocks), is_plain=is_plain) if blocks else []
    return within(Span(start, end), (Span(zero + one.start if one.start else start, zero + one.end) for one in talk))


def may_be_talk(sound: Soundtrack, span: Span, least: float = CLEAR_ON_A_PLAIN_GROUND / 2) -> bool:
    """For a window too short to be sure of."""
    return bool(talk_model().scores(sound.wide_samples(*span)).max() > least)


def talk_in(scores: Floats, *, is_plain: bool = False) -> list[Span]:
    """In seconds. A singer scores like a speaker now and then, so a stretch counts only if its scores add up."""
    likely = (Span(block, block + 1) for block in np.flatnonzero(scores > 0).tolist())
    talk, pause = [], round(LONGEST_PAUSE / BLOCK_SECONDS)
    for stretch in joined(likely, pause):
        first, last = int(stretch.start), int(stretch.end)
        evidence = scores[first:last].clip(0)
        best = np.convolve(evidence, np.ones(pause)).max() / min(pause, len(evidence))
        is_steady = scores[first:last].mean() > STEADY_TALK
        is_clear = best > CLEAR_ON_A_PLAIN_GROUND if is_plain else best > CLEAR_TALK or is_steady
        if evidence.sum() >= ENOUGH_EVIDENCE and is_clear:
            first -= bool(first > 0 and scores[first - 1] > TRACE_OF_TALK)
            last += bool(last < len(scores) and scores[last] > TRACE_OF_TALK)
            talk.append(Span(first * BLOCK_SECONDS, last * BLOCK_SECONDS))
    return talk


def _scores(sound: Soundtrack, blocks: range) -> Floats:
    """Each block is scored once. The model is less sure of a short window, so the scores of one are not kept."""
    known = sound.talk_scores if len(blocks) >= WINDOW_BLOCKS else {}
    for missing in joined(Span(block, block + 1) for block in blocks if block not in known):
        first = int(max(blocks.start, min(missing.start, missing.end - WINDOW_BLOCKS)))
        last = int(min(blocks.stop, max(missing.end, first + WINDOW_BLOCKS)))
        scores = talk_model().scores(sound.wide_samples(first * BLOCK_SECONDS, last * BLOCK_SECONDS))
        known |= dict(zip(range(first, last), scores.tolist(), strict=True))
    return np.array([known[block] for block in blocks], np.float32)
