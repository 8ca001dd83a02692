"""Makes one server, and the EDL files, agree with the store. Every step is safe to repeat."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from weakref import WeakValueDictionary

import structlog

from sidecar.common import Common
from sidecar.media.errors import MediaChanged, MediaUnavailable
from sidecar.model import FileKey, Item, Marker, MediaFile, Publication, Record, SegmentType, Status
from sidecar.publish.fit import as_markers
from sidecar.publish.markers import LeftOut, ServerMarkers, describe
from sidecar.publish.ownership import split_by_owner
from sidecar.publish.plan import Plan, other_cuts
from sidecar.publish.plans import Plans
from sidecar.publish.renames import follow_rename
from sidecar.publish.routes.discovery import KnownRoutes, Routes
from sidecar.publish.routes.edl import EdlFiles
from sidecar.publish.routes.route import without
from sidecar.publish.served import ON_EMBY, ON_JELLYFIN, Served, ServedMarker
from sidecar.publish.streams import is_stream_hash
from sidecar.servers.emby import Emby
from sidecar.servers.errors import NotFound, Refused, ServerError
from sidecar.servers.isolation import ask_each
from sidecar.servers.link import Link
from sidecar.servers.server import MediaServer
from sidecar.store.browse import Browse

log = structlog.get_logger()


class Publisher:
    def __init__(self, link: Link, common: Common, read_hash: Callable[[Item, MediaFile], Awaitable[str]]) -> None:
        self._link, self._store, self._catalog, self._read_hash = link, common.store, common.catalog, read_hash
        self._settings, self._activity = common.settings.publish, common.activity
        # EDL files and auto-skip work from our own segments, whatever another provider has marked.
        self._needs_own_segments = bool(self._settings.edl or common.settings.auto_skip)
        self._update = common.store.publications.update
        self._server_names = [server.name for server in common.settings.servers]
        self._plans = Plans(common.store, self._settings)
        self._routes = KnownRoutes(link, self._settings)
        self._markers = ServerMarkers(link, common.store, self._routes, self._still_scanned)
        self._edl = EdlFiles(common.store, common.rules, self._settings.edl)
        self._turns: WeakValueDictionary[FileKey, asyncio.Lock] = WeakValueDictionary()

    @property
    def routes(self) -> Routes:
        return self._routes.found

    async def find_routes(self, server: MediaServer) -> bool:
        """Returns whether they changed. On connecting, it first finds what is stored under an earlier name."""
        if not self._link.up:
            await follow_rename(server, self._store, self._server_names)
        return await self._routes.find(server)

    def plan(self, record: Record) -> Plan:
        return self._plans.of(record)

    async def checked(self, item_id: str) -> tuple[Item | None, list[Record]]:
        """The item as the server lists it now, and its stored files once their signatures have been compared."""
        item = await self._link.server.item(item_id)
        return item, await self._observe(item) if item else []

    async def served(self, item: Item, file: MediaFile) -> Served:
        """Asks the server, and changes nothing."""
        record, server = self._catalog.record(file), self._link.server
        ours, foreign = await self._by_owner(item, file)
        removable = foreign if self.routes.reaching_others else []
        if foreign and not removable and (route := next(iter(self.routes.usable), None)):
            segments = self.plan(record).segments if record else []
            wanted, _ = as_markers(segments, file, credits_end=server.credits_have_end, one_per_type=False)
            removable = await route.overwrites(file, foreign, [one for one in wanted if one.type in route.types])
        fixed = {marker.type for marker in without(foreign, removable)}
        markers = [
            ServedMarker(one.type, one.start, one.end, group is ours) for group in (ours, foreign) for one in group
        ]
        return Served(
            markers=sorted(markers, key=lambda marker: marker.start),
            can_replace=frozenset(marker.type for marker in removable if marker.type and marker.type not in fixed),
            advice=(self.routes.advice or (ON_EMBY if isinstance(server, Emby) else ON_JELLYFIN)) if fixed else "",
            replaced=self._store.overrides.replaced(record) if record else {},
        )

    async def marked_by_others(self, item: Item, file: MediaFile) -> set[SegmentType]:
        """The types that we need not find, as players already get another provider's."""
        if self._needs_own_segments:
            return set()
        answers = await ask_each(lambda one: self._by_owner(item, one), [file])
        return {marker.type for _, foreign in answers.replies for marker in foreign if marker.type}

    async def publish(self, item_id: str, key: FileKey) -> None:
        """After a scan or an edit. A failure is recorded for a retry, and not raised."""
        self._edl.try_again(key)
        try:
            if item := await self._link.server.item(item_id):
                await self.sync(item, read_back=True)
                return
            cause = "The server did not list the item."
        except ServerError as error:
            cause = str(error)
        if record := self._store.files.get(key):
            self._failed(record, cause)

    async def sync(self, item: Item, read_back: bool) -> None:
        """`item` is as the server has it now. Without `read_back`, our record of what is published is believed."""
        for observed in await self._observe(item):
            async with self._turn(observed.file.key):
                # The record is the latest word: `item` may have been overtaken, also during the wait.
                if record := self._store.files.get(observed.file.key):
                    await self._apply(record, record.listing, read_back)
                    if read_back:
                        await self._check_others(record)
        for file in item.files:
            if not (self._settings.dry_run or self._store.files.get(file.key)):
                # If this fails, the list still goes once its own item is seen to have left.
                with suppress(OSError):
                    await self._edl.make_way(file)

    async def withdraw(self, record: Record) -> Publication:
        """Takes down all that is ours. The result says what is left, and why."""
        async with self._turn(record.file.key):
            await self._apply(record, None, read_back=True)
        return self._store.publications.get(record.file.key)

    async def withdraw_edl(self, record: Record) -> None:
        """A file that takes the name of one that left must not inherit its list."""
        async with self._turn(record.file.key):
            try:
                if not self._settings.dry_run:
                    await self._edl.release(record.file)
            except OSError as error:
                self._failed(record, f"The EDL file cannot be removed: {error.strerror}.")

    async def hand_back(self, record: Record, item: Item, kind: SegmentType, theirs: Sequence[Marker]) -> None:
        """Takes ours of this type down and puts another provider's back. Raises ServerError."""
        plan = self.plan(record)
        rest = replace(plan, segments=[segment for segment in plan.segments if segment.type is not kind])
        async with self._turn(record.file.key):
            try:
                await self._markers.write(record, item, rest, read_back=True)
                await self._markers.put_back(item, record.file, theirs)
            except ServerError as error:
                self._failed(record, str(error))
                raise

    async def put_back_all(self, record: Record) -> bool:
        """After `withdraw`, undoes each replacement. False if the file has changed or left. Raises ServerError."""
        key = record.file.key
        _, records = await self.checked(record.item.id)
        if not any((one.file.key, one.content_hash) == (key, record.content_hash) for one in records):
            return False
        async with self._turn(key):
            for kind, theirs in self._store.overrides.replaced(record).items():
                await self._markers.put_back(record.item, record.file, theirs)
                self._store.overrides.stop_replacing(record, kind)
        return True

    async def adopt(self, item: Item, file: MediaFile) -> None:
        """Records what an import shows to be ours on a file that no viewer has reached since. Raises ServerError."""
        record = self._store.files.get(file.key)
        if not (plans := self._plans.before_import(item, file, record.content_hash if record else "")):
            return
        if record or self._catalog.take_identity(item, file, ""):
            async with self._turn(file.key):
                with suppress(NotFound):
                    await self._markers.adopt(file, [segment for plan in plans for segment in plan.segments])
                await self._edl.adopt(file, [plan.segments for plan in plans])

    def _turn(self, key: FileKey) -> asyncio.Lock:
        """A worker, an edit and the reconcile can all reach one file, and reading and writing must not interleave."""
        return self._turns.setdefault(key, asyncio.Lock())

    async def _by_owner(self, item: Item, file: MediaFile) -> tuple[list[Marker], list[Marker]]:
        """The server's markers: ours, and the rest."""
        sent, record = self._store.publications.get(file.key), self._catalog.record(file)
        served = await self._link.server.markers(file)
        ours, _, foreign = split_by_owner(served, [*sent.markers, *sent.unconfirmed], by_id=False)
        plans = self._plans.before_import(item, file, record.content_hash if record else "") if foreign else []
        _, lost = await self._markers.find_lost(file, [part for plan in plans for part in plan.segments], served)
        return ours + lost, without(foreign, lost)

    async def _check_others(self, record: Record) -> None:
        results = record.scan.result.types if record.scan else ()
        if covered := {result.type for result in results if result.status is Status.COVERED}:
            still = await self.marked_by_others(record.item, record.file)
            self._catalog.no_longer_covered(record.file.key, covered - still)

    async def _main_listing(self, item: Item) -> Item:
        """Jellyfin 10 lists each merged version as an episode. Where their cuts differ, it matters which is main."""
        own = item.file(item.id)
        if not (item.listed_at and item.series_id and own and other_cuts(item, own)):
            return item
        shown = [episode.id for episode in await self._link.server.episodes(item.series_id) if item.file(episode.id)]
        return item if not shown or item.id in shown else await self._link.server.item(shown[0]) or item

    async def _observe(self, item: Item) -> list[Record]:
        """Its stored versions, once the catalog has taken the listing that each belongs to."""
        observed, item = [], await self._main_listing(item)
        for file in item.files:
            known, listing = self._store.files.get(file.key), item
            # Versions may each list all the others. A record stays with its own id for as long as that is listed.
            stays = known and known.item.id == file.version_id
            # Jellyfin 10 does not say which cut of a film merged by hand is the main one, so each counts as that.
            may_be_main = not item.series_id and file.key.source_id == file.version_id and other_cuts(item, file)
            if known and item.listed_at and file.version_id != item.id and (stays or may_be_main):
                listing = await self._link.server.item(file.version_id) or item
            if known:
                listed = listing.file(file.key.source_id) or file
                self._catalog.take_listing(listing, listed)
                if is_stream_hash(known.content_hash) and listed.signature.runtime > known.file.signature.runtime == 0:
                    # A server measures a stream when it is first played, which does not make it another video.
                    self._catalog.take_identity(listing, listed, known.content_hash)
                observed.append(file.key)
        return list(filter(None, map(self._store.files.get, observed)))

    async def _apply(self, record: Record, listing: Item | None, read_back: bool) -> None:
        """With no `listing` it is a withdrawal, and the item may have left the server."""
        key, item, plan = record.file.key, listing or record.item, self.plan(record) if listing else Plan()
        if self._settings.dry_run:
            self._rehearse(record, plan)
            return
        before, left_out, failures = self._store.publications.get(key), LeftOut(), []
        # A type that the scan could not settle needs no admin if another provider marks it.
        doubts = set(Browse(self._store).unsettled_types(key) if listing else ())
        may_be_lost = listing and record.content_hash and (read_back or not before.route)
        earlier = self._plans.before_import(item, record.file, record.content_hash) if may_be_lost else []
        # The server comes first, so that players do not wait for a slow disk.
        try:
            if segments := [segment for one in earlier for segment in one.segments]:
                await self._markers.adopt(record.file, segments)
            left_out = await self._markers.write(record, listing, plan, read_back)
            marked = await self.marked_by_others(item, record.file) if doubts and read_back else before.left_to_others
            doubts.intersection_update(marked)
        except ServerError as error:
            failures.append(str(error))
        try:
            await self._edl.adopt(record.file, [one.segments for one in earlier])
            left_out.notes += await self._edl.write(item, record.file, plan.segments)
        except OSError as error:
            failures.append(f"The EDL file cannot be written: {error.strerror}.")
        if failures:
            self._failed(record, " ".join(failures))
            return
        note = " ".join(dict.fromkeys(plan.notes + left_out.notes))
        if note and note not in (before.note, self.routes.advice):
            log.info("marker_withheld", server=key.server, item_id=item.id, title=item.title, why=note)
        elif set(left_out.left_to_others) - set(before.left_to_others):
            why = f"Another provider's marker stands where the {' and '.join(left_out.left_to_others)} would go."
            log.info("marker_withheld", server=key.server, item_id=item.id, title=item.title, why=why)
        theirs = (*left_out.left_to_others, *sorted(doubts))
        # Whoever saw the file change while this was being written does not take it down.
        overtaken = bool(listing) and (self._store.files.get(key) or record).content_hash != record.content_hash
        self._update(key, owed=overtaken, note=note, left_to_others=theirs, not_carried=left_out.not_carried)

    async def _still_scanned(self, item: Item, file: MediaFile) -> bool:
        if not ((record := self._store.files.get(file.key)) and record.content_hash):
            return False
        try:
            if is_stream_hash(record.content_hash) or record.content_hash == await self._read_hash(item, file):
                return True
        except MediaChanged:
            pass
        except MediaUnavailable as error:
            raise Refused(f"The file cannot be compared with its scan: {error}.") from None
        self._catalog.content_changed(file.key)
        return False

    def _rehearse(self, record: Record, plan: Plan) -> None:
        spans = describe(plan.segments, record.file)
        note = f"Dry run: it would have {spans}." if spans else " ".join(plan.notes)
        if spans and note != self._store.publications.get(record.file.key).note:
            log.info(
                "would_publish",
                server=record.item.server,
                item_id=record.item.id,
                title=record.item.title,
                markers=spans,
            )
        self._update(record.file.key, owed=False, note=note)

    def _failed(self, record: Record, cause: str) -> None:
        key = record.file.key
        self._activity.publish_failures[key.server] += 1
        if cause != self._store.publications.get(key).note:
            log.warning(
                "publish_failed", server=key.server, item_id=record.item.id, title=record.item.title, cause=cause
            )
        self._update(key, owed=True, note=cause)
