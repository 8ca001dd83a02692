"""What one picture shows, as far as credits are concerned."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from statistics import median

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from sidecar.detect.lettering import (
    Grey,
    Line,
    around,
    find_lines,
    halved,
    has_marks_in_margins,
    in_body,
    in_corner,
    is_panel,
    off_backdrop,
)
from sidecar.detect.models import STRIP_HEIGHT, read_line
from sidecar.detect.wording import Reading, Wording, judge_line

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
    """The lines in the body of a picture. They are read only when asked, and only as far as needed."""

    lines: list[Line]
    strips: list[Grey] = field(repr=False)  # the lines worth reading

    @cached_property
    def line_height(self) -> float:
        return median(line.height for line in self.lines)

    @cached_property
    def reading(self) -> Reading:
        """The first line that is a credit or a sentence decides. Failing that, the widest does."""
        # One long line is much for a card, and nothing special in a roll.
        shape = median(line.width / line.height for line in self.lines) * ROLL_SHAPE
        readings = []
        for strip in self.strips:
            own_shape = strip.shape[1] / strip.shape[0]
            readings.append(judge_line(*_read(strip), shape if len(self.lines) >= DENSE_LINES else own_shape))
            if readings[-1].wording in (Wording.PROSE, Wording.CREDIT):
                return readings[-1]
        wordings = [reading.wording for reading in readings]
        if len(self.lines) >= DENSE_LINES:
            # In a long list, a job that is not known and a name share a line.
            return Reading(Wording.OTHER) if wordings[0] is Wording.MAYBE_PROSE else readings[0]
        # A credit has a job and a name, so one line that cannot be read may as well be a short sentence.
        is_doubtful = Wording.MAYBE_PROSE in wordings or wordings == [Wording.ILLEGIBLE]
        return Reading(Wording.MAYBE_PROSE) if is_doubtful else readings[0]

    @property
    def wording(self) -> Wording:
        return self.reading.wording

    def resembles(self, other: "Text") -> bool:
        """Perhaps the same words, moved or a little nearer, as a sign is when the camera moves."""
        return len(self.lines) == len(other.lines) and all(
            abs(a.width - b.width) <= SAME_WIDTH * a.width for a, b in zip(self.lines, other.lines, strict=True)
        )

    def same_as(self, other: "Text") -> bool:
        return len(self.lines) == len(other.lines) and all(map(_same_box, self.lines, other.lines))

    def grows_into(self, later: "Text") -> bool:
        """Its lines stay and more appear below, as on a terminal, in a chat or in a letter being written."""
        kept = sum(any(_same_box(line, other) for other in later.lines) for line in self.lines)
        is_longer = around(later.lines).bottom > around(self.lines).bottom + self.line_height / 2
        return is_longer and kept > KEPT_SHARE * len(self.lines)


@dataclass(frozen=True)
class Page:
    time: float
    text: Text | None = None
    lines: tuple[Line, ...] = ()  # those above and below the body too, but for channel logos
    blank: bool = False
    plain: bool = False  # nothing but lettering, on one even shade
    bare: bool = False  # mostly one even shade, like a logo, a fading card or a very dark scene
    on_panel: bool = False  # the lettering has a ground of its own beside the picture
    width: int = 0

    @property
    def dense(self) -> bool:
        return len(self.lines) >= DENSE_LINES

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
    lines = find_lines(grey, small, close_up=closely is not None, within=closely)
    unexplained = _share_outside(marked, lines)
    bare = bool(marked.mean() <= MOSTLY_BACKDROP)
    if bare and (not lines or unexplained > PLAIN_SHARE) and _is_thin(marked):
        lines = find_lines(grey, small, close_up=True)
        unexplained = _share_outside(marked, lines)
    body = [line for line in lines if in_body(line, small)]
    text = Text(body, [_strip(grey, line) for line in _worth_reading(body)]) if body else None
    plain = unexplained <= PLAIN_SHARE
    is_slight = sum(line.width / line.height for line in body) < SLIGHT_SHAPE and not (plain and len(body) > 1)
    if text and is_slight and text.wording is not Wording.CREDIT:
        text, lines = None, [line for line in lines if line not in body]
    kept = tuple(line for line in lines if not in_corner(line, small))
    on_panel = text is not None and is_panel(small, around(body))
    return Page(time, text, kept, on_panel=on_panel, plain=plain, bare=bare, width=small.shape[1])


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
