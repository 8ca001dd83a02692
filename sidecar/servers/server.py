"""What the sidecar asks of a media server, and the part of it that both dialects say alike."""

import re
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import ClassVar

from sidecar.media.location import Location
from sidecar.model import Item, Library, Marker, MediaFile, Session, User
from sidecar.servers.errors import NotFound, Unavailable
from sidecar.servers.http import Api, Json, Query, expected_shape, route
from sidecar.servers.replies import parse_item, parse_session, plain_id, to_date, with_versions
from sidecar.servers.tags import TAG_FIELDS, make_tag, other_version_ids

IDS_PER_REQUEST = 100  # keeps the request line under the 8 kB that servers and proxies allow
VIDEOS = "Episode,Movie"


@dataclass(frozen=True)
class Identity:
    id: str
    name: str
    version: str

    @property
    def release(self) -> tuple[int, ...]:
        return tuple(int(part) for part in self.version.split(".")[:2] if part.isdecimal())


@dataclass(frozen=True)
class Plugin:
    id: str
    name: str


class MediaServer(ABC):
    """Queries are written in Jellyfin's spelling, and `_spell` gives each dialect's."""

    kind: ClassVar[str]
    file_fields: ClassVar[str]
    id_form: ClassVar[str]
    credits_have_end: ClassVar[bool]

    def __init__(self, name: str, api: Api, identity: Identity) -> None:
        self.name, self.api, self.identity = name, api, identity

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
    def location(self, file: MediaFile) -> Location: ...

    @abstractmethod
    def _user_items_route(self, user: User) -> tuple[str, Query]: ...

    def could_be_id(self, text: str) -> bool:
        """For ids from outside. One of the wrong form can fail the whole request that carries it."""
        return bool(re.fullmatch(self.id_form, text))

    async def sessions(self) -> list[Session]:
        asked_at = time.monotonic()
        rows = await self.api.get("/Sessions")
        with expected_shape():
            rows = self._array(rows)
        sessions = []
        for row in rows:
            # A client may describe what it plays in any way it likes, and that must not cost the others their poll.
            with suppress(Unavailable), expected_shape():
                if session := parse_session(self.name, row):
                    sessions.append(replace(session, item=replace(session.item, listed_at=asked_at)))
        return sessions

    async def plugins(self) -> list[Plugin]:
        rows = await self.api.get("/Plugins")
        with expected_shape():
            active = [row for row in self._array(rows) if row.get("Status", "Active") == "Active"]
            return [Plugin(plain_id(row.get("Id") or ""), row.get("Name", "")) for row in active]

    async def items(self, ids: Sequence[str]) -> list[Item]:
        """With their files, in the order asked. Those that the server lacks are left out."""
        found: dict[str, Item] = {}
        ids = list(filter(self.could_be_id, ids))
        for first in range(0, len(ids), IDS_PER_REQUEST):
            batch = ",".join(ids[first : first + IDS_PER_REQUEST])
            found |= {item.id: item for item in await self._list("/Items", {"ids": batch, "fields": self.file_fields})}
        return [found[item_id] for item_id in ids if item_id in found]

    async def item(self, item_id: str) -> Item | None:
        return next(iter(await self.items([item_id])), None)

    async def change_tags(self, items: Sequence[Item]) -> dict[str, str]:
        """Each item's tag as it is now, without touching a file. Those that the server lacks are left out.

        Only an item's id and last tag are read. An empty tag means unknown, and stays so until a full listing.
        """
        others = {item.id: other_version_ids(item.change_tag) for item in items}
        rows = await self._tag_rows([*others, *(version_id for ids in others.values() for version_id in ids)])
        return {
            item.id: item.change_tag and make_tag(rows[item.id], others[item.id], rows)
            for item in items
            if item.id in rows
        }

    async def episodes(self, series_id: str) -> list[Item]:
        """A whole series in the server's order, without files."""
        return await self._episodes(series_id, {})

    async def following(self, item: Item, count: int) -> list[Item]:
        episodes = await self.episodes(item.series_id)
        place = place_of(item, episodes)
        if place is None:
            return []
        # Some spare, for missing episodes that show only by having no file, and for versions listed as episodes.
        after = await self.items([episode.id for episode in episodes[place + 1 : place + 2 * count + 4]])
        seen, following = {item.id}, []
        for episode in after:
            if episode.files and seen.isdisjoint(file.version_id for file in episode.files):
                following.append(episode)
            seen.add(episode.id)
        return following[:count]

    async def first_episode(self, series_id: str) -> Item | None:
        regular = [episode.id for episode in await self.episodes(series_id) if episode.season != 0]
        return next((episode for episode in await self.items(regular[:3]) if episode.files), None)

    async def recently_played(self, user: User, limit: int) -> list[Item]:
        """Episodes, latest first, without files."""
        path, query = self._user_items_route(user)
        order: Query = {"filters": "IsPlayed", "sortBy": "DatePlayed", "sortOrder": "Descending"}
        return await self._list(path, {**query, **order, "includeItemTypes": "Episode", "limit": limit})

    async def favourites(self, user: User, limit: int) -> tuple[list[Item], list[str]]:
        """Favourite episodes and films that are still unwatched, and the ids of favourite series."""
        path, query = self._user_items_route(user)
        which: Query = {"filters": "IsFavorite", "includeItemTypes": f"Series,{VIDEOS}", "fields": self.file_fields}
        asked_at = time.monotonic()
        rows = await self._rows(path, {**query, **which, "limit": limit})
        with expected_shape():
            unwatched = [row for row in rows if not (row.get("UserData") or {}).get("Played")]
            series_ids = [row["Id"] for row in rows if row.get("Type") == "Series"]
        return await self._parse(unwatched, asked_at), series_ids

    async def changed_ids(self, since: float, start: int, limit: int) -> list[str]:
        return await self._ids({"includeItemTypes": VIDEOS, "minDateLastSaved": to_date(since)}, start, limit)

    async def series_ids(self, start: int, limit: int) -> list[str]:
        return await self._ids({"includeItemTypes": "Series", "sortBy": "SortName"}, start, limit)

    async def video_ids(self, start: int, limit: int, library: Library | None = None) -> list[str]:
        parent = library.id if library else None
        return await self._ids({"includeItemTypes": VIDEOS, "sortBy": "DateCreated", "parentId": parent}, start, limit)

    async def search(self, text: str, limit: int) -> tuple[list[tuple[str, str]], list[Item]]:
        """Matching series as (id, name), and matching films."""
        query: Query = {"recursive": True, "includeItemTypes": "Series,Movie", "searchTerm": text, "limit": limit}
        asked_at = time.monotonic()
        rows = await self._rows("/Items", query)
        with expected_shape():
            series = [(row["Id"], row.get("Name", "")) for row in rows if row.get("Type") == "Series"]
        return series, await self._parse(rows, asked_at)

    async def _episodes(self, series_id: str, query: Query) -> list[Item]:
        try:
            return await self._list(route("Shows", series_id, "Episodes"), query) if self.could_be_id(series_id) else []
        except NotFound:
            return []

    async def _ids(self, query: Query, start: int, limit: int) -> list[str]:
        rows = await self._rows("/Items", {**query, "recursive": True, "startIndex": start, "limit": limit})
        with expected_shape():
            return [row["Id"] for row in rows]

    async def _list(self, path: str, query: Query) -> list[Item]:
        asked_at = time.monotonic()
        return await self._parse(await self._rows(path, query), asked_at)

    async def _parse(self, rows: list[Json], asked_at: float) -> list[Item]:
        with expected_shape():
            parsed = [(replace(item, listed_at=asked_at), row) for row in rows if (item := parse_item(self.name, row))]
        others = {file.version_id for item, _ in parsed for file in item.files if file.version_id != item.id}
        version_rows = await self._tag_rows(sorted(others))
        return [with_versions(item, row, version_rows) for item, row in parsed]

    async def _tag_rows(self, ids: Iterable[str]) -> dict[str, Json]:
        found: dict[str, Json] = {}
        ids = list(dict.fromkeys(filter(self.could_be_id, ids)))
        for first in range(0, len(ids), IDS_PER_REQUEST):
            rows = await self._rows(
                "/Items", {"ids": ",".join(ids[first : first + IDS_PER_REQUEST]), "fields": TAG_FIELDS}
            )
            with expected_shape():
                found |= {row["Id"]: row for row in rows}
        return found

    async def _rows(self, path: str, query: Query) -> list[Json]:
        reply = await self.api.get(path, self._spell(query))
        with expected_shape():
            return self._array(reply["Items"])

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
