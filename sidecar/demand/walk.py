"""The one walk of a library: which titles it has, when each arrived, and how likely each is to be started.

The walk lists no files, so it wakes no disk. It is kept in RAM, since the store already says what is done.
"""

import math
from collections import Counter
from collections.abc import Sequence

from sidecar.common import Common
from sidecar.demand.allowance import FILM_BYTES, SERIES_BYTES
from sidecar.model import Item, Title
from sidecar.runtime.clock import DAY
from sidecar.servers.isolation import ask_each, ask_together
from sidecar.servers.link import Link
from sidecar.servers.server import MediaServer

PAGE = 500
NEW_FOR = 2 * DAY  # after that, an arrival is backfill's
CLOCK_SLACK = 60.0  # a date that is further ahead of the server's clock is wrong
# A judgement, and not fitted to any data: a title's chance grows with its rating, and a new title's is far higher.
USUAL_RATING, NEW_TITLE_BOOST, BOOST_HALVES_IN = 6.5, 20.0, 14 * DAY


class Walk:
    def __init__(self, link: Link, common: Common) -> None:
        self._link, self._clock = link, common.clock
        # What a library held before the sidecar first ran has not arrived.
        self._since = next((scan.finished_at for scan in common.catalog.browse.recent_scans(1)), self._clock.now())
        # A server dates an item by its file, so a new item can have an old date and a touched one a new date.
        # So this has when each film and season was first seen, or 0 if the library already had it.
        self._first_seen: dict[tuple[str, int | None], float] = {}
        self.has_run = False

    async def run(self, with_episodes: bool) -> list[Title]:
        """Every film, series and season, by how likely it is to be started for the bytes that it takes."""
        titles: dict[str, Title] = {}
        start, total = 0, 1
        while start < total:
            page, total = await self._link.server.library_titles(start, PAGE, with_episodes)
            titles |= {title.id: title for title in page}
            start += PAGE
        for title in titles.values():
            if title.kind in ("Movie", "Season"):
                self._first_seen.setdefault(_key(title), self._if_recent(title))
        self.has_run = True
        # Viewers start about as many series as films, so one of a few series is likelier than one of many films.
        counts = Counter(title.kind for title in titles.values())
        of_kind = {kind: count * (SERIES_BYTES if kind == "Series" else FILM_BYTES) for kind, count in counts.items()}
        return sorted(titles.values(), key=lambda one: (-self._appeal(one) / of_kind[one.kind], -self.date(one)))

    def note_saved(self, item: Item) -> None:
        self._first_seen.setdefault(_key(item), self._clock.now() if self.has_run else self._if_recent(item))

    def arrived_at(self, entry: Item | Title) -> float:
        """When its film or season arrived; 0 unless that was lately."""
        at = self._first_seen.get(_key(entry), 0.0)
        return at if self._clock.now() - at < NEW_FOR else 0.0

    def date(self, entry: Item | Title) -> float:
        """When the server says that it was added, on our clock; 0 if that is in the future."""
        at = entry.added_at - self._link.clock_ahead
        return at if at <= self._clock.now() + CLOCK_SLACK else 0.0

    def _if_recent(self, entry: Item | Title) -> float:
        return at if (at := self.date(entry)) > self._since else 0.0

    def _appeal(self, title: Title) -> float:
        newness = math.exp2((self.date(title) - self._clock.now()) / BOOST_HALVES_IN)
        return (title.rating or USUAL_RATING) ** 2 * (1 + NEW_TITLE_BOOST * newness)


def _key(entry: Item | Title) -> tuple[str, int | None]:
    """What a film or a season has in common with its videos."""
    return (entry.series_id, entry.season) if entry.series_id else (entry.id, None)


async def first_videos(server: MediaServer, titles: Sequence[Title]) -> list[Item]:
    """What each title begins with, with its files, in the titles' order."""
    found: dict[str, Item | None] = {}

    async def find_pilot(series_id: str) -> None:
        found[series_id] = await server.first_episode(series_id)

    await ask_each(find_pilot, [title.id for title in titles if title.kind == "Series"])
    listed = await ask_together(server.look_up, [title.id for title in titles if title.kind != "Series"])
    found |= {item_id: item for batch in listed.replies for item_id, item in batch.items()}
    return [item for title in titles if (item := found.get(title.id))]


async def season_openers(server: MediaServer, series_ids: Sequence[str]) -> list[Item]:
    """The first episode that the server has of each season, without files."""
    answers = await ask_each(server.episodes, list(dict.fromkeys(series_ids)))
    by_season = {(one.series_id, one.season): one for episodes in answers.replies for one in reversed(episodes)}
    return [episode for episode in by_season.values() if episode.season != 0]
