"""All the demand that stands on one server. The queue holds only its strongest part, and is topped up from here."""

from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import replace
from heapq import nsmallest
from itertools import islice

from sidecar.demand.admission import Admission
from sidecar.demand.priority import with_fewer_viewers
from sidecar.model import Candidate, FileKey, Item, Reason
from sidecar.queue import CandidateQueue, Push, PushResult, rank
from sidecar.runtime.activity import Activity, Cause, Refusal
from sidecar.runtime.errors import Problem

MOST_SPECULATIVE = 5000
MOST_BACKLOG = 5000
# These hold until an admin acts, or the day ends, so they are logged. The others are just waiting.
LASTING = (Cause.UNSUPPORTED, Cause.EXCLUDED, Cause.OVER_BUDGET)
FINAL = (Cause.CURRENT, Cause.UNSUPPORTED, Cause.EXCLUDED)


class BacklogFull(Problem):
    pass


class PendingDemand:
    def __init__(
        self, queue: CandidateQueue, admission: Admission, activity: Activity, on_offered: Callable[[], None]
    ) -> None:
        self._queue, self._admission, self._activity, self._on_offered = queue, admission, activity, on_offered
        self._server = admission.link.name
        self._live: dict[FileKey, Candidate] = {}  # replaced at each poll
        self._speculative: dict[FileKey, Candidate] = {}  # replaced at each refresh; strongest first
        self._backlog: dict[FileKey, Candidate] = {}  # each stays until it is current

    @property
    def backlog_size(self) -> int:
        return len(self._backlog)

    def backlog(self) -> list[Candidate]:
        return list(self._backlog.values())

    def speculative(self) -> list[Candidate]:
        return list(self._speculative.values())

    def strongest(self, key: FileKey) -> Candidate | None:
        return min((source[key] for source in self._sources if key in source), key=rank, default=None)

    def admin_asked(self, key: FileKey) -> bool:
        """A queue entry shows only its strongest reason, and a viewer's can outrank a season request."""
        return key in self._backlog and self._backlog[key].reason.by_admin

    def is_coming(self, key: FileKey) -> bool:
        """Whether it is wanted, and held up by nothing that lasts."""
        candidate = self.strongest(key)
        refusal = candidate and self._admission.refusal(candidate)
        return bool(candidate) and not (refusal and refusal.cause in LASTING)

    def set_live(self, candidates: Iterable[Candidate]) -> None:
        self._live = {candidate.key: candidate for candidate in candidates}
        self.offer()

    def request(self, candidates: Iterable[Candidate]) -> None:
        """Adds to the backlog."""
        try:
            for candidate in candidates:
                earlier = self._backlog.get(candidate.key)
                if not earlier and len(self._backlog) >= MOST_BACKLOG and candidate.reason is not Reason.ADMIN:
                    raise BacklogFull(
                        f"{MOST_BACKLOG} files are already waiting. Try again when some have been scanned."
                    )
                if not earlier or candidate.priority >= earlier.priority:
                    self._backlog[candidate.key] = candidate
        finally:
            self.offer()

    def request_awake(self, wanted: Iterable[Candidate], saved_ids: Container[str]) -> None:
        """As many as there is room for. The disk of a file that the server has just saved is awake anyway."""
        added = list(islice(wanted, max(0, MOST_BACKLOG - len(self._backlog))))
        for candidate in (one for one in added if one.item.id in saved_ids):
            self._admission.disks.wake(candidate.key)
        self.request(added)

    def withdraw(self, requests: Iterable[Candidate]) -> None:
        """Takes these out of the backlog, and out of the queue unless other demand has raised them."""
        reasons = {request.key: request.reason for request in requests}
        self._backlog = {key: entry for key, entry in self._backlog.items() if key not in reasons}
        self._queue.drop(lambda entry: reasons.get(entry.key) is entry.reason)

    def refresh(self, speculative: Iterable[Candidate]) -> None:
        self._speculative = {candidate.key: candidate for candidate in nsmallest(MOST_SPECULATIVE, speculative, rank)}
        fresh = list(self._admitted(self._speculative.values()))
        dropped, pushes = self._queue.refresh(self._server, fresh, self._live.keys() | self._backlog.keys())
        for candidate in dropped:
            self._activity.discarded(candidate, self._admission.refusal(candidate) or Refusal(Cause.NO_LONGER_WANTED))
        for push in pushes:
            self._report(push)
        self.offer()

    def update(self, item: Item) -> None:
        """Takes the server's newer description of an item that is wanted."""
        for source in self._sources:
            for file in item.files:
                if file.key in source:
                    source[file.key] = replace(source[file.key], item=item, file=file)

    def scanned(self, key: FileKey) -> None:
        """An admin's request has been read afresh. It stands until whatever that leaves to do is done."""
        if request := self._backlog.get(key):
            self._backlog[key] = replace(request, afresh=False)

    def forget(self, key: FileKey) -> None:
        for source in self._sources:
            source.pop(key, None)

    def offer(self) -> None:
        """Takes out what may no longer be worked on, and offers everything that may."""
        for entry in self._queue.waiting():
            if entry.key.server == self._server:
                self._review(entry)
        for candidate in self.due():
            push, request = self._queue.push(candidate), self._backlog.get(candidate.key)
            # What the backlog offers keeps its place there, so a refusal is no discard.
            if push.accepted or not (request and request.reason is candidate.reason):
                self._report(push)
        self._on_offered()

    def due(self) -> list[Candidate]:
        """What may be worked on now, strongest first."""
        return sorted(
            [*self._admitted(self._live.values()), *self._speculative_head(), *self._backlog_head()], key=rank
        )

    @property
    def _sources(self) -> tuple[dict[FileKey, Candidate], ...]:
        return self._live, self._speculative, self._backlog

    def _review(self, entry: Candidate) -> None:
        refusal = self._admission.refusal(entry)
        # One whose job has changed comes back at once, with that job's priority.
        if refusal or entry.learning != bool(self._admission.need(entry).learn):
            self._queue.drop(entry.__eq__)
        if refusal and not (entry.learning and refusal.cause in (Cause.CURRENT, Cause.THEME_PENDING)):
            self._activity.discarded(entry, refusal)
        # A push never weakens an entry, so one whose viewers have left is put back without them.
        viewers = max((source[entry.key].user_count for source in self._sources if entry.key in source), default=0)
        if viewers < entry.user_count and self._queue.drop(entry.__eq__):
            self._queue.push(with_fewer_viewers(entry, viewers))

    def _speculative_head(self) -> list[Candidate]:
        """No more than the queue could take, since this runs after every poll and scan. A refresh offers them all."""
        return [] if self._admission.disks.refuse_all_speculation else self._head(self._speculative.values())

    def _backlog_head(self) -> list[Candidate]:
        resting = self._admission.disks.refuse_all_speculation
        due = [entry for entry in self._backlog.values() if not (resting and entry.reason.speculative)]
        return self._head(sorted(due, key=lambda entry: -entry.priority))

    def _head(self, strongest_first: Iterable[Candidate]) -> list[Candidate]:
        return list(islice(self._admitted(strongest_first), self._queue.limit + len(self._queue.in_flight())))

    def _admitted(self, candidates: Iterable[Candidate]) -> Iterator[Candidate]:
        for candidate in candidates:
            if not (refusal := self._admission.refusal(candidate)):
                yield self._admission.as_needed(candidate)
                continue
            if refusal.cause in LASTING and not self._queue.is_in_flight(candidate.key):
                self._activity.refused(candidate, refusal)
            if refusal.cause in FINAL and self._backlog.get(candidate.key) is candidate:
                del self._backlog[candidate.key]

    def _report(self, push: Push) -> None:
        if push.result is PushResult.QUEUED:
            self._activity.queued(push.candidate)
        if push.evicted:
            self._activity.discarded(push.evicted, Refusal(Cause.EVICTED), displaced_by=push.candidate)
        if push.result is PushResult.FULL:
            self._activity.refused(push.candidate, _no_room(push.candidate, self._queue.waiting()[-1]))
        if push.result is PushResult.NO_ID:
            self._activity.refused(push.candidate, Refusal(Cause.NO_ID))


def _no_room(refused: Candidate, weakest: Candidate) -> Refusal:
    why = "is stronger" if weakest.priority > refused.priority else "has the same priority and came first"
    return Refusal(
        Cause.QUEUE_FULL,
        f"The queue was full. Its last entry, {weakest.item.title}, {why}. It is offered again when there is room.",
    )
