"""Intro Skipper on Jellyfin 10.11 and 12. Its builds differ, and their version numbers do not say how.

| Build | Lists its rows | A write |
| Early 10.11 | no | replaces its row of that type, and wipes Chapter Segments Provider's rows |
| Later 10.11 | no | replaces its row of that type |
| Early 12 | yes | replaces its rows of that type |
| Later 12 | yes | adds a row |
"""

from dataclasses import dataclass

import structlog

from sidecar.model import Marker, MediaFile
from sidecar.publish.routes.route import Change, Declined, Surprised, of_same_types, same, unlike, without
from sidecar.publish.routes.segments_api import SegmentsApi
from sidecar.servers.errors import Refused
from sidecar.servers.http import expected_shape, route
from sidecar.servers.jellyfin import SEGMENT_TYPES
from sidecar.servers.server import MediaServer

TYPE_NAMES = {"Introduction": "Intro", "Credits": "Outro"}  # the plugin's, where they differ from Jellyfin's
WOULD_WIPE = (
    "This build of Intro Skipper can delete other tools' markers with each write. "
    "Install Media Preview Bridge, or set publish.allow_overwrite."
)

log = structlog.get_logger()


@dataclass
class Habits:
    """What writes have shown of the installed build. It is kept for as long as the server stays connected."""

    replaces: bool = False  # although it lists its rows
    wipes: bool = False


class IntroSkipper(SegmentsApi):
    name = "Intro Skipper"
    revives = True
    keeps_ids = False

    def __init__(self, server: MediaServer, habits: Habits, *, beside_chapters: bool, allow_overwrite: bool) -> None:
        """`beside_chapters` says that Chapter Segments Provider is installed too."""
        super().__init__(server)
        self._habits, self._beside_chapters, self._allow_overwrite = habits, beside_chapters, allow_overwrite
        self._lists: bool | None = None

    async def one_per_type(self, file: MediaFile) -> bool:
        return not await self._lists_rows(file) or self._habits.replaces

    async def write(self, change: Change) -> None:
        file, lists = change.file, await self._lists_rows(change.file)
        # A build that lists nothing forgets its own row of a type, whichever id it is asked to delete. So a hidden row
        # is deleted only where nobody shows one of that type, and ours is written again after any deletion of its type.
        served = [*change.shown, *change.foreign]
        hidden = change.hidden if lists else without(change.hidden, of_same_types(change.hidden, served))
        surplus = without(change.shown, change.wanted)
        forgotten = [] if lists else of_same_types(change.shown, [*surplus, *change.overwritten])
        missing = without(change.wanted, without(change.shown, forgotten))
        await self._delete(file, [*surplus, *hidden])
        # The two builds that list nothing cannot be told apart without the loss, so both are suspected.
        if not lists and (self._habits.wipes or self._beside_chapters):
            self._refuse_to_wipe(change, missing)
        await self._delete(file, change.overwritten)
        served = await self._server.markers(file) if missing else []
        for marker in missing:
            await self._add(file, marker)
            before, served = served, await self._server.markers(file)
            if vanished := without(before, served):
                await self._recover(change, marker, vanished)
                served = await self._server.markers(file)

    def _refuse_to_wipe(self, change: Change, missing: list[Marker]) -> None:
        if change.foreign and any(marker.stamped for marker in missing) and not self._allow_overwrite:
            raise Declined(WOULD_WIPE)

    async def _recover(self, change: Change, added: Marker, vanished: list[Marker]) -> None:
        """Learns the habit that made markers vanish as `added` was written, and brings back other providers'."""
        if self._lists and not of_same_types(vanished, [added]):
            return
        self._habits.replaces, self._habits.wipes = bool(self._lists), not self._lists
        log.info("plugin_habit_seen", server=self._server.name, plugin=self.name, **vars(self._habits))
        if self._lists or not self._allow_overwrite:
            for marker in without(vanished, unlike(vanished, change.foreign)):
                if marker.type:
                    await self._add(change.file, marker)
        if self._lists and added.stamped:
            raise Surprised("This build of Intro Skipper keeps one marker of each type.")

    async def _add(self, file: MediaFile, marker: Marker) -> None:
        """The plugin's own deleted finding is restored. Written again, it would be a user's and outlive the file."""
        deleted = await self._deleted_rows(file) if self._lists and not marker.stamped else []
        if row := next((row for row in deleted if same(row, marker)), None):
            await self._api.send("POST", route("Episode", file.version_id, "Segments", row.id, "Restore"))
        else:
            await super()._add(file, marker)

    async def _lists_rows(self, file: MediaFile) -> bool:
        if self._lists is None:
            try:
                await self._api.get(route("Episode", file.version_id, "Segments"))
                self._lists = True
            except Refused:
                await self._server.markers(file)  # raises if it is only the item that is missing
                self._lists = False
        return self._lists

    async def _deleted_rows(self, file: MediaFile) -> list[Marker]:
        rows = await self._api.get(route("Episode", file.version_id, "Segments"), {"includeSuppressed": True})
        with expected_shape():
            return [
                Marker(SEGMENT_TYPES.get(TYPE_NAMES.get(row["Type"], row["Type"])), row["Start"], row["End"], row["Id"])
                for row in rows
                if row.get("Suppressed")
            ]
