"""Lettering that is story although it touches the credits: an epilogue, a screen being typed on, a sign, captions.

A job word proves little. What counts is how a card is set, and whether it is set like cards that are surely credits.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, takewhile

from sidecar.detect.spans import Span
from sidecar.detect.text.page import Page
from sidecar.detect.text.pages import Pages
from sidecar.detect.text.reading import Text, built_up
from sidecar.detect.text.wording import Wording

ESTABLISHED_SECONDS = 8.5  # of names alone; a job title establishes credits at once
SERIES = 3  # this many cards that are set alike need no job title
MANY_PAGES = 5
CARDS_COMPARED = 8


def without_story_at_ends(
    run: list[Page], seen: list[Page], pages: Pages, backed: Sequence[Span], *, is_last: bool
) -> list[Page]:
    """`seen` holds the run's pages, and those that were already taken off it. `is_last` says that no scene follows."""
    lettered = [page for page in run if page.text]
    story: list[Page] = []
    for end in lettered[:1] + lettered[-1:]:
        if not (end.plain or end.dense or end.lies_in(backed)):
            story += _captions_like(end, run, seen, pages) or _sign_like(end, lettered, pages)
        if end.has_unknown_script and not (end.lies_in(backed) or _is_one_of_many(end, seen)):
            story += [page for page in lettered if page.text and end.text and page.text.resembles(end.text)]
    story += [] if is_last else _opening_a_scene(lettered, pages)
    for page in reversed(lettered):
        if not (page.text and page.text.wording is Wording.MAYBE_CREDIT and not page.text.meaning.jobs):
            break
        story += [] if pages.is_rolling(page) else [page]
    kept = [number for number, page in enumerate(run) if page not in story]
    return _from_first_credit(run[kept[0] : kept[-1] + 1], seen, pages, backed) if kept else []


def _is_one_of_many(page: Page, seen: list[Page]) -> bool:
    """Cards that cannot be read are judged by how they are set: a few short lines, page after page."""
    alike = (other for other in seen if other.has_unknown_script and other.styled_like(page) and len(other.lines) > 1)
    return bool(page.text and len(page.text.lines) > 1) and len(list(distinct_texts(alike))) >= MANY_PAGES


def _opening_a_scene(lettered: list[Page], pages: Pages) -> list[Page]:
    """A last card or two of few words that name no job, as "Meanwhile" or a place. A series of them is names."""
    jobless = (Wording.NAME, Wording.UNCLEAR)
    last = list(takewhile(lambda one: one.text and len(one.lines) <= 2 and one.text.wording in jobless, lettered[::-1]))
    return last if last and len(list(distinct_texts(last))) < SERIES and not pages.is_rolling(last[0]) else []


def _captions_like(page: Page, run: list[Page], seen: list[Page], pages: Pages) -> list[Page]:
    """The pages in the style of `page`, if they say who is on screen.

    A caption stands low or aside, and gives a name before a trade. A credit gives the job first.
    """
    job_first = job_last = 0
    for text in islice(distinct_texts(other for other in seen if other.styled_like(page)), 2 * CARDS_COMPARED):
        job_first += text.job_comes_first
        job_last += text.job_comes_last
        if job_first > max(1, job_last):
            return []
    are_captions = (job_last > 1 or page.is_set_aside) and not pages.is_rolling(page)
    return [other for other in run if other.styled_like(page)] if are_captions else []


def _sign_like(page: Page, lettered: list[Page], pages: Pages) -> list[Page]:
    """The pages that show the lettering of `page`, if no other card is styled like it, whatever job it names."""
    assert page.text
    is_closing_logo = page is lettered[-1] and page.text.wording is Wording.CREDIT and not page.text.meaning.jobs
    if page.bare or is_closing_logo or any(map(page.is_another_card_like, lettered)) or pages.is_rolling(page):
        return []
    return [other for other in lettered if other.text and not other.plain and other.text.resembles(page.text)]


def _from_first_credit(run: list[Page], seen: list[Page], pages: Pages, backed: Sequence[Span]) -> list[Page]:
    """Until credits are established, whatever may be a sentence is one. After that, it takes story to end them."""
    writing = built_up(page.text for page in sorted(seen, key=lambda page: page.time))
    start, first = 0, None  # `start` also takes in the unread pages of a roll that is coming into view
    for number, page in enumerate(run):
        if not page.text:
            continue
        goes_on = first and first.plain == page.plain  # dials and signs in the last shot open no plain cards
        is_story = _may_be_story(page.text, writing) or not (goes_on or _opens_credits(run[number:], backed))
        if is_story and not pages.is_rolling(page):
            start, first = len(run), None
            continue
        start, first = min(start, number), first or page
        if page.text.meaning.jobs or page.time - first.time > ESTABLISHED_SECONDS:
            break
    return run[start:]


def _may_be_story(text: Text, writing: set[Text]) -> bool:
    if text.wording is Wording.CREDIT:
        return not text.is_list and text.has_sentence
    return text.wording in (Wording.SENTENCE, Wording.NOTICE, Wording.UNCLEAR) or text in writing


def _opens_credits(run: list[Page], backed: Sequence[Span]) -> bool:
    """Whether the first page is surely a credit, is set like one that follows, or is the first of a series."""
    page, text = run[0], run[0].text
    assert text
    if text.wording is Wording.MAYBE_CREDIT:
        return False
    if page.dense or text.is_surely_credit or (page.has_unknown_script and _is_one_of_many(page, run)):
        return True
    is_backed, series = page.lies_in(backed), 0
    for other in islice(distinct_texts(other for other in run if other.styled_like(page)), CARDS_COMPARED):
        series += is_backed or text.is_set_like(other)
        if series >= SERIES or (other.is_surely_credit and text.is_set_like(other)):
            return True
    return False


def distinct_texts(pages: Iterable[Page]) -> Iterator[Text]:
    texts: list[Text] = []
    for page in pages:
        if page.text and not any(map(page.text.says_the_same, texts)):
            texts.append(page.text)
            yield page.text
