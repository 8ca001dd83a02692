"""Users, what they have watched, and their players."""

from dataclasses import dataclass, field

from sidecar.demo.standin.library import Library
from sidecar.demo.standin.records import Item, Shared, locked, new_id

# Shares of the runtime at which stopping leaves a resume point, and counts as played.
RESUME_SHARE = 0.05
PLAYED_SHARE = 0.9


@dataclass
class Progress:
    played: bool = False
    position: float = 0
    favourite: bool = False
    last_played: float | None = None
    version: Item | None = None  # the one last played


@dataclass(eq=False)
class User:
    name: str
    last_active: float
    disabled: bool = False
    id: str = field(default_factory=new_id)
    progress: dict[Item, Progress] = field(default_factory=dict, repr=False)

    def of(self, item: Item) -> Progress:
        return self.progress.get(item) or Progress()


class Audience(Shared):
    """Users go by name, and exist from their first mention."""

    def __init__(self, library: Library) -> None:
        self.library, self.clock, self.lock = library, library.clock, library.lock
        self.users: dict[str, User] = {}  # by id
        self.viewers: dict[str, Viewer] = {}  # by session id
        self._by_name: dict[str, User] = {}

    @locked
    def user(self, name: str) -> User:
        if name not in self._by_name:
            user = User(name, self.clock())
            self._by_name[name] = self.users[user.id] = user
        return self._by_name[name]

    @locked
    def connect(self, user: str | None, *, client: str = "Web", remote_control: bool = True) -> "Viewer":
        """A new, idle session."""
        viewer = self._new_viewer(None if user is None else self.user(user), client, remote_control)
        self.viewers[viewer.id] = viewer
        return viewer

    @locked
    def mark_played(self, user: str, item: Item, *, when: float | None = None) -> None:
        progress = self.record_viewing(self.user(user), item, when)
        progress.played, progress.position = True, 0

    def _new_viewer(self, user: User | None, client: str, remote_control: bool) -> "Viewer":
        return Viewer(self, user, client, remote_control)

    def record_viewing(self, user: User, item: Item, when: float | None = None) -> Progress:
        progress = user.progress.setdefault(item.primary or item, Progress())
        progress.last_played, progress.version = self.clock() if when is None else when, item
        user.last_active = max(user.last_active, progress.last_played)
        return progress

    def history(self, user: User) -> list[Item]:
        """What the user has started and the library still has, latest first."""
        started = (item for item, seen in user.progress.items() if seen.last_played is not None)
        return sorted(filter(self.library.has, started), key=lambda item: user.of(item).last_played or 0, reverse=True)

    def started_series(self, user: User) -> list[Item]:
        return list(dict.fromkeys(item.series for item in self.history(user) if item.series and user.of(item).played))

    def remaining(self, user: User, series: Item) -> list[Item]:
        """The episodes after the furthest one played, without specials and missing ones."""
        episodes = [episode for episode in series.episodes() if episode.form != "missing" and episode.season_number]
        furthest = max((index for index, episode in enumerate(episodes) if user.of(episode).played), default=-1)
        return episodes[furthest + 1 :]


class Viewer(Shared):
    """A session, which names a device and not one playback. Its position follows the clock."""

    def __init__(self, audience: Audience, user: User | None, client: str, remote_control: bool) -> None:
        self._audience, self._clock, self.lock = audience, audience.clock, audience.lock
        self.id, self.device_id = new_id(), new_id()
        self.user, self.client, self.remote_control = user, client, remote_control
        self.item: Item | None = None
        self.paused = self.transcoding = False
        self._position = 0.0
        self._since = self._clock()

    @property
    def playing(self) -> bool:
        return bool(self.item)

    @property
    def position(self) -> float:
        with self.lock:
            elapsed = max(0, self._clock() - self._since) if self.playing and not self.paused else 0
            return min(self._position + elapsed, (self.item and self.item.runtime) or float("inf"))

    @property
    def last_active(self) -> float:
        return self._clock() if self.playing else self._since

    @locked
    def play(self, item: Item, at: float = 0, *, transcoding: bool = False) -> None:
        """Stop whatever is playing and start this version."""
        self.stop()
        self.item, self.transcoding = item, transcoding
        self.seek(at)
        if self.user:
            self._audience.record_viewing(self.user, item)

    @locked
    def seek(self, position: float) -> None:
        self._position, self._since = position, self._clock()

    @locked
    def stop(self) -> None:
        """Go idle, leaving the item played or resumable by how far it got."""
        if self.user and self.item and self.item.runtime:
            share = self.position / self.item.runtime
            progress = self._audience.record_viewing(self.user, self.item)
            progress.played |= share > PLAYED_SHARE
            progress.position = self.position if RESUME_SHARE <= share <= PLAYED_SHARE else 0
        self.item, self.paused, self.transcoding = None, False, False
        self.seek(0)
