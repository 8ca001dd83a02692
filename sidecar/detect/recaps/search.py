"""The search for a recap or a preview in one episode: in each place where it can lie, and in its chapters."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sidecar.detect.gate import admit
from sidecar.detect.index.chapters import chapter_claims
from sidecar.detect.proposal import Proposal
from sidecar.detect.recaps import chapters, preview, recap
from sidecar.detect.recaps.pattern import known_patterns
from sidecar.detect.recaps.quotes import EarlierEpisodes
from sidecar.detect.recaps.rooms import ADJOINING_SECONDS, rooms_for
from sidecar.detect.timeline import Timeline
from sidecar.model import SegmentType, Status, Theme, TypeResult


def find_recap_or_preview(
    kind: SegmentType, timeline: Timeline, themes: Sequence[Theme], earlier: EarlierEpisodes
) -> TypeResult:
    answers = [chapters.propose(claim, timeline) for claim in chapter_claims(timeline.media, kind)]
    proposals = [answer for answer in answers if isinstance(answer, Proposal)]
    for answer in _in_rooms(kind, timeline, themes, earlier):
        answers.append(answer)
        if isinstance(answer, Proposal):
            # A chapter may hold a scene too. The lines or the music show that, if they end well before it does.
            proposals = [answer if _is_shorter(answer, one) else one for one in proposals] or [answer]
            break
    if proposals:
        return admit(timeline, kind, proposals)
    doubts = " ".join(answer for answer in answers if isinstance(answer, str) and answer)
    result = TypeResult(kind, Status.UNSURE, note=doubts, wants_theme=True)
    return result if doubts else replace(result, status=Status.ABSENT, note=f"Nothing announces a {kind}.")


def _in_rooms(
    kind: SegmentType, timeline: Timeline, themes: Sequence[Theme], earlier: EarlierEpisodes
) -> Iterator[Proposal | str]:
    for inner, room in rooms_for(kind, timeline).items():
        patterns = [pattern for pattern in known_patterns(themes, kind) if pattern.inner == inner]
        if kind is SegmentType.RECAP:
            yield recap.propose(timeline, room, patterns, earlier)
        else:
            yield preview.propose(timeline, room, patterns, inner=inner)


def _is_shorter(found: Proposal, chapter: Proposal) -> bool:
    return 0 < found.span.overlap(chapter.span) < chapter.span.length - ADJOINING_SECONDS
