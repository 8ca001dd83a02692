"""Demand from an admin. A request for a season or a series outlasts a restart."""

from collections.abc import Sequence
from contextlib import suppress

from sidecar.common import Common
from sidecar.demand.admission import Admission
from sidecar.demand.pending import BacklogFull, PendingDemand
from sidecar.demand.priority import Want, candidates
from sidecar.model import Candidate, Reason
from sidecar.servers.isolation import ask_together
from sidecar.store.database import StoreError


class Requests:
    def __init__(self, common: Common, admission: Admission, pending: PendingDemand) -> None:
        self._stored, self._admission, self._pending = common.store.bulk_requests, admission, pending
        self._link = admission.link
        self._resumed = False

    def add(self, wanted: Sequence[Candidate]) -> None:
        for candidate in wanted:
            if candidate.afresh:
                self._admission.backoff.clear(candidate.key)
        if item_ids := {candidate.item.id for candidate in wanted if candidate.reason is Reason.SEASON}:
            self._stored.add(self._link.name, item_ids)
        self._pending.request(wanted)

    def progress(self, series_id: str) -> tuple[int, int]:
        """How many episodes the series' unfinished requests name, and how many of those are still to be scanned."""
        entries = (one for one in self._pending.backlog() if one.item.series_id == series_id and one.reason.by_admin)
        waiting = {entry.item.id for entry in entries if self._admission.need(entry)}
        requested = {one for ids in self._stored.of(self._link.name).values() if waiting & set(ids) for one in ids}
        return len(requested), len(requested & waiting)

    async def keep_up(self, now: float) -> None:
        """Takes up the stored requests once after start-up, and deletes those that are done. Raises ServerError."""
        stored = self._stored.of(self._link.name)
        if not self._resumed:
            item_ids = sorted({item_id for item_ids in stored.values() for item_id in item_ids})
            listed = await ask_together(self._link.server.items, item_ids)
            wants = [Want(item, Reason.SEASON) for batch in listed.replies for item in batch]
            with suppress(BacklogFull):
                self._pending.request(filter(self._admission.need, candidates(wants, now).values()))
            self._resumed = True
        waiting = {entry.item.id for entry in self._pending.backlog() if entry.reason.by_admin}
        for request_id, item_ids in stored.items():
            if waiting.isdisjoint(item_ids):
                with suppress(StoreError):  # it is on the health list, and the next refresh tries again
                    self._stored.remove(request_id)
