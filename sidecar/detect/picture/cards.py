"""What the cards at the ends of the titles say. In a thumbnail, this week's place and year look like last week's."""

import io
from collections.abc import Callable, Iterator

import numpy as np
from PIL import Image, ImageOps

from sidecar.detect.agreement import Agreement
from sidecar.detect.picture.thumbnails import HEIGHT, SYNC_SECONDS, WIDTH, Pixels, Thumbnails, is_flat, is_plain
from sidecar.detect.spans import Span
from sidecar.detect.text.lettering import Grey, Line, find_lines, halved
from sidecar.detect.text.reading import read_words
from sidecar.detect.text.wording import LEGIBLE

INSIDE_SECONDS = 0.1  # from an end to the first picture that is looked at
STILL_SECONDS = 0.3
# Grey levels of 255.
UNCHANGED_LEVELS = 3  # between two thumbnails of one card
EMPTY_LEVELS = 24  # within a close-up that shows nothing
STROKE_LEVELS = 40  # between two close-ups, where one has a letter's stroke and the other has not


def without_other_cards(thumbnails: Thumbnails, titles: Span, compare: Callable[[float], Agreement]) -> Span:
    """Takes the cards that `compare` finds different off both ends. Nothing may be left."""
    start = _edge(thumbnails, titles.start, titles.end, compare)
    return Span(start, _edge(thumbnails, titles.end, start, compare))


def end_cards(thumbnails: Thumbnails, titles: Span) -> dict[float, bytes]:
    """Close-ups of the first and the last picture of the titles, by time, if they are cards."""
    cards = {}

    def keep(time: float) -> Agreement:
        if _is_empty(_opened(card := thumbnails.close_up(time))):
            return Agreement.BLANK
        cards[time] = card
        return Agreement.SAME

    without_other_cards(thumbnails, titles, keep)
    return cards


def compare_cards(card: bytes, thumbnails: Thumbnails, time: float) -> Agreement:
    """Judges a close-up against what another file shows at about `time`. Only lines whose pixels differ are read."""
    ours = _opened(card)
    theirs = _opened(thumbnails.close_up(thumbnails.likest(np.asarray(ours.resize((WIDTH, HEIGHT))), time).time))
    if _is_empty(ours):
        return Agreement.BLANK  # the other file may hold its card a moment longer
    one, other = (np.asarray(ImageOps.autocontrast(picture)) for picture in (ours, theirs))  # evens out a fade
    changed = np.abs(halved(one).astype(np.int16) - halved(other)) > STROKE_LEVELS
    if not changed.any():
        return Agreement.SAME
    lines = [[line for line in find_lines(grey, halved(grey)) if line.cut_from(changed).any()] for grey in (one, other)]
    for grey, own_lines, beside, other_lines in ((one, lines[0], other, lines[1]), (other, lines[1], one, lines[0])):
        # Another release may crop the card differently, and the model may find a line in only one of the two.
        said = set(_legible(beside, [*other_lines, *own_lines]))
        if sum(words in said for words in _legible(grey, own_lines)) < len(own_lines):
            return Agreement.DIFFERENT
    return Agreement.SAME


def _edge(thumbnails: Thumbnails, edge: float, limit: float, compare: Callable[[float], Agreement]) -> float:
    """Steps from `edge` towards `limit` until a picture is no card, or the same card in both files."""
    inwards = 1 if limit > edge else -1
    compared, agreement = None, Agreement.BLANK
    for time in np.arange(edge + inwards * INSIDE_SECONDS, limit, inwards * SYNC_SECONDS).tolist():
        pixels = thumbnails.at(time).pixels
        if compared is None or np.abs(_difference(pixels, compared)).max() > UNCHANGED_LEVELS:
            next_pixels = pixels if is_plain(pixels) else thumbnails.at(time + inwards * STILL_SECONDS).pixels
            is_card = is_flat(_difference(pixels, next_pixels))
            compared, agreement = pixels, compare(time) if is_card else Agreement.SAME
        if agreement is Agreement.SAME:
            break
        if agreement is Agreement.DIFFERENT:
            edge = (min if inwards > 0 else max)(time + inwards * SYNC_SECONDS, limit)
    return edge


def _legible(grey: Grey, lines: list[Line]) -> Iterator[str]:
    """The letters and digits of each line that can be read. A line in a script that the model lacks gives nothing."""
    for words, certainty in (read_words(grey, line) for line in lines):
        if certainty >= LEGIBLE:
            yield "".join(filter(str.isalnum, words.casefold()))


def _difference(one: Pixels, other: Pixels) -> np.ndarray:
    return one.astype(np.int16) - other


def _opened(card: bytes) -> Image.Image:
    return Image.open(io.BytesIO(card))


def _is_empty(picture: Image.Image) -> bool:
    return bool(np.ptp(np.asarray(picture)) < EMPTY_LEVELS)
