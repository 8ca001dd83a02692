"""Pure rules: what a stored scan still says after later events, and the work that it leaves."""

from dataclasses import dataclass, replace

from sidecar.catalog.facts import Facts
from sidecar.catalog.opinions import unheard
from sidecar.detect.request import DETECTOR_VERSION
from sidecar.detect.season import after_searches, is_due_again, with_dependent_types, without_waiting
from sidecar.model import BY_THEME, ScanResult, SegmentType, Status, TypeResult
from sidecar.runtime.clock import DAY
from sidecar.store.themes import Ruling, RulingAction

FIRST_UNREADABLE_WAIT = DAY  # doubles each time
LONGEST_UNREADABLE_WAIT = 64 * DAY
FORGOTTEN = "An admin had the theme forgotten. Teach it from a corrected episode, or use Scan now to learn it again."


@dataclass(frozen=True)
class Need:
    """False when the file is current."""

    scan: frozenset[SegmentType] = frozenset()
    learn: TypeResult | None = None  # the result that waits for a theme; set only once nothing is left to scan
    outdated: bool = False  # an older detector made some of what is stored
    covered: frozenset[SegmentType] = frozenset()  # left to another provider, and searched for only if an admin asks

    def __bool__(self) -> bool:
        return bool(self.scan or self.learn)


def unreadable_wait(times: int) -> float:
    return float(min(FIRST_UNREADABLE_WAIT * 2 ** min(times - 1, 10), LONGEST_UNREADABLE_WAIT))


def is_outdated(result: TypeResult) -> bool:
    return result.detector_version < DETECTOR_VERSION


def standing_result(facts: Facts) -> ScanResult:
    """The scan, once an admin's rulings and the season's searches have had their effect.

    An import stands in for what the scan lacks, or an edit after a restore would drop the other types' markers.
    """
    result = facts.scan or ScanResult()
    result = facts.imported.updated_by(result) if facts.imported else result
    result = replace(result, types=tuple(_after_rulings(part, facts) for part in result.types))
    return after_searches(result, facts.series.searches, facts.series.newest_themes, facts.item.episode)


def need_of(facts: Facts, standing: ScanResult) -> Need:
    wanted = SegmentType.of(facts.item.kind).difference(facts.off)
    if not facts.scan:
        return Need(wanted)
    outdated = any(is_outdated(part) for part in facts.scan.types if part.type in wanted)
    if facts.scan.unreadable:
        return Need(wanted if facts.retry_due or outdated else frozenset())
    due = with_dependent_types([kind for kind in wanted if _is_due(kind, facts, standing)], standing)
    due = due.union(unheard(facts, standing)) & wanted
    covered = frozenset(part.type for part in facts.scan.types if part.status is Status.COVERED) & (wanted - due)
    waiting = (part for kind in SegmentType if kind in wanted and (part := standing.of(kind)) and part.wants_theme)
    return Need(due, None if due else next(waiting, None), outdated, covered)


def _is_due(kind: SegmentType, facts: Facts, standing: ScanResult) -> bool:
    stored, now = facts.scan and facts.scan.of(kind), standing.of(kind)
    if not (stored and now) or is_outdated(stored) or _heard_forgotten_theme(stored, facts):
        return True
    if stored.status is Status.COVERED:
        gone = facts.seen.markers is not None and all(one.type is not kind for one in facts.theirs)
        return not facts.defers_to_others or (gone and kind not in facts.copies)
    if stored.status is Status.OUT_OF_BYTES:
        return stored.byte_limit < facts.byte_limit
    lacked_subtitles = facts.file.subtitles_tag not in ("", stored.subtitles_tag)
    if lacked_subtitles and now.status in (Status.ABSENT, Status.UNSURE):
        return True
    newest, ruling = facts.series.newest_themes.get(kind, 0), _season_ruling(kind, facts)
    if ruling and ruling.action is RulingAction.TEACH and stored.newest_theme < ruling.theme <= newest:
        return kind not in facts.edits
    # A search that rests on a chapter is worth repeating with a new theme, even after the wait for one has ended.
    return is_due_again(replace(now, wants_theme=stored.wants_theme), newest)


def _after_rulings(part: TypeResult, facts: Facts) -> TypeResult:
    if part.status is Status.OUT_OF_BYTES and part.byte_limit >= facts.byte_limit:
        part = replace(part, status=Status.UNSURE)
    if _heard_forgotten_theme(part, facts):
        kept = tuple(segment for segment in part.segments if segment.sources != [BY_THEME])
        part = (
            replace(part, segments=kept) if kept else replace(part, status=Status.UNSURE, segments=(), note=FORGOTTEN)
        )
    if not facts.item.series_id:
        return without_waiting(part)
    ruling = _season_ruling(part.type, facts)
    if not (part.wants_theme and ruling and ruling.newest_scan >= facts.series.last_scan_now):
        return part
    part = without_waiting(part)
    if ruling.action is RulingAction.FORGET and not part.segments and part.type not in facts.series.newest_themes:
        return replace(part, status=Status.UNSURE, note=FORGOTTEN)
    return part


def _season_ruling(kind: SegmentType, facts: Facts) -> Ruling | None:
    rulings = reversed(facts.series.rulings)
    return next((one for one in rulings if (one.type, one.season) == (kind, facts.item.season)), None)


def _heard_forgotten_theme(part: TypeResult, facts: Facts) -> bool:
    return part.by_theme and any(
        ruling.action is RulingAction.FORGET and ruling.type is part.type and part.newest_theme <= ruling.theme
        for ruling in facts.series.rulings
    )
