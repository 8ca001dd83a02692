"""A video as pages that are decoded and looked at once each, and only when asked for."""

import math
from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
from av.video.reformatter import VideoReformatter

from sidecar.detect.index.rhythm import rhythm_of
from sidecar.detect.spans import Span
from sidecar.detect.text.lettering import (
    CELL,
    WORKING_PIXELS,
    Grey,
    Line,
    around,
    halved,
    has_sharp_detail,
    is_smooth_around,
    off_backdrop,
)
from sidecar.detect.text.page import Page, is_bare, look_at
from sidecar.detect.text.reading import DENSE_LINES
from sidecar.media.container import Media
from sidecar.media.errors import MediaUnreadable
from sidecar.media.video import Picture, Video

HOP_SECONDS = 4.2  # the longest step from keyframe to keyframe; keyframes in between are passed over
STEP_SECONDS = 1.0  # the step from picture to picture near an edge
TICK = STEP_SECONDS / 3  # between keyframes, one picture is kept for each tick; it is also the precision of an edge
JUST_BEFORE = 0.002
DISTANT_KEYFRAMES = 12.0  # seconds; whole credits can lie between keyframes that are further apart
KEPT_PICTURES = 64
CLOSE_UP_PIXELS = WORKING_PIXELS / 4  # which costs as much as a whole picture at the usual size

# Two pictures are the same if they differ this little on average, and hardly a pixel differs much.
UNCHANGED_MEAN, CHANGED_LEVELS, MOST_CHANGED_SHARE = 0.5, 12, 0.0002

CUT_RATIO, CUT_LEVELS = 3, 3  # a cut changes the picture this many times more than motion does, and by this much more
EMBLEM_MARGIN = 0.25  # of the frame, on each side of the place where a logo has its emblem

CARDS_RATE = 0.75  # of the file's average; a stretch that takes more bytes a second may be a scene
HIDDEN_SCENE_SECONDS = 0.75  # extra bytes worth this much of the file's average picture call for a closer look

# Rolls cross the screen in 2 to 30 s.
FASTEST_ROLL = 0.5  # frame heights a second
ROLL_LIKENESS = 0.6


class Pages:
    def __init__(self, media: Media) -> None:
        self._media = media
        self.duration = media.duration
        self.video = Video(media, rough=True)
        self.decoded_any = False
        height = round(math.sqrt(WORKING_PIXELS / media.aspect) / CELL) * CELL
        self._size = 2 * round(height * media.aspect / CELL) * CELL, 2 * height
        self._scaler = VideoReformatter()
        self._pages: dict[float, Page] = {}
        self._closer: dict[float, Page] = {}
        self._keys: dict[float, Page] = {}
        self._greys: OrderedDict[int, tuple[float, Grey]] = OrderedDict()  # by tick
        self._playing: Iterator[Picture] = iter(())
        self._playhead = math.inf
        self._seeks = 0
        self._last_looked: tuple[Grey, Page] | None = None

    def at_keyframe(self, time: float) -> Page:
        """The keyframe at or before `time`. Encoders favour the blank between two cards, so look past that."""
        start, end = self.video.span(time)
        if start not in self._keys:
            try:
                picture = self.video.keyframe(start)
            except MediaUnreadable:
                return Page(start)  # what cannot be seen may be story
            self._keys[start] = self._look(picture.time, self._keep(picture))
        page = self._keys[start]
        for seconds in (STEP_SECONDS, 2 * STEP_SECONDS):
            if page.blank and start + seconds < end:
                page = self.at(start + seconds)
        return page

    def shows_scene(self, time: float) -> bool:
        """Whether a keyframe shortly before `time` is full of picture. This looks for no lettering."""
        start = self.video.span(time)[0]
        if time - start > DISTANT_KEYFRAMES:
            return False
        try:
            shown = self._greys.get(_tick(start))
            return not is_bare(off_backdrop(halved(shown[1] if shown else self._keep(self.video.keyframe(start)))))
        except MediaUnreadable:
            return True

    def at(self, time: float) -> Page:
        """The picture within a tick of `time`, at the cost of decoding from the keyframe before it."""
        shown = self._grey_at(time)
        return self._look(*shown) if shown else Page(time)

    def seen_in(self, span: Span) -> list[Page]:
        """The pages in `span` that have been looked at. Reads nothing."""
        return [page for time, page in self._pages.items() if span.holds(time)]

    def look_closer(self, page: Page, expected: list[Line]) -> Page:
        """Thin lettering over a busy picture is easily missed, so look again where some is expected."""
        place = around(expected).padded(2 * CELL, CELL)
        # Of a full page, a band through the middle is enough.
        place = place.padded(0, min(0.0, (CLOSE_UP_PIXELS / place.width - place.height) / 2))
        if page.time not in self._closer and (shown := self._grey_at(page.time)):
            self._closer[page.time] = look_at(page.time, shown[1], closely=place)
        return self._closer.get(page.time, page)

    def is_rolling(self, page: Page) -> bool:
        """Whether a page's lines move straight up, which subtitles, tickers and cards do not."""
        shown = self._grey_at(page.time) if page.lines else None
        later = self._grey_at(page.time + TICK) if shown else None
        if not shown or not later or later[0] <= shown[0]:
            return False
        before, after = halved(shown[1]), halved(later[1])
        reach = math.ceil(FASTEST_ROLL * (later[0] - shown[0]) * before.shape[0])
        lines = sorted(page.lines, key=lambda line: -line.width)[:DENSE_LINES]
        return 2 * sum(_rises(line, before, after, reach) for line in lines) > len(lines)

    def is_logo(self, page: Page) -> bool:
        """A crisp emblem on an even ground, stiller than any camera's picture, and with no subtitle."""
        shown = self._grey_at(page.time) if page.bare and (page.text or not page.lines) else None
        later = self._grey_at(page.time + 2 * TICK) if shown and has_sharp_detail(halved(shown[1])) else None
        return shown is not None and later is not None and _unchanged(shown[1], later[1])

    def has_drawn_ground(self, page: Page) -> bool:
        """Whether the picture is a smooth wash of colour, except in its middle and its lettering."""
        if not (shown := self._grey_at(page.time)):
            return False
        small = halved(shown[1])
        height, width = small.shape
        middle = Line(0, 0, width, height).padded(-EMBLEM_MARGIN * width, -EMBLEM_MARGIN * height)
        return is_smooth_around(small, around([middle, *(line.padded(CELL, 0) for line in page.lines)]))

    def has_cut(self, span: Span) -> bool:
        """Whether most of the picture changes at once within `span`. A fade, or lettering that appears, is no cut."""
        shown = [self._grey_at(tick * TICK) for tick in range(_tick(span.start), _tick(span.end) + 1)]
        samples = [picture[1][::8, ::8].astype(np.int16) for picture in shown if picture]
        steps = [0.0, *(float(np.median(np.abs(a - b))) for a, b in pairwise(samples)), 0.0]
        return len(samples) < len(shown) or any(
            step > CUT_RATIO * max(before, after) + CUT_LEVELS
            for before, step, after in zip(steps, steps[1:], steps[2:], strict=False)
        )

    def may_hide_scene(self, start: float, end: float) -> bool:
        """Whether the index leaves room for a scene between two plain pages. At a constant bit rate it always does."""
        around = rhythm_of(self._media, Span(start - DISTANT_KEYFRAMES, end + DISTANT_KEYFRAMES))
        between = around[(around[:, 0] + around[:, 1] > start + TICK) & (around[:, 0] < end - TICK)]
        if not len(between) or between[:, 1].sum() < end - start - 2 * TICK:
            return True
        usual, rates = self._media.source.size / self.duration, between[:, 2] / between[:, 1]
        extra = (rates - np.quantile(around[:, 2] / around[:, 1], 0.25)) * between[:, 1]
        # A roll takes an even rate, so a still card within it shows by taking less.
        is_low_and_even = rates.max() <= min(CARDS_RATE * usual, 1.5 * rates.min())
        return not (is_low_and_even and extra.max() <= HIDDEN_SCENE_SECONDS * usual)

    def _look(self, time: float, grey: Grey) -> Page:
        if time not in self._pages:
            self._pages[time] = self._look_afresh(time, grey)
        return self._pages[time]

    def _look_afresh(self, time: float, grey: Grey) -> Page:
        """A card stays up for many pictures, and is searched and read only once."""
        last_grey, last = self._last_looked or (None, Page(time))
        if last_grey is not None and _unchanged(grey, last_grey):
            return replace(last, time=time)
        page = look_at(time, grey)
        if page.text and last.text and page.text.same_as(last.text):
            page = replace(page, text=last.text)
        self._last_looked = grey, page
        return page

    def _grey_at(self, time: float) -> tuple[float, Grey] | None:
        tick = _tick(min(max(time, 0), self.duration))
        if tick in self._greys:
            return self._greys[tick]
        target = min((tick + 1) * TICK, self.duration) - JUST_BEFORE
        start = self.video.span(target)[0]
        if self._seeks != self._media.seeks or not start - TICK <= self._playhead < tick * TICK:
            self._playing = _held(self.video.pictures(target, math.inf, every_frame=False))
        try:
            last = self._play_to(tick)
        except MediaUnreadable:
            return None
        return (last.time, self._keep(last)) if last else None

    def _play_to(self, tick: int) -> Picture | None:
        """Where the picture ends before the sound does, its last frame stays on screen."""
        picture, self._playhead = None, math.inf
        for picture in self._playing:
            if _tick(picture.time) >= tick:
                self._playhead, self._seeks = picture.time, self._media.seeks
                break
            if _tick(picture.time) not in self._greys and _tick(picture.time) > tick - KEPT_PICTURES:
                self._keep(picture)
        return picture

    def _keep(self, picture: Picture) -> Grey:
        self.decoded_any = True
        tick = _tick(picture.time)
        if tick not in self._greys or self._greys[tick][0] != picture.time:
            frame = self._scaler.reformat(picture.frame, *self._size, "gray", interpolation="AREA", threads=1)
            self._greys[tick] = picture.time, picture.upright(frame.to_ndarray().astype(np.uint8))
            if len(self._greys) > KEPT_PICTURES:
                self._greys.popitem(last=False)
        return self._greys[tick][1]


def _tick(time: float) -> int:
    return math.floor(time / TICK + 1e-6)


def _held(pictures: Iterator[Picture]) -> Iterator[Picture]:
    """Repeats a picture at each tick for which it stays up. Some encoders drop the repeated frames of a still card."""
    shown = None
    for picture in pictures:
        if shown and picture.time - shown.time > 2 * TICK:
            yield from (Picture(tick * TICK, shown.frame) for tick in range(_tick(shown.time) + 1, _tick(picture.time)))
        yield (shown := picture)


def _unchanged(a: Grey, b: Grey) -> bool:
    difference = np.abs(a[::3, ::3].astype(np.int16) - b[::3, ::3])
    return bool(difference.mean() < UNCHANGED_MEAN and (difference > CHANGED_LEVELS).mean() < MOST_CHANGED_SHARE)


def _rises(line: Line, before: Grey, after: Grey, reach: int) -> bool:
    """Whether the line's upright strokes are found again higher up, rather than where they were."""
    top, left = max(0, round(line.top)), max(0, round(line.left))
    strokes = np.diff(line.cut_from(before).astype(np.float32), axis=1)
    height, width = strokes.shape
    column = np.diff(after[max(0, top - reach) : top + height, left : left + width + 1].astype(np.float32), axis=1)
    places = np.lib.stride_tricks.sliding_window_view(column, strokes.shape)[:, 0]
    likeness = (places * strokes).sum(axis=(1, 2)) / (np.sqrt((places**2).sum(axis=(1, 2)) * (strokes**2).sum()) + 1)
    return bool(likeness.max() >= ROLL_LIKENESS and likeness.argmax() < len(likeness) - 1)
