"""Demand from what people watched before. Lists cost a server dearly, so each is read only when it may have changed."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from sidecar.common import Common
from sidecar.demand.lists import Lists, read_play, read_user
from sidecar.demand.priority import Want
from sidecar.model import Item, Title, User
from sidecar.runtime.clock import DAY
from sidecar.servers.isolation import ask_each, ask_together
from sidecar.servers.server import MediaServer
from sidecar.servers.tracearr import Play, Tracearr

# Jellyfin moves a user's date of last activity at most once a minute, so more can follow the date that it shows.
QUIET_AFTER = 120.0
# Lists also change with nobody at a player, as when a tool marks episodes played. So each is read again after this.
KEPT_FOR = DAY


@dataclass
class CachedLists:
    lists: Lists
    read_at: float
    active_at: float  # the user's last activity, or the time of the play, as it was then
    outdated: bool = False


class History:
    def __init__(self, common: Common) -> None:
        self._common = common
        self._cached: dict[str, CachedLists] = {}  # by user id, or by a play's user and title
        self._items: dict[str, Item] = {}  # all that the cached lists want
        self._changed: set[str] = set()  # the ids of users, items and series, since the last refresh

    def followed(self) -> set[str]:
        return {series for cached in self._cached.values() for series in cached.lists.followed}

    def favourites(self) -> Counter[Title]:
        return Counter(title for cached in self._cached.values() for title in cached.lists.favourites)

    def wanted_by(self, user_id: str) -> list[Item]:
        cached = self._cached.get(user_id)
        return [want.item for want in cached.lists.wants] if cached else []

    def outdate(self, ids: Iterable[str]) -> None:
        """The next refresh reads these users' lists, and any list with one of these items or series."""
        self._changed.update(ids)

    def update(self, item: Item) -> None:
        if item.id in self._items and set(item.files) != set(self._items[item.id].files):
            self.outdate([item.id])

    async def read(self, server: MediaServer, tracearr: Tracearr | None, now: float) -> list[Want]:
        since = now - self._common.settings.demand.recent_days * DAY
        users = {
            user.id: user
            for user in await server.users()
            if user.active_at >= since and self._common.rules.counts(user)
        }
        plays = self._latest_plays(server, await tracearr.history(since) if tracearr else ())
        activity = {key: user.active_at for key, user in users.items()} | {key: play.at for key, play in plays.items()}
        self._cached = {key: cached for key, cached in self._cached.items() if key in activity}
        await self._mark_outdated(server)
        due = self._due(activity, now)

        async def read_lists(user: User) -> None:
            self._cached[user.id] = CachedLists(await read_user(server, user, since), now, user.active_at)

        answers = await ask_each(read_lists, [user for key, user in users.items() if key in due])
        if not self._cached:
            answers.raise_if_all_failed()
        due_plays = {key: play for key, play in plays.items() if key in due}
        await self._read_plays(server, due_plays, bool(tracearr and tracearr.server_id), now)
        wants = [want for cached in self._cached.values() for want in cached.lists.wants]
        self._items = {want.item.id: want.item for want in wants}
        return wants

    async def _mark_outdated(self, server: MediaServer) -> None:
        """One cheap request for each hundred items shows those that have been saved or removed."""
        answers = await ask_together(
            lambda items: server.change_tags({one.id: one.change_tag for one in items}), list(self._items.values())
        )
        tags = {item_id: tag for reply in answers.replies for item_id, tag in reply.items()}
        changed, self._changed = self._changed, set()
        for key, cached in self._cached.items():
            items = [want.item for want in cached.lists.wants]
            cached.outdated |= (
                key in changed
                or not changed.isdisjoint(cached.lists.followed)
                or any(item.id in changed or tags.get(item.id) != item.change_tag for item in items)
            )

    def _due(self, activity: Mapping[str, float], now: float) -> set[str]:
        quiet = {
            key: cached.read_at
            for key, cached in self._cached.items()
            if not cached.outdated and cached.active_at == activity[key] <= cached.read_at - QUIET_AFTER
        }
        # A few at a time, since all that were read at start-up grow old together.
        old = sorted((key for key, read_at in quiet.items() if abs(now - read_at) >= KEPT_FOR), key=quiet.__getitem__)
        return (activity.keys() - quiet.keys()) | set(
            old[: math.ceil(len(quiet) * self._common.settings.demand.refresh_seconds / KEPT_FOR)]
        )

    def _latest_plays(self, server: MediaServer, plays: Iterable[Play]) -> dict[str, Play]:
        latest: dict[str, Play] = {}
        for play in plays:
            if self._common.rules.counts(play.user) and play.server_kind.casefold() == server.kind.casefold():
                latest.setdefault(f"{play.user.id}/{play.name}", play)
        return latest

    async def _read_plays(self, server: MediaServer, plays: Mapping[str, Play], ids_are_ours: bool, now: float) -> None:
        listed = await ask_together(server.look_up, list({play.item_id for play in plays.values()}))
        items = {item_id: item for batch in listed.replies for item_id, item in batch.items()}
        failed = {item_id for item_id, _ in listed.failures}

        async def follow(key: str) -> None:
            play, lists = plays[key], Lists()
            if (item := items.get(play.item_id)) and (ids_are_ours or play.describes(item)):
                lists = await read_play(server, play, item)
            self._cached[key] = CachedLists(lists, now, play.at)

        await ask_each(follow, [key for key, play in plays.items() if play.item_id not in failed])
