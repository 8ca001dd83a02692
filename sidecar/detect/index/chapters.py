"""What chapters' names say that they hold. That is a claim, which sound and picture must bear out."""

import re
import unicodedata
from dataclasses import dataclass

from sidecar.detect.spans import Span
from sidecar.media.container import Media
from sidecar.model import SegmentType

# A name must be one of these whole, so that "The Opening of the Tomb" and "Post-credits scene" claim nothing.
NAMES = {
    SegmentType.INTRO: (
        r"(?:nc)?op|intro(?:duction)?|opening(?: (?:credits|titles?|theme|song|sequence))?|main titles?|titles"
        r"|title sequence|theme(?: song)?|vorspann|générique (?:de début|d'ouverture)|sigla(?: iniziale)?"
        r"|titoli di testa|cabecera|abertura|créditos iniciales|заставка|опенинг|オープニング|片头曲?|片頭曲?|오프닝"
    ),
    SegmentType.CREDITS: (
        r"(?:nc)?ed|outro|ending(?: (?:theme|song))?|(?:(?:end|ending|closing|final) )?(?:credits|crédits)(?: roll)?"
        r"|(?:end|closing) titles|(?:\w+ (?:and|&) |.+/ ?)(?:end |closing )?credits|créditos(?: finales| finais)?"
        r"|abspann|générique(?: de fin)?|titoli di coda|sigla finale|aftiteling|титры|эндинг|エンディング|片尾曲?|엔딩"
    ),
    SegmentType.RECAP: (
        r"recap|previously(?: on.*)?|last time(?: on.*)?|(?:the )?story so far|rückblick|was bisher geschah"
        r"|précédemment(?: dans.*)?|résumé|anteriormente(?: en.*)?|resumen|riassunto|前回のあらすじ|あらすじ|前情提要"
    ),
    SegmentType.PREVIEW: (
        r"(?:next (?:episode |ep )?|episode )?preview|pv|next (?:episode|time|week)(?: on.*)?|on the next.*|vorschau"
        r"|prochain épisode|avance|próximo episodio|anticipazioni|(?:次回)?予告|(?:下集)?(?:预告|預告)|예고"
    ),
}
# Around the name there may be a number, and after it a song's title.
TITLE = r"(?:(?:chapter )?\d+\W+)?(?:{})(?: ?\d+)?(?: start)?(?:\s*[:(\[\"“「].*| [-\u2013] .*|[.…]*)"
SHORTEST, LONGEST, LONGEST_CREDITS = 4, 185, 1200  # seconds


@dataclass(frozen=True)
class Claim:
    type: SegmentType
    title: str
    span: Span

    @property
    def has_plausible_length(self) -> bool:
        return SHORTEST <= self.span.length <= (LONGEST_CREDITS if self.type is SegmentType.CREDITS else LONGEST)


def chapter_claims(media: Media, kind: SegmentType | None = None) -> list[Claim]:
    """In order, and of one type if that is given. Reads nothing."""
    claims = [
        Claim(named, chapter.title.strip(), Span(max(chapter.start, 0.0), min(chapter.end, media.duration)))
        for chapter in media.chapters()
        if (named := type_named(chapter.title)) and kind in (None, named)
    ]
    return sorted((claim for claim in claims if claim.span.length > 0), key=lambda claim: claim.span)


def type_named(title: str) -> SegmentType | None:
    title = " ".join(unicodedata.normalize("NFKC", title).casefold().replace("_", " ").split())
    return next((kind for kind, names in NAMES.items() if re.fullmatch(TITLE.format(names), title)), None)
