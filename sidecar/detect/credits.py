"""Credits: the last run of lettered keyframes."""

import av
import numpy as np

from sidecar.detect.models import text_map
from sidecar.media.container import Media
from sidecar.media.video import Video
from sidecar.model import Segment, SegmentType

STORY_SECONDS = 60
SHORTEST_CREDITS = 8


def _lettered(frame: av.VideoFrame) -> bool:
    grey = frame.reformat(480, 256, "gray").to_ndarray().astype(np.uint8)
    return bool((text_map(grey)[:210] > 0.7).sum() > 150)


def find_credits(media: Media) -> tuple[Segment, ...]:
    video = Video(media, rough=True)
    times: list[float] = []
    time = media.duration
    while time > 0 and (times[-1] if times else media.duration) - time < STORY_SECONDS:
        picture = video.keyframe(time)
        if _lettered(picture.frame):
            times.append(picture.time)
        time = min(picture.time, time) - 3
    if not times or times[0] - times[-1] < SHORTEST_CREDITS:
        return ()
    pictures = video.pictures(times[-1] - 1, times[-1], every_frame=False)
    start = next((picture.time for picture in pictures if _lettered(picture.frame)), times[-1])
    end = media.duration if media.duration - times[0] < 6 else times[0]
    return (Segment(SegmentType.CREDITS, start, end, "lettering", 0.7, "Lettering is on screen throughout."),)
