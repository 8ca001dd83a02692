"""Intro Skipper on Jellyfin 10.11 and 12. Its builds differ, and their version numbers do not say how.

| Build | Lists its rows | A write |
| Early 10.11 | no | replaces its row of that type, and wipes Chapter Segments Provider's rows |
| Later 10.11 | no | replaces its row of that type; some also delete other providers' rows of that type |
| Early 12 | yes | replaces its rows of that type |
| Later 12 | yes | adds a row |
"""

from dataclasses import replace
from uuid import uuid4

from sidecar.catalog.matching import same, without
from sidecar.catalog.reach import Ability
from sidecar.model import Marker, MediaFile
from sidecar.publish.routes.route import Change
from sidecar.publish.routes.segments_api import SegmentsApi
from sidecar.publish.routes.timestamps import read_row, read_timestamps
from sidecar.servers.errors import Refused
from sidecar.servers.http import expected_shape, route
from sidecar.servers.server import MediaServer

WOULD_WIPE = (
    "This build of Intro Skipper can delete other tools' markers with each write. "
    "To accept that, set publish.allow_overwrite."
)


class IntroSkipper(SegmentsApi):
    may_wipe = False  # the admin has allowed the loss of other providers' markers
    beside_chapters = False  # Chapter Segments Provider is installed

    def __init__(self, server: MediaServer) -> None:
        super().__init__(server)
        self._lists: bool | None = None  # known once it has been asked about a file
        self.ability = Ability(
            "Intro Skipper", one_per_type=server.identity.release < (12,), deletes_any=True, analyses=True
        )

    async def holds(self, file: MediaFile) -> list[Marker] | None:
        rows = await self._rows(file, deleted=False) if self._lists is not False else None
        lists = rows is not None
        if rows is None and not self._lists:
            rows = await read_timestamps(self._api, file)
        if rows is not None and self._lists is None:
            self._lists = lists
            self.ability = replace(self.ability, one_per_type=not lists)
        return rows

    async def write(self, change: Change) -> None:
        add, removed = change.add, {marker.type for marker in change.remove}
        if not self._lists:
            # Such a build forgets its own row of a type, whichever id it is asked to delete.
            add = [*add, *(marker for marker in change.kept if marker.type in removed)]
        remove = [replace(one, id=one.id or uuid4().hex) for one in change.remove]
        if add and not self._lists:
            # A commercial cannot be put back at all, and a chapter's marker cannot as its provider's.
            for_chapters = self.beside_chapters and any(one.stamped for one in change.add)
            if not self.may_wipe and any(for_chapters or not one.type for one in change.elsewhere):
                kept = {marker.type for marker in change.kept}
                await self._delete(change.file, [one for one in remove if one.stamped and one.type not in kept])
                raise Refused(WOULD_WIPE)
            change.before_wipe()
        await self._delete(change.file, remove)
        for marker in add:
            await self._add(change.file, marker)
        expected = [*change.kept, *add]
        if self._lists and len({marker.type for marker in expected}) < len(expected):
            held = await self.holds(change.file)
            self.ability = replace(self.ability, one_per_type=held is not None and bool(without(expected, held)))

    async def _add(self, file: MediaFile, marker: Marker) -> None:
        """The plugin's own deleted finding is restored. Written again, it would be a user's and outlive the file."""
        deleted = await self._rows(file, deleted=True) if self._lists and not marker.stamped else None
        if row := next((row for row in deleted or () if same(row, marker)), None):
            await self._api.send("POST", route("Episode", file.version_id, "Segments", row.id, "Restore"))
        else:
            await super()._add(file, marker)

    async def _rows(self, file: MediaFile, deleted: bool) -> list[Marker] | None:
        try:
            query = {"includeSuppressed": True} if deleted else {}
            rows = await self._api.get(route("Episode", file.version_id, "Segments"), query)
        except Refused:
            return None
        with expected_shape():
            return [read_row(row["Type"], row, file) for row in rows if bool(row.get("Suppressed")) == deleted]
