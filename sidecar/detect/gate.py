"""The only maker of segments. It can shorten, split or refuse a proposal: time that nothing vouches for is story."""

from collections.abc import Iterable, Iterator

from sidecar.detect.proposal import LONGEST_GAP, Finding, Inquiry, Need, Proposal
from sidecar.detect.spans import Span, joined, within, without
from sidecar.detect.timeline import Timeline
from sidecar.detect.witnesses import damage, subtitles, talk
from sidecar.media.errors import BudgetSpent, MediaUnreadable
from sidecar.model import Segment, SegmentType, Status, TypeResult

# Asked about every proposal, in this order, after the proposal's own witnesses of the picture and of the sound.
AFTER_PICTURE = (subtitles.spoken_lines,)
AFTER_SOUND = (talk.hearing, talk.lulls, damage.decoding)

SHORTEST_CREDITS = 7.0
BUDGET_SPENT = "The byte budget ran out."
UNVOUCHED = {
    Need.PICTURE: "nothing shows that its pictures are not story",
    Need.SOUND: "nothing shows that nobody talks",
    Need.INTACT: "it was not checked for damage",
}


def admit(timeline: Timeline, kind: SegmentType, proposals: Iterable[Proposal]) -> TypeResult:
    """Where two proposals overlap, the first keeps its place."""
    segments: list[Segment] = []
    notes, status = [], Status.ABSENT
    for proposal in proposals:
        inquiry = Inquiry(timeline, kind, proposal, list(_taken(kind, [*timeline.settled, *segments])))
        is_free = bool(inquiry.standing(Need(0)))
        if is_free and not _ask_witnesses(inquiry):
            status = Status.OUT_OF_BYTES
        parts, left_out = _parts(inquiry), _left_out(inquiry)
        segments += [_segment(inquiry, part, left_out) for part in parts]
        if not parts:
            status = Status.UNSURE if is_free and status is Status.ABSENT else status
            _, reason = max(left_out, key=lambda one: one[0].overlap(proposal.span), default=(0, "it is too short"))
            notes.append(f"{proposal.evidence} It is not marked at {proposal.span.start:.0f} s, because {reason}.")
    segments.sort(key=lambda segment: segment.start)
    if status is Status.OUT_OF_BYTES:
        return TypeResult(kind, status, tuple(segments), BUDGET_SPENT)
    return TypeResult(kind, Status.FOUND if segments else status, tuple(segments), "" if segments else " ".join(notes))


def _taken(kind: SegmentType, segments: Iterable[Segment]) -> Iterator[Finding]:
    for other in segments:
        yield Finding(Span(other.start, other.end), veto=f"it belongs to the {other.type}")
        if (kind, other.type) == (SegmentType.INTRO, SegmentType.CREDITS):
            yield Finding(Span(other.end, float("inf")), veto="the credits have begun")


def _ask_witnesses(inquiry: Inquiry) -> bool:
    """Whether the budget sufficed. A witness that is stopped keeps what it has said, and the next may need no bytes."""
    proposal, sufficed = inquiry.proposal, True
    for witness in (*proposal.of_picture, *AFTER_PICTURE, *proposal.of_sound, *AFTER_SOUND):
        try:
            for finding in witness(inquiry):
                inquiry.findings.append(finding)
        except BudgetSpent:
            sufficed = False
        except MediaUnreadable as error:
            inquiry.findings += [Finding(span, veto=str(error)) for span in inquiry.unheard() or [proposal.span]]
    return sufficed


def _parts(inquiry: Inquiry) -> list[Span]:
    """Credits may lie on both sides of a scene. Of any other type, a small remainder casts doubt on the proposal."""
    parts = inquiry.standing(~Need(0))
    if inquiry.type is SegmentType.CREDITS:
        return [part for part in parts if part.length >= SHORTEST_CREDITS]
    longest = sorted(parts, key=lambda part: part.length)[-1:]
    return [part for part in longest if part.length >= max(LONGEST_GAP, inquiry.proposal.span.length / 4)]


def _left_out(inquiry: Inquiry) -> list[tuple[Span, str]]:
    """Each stretch in the proposal or beside it, with the reason."""
    whole, vetoes = inquiry.proposal.span, [finding for finding in inquiry.findings if finding.veto]
    left_out = list(inquiry.proposal.left_out)
    for reason in dict.fromkeys(finding.veto for finding in vetoes):
        spans = joined((finding.span for finding in vetoes if finding.veto == reason), LONGEST_GAP)
        left_out += [(span, reason) for span in within(whole, spans)]
    needs = Need(0)
    for need, reason in UNVOUCHED.items():
        before, after = inquiry.standing(needs), inquiry.standing(needs := needs | need)
        left_out += [(span, reason) for part in before for span in without(part, after)]
    return left_out


def _segment(inquiry: Inquiry, span: Span, left_out: Iterable[tuple[Span, str]]) -> Segment:
    proposal, near = inquiry.proposal, Span(span.start - LONGEST_GAP, span.end + LONGEST_GAP)
    sentences = [
        f"The part from {part.start:.0f} s to {part.end:.0f} s is left out, because {reason}."
        for part, reason in left_out
        if part.overlap(near) and part.length >= 1
    ]
    evidence = " ".join([proposal.evidence, *sentences])
    return Segment(inquiry.type, float(span.start), float(span.end), proposal.source, proposal.confidence, evidence)
