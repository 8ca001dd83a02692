"""Counts a week for its summary."""

from collections.abc import Callable
from dataclasses import dataclass

from sidecar.config.settings import MEGABYTE
from sidecar.runtime.activity import Activity
from sidecar.runtime.clock import DAY, HOUR

WEEK = 7 * DAY


@dataclass
class Week:
    began: float
    playbacks: int = 0
    ready: int = 0
    bytes_read: int = 0


class WeekCounter:
    def __init__(self, activity: Activity, needing_attention: Callable[[], str]) -> None:
        self.activity, self._needing_attention = activity, needing_attention
        self._counted, self._counted_at = (0, 0, 0), 0.0

    def step(self, week: Week | None, wanted: bool, now: float) -> tuple[Week | None, str]:
        """Gives the week that runs now, and the summary of one that has just ended."""
        running = wanted and week is not None and now - week.began < WEEK
        if not running or abs(now - self._counted_at) >= HOUR:  # so that the week is stored at most once an hour
            self.count(week)
            self._counted_at = now
        if running or not wanted:
            return week if running else None, ""
        return Week(now), "" if week is None else (
            f"Playbacks: {week.playbacks:,}\nReady before play: {week.ready:,}\n"
            f"Video read: {week.bytes_read / MEGABYTE:,.0f} MB\nFiles that need attention: {self._needing_attention()}"
        )

    def count(self, week: Week | None) -> None:
        """Adds what the daemon has counted since the last call."""
        activity, before = self.activity, self._counted
        self._counted = (activity.playbacks.total(), activity.playbacks[True], activity.bytes_read)
        if week:
            week.playbacks += self._counted[0] - before[0]
            week.ready += self._counted[1] - before[1]
            week.bytes_read += self._counted[2] - before[2]
