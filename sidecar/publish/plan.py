"""Pure decisions: what a file's segments are once the admin has had their say, and which of them a route may carry."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from sidecar.model import Edit, EditAction, Item, Marker, MediaFile, Record, Segment, SegmentType
from sidecar.publish.clocks import clock_gap, late_start, safe_on_both
from sidecar.publish.routes.route import TOLERANCE, same

AT_THE_END = 0.5  # credits that end this close to the end of the file have nothing after them
SHORTEST = 1.0  # players ignore less
SAME_CUT = 1.0  # versions whose runtimes differ by more are different cuts
# Servers and decoders disagree a little on length. Beyond both of these, one of them has the timeline wrong.
LENGTH_DOUBT_SECONDS, LENGTH_DOUBT_SHARE = 5.0, 0.02
# Where one episode of a file ends is not known. A segment beyond both of these may run on into the next.
LONGEST_SECONDS, LONGEST_SHARE_OF_EPISODE = 120.0, 0.25


@dataclass
class Plan:
    segments: list[Segment] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # why something found is left out


def plan_segments(record: Record, edits: Sequence[Edit], start_delay: Mapping[SegmentType, float]) -> Plan:
    """What players should get. Edits win over detection, type by type."""
    plan, runtime = Plan(), record.file.signature.runtime
    for edit in edits:
        evidence = "An admin pinned it." if edit.action is EditAction.PIN else "An admin set it."
        plan.segments += [Segment(edit.type, start, end, edit.action, 1.0, evidence) for start, end in edit.spans]
    by_admin, edited = list(plan.segments), {edit.type for edit in edits}
    duration = (record.scan and record.scan.result.duration) or runtime
    late = late_start(record)
    unexplained = min(abs(duration - runtime), abs(duration + late - runtime))
    in_doubt = unexplained > max(LENGTH_DOUBT_SECONDS, LENGTH_DOUBT_SHARE * runtime)
    gap = clock_gap(late, 0.0 if in_doubt else runtime - duration)
    for segment in record.scan.result.segments if record.scan else ():
        if segment.type in edited or any(_overlap(segment, other) for other in by_admin):
            continue
        # Credits that reach the runtime end the playback, and with it whatever the file holds after them.
        hides_a_scene = runtime - AT_THE_END <= segment.end < duration - 2 * AT_THE_END
        if in_doubt or hides_a_scene:
            plan.notes.append(
                f"The file plays for {duration:.0f} s but the server lists {runtime:.0f} s, so times are in doubt."
            )
        elif _skips_an_episode(record.item, segment, runtime):
            plan.notes.append("The file holds several episodes, and this marker would skip part of one.")
        else:
            plan.segments.append(segment)

    def finish(segment: Segment) -> Segment:
        typed = segment.source == EditAction.EDIT
        last = runtime if in_doubt or (typed and not gap) else min(duration, runtime)
        to_the_end = segment.type is SegmentType.CREDITS and segment.end >= last - AT_THE_END
        segment = safe_on_both(segment, gap, either_clock=typed)
        end = runtime if to_the_end else min(round(segment.end, 3), runtime)
        return replace(
            segment, start=round(segment.start + (0.0 if typed else start_delay.get(segment.type, 0.0)), 3), end=end
        )

    finished = sorted(map(finish, plan.segments), key=lambda segment: segment.start)
    plan.segments = [segment for segment in finished if segment.length >= SHORTEST]
    if gap and len(plan.segments) < len(finished):
        plan.notes.append(
            f"Players' clocks can differ by {gap:.0f} s on this file, which leaves too little of a marker."
        )
    return plan


def other_cuts(item: Item, file: MediaFile) -> list[MediaFile]:
    return [other for other in item.files if abs(other.signature.runtime - file.signature.runtime) > SAME_CUT]


def plan_markers(
    segments: Sequence[Segment], item: Item, file: MediaFile, *, credits_end: bool, one_per_type: bool
) -> tuple[list[Marker], list[str]]:
    """The markers that a route can carry without skipping story, and why any are left out."""
    runtime, notes = file.signature.runtime, []
    if segments and file.key.source_id == item.id and other_cuts(item, file):
        return [], ["Another version has a different runtime, and Android TV would use these markers for it too."]
    kept = list(segments)
    if not credits_end:
        kept = [segment for segment in kept if segment.type is SegmentType.INTRO or segment.end >= runtime]
        if len(kept) < len(segments):
            notes.append("Emby has no end marker, so credits with a scene after them are left unmarked.")
    if one_per_type:
        longest = {segment.type: segment for segment in sorted(kept, key=lambda segment: segment.length)}
        if len(longest) < len(kept):
            notes.append("The plugin keeps one marker of each type, so it has the longest.")
        kept = [segment for segment in kept if longest[segment.type] is segment]
    ends = [part.end if credits_end or part.type is SegmentType.INTRO else None for part in kept]
    return [Marker(part.type, part.start, end) for part, end in zip(kept, ends, strict=True)], notes


def yield_to(wanted: Sequence[Marker], foreign: Sequence[Marker], one_per_type: bool) -> tuple[list[Marker], list[str]]:
    """Leaves out what would overlap or replace another provider's marker."""
    kept, notes = [], []
    for marker in wanted:
        if any(_overlap(marker, other) or (one_per_type and other.type is marker.type) for other in foreign):
            notes.append(
                f"Another provider's marker stands where the {marker.type} marker would go, and is left alone."
            )
        else:
            kept.append(marker)
    return kept, notes


def split_by_owner(
    served: Sequence[Marker], recorded: Sequence[Marker], by_id: bool
) -> tuple[list[Marker], list[Marker], list[Marker]]:
    """Ours that are shown, ours that are hidden, and the rest. Where row ids can change, times decide."""
    shown, hidden, foreign = [], [], list(served)
    for ours in recorded:
        # An intro without its end is a write of ours that was cut short.
        matches = [row for row in foreign if same(row, ours) or same(row, replace(ours, end=None))]
        if matches := [row for row in matches if not by_id or ours.id in ("", row.id)]:
            match = max(matches, key=lambda row: row.id == ours.id)
            foreign.remove(match)
            shown.append(match)
        else:
            hidden.append(ours)
    return shown, hidden, foreign


def _skips_an_episode(item: Item, segment: Segment, runtime: float) -> bool:
    episodes = (item.last_episode or 0) - (item.episode or 0) + 1
    if episodes < 2 or not runtime:
        return False
    each = runtime / episodes
    holds_a_middle = round(segment.start / each) != round(segment.end / each)
    return holds_a_middle or segment.length > max(LONGEST_SECONDS, LONGEST_SHARE_OF_EPISODE * each)


def _overlap(one: Segment | Marker, other: Segment | Marker) -> bool:
    return one.start + TOLERANCE < _end(other) and other.start + TOLERANCE < _end(one)


def _end(span: Segment | Marker) -> float:
    if span.end is None:
        return math.inf if span.type is SegmentType.CREDITS else span.start
    return span.end
