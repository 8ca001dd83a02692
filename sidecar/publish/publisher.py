"""Makes one server, and the EDL files, agree with the catalog. Every step is safe to repeat."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from weakref import WeakValueDictionary

import structlog

from sidecar.catalog.plan import Plan
from sidecar.catalog.state import EXPECTED_TYPES
from sidecar.common import Common
from sidecar.model import FileKey, Item, Marker, MediaFile, Record, SegmentType
from sidecar.publication import Barrier, BarrierKind, Publication
from sidecar.publish.ledger import NOTHING_SEEN, Ledger, Sighting
from sidecar.publish.markers import ServerMarkers, Written
from sidecar.publish.ownership import split_by_owner
from sidecar.publish.rewrite import describe
from sidecar.publish.routes.discovery import KnownRoutes, Routes
from sidecar.publish.routes.edl import EdlFiles
from sidecar.publish.routes.route import alike, without
from sidecar.publish.served import Served, ServedMarker, where_to_remove
from sidecar.servers.errors import NotFound, ServerError
from sidecar.servers.isolation import ABOUT_ONE_REQUEST
from sidecar.servers.link import Link
from sidecar.servers.server import MediaServer

log = structlog.get_logger()


class Publisher:
    def __init__(self, link: Link, common: Common, still_scanned: Callable[[Item, MediaFile], Awaitable[bool]]) -> None:
        store, self._common = common.store, common
        self._link, self._catalog, self._activity, self._overrides = (
            link,
            common.catalog,
            common.activity,
            store.overrides,
        )
        self._ledger = Ledger(store.publications, common.clock)
        self._routes = KnownRoutes(link, common)
        self._markers = ServerMarkers(link, common, store.overrides, self._ledger, self._routes, still_scanned)
        self._edl = EdlFiles(common)
        self._turns: WeakValueDictionary[FileKey, asyncio.Lock] = WeakValueDictionary()

    @property
    def routes(self) -> Routes:
        return self._routes.found

    async def find_routes(self, server: MediaServer) -> bool:
        """Returns whether they changed."""
        return await self._routes.find(server)

    @property
    def removal_advice(self) -> str:
        """Where to remove another provider's marker, if no plugin lets us."""
        server = self._link.last_seen
        return "" if self.routes.reaching_others or not server else self.routes.advice or where_to_remove(server)

    def replacement_advice(self, kind: SegmentType) -> str:
        """The same, where we have a marker to put in its place."""
        route = next(iter(self.routes.usable), None)
        return "" if route and route.writes_over_others and kind in route.types else self.removal_advice

    async def served(self, item: Item, file: MediaFile) -> Served:
        """What players get now. It writes nothing to the server."""
        record = self._catalog.record(file)
        ours, foreign = await self.look(item, file)
        planned = {segment.type for segment in self._plan(record).segments} if record else set()
        can_replace = await self._replaceable(file, foreign, planned)
        fixed = {marker.type for marker in foreign} - can_replace
        markers = [
            ServedMarker(one.type, one.start, one.end, group is ours) for group in (ours, foreign) for one in group
        ]
        return Served(
            markers=sorted(markers, key=lambda marker: marker.start),
            can_replace=can_replace,
            can_save_over=await self._replaceable(file, foreign, set(SegmentType)) if fixed else can_replace,
            advice=self.removal_advice if fixed else "",
            replaced=self._overrides.replaced(record) if record else {},
        )

    async def look(self, item: Item, file: MediaFile) -> tuple[list[Marker], list[Marker]]:
        """The server's markers: ours, and the rest. They are recorded, so that the file's state says the same."""
        key, turn = file.key, self._turn(file.key)
        before, writing = self._ledger.get(key), turn.locked()
        ours, foreign = await self._by_owner(file)
        if writing or turn.locked() or before != self._ledger.get(key) or not self._catalog.record(file):
            return ours, foreign
        kinds = {barrier.kind for barrier in before.barriers}
        lost = without(before.markers, ours)
        shown = without(before.markers, lost)
        seen = Sighting(theirs=tuple(foreign))
        if lost and BarrierKind.PROVIDER_OFF not in kinds:
            self._ledger.open(key, Sighting(None, tuple(shown), (*before.unconfirmed, *lost), seen.theirs))
        elif kinds & {BarrierKind.THEIRS, BarrierKind.CONTESTED} and not alike(foreign, before.theirs or ()):
            self._ledger.open(key, seen)
        else:
            self._ledger.note(key, seen)
        return ours, foreign

    async def publish(self, key: FileKey, read_back: bool) -> None:
        """Without `read_back`, our record of what is published is believed. A failure is recorded, and not raised."""
        async with self._turn(key):
            if record := self._catalog.browse.get(key):
                await self._apply(record, record.listing, read_back)

    def retry_edl(self, key: FileKey) -> None:
        self._edl.try_again(key)

    async def make_way(self, file: MediaFile) -> None:
        """For a file that is not stored, and must not inherit an earlier file's EDL list."""
        if not self._common.settings.publish.dry_run:
            with suppress(OSError):  # the list still goes once its own item is seen to have left
                await self._edl.make_way(file)

    async def withdraw(self, record: Record) -> Publication:
        """Takes down all that is ours. The result says what is left, and why."""
        async with self._turn(record.file.key):
            await self._apply(record, None, read_back=True)
        return self._ledger.get(record.file.key)

    async def has_left(self, record: Record) -> None:
        """A file that takes this one's name must not inherit its EDL list. Its markers are checked if it returns."""
        async with self._turn(record.file.key):
            if self._ledger.get(record.file.key).markers:
                self._ledger.open(record.file.key)
            try:
                if not self._common.settings.publish.dry_run and self._ledger.get(record.file.key).edl_path:
                    self._ledger.open(record.file.key)
                    await self._edl.release(record.file)
            except OSError as error:
                self.failed(record, f"The EDL file cannot be removed: {error.strerror}.")

    async def hand_back(self, record: Record, item: Item, kind: SegmentType, theirs: Sequence[Marker]) -> None:
        """Takes ours of this type down and puts another provider's back. Raises ServerError."""
        plan, undecided = self._plan(record), self._undecided(record) - {kind}
        rest = replace(plan, segments=[segment for segment in plan.segments if segment.type is not kind])
        async with self._turn(record.file.key):
            try:
                written = await self._markers.write(record, item, rest, undecided, read_back=True)
                self._ledger.open(record.file.key, written.seen)
                await self._markers.put_back(item, record.file, theirs)
            except ServerError as error:
                self.failed(record, str(error))
                raise

    async def put_back_all(self, record: Record) -> None:
        """After `withdraw`, undoes each replacement. Raises ServerError."""
        async with self._turn(record.file.key):
            for kind, theirs in self._overrides.replaced(record).items():
                await self._markers.put_back(record.item, record.file, theirs)
                self._overrides.stop_replacing(record, kind)

    async def has_stamped(self, file: MediaFile) -> bool:
        """Whether a marker or an EDL file carries our stamp. Raises ServerError or OSError."""
        with suppress(NotFound):
            if any(marker.stamped for marker in await self._link.server.markers(file)):
                return True
        return bool(await self._edl.find(file))

    async def claim(self, record: Record) -> None:
        """Records all that carries our stamp, so that `withdraw` takes it down. Raises ServerError or OSError."""
        async with self._turn(record.file.key):
            with suppress(NotFound):
                ours, _ = await self._by_owner(record.file)
                before = self._ledger.get(record.file.key)
                hidden = (*before.unconfirmed, *without(before.markers, ours))
                self._ledger.open(record.file.key, Sighting(None, tuple(ours), hidden))
            await self._edl.claim(record.file)

    def failed(self, record: Record, cause: str, seen: Sighting = NOTHING_SEEN) -> None:
        key, item = record.file.key, record.item
        self._activity.publish_failures[key.server] += 1
        if cause != self._ledger.get(key).failure:
            log.warning("publish_failed", server=key.server, item_id=item.id, title=item.title, cause=cause)
        self._ledger.fail(key, seen, cause)

    def _plan(self, record: Record) -> Plan:
        return self._catalog.states.of_record(record).plan

    def _turn(self, key: FileKey) -> asyncio.Lock:
        """A worker, an edit and the reconcile can all reach one file, and reading and writing must not interleave."""
        return self._turns.setdefault(key, asyncio.Lock())

    def _undecided(self, record: Record) -> set[SegmentType]:
        """A stamped marker of such a type stays, so that an edit after a restore costs no other type its marker."""
        state = self._catalog.states.of_record(record)
        return set() if state.facts.was_replaced else set(state.pending)

    async def _by_owner(self, file: MediaFile) -> tuple[list[Marker], list[Marker]]:
        sent = self._ledger.get(file.key)
        ours, _, foreign = split_by_owner(await self._link.server.markers(file), [*sent.markers, *sent.unconfirmed])
        return ours, foreign

    async def _replaceable(
        self, file: MediaFile, foreign: list[Marker], planned: set[SegmentType]
    ) -> frozenset[SegmentType]:
        """The types of which every foreign marker could be taken away, if we had markers of the `planned` types."""
        route = self.routes.reaching_others or next(iter(self.routes.usable), None)
        if not (route and foreign):
            return frozenset()
        removable = await route.overwrites(file, foreign, [one for one in foreign if one.type in planned & route.types])
        fixed = {marker.type for marker in without(foreign, removable)}
        return frozenset(marker.type for marker in removable if marker.type and marker.type not in fixed)

    async def _apply(self, record: Record, listing: Item | None, read_back: bool) -> None:
        """With no `listing` it is a withdrawal, and the item may have left the server."""
        key, item, plan = record.file.key, listing or record.item, self._plan(record) if listing else Plan()
        before, written, failures, dry_run = self._ledger.get(key), Written(), [], self._common.settings.publish.dry_run
        undecided = self._undecided(record) if listing else set()
        # The server comes first, so that players do not wait for a slow disk.
        try:
            if dry_run:
                written = _rehearsed(record, plan)
            else:
                written = await self._markers.write(record, listing, plan, undecided, read_back)
            if (
                listing
                and read_back
                and written.seen.theirs is None
                and (not self._common.settings.defers_to_others or _leaves_room(item, plan))
            ):
                with suppress(*ABOUT_ONE_REQUEST):
                    written.seen = replace(written.seen, theirs=tuple((await self._by_owner(record.file))[1]))
        except ServerError as error:
            failures.append(str(error))
        try:
            unlisted = [] if dry_run else await self._edl.write(item, record.file, plan.segments)
            written.barriers += [Barrier(BarrierKind.NO_EDL, why) for why in unlisted]
        except OSError as error:
            failures.append(f"The EDL file cannot be written: {error.strerror}.")
        if failures:
            self.failed(record, " ".join(failures), written.seen)
            return
        written.barriers += [Barrier(BarrierKind.UNSAFE, why) for why in dict.fromkeys(plan.notes)]
        _log_barriers(item, record.file, plan, [one for one in written.barriers if one not in before.barriers])
        self._ledger.settle(key, written.seen, plan.markers, written.barriers)


def _leaves_room(item: Item, plan: Plan) -> bool:
    """Whether another provider's marker could stand in for one that we lack."""
    return bool(SegmentType.of(item.kind).intersection(EXPECTED_TYPES) - {segment.type for segment in plan.segments})


def _rehearsed(record: Record, plan: Plan) -> Written:
    spans = describe(plan.segments, record.file)
    return Written([Barrier(BarrierKind.DRY_RUN, f"Dry run: it would have {spans}.")] if spans else [])


def _log_barriers(item: Item, file: MediaFile, plan: Plan, barriers: Sequence[Barrier]) -> None:
    where = {"server": item.server, "item_id": item.id, "title": item.title}
    if any(barrier.kind is BarrierKind.DRY_RUN for barrier in barriers):
        log.info("would_publish", **where, markers=describe(plan.segments, file))
    elif whys := [one.why for one in barriers if not one.kind.of_server and one.kind is not BarrierKind.NOT_CARRIED]:
        log.info("marker_withheld", **where, why=" ".join(whys))
