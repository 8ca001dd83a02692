"""Growing one lettered picture into the whole block of credits around it."""

from dataclasses import dataclass
from enum import Enum, auto

from sidecar.detect.hints import Hints
from sidecar.detect.page import Page, Text, built_up
from sidecar.detect.reel import JUST_BEFORE, TICK, Reel
from sidecar.detect.wording import Wording

HOP_SECONDS = 4.2  # the most that is stepped over between two keyframes, where they come more often
STEP_SECONDS = 1.0  # and between two pictures near an edge
LONGEST_BLANK = 10.0  # between two cards, logos included
LONGEST_PAUSE = 4.0  # between two cards over picture; next to plain cards, any picture ends the block
LONGEST_FADE = 2.0  # unless it may be a card too faint to make out, or one worded as a sentence
LONGEST_PAUSE_IN_SONG = 15.0
LONGEST_BLANK_END = 30.0
ROLL_EXIT_SECONDS = 8.0  # for the slowest roll to cross the top of the picture
SHORTEST_SCENE = 1.5  # less picture than this at the very end is a sting or a stray frame
LONGEST_BLOCK = 20 * 60

BACK, ON = -1, 1


class Fit(Enum):
    CREDITS = auto()
    BLANK = auto()
    PICTURE = auto()  # story, unless more cards follow it shortly


@dataclass(frozen=True)
class Block:
    start: float
    end: float
    pages: tuple[Page, ...]  # those that were looked at, in order

    @property
    def length(self) -> float:
        return self.end - self.start

    @property
    def plain(self) -> bool:
        return 2 * sum(page.plain for page in self.pages) > len(self.pages)


class Grower:
    """Hops from keyframe to keyframe while they show credits, and decodes between them only at an edge."""

    def __init__(self, reel: Reel, hints: Hints) -> None:
        self._reel = reel
        self._hints = hints
        self._banned: list[Text] = []

    def is_seed(self, page: Page) -> bool:
        """Growing is costly, so lettering over picture must show some promise first: most of it is signs."""
        if not page.text or self._is_prose(page) or self._is_banned(page):
            return False
        if page.plain or page.dense or self._hints.cover(page.time) or page.text.wording is Wording.CREDIT:
            return True
        neighbours = (self._reel.sample(time) for way in (BACK, ON) if (time := self._hop(page, way)) is not None)
        return any(
            other.text and other.styled_like(page) and not other.text.resembles(page.text) for other in neighbours
        )

    def grow(self, seed: Page, limit: float) -> Block:
        """`limit` is where the block after this one starts, or the end of the video."""
        later, reached_limit = self._follow(seed, ON, limit)
        pages = [*reversed(self._follow(seed, BACK, 0.0)[0]), seed, *later]
        strays = self._strays(pages)
        others = [page for page in pages if page.text and not any(page.text.resembles(text) for text in strays)]
        if strays and others:
            self._banned += strays
            return self.grow(others[len(others) // 2], limit)
        pages = self._without_opening_prose(pages)
        return Block(pages[0].time, limit if reached_limit else pages[-1].time, tuple(pages))

    def _strays(self, pages: list[Page]) -> list[Text]:
        """Lettering over picture at either end that is styled like no other card: a sign that happens to name a job."""
        lettered = [(page, page.text) for page in pages if page.text]
        strays = []
        for page, text in (lettered[0], lettered[-1]):
            is_company_card = page is lettered[-1][0] and text.wording is Wording.CREDIT and not text.reading.jobs
            if page.plain or page.bare or page.dense or is_company_card or self._hints.in_song(page.time):
                continue
            if not any(page.styled_like(other) and not text.resembles(its) for other, its in lettered):
                strays += [] if self._reel.is_rolling(page) or text in self._banned else [text]
        return strays

    def _follow(self, seed: Page, way: int, limit: float) -> tuple[list[Page], bool]:
        """The pages of credits on one side of the seed, nearest first, and whether they last up to `limit`."""
        pages = [seed]
        while abs(pages[-1].time - seed.time) < LONGEST_BLOCK:
            if page := self._next_keyframe(pages, way, limit):
                pages.append(page)
            elif way == BACK and self._starts_chapter(pages):
                break
            else:
                found, reached_limit = self._next_picture(pages, way, limit)
                if not found:
                    return pages[1:] + ([] if reached_limit else self._last_ticks(pages, way)), reached_limit
                pages.append(found)
        return pages[1:], False

    def _hop(self, page: Page, way: int) -> float | None:
        """The furthest keyframe within a hop, or else the nearest one."""
        span = self._reel.video.span
        start, end = span(page.time)
        if way == ON:
            return None if end >= self._reel.duration else max(end, span(page.time + HOP_SECONDS)[0])
        nearest = start if page.time - start > TICK else span(start - JUST_BEFORE)[0]
        return min(nearest, span(page.time - HOP_SECONDS)[1]) if nearest < page.time - JUST_BEFORE else None

    def _next_keyframe(self, pages: list[Page], way: int, limit: float) -> Page | None:
        last, time = pages[-1], self._hop(pages[-1], way)
        # After a hop too far, the keyframes that it passed over are still cheaper than decoding.
        while time is not None and way * (time - last.time) > TICK / 2:
            page = self._with_care(self._reel.sample(time), pages)
            is_new = way * (page.time - last.time) > 0 and way * (limit - page.time) >= 0
            if is_new and self._fit(page, pages) is Fit.CREDITS:
                risky = page.plain and last.plain and self._reel.may_hide_scene(*sorted((last.time, page.time)))
                changed = page.plain != last.plain and abs(page.time - last.time) > HOP_SECONDS
                if not risky and not changed:
                    return page
            time = self._reel.video.span(time)[1] if way == BACK else self._reel.video.span(time - JUST_BEFORE)[0]
        return None

    def _next_picture(self, pages: list[Page], way: int, limit: float) -> tuple[Page | None, bool]:
        """Step on through blanks and short pauses to the next page of credits."""
        time, picture_seconds = pages[-1].time, 0.0
        to_the_end = way == ON and limit == self._reel.duration
        while way * (limit - time) > TICK / 2:
            step = min(STEP_SECONDS, abs(limit - time))
            time += way * step
            page = self._with_care(self._reel.at(time), pages)
            if way * (page.time - pages[-1].time) <= 0:
                continue
            fit = self._fit(page, pages, between_keyframes=True)
            if fit is Fit.CREDITS:
                return page, False
            picture_seconds += step * (fit is Fit.PICTURE)
            is_sting = to_the_end and limit - time + picture_seconds <= SHORTEST_SCENE
            if fit is Fit.PICTURE and picture_seconds > self._pause(pages, page) and not is_sting:
                return None, False
            if abs(time - pages[-1].time) > (LONGEST_BLANK_END if to_the_end else LONGEST_BLANK) + picture_seconds:
                return None, False
        return None, picture_seconds <= SHORTEST_SCENE

    def _last_ticks(self, pages: list[Page], way: int) -> list[Page]:
        """The pictures of credits within a step of the last one found."""
        found: list[Page] = []
        for ticks in range(1, round(STEP_SECONDS / TICK)):
            page = self._with_care(self._reel.at(pages[-1].time + way * ticks * TICK), pages)
            if self._fit(page, pages, between_keyframes=True) is not Fit.CREDITS:
                break
            found += [page] if way * (page.time - pages[-1].time) > 0 else []
        return found

    def _starts_chapter(self, pages: list[Page]) -> bool:
        """A credits chapter that opens on this keyframe, after one that is story, saves decoding up to it."""
        first = pages[-1]
        if not any(abs(chapter.start - first.time) <= TICK for chapter in self._hints.chapters):
            return False
        before = self._reel.sample(first.time - 2 * TICK)
        return first.plain and self._fit(before, pages) is Fit.PICTURE

    def _with_care(self, page: Page, pages: list[Page]) -> Page:
        if page.text or page.blank or pages[-1].plain:
            return page
        expected = [line for model in _models(pages) if model.text for line in model.text.lines]
        closer = self._reel.look_closer(page, expected)
        return closer if closer.text else page

    def _pause(self, pages: list[Page], pause: Page) -> float:
        if self._hints.in_song(pause.time):
            return LONGEST_PAUSE_IN_SONG
        recent = [page for page in pages if abs(page.time - pages[-1].time) <= 2 * HOP_SECONDS]
        if not all(page.plain for page in recent):
            return LONGEST_PAUSE
        return LONGEST_FADE if pause.bare else 0.0

    def _fit(self, page: Page, pages: list[Page], *, between_keyframes: bool = False) -> Fit:
        if page.blank:
            return Fit.BLANK
        if not page.text:
            # A roll comes in through the subtitles' place and leaves through the top.
            near_roll = page.bare or (between_keyframes and bool(page.lines) and self._reel.is_rolling(pages[-1]))
            if (near_roll and self._reel.is_rolling(page)) or self._is_last_of_roll(page, _models(pages)[-1]):
                return Fit.CREDITS
            return Fit.BLANK if between_keyframes and self._reel.is_logo(page) else Fit.PICTURE
        if self._is_prose(page) or self._is_banned(page):
            return Fit.PICTURE
        models = _models(pages)
        belongs = (
            page.plain
            or any(page.styled_like(model) for model in models)
            or self._hints.in_song(page.time)
            or page.text.wording is Wording.CREDIT
            or (any(model.dense for model in models) and self._reel.is_rolling(page))
            or self._reel.is_logo(page)
        )
        return Fit.CREDITS if belongs else Fit.PICTURE

    def _is_last_of_roll(self, page: Page, model: Page) -> bool:
        """The last lines leave the picture before their rise can be measured."""
        if not (page.plain and page.lines and model.text and 0 < page.time - model.time <= ROLL_EXIT_SECONDS):
            return False
        is_above = max(line.middle for line in page.lines) < min(line.middle for line in model.text.lines)
        return is_above and self._reel.is_rolling(model)

    def _is_banned(self, page: Page) -> bool:
        return not page.plain and any(page.text and page.text.resembles(text) for text in self._banned)

    def _is_prose(self, page: Page) -> bool:
        if not page.text or page.dense:
            return False
        return page.text.wording is Wording.PROSE and not self._reel.is_rolling(page)

    def _without_opening_prose(self, pages: list[Page]) -> list[Page]:
        """Inside a block, what may be a sentence passes, as small print must. It never opens one."""
        first, prose_before, writing = 0, False, built_up(pages)
        for number, page in enumerate(pages):
            if not page.text:
                continue
            if self._may_be_story(page, writing):
                prose_before = True
            elif prose_before:
                first, prose_before = number, False
            if page.text.reading.jobs or (not prose_before and page.time - pages[first].time > 2 * HOP_SECONDS):
                break
        kept = pages[first:]
        # The first page kept may be a keyframe some way into the credits.
        while first and (time := kept[0].time - STEP_SECONDS) > pages[first - 1].time:
            page = self._reel.at(time)
            is_credits = self._fit(page, kept[::-1], between_keyframes=True) is Fit.CREDITS
            if (
                page.time >= kept[0].time
                or not is_credits
                or self._may_be_story(page, built_up([*pages[:first], page]))
            ):
                break
            kept.insert(0, page)
        return kept

    def _may_be_story(self, page: Page, writing: set[Text]) -> bool:
        if not page.text or page.text.wording is Wording.CREDIT:
            return False
        is_doubtful = page.text.wording is Wording.MAYBE_PROSE or page.text in writing
        return page.text.wording is Wording.PROSE or (is_doubtful and not self._reel.is_rolling(page))


def _models(pages: list[Page]) -> list[Page]:
    """The nearest pages whose lettering the next one is compared with."""
    return [page for page in pages if page.text][-3:]
