"""Demand from what is playing: the item itself and the episodes after it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import structlog

from sidecar.demand.playbacks import Playback
from sidecar.demand.priority import Want
from sidecar.model import Item, MediaFile, Reason
from sidecar.servers.errors import ServerError, Unavailable
from sidecar.servers.isolation import ask_each, ask_together
from sidecar.servers.server import MediaServer

log = structlog.get_logger()


@dataclass(frozen=True)
class Run:
    """A playing item with its files, which sessions leave out, and what follows it."""

    item: Item | None  # None if the library does not have it
    following: tuple[Item, ...]
    problem: str = ""  # why the last look-up failed


class LiveDemand:
    def __init__(self, lookahead: int) -> None:
        self._lookahead = lookahead
        self.runs: dict[str, Run] = {}  # by item id; only for what is playing now
        self._outdated: set[str] = set()

    def outdate(self, series_id: str | None = None) -> None:
        """Have one series, or everything, looked up again at the next poll."""
        self._outdated |= {
            item_id for item_id, run in self.runs.items() if series_id in (None, run.item and run.item.series_id)
        }

    def update(self, item: Item) -> None:
        """Takes the server's newer description of an item, without another request."""
        for item_id, run in self.runs.items():
            following = tuple(item if episode.id == item.id else episode for episode in run.following)
            self.runs[item_id] = Run(
                item if (run.item.id if run.item else item_id) == item.id else run.item, following, run.problem
            )

    async def look_up(self, server: MediaServer, playbacks: Sequence[Playback]) -> list[Item]:
        """Asks once per item, however many watch it and however long. Returns what was fetched."""
        playing = {playback.session.item.id: playback.session.item for playback in playbacks}
        self.runs = {item_id: run for item_id, run in self.runs.items() if item_id in playing}
        self._outdated &= self.runs.keys()
        due = [item for item_id, item in playing.items() if item_id not in self.runs or item_id in self._outdated]
        found: dict[str, Item] = {}
        fetched: list[Item] = []
        unfinished = {item.id: item for item in due}

        async def follow(item: Item) -> None:
            listed = found.get(item.id, item)  # it has another id if the session names a second version
            following = await server.following(listed, self._lookahead) if listed.series_id and self._lookahead else []
            self.runs[item.id] = Run(found.get(item.id), tuple(following))
            self._outdated.discard(item.id)
            fetched.extend(following)
            del unfinished[item.id]

        try:
            listed = await ask_together(server.look_up, list(unfinished))
            found |= {item_id: item for batch in listed.replies for item_id, item in batch.items()}
            causes = dict(listed.failures)
            followed = await ask_each(follow, [item for item in due if item.id not in causes])
            causes |= {item.id: error for item, error in followed.failures}
        except ServerError as error:
            if isinstance(error, Unavailable) and error.retry_after:
                raise
            # Sessions have just been answered, so the server is up.
            causes = dict.fromkeys(unfinished, error)
        for item_id, item in unfinished.items():
            self._failed(item, found.get(item_id), str(causes[item_id]))
        for playback in playbacks:
            playback.next_id = next((item.id for item in self.following(playback)), "")
        return [*found.values(), *fetched]

    def following(self, playback: Playback) -> tuple[Item, ...]:
        run = self.runs.get(playback.session.item.id)
        return run.following if run else ()

    def problem(self, playback: Playback) -> str:
        """Why it is not known what follows; empty if the last look-up worked."""
        run = self.runs.get(playback.session.item.id)
        return run.problem if run else ""

    def file(self, playback: Playback) -> MediaFile | None:
        run = self.runs.get(playback.session.item.id)
        return run.item.file(playback.session.source_id) if run and run.item else None

    def wants(self, playbacks: Sequence[Playback]) -> Iterator[Want]:
        for playback in playbacks:
            session = playback.session
            viewer = session.user.id or session.id
            if (run := self.runs.get(session.item.id)) and run.item:
                yield Want(run.item, Reason.PLAYING, viewer, playback.viewed_at, source_id=session.source_id)
            for distance, item in enumerate(self.following(playback)):
                yield Want(
                    item, Reason.LOOKAHEAD if distance else Reason.NEXT_EPISODE, viewer, playback.viewed_at, distance
                )

    def _failed(self, item: Item, listed: Item | None, cause: str) -> None:
        """What was known stands, and the next poll asks again."""
        if item.id not in self.runs:
            log.warning("episodes_unlisted", server=item.server, title=item.title, cause=cause)
        known = self.runs.get(item.id, Run(None, ()))
        self.runs[item.id] = Run(listed or known.item, known.following, cause)
        self._outdated.add(item.id)
