"""Proposes a recap or a preview from a chapter of that name, whose length, place and ends bear it out."""

from sidecar.detect.agreement import Agreement
from sidecar.detect.index.chapters import Claim
from sidecar.detect.picture.thumbnails import compare_pictures
from sidecar.detect.proposal import Proposal
from sidecar.detect.recaps.rooms import OUTER_SHARE, between_ends
from sidecar.detect.timeline import Timeline
from sidecar.detect.witnesses.subtitles import SLACK
from sidecar.model import SegmentType

LARGEST_SHARE = 0.2  # of the episode


def propose(claim: Claim, timeline: Timeline) -> Proposal | str:
    """Or else why the chapter is not believed."""
    if doubt := _doubt_about(claim, timeline):
        return f'The chapter "{claim.title}" was not believed: {doubt}.'
    evidence = f'The chapter "{claim.title}" has a {claim.type}\'s length and place, and no scene runs across its ends.'
    return between_ends(claim.span, "chapter", evidence, 0.75)


def _doubt_about(claim: Claim, timeline: Timeline) -> str:
    dialogue, thumbnails = timeline.dialogue, timeline.thumbnails
    span = claim.span
    if not claim.has_plausible_length or span.length > LARGEST_SHARE * timeline.duration:
        return f"it lasts {span.length:.0f} s"
    reach = span.end if claim.type is SegmentType.RECAP else timeline.duration - span.start
    if reach > OUTER_SHARE * timeline.duration:
        return f"a {claim.type} does not come at that point of an episode"
    for edge in (edge for edge in span if SLACK < edge < timeline.duration - SLACK):
        before, after = edge - SLACK, edge + SLACK
        if any(line.start < before and after < line.end for line in dialogue.lines) and dialogue.spoken(edge, edge):
            return f"a spoken line runs across {edge:.0f} s"
        if compare_pictures(thumbnails.at(before).pixels, [thumbnails.at(after).pixels]) is Agreement.SAME:
            return f"one shot runs across {edge:.0f} s"
    return ""
