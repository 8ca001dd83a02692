"""One file, with all that has been decoded and heard of it. Each part is read only when it is asked for."""

from collections.abc import Sequence
from functools import cached_property

from sidecar.detect.index.dialogue import Dialogue
from sidecar.detect.picture.thumbnails import Thumbnails
from sidecar.detect.spans import Span, joined
from sidecar.detect.text.pages import Pages
from sidecar.media.audio import Soundtrack
from sidecar.media.container import Media
from sidecar.media.identity import content_hash
from sidecar.model import Segment, SegmentType


class Timeline:
    def __init__(self, media: Media, settled: Sequence[Segment] = (), language: str = "") -> None:
        self.media, self.duration = media, media.duration
        self.sound = Soundtrack.of(media, language)
        self.settled = list(settled)  # the segments that the file has so far
        self.pages, self.thumbnails = Pages(media), Thumbnails(media)

    @cached_property
    def content_hash(self) -> str:
        return content_hash(self.media.source)

    @cached_property
    def soundtracks(self) -> dict[str, Soundtrack]:
        """By language, with `sound` first. A dub may read out the titles where the original is clean."""
        tracks: dict[str, Soundtrack] = {}
        others = (Soundtrack.of(self.media, track.language or "") for track in self.media.audio)
        for sound in filter(None, (self.sound, *others)):
            tracks.setdefault(sound.language, sound)
        return tracks

    @cached_property
    def dialogue(self) -> Dialogue:
        return Dialogue(self.media, self.sound)

    def spans_of(self, kind: SegmentType) -> list[Span]:
        return joined(Span(segment.start, segment.end) for segment in self.settled if segment.type is kind)
