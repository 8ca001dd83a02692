"""One audio track of a file, as mono samples, read in short windows and never read twice."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import av
import numpy as np
from av.stream import Disposition
from numpy.typing import NDArray

from sidecar.media.container import Media
from sidecar.media.errors import MediaUnreadable

Samples = NDArray[np.float32]

RATE = 8000
WIDE_RATE = 2 * RATE  # for telling speech from song, which needs the consonants
CELL = RATE // 20  # samples that are kept, or missing, together
WARM_UP_SECONDS = 0.08  # after a seek, decoders lack the packets that the first ones overlap with
CLOCK_JITTER_SECONDS = 0.04  # timestamps are rounded; a larger jump is a real gap
LONGEST_LEAD_SECONDS = 6.0  # how much earlier than asked a keyframe may place a cheap read
LONGEST_SKEW_SECONDS = 0.7  # and how much later, where sound is muxed ahead of its picture
SEEK_LEADS_SECONDS = (0.15, 2.0)
LONGEST_GAP_SECONDS = 3.0  # how far past a window a track that has no sound there is followed
LONGEST_KEPT_SECONDS = 60  # of what lies between a keyframe and the window
SILENCE = np.zeros(CELL, np.float32)

TOP_UP_SECONDS = 0.15
LARGEST_FETCH = 12_000_000  # bytes; well inside the source's cache
WORTH_A_REQUEST = 131_072  # bytes; a smaller gap between two packets is read through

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
    """Times are seconds from the start of playback. What lies outside the file, or is damaged, is silence.

    Raises `MediaUnreadable` once most of what has been read is damaged.
    """

    def __init__(self, media: Media, track: av.AudioStream) -> None:
        self.media = media
        self.duration = media.duration
        self.language = track.language or ""
        self._track = track
        self.track_number = track.index
        self.cells: dict[int, Samples] = {}  # all that has been heard, by its place in the file
        self.talk_scores: dict[int, float] = {}  # what a listener has made of it, by half second
        self._wide_cells: dict[int, NDArray[np.float16]] = {}
        self._packets_tried = self._packets_decoded = 0

    @classmethod
    def of(cls, media: Media, language: str = "") -> "Soundtrack | None":
        track = choose_track(media, language)
        return cls(media, track) if track else None

    def has(self, start: float, end: float) -> bool:
        return not self._missing(start, end)

    def samples(self, start: float, end: float) -> Samples:
        # Sound is muxed a little before or after its picture, so a seek can land just too late.
        for lead in SEEK_LEADS_SECONDS:
            if missing := self._missing(start, end):
                self._read(missing[0] * CELL / RATE - lead, (missing[-1] + 1) * CELL / RATE)
        self.cells |= dict.fromkeys(self._missing(start, end), SILENCE)
        cells = _cells_of(start, end)
        whole = np.concatenate([self.cells.get(cell, SILENCE) for cell in cells])
        return whole[round(start * RATE) - cells.start * CELL :][: round((end - start) * RATE)]

    def wide_samples(self, start: float, end: float) -> Samples:
        """At `WIDE_RATE`. Sound that was put into `cells` from outside is not read again, and lacks its upper half."""
        count, cells = len(self.samples(start, end)), _cells_of(start, end)
        narrow = np.concatenate([self.cells.get(cell, SILENCE) for cell in cells])
        wide = 2 * np.fft.irfft(np.fft.rfft(narrow), 2 * len(narrow)).astype(np.float32).reshape(-1, 2 * CELL)
        for cell, row in zip(cells, wide, strict=True):
            row[:] = self._wide_cells.get(cell, row)
        return wide.ravel()[2 * (round(start * RATE) - cells.start * CELL) :][: 2 * count]

    def read_near(self, at: float, seconds: float, lead: float = LONGEST_LEAD_SECONDS) -> float:
        """Read that many seconds from about `at` or up to `lead` earlier, and return from when.

        Reading can only begin at a keyframe, so a window that begins there wastes nothing.
        """
        if self.has(at, at + seconds):
            return at
        earliest = max(self.media.index_span(at)[0] if self.media.indexed else 0, at - lead)
        for cell in _cells_of(earliest, at + LONGEST_SKEW_SECONDS):
            if cell in self.cells and self.has(cell * CELL / RATE, cell * CELL / RATE + seconds):
                return cell * CELL / RATE
        return max(earliest, self._read(at, earliest + seconds, least=seconds))

    def _missing(self, start: float, end: float) -> list[int]:
        return [cell for cell in _cells_of(max(start, 0), min(end, self.duration)) if cell not in self.cells]

    def _read(self, seek: float, end: float, least: float = 0.0) -> float:
        """Keep all sound from where a seek lands up to `end`, and `least` seconds in any case. Returns its start."""
        first = None  # the first cell that is decoded soundly
        position = wide_position = 0  # in samples
        pieces: list[tuple[int, Samples]] = []
        wide_pieces: list[tuple[int, Samples]] = []
        try:
            for time, piece, wide in self._decoded(max(seek, 0), max(end, seek) + LONGEST_GAP_SECONDS, end):
                if first is None:
                    first = math.ceil((time + (WARM_UP_SECONDS if time > WARM_UP_SECONDS else 0)) * RATE / CELL)
                    end = max(end, first * CELL / RATE + least)
                if not pieces or abs(time - position / RATE) > CLOCK_JITTER_SECONDS:
                    position, wide_position = round(time * RATE), round(time * WIDE_RATE)
                pieces.append((position, piece))
                wide_pieces.append((wide_position, wide))
                position, wide_position = position + len(piece), wide_position + len(wide)
                if position // CELL * CELL >= end * RATE:
                    break
        finally:  # a read that is interrupted keeps what it got
            if first is not None:
                cells = range(first, position // CELL)
                for cell, samples, wide in zip(
                    cells, _in_cells(pieces, cells, CELL), _in_cells(wide_pieces, cells, 2 * CELL), strict=True
                ):
                    self.cells.setdefault(cell, samples)
                    self._wide_cells.setdefault(cell, wide.astype(np.float16))
        if 2 * self._packets_decoded < self._packets_tried:
            raise MediaUnreadable("the sound cannot be decoded")
        return seek if first is None else first * CELL / RATE

    def _decoded(self, seek: float, limit: float, expected_end: float) -> Iterator[tuple[float, Samples, Samples]]:
        """Pieces of sound at both rates with their times, from `seek` or earlier."""
        decoder = self._track.codec_context
        decoder.flush_buffers()
        shape = None
        for time, packet in self._packets(seek, expected_end + 2 * WARM_UP_SECONDS):
            if time > limit:
                return
            ahead = time + LONGEST_SKEW_SECONDS  # decoding starts this long before the first sound that is new
            if (
                not shape and ahead < seek and int(ahead * RATE / CELL) in self.cells
            ) or time < seek - LONGEST_KEPT_SECONDS:
                continue
            self._packets_tried += 1
            with suppress(av.FFmpegError):  # a damaged packet costs its own sound only
                frames = decoder.decode(packet)
                self._packets_decoded += 1
                for frame in frames:
                    # Broadcasts change between stereo and 5.1 in mid-stream.
                    if shape != (shape := (frame.format.name, frame.layout.name, frame.sample_rate)):
                        mixer, wide_mixer = (av.AudioResampler("flt", "mono", rate) for rate in (RATE, WIDE_RATE))
                    yield time, (piece := _mixed(mixer, frame)), _mixed(wide_mixer, frame)
                    time += len(piece) / RATE

    def _packets(self, seek: float, end: float) -> "Iterator[tuple[float, av.Packet[Any]]]":
        """Fetches ahead as far as `end` and no further, where the reader on its own would overshoot by half."""
        media, source = self.media, self.media.source
        start = media.index_span(seek)[0] if media.indexed else seek
        entries = self._track.index_entries
        if media.indexed and len(entries) and entries[0].size:
            for offset, length in self._own_bytes(start, end):
                source.prefetch(offset, length)
            yield from ((media.time_of(packet), packet) for packet in media.packets(self._track, seek))
            return
        local_rate = media.byte_rate(start, media.index_span(end)[1]) if media.indexed else None
        bytes_per_second = local_rate or source.size / self.duration
        for packet in media.packets(self._track, seek, min(int((end - start) * bytes_per_second), LARGEST_FETCH)):
            yield (time := media.time_of(packet)), packet
            left = max(end - time, TOP_UP_SECONDS)
            margin = int(TOP_UP_SECONDS / 2 * bytes_per_second)
            if packet.pos is not None and source.cached(packet.pos, margin) < margin:
                source.prefetch(packet.pos, min(int(left * bytes_per_second) + margin, LARGEST_FETCH))

    def _own_bytes(self, start: float, end: float) -> Iterator[tuple[int, int]]:
        """Where the track's packets lie, in a file that indexes each one. The picture between them is not needed."""
        assert self._track.time_base
        entries = self._track.index_entries
        first, last = (
            max(0, entries.search_timestamp(round((time + self.media.origin) / self._track.time_base)))
            for time in (start, end)
        )
        low = high = entries[first].pos
        total = 0
        for number in range(first, last + 1):
            entry = entries[number]
            if not 0 <= entry.pos - high <= WORTH_A_REQUEST:
                yield low, high - low
                total += high - low
                low = entry.pos
            high = entry.pos + entry.size
            if total + high - low > LARGEST_FETCH:
                break
        yield low, high - low


def _mixed(mixer: av.AudioResampler, frame: av.AudioFrame) -> Samples:
    return np.concatenate([SILENCE[:0], *(mono.to_ndarray()[0] for mono in mixer.resample(frame))], dtype=np.float32)


def _in_cells(pieces: list[tuple[int, Samples]], cells: range, size: int) -> Samples:
    """A row of `size` samples for each cell, from pieces that each come with their position."""
    sound = np.zeros(len(cells) * size, np.float32)
    for position, piece in pieces:
        offset = position - cells.start * size
        part = piece[max(0, -offset) : max(0, len(sound) - offset)]
        sound[max(0, offset) :][: len(part)] = part
    return np.nan_to_num(sound).clip(-8, 8).reshape(-1, size)


def _cells_of(start: float, end: float) -> range:
    return range(round(start * RATE) // CELL, -(-round(end * RATE) // CELL))
