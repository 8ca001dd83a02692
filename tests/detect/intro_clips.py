"""Tiny episodes whose sound is composed freely: music, something like speech, and the one over the other."""

import zlib
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from sidecar.demo.sound import music
from sidecar.detect.learning import learn
from sidecar.detect.request import LearnRequest, ScanRequest
from sidecar.detect.scan import scan
from sidecar.media.location import Location
from sidecar.model import ItemKind, SegmentType
from tests import clips

INTRO = SegmentType.INTRO
RATE = 8000
FPS = 2
LETTERED_SCALE = 8
QUICKEST = {
    "aac": {"aac_coder": "fast"},
    "flac": {"compression_level": "0", "frame_size": "1024"},
    "libopus": {"compression_level": "0"},
}


@dataclass(frozen=True)
class Piece:
    """`words` and `picture` are seeds that episodes can share. Left out, they are the episode's own."""

    seconds: float
    tune: int | None = None
    skip: float = 0  # seconds into the tune
    loop: float = 0  # the tune starts again after this long
    talk: bool = False
    words: int | None = None
    picture: int | None = None
    name: bool = False  # a series' name in large letters, which even the smallest file can show
    card: bool = False  # its pictures are a few marks on black
    lettering: str = ""  # over its pictures, or alone on a card. A file that has any is large enough to be read
    chapter: str = ""
    lines: str = ""  # the text of its subtitles, in a file that has them. Talk has its own


@dataclass(frozen=True)
class Track:
    pieces: list[Piece]
    metadata: dict = field(default_factory=dict)


def story(seconds, **more):
    return Piece(seconds, talk=True, **more)


def titles(seconds=30, tune=1, **more):
    return Piece(seconds, tune, picture=tune, **({"name": "lettering" not in more} | more))


STORY_AFTER = (story(5), Piece(55))  # silence is the quickest to make and to search


def speech(seed, count):
    """Syllables that glide in pitch, each with its own vowel, and pauses."""
    rng = np.random.default_rng(seed)
    sound, start = np.zeros(count, np.float32), 0
    while start < count:
        syllable = sound[start : start + int(rng.uniform(0.1, 0.22) * RATE)]
        pitch = np.linspace(*rng.uniform(100, 220, 2), len(syllable))
        harmonics = np.arange(1, 17)[:, None]
        vowel = sum(np.exp(-(((harmonics * pitch[0] - peak) / 250) ** 2)) for peak in rng.uniform(300, 2500, 2))
        waves = np.sin((harmonics * 2 * np.pi * np.cumsum(pitch) / RATE).astype(np.float32))
        syllable += 0.15 * np.hanning(len(syllable)) * (vowel * waves).sum(axis=0)
        start += len(syllable) + int(rng.choice([0.02, 0.05, 0.3]) * RATE)
    return sound


def compose(pieces, seed):
    parts = []
    for number, piece in enumerate(pieces):
        count, skip = round(piece.seconds * RATE), round(piece.skip * RATE)
        part = np.random.default_rng([seed, number]).normal(0, 0.001, count).astype(np.float32)
        if piece.tune is not None:
            tune = music([piece.tune], round(piece.loop * RATE) or skip + count, RATE)[skip:]
            part += np.resize(tune, count) * (0.4 if piece.talk else 1)
        if piece.talk:
            part += speech([seed, number] if piece.words is None else piece.words, count)
        parts.append(part)
    return np.concatenate(parts)


def stretched(sound, tempo):
    """Faster at the same pitch: short grains, each placed where it continues the last one best."""
    size, reach = 400, 60
    out, taper, previous = np.zeros(int(len(sound) / tempo), np.float32), np.hanning(size + 1)[:-1], 0
    for at in range(size, len(out) - 2 * size, size // 2):
        near = round(at * tempo) - reach
        fit = np.correlate(sound[near : near + size + 2 * reach], sound[previous + size // 2 :][:size])
        previous = near + fit.argmax()
        out[at : at + size] += taper * sound[previous : previous + size]
    return out


def episode(name, pieces, **options):
    """The path of a clip that is made once. The name decides its own words and pictures."""
    return clips.made_once((_source(), name, pieces, options), lambda folder: _write(folder / name, pieces, **options))


def series(*openings, after=STORY_AFTER, **options):
    """An episode for each list of pieces, with story after them."""
    return [episode(f"e{n}.mkv", [*pieces, *after], **options) for n, pieces in enumerate(openings)]


def undecodable():
    """An episode whose sound is all damaged."""

    def make(folder):
        path = episode("ac3.mkv", [story(8), titles(40), story(60)], codec="ac3", rate=32000)
        (folder / path.name).write_bytes(path.read_bytes().replace(b"\x0b\x77", b"\x0b\x00"))  # the sync word
        return folder / path.name

    return clips.made_once((_source(), "undecodable"), make)


@cache
def _source():
    return Path(__file__).read_bytes()


def _write(path, pieces, *, tracks=None, codec="flac", rate=RATE, layout="mono", gain=1.0, subtitled=False, **timing):
    """`timing` may hold `tempo`, `keep_pitch`, `clock` (the first timestamp) and `seed`."""
    seed = timing.get("seed", zlib.crc32(path.name.encode()))
    tempo, clock = timing.get("tempo", Fraction(1)), timing.get("clock", 0)
    starts = np.cumsum([0, *(piece.seconds for piece in pieces)]).tolist()
    with av.open(str(path), "w") as output:
        video = output.add_stream("libx264", FPS * tempo, {"preset": "ultrafast", "g": str(2 * FPS), "threads": "1"})
        scale = LETTERED_SCALE if any(piece.lettering for piece in pieces) else 1
        video.width, video.height = 64 * scale, 36 * scale
        sounds = []
        for track in [Track(pieces)] if tracks is None else tracks:
            stream = output.add_stream(codec, rate, QUICKEST.get(codec, {}).copy())
            stream.layout = layout
            stream.metadata.update(track.metadata)
            sound = compose(track.pieces, seed) * np.float32(gain)
            if timing.get("keep_pitch"):
                sounds.append((stream, stretched(sound, float(tempo)), RATE))
            else:
                sounds.append((stream, sound, round(RATE * tempo)))
        packets = list(_subtitles(output.add_mux_stream("subrip"), pieces, starts)) if subtitled else []
        output.set_chapters(_chapters(pieces, starts))

        for number, frame in enumerate(_frames(pieces, seed, scale)):
            frame.pts = clock * FPS + number
            packets += video.encode(frame)
        packets += video.encode()
        for stream, sound, played_at in sounds:
            frame = av.AudioFrame.from_ndarray(sound[None], "fltp", "mono")
            frame.sample_rate, frame.time_base, frame.pts = played_at, Fraction(1, played_at), clock * played_at
            packets += stream.encode(frame) + stream.encode()
        output.mux(sorted(packets, key=lambda packet: (packet.dts or 0) * float(packet.time_base)))
    return path


def _chapters(pieces, starts):
    named = [
        (piece.chapter, round(start * 1000)) for piece, start in zip(pieces, starts, strict=False) if piece.chapter
    ]
    ends = [start for _, start in named[1:]] + [round(starts[-1] * 1000)]
    return [
        {"id": number, "start": start, "end": end, "time_base": Fraction(1, 1000), "metadata": {"title": title}}
        for number, ((title, start), end) in enumerate(zip(named, ends, strict=False), 1)
    ]


def _subtitles(stream, pieces, starts):
    for piece, start in zip(pieces, starts, strict=False):
        text = piece.lines or "We should go home." * piece.talk
        for at in np.arange(start, start + piece.seconds - 1.9, 2) if text else ():
            packet = av.Packet(text.encode())
            packet.stream, packet.time_base, packet.duration = stream, Fraction(1, 1000), 1800
            packet.pts = packet.dts = round(at * 1000)
            yield packet


def _frames(pieces, seed, scale):
    for number, piece in enumerate(pieces):
        for at in range(round(piece.skip * FPS), round((piece.skip + piece.seconds) * FPS)):
            if at % (4 * FPS) == 0 or at == round(piece.skip * FPS):
                key = [seed, number] if piece.picture is None else [piece.picture]
                rng = np.random.default_rng([*key, at // (4 * FPS)])
                shot = rng.integers(30, 220, (6, 8), np.uint8).repeat(6, 0).repeat(8, 1)
                if piece.card:
                    shot[:] = 16
                    shot[15:21, 16:48] = 16 if piece.lettering else rng.integers(90, 200, (6, 32))
                image = Image.fromarray(shot).resize((64 * scale, 36 * scale), Image.Resampling.BILINEAR)
                if piece.name and at // (4 * FPS) % 2 == 0:
                    draw = ImageDraw.Draw(image)
                    draw.rectangle([side * scale for side in (12, 12, 52, 24)], 16)
                    draw.text((32 * scale, 18 * scale), "TIDES", 235, ImageFont.load_default(11 * scale), "mm")
                if piece.lettering:
                    face, middle = (
                        ImageFont.load_default(2 * scale if piece.card else 4 * scale),
                        (32 * scale, 18 * scale),
                    )
                    ImageDraw.Draw(image).text(middle, piece.lettering, 235, face, "mm", stroke_width=1, stroke_fill=16)
                planes = np.vstack([image, np.full((18 * scale, 64 * scale), 128, np.uint8)])
            yield av.VideoFrame.from_ndarray(planes, "yuv420p")


def scan_intro(path, themes=(), **more):
    return scan(ScanRequest(Location(str(path)), ItemKind.EPISODE, frozenset({INTRO}), themes=themes, **more))


def learn_from(path, *siblings, kind=INTRO, meter=None, **more):
    locations = tuple(Location(str(sibling)) for sibling in siblings)
    return learn(LearnRequest(Location(str(path)), kind, siblings=locations, **more), meter)


def intro_after_learning(path, *siblings):
    return scan_intro(path, learn_from(path, *siblings).themes).segments


@cache
def usual_themes():
    """A 40 s theme, learnt from two episodes."""
    both = [[story(cold_open), titles(40), story(60)] for cold_open in (5, 16)]
    tracks = [[Track(pieces, {"language": "eng"})] for pieces in both]
    return learn_from(*(episode(f"teacher{n}.mkv", both[n], tracks=tracks[n]) for n in (0, 1))).themes


def assert_covers(segments, start, end):
    """Within 2 s of both ends, and never more than a moment outside them."""
    [segment] = segments
    assert type(segment.start) is type(segment.end) is float  # NumPy's own would be loaded into the daemon
    assert start - 0.5 <= segment.start <= start + 2
    assert end - 2 <= segment.end <= end + 0.5
