"""Encode parts into a real video file whose every boundary is known."""

import random
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import cast

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from sidecar.demo.parts import Part, Size, credits_roll, story, theme
from sidecar.demo.sound import music

# The quickest settings that keep lettering sharp, with keyframes only where the GOP puts them.
ENCODER_OPTIONS = {
    "libx264": {"preset": "ultrafast", "crf": "28"},
    "libx265": {"preset": "ultrafast", "x265-params": "log-level=none:scenecut=0"},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8"},
    "libsvtav1": {"preset": "12"},
    "aac": {"aac_coder": "fast"},
}


@dataclass(frozen=True)
class Encoding:
    """Codecs and containers go by their FFmpeg names."""

    container: str | None = None  # None follows the file's extension
    codec: str = "libx264"
    size: Size = (480, 270)
    fps: int | Fraction = 5
    gop_seconds: float = 2.0
    audio_codec: str | None = "aac"  # None leaves the audio stream out
    sample_rate: int = 16000  # AC-3 needs 32000 or more


@dataclass(frozen=True)
class Span:
    """Where a part landed, in seconds, on frame boundaries."""

    part: Part
    start: float
    end: float


@dataclass(frozen=True)
class Video:
    path: Path
    spans: tuple[Span, ...]

    @property
    def duration(self) -> float:
        return self.spans[-1].end

    def span(self, name: str) -> Span:
        """The first part of that name, which is the name of the function that made it."""
        return next(span for span in self.spans if span.part.name == name)


DEFAULT_ENCODING = Encoding()


def write_video(
    path: Path, parts: Sequence[Part], encoding: Encoding = DEFAULT_ENCODING, *, seed: int | None = None
) -> Video:
    """Encode `parts` in order. The seed, by default taken from the file's name, decides all but the tunes."""
    seed = zlib.crc32(path.name.encode()) if seed is None else seed
    video = Video(path, tuple(_lay_out(parts, encoding.fps)))
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", format=encoding.container) as output:
        picture = cast(av.VideoStream, output.add_stream(encoding.codec, encoding.fps, _options(encoding.codec)))
        picture.width, picture.height = encoding.size
        picture.pix_fmt = "yuv420p"
        picture.codec_context.gop_size = max(1, round(encoding.gop_seconds * encoding.fps))
        picture.codec_context.thread_count = 1
        sound = None
        if codec := encoding.audio_codec:
            sound = cast(av.AudioStream, output.add_stream(codec, encoding.sample_rate, _options(codec)))
            sound.layout = "mono"
        _write_chapters(output, video)

        seconds_of_sound = _sound(video, encoding.sample_rate, seed)
        for index, frame in enumerate(_frames(video, encoding, seed)):
            frame.pts = index
            output.mux(picture.encode(frame))
            # A second of sound with each second of picture keeps the two interleaved, as in a real file.
            if sound and index % encoding.fps < 1:
                output.mux(sound.encode(next(seconds_of_sound)))
        output.mux(picture.encode())
        if sound:
            for rest in (*seconds_of_sound, None):
                output.mux(sound.encode(rest))
    return video


def write_episode(
    path: Path,
    encoding: Encoding = DEFAULT_ENCODING,
    *,
    tune: int = 1,
    cold_open: float = 12,
    story_seconds: float = 90,
    scene_after: float = 0,
    seed: int | None = None,
) -> Video:
    """An ordinary episode: cold open, 20 s `theme`, story, 25 s `credits_roll` and perhaps a scene after it."""
    parts = [story(cold_open), theme(20, tune), story(story_seconds), credits_roll(25), story(scene_after)]
    return write_video(path, [part for part in parts if part.seconds], encoding, seed=seed)


def _options(codec: str) -> dict[str, str]:
    return dict(ENCODER_OPTIONS.get(codec, {}))


def _lay_out(parts: Sequence[Part], fps: int | Fraction) -> Iterator[Span]:
    start = 0
    for part in parts:
        end = start + round(part.seconds * fps)
        yield Span(part, float(start / fps), float(end / fps))
        start = end


def _part_seed(part: Part, index: int, seed: int) -> tuple[int, ...]:
    return (1, seed, index) if part.tune is None else (2, part.tune)


def _frames(video: Video, encoding: Encoding, seed: int) -> Iterator[av.VideoFrame]:
    reformatter = VideoReformatter()  # shared, because setting one up costs more than a conversion
    for index, span in enumerate(video.spans):
        paint = span.part.painter(encoding.size, random.Random(str(_part_seed(span.part, index, seed))))
        for number in range(round((span.end - span.start) * encoding.fps)):
            pixels = np.asarray(paint(float(number / encoding.fps)))
            yield reformatter.reformat(av.VideoFrame.from_numpy_buffer(pixels, "rgb24"), format="yuv420p")


def _sound(video: Video, rate: int, seed: int) -> Iterator[av.AudioFrame]:
    """The whole soundtrack, a second at a time."""
    samples = np.concatenate(
        [
            music(_part_seed(span.part, index, seed), round(span.end * rate) - round(span.start * rate), rate)
            for index, span in enumerate(video.spans)
        ]
    )
    for start in range(0, len(samples), rate):
        frame = av.AudioFrame.from_ndarray(samples[None, start : start + rate], "fltp", "mono")
        frame.sample_rate, frame.pts, frame.time_base = rate, start, Fraction(1, rate)
        yield frame


def _write_chapters(output: av.container.OutputContainer, video: Video) -> None:
    """A chapter runs from a part that has a title up to the next such part."""
    titled = [(round(span.start * 1000), span.part.chapter) for span in video.spans if span.part.chapter is not None]
    ends = [start for start, _ in titled[1:]] + [round(video.duration * 1000)]
    output.set_chapters(
        [
            {"id": number, "start": start, "end": end, "time_base": Fraction(1, 1000), "metadata": {"title": title}}
            for number, ((start, title), end) in enumerate(zip(titled, ends, strict=False), 1)
        ]
    )
