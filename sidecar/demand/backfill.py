"""Scans a library's starts, or all of it, for those who ask. It keeps its place across restarts."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from sidecar.common import Common
from sidecar.demand.admission import Admission
from sidecar.demand.backoff import SERVER_RESTS
from sidecar.demand.pending import MOST_BACKLOG, PendingDemand
from sidecar.demand.priority import candidates, newest_first
from sidecar.demand.shuffles import Shuffles
from sidecar.demand.walk import Walk
from sidecar.model import Candidate, Item, ItemKind, Reason
from sidecar.runtime.activity import Cause
from sidecar.runtime.clock import DAY
from sidecar.runtime.jobs import Counters
from sidecar.servers.isolation import ask_each
from sidecar.store.backfill import Place

STEPS_A_TICK = 50
# Such a file stays in the backlog, and the walk goes on without it.
STUCK = (Cause.OVER_BUDGET, Cause.BACKING_OFF)


@dataclass(frozen=True)
class Progress:
    mode: str
    done: int  # films and series, or videos
    total: int  # 0 before the first listing
    bytes_left: int | None  # an estimate; None until backfill has read something to go by
    complete: bool


class Backfill:
    def __init__(self, common: Common, admission: Admission, pending: PendingDemand, shuffles: Shuffles) -> None:
        self._common, self._store, self._catalog = common, common.store, common.catalog
        self._admission, self._link, self._disks, self._pending = admission, admission.link, admission.disks, pending
        self._walk, self._shuffles = Walk(self._link.name, common), shuffles
        # It is ahead of the stored place by the files that are still in the backlog.
        self._place = self._store.backfill.get(self._link.name, self._mode)
        self._costs = self._measure_costs()

    def follow_mode(self) -> None:
        """After a save. Another mode walks other listings, so what the last mode asked for is let go."""
        if self._mode != self._place.mode:
            self._pending.withdraw(one for one in self._pending.backlog() if one.reason is Reason.BACKFILL)
            self._place, self._costs = self._store.backfill.get(self._link.name, self._mode), self._measure_costs()

    def progress(self) -> Progress | None:
        """None while backfill is off."""
        if self._mode == "off":
            return None
        place, waiting = self._place, {entry.item.id: entry.item for entry in self._entries()}
        # Later walks only look for the few files that the first has missed.
        walked = place.finished_at is not None
        videos = 0 if walked else max(0, place.videos - place.videos_passed)
        series = 0 if walked else max(0, place.series - place.series_passed)
        left = {ItemKind.MOVIE: 0, ItemKind.EPISODE: series}
        left[ItemKind.EPISODE if self._mode == "all" else ItemKind.MOVIE] += videos
        for item in waiting.values():
            left[item.kind] += 1
        total, count = place.videos + place.series, sum(left.values())
        complete = walked and not count
        bytes_left = 0 if complete else self._estimate(left)
        return Progress(self._mode, max(0, total - count), total, bytes_left, complete)

    async def tick(self, now: float) -> Counters:
        """Adds the next few files once the last are done, and only while the disks are awake anyway."""
        if self._mode == "off":
            return {}
        if self._mode == "starts" and self._disks_are_awake:
            await ask_each(lambda series_id: self._add_series(series_id, now), self._shuffles.take())
        entries = self._entries()
        if entries:
            self._costs = self._measure_costs()
        if any(map(self._blocks_backfill, entries)):
            return {}
        self._keep(self._place)
        if not self._disks_are_awake or self._is_resting(now) or not self._room():
            return {}
        listed, due = await self._walk_on(now)
        self._request(due)
        return {"listed": listed}

    @property
    def _mode(self) -> str:
        return self._common.settings.demand.backfill

    @property
    def _starting_up(self) -> bool:
        """A whole library would keep the disks awake for days, so it gets only the first minutes of a start-up."""
        return self._disks.just_started if self._mode == "all" else self._disks.starting_up

    @property
    def _disks_are_awake(self) -> bool:
        return self._disks.may_speculate or (self._starting_up and not self._disks.transcoding)

    def _request(self, due: list[Candidate]) -> None:
        if self._starting_up:
            self._disks.extend_start_up(candidate.key for candidate in due)
        self._pending.request(due)

    async def _walk_on(self, now: float) -> tuple[int, list[Candidate]]:
        """As far as the first files that need a scan. Returns how many entries it passed, and those files."""
        listed, due = 0, list[Candidate]()
        for _ in range(STEPS_A_TICK):
            step = await self._walk.step(self._link.server, self._place)
            if step.place.mode != self._mode:  # a save came in between
                return listed, []
            listed += step.passed
            due = self._due(step.items, now)
            before = replace(self._place, videos=step.place.videos, series=step.place.series)
            over = replace(step.place, videos_passed=0, series_passed=0, finished_at=now)
            self._place = over if step.last else step.place
            if due or step.last:
                break
        self._keep(before if due else self._place)
        return listed, due

    def _keep(self, place: Place) -> None:
        """Never past files that wait for another day's budget, or a restart would take them for done."""
        if not any(self._admission.eligibility.refusal(entry.item, entry.file) for entry in self._entries()):
            self._store.backfill.put(self._link.name, place)

    async def _add_series(self, series_id: str, now: float) -> None:
        """A shuffle can begin with any episode, so each is a start."""
        episodes = await self._walk.whole_series(self._link.server, series_id)
        self._request(self._due(episodes, now)[: self._room()])

    def _due(self, items: Iterable[Item], now: float) -> list[Candidate]:
        wanted = candidates(newest_first(items, Reason.BACKFILL), now).values()
        return [entry for entry in wanted if self._admission.has_work(entry.item, entry.file)]

    def _room(self) -> int:
        """Half of the backlog is kept for other demand."""
        return max(0, MOST_BACKLOG // 2 - self._pending.backlog_size)

    def _entries(self) -> list[Candidate]:
        backlog = self._pending.backlog()
        return [one for one in backlog if one.reason is Reason.BACKFILL and self._catalog.needs(one.item, one.file)]

    def _blocks_backfill(self, entry: Candidate) -> bool:
        refusal = self._admission.refusal(entry)
        return not refusal or refusal.cause not in STUCK or refusal is SERVER_RESTS

    def _is_resting(self, now: float) -> bool:
        """After a day it walks again, for what has been added or has changed. That reads nothing that is done."""
        return self._place.finished_at is not None and 0 <= now - self._place.finished_at < DAY

    def _measure_costs(self) -> dict[ItemKind, float]:
        return {} if self._mode == "off" else self._catalog.browse.mean_bytes(self._link.name, Reason.BACKFILL)

    def _estimate(self, left: dict[ItemKind, int]) -> int | None:
        """A kind that has not been read yet is taken to cost as the other does."""
        if not self._costs:
            return None
        return round(sum(count * self._costs.get(kind, max(self._costs.values())) for kind, count in left.items()))
