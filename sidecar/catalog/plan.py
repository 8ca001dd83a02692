"""Pure decisions: what a file's segments are once the admin has had their say."""

import math
from dataclasses import dataclass, field, replace

from sidecar.catalog.facts import Facts
from sidecar.catalog.neighbours import SHORTEST, beside
from sidecar.model import Item, MediaFile, ScanResult, Segment, SegmentType
from sidecar.store.decisions import Choice

AT_THE_END = 0.5  # a segment that ends this close to the end of the file has nothing after it
SAME_CUT = 1.0  # versions whose runtimes differ by more are different cuts
# Servers and decoders disagree a little on length. Beyond both of these, one of them has the timeline wrong.
LENGTH_DOUBT_SECONDS, LENGTH_DOUBT_SHARE = 5.0, 0.02
# Where one episode of a file ends is not known. A segment beyond both of these may run on into the next.
LONGEST_SECONDS, LONGEST_SHARE_OF_EPISODE = 120.0, 0.25
EVIDENCE = {Choice.EDIT: "An admin set it.", Choice.PIN: "An admin pinned it."}
NEW_OPENING = "The opening is new in this episode, so it plays once."
NEGLIGIBLE_GAP = 0.25  # sound often starts a few frames before or after the picture
# These never start at zero, and every player counts from their first timestamp.
BROADCAST_SUFFIXES = (".ts", ".m2ts", ".mts", ".mpg", ".mpeg", ".vob")
ADOPTED = "adopted"  # a segment's source


@dataclass
class Plan:
    segments: list[Segment] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # why something found is left out
    by_choice: dict[SegmentType, str] = field(default_factory=dict)  # why the admin does not want a type


def plan_segments(facts: Facts, result: ScanResult) -> Plan:
    """What players should get. Type by type, an edit wins over an adopted marker, and that over detection."""
    item, file, settings, edited = facts.item, facts.file, facts.settings, facts.edits
    unwanted = ({SegmentType.INTRO: NEW_OPENING} if facts.new_opening else {}) | {**facts.off}
    plan = Plan(by_choice={kind: why for kind, why in unwanted.items() if kind not in edited})
    runtime = file.signature.runtime or math.inf  # a stream has none until it has been played
    duration, late = result.duration or runtime, _late_start(file, result)
    unexplained = min(abs(duration - runtime), abs(duration + late - runtime)) if result.duration else 0.0
    in_doubt = unexplained > max(LENGTH_DOUBT_SECONDS, LENGTH_DOUBT_SHARE * runtime)
    gap = late if late > NEGLIGIBLE_GAP else 0.0
    by_admin = [
        Segment(kind, start, end, edit.choice, 1.0, EVIDENCE[edit.choice])
        for kind, edit in edited.items()
        for start, end in edit.spans
        if edit.choice
    ]
    # Copies keep their times as players had them.
    copies = (
        Segment(kind, start, end, ADOPTED, 1.0, "It was copied from another tool.")
        for kind, spans in facts.copies.items()
        for start, end in spans
    )
    adopted, detected = [fitted for segment in copies if (fitted := beside(segment, by_admin))], []
    for segment in result.segments:
        if segment.type in edited or segment.type in unwanted or segment.type in facts.copies:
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
        typed = segment.source == Choice.EDIT
        last = runtime if in_doubt or (typed and not gap) else min(duration, runtime)
        to_the_end = segment.end >= last - AT_THE_END or (typed and means_the_end(segment.end, runtime))
        segment = _on_both_clocks(segment, gap, either_clock=typed)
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


def _late_start(file: MediaFile, result: ScanResult) -> float:
    """Our times count from a file's first timestamp, as do mpv's and those of a stream that the server remuxes.

    A browser that plays the file itself counts from zero, so a moment is later on its clock by this much.
    """
    return 0.0 if file.paths[0].lower().endswith(BROADCAST_SUFFIXES) else max(0.0, result.first_timestamp)


def _on_both_clocks(segment: Segment, gap: float, either_clock: bool) -> Segment:
    """What lies inside the segment on both clocks. Times that an admin typed may have been read from either."""
    if not gap:
        return segment
    evidence = f"{segment.evidence} It is shortened, as players' clocks can differ by {gap:.1f} s on this file."
    return replace(segment, start=segment.start + gap, end=segment.end - gap * either_clock, evidence=evidence)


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
