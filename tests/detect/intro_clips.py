"""Tiny episodes whose sound is composed freely: music, something like speech, and the one over the other."""

import zlib
from dataclasses import dataclass, field
from fractions import Fraction

import av
import numpy as np

from sidecar.demo.sound import music
from sidecar.detect.request import ScanRequest
from sidecar.detect.scan import scan
from sidecar.media.location import Location
from sidecar.model import ItemKind, SegmentType

RATE = 8000
FPS = 2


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


@dataclass(frozen=True)
class Track:
    pieces: list[Piece]
    metadata: dict = field(default_factory=dict)


def story(seconds, **more):
    return Piece(seconds, talk=True, **more)


def titles(seconds=30, tune=1, **more):
    return Piece(seconds, tune, picture=tune, **more)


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


def write(path, pieces, *, tracks=None, codec="flac", rate=RATE, layout="mono", gain=1.0, **timing):
    """`timing` may hold `tempo`, `keep_pitch`, `clock` (the first timestamp) and `seed`."""
    seed = timing.get("seed", zlib.crc32(path.name.encode()))
    tempo, clock = timing.get("tempo", Fraction(1)), timing.get("clock", 0)
    with av.open(str(path), "w") as output:
        video = output.add_stream("libx264", FPS * tempo, {"preset": "ultrafast", "g": str(2 * FPS)})
        video.width, video.height = 64, 36
        sounds = []
        for track in [Track(pieces)] if tracks is None else tracks:
            stream = output.add_stream(codec, rate, {"aac_coder": "fast"} if codec == "aac" else {})
            stream.layout = layout
            stream.metadata.update(track.metadata)
            sound = compose(track.pieces, seed) * np.float32(gain)
            if timing.get("keep_pitch"):
                sounds.append((stream, stretched(sound, float(tempo)), RATE))
            else:
                sounds.append((stream, sound, round(RATE * tempo)))

        packets = []
        for number, frame in enumerate(_frames(pieces, seed)):
            frame.pts = clock * FPS + number
            packets += video.encode(frame)
        packets += video.encode()
        for stream, sound, played_at in sounds:
            frame = av.AudioFrame.from_ndarray(sound[None], "fltp", "mono")
            frame.sample_rate, frame.time_base, frame.pts = played_at, Fraction(1, played_at), clock * played_at
            packets += stream.encode(frame) + stream.encode()
        output.mux(sorted(packets, key=lambda packet: (packet.dts or 0) * packet.time_base))
    return path


def _frames(pieces, seed):
    for number, piece in enumerate(pieces):
        for at in range(round(piece.skip * FPS), round((piece.skip + piece.seconds) * FPS)):
            if at % (4 * FPS) == 0 or at == round(piece.skip * FPS):
                key = [seed, number] if piece.picture is None else [piece.picture]
                shot = np.random.default_rng([*key, at // (4 * FPS)]).integers(30, 220, (6, 8), np.uint8)
                planes = np.vstack([shot.repeat(6, 0).repeat(8, 1), np.full((18, 64), 128, np.uint8)])
            yield av.VideoFrame.from_ndarray(planes, "yuv420p")


def scan_intro(path, *siblings, **more):
    locations = tuple(Location(str(sibling)) for sibling in siblings)
    wanted = frozenset({SegmentType.INTRO})
    return scan(ScanRequest(Location(str(path)), ItemKind.EPISODE, wanted, siblings=locations, **more))


def assert_covers(segments, start, end):
    """Within 2 s of both ends, and never more than a moment outside them."""
    [segment] = segments
    assert start - 0.5 <= segment.start <= start + 2
    assert end - 2 <= segment.end <= end + 0.5
