"""Where the lines of text are in one picture, and what lies behind them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from sidecar.detect.text.models import text_map

Grey = NDArray[np.uint8]
Pixel = TypeVar("Pixel", np.uint8, np.bool_)

# Pictures come in twice this large, which keeps small letters legible; most work is done at half size.
WORKING_PIXELS = 480 * 272

# Shares of the frame at its edges that may hold letterbox bars, and at its sides channel logos.
BARS, CORNERS = 0.14, 0.25
BODY = (0.17, 0.75)  # above and below it go subtitles and tickers

FLAT_LEVELS = 5  # grey levels either side of the backdrop's own that grain and banding account for
EDGE_LEVELS = 22  # the least step, over two pixels, that a letter's stroke makes
CELL = 16
EDGES_IN_A_CELL = 12
MOST_ROUGH_SHARE = 0.004  # of the pixels of a smooth ground; a channel logo takes less

CORE_THRESHOLD = 0.3
THINNEST_CORE = 1.5  # pixels
LEAST_LINE_SCORE = 0.7  # texture also stirs the model, but rarely this much
LEAST_LINE_SHAPE = 1.6  # width over height: about three letters
TALLEST_LINE = 0.35  # of the frame


@dataclass(frozen=True)
class Line:
    """A box around a line of text, in pixels of the half-size picture."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def padded(self, across: float, down: float) -> "Line":
        return Line(self.left - across, self.top - down, self.right + across, self.bottom + down)

    def cut_from(self, grey: NDArray[Pixel], scale: int = 1) -> NDArray[Pixel]:
        top, left = max(0, round(self.top * scale)), max(0, round(self.left * scale))
        return grey[top : round(self.bottom * scale) + 1, left : round(self.right * scale) + 1]


def around(lines: Iterable[Line]) -> Line:
    lefts, tops, rights, bottoms = zip(*map(astuple, lines), strict=True)
    return Line(min(lefts), min(tops), max(rights), max(bottoms))


def halved(grey: Grey) -> Grey:
    return np.asarray(Image.fromarray(grey).reduce(2))


def off_backdrop(small: Grey) -> NDArray[np.bool_]:
    """The pixels that differ from the commonest shade. None in the bars and corners count."""
    rows, columns = _inside(small.shape[0], BARS), _inside(small.shape[1], BARS)
    marked = np.zeros(small.shape, bool)
    marked[rows, columns] = np.abs((inner := small[rows, columns]).astype(np.int16) - _commonest(inner)) > FLAT_LEVELS
    return marked


def has_marks_in_margins(small: Grey) -> bool:
    """Whether an otherwise empty picture shows something above or below, such as a subtitle."""
    band = small[:, _inside(small.shape[1], CORNERS)]
    return int((np.ptp(band, axis=1) > EDGE_LEVELS).sum()) > 2


def has_sharp_detail(small: Grey) -> bool:
    return _sharp_area(small) is not None


def is_smooth_around(small: Grey, middle: Line) -> bool:
    """Whether all that lies outside `middle` is free of the fine detail that a camera records."""
    levels = small.astype(np.int16)
    # The second difference is nil on any gradient. Taken along rows, it ignores the edges of letterbox bars.
    rough = np.abs(levels[:, 4:] - 2 * levels[:, 2:-2] + levels[:, :-4]) > FLAT_LEVELS
    middle.cut_from(rough)[:] = False
    return bool(rough.mean() <= MOST_ROUGH_SHARE)


def in_body(line: Line, small: Grey) -> bool:
    return BODY[0] <= line.middle / len(small) <= BODY[1]


def in_corner(line: Line, small: Grey) -> bool:
    across = (line.left + line.right) / 2 / small.shape[1]
    return not in_body(line, small) and not CORNERS <= across <= 1 - CORNERS


def find_lines(grey: Grey, small: Grey, *, close_up: bool = False, within: Line | None = None) -> list[Line]:
    """Run the model on just the part that has sharp edges. `close_up` finds finer text at four times the cost."""
    if not (area := within or _sharp_area(small)):
        return []
    scale = 2 if close_up else 1
    top, left = max(0, round(area.top)), max(0, round(area.left))
    crop = (grey if close_up else small)[
        top * scale : round(area.bottom) * scale, left * scale : round(area.right) * scale
    ]
    chance = text_map(np.pad(crop, [(0, -side % 32) for side in crop.shape], mode="edge"))
    lines = []
    for y, x, core in _cores(chance > CORE_THRESHOLD, 0, 0):
        height, width = core.shape
        thickness = core.sum() / width
        grow = 0.8 * thickness * width / (width + thickness)  # the model marks a line shrunk by this much
        centre = y + float(core.sum(axis=1) @ np.arange(height)) / core.sum() + 0.5
        line = Line(
            max(0, left + (x - grow) / scale),
            max(0, top + (centre - thickness / 2 - grow) / scale),
            min(small.shape[1], left + (x + width + grow) / scale),
            min(small.shape[0], top + (centre + thickness / 2 + grow) / scale),
        )
        score = chance[y : y + height, x : x + width][core].mean()
        shaped = line.height <= min(line.width / LEAST_LINE_SHAPE, TALLEST_LINE * small.shape[0])
        if thickness >= THINNEST_CORE and score >= LEAST_LINE_SCORE and shaped:
            lines.append(line)
    return lines


def lines_on_even_ground(small: Grey) -> list[Line] | None:
    """Finds lines by their outline alone, at a hundredth of the model's cost. None if anything else is there."""
    contrast = np.abs(small.astype(np.int16) - _commonest(small[_inside(small.shape[0], BARS)]))
    # Letterbox bars are even rows of another shade.
    contrast[np.ptp(small, axis=1) <= FLAT_LEVELS] = 0
    ink = contrast > max(2 * EDGE_LEVELS, contrast.max() // 3)
    lines = []
    for top, bottom in _runs(ink.any(axis=1)):
        band = ink[top:bottom]
        spaces = np.ones(2 * len(band) + 1)  # between words, and not between columns
        for left, right in _runs(np.convolve(band.any(axis=0), spaces)[len(band) : -len(band)] > 0):
            columns = left + np.flatnonzero(band[:, left:right].any(axis=0))
            letters = band[:, columns[0] : columns[-1] + 1]
            height, width = letters.shape
            if height < 2 * THINNEST_CORE or top == 0 or bottom == len(small):
                continue  # an accent, or a line that is cut by the frame
            strokes = np.count_nonzero(np.diff(letters, axis=1), axis=1).max() / 2
            if not LEAST_LINE_SHAPE <= width / height <= strokes or height > TALLEST_LINE * len(small) / 2:
                return None
            # The model's boxes are this much larger than the ink.
            box = Line(int(columns[0]), top, int(columns[-1]) + 1, bottom)
            lines.append(box.padded(height / 5, height / 5))
    return lines or None


def _commonest(grey: Grey) -> int:
    return int(np.bincount(grey[::2, ::2].ravel()).argmax())


def _inside(length: int, margin: float) -> slice:
    return slice(round(length * margin), round(length * (1 - margin)))


def _sharp_area(small: Grey) -> Line | None:
    """A box around all that could be lettering: runs of cells rich in upright edges."""
    rows, columns = small.shape[0] // CELL, (small.shape[1] - 2) // CELL
    levels = small[: rows * CELL, : columns * CELL + 2].astype(np.int16)
    edges = np.abs(levels[:, 2:] - levels[:, :-2]) > EDGE_LEVELS
    busy = edges.reshape(rows, CELL, columns, CELL).sum(axis=(1, 3)) >= EDGES_IN_A_CELL
    ys, xs = np.nonzero(busy[:, 1:] & busy[:, :-1])
    if not len(ys):
        return None
    top, bottom, left, right = (int(cell) * CELL for cell in (ys.min(), ys.max() + 1, xs.min(), xs.max() + 2))
    pad = CELL // 2
    return Line(left - CELL, top - pad, right + CELL, bottom + pad)


def _cores(mask: NDArray[np.bool_], y: int, x: int) -> Iterator[tuple[int, int, NDArray[np.bool_]]]:
    """Split a mask along its empty rows and columns until no piece splits further."""
    for top, bottom in _runs(mask.any(axis=1)):
        for left, right in _runs(mask[top:bottom].any(axis=0)):
            piece = mask[top:bottom, left:right]
            if piece.shape == mask.shape:
                yield y, x, piece
            else:
                yield from _cores(piece, y + top, x + left)


def _runs(flags: np.bool_ | NDArray[np.bool_]) -> list[tuple[int, int]]:
    return [run.span() for run in re.finditer(b"\x01+", flags.tobytes())]
