"""The subtitle files beside a video. One that is missing, too large or broken is passed over."""

import html
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

import av
import chardet

from sidecar.media.errors import MediaUnavailable
from sidecar.media.location import Location
from sidecar.media.source import Source
from sidecar.media.subtitle_names import best_first
from sidecar.media.subtitles import Subtitle, readable_lines
from sidecar.media.transport import is_url

MOST_BYTES = 4_000_000  # an episode's lines take about 50 kB; only fonts and animated signs take more


class SubtitleFile:
    is_forced = is_pictures = False

    def __init__(self, data: bytes) -> None:
        """Raises ValueError if the bytes are not subtitles."""
        encoding = chardet.detect(data, max_bytes=MOST_BYTES, prefer_superset=True)["encoding"]
        text = data.decode(encoding or "utf-8", "replace").replace("\0", "")
        text = "\n".join(text.lstrip("\ufeff").strip().splitlines()) + "\n"
        kind = (
            "webvtt" if text.startswith("WEBVTT") else "ass" if re.search("^Dialogue:", text, re.MULTILINE) else "srt"
        )
        try:
            with av.open(io.BytesIO(text.encode()), "r", kind) as file:
                packets = [packet for packet in file.demux() if packet.size and packet.pts is not None]
                times = [
                    (float((one.pts or 0) * one.time_base), float((one.duration or 0) * one.time_base))
                    for one in packets
                ]
        except av.FFmpegError as error:
            raise ValueError("not a subtitle file") from error
        self._texts = [html.unescape(bytes(packet).decode(errors="replace")) for packet in packets]
        self.lines = readable_lines((*timed, number) for number, timed in enumerate(times))

    def text(self, line: Subtitle) -> str:
        """With its markup, and for ASS its style, as a track inside a video has it."""
        return self._texts[line.offset or 0]


def subtitle_files(source: Source) -> Iterator[SubtitleFile]:
    """Best first. Each is read only when it is asked for, and the video is not opened."""
    location = source.location
    for target in location.subtitle_urls if is_url(location.target) else _beside(location):
        try:
            file = SubtitleFile(source.read_companion(target, MOST_BYTES))
        except (MediaUnavailable, ValueError):
            continue
        yield file


def _beside(location: Location) -> list[str]:
    video = Path(location.target)
    with suppress(OSError):
        own = (path for path in video.parent.iterdir() if path.name.casefold().startswith(f"{video.stem.casefold()}."))
        allowed = (path for path in own if not any(fnmatchcase(path.name, name) for name in location.excluded_names))
        return best_first(location.target, map(str, allowed))
    return []
