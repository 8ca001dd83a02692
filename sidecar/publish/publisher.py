"""Makes one server, and the EDL files, agree with the store. Every step is safe to repeat."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import structlog

from sidecar.activity import Activity
from sidecar.model import FileKey, Item, Marker, MediaFile, Publication, Record, Segment
from sidecar.publish.discovery import Routes, discover
from sidecar.publish.edl import create_edl, edl_text, remove_edl
from sidecar.publish.plan import Plan, plan_markers, plan_segments, split_by_owner, yield_to
from sidecar.publish.route import Change, Declined, Route, without
from sidecar.rules import Rules
from sidecar.servers.errors import NotFound, Refused, ServerError
from sidecar.servers.link import Link
from sidecar.servers.server import MediaServer
from sidecar.settings import PublishSettings
from sidecar.store.store import Store

MOST_UNCONFIRMED = 16

log = structlog.get_logger()


class Publisher:
    def __init__(self, link: Link, store: Store, rules: Rules, settings: PublishSettings, activity: Activity) -> None:
        self._link, self._store, self._rules, self._settings, self._activity = link, store, rules, settings, activity
        self.routes = Routes()
        # A worker, an edit and the reconcile can all reach one file, and reading and writing must not interleave.
        self._turn = asyncio.Lock()

    async def find_routes(self, server: MediaServer) -> bool:
        """Returns whether they changed."""
        before, self.routes = self.routes, await discover(server, self._settings.allow_overwrite)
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
        return item, self.observe(item) if item else []

    def observe(self, item: Item) -> list[Record]:
        """Forgets the scan of any file whose signature has changed."""
        known = [file for file in item.files if self._store.files.get(file.key)]
        for file in known:
            self._store.files.observe(item, file)
        return [record for file in known if (record := self._store.files.get(file.key))]

    async def publish(self, item_id: str, key: FileKey) -> None:
        """After a scan or an edit. A failure is recorded for a retry, and not raised."""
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
        """`item` is fresh from the server. Without `read_back`, our record of what is published is believed."""
        async with self._turn:
            for record in self.observe(item):
                await self._apply(record, item, self.plan(record), read_back)

    async def withdraw(self, record: Record) -> Publication:
        """Takes down all that is ours. The result says what is left, and why."""
        async with self._turn:
            await self._apply(record, record.item, Plan(), read_back=True)
        return self._store.publications.get(record.file.key)

    async def _apply(self, record: Record, item: Item, plan: Plan, read_back: bool) -> None:
        key = record.file.key
        if self._settings.dry_run:
            self._rehearse(record, plan)
            return
        notes, failures = list(plan.notes), []
        try:
            notes += await self._write_edl(record.file, plan.segments)
        except OSError as error:
            failures.append(f"The EDL file cannot be written: {error.strerror}.")
        try:
            notes += await self._write_markers(item, record.file, plan.segments, read_back)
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
        self, item: Item, file: MediaFile, segments: Sequence[Segment], read_back: bool
    ) -> list[str]:
        before = self._store.publications.get(file.key)
        recorded = [*before.markers, *before.unconfirmed]
        if not (segments or recorded):
            return []
        # A file stays with the route that holds its markers, or they would be shown twice.
        usable = sorted(self.routes.usable, key=lambda route: not (recorded and route.name == before.route))
        if not usable:
            return [self.routes.advice] if segments or before.markers else []
        route, server = usable[0], self._link.server
        one_per_type = await route.one_per_type(file)
        wanted, notes = plan_markers(
            segments, item, file, credits_end=server.credits_have_end, one_per_type=one_per_type
        )
        if not (read_back or before.owed) and route.name == before.route and _alike(wanted, before.markers):
            return notes
        try:
            served = await server.markers(file)
        except NotFound:
            if segments:
                raise
            # An item that has left counts as withdrawn. Should it return with our markers, they are still ours.
            self._update(file.key, markers=(), unconfirmed=tuple(recorded))
            return []
        shown, hidden, foreign = split_by_owner(served, recorded)
        wanted, yielded = yield_to(wanted, foreign, one_per_type)
        try:
            return (
                notes + yielded + await self._change(route, Change(item, file, wanted, shown, hidden, foreign), before)
            )
        except Declined as refusal:
            self._update(file.key, markers=tuple(shown), unconfirmed=tuple(without(hidden, wanted)))
            return [str(refusal)]

    async def _change(self, route: Route, change: Change, before: Publication) -> list[str]:
        key, wanted, shown, hidden = change.file.key, change.wanted, change.shown, change.hidden
        may_be_held = (*before.markers, *before.unconfirmed) if before.owed else before.markers
        surplus = without(shown, wanted) or without(may_be_held, wanted)
        if without(wanted, shown) or (surplus and route.can_delete):
            # Recorded first, so that a write which a crash cuts short is still known to be ours.
            recorded = [*shown, *hidden, *without(wanted, shown + hidden)]
            self._update(
                key, route=route.name, owed=True, markers=tuple(shown), unconfirmed=tuple(recorded[len(shown) :])
            )
            try:
                await route.write(change)
            except NotFound:
                await self.find_routes(self._link.server)
                raise
            shown, _, _ = split_by_owner(await self._link.server.markers(change.file), recorded)
            if without(wanted, shown) or (route.can_delete and without(shown, wanted)):
                raise Refused(f"{route.name} took the change, but the server does not show it.")
            markers = ", ".join(
                f"{marker.type} {marker.start:.1f}-{marker.end or change.file.signature.runtime:.1f}"
                for marker in wanted
            )
            event = "markers_published" if wanted else "markers_withdrawn"
            log.info(
                event,
                server=key.server,
                item_id=change.item.id,
                title=change.item.title,
                route=route.name,
                markers=markers,
            )
        revivable = without(hidden, wanted)[-MOST_UNCONFIRMED:] if route.revives else []
        self._update(key, route=route.name, markers=tuple(shown), unconfirmed=tuple(revivable), owed=False)
        return (
            [f"{route.name} cannot delete, so an old marker stays. Remove it in the plugin."]
            if without(shown, wanted)
            else []
        )

    async def withdraw_edl(self, record: Record) -> None:
        """A file that takes the name of one that left must not inherit its list."""
        async with self._turn:
            try:
                if not self._settings.dry_run:
                    await self._write_edl(record.file, ())
            except OSError as error:
                self._failed(record, f"The EDL file cannot be removed: {error.strerror}.")

    async def _write_edl(self, file: MediaFile, segments: Sequence[Segment]) -> list[str]:
        """Touches the disk only when the list has to change."""
        before = self._store.publications.get(file.key)
        video = self._rules.local_path(file.path) if self._settings.edl and segments else None
        path, text = (str(video.with_suffix(".edl")), edl_text(segments)) if video else ("", "")
        changed = (path, text) != (before.edl_path, before.edl_text)
        if changed and before.edl_path:
            await asyncio.to_thread(remove_edl, Path(before.edl_path), before.edl_text)
            self._update(file.key, edl_path="", edl_text="")
        if changed and path:
            if not await asyncio.to_thread(create_edl, Path(path), text):
                return ["Someone else's EDL file is beside the video, and is left alone."]
            self._update(file.key, edl_path=path, edl_text=text)
        return []

    def _rehearse(self, record: Record, plan: Plan) -> None:
        spans = ", ".join(f"{part.type} {part.start:.1f}-{part.end:.1f}" for part in plan.segments)
        note = f"Dry run: it would have {spans}." if spans else " ".join(plan.notes)
        if spans and note != self._store.publications.get(record.file.key).note:
            log.info(
                "would_publish",
                server=record.item.server,
                item_id=record.item.id,
                title=record.item.title,
                markers=spans,
            )
        self._update(record.file.key, note=note)

    def _failed(self, record: Record, cause: str) -> None:
        key = record.file.key
        self._activity.publish_failures[key.server] += 1
        if cause != self._store.publications.get(key).note:
            log.warning(
                "publish_failed", server=key.server, item_id=record.item.id, title=record.item.title, cause=cause
            )
        self._update(key, owed=True, note=cause)

    def _update(self, key: FileKey, **changes: object) -> None:
        self._store.publications.put(key, replace(self._store.publications.get(key), **changes))  # type: ignore[arg-type]


def _alike(markers: Sequence[Marker], others: Sequence[Marker]) -> bool:
    return len(markers) == len(others) and not without(markers, others)
