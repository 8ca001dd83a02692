"""What players get for a file right now, and what an admin can do about other providers' part of it."""

from dataclasses import dataclass

from sidecar.model import Marker, SegmentType

ON_JELLYFIN = (
    "The installed plugins cannot remove another provider's marker. Change it in the plugin that wrote it, or "
    "uninstall that plugin under Dashboard, Plugins, which hides its markers."
)
ON_EMBY = (
    "Media Preview Bridge can only put one of ours in its place. To remove it, install the Chapter API plugin. "
    'Or turn off intro detection in the library\'s settings, and refresh the item with "Replace all metadata".'
)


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
    advice: str  # where to change the rest; empty if there are none
    replaced: dict[SegmentType, tuple[Marker, ...]]  # what an admin has had taken away, and can have back

    def of(self, *, ours: bool, kind: SegmentType | None = None) -> list[Marker]:
        """With no `kind`, those of every type."""
        chosen = (one for one in self.markers if one.ours == ours and kind in (None, one.type))
        return [Marker(one.type, one.start, one.end) for one in chosen]
