"""The doubt that a change on the server may have been missed. No I/O."""

from collections.abc import Callable

import structlog

log = structlog.get_logger()


class Coverage:
    """Whether every change to one server's stored items is known to have been seen."""

    def __init__(self, server: str, on_doubt: Callable[[], None]) -> None:
        self._server, self._on_doubt = server, on_doubt
        self.doubt = ""
        self.doubts_raised = 0
        self.markers_in_doubt = False  # so much changed at once that any marker may have been wiped
        self._unchecked: set[str] = set()  # items that the last reconcile could not get the server to list

    def doubts(self, item_id: str) -> bool:
        return bool(self.doubt) or item_id in self._unchecked

    def overflowed(self, reason: str) -> None:
        self.markers_in_doubt = True
        self.raise_doubt(reason)

    def raise_doubt(self, reason: str) -> None:
        self.doubts_raised += 1
        if reason != self.doubt:
            log.info("coverage_doubted", server=self._server, why=reason)
        self.doubt = reason
        self._on_doubt()

    def clear(self, doubts_raised_at_start: int, unchecked: set[str]) -> None:
        self._unchecked = unchecked
        if self.doubt and self.doubts_raised == doubts_raised_at_start:
            self.doubt = ""
            log.info("coverage_restored", server=self._server)
