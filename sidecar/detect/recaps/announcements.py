"""The words that announce a recap or a preview, in a subtitle or on a card."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from sidecar.detect.index.dialogue import Dialogue
from sidecar.detect.spans import Span
from sidecar.detect.text.pages import JUST_BEFORE, Pages
from sidecar.media.subtitles import Subtitle
from sidecar.model import SegmentType

# Nobody says these in a scene. The series' or the episode's name may follow.
FORMULAS = {
    SegmentType.RECAP: (
        "recap|(?:the )?story so far|(?:on|in) (?:the |our )?(?:last|previous) episodes?|was (?:bisher|zuletzt) geschah"
        "|dans (?:les épisodes précédents|l'épisode précédent)|résumé de(?:s épisodes précédents| l'épisode précédent)"
        "|en (?:el |los )?(?:episodio|capítulo)s? anterior(?:es)?|(?:nell'episodio|nella puntata) precedente"
        "|negli episodi precedenti|nelle puntate precedenti|nos? (?:episódio|capítulo)s? anterior(?:es)?"
        "|wat (?:er )?(?:vooraf ging|eerder gebeurde)|в (?:предыдущ|прошл)(?:ей серии|ой серии|их сериях|ых сериях)"
        "|(?:前回|これ)(?:まで)?のあらすじ|前回までの?は?|前情(?:提要|回顾|回顧)|上集(?:回顾|回顧)"
        "|지난 (?:이야기|줄거리)"
    ),
    SegmentType.PREVIEW: (
        "(?:next episode )?preview|(?:on|in) (?:the|our) next episode|next episode|scenes from (?:the|our) next episode"
        "|vorschau|(?:in der nächsten|nächste) (?:folge|episode)|(?:dans le |au )?prochain épisode"
        "|(?:en el |no )?próximo (?:episodio|capítulo)|(?:nel )?prossimo episodio|nella prossima puntata|anticipazioni"
        "|(?:in de )?volgende aflevering|в следующей серии|次回予告|予告|下[集回](?:预告|預告)"
        "|다음 (?:이야기|화 예고|회 예고)|예고"
    ),
}
# These are everyday words too. Only a name after them shows that they announce.
PHRASES = {
    SegmentType.RECAP: (
        "previously|last (?:time|week|season)|bisher|zuletzt|zuvor|(?:beim )?letzte[sn] mal|précédemment|anteriormente"
        "|previamente|precedentemente|in precedenza|eerder|(?:de )?vorige keer|ранее|前回|이전에"
    ),
    SegmentType.PREVIEW: (
        "next (?:time|week)|on the next|coming up(?: next)?|(?:beim |das )?nächste[sn]? (?:mal|woche)|demnächst"
        "|prochainement|la (?:prochaine fois|semaine prochaine)|próximamente|(?:la |na )?próxima (?:vez|semana)"
        "|a seguir|prossimamente|la prossima (?:volta|settimana)|(?:de )?volgende (?:keer|week)"
        "|далее|次回|다음 (?:주|시간)에?"
    ),
}
BEFORE_A_NAME = r",? ?(?:on|in|of|bei|von|dans|sur|de|en|em|su|di|bij|op|van|в(?: сериале)?)"
NAME = r"(?:[^\W\d_]{1,3} )?(?P<name>[^,;?.:!]{1,50})"
SPEAKER = re.compile(r"^\W*(?:[^\W\d_]+(?: \w+)?: +)?")
SENTENCE_END = re.compile(r"^[^.:!]*[.!]$")
MOST_ROWS = 3


@dataclass(frozen=True)
class Announcement:
    time: float
    words: str
    source: str  # "subtitles", "card" or "chapter"
    is_certain: bool  # else a scene could have the same words

    @property
    def on_card(self) -> bool:
        return self.source == "card"

    def __str__(self) -> str:
        return f'A {self.source.removesuffix("s")} announces it ("{self.words}")'


def certainty(text: str, kind: SegmentType, taught: Collection[str] = ()) -> bool | None:
    """Whether the words can only be an announcement. None if they are none."""
    rows = text.splitlines()[:MOST_ROWS]
    if letters_of(text) in filter(None, taught):
        return True
    tries = (form for row in (" ".join(rows), *rows[:1]) for form in (row, SPEAKER.sub("", row)))
    found = (_judge(_without_accents(" ".join(form.split())), kind) for form in tries)
    return max((sure for sure in found if sure is not None), default=None)


def letters_of(text: str) -> str:
    return "".join(filter(str.isalpha, _without_accents(text).casefold()))


def in_subtitles(
    dialogue: Dialogue, lines: Iterable[Subtitle], kind: SegmentType, taught: Collection[str] = ()
) -> Iterator[Announcement]:
    for line in lines:
        if (is_certain := certainty(words := dialogue.words(line), kind, taught)) is not None:
            yield Announcement(line.start, _shown(words), "subtitles", is_certain)


def on_cards(
    pages: Pages, times: Iterable[float], kind: SegmentType, taught: Collection[str] = ()
) -> Iterator[Announcement]:
    for page in map(pages.at_keyframe, times):
        words = "\n".join(page.text.words) if page.text and not page.dense else ""
        if (is_certain := certainty(words, kind, taught)) is not None:
            yield Announcement(page.time, _shown(words), "card", is_certain)


def keyframes(pages: Pages, span: Span, apart: float = 1.5) -> Iterator[float]:
    """Those within a stretch, at least `apart` seconds from each other. An encoder puts one where a card begins."""
    time = span.start
    while time < min(span.end, pages.duration):
        key, following = pages.video.span(time + JUST_BEFORE)
        if key >= time - JUST_BEFORE:
            yield key + JUST_BEFORE
        time = key + apart if key >= time - JUST_BEFORE else max(following, time + JUST_BEFORE)


def _judge(text: str, kind: SegmentType) -> bool | None:
    if not (match := _pattern(kind).fullmatch(text)):
        return None
    name = (match["name"] or "").lstrip("\"'«“„ ")
    is_title = bool(name) and not name[0].islower()
    # "Next time, in Paris!" is a line of a scene. An announcement trails off, except after the English "on".
    is_sentence = bool(SENTENCE_END.search(text)) and letters_of(match["link"] or "") != "on"
    if match["formula"]:
        return is_title or not (name or is_sentence)
    # Without a word such as "on" between them, the name may be the rest of a sentence.
    has_link = bool(match["link"]) or letters_of(match["phrase"]) == "onthenext"
    return None if name and not has_link else is_title and not is_sentence


@cache
def _pattern(kind: SegmentType) -> re.Pattern[str]:
    """A card's accents and spaces are often misread, so neither counts."""
    formulas, phrases = (_without_accents(table[kind]).replace(" ", " ?") for table in (FORMULAS, PHRASES))
    link = rf"{BEFORE_A_NAME}|\s*[:\u2013\u2014「『]|[、の ]+[「『]"
    return re.compile(
        rf"\W*(?:(?P<formula>{formulas})|(?P<phrase>{phrases}))(?:(?P<link>{link})? ?{NAME})?[^\w?]*(?:(?<=[.:!]) .*)?",
        re.IGNORECASE,
    )


def _without_accents(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", text.replace("\u2019", "'"))
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", decomposed))


def _shown(words: str) -> str:
    return " ".join(words.split())[:60]
