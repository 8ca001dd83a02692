"""Where a known ending song plays with nothing over it. That is evidence of credits, and no proof."""

from sidecar.detect.episode import Episode
from sidecar.detect.request import ScanRequest
from sidecar.detect.sound.known import find_theme
from sidecar.detect.sound.places import grid
from sidecar.detect.sound.theme import known_themes
from sidecar.detect.spans import Span
from sidecar.media.audio import Soundtrack
from sidecar.media.container import Media
from sidecar.model import Segment, SegmentType

ENDING_SECONDS = 420  # how far from the end it is looked for


def find_ending_song(media: Media, request: ScanRequest) -> Segment | None:
    """Reads nothing unless a song is known."""
    songs = known_themes(request.themes, SegmentType.CREDITS)
    if not songs or not (sound := Soundtrack.of(media, songs[0].language)):
        return None
    hints = [
        media.duration - result.duration + (segment.start + segment.end) / 2
        for result in request.sibling_results
        for segment in result.segments
        if segment.type is SegmentType.CREDITS
    ]
    ending = Span(max(media.duration / 2, media.duration - ENDING_SECONDS), media.duration)
    match = find_theme(Episode(sound), songs, grid([ending], songs, hints or [media.duration - 30]))
    return match.segment(SegmentType.CREDITS, "ending song") if match and match.is_enough else None
