"""Emby 4.9. Query parameters that its spec lacks, such as IsMissing and IndexNumber, are ignored."""

from collections.abc import Collection

from sidecar.demo.standin import files
from sidecar.demo.standin.api import Api, page
from sidecar.demo.standin.audience import User
from sidecar.demo.standin.emby_bridge import in_order
from sidecar.demo.standin.records import Item
from sidecar.demo.standin.wire import Call, Json, Refusal, Reply, Route


class Emby(Api):
    release = "4.9.1.90"

    def routes(self) -> list[Route]:
        return [
            *super().routes(),
            Route("GET", "/System/Info/Public", self._info, public=True),
            Route("GET", "/Sessions", self._sessions),
            Route("GET", "/Users/Query", lambda call: _wrapped(call, self.users(call))),
            Route("GET", "/Users/{}/Items", self.items),
            Route("GET", "/Users/{}/Items/Resume", self._resume),
            Route("GET", "/Shows/NextUp", self._next_up),
            Route("GET", "/Shows/{}/Episodes", self._episodes),
            Route("GET", "/Library/VirtualFolders", lambda call: self.folders()),
            Route("GET", "/Library/VirtualFolders/Query", lambda call: _wrapped(call, self.folders())),
            Route("GET", "/Plugins", self._plugins),
            *(Route(method, "/Videos/{}/stream", self._stream, "media") for method in ("GET", "HEAD")),
        ]

    def key_of(self, call: Call) -> str | None:
        return call.headers.get("x-emby-token") or call.text("api_key")

    def parse_id(self, text: str) -> str:
        if not text.isdecimal():
            raise Refusal(500, "Unrecognized id format.")
        return text

    def by_id(self, item_id: str) -> Item | None:
        return self.library.items.get(item_id)

    def folders(self) -> list[Json]:
        return [folder | {"Id": folder["ItemId"]} for folder in super().folders()]

    def item_json(self, item: Item, fields: Collection[str], user: User | None = None) -> Json:
        row = self.common_item_json(item, fields, user)
        if user and "userdatalastplayeddate" not in fields:
            row["UserData"].pop("LastPlayedDate", None)
        if item.form == "missing":
            return row | {"LocationType": "Virtual"}
        if item.is_video and "mediasources" in fields:
            versions = item.versions if "alternatemediasources" in fields else [item]
            row["MediaSources"] = [self._source_json(version, item, fields) for version in versions]
        if item.is_video and "chapters" in fields:
            row["Chapters"] = _chapters(item)
        return row

    def _source_json(self, version: Item, listed_under: Item, fields: Collection[str]) -> Json:
        source = self.common_source_json(version) | {"ItemId": version.id}
        if version is not listed_under:
            source["Type"] = "Grouping"
        if "chapters" in fields:
            source["Chapters"] = _chapters(version)
        return source

    def _info(self, call: Call) -> Json:
        address = f"http://{call.headers.get('host')}"
        return {
            "LocalAddress": address,
            "LocalAddresses": [address],
            "RemoteAddresses": [],
            "ServerName": "Stand-in",
            "Version": self.release,
            "Id": self.library.server_id,
        }

    def _sessions(self, call: Call) -> list[Json]:
        return [self.common_session_json(viewer) for viewer in self.audience.viewers.values()]

    def _resume(self, call: Call, user_id: str) -> Json:
        user = self.user(user_id)
        items = dict.fromkeys([*self.resumable(user), *self.next_episodes(user, self.audience.started_series(user))])
        return self.listing(call, self.filtered(call, items), user)

    def _next_up(self, call: Call) -> Json:
        user, episodes = self.user(call.required("UserId")), []
        if series_id := call.text("SeriesId"):
            episodes = self.audience.remaining(user, self.item(series_id))
        elif call.flag("LegacyNextUp"):
            episodes = self.next_episodes(user, self.audience.started_series(user))
        return self.listing(call, episodes, user)

    def _episodes(self, call: Call, series_id: str) -> Json:
        episodes = self.filtered(call, self.episodes(call, series_id, self.start_item(call)))
        # Each version is an item, and only a user's view is known to fold them into one.
        user = self.optional_user(call)
        return self.listing(call, episodes if user else [one for first in episodes for one in first.versions], user)

    def _plugins(self, call: Call) -> list[Json]:
        return [{"Name": one.name, "Version": one.version, "Id": one.id} for one in self.library.plugins]

    def _stream(self, call: Call, item_id: str) -> Reply:
        call.required("PlaySessionId")
        call.required("Container")
        return files.stream(call, self.version(item_id, call.required("MediaSourceId")))


def _wrapped(call: Call, rows: list[Json]) -> Json:
    return {"Items": page(call, rows), "TotalRecordCount": len(rows)}


def _chapters(item: Item) -> list[Json]:
    return [
        {"StartPositionTicks": row.start, "Name": row.name, "MarkerType": row.type, "ChapterIndex": index}
        for index, row in enumerate(in_order(item))
    ]
