"""What players get for a file right now, and what an admin can do about other providers' part of it."""

from dataclasses import dataclass

from sidecar.model import Marker, SegmentType
from sidecar.servers.emby import Emby
from sidecar.servers.server import MediaServer

ON_JELLYFIN_12 = (
    "The installed plugins cannot remove another tool's marker. Turn its provider off under Dashboard, Libraries, "
    "Manage library, Media segment providers, which hides all its markers there. To remove single markers, install "
    "Intro Skipper."
)
# A provider that is turned off for a library is still served on these versions.
ON_JELLYFIN_10 = (
    "The installed plugins cannot remove another tool's marker. Uninstall its plugin under Dashboard, Plugins, "
    "which hides all its markers; turning it off for the library does not. To remove single markers, install {}."
)
ON_EMBY = (
    "Media Preview Bridge can only put one of ours in its place. To remove it, install the Chapter API plugin. "
    'Or turn off intro detection in the library\'s settings, and refresh the item with "Replace all metadata".'
)


def where_to_remove(server: MediaServer) -> str:
    """For a server with no plugin that can remove another provider's marker."""
    if isinstance(server, Emby):
        return ON_EMBY
    if (release := server.identity.release) >= (12,):
        return ON_JELLYFIN_12
    return ON_JELLYFIN_10.format("Intro Skipper" if release >= (10, 11) else "the MediaSegments API plugin")


@dataclass(frozen=True)
class ServedMarker:
    type: SegmentType | None  # None for a type that we do not have, such as an advert
    start: float
    end: float | None  # Emby's credits have none
    ours: bool


@dataclass(frozen=True)
class Served:
    markers: list[ServedMarker]  # by start
    can_replace: frozenset[SegmentType]  # the types whose other providers' markers we could take away
    can_save_over: frozenset[SegmentType]  # the same, if we had a marker of the type
    advice: str  # where to change the rest; empty if there are none
    replaced: dict[SegmentType, tuple[Marker, ...]]  # what an admin has had taken away, and can have back

    def of(self, *, ours: bool, kind: SegmentType | None = None) -> list[Marker]:
        """With no `kind`, those of every type."""
        chosen = (one for one in self.markers if one.ours == ours and kind in (None, one.type))
        return [Marker(one.type, one.start, one.end) for one in chosen]
