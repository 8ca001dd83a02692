import asyncio
from dataclasses import replace

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from sidecar.model import Candidate, FileKey, Item, ItemKind, MediaFile, Reason, Signature
from sidecar.queue import CandidateQueue, PushResult


def candidate(item_id, priority, reason=Reason.NEXT_UP, viewers=1, viewed=0, server="den"):
    file = MediaFile(FileKey(server, item_id), item_id, "/tv/a.mkv", Signature(1, 1, ""))
    return Candidate(Item(server, item_id, ItemKind.EPISODE, "A"), file, priority, reason, viewers, viewed)


servers = st.sampled_from(["den", "attic"])
ids = st.sampled_from(["", "1", "2", "3", "9", "10", "11"])
small = st.integers(0, 3)
reasons = st.sampled_from([Reason.ADMIN, Reason.SEASON, Reason.NEXT_EPISODE, Reason.NEXT_UP])
candidates = st.builds(candidate, ids, small, reasons, small, small, servers)


def in_order(entries):
    return sorted(entries, key=lambda entry: (-entry.priority, -entry.last_viewed, int(entry.item.id or 0), entry.key))


class QueueAgainstAList(RuleBasedStateMachine):
    """The rules again, on a plain list."""

    @initialize(limit=st.integers(1, 4))
    def begin(self, limit):
        self.limit, self.queue = limit, CandidateQueue(limit)
        self.waiting, self.claims = [], []

    def expect_push(self, new):
        if not new.item.id:
            return PushResult.NO_ID, None
        if any(held.key == new.key for held, _ in self.claims):
            return PushResult.IN_FLIGHT, None
        for place, old in enumerate(self.waiting):
            if old.key == new.key:
                stronger = new if new.priority > old.priority else old
                viewers, viewed = max(old.user_count, new.user_count), max(old.last_viewed, new.last_viewed)
                self.waiting[place] = replace(stronger, user_count=viewers, last_viewed=viewed)
                return PushResult.MERGED, None
        weakest = in_order(self.waiting)[-1] if len(self.waiting) == self.limit else None
        if weakest and new.priority <= weakest.priority:
            return PushResult.FULL, None
        self.waiting = [entry for entry in self.waiting if entry is not weakest] + [new]
        return PushResult.QUEUED, weakest

    @rule(new=candidates)
    def push(self, new):
        push = self.queue.push(new)
        assert (push.result, push.evicted) == self.expect_push(new)

    @rule(server=servers, fresh=st.lists(candidates, max_size=5, unique_by=lambda c: c.item.id), playing=st.sets(ids))
    def refresh(self, server, fresh, playing):
        fresh = [candidate(c.item.id, c.priority, c.reason, c.user_count, c.last_viewed, server) for c in fresh]
        dropped, pushes = self.queue.refresh(server, fresh, {FileKey(server, item_id) for item_id in playing})

        protected = (Reason.ADMIN, Reason.SEASON)
        old = [
            e for e in self.waiting if e.key.server == server and e.reason not in protected and e.item.id not in playing
        ]
        self.waiting = [entry for entry in self.waiting if entry not in old]
        again = [new for new in fresh if any(entry.key == new.key for entry in old)]
        expected = [self.expect_push(new) for new in in_order(again) + in_order(n for n in fresh if n not in again)]
        assert dropped == in_order(entry for entry in old if all(new.key != entry.key for new in fresh))
        assert [(push.result, push.evicted) for push in pushes] == expected

    @rule()
    def claim(self):
        claim = self.queue.claim()
        held = claim.__enter__()
        assert held == next(iter(in_order(self.waiting)), None)
        if held:
            self.waiting.remove(held)
            self.claims.append((held, claim))

    @precondition(lambda self: self.claims)
    @rule(which=st.integers(0, 9), error=st.sampled_from([None, RuntimeError(), asyncio.CancelledError()]))
    def release(self, which, error):
        _, claim = self.claims.pop(which % len(self.claims))
        assert not claim.__exit__(error and type(error), error, None)

    @invariant()
    def agree(self):
        assert self.queue.waiting() == in_order(self.waiting)
        assert self.queue.in_flight() == in_order(held for held, _ in self.claims)
        assert len(self.waiting) <= self.limit


TestQueueAgainstAList = QueueAgainstAList.TestCase
TestQueueAgainstAList.settings = settings(max_examples=100, stateful_step_count=30)


def test_equal_priority_keeps_the_one_that_has_waited():
    queue = CandidateQueue(1)
    queue.push(candidate("2", 5, viewed=0))
    assert queue.push(candidate("1", 5, viewed=99)).result is PushResult.FULL
    queue.refresh("den", [candidate("1", 5, viewed=99), candidate("2", 5)], set())
    assert [entry.item.id for entry in queue.waiting()] == ["2"]


def test_a_claim_ends_with_the_block_that_raised():
    queue = CandidateQueue(1)
    queue.push(candidate("1", 5))
    with pytest.raises(TimeoutError), queue.claim():
        raise TimeoutError
    assert queue.push(candidate("1", 5)).result is PushResult.QUEUED
