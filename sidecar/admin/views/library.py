"""The lists of stored files."""

import asyncio
from contextlib import suppress

from sidecar.admin.views.asking import asking
from sidecar.admin.views.explain import summaries
from sidecar.admin.views.search import PAGE_SIZE, search
from sidecar.admin.views.shapes import Listing, Series
from sidecar.app import Daemon
from sidecar.catalog.state import Filter as Filter
from sidecar.model import Record
from sidecar.servers.errors import ServerError

STILL_SORTING = "Files are still being sorted into lists after an upgrade or a change of settings."


async def listing(daemon: Daemon, text: str, only: Filter | None, offset: int) -> Listing:
    """A search if there is text, and otherwise a page of stored files."""
    if text := text.strip():
        found = await asyncio.gather(*(search(daemon, pipeline, text) for pipeline in daemon.pipelines.values()))
        series, files = [one for part in found for one in part.series], [one for part in found for one in part.files]
        warning = " ".join(part.warning for part in found).strip()
        return Listing(series, files, None, warning, any(part.truncated for part in found))
    browse = daemon.catalog.browse
    warning = "" if not only or await daemon.catalog.states.catch_up() else STILL_SORTING
    if only in (Filter.ATTENTION, Filter.DISAGREEMENTS):
        await _note_departures(daemon, browse.listed(only, PAGE_SIZE, offset))
    records = browse.listed(only, PAGE_SIZE + 1, offset)
    shown = records[:PAGE_SIZE]
    series = list(dict.fromkeys(Series.of(record.item) for record in shown if record.item.series_id))
    more = offset + PAGE_SIZE if len(records) > PAGE_SIZE else None
    return Listing(series, summaries(daemon, shown), more, warning, offset=offset)


async def _note_departures(daemon: Daemon, records: list[Record]) -> None:
    """The change feed does not list removals, and nobody should be sent to a file that has gone."""
    for name, pipeline in daemon.pipelines.items():
        with suppress(ServerError):
            async with asking(pipeline):
                await pipeline.comparison.note_departures([record for record in records if record.item.server == name])
