"""Skips by commanding the player to seek, for those who opt in. It needs no plugin."""

import math
from collections.abc import Awaitable, Callable, Sequence

import structlog
from cachetools import FIFOCache

from sidecar.catalog.state import FileState
from sidecar.common import Common
from sidecar.config.rules import auto_skipped_types
from sidecar.demand.playbacks import Playback
from sidecar.model import FileKey, Item, Record, Segment, Session
from sidecar.publish.publisher import Publisher
from sidecar.servers.errors import Refused, ServerError
from sidecar.servers.isolation import ABOUT_ONE_REQUEST
from sidecar.servers.link import Link

WORTH_SKIPPING = 3.0
REMEMBERED = 100  # kinds of player

Checked = Callable[[str], Awaitable[tuple[Item | None, list[Record]]]]  # lists an item, and checks its files

log = structlog.get_logger()


class AutoSkip:
    def __init__(self, link: Link, common: Common, checked: Checked, publisher: Publisher) -> None:
        self._link, self._catalog, self._checked, self._publisher = link, common.catalog, checked, publisher
        self._common = common
        # For the doctor, by client name: whether the last such player that a rule covers refused remote control.
        self.refusing: FIFOCache[str, bool] = FIFOCache(REMEMBERED)

    async def skip_due(self, playbacks: Sequence[Playback]) -> float:
        """Returns the seconds until the next skip falls due, so that the poll can be on time for it."""
        soonest = math.inf
        for playback in playbacks if self._common.settings.auto_skip else ():
            try:
                soonest = min(soonest, await self._follow(playback))
            except ServerError as error:
                title = playback.session.item.title
                log.warning("auto_skip_failed", server=self._link.name, title=title, cause=str(error))
        return soonest

    async def _follow(self, playback: Playback) -> float:
        session, soonest = playback.session, math.inf
        if not auto_skipped_types(self._common.settings.auto_skip, session):
            return soonest
        if playback.served is None:  # players also ask only once
            self.refusing[session.client] = not session.seekable
            playback.served = await self._read(session) if session.seekable else None
        if not playback.served:
            return soonest
        for segment in self._skippable(session, playback.served):
            if segment.start > session.position:
                soonest = min(soonest, segment.start - session.position)
            elif _inside(session, segment) and not any(_inside(session, done) for done in playback.skipped):
                await self._skip(playback, segment)
        return soonest

    async def _read(self, session: Session) -> FileState | None:
        """The state of the version being played, as the server lists it now and with what players get."""
        # A session may name a second version by an id that the server does not list.
        stored = self._catalog.browse.get(FileKey(self._link.name, session.source_id))
        listed = stored.item if stored else (await self._link.server.look_up([session.item.id])).get(session.item.id)
        item, _ = await self._checked((listed or session.item).id)
        if not (item and (file := item.file(session.source_id))):
            return None
        try:
            return await self._publisher.look(item, file)
        except ABOUT_ONE_REQUEST:  # as on a server from before markers
            return self._catalog.states.of(item, file)

    async def _skip(self, playback: Playback, segment: Segment) -> None:
        # The file may have been replaced, and a session is a device that may be playing something else by now.
        seen = playback.session
        playback.served = served = await self._read(seen)
        now = next((session for session in await self._link.server.sessions() if session.id == seen.id), None)
        if not (served and now and now.item.id == seen.item.id and _inside(now, segment)):
            return
        if segment not in self._skippable(now, served):
            return
        playback.skipped.add(segment)
        if not self._common.settings.publish.dry_run:
            try:
                await self._link.server.seek(now, segment.end)
            except Refused:
                self.refusing[now.client] = True
                raise
        event = "would_auto_skip" if self._common.settings.publish.dry_run else "auto_skipped"
        log.info(event, server=self._link.name, title=now.item.title, user=now.user.name, type=segment.type.value)

    def _skippable(self, session: Session, state: FileState) -> list[Segment]:
        if session.paused or not session.seekable:
            return []
        if record := self._catalog.browse.get(state.facts.file.key):  # a scan or an edit may have come since
            state = self._catalog.states.of_record(record)
        types = auto_skipped_types(self._common.settings.auto_skip, session)
        trusted = types.difference(self._catalog.complaints.distrusted(state.facts.item))
        return [segment for segment in state.skippable if segment.type in trusted]


def _inside(session: Session, segment: Segment) -> bool:
    return segment.start <= session.position < segment.end - WORTH_SKIPPING
