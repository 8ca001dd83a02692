"""What has happened since start-up, for the log, the console and the metrics. It lives in RAM only."""

from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum

import structlog
from cachetools import FIFOCache
from prometheus_client import Histogram

from sidecar.model import Candidate, FileKey, Outcome, Reason, Scan
from sidecar.runtime.clock import DAY, Clock

SCAN_SECONDS_BUCKETS = (1.0, 2.0, 5.0, 10.0, 30.0, 60.0, 180.0, 600.0)
# More than the demand that can stand at once, or an overload would repeat its lines.
DISCARDS_REMEMBERED = 30_000
DISCARDS_LISTED = 1000
SCANS_CHARTED = 50

log = structlog.get_logger()


class Cause(StrEnum):
    """Why a candidate left the queue unscanned, or never entered it."""

    EVICTED = "evicted"
    QUEUE_FULL = "queue_full"
    NO_ID = "no_id"
    NO_LONGER_WANTED = "no_longer_wanted"
    VIEWER_LEFT = "viewer_left"
    UNSUPPORTED = "unsupported_source"
    EXCLUDED = "excluded"
    OVER_BUDGET = "over_budget"
    CURRENT = "already_scanned"
    BACKING_OFF = "backing_off"
    SERVER_DOWN = "server_down"
    DISKS_ASLEEP = "disks_asleep"
    TRANSCODING = "transcoding"
    PAUSED = "paused"
    THEME_PENDING = "theme_pending"


@dataclass(frozen=True)
class Refusal:
    cause: Cause
    detail: str = ""  # a sentence for an admin


@dataclass(frozen=True)
class Discard:
    at: float
    candidate: Candidate
    cause: Cause
    detail: str
    displaced_by: Candidate | None

    @property
    def rank(self) -> tuple[bool, bool, int, float]:
        """What a short queue cost comes first, as an admin can act on it. Then the strongest, then the latest."""
        return self.cause is not Cause.EVICTED, self.cause is not Cause.QUEUE_FULL, -self.candidate.priority, -self.at


def described(candidate: Candidate) -> dict[str, object]:
    """A candidate's fields in a log line."""
    return {
        "server": candidate.key.server,
        "item_id": candidate.item.id,
        "title": candidate.item.title,
        "priority": candidate.priority,
        "reason": candidate.reason.value,
    }


class Activity:
    def __init__(self, clock: Clock) -> None:
        self._clock, self.started_at = clock, clock.now()
        self._discarded: list[Discard] = []
        self.discards: Counter[Cause] = Counter()
        self.scans: Counter[Outcome] = Counter()
        self.scan_seconds = Histogram(
            "sidecar_scan_duration_seconds", "Time per completed scan.", buckets=SCAN_SECONDS_BUCKETS, registry=None
        )
        self.bytes_read = 0
        # Bytes of reads that stored nothing: one sum for each gap between the last completed scans.
        self.broken_off = deque([0], maxlen=SCANS_CHARTED + 1)
        self.scan_problem = ""  # a fault of our own that stopped the last scan; empty once one completes
        self.publish_failures: Counter[str] = Counter()  # by server
        self.playbacks: Counter[bool] = Counter()  # by whether the markers were ready before play
        self._reported: FIFOCache[FileKey, set[Cause]] = FIFOCache(DISCARDS_REMEMBERED)

    @property
    def recent_discards(self) -> list[Discard]:
        """The last day's, by rank. A flood of weak ones pushes out none that matter more."""
        since = self._clock.now() - DAY
        return sorted((one for one in self._discarded if one.at > since), key=lambda one: one.rank)[:DISCARDS_LISTED]

    def discarded(self, candidate: Candidate, refusal: Refusal, displaced_by: Candidate | None = None) -> None:
        """A candidate that was waiting, or settling, has been dropped. Backfill pauses daily, and that is no news."""
        if candidate.reason is Reason.BACKFILL:
            return
        self._reported[candidate.key] = self._reported.get(candidate.key, set()) | {refusal.cause}
        self.discards[refusal.cause] += 1
        self._discarded.append(Discard(self._clock.now(), candidate, refusal.cause, refusal.detail, displaced_by))
        if len(self._discarded) > 2 * DISCARDS_LISTED:
            self._discarded = self.recent_discards
        more = {"detail": refusal.detail} if refusal.detail else {}
        if displaced_by:
            more |= {"displaced_by": displaced_by.item.title, "displaced_by_id": displaced_by.item.id}
        log.info("candidate_discarded", **described(candidate), cause=refusal.cause.value, **more)

    def refused(self, candidate: Candidate, refusal: Refusal) -> None:
        """Pending demand is offered at every poll, so each refusal is reported once until the file gets in."""
        reported = self._reported.get(candidate.key, set())
        # An evicted candidate is offered again at once, and finds the queue that evicted it still full.
        if not (refusal.cause in reported or (refusal.cause is Cause.QUEUE_FULL and Cause.EVICTED in reported)):
            self.discarded(candidate, refusal)

    def queued(self, candidate: Candidate) -> None:
        self._reported.pop(candidate.key, None)
        log.info("candidate_queued", **described(candidate))

    @contextmanager
    def counting_break_offs(
        self, bytes_read: Callable[[], int], failures: tuple[type[Exception], ...]
    ) -> Iterator[None]:
        try:
            yield
        except failures:
            self.broken_off[-1] += bytes_read()
            raise

    def scanned(self, candidate: Candidate, scan: Scan) -> None:
        self.scan_problem = ""
        self.scans[scan.result.outcome] += 1
        self.scan_seconds.observe(scan.seconds)
        self.broken_off.append(0)
        found = ", ".join(f"{part.type} {part.start:.1f}-{part.end:.1f}" for part in scan.result.segments)
        why_not = " ".join(dict.fromkeys(note for _, note in scan.result.notes))
        log.info(
            "scan_completed",
            **described(candidate),
            outcome=scan.result.outcome.value,
            segments=found,
            bytes_read=scan.bytes_read,
            requests=scan.requests,
            seconds=round(scan.seconds, 1),
            **({"note": why_not} if why_not else {}),
        )
