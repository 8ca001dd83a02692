"""The /MediaSegmentsApi routes, which the MediaSegments API plugin and later Intro Skipper builds both serve."""

from contextlib import suppress

from sidecar.model import MediaFile
from sidecar.publish.route import Change, Route, without
from sidecar.servers.errors import NotFound
from sidecar.servers.http import Api, route
from sidecar.servers.jellyfin import SEGMENT_NAMES
from sidecar.servers.replies import to_ticks

PROBE = "/MediaSegmentsApi"
# MediaSegments API wants an enabled provider's name here. Intro Skipper requires it and ignores it.
PROVIDER = "MediaSegments API"


class SegmentsApi(Route):
    name = "MediaSegments API"

    async def write(self, change: Change) -> None:
        item_id = change.file.version_id
        # Early Intro Skipper forgets its row of a type whichever id it is given, so delete blind only
        # where nobody has a row of that type.
        served = {marker.type for marker in change.shown + change.foreign}
        unserved = [marker for marker in change.hidden if marker.id and marker.type not in served]
        for marker in without(change.shown, change.wanted) + unserved:
            query = {"itemId": item_id, "type": marker.type and SEGMENT_NAMES[marker.type]}
            with suppress(NotFound):
                await self._api.send("DELETE", route("MediaSegmentsApi", marker.id), query)
        for marker in without(change.wanted, change.shown):
            row = {
                "ItemId": item_id,
                "Type": marker.type and SEGMENT_NAMES[marker.type],
                "StartTicks": to_ticks(marker.start),
                "EndTicks": to_ticks(marker.end or 0),
            }
            await self._api.send("POST", route("MediaSegmentsApi", item_id), {"providerId": PROVIDER}, row)


class IntroSkipper(SegmentsApi):
    name = "Intro Skipper"
    revives = True

    def __init__(self, api: Api) -> None:
        super().__init__(api)
        self._replaces: bool | None = None

    async def one_per_type(self, file: MediaFile) -> bool:
        """Version numbers do not tell the builds apart, but only the one that adds rows can list them."""
        if self._replaces is None:
            try:
                await self._api.get(route("Episode", file.version_id, "Segments"))
                self._replaces = False
            except NotFound:
                self._replaces = True
        return self._replaces
