"""Makes one file's markers on the server agree with its plan. The caller holds the file's turn."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace

import structlog

from sidecar.model import Item, Marker, MediaFile, Publication, Record, Segment, SegmentType
from sidecar.publish.fit import OTHER_VERSION, as_markers, shares_markers_with_another_cut
from sidecar.publish.neighbours import yield_to
from sidecar.publish.ownership import split_by_owner, written_from
from sidecar.publish.plan import Plan
from sidecar.publish.routes.discovery import KnownRoutes
from sidecar.publish.routes.route import Change, Declined, Route, alike, same, unlike, without
from sidecar.servers.errors import NotFound, Refused
from sidecar.servers.link import Link
from sidecar.store.store import Store

MOST_UNCONFIRMED = 16
MOST_ATTEMPTS = 4  # that are remembered for one marker

log = structlog.get_logger()


@dataclass
class LeftOut:
    """What a write that went through could not publish. `Publication` explains the fields."""

    notes: list[str] = field(default_factory=list)
    left_to_others: tuple[SegmentType, ...] = ()
    not_carried: tuple[SegmentType, ...] = ()


class ServerMarkers:
    """The methods may raise ServerError."""

    def __init__(
        self, link: Link, store: Store, routes: KnownRoutes, still_scanned: Callable[[Item, MediaFile], Awaitable[bool]]
    ) -> None:
        self._link, self._store, self._routes, self._still_scanned = link, store, routes, still_scanned
        self._update = store.publications.update

    async def write(self, record: Record, listing: Item | None, plan: Plan, read_back: bool) -> LeftOut:
        """With no `listing` it is a withdrawal, and the item may have left the server."""
        item, file, left_out = listing or record.item, record.file, LeftOut()
        before = self._store.publications.get(file.key)
        recorded = [*before.markers, *before.unconfirmed]
        replacing = frozenset(self._store.overrides.replaced(record) if listing else ())
        # Where an admin has had a say, other providers' markers matter even if we have none.
        by_admin = plan.edited | replacing
        if not (plan.segments or recorded or by_admin):
            return left_out
        if not (route := await self._routes.holding(before.route if recorded else "")):
            if listing and before.markers:
                await self._note_what_is_hidden(file, before)
            return LeftOut([self._routes.found.advice] if plan.segments or before.markers or not listing else [])
        one_per_type = bool(listing) and await route.one_per_type(file)
        wanted = self._wanted(record, item, plan, route, one_per_type, left_out)
        settled = not (before.owed or before.unconfirmed or by_admin) and route.name == before.route
        if settled and not read_back and alike(wanted, before.markers):
            return left_out
        try:
            change = await self._compare(route, item, file, wanted, recorded)
        except NotFound:
            if listing:
                raise
            # An item that has left counts as withdrawn. Should it return with our markers, they are still ours.
            self._update(file.key, markers=(), unconfirmed=tuple(recorded))
            return left_out
        if replacing:
            change = await self._make_room(route, change, replacing)
        wanted, yielded = yield_to(change.wanted, change.foreign, one_per_type)
        contested = yielded | ({marker.type for marker in change.foreign} & by_admin)
        left_out.left_to_others = tuple(kind for kind in SegmentType if kind in yielded - by_admin)
        left_out.notes += [
            f"Another provider's marker stands in the way of what an admin chose for the {kind}."
            for kind in SegmentType
            if kind in contested & by_admin
        ]
        try:
            left_out.notes += await self._change(route, replace(change, wanted=wanted), before)
        except Declined as refusal:
            self._update(file.key, markers=tuple(change.shown), unconfirmed=tuple(unlike(change.hidden, wanted)))
            left_out.notes.append(str(refusal))
        return left_out

    async def adopt(self, file: MediaFile, segments: Sequence[Segment]) -> None:
        """Records as ours the markers that were written from these segments before the record of it was lost."""
        before = self._store.publications.get(file.key)
        route, lost = await self.find_lost(file, segments, await self._link.server.markers(file))
        if lost:
            self._update(file.key, route=route, markers=(*before.markers, *lost))

    async def find_lost(
        self, file: MediaFile, segments: Sequence[Segment], served: Sequence[Marker]
    ) -> tuple[str, list[Marker]]:
        """Those of `served` that `adopt` would take, after the name of the route that holds them."""
        before, routes = self._store.publications.get(file.key), self._routes.found.usable
        recorded = [*before.markers, *before.unconfirmed]
        if not (lost := unlike(written_from(segments, served), recorded)) or not routes:
            return before.route, lost
        for route in [route for route in routes if recorded and route.name == before.route] or routes:
            if held := without(lost, await route.disowned(file, lost)):
                return route.name, held
        return before.route, []

    async def put_back(self, item: Item, file: MediaFile, theirs: Sequence[Marker]) -> None:
        """Writes markers that an admin had replaced. They are not recorded, so they stay another provider's."""
        served = await self._link.server.markers(file)
        if not (missing := without(theirs, served)):
            return
        if not (route := self._routes.found.reaching_others):
            raise Refused("No plugin is installed that can write another provider's marker.")
        await route.write(self._new_change(item, file, missing, [], [], served))
        if without(theirs, await self._link.server.markers(file)):
            raise Refused(f"{route.name} took the old marker, but the server does not show it.")

    def _wanted(
        self, record: Record, item: Item, plan: Plan, route: Route, one_per_type: bool, left_out: LeftOut
    ) -> list[Marker]:
        carried = [segment for segment in plan.segments if segment.type in route.types]
        left_out.not_carried = tuple(dict.fromkeys(one.type for one in plan.segments if one.type not in route.types))
        shared = carried and shares_markers_with_another_cut(item, record.file)
        if shared and not self._store.overrides.is_published_anyway(record.content_hash):
            left_out.notes.append(OTHER_VERSION)
            return []
        credits_end = self._link.server.credits_have_end
        wanted, notes = as_markers(carried, record.file, credits_end=credits_end, one_per_type=one_per_type)
        left_out.notes += notes
        return wanted

    async def _compare(
        self, route: Route, item: Item, file: MediaFile, wanted: list[Marker], recorded: list[Marker]
    ) -> Change:
        shown, hidden, foreign = split_by_owner(await self._link.server.markers(file), recorded, route.keeps_ids)
        if without(shown, wanted):
            disowned = await route.disowned(file, shown)
            shown, foreign = without(shown, disowned), foreign + disowned
        return self._new_change(item, file, wanted, shown, hidden, foreign)

    def _new_change(
        self,
        item: Item,
        file: MediaFile,
        wanted: list[Marker],
        shown: list[Marker],
        hidden: list[Marker],
        foreign: list[Marker],
    ) -> Change:
        return Change(item, file, wanted, shown, hidden, foreign, lambda: self._still_scanned(item, file))

    async def _make_room(self, route: Route, change: Change, replacing: frozenset[SegmentType]) -> Change:
        """Others' markers of these types are left for our write to replace, or else removed through any plugin."""
        theirs = [marker for marker in change.foreign if marker.type in replacing]
        overwritten = await route.overwrites(change.file, theirs, change.wanted) if theirs else []
        if (rest := without(theirs, overwritten)) and (remover := self._routes.found.reaching_others):
            await remover.write(replace(change, wanted=[], shown=rest, hidden=[]))
            change = await self._compare(route, change.item, change.file, change.wanted, change.shown + change.hidden)
        foreign = without(change.foreign, overwritten)
        return replace(change, foreign=foreign, replacing=replacing, overwritten=overwritten)

    async def _note_what_is_hidden(self, file: MediaFile, before: Publication) -> None:
        """Jellyfin hides a removed plugin's markers. Should it come back with them, they are still ours."""
        shown, hidden, _ = split_by_owner(await self._link.server.markers(file), before.markers, by_id=False)
        self._update(file.key, markers=tuple(shown), unconfirmed=(*before.unconfirmed, *hidden))

    async def _change(self, route: Route, change: Change, before: Publication) -> list[str]:
        key, wanted, shown, hidden = change.file.key, change.wanted, change.shown, change.hidden
        may_be_held = (*before.markers, *before.unconfirmed) if before.owed else before.markers
        surplus = without(shown, wanted) or without(may_be_held, wanted)
        if without(wanted, shown) or (surplus and route.can_delete) or change.overwritten:
            # Recorded first, so that a write which a crash cuts short is still known to be ours. An attempt that
            # timed out may yet land beside this one, so each has its own entry.
            attempts = [one for one in without(wanted, shown) if sum(same(one, old) for old in hidden) < MOST_ATTEMPTS]
            self._update(key, route=route.name, owed=True, markers=tuple(shown), unconfirmed=(*hidden, *attempts))
            try:
                await route.write(change)
            except NotFound:
                await self._routes.find(self._link.server)
                raise
            served = without(await self._link.server.markers(change.file), change.foreign)
            shown, _, rest = split_by_owner(served, [*shown, *hidden, *wanted], route.keeps_ids)
            stayed = (route.can_delete and without(shown, wanted)) or without(rest, change.overwritten) != rest
            if without(wanted, shown) or stayed:
                raise Refused(f"{route.name} took the change, but the server does not show it.")
            log.info(
                "markers_published" if wanted else "markers_withdrawn",
                server=key.server,
                item_id=change.item.id,
                title=change.item.title,
                route=route.name,
                markers=describe(wanted, change.file),
            )
        revivable = unlike(hidden, wanted)[-MOST_UNCONFIRMED:] if route.revives else []
        self._update(key, route=route.name, markers=tuple(shown), unconfirmed=tuple(revivable), owed=False)
        return (
            [f"{route.name} cannot delete, so an old marker stays. Remove it in the plugin."]
            if without(shown, wanted)
            else []
        )


def describe(parts: Sequence[Marker | Segment], file: MediaFile) -> str:
    return ", ".join(f"{part.type} {part.start:.1f}-{part.end or file.signature.runtime:.1f}" for part in parts)
