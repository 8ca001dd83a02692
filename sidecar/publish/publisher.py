"""The one loop that makes a file's served markers equal its wanted ones: read, compare, write, read back."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial
from weakref import WeakValueDictionary

import structlog

from sidecar.catalog.delivery import Obstacle
from sidecar.catalog.matching import alike, describe, without
from sidecar.catalog.reach import Ability, Reach
from sidecar.catalog.state import FileState
from sidecar.common import Common
from sidecar.config.rules import libraries_of
from sidecar.model import FileKey, Item, Marker, MediaFile, Record
from sidecar.publish.reading import read_markers
from sidecar.publish.routes.discovery import discover
from sidecar.publish.routes.edl import EdlFiles
from sidecar.publish.routes.route import Change, Route
from sidecar.servers.errors import NotFound, Refused, ServerError
from sidecar.servers.isolation import ABOUT_ONE_REQUEST
from sidecar.servers.link import Link
from sidecar.servers.server import MediaServer
from sidecar.store.database import StoreError
from sidecar.store.decisions import Actor
from sidecar.store.seen import Seen

# A write can run other providers, or show how the plugin works. Further passes allow for what it brought.
MOST_PASSES = 4
NOT_SHOWN = "took the change, but the server does not show it."
SAMPLED = 2  # files of each group

log = structlog.get_logger()


class Publisher:
    """One server's. Every step is safe to repeat."""

    def __init__(
        self,
        link: Link,
        common: Common,
        still_scanned: Callable[[Item, MediaFile], Awaitable[bool]],
        publish_soon: Callable[[], None],
    ) -> None:
        self._link, self._common, self._still_scanned, self._publish_soon = link, common, still_scanned, publish_soon
        self._catalog, self._seen, self.edl = common.catalog, common.store.seen, EdlFiles(common)
        self._routes: list[Route] = []
        self._sampled_up_to: dict[str, str] = {}
        # A worker, an edit and the reconcile can all reach one file, and reading and writing must not interleave.
        self._turns: WeakValueDictionary[FileKey, asyncio.Lock] = WeakValueDictionary()

    @property
    def reach(self) -> Reach:
        return self._catalog.states.reach(self._link.name)

    async def find_routes(self, server: MediaServer) -> None:
        publish, before = self._common.settings.publish, self.reach
        self._routes, reach = await discover(server, self._link.libraries, publish.allow_overwrite, self._routes)
        if [one.name for one in reach.plugins[:1]] != [one.name for one in before.plugins[:1]] and reach.plugins:
            log.info("publishing_route", server=server.name, route=reach.plugins[0].name, dry_run=publish.dry_run)
        elif reach.advice not in ("", before.advice):
            log.warning("no_marker_plugin", server=server.name, fix=reach.advice)
        self._take_reach(reach)

    async def refresh_routes(self) -> None:
        await self._link.read_libraries(self._link.server)
        await self.find_routes(self._link.server)

    async def look(self, item: Item, file: MediaFile) -> FileState:
        """The file's state, with what players get now. It writes nothing to the server. Raises ServerError."""
        if not (record := self._catalog.record(file)):
            markers, _ = await read_markers(self._link.server, self._routes, file, (), thorough=False)
            return self._catalog.states.of(item, file, Seen(tuple(markers)))
        if (turn := self._turns.setdefault(file.key, asyncio.Lock())).locked():
            return self._catalog.states.of_record(record)  # it is being read anyway
        async with turn:
            state = await self._read(record, thorough=False)
        if state.due:
            self._publish_soon()
        return state

    async def sample(self) -> None:
        """Reads a few files of each library and plugin back. If all have changed, so may every file of their group."""
        browse, name, group = self._catalog.browse, self._link.name, ""

        while group := browse.next_sample(name, group):
            records = browse.sample(name, group, self._sampled_up_to.get(group, ""), SAMPLED)
            records = records or browse.sample(name, group, "", SAMPLED)
            self._sampled_up_to[group] = records[-1].file.key.source_id
            if all([await self._has_changed(record) for record in records]):
                self._seen.recheck("server = ? AND sample = ?", (name, group))
                self._publish_soon()

    async def publish(self, key: FileKey, withdrawing: bool = False) -> None:
        """The caller has checked the file with its server. A failure is recorded for a retry, and not raised."""
        async with self._turns.setdefault(key, asyncio.Lock()):
            if not (record := self._catalog.browse.get(key)):
                return
            state, failures = self._catalog.states.of_record(record, withdrawing), []
            try:  # the server comes first, so that players do not wait for a slow disk
                state = await self._settle(record, state)
            except ServerError as error:
                failures.append(str(error))
                state = self._state(record, withdrawing)
            try:
                await self.edl.write(state)
            except OSError as error:
                failures.append(f"The EDL file cannot be written: {error.strerror}.")
            if failures:
                self.failed(record, " ".join(failures))
                return
            # An admin may have asked for more to be put back since `state` was worked out.
            lacking = not state.facts.route or any(one.unserved[0] for one in state.deliveries)
            restored = () if lacking else state.facts.seen.to_restore
            to_restore = tuple(one for one in self._seen.get(key).to_restore if one not in restored)
            self._seen.update(key, failure="", to_restore=to_restore)

    def failed(self, record: Record, cause: str) -> None:
        key, item = record.file.key, record.item
        self._common.activity.publish_failures[key.server] += 1
        if cause != self._seen.get(key).failure:
            log.warning("publish_failed", server=key.server, item_id=item.id, title=item.title, cause=cause)
        self._seen.update(key, failure=cause, recheck=True)

    async def _has_changed(self, record: Record) -> bool:
        key, server, tags = record.file.key, self._link.server, {record.item.id: record.item.change_tag}
        if (seen := self._seen.get(key)).recheck:  # so that a recheck of its group is not started anew
            return False
        before = self._catalog.states.of_record(record).served
        with suppress(*ABOUT_ONE_REQUEST):  # players may get the same error, or the item may have left
            markers, _ = await read_markers(server, self._routes, record.file, seen.markers or (), thorough=False)
            if tuple(markers) == seen.markers:
                return False
            if await server.change_tags(tags) == tags:  # or the markers may be those of another file
                return not alike(before, (await self.look(record.listing, record.file)).served)
        self._seen.update(key, recheck=True)
        return False

    async def _settle(self, record: Record, state: FileState) -> FileState:
        facts, withdrawing = state.facts, state.facts.withdrawing
        try:
            state = await self._read(record, state.due or bool(facts.copies), withdrawing)
        except ABOUT_ONE_REQUEST as error:
            if withdrawing and isinstance(error, NotFound):  # an item that has left counts as withdrawn
                self._catalog.take_markers(record, (), ())
            elif state.to_write or any(one.ours for one in state.deliveries):
                raise
            self._seen.update(facts.file.key, recheck=False)
            return self._state(record, withdrawing)
        if rows := state.to_set_aside:
            self._catalog.choices.decide(record, rows, Actor.SIDECAR)
            log.info("copy_set_aside", server=facts.item.server, item_id=facts.item.id, title=facts.item.title)
            state = await self._read(record, True)
        for _ in range(MOST_PASSES):
            if state.to_verify:
                state = await self._verify(record, state)
            if not state.to_write:
                return state
            before = state
            try:
                add = [marker for one in state.deliveries for marker in one.add]
                await self._write(record, state, add, [marker for one in state.deliveries for marker in one.remove])
            except NotFound:
                await self.refresh_routes()
                raise
            state = await self._read(record, True, withdrawing)
            _log_losses(before, state)
            if state.to_write and alike(before.served, state.served) and before.facts.reach == state.facts.reach:
                await self.refresh_routes()  # the plugin may just have been turned off for the library
                if (state := self._state(record, withdrawing)).facts.reach == before.facts.reach:
                    break
            elif not state.to_write:
                _log_published(state)
        if state.to_write:
            raise Refused(f"{state.facts.route.name if state.facts.route else 'The plugin'} {NOT_SHOWN}")
        return state

    async def _verify(self, record: Record, state: FileState) -> FileState:
        facts = state.facts
        try:
            await self._still_scanned(facts.item, facts.file)  # which unlinks the content if it differs
        except Refused:  # a marker of ours that is no longer wanted goes, whatever the file holds
            if (state := self._state(record, facts.withdrawing)).to_write:
                await self._write(record, state, [], [m for one in state.deliveries for m in one.remove if m.stamped])
                await self._read(record, True, facts.withdrawing)
            raise
        self._seen.update(facts.file.key, unverified=False)
        return await self._read(record, True, facts.withdrawing)

    async def _write(self, record: Record, state: FileState, add: list[Marker], remove: list[Marker]) -> None:
        facts, reach, file, record = state.facts, state.facts.reach, state.facts.file, self._current(record)
        staying = list(facts.seen.markers or ())
        for marker in remove:
            staying.remove(marker)
        # Another provider's marker goes back through a plugin that can restore it as that provider's.
        restorer = next((one for one in reach.working_in(facts.library) if one.deletes_any), facts.route)
        self._catalog.choices.keep_before_removal(record, [marker for marker in remove if not marker.stamped])
        # The file's own plugin comes last, since its write may give other providers' rows new ids.
        for route in sorted(self._routes, key=lambda route: route.ability == facts.route):
            name = route.ability.name
            elsewhere = [one for one in staying if one.holder != name and not (one.stamped or one.hidden)]
            change = Change(
                facts.item,
                file,
                add=[one for one in add if _is(facts.route if one.stamped else restorer, name)],
                remove=[one for one in remove if _is(reach.remover(one) or facts.route, name)],
                kept=[one for one in staying if one.holder == name],
                elsewhere=elsewhere,
                still_scanned=lambda: self._still_scanned(facts.item, file),
                before_wipe=partial(self._catalog.choices.restore, record, elsewhere),
            )
            if change.add or change.remove:
                await route.write(change)

    async def _read(self, record: Record, thorough: bool, withdrawing: bool = False) -> FileState:
        before, routes = self._seen.get(record.file.key).markers, self._routes
        markers, asked = await read_markers(self._link.server, routes, record.file, before or (), thorough)
        # Intro Skipper erases its rows in a library where it is turned off, which is no word on any one marker.
        libraries = libraries_of(record.file, self._link.libraries)[:1]
        asked = [name for name in asked if not any(map(Ability(name).is_off_in, libraries))]
        # A plugin's answers and writes show what its build can do.
        self._take_reach(replace(self.reach, plugins=tuple(one.ability for one in self._routes if one.ability.types)))
        with self._common.store.database.write() if tuple(markers) != before else nullcontext():
            self._catalog.take_markers(self._current(record), markers, asked)
            state = self._state(record, withdrawing)
            # A write needs a recheck, in case of a crash. Asking the plugins that are now installed ends one.
            if state.to_write or (thorough and routes is self._routes):
                self._seen.update(record.file.key, recheck=state.to_write)
        return state

    def _state(self, record: Record, withdrawing: bool) -> FileState:
        return self._catalog.states.of_record(self._current(record), withdrawing)

    def _current(self, record: Record) -> Record:
        """The file may have changed, or its scan may have ended, during a request."""
        return self._catalog.browse.get(record.file.key) or record

    def _take_reach(self, reach: Reach) -> None:
        with suppress(StoreError):  # a full disk must not keep the server from being watched
            if self._catalog.states.take_reach(self._link.name, reach):
                self._publish_soon()


def _is(plugin: Ability | None, name: str) -> bool:
    return bool(plugin and plugin.name == name)


def log_withheld(state: FileState) -> None:
    item, runtime = state.facts.item, state.facts.file.signature.runtime
    where = {"server": item.server, "item_id": item.id, "title": item.title}
    whys = [one.left_out[1] for one in state.deliveries if one.left_out[0] not in (None, Obstacle.NOT_CARRIED)]
    if state.unserved[0] is Obstacle.DRY_RUN:
        log.info("would_publish", **where, markers=describe(state.plan.segments, runtime))
    elif whys or state.plan.notes:
        log.info("marker_withheld", **where, why=" ".join(dict.fromkeys([*whys, *state.plan.notes])))


def _log_losses(before: FileState, after: FileState) -> None:
    meant = [marker for one in before.deliveries for marker in one.remove]
    if lost := without(before.facts.theirs, [*after.facts.theirs, *meant]):
        item, markers = after.facts.item, describe(lost, after.facts.file.signature.runtime)
        log.warning("others_markers_lost", server=item.server, item_id=item.id, title=item.title, markers=markers)


def _log_published(state: FileState) -> None:
    facts, ours = state.facts, [marker for marker in state.served if marker.stamped]
    where = {"server": facts.item.server, "item_id": facts.item.id, "title": facts.item.title}
    log.info(
        "markers_published" if ours else "markers_withdrawn",
        **where,
        route=facts.route and facts.route.name,
        markers=describe(ours, facts.file.signature.runtime),
    )
