"""What the sidecar asks of a media server, and the part of it that both dialects say alike."""

import re
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import ClassVar

from sidecar.media.location import Location
from sidecar.model import Item, Library, Marker, MediaFile, Session, Title, User
from sidecar.servers.collections import MOST_COLLECTIONS, MOST_FILMS, Collection, Collections, parse_collections
from sidecar.servers.errors import NotFound, Unavailable
from sidecar.servers.http import Api, Json, Query, expected_shape, route
from sidecar.servers.listings import CHEAP_FIELDS, Listings
from sidecar.servers.replies import (
    parse_activity,
    parse_item,
    parse_items,
    parse_session,
    parse_title,
    plain_id,
    to_date,
)
from sidecar.servers.tags import TAG_FIELDS, make_tag

IDS_PER_REQUEST = 100  # keeps the request line under the 8 kB that servers and proxies allow
VIDEOS = "Episode,Movie"
NEWEST_FIRST: Query = {"sortBy": "DateCreated,SortName", "sortOrder": "Descending"}


@dataclass(frozen=True)
class Identity:
    id: str
    name: str
    version: str

    @property
    def release(self) -> tuple[int, ...]:
        return version_numbers(self.version)[:2]


def version_numbers(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in version.split(".") if part.isdecimal())


@dataclass(frozen=True)
class Plugin:
    id: str
    name: str
    status: str = "Active"

    @property
    def is_running(self) -> bool:
        """Once its update is fetched, a build runs on as superseded until the restart. 10.10 misspells that."""
        return self.status in ("Active", "Superseded", "Superceded")


class MediaServer(ABC):
    """Queries are written in Jellyfin's spelling, and `_spell` gives each dialect's.

    Only `item` and `items` always list sources. Every other list gives an unchanged item's files from memory.
    """

    kind: ClassVar[str]
    file_fields: ClassVar[str]
    list_fields: ClassVar[str] = CHEAP_FIELDS
    id_form: ClassVar[str]
    credits_have_end: ClassVar[bool]
    sessions_query: ClassVar[Query] = {}

    def __init__(self, name: str, api: Api, identity: Identity) -> None:
        self.name, self.api, self.identity = name, api, identity
        self._listings = Listings(name, self.file_fields, self._rows_by_id, self._version_ids)
        self._collections = Collections(self._films_of)
        self.last_activity: dict[str, float] = {}  # by user id, from the last list of sessions; idle ones count too

    @abstractmethod
    async def users(self) -> list[User]: ...

    @abstractmethod
    async def libraries(self) -> list[Library]: ...

    @abstractmethod
    async def resume(self, user: User, limit: int) -> list[Item]: ...

    @abstractmethod
    async def next_up(self, user: User, limit: int, series_id: str | None = None) -> list[Item]: ...

    @abstractmethod
    async def markers(self, file: MediaFile) -> list[Marker]:
        """What players get for this version, from every provider. Raises NotFound if it is gone."""

    @abstractmethod
    async def seek(self, session: Session, position: float) -> None: ...

    @abstractmethod
    def _video_url(self, file: MediaFile) -> str: ...

    @abstractmethod
    def _user_items_route(self, user: User) -> tuple[str, Query]: ...

    def location(self, file: MediaFile) -> Location:
        """`file` must come from a fresh listing if its subtitle files are to be read, since their numbers change."""
        folder = self.api.url + route("Videos", file.version_id, file.key.source_id, "Subtitles")
        urls = tuple(f"{folder}/{one.index}/Stream.{one.format}" for one in file.subtitle_files)
        location = Location(self._video_url(file), self.api.headers, file.signature.size, subtitle_urls=urls)
        return replace(location, trust_certificate=self.api.trust_certificate)

    def could_be_id(self, text: str) -> bool:
        """For ids from outside. One of the wrong form can fail the whole request that carries it."""
        return bool(re.fullmatch(self.id_form, text))

    async def sessions(self) -> list[Session]:
        asked_at = time.monotonic()
        rows = await self.api.get("/Sessions", self.sessions_query)
        with expected_shape():
            rows = self._array(rows)
        sessions, self.last_activity = [], parse_activity(rows)
        for row in rows:
            # A client may describe what it plays in any way it likes, and that must not cost the others their poll.
            with suppress(Unavailable), expected_shape():
                if session := parse_session(self.name, row):
                    sessions.append(replace(session, item=replace(session.item, listed_at=asked_at)))
        return sessions

    async def client_names(self) -> set[str]:
        """Of every user's session, idle ones too."""
        rows = await self.api.get("/Sessions")
        with expected_shape():
            return {str(row["Client"]) for row in self._array(rows) if row.get("UserName") and row.get("Client")}

    async def is_playing(self) -> bool:
        """Anything at all, even music, live TV or a paused video."""
        with expected_shape():
            return any(row.get("NowPlayingItem") for row in self._array(await self.api.get("/Sessions")))

    async def plugins(self) -> list[Plugin]:
        rows = await self.api.get("/Plugins")
        with expected_shape():
            return [
                Plugin(plain_id(row.get("Id") or ""), row.get("Name", ""), row.get("Status", "Active"))
                for row in self._array(rows)
            ]

    async def items(self, ids: Sequence[str]) -> list[Item]:
        """With their files as they are now, in the order asked. Those that the server lacks are left out."""
        found = await self._listings.fresh(ids)
        return [found[item_id] for item_id in ids if item_id in found]

    async def item(self, item_id: str) -> Item | None:
        return next(iter(await self.items([item_id])), None)

    async def change_tags(self, known: Mapping[str, str]) -> dict[str, str]:
        """Each item's tag as it is now, without touching a file. Those that the server lacks are left out.

        `known` has the last tags, by id. An empty tag means unknown, and stays so until a full listing.
        """
        return await self._listings.change_tags(known)

    async def look_up(self, ids: Sequence[str], user: User | None = None) -> dict[str, Item]:
        """For routine use, by the id asked: an unchanged item's files come from memory.

        A second version's id leads to its item. `user` is one who may see it, where that is known.
        """
        return await self._listings.look_up(list(filter(self.could_be_id, ids)), user)

    async def episodes(self, series_id: str) -> list[Item]:
        """A whole series in the server's order, without files."""
        return self._parse(await self._episode_rows(series_id, {}))

    async def following(self, item: Item, count: int) -> list[Item]:
        episodes = await self.episodes(item.series_id)
        place = place_of(item, episodes)
        if place is None:
            return []
        # Some spare, for missing episodes that show only by having no file, and for versions listed as episodes.
        after = await self._in_order([episode.id for episode in episodes[place + 1 : place + 2 * count + 4]])
        seen, following = {item.id, episodes[place].id}, []
        for episode in after:
            if episode.files and seen.isdisjoint(file.version_id for file in episode.files):
                following.append(episode)
            seen.add(episode.id)
        return following[:count]

    async def preceding(self, item: Item, count: int) -> list[Item]:
        """The episodes before it, nearest first. Only those with subtitle files are listed afresh."""
        episodes = await self.episodes(item.series_id)
        ids = [episode.id for episode in episodes[: place_of(item, episodes) or 0]][::-1][:count]
        found = await self.look_up(ids)
        with_files = [one.id for one in found.values() if any(file.subtitle_files for file in one.files)]
        found |= {one.id: one for one in await self.items(with_files)}
        return [found[item_id] for item_id in ids if item_id in found]

    async def first_episode(self, series_id: str) -> Item | None:
        regular = [episode.id for episode in await self.episodes(series_id) if episode.season != 0]
        return next((episode for episode in await self._in_order(regular[:3]) if episode.files), None)

    async def next_in_collection(self, film: Item, count: int) -> list[Item]:
        """The films that were released after it, with their files."""
        ids = await self._collections.after(film, await self._possible_collections(film))
        return await self._in_order(ids[:count])

    async def recently_played(self, user: User, limit: int) -> list[Item]:
        """Episodes, latest first, without files."""
        path, query = self._user_items_route(user)
        order: Query = {"filters": "IsPlayed", "sortBy": "DatePlayed", "sortOrder": "Descending"}
        return self._parse(await self._rows(path, {**query, **order, "includeItemTypes": "Episode", "limit": limit}))

    async def unwatched_favourites(self, user: User, limit: int) -> list[Item]:
        """Episodes and films."""
        path, query = self._user_items_route(user)
        which: Query = {"filters": "IsFavorite,IsUnplayed", "includeItemTypes": VIDEOS, "limit": limit}
        return await self._user_list(path, {**query, **which}, user)

    async def favourite_series(self, user: User, limit: int) -> dict[str, bool]:
        """By each series' id, whether the user has watched all of it."""
        path, query = self._user_items_route(user)
        rows = await self._rows(path, {**query, "filters": "IsFavorite", "includeItemTypes": "Series", "limit": limit})
        with expected_shape():
            return {row["Id"]: bool((row.get("UserData") or {}).get("Played")) for row in rows}

    async def saved_since(self, since: float, start: int, limit: int) -> dict[str, str]:
        """The ids of videos, newest first. Each has a tag that changes when it is saved again, or an empty one."""
        query: Query = {"includeItemTypes": VIDEOS, "minDateLastSaved": to_date(since), "fields": TAG_FIELDS}
        rows, _ = await self._library_rows({**query, **NEWEST_FIRST}, start, limit)
        with expected_shape():
            return {row["Id"]: make_tag(row, (), {}) for row in rows}

    async def newest_ids(self, types: str, limit: int) -> list[str]:
        return await self._ids({"includeItemTypes": types, **NEWEST_FIRST}, 0, limit)

    async def library_titles(self, start: int, limit: int, with_episodes: bool) -> tuple[list[Title], int]:
        """One page, and the count of all. The oldest come first, so that an addition moves few to another page."""
        types = "Movie,Series,Season" + ",Episode" * with_episodes
        query: Query = {"includeItemTypes": types, "sortBy": "DateCreated,SortName", "fields": "DateCreated,Path"}
        rows, total = await self._library_rows(query, start, limit)
        with expected_shape():
            return [parse_title(row) for row in rows if row["Type"] != "Episode" or parse_item("", row)], total

    async def count(self, types: str, library: Library | None = None) -> int:
        parent = library.id if library else None
        return (await self._library_rows({"includeItemTypes": types, "parentId": parent}, 0, 1))[1]

    async def video_ids(self, start: int, limit: int, library: Library | None = None) -> list[str]:
        parent = library.id if library else None
        return await self._ids({"includeItemTypes": VIDEOS, "sortBy": "DateCreated", "parentId": parent}, start, limit)

    async def search(self, text: str, limit: int) -> tuple[list[tuple[str, str]], list[Item]]:
        """Matching series as (id, name), and matching films."""
        rows, _ = await self._library_rows({"includeItemTypes": "Series,Movie", "searchTerm": text}, 0, limit)
        return self._series_and_films(rows)

    async def titles(self, library: Library, start: int, limit: int) -> tuple[list[tuple[str, str]], list[Item], int]:
        """One page by name: series as (id, name), films without files, and the count of all pages."""
        query: Query = {"includeItemTypes": "Series,Movie", "parentId": library.id, "sortBy": "SortName"}
        rows, total = await self._library_rows(query, start, limit)
        return *self._series_and_films(rows), total

    def _series_and_films(self, rows: list[Json]) -> tuple[list[tuple[str, str]], list[Item]]:
        with expected_shape():
            return [(row["Id"], row.get("Name", "")) for row in rows if row.get("Type") == "Series"], self._parse(rows)

    async def search_episodes(self, text: str, limit: int) -> list[Item]:
        """By their own titles, without files. Asked for apart, so that they crowd out no series."""
        rows, _ = await self._library_rows({"includeItemTypes": "Episode", "searchTerm": text}, 0, limit)
        return self._parse(rows)

    async def _version_ids(self, version_id: str, user: User | None) -> list[str]:
        """For a server that names versions which it does not list."""
        return []

    async def _possible_collections(self, film: Item) -> list[Collection]:
        rows, _ = await self._library_rows({"includeItemTypes": "BoxSet", "fields": "Etag"}, 0, MOST_COLLECTIONS)
        return parse_collections(rows)

    async def _films_of(self, collection_id: str) -> list[str]:
        order = "PremiereDate,ProductionYear,SortName"
        return await self._ids({"includeItemTypes": "Movie", "parentId": collection_id, "sortBy": order}, 0, MOST_FILMS)

    async def _in_order(self, ids: Sequence[str]) -> list[Item]:
        found = await self.look_up(ids)
        return [found[item_id] for item_id in ids if item_id in found]

    async def _user_list(self, path: str, query: Query, user: User) -> list[Item]:
        return await self._listings.complete(await self._rows(path, {**query, "fields": self.list_fields}), user)

    async def _episode_rows(self, series_id: str, query: Query) -> list[Json]:
        try:
            return await self._rows(route("Shows", series_id, "Episodes"), query) if self.could_be_id(series_id) else []
        except NotFound:
            return []

    async def _ids(self, query: Query, start: int, limit: int) -> list[str]:
        rows, _ = await self._library_rows(query, start, limit)
        with expected_shape():
            return [row["Id"] for row in rows]

    async def _library_rows(self, query: Query, start: int, limit: int) -> tuple[list[Json], int]:
        """One page, and the count of all."""
        reply = await self.api.get(
            "/Items", self._spell({**query, "recursive": True, "startIndex": start, "limit": limit})
        )
        with expected_shape():
            return self._array(reply["Items"]), int(reply.get("TotalRecordCount") or 0)

    async def _rows_by_id(self, ids: Iterable[str], fields: str) -> dict[str, Json]:
        found: dict[str, Json] = {}
        ids = list(dict.fromkeys(filter(self.could_be_id, ids)))
        for first in range(0, len(ids), IDS_PER_REQUEST):
            rows = await self._rows("/Items", {"ids": ",".join(ids[first : first + IDS_PER_REQUEST]), "fields": fields})
            with expected_shape():
                found |= {row["Id"]: row for row in rows}
        return found

    async def _rows(self, path: str, query: Query) -> list[Json]:
        reply = await self.api.get(path, self._spell(query))
        with expected_shape():
            return self._array(reply["Items"])

    def _parse(self, rows: list[Json]) -> list[Item]:
        with expected_shape():
            return parse_items(self.name, rows)

    def _spell(self, query: Query) -> Query:
        return query

    @staticmethod
    def _array(reply: Json) -> list[Json]:
        if not isinstance(reply, list):
            raise TypeError("not an array")
        return reply


def place_of(item: Item, episodes: Sequence[Item]) -> int | None:
    """Where `item` stands in its series. An alternate version has an id of its own, so numbers count too."""
    by_id = [n for n, episode in enumerate(episodes) if episode.id == item.id]
    numbers = (item.season, item.episode)
    by_number = [n for n, episode in enumerate(episodes) if (episode.season, episode.episode) == numbers]
    return next(iter(by_id or (by_number if item.episode is not None else [])), None)
