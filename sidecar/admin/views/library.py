"""The lists of stored files."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from sidecar.admin.views.asking import asking
from sidecar.admin.views.explain import summaries
from sidecar.admin.views.search import PAGE_SIZE, search
from sidecar.admin.views.shapes import Listing, Series
from sidecar.app import Daemon
from sidecar.catalog.state import MARKED
from sidecar.catalog.state import Filter as Filter
from sidecar.model import Item, Record
from sidecar.servers.errors import ServerError
from sidecar.servers.isolation import ask_each

STILL_SORTING = "Files are still being sorted into lists after an upgrade or a change of settings."


async def listing(daemon: Daemon, text: str, only: Filter | None, offset: int) -> Listing:
    """A search if there is text, and otherwise a page of stored files."""
    if text := text.strip():
        found = await asyncio.gather(*(search(daemon, pipeline, text) for pipeline in daemon.pipelines.values()))
        series, files = [one for part in found for one in part.series], [one for part in found for one in part.files]
        warning = " ".join(part.warning for part in found).strip()
        return Listing(await with_shares(daemon, series), files, None, warning, any(part.truncated for part in found))
    browse = daemon.catalog.browse
    warning = "" if not only or await daemon.catalog.states.catch_up() else STILL_SORTING
    if only in (Filter.ATTENTION, Filter.DISAGREEMENTS):
        await _note_departures(daemon, browse.listed(only, PAGE_SIZE, offset))
    records = browse.listed(only, PAGE_SIZE + 1, offset)
    shown = records[:PAGE_SIZE]
    series = list(dict.fromkeys(Series.of(record.item) for record in shown if record.item.series_id))
    more = offset + PAGE_SIZE if len(records) > PAGE_SIZE else None
    series = series if only else await with_shares(daemon, series)
    return Listing(series, summaries(daemon, shown), more, warning, offset=offset)


async def with_shares(daemon: Daemon, series: list[Series]) -> list[Series]:
    """Counting a series' episodes costs a request, so only those with a marked episode are counted."""
    shares = {one: share_of(daemon, one) for one in series}

    async def count(one: Series) -> None:
        shares[one] = share_of(daemon, one, await daemon.pipelines[one.server].link.server.episodes(one.id))

    for name, pipeline in daemon.pipelines.items():
        with suppress(ServerError):
            async with asking(pipeline):
                await ask_each(count, [one for one in series if one.server == name and shares[one].marked])
    return list(shares.values())


def share_of(daemon: Daemon, series: Series, episodes: list[Item] | None = None) -> Series:
    marked = {one.item_id for one in daemon.catalog.browse.tags_in_series(series.server, series.id, having=MARKED)}
    if episodes is None:
        return replace(series, marked=len(marked))
    return replace(series, marked=sum(one.id in marked for one in episodes), episodes=len(episodes))


async def _note_departures(daemon: Daemon, records: list[Record]) -> None:
    """The change feed does not list removals, and nobody should be sent to a file that has gone."""
    for name, pipeline in daemon.pipelines.items():
        with suppress(ServerError):
            async with asking(pipeline):
                await pipeline.comparison.note_departures([record for record in records if record.item.server == name])
