"""One season of a series, with the episodes that differ from the rest."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import chain
from statistics import median

from sidecar.admin.actions import Admin, Unknown, each_file
from sidecar.admin.series import SeriesActions
from sidecar.admin.views.asking import asking, from_store
from sidecar.admin.views.explain import summaries
from sidecar.admin.views.library import STILL_SORTING, share_of
from sidecar.admin.views.shapes import (
    Distrusted,
    Episode,
    File,
    OtherProviders,
    Season,
    Series,
    SeriesType,
    ServedMarker,
    Taught,
)
from sidecar.admin.words import counted, timecode
from sidecar.app import Daemon
from sidecar.catalog.state import EXPECTED_TYPES, FileState, Readiness, Tally
from sidecar.model import FileKey, Item, MediaFile, SegmentType
from sidecar.pipeline import Pipeline
from sidecar.servers.errors import ServerError
from sidecar.servers.isolation import ask_each

# An episode is odd if a segment's length is further from its season's median than both of these.
ODD_SECONDS, ODD_SHARE = 10.0, 0.3
FEWEST_TO_COMPARE = 3
MOST_ASKED = 100  # each file's markers cost a request, and a long-running series may be one season
NONE_OF_OURS = "We have none of our own for those."


async def season_of(
    daemon: Daemon, name: str, series_id: str, number: int | None, offset: int = 0, limit: int | None = None
) -> Season:
    """`offset` and `limit` choose the episodes that are listed. Every count is of the whole season."""
    pipeline, catalog = Admin(daemon).pipeline_for(name, series_id), daemon.catalog
    page = slice(offset, limit and offset + limit)
    served: dict[FileKey, FileState] = {}
    try:
        async with asking(pipeline) as server:
            episodes = await server.episodes(series_id)
            shown, members = _season_in(episodes, number)
            on_page, present = [one.id for one in members[page]], {one.id for one in members}
            stored = {one.item_id for one in catalog.browse.tags_in_series(name, series_id) if one.season == shown}
            checked = [*on_page, *(stored - present)]
            expected = [record for item_id in checked for record in catalog.browse.of_item(name, item_id)]
            listed = await pipeline.comparison.listed(on_page, expected)
    except ServerError as error:
        if not (episodes := list({one.item.id: one.item for one in catalog.browse.episodes(name, series_id)}.values())):
            raise
        (shown, members), warning = _season_in(episodes, number), from_store(name, error)
        states = [
            catalog.states.of_record(one) for item in members[page] for one in catalog.browse.of_item(name, item.id)
        ]
    else:
        served, warning = await _served(pipeline, listed)
        states = [served.get(file.key) or catalog.states.of(one, file) for one, file in each_file(listed)]
    files = summaries(daemon, states)
    markers = {key.source_id: list(map(ServedMarker.of, one.served)) for key, one in served.items()}
    oddities = _oddities(files, markers)

    warning = warning or ("" if await catalog.states.catch_up() else STILL_SORTING)
    tagged = catalog.browse.tags_in_series(name, series_id)
    elsewhere = {one.id for one in members} - {one.id for one in members[page]}
    tags = {one.source_id: one.tags for one in tagged if one.item_id in elsewhere}
    tags |= {state.facts.file.key.source_id: state.tallies for state in states}
    counts = Counter(chain(*tags.values()))
    unread = len(elsewhere - {one.item_id for one in tagged})
    distrusted = catalog.complaints.distrusted(members[0]) if members else {}
    requested, still_to_scan = pipeline.requests.progress(series_id)
    return Season(
        series=share_of(daemon, Series.of(episodes[0]), episodes if pipeline.link.up else None),
        season=shown,
        seasons=sorted({episode.season or 0 for episode in episodes}),
        episodes=[Episode(file, " ".join(oddities[file.source_id]), markers.get(file.source_id)) for file in files],
        warning=warning,
        types=series_types(daemon, episodes[0]),
        other_providers=list(_other_providers(counts, catalog.states.reach(name).removal_advice)),
        distrusted=[Distrusted(kind, count) for kind, count in distrusted.items()],
        taught=await taught_in_season(daemon, members[0]) if members else [],
        file_count=len(tags) + unread,
        ready_count=counts[Readiness.READY],
        unread_count=unread,
        episode_count=len(members),
        requested=requested,
        still_to_scan=still_to_scan,
    )


def series_types(daemon: Daemon, episode: Item) -> list[SeriesType]:
    series, catalog = SeriesActions(daemon), daemon.catalog
    off, advice = catalog.series.types_off(episode), catalog.states.reach(episode.server).removal_advice
    replaced = catalog.browse.tags_in_series(episode.server, episode.series_id, having=Tally.REPLACED)
    counts = Counter(chain(*(one.tags for one in replaced)))
    return [
        SeriesType(kind, kind in off, series.theme_count(episode, kind), counts[Tally.REPLACED.of(kind)], advice)
        for kind in SegmentType
    ]


async def taught_in_season(daemon: Daemon, episode: Item) -> list[Taught]:
    """A teaching is told of while the season has an edit of its type. A file waits only if its scan is asked for."""
    catalog, server, season = daemon.catalog, episode.server, episode.season or 0
    if not (themes := catalog.series.themes(episode).taught):
        return []
    await catalog.states.catch_up()
    files = [one for one in catalog.browse.tags_in_series(server, episode.series_id) if one.season == season]
    counts, pending = Counter(chain(*(one.tags for one in files))), daemon.pipelines[server].pending
    asked = [set(one.tags) for one in files if pending.strongest(FileKey(server, one.source_id))]
    reports = []
    for kind in (theme.type for theme in themes if counts[Tally.EDITED.of(theme.type)]):
        waiting = sum(tags.isdisjoint((Tally.EDITED.of(kind), Tally.SEARCHED.of(kind))) for tags in asked)
        reports.append(Taught(kind, counts[Tally.TAUGHT.of(kind)], counts[Tally.SEARCHED.of(kind)], waiting))
    return reports


async def any_episode(daemon: Daemon, name: str, series_id: str, season: int | None = None) -> Item:
    """What is done to a series or a season is done through one of its episodes."""
    async with asking(Admin(daemon).pipeline_for(name, series_id)) as server:
        return _first([one for one in await server.episodes(series_id) if season in (None, one.season or 0)])


def _first(episodes: list[Item]) -> Item:
    if not episodes:
        raise Unknown("The server has no such series or season, or it has no episodes.")
    return episodes[0]


def _season_in(episodes: list[Item], number: int | None) -> tuple[int, list[Item]]:
    """By default the first regular season. Episodes with no season go with the specials."""
    _first(episodes)
    shown = min((one.season for one in episodes if one.season), default=0) if number is None else number
    return shown, [one for one in episodes if (one.season or 0) == shown]


async def _served(pipeline: Pipeline, episodes: list[Item]) -> tuple[dict[FileKey, FileState], str]:
    """What players get, and a warning if that is not known for every file."""
    files = each_file(episodes)
    served: dict[FileKey, FileState] = {}

    async def ask(version: tuple[Item, MediaFile]) -> None:
        served[version[1].key] = await pipeline.publisher.look(*version)

    with suppress(ServerError):
        async with asking(pipeline):
            await ask_each(ask, files[:MOST_ASKED])
    if unknown := len(files) - len(served):
        return served, f"For {counted(unknown, 'file')} this shows our records, which may not be what players get."
    return served, ""


def _other_providers(counts: Counter[str], removal_advice: str) -> Iterator[OtherProviders]:
    for kind in SegmentType:
        marked, replaced = counts[Tally.THEIRS.of(kind)], counts[Tally.REPLACED.of(kind)]
        if marked or replaced:
            replaceable, stuck = counts[Tally.REPLACEABLE.of(kind)], counts[Tally.IRREPLACEABLE.of(kind)]
            advice = removal_advice if stuck else "" if replaceable or not marked else NONE_OF_OURS
            yield OtherProviders(kind, marked, replaceable, replaced, advice)


def _oddities(files: list[File], markers: Mapping[str, list[ServedMarker]]) -> dict[str, list[str]]:
    """By source id. Where players get another provider's marker, that is the one compared."""
    oddities: dict[str, list[str]] = {file.source_id: [] for file in files}
    for kind in EXPECTED_TYPES:
        lengths = {}
        for file in files:
            if theirs := [one for one in markers.get(file.source_id, []) if one.type is kind and not one.ours]:
                lengths[file.source_id] = sum((one.end or file.runtime) - one.start for one in theirs)
            elif kind not in file.left_to_others and (file.ready or any(part.type is kind for part in file.segments)):
                lengths[file.source_id] = sum(part.length for part in file.segments if part.type is kind)
        usual = median(lengths.values()) if len(lengths) >= FEWEST_TO_COMPARE else 0
        for source_id, length in lengths.items():
            if usual and abs(length - usual) > max(ODD_SECONDS, ODD_SHARE * usual):
                has = f"{timecode(length, False)} of" if length else "No"
                oddities[source_id].append(f"{has} {kind}, where {timecode(usual, False)} is usual.")
    return oddities
