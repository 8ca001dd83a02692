"""Search by title, number or file name. A server knows what was never scanned; the store stands in while it is down."""

import asyncio
import re
from dataclasses import dataclass

from sidecar.admin.views.asking import asking, from_store
from sidecar.admin.views.explain import summaries
from sidecar.admin.views.shapes import Listing, Series
from sidecar.app import Daemon
from sidecar.model import Item
from sidecar.pipeline import Pipeline
from sidecar.servers.errors import ServerError
from sidecar.servers.server import MediaServer

PAGE_SIZE = 50
MOST_SERIES_OPENED = 5  # to find an episode by its number
NUMBERED = re.compile(r"(.+?)[\s._-]+(?:S(\d{1,4})(?:\s?E(\d{1,4}))?|(\d{1,2})x(\d{1,4}))(?![^\W_]).*", re.IGNORECASE)
FILE_NAME = re.compile(r"(?:.*[/\\])?(.+)\.(?:mkv|mp4|m4v|avi|ts|m2ts|webm|mov|mpg|wmv|strm)", re.IGNORECASE)
FROM_YEAR = re.compile(r"(?<=.)[\s._(\[]+(19|20)\d\d(?![^\W_]).*")


@dataclass(frozen=True)
class Numbered:
    """An episode or a season as people write it: "Harbour Lights S01E02", "Harbour Lights S01"."""

    series: str
    season: int
    episode: int | None

    @classmethod
    def read(cls, text: str) -> "Numbered | None":
        if not (match := NUMBERED.fullmatch(text)):
            return None
        episode = match[3] or match[5]
        return cls(match[1], int(match[2] or match[4]), int(episode) if episode else None)

    def best(self, series: list[tuple[str, str]]) -> list[str]:
        """The ids of the series to look in, an exact name first."""
        ordered = sorted(series, key=lambda one: one[1].casefold() != self.series.casefold())
        return [series_id for series_id, _ in ordered[:MOST_SERIES_OPENED]]

    def names(self, item: Item) -> bool:
        if item.season != self.season or item.episode is None:
            return False
        return self.episode is None or item.episode <= self.episode <= (item.last_episode or item.episode)


async def search(daemon: Daemon, pipeline: Pipeline, text: str) -> Listing:
    name, browse, limit, warning = pipeline.link.name, daemon.catalog.browse, PAGE_SIZE + 1, ""
    by_file_name = browse.named(name, re.split(r"[/\\]", text)[-1] or text, limit)
    text = file_name[1] if (file_name := FILE_NAME.fullmatch(text)) else text
    numbered = Numbered.read(text)
    try:
        async with asking(pipeline) as server:
            (series, films), episodes = await asyncio.gather(
                _titled(server, text, limit), _episodes(server, text, numbered, limit)
            )
            truncated = max(len(series) + len(films), len(episodes), len(by_file_name)) > PAGE_SIZE
            found = [*films[:PAGE_SIZE], *(episodes or [record.item for record in by_file_name])[:PAGE_SIZE]]
            items = await pipeline.comparison.listed(list(dict.fromkeys(item.id for item in found)))
        files = summaries(daemon, items)
    except ServerError as error:
        warning = from_store(name, error, "stored series, films and files that begin with the text")
        series, records = browse.series_starting(name, text, limit), browse.films_starting(name, text, limit)
        truncated, records = max(len(series), len(records)) > PAGE_SIZE, records[:PAGE_SIZE]
        for series_id in numbered.best(browse.series_starting(name, numbered.series, limit)) if numbered else ():
            records += [
                record for record in browse.episodes(name, series_id) if numbered and numbered.names(record.item)
            ]
        files = summaries(daemon, records or by_file_name[:PAGE_SIZE])
    return Listing([Series(name, *one) for one in series[:PAGE_SIZE]], files, None, warning, truncated)


async def _titled(server: MediaServer, text: str, limit: int) -> tuple[list[tuple[str, str]], list[Item]]:
    """Series and films. A file's name has dots for spaces, and a year that the title lacks."""
    found, plain = await server.search(text, limit), re.sub(r"[._]+", " ", FROM_YEAR.sub("", text)).strip()
    return found if any(found) or plain in ("", text) else await server.search(plain, limit)


async def _episodes(server: MediaServer, text: str, numbered: Numbered | None, limit: int) -> list[Item]:
    found: list[Item] = []
    if numbered:
        series, _ = await _titled(server, numbered.series, limit)
        for series_id in numbered.best(series):
            found += filter(numbered.names, await server.episodes(series_id))
    return found or await server.search_episodes(text, limit)
