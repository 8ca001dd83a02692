"""Emby 4.8 and 4.9, with the routes that only tests reach."""

from collections.abc import Collection

from sidecar.demo.standin.audience import Audience, Viewer
from sidecar.demo.standin.emby import Emby
from sidecar.demo.standin.library import Library
from sidecar.demo.standin.records import TICKS_PER_SECOND, Item
from sidecar.demo.standin.wire import Call, Json, Refusal, Reply, Route, whole
from tests.standin.api import FullApi
from tests.standin.kinds import Dialect


class FullEmby(FullApi, Emby):
    def __init__(self, library: Library, audience: Audience) -> None:
        super().__init__(library, audience)
        self.release = library.dialect.version

    def routes(self) -> list[Route]:
        return [
            *super().routes(),
            Route("GET", "/System/Info", self._info),
            Route("POST", "/Sessions/{}/Playing/Seek", self._seek),
            Route("GET", "/Users/{}/Items/{}", self._one_item),
        ]

    def common_session_json(self, viewer: Viewer) -> Json:
        return super().common_session_json(viewer) | {"PlaylistIndex": 0, "PlaylistLength": len(viewer.queue)}

    def _source_json(self, version: Item, listed_under: Item, fields: Collection[str]) -> Json:
        source = super()._source_json(version, listed_under, fields)
        if self.library.dialect is Dialect.EMBY_4_8:
            source.pop("Chapters", None)
        return source

    def _seek(self, call: Call, session_id: str) -> Reply:
        # The docs put the position in the query and the spec in the body, so only sending both is safe.
        position = call.number("SeekPositionTicks")
        if position is None or position != whole(call.json(), "SeekPositionTicks"):
            raise Refusal(400, "Send SeekPositionTicks in both the query and the body.")
        self.viewer(session_id).receive_seek(position / TICKS_PER_SECOND)
        return Reply(204)

    def _one_item(self, call: Call, user_id: str, item_id: str) -> Json:
        fields = ("path", "datecreated", "parentid", "etag", "mediasources", "alternatemediasources", "chapters")
        return self.item_json(self.item(item_id), (*fields, "userdatalastplayeddate"), self.user(user_id))
