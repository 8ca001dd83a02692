"""Intro Skipper's route on Jellyfin 10.10. It deletes every other provider's rows for the item, so it is opt-in."""

from sidecar.catalog.reach import Ability
from sidecar.model import ItemKind, Marker, MediaFile, SegmentType
from sidecar.publish.routes.route import INTRO_AND_CREDITS, Change, Route
from sidecar.servers.errors import Refused
from sidecar.servers.http import Api, Json, expected_shape, route
from sidecar.servers.replies import from_ticks, plain_id, to_ticks
from sidecar.servers.stamps import marker_ticks, read_marker

INTRO_SKIPPER_ID = "c83d86bba1e04c35a113e2101cf4ee6b"
FIELDS = {SegmentType.INTRO: "Introduction", SegmentType.CREDITS: "Credits"}


def read_row(name: str, row: Json, file: MediaFile) -> Marker:
    """The plugin keeps seconds, and has its own names for two types."""
    kind = next((kind for kind in SegmentType if name in (kind.jellyfin_name, FIELDS.get(kind))), None)
    start, end = to_ticks(row["Start"]), to_ticks(row["End"])
    return read_marker(kind, start, end, file.signature.runtime, plain_id(row.get("Id") or ""))


async def read_timestamps(api: Api, file: MediaFile) -> list[Marker] | None:
    """What the builds for 10.10 and 10.11 hold: one row a type, which ends at zero if there is none."""
    try:
        reply = await api.get(route("Episode", file.version_id, "Timestamps"))
    except Refused:
        return None
    with expected_shape():
        return [read_row(name, row, file) for name, row in reply.items() if isinstance(row, dict) and row.get("End")]


class Timestamps(Route):
    ability = Ability(
        "Intro Skipper (10.10)", INTRO_AND_CREDITS, one_per_type=True, deletes=False, overwrites=True, analyses=True
    )

    async def holds(self, file: MediaFile) -> list[Marker] | None:
        return await read_timestamps(self._api, file)

    async def write(self, change: Change) -> None:
        if change.item.kind is not ItemKind.EPISODE:
            raise Refused("Intro Skipper for Jellyfin 10.10 takes episodes only.")
        settings = await self._api.get(route("Plugins", INTRO_SKIPPER_ID, "Configuration"))
        with expected_shape():
            # The plugin takes this off each end that falls short of the runtime.
            trimmed = float(settings.get("RemainingSecondsOfIntro", 0))
        runtime, times = change.file.signature.runtime, {}
        for marker in change.add:
            if marker.type and marker.end:
                if marker.end < runtime <= marker.end + trimmed:
                    raise Refused("Intro Skipper would stretch the marker over the last seconds of the file.")
                start, end = map(from_ticks, marker_ticks(marker, runtime))
                times[FIELDS[marker.type]] = {"Start": start, "End": end if marker.end >= runtime else end + trimmed}
        change.before_wipe()
        await self._api.send("POST", route("Episode", change.file.version_id, "Timestamps"), body=times)
