"""The gate, against witnesses who say anything."""

import ast
from itertools import combinations
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidecar.detect import gate
from sidecar.detect.proposal import LONGEST_GAP, Finding, Need, Proposal, stated
from sidecar.detect.spans import Span
from sidecar.media.errors import BudgetSpent, MediaUnreadable
from sidecar.model import SegmentType, Status

ALL, SECONDS = ~Need(0), 120
CREDITS, INTRO = SegmentType.CREDITS, SegmentType.INTRO

VERDICTS = [{"vouches": needs} for needs in (ALL, Need(0), *(~need for need in Need))] + [{"veto": "no"}]


def tiled(tiles):
    """Long stretches with every voucher, each followed by a short one with any verdict."""
    findings, time = [], 0
    for good, length, verdict in tiles:
        findings += [Finding(Span(time, time + good), ALL), Finding(Span(time + good, time + good + length), **verdict)]
        time += good + length
    return findings


spans = st.builds(lambda start, length: Span(start, start + length), st.integers(0, 40), st.integers(10, 80))
tiles = st.lists(st.tuples(st.integers(4, 20), st.integers(1, 8), st.sampled_from(VERDICTS)), min_size=2, max_size=4)
testimonies = st.tuples(tiles.map(tiled), st.sampled_from([None, None, BudgetSpent, MediaUnreadable]))
claims = st.tuples(st.sampled_from(SegmentType), spans, st.lists(testimonies, min_size=1, max_size=2))
cases = st.lists(claims, min_size=1, max_size=4)


@pytest.fixture(autouse=True, scope="module")
def only_the_proposals_own_witnesses():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(gate, "AFTER_PICTURE", ())
        patch.setattr(gate, "AFTER_SOUND", ())
        yield


def witness(findings, failure=None):
    def testify(_):
        yield from findings
        if failure:
            raise failure("it stopped")

    return testify


def proposal(span, *witnesses):
    return Proposal(span, "test", 1, "It looks right.", witnesses)


def admitted(kind, *proposals):
    return gate.admit(SimpleNamespace(settled=[]), kind, proposals)


def seconds_in(spans):
    """Whole seconds as flags, which shares no arithmetic with the gate."""
    flags = np.zeros(SECONDS + 5, bool)
    for start, end in spans:
        flags[round(start) : round(end)] = True
    return flags


@given(cases)
def test_no_marker_holds_vetoed_or_unvouched_time_and_none_overlap(cases):
    timeline = SimpleNamespace(settled=[])
    for kind, span, said in cases:
        result = gate.admit(timeline, kind, [proposal(span, *(witness(*testimony) for testimony in said))])
        timeline.settled += result.segments
        findings = [finding for testimony, _ in said for finding in testimony]
        assert result.segments or result.note
        for segment in result.segments:
            inside = slice(round(segment.start), round(segment.end))
            assert span.start <= segment.start < segment.end <= span.end
            assert not seconds_in(one.span for one in findings if one.veto)[inside].any()
            for need in Need:
                vouched = seconds_in(one.span for one in findings if need in one.vouches)[inside]
                assert np.diff(np.flatnonzero(np.r_[True, vouched, True])).max() - 1 <= LONGEST_GAP
    for one, other in combinations(timeline.settled, 2):
        assert one.end <= other.start or other.end <= one.start


def test_credits_are_split_around_a_veto_and_say_why():
    findings = Finding(Span(0, 100), ALL), Finding(Span(30, 40), veto="people talk")
    first, second = admitted(CREDITS, proposal(Span(10, 60), stated(*findings))).segments
    assert (first.start, first.end, second.start, second.end) == (10, 30, 40, 60)
    assert "from 30 s to 40 s is left out, because people talk" in second.evidence


@pytest.mark.parametrize("lacking", Need)
def test_a_proposal_that_lacks_any_voucher_is_refused(lacking):
    result = admitted(INTRO, proposal(Span(10, 60), stated(Finding(Span(0, 100), ~lacking))))
    assert (result.status, result.segments) == (Status.UNSURE, ())
    assert gate.UNVOUCHED[lacking] in result.note


def test_when_the_budget_runs_out_the_marker_is_the_part_that_was_vouched_for():
    heard = witness([Finding(Span(10, 30), Need.SOUND)], BudgetSpent)
    result = admitted(CREDITS, proposal(Span(10, 60), heard, stated(Finding(Span(10, 60), ~Need.SOUND))))
    assert (result.status, [(one.start, one.end) for one in result.segments]) == (Status.OUT_OF_BYTES, [(10, 30)])


def test_only_the_gate_makes_segments():
    makers = [
        path.name
        for path in Path(gate.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Segment"
    ]
    assert makers == ["gate.py"]
