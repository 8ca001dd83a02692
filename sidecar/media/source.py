"""A file's bytes: counted, budgeted, cached and paced. This imports no decoder."""

import time
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from sidecar.media.errors import BudgetSpent, Interrupted, MediaChanged, MediaUnavailable
from sidecar.media.location import Location
from sidecar.media.meter import Cost, Meter
from sidecar.media.transport import Version, transport_for

PAGE = 4096
HEAD = 65_536  # the first request, which also learns the file's size
LONGEST_PAUSE = 0.25  # seconds between two signs of life while a rate limit holds reading back
CACHE_PAGES = 48_000_000 // PAGE


@dataclass
class Budget:
    """The bytes that may still be fetched. Sources that share one draw on it together."""

    remaining: int
    meter: Meter = field(default_factory=Meter)
    spent: bool = False  # a read has been refused


class Source:
    """Random access to one file. Nothing is fetched until it is needed."""

    def __init__(self, location: Location, budget: Budget) -> None:
        self.bytes_read = 0
        self.requests = 0
        self.changed = False
        self.location = location
        self._budget = budget
        self._transport = transport_for(location)
        self._version: Version | None = None
        self._pages: OrderedDict[int, bytes] = OrderedDict()
        self._resume_at = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._transport.close()
        self._pages.clear()

    @property
    def size(self) -> int:
        return (self._version or self._fetch(0, HEAD)).size

    def read(self, offset: int, length: int) -> bytes:
        """Fewer than `length` bytes only at the end of the file. One request at most."""
        end = min(offset + length, self.size)
        if end <= offset:
            return b""
        self.prefetch(offset, length)
        data = b"".join(self._pages[page] for page in _pages_of(offset, end))
        self._trim()
        return data[offset % PAGE : offset % PAGE + end - offset]

    def prefetch(self, offset: int, length: int) -> None:
        """Bring a stretch into the cache with one request, or with none if it is there."""
        self._trim()
        missing = [page for page in _pages_of(offset, min(offset + length, self.size)) if page not in self._pages]
        if missing:
            self._fetch(missing[0] * PAGE, min((missing[-1] + 1) * PAGE, self.size) - missing[0] * PAGE)

    def cached(self, offset: int, limit: int) -> int:
        """How many bytes from `offset` on, up to `limit`, can be read for free."""
        for page in _pages_of(offset, offset + limit):
            if page not in self._pages:
                return max(0, page * PAGE - offset)
        return limit

    def read_companion(self, target: str, most: int) -> bytes:
        """The whole of a small file that goes with this one, such as its subtitles. Its bytes count as this file's."""
        self.stop_if_asked()
        self.requests += 1
        self._budget.meter.requests += 1
        return self._transport.fetch_whole(target, min(most, self._budget.remaining), self._arrived)

    def stop_if_asked(self) -> None:
        """Every fetch does this. Long work that fetches nothing must call it too."""
        if self._budget.meter.stop.is_set():
            raise Interrupted("more urgent work is waiting")

    def _fetch(self, offset: int, length: int) -> Version:
        if length > self._budget.remaining:
            self._budget.spent = True
            raise BudgetSpent("the scan's byte budget ran out")
        try:
            return self._transfer(offset, length)
        except MediaChanged:
            self.changed = True
            raise

    def _transfer(self, offset: int, length: int) -> Version:
        meter = self._budget.meter
        wait = self._resume_at - time.monotonic()
        while wait > 0 and not meter.stop.is_set():
            meter.pauses += 1
            time.sleep(min(wait, LONGEST_PAUSE))
            wait -= LONGEST_PAUSE
        self.stop_if_asked()
        began = time.monotonic()
        self.requests += 1
        meter.requests += 1
        data, version = self._transport.fetch(offset, length, self._arrived)
        if self.location.bytes_per_second:
            self._resume_at = began + len(data) / self.location.bytes_per_second

        if self.location.size not in (None, version.size):
            raise MediaChanged(f"the file holds {version.size} bytes, but {self.location.size} were listed")
        if self._version not in (None, version):
            raise MediaChanged("the file changed while it was being read")
        if len(data) < min(length, version.size - offset):
            raise MediaUnavailable("a read came back short")
        self._version = version
        for start in range(0, len(data), PAGE):
            self._pages[(offset + start) // PAGE] = data[start : start + PAGE]
        return version

    def _arrived(self, count: int) -> None:
        self.bytes_read += count
        self._budget.remaining -= count
        self._budget.meter.bytes_read += count
        self.stop_if_asked()

    def _trim(self) -> None:
        while len(self._pages) > CACHE_PAGES:
            self._pages.popitem(last=False)


def cost_of(*sources: Source, siblings: Sequence[Source] = ()) -> Cost:
    every, shares = (*sources, *siblings), tuple(sibling.bytes_read for sibling in siblings)
    return Cost(sum(source.bytes_read for source in every), sum(source.requests for source in every), shares)


def _pages_of(start: int, end: int) -> range:
    return range(start // PAGE, -(-end // PAGE)) if end > start else range(0)
