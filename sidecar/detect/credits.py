"""The search for credits: sample keyframes back from the end, grow each lettered one, and weigh the block."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from sidecar.detect.blocks import LONGEST_BLOCK, Grower
from sidecar.detect.dialogue import without_dialogue
from sidecar.detect.hints import Hints
from sidecar.detect.intro import Finding
from sidecar.detect.reel import JUST_BEFORE, Reel
from sidecar.detect.request import ScanRequest
from sidecar.detect.weigh import ENOUGH, SHORTEST_CREDITS, Verdict, weigh
from sidecar.media.audio import Soundtrack
from sidecar.media.container import Media
from sidecar.media.errors import BudgetSpent, MediaUnreadable
from sidecar.model import ItemKind, Segment, Theme

# Seconds of story that are searched: from the end for the last credits, and before those for earlier ones.
LONGEST_SCENE_AFTER = {ItemKind.EPISODE: 300.0, ItemKind.MOVIE: 420.0}
LONGEST_SCENE_BETWEEN = {ItemKind.EPISODE: 75.0, ItemKind.MOVIE: 180.0}
SEARCHED_LIKE_SIBLINGS = 20.0  # enough before credits that start where the siblings' did
SIBLING_SLACK = 5.0
EARLIEST_END = 0.4  # of the duration; lettering that ends sooner is the opening's

# Short credits are followed by little, so the stride can lengthen with the story passed.
FIRST_STRIDE, FIRST_STRIDE_BETWEEN, LONGEST_STRIDE = 7.0, 12.0, 20.0
STRIDE_GROWTH = 0.12

JOINED_WITHIN = 2.0
SONG_LEAD = 5.0  # an ending song's own first and last seconds often carry no lettering


@dataclass(frozen=True)
class Credits:
    segments: tuple[Segment, ...]
    note: str = ""  # why there are none
    unsure: bool = False
    learnt: tuple[Theme, ...] = ()


def find_credits(media: Media, request: ScanRequest, find_song: Callable[[float | None], Finding]) -> Credits:
    """`find_song` finds a known ending song, and given a time it may learn the one that plays there."""
    reel, sound = Reel(media), Soundtrack.of(media)
    song = find_song(None)
    search = Search(reel, sound, replace(Hints.gather(media, request), song=song.segment), request.kind)
    try:
        search.run()
        if not song.segment and (time := search.likely_song_time()):
            song = find_song(time)
            if song.segment:
                search = Search(reel, sound, replace(search.hints, song=song.segment), request.kind)
                search.run()
    except BudgetSpent:
        segments = search.segments()
        return Credits(segments, "" if segments else "The byte budget ran out before credits were found.", True)
    if not reel.decoded_any:
        raise MediaUnreadable("no picture near the end can be decoded")
    if segments := search.segments():
        return Credits(segments, learnt=song.learnt)
    if doubtful := search.best_refused():
        seen = f"Lettering at {doubtful.block.start:.0f} s lasts {doubtful.block.length:.0f} s"
        doubt = "people talk under it" if doubtful.points >= ENOUGH else "too little shows that it is credits"
        return Credits((), f"{seen}, but {doubt}.", True, song.learnt)
    return Credits((), f"No credits were found in the last {media.duration - search.reached:.0f} s.")


class Search:
    def __init__(self, reel: Reel, sound: Soundtrack | None, hints: Hints, kind: ItemKind) -> None:
        self.hints = hints
        self.reached = reel.duration  # the earliest time looked at
        self._reel = reel
        self._sound = sound
        self._kind = kind
        self._grower = Grower(reel, hints)
        self._verdicts: list[Verdict] = []

    def run(self) -> None:
        self._walk_back(self._reel.duration)
        for time in sorted(self.hints.places(), reverse=True):
            verdict = self._try(time) if EARLIEST_END * self._reel.duration <= time < self._reel.duration else None
            if verdict and verdict.is_credits:
                self._walk_back(verdict.block.start - JUST_BEFORE)

    def segments(self) -> tuple[Segment, ...]:
        joined: list[Segment] = []
        for verdict in self._accepted():
            segment = self._widened_to_song(verdict.segment())
            if joined and segment.start - joined[-1].end <= JOINED_WITHIN:
                longer = max(joined[-1], segment, key=lambda part: part.length)
                joined[-1] = replace(longer, start=joined[-1].start, end=max(segment.end, joined[-1].end))
            else:
                joined.append(segment)
        return tuple(joined)

    def best_refused(self) -> Verdict | None:
        lasting = (verdict for verdict in self._verdicts if verdict.block.length >= SHORTEST_CREDITS)
        return max(lasting, key=lambda verdict: verdict.points, default=None)

    def likely_song_time(self) -> float | None:
        """The middle of the longest lettering over picture. On a plain ground a song would add nothing."""
        blocks = [verdict.block for verdict in self._verdicts if not verdict.block.plain]
        longest = max(blocks, key=lambda block: block.length, default=None)
        return (longest.start + longest.end) / 2 if longest and longest.length >= 2 * SHORTEST_CREDITS else None

    def _accepted(self) -> list[Verdict]:
        # Lettering from the first second on is a slide show or a title reel, with no story to end.
        return sorted(
            (
                v
                for v in self._verdicts
                if v.is_credits and v.block.start > JOINED_WITHIN and v.block.length < LONGEST_BLOCK
            ),
            key=lambda verdict: verdict.block.start,
        )

    def _walk_back(self, time: float) -> None:
        story_since = time
        while time >= EARLIEST_END * self._reel.duration and story_since - time <= self._story_searched():
            verdict = self._try(time)
            if verdict and verdict.block.start < time:
                time = verdict.block.start - JUST_BEFORE
                story_since = time if verdict.is_credits else story_since
                continue
            key = self._reel.video.span(time)[0]
            self.reached = min(self.reached, key)
            first_stride = FIRST_STRIDE_BETWEEN if self._accepted() else FIRST_STRIDE
            stride = min(first_stride + STRIDE_GROWTH * (story_since - time), LONGEST_STRIDE)
            # The keyframe after a point is never a longer stride away than the point itself.
            time = min(key - JUST_BEFORE, self._reel.video.span(key - stride)[1])

    def _story_searched(self) -> float:
        if not (accepted := self._accepted()):
            return LONGEST_SCENE_AFTER[self._kind]
        starts = [start for start, _ in self.hints.siblings]
        if starts and abs(min(starts) - accepted[0].block.start) <= SIBLING_SLACK:
            return SEARCHED_LIKE_SIBLINGS
        return LONGEST_SCENE_BETWEEN[self._kind]

    def _try(self, time: float) -> Verdict | None:
        """Weigh the block at the keyframe before `time`, unless there is none or it has been weighed."""
        if self._is_weighed(time):
            return None
        page = self._reel.sample(time)
        if self._is_weighed(page.time) or not self._grower.is_seed(page):
            return None
        later = [verdict.block.start for verdict in self._accepted() if verdict.block.start > page.time]
        block = self._grower.grow(page, min(later, default=self._reel.duration))
        verdict = weigh(block, self._reel, self.hints, any(start - block.end <= JOINED_WITHIN for start in later))
        if verdict.is_credits and self._sound and "theme" not in verdict.sources:
            start, end = without_dialogue(block, self._sound)
            verdict = replace(verdict, start=start, end=end)
        self._verdicts.append(verdict)
        return verdict

    def _is_weighed(self, time: float) -> bool:
        return any(verdict.block.start <= time <= verdict.block.end for verdict in self._verdicts)

    def _widened_to_song(self, segment: Segment) -> Segment:
        if not (song := self.hints.song):
            return segment
        start = song.start if 0 < segment.start - song.start <= SONG_LEAD else segment.start
        end = song.end if 0 < song.end - segment.end <= SONG_LEAD else segment.end
        return replace(segment, start=start, end=self._reel.duration if self._reel.duration - end < 1 else end)
