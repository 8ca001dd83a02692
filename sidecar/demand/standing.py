"""All the demand that stands on one server. The queue holds only its strongest part, and is topped up from here."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from heapq import nsmallest
from itertools import islice

from sidecar.demand.gate import Gate
from sidecar.model import Candidate, FileKey, Item, Reason
from sidecar.queue import CandidateQueue, Push, Verdict, rank
from sidecar.runtime.activity import Activity, Cause, Hold
from sidecar.runtime.errors import Problem

MOST_SPECULATIVE = 5000
MOST_BACKLOG = 5000
# These hold until an admin acts, or the day ends, so they are logged. The others are just waiting.
LASTING = (Cause.UNSUPPORTED, Cause.EXCLUDED, Cause.OVER_BUDGET)
FINAL = (Cause.CURRENT, Cause.UNSUPPORTED, Cause.EXCLUDED)
REFUSALS = {Verdict.FULL: Cause.QUEUE_FULL, Verdict.NO_ID: Cause.NO_ID}


class BacklogFull(Problem):
    pass


class Standing:
    def __init__(
        self, server: str, queue: CandidateQueue, gate: Gate, activity: Activity, on_queued: Callable[[], None]
    ) -> None:
        self._server, self._queue, self._gate, self._activity, self._on_queued = (
            server,
            queue,
            gate,
            activity,
            on_queued,
        )
        self.live: dict[FileKey, Candidate] = {}  # replaced at each poll
        self.speculative: dict[FileKey, Candidate] = {}  # replaced at each refresh; strongest first
        self.backlog: dict[FileKey, Candidate] = {}  # each stays until it is scanned

    def strongest(self, key: FileKey) -> Candidate | None:
        found = [source[key] for source in (self.live, self.speculative, self.backlog) if key in source]
        return min(found, key=rank, default=None)

    def request(self, candidates: Iterable[Candidate]) -> None:
        for candidate in candidates:
            earlier = self.backlog.get(candidate.key)
            if not earlier and len(self.backlog) >= MOST_BACKLOG and candidate.reason is not Reason.ADMIN:
                raise BacklogFull(f"{MOST_BACKLOG} files are already waiting. Try again when some have been scanned.")
            if not earlier or candidate.priority >= earlier.priority:
                self.backlog[candidate.key] = candidate

    def update(self, item: Item) -> None:
        """Takes the server's newer description of an item that is wanted."""
        for source in (self.live, self.speculative, self.backlog):
            for file in item.files:
                if file.key in source:
                    source[file.key] = replace(source[file.key], item=item, file=file)

    def forget(self, key: FileKey) -> None:
        for source in (self.live, self.speculative, self.backlog):
            source.pop(key, None)

    def refresh(self, speculative: Iterable[Candidate]) -> None:
        self.speculative = {candidate.key: candidate for candidate in nsmallest(MOST_SPECULATIVE, speculative, rank)}
        fresh = self._eligible(self.speculative.values())
        dropped, pushes = self._queue.refresh(self._server, fresh, self.live.keys() | self.backlog.keys())
        for candidate in dropped:
            self._activity.discarded(candidate, self._gate.hold(candidate) or Hold(Cause.NO_LONGER_WANTED))
        for push in pushes:
            self._report(push)
        self.offer()

    def offer(self) -> None:
        """Takes out what may no longer be scanned, and offers everything that may."""
        for entry in self._queue.waiting():
            if entry.key.server == self._server and (hold := self._gate.hold(entry)) and not self._may_lift(hold):
                self._queue.drop(entry.__eq__)
                self._activity.discarded(entry, hold)
        for candidate in self.due():
            from_backlog = self.backlog.get(candidate.key) is candidate
            if (push := self._queue.push(candidate)).accepted or not from_backlog:
                self._report(push)

    def due(self) -> list[Candidate]:
        """What may be scanned now, strongest first."""
        return sorted([*self._eligible(self.live.values()), *self._speculative_head(), *self._backlog_head()], key=rank)

    def _speculative_head(self) -> list[Candidate]:
        """No more than the queue could take, since this runs after every poll and scan. A refresh offers them all."""
        if self._gate.holds_all_speculation:
            return []
        eligible = (entry for entry in self.speculative.values() if not self._hold(entry))
        return list(islice(eligible, self._queue.limit + len(self._queue.in_flight())))

    def _backlog_head(self) -> list[Candidate]:
        """No more than the queue could take. The rest keep their places, so they are not discards."""
        head: list[Candidate] = []
        resting = self._gate.holds_all_speculation
        due = [entry for entry in self.backlog.values() if not (resting and entry.reason.speculative)]
        for candidate in sorted(due, key=lambda entry: -entry.priority):
            hold = self._hold(candidate)
            if hold and hold.cause in FINAL:
                del self.backlog[candidate.key]
            elif not hold and len(head := [*head, candidate]) > self._queue.limit:
                break
        return head

    def _eligible(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        return [candidate for candidate in candidates if not self._hold(candidate)]

    def _hold(self, candidate: Candidate) -> Hold | None:
        hold = self._gate.hold(candidate)
        if hold and self._may_lift(hold):
            return None if self._queue.is_waiting(candidate.key) else hold
        if hold and hold.cause in LASTING and not self._queue.is_in_flight(candidate.key):
            self._activity.refused(candidate, hold)
        return hold

    def _may_lift(self, hold: Hold) -> bool:
        """A running scan may hold all of a budget, and gives most of it back. What waits keeps its place till then."""
        return hold.cause is Cause.OVER_BUDGET and bool(self._queue.in_flight())

    def _report(self, push: Push) -> None:
        if push.verdict is Verdict.QUEUED:
            self._activity.queued(push.candidate)
            self._on_queued()
        if push.evicted:
            self._activity.discarded(push.evicted, Hold(Cause.EVICTED), displaced_by=push.candidate)
        if push.verdict in REFUSALS:
            self._activity.refused(push.candidate, Hold(REFUSALS[push.verdict]))
