"""A video file opened for demuxing. All times are seconds from the start of playback."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self

import av
from av.container import InputContainer
from av.index import IndexEntry
from av.stream import Disposition, Stream

from sidecar.media.errors import MediaUnreadable
from sidecar.media.matroska import MAGIC, Matroska
from sidecar.media.reader import Reader
from sidecar.media.source import HEAD, PAGE, Source
from sidecar.media.unindexed import ByteMap, next_cluster

LONGEST_SECONDS = 12 * 3600
MOST_PIXELS = 8192 * 4320

# Playlists and other formats that name further files are not among these, and no protocol is allowed.
SAFE_OPTIONS = {
    "format_whitelist": "matroska,webm,mov,mp4,mpegts,mpeg,avi,asf,flv",
    "protocol_whitelist": "none",
    "max_pixels": str(MOST_PIXELS),
    "skip_frame": "all",  # opening decodes no picture
    "fpsprobesize": "0",
}
# Matroska and MP4 describe their streams in a header. The others must be sampled.
HAS_HEADER = re.compile(rb"\x1a\x45\xdf\xa3|....ftyp", re.DOTALL)
HEADER_PROBE_BYTES, SAMPLED_PROBE_BYTES = 32, 5_000_000
MATROSKA_DURATION = re.compile(rb"\x44\x89[\x84\x88]")
MATROSKA_CLUSTER = b"\x1f\x43\xb6\x75"
STILL_CODECS = {"mjpeg", "png", "bmp", "gif", "webp"}
UNINDEXED_READ_SECONDS = 2.0  # about what a read gets through, as it starts early
MISSING_END_SECONDS = 10  # a file that stops this far short of its stated length is cut off


@dataclass(frozen=True)
class Chapter:
    title: str
    start: float
    end: float


class Media:
    """Raises `MediaUnreadable` for what is no usable video, and passes on the source's own failures.

    There is one read position: starting on new packets ends any earlier iteration.
    """

    def __init__(self, source: Source) -> None:
        self.source = source
        self.seeks = 0  # tells a reader whether another has moved the read position
        if source.size == 0:
            raise MediaUnreadable("the file is empty")
        self.matroska = Matroska(source) if source.read(0, len(MAGIC)) == MAGIC else None
        self._reader = Reader(source)
        self._container = self._open(self._reader)
        self._format = self._container.format.name.split(",")[0]
        self.video = _main_video(self._container)
        self.audio = self._container.streams.audio
        self.subtitles = self._container.streams.subtitles
        self.origin = self._find_origin()
        self.duration = self._stated_duration()
        self._byte_map: ByteMap | None = None
        if not self._load_index():
            self._byte_map = self._map_bytes()
        if not 0 < self.duration <= LONGEST_SECONDS:
            raise MediaUnreadable(f"a length of {self.duration:.0f} s is outside the limit of {LONGEST_SECONDS} s")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._container.close()

    @property
    def indexed(self) -> bool:
        return self._byte_map is None

    @property
    def aspect(self) -> float:
        """Width over height as shown, which differs from the stored shape on DVDs and broadcasts."""
        stretch = float(self.video.sample_aspect_ratio or 1)
        return min(max(stretch * self.video.width / self.video.height, 0.25), 4.0)

    def chapters(self) -> list[Chapter]:
        return [
            Chapter(
                chapter["metadata"].get("title", ""),
                float(chapter["start"] * base) - self.origin,
                float(chapter["end"] * base) - self.origin,
            )
            for chapter in self._container.chapters()
            if (base := chapter["time_base"])
        ]

    def seconds(self, stream: Stream, timestamp: int) -> float:
        assert stream.time_base
        return timestamp * stream.time_base.numerator / stream.time_base.denominator - self.origin

    def time_of(self, packet: "av.Packet[Any]") -> float:
        return self.seconds(packet.stream, _timestamp(packet))

    def index_span(self, time: float) -> tuple[float, float]:
        """When the indexed keyframe at or before `time` comes, and when the next one does. Reads nothing."""
        entry, following = self._entries_around(time)
        end = self.seconds(self.video, following.timestamp) if following else self.duration
        return self.seconds(self.video, entry.timestamp), end

    def packets(self, stream: Stream, start: float, expected_bytes: int = 0) -> "Iterator[av.Packet[Any]]":
        """A stream's packets from `start` or a little earlier: with an index, from the keyframe before it.

        A caller that knows about how much of the file it will get through saves requests by saying so.
        """
        self.seeks += 1
        if self._byte_map:
            offset = self._byte_map.offset_before(start)
            self.source.prefetch(offset, expected_bytes or self._byte_map.bytes_for(UNINDEXED_READ_SECONDS))
            return (packet for packet in self._packets_from(offset) if packet.stream.index == stream.index)
        entry, following = self._entries_around(start)
        if expected_bytes:
            self.source.prefetch(entry.pos, expected_bytes)
        # MP4 lists decoding times but seeks by display times, so aim well between two keyframes.
        target = (entry.timestamp + following.timestamp) // 2 if following else self._ticks(self.duration)
        with _translated(self._reader):
            # MP4 and AVI index every packet, and their demuxers then step over the other streams' bytes.
            for other in self._container.streams:
                wanted = other.index == stream.index or self._format == "matroska"
                other.discard = av.stream.Discard.default if wanted else av.stream.Discard.all
            self._container.seek(max(target, entry.timestamp), stream=self.video)
        return _demux(self._container, self._reader, stream)

    def keyframe_bytes(self, time: float) -> int | None:
        """The size of the keyframe at or before `time`, if the index states it."""
        return self._entries_around(time)[0].size or None

    def byte_rate(self, start: float, end: float) -> float | None:
        """The file's bytes a second between the keyframes at or before two times, if the index can tell."""
        if not self.indexed:
            return None
        first, last = self._entries_around(start)[0], self._entries_around(end)[0]
        seconds = self.seconds(self.video, last.timestamp) - self.seconds(self.video, first.timestamp)
        return (last.pos - first.pos) / seconds if seconds > 0 else None

    def _open(self, reader: Reader) -> InputContainer:
        probe = HEADER_PROBE_BYTES if HAS_HEADER.match(self.source.read(0, 8)) else SAMPLED_PROBE_BYTES
        with _translated(reader):
            options = {**SAFE_OPTIONS, "probesize": str(probe)}
            # A small buffer makes FFmpeg ask for a large packet by its exact size.
            return av.open(reader, "r", options=options, buffer_size=PAGE, metadata_errors="replace")

    def _find_origin(self) -> float:
        if self._container.start_time is not None:
            return self._container.start_time / av.time_base
        for packet in _demux(self._container, self._reader):
            return float(_timestamp(packet) * packet.time_base)
        raise MediaUnreadable("the file holds no frames")

    def _stated_duration(self) -> float:
        """0 if the file does not say."""
        duration = (self._container.duration or 0) / av.time_base
        if self._format != "matroska":
            return duration
        # Where a live recording states none, FFmpeg guesses one from the sound's bit rate alone.
        if not MATROSKA_DURATION.search(self.source.read(0, HEAD).partition(MATROSKA_CLUSTER)[0]):
            return 0.0
        # With a late clock, the header gives the time at which the file ends.
        return duration - self.origin if duration > self.origin else duration

    def _load_index(self) -> bool:
        if self._format in ("mpegts", "mpeg"):
            return False
        if self._format in ("matroska", "asf"):
            with _translated(self._reader):
                self._container.seek(self._ticks(1), stream=self.video)  # these load it at the first seek
        entries = self.video.index_entries
        last = entries[len(entries) - 1].pos if len(entries) else 0
        if last >= self.source.size:
            raise MediaUnreadable("the file is cut off before its end")
        if self._format == "matroska":
            # Without cues, the index holds only the keyframes that the demuxer has come across.
            return self.duration > 0 and last > self.source.size / 2
        if not last or (self._format != "mov" and last < self.source.size / 2):
            raise MediaUnreadable("the file has no index, and its format cannot be searched without one")
        return True

    def _map_bytes(self) -> ByteMap:
        first = (next_cluster(self.source, 0) or 0) if self._format == "matroska" else 0
        self._header_bytes = first
        byte_map = ByteMap(self._times_from, first, self.source.size)
        if byte_map.end < self.duration - MISSING_END_SECONDS:
            raise MediaUnreadable("the file is cut off before its end")
        self.duration = self.duration or byte_map.end
        return byte_map

    def _times_from(self, offset: int) -> Iterator[float]:
        return (self.time_of(packet) for packet in self._packets_from(offset) if packet.stream.type == "video")

    def _packets_from(self, offset: int) -> "Iterator[av.Packet[Any]]":
        if self._format != "matroska":
            with _translated(self._reader):
                self._container.seek(offset, unsupported_byte_offset=True)
            yield from _demux(self._container, self._reader)
        elif (cluster := next_cluster(self.source, offset)) is not None:
            # The demuxer would read all that lies before the cluster, so it is shown a file without that part.
            reader = Reader(self.source, skip=range(self._header_bytes, cluster))
            yield from _demux(self._open(reader), reader)

    def _ticks(self, time: float) -> int:
        assert self.video.time_base
        return math.floor((time + self.origin) / self.video.time_base + 1e-3)

    def _entries_around(self, time: float) -> tuple[IndexEntry, IndexEntry | None]:
        entries = self.video.index_entries
        entry = entries[max(0, entries.search_timestamp(self._ticks(time)))]
        following = entries.search_timestamp(entry.timestamp + 1, backward=False)
        return entry, entries[following] if following >= 0 else None


@contextmanager
def _translated(reader: Reader) -> Iterator[None]:
    """A failure to get bytes outranks whatever FFmpeg made of their absence."""
    try:
        yield
    except av.FFmpegError as error:
        reader.raise_failure()
        raise MediaUnreadable(f"not a video in a supported format ({error.strerror})") from None
    reader.raise_failure()


def _demux(container: InputContainer, reader: Reader, *streams: Stream) -> "Iterator[av.Packet[Any]]":
    with _translated(reader):
        for packet in container.demux(*streams):
            reader.raise_failure()
            if packet.size and (packet.pts is not None or packet.dts is not None):
                yield packet


def _timestamp(packet: "av.Packet[Any]") -> int:
    return packet.pts if packet.pts is not None else packet.dts or 0


def _main_video(container: InputContainer) -> av.VideoStream:
    """The largest moving picture. Cover art is a video stream too, and may be larger."""
    streams = [
        stream
        for stream in container.streams.video
        if stream.codec_context and not stream.disposition & Disposition.attached_pic
    ]
    if not streams:
        raise MediaUnreadable("the file has no video stream that can be decoded")
    video = max(streams, key=lambda stream: (stream.name not in STILL_CODECS, stream.width * stream.height))
    if not 0 < video.width * video.height <= MOST_PIXELS:
        raise MediaUnreadable("the frame size is unknown, or beyond the limit of 8192x4320")
    return video
