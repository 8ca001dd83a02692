"""Whether a little sound and picture bear out a chapter that is named like an intro."""

import re

import numpy as np

from sidecar.detect.episode import INTRO_SECONDS, Episode
from sidecar.detect.index.chapters import Claim, chapter_claims
from sidecar.detect.picture.thumbnails import is_flat
from sidecar.detect.sound.listening import talk_across
from sidecar.detect.spans import Span
from sidecar.detect.text.pages import Pages
from sidecar.model import SegmentType

PICTURES = 5
SILENT = 0.002  # root mean square
OFTEN_A_COLD_OPEN = re.compile(r"\bintro", re.IGNORECASE)
AT_TIMES_A_COLD_OPEN = re.compile(r"(?:(?:chapter )?\d+\W+)?opening\W*", re.IGNORECASE)


def doubt_about(claim: Claim, episode: Episode) -> str:
    """Why the chapter may be story, or nothing."""
    span = claim.span
    times = np.linspace(*span, PICTURES + 2)[1:-1].tolist()
    if _comes_first(claim, episode) and (
        OFTEN_A_COLD_OPEN.search(claim.title)
        or (AT_TIMES_A_COLD_OPEN.fullmatch(claim.title) and not _is_lettered(episode, times))
    ):
        return "a cold open may have that name, so it takes other episodes to tell"
    least = INTRO_SECONDS.start
    heard = [Span(start, start + least) for start in (span.start, span.middle - least / 2, span.end - least)]
    if talk_across(episode.sound, span, heard, plain=False):
        return "people talk in it"
    if np.median([episode.sound.samples(*window).std() for window in heard]) < SILENT:
        return "it is silent"
    keys = map(episode.thumbnails.keyframe_before, times)
    return "it shows nothing" if all(is_flat(episode.thumbnails.at(key).pixels) for key in keys) else ""


def _is_lettered(episode: Episode, times: list[float]) -> bool:
    """Whether lettering shows more than once, as in titles and unlike the caption of a scene."""
    pages = Pages(episode.media)
    return len({page.time for page in map(pages.at_keyframe, times) if page.text}) > 1


def _comes_first(claim: Claim, episode: Episode) -> bool:
    """Whether no story lies before it."""
    recaps = sum(recap.span.length for recap in chapter_claims(episode.media, SegmentType.RECAP))
    return claim.span.start - recaps < INTRO_SECONDS.start
