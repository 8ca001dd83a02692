"""A video file opened for demuxing. All times are seconds from the start of playback."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import av
from av.container import InputContainer
from av.index import IndexEntry
from av.stream import Stream

from sidecar.media.damage import SHORTEST_DAMAGE, Damage, Packet
from sidecar.media.demuxer import demux, main_video, open_container, timestamp_of, translated
from sidecar.media.errors import MediaUnreadable
from sidecar.media.fragments import Fragments, Keyframe
from sidecar.media.matroska import ATTACHMENTS, CUES, LARGEST_ELEMENT, MAGIC, Matroska, PaddedReader
from sidecar.media.reader import FIRST_WINDOW, Reader
from sidecar.media.source import PAGE, Source
from sidecar.media.unindexed import ByteMap, next_cluster

LONGEST_SECONDS = 12 * 3600
UNINDEXED_READ_SECONDS = 2.0  # about what a read gets through, as it starts early
INTO_FRAGMENT_SECONDS = 0.4  # past the difference between decoding and display times
FRAGMENTS_CHECKED = 3
DAMAGE_CHECK_SECONDS = 10.0  # between two keyframes that are checked; each check may cost a request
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
        self.damage = Damage(source, has_clusters=self.matroska is not None)
        self._fragments = Fragments(source) if source.read(4, 4) == b"ftyp" else None
        self._fragment_starts: list[Keyframe] = []
        self._reader = self._new_reader()
        self._container = self._open(self._reader)
        self._format = self._container.format.name.split(",")[0]
        self.video = main_video(self._container)
        self.audio = self._container.streams.audio
        self.subtitles = self._container.streams.subtitles
        # PyAV makes a new Fraction each time that it is asked, which is slow for every packet.
        self._time_bases = {one.index: (one.time_base or 0).as_integer_ratio() for one in self._container.streams}
        self.origin = self._find_origin()
        self.duration: float = self._stated_duration()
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
    def clock_restarts(self) -> bool:
        """If so, timestamps do not say when a viewer sees a frame. It may only come to light while reading."""
        return self._byte_map is not None and self._byte_map.clock_restarts

    @property
    def aspect(self) -> float:
        """Width over height before any rotation. DVDs and broadcasts store pixels that are not square."""
        stretch = float(self.video.sample_aspect_ratio or 1)
        return min(max(stretch * self.video.width / self.video.height, 0.25), 4.0)

    def chapters(self) -> list[Chapter]:
        if self.source.location.hides_chapters:
            return []
        if self.matroska:
            return [
                Chapter(title, start - self.origin, min(end - self.origin, self.duration))
                for title, start, end in self.matroska.chapters()
            ]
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
        numerator, denominator = self._time_bases[stream.index]
        return timestamp * numerator / denominator - self.origin

    def time_of(self, packet: Packet) -> float:
        return self.seconds(packet.stream, timestamp_of(packet))

    def index_span(self, time: float) -> tuple[float, float]:
        """When the indexed keyframe at or before `time` comes, and when the next one does. Reads nothing."""
        entry, following = self._entries_around(time)
        end = self.seconds(self.video, following.timestamp) if following else self.duration
        return self.seconds(self.video, entry.timestamp), end

    def packets(self, stream: Stream, start: float, expected_bytes: int = 0) -> Iterator[Packet]:
        """A stream's packets from `start` or a little earlier: with an index, from the keyframe before it.

        A caller that knows about how much of the file it will get through saves requests by saying so.
        There are no packets if that keyframe is damaged.
        """
        self.seeks += 1
        if self._byte_map:
            offset = self._byte_map.offset_before(start)
            self.source.prefetch(offset, expected_bytes or self._byte_map.bytes_for(UNINDEXED_READ_SECONDS))
            return _only(stream, self.damage.watch(self._packets_from(offset), self.time_of))
        entry, following = self._entries_around(start)
        reads_keyframe = self.matroska or stream.index == self.video.index
        self.source.prefetch(entry.pos, expected_bytes or (FIRST_WINDOW + PAGE if reads_keyframe else 0))
        if reads_keyframe and not self._check_keyframe(start):
            return iter(())
        # MP4 lists decoding times but seeks by display times, so aim well between two keyframes.
        target = (entry.timestamp + following.timestamp) // 2 if following else self._ticks(self.duration)
        if self._fragment_starts:  # a fragment may hold further keyframes
            target = min(target, self._ticks(self.seconds(self.video, entry.timestamp) + INTO_FRAGMENT_SECONDS))
        with translated(self._reader):
            # MP4 and AVI index every packet, and their demuxers then step over the other streams' bytes.
            for other in self._container.streams:
                wanted = other.index == stream.index or self._format == "matroska"
                other.discard = av.stream.Discard.default if wanted else av.stream.Discard.all
            # The first seek into a fragment loads its index, and then loses its place in that.
            for _ in range(2 if self._fragment_starts else 1):
                self._container.seek(max(target, entry.timestamp), stream=self.video)
        if self.matroska:
            packets, keyframe = demux(self._container, self._reader), self.seconds(self.video, entry.timestamp)
            return _only(stream, self.damage.watch(packets, self.time_of, keyframe, entry.pos))
        return demux(self._container, self._reader, stream)

    def look_for_damage(self, start: float, end: float) -> None:
        """Checks a few keyframes between two times, and all of them if there is damage. Needs an index."""
        times, time = [], start
        while self.indexed and (time := max(self.index_span(time)[1], time + SHORTEST_DAMAGE)) < end:
            times.append(time)
        checked = start
        for time in times:
            if time - checked >= DAMAGE_CHECK_SECONDS or self.source.cached(self._entries_around(time)[0].pos, 1):
                self._check_keyframe(checked := time)
        if any(first < end and start < last for first, last in self.damage.spans):
            for time in times:
                self._check_keyframe(time)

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

    def _check_keyframe(self, time: float) -> bool:
        """Whether the keyframe at or before `time` is there. If not, the damage may reach the keyframes beside it."""
        if not self.damage.is_at(self._entries_around(time)[0].pos):
            return True
        start, end = self.index_span(time)
        self.damage.add(self.index_span(start - SHORTEST_DAMAGE)[0], end)
        return False

    def _new_reader(self, skipped_clusters: range = range(0)) -> Reader:
        if not self.matroska:
            return Reader(self.source)
        # FFmpeg would read every attached font as it opens the file.
        return PaddedReader(self.source, self.matroska.extent(ATTACHMENTS), skipped_clusters)

    def _open(self, reader: Reader) -> InputContainer:
        # Told nothing, FFmpeg would visit every fragment rather than use a list at the end of the file.
        options = {"use_mfra_for": "pts"} if self._fragments and self._fragments.listed_at_end else {}
        return open_container(reader, self.source.read(0, 8), options)

    def _find_origin(self) -> float:
        if self._container.start_time is not None:
            return self._container.start_time / av.time_base
        for packet in demux(self._container, self._reader):
            return float(timestamp_of(packet) * packet.time_base)
        raise MediaUnreadable("the file holds no frames")

    def _stated_duration(self) -> float:
        """0 if the file does not say."""
        duration = (self._container.duration or 0) / av.time_base
        if not self.matroska:
            return duration
        # Where a live recording states none, FFmpeg guesses one from the sound's bit rate alone.
        if not self.matroska.states_duration:
            return 0.0
        # With a late clock, the header gives the time at which the file ends.
        return duration - self.origin if duration > self.origin else duration

    def _load_index(self) -> bool:
        if self._format in ("mpegts", "mpeg"):
            return False
        if self._fragments and self._load_fragments(self._fragments):
            return True
        if self.matroska and len(cues := self.matroska.extent(CUES)) <= LARGEST_ELEMENT:
            self.source.prefetch(cues.start, len(cues))
        if self._format in ("matroska", "asf"):
            with translated(self._reader):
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

    def _load_fragments(self, fragments: Fragments) -> bool:
        assert self.video.time_base
        self._fragment_starts = starts = fragments.keyframes(self.video.id, self.video.time_base)
        if not starts:
            return False
        if starts[-1].pos >= self.source.size:
            raise MediaUnreadable("the file is cut off before its end")
        if not all(map(self._starts_on_keyframe, starts[-FRAGMENTS_CHECKED:])):
            for start in starts:  # only the fragments themselves say where their keyframes are
                self._starts_on_keyframe(start)
            self._fragment_starts = []
        if fragments.listed_at_end:  # that list does not give the length
            self.duration = self.seconds(self.video, starts[-1].timestamp) + INTO_FRAGMENT_SECONDS
            last = self.packets(self.video, self.duration)
            ends = (self.seconds(self.video, timestamp_of(packet) + (packet.duration or 0)) for packet in last)
            self.duration = max(ends, default=0.0)
        return True

    def _starts_on_keyframe(self, fragment: Keyframe) -> bool:
        """Also makes FFmpeg add that fragment to its index."""
        start = self.seconds(self.video, fragment.timestamp)
        inside, entries = self._ticks(start + INTO_FRAGMENT_SECONDS), self.video.index_entries
        with translated(self._reader):
            self._container.seek(inside, stream=self.video, any_frame=True)
        return entries[max(0, entries.search_timestamp(inside))].pos >= fragment.pos

    def _map_bytes(self) -> ByteMap:
        first = (next_cluster(self.source, 0) or 0) if self._format == "matroska" else 0
        self._header_bytes = first
        byte_map = ByteMap(self._times_from, first, self.source.size)
        if self._format != "matroska":  # Matroska files are not made by joining recordings end to end
            byte_map.check_clock()
        if byte_map.end < self.duration - MISSING_END_SECONDS and not byte_map.clock_restarts:
            raise MediaUnreadable("the file is cut off before its end")
        self.duration = self.duration or byte_map.end
        return byte_map

    def _times_from(self, offset: int) -> Iterator[float]:
        return (self.time_of(packet) for packet in self._packets_from(offset) if packet.stream.type == "video")

    def _packets_from(self, offset: int) -> Iterator[Packet]:
        if self._format != "matroska":
            with translated(self._reader):
                self._container.seek(offset, unsupported_byte_offset=True)
            yield from demux(self._container, self._reader)
        elif (cluster := next_cluster(self.source, offset)) is not None:
            # The demuxer would read all that lies before the cluster, so that part is shown to it as padding.
            reader = self._new_reader(range(self._header_bytes, cluster))
            yield from demux(self._open(reader), reader)

    def _ticks(self, time: float) -> int:
        assert self.video.time_base
        return math.floor((time + self.origin) / self.video.time_base + 1e-3)

    def _entries_around(self, time: float) -> tuple[IndexEntry | Keyframe, IndexEntry | Keyframe | None]:
        if starts := self._fragment_starts:
            after = max(1, bisect_right(starts, self._ticks(time), key=lambda start: start.timestamp))
            return starts[after - 1], starts[after] if after < len(starts) else None
        entries = self.video.index_entries
        entry = entries[max(0, entries.search_timestamp(self._ticks(time)))]
        following = entries.search_timestamp(entry.timestamp + 1, backward=False)
        return entry, entries[following] if following >= 0 else None


def _only(stream: Stream, packets: Iterator[Packet]) -> Iterator[Packet]:
    return (packet for packet in packets if packet.stream.index == stream.index)
