"""A theme as the detector knows it, and the bytes in which it is stored."""

import hashlib
import struct
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from sidecar.detect.arrays import pack_arrays, timed_arrays, timed_bytes, unpack_arrays
from sidecar.detect.index.rhythm import NO_RHYTHM, Rhythm
from sidecar.detect.picture.thumbnails import HEIGHT, WIDTH, Pixels, is_plain
from sidecar.detect.sound.fingerprint import BANDS, FRAME_SECONDS, WINDOW, Levels
from sidecar.detect.spans import Span
from sidecar.model import SegmentType, Theme

HEADER = struct.Struct("B3s")  # format, language
FORMAT = 4  # 1 has only sound, 2 no cards, and up to 3 two episodes' shared scene could become a theme
STORED_STEP_DB = 1.5
FEWEST_FRAMES = 3 * WINDOW


@dataclass(frozen=True, eq=False)
class KnownTheme:
    """Times count from the start of the music."""

    levels: Levels
    language: str = ""  # of the audio track that it came from
    pictures: dict[float, Pixels] = field(default_factory=dict)  # in order; none if they are new each week
    rhythm: Rhythm = field(default_factory=lambda: NO_RHYTHM)
    heard: dict[str, Span] = field(default_factory=dict)  # by content hash: where it is in the files that taught it
    taught: bool = False  # by an admin
    name: str = ""  # once stored: a digest of its bytes
    outdated: bool = False  # learnt under an earlier release's rules, so it may hold story
    cards: dict[float, bytes] = field(default_factory=dict)  # close-ups of the cards at its ends

    @property
    def seconds(self) -> float:
        return len(self.levels) * FRAME_SECONDS

    def heard_in(self, content_hash: str, span: Span) -> "KnownTheme":
        return replace(self, heard=self.heard | {content_hash: span})

    def pack(self) -> bytes:
        steps = np.round(np.maximum(self.levels, -120) / STORED_STEP_DB).astype(np.int8)
        return HEADER.pack(FORMAT, self.language.encode("ascii", "ignore")) + pack_arrays(
            {
                "changes": np.diff(steps, axis=0, prepend=np.int8(0)),
                "times": np.array(list(self.pictures)),
                "pictures": np.array(list(self.pictures.values()), np.uint8),
                "rhythm": self.rhythm,
                "hashes": np.array(list(self.heard), str),
                "spans": np.array(list(self.heard.values())),
                "taught": np.array(self.taught),
                **timed_arrays("card", self.cards),
            }
        )

    @classmethod
    def unpack(cls, stored: bytes) -> "KnownTheme | None":
        """None if it is damaged or in a later release's format. The theme is then learnt again."""
        try:
            version, code = HEADER.unpack_from(stored)
            body, language = stored[HEADER.size :], code.rstrip(b"\0").decode("ascii", "ignore")
            name = hashlib.sha256(stored).hexdigest()[:8]
            if version == 1:
                return cls(_levels(zlib.decompress(body)), language, name=name, outdated=True)
            if not 1 < version <= FORMAT:
                return None
            arrays = unpack_arrays(body)
            pictures, taught = arrays["pictures"].reshape(-1, HEIGHT, WIDTH), bool(arrays["taught"])
            ends_on_a_card = any(map(is_plain, [*pictures[:1], *pictures[-1:]]))
            is_proven = len(pictures) and len(arrays["hashes"]) >= 3 and not (version == 2 and ends_on_a_card)
            return cls(
                _levels(arrays["changes"].tobytes()),
                language,
                dict(zip(arrays["times"].tolist(), pictures, strict=True)),
                arrays["rhythm"],
                dict(zip(arrays["hashes"].tolist(), map(Span._make, arrays["spans"].tolist()), strict=True)),
                taught,
                name,
                outdated=not (version == FORMAT or taught or is_proven),
                cards=timed_bytes("card", arrays),
            )
        except (struct.error, zlib.error, KeyError, ValueError):
            return None


def known_themes(themes: Iterable[Theme], kind: SegmentType) -> list[KnownTheme]:
    return [known for theme in themes if theme.type is kind and (known := KnownTheme.unpack(theme.fingerprint))]


def _levels(changes: bytes) -> Levels:
    steps = np.frombuffer(changes, np.int8).reshape(-1, BANDS).cumsum(axis=0, dtype=np.int8)
    if len(steps) < FEWEST_FRAMES:
        raise ValueError("too short for a theme")
    return steps.astype(np.float32) * STORED_STEP_DB
