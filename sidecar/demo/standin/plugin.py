"""What every marker plugin has in common."""

from abc import ABC, abstractmethod
from enum import StrEnum, auto
from typing import TYPE_CHECKING

from sidecar.demo.standin.records import Dialect, Item, Shared
from sidecar.demo.standin.wire import Call, Json, Reply, Route

if TYPE_CHECKING:
    from sidecar.demo.standin.library import Library


class PluginKind(StrEnum):
    BRIDGE = auto()
    OLD_BRIDGE = auto()  # a build from before markers
    INTRO_SKIPPER_A = auto()  # timestamps in seconds; deletes every provider's rows
    INTRO_SKIPPER_B = auto()  # one row a type, which its analysis may overwrite
    INTRO_SKIPPER_C = auto()  # one row a type, which its analysis leaves alone
    INTRO_SKIPPER_D = auto()  # adds rows
    SEGMENTS_API = auto()
    CHAPTER_API = auto()


_BRIDGE_BUILDS = (Dialect.JELLYFIN_10_11, Dialect.JELLYFIN_12, Dialect.EMBY_4_9)
BUILDS: dict[PluginKind, tuple[Dialect, ...]] = {
    PluginKind.BRIDGE: _BRIDGE_BUILDS,
    PluginKind.OLD_BRIDGE: _BRIDGE_BUILDS,
    PluginKind.INTRO_SKIPPER_A: (Dialect.JELLYFIN_10_10,),
    PluginKind.INTRO_SKIPPER_B: (Dialect.JELLYFIN_10_11, Dialect.JELLYFIN_12),
    PluginKind.INTRO_SKIPPER_C: (Dialect.JELLYFIN_10_11, Dialect.JELLYFIN_12),
    PluginKind.INTRO_SKIPPER_D: (Dialect.JELLYFIN_12,),
    PluginKind.SEGMENTS_API: (Dialect.JELLYFIN_10_10, Dialect.JELLYFIN_10_11),
    PluginKind.CHAPTER_API: (Dialect.EMBY_4_8, Dialect.EMBY_4_9),
}


class Plugin(Shared, ABC):
    name: str
    id: str
    version: str

    def __init__(self, kind: PluginKind, library: "Library") -> None:
        self.kind, self.library, self.lock = kind, library, library.lock
        self.active = True  # a disabled plugin is still listed, without its routes or its rows

    @abstractmethod
    def routes(self) -> list[Route]: ...

    def publish(self, item: Item) -> None:
        """Show what the plugin's own store holds for the item. One that keeps no store has nothing to do."""


class Bridge(Plugin):
    """Media Preview Bridge has the same routes on both servers, and different bodies."""

    def routes(self) -> list[Route]:
        ping = Route("GET", "/MediaPreviewBridge/Ping", self._ping, public=True)
        if self.kind is PluginKind.OLD_BRIDGE:
            return [ping]
        markers = "/MediaPreviewBridge/Markers/{}"
        return [
            ping,
            Route("GET", markers, self._read),
            Route("POST", markers, self._write, "writes"),
            Route("DELETE", markers, self._delete, "writes"),
        ]

    @abstractmethod
    def _ping(self, call: Call) -> Json: ...

    @abstractmethod
    def _read(self, call: Call, item_id: str) -> Json: ...

    @abstractmethod
    def _write(self, call: Call, item_id: str) -> Json: ...

    @abstractmethod
    def _delete(self, call: Call, item_id: str) -> Json | Reply: ...
