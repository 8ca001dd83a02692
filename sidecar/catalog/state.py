"""A file's state: one pure function of its facts. Every page, list, figure and queue reads it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum

from sidecar.catalog.delivery import NO_CAUSE, Cause, Delivery, Obstacle, deliveries, outstanding
from sidecar.catalog.edl import LISTED_TYPES, wanted_list
from sidecar.catalog.facts import Facts
from sidecar.catalog.needs import Need, need_of, standing_result
from sidecar.catalog.neighbours import beside
from sidecar.catalog.opinions import SecondOpinion, second_opinions
from sidecar.catalog.plan import Plan, plan_segments
from sidecar.model import Learning, Marker, Outcome, ScanResult, Segment, SegmentType, Status
from sidecar.store.complaints import Complaint
from sidecar.store.decisions import Choice, Decision, Question, decision

# Most episodes have these. Nobody is asked to look for a recap or a preview.
EXPECTED_TYPES = (SegmentType.INTRO, SegmentType.CREDITS)

MARKED = "marked"  # in the stored state of a file whose players get a marker, from any provider


class Known(StrEnum):
    """What is known about one type."""

    WANTED = "wanted"
    WAITING_FOR_THEME = "waiting_for_theme"
    FOUND = "found"
    ABSENT = "absent"
    UNSURE = "unsure"
    UNREADABLE = "unreadable"
    EDITED = "edited"
    DELETED = "deleted"  # an admin removed a segment that was detected
    DENIED = "denied"  # an admin said that there is none, and none was detected
    OFF = "off"
    THEIRS = "another_provider"
    ADOPTED = "adopted"


class State(StrEnum):
    """Where a file stands, in a word."""

    PUBLISHED = "published"
    PARTLY_PUBLISHED = "partly_published"
    UNPUBLISHED = "unpublished"
    COVERED = "covered"  # players get another provider's markers, and none of ours
    TO_REVIEW = "held"
    DELETED = "deleted"
    NOTHING_FOUND = "nothing_found"
    UNSURE = "unsure"
    UNREADABLE = "unreadable"
    SCANNING = "scanning"
    QUEUED = "queued"
    WAITING = "waiting"
    PASSED_OVER = "passed_over"
    NOT_SCANNED = "not_scanned"
    GONE = "gone"

    @property
    def is_coming(self) -> bool:
        return self in (State.SCANNING, State.QUEUED, State.WAITING)


class Readiness(StrEnum):
    """Whether a player that starts now gets every marker that it will get, and if not, why."""

    READY = "ready"
    NOTHING_TO_SKIP = "nothing_to_skip"
    NOT_SCANNED = "not_scanned"
    REPLACED = "replaced"  # what was scanned is not what plays
    PENDING = "pending"  # a type is still to be searched for, waits for its series' theme, or awaits review
    UNSURE = "unsure"  # it has no marker, and may have something to skip
    UNREADABLE = "unreadable"
    UNPUBLISHED = "unpublished"  # no plugin, a dry run, a failed write, or a marker withheld or wiped
    UNKNOWN = "unknown"  # the playback had begun before start-up

    @property
    def ready(self) -> bool:
        return self in (Readiness.READY, Readiness.NOTHING_TO_SKIP)


class Filter(StrEnum):
    """The lists of files. Each has an index on the stored state."""

    ATTENTION = "attention"
    UNSURE = "unsure"
    UNREADABLE = "unreadable"
    UNPUBLISHED = "unpublished"
    TO_REVIEW = "held"
    DISAGREEMENTS = "disagreements"


class Tally(StrEnum):
    """What a season's page counts of each type. The stored state has these, so that no count reads every file."""

    THEIRS = "theirs"  # players get another provider's marker
    REPLACEABLE = "replaceable"  # we have one to put in its place, and a plugin allows it
    IRREPLACEABLE = "irreplaceable"  # we have one, but no plugin allows it
    REPLACED = "replaced"
    EDITED = "edited"
    SEARCHED = "searched"  # it is neither edited nor due to be searched for
    TAUGHT = "taught"  # that search heard a theme that an admin taught

    def of(self, kind: SegmentType) -> str:
        return f"{self}:{kind}"


class ConcernKind(StrEnum):
    """Why a file needs attention. An admin can end each."""

    TO_REVIEW = "held"
    FAILED = "failed"
    WITHHELD = "withheld"
    UNREADABLE = "unreadable"
    DOUBT = "doubt"
    COMPLAINT = "complaint"  # a viewer skipped a marker, and went back into it
    SPOKEN = "spoken"  # another provider's marker covers a spoken scene


@dataclass(frozen=True)
class FileConcern:
    kind: ConcernKind
    type: SegmentType | None = None
    detail: str = ""
    complaint: Complaint | None = None


@dataclass(frozen=True)
class TypeState:
    known: Known
    pending: bool  # work that is still due may give it its first segment
    planned: bool  # we have a marker of our own finding or an admin's, whether or not players get it
    delivery: Delivery


@dataclass(frozen=True)
class FileState:
    facts: Facts
    result: ScanResult  # as it stands now
    need: Need
    plan: Plan
    types: Mapping[SegmentType, TypeState]
    edl_text: str  # that is wanted
    concerns: tuple[FileConcern, ...]
    opinions: tuple[SecondOpinion, ...]

    @property
    def pending(self) -> list[SegmentType]:
        return [kind for kind, state in self.types.items() if state.pending]

    @property
    def deliveries(self) -> list[Delivery]:
        return [state.delivery for state in self.types.values()]

    @property
    def ours(self) -> list[SegmentType]:
        """The types for which players get a marker of ours."""
        in_edl = {one.type for one in self.plan.segments if one.type in LISTED_TYPES and self.facts.seen.edl_path}
        return [kind for kind, state in self.types.items() if state.delivery.ours or kind in in_edl]

    @property
    def theirs(self) -> list[SegmentType]:
        return [kind for kind, state in self.types.items() if state.delivery.theirs or state.known is Known.THEIRS]

    @property
    def served(self) -> list[Marker]:
        """What the server gave players when it was last read, by start."""
        return sorted((one for one in self.facts.seen.markers or () if not one.hidden), key=lambda one: one.start)

    @property
    def skippable(self) -> list[Segment]:
        """For auto-skip, which needs no plugin: other providers' markers, and ours wherever they fit beside those.

        A marker is passed over if it is overruled, covers a spoken scene, or has no end, since a scene may follow.
        """
        planned = {segment.type for segment in self.plan.segments}
        markers = [
            Segment(kind, marker.start, marker.end, "server", 1.0, "")
            for kind, state in self.types.items()
            if state.known not in (Known.EDITED, Known.DENIED, Known.OFF) and kind not in self.facts.replaced
            for marker in (*state.delivery.theirs, *(() if kind in planned else state.delivery.wanted))
            if marker.end and kind not in self.spoken
        ]
        taken = {one.type for one in markers} | (self.spoken.keys() & self.facts.copies.keys())
        ours = (one for one in self.plan.segments if one.type not in taken)
        return [
            *markers,
            *filter(None, (one if one.type in self.facts.edits else beside(one, markers) for one in ours)),
        ]

    @property
    def edl_differs(self) -> bool:
        facts, seen = self.facts, self.facts.seen
        differs = seen.edl_text != self.edl_text or seen.edl_path not in ("", facts.edl_path)
        return not facts.settings.dry_run and (differs or bool(seen.edl_recheck and (facts.edl_path or seen.edl_path)))

    @property
    def to_write(self) -> bool:
        return not self.facts.settings.dry_run and any(one.add or one.remove for one in self.deliveries)

    @property
    def to_verify(self) -> bool:
        """Whether the file must be compared with its scan. That reads the file, so it waits for a wanted marker."""
        return self.facts.seen.unverified and bool(self.edl_text or any(one.wanted for one in self.deliveries))

    @property
    def due(self) -> bool:
        """Whether the loop that publishes has anything to do."""
        seen, hidden = self.facts.seen, any(one.obstacle is Obstacle.HIDDEN for one in self.deliveries)
        return self.to_write or self.edl_differs or hidden or seen.recheck or self.to_verify

    @property
    def unserved(self) -> Cause:
        """Why players do not get what is wanted."""
        seen = self.facts.seen
        edl_lacks = self.edl_differs and (seen.edl_text != self.edl_text or seen.failure)
        unreadable = seen.failure and self.ours  # what was last read may no longer be served
        causes = (one.unserved for one in self.deliveries if one.unserved[0])
        return next(causes, outstanding(self.facts) if edl_lacks or unreadable else NO_CAUSE)

    @property
    def lacking(self) -> bool:
        """Whether players lack something that they could have had."""
        harmless = (None, Obstacle.THEIRS, Obstacle.NOT_CARRIED)
        return bool(self.plan.notes or self.unserved[0]) or any(one.obstacle not in harmless for one in self.deliveries)

    @property
    def complaints(self) -> list[Complaint]:
        """Those that stand."""
        return [concern.complaint for concern in self.concerns if concern.complaint]

    @property
    def disagreements(self) -> list[SecondOpinion]:
        return [opinion for opinion in self.opinions if opinion.is_open]

    @property
    def spoken(self) -> dict[SegmentType, SecondOpinion]:
        """Where another provider's marker, or our copy of one, covers a spoken scene."""
        return {opinion.type: opinion for opinion in self.disagreements if opinion.talk}

    @property
    def to_set_aside(self) -> list[Decision]:
        """A copy is ours to answer for once its provider's own marker has gone, unless an admin has chosen it."""
        facts, rows = self.facts, []
        for kind in () if facts.settings.dry_run or facts.withdrawing else self.spoken.keys() & facts.copies.keys():
            owner = facts.decided.answer(kind, Question.OWNER)
            if not self.types[kind].delivery.theirs and (not owner or owner.choice is Choice.ASIDE):
                rows.append(decision(kind, Choice.ASIDE, facts.copies[kind]))
        return rows

    def word(self, prospect: State = State.NOT_SCANNED) -> State:
        """`prospect` is the file's place in the queue, or why it has none. It shows only while a type is pending."""
        known = {state.known for state in self.types.values()}
        if self.facts.gone:
            return State.GONE
        if self.facts.to_review:
            return State.TO_REVIEW
        if self.unserved[0] in (Obstacle.WAITING, Obstacle.FAILED) or (self.lacking and not self.ours):
            return State.UNPUBLISHED
        if self.pending and (prospect.is_coming or not (self.ours or self.facts.scan)):
            return prospect
        if self.ours:
            return State.PARTLY_PUBLISHED if self.lacking or self.pending else State.PUBLISHED
        if self.pending:
            return State.UNSURE if Known.WAITING_FOR_THEME in known else prospect
        if Known.UNREADABLE in known and not self.facts.edits:
            return State.UNREADABLE
        if self.theirs:
            return State.COVERED
        if any(self.types[kind].known is Known.UNSURE for kind in EXPECTED_TYPES):
            return State.UNSURE
        if Known.DELETED in known:
            return State.DELETED
        return State.NOTHING_FOUND if self.facts.scan or self.facts.edits or not self.need else prospect

    @property
    def readiness(self) -> Readiness:
        word = self.word()
        withheld = any(one.obstacle in (Obstacle.CONTESTED, Obstacle.OTHER_VERSION) for one in self.deliveries)
        # A marker that the server cannot carry, or that could skip story, is not one that a player will get.
        if (self.ours or self.theirs) and not (self.pending or self.unserved[0] or withheld):
            return Readiness.PENDING if word in (State.TO_REVIEW, State.GONE) else Readiness.READY
        if word in (State.NOTHING_FOUND, State.DELETED):
            return Readiness.NOTHING_TO_SKIP
        if not self.facts.scan and (self.pending or not self.facts.edits):
            return Readiness.REPLACED if self.facts.was_replaced else Readiness.NOT_SCANNED
        if self.lacking:
            return Readiness.UNPUBLISHED
        if word is State.UNREADABLE:
            return Readiness.UNREADABLE
        return Readiness.UNSURE if word is State.UNSURE and not self.pending else Readiness.PENDING

    @property
    def tallies(self) -> list[str]:
        tags: list[str] = [Readiness.READY] if self.readiness.ready else []
        tags += [MARKED] if self.ours or self.theirs else []
        for kind, state in self.types.items():
            theirs, part = kind in self.theirs, self.result.of(kind)
            searched = kind not in self.facts.edits and kind not in self.need.scan
            holds = {
                Tally.THEIRS: theirs,
                Tally.REPLACEABLE if state.delivery.can_replace else Tally.IRREPLACEABLE: theirs and state.planned,
                Tally.REPLACED: kind in self.facts.replaced,
                Tally.EDITED: kind in self.facts.edits,
                Tally.SEARCHED: searched,
                Tally.TAUGHT: searched and part and part.taught,
            }
            tags += [tally.of(kind) for tally, on in holds.items() if on]
        return tags

    @property
    def stored(self) -> tuple[str, str, str, str]:
        """For the indexed columns: the word with a tag for each list, why it is unserved, and its sample group."""
        if self.facts.gone:
            return State.GONE, "", "", ""
        kinds = {concern.kind for concern in self.concerns}
        tags = {
            "due": self.due,
            Filter.ATTENTION: kinds,
            Filter.UNSURE: any(self.types[kind].known is Known.UNSURE for kind in _doubts(self)),
            Filter.UNREADABLE: ConcernKind.UNREADABLE in kinds,
            Filter.UNPUBLISHED: self.lacking,
            Filter.TO_REVIEW: self.facts.to_review,
            Filter.DISAGREEMENTS: self.disagreements,
            "story": any(opinion.story_seconds for opinion in self.disagreements),
            "compared": self.opinions,
            "differs": any(opinion.differs for opinion in self.opinions),
            "copying": self.facts.copies.keys() & self.theirs,
        }
        holders = [marker.holder or "ours" for one in self.deliveries for marker in one.ours]
        holders = ["theirs"] if any(one.obstacle is Obstacle.THEIRS for one in self.deliveries) else holders
        sample = f"{self.facts.library.id if self.facts.library else ''}/{holders[0]}" if holders else ""
        obstacle, cause = self.unserved
        words = [self.word(), *(tag for tag, on in tags.items() if on), *self.tallies]
        return "+".join(words), obstacle or "", cause, sample


def file_state(facts: Facts) -> FileState:
    result = standing_result(facts)
    need, opinions = need_of(facts, result), tuple(second_opinions(facts, result))
    plan = Plan() if facts.withdrawing else plan_segments(facts, result)
    edl_text, no_edl = wanted_list(facts, plan.segments)
    plan.notes += filter(None, [no_edl])
    answered = {*facts.off, *(row.type for row in facts.decided.rows if row.question is not Question.OWNER)}
    searched = facts.was_replaced or facts.withdrawing
    undecided = [kind for kind in SegmentType if not (searched or kind in answered or result.of(kind))]
    types = {
        kind: _type_state(kind, facts, result, need, plan, delivery)
        for kind, delivery in deliveries(facts, plan, undecided).items()
    }
    state = FileState(facts, result, need, plan, types, edl_text, (), opinions)
    return state if facts.gone else replace(state, concerns=tuple(_concerns(state)))


def _type_state(
    kind: SegmentType, facts: Facts, result: ScanResult, need: Need, plan: Plan, delivery: Delivery
) -> TypeState:
    part, known = result.of(kind), _known(kind, facts, result, need)
    # An older detector's answer stands until demand replaces it, also for the types that it did not look for.
    outdated = need.outdated and not (part and part.status is Status.OUT_OF_BYTES)
    planned = bool(part and part.segments) if kind in facts.copies else any(one.type is kind for one in plan.segments)
    # Nobody waits for a recap or a preview where another provider has marked all that most files have.
    covered = SegmentType.of(facts.item.kind).intersection(EXPECTED_TYPES) <= {one.type for one in facts.theirs}
    settled = delivery.theirs or covered or facts.is_stream or outdated
    return TypeState(known, known in (Known.WANTED, Known.WAITING_FOR_THEME) and not settled, planned, delivery)


def _known(kind: SegmentType, facts: Facts, result: ScanResult, need: Need) -> Known:
    part = result.of(kind)
    if edit := facts.edits.get(kind):
        return Known.EDITED if edit.spans else Known.DELETED if part and part.segments else Known.DENIED
    if kind in facts.off or kind not in SegmentType.of(facts.item.kind):
        return Known.OFF
    if kind in facts.copies:
        return Known.ADOPTED
    if part and part.segments:
        return Known.FOUND
    if result.unreadable:
        return Known.UNREADABLE
    if not part or part.status is Status.OUT_OF_BYTES or (kind in need.scan and not need.outdated):
        return Known.WANTED
    if part.wants_theme and not need.outdated:
        return Known.WAITING_FOR_THEME
    return {Status.COVERED: Known.THEIRS, Status.UNSURE: Known.UNSURE}.get(part.status, Known.ABSENT)


def _concerns(state: FileState) -> Iterator[FileConcern]:
    facts, result, (obstacle, failure) = state.facts, state.result, state.unserved
    yield from (FileConcern(ConcernKind.TO_REVIEW, kind) for kind in facts.to_review)
    endable = (Obstacle.CONTESTED, Obstacle.OTHER_VERSION, Obstacle.UNDELETABLE)
    if obstacle is Obstacle.FAILED:
        yield FileConcern(ConcernKind.FAILED, detail=failure)
    elif causes := [*state.plan.notes, *(one.why for one in state.deliveries if one.obstacle in endable)]:
        yield FileConcern(ConcernKind.WITHHELD, detail=" ".join(dict.fromkeys(causes)))
    if result.unreadable and not facts.edits:
        yield FileConcern(ConcernKind.UNREADABLE, detail=result.unreadable)
    yield from (FileConcern(ConcernKind.DOUBT, kind) for kind in _doubts(state) if not _is_alone(facts, kind))
    yield from (FileConcern(ConcernKind.SPOKEN, kind) for kind in state.spoken)
    # The plan counts too, since auto-skip and EDL files need no marker on the server.
    offered = [*state.served, *map(Marker.of, state.plan.segments)]
    for complaint in facts.complaints:
        if not complaint.dismissed and any(map(complaint.is_about, offered)):
            yield FileConcern(ConcernKind.COMPLAINT, complaint.type, complaint=complaint)


def _doubts(state: FileState) -> Iterator[SegmentType]:
    for kind in EXPECTED_TYPES:
        known = state.types[kind].known
        # Many episodes have no intro, but one that has another segment nearly always has credits.
        missed = kind is SegmentType.CREDITS and known is Known.ABSENT and state.result.outcome is Outcome.FOUND
        if (known is Known.UNSURE or missed) and not (kind in state.theirs or kind in state.facts.to_review):
            yield kind


def _is_alone(facts: Facts, kind: SegmentType) -> bool:
    """Whether the type needs a theme, and no other episode was there to learn one from. Such a search reads nothing."""
    if not (facts.scan and (part := facts.scan.of(kind)) and part.wants_theme):
        return False
    own = [one for one in facts.series.searches if (one.content_hash, one.type) == (facts.scan.content_hash, kind)]
    return not facts.item.series_id or any(one.status is Learning.UNSETTLED and not one.bytes_read for one in own[-1:])
