"""Makes one file's markers on the server agree with its plan. The caller holds the file's turn."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from sidecar.catalog.neighbours import overlap, yield_to
from sidecar.catalog.plan import Plan
from sidecar.common import Common
from sidecar.config.rules import libraries_of
from sidecar.model import Item, Marker, MediaFile, Record, SegmentType
from sidecar.publication import Barrier, BarrierKind, Publication
from sidecar.publish.fit import OTHER_VERSION, as_markers, shares_markers_with_another_cut
from sidecar.publish.ledger import NOTHING_SEEN, Ledger, Sighting
from sidecar.publish.ownership import split_by_owner
from sidecar.publish.rewrite import Rewrite
from sidecar.publish.routes.discovery import KnownRoutes
from sidecar.publish.routes.route import Change, Declined, Route, Surprised, alike, unlike, without
from sidecar.servers.errors import NotFound, Refused
from sidecar.servers.isolation import ABOUT_ONE_REQUEST
from sidecar.servers.link import Link
from sidecar.store.overrides import Overrides


@dataclass
class Written:
    """What came of a write that did not fail."""

    barriers: list[Barrier] = field(default_factory=list)
    seen: Sighting = NOTHING_SEEN
    stirred: bool = False  # the write made other providers' markers come or go


@dataclass(frozen=True)
class Goal:
    """What one file's markers are to be."""

    record: Record
    listing: Item | None  # None for a withdrawal, and the item may then have left the server
    plan: Plan
    undecided: Collection[SegmentType]  # no scan has answered for these yet
    replacing: frozenset[SegmentType]

    @property
    def by_admin(self) -> frozenset[SegmentType]:
        """A deletion only takes our marker away, so another provider's does not stand against it."""
        return (self.plan.edited & {segment.type for segment in self.plan.segments}) | self.replacing


class ServerMarkers:
    """The methods may raise ServerError."""

    def __init__(
        self,
        link: Link,
        common: Common,
        overrides: Overrides,
        ledger: Ledger,
        routes: KnownRoutes,
        still_scanned: Callable[[Item, MediaFile], Awaitable[bool]],
    ) -> None:
        self._link, self._common, self._overrides, self._ledger = link, common, overrides, ledger
        self._routes, self._still_scanned = routes, still_scanned

    async def write(
        self, record: Record, listing: Item | None, plan: Plan, undecided: Collection[SegmentType], read_back: bool
    ) -> Written:
        file, planned_types = record.file, {segment.type for segment in plan.segments}
        before = self._ledger.get(file.key)
        recorded = [*before.markers, *before.unconfirmed]
        # A replacement that followed an upgrade waits until we have a marker for the new content.
        replaced = self._overrides.replaced(record) if listing else {}
        replacing = frozenset(kind for kind, removed in replaced.items() if removed or kind in planned_types)
        goal = Goal(record, listing, plan, undecided, replacing)
        if not (plan.segments or recorded or replacing):
            served = await self._try_to_read(file) if listing and read_back else None
            if not any(marker.stamped for marker in served or ()):
                return Written(seen=Sighting(theirs=served))
        if not (route := await self._routes.holding(before.route if recorded else "")):
            seen = await self._what_is_hidden(file, before) if listing and before.markers else NOTHING_SEEN
            missed = plan.segments or before.markers or not listing
            return Written([Barrier(BarrierKind.NO_PLUGIN, self._routes.found.advice)] if missed else [], seen)
        library = next(iter(libraries_of(file, self._link.libraries)), None)
        if plan.segments and library and library in self._routes.found.turned_off:
            why = f"{route.name} is turned off for the library {library.name}."
            return Written([Barrier(BarrierKind.PROVIDER_OFF, why)])
        if not (read_back or before.owed or before.unconfirmed or goal.by_admin) and route.name == before.route:
            wanted, barriers = await self._wanted(goal, route)
            if alike(wanted, before.markers):
                return Written(barriers)
        # A write can run other providers, or show how the plugin works. One more pass allows for what it brought.
        with suppress(Surprised):
            if not (written := await self._pass(goal, route)).stirred:
                return written
            self._ledger.note(file.key, written.seen)
        return await self._pass(goal, route)

    async def put_back(self, item: Item, file: MediaFile, theirs: Sequence[Marker]) -> None:
        """Writes markers that an admin had replaced. They have no stamp, so they stay another provider's."""
        served = await self._link.server.markers(file)
        if not (missing := without(theirs, served)):
            return
        if not (route := self._routes.found.reaching_others):
            raise Refused("No plugin is installed that can write another tool's marker.")
        await route.write(replace(self._no_change(item, file), wanted=missing, foreign=served))
        if without(theirs, await self._link.server.markers(file)):
            raise Refused(f"{route.name} took the old marker, but the server does not show it.")

    async def _pass(self, goal: Goal, route: Route) -> Written:
        file, before = goal.record.file, self._ledger.get(goal.record.file.key)
        recorded = [*before.markers, *before.unconfirmed]
        wanted, barriers = await self._wanted(goal, route)
        try:
            change, inherited = await self._compare(goal, route, wanted, recorded)
        except NotFound:
            if goal.listing:
                raise
            # An item that has left counts as withdrawn. Should it return with our markers, they are still ours.
            return Written(seen=Sighting(markers=(), unconfirmed=tuple(recorded)))
        fitted, yielded = yield_to(wanted, change.foreign, bool(wanted) and await route.one_per_type(file))
        change = replace(change, wanted=fitted + inherited)
        try:
            seen = await Rewrite(self._link.server, self._ledger, route, change, inherited).run()
            if without(seen.markers or (), fitted):
                why = f"{route.name} cannot delete, so an old marker stays. Remove it in the plugin."
                barriers.append(Barrier(BarrierKind.UNDELETABLE, why))
        except Declined as refusal:
            shown, hidden, foreign = split_by_owner(await self._link.server.markers(file), recorded, route.keeps_ids)
            seen = Sighting(route.name, tuple(without(shown, inherited)), tuple(unlike(hidden, fitted)), tuple(foreign))
            barriers.append(Barrier(BarrierKind.DECLINED, str(refusal)))
        except NotFound:
            await self._routes.find(self._link.server)
            raise
        theirs = seen.theirs or ()
        barriers += _in_the_way(yielded, theirs, goal.by_admin)
        return Written(barriers, seen, stirred=not alike(theirs, change.foreign))

    async def _wanted(self, goal: Goal, route: Route) -> tuple[list[Marker], list[Barrier]]:
        record, segments = goal.record, goal.plan.segments
        barriers = [
            Barrier(BarrierKind.NOT_CARRIED, f"The plugin has no marker for a {kind}.", kind)
            for kind in dict.fromkeys(one.type for one in segments if one.type not in route.types)
        ]
        if not (goal.listing and any(segment.type in route.types for segment in segments)):
            return [], barriers
        shared = shares_markers_with_another_cut(goal.listing, record.file)
        if shared and not self._overrides.is_published_anyway(record.content_hash):
            return [], [*barriers, Barrier(BarrierKind.OTHER_VERSION, OTHER_VERSION)]
        wanted, unfit = as_markers(
            segments,
            record.file,
            route.types,
            credits_end=self._link.server.credits_have_end,
            one_per_type=await route.one_per_type(record.file),
            skip_previews=self._common.settings.publish.skip_previews_on_emby,
        )
        return wanted, barriers + unfit

    async def _compare(
        self, goal: Goal, route: Route, wanted: list[Marker], recorded: list[Marker]
    ) -> tuple[Change, list[Marker]]:
        """Reads the server, and clears away what `route` cannot. Also gives the inherited markers: see `Rewrite`."""
        file = goal.record.file
        shown, hidden, foreign = split_by_owner(await self._link.server.markers(file), recorded, route.keeps_ids)
        inherited = [
            marker
            for marker in without(shown, recorded)
            if marker.stamped and marker.type in goal.undecided and not any(overlap(marker, one) for one in wanted)
        ]
        not_held = await route.disowned(file, shown) if without(shown, wanted) else []
        strangers = [marker for marker in not_held if not marker.stamped]
        shown, foreign = without(shown, strangers), foreign + strangers
        theirs = [marker for marker in foreign if marker.type in goal.replacing]
        for kind in goal.replacing:  # before any is removed, so that each can be put back
            self._overrides.keep_removed(goal.record, kind, [marker for marker in theirs if marker.type is kind])
        overwritten = await route.overwrites(file, theirs, wanted) if theirs else []
        change = self._no_change(goal.listing or goal.record.item, file)
        # A stamped marker that the route does not hold may have been written through another plugin.
        doomed = [*without(theirs, overwritten), *without(not_held, strangers)]
        if doomed and (remover := self._routes.found.reaching_others):
            await remover.write(replace(change, overwritten=doomed))
            shown, _, foreign = split_by_owner(await self._link.server.markers(file), shown, route.keeps_ids)
        foreign = without(foreign, overwritten)
        change = replace(change, shown=shown, hidden=hidden, foreign=foreign, replacing=goal.replacing)
        return replace(change, overwritten=overwritten), inherited

    def _no_change(self, item: Item, file: MediaFile) -> Change:
        return Change(item, file, [], [], [], [], lambda: self._still_scanned(item, file))

    async def _try_to_read(self, file: MediaFile) -> tuple[Marker, ...] | None:
        """With nothing to publish, a read that fails is no failure to publish."""
        with suppress(*ABOUT_ONE_REQUEST):
            return tuple(await self._link.server.markers(file))
        return None

    async def _what_is_hidden(self, file: MediaFile, before: Publication) -> Sighting:
        """Jellyfin hides a removed plugin's markers. Should it come back with them, they are still ours."""
        shown, hidden, foreign = split_by_owner(await self._link.server.markers(file), before.markers)
        return Sighting(None, tuple(shown), (*before.unconfirmed, *hidden), tuple(foreign))


def _in_the_way(
    yielded: set[SegmentType | None], theirs: Sequence[Marker], by_admin: frozenset[SegmentType]
) -> list[Barrier]:
    contested, barriers = (yielded | {marker.type for marker in theirs}) & by_admin, []
    for kind in SegmentType:
        if kind in contested:
            why = f"Another tool's marker stands in the way of what an admin chose for the {kind}."
            barriers.append(Barrier(BarrierKind.CONTESTED, why, kind))
        elif kind in yielded:
            why = f"Another tool's marker stands where the {kind} would go."
            barriers.append(Barrier(BarrierKind.THEIRS, why, kind))
    return barriers
