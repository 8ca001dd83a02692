"""One embedded subtitle track: the times of its lines from the index, and single lines by their own few bytes."""

import re
from dataclasses import dataclass

from av.stream import Disposition, Stream

from sidecar.media.container import Media

PICTURE_CODECS = {"pgssub", "dvdsub", "dvbsub", "xsub"}
PARTIAL_TITLE = re.compile(r"forc|forz|sign|song|lyric|karaoke|foreign", re.IGNORECASE)
FULL_TITLE = re.compile(r"full|dialog", re.IGNORECASE)
ASIDE_TITLE = re.compile(r"comment|komment|comentari|trivia", re.IGNORECASE)
USUAL_SECONDS = 3.0  # for a line whose end the index does not give
LONGEST_SECONDS = 10.0  # what stays up longer was said by then
MOST_BYTES = 1024  # of one line
EMPTY_MP4_BYTES, EMPTY_PICTURE_BYTES = 2, 64  # what only clears the screen


@dataclass(frozen=True)
class Subtitle:
    start: float
    end: float
    offset: int | None  # where it lies in the file, if the index says


class SubtitleTrack:
    def __init__(self, media: Media, stream: Stream) -> None:
        self.is_forced = _is_forced(stream)
        self._media = media
        self._codec = _codec(stream)
        self._number = 0
        self.lines = sorted(self._from_cues(stream) or self._from_entries(stream), key=lambda line: line.start)

    @classmethod
    def of(cls, media: Media) -> "SubtitleTrack | None":
        """The track that tells most about the dialogue: a full one, and text rather than pictures."""
        streams = [
            stream
            for stream in (media.subtitles if media.indexed else ())
            if len(stream.index_entries)
            and not (stream.disposition & Disposition.comment or ASIDE_TITLE.search(_title(stream)))
        ]
        most = max((len(stream.index_entries) for stream in streams), default=0)

        def fitness(stream: Stream) -> tuple[bool, bool, bool, int]:
            lines = len(stream.index_entries)
            # Pictures take two entries a line, and a forced track is not always flagged.
            return not _is_forced(stream), lines > most / 4, _codec(stream) not in PICTURE_CODECS, lines

        return cls(media, max(streams, key=fitness)) if streams else None

    def text(self, line: Subtitle) -> str | None:
        """With its markup. None if the line is a picture, or cannot be had cheaply."""
        if line.offset is None:
            return None
        if not (matroska := self._media.matroska):
            data = self._media.source.read(line.offset, MOST_BYTES)
            return (
                data[2 : 2 + int.from_bytes(data[:2])].decode(errors="replace") if self._codec == "mov_text" else None
            )
        if (block := matroska.block(self._number, line.offset, MOST_BYTES)) is None:
            return None
        if self._codec in PICTURE_CODECS:
            return "" if len(block) <= EMPTY_PICTURE_BYTES else None
        return block.decode(errors="replace")

    def _from_cues(self, stream: Stream) -> list[Subtitle]:
        matroska = self._media.matroska
        if not matroska or len(numbers := matroska.subtitle_tracks()) != len(self._media.subtitles):
            return []
        self._number = numbers[[other.index for other in self._media.subtitles].index(stream.index)]
        return [
            self._line(stream, cue.time, cue.time + cue.duration if cue.duration else None, cue.offset)
            for cue in matroska.cues(self._number)
        ]

    def _from_entries(self, stream: Stream) -> list[Subtitle]:
        """MP4 lists a line's end as an empty line."""
        entries = [(entry.timestamp, entry.pos, entry.size) for entry in stream.index_entries]
        return [
            self._line(stream, time, following[0] if size and following else None, offset if size else None)
            for (time, offset, size), following in zip(entries, [*entries[1:], None], strict=True)
            if not 0 < size <= EMPTY_MP4_BYTES
        ]

    def _line(self, stream: Stream, start: int, end: int | None, offset: int | None) -> Subtitle:
        shown = self._media.seconds(stream, start)
        gone = shown + USUAL_SECONDS if end is None else self._media.seconds(stream, end)
        return Subtitle(shown, min(gone, shown + LONGEST_SECONDS), offset)


def _codec(stream: Stream) -> str:
    return stream.codec_context.name if stream.codec_context else ""


def _title(stream: Stream) -> str:
    return stream.metadata.get("title") or stream.metadata.get("name") or ""


def _is_forced(stream: Stream) -> bool:
    title = _title(stream)
    return bool(
        stream.disposition & Disposition.forced or (PARTIAL_TITLE.search(title) and not FULL_TITLE.search(title))
    )
