"""How much a run of lettering looks like credits. No one sign is enough."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import median, mode

from sidecar.detect.text.pages import Pages
from sidecar.detect.text.reading import Text, built_up
from sidecar.detect.text.runs import LetteringRun
from sidecar.detect.text.story import CARDS_COMPARED, MANY_PAGES, distinct_texts
from sidecar.detect.text.wording import Wording

MANY_SECONDS = 18.0


@dataclass(frozen=True)
class Sign:
    points: int  # hundredths of confidence
    reason: str
    source: str = "lettering"


def lettering_signs(run: LetteringRun, pages: Pages, leads_into_credits: bool) -> Iterator[Sign]:
    texts = list(distinct_texts(run.pages))
    jobs, usual_wording = _read(texts)
    plain = is_plain(run)
    many = len(texts) >= MANY_PAGES and run.span.length >= MANY_SECONDS
    listed = len(texts) > 2 and median(len(text.lines) for text in texts) > 1
    rolls = _rolls(run, pages)
    is_writing = not jobs and 2 * len(built_up(page.text for page in run.pages).intersection(texts)) > len(texts)
    is_prose = is_writing or (usual_wording in (Wording.SENTENCE, Wording.UNCLEAR) and not rolls)
    # A table of results or a slide lists names too. So a list with no job title or roll counts only at the end.
    closes = leads_into_credits or run.span.end == pages.duration
    may_be_table = not (jobs or rolls or closes or usual_wording is Wording.ILLEGIBLE)
    is_name_list = many and listed and not jobs and usual_wording in (Wording.NAME, Wording.ILLEGIBLE)
    table = [
        (plain, Sign(30, "a plain ground")),
        (len(texts) > 1, Sign(20, "changing words")),
        ((many or listed) and not may_be_table if plain else many, Sign(15, "page after page")),
        (len(jobs) > 0, Sign(25, "a job title")),
        (len(jobs) > 1, Sign(15, "a second job title")),
        (rolls, Sign(25, "a roll")),
        (is_name_list and not may_be_table, Sign(25, "lists of names")),
        (leads_into_credits and len(texts) >= MANY_PAGES - 1, Sign(25, "card after card up to further credits")),
        (is_prose and len(jobs) < 2, Sign(-40, "though it mostly reads like sentences")),
    ]
    return (sign for holds, sign in table if holds)


def is_plain(run: LetteringRun) -> bool:
    """Counted in seconds, since a card near an edge is looked at many times."""
    times = [page.time for page in run.pages] + [run.span.end]
    seconds = sum(end - start for page, (start, end) in zip(run.pages, pairwise(times), strict=True) if page.plain)
    return 2 * seconds > run.span.length


def _read(texts: list[Text]) -> tuple[set[str], Wording | None]:
    """The jobs named on a spread of pages, and how most of those read. It stops once it has two jobs."""
    jobs: set[str] = set()
    wordings = []
    for text in texts[:: max(1, len(texts) // CARDS_COMPARED)]:
        jobs |= text.meaning.jobs
        wordings.append(text.wording)
        if len(jobs) > 1:
            break
    return jobs, mode(wordings) if wordings else None


def _rolls(run: LetteringRun, pages: Pages) -> bool:
    dense = [page for page in run.pages if page.dense]
    return len(dense) > 1 and pages.is_rolling(dense[len(dense) // 2])
