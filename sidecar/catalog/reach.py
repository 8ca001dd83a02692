"""What one server's plugins can do. It is plain data, so that a file's state needs no server."""

from dataclasses import dataclass

from sidecar.config.rules import libraries_of
from sidecar.model import Library, Marker, MediaFile, SegmentType


@dataclass(frozen=True)
class Ability:
    name: str  # the plugin's
    types: tuple[SegmentType, ...] = tuple(SegmentType)  # that it takes
    one_per_type: bool = False
    deletes: bool = True  # the markers in its own store
    deletes_any: bool = False  # also those of other providers
    overwrites: bool = False  # a marker that it is given takes the place of any other of that type
    analyses: bool = False  # it is a provider too

    def is_off_in(self, library: Library) -> bool:
        return any(name and self.name.casefold().startswith(name.casefold()) for name in library.disabled_providers)


@dataclass(frozen=True)
class Reach:
    plugins: tuple[Ability, ...] = ()  # those that take markers, best first
    advice: str = "The server has not been reached yet."  # set when there is none
    removal_advice: str = ""  # where to remove another provider's marker, if no plugin can
    credits_have_end: bool = True
    libraries: tuple[Library, ...] = ()  # naming only the disabled providers whose markers the server hides
    running: tuple[str, ...] = ()  # the ids of all its plugins, since any of them may provide markers

    def library_of(self, file: MediaFile) -> Library | None:
        return next(iter(libraries_of(file, self.libraries)), None)

    def working_in(self, library: Library | None) -> list[Ability]:
        return [plugin for plugin in self.plugins if not (library and plugin.is_off_in(library))]

    def remover(self, marker: Marker) -> Ability | None:
        """The plugin that holds the marker comes first, or it would bring the marker back."""
        own = (plugin for plugin in self.plugins if plugin.name == marker.holder and plugin.deletes)
        return next(own, None) or next((one for one in self.plugins if one.deletes_any and not marker.hidden), None)
