"""Where in an episode its recap and its preview can be, and the breaks around them."""

import numpy as np

from sidecar.detect.picture.thumbnails import is_flat
from sidecar.detect.proposal import Finding, Need, Proposal, stated
from sidecar.detect.spans import Span
from sidecar.detect.timeline import Timeline
from sidecar.model import SegmentType

SHORTEST = 4.0  # seconds
RECAP_ROOM, PREVIEW_ROOM = 300.0, 90.0  # a scene may come before a recap
SHORTEST_MUSIC = 8.0  # any less is only a sting
SLACK_SECONDS = 1.5  # between where a pattern is expected and where it is
MOST_LINES = 80  # that are read of a track, in each room
OUTER_SHARE = 1 / 3  # of the episode: a recap ends within the first such part, and a preview starts within the last
ADJOINING_SECONDS = 3.5  # no scene fits into a shorter gap beside the titles or the credits
BLACK_LEVEL = 32
BLACK_STEP, SHORTEST_BLACK = 0.2, 0.35  # seconds; a recap's own clips may be divided by a shorter dip


def between_ends(span: Span, source: str, evidence: str, confidence: float = 0.85) -> Proposal:
    """For a start and an end that each have evidence, which vouch for all that lies between them."""
    return Proposal(span, source, confidence, evidence, (stated(Finding(span, Need.PICTURE | Need.SOUND)),))


def rooms_for(kind: SegmentType, timeline: Timeline) -> dict[bool, Span]:
    """Where it can lie: at the file's own end, and under `True` on the story's side of the titles or the credits."""
    duration, outer = timeline.duration, OUTER_SHARE * timeline.duration
    if kind is SegmentType.RECAP:
        titles = timeline.spans_of(SegmentType.INTRO)
        bounds = [(0.0, titles[0].start), (titles[-1].end, duration)] if titles else [(0.0, duration)]
        rooms = [Span(start, min(end, start + RECAP_ROOM, outer)) for start, end in bounds]
    else:
        credits = timeline.spans_of(SegmentType.CREDITS)
        rooms = [
            Span(max(*(one.end for one in credits if one.start < end), end - PREVIEW_ROOM, duration - outer), end)
            for end in (duration, *(one.start for one in credits[-1:]))
        ]
    return {bool(inner): room for inner, room in enumerate(rooms) if room.length >= SHORTEST}


def first_black(timeline: Timeline, span: Span) -> Span | None:
    """Decodes all the pictures up to it."""
    times: list[float] = []
    for time in np.arange(max(span.start, 0), min(span.end, timeline.duration), BLACK_STEP).tolist():
        pixels = timeline.thumbnails.at(time).pixels
        if is_flat(pixels) and pixels.mean() < BLACK_LEVEL:
            times.append(time)
        elif times and times[-1] - times[0] >= SHORTEST_BLACK:
            break
        else:
            times = []
    return Span(times[0], times[-1]) if times and times[-1] - times[0] >= SHORTEST_BLACK else None
