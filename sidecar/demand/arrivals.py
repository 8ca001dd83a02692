"""Demand from what the server has just saved, while those files' disks are awake anyway."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from sidecar.common import Common
from sidecar.demand.admission import Admission
from sidecar.demand.pending import MOST_BACKLOG, PendingDemand
from sidecar.demand.priority import Want, candidates, newest_first
from sidecar.model import Item, Reason
from sidecar.runtime.clock import DAY
from sidecar.servers.isolation import ask_each, ask_together
from sidecar.servers.pages import Title

NEW_FOR = 2 * DAY  # a saved item that was added before this has only had its metadata changed
CATCH_UP = 200  # the newest videos that are looked at for those added while the sidecar was stopped
PAGE, MOST_TITLES = 500, 50_000  # a library with more films and seasons is judged by its dates alone


class Arrivals:
    def __init__(
        self, common: Common, admission: Admission, pending: PendingDemand, is_followed: Callable[[str], bool]
    ) -> None:
        self._common, self._clock, self._budgets = common, common.clock, common.budgets
        self._browse, self._catalog, self._queue = common.catalog.browse, common.catalog, common.queue
        self._admission, self._link, self._pending, self._is_followed = admission, admission.link, pending, is_followed
        # What a library held before the sidecar first ran has not arrived.
        last_scan = next((scan.finished_at for scan in self._browse.recent_scans(1)), None)
        self._has_run_before, self._caught_up = last_scan is not None, False
        self._since = last_scan or self._clock.now()
        # A server dates an item by its file, so a new item can have an old date. Such an item is told by not having
        # been listed before. The value is when a film or season was first seen, or 0 if the library already had it.
        self._first_seen: dict[Title, float] | None = None

    async def notice(self, items: Sequence[Item]) -> None:
        """Takes items that the server has just saved: new, replaced, moved or merely retitled."""
        if self._first_seen is not None:
            for title in filter(None, map(_title_of, items)):
                self._first_seen.setdefault(title, self._clock.now())
        moved = [Want(item, Reason.MOVED) for item in items if self._unscanned_but_known(item)]
        wants = [*moved, *self._new_episodes(items)]
        self._add(wants, items)
        taken = {want.item.id for want in wants}
        self._keep_newest(await self._starts([item for item in items if item.id not in taken]))

    async def catch_up(self) -> None:
        """Once after start-up. The change feed tells only of what is saved from then on."""
        if self._caught_up or not self._common.settings.demand.arrivals_per_day:
            return
        if self._has_run_before:
            newest = await self._link.server.newest_videos(0, CATCH_UP)
            starts = await self._starts(newest.entries)
            listed = await ask_together(self._link.server.look_up, [item.id for item in starts])
            self._keep_newest([item for batch in listed.replies for item in batch.values()])
        self._first_seen = await self._list_titles()
        self._caught_up = True

    async def _list_titles(self) -> dict[Title, float] | None:
        titles: list[Title] = []
        for start in range(0, MOST_TITLES, PAGE):
            page = await self._link.server.films_and_seasons(start, PAGE)
            titles += page.entries
            if page.total > MOST_TITLES:
                break
            if page.next_start is None:
                return dict.fromkeys(titles, 0.0)
        return None

    def _arrived_at(self, item: Item) -> float:
        title = _title_of(item)
        is_old = self._clock.now() - item.added_at >= NEW_FOR or item.added_at <= self._since
        first_seen = self._first_seen.get(title, 0.0) if self._first_seen and title and is_old else 0.0
        return max(item.added_at, first_seen)

    def _new_episodes(self, items: Sequence[Item]) -> Iterable[Want]:
        taken: Counter[str] = Counter()
        for item in sorted(items, key=lambda item: (item.season or 0, item.episode or 0)):
            if item.series_id and self._clock.now() - self._arrived_at(item) < NEW_FOR:
                taken[item.series_id] += 1
                # When a whole season arrives, viewing will reach the rest.
                early = taken[item.series_id] <= max(1, self._common.settings.demand.lookahead)
                if early and (self._is_followed(item.series_id) or self._browse.was_watched(item)):
                    yield Want(item, Reason.NEW_EPISODE)

    async def _starts(self, items: Sequence[Item]) -> list[Item]:
        """New films, and new episodes that are the first that the server has of their season."""
        items = [item for item in items if self._has_arrived(item)]
        begun = self._begun_today() if items else set()
        if len(begun) >= self._common.settings.demand.arrivals_per_day:
            return [item for item in items if item.id in begun and self._common.settings.demand.arrivals_per_day]
        series = list(dict.fromkeys(item.series_id for item in items if item.series_id))
        openers = set()
        for episodes in (await ask_each(self._link.server.episodes, series)).replies:
            openers |= set({one.season: one.id for one in reversed(episodes) if one.season != 0}.values())
        return [item for item in items if not item.series_id or item.id in openers]

    def _keep_newest(self, items: Sequence[Item]) -> None:
        """What is left of today's cap goes to the newest of these and of those that still wait. The rest are let go."""
        if not (items := [item for item in items if self._is_worth_a_place(item)]):
            return
        begun = self._begun_today()
        waiting = [one for one in self._pending.backlog() if one.reason is Reason.ARRIVAL and one.item.id not in begun]
        rivals = {entry.item.id: entry.item for entry in waiting} | {item.id: item for item in items}
        # One that was scanned while it was still being copied keeps its place.
        again = [rivals.pop(item_id) for item_id in begun & rivals.keys()]
        room = max(0, self._common.settings.demand.arrivals_per_day - len(begun))
        kept = sorted(rivals.values(), key=lambda item: -self._arrived_at(item))[:room]
        self._pending.withdraw(waiting)
        self._add(newest_first([*again, *kept], Reason.ARRIVAL), items)

    def _begun_today(self) -> set[str]:
        """Counted from the store, so that a restart gives no second allowance."""
        server = self._link.name
        running = [one for one in self._queue.in_flight() if (one.key.server, one.reason) == (server, Reason.ARRIVAL)]
        return self._browse.items_since(server, Reason.ARRIVAL, self._budgets.day_start()) | {
            entry.item.id for entry in running
        }

    def _has_arrived(self, item: Item) -> bool:
        return self._arrived_at(item) > max(self._since, self._clock.now() - NEW_FOR)

    def _is_worth_a_place(self, item: Item) -> bool:
        """A file that the server has yet to measure is saved again once it has."""
        return any(self._admission.has_work(item, file) for file in item.files)

    def _unscanned_but_known(self, item: Item) -> bool:
        return any(
            self._catalog.possible_matches(item, file) or self._catalog.may_have_edits(file) for file in item.files
        )

    def _add(self, wants: Iterable[Want], just_saved: Sequence[Item]) -> None:
        room = max(0, MOST_BACKLOG - self._pending.backlog_size)
        added = list(candidates(wants, self._clock.now()).values())[:room]
        saved_ids = {item.id for item in just_saved}
        for candidate in added:
            if candidate.item.id in saved_ids:
                self._admission.disks.wake(candidate.key)
        self._pending.request(added)


def _title_of(item: Item) -> Title | None:
    """None for an episode outside any numbered season."""
    if not item.series_id:
        return Title(item.id)
    return None if item.season is None else Title(item.series_id, item.season)
