"""The sound that an interrupted search has heard. The next one takes the same steps, and finds it already read."""

from collections.abc import Sequence

import numpy as np

from sidecar.detect.arrays import pack_arrays, unpack_arrays
from sidecar.detect.episode import Episode
from sidecar.media.audio import CELL, RATE

# A cell's samples in 63 steps up to its own peak. The rounding lies below what fingerprints compare.
STEPS = 31
RECORD = np.dtype([("cell", "<i4"), ("peak", "<f4"), ("steps", "i1", CELL)])
MOST_CELLS = 720 * RATE // CELL  # about 4 MB. Only a search of small files hears more


class Progress:
    def __init__(self, packed: bytes) -> None:
        self._packed = packed
        self._episodes: dict[str, Episode] = {}

    def restore(self, episodes: Sequence[Episode]) -> None:
        """Sound goes by content and track, so that what was heard of a file since replaced is ignored."""
        self._episodes = {f"{episode.content_hash} {episode.sound.track_number}": episode for episode in episodes}
        for name, records in unpack_arrays(self._packed).items():
            if name in self._episodes and records.dtype == RECORD:
                samples = records["steps"] * (records["peak"][:, None] / np.float32(STEPS))
                self._episodes[name].sound.cells.update(zip(records["cell"].tolist(), samples, strict=True))

    def pack(self) -> bytes:
        if not self._episodes:
            return self._packed  # it was interrupted while the files were being opened
        heard = {name: episode.sound for name, episode in self._episodes.items()}
        share = MOST_CELLS / max(MOST_CELLS, sum(len(sound.cells) for sound in heard.values()))
        arrays = {}
        for name, sound in heard.items():
            cells = list(sound.cells)[: int(share * len(sound.cells))]
            samples = np.array([sound.cells[cell] for cell in cells], np.float32).reshape(-1, CELL)
            records = arrays[name] = np.zeros(len(cells), RECORD)
            records["cell"], records["peak"] = cells, np.abs(samples).max(axis=1) + 1e-9
            records["steps"] = np.round(samples * (STEPS / records["peak"][:, None]))
        return pack_arrays(arrays)
