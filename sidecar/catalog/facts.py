"""All that a file's state is worked out from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from sidecar.catalog.matching import spans_of
from sidecar.catalog.reach import Ability, Reach
from sidecar.config.settings import PublishSettings
from sidecar.detect.season import ThemeSearch
from sidecar.model import Item, Library, Marker, MediaFile, ScanResult, SegmentType, Spans
from sidecar.store.complaints import Complaint
from sidecar.store.decisions import Decided, Decision, Question
from sidecar.store.seen import Seen
from sidecar.store.themes import Ruling


@dataclass(frozen=True)
class SeriesFacts:
    newest_themes: Mapping[SegmentType, int] = field(default_factory=dict)
    rulings: Sequence[Ruling] = ()  # of all its seasons, oldest first
    searches: Sequence[ThemeSearch] = ()  # in the file's season
    last_scan_now: int = 0  # the id of the file's latest scan by Scan now, which overrules earlier rulings


@dataclass(frozen=True)
class Facts:
    item: Item
    file: MediaFile
    settings: PublishSettings
    off: Mapping[SegmentType, str]  # the types that are turned off, and where
    byte_limit: int  # the most that one search of this file may read
    defers_to_others: bool  # a type that another provider has marked is not searched for
    reach: Reach
    edl_path: str  # where its EDL file belongs; empty if it gets none
    scan: ScanResult | None = None
    imported: ScanResult | None = None
    series: SeriesFacts = field(default_factory=SeriesFacts)
    decided: Decided = field(default_factory=Decided)
    earlier: Decided = field(default_factory=Decided)  # about the content that it had before an upgrade
    seen: Seen = field(default_factory=Seen)
    complaints: Sequence[Complaint] = ()  # about this content, also those that are void or dismissed
    gone: bool = False  # the server no longer lists the file, or is no longer in the settings
    was_replaced: bool = False  # it has had other content, which a served marker of ours may be about
    is_stream: bool = False  # it has no bytes to scan
    retry_due: bool = False  # the wait after an unreadable scan is over
    new_opening: bool = False  # its intro is to play once
    withdrawing: bool = False  # nothing of ours is wanted

    @property
    def edits(self) -> dict[SegmentType, Decision]:
        return self.decided.edits

    @cached_property
    def to_review(self) -> dict[SegmentType, Decision]:
        """Edits of the earlier content that may not fit this content, and that no admin has answered."""
        return {
            kind: edit for kind, edit in self.earlier.edits.items() if not self.decided.answer(kind, Question.TIMES)
        }

    @cached_property
    def replaced(self) -> dict[SegmentType, Spans]:
        """Ours over theirs, with their removed times. The choice follows an upgrade, but those times do not."""
        inherited = (kind for kind in self.earlier.replaced if not self.decided.answer(kind, Question.OWNER))
        return dict.fromkeys(inherited, ()) | self.decided.replaced

    @cached_property
    def copies(self) -> dict[SegmentType, Spans]:
        """They stand in place of detection, unless a decision says otherwise."""
        overruled = {*self.edits, *self.replaced, *self.off, *self.decided.set_aside}
        return {kind: spans for kind, spans in self.decided.copies.items() if kind not in overruled}

    @cached_property
    def theirs(self) -> list[Marker]:
        """What other providers give players, as far as that has been read."""
        return [marker for marker in self.seen.markers or () if not (marker.stamped or marker.hidden)]

    def their_spans(self, kind: SegmentType) -> Spans:
        """Other providers' answer. A marker that was copied or replaced is still that."""
        served = spans_of(self.theirs, kind, self.file.signature.runtime)
        return served or self.decided.copies.get(kind) or self.replaced.get(kind, ())

    @cached_property
    def library(self) -> Library | None:
        return self.reach.library_of(self.file)

    @cached_property
    def route(self) -> Ability | None:
        """The plugin through which it is written."""
        return next(iter(self.reach.working_in(self.library)), None)
