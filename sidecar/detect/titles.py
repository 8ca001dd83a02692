"""Whether two episodes show the same pictures over the music that they share.

A title sequence does. A stock cue under two different scenes does not, and those scenes are story.
"""

import numpy as np
from numpy.typing import NDArray

from sidecar.detect.fingerprint import FRAME_SECONDS
from sidecar.detect.shared import Shared
from sidecar.media.video import Picture, Video

PLACES = (0.5, 0.3, 0.7, 0.15, 0.85)  # shares of the way through the music
MAJORITY = 3
AFTER_KEYFRAME_SECONDS = 0.4  # keyframes sit on cuts, where a frame's error would show another shot
SYNC_SECONDS = 0.02  # aims inside the matching frame rather than at its very start
THUMBNAIL = (32, 18)
SAME_PICTURE = 0.8  # correlation; leaves room for other names, a channel logo or subtitles
FLAT_CONTRAST = 2.0  # of 255


def shows_same_pictures(shared: Shared) -> bool:
    ours, theirs = Video(shared.sound.media, rough=True), Video(shared.other.media, rough=True)
    start, end = shared.span
    votes: list[bool] = []
    for place in PLACES:
        time = start + place * (end - start)
        # Near a keyframe there is little to decode, but votes from one frame would not be independent.
        time = max(ours.span(time)[0] + AFTER_KEYFRAME_SECONDS, time - 0.1 * (end - start))
        picture = ours.shown_at(time)
        other_time = shared.match.alignment.time(picture.time / FRAME_SECONDS)
        votes.append(_alike(_thumbnail(picture), _thumbnail(theirs.shown_at(other_time + SYNC_SECONDS))))
        if votes.count(votes[-1]) == MAJORITY:
            break
    return votes[-1]


def _thumbnail(picture: Picture) -> NDArray[np.float32]:
    grey = picture.frame.reformat(*THUMBNAIL, "gray", interpolation="AREA")
    return grey.to_ndarray().astype(np.float32).ravel()


def _alike(one: NDArray[np.float32], other: NDArray[np.float32]) -> bool:
    if min(one.std(), other.std()) < FLAT_CONTRAST:
        return bool(np.abs(one - other).mean() < 2 * FLAT_CONTRAST)
    return bool(np.corrcoef(one, other)[0, 1] >= SAME_PICTURE)
