"""Pure decisions: what a file's segments are once the admin has had their say."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sidecar.catalog.clocks import clock_gap, late_start, safe_on_both
from sidecar.catalog.facts import Facts
from sidecar.catalog.neighbours import SHORTEST, beside
from sidecar.model import TOLERANCE, EditAction, Item, Marker, MediaFile, ScanResult, Segment, SegmentType

AT_THE_END = 0.5  # a segment that ends this close to the end of the file has nothing after it
SAME_CUT = 1.0  # versions whose runtimes differ by more are different cuts
# Servers and decoders disagree a little on length. Beyond both of these, one of them has the timeline wrong.
LENGTH_DOUBT_SECONDS, LENGTH_DOUBT_SHARE = 5.0, 0.02
# Where one episode of a file ends is not known. A segment beyond both of these may run on into the next.
LONGEST_SECONDS, LONGEST_SHARE_OF_EPISODE = 120.0, 0.25
EVIDENCE = {EditAction.EDIT: "An admin set it.", EditAction.PIN: "An admin pinned it."}
NEW_OPENING = "The opening is new in this episode, so it plays once."
ADOPTED = "adopted"  # a segment's source


@dataclass
class Plan:
    segments: list[Segment] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # why something found is left out
    by_choice: dict[SegmentType, str] = field(default_factory=dict)  # why the admin does not want a type
    edited: frozenset[SegmentType] = frozenset()  # those that the admin has set, pinned or deleted

    @property
    def markers(self) -> tuple[Marker, ...]:
        return tuple(Marker(segment.type, segment.start, segment.end) for segment in self.segments)

    def is_settled_as(self, planned: Sequence[Marker]) -> bool:
        """After an upgrade `planned` holds the markers as they were read back, so Emby's credits have no end."""
        return len(planned) == len(self.segments) and all(
            old.type is new.type and max(abs(old.start - new.start), abs((old.end or new.end) - new.end)) <= TOLERANCE
            for old, new in zip(sorted(planned, key=lambda marker: marker.start), self.segments, strict=True)
        )


def plan_segments(facts: Facts, result: ScanResult) -> Plan:
    """What players should get. Type by type, an edit wins over an adopted marker, and that over detection."""
    item, file, settings, edits = facts.item, facts.file, facts.settings, facts.edits.values()
    unwanted = ({SegmentType.INTRO: NEW_OPENING} if facts.new_opening else {}) | {**facts.off}
    edited = frozenset(facts.edits)
    plan = Plan(by_choice={kind: why for kind, why in unwanted.items() if kind not in edited}, edited=edited)
    runtime = file.signature.runtime or math.inf  # a stream has none until it has been played
    duration, late = result.duration or runtime, late_start(file, result)
    unexplained = min(abs(duration - runtime), abs(duration + late - runtime)) if result.duration else 0.0
    in_doubt = unexplained > max(LENGTH_DOUBT_SECONDS, LENGTH_DOUBT_SHARE * runtime)
    gap = clock_gap(late, runtime - duration if result.duration and not in_doubt else 0.0)

    by_admin = [
        Segment(edit.type, start, end, edit.action, 1.0, EVIDENCE[edit.action])
        for edit in edits
        for start, end in edit.spans
    ]
    adopted, detected = _adopted(facts, by_admin), []
    for segment in result.segments:
        if segment.type in edited or segment.type in unwanted or segment.type in facts.adopted_in_force:
            continue
        # A segment that reaches the runtime ends the playback, and with it whatever the file holds after it.
        hides_a_scene = runtime - AT_THE_END <= segment.end < duration - 2 * AT_THE_END
        if in_doubt or hides_a_scene:
            plan.notes.append(
                f"The file plays for {duration:.0f} s but the server lists {runtime:.0f} s, so times are in doubt."
            )
        elif _skips_an_episode(item, segment, runtime):
            plan.notes.append("The file holds several episodes, and this marker would skip part of one.")
        elif trimmed := beside(segment, by_admin + adopted):
            detected.append(trimmed)

    def finish(segment: Segment) -> Segment:
        typed = segment.source == EditAction.EDIT
        last = runtime if in_doubt or (typed and not gap) else min(duration, runtime)
        to_the_end = segment.end >= last - AT_THE_END or (typed and means_the_end(segment.end, runtime))
        segment = safe_on_both(segment, gap, either_clock=typed)
        delay = 0.0 if typed else settings.start_delay_seconds.get(segment.type, 0.0)
        advance = 0.0 if typed else settings.end_advance_seconds.get(segment.type, 0.0)
        end = runtime if to_the_end else min(round(segment.end - advance, 3), runtime)
        return replace(segment, start=round(segment.start + delay, 3), end=end)

    finished = sorted([*adopted, *map(finish, by_admin + detected)], key=lambda segment: segment.start)
    plan.segments = [segment for segment in finished if segment.length >= SHORTEST]
    if gap and len(plan.segments) < len(finished):
        plan.notes.append(
            f"Players' clocks can differ by {gap:.0f} s on this file, which leaves too little of a marker."
        )
    return plan


def _adopted(facts: Facts, by_admin: Sequence[Segment]) -> list[Segment]:
    """Their times stay as players had them. An EDL file needs them even while the server serves the originals."""
    resting = set() if facts.settings.edl else facts.dormant
    segments = (
        Segment(kind, start, end, ADOPTED, 1.0, "It was copied from another tool.")
        for kind, marker in facts.adopted_in_force.items()
        if kind not in resting
        for start, end in marker.spans
    )
    return [fitted for segment in segments if (fitted := beside(segment, by_admin))]


def means_the_end(typed: float, runtime: float) -> bool:
    """Pages and players show a runtime of 139.8 s as 2:19, so that is how people type the end."""
    return typed >= runtime - AT_THE_END or typed == runtime // 1


def other_cuts(item: Item, file: MediaFile) -> list[MediaFile]:
    return [other for other in item.files if abs(other.signature.runtime - file.signature.runtime) > SAME_CUT]


def _skips_an_episode(item: Item, segment: Segment, runtime: float) -> bool:
    episodes = (item.last_episode or 0) - (item.episode or 0) + 1
    if episodes < 2:
        return False
    each = runtime / episodes
    holds_a_middle = round(segment.start / each) != round(segment.end / each)
    return holds_a_middle or segment.length > max(LONGEST_SECONDS, LONGEST_SHARE_OF_EPISODE * each)
