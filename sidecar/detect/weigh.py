"""The rule that decides whether a block of lettering is credits."""

from dataclasses import dataclass
from statistics import median, mode

from sidecar.detect.blocks import Block
from sidecar.detect.hints import Hints
from sidecar.detect.page import Page, Text, built_up
from sidecar.detect.reel import Reel
from sidecar.detect.wording import Wording
from sidecar.model import Segment, SegmentType

ENOUGH = 60  # points, which are also the confidence in hundredths
MOST = 99
SHORTEST_CREDITS = 7.0
SUSTAINED_SECONDS, SUSTAINED_PAGES = 20.0, 5
LEADING_PAGES = 4  # more than the signs of one scene
PAGES_READ = 8
CHAPTER_SLACK, SIBLING_SLACK = 5.0, 10.0


@dataclass(frozen=True)
class Verdict:
    block: Block
    points: int
    sources: tuple[str, ...]
    reasons: tuple[str, ...]
    start: float  # the part of the block that may be skipped
    end: float

    @property
    def is_credits(self) -> bool:
        return self.points >= ENOUGH and self.end - self.start >= SHORTEST_CREDITS

    def segment(self) -> Segment:
        evidence = f"Lettering lasts {self.block.length:.0f} s, with these signs of credits: {', '.join(self.reasons)}."
        confidence = min(self.points, MOST) / 100
        return Segment(SegmentType.CREDITS, self.start, self.end, "+".join(self.sources), confidence, evidence)


def weigh(block: Block, reel: Reel, hints: Hints, leads_into_credits: bool) -> Verdict:
    """No one sign is enough, and where viewers stopped is not among them."""
    texts = _distinct_texts(block.pages)
    sustained = len(texts) >= SUSTAINED_PAGES and block.length >= SUSTAINED_SECONDS
    jobs, usual_wording = _read(texts)
    listed = len(texts) > 2 and median(len(text.lines) for text in texts) > 1
    foreign = sustained and listed and usual_wording is Wording.ILLEGIBLE
    is_writing = not jobs and 2 * len(built_up(block.pages).intersection(texts)) > len(texts)
    like_sentences = is_writing or usual_wording in (Wording.PROSE, Wording.MAYBE_PROSE)
    signs = [
        (30, "lettering", "a plain ground", block.plain),
        (20, "lettering", "changing words", len(texts) > 1),
        (15, "lettering", "page after page", sustained or (block.plain and listed)),
        (25, "lettering", "a job title", len(jobs) > 0),
        (15, "lettering", "a second job title", len(jobs) > 1),
        (25, "lettering", "a roll", _rolls(block.pages, reel)),
        (25, "lettering", "lists in a script that is not read", foreign and not jobs),
        (25, "lettering", "card after card up to further credits", leads_into_credits and len(texts) >= LEADING_PAGES),
        (25, "chapter", "a chapter named like credits", _at_chapter(block, hints)),
        (30, "theme", "the series' ending song", hints.in_song((block.start + block.end) / 2)),
        (5, "siblings", "the same place as in other episodes", _like_siblings(block, hints)),
        (-40, "lettering", "though it mostly reads like sentences", like_sentences and len(jobs) < 2),
    ]
    shown = [(points, source, reason) for points, source, reason, holds in signs if holds]
    return Verdict(
        block,
        sum(points for points, _, _ in shown),
        tuple(dict.fromkeys(["lettering", *(source for _, source, _ in shown)])),
        tuple(reason for _, _, reason in shown),
        block.start,
        block.end,
    )


def _distinct_texts(pages: tuple[Page, ...]) -> list[Text]:
    texts: list[Text] = []
    for page in pages:
        if page.text and not any(page.text.resembles(text) for text in texts):
            texts.append(page.text)
    return texts


def _read(texts: list[Text]) -> tuple[set[str], Wording | None]:
    """The jobs named on a spread of pages, and how most of those read. Two jobs end the reading."""
    jobs: set[str] = set()
    wordings = []
    for text in texts[:: max(1, len(texts) // PAGES_READ)]:
        jobs |= text.reading.jobs
        wordings.append(text.wording)
        if len(jobs) > 1:
            break
    return jobs, mode(wordings) if wordings else None


def _rolls(pages: tuple[Page, ...], reel: Reel) -> bool:
    dense = [page for page in pages if page.dense]
    return len(dense) > 1 and reel.is_rolling(dense[len(dense) // 2])


def _at_chapter(block: Block, hints: Hints) -> bool:
    return any(abs(chapter.start - block.start) <= CHAPTER_SLACK for chapter in hints.chapters)


def _like_siblings(block: Block, hints: Hints) -> bool:
    return any(abs(start - block.start) + abs(end - block.end) <= SIBLING_SLACK for start, end in hints.siblings)
