"""What a season's recaps or previews have in common. It is stored as a theme of that type."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from sidecar.detect.arrays import Arrays, pack_arrays, unpack_arrays
from sidecar.detect.recaps.music import Signs
from sidecar.model import SegmentType, Theme

FORMAT = b"P1"
MOST_PATTERNS = 4  # the newest; each may cost a read


@dataclass(frozen=True, eq=False)
class Pattern:
    inner: bool  # a recap comes after the titles, or a preview before the credits
    lead: float  # seconds from the file's start or the titles to a recap, or from a preview to the end or the credits
    music: Signs = field(default_factory=lambda: np.zeros(0, np.float32))  # from its start, while it is shared
    closing_sting: Signs = field(default_factory=lambda: np.zeros(0, np.float32))
    words: str = ""  # the letters of the line or card that opens it, in whatever language
    has_card: bool = False
    runs_on: bool = False  # its length varies, and it lasts until the titles, the credits or the end

    def theme(self, kind: SegmentType) -> Theme:
        arrays = {name: np.asarray(value) for name, value in vars(self).items()}
        arrays |= {name: arrays[name].astype(np.int8) for name in ("music", "closing_sting")}
        return Theme(kind, FORMAT + pack_arrays(arrays))


def known_patterns(themes: Iterable[Theme], kind: SegmentType) -> list[Pattern]:
    """Newest first. One that is damaged or in a later release's format is left out, and so learnt again."""
    stored = (theme.fingerprint for theme in themes if theme.type is kind and theme.fingerprint.startswith(FORMAT))
    names = {one.name for one in fields(Pattern)}
    unpacked = (unpack_arrays(fingerprint.removeprefix(FORMAT)) for fingerprint in stored)
    return [_pattern(arrays) for arrays in unpacked if arrays.keys() == names][:MOST_PATTERNS]


def _pattern(arrays: Arrays) -> Pattern:
    values: dict[str, Any] = {name: one.astype(np.float32) if one.ndim else one.item() for name, one in arrays.items()}
    return Pattern(**values)
