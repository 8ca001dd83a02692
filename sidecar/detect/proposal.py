"""What finders hand to the gate, and what witnesses say of it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import Flag, auto
from typing import NamedTuple

from sidecar.detect.spans import Span, joined, within, without
from sidecar.detect.timeline import Timeline
from sidecar.model import SegmentType

LONGEST_GAP = 3.0  # seconds between two vouchers; no scene fits into less


class Need(Flag):
    """What each moment of a marker needs a voucher for."""

    PICTURE = auto()
    SOUND = auto()
    INTACT = auto()


class Finding(NamedTuple):
    span: Span
    vouches: Need = Need(0)
    veto: str = ""  # why the span is no part of a marker. It follows "because", as in "people talk"
    is_plain: bool = False  # the screen shows lettering at most, so a scene is unlikely


Witness = Callable[["Inquiry"], Iterable[Finding]]


@dataclass(frozen=True)
class Proposal:
    span: Span
    source: str  # the kinds of evidence behind it, such as "lettering+theme"
    confidence: float
    evidence: str  # for an admin
    of_picture: tuple[Witness, ...] = ()  # asked first, so that no sound is read where the picture is story
    of_sound: tuple[Witness, ...] = ()  # asked where subtitles do not vouch, and before any hearing
    left_out: Sequence[tuple[Span, str]] = ()  # what the finder left out beside it, and why
    has_own_lines: bool = False  # an admin taught it with its narrator, so only its own sound can vouch for that


@dataclass
class Inquiry:
    """A proposal before the gate, with what witnesses have said so far."""

    timeline: Timeline
    type: SegmentType
    proposal: Proposal
    findings: list[Finding] = field(default_factory=list)

    def standing(self, needs: Need) -> list[Span]:
        """The parts that nothing vetoes, and that have a voucher for each of `needs`."""
        parts = without(self.proposal.span, (finding.span for finding in self.findings if finding.veto))
        for need in needs:
            parts = [kept for part in parts for kept in joined(within(part, self.vouchers(need)), LONGEST_GAP)]
        return parts

    def vouchers(self, need: Need) -> list[Span]:
        return joined(finding.span for finding in self.findings if need in finding.vouches)

    def unheard(self) -> list[Span]:
        """Where the picture has a voucher and the sound has none."""
        return [gap for part in self.standing(Need.PICTURE) for gap in without(part, self.vouchers(Need.SOUND))]

    def grounds(self, span: Span) -> list[tuple[Span, bool]]:
        """`span` in stretches, and whether each is plain."""
        plain = joined((finding.span for finding in self.findings if finding.is_plain), LONGEST_GAP / 2)
        return sorted([*((part, True) for part in within(span, plain)), *((p, False) for p in without(span, plain))])


def stated(*findings: Finding) -> Witness:
    """A witness for what the finder has already seen."""
    return lambda _: findings
