"""One season of a series, with the episodes that differ from the rest."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from statistics import median

from sidecar.admin.actions import Admin, Unknown, each_file
from sidecar.admin.series import SeriesActions
from sidecar.admin.views.asking import asking, from_store
from sidecar.admin.views.explain import summaries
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
from sidecar.catalog.state import EXPECTED_TYPES, FileState
from sidecar.model import FileKey, Item, MediaFile, SegmentType
from sidecar.pipeline import Pipeline
from sidecar.servers.errors import ServerError
from sidecar.servers.isolation import ask_each

# An episode is odd if a segment's length is further from its season's median than both of these.
ODD_SECONDS, ODD_SHARE = 10.0, 0.3
FEWEST_TO_COMPARE = 3
MOST_ASKED = 100  # each file's markers cost a request, and a long-running series may be one season


async def season_of(daemon: Daemon, name: str, series_id: str, number: int | None) -> Season:
    pipeline, warning = Admin(daemon).pipeline_for(name, series_id), ""
    served: dict[FileKey, FileState] = {}
    records = daemon.catalog.browse.episodes(name, series_id)
    try:
        async with asking(pipeline) as server:
            episodes = await server.episodes(series_id)
            shown = _choose(episodes, number)
            expected = [record for record in records if (record.item.season or 0) == shown]
            listed = await pipeline.comparison.listed(
                [one.id for one in episodes if (one.season or 0) == shown], expected
            )
    except ServerError as error:
        if not records:
            raise
        episodes = [record.item for record in records]
        shown, warning = _choose(episodes, number), from_store(name, error)
        files = summaries(daemon, [record for record in records if (record.item.season or 0) == shown])
    else:
        served, warning = await _served(pipeline, listed)
        files = summaries(
            daemon, [served.get(file.key) or daemon.catalog.states.of(one, file) for one, file in each_file(listed)]
        )
    markers = {key.source_id: list(map(ServedMarker.of, one.served)) for key, one in served.items()}
    oddities = _oddities(files, markers)
    member = next((one for one in episodes if (one.season or 0) == shown), None)
    distrusted = daemon.catalog.complaints.distrusted(member) if member else {}
    return Season(
        series=Series.of(episodes[0]),
        season=shown,
        seasons=sorted({episode.season or 0 for episode in episodes}),
        episodes=[Episode(file, " ".join(oddities[file.source_id]), markers.get(file.source_id)) for file in files],
        warning=warning,
        types=series_types(daemon, episodes[0]),
        other_providers=list(_other_providers(list(served.values()))),
        distrusted=[Distrusted(kind, count) for kind, count in distrusted.items()],
        taught=taught_in_season(daemon, member or episodes[0]),
    )


def series_types(daemon: Daemon, episode: Item) -> list[SeriesType]:
    series = SeriesActions(daemon)
    off = daemon.catalog.series.types_off(episode)
    contents = {record.content_hash for record in daemon.catalog.series.records(episode) if record.gone_at is None}
    replaced = Counter(kind for content_hash in contents for kind in daemon.store.decisions.of(content_hash).replaced)
    advice = daemon.catalog.states.reach(episode.server).removal_advice
    return [
        SeriesType(kind, kind in off, series.theme_count(episode, kind), replaced[kind], advice) for kind in SegmentType
    ]


def taught_in_season(daemon: Daemon, episode: Item) -> list[Taught]:
    catalog = daemon.catalog
    if not (themes := catalog.series.themes(episode).taught):
        return []
    stored = catalog.browse.episodes(episode.server, episode.series_id)
    states = [
        catalog.states.of_record(one) for one in stored if one.item.season == episode.season and one.gone_at is None
    ]
    reports = []
    for kind in (theme.type for theme in themes):
        others = [state for state in states if kind not in state.facts.edits]
        results = [state.result.of(kind) for state in others if kind not in state.need.scan]
        found = sum(bool(result and result.taught) for result in results)
        reports.append(Taught(kind, found, len(results), len(others) - len(results)))
    return reports


async def any_episode(daemon: Daemon, name: str, series_id: str, season: int | None = None) -> Item:
    """What is done to a series or a season is done through one of its episodes."""
    async with asking(Admin(daemon).pipeline_for(name, series_id)) as server:
        return _first([one for one in await server.episodes(series_id) if season in (None, one.season or 0)])


def _first(episodes: list[Item]) -> Item:
    if not episodes:
        raise Unknown("The server has no such series or season, or it has no episodes.")
    return episodes[0]


def _choose(episodes: list[Item], number: int | None) -> int:
    """By default the first regular season. Episodes with no season go with the specials."""
    _first(episodes)
    return min((episode.season for episode in episodes if episode.season), default=0) if number is None else number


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


def _other_providers(states: list[FileState]) -> Iterator[OtherProviders]:
    for kind in SegmentType:
        marked = [state.types[kind] for state in states if kind in state.theirs]
        contested = [one.delivery.can_replace for one in marked if one.planned]
        replaced = sum(kind in state.facts.replaced for state in states)
        if marked or replaced:
            advice = "" if all(contested) else states[0].facts.reach.removal_advice
            yield OtherProviders(kind, len(marked), sum(contested), replaced, advice)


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
