"""Jellyfin 10.10, 10.11 and 12."""

from dataclasses import replace

from sidecar.media.location import Location
from sidecar.model import Item, Library, Marker, MediaFile, SegmentType, Session, User
from sidecar.servers.http import Query, expected_shape, route
from sidecar.servers.replies import from_ticks, parse_library, parse_user, to_ticks
from sidecar.servers.server import MediaServer

SEGMENT_NAMES = {SegmentType.INTRO: "Intro", SegmentType.CREDITS: "Outro"}
SEGMENT_TYPES = {name: kind for kind, name in SEGMENT_NAMES.items()}


def jellyfin_headers(key: str) -> dict[str, str]:
    """The only header form that Jellyfin 12 takes by default."""
    return {"Authorization": f'MediaBrowser Token="{key}"'}


class Jellyfin(MediaServer):
    kind = "Jellyfin"
    credits_have_end = True
    id_form = "[0-9a-f]{32}"
    file_fields = "MediaSources,DateCreated,Etag,Path"

    async def users(self) -> list[User]:
        rows = await self.api.get("/Users", {"isDisabled": False})
        with expected_shape():
            return [parse_user(row) for row in self._array(rows)]

    async def libraries(self) -> list[Library]:
        rows = await self.api.get("/Library/VirtualFolders")
        with expected_shape():
            return [parse_library(row) for row in self._array(rows)]

    async def resume(self, user: User, limit: int) -> list[Item]:
        query: Query = {"userId": user.id, "mediaTypes": "Video", "fields": self.file_fields, "limit": limit}
        rows = await self._list("/UserItems/Resume", query)
        # Jellyfin 12 may give an alternate version's own id, under which it then finds nothing.
        ids = [file.version_id for row in rows if len(row.files) > 1 for file in row.files]
        listed = {file.version_id: item.id for item in await self.items(ids) for file in item.files}
        return [replace(row, id=listed.get(row.id, row.id)) for row in rows]

    async def next_up(self, user: User, limit: int, series_id: str | None = None) -> list[Item]:
        query: Query = {"userId": user.id, "seriesId": series_id, "fields": self.file_fields, "limit": limit}
        return await self._list("/Shows/NextUp", query)

    async def episodes(self, series_id: str) -> list[Item]:
        return await self._episodes(series_id, {"isMissing": False})

    async def following(self, item: Item, count: int) -> list[Item]:
        query: Query = {"startItemId": item.id, "limit": count + 1, "isMissing": False, "fields": self.file_fields}
        listed = await self._episodes(item.series_id, query) if self.could_be_id(item.id) else []
        # The list starts with the item itself. It is empty for an alternate version's id before Jellyfin 12.
        return listed[1:] if listed else await super().following(item, count)

    async def markers(self, file: MediaFile) -> list[Marker]:
        rows = await self._rows(route("MediaSegments", file.version_id), {})
        with expected_shape():
            return [
                Marker(
                    SEGMENT_TYPES.get(row["Type"]),
                    from_ticks(row["StartTicks"]),
                    from_ticks(row["EndTicks"]),
                    row["Id"],
                )
                for row in rows
            ]

    async def seek(self, session: Session, position: float) -> None:
        path = route("Sessions", session.id, "Playing", "Seek")
        await self.api.send("POST", path, {"seekPositionTicks": to_ticks(position)})

    def location(self, file: MediaFile) -> Location:
        # Unlike /Videos/{id}/stream, this route can never start a transcode.
        url = self.api.url + route("Items", file.version_id, "File")
        return Location(url, self.api.headers, file.signature.size)

    def _user_items_route(self, user: User) -> tuple[str, Query]:
        return "/Items", {"userId": user.id, "recursive": True}
