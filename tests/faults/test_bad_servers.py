"""Servers that fail in the middle of things. No failure may pass for a result, and all is well once it ends."""

import asyncio
import shutil

import httpx
import pytest

from sidecar.demo.parts import credits_roll, story
from sidecar.demo.video import write_video
from sidecar.media import transport
from sidecar.runtime.clock import HOUR
from sidecar.servers import http
from sidecar.workers.pool import PATIENCE_SECONDS
from tests import clips
from tests.faults.process import padded
from tests.rig import BOTH_SERVERS, credits, until
from tests.standin import Fault

FAILURES = [Fault.HTML, Fault.UNAUTHORIZED, Fault.RATE_LIMITED, Fault.SERVER_ERROR, Fault.STALL, Fault.DISCONNECT]
JOBS = ("poll", "refresh", "feed", "changes", "reconcile", "hygiene")
FEWEST_READS = 4  # that any scan of the film makes


@pytest.fixture
def hurry(monkeypatch):
    """`hurry(True)` shortens the waits for a stalled server, and `hurry(False)` restores them."""

    def set_waits(short):
        monkeypatch.undo()
        if short:
            monkeypatch.setattr(transport, "TIMEOUT", httpx.Timeout(0.3))
            monkeypatch.setattr(http, "READ_SECONDS", 0.3)
            monkeypatch.setattr(http, "WRITE_SECONDS", 0.3)

    return set_waits


@pytest.fixture
def rounds(rigged, new_film, rng, long_run):
    """Fresh rigs of either dialect, each with a film that is wanted now."""

    async def each():
        for _ in range(10 if long_run else 1):
            rig = rigged(rng.choice(BOTH_SERVERS))
            item = rig.library.add_film("Tide", new_film())
            await rig.start()
            await rig.watch(item)
            yield rig, item
            await rig.close()

    return each()


async def recover(rig):
    rig.faults.clear()
    await rig.tick("poll", "changes", after=HOUR)
    await rig.work()


def outcomes(rig):
    return [row["outcome"] for row in rig.rows("scans")]


@pytest.mark.parametrize("fault", [*FAILURES, Fault.SHORT_RANGE, Fault.IGNORE_RANGE], ids=lambda fault: fault.name)
async def test_a_failed_read_stores_nothing_and_is_retried(rounds, fault, rng, hurry, is_marked, events):
    async for rig, item in rounds:
        rule = rig.faults.add(fault, "media", after=rng.randrange(FEWEST_READS), times=1)
        hurry(fault is Fault.STALL)
        await rig.work()
        hurry(False)
        assert (rule.hits, outcomes(rig), rig.markers(item), rig.daemon.queue.in_flight()) == (1, [], [], [])
        assert events("scan_interrupted")[-1]["cause"].startswith(("the server", "the transfer"))

        await recover(rig)
        assert outcomes(rig) == ["found"] and is_marked(rig.server, item)


@pytest.mark.parametrize("fault", FAILURES, ids=lambda fault: fault.name)
async def test_a_failing_api_loses_no_scan_and_no_marker(rounds, fault, rng, hurry, is_marked, events):
    """It begins at any request from the check before a scan to the read-back after its publish."""
    async for rig, item in rounds:
        earlier = rig.library.add_film("Ebb", runtime=100)
        await rig.found(earlier, credits(70, 100))
        rule = rig.faults.add(fault, after=rng.randrange(6))
        hurry(fault is Fault.STALL)
        await rig.work()
        await rig.tick(*JOBS, after=10)
        hurry(False)
        assert rule.hits and set(outcomes(rig)) == {"found"}
        assert rig.server.url in rig.pipeline.link.problem
        assert [row["gone_at"] for row in rig.rows("files") if row["gone_at"]] == []

        await recover(rig)
        assert outcomes(rig) == ["found", "found"]
        assert is_marked(rig.server, item) and is_marked(rig.server, earlier)
        assert rig.server.api_key not in str(events())


async def test_a_server_that_restarts_in_mid_scan_is_waited_for(rounds, rng, is_marked):
    async for rig, item in rounds:
        stall = rig.faults.add(Fault.STALL, "media", after=rng.randrange(FEWEST_READS))
        working = asyncio.create_task(rig.work())
        await until(lambda: stall.hits)  # noqa: B023
        rig.server.stop()
        await working
        assert await rig.tick("poll", after=10) == {"failed": 1}
        rig.server.starting = True
        rig.server.start()
        assert await rig.tick("poll", after=10) == {"failed": 1}
        assert outcomes(rig) == []

        rig.server.starting = False
        await recover(rig)
        assert outcomes(rig) == ["found"] and is_marked(rig.server, item)


@pytest.mark.parametrize("same_size", [True, False])
async def test_a_file_swapped_in_mid_scan_gets_the_new_files_markers(rounds, same_size, rng, tmp_path, is_marked):
    async for rig, item in rounds:
        new = item.file
        old = shutil.copy(shorter_film().path, tmp_path / "old.mp4")
        if same_size:
            old.write_bytes(padded(old, new.stat().st_size))
        rig.library.replace_file(item, old)
        swap_at_read(rig, item, new, rng.randrange(1, FEWEST_READS))
        await rig.work()
        assert (outcomes(rig), rig.markers(item)) == ([], [])

        await recover(rig)
        assert outcomes(rig) == ["found"] and is_marked(rig.server, item)


@clips.once
def shorter_film(folder):
    return write_video(folder / "old.mp4", [story(40), credits_roll(25)])


def swap_at_read(rig, item, path, reads):
    def swap(call):
        if "range" in call.headers and item.reads.requests == reads:
            rig.library.replace_file(item, path)

    rig.server.before_request = swap


@pytest.mark.parametrize("scope", ["api", "media", "writes"])
async def test_a_redirect_is_not_followed_so_the_key_goes_nowhere_else(rounds, scope, rigged):
    elsewhere = rigged().server
    async for rig, _ in rounds:
        rule = rig.faults.add(Fault.REDIRECT, scope, to=f"{elsewhere.url}/System/Info")
        await rig.work()
        await rig.tick("poll", after=10)
        assert rule.hits and elsewhere.requests == []


@pytest.mark.parametrize("scope", ["api", "media", "writes"])
async def test_a_stalled_server_with_the_only_worker_and_the_whole_queue_holds_up_no_other(
    rigged, scope, new_film, is_marked
):
    bad, good = rigged(), rigged()
    both = {"den": bad.server, "attic": good.server}
    await bad.start(servers=[{"name": name, "url": one.url, "api_key": one.api_key} for name, one in both.items()])
    for n in range(bad.daemon.queue.limit + 5):
        bad.audience.connect("ann").play(bad.library.add_film(f"Tide {n}", new_film()))
    await bad.tick("poll")
    await bad.tick("poll", after=30)
    stall = bad.faults.add(Fault.STALL, scope)
    bad.daemon.pool.start()
    await until(lambda: stall.hits)
    bad.pipeline.pending.offer()
    assert len(bad.waiting()) == bad.daemon.queue.limit

    item = good.library.add_film("Flood", new_film())
    good.audience.connect("bob").play(item)
    for _ in range(2):
        await bad.daemon.pipelines["attic"].jobs["poll"].tick(bad.clock.now())
        bad.clock.advance(max(30, PATIENCE_SECONDS))

    await until(lambda: is_marked(good.server, item))
    assert stall.hits == 1 and "den" in [claim.key.server for claim in bad.daemon.queue.in_flight()]
