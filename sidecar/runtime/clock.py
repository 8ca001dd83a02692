"""Time, passed in so that tests and the replay can step it by hand."""

import time
from dataclasses import dataclass
from typing import Protocol

HOUR = 3600.0
DAY = 24 * HOUR


class Clock(Protocol):
    def now(self) -> float:
        """Seconds since the epoch, for dates. It can jump."""

    def monotonic(self) -> float:
        """Seconds from anywhere, for delays. It never jumps."""


class SystemClock:
    def now(self) -> float:
        return time.time()

    def monotonic(self) -> float:
        return time.monotonic()


@dataclass
class JumpWatch:
    """Notices the date moving apart from elapsed time: a correction, or a machine that slept."""

    clock: Clock
    tolerance: float = 300.0

    def __post_init__(self) -> None:
        self._offset = self.clock.now() - self.clock.monotonic()

    def jump(self) -> float:
        """How far the date has jumped since the last call; 0 for ordinary drift."""
        offset = self.clock.now() - self.clock.monotonic()
        moved, self._offset = offset - self._offset, offset
        return moved if abs(moved) > self.tolerance else 0.0
