"""Whether a little sound and picture bear out a chapter that is named like an intro."""

import re

import numpy as np

from sidecar.detect.episode import Episode
from sidecar.detect.index.chapters import Claim, chapter_claims
from sidecar.detect.picture.thumbnails import is_flat
from sidecar.detect.sound.voice import talk_in
from sidecar.detect.text.pages import Pages
from sidecar.model import SegmentType

LISTEN_SECONDS = 4.0
LISTEN_EVERY_SECONDS = 12.0  # without subtitles, which would show any talk in between
SILENT = 0.002  # root mean square
SHARES_LOOKED_AT = (0.15, 0.3, 0.5, 0.7, 0.85)
OFTEN_A_COLD_OPEN = re.compile(r"\bintro", re.IGNORECASE)
AT_TIMES_A_COLD_OPEN = re.compile(r"(?:(?:chapter )?\d+\W+)?opening\W*", re.IGNORECASE)


def doubt_about(claim: Claim, episode: Episode) -> str:
    """Why the chapter may be story, or nothing."""
    span = claim.span
    times = [span.start + share * span.length for share in SHARES_LOOKED_AT]
    if _comes_first(claim, episode) and (
        OFTEN_A_COLD_OPEN.search(claim.title)
        or (AT_TIMES_A_COLD_OPEN.fullmatch(claim.title) and not _is_lettered(episode, times))
    ):
        return "a cold open may have that name, so it takes other episodes to tell"
    between = 1 if episode.dialogue.is_complete else int(span.length / LISTEN_EVERY_SECONDS)
    loudness = []
    for start in np.linspace(span.start, span.end - LISTEN_SECONDS, between + 2).tolist():
        if talk_in(samples := episode.sound.samples(start, start + LISTEN_SECONDS)):
            return "people talk in it"
        loudness.append(samples.std())
    if np.median(loudness) < SILENT:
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
    return claim.span.start - recaps < LISTEN_SECONDS
