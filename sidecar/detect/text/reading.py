"""The lettering of one picture: what it says, and whether another picture has the same."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise
from statistics import median

import numpy as np
from PIL import Image

from sidecar.detect.text.lettering import Grey, Line, around
from sidecar.detect.text.models import STRIP_HEIGHT, read_line
from sidecar.detect.text.wording import LEGIBLE, Meaning, Wording, judge_line, judge_sentence

DENSE_LINES = 7
LINES_READ = 3
ROLL_SHAPE = 0.7  # a dense page's typical line counts as this much of its length

SAME_WIDTH = 0.08  # of a line's own
SAME_OUTLINE = 0.8  # a correlation
SAME_BOX_PIXELS = 2.5
SAME_PITCH = 1.25  # the ratio within which the letters of two cards count as equally wide

WIDEST_STRIP = 400  # pixels; reading costs in proportion to width, and the model copes with squeezed letters
STRETCH = 1.5  # narrow type loses letters unless it is widened
CERTAIN = 0.96
FEWEST_LETTERS = 0.55  # for each line height of a strip's length; even square or spaced-out letters give more
LONGEST_STRIP = 14  # line heights; of a longer line only the end is read
MARGIN = 0.25  # line heights, so that a final full stop is not cut off


@dataclass(eq=False)
class Text:
    """The lines of a picture that may be credits. They are read only when asked, and only as far as needed."""

    lines: list[Line]
    strips: list[Grey] = field(repr=False)  # the lines worth reading, widest first
    _lines_read: dict[int, tuple[str, float]] = field(default_factory=dict)

    @classmethod
    def of(cls, lines: list[Line], grey: Grey) -> "Text":
        return cls(lines, [_strip(grey, line) for line in _worth_reading(lines)])

    @property
    def is_list(self) -> bool:
        return len(self.lines) >= DENSE_LINES

    @cached_property
    def line_height(self) -> float:
        return median(line.height for line in self.lines)

    @cached_property
    def meaning(self) -> Meaning:
        """The first line that is a credit, a notice or a sentence decides. Failing that, the widest does."""
        meanings = []
        for meaning in map(self._judged, range(len(self.strips))):
            if meaning.wording is Wording.SENTENCE and not self.is_list:
                return judge_sentence(self.words)
            if meaning.wording in (Wording.CREDIT, Wording.NOTICE, Wording.SENTENCE):
                return meaning
            meanings.append(meaning)
        wordings = [meaning.wording for meaning in meanings]
        # A credit has a job and a name, so one line that cannot be read may as well be a short sentence.
        if not self.is_list and (Wording.UNCLEAR in wordings or wordings == [Wording.ILLEGIBLE]):
            return Meaning(Wording.UNCLEAR)
        return meanings[0]

    @cached_property
    def words(self) -> list[str]:
        """The lines worth reading, whole and from top to bottom. A long line is read in pieces."""
        strips = sorted(zip(_worth_reading(self.lines), self.strips, strict=True), key=lambda pair: pair[0].top)
        return [" ".join(_read(piece)[0] for piece in _pieces(strip)) for _, strip in strips]

    @property
    def wording(self) -> Wording:
        return self.meaning.wording

    @property
    def has_sentence(self) -> bool:
        """Reads on past a job title, which may be one line of a sentence."""
        return any(self._judged(number).wording is Wording.SENTENCE for number in range(len(self.strips)))

    @property
    def is_legible(self) -> bool:
        return self._line(0)[1] >= LEGIBLE

    @property
    def is_surely_credit(self) -> bool:
        """A job title on its own, or as the heading over a name. A job word among other words is not enough."""
        top = self._judged(self._top)
        if top.is_only_job or not top.ends_in_job or len(self.lines) == 1:
            return top.is_only_job
        last, words = self._judged(self._last), self._line(self._last)[0]
        return last.wording is Wording.NAME and (last.is_capitalised or words.upper() == words.lower())

    @property
    def job_comes_first(self) -> bool:
        top = self._judged(self._top)
        return bool(top.jobs) and (len(self.lines) > 1 or not top.ends_in_job)

    @property
    def job_comes_last(self) -> bool:
        return not self.job_comes_first and bool(self._judged(self._last).jobs)

    def is_set_like(self, other: "Text") -> bool:
        """Both are legible, are one line or several, start in the same case, and have equally wide letters."""
        if (len(self.lines) == 1) != (len(other.lines) == 1):
            return False
        (mine, my_certainty), (theirs, their_certainty) = self._line(self._top), other._line(other._top)
        if min(my_certainty, their_certainty, self._line(0)[1]) < LEGIBLE or mine.isupper() != theirs.isupper():
            return False
        pairs = (self._top, other._top), (self._last, other._last)
        return any(1 / SAME_PITCH <= self._pitch(a) / other._pitch(b) <= SAME_PITCH for a, b in pairs)

    def resembles(self, other: "Text") -> bool:
        """Perhaps the same words, moved or a little nearer, as a sign is when the camera moves."""
        return len(self.lines) == len(other.lines) and all(
            abs(a.width - b.width) <= SAME_WIDTH * a.width for a, b in zip(self.lines, other.lines, strict=True)
        )

    def says_the_same(self, other: "Text") -> bool:
        """Two names are often of one width, so on cards that resemble each other the widest lines are compared."""
        if not self.resembles(other):
            return False
        if self.is_list:
            return True
        if not (self.is_legible and other.is_legible):  # in Hangul, all names are of one width
            return all(
                np.corrcoef(_outline(a), _outline(b))[0, 1] > SAME_OUTLINE
                for a, b in zip(self.strips, other.strips, strict=True)
            )
        return SequenceMatcher(None, self._line(0)[0], other._line(0)[0]).ratio() > 0.5

    def same_as(self, other: "Text") -> bool:
        return len(self.lines) == len(other.lines) and all(map(_same_box, self.lines, other.lines))

    def grows_into(self, later: "Text") -> bool:
        """Its lines stay and more appear below, as on a terminal, in a chat or in a letter being written."""
        kept = sum(any(_same_box(line, other) for other in later.lines) for line in self.lines)
        is_longer = around(later.lines).bottom > around(self.lines).bottom + self.line_height / 2
        return is_longer and 2 * kept > len(self.lines)  # more than a heading over a changing name

    @property
    def _top(self) -> int:
        return _worth_reading(self.lines).index(self.lines[0])

    @property
    def _last(self) -> int:
        return _worth_reading(self.lines).index(self.lines[-1])

    def _pitch(self, number: int) -> float:
        """Pixels a letter. A line's height tells less, since it depends on which letters have tails."""
        height, width = self.strips[number].shape
        letters = len(self._line(number)[0]) + 1  # the margins are about as wide as one letter
        return float(min(width, LONGEST_STRIP * height) / letters)

    def _line(self, number: int) -> tuple[str, float]:
        if number not in self._lines_read:
            self._lines_read[number] = _read(self.strips[number])
        return self._lines_read[number]

    def _judged(self, number: int) -> Meaning:
        height, width = self.strips[number].shape
        # One long line is much for a card, and nothing special in a list.
        usual_shape = median(line.width / line.height for line in self.lines) * ROLL_SHAPE
        return judge_line(*self._line(number), usual_shape if self.is_list else width / height)


def read_words(grey: Grey, line: Line) -> tuple[str, float]:
    """What one line says, and how sure the model is. Of a long line, only the end is read."""
    return _read(_strip(grey, line))


def built_up(in_order: Iterable[Text | None]) -> set[Text]:
    """The texts that are one writing at different stages."""
    texts = [text for text in in_order if text]
    stages = [text for pair in pairwise(texts) if pair[0].grows_into(pair[1]) for text in pair]
    return {text for text in texts if any(text.same_as(stage) for stage in stages)}


def _outline(strip: Grey) -> Grey:
    return np.asarray(Image.fromarray(strip).resize((40, 8), Image.Resampling.BOX)).ravel()


def _same_box(a: Line, b: Line) -> bool:
    return max(abs(a.left - b.left), abs(a.right - b.right), abs(a.middle - b.middle)) <= SAME_BOX_PIXELS


def _worth_reading(lines: list[Line]) -> list[Line]:
    """The widest line is where a sentence shows, the top one holds the job title, the last one the full stop."""
    by_width = sorted(lines, key=lambda line: -line.width)
    return list(dict.fromkeys([by_width[0], lines[0], lines[-1], *by_width]))[:LINES_READ]


def _strip(grey: Grey, line: Line) -> Grey:
    return line.padded(MARGIN * line.height, 0).cut_from(grey, 2).copy()


def _pieces(strip: Grey) -> list[Grey]:
    """Divides a long line at its emptiest columns, which lie between words."""
    height, width = strip.shape
    if width <= LONGEST_STRIP * height:
        return [strip]
    ink = np.convolve(np.abs(np.diff(strip.astype(np.int16), axis=1)).sum(axis=0), np.ones(height // 3 + 1), "same")
    cut = width // 3 + int(ink[width // 3 : 2 * width // 3].argmin())
    return _pieces(strip[:, :cut]) + _pieces(strip[:, cut:])


def _read(strip: Grey) -> tuple[str, float]:
    end = Image.fromarray(strip[:, -LONGEST_STRIP * strip.shape[0] :])
    natural = max(1, end.width / end.height) * STRIP_HEIGHT
    best = "", 0.0
    for width in sorted({min(round(natural * stretch), WIDEST_STRIP) for stretch in (1, STRETCH)}):
        attempt = read_line(np.asarray(end.resize((width, STRIP_HEIGHT), Image.Resampling.BILINEAR)))
        best = max(best, attempt, key=lambda reading: reading[1])
        if best[1] >= CERTAIN:
            break
    # The model passes over letters that it does not know, and is sure of the few marks that are left.
    is_whole = len(best[0].replace(" ", "")) >= FEWEST_LETTERS * end.width / end.height
    return best if is_whole else (best[0], 0.0)
