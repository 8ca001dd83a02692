"""Viewers who also pause, keep favourites, queue things up and play what is no video."""

import itertools
from collections.abc import Sequence
from typing import Literal

from sidecar.demo.standin.audience import Audience, Progress, User, Viewer
from sidecar.demo.standin.records import Item, locked

# Jellyfin ends a playback that has not reported for five minutes, and looks for those every five.
LONGEST_SILENCE = 600


class VariedAudience(Audience):
    @locked
    def set_resume(self, user: str, item: Item, position: float, *, when: float | None = None) -> None:
        self.record_viewing(self.user(user), item, when).position = position

    @locked
    def set_favourite(self, user: str, item: Item, favourite: bool = True) -> None:
        self.user(user).progress.setdefault(item, Progress()).favourite = favourite

    def _new_viewer(self, user: User | None, client: str, remote_control: bool) -> Viewer:
        return VariedViewer(self, user, client, remote_control)


class VariedViewer(Viewer):
    def __init__(self, audience: Audience, user: User | None, client: str, remote_control: bool) -> None:
        super().__init__(audience, user, client, remote_control)
        self.other: Literal["Audio", "TvChannel"] | None = None
        self.claims: dict[str, object] = {}  # a client may describe the item itself, in any way
        self.seeks: list[float] = []  # every remote seek received, obeyed or not
        self.queue: dict[str, Item] = {}  # by playlist item id; it outlasts the playback
        self.queue_at_last_stop: dict[str, Item] = {}
        self.playlist_item_id: str | None = None
        self._entries = itertools.count()

    @property
    def playing(self) -> bool:
        return bool(self.item or self.other)

    @property
    def last_active(self) -> float:
        return max(self._since, self._clock() - LONGEST_SILENCE) if self.paused else super().last_active

    @locked
    def play(self, item: Item, at: float = 0, *, transcoding: bool = False, queue: Sequence[Item] = ()) -> None:
        """Playing on with the same `queue` keeps its entries' ids, as moving to a player's next item does."""
        super().play(item, at, transcoding=transcoding)
        if list(queue) != list(self.queue.values()):
            self.queue = {f"playlistItem{next(self._entries)}": entry for entry in queue}
        self.playlist_item_id = next((key for key, entry in self.queue.items() if entry in item.versions), None)

    @locked
    def stop(self) -> None:
        if self.playing:
            self.queue_at_last_stop = self.queue
        self.other = None
        super().stop()

    @locked
    def play_music(self) -> None:
        self.stop()
        self.other = "Audio"

    @locked
    def play_live_tv(self) -> None:
        self.stop()
        self.other = "TvChannel"

    @locked
    def pause(self, paused: bool = True) -> None:
        self.seek(self.position)
        self.paused = paused

    @locked
    def disconnect(self) -> None:
        self.stop()
        del self._audience.viewers[self.id]

    def receive_seek(self, position: float) -> None:
        self.seeks.append(position)
        if self.remote_control and self.playing:
            self.seek(position)
