"""Pure rules: the markers that a file's server should serve, those that it does, and why the two differ."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from sidecar.catalog.facts import Facts
from sidecar.catalog.matching import alike, without
from sidecar.catalog.neighbours import beside, overlap
from sidecar.catalog.plan import AT_THE_END, Plan, other_cuts
from sidecar.catalog.reach import Ability
from sidecar.model import Marker, Segment, SegmentType

OTHER_VERSION = "Another version has a different runtime, and Android TV would use these markers for it too."
BEFORE_A_SCENE = "credits with a scene after them are left unmarked."
BEFORE_A_PREVIEW = "credits with a preview after them are left unmarked. publish.skip_previews_on_emby marks them."
NO_RUNTIME = "credits wait for a known runtime."
HIDDEN = "{} has a marker that the server does not show. Run the server's Media Segment Scan task."
WAITING = "Its markers are about to be published."


class Obstacle(StrEnum):
    """Why players do not get a type as it was planned."""

    # A marker that one of these stops is not wanted.
    THEIRS = "theirs"  # a detected segment yields to another provider's marker
    NOT_CARRIED = "not_carried"  # the plugin has no such type
    CONTESTED = "contested"  # another provider's marker stands against what an admin chose
    NO_END = "no_end"  # Emby's credits run to the end of the file
    ONE_PER_TYPE = "one_per_type"
    OTHER_VERSION = "other_version"
    # With one of these, what is served is not what is wanted.
    DRY_RUN = "dry_run"
    NO_PLUGIN = "no_plugin"
    PROVIDER_OFF = "provider_off"
    HIDDEN = "hidden"
    UNDELETABLE = "undeletable"
    FAILED = "failed"
    WAITING = "waiting"


Cause = tuple[Obstacle | None, str]  # with a sentence for an admin
NO_CAUSE: Cause = None, ""


@dataclass
class Delivery:
    """Of one type."""

    wanted: list[Marker] = field(default_factory=list)  # of ours
    ours: list[Marker] = field(default_factory=list)  # served, as are the next
    theirs: list[Marker] = field(default_factory=list)
    add: list[Marker] = field(default_factory=list)
    remove: list[Marker] = field(default_factory=list)
    left_out: Cause = NO_CAUSE  # why less is wanted than was planned
    unserved: Cause = NO_CAUSE
    can_replace: bool = False  # theirs could be taken away
    can_save_over: bool = False  # the same, if we had a marker of the type

    @property
    def obstacle(self) -> Obstacle | None:
        return self.unserved[0] or self.left_out[0]

    @property
    def why(self) -> str:
        return self.unserved[1] or self.left_out[1]


def deliveries(facts: Facts, plan: Plan, undecided: Collection[SegmentType]) -> dict[SegmentType, Delivery]:
    """A marker of ours of an `undecided` type stays, so that a restore or an import costs players nothing."""
    reach, route = facts.reach, facts.route
    plugin = route or next(iter(reach.plugins), Ability(""))
    planned = {segment.type for segment in plan.segments}
    rows = facts.seen.markers or ()
    carried = {kind: _carried(kind, facts, plan.segments, plugin) for kind in SegmentType}

    def removable(kind: SegmentType, have_ours: bool) -> bool:
        overwritten = bool(route and route.overwrites and have_ours and kind in route.types)
        theirs = (one for one in rows if one.type is kind and not (one.stamped or one.hidden))
        return overwritten or all(map(reach.remover, theirs))

    # A replacement that followed an upgrade waits until we have a marker for the new content.
    replacing = {kind for kind in facts.replaced if kind in planned or kind in facts.decided.replaced}
    replacing = set() if facts.withdrawing else replacing
    doomed = {kind for kind in replacing if removable(kind, bool(carried[kind][0]))}
    # A marker that our own plugin hides counts too, since a write would destroy it.
    standing = [one for one in rows if not (one.stamped or one.type in doomed) and _counts(one, route)]
    restoring = _restoring(facts, plugin, standing, replacing)
    result = {}
    for kind in SegmentType:
        own = [one for one in rows if one.type is kind and one.stamped]
        theirs = [one for one in rows if one.type is kind and not one.stamped]
        now = result[kind] = Delivery(ours=_shown(own), theirs=_shown(theirs))
        now.can_replace = bool(now.theirs) and removable(kind, kind in planned)
        now.can_save_over = bool(now.theirs) and removable(kind, have_ours=True)
        markers, now.left_out = carried[kind]
        if kind in undecided:
            markers = [one for one in now.ours if not any(overlap(one, other) for other in plan.segments)]
        others = [*standing, *restoring]
        rival = next((one for one in others if one.type is kind), None)
        now.wanted = [] if rival else [fitted for one in markers if (fitted := beside(one, others))]
        if len(now.wanted) < len(markers) or (rival and kind in replacing):
            by_admin = kind in replacing or kind in facts.edits
            now.left_out = _yielding(kind, by_admin, same_type=bool(rival))
        if rival and rival.hidden and (markers or kind in facts.copies):
            now.unserved = Obstacle.HIDDEN, HIDDEN.format(rival.holder)
        _compare(facts, now, own, theirs if kind in doomed else [], [one for one in restoring if one.type is kind])
    if any(reach.remover(marker) for one in result.values() for marker in one.remove):
        # A removal may run the other providers, which then put their markers back themselves.
        for now in result.values():
            now.add = [one for one in now.add if one.stamped]
    return result


def _compare(facts: Facts, now: Delivery, own: list[Marker], doomed: list[Marker], restoring: list[Marker]) -> None:
    """Fills in what is to be added and removed, and why players do not get what is wanted."""
    route, reach = facts.route, facts.reach
    # With no working plugin, a wanted marker that is hidden stays where it is, for when the plugin is turned on.
    sound = [one for one in own if not (one.needs_stamp or one.hidden)] if route else own
    surplus = [*(one for one in own if one not in sound), *without(sound, now.wanted), *doomed]
    now.add = [*without(now.wanted, sound), *restoring] if route else []
    overwritten = bool(route and route.overwrites and now.add)
    now.remove = [one for one in surplus if reach.remover(one) or (overwritten and not one.hidden)]
    if alike(now.wanted, now.ours) and not (_shown(doomed) or restoring):
        return
    if facts.settings.dry_run:
        now.unserved = Obstacle.DRY_RUN, "Nothing is written to the server during a dry run."
    elif not reach.plugins:
        # An EDL file is a way to reach players too, and a failure to write one is the nearer cause.
        if not (facts.seen.edl_path or (facts.edl_path and facts.seen.failure)):
            now.unserved = Obstacle.NO_PLUGIN, reach.advice
    elif not route and facts.library and not now.remove:
        where = f"for the library {facts.library.name}"
        now.unserved = Obstacle.PROVIDER_OFF, f"{reach.plugins[0].name} is turned off {where}."
    elif not (now.add or now.remove):
        now.unserved = (
            Obstacle.UNDELETABLE,
            "The plugin cannot delete, so an old marker stays. Remove it in the plugin.",
        )
    else:
        now.unserved = outstanding(facts)


def outstanding(facts: Facts) -> Cause:
    """For a write that is still to be made."""
    return (Obstacle.FAILED, facts.seen.failure) if facts.seen.failure else (Obstacle.WAITING, WAITING)


def _carried(
    kind: SegmentType, facts: Facts, segments: Sequence[Segment], plugin: Ability
) -> tuple[list[Marker], Cause]:
    """The markers for the segments of this type that the server and the plugin can carry without skipping story."""
    if not (own := [segment for segment in segments if segment.type is kind]):
        return [], NO_CAUSE
    if kind not in plugin.types:
        return [], (Obstacle.NOT_CARRIED, f"{plugin.name} has no {kind} markers.")
    if has_other_cut(facts) and not facts.decided.anyway:
        return [], (Obstacle.OTHER_VERSION, OTHER_VERSION)
    runtime, cause = facts.file.signature.runtime, NO_CAUSE
    if kind is SegmentType.CREDITS and not facts.reach.credits_have_end:
        for segment in list(own):
            before_preview = _only_a_preview_follows(segment, segments, runtime)
            if not (segment.end >= runtime > 0 or (before_preview and facts.settings.skip_previews_on_emby)):
                own.remove(segment)
                doubt = BEFORE_A_PREVIEW if before_preview else BEFORE_A_SCENE if runtime else NO_RUNTIME
                cause = Obstacle.NO_END, f"Emby has no end marker, so {doubt}"
    if plugin.one_per_type and own[1:]:
        own = [max(own, key=lambda segment: segment.length)]
        cause = Obstacle.ONE_PER_TYPE, "The plugin keeps one marker of each type, so it has the longest."
    return [_as_served(Marker.of(one), facts) for one in own], cause


def has_other_cut(facts: Facts) -> bool:
    """Some players use the main version's markers for every version."""
    return facts.file.key.source_id == facts.item.id and bool(other_cuts(facts.item, facts.file))


def _restoring(facts: Facts, plugin: Ability, standing: list[Marker], replacing: set[SegmentType]) -> list[Marker]:
    """Other providers' markers that are to be put back, unless their provider has already made them again."""
    missing: list[Marker] = []
    for marker in facts.seen.to_restore:
        rivals = (one for one in (*_shown(standing), *missing) if one.type is marker.type)
        taken = any(plugin.one_per_type or overlap(one, marker) for one in rivals)
        if marker.type in plugin.types and not (taken or marker.type in replacing):
            missing.append(_as_served(marker, facts))
    return missing


def _yielding(kind: SegmentType, by_admin: bool, same_type: bool) -> Cause:
    if by_admin:
        return Obstacle.CONTESTED, f"Another tool's marker stands in the way of what an admin chose for the {kind}."
    where = f"{kind} marker is used instead" if same_type else f"marker stands where the {kind} would go"
    return Obstacle.THEIRS, f"Another tool's {where}."


def _as_served(marker: Marker, facts: Facts) -> Marker:
    has_end = facts.reach.credits_have_end or marker.type is not SegmentType.CREDITS
    return marker if has_end else replace(marker, end=None)


def _counts(marker: Marker, route: Ability | None) -> bool:
    return not marker.hidden or bool(route and route.name == marker.holder)


def _shown(markers: Sequence[Marker]) -> list[Marker]:
    return [marker for marker in markers if not marker.hidden]


def _only_a_preview_follows(segment: Segment, segments: Sequence[Segment], runtime: float) -> bool:
    previews = (other for other in segments if other.type is SegmentType.PREVIEW)
    return any(abs(preview.start - segment.end) <= AT_THE_END and preview.end >= runtime > 0 for preview in previews)
