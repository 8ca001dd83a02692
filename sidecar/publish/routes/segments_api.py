"""The /MediaSegmentsApi routes, which the MediaSegments API plugin and later Intro Skipper builds both serve."""

from contextlib import suppress

from sidecar.model import Marker, MediaFile
from sidecar.publish.routes.route import Change, Route, without
from sidecar.servers.errors import NotFound, Refused
from sidecar.servers.http import Api, route
from sidecar.servers.replies import to_ticks

PROBE = "/MediaSegmentsApi"
# MediaSegments API wants an enabled provider's name here. Intro Skipper requires it and ignores it.
PROVIDER = "MediaSegments API"


class SegmentsApi(Route):
    name = "MediaSegments API"
    keeps_ids = True
    reaches_others = True

    async def write(self, change: Change) -> None:
        item_id = change.file.version_id
        for marker in without(change.shown, change.wanted) + self._hidden_to_delete(change):
            query = {"itemId": item_id, "type": marker.type and marker.type.jellyfin_name}
            with suppress(NotFound):
                await self._api.send("DELETE", route("MediaSegmentsApi", marker.id), query)
        for marker in without(change.wanted, change.shown):
            row = {
                "ItemId": item_id,
                "Type": marker.type and marker.type.jellyfin_name,
                "StartTicks": to_ticks(marker.start),
                "EndTicks": to_ticks(marker.end or 0),
            }
            await self._api.send("POST", route("MediaSegmentsApi", item_id), {"providerId": PROVIDER}, row)

    def _hidden_to_delete(self, change: Change) -> list[Marker]:
        return [marker for marker in change.hidden if marker.id]


class IntroSkipper(SegmentsApi):
    name = "Intro Skipper"
    revives = True
    keeps_ids = False

    def __init__(self, api: Api) -> None:
        super().__init__(api)
        self._replaces: bool | None = None

    async def one_per_type(self, file: MediaFile) -> bool:
        """Version numbers do not tell the builds apart, but only the one that adds rows can list them."""
        if self._replaces is None:
            try:
                await self._api.get(route("Episode", file.version_id, "Segments"))
                self._replaces = False
            except Refused:
                self._replaces = True
        return self._replaces

    def _hidden_to_delete(self, change: Change) -> list[Marker]:
        # Early builds forget their row of a type whichever id they are given, so they are asked only where
        # nobody has a row of that type.
        served = set() if self._replaces is False else {marker.type for marker in change.shown + change.foreign}
        return [marker for marker in super()._hidden_to_delete(change) if marker.type not in served]
