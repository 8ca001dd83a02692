"""Demand from what is playing: the item itself, and what its series, its player's queue or its collection has next."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import structlog

from sidecar.common import Common
from sidecar.demand.playbacks import Playback
from sidecar.demand.priority import Want
from sidecar.model import Item, ItemKind, Reason
from sidecar.servers.errors import ServerError, Unavailable
from sidecar.servers.isolation import ask_each, ask_together
from sidecar.servers.server import MediaServer

log = structlog.get_logger()


class LineUpKey(NamedTuple):
    item_id: str
    queue: tuple[str, ...]  # as far as the lookahead goes


@dataclass(frozen=True)
class LineUp:
    """A playing item with its files, which sessions leave out, and what follows it."""

    item: Item | None = None  # None if the library does not have it
    following: tuple[Item, ...] = ()
    reason: Reason = Reason.NEXT_EPISODE  # for the first of those
    problem: str = ""  # why the last look-up failed


NOT_LOOKED_UP = LineUp()


class LiveDemand:
    def __init__(self, common: Common) -> None:
        self._common = common
        self._line_ups: dict[LineUpKey, LineUp] = {}  # only for what is playing now
        self._outdated: set[LineUpKey] = set()

    @property
    def _lookahead(self) -> int:
        return self._common.settings.demand.lookahead

    def outdate(self, series_id: str | None = None) -> None:
        """Have one series, or everything, looked up again at the next poll."""
        self._outdated |= {
            key
            for key, line_up in self._line_ups.items()
            if series_id in (None, line_up.item and line_up.item.series_id)
        }

    def update(self, item: Item) -> None:
        """Takes the server's newer description of an item, without another request."""
        for key, line_up in self._line_ups.items():
            if any(later.id == item.id for later in line_up.following):
                line_up = replace(
                    line_up, following=tuple(item if later.id == item.id else later for later in line_up.following)
                )
            self._line_ups[key] = (
                replace(line_up, item=item)
                if (line_up.item.id if line_up.item else key.item_id) == item.id
                else line_up
            )

    async def look_up(self, server: MediaServer, playbacks: Sequence[Playback]) -> list[Item]:
        """Asks once for each item and queue, however many watch it and however long. Returns what was fetched."""
        playing = {self._key(playback): playback.session.item for playback in playbacks}
        self._line_ups = {key: line_up for key, line_up in self._line_ups.items() if key in playing}
        self._outdated &= self._line_ups.keys()
        unfinished = {key: item for key, item in playing.items() if key not in self._line_ups or key in self._outdated}
        found: dict[str, Item] = {}
        fetched: list[Item] = []

        async def follow(key: LineUpKey) -> None:
            listed = found.get(key.item_id, playing[key])  # it has another id if the session names a second version
            following, reason = await self._following(server, listed, key.queue)
            self._line_ups[key] = LineUp(found.get(key.item_id), tuple(following), reason)
            self._outdated.discard(key)
            fetched.extend(following)
            del unfinished[key]

        try:
            listed = await ask_together(server.look_up, list(dict.fromkeys(key.item_id for key in unfinished)))
            found |= {item_id: item for batch in listed.replies for item_id, item in batch.items()}
            unlisted = dict(listed.failures)
            causes = {key: unlisted[key.item_id] for key in unfinished if key.item_id in unlisted}
            causes |= (await ask_each(follow, [key for key in unfinished if key not in causes])).failures
        except ServerError as error:
            if isinstance(error, Unavailable) and error.retry_after:
                raise
            # Sessions have just been answered, so the server is up.
            causes = dict.fromkeys(unfinished, error)
        for key, item in unfinished.items():
            self._failed(key, item, found.get(key.item_id), str(causes[key]))
        for playback in playbacks:
            playback.next_ids = {*playback.session.queue[:1], *(item.id for item in self.following(playback)[:1])}
        return [*found.values(), *fetched]

    def following(self, playback: Playback) -> tuple[Item, ...]:
        return self._line_up(playback).following

    def queued(self, playback: Playback) -> tuple[Item, ...]:
        """What follows, if the player's queue leaves the series' order."""
        line_up = self._line_up(playback)
        return line_up.following if line_up.reason is Reason.PLAY_QUEUE else ()

    def problem(self, playback: Playback) -> str:
        """Why it is not known what follows; empty if the last look-up worked."""
        return self._line_up(playback).problem

    def item(self, playback: Playback) -> Item | None:
        return self._line_up(playback).item

    def wants(self, playbacks: Sequence[Playback]) -> Iterator[Want]:
        for playback in playbacks:
            session, line_up = playback.session, self._line_up(playback)
            viewer = session.user.id or session.id
            if line_up.item:
                yield Want(line_up.item, Reason.PLAYING, viewer, playback.viewed_at, source_id=session.source_id)
            for distance, item in enumerate(line_up.following):
                yield Want(item, Reason.LOOKAHEAD if distance else line_up.reason, viewer, playback.viewed_at, distance)

    async def _following(self, server: MediaServer, item: Item, queue: Sequence[str]) -> tuple[list[Item], Reason]:
        if not self._lookahead:
            return [], Reason.NEXT_EPISODE
        episodes = await server.following(item, self._lookahead) if item.series_id else []
        # Most queues only repeat the series, which also goes on where they end.
        if not _begins_with(episodes, queue):
            found = await server.look_up(queue)
            queued = [found[item_id] for item_id in queue if item_id in found]
            if not _begins_with(episodes, [later.id for later in queued]):
                return queued, Reason.NEXT_EPISODE if episodes and episodes[0].id == queued[0].id else Reason.PLAY_QUEUE
        if item.kind is ItemKind.EPISODE:
            return episodes, Reason.NEXT_EPISODE
        return await server.next_in_collection(item, 1), Reason.COLLECTION

    def _key(self, playback: Playback) -> LineUpKey:
        return LineUpKey(playback.session.item.id, playback.session.queue[: self._lookahead])

    def _line_up(self, playback: Playback) -> LineUp:
        return self._line_ups.get(self._key(playback), NOT_LOOKED_UP)

    def _failed(self, key: LineUpKey, item: Item, listed: Item | None, cause: str) -> None:
        """What was known stands, and the next poll asks again."""
        if key not in self._line_ups:
            log.warning("episodes_unlisted", server=item.server, title=item.title, cause=cause)
        known = self._line_ups.get(key, NOT_LOOKED_UP)
        self._line_ups[key] = replace(known, item=listed or known.item, problem=cause)
        self._outdated.add(key)


def _begins_with(episodes: Sequence[Item], ids: Sequence[str]) -> bool:
    return [episode.id for episode in episodes[: len(ids)]] == list(ids)
