"""What an admin can do to a whole series: teach its theme, forget a wrong one, and turn a type off."""

from contextlib import suppress

from sidecar.admin.actions import Admin, NotAllowed
from sidecar.app import Daemon
from sidecar.model import Candidate, Item, MediaFile, Record, SegmentType
from sidecar.runtime.errors import Problem
from sidecar.store.decisions import Actor


class SeriesActions:
    """Each takes any episode of the series. Other episodes' markers follow in the background."""

    def __init__(self, daemon: Daemon) -> None:
        self._daemon, self._store = daemon, daemon.store
        self._catalog, self._series = daemon.catalog, daemon.catalog.series

    def theme_count(self, item: Item, kind: SegmentType) -> int:
        return sum(theme.type is kind for theme in self._series.themes(item).all)

    async def teach(self, item: Item, file: MediaFile, kind: SegmentType = SegmentType.INTRO) -> list[Candidate]:
        """Takes this episode's edited or pinned marker for the theme. Gives the episodes that are searched for it."""
        _require_series(item)
        record, state = self._catalog.record(file), self._catalog.states.of(item, file)
        edit, off = state.facts.edits.get(kind), state.facts.off
        if not (record and edit and len(edit.spans) == 1):
            raise NotAllowed(f"First save or pin one {kind} marker for this episode. The theme is taken from it.")
        if kind in off:
            raise NotAllowed(f"The {kind} marker is not searched for here. {off[kind]}")
        admin = Admin(self._daemon)
        result = await admin.theme_of(item, file, kind, edit.spans[0], state.result.segments)
        if not result.themes:
            raise NotAllowed(f"No theme can be taken from that marker. {result.note}")
        with self._store.database.write():
            self._series.teach(item, result.themes[0])
            self._audit(f"teach {kind}", [record])
        try:
            return await admin.scan_season(item)
        except NotAllowed as refusal:
            raise NotAllowed(f"The theme is learnt, but the season cannot be searched now. {refusal}") from None

    def forget_theme(self, item: Item, kind: SegmentType) -> None:
        """The markers that rested on it alone go at once, and their files are searched again. Edits and pins stay."""
        _require_series(item)
        if not self.theme_count(item, kind):
            raise NotAllowed(f"No {kind} theme is known for this series.")
        records = [one for one in self._series.records(item) if one.gone_at is None]
        heard = [one for one in records if one.scan and (part := one.scan.result.of(kind)) and part.by_theme]
        with self._store.database.write():
            self._series.forget_themes(item, kind)
            self._audit(f"forget {kind} theme", records)
        for server, pipeline in self._daemon.pipelines.items():
            pipeline.publish_soon()
            with suppress(Problem):  # a rule or a full backlog; demand will reach those files
                Admin(self._daemon).scan_all(server, [one.listing for one in heard if one.item.server == server])

    def turn(self, item: Item, kind: SegmentType, *, off: bool) -> None:
        """While a type is off it is not searched for, and only an admin's own times for it are published."""
        _require_series(item)
        with self._store.database.write():
            self._series.set_off(item, kind, off)
            self._audit(f"turn {kind} {'off' if off else 'on'} for the series", self._series.records(item))
        for pipeline in self._daemon.pipelines.values():
            pipeline.publish_soon()

    async def identify(self, item: Item) -> None:
        """A decision follows its series by the files' content, so a series with no scan has one file hashed."""
        if any(record.content_hash for record in self._series.records(item)):
            return
        admin = Admin(self._daemon)
        with suppress(Problem):  # the decision still holds under the server's id
            episode, file = await admin.find(item.server, item.id)
            self._catalog.take_identity(episode, file, await admin.content_hash(episode, file))

    def _audit(self, action: str, records: list[Record]) -> None:
        for record in records[:1]:
            self._store.audit(self._daemon.clock.now(), Actor.ADMIN, action, record)


def _require_series(item: Item) -> None:
    if not item.series_id:
        raise NotAllowed("A film has no series.")
