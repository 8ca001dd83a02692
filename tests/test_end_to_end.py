"""From a playback session to a marker on the server, on both dialects, with real video."""

import asyncio
import os
import signal

import pytest

from sidecar.demo.parts import story
from sidecar.demo.video import write_video
from sidecar.model import Reason
from sidecar.workers.process import ChildProcess
from tests import clips
from tests.rig import BOTH_SERVERS


@pytest.fixture(params=BOTH_SERVERS)
def rig(request, rigged):
    return rigged(request.param)


async def test_the_next_episode_is_marked_before_it_plays(rig, videos):
    first, second, *_ = rig.add_series(videos[:3])
    await rig.start(ChildProcess, demand={"lookahead": 1})
    viewer = await rig.watch(first)
    assert rig.waiting() == [(second.id, Reason.NEXT_EPISODE), (first.id, Reason.PLAYING)]

    await rig.work()

    markers = {marker.type: marker for marker in rig.library.markers(second)}
    assert markers["credits"].start == pytest.approx(videos[1].span("credits_roll").start, abs=1)
    assert markers["credits"].end in (None, second.runtime)
    viewer.play(second)
    await rig.tick("poll", after=10)
    assert rig.daemon.activity.playbacks == {False: 1, True: 1}


async def test_a_two_second_browse_reads_no_media(rig, videos, events):
    episodes = rig.add_series(videos)
    await rig.start()
    viewer = rig.audience.connect("ann")
    viewer.play(episodes[0])
    await rig.tick("poll")
    assert [entry.item.id for entry in rig.pipeline.planner.settling()] == [episodes[0].id]
    rig.clock.advance(2)
    viewer.stop()

    await rig.tick("poll", "refresh", "feed", "changes", after=60)

    assert await rig.work() == 0
    assert rig.server.reads.requests == 0
    assert [line["cause"] for line in events("candidate_discarded")] == ["viewer_left"]


async def test_twenty_viewers_cause_one_scan_and_one_row(rig, videos):
    (episode,) = rig.add_series(videos[:1])
    await rig.start(scan={"workers": 2})
    for n in range(20):
        rig.audience.connect(f"viewer{n}").play(episode)
    await rig.tick("poll")
    await rig.tick("poll", after=30)
    assert [entry.user_count for entry in rig.daemon.queue.waiting()] == [20]

    pool = rig.daemon.pool
    worked = await asyncio.gather(pool.work_once(pool.scanners[0]), rig.tick("poll"), pool.work_once(pool.scanners[1]))
    await rig.tick("poll", after=10)

    assert (worked[0], worked[2]) == (True, False)
    await rig.work()  # finds that there is no other episode to learn a theme from
    (row,) = rig.rows("scans")
    assert row["bytes_read"] == episode.reads.bytes


async def test_polling_writes_nothing(rig, videos):
    episodes = rig.add_series(videos[:2])
    await rig.start()
    at_start = rig.database_changes
    await rig.watch(episodes[0])
    await rig.tick("refresh", "feed", "changes", "reconcile", "hygiene")
    assert len(rig.waiting()) == 2
    assert rig.database_changes == at_start + 1  # the playback's row

    await rig.work()
    after_scans = rig.database_changes
    for _ in range(3):
        await rig.tick("poll", "refresh", "feed", "changes", "reconcile", "hygiene", after=10)
    assert rig.database_changes == after_scans


async def test_a_restart_reads_nothing_again(rig, videos, tmp_path):
    junk = tmp_path / "junk.mkv"
    junk.write_bytes(b"not a video" * 5000)
    no_credits = clips.made_once("plain", lambda folder: write_video(folder / "plain.mkv", [story(40)]))
    (first,), second = rig.add_series(videos[:1]), rig.library.add_film("Plain", no_credits.path)
    broken = rig.library.add_film("Broken", junk, runtime=100)
    await rig.start()
    await rig.watch(first)
    await rig.watch(broken, "bob")
    await rig.watch(second, "cy")
    await rig.work()
    outcomes = {row["source_id"]: row["outcome"] for row in rig.rows("scans")}
    assert outcomes == {first.source_id: "found", second.source_id: "nothing_found", broken.source_id: "unreadable"}
    reads = rig.server.reads.requests

    await rig.start()
    await rig.tick("poll", "refresh", "changes", "reconcile", after=30)

    assert await rig.work() == 0
    assert rig.server.reads.requests == reads


async def test_a_killed_worker_releases_its_claim(rig, videos, events):
    (episode,) = rig.add_series(videos[:1])
    await rig.start(ChildProcess)
    await rig.watch(episode)
    child = rig.daemon.pool.scanners[0]

    def kill_at_first_read(call):
        if "range" in call.headers:
            rig.server.before_request = None
            os.kill(child.pid, signal.SIGKILL)

    rig.server.before_request = kill_at_first_read
    await rig.work()

    assert (rig.daemon.queue.in_flight(), rig.rows("scans")) == ([], [])
    assert "crashed" in events("scan_interrupted")[0]["cause"]
    await rig.tick("poll", after=31)
    await rig.work()
    assert [row["outcome"] for row in rig.rows("scans")] == ["found"]
