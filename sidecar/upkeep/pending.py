"""Notes that an item may have changed. Taking one does no I/O, cannot fail, and is harmless when repeated."""

from collections.abc import Callable
from enum import IntEnum
from itertools import islice

from sidecar.upkeep.coverage import Coverage

MOST_CHANGES = 10_000


class ChangeKind(IntEnum):
    RECHECK = 1  # read the published markers back
    RESCAN = 2  # also let demand look at the file again
    REPLACED = 3  # the bytes are known to differ, whatever the server still lists
    REMOVED = 4  # the server says that it has gone


def merged(earlier: ChangeKind, later: ChangeKind) -> ChangeKind:
    """The one that needs more work. Between replaced and removed, the later."""
    return later if min(earlier, later) >= ChangeKind.REPLACED else max(earlier, later)


class PendingChanges:
    def __init__(self, coverage: Coverage, on_added: Callable[[], None], limit: int = MOST_CHANGES) -> None:
        self._coverage, self._on_added, self._limit = coverage, on_added, limit
        self._changes: dict[str, ChangeKind] = {}

    def __len__(self) -> int:
        return len(self._changes)

    def add(self, item_id: str, kind: ChangeKind) -> None:
        if item_id not in self._changes and len(self._changes) >= self._limit:
            self._coverage.overflowed("More items changed at once than can be tracked.")
            return
        self._changes[item_id] = merged(self._changes.get(item_id, kind), kind)
        self._on_added()

    def take(self, count: int) -> dict[str, ChangeKind]:
        return {item_id: self._changes.pop(item_id) for item_id in list(islice(self._changes, count))}

    def put_back(self, taken: dict[str, ChangeKind]) -> None:
        """For work that failed. These came before any that arrived meanwhile."""
        for item_id, kind in taken.items():
            self._changes[item_id] = merged(kind, self._changes.get(item_id, kind))
