"""The JSON API's replies. Times are seconds; dates are seconds since 1970, UTC."""

from dataclasses import dataclass
from typing import Self

from sidecar.admin.words import version_name
from sidecar.catalog.state import ConcernKind, Known, State
from sidecar.model import (
    Candidate,
    Item,
    ItemKind,
    Marker,
    MediaFile,
    Method,
    Outcome,
    Reason,
    Scan,
    Segment,
    SegmentType,
    Status,
)
from sidecar.store.adoptions import AdoptionProgress
from sidecar.store.decisions import Choice


@dataclass(frozen=True)
class Named:
    server: str
    item_id: str
    source_id: str
    title: str
    version: str  # tells it from the item's other versions; empty if there are none


def naming(item: Item, file: MediaFile) -> tuple[str, str, str, str, str]:
    return item.server, item.id, file.key.source_id, item.title, version_name(item, file)


@dataclass(frozen=True)
class Entry(Named):
    priority: int
    reason: Reason
    user_count: int
    last_viewed: float
    learning: bool  # the work is to learn its series' theme

    @classmethod
    def of(cls, entry: Candidate) -> Self:
        named = naming(entry.item, entry.file)
        return cls(*named, entry.priority, entry.reason, entry.user_count, entry.last_viewed, entry.learning)


@dataclass(frozen=True)
class ScanReport(Named):
    id: int
    outcome: Outcome
    segments: list[Segment]
    notes: dict[SegmentType, str]
    reason: Reason
    method: Method
    finished_at: float
    seconds: float
    bytes_read: int
    requests: int
    size: int
    left_to_others: list[SegmentType]  # not searched for, since another provider had marked them

    @classmethod
    def of(cls, scan: Scan, item: Item, file: MediaFile) -> Self:
        return cls(
            *naming(item, file),
            id=scan.id,
            outcome=scan.result.outcome,
            segments=list(scan.result.segments),
            notes=dict(scan.result.notes),
            reason=scan.reason,
            method=scan.method,
            finished_at=scan.finished_at,
            seconds=scan.seconds,
            bytes_read=scan.bytes_read,
            requests=scan.requests,
            size=scan.signature.size,
            left_to_others=[part.type for part in scan.result.types if part.status is Status.COVERED],
        )


@dataclass(frozen=True)
class Scans:
    scans: list[ScanReport]


@dataclass(frozen=True)
class Requested:
    requested: list[Entry]
    scan: ScanReport | None = None  # if the caller waited


@dataclass(frozen=True)
class Concern:
    """Why a file needs attention."""

    type: SegmentType | None  # None if it is about the whole file
    why: str
    kind: ConcernKind
    place: float | None  # for a complaint, where the viewer went back to


@dataclass(frozen=True)
class Span:
    start: float
    end: float | None  # Emby's credits have none


@dataclass(frozen=True)
class ServedMarker:
    type: SegmentType | None  # None for a type that we do not have, such as an advert
    start: float
    end: float | None  # Emby's credits have none
    ours: bool

    @classmethod
    def of(cls, marker: Marker) -> Self:
        return cls(marker.type, marker.start, marker.end, marker.stamped)


@dataclass(frozen=True)
class Disagreement:
    """Another provider's marker differs from what we detected."""

    type: SegmentType
    ours: list[Span]  # empty if we searched and found none
    theirs: list[Span]
    story_seconds: float  # that theirs skips and we take for story
    advice: str  # set if no plugin lets us replace theirs
    talk_at: float | None  # set if theirs covers a spoken scene


@dataclass(frozen=True)
class File(Named):
    """One version of an episode or a film."""

    kind: ItemKind
    name: str
    series_id: str
    series_name: str
    season: int | None
    episode: int | None
    path: str
    size: int
    runtime: float
    state: State
    ready: bool  # a player that starts now gets every marker that it will get
    why: str
    scan_pending: bool
    segments: list[Segment]
    publish_pending: bool
    left_to_others: list[SegmentType]  # the types that another provider has marked
    attention: list[Concern]
    disagreements: list[Disagreement]  # that no admin has settled

    @property
    def is_changing(self) -> bool:
        return self.scan_pending or self.publish_pending

    @property
    def own_segments(self) -> list[Segment]:
        return [one for one in self.segments if one.type not in self.left_to_others]

    @property
    def doubted(self) -> list[SegmentType | None]:
        """A file that lacks one type must not look settled because of the other."""
        return [one.type for one in self.attention if one.kind is ConcernKind.DOUBT and self.ready]

    @property
    def complaints(self) -> list[Concern]:
        return [one for one in self.attention if one.kind is ConcernKind.COMPLAINT]

    @property
    def remark(self) -> str:
        """For its row in a list, where the usual states need no sentence."""
        usual = self.state in (State.PUBLISHED, State.NOT_SCANNED) and not self.left_to_others
        return " ".join(one.why for one in self.attention) or ("" if usual else self.why)


@dataclass(frozen=True)
class Changed(File):
    """A file after an admin's change, which is stored whether or not players have it yet."""

    delivered: bool
    message: str


@dataclass(frozen=True)
class Series:
    server: str
    id: str
    name: str
    marked: int = 0  # episodes in which players were last seen to get a marker, from any provider
    episodes: int | None = None  # None if the server was not asked

    @classmethod
    def of(cls, episode: Item) -> Self:
        return cls(episode.server, episode.series_id, episode.series_name)


@dataclass(frozen=True)
class SeriesType:
    type: SegmentType
    off: bool
    themes: int
    replaced: int  # files in which another provider's marker was removed
    removal_advice: str  # set if no plugin can remove one


@dataclass(frozen=True)
class SeriesTypes:
    types: list[SeriesType]


@dataclass(frozen=True)
class Listing:
    series: list[Series]
    files: list[File]
    next_offset: int | None
    warning: str  # set when a server could not be asked
    truncated: bool = False  # a search has more matches than these
    offset: int = 0


@dataclass(frozen=True)
class Episode:
    file: File
    oddity: str  # how it differs from the rest of its season
    markers: list[ServedMarker] | None  # what players get now; None if the server was not asked


@dataclass(frozen=True)
class OtherProviders:
    """Counts of a season's files, for one type."""

    type: SegmentType
    marked: int  # players get another provider's marker
    replaceable: int  # of those, we have one to put in its place, and the plugin allows it
    replaced: int  # theirs can be put back
    advice: str  # why some cannot be replaced


@dataclass(frozen=True)
class Taught:
    """How a theme that an admin taught has fared in the season's other episodes."""

    type: SegmentType
    found: int
    searched: int
    waiting: int


@dataclass(frozen=True)
class Distrusted:
    """A type that is not auto-skipped in a season, since viewers went back into it in several episodes."""

    type: SegmentType
    episodes: int


@dataclass(frozen=True)
class Season:
    series: Series
    season: int
    seasons: list[int]
    episodes: list[Episode]
    warning: str
    types: list[SeriesType]
    other_providers: list[OtherProviders]
    distrusted: list[Distrusted]
    taught: list[Taught]
    episode_count: int  # this and the other counts are of the whole season, whichever episodes are listed
    file_count: int
    ready_count: int
    unread_count: int  # episodes that are neither listed nor stored, which another provider may have marked
    requested: int  # episodes of all seasons in an admin's scans that are still going on
    still_to_scan: int  # of those

    @property
    def is_changing(self) -> bool:
        waiting = self.still_to_scan or any(one.waiting for one in self.taught)
        return bool(waiting) or any(one.file.is_changing for one in self.episodes)

    def has_theirs(self, kind: SegmentType) -> bool:
        return any(one.marked for one in self.other_providers if one.type is kind)


@dataclass(frozen=True)
class TypeReport:
    """All that is known of one type of segment in a file."""

    type: SegmentType
    known: Known
    why: str
    detected: list[Segment]
    edit: Choice | None
    to_review: list[Span] | None  # an edit of the file's earlier content; empty for a deletion
    ours: list[Span]  # planned, or else served from before a restore or an import
    served: list[ServedMarker]  # as last read
    searched: bool  # false if the type does not fit a film, or is turned off for the series
    edited: list[Span]  # as typed or pinned
    can_undo: bool
    can_replace: bool
    can_save_over: bool  # saving times can replace another provider's marker in the same step
    replaced: list[Span]  # another provider's times, which can be put back
    adopted: list[Span]
    times: list[Span]  # to begin an edit from, before any delay
    present: bool  # the file shows some sign of the type
    has_ours: bool  # to put in place of another provider's
    advice: str  # set if players get another provider's marker, and no plugin lets us replace it
    can_pin: bool
    can_teach: bool
    can_delete: bool
    can_deny: bool  # saying that it has none would settle a doubt
    can_set_aside: bool  # what was detected can take the place of a copy


@dataclass(frozen=True)
class ItemReport:
    file: File
    types: list[TypeReport]
    other_versions: list[File]
    scans: list[ScanReport]
    warning: str
    markers: list[ServedMarker] | None  # what players get now; None if the server could not be asked
    withheld_for_versions: bool
    published_anyway: bool
    taught: list[Taught]

    @property
    def is_changing(self) -> bool:
        return self.file.is_changing or bool(self.warning) or any(one.waiting for one in self.taught)


@dataclass(frozen=True)
class AdoptionReport(AdoptionProgress):
    server: str = ""
    waiting: str = ""  # why the server cannot be asked now


@dataclass(frozen=True)
class Adoptions:
    adoptions: list[AdoptionReport]  # of the servers on which copying has begun


@dataclass(frozen=True)
class VersionSegments:
    source_id: str
    runtime: float
    segments: list[Segment]


@dataclass(frozen=True)
class ItemSegments:
    versions: list[VersionSegments]


@dataclass(frozen=True)
class Frame:
    at: float
    jpeg: str  # base64


@dataclass(frozen=True)
class Frames:
    around: float
    frames: list[Frame]
