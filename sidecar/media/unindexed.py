"""Finding a time in a file that has no index, without reading up to it."""

import re
from bisect import bisect_right, insort
from collections.abc import Callable, Iterator

from sidecar.media.errors import MediaUnreadable
from sidecar.media.source import Source

# A Matroska cluster's id, its size, perhaps a checksum, and then the id of its timestamp.
CLUSTER = re.compile(rb"\x1f\x43\xb6\x75.{1,8}?(?:\xbf\x84.{4})?\xe7[\x81-\x88]", re.DOTALL)
CLUSTER_HEAD_BYTES = 20
SEARCH_STEP = 131_072
LONGEST_SEARCH = 64_000_000  # bytes without a frame, after which the file counts as damaged

NEAR_SECONDS = 1.5  # reading on for this long is cheaper than another probe
NEAR_BYTES = 262_144
MOST_PROBES = 24
REORDER_SECONDS = 2.0  # frames are stored a little out of the order in which they are shown
# From one check of the clock to the next. A restart anywhere between the two then shows as an earlier time.
CHECK_GROWTH = 1.5


def next_cluster(source: Source, offset: int) -> int | None:
    """Where the first Matroska cluster at or after `offset` begins."""
    start, step = offset, SEARCH_STEP // 2
    while start < source.size:
        if match := CLUSTER.search(source.read(start, step + CLUSTER_HEAD_BYTES)):
            return start + match.start()
        if start - offset > LONGEST_SEARCH:
            raise MediaUnreadable("the file is damaged: a long stretch of it holds no frames")
        start, step = start + step, min(2 * step, 8 * SEARCH_STEP)
    return None


class ByteMap:
    """Interpolates between the places probed so far, so that later searches get cheaper."""

    def __init__(self, times_from: Callable[[int], Iterator[float]], first: int, size: int) -> None:
        """`times_from` gives the times of the frames that follow a byte offset."""
        self._times_from = times_from
        self.clock_restarts = False  # as in recordings that were joined end to end
        self.end = self._last_time(first, size)
        self._known = [(0.0, first), (self.end, size)]

    def offset_before(self, time: float) -> int:
        for probe in range(MOST_PROBES):
            above = min(max(bisect_right(self._known, time, key=lambda place: place[0]), 1), len(self._known) - 1)
            (early, low), (late, high) = self._known[above - 1 : above + 1]
            if time - early <= NEAR_SECONDS or high - low <= NEAR_BYTES or late <= early:
                break
            share = (min(time, late) - NEAR_SECONDS / 2 - early) / (late - early)
            # Credits take far fewer bytes a second than story, which can stall interpolation: halve as well.
            offset = low + int((high - low) * (0.5 if probe % 3 == 2 else min(max(share, 0.001), 0.999)))
            self._probe(offset)
        return low

    def check_clock(self) -> None:
        """Probes whether time rises through the file. Every later probe checks that too."""
        offset = self._known[-1][1]
        while (offset := int(offset / CHECK_GROWTH)) > NEAR_BYTES and not self.clock_restarts:
            self._probe(offset)

    def bytes_for(self, seconds: float) -> int:
        """How many bytes that much playing time takes on average."""
        return round(seconds * self._known[-1][1] / max(self.end, 1))

    def _probe(self, offset: int) -> None:
        time = next(self._times_from(offset), self.end)
        if any((time - known if offset < place else known - time) > REORDER_SECONDS for known, place in self._known):
            self.clock_restarts = True
        insort(self._known, (time, offset))

    def _last_time(self, first: int, size: int) -> float:
        length = SEARCH_STEP
        while length <= LONGEST_SEARCH:
            if times := list(self._times_from(max(first, size - length))):
                return max(times)
            length *= 2
        raise MediaUnreadable("the end of the file holds no frames")
