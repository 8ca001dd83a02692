"""Small JPEGs of single frames, for people to look at."""

import io
from collections.abc import Sequence

from sidecar.media.container import Media
from sidecar.media.location import Location
from sidecar.media.meter import Cost, Meter
from sidecar.media.source import Budget, Source
from sidecar.media.video import Video

JPEG_QUALITY = 80
MOST_BYTES = 1_000_000_000


def stills(
    location: Location, times: Sequence[float], width: int = 320, meter: Meter | None = None
) -> tuple[list[bytes], Cost]:
    """The frames shown at `times`, in that order. A time outside the video gives its first or last frame.

    Raises `MediaUnavailable`, `MediaUnreadable` or `BudgetSpent`.
    """
    with Source(location, Budget(MOST_BYTES, meter or Meter())) as source, Media(source) as media:
        video = Video(media)
        height = max(1, round(width / media.aspect))
        images = []
        for time in times:
            image = io.BytesIO()
            frame = video.shown_at(time).frame.reformat(width, height, "rgb24", interpolation="AREA")
            frame.to_image().save(image, "JPEG", quality=JPEG_QUALITY)  # type: ignore[no-untyped-call]
            images.append(image.getvalue())
        return images, Cost(source.bytes_read, source.requests)
