"""The one source of demand for what someone may start next: favourites, arrivals, shuffled series and backfill."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count, repeat

from sidecar.common import Common
from sidecar.config.rules import library_of
from sidecar.demand.admission import Admission
from sidecar.demand.allowance import FILM_BYTES, SERIES_BYTES
from sidecar.demand.backoff import SERVER_RESTS
from sidecar.demand.pending import MOST_BACKLOG, PendingDemand
from sidecar.demand.priority import PLACES, Want, candidates, in_order
from sidecar.demand.walk import Walk, first_videos, season_openers
from sidecar.model import Candidate, Item, Reason, Title
from sidecar.runtime.activity import Cause
from sidecar.runtime.clock import DAY
from sidecar.runtime.jobs import Counters
from sidecar.servers.isolation import ask_each

KINDS = {"off": (), "pilots": ("Series",), "starts": ("Series", "Movie"), "all": ("Movie", "Episode")}
STEP = PLACES - 1  # titles that backfill asks for at once. The top place is for shuffled series
STEPS_A_TICK = 50
STUCK = (Cause.OVER_BUDGET, Cause.BACKING_OFF)  # such a file stays in the backlog, and backfill goes on without it


@dataclass(frozen=True)
class Progress:
    mode: str
    done: int  # films and series, or videos
    total: int  # 0 before the first walk
    bytes_left: int | None  # an estimate; None before the first walk
    complete: bool
    waits: str = ""  # why nothing is being read now
    slow_libraries: tuple[str, ...] = ()  # left out


class Starts:
    def __init__(self, common: Common, admission: Admission, pending: PendingDemand, walk: Walk) -> None:
        self._common, self._catalog, self._browse = common, common.catalog, common.catalog.browse
        self._admission, self._link, self._disks, self._pending = admission, admission.link, admission.disks, pending
        self._allowance, self._walk = admission.allowance, walk
        self._walked_at: float | None = None  # None while a walk is owed
        self._left: list[Title] = []  # for backfill, likeliest first
        self._total, self._last_mode = 0, self._mode
        self._favourites: Counter[Title] | None = None  # as last asked for
        self.shuffled: set[str] = set()  # the ids of series that have yet to be asked for

    def follow_settings(self) -> None:
        """After a save, which may have changed the mode or the libraries."""
        self._walked_at = self._favourites = None
        if self._mode != self._last_mode:
            self._pending.withdraw(self._waiting(Reason.BACKFILL))
            self._left, self._total, self._last_mode = [], 0, self._mode

    async def refresh(self, favourites: Counter[Title], now: float) -> None:
        """Walks after start-up and after a save, and then daily. `favourites` counts the users of each."""
        if favourites != self._favourites:
            items = await first_videos(self._link.server, [title for title, _ in favourites.most_common()])
            self._pending.withdraw(self._waiting(Reason.FAVOURITE))
            self._ask_for(self._due(in_order(items, Reason.FAVOURITE, count(PLACES, -1))))
            self._favourites = favourites
        if self._walked_at is not None and (abs(now - self._walked_at) < DAY or self._disks.holds_backfill):
            return
        mode, is_first = self._mode, not self._walk.has_run
        titles = await self._walk.run(with_episodes=mode == "all")
        wanted = [title for title in titles if title.kind in KINDS[mode] and await self._is_included(title)]
        asked = {title_id for one in self._waiting(Reason.BACKFILL) for title_id in (one.item.id, one.item.series_id)}
        left = [title for title in wanted if title.id not in asked and not await self._is_done(title)]
        if mode == self._mode:  # a save may have come in between
            self._left, self._total, self._walked_at = left, len(wanted), now
        if is_first and (cap := self._common.settings.demand.arrivals_per_day):
            # The change feed tells only of what is saved from now on.
            new = sorted(filter(self._walk.arrived_at, titles), key=self._walk.arrived_at, reverse=True)[:cap]
            openers = await season_openers(self._link.server, [one.series_id for one in new if one.series_id])
            videos = [Title(one.id) for one in openers if self._walk.arrived_at(one)]
            videos += [one for one in new if one.kind == "Movie"]
            self._keep_newest(await first_videos(self._link.server, videos))

    async def notice(self, saved: Sequence[Item]) -> None:
        """Takes items that the server has just saved, and that nobody is known to wait for."""
        new = [item for item in saved if self._walk.arrived_at(item)]
        if new and self._common.settings.demand.arrivals_per_day:
            series_ids = [item.series_id for item in new if item.series_id]
            openers = {episode.id for episode in await season_openers(self._link.server, series_ids)}
            self._keep_newest(item for item in new if not item.series_id or item.id in openers)

    async def restore_replaced(self) -> None:
        """For files whose change the feed did not bring, as when the sidecar was stopped."""
        due: list[Candidate] = []
        for key in self._browse.replaced(self._link.name):
            await asyncio.sleep(0)  # a tagging tool can change a whole library
            if len(due) < MOST_BACKLOG // 2 and (record := self._browse.get(key)):
                due += self._due([Want(record.item, Reason.MOVED)])
        self._ask_for(due)

    async def tick(self, now: float) -> Counters:
        """Backfill. It asks for the next few titles once the last are done."""
        if self._mode == "off" or self._hold():
            return {}
        shuffled, self.shuffled = self.shuffled, set()
        if self._mode == "starts":
            await ask_each(self._add_series, list(shuffled))
        if any(map(self._is_under_way, self._waiting(Reason.BACKFILL))):
            return {}
        left, listed, asked = self._left, 0, False
        while left and not asked and listed < STEP * STEPS_A_TICK and self._pending.backlog_size < MOST_BACKLOG // 2:
            step = left[:STEP]
            asked = await self._backfill(step, count(STEP, -1))
            del left[:STEP]  # only now, so that a failed listing loses no title
            listed += len(step)
        return {"listed": listed} if listed else {}

    def progress(self) -> Progress | None:
        """None while backfill is off, and until the libraries are chosen."""
        if self._mode == "off" or self._link.name in self._common.rules.waiting:
            return None
        slow = self._allowance.slow_libraries()
        costs = {title.id: SERIES_BYTES if title.kind == "Series" else FILM_BYTES for title in self._left}
        for one in filter(self._admission.has_work, self._waiting(Reason.BACKFILL)):
            is_series = one.item.series_id and self._mode != "all"
            costs |= {one.item.series_id: SERIES_BYTES} if is_series else {one.item.id: FILM_BYTES}
        known = self._walked_at is not None or bool(self._total)
        bytes_left = sum(costs.values()) if known else None
        done, complete = max(0, self._total - len(costs)), known and not costs
        return Progress(self._mode, done, self._total, bytes_left, complete, "" if complete else self._hold(), slow)

    @property
    def _mode(self) -> str:
        return self._common.settings.demand.backfill

    def _hold(self) -> str:
        refusal = self._admission.pause or self._allowance.refusal or self._disks.holds_backfill
        return refusal.detail if refusal else ""

    async def _is_included(self, title: Title) -> bool:
        await asyncio.sleep(0)  # a whole library's titles would hold up the console
        library = library_of(title.path, self._link.libraries)
        return not library or (self._common.rules.wants(library) and not self._allowance.leaves_out(library))

    async def _is_done(self, title: Title) -> bool:
        """The store is believed, since the change feed and the reconcile keep it true."""
        await asyncio.sleep(0)  # a whole library of look-ups would hold up the console
        records = (self._browse.of_pilot if title.kind == "Series" else self._browse.of_item)(self._link.name, title.id)
        files = [Candidate(one.item, file, 0, Reason.BACKFILL) for one in records for file in one.listing.files]
        return bool(files) and not any(map(self._admission.need, files))

    async def _add_series(self, series_id: str) -> None:
        """A shuffle can begin with any episode, so each is a start."""
        episodes = await self._link.server.episodes(series_id)
        await self._backfill([Title(episode.id) for episode in episodes], repeat(PLACES))

    async def _backfill(self, titles: Sequence[Title], places: Iterable[int]) -> bool:
        """False if none of the titles needs a scan."""
        titles = [title for title in titles if await self._is_included(title) and not await self._is_done(title)]
        items = await first_videos(self._link.server, titles)
        slow = self._allowance.slow_libraries()
        due = await self._allowance.without_slow(self._due(in_order(items, Reason.BACKFILL, places)))
        if slow != self._allowance.slow_libraries():
            self._walked_at = None  # so that the totals leave the library out
        return self._mode != "off" and self._ask_for(due)

    def _is_under_way(self, entry: Candidate) -> bool:
        refusal = self._admission.refusal(entry)
        return not refusal or refusal.cause not in (*STUCK, Cause.CURRENT) or refusal is SERVER_RESTS

    def _keep_newest(self, items: Iterable[Item]) -> None:
        """What is left of today's cap goes to the newest of these and of those that still wait. The rest are let go."""
        if not (new := {one.item.id: one.item for one in self._due(Want(item, Reason.ARRIVAL) for item in items)}):
            return
        begun = self._arrivals_begun()
        waiting = [one for one in self._waiting(Reason.ARRIVAL) if one.item.id not in begun]
        rivals = {entry.item.id: entry.item for entry in waiting} | new
        newest = sorted(rivals.values(), key=lambda item: (-self._walk.arrived_at(item), -self._walk.date(item)))
        self._pending.withdraw(waiting)
        room = max(0, self._common.settings.demand.arrivals_per_day - len(begun))
        kept = self._due(in_order(newest[:room], Reason.ARRIVAL, count(PLACES, -1)))
        self._pending.request_awake(kept, new)

    def _arrivals_begun(self) -> set[str]:
        """Today's, counted from the store, so that a restart gives no second cap."""
        server, running = self._link.name, self._common.queue.in_flight()
        stored = self._browse.items_since(server, Reason.ARRIVAL, self._common.budgets.day_start())
        return stored | {one.item.id for one in running if (one.key.server, one.reason) == (server, Reason.ARRIVAL)}

    def _due(self, wants: Iterable[Want]) -> list[Candidate]:
        return list(filter(self._admission.has_work, candidates(wants, self._common.clock.now()).values()))

    def _ask_for(self, due: Sequence[Candidate]) -> bool:
        """Half of the backlog is kept for other demand."""
        due = due[: max(0, MOST_BACKLOG // 2 - self._pending.backlog_size)]
        self._disks.extend_start_up(due)
        self._pending.request(due)
        return bool(due)

    def _waiting(self, reason: Reason) -> list[Candidate]:
        return [entry for entry in self._pending.backlog() if entry.reason is reason]
