"""What is known about a whole series: which show it is, its themes, and what an admin has decided about it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sidecar.catalog.facts import SeriesFacts
from sidecar.detect.request import SiblingResult
from sidecar.detect.season import ThemeSearch
from sidecar.model import Item, MediaFile, Record, ScanResult, SegmentType, Status, Theme
from sidecar.store.store import Store
from sidecar.store.themes import RulingAction, UnfinishedSearch

SIBLING_RESULTS = 4
NEARBY_EPISODES = 8  # that say whether an opening is new
SAMPLES = 3  # of a series' episodes, to recognise it by


@dataclass(frozen=True)
class KnownThemes:
    all: tuple[Theme, ...]  # each type's newest first
    taught: tuple[Theme, ...]  # by an admin, for the episode's season
    newest_ids: dict[SegmentType, int]


class SeriesCatalog:
    """An episode stands for its show, under whichever server and id."""

    def __init__(self, store: Store, on_switch: Callable[[], None]) -> None:
        self._store, self._on_switch, self._id_of = store, on_switch, store.series.id_of

    def identity(self, item: Item) -> int:
        """Equal for episodes of one show. 0 if nothing is stored about it."""
        return self._store.series.identity(self._id_of(item))

    def records(self, item: Item) -> list[Record]:
        return self._store.files.of_show(self._id_of(item))

    def lookalike_episodes(self, item: Item) -> list[Record]:
        """Stored episodes of other shows. If the item's series has one of these files, it is that show."""
        return [
            one for other in self._store.series.lookalikes(item) for one in self._store.files.samples(other, SAMPLES)
        ]

    def join_by_content(self, record: Record, copies: Sequence[Record]) -> None:
        """`copies` have the record's content.

        One file under another name proves little, as a crossover or a misfiled episode is in two shows.
        """
        series, own, item = self._store.series, self._id_of(record.item), record.item
        for copy in copies:
            if not (own and (other := copy.series)) or series.identity(own) == series.identity(other):
                continue
            if (copy.item.season, copy.item.episode) == (item.season, item.episode):
                known, shared = series.overlap(own, other)
                if copy.item.series_name.casefold() == item.series_name.casefold() or shared >= min(2, known) > 0:
                    series.join(own, other)
                    self._on_switch()

    def doubt_ids(self, server: str) -> None:
        self._store.series.doubt_ids(server)

    def facts(self, item: Item, file: MediaFile, result: ScanResult, byte_limit: int) -> SeriesFacts:
        if not (series := self._id_of(item)):
            return SeriesFacts()
        themes = self._store.themes
        if not any(part.wants_theme for part in result.types):
            return SeriesFacts(themes.newest_ids(series), themes.rulings(series))
        scan_now = self._store.scans.last_scan_now(file.key)
        searches = themes.searches(series, item.season, scan_now, byte_limit)
        return SeriesFacts(themes.newest_ids(series), themes.rulings(series), searches, scan_now)

    def sibling_results(self, item: Item) -> tuple[SiblingResult, ...]:
        """The nearest scanned episodes' results."""
        results = (one.scan.result for one in self._nearest(item, SIBLING_RESULTS) if one.scan)
        return tuple(SiblingResult(one.duration, one.segments, one.content_hash) for one in results if one.duration)

    def has_new_opening(self, item: Item, result: ScanResult) -> bool:
        """Its theme is not that of the episodes just before it. Failing those, its season's first intro is new."""
        if not (item.season and item.episode and (intro := result.of(SegmentType.INTRO)) and intro.segments):
            return False
        earlier = [
            (record.item, other)
            for record in self._nearest(item, NEARBY_EPISODES)
            if (record.item.season or 0, record.item.episode or 0) < (item.season, item.episode)
            if record.scan and (other := record.scan.result.of(SegmentType.INTRO))
        ]
        if intro.theme and (themes := {other.theme for _, other in earlier if other.theme}):
            return intro.theme not in themes
        without_intro = {
            number
            for one, other in earlier
            if one.season == item.season and one.episode and not (other.segments or other.status is Status.COVERED)
            for number in range(one.episode, (one.last_episode or one.episode) + 1)
        }
        return len(without_intro) >= item.episode - 1

    def themes(self, item: Item) -> KnownThemes:
        series = self._id_of(item)
        by_id = {key: theme for kind in SegmentType for key, theme in self._store.themes.of(series, kind).items()}
        taught = tuple(by_id[key] for key in self._taught_ids(item).values() if key in by_id)
        return KnownThemes(tuple(by_id.values()), taught, self._store.themes.newest_ids(series))

    def take_search(
        self,
        record: Record,
        search: ThemeSearch,
        themes: Sequence[Theme],
        unfinished: UnfinishedSearch | None,
        limit: int,
    ) -> None:
        """One turn of learning from this file. `limit` is the byte limit, if that ended the search for good."""
        with self._store.database.write():
            self._store.themes.add_search(record, search, limit)
            self._store.themes.set_unfinished(record.item, search.type, unfinished)
            for theme in themes:
                self._store.themes.add(self._id_of(record.item), theme)

    def unfinished(self, item: Item, kind: SegmentType) -> tuple[Record, UnfinishedSearch] | None:
        """With the episode that it began with."""
        search = self._store.themes.unfinished(item, kind)
        record = self._store.files.get(search.key) if search else None
        return (record, search) if record and search and record.gone_at is None else None

    def drop_unfinished(self, item: Item, kind: SegmentType) -> None:
        self._store.themes.set_unfinished(item, kind, None)

    def teach(self, item: Item, theme: Theme) -> None:
        """The season is searched for this theme first. It takes the place of one that was taught there before."""
        with self._store.database.write():
            series, themes = self._store.series.add(item), self._store.themes
            if earlier := self._taught_ids(item).get(theme.type):
                themes.delete(series, theme.type, only=earlier)
            themes.add_ruling(series, item.season, theme.type, RulingAction.TEACH, themes.add(series, theme))
            self.drop_unfinished(item, theme.type)

    def forget_themes(self, item: Item, kind: SegmentType) -> None:
        """The seasons scanned so far are not searched again unasked, as that would learn the same theme."""
        series, themes = self._id_of(item), self._store.themes
        newest = themes.newest_ids(series).get(kind, 0)
        with self._store.database.write():
            for season in {item.season, *(record.item.season for record in self.records(item) if record.scan)}:
                themes.add_ruling(series, season, kind, RulingAction.FORGET, newest)
            themes.delete(series, kind)
            self.drop_unfinished(item, kind)

    def types_off(self, item: Item) -> frozenset[SegmentType]:
        return self._store.types_off.of(self._id_of(item), item)

    def set_off(self, item: Item, kind: SegmentType, off: bool) -> None:
        self._store.types_off.set(item, kind, off)
        self._on_switch()

    def _nearest(self, item: Item, limit: int) -> list[Record]:
        return self._store.files.nearest_siblings(self._id_of(item), item, limit)

    def _taught_ids(self, item: Item) -> dict[SegmentType, int]:
        latest = {one.type: one for one in self._store.themes.rulings(self._id_of(item)) if one.season == item.season}
        return {kind: ruling.theme for kind, ruling in latest.items() if ruling.action is RulingAction.TEACH}
