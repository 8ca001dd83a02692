"""Priorities, as pure functions. The bonuses never lift a case over one with a stronger kind of reason."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from sidecar.detect.season import LEARNT_FIRST
from sidecar.model import Candidate, FileKey, Item, MediaFile, Reason, SegmentType
from sidecar.runtime.clock import DAY, HOUR

BASE = {
    Reason.ADMIN: 1000,
    Reason.NEXT_EPISODE: 900,
    Reason.PLAY_QUEUE: 900,
    Reason.PLAYING: 800,
    Reason.SEASON: 700,
    Reason.NEXT_UP: 600,
    Reason.RESUME: 600,
    Reason.NEW_EPISODE: 600,
    Reason.HISTORY: 600,
    Reason.COLLECTION: 600,
    Reason.LOOKAHEAD: 500,
    Reason.MOVED: 200,
    Reason.FAVOURITE: 100,
    Reason.ARRIVAL: 50,
    Reason.BACKFILL: 0,
}
PER_EXTRA_VIEWER, MOST_FOR_VIEWERS = 5, 45
# In steps, so that a priority does not drift from poll to poll: (viewed within, bonus).
RECENCY = ((HOUR, 40), (DAY, 30), (3 * DAY, 20), (8 * DAY, 10))
PER_EPISODE_AWAY, MOST_FOR_DISTANCE = 40, 200
OTHER_VERSION = 1  # players choose the first version unless told otherwise
LEARNING_PENALTY = 100
PLACES = 49  # steps of priority that put favourites, arrivals and backfill each in order


@dataclass(frozen=True)
class Want:
    """One viewer's interest in one item."""

    item: Item
    reason: Reason
    user_id: str = ""
    viewed_at: float = 0.0
    distance: int = 0  # episodes beyond the next one
    source_id: str = ""  # empty stands for every version
    newness: int = 0  # 1 to `PLACES`, where nobody has viewed it yet


def in_order(items: Iterable[Item], reason: Reason, places: Iterable[int]) -> list[Want]:
    return [Want(item, reason, newness=max(1, place)) for item, place in zip(items, places, strict=False)]


def priority(reason: Reason, viewers: int, idle_seconds: float, distance: int = 0) -> int:
    for_viewers = max(0, _for_viewers(viewers))
    for_recency = next((bonus for within, bonus in RECENCY if idle_seconds <= within), 0)
    return BASE[reason] + for_viewers + for_recency - min(PER_EPISODE_AWAY * distance, MOST_FOR_DISTANCE)


def with_fewer_viewers(entry: Candidate, viewers: int) -> Candidate:
    """A candidate with no viewer left ranks just below others with the same reason."""
    lost = _for_viewers(entry.user_count) - _for_viewers(viewers)
    return replace(entry, user_count=viewers, priority=max(0, entry.priority - lost))


def learning_priority(of_scan: int, kind: SegmentType) -> int:
    """Learning a theme is slow, so it comes after scans of its own rank, and after all that is playing or next.

    Recaps and previews are learnt from episodes whose titles and credits are known, so they wait for the look-ahead.
    """
    ceiling = (
        BASE[Reason.PLAYING] if kind in LEARNT_FIRST else BASE[Reason.LOOKAHEAD] - MOST_FOR_DISTANCE - LEARNING_PENALTY
    )
    return max(0, min(of_scan - LEARNING_PENALTY, ceiling - 1))


def candidates(wants: Iterable[Want], now: float) -> dict[FileKey, Candidate]:
    """One candidate a file: its strongest reason, with all its viewers."""
    by_file: dict[FileKey, list[tuple[Want, MediaFile]]] = {}
    for want in wants:
        chosen = want.item.file(want.source_id)
        for file in (chosen,) if chosen else want.item.files:
            by_file.setdefault(file.key, []).append((want, file))
    return {key: _candidate(cases, now) for key, cases in by_file.items()}


def _for_viewers(viewers: int) -> int:
    return min(PER_EXTRA_VIEWER * (viewers - 1), MOST_FOR_VIEWERS)


def _candidate(cases: list[tuple[Want, MediaFile]], now: float) -> Candidate:
    best, file = max(cases, key=lambda case: (BASE[case[0].reason], -case[0].distance))
    viewers = len({want.user_id for want, _ in cases} - {""})
    viewed_at = max(want.viewed_at for want, _ in cases)
    level = priority(best.reason, viewers, now - viewed_at, best.distance) + best.newness
    if not best.source_id and file is not best.item.files[0]:
        level -= OTHER_VERSION
    return Candidate(best.item, file, level, best.reason, viewers, viewed_at, afresh=best.reason is Reason.ADMIN)
