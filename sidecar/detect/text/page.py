"""What one picture shows, as far as credits are concerned."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise
from statistics import median

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from sidecar.detect.text.lettering import (
    BODY,
    Grey,
    Line,
    around,
    find_lines,
    halved,
    has_marks_in_margins,
    in_body,
    in_corner,
    lines_on_even_ground,
    off_backdrop,
)
from sidecar.detect.text.models import STRIP_HEIGHT, read_line
from sidecar.detect.text.wording import LEGIBLE, Reading, Wording, is_notice, judge_line

BLANK_SHARE = 0.0003  # of the pixels may differ from the backdrop in a blank picture: dust and noise
PLAIN_SHARE = 0.01  # and in a plain one, outside its lettering
MOSTLY_BACKDROP = 0.2
DEEP_PIXELS, MOST_DEEP_SHARE = 12, 0.15
DENSE_LINES = 7
LINES_READ = 3
ROLL_SHAPE = 0.7  # a dense page's typical line counts as this much of its length
SLIGHT_SHAPE = 4.0  # line heights of lettering in all; less than this is as often texture as text

SAME_HEIGHT = 1.4  # the ratio within which two pages' letters count as one size
SAME_PLACE = 0.04  # of the frame's width
SAME_WIDTH = 0.08  # of a line's own
SAME_BOX_PIXELS = 2.5
KEPT_SHARE = 0.5  # more than a heading over a changing name

WIDEST_STRIP = 400  # pixels; reading costs in proportion to width, and the model copes with squeezed letters
STRETCHES = (1.0, 1.5)  # narrow type loses letters unless it is widened
CERTAIN = 0.96
FEWEST_LETTERS = 0.55  # for each line height of a strip's length; even square or spaced-out letters give more
LONGEST_STRIP = 14  # line heights; of a longer line only the end is read
MARGIN = 0.25  # line heights, so that a final full stop is not cut off


@dataclass(eq=False)
class Text:
    """The lines of a picture that may be credits. They are read only when asked, and only as far as needed."""

    lines: list[Line]
    strips: list[Grey] = field(repr=False)  # the lines worth reading

    @classmethod
    def of(cls, lines: list[Line], grey: Grey) -> "Text":
        return cls(lines, [_strip(grey, line) for line in _worth_reading(lines)])

    @cached_property
    def line_height(self) -> float:
        return median(line.height for line in self.lines)

    @cached_property
    def reading(self) -> Reading:
        """The first line that is a credit, a notice or a sentence decides. Failing that, the widest does."""
        # One long line is much for a card, and nothing special in a list.
        is_list = len(self.lines) >= DENSE_LINES
        usual_shape = median(line.width / line.height for line in self.lines) * ROLL_SHAPE
        readings = []
        for number, strip in enumerate(self.strips):
            line = self._widest if number == 0 else _read(strip)
            readings.append(judge_line(*line, usual_shape if is_list else strip.shape[1] / strip.shape[0]))
            if readings[-1].wording is Wording.SENTENCE and not is_list and self._is_notice():
                return Reading(Wording.NOTICE)
            if readings[-1].wording in (Wording.CREDIT, Wording.NOTICE, Wording.SENTENCE):
                return readings[-1]
        wordings = [reading.wording for reading in readings]
        # A credit has a job and a name, so one line that cannot be read may as well be a short sentence.
        if not is_list and (Wording.UNCLEAR in wordings or wordings == [Wording.ILLEGIBLE]):
            return Reading(Wording.UNCLEAR)
        return readings[0]

    @property
    def wording(self) -> Wording:
        return self.reading.wording

    @property
    def is_legible(self) -> bool:
        return self._widest[1] >= LEGIBLE

    def resembles(self, other: "Text") -> bool:
        """Perhaps the same words, moved or a little nearer, as a sign is when the camera moves."""
        return len(self.lines) == len(other.lines) and all(
            abs(a.width - b.width) <= SAME_WIDTH * a.width for a, b in zip(self.lines, other.lines, strict=True)
        )

    def says_the_same(self, other: "Text") -> bool:
        """Two names are often of one width, so on cards that resemble each other the widest lines are compared."""
        if not self.resembles(other):
            return False
        if len(self.lines) >= DENSE_LINES or not (self.is_legible and other.is_legible):
            return True
        return SequenceMatcher(None, self._widest[0], other._widest[0]).ratio() > 0.5

    def same_as(self, other: "Text") -> bool:
        return len(self.lines) == len(other.lines) and all(map(_same_box, self.lines, other.lines))

    def grows_into(self, later: "Text") -> bool:
        """Its lines stay and more appear below, as on a terminal, in a chat or in a letter being written."""
        kept = sum(any(_same_box(line, other) for other in later.lines) for line in self.lines)
        is_longer = around(later.lines).bottom > around(self.lines).bottom + self.line_height / 2
        return is_longer and kept > KEPT_SHARE * len(self.lines)

    @cached_property
    def _widest(self) -> tuple[str, float]:
        return _read(self.strips[0])

    def _is_notice(self) -> bool:
        """What makes a sentence small print or thanks may stand anywhere in it, so all of it is read."""
        strips = sorted(zip(_worth_reading(self.lines), self.strips, strict=True), key=lambda pair: pair[0].top)
        pieces = (
            piece
            for _, strip in strips
            for piece in np.array_split(strip, 1 + strip.shape[1] // (LONGEST_STRIP * len(strip)), axis=1)
        )
        return is_notice(" ".join(_read(piece)[0] for piece in pieces))


@dataclass(frozen=True)
class Page:
    time: float
    text: Text | None = None
    lines: tuple[Line, ...] = ()  # those above and below the body too, but for channel logos
    blank: bool = False
    plain: bool = False  # nothing but lettering, on one even shade
    bare: bool = False  # mostly one even shade, like a logo, a fading card or a very dark scene
    width: int = 0
    is_empty_below: bool = False  # but for the top margin, through which a roll leaves

    @property
    def dense(self) -> bool:
        return len(self.lines) >= DENSE_LINES

    def is_another_card_like(self, other: "Page") -> bool:
        return bool(self.text and other.text and self.styled_like(other) and not self.text.says_the_same(other.text))

    def styled_like(self, other: "Page") -> bool:
        """Lettering of the same size and alignment, on the same kind of ground."""
        if not (self.text and other.text) or self.plain != other.plain:
            return False
        small, large = sorted((self.text.line_height, other.text.line_height))
        aligned = any(
            abs(mine - theirs) <= SAME_PLACE * self.width
            for mine, theirs in zip(_alignment(self.text.lines), _alignment(other.text.lines), strict=True)
        )
        return large <= SAME_HEIGHT * small and (aligned or (self.dense and other.dense))


def look_at(time: float, grey: Grey, closely: Line | None = None) -> Page:
    """`closely` confines the search to one place, where it then finds finer lettering."""
    small = halved(grey)
    marked = off_backdrop(small)
    if marked.mean() <= BLANK_SHARE and not has_marks_in_margins(small):
        return Page(time, blank=True)
    bare = bool(marked.mean() <= MOSTLY_BACKDROP)
    if bare and (lines := lines_on_even_ground(small)) and _share_outside(marked, lines) <= PLAIN_SHARE:
        page = _page(time, grey, small, lines, plain=True, bare=True)
        if page.dense or (page.text and page.text.is_legible):  # and so no row of lights in the dark
            return page
    lines = find_lines(grey, small, close_up=closely is not None, within=closely)
    if bare and (not lines or _share_outside(marked, lines) > PLAIN_SHARE) and _is_thin(marked):
        lines = find_lines(grey, small, close_up=True)
    return _page(time, grey, small, lines, plain=_share_outside(marked, lines) <= PLAIN_SHARE, bare=bare)


def _page(time: float, grey: Grey, small: Grey, lines: list[Line], *, plain: bool, bare: bool) -> Page:
    text = _text_in_body(lines, grey, small, plain) or _text_in_margin(lines, grey, small)
    kept = [line for line in lines if not in_corner(line, small) and (text or not in_body(line, small))]
    is_empty_below = plain and bool(lines) and all(line.middle < BODY[0] * len(small) for line in lines)
    return Page(time, text, tuple(kept), plain=plain, bare=bare, width=small.shape[1], is_empty_below=is_empty_below)


def _text_in_body(lines: list[Line], grey: Grey, small: Grey, plain: bool) -> Text | None:
    body = [line for line in lines if in_body(line, small)]
    if not body:
        return None
    if len(body) == 1:  # a card may reach from the body into a margin
        lines = [line for line in lines if abs(line.middle - body[0].middle) <= 2 * body[0].height]
    text = Text.of(lines if len(body) == 1 else body, grey)
    is_slight = sum(line.width / line.height for line in text.lines) < SLIGHT_SHAPE and not (plain and len(body) > 1)
    return None if is_slight and text.wording is not Wording.CREDIT else text


def _text_in_margin(lines: list[Line], grey: Grey, small: Grey) -> Text | None:
    """Where subtitles, tickers and logos go, only a job title or a pair of names counts."""
    margin = [line for line in lines if not in_body(line, small)]
    for side in ([line for line in margin if (2 * line.middle > len(small)) == low] for low in (True, False)):
        if len(side) > 1 or (side and not in_corner(side[0], small)):
            text = Text.of(side, grey)
            if text.reading.jobs or (len(side) > 1 and text.reading.is_capitalised):
                return text
    return None


def built_up(pages: Iterable[Page]) -> set[Text]:
    """The texts on these pages that are one writing at different stages."""
    texts = [page.text for page in pages if page.text]
    stages = [text for pair in pairwise(texts) if pair[0].grows_into(pair[1]) for text in pair]
    return {text for text in texts if any(text.same_as(stage) for stage in stages)}


def _same_box(a: Line, b: Line) -> bool:
    return max(abs(a.left - b.left), abs(a.right - b.right), abs(a.middle - b.middle)) <= SAME_BOX_PIXELS


def _share_outside(marked: NDArray[np.bool_], lines: list[Line]) -> float:
    rest = marked.copy()
    for line in lines:
        line.padded(line.height, line.height / 2).cut_from(rest)[:] = 0
    return float(rest.mean())


def _is_thin(marked: NDArray[np.bool_]) -> bool:
    """Whether the marks come in shallow bands, as small print does and the lit part of a dark scene does not."""
    deep = np.logical_and.reduce([np.roll(marked, rows, axis=0) for rows in range(0, DEEP_PIXELS + 1, 3)])
    return bool(deep.sum() < MOST_DEEP_SHARE * marked.sum())


def _worth_reading(lines: list[Line]) -> list[Line]:
    """The widest line is where a sentence shows, the top one holds the job title, the last one the full stop."""
    by_width = sorted(lines, key=lambda line: -line.width)
    return list(dict.fromkeys([by_width[0], lines[0], lines[-1], *by_width]))[:LINES_READ]


def _strip(grey: Grey, line: Line) -> Grey:
    return line.padded(MARGIN * line.height, 0).cut_from(grey, 2).copy()


def _read(strip: Grey) -> tuple[str, float]:
    end = Image.fromarray(strip[:, -LONGEST_STRIP * strip.shape[0] :])
    natural = max(1, end.width / end.height) * STRIP_HEIGHT
    best = "", 0.0
    for width in sorted({min(round(natural * stretch), WIDEST_STRIP) for stretch in STRETCHES}):
        attempt = read_line(np.asarray(end.resize((width, STRIP_HEIGHT), Image.Resampling.BILINEAR)))
        best = max(best, attempt, key=lambda reading: reading[1])
        if best[1] >= CERTAIN:
            break
    # The model passes over letters that it does not know, and is sure of the few marks that are left.
    is_whole = len(best[0].replace(" ", "")) >= FEWEST_LETTERS * end.width / end.height
    return best if is_whole else (best[0], 0.0)


def _alignment(lines: list[Line]) -> tuple[float, float, float]:
    box = around(lines)
    return box.left, (box.left + box.right) / 2, box.right
