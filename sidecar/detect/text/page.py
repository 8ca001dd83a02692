"""What one picture shows, as far as credits are concerned."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from sidecar.detect.spans import Span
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
from sidecar.detect.text.reading import DENSE_LINES, Text
from sidecar.detect.text.wording import Wording

BLANK_SHARE = 0.0003  # the share of a blank picture that may differ from the backdrop, as dust and noise do
PLAIN_SHARE = 0.01  # the same for a plain picture, outside its lettering
MOSTLY_BACKDROP = 0.2
SLIGHT_SHAPE = 4.0  # line heights of lettering in all; less than this is as often texture as text

# The ratios within which two pages' letters count as one size. On a plain ground lines are measured by their ink,
# and one with tails, as in "g" and "y", is half as tall again.
SAME_HEIGHT, SAME_PLAIN_HEIGHT = 1.4, 1.6
SAME_PLACE = 0.04  # of the frame's width

# Shares of the frame.
LOWER_THIRD, OFF_CENTRE = 2 / 3, 0.15
ORDINARY_HEIGHT = (0.033, 0.11)  # smaller letters are often illegible, and larger ones are a logo


@dataclass(frozen=True)
class Page:
    time: float
    text: Text | None = None
    lines: tuple[Line, ...] = ()  # those in the margins too, except channel logos
    blank: bool = False
    plain: bool = False  # nothing but lettering, on one even shade
    bare: bool = False  # mostly one even shade, like a logo, a fading card or a very dark scene
    width: int = 0
    height: int = 0
    short_word: Text | None = None  # too little lettering for a card, but enough for a logo
    is_empty_below: bool = False  # all its lines are in the top margin, through which a roll leaves

    @property
    def dense(self) -> bool:
        return len(self.lines) >= DENSE_LINES

    @property
    def is_set_aside(self) -> bool:
        """Whether the lettering stands where a caption does: low, or as a pair of lines to one side."""
        assert self.text
        box = around(self.text.lines)
        is_aside = abs((box.left + box.right) / 2 / self.width - 0.5) > OFF_CENTRE
        return box.middle > LOWER_THIRD * self.height or (is_aside and len(self.text.lines) == 2)

    @property
    def has_unknown_script(self) -> bool:
        """A clear card that the model cannot read, as in Cyrillic or Hangul. It may say anything."""
        if not (self.text and self.plain) or self.dense or self.text.is_legible:
            return False
        is_ordinary = ORDINARY_HEIGHT[0] <= self.text.line_height / self.height <= ORDINARY_HEIGHT[1]
        return is_ordinary and self.text.wording is not Wording.CREDIT

    def lies_in(self, spans: Iterable[Span]) -> bool:
        return any(span.holds(self.time) for span in spans)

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
        ratio = SAME_PLAIN_HEIGHT if self.plain else SAME_HEIGHT
        return large <= ratio * small and (aligned or (self.dense and other.dense))


def look_at(time: float, grey: Grey, closely: Line | None = None) -> Page:
    """`closely` confines the search to one place, where it then finds finer lettering."""
    small = halved(grey)
    marked = off_backdrop(small)
    if marked.mean() <= BLANK_SHARE and not has_marks_in_margins(small):
        return Page(time, blank=True)
    bare = is_bare(marked)
    if bare and (lines := lines_on_even_ground(small)) and _share_outside(marked, lines) <= PLAIN_SHARE:
        page = _page(time, grey, small, lines, plain=True, bare=True)
        if page.dense or (page.text and page.text.is_legible):  # a row of lights in the dark is neither
            return page
    lines = find_lines(grey, small, close_up=closely is not None, within=closely)
    return _page(time, grey, small, lines, plain=_share_outside(marked, lines) <= PLAIN_SHARE, bare=bare)


def is_bare(marked: NDArray[np.bool_]) -> bool:
    return bool(marked.mean() <= MOSTLY_BACKDROP)


def _page(time: float, grey: Grey, small: Grey, lines: list[Line], *, plain: bool, bare: bool) -> Page:
    body = _text_in_body(lines, grey, small)
    short_word = body if body and _is_slight(body, small, plain) else None
    text = body if body and not short_word else _text_in_margin(lines, grey, small)
    kept = [line for line in lines if not in_corner(line, small) and (text or not in_body(line, small))]
    is_empty_below = plain and bool(lines) and all(line.middle < BODY[0] * len(small) for line in lines)
    height, width = small.shape
    page = Page(time, text, tuple(kept), plain=plain, bare=bare, width=width, height=height)
    return replace(page, short_word=short_word, is_empty_below=is_empty_below)


def _text_in_body(lines: list[Line], grey: Grey, small: Grey) -> Text | None:
    body = [line for line in lines if in_body(line, small)]
    if len(body) == 1:  # a card may reach from the body into a margin
        body = [line for line in lines if abs(line.middle - body[0].middle) <= 2 * body[0].height]
    return Text.of(body, grey) if body else None


def _is_slight(text: Text, small: Grey, plain: bool) -> bool:
    is_card = plain and sum(in_body(line, small) for line in text.lines) > 1
    is_short = sum(line.width / line.height for line in text.lines) < SLIGHT_SHAPE
    return is_short and not is_card and text.wording is not Wording.CREDIT


def _text_in_margin(lines: list[Line], grey: Grey, small: Grey) -> Text | None:
    """Where subtitles, tickers and logos go, only a job title or a pair of names counts."""
    margin = [line for line in lines if not in_body(line, small)]
    for side in ([line for line in margin if (2 * line.middle > len(small)) == low] for low in (True, False)):
        if len(side) > 1 or (side and not in_corner(side[0], small)):
            text = Text.of(side, grey)
            if text.meaning.jobs or (len(side) > 1 and text.meaning.is_capitalised):
                return text
    return None


def _share_outside(marked: NDArray[np.bool_], lines: list[Line]) -> float:
    rest = marked.copy()
    for line in lines:
        line.padded(line.height, line.height / 2).cut_from(rest)[:] = 0
    return float(rest.mean())


def _alignment(lines: list[Line]) -> tuple[float, float, float]:
    box = around(lines)
    return box.left, (box.left + box.right) / 2, box.right
