"""The list of a fragmented MP4's fragments. FFmpeg seeks by it, but indexes only those that it has come across."""

import struct
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

from sidecar.media.source import Source

MOST_LEADING_BOXES = 64
LARGEST_TABLE = 16_000_000


class Keyframe(NamedTuple):
    """Named like an entry of FFmpeg's index."""

    timestamp: int
    pos: int
    size: int = 0  # unknown


class Fragments:
    """A file that is not fragmented, or whose table is damaged, has none."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._tables: list[range] = []  # `sidx` boxes at the front, or else `tfra` boxes at the end
        self.listed_at_end = False
        with suppress(struct.error):
            self._find_tables()

    def keyframes(self, track: int, time_base: Fraction) -> list[Keyframe]:
        """Where each of a track's fragments starts."""
        with suppress(struct.error, ZeroDivisionError):
            for table in self._tables:
                data = self._source.read(table.start, len(table))
                if int.from_bytes(data[4:8]) == track:
                    return (
                        list(_from_tfra(data)) if self.listed_at_end else _from_sidx(data, table.stop, time_base)[:-1]
                    )
        return []

    def _find_tables(self) -> None:
        size = self._source.size
        for name, content in islice(self._boxes(0, size), MOST_LEADING_BOXES):
            if name == b"sidx" and len(content) <= LARGEST_TABLE:
                self._tables.append(content)
            elif name == b"moof":
                break
            elif name == b"mdat" and len(content) > size / 2:
                return
        else:
            return
        trailer = self._source.read(size - 16, 16)
        media_end = size - int.from_bytes(trailer[12:]) if trailer[4:8] == b"mfro" else size
        # Some files have a `sidx` before each fragment, which lists that one alone.
        for table in self._tables:
            if _from_sidx(self._source.read(table.start, len(table)), table.stop, Fraction(1))[-1].pos >= media_end:
                return
        boxes = self._boxes(media_end + 8, size) if max(0, size - LARGEST_TABLE) < media_end else ()
        self._tables = [content for name, content in islice(boxes, MOST_LEADING_BOXES) if name == b"tfra"]
        self.listed_at_end = bool(self._tables)

    def _boxes(self, offset: int, end: int) -> Iterator[tuple[bytes, range]]:
        while offset + 16 <= end:
            length, name, long_length = struct.unpack(">I4sQ", self._source.read(offset, 16))
            head, length = (16, long_length) if length == 1 else (8, length)
            if not head <= length <= end - offset:
                return
            yield name, range(offset + head, offset + length)
            offset += length


def _from_sidx(data: bytes, end: int, time_base: Fraction) -> list[Keyframe]:
    """With one more entry for where the last fragment ends."""
    head = struct.Struct(">8xIQQ2xH" if data[:1] == b"\1" else ">8xIII2xH")
    timescale, time, offset, count = head.unpack_from(data)
    tick = 1 / (time_base * max(timescale, 1))
    keyframes = [Keyframe(round(time * tick), end + offset)]
    for size, duration, _ in struct.iter_unpack(">III", data[head.size :][: 12 * count]):
        time += duration
        keyframes.append(Keyframe(round(time * tick), keyframes[-1].pos + size))
    return keyframes


def _from_tfra(data: bytes) -> Iterator[Keyframe]:
    version, lengths, count = struct.unpack_from(">B7xII", data)
    numbers = sum((lengths >> shift & 3) + 1 for shift in (0, 2, 4))  # bytes that place a sample in its fragment
    entry = struct.Struct(f">{'QQ' if version else 'II'}{numbers}x")
    return (Keyframe(*fields) for fields in entry.iter_unpack(data[16:][: count * entry.size]))
