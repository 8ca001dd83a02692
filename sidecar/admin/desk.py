"""What an admin's pages and commands may ask of one server's share of the daemon."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from sidecar.admin.words import REASONS, sentence
from sidecar.catalog.state import State
from sidecar.common import Common
from sidecar.demand.admission import Admission
from sidecar.demand.backfill import Backfill, Progress
from sidecar.demand.pending import PendingDemand
from sidecar.demand.planner import Planner
from sidecar.demand.playbacks import Playback
from sidecar.demand.requests import Requests
from sidecar.health.server import ServerWatch
from sidecar.model import Candidate, Item, MediaFile, Record
from sidecar.publish.auto_skip import AutoSkip
from sidecar.publish.publisher import Publisher
from sidecar.runtime.activity import Refusal
from sidecar.servers.link import Link
from sidecar.upkeep.adoption import Adoption
from sidecar.upkeep.comparison import Comparison
from sidecar.upkeep.coverage import Coverage
from sidecar.upkeep.intake import Intake
from sidecar.workers.access import Access


@dataclass(frozen=True)
class Prospect:
    """Whether and when a file will be scanned."""

    state: State
    why: str


@dataclass(frozen=True)
class Desk:
    link: Link
    intake: Intake
    publisher: Publisher
    access: Access
    coverage: Coverage
    watch: ServerWatch
    auto_skip: AutoSkip
    adoption: Adoption
    publish_soon: Callable[[], None]  # the files that a change has made due
    adopt_soon: Callable[[], None]
    _common: Common
    _admission: Admission
    _pending: PendingDemand
    _planner: Planner
    _backfill: Backfill
    _comparison: Comparison
    _requests: Requests

    async def listed(self, item_ids: Sequence[str], expected: Sequence[Record] = ()) -> list[Item]:
        """Fresh from the server. The catalog learns what has changed, and which of `expected` have left."""
        items = await self.link.server.items(item_ids)
        for item in items:
            await self.intake.take(item)
        keys = {file.key for item in items for file in item.files}
        if missing := [one.item.id for one in expected if one.gone_at is None and one.file.key not in keys]:
            await self._comparison.compare(missing, self._common.clock.now(), read_back=False, in_full=missing)
        return items

    async def note_departures(self, records: Sequence[Record]) -> None:
        await self._comparison.note_departures(records, self._common.clock.now())

    def forbidden(self, item: Item, file: MediaFile) -> Refusal | None:
        """Why the file may not be read at all."""
        return self._admission.eligibility.refusal(item, file)

    def refusal(self, candidate: Candidate) -> Refusal | None:
        """Why the candidate is not worked on now."""
        return self._admission.refusal(candidate)

    def has_work(self, candidate: Candidate) -> bool:
        return bool(self._admission.need(candidate))

    def request(self, candidates: Iterable[Candidate]) -> None:
        self._requests.add(list(candidates))

    def backlog(self) -> list[Candidate]:
        return self._pending.backlog()

    def backfill_progress(self) -> Progress | None:
        return self._backfill.progress()

    def failed_attempts(self) -> dict[Candidate, str]:
        """The files that are still wanted and whose last attempt failed, with the cause."""
        causes = self._admission.backoff.causes
        return {wanted: cause for key, cause in causes.items() if (wanted := self._pending.strongest(key))}

    def playbacks(self) -> list[Playback]:
        """What a server last said of its viewers is no longer known to be true once it is down."""
        return self._planner.playbacks.all() if self.link.up else []

    def settling(self) -> list[Candidate]:
        return self._planner.settling()

    def next_of(self, playback: Playback) -> tuple[Item | None, str]:
        """What the viewer plays next, and why that could not be looked up."""
        live = self._planner.live
        return next((item for item in live.following(playback) if item.files), None), live.problem(playback)

    def prospect(self, item: Item, file: MediaFile) -> Prospect | None:
        """None if the file needs nothing."""
        queue, wanted = self._common.queue, self._pending.strongest(file.key)
        if claim := next((entry for entry in queue.in_flight() if entry.key == file.key), None):
            work = "Its series' theme is being learnt" if claim.learning else "It is being scanned"
            return Prospect(State.SCANNING, f"{work} now.")
        if not (need := self._admission.need(wanted) if wanted else self._common.catalog.needs(item, file)):
            return None
        if refusal := self.forbidden(item, file):
            return Prospect(State.PASSED_OVER, f"It is not read. {refusal.detail}")
        purpose = ", to learn its series' theme" if need.learn else ""
        reason = f" ({REASONS[wanted.reason]})" if wanted else ""
        if place := queue.place_of(file.key):
            return Prospect(State.QUEUED, f"It is number {place} in the queue{reason}{purpose}.")
        if wanted:
            detail = (
                sentence(refusal.detail) if (refusal := self.refusal(wanted)) else "It waits for room in the queue."
            )
            return Prospect(State.WAITING, f"It is wanted{reason}{purpose}. {detail}")
        playing = [entry for entry in self._planner.playbacks.all() if entry.session.item.id == item.id]
        counted = [entry for entry in playing if self._common.rules.counts(entry.session.user)]
        if any(not entry.settled for entry in counted):
            return Prospect(State.WAITING, "It has only just started playing, and is scanned if the viewer stays.")
        if playing and not counted:
            return Prospect(State.NOT_SCANNED, "Its viewer is left out by include.users or exclude.users.")
        why = "Nobody is near it yet. It is scanned when a viewer approaches it, or when you ask."
        return Prospect(State.NOT_SCANNED, why)
