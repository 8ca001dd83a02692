"""Search and the lists of stored files. A server knows what was never scanned; the store stands in while it is down."""

import asyncio
import re
from dataclasses import dataclass
from functools import lru_cache

from sidecar.admin.views.asking import asking, from_store
from sidecar.admin.views.explain import publishes, summaries
from sidecar.admin.views.shapes import Listing, Series
from sidecar.app import Daemon
from sidecar.model import Item, Record
from sidecar.pipeline import Pipeline
from sidecar.servers.errors import ServerError
from sidecar.servers.server import MediaServer
from sidecar.store.browse import Browse
from sidecar.store.browse import Filter as Filter
from sidecar.store.store import Store

PAGE_SIZE = 50
MOST_SERIES_OPENED = 5  # to find an episode by its number
NUMBERED = re.compile(r"(.+?)[\s.-]+(?:S(\d{1,4})\s?E|(\d{1,2})x)(\d{1,4})\b.*", re.IGNORECASE)


@dataclass(frozen=True)
class Numbered:
    """An episode as the console prints it: "Harbour Lights S01E02"."""

    series: str
    season: int
    episode: int

    @classmethod
    def read(cls, text: str) -> "Numbered | None":
        match = NUMBERED.fullmatch(text)
        return cls(match[1], int(match[2] or match[3]), int(match[4])) if match else None

    def best(self, series: list[tuple[str, str]]) -> list[str]:
        """The ids of the series to look in, an exact name first."""
        ordered = sorted(series, key=lambda one: one[1].casefold() != self.series.casefold())
        return [series_id for series_id, _ in ordered[:MOST_SERIES_OPENED]]

    def names(self, item: Item) -> bool:
        if item.season != self.season or item.episode is None:
            return False
        return item.episode <= self.episode <= (item.last_episode or item.episode)


async def listing(daemon: Daemon, text: str, only: Filter | None, offset: int) -> Listing:
    """A search if there is text, and otherwise a page of stored files."""
    if text := text.strip():
        found = await asyncio.gather(*(_search(daemon, pipeline, text) for pipeline in daemon.pipelines.values()))
        series, files = [one for part in found for one in part.series], [one for part in found for one in part.files]
        warning = " ".join(part.warning for part in found).strip()
        return Listing(series, files, None, warning, any(part.truncated for part in found))
    records = stored(daemon, only, PAGE_SIZE + 1, offset)
    shown = records[:PAGE_SIZE]
    series = list(dict.fromkeys(Series.of(record.item) for record in shown if record.item.series_id))
    more = offset + PAGE_SIZE if len(records) > PAGE_SIZE else None
    return Listing(series, summaries(daemon, shown), more, "")


def stored(daemon: Daemon, only: Filter | None, limit: int, offset: int = 0) -> list[Record]:
    browse = Browse(daemon.store)
    if only is Filter.ATTENTION:
        return browse.needing_attention(_publishing(daemon), limit, offset)
    return browse.files(only, limit, offset)


def attention_count(daemon: Daemon) -> int:
    """The overview asks every few seconds. So it stops one past a page, and counts again only after a write."""
    database = daemon.store.database
    writes = database.db.conn.total_changes, database.outside_writes()
    return _attention_count(daemon.store, tuple(_publishing(daemon).items()), writes)


@lru_cache(maxsize=1)
def _attention_count(store: Store, publishing: tuple[tuple[str, bool], ...], writes: tuple[int, int]) -> int:
    return Browse(store).count_needing_attention(dict(publishing), PAGE_SIZE + 1)


def _publishing(daemon: Daemon) -> dict[str, bool]:
    return {name: publishes(daemon, line) for name, line in daemon.pipelines.items()}


async def _search(daemon: Daemon, pipeline: Pipeline, text: str) -> Listing:
    name, numbered, limit, warning = pipeline.name, Numbered.read(text), PAGE_SIZE + 1, ""
    try:
        async with asking(pipeline) as server:
            (series, films), episodes = await asyncio.gather(
                server.search(text, limit), _episodes(server, text, numbered, limit)
            )
            truncated = max(len(series) + len(films), len(episodes)) > PAGE_SIZE
            items = await server.items([item.id for item in films[:PAGE_SIZE] + episodes[:PAGE_SIZE]])
        files = summaries(daemon, items)
    except ServerError as error:
        browse = Browse(daemon.store)
        warning = from_store(name, error, "stored series and films that begin with the text")
        series, records = browse.series_starting(name, text, limit), browse.films_starting(name, text, limit)
        truncated, records = max(len(series), len(records)) > PAGE_SIZE, records[:PAGE_SIZE]
        if numbered:
            for series_id in numbered.best(browse.series_starting(name, numbered.series, limit)):
                records += [record for record in browse.episodes(name, series_id) if numbered.names(record.item)]
        files = summaries(daemon, records)
    return Listing([Series(name, *one) for one in series[:PAGE_SIZE]], files, None, warning, truncated)


async def _episodes(server: MediaServer, text: str, numbered: Numbered | None, limit: int) -> list[Item]:
    found: list[Item] = []
    if numbered:
        series, _ = await server.search(numbered.series, limit)
        for series_id in numbered.best(series):
            found += filter(numbered.names, await server.episodes(series_id))
    return found or await server.search_episodes(text, limit)
