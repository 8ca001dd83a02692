"""Jellyfin 12, as far as a plain library shows it."""

import re
from collections.abc import Collection, Sequence

from sidecar.demo.standin.api import Api
from sidecar.demo.standin.audience import User, Viewer
from sidecar.demo.standin.jellyfin_bridge import core_type, segment_json
from sidecar.demo.standin.records import Item
from sidecar.demo.standin.wire import Call, Json, Route, date, guid, present

VIDEO_TYPES = {"bluray": "BluRay", "dvd": "Dvd", "iso": "Iso"}


class Jellyfin(Api):
    release = "12.0.0"

    def routes(self) -> list[Route]:
        return [
            *super().routes(),
            Route("GET", "/System/Info/Public", self._public_info, public=True),
            Route("GET", "/Sessions", self._sessions),
            Route("GET", "/Users", self._users),
            Route("GET", "/UserItems/Resume", self._resume),
            Route("GET", "/Shows/NextUp", self._next_up),
            Route("GET", "/Shows/{}/Episodes", self._episodes),
            Route("GET", "/Library/VirtualFolders", lambda call: self.folders()),
            Route("GET", "/Plugins", self._plugins),
            Route("GET", "/MediaSegments/{}", self._segments),
        ]

    def key_of(self, call: Call) -> str | None:
        token = re.fullmatch('MediaBrowser Token="(.*)"', call.headers.get("authorization", ""))
        return token[1] if token else None

    def parse_id(self, text: str) -> str:
        return guid(text)

    def by_id(self, item_id: str) -> Item | None:
        return self.library.items.get(item_id)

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
        return {"ServerName": "Stand-in", "Version": self.release, "Id": self.library.server_id}

    def _public_info(self, call: Call) -> Json:
        address = f"http://{call.headers.get('host')}"
        extra = {"LocalAddress": address, "ProductName": "Jellyfin Server", "StartupWizardCompleted": True}
        return self._info(call) | extra

    def _sessions(self, call: Call) -> list[Json]:
        return [self._session_json(viewer) for viewer in self.audience.viewers.values()]

    def _session_json(self, viewer: Viewer) -> Json:
        return {"UserId": "0" * 32, **self.common_session_json(viewer), "LastPlaybackCheckIn": date(viewer.last_active)}

    def _users(self, call: Call) -> list[Json]:
        providers = {"AuthenticationProviderId": "Default", "PasswordResetProviderId": "Default"}
        return [user | {"Policy": user["Policy"] | providers} for user in self.users(call)]

    def _resume(self, call: Call) -> Json:
        user = self.user(call.required("userId"))
        return self.listing(call, self.filtered(call, self.resumable(user)), user)

    def _next_up(self, call: Call) -> Json:
        user, series_id = self.user(call.required("userId")), call.text("seriesId")
        series = [self.item(series_id)] if series_id else self.audience.started_series(user)
        return self.listing(call, self.next_episodes(user, series), user)

    def _episodes(self, call: Call, series_id: str) -> Json:
        missing = call.flag("isMissing")
        listed = self.episodes(call, series_id, self.start_item(call))
        episodes = [one for one in listed if missing in (None, one.form == "missing")]
        return self.listing(call, episodes, self.optional_user(call))

    def _plugins(self, call: Call) -> list[Json]:
        return [
            {"Name": one.name, "Version": one.version, "Id": one.id, "Status": "Active" if one.active else "Disabled"}
            for one in self.library.plugins
        ]

    def _segments(self, call: Call, item_id: str) -> Json:
        item, types = self.item(item_id), [core_type(name) for name in call.values("includeSegmentTypes")]
        rows = [segment_json(item, row) for row in self.library.served_segments(item) if not types or row.type in types]
        return {"Items": rows, "TotalRecordCount": len(rows), "StartIndex": 0}
