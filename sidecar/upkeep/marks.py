"""Notes that something may have changed, and the doubt that a change may have been missed. No I/O."""

from collections.abc import Callable
from enum import IntEnum

import structlog

MOST_MARKS = 10_000

log = structlog.get_logger()


class Mark(IntEnum):
    RECHECK = 1  # read the published markers back
    RESCAN = 2  # also let demand look at the file again
    REPLACED = 3  # the bytes are known to differ, whatever the server still lists
    REMOVED = 4  # the server says that it has gone


def merged(earlier: Mark, later: Mark) -> Mark:
    """The one that needs more work. Between replaced and removed, the later."""
    return later if min(earlier, later) >= Mark.REPLACED else max(earlier, later)


class Coverage:
    """Whether every change to one server's stored items is known to have been seen."""

    def __init__(self, server: str, on_doubt: Callable[[], None]) -> None:
        self._server, self._on_doubt = server, on_doubt
        self.doubt = ""
        self.doubts_raised = 0

    def raise_doubt(self, reason: str) -> None:
        self.doubts_raised += 1
        if reason != self.doubt:
            log.info("coverage_doubted", server=self._server, why=reason)
        self.doubt = reason
        self._on_doubt()

    def clear(self, doubts_raised_at_start: int) -> None:
        if self.doubt and self.doubts_raised == doubts_raised_at_start:
            self.doubt = ""
            log.info("coverage_restored", server=self._server)


class Marks:
    def __init__(self, coverage: Coverage, on_mark: Callable[[], None], limit: int = MOST_MARKS) -> None:
        self._coverage, self._on_mark, self._limit = coverage, on_mark, limit
        self._marks: dict[str, Mark] = {}

    def __len__(self) -> int:
        return len(self._marks)

    def add(self, item_id: str, mark: Mark) -> None:
        if item_id not in self._marks and len(self._marks) >= self._limit:
            self._coverage.raise_doubt("More items changed at once than can be tracked.")
            return
        self._marks[item_id] = merged(self._marks.get(item_id, mark), mark)
        self._on_mark()

    def take(self, count: int) -> dict[str, Mark]:
        return {item_id: self._marks.pop(item_id) for item_id in list(self._marks)[:count]}

    def put_back(self, taken: dict[str, Mark]) -> None:
        """For work that failed. These marks came before any that arrived meanwhile."""
        for item_id, mark in taken.items():
            self._marks[item_id] = merged(mark, self._marks.get(item_id, mark))
