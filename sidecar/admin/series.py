"""What an admin can do to a whole series: teach its theme, forget a wrong one, and turn a type off."""

from sidecar.admin.actions import Admin, NotAllowed
from sidecar.app import Daemon
from sidecar.model import Candidate, Item, MediaFile, Record, SegmentType
from sidecar.store.store import ADMIN
from sidecar.upkeep.pending import ChangeKind


class SeriesActions:
    """Each takes any episode of the series. Other episodes' markers follow in the background."""

    def __init__(self, daemon: Daemon) -> None:
        self._daemon, self._store, self._series = daemon, daemon.store, daemon.catalog.series

    def theme_count(self, item: Item, kind: SegmentType) -> int:
        return sum(theme.type is kind for theme in self._series.themes(item))

    def types_off(self, item: Item) -> frozenset[SegmentType]:
        return self._store.types_off.of(item)

    async def teach(self, item: Item, file: MediaFile) -> list[Candidate]:
        """Takes this episode's edited or pinned intro for the theme. Gives the episodes that are searched for it."""
        _require_series(item)
        record = self._daemon.catalog.record(file)
        edits = self._store.edits.of(record.content_hash) if record else []
        spans = [span for edit in edits if edit.type is SegmentType.INTRO for span in edit.spans]
        if not record or len(spans) != 1:
            raise NotAllowed("First save or pin one intro for this episode. The theme is taken from it.")
        if SegmentType.INTRO in self.types_off(item):
            raise NotAllowed("Intros are turned off for this series. Turn them on first.")
        admin = Admin(self._daemon)
        result = await admin.theme_of(item, file, spans[0])
        if not result.themes:
            raise NotAllowed(f"No theme can be taken from that intro. {result.note}")
        with self._store.database.write():
            self._series.teach(record, result.themes[0])
            self._audit("teach intro", [record])
        try:
            return await admin.scan_season(item)
        except NotAllowed as refusal:
            raise NotAllowed(f"The theme is learnt, but the season cannot be searched now. {refusal}") from None

    def forget_theme(self, item: Item, kind: SegmentType) -> None:
        """The markers that it found go too. Edits and pins stay."""
        _require_series(item)
        if not self.theme_count(item, kind):
            raise NotAllowed(f"No {kind} theme is known for this series.")
        records = self._series.records(item)
        with self._store.database.write():
            self._series.forget_themes(item, kind)
            self._audit(f"forget {kind} theme", records)
        self._republish(records)

    def turn(self, item: Item, kind: SegmentType, *, off: bool) -> None:
        """While a type is off it is not searched for, and only an admin's own times for it are published."""
        _require_series(item)
        records = self._store.files.of_series(item.server, item.series_id)
        with self._store.database.write():
            self._series.set_off(item, kind, off)
            self._audit(f"turn {kind} {'off' if off else 'on'} for the series", records)
        self._republish(records)

    def _audit(self, action: str, records: list[Record]) -> None:
        for record in records[:1]:
            self._store.audit(self._daemon.clock.now(), ADMIN, action, record)

    def _republish(self, records: list[Record]) -> None:
        for record in records:
            if record.gone_at is None and (pipeline := self._daemon.pipelines.get(record.item.server)):
                pipeline.changes.add(record.item.id, ChangeKind.RECHECK)


def _require_series(item: Item) -> None:
    if not item.series_id:
        raise NotAllowed("A film has no series.")
