"""What a short queue turned away, and entries whose viewers have left."""

from sidecar.model import Reason
from sidecar.runtime import activity
from sidecar.runtime.activity import Cause
from sidecar.runtime.clock import DAY


async def crowd(rig, viewers):
    """Each begins a series of their own, one after the other."""
    shows = [rig.add_series(5, f"Show {n}") for n in range(viewers)]
    for n, show in enumerate(shows):
        await rig.watch(show[0], f"user{n}")
    return shows


async def test_evictions_and_the_strongest_refusals_are_listed_first(rigged):
    rig = await rigged().start(queue={"limit": 3})
    shows = await crowd(rig, 5)
    listed = rig.daemon.activity.recent_discards
    assert len(listed) == rig.daemon.activity.discards.total()
    evictions = [one for one in listed if one.cause is Cause.EVICTED]
    assert listed[: len(evictions)] == evictions != []
    assert all(one.displaced_by.priority > one.candidate.priority for one in evictions)
    refusals = listed[len(evictions) :]
    assert {one.candidate.item.id for one in refusals[:2]} == {shows[3][1].id, shows[4][1].id}
    assert all("has the same priority and came first" in one.detail for one in refusals[:2])
    assert "is stronger" in refusals[-1].detail


async def test_a_flood_of_weak_refusals_hides_no_eviction_and_old_ones_expire(rigged, monkeypatch):
    monkeypatch.setattr(activity, "DISCARDS_LISTED", 4)
    rig = await rigged().start(queue={"limit": 3})
    await crowd(rig, 8)
    record = rig.daemon.activity
    assert (len(record.recent_discards), record.recent_discards[0].cause) == (4, Cause.EVICTED)
    rig.clock.advance(DAY)
    assert record.recent_discards == []


async def test_an_entry_loses_the_viewers_who_leave(rig, events):
    episodes = rig.add_series(2)
    await rig.start()
    viewers = [await rig.watch(episodes[0], name) for name in ("ann", "bob")]
    heads = [rig.daemon.queue.waiting()[0]]
    for viewer in viewers:
        viewer.stop()
        await rig.tick("poll", after=10)
        heads.append(rig.daemon.queue.waiting()[0])
    assert [(head.reason, head.user_count) for head in heads] == [(Reason.NEXT_EPISODE, n) for n in (2, 1, 0)]
    assert heads[0].priority > heads[1].priority > heads[2].priority
    assert events("candidate_discarded") == []


async def test_an_entry_that_nobody_waits_for_gives_way_to_a_viewers(rig):
    left, watched = rig.add_series(2, "Left"), rig.add_series(2, "Watched")
    await rig.start(queue={"limit": 1})
    (await rig.watch(left[0])).stop()
    await rig.watch(watched[0], "bob")
    assert rig.waiting() == [(watched[1].id, Reason.NEXT_EPISODE)]
