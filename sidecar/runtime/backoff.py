"""Growing waits after failures."""

from collections.abc import Hashable
from typing import Generic, TypeVar

from cachetools import FIFOCache

from sidecar.runtime.clock import Clock

K = TypeVar("K", bound=Hashable)


class Backoff(Generic[K]):
    """Waits that double with each failure in a row, after `grace` failures that cost nothing."""

    def __init__(self, clock: Clock, first: float, longest: float, grace: int = 0, keys: int = 10_000) -> None:
        self._clock, self._first, self._longest, self._grace = clock, first, longest, grace
        self._failures: FIFOCache[K, tuple[int, float]] = FIFOCache(keys)  # count, end of the wait

    def fail(self, key: K) -> None:
        count = self._failures.get(key, (0, 0.0))[0] + 1
        doublings = min(count - self._grace - 1, 30)
        wait = min(self._first * 2**doublings, self._longest) if doublings >= 0 else 0.0
        self._failures[key] = (count, self._clock.monotonic() + wait)

    def clear(self, key: K) -> None:
        self._failures.pop(key, None)

    def waiting(self, key: K) -> bool:
        return key in self._failures and self._clock.monotonic() < self._failures[key][1]
