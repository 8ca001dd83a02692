"""One season of a series, with the episodes that differ from the rest."""

from statistics import median

from sidecar.admin.actions import Admin, Unknown
from sidecar.admin.series import SeriesActions
from sidecar.admin.views.asking import asking, from_store
from sidecar.admin.views.explain import summaries
from sidecar.admin.views.shapes import Episode, File, Season, Series, SeriesType, State
from sidecar.admin.words import timecode
from sidecar.app import Daemon
from sidecar.model import Item, SegmentType
from sidecar.servers.errors import ServerError
from sidecar.store.browse import EXPECTED_TYPES, Browse

# An episode is odd if a segment's length is further from its season's median than both of these.
ODD_SECONDS, ODD_SHARE = 10.0, 0.3
FEWEST_TO_COMPARE = 3


async def season_of(daemon: Daemon, name: str, series_id: str, number: int | None) -> Season:
    pipeline, warning = Admin(daemon).pipeline_for(name, series_id), ""
    try:
        async with asking(pipeline) as server:
            episodes = await server.episodes(series_id)
            shown = _choose(episodes, number)
            files = summaries(daemon, await server.items([one.id for one in episodes if (one.season or 0) == shown]))
    except ServerError as error:
        if not (records := Browse(daemon.store).episodes(name, series_id)):
            raise
        episodes = [record.item for record in records]
        shown, warning = _choose(episodes, number), from_store(name, error)
        files = summaries(daemon, [record for record in records if (record.item.season or 0) == shown])
    seasons = sorted({episode.season or 0 for episode in episodes})
    return Season(Series.of(episodes[0]), shown, seasons, _compared(files), warning, series_types(daemon, episodes[0]))


def series_types(daemon: Daemon, episode: Item) -> list[SeriesType]:
    series = SeriesActions(daemon)
    off = series.types_off(episode)
    return [SeriesType(kind, kind in off, series.theme_count(episode, kind)) for kind in SegmentType]


async def any_episode(daemon: Daemon, name: str, series_id: str) -> Item:
    """What is done to a series is done through one of its episodes."""
    async with asking(Admin(daemon).pipeline_for(name, series_id)) as server:
        return _first(await server.episodes(series_id))


def _first(episodes: list[Item]) -> Item:
    if not episodes:
        raise Unknown("The server has no series with that id, or it has no episodes.")
    return episodes[0]


def _choose(episodes: list[Item], number: int | None) -> int:
    """By default the first regular season. Episodes with no season go with the specials."""
    _first(episodes)
    return min((episode.season for episode in episodes if episode.season), default=0) if number is None else number


def _compared(files: list[File]) -> list[Episode]:
    scanned = [file for file in files if file.segments or file.state is State.NOTHING_FOUND]
    oddities: dict[str, list[str]] = {file.source_id: [] for file in files}
    for kind in EXPECTED_TYPES:
        ours = [file for file in scanned if kind not in file.left_to_others]
        lengths = {file.source_id: sum(part.length for part in file.segments if part.type is kind) for file in ours}
        usual = median(lengths.values()) if len(lengths) >= FEWEST_TO_COMPARE else 0
        for source_id, length in lengths.items():
            if usual and abs(length - usual) > max(ODD_SECONDS, ODD_SHARE * usual):
                has = f"{timecode(length, False)} of" if length else "No"
                oddities[source_id].append(f"{has} {kind}, where {timecode(usual, False)} is usual.")
    return [Episode(file, " ".join(oddities[file.source_id])) for file in files]
