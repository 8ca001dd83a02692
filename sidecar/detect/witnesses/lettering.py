"""Lettering vouches for the picture: that of credits, with blanks and logos, and that of titles."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from sidecar.detect.proposal import LONGEST_GAP, Finding, Inquiry, Need
from sidecar.detect.spans import Span
from sidecar.detect.text.page import Page
from sidecar.detect.text.pages import HOP_SECONDS, STEP_SECONDS, TICK, Pages
from sidecar.detect.text.runs import LONGEST_BACKED_PAUSE, SHORTEST_SCENE, LetteringRun, RunFinder
from sidecar.detect.text.vocabulary import GUESTS
from sidecar.detect.text.wording import Wording


class Look(NamedTuple):
    page: Page
    belongs: bool


def credit_pages(run: LetteringRun, finder: RunFinder, songs: Sequence[Span], inquiry: Inquiry) -> Iterator[Finding]:
    """`songs` is where the series' ending song plays, under which the lettering may pause for longer."""
    pages, known = inquiry.timeline.pages, {page.time: Look(page, True) for page in run.pages}

    def judged(page: Page) -> Look:
        return known.get(page.time) or Look(*finder.judged_within(run, page))

    looks = {page.time: judged(page) for page in pages.seen_in(run.span)} | known
    return _findings(pages, run.span, [looks[time] for time in sorted(looks)], judged, songs)


def title_pages(inquiry: Inquiry) -> Iterator[Finding]:
    """Names that stand low or aside may lie over the first scene, so they count only if the titles go on after them."""
    pages, span = inquiry.timeline.pages, inquiry.proposal.span
    seen = [pages.at(span.start + TICK), *spread_over(pages, span), pages.at(span.end - 2 * TICK)]
    seen.sort(key=lambda page: page.time)
    titles = list(filter(shows_title, seen))

    def judged(page: Page) -> Look:
        if titles and not (page.lines or page.blank):  # lettering over a busy picture is easily missed
            nearest = min(titles, key=lambda title: abs(title.time - page.time))
            text = nearest.text or nearest.short_word
            page = pages.look_closer(page, text.lines) if text else page
        is_followed = bool(titles) and page.time < titles[-1].time
        return Look(page, shows_title(page) or (is_followed and bool(page.lines or page.blank)))

    return _findings(pages, span, list(map(judged, seen)), judged, ())


def spread_over(pages: Pages, span: Span) -> Iterator[Page]:
    """A page for each few seconds: a keyframe if there is one, since that is the cheapest picture to read."""
    apart = span.length / (count := math.ceil(span.length / LONGEST_GAP))
    for start in (span.start + number * apart for number in range(count)):
        key = pages.video.span(start + apart - TICK)[0]
        yield pages.at_keyframe(key) if key >= start else pages.at(start + apart / 2)


def shows_title(page: Page) -> bool:
    if not (text := page.text or page.short_word) or (page.text and page.is_set_aside and not page.plain):
        return False
    return text.wording is not Wording.SENTENCE and not GUESTS.search(" ".join(text.words).casefold())


def _findings(
    pages: Pages, span: Span, looks: Sequence[Look], judged: Callable[[Page], Look], songs: Sequence[Span]
) -> Iterator[Finding]:
    last, is_interrupted = None, False  # the last page that belongs, and whether a full picture has followed it
    for page, belongs in (*looks[:1], *(look for pair in pairwise(looks) for look in _up_to(pages, *pair, judged))):
        if not belongs:
            is_interrupted |= not page.bare
            continue
        if last is None and page.time - span.start <= SHORTEST_SCENE + STEP_SECONDS and not is_interrupted:
            yield Finding(Span(span.start, page.time), Need.PICTURE, is_plain=_is_plain(page))
        elif last:
            between, is_plain = Span(last.time, page.time), _is_plain(last) and _is_plain(page)
            is_in_song = any(song.holds(between.middle) for song in songs) and not is_plain
            if is_interrupted and all(one.bare or one.blank for one in (last, page)) and not is_in_song:
                yield Finding(between, veto="a picture interrupts the cards")
            elif _is_bridged(pages, last, page) or (is_in_song and between.length <= LONGEST_BACKED_PAUSE):
                yield Finding(between, Need.PICTURE, is_plain=is_plain)
        last, is_interrupted = page, False
    if last and span.end - last.time <= SHORTEST_SCENE + STEP_SECONDS * (not is_interrupted):
        yield Finding(Span(last.time, span.end), Need.PICTURE, is_plain=_is_plain(last))


def _up_to(pages: Pages, before: Look, after: Look, judged: Callable[[Page], Look]) -> Iterator[Look]:
    """Halves a stretch until nothing can hide in it, and until each edge is known to a tick. Ends with `after`."""
    between = Span(before.page.time, after.page.time)
    if before.belongs and after.belongs:
        is_known = _is_bridged(pages, before.page, after.page)
    else:
        is_known = between.length <= (2 * TICK if before.belongs or after.belongs else LONGEST_GAP)
    if not is_known and between.start < (page := pages.at(between.middle)).time < between.end:
        yield from _up_to(pages, before, middle := judged(page), judged)
        yield from _up_to(pages, middle, after, judged)
    else:
        yield after


def _is_bridged(pages: Pages, one: Page, other: Page) -> bool:
    """Whether two pages vouch for the time between them. Over picture, each card also stays up for a moment."""
    if not (_is_plain(one) and _is_plain(other)):
        return other.time - one.time <= HOP_SECONDS
    return other.time - one.time <= LONGEST_GAP or not pages.may_hide_scene(one.time, other.time)


def _is_plain(page: Page) -> bool:
    return page.plain or page.blank
