"""Hearing: talk is story, and sound in which none is heard has its voucher."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from sidecar.detect.proposal import LONGEST_GAP, Finding, Inquiry, Need
from sidecar.detect.sound.voice import find_talk, may_be_talk
from sidecar.detect.spans import Span, joined, within, without
from sidecar.detect.text.pages import STEP_SECONDS, TICK
from sidecar.media.audio import LARGEST_FETCH, Soundtrack
from sidecar.media.errors import MediaUnreadable
from sidecar.model import SegmentType

TALK = "people talk"
SAMPLE_SECONDS = LONGEST_GAP / 2
PIECE_SECONDS = 64.0  # heard with one request, at most
# A stretch is heard whole if that takes few bytes, or if samples would take a film's roll of requests.
FEW_BYTES, MOST_SAMPLED_SECONDS, MOST_BYTES = 1_200_000, 150.0, 250_000_000
LONGEST_LULL = 15.0  # over picture, a scene goes on for this long without a word
OVERHANG = 2.0  # less talk than this is only the last word of the scene before


def hearing(inquiry: Inquiry) -> Iterator[Finding]:
    """Over picture, all is heard. On a plain ground scenes are rare, so samples will do until one may be talk."""
    timeline, whole, sound = inquiry.timeline, inquiry.proposal.span, inquiry.timeline.sound
    # Last words over black may run on under the first card. That second was read to find the edge.
    if any(page.blank for page in timeline.pages.seen_in(Span(whole.start - STEP_SECONDS - TICK, whole.start))):
        whole = Span(whole.start - STEP_SECONDS, whole.end)
    for span, is_plain in [ground for gap in inquiry.unheard() for ground in inquiry.grounds(gap)]:
        if not sound and timeline.media.audio:
            raise MediaUnreadable("its sound cannot be decoded")
        if not sound or span.length < STEP_SECONDS / 2:
            yield Finding(span, Need.SOUND)
            continue
        reached = span.start
        for window in samples(sound, span) if is_plain else pieces(sound, span):
            if window.length > 2 * SAMPLE_SECONDS or not is_plain or may_be_talk(sound, window):
                # A line counts by all its syllables, so what lies beside the window is heard with it.
                [wide] = within(whole, [Span(window.start - LONGEST_GAP, window.end + LONGEST_GAP)])
                heard = find_talk(sound, *wide, is_plain=is_plain)
                yield from (Finding(talk, veto=TALK) for talk in within(span, heard))
            yield Finding(Span(reached, reached := window.end), Need.SOUND)


def lulls(inquiry: Inquiry) -> Iterator[Finding]:
    """Where people talk under cards over picture, the short pauses around the talk are part of the scene."""
    talk = joined(finding.span for finding in inquiry.findings if finding.veto == TALK)
    for span, is_plain in inquiry.grounds(inquiry.proposal.span) if inquiry.type is SegmentType.CREDITS else ():
        if not is_plain and sum(map(span.overlap, talk)) >= OVERHANG:
            yield from (Finding(lull, veto=TALK) for lull in without(span, talk) if lull.length < LONGEST_LULL)


def pieces(sound: Soundtrack, span: Span) -> Iterator[Span]:
    fetches = min(2 * _bytes_of(span, sound) / LARGEST_FETCH, span.length / 4)  # the model needs 4 s at a time
    count = math.ceil(max(span.length / PIECE_SECONDS, fetches))
    return map(Span._make, pairwise(np.linspace(*span, count + 1).tolist()))


def samples(sound: Soundtrack, span: Span) -> Iterator[Span]:
    """Reads windows that reach both ends and leave no long gap. Each begins at a keyframe, as reading must."""
    media, time, size = sound.media, span.start, _bytes_of(span, sound)
    if size <= FEW_BYTES or (span.length > MOST_SAMPLED_SECONDS and size <= MOST_BYTES):
        yield from pieces(sound, span)
        return
    while time + SAMPLE_SECONDS < span.end:
        following = time + SAMPLE_SECONDS + LONGEST_GAP
        if media.indexed:
            key, after = media.index_span(following)
            following = key if key >= time + SAMPLE_SECONDS else min(after, time + PIECE_SECONDS)
        seconds = max(SAMPLE_SECONDS, min(following, span.end - SAMPLE_SECONDS) - LONGEST_GAP - time)
        start = sound.read_near(time, seconds, lead=0)
        yield Span(start, min(start + seconds, span.end))
        time = following
    yield Span(max(span.start, span.end - SAMPLE_SECONDS), span.end)


def _bytes_of(span: Span, sound: Soundtrack) -> float:
    """The picture comes with the sound."""
    return span.length * (sound.media.byte_rate(*span) or sound.media.source.size / sound.duration)
