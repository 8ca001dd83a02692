"""Makes one server, and the EDL files, agree with the store. Every step is safe to repeat."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

import structlog

from sidecar.common import Common
from sidecar.media.errors import MediaChanged, MediaUnavailable
from sidecar.model import FileKey, Item, Marker, MediaFile, Publication, Record, Segment, SegmentType, Status
from sidecar.publish.plan import Plan, plan_markers, plan_segments, split_by_owner, yield_to
from sidecar.publish.routes.discovery import Routes, discover
from sidecar.publish.routes.edl import EdlFiles
from sidecar.publish.routes.route import Change, Declined, Route, same, without
from sidecar.servers.errors import NotFound, Refused, ServerError, Unavailable
from sidecar.servers.isolation import ask_each
from sidecar.servers.link import Link
from sidecar.servers.server import MediaServer

MOST_UNCONFIRMED = 16
MOST_ATTEMPTS = 4  # that are remembered for one marker

log = structlog.get_logger()


class Publisher:
    def __init__(self, link: Link, common: Common, read_hash: Callable[[Item, MediaFile], Awaitable[str]]) -> None:
        self._read_hash = read_hash
        self._link, self._store, self._catalog = link, common.store, common.catalog
        self._settings, self._activity = common.settings.publish, common.activity
        # EDL files and auto-skip work from our own segments, whatever another provider has marked.
        self._needs_own_segments = bool(self._settings.edl or common.settings.auto_skip)
        self._update = common.store.publications.update
        self._edl = EdlFiles(common.store, common.rules, self._settings.edl)
        self.routes = Routes()
        # A worker, an edit and the reconcile can all reach one file, and reading and writing must not interleave.
        self._turn = asyncio.Lock()

    async def find_routes(self, server: MediaServer) -> bool:
        """Returns whether they changed."""
        found = await discover(server, self._settings.allow_overwrite)
        if found.unsure and self.routes.usable:
            return False
        before, self.routes = self.routes, found
        names = [route.name for route in self.routes.usable]
        if (names, self.routes.advice) == ([route.name for route in before.usable], before.advice):
            return False
        if names:
            log.info("publishing_route", server=server.name, route=names[0], dry_run=self._settings.dry_run)
        else:
            log.warning("no_marker_plugin", server=server.name, fix=self.routes.advice)
        return True

    def plan(self, record: Record) -> Plan:
        return plan_segments(record, self._store.edits.of(record.content_hash), self._settings.start_delay_seconds)

    async def checked(self, item_id: str) -> tuple[Item | None, list[Record]]:
        """The item as the server lists it now, and its stored files once their signatures have been compared."""
        item = await self._link.server.item(item_id)
        return item, [record for _, record in await self._observe(item)] if item else []

    async def marked_by_others(self, file: MediaFile) -> set[SegmentType]:
        """The types that we need not find, as players already get another provider's."""
        if self._needs_own_segments:
            return set()
        ours = self._store.publications.get(file.key)
        answers = await ask_each(self._link.server.markers, [file])
        served = [marker for reply in answers.replies for marker in reply]
        _, _, foreign = split_by_owner(served, [*ours.markers, *ours.unconfirmed], by_id=False)
        return {marker.type for marker in foreign if marker.type}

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
        async with self._turn:
            for listing, record in await self._observe(item):
                await self._apply(record, listing, read_back)
                if read_back:
                    await self._check_others(record)
            for file in item.files:
                if not (self._settings.dry_run or self._store.files.get(file.key)):
                    # If this fails, the list still goes once its own item is seen to have left.
                    with suppress(OSError):
                        await self._edl.make_way(file)

    async def withdraw(self, record: Record) -> Publication:
        """Takes down all that is ours. The result says what is left, and why."""
        async with self._turn:
            await self._apply(record, None, read_back=True)
        return self._store.publications.get(record.file.key)

    async def withdraw_edl(self, record: Record) -> None:
        """A file that takes the name of one that left must not inherit its list."""
        async with self._turn:
            try:
                if not self._settings.dry_run:
                    await self._edl.release(record.file)
            except OSError as error:
                self._failed(record, f"The EDL file cannot be removed: {error.strerror}.")

    async def _check_others(self, record: Record) -> None:
        results = record.scan.result.types if record.scan else ()
        if covered := {result.type for result in results if result.status is Status.COVERED}:
            self._catalog.no_longer_covered(record.file.key, covered - await self.marked_by_others(record.file))

    async def _observe(self, item: Item) -> list[tuple[Item, Record]]:
        """Each stored version with the item that it belongs to. The catalog takes the listing."""
        observed = []
        for file in item.files:
            known, listing = self._store.files.get(file.key), item
            if known and item.listed_at and known.item.id == file.version_id != item.id:
                # Versions may each list all the others. A record stays with its own id for as long as that is listed.
                listing = await self._link.server.item(file.version_id) or item
            if known:
                self._catalog.take_listing(listing, listing.file(file.key.source_id) or file)
                observed.append((listing, file.key))
        return [(listing, record) for listing, key in observed if (record := self._store.files.get(key))]

    async def _apply(self, record: Record, listing: Item | None, read_back: bool) -> None:
        """With no `listing` it is a withdrawal, and the item may have left the server."""
        key, item, plan = record.file.key, listing or record.item, self.plan(record) if listing else Plan()
        if self._settings.dry_run:
            self._rehearse(record, plan)
            return
        notes, failures = list(plan.notes), []
        try:
            notes += await self._edl.write(item, record.file, plan.segments)
        except OSError as error:
            failures.append(f"The EDL file cannot be written: {error.strerror}.")
        try:
            notes += await self._write_markers(item, record.file, plan.segments, read_back, listed=bool(listing))
        except ServerError as error:
            failures.append(str(error))
        if failures:
            self._failed(record, " ".join(failures))
            return
        note = " ".join(dict.fromkeys(notes))
        if note and note not in (self._store.publications.get(key).note, self.routes.advice):
            log.info("marker_withheld", server=key.server, item_id=item.id, title=item.title, why=note)
        self._update(key, owed=False, note=note)

    async def _write_markers(
        self, item: Item, file: MediaFile, segments: Sequence[Segment], read_back: bool, listed: bool
    ) -> list[str]:
        before = self._store.publications.get(file.key)
        recorded = [*before.markers, *before.unconfirmed]
        if not (segments or recorded):
            return []
        if not (route := await self._route(before.route if recorded else "")):
            if listed and before.markers:
                await self._note_what_is_hidden(file, before)
            return [self.routes.advice] if segments or before.markers or not listed else []
        server = self._link.server
        one_per_type = listed and await route.one_per_type(file)
        wanted, notes = plan_markers(
            segments, item, file, credits_end=server.credits_have_end, one_per_type=one_per_type
        )
        settled = not (before.owed or before.unconfirmed) and route.name == before.route
        if settled and not read_back and _alike(wanted, before.markers):
            return notes
        try:
            served = await server.markers(file)
        except NotFound:
            if listed:
                raise
            # An item that has left counts as withdrawn. Should it return with our markers, they are still ours.
            self._update(file.key, markers=(), unconfirmed=tuple(recorded))
            return []
        shown, hidden, foreign = split_by_owner(served, recorded, route.keeps_ids)
        if without(shown, wanted):
            disowned = await route.disowned(file, shown)
            shown, foreign = without(shown, disowned), foreign + disowned
        wanted, yielded = yield_to(wanted, foreign, one_per_type)
        change = Change(item, file, wanted, shown, hidden, foreign, lambda: self._still_scanned(item, file))
        try:
            return notes + yielded + await self._change(route, change, before)
        except Declined as refusal:
            self._update(file.key, markers=tuple(shown), unconfirmed=tuple(_unlike(hidden, wanted)))
            return [str(refusal)]

    async def _still_scanned(self, item: Item, file: MediaFile) -> bool:
        record = self._store.files.get(file.key)
        try:
            return record is not None and record.content_hash == await self._read_hash(item, file)
        except MediaChanged:
            return False
        except MediaUnavailable as error:
            raise Refused(f"The file cannot be compared with its scan: {error}.") from None

    async def _note_what_is_hidden(self, file: MediaFile, before: Publication) -> None:
        """Jellyfin hides a removed plugin's markers. Should it come back with them, they are still ours."""
        shown, hidden, _ = split_by_owner(await self._link.server.markers(file), before.markers, by_id=False)
        self._update(file.key, markers=tuple(shown), unconfirmed=(*before.unconfirmed, *hidden))

    async def _route(self, holding: str) -> Route | None:
        """A file stays with the route that holds its markers, or they would be shown twice."""
        if self.routes.unsure:
            await self.find_routes(self._link.server)
        if self.routes.unsure:
            raise Unavailable(self.routes.advice)
        return min(self.routes.usable, key=lambda route: route.name != holding, default=None)

    async def _change(self, route: Route, change: Change, before: Publication) -> list[str]:
        key, wanted, shown, hidden = change.file.key, change.wanted, change.shown, change.hidden
        may_be_held = (*before.markers, *before.unconfirmed) if before.owed else before.markers
        surplus = without(shown, wanted) or without(may_be_held, wanted)
        if without(wanted, shown) or (surplus and route.can_delete):
            # Recorded first, so that a write which a crash cuts short is still known to be ours. An attempt that
            # timed out may yet land beside this one, so each has its own entry.
            attempts = [one for one in without(wanted, shown) if sum(same(one, old) for old in hidden) < MOST_ATTEMPTS]
            self._update(key, route=route.name, owed=True, markers=tuple(shown), unconfirmed=(*hidden, *attempts))
            try:
                await route.write(change)
            except NotFound:
                await self.find_routes(self._link.server)
                raise
            served = without(await self._link.server.markers(change.file), change.foreign)
            shown, _, _ = split_by_owner(served, [*shown, *hidden, *wanted], route.keeps_ids)
            if without(wanted, shown) or (route.can_delete and without(shown, wanted)):
                raise Refused(f"{route.name} took the change, but the server does not show it.")
            log.info(
                "markers_published" if wanted else "markers_withdrawn",
                server=key.server,
                item_id=change.item.id,
                title=change.item.title,
                route=route.name,
                markers=_spans(wanted, change.file),
            )
        revivable = _unlike(hidden, wanted)[-MOST_UNCONFIRMED:] if route.revives else []
        self._update(key, route=route.name, markers=tuple(shown), unconfirmed=tuple(revivable), owed=False)
        return (
            [f"{route.name} cannot delete, so an old marker stays. Remove it in the plugin."]
            if without(shown, wanted)
            else []
        )

    def _rehearse(self, record: Record, plan: Plan) -> None:
        spans = _spans(plan.segments, record.file)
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


def _alike(markers: Sequence[Marker], others: Sequence[Marker]) -> bool:
    return len(markers) == len(others) and not without(markers, others)


def _unlike(markers: Sequence[Marker], others: Sequence[Marker]) -> list[Marker]:
    return [marker for marker in markers if not any(same(marker, other) for other in others)]


def _spans(parts: Sequence[Marker | Segment], file: MediaFile) -> str:
    return ", ".join(f"{part.type} {part.start:.1f}-{part.end or file.signature.runtime:.1f}" for part in parts)
