"""What an unfinished turn of learning has read. The next turn takes the same steps, and finds it already read.

Sound and pictures are kept decoded, which takes far less room. Indexes and subtitle lines are kept as read.
"""

import hashlib
from collections.abc import Sequence
from itertools import islice

import numpy as np

from sidecar.detect.arrays import Arrays, pack_arrays, part_of, unpack_arrays
from sidecar.detect.timeline import Timeline
from sidecar.media.audio import CELL, RATE, Soundtrack
from sidecar.media.container import Media
from sidecar.media.identity import content_hash
from sidecar.media.location import Location
from sidecar.media.source import PAGE, Budget, Source
from sidecar.media.transport import Version

# A cell's samples in 63 steps up to its own peak. The rounding lies below what fingerprints compare.
STEPS = 31
RECORD = np.dtype([("cell", "<i4"), ("peak", "<f4"), ("steps", "i1", CELL)])
MOST_CELLS = 720 * RATE // CELL  # of all the files. Only a search of small files hears more
MOST_THUMBNAILS = 1500  # of each file
MOST_PAGES = 4_000_000 // PAGE  # of each file; the index of an hour of MP4 fits


class ResumableSource(Source):
    """Sets aside the pages that opening the file took, and those of small reads such as a subtitle's line."""

    def __init__(self, location: Location, budget: Budget) -> None:
        super().__init__(location, budget)
        self.is_open = False
        self.name = ""  # tells this version of the file from any other, once something has been fetched
        self.kept: dict[int, bytes] = {}

    def resume(self, saved: Arrays) -> None:
        """One small request shows which of the saved pages are this file's."""
        self._fetch(0, PAGE)
        if pages := part_of(saved, self.name):
            content = pages["bytes"].tobytes()
            for page, start, end in pages["pages"].tolist():
                self._pages[page] = self.kept[page] = content[start:end]

    def saved(self) -> Arrays:
        kept = dict(islice(self.kept.items(), MOST_PAGES))
        ends = np.cumsum([0, *map(len, kept.values())])
        return {
            "pages": np.stack([np.array(list(kept), int), ends[:-1], ends[1:]], axis=1),
            "bytes": np.frombuffer(b"".join(kept.values()), np.uint8),
        }

    def read(self, offset: int, length: int) -> bytes:
        content = super().read(offset, length)
        if len(content) <= PAGE:
            self._keep(offset, len(content))
        return content

    def _fetch(self, offset: int, length: int) -> Version:
        version = super()._fetch(offset, length)
        self.name = self.name or hashlib.sha256(repr(version).encode() + self._pages.get(0, b"")).hexdigest()
        if not self.is_open:
            self._keep(offset, length)
        return version

    def _keep(self, offset: int, length: int) -> None:
        pages = range(offset // PAGE, (offset + length - 1) // PAGE + 1)
        self.kept |= {page: self._pages[page] for page in pages if page in self._pages}


class Progress:
    def __init__(self, packed: bytes) -> None:
        self._saved = unpack_arrays(packed)
        self._sources: list[ResumableSource] = []
        self._episodes: Sequence[Timeline] = ()

    def open(self, source: ResumableSource) -> Media:
        if self._saved:
            source.resume(self._saved)
        self._sources.append(source)
        content_hash(source)
        media = Media(source)
        source.is_open = True
        return media

    def restore(self, episodes: Sequence[Timeline]) -> None:
        """Sound and pictures go by content, so that those of a file since replaced are ignored."""
        self._episodes = episodes
        for episode in episodes:
            saved = part_of(self._saved, episode.content_hash)
            if pictures := part_of(saved, "pictures"):
                episode.thumbnails.restore(pictures)
            for sound in episode.soundtracks.values():
                records = saved.get(f"sound {sound.track_number}")
                if records is not None and records.dtype == RECORD:
                    samples = records["steps"] * (records["peak"][:, None] / np.float32(STEPS))
                    sound.cells.update(zip(records["cell"].tolist(), samples, strict=True))
        self._saved = {}  # which drops what was saved of other files

    def pack(self) -> bytes:
        """A turn that ends while the files are being opened passes on what the turn before it saved."""
        parts = {source.name: source.saved() for source in self._sources if source.name}
        cells = sum(len(sound.cells) for episode in self._episodes for sound in episode.soundtracks.values())
        share = MOST_CELLS / max(MOST_CELLS, cells)
        for episode in self._episodes:
            parts[f"{episode.content_hash} pictures"] = episode.thumbnails.saved(MOST_THUMBNAILS)
            sounds = episode.soundtracks.values()
            parts[f"{episode.content_hash} sound"] = {str(one.track_number): _records(one, share) for one in sounds}
        arrays = {f"{name} {key}": array for name, part in parts.items() for key, array in part.items()}
        return pack_arrays(self._saved | arrays)


def _records(sound: Soundtrack, share: float) -> np.ndarray:
    cells = list(sound.cells)[: int(share * len(sound.cells))]
    samples = np.array([sound.cells[cell] for cell in cells], np.float32).reshape(-1, CELL)
    records = np.zeros(len(cells), RECORD)
    records["cell"], records["peak"] = cells, np.abs(samples).max(axis=1) + 1e-9
    records["steps"] = np.round(samples * (STEPS / records["peak"][:, None]))
    return records
