"""Jellyfin 10.10, 10.11 and 12."""

import re
from collections.abc import Collection, Sequence
from urllib.parse import unquote

from sidecar.demo.standin import files
from sidecar.demo.standin.api import Api
from sidecar.demo.standin.audience import User, Viewer
from sidecar.demo.standin.jellyfin_plugins import core_type, segment_json
from sidecar.demo.standin.records import TICKS_PER_SECOND, Dialect, Item
from sidecar.demo.standin.wire import Call, Json, Reply, Route, date, guid, present

VIDEO_TYPES = {"bluray": "BluRay", "dvd": "Dvd", "iso": "Iso"}
KEY_CLIENT = "API key"


class Jellyfin(Api):
    def routes(self) -> list[Route]:
        return [
            *super().routes(),
            Route("GET", "/System/Info/Public", self._public_info, public=True),
            Route("GET", "/System/Info", self._info),
            Route("GET", "/Sessions", self._sessions),
            Route("POST", "/Sessions/{}/Playing/Seek", self._seek),
            Route("GET", "/Users", self._users),
            Route("GET", "/UserItems/Resume", self._resume),
            Route("GET", "/Shows/NextUp", self._next_up),
            Route("GET", "/Shows/{}/Episodes", self._episodes),
            Route("GET", "/Items/{}", self._one_item),
            Route("GET", "/Library/VirtualFolders", lambda call: self.folders()),
            Route("GET", "/Plugins", self._plugins),
            Route("GET", "/MediaSegments/{}", self._segments),
            *(Route(method, "/Videos/{}/stream", self._stream, "media", public=True) for method in ("GET", "HEAD")),
        ]

    def key_of(self, call: Call) -> str | None:
        legacy = self.dialect is not Dialect.JELLYFIN_12
        header = call.headers.get("authorization") or (call.headers.get("x-emby-authorization", "") if legacy else "")
        scheme, _, pairs = header.partition(" ")
        token = re.search(r'(?:^|,)\s*Token="?([^",]*)', pairs)
        if token and scheme.lower() in (("mediabrowser", "emby") if legacy else ("mediabrowser",)):
            return unquote(token[1])
        old = call.headers.get("x-emby-token") or call.headers.get("x-mediabrowser-token") or call.text("api_key")
        return call.text("ApiKey") or (old if legacy else None)

    def while_starting(self, call: Call) -> Reply:
        reply = super().while_starting(call)
        if self.dialect is Dialect.JELLYFIN_10_10:
            return reply
        if call.path.lower() == "/system/info/public":
            info = self._public_info(call) | {"StartupWizardCompleted": False}
            return Reply(body={key[0].lower() + key[1:]: value for key, value in info.items()})
        reply.headers["retry-after"] = "005"
        return reply

    def parse_id(self, text: str) -> str:
        return guid(text)

    def by_id(self, item_id: str) -> Item | None:
        item = self.library.items.get(item_id)
        return item if item and (self.library.lists_alternates or not item.primary) else None

    def listing(self, call: Call, items: Sequence[Item], user: User | None) -> Json:
        return super().listing(call, items, user) | {"StartIndex": call.number("startIndex") or 0}

    def item_json(self, item: Item, fields: Collection[str], user: User | None = None) -> Json:
        row = self.common_item_json(item, fields, user)
        row |= {"ChannelId": None, "LocationType": "Virtual" if item.form == "missing" else "FileSystem"}
        if item.is_video:
            row["VideoType"] = VIDEO_TYPES.get(item.form, "VideoFile")
        if item.is_video and "mediasources" in fields:
            row["MediaSources"] = [self._source_json(version) for version in item.versions]
        if item.is_video and "chapters" in fields:
            chapters = sorted(item.chapters, key=lambda chapter: chapter.start)
            row["Chapters"] = [{"StartPositionTicks": chapter.start, "Name": chapter.name} for chapter in chapters]
        return row

    def _source_json(self, version: Item) -> Json:
        if version.form == "missing":
            return {"Id": version.id, "Protocol": "File", "Type": "Placeholder", "IsRemote": False}
        return self.common_source_json(version) | present(
            ETag=None if version.form == "strm" else version.file_tag,
            VideoType=VIDEO_TYPES.get(version.form, "VideoFile"),
            HasSegments=bool(self.library.served_segments(version)),
        )

    def _info(self, call: Call) -> Json:
        return {"ServerName": "Stand-in", "Version": self.dialect.version, "Id": self.library.server_id}

    def _public_info(self, call: Call) -> Json:
        address = f"http://{call.headers.get('host')}"
        extra = {"LocalAddress": address, "ProductName": "Jellyfin Server", "StartupWizardCompleted": True}
        return self._info(call) | extra

    def _sessions(self, call: Call) -> list[Json]:
        return [self._session_json(viewer) for viewer in self.audience.viewers.values()]

    def _session_json(self, viewer: Viewer) -> Json:
        row = {"UserId": "0" * 32, **self.common_session_json(viewer)}
        row |= {"LastPlaybackCheckIn": date(viewer.last_active), "NowPlayingQueue": []}
        if self.dialect is not Dialect.JELLYFIN_12:
            row["NowPlayingQueue"] = [
                {"Id": item.id, "PlaylistItemId": f"playlistItem{index}"} for index, item in enumerate(viewer.queue)
            ]
            row["NowPlayingQueueFullItems"] = [self._whole_item(item, None) for item in viewer.queue]
        return row

    def _commanded(self, session_id: str) -> Viewer:
        """Commanding a player gives the key a session of its own, with no user."""
        if all(viewer.client != KEY_CLIENT for viewer in self.audience.viewers.values()):
            self.audience.connect(None, client=KEY_CLIENT, remote_control=False)
        return self.viewer(session_id)

    def _seek(self, call: Call, session_id: str) -> Reply:
        self._commanded(session_id).receive_seek((call.number("seekPositionTicks") or 0) / TICKS_PER_SECOND)
        return Reply(204)

    def _users(self, call: Call) -> list[Json]:
        providers = {"AuthenticationProviderId": "Default", "PasswordResetProviderId": "Default"}
        return [user | {"Policy": user["Policy"] | providers} for user in self.users(call)]

    def _resume(self, call: Call) -> Json:
        user = self.user(call.required("userId"))
        items = self.filtered(call, self.resumable(user))
        if self.dialect is Dialect.JELLYFIN_12:
            items = [user.of(item).version or item for item in items]
        return self.listing(call, items, user)

    def _next_up(self, call: Call) -> Json:
        user, series_id = self.user(call.required("userId")), call.text("seriesId")
        series = [self.item(series_id)] if series_id else self.audience.started_series(user)
        return self.listing(call, self.next_episodes(user, series), user)

    def _episodes(self, call: Call, series_id: str) -> Json:
        start = self.start_item(call)
        if start and self.dialect is Dialect.JELLYFIN_12:
            start = start.primary or start
        missing = call.flag("isMissing")
        episodes = [one for one in self.episodes(call, series_id, start) if missing in (None, one.form == "missing")]
        return self.listing(call, episodes, self.optional_user(call))

    def _one_item(self, call: Call, item_id: str) -> Json:
        return self._whole_item(self.item(item_id), self.user(call.required("userId")))

    def _whole_item(self, item: Item, user: User | None) -> Json:
        return self.item_json(item, ("path", "datecreated", "parentid", "etag", "mediasources", "chapters"), user)

    def _plugins(self, call: Call) -> list[Json]:
        return [
            {"Name": one.name, "Version": one.version, "Id": one.id, "Status": "Active" if one.active else "Disabled"}
            for one in self.library.plugins
        ]

    def _segments(self, call: Call, item_id: str) -> Json:
        item, types = self.item(item_id), [core_type(name) for name in call.values("includeSegmentTypes")]
        rows = [segment_json(item, row) for row in self.library.served_segments(item) if not types or row.type in types]
        return {"Items": rows, "TotalRecordCount": len(rows), "StartIndex": 0}

    def _stream(self, call: Call, item_id: str) -> Reply:
        return files.stream(call, self.version(item_id, call.text("mediaSourceId") or guid(item_id)))
