"""Media Preview Bridge, for Jellyfin and for Emby. Each write replaces the plugin's whole set for the item."""

from sidecar.model import Marker, MediaFile, SegmentType
from sidecar.publish.route import Change, Declined, Route, without
from sidecar.servers.errors import NotFound, Refused
from sidecar.servers.http import Json, expected_shape, route
from sidecar.servers.jellyfin import SEGMENT_NAMES, SEGMENT_TYPES
from sidecar.servers.replies import from_ticks, to_ticks

PING = "/MediaPreviewBridge/Ping"


def _markers_path(file: MediaFile) -> str:
    return route("MediaPreviewBridge", "Markers", file.version_id)


def _may_replace(held: list[Marker], stale: bool, change: Change) -> bool:
    """Media Preview Generator writes to the same set. A stale set describes another file, so nobody loses by it."""
    theirs = without(held, change.shown + change.hidden)
    if theirs and not stale and change.wanted:
        raise Declined("The Bridge holds markers for it that another program wrote, and a write would replace them.")
    return not theirs or bool(change.wanted)


class JellyfinBridge(Route):
    name = "Media Preview Bridge"

    async def write(self, change: Change) -> None:
        path = _markers_path(change.file)
        state = await self._api.get(path)
        with expected_shape():
            held = [
                Marker(SEGMENT_TYPES.get(row["type"]), from_ticks(row["startTicks"]), from_ticks(row["endTicks"]))
                for row in state["segments"]
            ]
        if not _may_replace(held, bool(state.get("stale")), change):
            return
        segments = [
            {"type": SEGMENT_NAMES[marker.type], "startTicks": to_ticks(marker.start), "endTicks": to_ticks(marker.end)}
            for marker in change.wanted
            if marker.type and marker.end
        ]
        if segments:
            await self._api.send("POST", path, body={"segments": segments, "fileSize": change.file.signature.size})
        else:
            await self._api.send("DELETE", path)


class EmbyBridge(Route):
    name = "Media Preview Bridge"

    async def one_per_type(self, file: MediaFile) -> bool:
        return True

    async def write(self, change: Change) -> None:
        state = await self._ask("GET", change.file)
        held = []
        if "IntroStartTicks" in state:
            held.append(
                Marker(SegmentType.INTRO, from_ticks(state["IntroStartTicks"]), from_ticks(state.get("IntroEndTicks")))
            )
        if "CreditsStartTicks" in state:
            held.append(Marker(SegmentType.CREDITS, from_ticks(state["CreditsStartTicks"]), None))
        if not _may_replace(held, bool(state.get("Stale")), change):
            return
        ticks = {}
        for marker in change.wanted:
            if marker.end is None:
                ticks["CreditsStartTicks"] = to_ticks(marker.start)
            else:
                ticks |= {"IntroStartTicks": to_ticks(marker.start), "IntroEndTicks": to_ticks(marker.end)}
        if ticks:
            await self._ask("POST", change.file, ticks | {"FileSize": change.file.signature.size, "ReplaceOwn": False})
        else:
            await self._ask("DELETE", change.file)

    async def _ask(self, method: str, file: MediaFile, body: Json = None) -> Json:
        """This plugin sends its refusals as 200."""
        reply = await self._api.send(method, _markers_path(file), body=body)
        with expected_shape():
            if not reply["Found"]:
                raise NotFound("The Bridge does not know the item.")
            if reply.get("Error"):
                raise Refused(f"The Bridge refused the markers: {reply['Error']}.")
        return reply
