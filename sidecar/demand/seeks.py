"""Reads seeks from the positions that polls show. Servers report no seek as such."""

from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

from sidecar.model import Marker

RETURN_WITHIN = 60.0  # seconds from the jump
KEEPS_WATCHING = 10.0  # seconds of video after going back, with no further seek
FASTEST_SPEED = 2.0  # a position that advances faster has jumped
# Players report this often, and in between the server counts at normal speed. So at another speed, or while a player
# buffers, each report makes the position leap a little.
REPORT_SECONDS = 10.0
LEAST_STEP_BACK = 5.0
NEAR_THE_END = 3.0  # a seek to a marker's end can land on a keyframe just before it
LEAST_SKIPPED = 8.0  # a jump from later in a marker follows watching it
KEPT = 8
ENDING_WITHIN = 300.0  # seconds from leaving an episode, in which to come back from the next one and find the ending
LONGEST_RUN_UP = 60.0  # a viewer who goes back to further before the marker wants more than the marker skipped


class Position(NamedTuple):
    at: float  # monotonic
    seconds: float
    paused: bool


@dataclass(frozen=True)
class Jump:
    before: Position
    after: Position

    def crosses(self, marker: Marker) -> bool:
        end = marker.end or 0.0
        return self.before.seconds <= end - LEAST_SKIPPED and self.after.seconds >= end - NEAR_THE_END


@dataclass(frozen=True)
class Return:
    """A seek backwards, soon after some jumps forwards."""

    jumps: tuple[Jump, ...]
    seen: Position
    place: float  # where the seek landed, as nearly as two polls can tell

    def undoes_skip_of(self, marker: Marker) -> bool:
        inside = marker.start - 1 <= self.place and self.seen.seconds <= (marker.end or 0.0) - NEAR_THE_END
        return inside and any(jump.crosses(marker) for jump in self.jumps)


class Seeks:
    """Of one playback. It keeps no markers, since another provider's may only be read after the viewer went back."""

    def __init__(self, left: Jump | None = None) -> None:
        self.left = left  # to the file's end, if the viewer has just left it for the next episode and come back
        self.jumps: deque[Jump] = deque(maxlen=KEPT)  # those of the last minute
        self.returns: deque[Return] = deque(maxlen=KEPT)  # after which the viewer kept watching
        self.last: Position | None = None
        self._landed = 0.0  # where the playback began, or the latest seek went
        self._latest_return: Return | None = None  # until the viewer has kept watching, or seeks again

    def note(self, now: Position) -> None:
        last, self.last = self.last, now
        if self.left and now.at - self.left.after.at > ENDING_WITHIN:
            self.left = None
        while self.jumps and now.at - self.jumps[0].after.at > RETURN_WITHIN:
            self.jumps.popleft()
        if not last:
            self._landed = now.seconds
            return
        played, moved = 0.0 if last.paused and now.paused else now.at - last.at, now.seconds - last.seconds
        if moved > FASTEST_SPEED * played + (FASTEST_SPEED - 1) * REPORT_SECONDS:
            self.jumps.append(Jump(last, now))
            self._latest_return, self._landed = None, now.seconds
        elif moved <= -LEAST_STEP_BACK:
            place = self._landed = now.seconds if now.paused else now.seconds - played / 2
            self._latest_return = Return(tuple(self.jumps), now, place) if self.jumps else None
        elif (back := self._latest_return) and not now.paused and now.seconds - back.seen.seconds >= KEEPS_WATCHING:
            self.returns.append(back)
            self._latest_return = None

    def jump_to_end(self, runtime: float) -> Jump | None:
        """What leaving the playback amounts to. A poll may have seen the skip that ended it."""
        seen = (jump for jump in self.jumps if jump.after.seconds >= runtime - NEAR_THE_END)
        return next(seen, self.last and Jump(self.last, self.last._replace(seconds=runtime)))

    def note_ending(self, marker: Marker) -> None:
        """Adds a return once the viewer has watched some of a closing marker that leaving had skipped."""
        end = marker.end or 0.0
        if not (self.left and self.last and end >= self.left.after.seconds - NEAR_THE_END):
            return
        left_at = self.left.before.seconds
        place = max(marker.start, left_at, self._landed)
        for_the_ending = left_at >= marker.start - REPORT_SECONDS and self._landed >= marker.start - LONGEST_RUN_UP
        if for_the_ending and place + KEEPS_WATCHING <= self.last.seconds:
            self.returns.append(Return((self.left,), self.last._replace(seconds=place), place))
            self.left = None
