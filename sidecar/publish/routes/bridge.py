"""Media Preview Bridge, for Jellyfin and for Emby. Each write replaces the plugin's whole set for the item."""

from abc import abstractmethod
from typing import ClassVar

from sidecar.catalog.reach import Ability
from sidecar.model import Marker, MediaFile, SegmentType
from sidecar.publish.routes.route import INTRO_AND_CREDITS, Change, Route
from sidecar.servers.errors import NotFound, Refused
from sidecar.servers.http import Json, expected_shape, route
from sidecar.servers.jellyfin import SEGMENT_TYPES
from sidecar.servers.stamps import marker_ticks, read_marker

NAME = "Media Preview Bridge"
PING = "/MediaPreviewBridge/Ping"


def _markers_path(file: MediaFile) -> str:
    return route("MediaPreviewBridge", "Markers", file.version_id)


class Bridge(Route):
    size_field: ClassVar[str]

    async def holds(self, file: MediaFile) -> list[Marker] | None:
        """A stale set describes an earlier file, so only our own part of it matters, which is to be cleared away."""
        try:
            held, stale = await self._held(file)
        except NotFound:
            return None
        return [marker for marker in held if marker.stamped or not stale]

    async def write(self, change: Change) -> None:
        """Media Preview Generator writes to the same set, so its markers are sent again with ours."""
        if change.add or change.kept:
            await self._post(change)
        else:
            await self._send("DELETE", change.file)

    async def _post(self, change: Change) -> None:
        """The size keeps our markers off a replaced file. But the plugin compares it with a symlink's own size."""
        body = self._body(change)
        if not change.file.path:  # a remote source has no size
            await self._send("POST", change.file, body)
            return
        await self._send("POST", change.file, {**body, self.size_field: change.file.signature.size})
        _, stale = await self._held(change.file)
        if stale:
            if not await change.still_scanned():
                raise Refused("The file is no longer the one that was scanned, so the Bridge hides its markers.")
            await self._send("POST", change.file, body)

    async def _send(self, method: str, file: MediaFile, body: Json = None) -> Json:
        return await self._api.send(method, _markers_path(file), body=body)

    @abstractmethod
    async def _held(self, file: MediaFile) -> tuple[list[Marker], bool]:
        """The plugin's set, and whether it is stale."""

    @abstractmethod
    def _body(self, change: Change) -> Json: ...


class JellyfinBridge(Bridge):
    ability, size_field = Ability(NAME), "fileSize"

    async def _held(self, file: MediaFile) -> tuple[list[Marker], bool]:
        state = await self._api.get(_markers_path(file))
        with expected_shape():
            held = [
                read_marker(SEGMENT_TYPES.get(row["type"]), row["startTicks"], row["endTicks"], file.signature.runtime)
                for row in state["segments"]
            ]
            return held, bool(state.get("stale"))

    def _body(self, change: Change) -> Json:
        segments = []
        for marker in (*change.kept, *change.add):
            if marker.type and marker.end:
                start, end = marker_ticks(marker, change.file.signature.runtime)
                segments.append({"type": marker.type.jellyfin_name, "startTicks": start, "endTicks": end})
        return {"segments": segments}


class EmbyBridge(Bridge):
    ability, size_field = Ability(NAME, INTRO_AND_CREDITS, one_per_type=True, overwrites=True), "FileSize"

    async def _held(self, file: MediaFile) -> tuple[list[Marker], bool]:
        state, held, runtime = await self._send("GET", file), [], file.signature.runtime
        with expected_shape():
            if (start := state.get("IntroStartTicks")) is not None:
                held.append(read_marker(SegmentType.INTRO, start, state.get("IntroEndTicks") or 0, runtime))
            if (start := state.get("CreditsStartTicks")) is not None:
                held.append(read_marker(SegmentType.CREDITS, start, None, runtime))
        return held, bool(state.get("Stale"))

    def _body(self, change: Change) -> Json:
        body: Json = {"ReplaceOwn": any(marker.holder != NAME for marker in change.remove)}
        for marker in (*change.kept, *change.add):
            start, end = marker_ticks(marker, change.file.signature.runtime)
            intro = {"IntroStartTicks": start, "IntroEndTicks": end}
            body |= {"CreditsStartTicks": start} if marker.end is None else intro
        return body

    async def _send(self, method: str, file: MediaFile, body: Json = None) -> Json:
        """This plugin sends its refusals as 200."""
        reply = await super()._send(method, file, body)
        with expected_shape():
            if not reply["Found"]:
                raise NotFound("The Bridge does not know the item.")
            if reply.get("Error"):
                raise Refused(f"The Bridge refused the markers: {reply['Error']}.")
        return reply
