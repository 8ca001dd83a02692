"""A spoken line is story. A pause between two lines of full subtitles shows that nobody speaks."""

from collections.abc import Iterator
from itertools import pairwise

from sidecar.detect.index.chapters import LONGEST
from sidecar.detect.proposal import Finding, Inquiry, Need
from sidecar.detect.sound.voice import POSSIBLE_TALK, may_be_talk
from sidecar.detect.spans import Span, joined
from sidecar.detect.timeline import Timeline
from sidecar.detect.witnesses.talk import TALK
from sidecar.media.errors import BudgetSpent, MediaUnreadable
from sidecar.model import SegmentType

APART = 4.0  # subtitles with a shorter pause between them belong together
LONGEST_SIGN_OFF = 20.0
SLACK = 0.75  # seconds by which a line, or a chapter's mark, may miss the cut that it belongs to


def spoken_lines(inquiry: Inquiry) -> Iterator[Finding]:
    timeline, span = inquiry.timeline, inquiry.proposal.span
    lines = [Span(line.start, line.end) for line in timeline.dialogue.lines_within(*span)]
    if inquiry.type in (SegmentType.RECAP, SegmentType.PREVIEW):  # made of scenes, so only talk across an end counts
        across = (line for line in lines if any(line.start + SLACK < end < line.end - SLACK for end in span))
        yield from (Finding(line, veto="a spoken line runs across its end") for line in across)
        return
    if inquiry.proposal.has_own_lines:
        return
    try:
        for part in inquiry.standing(Need.PICTURE):
            for stretch, is_plain in inquiry.grounds(part):
                yield from (Finding(line, veto=TALK) for line in dialogue_in(timeline, stretch, is_plain))
    except (BudgetSpent, MediaUnreadable):  # a line that could not be judged is speech
        yield from (Finding(line, veto=TALK) for line in lines)
        raise
    # Subtitles may begin late, end early or lack a stretch. So they cover only pauses that a theme could fill.
    if timeline.dialogue.is_complete:
        near = timeline.dialogue.lines_within(span.start - LONGEST, span.end + LONGEST)
        covered = (Span(one.start, after.end) for one, after in pairwise(near) if after.start - one.end <= LONGEST)
        yield from (Finding(part, Need.SOUND) for part in joined(covered))


def dialogue_in(timeline: Timeline, span: Span, is_plain: bool) -> list[Span]:
    """Lines that stand apart from the dialogue, where nobody is heard, are the subtitler's own.

    Over picture every line is believed, since music may drown it or an actor may sign it.
    """
    dialogue, sound = timeline.dialogue, timeline.sound
    spoken = dialogue.spoken(*span, sound)
    sign_offs = [
        group
        for group in joined(spoken if is_plain else (), APART)
        if group.length <= LONGEST_SIGN_OFF
        and not any(line.start < group.start and group.start - APART < line.end for line in dialogue.lines)
        and sound
        and not may_be_talk(sound, Span(group.start - 1, group.end + 1), POSSIBLE_TALK)
    ]
    return [line for line in spoken if not any(map(line.overlap, sign_offs))]
