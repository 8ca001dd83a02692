"""The nouns that every part shares. All are frozen, and all times are in seconds."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class ItemKind(StrEnum):
    EPISODE = "episode"
    MOVIE = "movie"


class SegmentType(StrEnum):
    INTRO = "intro"
    CREDITS = "credits"


class Outcome(StrEnum):
    FOUND = "found"
    NOTHING_FOUND = "nothing_found"
    UNSURE = "unsure"
    UNREADABLE = "unreadable"


@dataclass(frozen=True)
class Segment:
    """A stretch that may be skipped, counted from the start of playback."""

    type: SegmentType
    start: float
    end: float
    source: str  # the kinds of evidence behind it, such as "lettering"
    confidence: float  # 0 to 1
    evidence: str  # one sentence for an admin

    @property
    def length(self) -> float:
        return self.end - self.start


@dataclass(frozen=True)
class Theme:
    """Music that a series' episodes share."""

    type: SegmentType
    fingerprint: bytes  # opaque outside `detect`; it carries its own format version


class FileKey(NamedTuple):
    """Names a file. The server is part of it because Emby's ids repeat across servers."""

    server: str
    source_id: str


@dataclass(frozen=True)
class Signature:
    """The cheap key for telling that a file is unchanged. It is not proof: the content hash is."""

    size: int
    runtime: float
    tag: str


@dataclass(frozen=True)
class MediaFile:
    """One version of an item."""

    key: FileKey
    version_id: str  # the id under which the server streams this version and keeps its markers
    path: str
    signature: Signature
    obstacle: str = ""  # why it cannot be read, such as being a disc folder


@dataclass(frozen=True)
class Item:
    server: str
    id: str
    kind: ItemKind
    name: str
    series_id: str = ""
    series_name: str = ""
    season: int | None = None
    episode: int | None = None
    last_episode: int | None = None  # set when one file holds several episodes
    files: tuple[MediaFile, ...] = ()  # empty in listings that did not ask for them
    added_at: float = 0.0
    played_at: float = 0.0  # by the user whose list this came from

    @property
    def title(self) -> str:
        if self.season is None or self.episode is None:
            return " - ".join(filter(None, (self.series_name, self.name)))
        return f"{self.series_name} S{self.season:02}E{self.episode:02} - {self.name}"

    def file(self, source_id: str) -> MediaFile | None:
        return next((file for file in self.files if file.key.source_id == source_id), None)


@dataclass(frozen=True)
class User:
    id: str
    name: str
    active_at: float = 0.0


@dataclass(frozen=True)
class Session:
    """A device that is playing an episode or a film."""

    id: str
    user: User
    client: str
    item: Item
    source_id: str
    position: float
    runtime: float = 0.0
    paused: bool = False
    transcoding: bool = False
    seekable: bool = False  # by remote control


@dataclass(frozen=True)
class Library:
    id: str
    name: str
    folders: tuple[str, ...]


class Reason(StrEnum):
    """Why a file is wanted, strongest first."""

    ADMIN = "admin"
    NEXT_EPISODE = "next_episode"
    PLAYING = "playing"
    SEASON = "season"
    NEXT_UP = "next_up"
    RESUME = "resume"
    NEW_EPISODE = "new_episode"
    HISTORY = "history"
    LOOKAHEAD = "lookahead"
    MOVED = "moved"
    FAVOURITE = "favourite"
    BACKFILL = "backfill"

    @property
    def by_admin(self) -> bool:
        return self in (Reason.ADMIN, Reason.SEASON)

    @property
    def speculative(self) -> bool:
        """Whether the scan can wait for a moment that suits the disks."""
        return not self.by_admin and self not in (Reason.NEXT_EPISODE, Reason.PLAYING)


@dataclass(frozen=True)
class Candidate:
    item: Item
    file: MediaFile
    priority: int
    reason: Reason
    user_count: int = 0
    last_viewed: float = 0.0

    @property
    def key(self) -> FileKey:
        return self.file.key


class Method(StrEnum):
    FULL = "full"
    INTRO_ONLY = "intro_only"  # a later pass with a new theme; it keeps the credits that were found
    RECOGNISED = "recognised"  # the content hash matched an earlier scan or an import


@dataclass(frozen=True)
class Finding:
    """What is known about some content, whichever server or id it has."""

    content_hash: str
    outcome: Outcome
    duration: float
    segments: tuple[Segment, ...]
    notes: tuple[tuple[SegmentType, str], ...]  # why a type has no segment
    detector_version: int


@dataclass(frozen=True)
class Scan:
    key: FileKey
    signature: Signature
    finding: Finding
    method: Method
    reason: Reason
    finished_at: float
    seconds: float
    bytes_read: int
    requests: int
    newest_theme: int = 0  # the id of the series' newest intro theme that the search had
    id: int = 0  # set once stored


class EditAction(StrEnum):
    EDIT = "edit"
    PIN = "pin"
    DELETE = "delete"


@dataclass(frozen=True)
class Edit:
    """An admin's word on one type of segment. It is tied to content, so it follows a file that moves."""

    content_hash: str
    type: SegmentType
    action: EditAction
    spans: tuple[tuple[float, float], ...]  # empty for a deletion


@dataclass(frozen=True)
class Marker:
    """A segment as a server holds it."""

    type: SegmentType | None  # None for the types that only other providers write, such as recaps
    start: float
    end: float | None  # Emby's credits have none
    id: str = ""


@dataclass(frozen=True)
class Publication:
    """What we have written for one file. Servers do not say who wrote a marker, so this is the only record."""

    route: str = ""
    markers: tuple[Marker, ...] = ()  # read back from the server
    unconfirmed: tuple[Marker, ...] = ()  # ours if they ever show up
    edl_path: str = ""
    edl_text: str = ""
    owed: bool = False  # a write failed or was cut short, and will be retried
    note: str = ""  # why something that was found is not published


@dataclass(frozen=True)
class Record:
    """A file that the store knows, as the server last listed it."""

    item: Item
    file: MediaFile
    scan: Scan | None  # None before the first scan and after the content changed
    content_hash: str  # empty while the content is unknown
    held_hash: str  # earlier content whose edits await review
    gone_at: float | None
    retired: bool
