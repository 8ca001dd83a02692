"""A server's series and films, library by library."""

from dataclasses import dataclass

from sidecar.admin.actions import Unknown
from sidecar.admin.views.asking import asking
from sidecar.admin.views.explain import summaries
from sidecar.admin.views.library import with_shares
from sidecar.admin.views.search import PAGE_SIZE
from sidecar.admin.views.shapes import File, Listing, Series
from sidecar.app import Daemon
from sidecar.model import Library
from sidecar.pipeline import Pipeline

SUGGESTIONS = 6


@dataclass(frozen=True)
class Shelf:
    server: str
    library: Library


def shelves(daemon: Daemon) -> list[Shelf]:
    return [Shelf(name, library) for name, pipeline in daemon.pipelines.items() for library in pipeline.link.libraries]


async def titles_in(daemon: Daemon, server: str, library_id: str, offset: int) -> tuple[Shelf, Listing]:
    if not (
        shelf := next((one for one in shelves(daemon) if (one.server, one.library.id) == (server, library_id)), None)
    ):
        raise Unknown("There is no such library, or its server has not been reached.")
    async with asking(daemon.pipelines[server]) as asked:
        series, films, total = await asked.titles(shelf.library, offset, PAGE_SIZE)
        listed = await asked.look_up([film.id for film in films])
    files = summaries(daemon, [listed[film.id] for film in films if film.id in listed])
    more = offset + PAGE_SIZE if offset + PAGE_SIZE < total else None
    return shelf, Listing(await with_shares(daemon, [Series(server, *one) for one in series]), files, more, "")


async def first_titles(daemon: Daemon, pipeline: Pipeline, text: str) -> list[File]:
    """For a first scan: the films and first episodes that match the text, or else the newest."""
    async with asking(pipeline) as asked:
        if text:
            series, films = await asked.search(text, SUGGESTIONS)
            series_ids, film_ids = [series_id for series_id, _ in series], [film.id for film in films]
        else:
            series_ids, film_ids = [await asked.newest_ids(types, SUGGESTIONS) for types in ("Series", "Movie")]
        episodes = [await asked.first_episode(series_id) for series_id in series_ids]
        return summaries(daemon, [*filter(None, episodes), *await asked.items(film_ids)])
