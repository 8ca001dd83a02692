"""The benchmark's server and scanner are stand-ins of their own, which a change to the daemon can leave behind."""

from tests.benchmarks.replay.simulation import Replay
from tests.benchmarks.replay.viewers import make_month


async def test_two_days_of_the_replay_run_without_a_failure(events):
    result = await Replay(make_month(viewers=3, seed=1, days=2, subtitled=0.6)).run({"backfill_gb_per_day": 0.5})
    in_order = [ready for play, ready in result.ready.items() if play.kind == "next episode"]
    assert (set(in_order), events("scan_failed"), events("publish_failed")) == ({True}, [], [])
    assert 1e9 <= result.bytes_read["film credits"] < 1.3e9
