"""Follows sessions from poll to poll, tells watching from browsing, and stores each playback."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from sidecar.catalog.state import FileState, Readiness
from sidecar.common import Common
from sidecar.demand.readiness import StartState
from sidecar.demand.seeks import ENDING_WITHIN, NEAR_THE_END, Position, Seeks
from sidecar.model import Segment, SegmentType, Session
from sidecar.runtime.clock import HOUR
from sidecar.store.database import StoreError
from sidecar.store.playbacks import StoredPlayback

# Autoplay leaves a session idle for a moment, or for the length of an Up Next countdown.
AUTOPLAY_GAP = 120.0
# A device that plays the same file after a longer stop of the sidecar is taken to have begun it again.
LONGEST_PLAYBACK = 6 * HOUR


@dataclass
class Playback:
    """One device playing one item, from start to stop."""

    session: Session
    began: float  # monotonic
    began_at: float  # the date
    viewed_at: float  # the date when it was last seen moving
    at_start: StartState  # whether its markers were in place when it was first seen
    seeks: Seeks = field(default_factory=Seeks)
    went_back: dict[SegmentType, float] = field(default_factory=dict)  # to where, in a marker that was skipped
    settled: bool = False
    counts: bool = False  # towards the share that is ready before play
    stored: object = field(default_factory=lambda: (False, 0, {}))  # its `milestones` when it was last stored
    next_ids: set[str] = field(default_factory=set)  # what autoplay may go on to
    skipped: set[Segment] = field(default_factory=set)
    served: FileState | None = None  # with the server's markers, once auto-skip has asked

    @property
    def readiness(self) -> Readiness:
        return self.at_start.readiness

    @property
    def ready(self) -> bool:
        return self.readiness.ready

    @property
    def milestones(self) -> object:
        """What must outlast a crash. The position is not among them, or every poll would be a write."""
        return self.settled, len(self.skipped), dict(self.went_back)

    def as_stored(self, dry_run: bool, ended: bool = False) -> StoredPlayback:
        session = self.session
        return StoredPlayback(
            session_id=session.id,
            began_at=self.began_at,
            user_id=session.user.id or session.id,
            user=session.user.name,
            client=session.client,
            item_id=session.item.id,
            source_id=session.source_id,
            title=session.item.title,
            position=session.position,
            runtime=session.runtime,
            ended=ended,
            readiness=self.readiness,
            ready=self.ready if self.counts else None,
            ours=self.at_start.ours,
            theirs=self.at_start.theirs,
            skipped=frozenset(self.skipped),
            dry_run=dry_run,
            went_back=dict(self.went_back),
        )


@dataclass(frozen=True)
class Changes:
    settled: list[Playback]
    cancelled: list[Playback]  # left before they settled
    finished: list[Playback]


class Playbacks:
    def __init__(self, server: str, common: Common, judge: Callable[[str, float | None], StartState]) -> None:
        self._common, self._clock, self._judge = common, common.clock, judge
        self._server, self._log = server, common.store.playbacks
        self._polled_at: float | None = None
        self._playing: dict[str, Playback] = {}
        self._just_finished: dict[str, tuple[set[str], float]] = {}  # session: its next ids, and until when
        self._ended: list[Playback] = []  # lately, oldest first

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
        self._store(ended, ended=True)
        self._ended = [
            one for one in (*self._ended, *ended) if one.seeks.last and elapsed - one.seeks.last.at <= ENDING_WITHIN
        ]
        finished = [playback for playback in ended if playback.settled]
        self._just_finished = {key: value for key, value in self._just_finished.items() if value[1] > elapsed}
        self._just_finished |= {done.session.id: (done.next_ids, elapsed + AUTOPLAY_GAP) for done in finished}
        settled = [playback for session in current.values() if (playback := self._advance(session, elapsed))]
        self._polled_at = self._clock.now()
        return Changes(settled, [playback for playback in ended if not playback.settled], finished)

    def store_changes(self, stopping: bool = False) -> None:
        self._store([one for one in self._playing.values() if stopping or one.milestones != one.stored])

    def _store(self, playbacks: Iterable[Playback], ended: bool = False) -> None:
        """A user whom a rule leaves out is not followed."""
        if not (followed := [one for one in playbacks if self._common.rules.counts(one.session.user)]):
            return
        # A full disk is on the health list, and must not stop the poll.
        with suppress(StoreError):
            with self._common.store.database.write():
                for playback in followed:
                    self._log.put(self._server, playback.as_stored(self._common.settings.publish.dry_run, ended))
            for playback in followed:
                playback.stored = playback.milestones

    def _begin(self, session: Session, elapsed: float) -> Playback:
        now = self._clock.now()
        if self._polled_at is not None:
            # It began after the last poll, and no earlier than its position allows.
            at_start = self._judge(session.source_id, max(self._polled_at, now - session.position))
            return self._with_ending(Playback(session, elapsed, now, now, at_start))
        last = self._log.last_of_session(self._server, session.id)
        same = last and (last.user_id, last.source_id) == (session.user.id or session.id, session.source_id)
        if not (last and same) or last.ended or now - last.began_at > LONGEST_PLAYBACK:
            return Playback(session, elapsed, now, now, self._judge(session.source_id, None))
        at_start = StartState(Readiness(last.readiness), ours=last.ours, theirs=last.theirs)
        playback = Playback(session, elapsed, last.began_at, now, at_start, went_back=last.went_back)
        playback.skipped = set(last.skipped)
        playback.settled = playback.counts = last.ready is not None
        playback.stored = playback.milestones
        return playback

    def _with_ending(self, playback: Playback) -> Playback:
        """Skipping the last credits ends a playback. A viewer who comes back from the next episode begins another."""
        now = playback.session
        match [one for one in self._ended if (one.session.id, one.session.user.id) == (now.id, now.user.id)]:
            case [*_, left, between] if left.session.source_id == now.source_id != between.session.source_id:
                playback.seeks = Seeks(left.seeks.jump_to_end(now.runtime))
                # Or auto-skip would take the ending away again.
                playback.skipped = {one for one in left.skipped if one.end >= now.runtime - NEAR_THE_END}
        return playback

    def _advance(self, session: Session, elapsed: float) -> Playback | None:
        """Returns the playback if this poll settles it."""
        if session.id not in self._playing:
            self._playing[session.id] = self._begin(session, elapsed)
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
