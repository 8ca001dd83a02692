"""The Chapter API plugin for Emby. It writes one chapter row at a time, through GETs."""

from sidecar.catalog.reach import Ability
from sidecar.model import TOLERANCE, Marker, MediaFile, SegmentType
from sidecar.publish.routes.route import INTRO_AND_CREDITS, Change, Route
from sidecar.servers.emby import parse_markers
from sidecar.servers.errors import Refused
from sidecar.servers.http import expected_shape
from sidecar.servers.replies import from_ticks
from sidecar.servers.stamps import NAME_STAMP

# Emby's marker type: the plugin's word for it, and the row's name.
ROWS = {
    "IntroStart": ("intro_start", "Intro"),
    "IntroEnd": ("intro_end", "Intro End"),
    "CreditsStart": ("credits_start", "Credits"),
}


class ChapterApi(Route):
    ability = Ability("Chapter API", INTRO_AND_CREDITS, one_per_type=True, deletes_any=True)

    async def may_have_written(self, file: MediaFile) -> list[Marker]:
        """The plugin keeps no store and Emby gives no ids, so the rows' names are the only sign."""
        listing = await self._api.get("/chapter_api/get_chapters", {"id": file.version_id})
        with expected_shape():
            names = {(kind, _name(kind, stamped=False)) for kind in ROWS}
            return parse_markers([row for row in listing["chapters"] if (row["MarkerType"], row.get("Name")) in names])

    async def write(self, change: Change) -> None:
        item_id = change.file.version_id
        if change.remove:
            await self._remove(item_id, change.remove)
        for marker in change.add:
            for kind, at in _points(marker):
                await self._add(item_id, kind, at, marker.stamped)

    async def _remove(self, item_id: str, markers: list[Marker]) -> None:
        # Removal is by position in the list, real chapters included, so nothing may come between these two requests.
        listing = await self._api.get("/chapter_api/get_chapters", {"id": item_id})
        positions: list[str] = []
        with expected_shape():
            points = [(*point, one.stamped and not one.needs_stamp) for one in markers for point in _points(one)]
            for kind, at, stamped in points:
                # One row a point, since an equal one may be a duplicate to keep, or someone else's.
                equal = [
                    row
                    for row in listing["chapters"]
                    if row["MarkerType"] == kind
                    and abs(from_ticks(row["StartPositionTicks"]) - at) <= TOLERANCE
                    and str(row["Index"]) not in positions
                ]
                if equal:
                    positions.append(str(max(equal, key=lambda row: row.get("Name") == _name(kind, stamped))["Index"]))
        if positions:
            query = {"id": item_id, "action": "remove", "index_list": ",".join(positions)}
            await self._api.send("GET", "/chapter_api/update_chapters", query)

    async def _add(self, item_id: str, kind: str, at: float, stamped: bool) -> None:
        minutes, milliseconds = divmod(round(at * 1000), 60_000)
        time = f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
        query = {"id": item_id, "action": "add", "type": ROWS[kind][0], "time": time, "name": _name(kind, stamped)}
        sentences = await self._api.send("GET", "/chapter_api/update_chapters", query)
        with expected_shape():
            if not any(sentence.startswith("Chapter Added") for sentence in sentences):
                raise Refused(f"Chapter API did not add the marker: {' '.join(sentences)}")


def _name(kind: str, stamped: bool) -> str:
    """The plugin takes whole milliseconds, so the name has to carry the stamp."""
    return ROWS[kind][1] + NAME_STAMP * stamped


def _points(marker: Marker) -> list[tuple[str, float]]:
    if marker.type is SegmentType.CREDITS:
        return [("CreditsStart", marker.start)]
    return [("IntroStart", marker.start)] + ([] if marker.end is None else [("IntroEnd", marker.end)])
