"""A Jellyfin with the Bridge, in memory: the stand-in's HTTP would make a month take hours."""

from collections import defaultdict
from dataclasses import replace
from itertools import islice

from sidecar.media.location import Location
from sidecar.model import FileKey, Item, ItemKind, Library, MediaFile, Session, Signature, Title, User
from sidecar.publish.routes.bridge import PING
from sidecar.publish.routes.discovery import JELLYFIN_BRIDGE_ID
from sidecar.servers.jellyfin import SEGMENT_TYPES
from sidecar.servers.server import Identity, Plugin
from sidecar.servers.stamps import read_marker
from tests.benchmarks.replay.costs import BYTES_PER_SECOND
from tests.benchmarks.replay.library import SEASON_LENGTH

NAME = "den"


def item_id(title, episode):
    return f"{title.number}-{episode}"


class Bridge:
    date = None

    def __init__(self):
        self.segments = {}  # by item id

    async def get(self, path):
        return {"features": ["markers"]} if path == PING else {"segments": self.segments.get(_last_part(path), [])}

    async def send(self, method, path, body):
        self.segments[_last_part(path)] = body["segments"]


class MemoryServer:
    name, kind, credits_have_end, identity = NAME, "Jellyfin", True, Identity("replay", "Replay", "12.0")

    def __init__(self, month, clock):
        self.api, self._clock = Bridge(), clock
        self.titles = {str(title.number): title for title in month.titles}
        self.last_activity = {}
        self._items, self._episodes = {}, defaultdict(list)
        self._sessions, self._users = {}, {}
        # For each user, latest last.
        self._played, self._resumable = defaultdict(dict), defaultdict(dict)
        self._furthest = defaultdict(dict)  # series: the furthest episode played
        self._new = []
        for title in month.titles:
            for episode in range(title.available(0)):
                self.add(title, episode)
        for play in sorted(month.earlier, key=lambda play: play.start):
            self._note(play, clock.date_of(play.start))

    def add(self, title, episode):
        name = item_id(title, episode)
        # Sizes differ, as real files' do, or the daemon would try to recognise each as a moved copy.
        signature = Signature(title.runtime * BYTES_PER_SECOND + len(self._items), title.runtime, "tag")
        file = MediaFile(FileKey(NAME, name), name, f"/media/{name}.mkv", signature)
        added_at = self._clock.date_of(title.added[episode])
        item = Item(NAME, name, ItemKind.MOVIE, name, files=(file,), added_at=added_at, change_tag="tag")
        if not title.is_film:
            season, number = divmod(episode, SEASON_LENGTH)
            series = {"series_id": str(title.number), "series_name": f"Series {title.number}"}
            item = replace(item, kind=ItemKind.EPISODE, season=season + 1, episode=number + 1, **series)
            self._episodes[item.series_id].append(item)
        self._items[name] = item
        if title.added[episode] > 0:
            self._new.append(item)

    def title_of(self, name):
        return self.titles[name.partition("-")[0]]

    def has_every_marker(self, name):
        return len(self.api.segments.get(name, ())) == 1 + self.title_of(name).has_theme

    def start(self, play):
        item, viewer = self._items[item_id(play.title, play.episode)], str(play.viewer)
        user = self._users[viewer] = User(viewer, viewer, self._clock.now())
        queue = tuple(item_id(play.title, episode) for episode in play.queue)
        self._sessions[viewer] = Session(
            viewer, user, "Web", item, item.id, 0, transcoding=play.transcoding, queue=queue
        )

    def stop(self, play):
        del self._sessions[str(play.viewer)]
        self._note(play, self._clock.now())

    def _note(self, play, date):
        viewer, item = str(play.viewer), replace(self._items[item_id(play.title, play.episode)], played_at=date)
        self._users[viewer] = User(viewer, viewer, date)
        if play.finished:
            self._resumable[viewer].pop(item.id, None)
        elif play.seconds >= 0.05 * play.title.runtime:
            _put_last(self._resumable[viewer], item.id, item)
        if play.finished and item.series_id:
            _put_last(self._played[viewer], item.id, item)
            furthest = self._furthest[viewer]
            _put_last(furthest, item.series_id, max(play.episode, furthest.get(item.series_id, 0)))

    async def sessions(self):
        return list(self._sessions.values())

    async def users(self):
        return list(self._users.values())

    async def libraries(self):
        return [Library("shows", "Shows", ("/media",))]

    async def plugins(self):
        return [Plugin(JELLYFIN_BRIDGE_ID, "Bridge")]

    async def items(self, ids):
        return [self._items[name] for name in ids]

    async def look_up(self, ids, user=None):
        return {name: self._items[name] for name in ids}

    async def item(self, name):
        return self._items[name]

    async def episodes(self, series_id):
        return self._episodes[series_id]

    async def following(self, item, count):
        return self._episodes[item.series_id][int(item.id.partition("-")[2]) + 1 :][:count]

    async def preceding(self, item, count):
        return self._episodes[item.series_id][: int(item.id.partition("-")[2])][::-1][:count]

    async def first_episode(self, series_id):
        return self._episodes[series_id][0]

    async def next_in_collection(self, film, count):
        sequel = self.title_of(film.id).sequel
        return [self._items[item_id(sequel, 0)]] if sequel else []

    async def change_tags(self, known):
        return dict(known)

    async def library_titles(self, start, limit, with_episodes):
        """In one page. No title has a rating, so nothing tells the daemon which are popular."""
        titles = {}
        for item in self._items.values():
            kind, name = ("Series", item.series_id) if item.series_id else ("Movie", item.id)
            titles.setdefault(name, Title(name, kind, item.added_at))
            if item.series_id:
                season = f"{name}/{item.season}"
                titles.setdefault(season, Title(season, "Season", item.added_at, series_id=name, season=item.season))
        return list(titles.values()), 0

    async def saved_since(self, since, start, limit):
        return dict.fromkeys([item.id for item in self._new if item.added_at >= since][start : start + limit], "")

    async def recently_played(self, user, limit):
        return list(islice(reversed(self._played[user.id].values()), limit))

    async def resume(self, user, limit):
        return list(islice(reversed(self._resumable[user.id].values()), limit))

    async def next_up(self, user, limit):
        """As on Jellyfin, it goes by the furthest episode played, and so misses a rewatch."""
        begun = reversed(self._furthest[user.id].items())
        return [
            item for series_id, furthest in begun for item in self._episodes[series_id][furthest + 1 : furthest + 2]
        ][:limit]

    async def unwatched_favourites(self, user, limit):
        return []

    async def favourite_series(self, user, limit):
        return {}

    async def markers(self, file):
        return [
            read_marker(SEGMENT_TYPES[row["type"]], row["startTicks"], row["endTicks"], file.signature.runtime)
            for row in self.api.segments.get(file.version_id, [])
        ]

    def location(self, file):
        return Location(file.version_id)


def _last_part(path):
    return path.rpartition("/")[2]


def _put_last(ordered, key, value):
    ordered.pop(key, None)
    ordered[key] = value
