"""Follows sessions from poll to poll, and tells watching from browsing."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from sidecar.catalog.state import FileState, Readiness
from sidecar.common import Common
from sidecar.demand.readiness import StartState
from sidecar.demand.seeks import Position, Seeks
from sidecar.model import Segment, SegmentType, Session

# Autoplay leaves a session idle for a moment, or for the length of an Up Next countdown.
AUTOPLAY_GAP = 120.0


@dataclass
class Playback:
    """One device playing one item, from start to stop."""

    session: Session
    began: float  # monotonic
    viewed_at: float  # the date when it was last seen moving
    at_start: StartState  # whether its markers were in place when it was first seen
    seeks: Seeks = field(default_factory=Seeks)
    went_back: dict[SegmentType, float] = field(default_factory=dict)  # to where, in a marker that was skipped
    remembered: bool = False  # among its viewer's recent playbacks
    settled: bool = False
    next_ids: set[str] = field(default_factory=set)  # what autoplay may go on to
    skipped: set[Segment] = field(default_factory=set)
    served: FileState | None = None  # with the server's markers, once auto-skip has asked

    @property
    def readiness(self) -> Readiness:
        return self.at_start.readiness

    @property
    def ready(self) -> bool:
        return self.readiness.ready


@dataclass(frozen=True)
class Changes:
    settled: list[Playback]
    cancelled: list[Playback]  # left before they settled
    finished: list[Playback]


class Playbacks:
    def __init__(self, common: Common, judge: Callable[[str, float | None], StartState]) -> None:
        self._common, self._clock, self._judge = common, common.clock, judge
        self._polled_at: float | None = None
        self._playing: dict[str, Playback] = {}
        self._just_finished: dict[str, tuple[set[str], float]] = {}  # session: its next ids, and until when

    def all(self) -> list[Playback]:
        return list(self._playing.values())

    def settled(self) -> list[Playback]:
        return [playback for playback in self._playing.values() if playback.settled]

    def settling(self) -> list[Playback]:
        return [playback for playback in self._playing.values() if not playback.settled]

    def seconds_to_settle(self, playback: Playback) -> float:
        return playback.began + self._common.settings.demand.settle_seconds - self._clock.monotonic()

    def update(self, sessions: Iterable[Session]) -> Changes:
        elapsed = self._clock.monotonic()
        current = {session.id: session for session in sessions}
        ended = [
            self._playing.pop(session_id)
            for session_id, playback in list(self._playing.items())
            if session_id not in current or current[session_id].item.id != playback.session.item.id
        ]
        finished = [playback for playback in ended if playback.settled]
        self._just_finished = {key: value for key, value in self._just_finished.items() if value[1] > elapsed}
        self._just_finished |= {done.session.id: (done.next_ids, elapsed + AUTOPLAY_GAP) for done in finished}
        settled = [playback for session in current.values() if (playback := self._advance(session, elapsed))]
        self._polled_at = self._clock.now()
        return Changes(settled, [playback for playback in ended if not playback.settled], finished)

    def _advance(self, session: Session, elapsed: float) -> Playback | None:
        """Returns the playback if this poll settles it."""
        if session.id not in self._playing:
            # It began after the last poll, and no earlier than its position allows.
            began_at = None if self._polled_at is None else max(self._polled_at, self._clock.now() - session.position)
            at_start = self._judge(session.source_id, began_at)
            self._playing[session.id] = Playback(session, elapsed, self._clock.now(), at_start)
        playback = self._playing[session.id]
        if session.source_id != playback.session.source_id:
            playback.seeks = Seeks()  # another version has its own times
        playback.session = session
        playback.seeks.note(Position(elapsed, session.position, session.paused))
        if not session.paused:
            playback.viewed_at = self._clock.now()
        if playback.settled:
            return None
        autoplay = session.item.id in self._just_finished.pop(session.id, (set(), 0.0))[0]
        playback.settled = autoplay or self.seconds_to_settle(playback) <= 0
        return playback if playback.settled else None
