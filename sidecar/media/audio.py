"""One audio track of a file, as mono samples, read in short windows and never read twice."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress

import av
import numpy as np
from av.stream import Disposition
from numpy.typing import NDArray

from sidecar.media.container import Media

Samples = NDArray[np.float32]

RATE = 8000
CELL = RATE // 20  # samples that are kept, or missing, together
WARM_UP_SECONDS = 0.08  # after a seek, decoders lack the packets that the first ones overlap with
CLOCK_JITTER_SECONDS = 0.04  # timestamps are rounded; a larger jump is a real gap
LONGEST_LEAD_SECONDS = 6.0  # how much earlier than asked a keyframe may place a cheap read

ASIDE = Disposition.comment | Disposition.visual_impaired | Disposition.descriptions
ASIDE_TITLE = re.compile(r"comment|komment|comentari|descri|\bAD\b|\bDVS\b|isolated", re.IGNORECASE)


def choose_track(media: Media, language: str = "") -> av.AudioStream | None:
    """The programme's own sound rather than a commentary, in `language` if it is there, else the default."""

    def fitness(track: av.AudioStream) -> tuple[bool, bool, bool]:
        title = track.metadata.get("title") or track.metadata.get("name") or track.metadata.get("handler_name", "")
        aside = bool(track.disposition & ASIDE or ASIDE_TITLE.search(title))
        return not aside, track.language == language, bool(track.disposition & Disposition.default)

    return max((track for track in media.audio if track.codec_context), key=fitness, default=None)


class Soundtrack:
    """Times are seconds from the start of playback. What lies outside the file, or is damaged, is silence."""

    def __init__(self, media: Media, track: av.AudioStream) -> None:
        self.media = media
        self.duration = media.duration
        self.language = track.language or ""
        self._track = track
        self._cells: dict[int, Samples] = {}

    @classmethod
    def of(cls, media: Media, language: str = "") -> "Soundtrack | None":
        track = choose_track(media, language)
        return cls(media, track) if track else None

    def has(self, start: float, end: float) -> bool:
        return not self._missing(start, end)

    def samples(self, start: float, end: float) -> Samples:
        if missing := self._missing(start, end):
            self._read(missing[0] * CELL / RATE, (missing[-1] + 1) * CELL / RATE)
        cells, silence = _cells_of(start, end), np.zeros(CELL, np.float32)
        whole = np.concatenate([self._cells.get(cell, silence) for cell in cells])
        return whole[round(start * RATE) - cells.start * CELL :][: round((end - start) * RATE)]

    def read_near(self, at: float, seconds: float) -> float:
        """Read that many seconds from `at` or a little earlier, and return from when.

        Reading can only begin at a keyframe, so a window that begins there wastes nothing.
        """
        if self.media.indexed and not self.has(at, at + seconds):
            keyframe = self.media.index_span(at)[0] + 2 * WARM_UP_SECONDS + CELL / RATE
            at = max(keyframe, at - LONGEST_LEAD_SECONDS)
        self.samples(at, at + seconds)
        return at

    def _missing(self, start: float, end: float) -> list[int]:
        return [cell for cell in _cells_of(max(start, 0), min(end, self.duration)) if cell not in self._cells]

    def _read(self, start: float, end: float) -> None:
        pieces: list[tuple[int, Samples]] = []  # each with the number of its first sample
        position = None
        for time, piece in self._decoded(start - 2 * WARM_UP_SECONDS, end):
            if position is None or abs(time - position / RATE) > CLOCK_JITTER_SECONDS:
                position = round(time * RATE)
            pieces.append((position, piece))
            position += len(piece)
            if position >= end * RATE:
                break
        # What was passed on the way from the keyframe is kept too: it has been paid for.
        settled = pieces[0][0] / RATE + WARM_UP_SECONDS if pieces else start
        first = min(round(start * RATE / CELL), math.ceil(max(settled, start - 60) * RATE / CELL))
        sound = np.zeros(round(end * RATE) - first * CELL, np.float32)
        for position, piece in pieces:
            offset = position - first * CELL
            if offset + len(piece) > 0 and offset < len(sound):
                part = piece[max(0, -offset) : len(sound) - offset]
                sound[max(0, offset) :][: len(part)] = part
        for cell, samples in enumerate(np.nan_to_num(sound).clip(-8, 8).reshape(-1, CELL), first):
            self._cells.setdefault(cell, samples)

    def _decoded(self, start: float, end: float) -> Iterator[tuple[float, Samples]]:
        """Pieces of sound with their times, from `start` or earlier."""
        decoder = self._track.codec_context
        decoder.flush_buffers()
        shape = None
        for packet in self.media.packets(self._track, max(start, 0), self._expected_bytes(start, end)):
            time = self.media.time_of(packet)
            if time > end + 1:
                return
            with suppress(av.FFmpegError):  # a damaged packet costs its own sound only
                for frame in decoder.decode(packet):
                    # Broadcasts change between stereo and 5.1 in mid-stream.
                    if shape != (shape := (frame.format.name, frame.layout.name, frame.sample_rate)):
                        mixer = av.AudioResampler("flt", "mono", RATE)
                    for mono in mixer.resample(frame):
                        yield time, np.frombuffer(mono.planes[0], np.float32, mono.samples)
                        time += mono.samples / RATE

    def _expected_bytes(self, start: float, end: float) -> int:
        if self.media.indexed:
            start = self.media.index_span(start)[0]
        return int((end - start) * self.media.source.size / self.duration)


def _cells_of(start: float, end: float) -> range:
    return range(round(start * RATE) // CELL, -(-round(end * RATE) // CELL))
