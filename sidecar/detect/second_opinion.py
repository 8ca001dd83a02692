"""Reports talk in the part of another provider's marker that ours leave out. It makes and changes no segment."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from sidecar.detect.sound.voice import find_talk
from sidecar.detect.spans import Span, joined, within, without
from sidecar.detect.timeline import Timeline
from sidecar.detect.witnesses.subtitles import dialogue_in
from sidecar.media.errors import BudgetSpent, MediaUnreadable
from sidecar.model import Spans, Status, TypeResult

SHORTEST_SCENE = 5.0  # two sound markers can differ by this much
PIECE_SECONDS, MOST_PIECES = 16.0, 6  # heard of one stretch. Sound costs the bytes of its picture too
ENOUGH_TALK = 6.0  # seconds, after which no more is heard


def with_talk(timeline: Timeline, result: TypeResult, theirs: Spans) -> TypeResult:
    """Where our own search has no answer, there is nothing to compare with, and nothing is read."""
    if not (result.segments or (result.status is Status.ABSENT and not result.wants_theme)):
        return result
    ours, talk = [Span(one.start, one.end) for one in timeline.settled], list[Span]()
    stretches = (part for start, end in theirs for part in without(Span(start, min(end, timeline.duration)), ours))
    with suppress(BudgetSpent, MediaUnreadable):  # what could not be heard is not claimed
        for stretch in stretches:
            for line in _talk(timeline, stretch) if stretch.length > SHORTEST_SCENE else ():
                talk.append(line)
    return replace(result, talk=tuple((float(start), float(end)) for start, end in joined(talk)))


def _talk(timeline: Timeline, stretch: Span) -> Iterator[Span]:
    """Both kinds of evidence are judged as on a plain ground, where it takes more to count as talk."""
    lines = within(stretch, dialogue_in(timeline, stretch, is_plain=True))
    yield from lines
    if timeline.dialogue.is_complete or not timeline.sound:
        return
    count, heard = min(MOST_PIECES, max(1, round(stretch.length / PIECE_SECONDS))), sum(one.length for one in lines)
    step = stretch.length / count
    for start in (stretch.start + number * step for number in range(count)):
        if heard < ENOUGH_TALK:
            talk = find_talk(timeline.sound, start, start + min(step, 1.5 * PIECE_SECONDS), is_plain=True)
            heard += sum(one.length for one in talk)
            yield from talk
