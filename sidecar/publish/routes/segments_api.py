"""The /MediaSegmentsApi routes, which the MediaSegments API plugin and later Intro Skipper builds both serve."""

from collections.abc import Iterable
from contextlib import suppress

from sidecar.catalog.reach import Ability
from sidecar.model import Marker, MediaFile
from sidecar.publish.routes.route import Change, Route
from sidecar.servers.errors import NotFound
from sidecar.servers.http import route
from sidecar.servers.stamps import marker_ticks

PROBE = "/MediaSegmentsApi"
# MediaSegments API wants an enabled provider's name here. Intro Skipper requires it and ignores it.
PROVIDER = "MediaSegments API"


class SegmentsApi(Route):
    ability = Ability(PROVIDER, deletes_any=True)

    async def write(self, change: Change) -> None:
        await self._delete(change.file, change.remove)
        for marker in change.add:
            await self._add(change.file, marker)

    async def _delete(self, file: MediaFile, markers: Iterable[Marker]) -> None:
        for marker in markers:
            query = {"itemId": file.version_id, "type": marker.type and marker.type.jellyfin_name}
            with suppress(NotFound):
                await self._api.send("DELETE", route("MediaSegmentsApi", marker.id), query)

    async def _add(self, file: MediaFile, marker: Marker) -> None:
        start, end = marker_ticks(marker, file.signature.runtime)
        kind = marker.type and marker.type.jellyfin_name
        row = {"ItemId": file.version_id, "Type": kind, "StartTicks": start, "EndTicks": end}
        await self._api.send("POST", route("MediaSegmentsApi", file.version_id), {"providerId": PROVIDER}, row)
