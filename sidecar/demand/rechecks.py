"""Chooses whose markers are read back. That is a request for each file, so a large household's take turns."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

from cachetools import FIFOCache

from sidecar.common import Common
from sidecar.model import Item

A_MINUTE = 10
FEWEST_A_REFRESH = 20
REMEMBERED = 20_000


class LastRecheck(NamedTuple):
    at: float
    change_tag: str


class Rechecks:
    """A wipe that saves the item is seen at once. These are for the wipes that leave no sign."""

    def __init__(self, common: Common, recheck: Callable[[Item], None]) -> None:
        self._common, self._clock, self._recheck = common, common.clock, recheck
        self._last: FIFOCache[str, LastRecheck] = FIFOCache(REMEMBERED)

    def now(self, items: Iterable[Item]) -> None:
        for item in items:
            self._last[item.id] = LastRecheck(self._clock.monotonic(), item.change_tag)
            self._recheck(item)

    def unless_recent(self, items: Iterable[Item]) -> None:
        since = self._clock.monotonic() - self._common.settings.demand.refresh_seconds
        self.now([item for item in items if self._seen(item).at <= since])

    def in_turn(self, strongest_first: Iterable[Item]) -> None:
        """Once a refresh: all that the server has saved since, and the few that have waited longest."""
        items = sorted({item.id: item for item in strongest_first}.values(), key=lambda item: self._seen(item).at)
        turn = max(FEWEST_A_REFRESH, round(A_MINUTE * self._common.settings.demand.refresh_seconds / 60))
        self.now([*items[:turn], *(item for item in items[turn:] if self._seen(item).change_tag != item.change_tag)])

    def _seen(self, item: Item) -> LastRecheck:
        if item.id not in self._last:
            self._last[item.id] = LastRecheck(-math.inf, item.change_tag)
        return self._last[item.id]
