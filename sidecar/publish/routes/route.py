"""The one small interface behind which each marker plugin stands."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from sidecar.catalog.reach import Ability
from sidecar.model import Item, Marker, MediaFile, SegmentType
from sidecar.servers.server import MediaServer

INTRO_AND_CREDITS = (SegmentType.INTRO, SegmentType.CREDITS)


@dataclass(frozen=True)
class Change:
    item: Item
    file: MediaFile
    add: list[Marker]
    remove: list[Marker]
    kept: list[Marker]  # in this plugin's store, and to stay there
    elsewhere: list[Marker]  # other providers' markers that are to stay, and that this plugin does not hold
    still_scanned: Callable[[], Awaitable[bool]]  # reads a little of the file, to see that it is the content we know
    before_wipe: Callable[[], None] = lambda: None  # has `elsewhere` put back, should the next request delete it


class Route(ABC):
    ability: Ability

    def __init__(self, server: MediaServer) -> None:
        self.server, self._api = server, server.api

    async def holds(self, file: MediaFile) -> list[Marker] | None:
        """What its own store has for the file, served or not. None if it cannot say."""
        return None

    async def may_have_written(self, file: MediaFile) -> list[Marker] | None:
        """Asked in place of `holds` while an early release's marker is still to be stamped."""
        return await self.holds(file)

    @abstractmethod
    async def write(self, change: Change) -> None:
        """The caller reads the result back."""
