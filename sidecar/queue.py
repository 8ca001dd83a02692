"""The bounded priority queue. It does no I/O and reads no clock; docs/architecture.md lists its rules."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import StrEnum

from sidecar.model import Candidate, FileKey


class PushResult(StrEnum):
    QUEUED = "queued"
    MERGED = "merged"
    FULL = "queue_full"
    IN_FLIGHT = "in_flight"
    NO_ID = "no_id"


@dataclass(frozen=True)
class Push:
    """What became of a pushed candidate."""

    candidate: Candidate
    result: PushResult
    evicted: Candidate | None = None

    @property
    def accepted(self) -> bool:
        return self.result in (PushResult.QUEUED, PushResult.MERGED)


def rank(candidate: Candidate) -> tuple[int, float, int, str, FileKey]:
    """The one ordering, strongest first. Comparing length first puts Emby's id 9 before 10."""
    return -candidate.priority, -candidate.last_viewed, len(candidate.item.id), candidate.item.id, candidate.key


def merge(waiting: Candidate, pushed: Candidate) -> Candidate:
    """The stronger of each claim, with the newer description of the file."""
    return replace(
        pushed,
        priority=max(waiting.priority, pushed.priority),
        reason=pushed.reason if pushed.priority > waiting.priority else waiting.reason,
        afresh=waiting.afresh or pushed.afresh,
        learning=waiting.learning and pushed.learning,
        user_count=max(waiting.user_count, pushed.user_count),
        last_viewed=max(waiting.last_viewed, pushed.last_viewed),
    )


class CandidateQueue:
    def __init__(self, limit: int) -> None:
        self.limit = limit
        # No key is in both. At these sizes a scan of the dict beats keeping a heap.
        self._waiting: dict[FileKey, Candidate] = {}
        self._in_flight: dict[FileKey, Candidate] = {}

    def set_limit(self, limit: int) -> None:
        self.limit, self._waiting = limit, {entry.key: entry for entry in self.waiting()[:limit]}

    def waiting(self) -> list[Candidate]:
        return sorted(self._waiting.values(), key=rank)

    def in_flight(self) -> list[Candidate]:
        return sorted(self._in_flight.values(), key=rank)

    def is_waiting(self, key: FileKey) -> bool:
        return key in self._waiting

    def is_in_flight(self, key: FileKey) -> bool:
        return key in self._in_flight

    def place_of(self, key: FileKey) -> int | None:
        """1 for the head; None if it is not waiting."""
        return self.waiting().index(self._waiting[key]) + 1 if key in self._waiting else None

    def push(self, candidate: Candidate) -> Push:
        key = candidate.key
        if not (key.source_id and candidate.item.id):
            return Push(candidate, PushResult.NO_ID)
        if key in self._in_flight:
            return Push(candidate, PushResult.IN_FLIGHT)
        if key in self._waiting:
            self._waiting[key] = merge(self._waiting[key], candidate)
            return Push(candidate, PushResult.MERGED)
        evicted = None
        if len(self._waiting) >= self.limit:
            evicted = max(self._waiting.values(), key=rank)
            if candidate.priority <= evicted.priority:
                return Push(candidate, PushResult.FULL)
            del self._waiting[evicted.key]
        self._waiting[key] = candidate
        return Push(candidate, PushResult.QUEUED, evicted)

    def drop(self, unwanted: Callable[[Candidate], bool]) -> list[Candidate]:
        dropped = [entry for entry in self.waiting() if unwanted(entry)]
        for entry in dropped:
            del self._waiting[entry.key]
        return dropped

    def refresh(
        self, server: str, fresh: Iterable[Candidate], playing: set[FileKey]
    ) -> tuple[list[Candidate], list[Push]]:
        """Swap one server's speculative entries for `fresh`. Returns those dropped, and each push.

        `playing` holds the keys that playback still wants. An entry that is in `fresh` again keeps
        its place against newcomers, but takes the new priority, which may be lower.
        """
        ordered = sorted(fresh, key=rank)
        old = self.drop(
            lambda entry: entry.key.server == server and not (entry.reason.by_admin or entry.key in playing)
        )
        old_keys = {entry.key for entry in old}
        ordered.sort(key=lambda candidate: candidate.key not in old_keys)
        pushes = [self.push(candidate) for candidate in ordered]
        fresh_keys = {candidate.key for candidate in ordered}
        return [entry for entry in old if entry.key not in fresh_keys], pushes

    @contextmanager
    def claim(self, instead: Candidate | None = None) -> Iterator[Candidate | None]:
        """Hold the head, or None if nothing waits, until the block is left in any way.

        A stand-by worker names a candidate `instead`. That one need not be waiting, and must not be in flight.
        """
        head = instead or min(self._waiting.values(), key=rank, default=None)
        if head is None:
            yield None
            return
        self._in_flight[head.key] = self._waiting.pop(head.key, head)
        try:
            yield head
        finally:
            del self._in_flight[head.key]
