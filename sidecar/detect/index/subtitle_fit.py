"""Whether a subtitle file was timed for this video: talk must begin and end where its long pauses say so."""

from collections.abc import Sequence
from itertools import chain, zip_longest
from typing import NamedTuple

from cachetools import LRUCache

from sidecar.detect.sound.voice import find_talk
from sidecar.detect.spans import Span, without
from sidecar.media.audio import Soundtrack
from sidecar.media.container import Media
from sidecar.media.errors import MediaUnreadable
from sidecar.media.identity import content_hash

LONG_PAUSE_SECONDS = 8.0
LISTEN_SECONDS = 2.0
EARLY_SECONDS, LATE_SECONDS = 0.7, 3.0  # how long talk may go on before a pause ends, and after it begins
LEAD = 2  # edges that agree must outnumber the others by this many. One in eight agrees by chance
MOST_EDGES = 6
MOST_LINES_PAST_THE_END = 2  # a subtitler's adverts

# A file is opened again for learning and for each later search, and the check costs megabytes.
_verdicts: LRUCache[tuple[str, int], bool] = LRUCache(256)


class Edge(NamedTuple):
    """One end of a long pause."""

    talk: Span
    quiet: Span


def fits_the_sound(spoken: Sequence[Span], sound: Soundtrack) -> bool:
    media = sound.media
    if sum(line.start > media.duration for line in spoken) > MOST_LINES_PAST_THE_END:
        return False
    key = content_hash(media.source), hash(tuple(spoken))
    if key not in _verdicts:
        try:
            _verdicts[key] = _mostly_agree(_edges(spoken, media), sound)
        except MediaUnreadable:
            return False
    return _verdicts[key]


def _mostly_agree(edges: Sequence[Edge], sound: Soundtrack) -> bool:
    lead = 0
    for talk, quiet in edges:
        agrees = all(bool(find_talk(sound, *span)) == (span is talk) for span in sorted((talk, quiet)))
        lead += 1 if agrees else -1
        if abs(lead) == LEAD:
            break
    return lead == min(LEAD, len(edges)) > 0


def _edges(spoken: Sequence[Span], media: Media) -> list[Edge]:
    """From the earlier and the later pauses in turn, since a file may drift. The cheapest to hear come first."""
    edges = []
    for pause in without(Span(0, media.duration), spoken):
        if pause.length >= LONG_PAUSE_SECONDS and pause.start > 0:
            last_line = max(line.start for line in spoken if line.start < pause.start)
            edges.append(Edge(_window(last_line), _window(pause.start + LATE_SECONDS)))
        if pause.length >= LONG_PAUSE_SECONDS and pause.end < media.duration:
            edges.append(Edge(_window(pause.end), _window(pause.end - EARLY_SECONDS - LISTEN_SECONDS)))
    middle = (len(edges) + 1) // 2
    halves = (sorted(half, key=lambda edge: _bytes_to_hear(edge, media)) for half in (edges[:middle], edges[middle:]))
    return list(filter(None, chain.from_iterable(zip_longest(*halves))))[:MOST_EDGES]


def _window(start: float) -> Span:
    return Span(start, start + LISTEN_SECONDS)


def _bytes_to_hear(edge: Edge, media: Media) -> float:
    start, end = min(edge).start, max(edge).end
    if not media.indexed:
        return end - start
    rate = media.byte_rate(start, media.index_span(end)[1]) or media.source.size / media.duration
    return (end - media.index_span(start)[0]) * rate
