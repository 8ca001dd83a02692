"""The nouns that every part shares. All are frozen, and all times are in seconds."""

import time
import zlib
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple, Self

BY_THEME = "theme"  # among a segment's sources
Spans = tuple[tuple[float, float], ...]  # each a start and an end


class ItemKind(StrEnum):
    EPISODE = "episode"
    MOVIE = "movie"


class SegmentType(StrEnum):
    """The table of segment types. A new type is a new row."""

    jellyfin_name: str
    in_films: bool  # every type is looked for in episodes
    has_theme: bool  # a series' shared music can show where it is

    def __new__(cls, name: str, jellyfin_name: str = "", in_films: bool = False, has_theme: bool = False) -> Self:
        row = str.__new__(cls, name)
        row._value_, row.jellyfin_name, row.in_films, row.has_theme = name, jellyfin_name, in_films, has_theme
        return row

    INTRO = "intro", "Intro", False, True
    CREDITS = "credits", "Outro", True, True
    RECAP = "recap", "Recap", False, False
    PREVIEW = "preview", "Preview", False, False

    @classmethod
    def of(cls, kind: ItemKind) -> frozenset["SegmentType"]:
        return frozenset(row for row in cls if row.in_films or kind is ItemKind.EPISODE)


class Status(StrEnum):
    """How the search for one type ended."""

    FOUND = "found"
    ABSENT = "absent"
    UNSURE = "unsure"
    OUT_OF_BYTES = "interrupted"  # the byte budget ended the search
    COVERED = "covered"  # not searched for, since another provider has marked it


class Outcome(StrEnum):
    """A whole scan in one word."""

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
    source: str  # the kinds of evidence behind it, such as "lettering+theme"
    confidence: float  # 0 to 1
    evidence: str  # one sentence for an admin

    @property
    def length(self) -> float:
        return self.end - self.start

    @property
    def sources(self) -> list[str]:
        return self.source.split("+")


@dataclass(frozen=True)
class TypeResult:
    """What the search for one type gave, and what it searched with."""

    type: SegmentType
    status: Status
    segments: tuple[Segment, ...] = ()
    note: str = ""  # for an admin: why there is no segment
    wants_theme: bool = False  # learning a theme from other episodes could improve this result
    detector_version: int = 0
    newest_theme: int = 0  # the id of the newest theme of this type that the search had
    theme_near: float | None = None  # where the wanted theme may be playing, if the search saw a sign of it
    theme: str = ""  # a lasting name for the theme that was heard; empty if none was
    taught: bool = False  # the theme that was heard is one that an admin taught
    byte_limit: int = 0  # the limit that ended the search; 0 if other reads had used part of it, or it was enough
    subtitles_tag: str = ""  # of the subtitle files that were listed when it was searched for
    provisional: tuple[Segment, ...] = ()  # these become the segments if the wanted theme is not learnt
    theirs: Spans = ()  # other providers' markers that the search was told of
    talk: Spans = ()  # inside those, and outside the file's segments
    met_damage: bool = False  # part of the file could not be decoded, as while it is still being written

    @property
    def by_theme(self) -> bool:
        return any(BY_THEME in segment.sources for segment in self.segments)


@dataclass(frozen=True)
class ScanResult:
    """What is known about some content, whichever server or id it has."""

    content_hash: str = ""  # empty if not even that could be read
    duration: float = 0.0
    types: tuple[TypeResult, ...] = ()  # those that were searched for
    unreadable: str = ""  # why the file is no usable video
    first_timestamp: float = 0.0  # our times count from it, but some players' clocks count from zero

    def of(self, kind: SegmentType) -> TypeResult | None:
        return next((result for result in self.types if result.type is kind), None)

    @property
    def segments(self) -> tuple[Segment, ...]:
        return tuple(sorted((part for result in self.types for part in result.segments), key=lambda part: part.start))

    @property
    def met_damage(self) -> bool:
        return bool(self.unreadable) or any(result.met_damage for result in self.types)

    @property
    def notes(self) -> tuple[tuple[SegmentType, str], ...]:
        if self.unreadable:
            return tuple((kind, self.unreadable) for kind in SegmentType)
        return tuple((result.type, result.note) for result in self.types if result.note)

    @property
    def outcome(self) -> Outcome:
        if self.unreadable:
            return Outcome.UNREADABLE
        if self.segments:
            return Outcome.FOUND
        open_ended = any(result.status in (Status.UNSURE, Status.OUT_OF_BYTES) for result in self.types)
        return Outcome.UNSURE if open_ended else Outcome.NOTHING_FOUND

    def updated_by(self, later: "ScanResult") -> "ScanResult":
        """Adds a later search of the same content. A type that it left unfinished and empty keeps its segments."""
        results = {result.type: result for result in self.types}
        for result in later.types:
            earlier = results.get(result.type)
            unfinished = later.unreadable or result.status in (Status.OUT_OF_BYTES, Status.COVERED)
            kept = earlier.segments if earlier and unfinished else ()
            results[result.type] = replace(result, segments=result.segments or kept)
        measured = later if later.duration else self
        return ScanResult(
            content_hash=later.content_hash or self.content_hash,
            duration=measured.duration,
            types=tuple(results.values()),
            unreadable=later.unreadable,
            first_timestamp=measured.first_timestamp,
        )


class Learning(StrEnum):
    """How one turn of learning a theme ended."""

    LEARNT = "found"
    NONE_SHARED = "absent"  # the season's episodes share no theme, so the season need not be searched again
    UNSETTLED = "unsure"  # this episode settled nothing, though another may
    GAVE_WAY = "interrupted"  # to stronger work, or to a shutdown
    OUT_OF_BYTES = "out_of_bytes"

    @property
    def unfinished(self) -> bool:
        return self in (Learning.GAVE_WAY, Learning.OUT_OF_BYTES)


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
class SubtitleFile:
    """A file of text beside a video."""

    path: str
    index: int  # the server's number for it, which changes as other files come and go

    @property
    def format(self) -> str:
        return self.path.rpartition(".")[2].lower()


@dataclass(frozen=True)
class MediaFile:
    """One version of an item."""

    key: FileKey
    version_id: str  # the id under which the server streams this version and keeps its markers
    path: str
    signature: Signature
    obstacle: str = ""  # why it cannot be read, such as being a disc folder
    link_path: str = ""  # the item's own path, where that is a symlink and `path` is its target
    is_stream: bool = False  # a .strm file, which only holds an address
    subtitle_files: tuple[SubtitleFile, ...] = field(default=(), compare=False)  # best first; listed, and never stored

    @property
    def subtitles_tag(self) -> str:
        """Differs once a subtitle file is added. Empty if the file has none, or comes from the store."""
        names = ascii([one.path.removeprefix(self.paths[0].rpartition(".")[0]) for one in self.subtitle_files])
        return f"{zlib.crc32(names.encode()):08x}" if self.subtitle_files else ""

    @property
    def paths(self) -> tuple[str, ...]:
        """Rules, budgets and library membership hold for each of these. The item's own comes first."""
        return (self.link_path, self.path) if self.link_path else (self.path,)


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
    change_tag: str = ""  # differs once the server saves the item or one of its versions; empty if unknown
    # When the server was asked, by `time.monotonic`. It only puts two listings in order.
    listed_at: float = field(default_factory=time.monotonic, compare=False)

    @property
    def title(self) -> str:
        if self.season is None or self.episode is None:
            return " - ".join(filter(None, (self.series_name, self.name)))
        return f"{self.series_name} S{self.season:02}E{self.episode:02} - {self.name}"

    def file(self, source_id: str) -> MediaFile | None:
        return next((file for file in self.files if file.key.source_id == source_id), None)


@dataclass(frozen=True, slots=True)
class Title:
    """A film, a series, a season or an episode, without its files."""

    id: str
    kind: str = ""  # the server's word for it
    added_at: float = 0.0
    rating: float = 0.0  # out of 10; 0 if it has none
    path: str = ""
    series_id: str = ""  # this and `season` are set only for a season
    season: int | None = None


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
    queue: tuple[str, ...] = ()  # the ids that the player will go on to; empty if it does not say


@dataclass(frozen=True)
class Library:
    id: str
    name: str
    folders: tuple[str, ...]
    disabled_providers: tuple[str, ...] = ()  # the marker plugins that are turned off for it


class Reason(StrEnum):
    """Why a file is wanted, strongest first."""

    ADMIN = "admin"
    NEXT_EPISODE = "next_episode"
    PLAY_QUEUE = "play_queue"
    PLAYING = "playing"
    SEASON = "season"
    NEXT_UP = "next_up"
    RESUME = "resume"
    NEW_EPISODE = "new_episode"
    HISTORY = "history"
    COLLECTION = "collection"
    LOOKAHEAD = "lookahead"
    MOVED = "moved"
    FAVOURITE = "favourite"
    ARRIVAL = "arrival"
    BACKFILL = "backfill"

    @property
    def by_admin(self) -> bool:
        return self in (Reason.ADMIN, Reason.SEASON)

    @property
    def urgent(self) -> bool:
        """Whether someone is waiting for the scan."""
        return self in (Reason.ADMIN, Reason.NEXT_EPISODE, Reason.PLAY_QUEUE)

    @property
    def speculative(self) -> bool:
        """Whether the scan can wait for a moment that suits the disks."""
        return not (self.by_admin or self.urgent or self is Reason.PLAYING)


@dataclass(frozen=True)
class Candidate:
    item: Item
    file: MediaFile
    priority: int
    reason: Reason
    user_count: int = 0
    last_viewed: float = 0.0
    afresh: bool = False  # an admin wants it read again, whatever is known
    learning: bool = False  # all that it needs is for its series' theme to be learnt

    @property
    def key(self) -> FileKey:
        return self.file.key


class Method(StrEnum):
    FULL = "full"
    PARTIAL = "partial"  # a later pass for some types, which keeps the other types' results
    RECOGNISED = "recognised"  # the content hash matched an earlier scan or an import


@dataclass(frozen=True)
class Scan:
    key: FileKey
    signature: Signature
    result: ScanResult
    method: Method
    reason: Reason
    finished_at: float
    seconds: float
    bytes_read: int
    requests: int
    id: int = 0  # set once stored


@dataclass(frozen=True)
class Marker:
    """A segment as a server holds it."""

    type: SegmentType | None  # None for the types that only other providers write, such as adverts
    start: float
    end: float | None  # Emby's credits have none
    id: str = ""
    stamped: bool = False  # it carries the proof that we wrote it: see servers/stamps.py
    holder: str = ""  # the plugin whose own store has it; empty if none says so
    hidden: bool = False  # the plugin has it, but players do not get it
    needs_stamp: bool = False  # an early release wrote it, and it counts as stamped until it is written again

    @classmethod
    def of(cls, segment: Segment) -> Self:
        return cls(segment.type, segment.start, segment.end, stamped=True)


TOLERANCE = 0.002  # some plugins pass a marker's times through floating-point seconds or whole milliseconds


@dataclass(frozen=True)
class Record:
    """A file that the store knows, as the server last listed it."""

    item: Item
    file: MediaFile
    scan: Scan | None  # None before the first scan and after the content changed
    content_hash: str  # empty while the content is unknown
    gone_at: float | None
    retired: bool
    replaced: bool  # it has had other content
    series: int  # our own id for its series; 0 for a film
    versions: tuple[MediaFile, ...] = ()  # all of the item's files, if it has several

    @property
    def listing(self) -> Item:
        """The item with all its versions. `item` has only this one."""
        return replace(self.item, files=self.versions or self.item.files)
