"""What the sweep would read, for files of any bit rate and keyframe distance."""

from dataclasses import dataclass, field
from itertools import product

import pytest

from sidecar.detect.learning.plan import sweeps
from sidecar.detect.sound.alignment import PROBE_SECONDS
from sidecar.detect.spans import Span
from sidecar.model import SegmentType


@dataclass(eq=False)
class Outline:
    """As much of an episode as a plan looks at."""

    keyframe_seconds: float = 2
    bytes_per_second: float = 750_000
    gaps: list = field(default_factory=lambda: [Span(0, 930)])
    indexed, type = True, SegmentType.INTRO

    @property
    def media(self):
        return self

    def index_span(self, time):
        return (start := time - time % self.keyframe_seconds), start + self.keyframe_seconds


def heard(steps, episode, theme):
    """Counted from the start of the theme."""
    spans = [span for listened, span in steps if listened is episode and span.overlap(theme)]
    return [Span(max(span.start - theme.start, 0), min(span.end, theme.end) - theme.start) for span in spans]


@pytest.mark.parametrize("keyframe_seconds", [0.5, 2, 5, 10])
def test_a_usual_theme_is_met_wherever_it_lies_in_the_first_minutes(keyframe_seconds):
    own, other = Outline(keyframe_seconds), Outline(keyframe_seconds)
    steps, _ = sweeps([own, other])
    for here, there in product((0, 33.3, 101.1, 207.7, 250), [0.7 * n for n in range(0, 360, 7)]):
        pairs = product(heard(steps, own, Span(here, here + 40)), heard(steps, other, Span(there, there + 40)))
        assert any(ours.overlap(theirs) > PROBE_SECONDS - 0.01 for ours, theirs in pairs), (here, there)


@pytest.mark.parametrize(("bytes_per_second", "reach"), [(200_000, 900), (500_000, 470), (8_000_000, 270)])
def test_larger_files_are_swept_less_far(bytes_per_second, reach):
    first, further = sweeps([Outline(bytes_per_second=bytes_per_second) for _ in range(3)])
    assert max(span.end for _, span in first + further) == pytest.approx(reach + 30, abs=30)


def test_only_gaps_are_swept():
    gap = Span(400, 445)
    first, _ = sweeps([Outline(gaps=[gap]) for _ in range(3)])
    assert len({episode for episode, _ in first}) == 3
    assert all(gap.holds(span.start) and gap.holds(span.end) for _, span in first)
    assert sweeps([Outline(gaps=[]) for _ in range(3)]) == ([], [])


@pytest.mark.parametrize("spent", [0, 10_000_000])
def test_a_few_wordless_scenes_cost_no_more_than_any_search_may(spent):
    gaps = [Span(100, 125), Span(400, 435), Span(700, 745)]
    first, further = sweeps([Outline(3, gaps=gaps) for _ in range(3)], spent)
    assert spent + sum(step.expected_bytes for step in first + further) < 62_000_000
