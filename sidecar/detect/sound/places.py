"""Where to listen for a known theme, likeliest place first."""

import math
from collections.abc import Iterator, Sequence

from sidecar.detect.index.rhythm import leads
from sidecar.detect.sound.alignment import PROBE_SECONDS
from sidecar.detect.sound.theme import KnownTheme
from sidecar.detect.spans import Span
from sidecar.detect.zone import USUAL_SECONDS, Zone
from sidecar.model import SegmentType

LEAD_SHARE = 0.15  # of a theme: how much earlier than asked a probe may be taken, to begin at a keyframe
SEARCH_BYTES = 50_000_000  # what any search may read. A short theme that is not there would cost far more
FEWEST_PROBES = 40  # however large the file is
CUT_DOWN_STRIDE = 10.0  # between the last probes, for an opening that is far shorter than its theme


def lead_for(themes: Sequence[KnownTheme]) -> float:
    return LEAD_SHARE * min(theme.seconds for theme in themes)


def places(episode: Zone, themes: Sequence[KnownTheme], hints: Sequence[float]) -> Iterator[float]:
    """What learning heard, chapters and keyframes point first. Then come the gaps in the dialogue, near `hints`."""
    yield from (span.middle for theme in themes if (span := theme.heard.get(episode.timeline.content_hash)))
    yield from (claim.span.middle for claim in episode.claims)
    for theme in themes:
        yield from (lead.there for lead in leads(theme.rhythm, episode.rhythm))
    is_intro = episode.type is SegmentType.INTRO
    usual = [span.middle for theme in themes for span in theme.heard.values()] if is_intro else [episode.duration - 30]
    hints = [*hints, *usual]
    least = min(USUAL_SECONDS.start, *(theme.seconds for theme in themes))
    # An admin may teach a narrated opening, and its lines are then the theme's own.
    gaps = [episode.span] if any(theme.taught for theme in themes) else episode.gaps
    most = max(FEWEST_PROBES, int(SEARCH_BYTES / (PROBE_SECONDS * episode.bytes_per_second)))
    gaps = [gap for gap in gaps if gap.length >= least]
    yield from (usual := _grid(gaps, _stride(themes), hints)[:most])
    if is_intro and any(theme.pictures for theme in themes) and _stride(themes) > 2 * CUT_DOWN_STRIDE:
        yield from _grid(gaps, 2 * CUT_DOWN_STRIDE, hints)[: most - len(usual)]


def _stride(themes: Sequence[KnownTheme]) -> float:
    return min(theme.seconds for theme in themes) - lead_for(themes) - PROBE_SECONDS


def _grid(spans: Sequence[Span], stride: float, hints: Sequence[float]) -> list[float]:
    """Times that no whole theme slips between, and their midpoints for shortened ones."""
    ranked = []
    for span in spans:
        origin = next(filter(span.holds, hints), span.start + min(stride, span.length) / 2)
        first, last = (2 * (time - origin) / stride for time in (span.start, span.end - PROBE_SECONDS))
        for step in range(math.ceil(first), math.floor(last) + 1):
            time = origin + step * stride / 2
            distance = min((abs(time - hint) for hint in hints), default=time)
            ranked.append((2 * distance + 6 * stride if step % 2 else distance, time))
    return [time for _, time in sorted(ranked)]
