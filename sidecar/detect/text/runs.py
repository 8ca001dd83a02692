"""Following lettering from one picture to the whole run of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from sidecar.detect.index.chapters import LONGEST_CREDITS
from sidecar.detect.spans import Span, without
from sidecar.detect.text.page import Page
from sidecar.detect.text.pages import HOP_SECONDS, JUST_BEFORE, STEP_SECONDS, TICK, Pages
from sidecar.detect.text.story import without_story_at_ends
from sidecar.detect.text.wording import Wording

LONGEST_BLANK, LONGEST_BLANK_AT_END = 10.0, 30.0  # logos included
# Seconds of picture that may lie between two cards: plain cards, cards over picture, and those in a song or chapter.
LONGEST_FADE, LONGEST_PAUSE, LONGEST_BACKED_PAUSE = 2.0, 4.0, 15.0
LONGEST_STRIDE = 20.0  # seconds between two pictures that are looked at
SHORTEST_SCENE = 1.5  # less picture than this at the very end is a sting or a stray frame

BACK, ON = -1, 1


class Role(Enum):
    LETTERING = auto()
    BLANK = auto()
    PICTURE = auto()  # story, unless more lettering follows it shortly


@dataclass(frozen=True)
class LetteringRun:
    span: Span
    pages: tuple[Page, ...]  # those that were looked at, in order
    refused: tuple[Span, ...] = ()  # lettering before and after it that may be story


class RunFinder:
    """Hops from keyframe to keyframe while they show lettering, and decodes between them only at an edge."""

    def __init__(self, pages: Pages, backed: Sequence[Span]) -> None:
        """`backed` is where a chapter or an ending song suggests credits."""
        self._pages = pages
        self._backed = backed

    def is_promising(self, page: Page) -> bool:
        """Following is costly, and most lettering over picture is a sign: that needs a neighbour in its style."""
        if not page.text or self._role(page, [page]) is not Role.LETTERING:
            return False
        if page.plain or page.dense or page.lies_in(self._backed) or page.text.wording is Wording.CREDIT:
            return True
        neighbours = (self._pages.at_keyframe(time) for way in (BACK, ON) for time in self._hops(page, way)[:1])
        return any(page.is_another_card_like(other) for other in neighbours)

    def run_through(self, first_seen: Page, limit: float) -> LetteringRun:
        """`limit` is where the next credits start, or the end of the video. The run has no pages if all is story."""
        latest = limit if limit == self._pages.duration else limit - JUST_BEFORE
        pages, bounds, seen = [first_seen], Span(0.0, latest), []
        while True:
            pages, reached_bound = self._follow(pages, ON, bounds.end)
            pages = self._follow(pages[::-1], BACK, bounds.start)[0][::-1]
            seen += pages
            is_last = reached_bound and bounds.end == latest
            kept = without_story_at_ends(pages, seen, self._pages, self._backed, is_last=is_last)
            if len(kept) in (0, len(pages)):
                end = limit if is_last else pages[-1].time
                span, times = Span(pages[0].time, end), [page.time for page in seen]
                refused = without(Span(min(times), max(times)), [span])
                return LetteringRun(span, tuple(kept), tuple(refused))
            # The true edge lies between a page of story and the nearest page kept.
            start = max((page.time + TICK for page in pages if page.time < kept[0].time), default=bounds.start)
            end = min((page.time - TICK for page in pages if page.time > kept[-1].time), default=bounds.end)
            pages, bounds = kept, Span(start, end)

    def judged_within(self, run: LetteringRun, page: Page) -> tuple[Page, bool]:
        """A page that lies among those of a run, after a closer look, and whether it belongs to the run."""
        lettered = [one for one in run.pages if one.text]
        before = [one for one in lettered if one.time <= page.time] or lettered[:1]
        page = self._look_again(page, before)
        return page, self._role(page, before, is_decoding=True) is not Role.PICTURE

    def _follow(self, pages: list[Page], way: int, bound: float) -> tuple[list[Page], bool]:
        """Adds the pages that come next in one direction, and tells whether they last up to `bound`."""
        pages = list(pages)
        while abs(pages[-1].time - pages[0].time) < LONGEST_CREDITS:
            page, reached_bound = self._next_keyframe(pages, way, bound), False
            if not page:
                page, reached_bound = self._next_picture(pages, way, bound)
            if not page:
                return pages + ([] if reached_bound else self._last_ticks(pages, way, bound)), reached_bound
            pages.append(page)
        return pages, False

    def _hops(self, page: Page, way: int) -> list[float]:
        """The keyframes within a hop, furthest first, or else the nearest one."""
        span = self._pages.video.span
        times: list[float] = []
        start, end = span(page.time)
        time = end if way == ON else start if page.time - start > TICK else span(start - JUST_BEFORE)[0]
        while time < self._pages.duration and way * (time - (times or [page.time])[-1]) > JUST_BEFORE:
            if times and abs(time - page.time) > HOP_SECONDS:
                break
            times.append(time)
            time = span(time)[1] if way == ON else span(time - JUST_BEFORE)[0]
        return times[::-1]

    def _next_keyframe(self, pages: list[Page], way: int, bound: float) -> Page | None:
        last = pages[-1]
        if last.plain and last.dense and (far := self._along_a_roll(last, way, bound)):
            return far
        for time in (time for time in self._hops(last, way) if way * (bound - time) >= 0):
            page = self._look_again(self._pages.at_keyframe(time), pages)
            is_new = way * (page.time - last.time) > 0 and way * (bound - page.time) >= 0
            # Where the ground changes, a scene under the cards may end, so that is found to the second.
            if is_new and page.plain == last.plain and self._role(page, pages) is Role.LETTERING:
                is_near = abs(page.time - last.time) <= HOP_SECONDS
                if is_near or not (page.plain and self._pages.may_hide_scene(*sorted((last.time, page.time)))):
                    return page
        return None

    def _along_a_roll(self, last: Page, way: int, bound: float) -> Page | None:
        """A roll takes an even rate of bytes, so the index shows how far it goes on."""
        for seconds in (LONGEST_STRIDE, LONGEST_STRIDE / 2):
            key = self._pages.video.span(last.time + way * seconds)[0]
            is_far = way * (bound - last.time) > seconds + HOP_SECONDS and way * (key - last.time) > HOP_SECONDS
            if is_far and not self._pages.may_hide_scene(*sorted((last.time, key))):
                page = self._pages.at_keyframe(key)
                return page if page.plain and page.dense and page.text and way * (bound - page.time) > 0 else None
        return None

    def _next_picture(self, pages: list[Page], way: int, bound: float) -> tuple[Page | None, bool]:
        """Steps on through blanks and short pauses. Also tells whether only those lie before `bound`."""
        time, pause = pages[-1].time, 0.0
        to_the_end = bound == self._pages.duration
        while way * (bound - time) > TICK / 2:
            step = min(STEP_SECONDS, abs(bound - time))
            time += way * step
            # After that much black, plain credits have begun, and the scene before them is costly to decode.
            after_black = pages[-1].time - time > LONGEST_FADE + TICK and pages[-1].plain
            if after_black and self._pages.shows_scene(time):
                return None, False
            page = self._look_again(self._pages.at(time), pages)
            if way * (page.time - pages[-1].time) <= 0 or way * (page.time - bound) > 0:
                continue
            role = self._role(page, pages, is_decoding=True)
            if role is Role.LETTERING:
                return page, False
            pause += step * (role is Role.PICTURE)
            is_sting = to_the_end and bound - time + pause <= SHORTEST_SCENE
            if role is Role.PICTURE and pause > self._longest_pause(pages, page) and not is_sting:
                return None, False
            if abs(time - pages[-1].time) - pause > (LONGEST_BLANK_AT_END if to_the_end else LONGEST_BLANK):
                return None, False
        return None, way == ON and pause <= SHORTEST_SCENE

    def _last_ticks(self, pages: list[Page], way: int, bound: float) -> list[Page]:
        """The lettered pictures within a step of the last one found."""
        found: list[Page] = []
        for ticks in range(1, round(STEP_SECONDS / TICK)):
            page = self._look_again(self._pages.at(pages[-1].time + way * ticks * TICK), pages)
            if way * (page.time - bound) > 0 or self._role(page, pages, is_decoding=True) is not Role.LETTERING:
                break
            found += [page] if way * (page.time - pages[-1].time) > 0 else []
        return found

    def _look_again(self, page: Page, pages: list[Page]) -> Page:
        """Fine lettering over a busy picture is easily missed, so look closer where the last pages had theirs."""
        if page.text or page.blank or pages[-1].plain:
            return page
        expected = [line for recent in _recent(pages) if recent.text for line in recent.text.lines]
        closer = self._pages.look_closer(page, expected)
        return closer if closer.text else page

    def _longest_pause(self, pages: list[Page], pause: Page) -> float:
        if all(page.plain for page in pages if abs(page.time - pages[-1].time) <= 2 * HOP_SECONDS):
            return LONGEST_FADE if pause.bare else 0.0
        return LONGEST_BACKED_PAUSE if pause.lies_in(self._backed) else LONGEST_PAUSE

    def _role(self, page: Page, pages: list[Page], *, is_decoding: bool = False) -> Role:
        """What a page is beside the run so far. Tests of motion need more pictures, so most wait for `is_decoding`."""
        is_rolling = self._pages.is_rolling
        if page.blank:
            return Role.BLANK
        if not page.text:
            # A roll comes in through the subtitles' place and leaves through the top.
            if (page.bare or (is_decoding and page.lines and is_rolling(pages[-1]))) and is_rolling(page):
                return Role.LETTERING
            return Role.BLANK if page.is_empty_below or (is_decoding and self._pages.is_logo(page)) else Role.PICTURE
        if not page.dense and self._reads_as_story(page, pages) and not is_rolling(page):
            return Role.PICTURE
        belongs = (
            page.plain
            or any(page.styled_like(recent) for recent in _recent(pages))
            or page.lies_in(self._backed)
            or page.text.wording is Wording.CREDIT
            or (any(recent.dense for recent in _recent(pages)) and is_rolling(page))
            or self._pages.is_logo(page)
        )
        return Role.LETTERING if belongs else Role.PICTURE

    def _reads_as_story(self, page: Page, pages: list[Page]) -> bool:
        assert page.text
        if page.has_unknown_script and len(page.text.lines) == 1 and not page.lies_in(self._backed):
            return not any(recent.has_unknown_script and page.styled_like(recent) for recent in _recent(pages))
        if page.text.wording is Wording.MAYBE_CREDIT:
            return not any(map(page.styled_like, _recent(pages)))
        return page.text.wording is Wording.SENTENCE


def _recent(pages: list[Page]) -> list[Page]:
    """The nearest pages whose lettering the next one is compared with."""
    return [page for page in pages if page.text][-3:]
