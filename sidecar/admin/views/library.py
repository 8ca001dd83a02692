"""Search, filters and seasons. The server knows what was never scanned; the store stands in while it is down."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from statistics import median

from sidecar.admin.actions import Admin, Unknown
from sidecar.admin.views.explain import Case
from sidecar.admin.views.shapes import Episode, File, Listing, Season, Series, State
from sidecar.admin.words import timecode
from sidecar.app import Daemon
from sidecar.model import Item, SegmentType
from sidecar.pipeline import Pipeline
from sidecar.servers.errors import ServerError, Unavailable
from sidecar.servers.server import MediaServer
from sidecar.store.browse import Browse, Filter

PAGE_SIZE = 50
PATIENCE_SECONDS = 8.0
# An episode is odd if a segment's length is further from its season's median than both of these.
ODD_SECONDS, ODD_SHARE = 10.0, 0.3
FEWEST_TO_COMPARE = 3


@asynccontextmanager
async def asking(pipeline: Pipeline) -> AsyncIterator[MediaServer]:
    """Someone is waiting for the page, so a slow server counts as one that is down."""
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            yield pipeline.link.server
    except TimeoutError:
        raise Unavailable(f"It did not answer within {PATIENCE_SECONDS:g} s.") from None


def from_store(server: str, error: ServerError, what: str = "what is stored") -> str:
    return f"The server {server!r} cannot be asked, so this shows only {what}. {error}"


def summaries(daemon: Daemon, items: Iterable[Item], listed: bool) -> list[File]:
    return [Case(daemon, item, file, listed).summary() for item in items for file in item.files]


async def listing(daemon: Daemon, text: str, only: Filter | None, offset: int) -> Listing:
    """A search if there is text, and otherwise a page of stored files."""
    if text := text.strip():
        found = await asyncio.gather(*(_search(daemon, pipeline, text) for pipeline in daemon.pipelines.values()))
        series, films = [one for part in found for one in part.series], [one for part in found for one in part.files]
        return Listing(series, films, None, " ".join(part.warning for part in found).strip())
    records = Browse(daemon.store).files(only, PAGE_SIZE + 1, offset)
    items = [record.item for record in records[:PAGE_SIZE]]
    series = list(dict.fromkeys(_series_of(item) for item in items if item.series_id))
    more = offset + PAGE_SIZE if len(records) > PAGE_SIZE else None
    return Listing(series, summaries(daemon, items, listed=False), more, "")


async def _search(daemon: Daemon, pipeline: Pipeline, text: str) -> Listing:
    name, warning = pipeline.name, ""
    try:
        async with asking(pipeline) as server:
            series, films = await server.search(text, PAGE_SIZE)
            films = await server.items([film.id for film in films])
    except ServerError as error:
        browse, warning = Browse(daemon.store), from_store(name, error, "stored titles that begin with the text")
        series = browse.series_starting(name, text, PAGE_SIZE)
        films = [record.item for record in browse.films_starting(name, text, PAGE_SIZE)]
    return Listing([Series(name, *one) for one in series], summaries(daemon, films, not warning), None, warning)


async def season(daemon: Daemon, name: str, series_id: str, number: int | None) -> Season:
    pipeline, warning = Admin(daemon).pipeline_for(name, series_id), ""
    try:
        async with asking(pipeline) as server:
            episodes = await server.episodes(series_id)
            shown, chosen = _choose(episodes, number)
            chosen = await server.items([episode.id for episode in chosen])
    except ServerError as error:
        episodes = [record.item for record in Browse(daemon.store).episodes(name, series_id)]
        if not episodes:
            raise
        (shown, chosen), warning = _choose(episodes, number), from_store(name, error)
    files = summaries(daemon, chosen, not warning)
    seasons = sorted({episode.season or 0 for episode in episodes})
    return Season(_series_of(episodes[0]), shown, seasons, _compared(files), warning)


def _choose(episodes: list[Item], number: int | None) -> tuple[int, list[Item]]:
    """By default the first regular season. Episodes with no season go with the specials."""
    if not episodes:
        raise Unknown("The server has no series with that id, or it has no episodes.")
    if number is None:
        number = min((episode.season for episode in episodes if episode.season), default=0)
    return number, [episode for episode in episodes if (episode.season or 0) == number]


def _series_of(item: Item) -> Series:
    return Series(item.server, item.series_id, item.series_name)


def _compared(files: list[File]) -> list[Episode]:
    scanned = [file for file in files if file.segments or file.state is State.NOTHING_FOUND]
    oddities: dict[str, list[str]] = {file.source_id: [] for file in files}
    for kind in SegmentType if len(scanned) >= FEWEST_TO_COMPARE else ():
        lengths = {file.source_id: sum(part.length for part in file.segments if part.type is kind) for file in scanned}
        usual = median(lengths.values())
        for source_id, length in lengths.items():
            if usual and abs(length - usual) > max(ODD_SECONDS, ODD_SHARE * usual):
                has = f"{timecode(length, False)} of" if length else "No"
                oddities[source_id].append(f"{has} {kind}, where {timecode(usual, False)} is usual.")
    return [Episode(file, " ".join(oddities[file.source_id])) for file in files]
