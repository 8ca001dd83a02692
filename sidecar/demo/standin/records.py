"""What the stand-in knows about its library, apart from any dialect's spelling."""

import functools
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from threading import RLock
from typing import Concatenate, Literal, NamedTuple, ParamSpec, TypeVar

Clock = Callable[[], float]
Kind = Literal["CollectionFolder", "Series", "Season", "Episode", "Movie", "BoxSet"]
# "missing" is a virtual episode: one that the metadata lists and the library lacks.
Form = Literal["file", "bluray", "dvd", "iso", "strm", "placeholder", "missing"]

TICKS_PER_SECOND = 10_000_000


def ticks(seconds: float) -> int:
    return round(seconds * TICKS_PER_SECOND)


def new_id() -> str:
    return uuid.uuid4().hex


class Marker(NamedTuple):
    """What a player is told, in seconds. Emby's credits have no end."""

    type: str
    start: float
    end: float | None


@dataclass
class Segment:
    """A Jellyfin media segment, in ticks. `provider` is a plugin's name, or None for somebody else."""

    type: str
    start: int
    end: int
    provider: str | None = None
    id: str = field(default_factory=new_id)


@dataclass
class Chapter:
    """A chapter, in ticks. On Emby a marker is a chapter whose type is not "Chapter"."""

    start: int
    name: str
    type: str = "Chapter"
    provider: str | None = None


@dataclass
class Reads:
    requests: int = 0
    bytes: int = 0
    transcodes: int = 0  # requests that would have started ffmpeg on a real server


@dataclass(eq=False, slots=True, repr=False)
class Item:
    """A handle that stays good when a rename or a rebuild changes the id. Each version is an item."""

    kind: Kind
    name: str
    path: str  # as the server reports it
    parent: "Item | None" = None
    id: str = ""
    source_id: str = ""
    number: int | None = None
    number_end: int | None = None
    airs_before_season: int | None = None
    children: "list[Item]" = field(default_factory=list)
    primary: "Item | None" = None
    alternates: "list[Item]" = field(default_factory=list)
    form: Form = "file"
    file: Path | None = None  # where the bytes really are
    parts: int = 1
    size: int = 0
    runtime: float | None = None
    created: float = 0
    rating: float | None = None
    saved: float = 0
    saves: int = 0
    file_tag: str = ""
    link_target: str = ""  # set if `path` is a symlink
    chapters: list[Chapter] = field(default_factory=list)
    segments: list[Segment] = field(default_factory=list)
    reads: Reads = field(default_factory=Reads)

    def __repr__(self) -> str:
        return f"<{self.kind} {self.id} {self.path}>"

    @property
    def is_video(self) -> bool:
        return self.kind in ("Episode", "Movie")

    @property
    def series(self) -> "Item | None":
        return self.parent.parent if self.kind == "Episode" and self.parent else None

    @property
    def season_number(self) -> int | None:
        return self.parent.number if self.kind == "Episode" and self.parent else None

    @property
    def size_on_disk(self) -> int:
        return self.file.stat().st_size if self.file and self.file.exists() else self.size

    @property
    def own_size(self) -> int:
        """What a program sees that does not follow a symlink."""
        return len(self.link_target) or self.size_on_disk

    @property
    def versions(self) -> "list[Item]":
        """This version first, then the others."""
        primary = self.primary or self
        return [self, *(version for version in (primary, *primary.alternates) if version is not self)]

    def descendants(self) -> "list[Item]":
        return [item for child in self.children for item in (child, *child.descendants())]

    def episodes(self) -> "list[Item]":
        """A series' episodes in aired order, missing ones included."""
        return sorted((episode for season in self.children for episode in season.children), key=_aired_order)


def _aired_order(episode: Item) -> tuple[int, float]:
    if episode.airs_before_season is not None:
        return episode.airs_before_season, -1
    return episode.season_number or 0, float("inf") if episode.number is None else episode.number


class Shared:
    """State that the serving thread and its driver both touch."""

    lock: RLock


Self = TypeVar("Self", bound=Shared)
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def locked(method: Callable[Concatenate[Self, Arguments], Result]) -> Callable[Concatenate[Self, Arguments], Result]:
    @functools.wraps(method)
    def guarded(self: Self, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        with self.lock:
            return method(self, *args, **kwargs)

    return guarded
