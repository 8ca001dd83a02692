"""Scans: their place in a series, their budgets, and what happens when they go wrong."""

import asyncio
import shutil
import threading

import psutil
import pytest

from sidecar.catalog import needs
from sidecar.media.errors import MediaUnavailable
from sidecar.media.meter import Meter
from sidecar.model import Reason
from sidecar.runtime.clock import DAY
from sidecar.store.database import StoreError
from sidecar.workers import pool
from sidecar.workers.process import ChildProcess, WorkerBug, WorkerDied
from tests.rig import ScriptedScanner, ThreadScanner
from tests.standin import Dialect, Fault
from tests.workers import misbehaving


def calling(target):
    class Calling(ChildProcess):
        async def scan(self, request, meter, patience):
            await self.call("tests.workers.misbehaving:trickle", (0, 0), 60, Meter())  # starting up takes a while
            return await self.call(f"tests.workers.misbehaving:{target}", (), patience, meter)

    return Calling


Crashing, Hanging = calling("crash"), calling("hang")


class Recording(ThreadScanner):
    def __init__(self):
        self.requests = []

    async def scan(self, request, meter, patience):
        self.requests.append(request)
        return await super().scan(request, meter, patience)


async def test_the_child_has_low_priority_and_outlives_an_error():
    child = ChildProcess()
    try:
        with pytest.raises(WorkerBug, match="ZeroDivisionError"):
            await child.call("operator:truediv", (1, 0), 60)
        assert await child.call("os:getpid", (), 60) == child.pid
        assert psutil.Process(child.pid).nice() >= 10
    finally:
        await child.close()


@pytest.mark.parametrize(("scanner", "cause"), [(Crashing, "crashed"), (Hanging, "no progress")])
async def test_two_crashes_or_hangs_make_a_file_unreadable_for_a_growing_time(rigged, scanner, cause):
    rig = rigged()
    await rig.start(scanner, scan={"timeout_seconds": 60 if scanner is Crashing else 0.3})
    film = rig.library.add_film("Tide", runtime=100 * DAY)
    await rig.watch(film)

    async def rows_after(seconds):
        for wait in (seconds, 60):
            await rig.tick("poll", after=wait)
            await rig.work()
        return len(rig.rows("scans"))

    assert [await rows_after(days * DAY) for days in (0, 0.9, 0.1, 1.5, 0.5)] == [1, 1, 2, 2, 3]
    row = rig.rows("scans")[0]
    assert (row["outcome"], cause in row["unreadable"]) == ("unreadable", True)


async def test_a_scan_that_needs_hearing_waits_for_the_speech_model(rigged, videos, without_weights, monkeypatch):
    rig = rigged()
    (first,) = rig.add_series(videos[:1])
    await rig.start(ThreadScanner)
    await rig.watch(first)
    await rig.work()
    assert (rig.markers(first), rig.rows("scans")) == ([], [])

    monkeypatch.delenv("SIDECAR_SCAN__WEIGHTS_DIR")
    await rig.tick("poll", after=60)
    await rig.tick("refresh")
    await rig.work()
    assert [kind for kind, _, _ in rig.markers(first)] == ["credits"]


async def test_a_lone_episode_gets_its_intro_in_a_later_pass_that_skips_the_credits(rigged, videos):
    rig = rigged()
    (first,) = rig.add_series(videos[:1])
    await rig.start(Recording)
    await rig.watch(first)
    await rig.work()
    assert [kind for kind, _, _ in rig.markers(first)] == ["credits"]

    rig.library.add_episode(first.series, 1, 2, videos[1].path)
    await rig.tick("feed", "changes", "poll", after=10)
    await rig.work()

    assert [row["method"] for row in rig.rows("scans")] == ["full", "full", "partial", "partial"]
    assert (rig.daemon.pool.scanners[0].requests[-1].wanted, len(rig.rows("themes"))) == ({"intro"}, 1)
    (_, start, end), (kind, _, _) = rig.markers(first)
    theme = videos[0].span("theme")
    assert (start, end, kind) == (pytest.approx(theme.start, abs=2), pytest.approx(theme.end, abs=2), "credits")


async def test_a_newer_detector_rescans_only_what_is_wanted(rigged, monkeypatch):
    rig = await rigged().start()
    wanted, unwanted = rig.library.add_film("Wanted"), rig.library.add_film("Unwanted")
    await rig.found(wanted)
    await rig.found(unwanted)
    monkeypatch.setattr(needs, "DETECTOR_VERSION", needs.DETECTOR_VERSION + 1)
    await rig.watch(wanted)
    await rig.tick("refresh", "reconcile")
    assert rig.waiting() == [(wanted.id, Reason.PLAYING)]


async def test_everyone_who_wants_a_file_shares_one_run(rigged, videos):
    rig = await rigged().start()
    (episode,) = rig.add_series(videos[:1])
    await rig.watch(episode)
    item, file = await rig.admin.find("den", episode.id)
    rig.admin.scan_now(item, file)
    result = rig.daemon.pool.result
    one, two, _ = await asyncio.gather(result(file.key), result(file.key), rig.work())
    assert (one is two, one.id, len(rig.rows("scans"))) == (True, 1, 1)


async def test_a_path_map_reads_the_mount_and_a_missing_mount_is_an_outage(rigged, videos, tmp_path):
    rig = rigged()
    film = rig.library.add_film("Tide", videos[0].path, path=r"D:\Films\Tide\tide.mkv")
    await rig.start(paths=[{"server_path": "d:\\films\\", "local_path": tmp_path / "mount"}])
    await rig.watch(film)
    await rig.work()
    assert rig.rows("scans") == []

    (tmp_path / "mount/Tide").mkdir(parents=True)
    shutil.copy(videos[0].path, tmp_path / "mount/Tide/tide.mkv")
    await rig.tick("poll", after=30)
    await rig.work()
    assert (len(rig.markers(film)), rig.server.reads.requests) == (1, 0)


async def test_an_excluded_sibling_is_not_read(rigged, videos):
    rig = rigged()
    first, second = rig.add_series(videos[:2])
    await rig.start(exclude={"paths": [second.path]})
    await rig.watch(first)
    await rig.work()
    assert (bool(first.reads.bytes), second.reads.requests) == (True, 0)


async def test_a_daily_budget_holds_across_a_restart_and_renews_the_next_day(rigged, videos, events):
    rig = rigged()
    one, two = (rig.library.add_film(f"Film {n}", videos[n].path) for n in range(2))
    await rig.start()
    await rig.watch(one)
    await rig.work()
    spent = one.reads.bytes

    budget = 1.3 * spent
    await rig.start(
        Recording, paths=[{"server_path": "/media", "daily_budget_mb": budget / 1e6, "read_mb_per_second": 500}]
    )
    viewer = await rig.watch(two, "bob")
    await rig.work()
    assert (rig.server.reads.bytes <= budget, len(rig.rows("scans"))) == (True, 1)
    assert events("candidate_discarded")[-1]["cause"] == "over_budget"
    assert rig.daemon.pool.scanners[0].requests[0].location.bytes_per_second == 500_000_000

    rig.clock.advance(DAY)
    viewer.play(two)
    await rig.tick("poll")
    await rig.work()
    assert len(rig.rows("scans")) == 2


async def test_a_scan_that_holds_the_whole_daily_budget_still_learns_from_its_sibling(rigged, videos):
    rig = rigged()
    first, _ = rig.add_series(videos[:2])
    await rig.start(demand={"lookahead": 0}, paths=[{"server_path": "/media", "daily_budget_mb": 500}])
    await rig.watch(first)
    await rig.work()
    assert [kind for kind, _, _ in rig.markers(first)] == ["intro", "credits"]


async def test_bytes_set_aside_for_one_scan_discard_no_other_candidate(rigged, events):
    rig = rigged()
    episodes = rig.add_series(4)
    rig.audience.mark_played("bob", rig.add_series(2, "Quiet")[0])
    await rig.start(paths=[{"server_path": "/media", "daily_budget_mb": 500}])
    await rig.tick("refresh")
    await rig.watch(episodes[0])
    with rig.daemon.queue.claim() as claimed:
        async with rig.pipeline.access.allowance(claimed.file, Meter()):
            await rig.tick("poll", "refresh", after=10)
        assert (len(rig.waiting()), events("candidate_discarded")) == (4, [])


class CrashingOnSiblings(ThreadScanner):
    async def learn(self, request, meter, patience):
        raise WorkerDied("The decoder crashed.")


async def test_a_sibling_that_crashes_the_decoder_does_not_make_an_episode_unreadable(rigged, videos):
    rig = rigged()
    first, _ = rig.add_series(videos[:2])
    await rig.start(CrashingOnSiblings, demand={"lookahead": 0})
    await rig.watch(first)
    for _ in range(2):
        await rig.work()
        await rig.tick("poll", after=30)
    assert [kind for kind, _, _ in rig.markers(first)] == ["credits"]


async def test_a_file_replaced_since_playback_began_is_not_queued_again_at_every_poll(rigged, videos):
    rig = await rigged().start()
    film = rig.library.add_film("Tide", videos[0].path)
    await rig.watch(film)
    rig.library.replace_file(film, videos[1].path)
    await rig.work()
    await rig.tick("poll", after=10)
    assert (len(rig.rows("scans")), rig.waiting()) == (1, [])


async def test_a_stand_by_worker_outlives_a_database_error(rigged, monkeypatch):
    rig, attic = rigged(), rigged().server
    both = {"den": rig.server, "attic": attic}
    await rig.start(servers=[{"name": name, "url": one.url, "api_key": one.api_key} for name, one in both.items()])
    await rig.watch(rig.library.add_film("Tide"))
    monkeypatch.setattr(pool, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr(pool, "PAUSE_AFTER_FAILURE", 0)
    asked = asyncio.Semaphore(0)

    def locked():
        asked.release()
        raise StoreError("The database is locked.")

    monkeypatch.setattr(rig.daemon.pipelines["attic"].pending, "due", locked)
    rig.faults.add(Fault.STALL)
    rig.daemon.pool.start()
    async with asyncio.timeout(15):
        assert [await asked.acquire() for _ in range(2)] == [True, True]


async def test_work_that_keeps_reading_outlasts_the_time_out():
    child, meter = ChildProcess(), Meter()
    try:
        await child.call("tests.workers.misbehaving:trickle", (0, 0), 60, Meter())
        assert await child.call("tests.workers.misbehaving:trickle", (30, 0.05), 1.0, meter) == "finished"
        assert meter.bytes_read == 30
    finally:
        await child.close()


@pytest.mark.parametrize("scanner", [Crashing, Hanging])
async def test_crashed_and_hung_scans_are_charged(rigged, scanner, events):
    rig = rigged()
    metered = [{"server_path": "/media", "daily_budget_mb": 2 * misbehaving.READ / 1e6}]
    await rig.start(scanner, paths=metered, scan={"timeout_seconds": 60 if scanner is Crashing else 0.3})
    for n in range(3):
        await rig.watch(rig.library.add_film(f"Tide {n}", runtime=DAY), str(n))
        await rig.work()
    attempts = len(events("scan_interrupted") + rig.rows("scans"))
    assert (rig.daemon.activity.bytes_read, attempts) == (2 * misbehaving.READ, 2)
    assert events("candidate_discarded")[-1]["cause"] == "over_budget"


@pytest.mark.parametrize("fault", ["lack_a_module", "crash_before_reading"])
async def test_our_own_fault_is_logged_as_ours_and_blames_no_file(rigged, fault, events):
    rig = await rigged().start(calling(fault))
    await rig.watch(rig.library.add_film("Tide", runtime=DAY))
    for _ in range(2):
        await rig.work()
        await rig.tick("poll", after=600)
    first, _ = events("scan_failed")
    assert (rig.rows("scans"), "no fault of the file" in rig.daemon.activity.scan_problem) == ([], True)
    assert ("in lack_a_module" in first["traceback"]) is (fault == "lack_a_module")


async def test_missing_files_hold_up_no_other_file(rigged):
    class Picky(ScriptedScanner):
        async def scan(self, request, meter, patience):
            return await (ThreadScanner() if request.location.size < 100 else super()).scan(request, meter, patience)

    rig = rigged()
    for n in range(10):
        rig.audience.set_resume("ann", rig.library.add_film(f"Missing {n}", runtime=1800, size=n + 1), 600)
    await rig.start(Picky)
    await rig.tick("refresh")
    assert await rig.work() == 10
    episodes = rig.add_series(4)
    await rig.watch(episodes[0], "bob")
    await rig.work()
    assert [rig.types(episode) for episode in episodes] == [["intro", "credits"]] * 4


@pytest.mark.parametrize("rule", ["link", "target"])
async def test_rules_and_budgets_hold_for_a_symlink_and_for_its_target(rigged, rule, events):
    rig = rigged(Dialect.JELLYFIN_10_11)
    private = rig.library.add_series("Linked", library="Private")
    episode = rig.library.add_episode(private, 1, 1, runtime=1800, link_target="/media/Shows/cloud/one.mkv")
    rig.add_series(1)
    folder, library = ("/media/Private", "Private") if rule == "link" else ("/media/Shows", "Shows")
    other_library = "Shows" if rule == "link" else "Private"
    for settings in (
        {"exclude": {"libraries": library}},
        {"exclude": {"paths": folder}},
        {"include": {"libraries": other_library}},
    ):
        await rig.start(**settings)
        await rig.watch(episode)
        assert rig.waiting() == []

    await rig.start(ScriptedScanner, paths=[{"server_path": folder, "daily_budget_mb": 2}])
    await rig.watch(episode)
    await rig.work()
    await rig.start(paths=[{"server_path": folder, "daily_budget_mb": 2}])
    refusal = rig.pipeline.admission.eligibility.refusal(*await rig.admin.find("den", episode.id))
    assert refusal.cause == "over_budget"


async def test_a_scan_that_outgrows_one_workers_share_gets_the_whole_budget_the_next_day(rigged):
    class Large(ScriptedScanner):
        BYTES = 300_000_000

        async def scan(self, request, meter, patience):
            detection = await super().scan(request, meter, patience)
            meter.bytes_read = min(self.BYTES, request.byte_budget)
            return detection

    rig = rigged()
    film = rig.library.add_film("Tide", runtime=1800)
    await rig.start(Large, scan={"workers": 2}, paths=[{"server_path": "/media", "daily_budget_mb": 500}])
    viewer = await rig.watch(film)
    for _ in range(2):
        await rig.work()
        rig.clock.advance(DAY)
        viewer.play(film)
        await rig.tick("poll")
    assert rig.types(film) == ["credits"]


async def test_scan_now_stops_waiting_when_another_scan_uses_up_the_budget(rigged):
    rig = rigged()
    films = [rig.library.add_film(f"Tide {n}", runtime=1800, size=n) for n in (1, 2)]
    await rig.start(ScriptedScanner, paths=[{"server_path": "/media", "daily_budget_mb": 1}])
    requests = [rig.admin.scan_now(*await rig.admin.find("den", film.id)) for film in films]
    async with asyncio.timeout(5):
        *results, _ = await asyncio.gather(*map(rig.admin.result_of, requests), rig.work(), return_exceptions=True)
    assert sorted("budget for its path is used up" in str(result) for result in results) == [False, True]


async def test_scan_now_is_not_satisfied_by_a_running_scan_that_leaves_types_out(rigged):
    class AskedMeanwhile(ScriptedScanner):
        async def scan(self, request, meter, patience):
            if not self.scans:
                rig.admin.scan_now(*await rig.admin.find("den", episode.id))
            return await super().scan(request, meter, patience)

    rig = await rigged().start(AskedMeanwhile, demand={"check_others": False})
    (episode,) = rig.add_series(1)
    rig.library.add_marker(episode, "credits", 1600, 1800)
    await rig.watch(episode)
    await rig.work()
    assert ["credits" in scan.wanted for scan in rig.daemon.pool.scanners[0].scans] == [False, True]


async def test_a_hung_mount_does_not_hold_up_a_check_of_the_content(rigged, tmp_path, monkeypatch):
    rig, mount_is_back = rigged(), threading.Event()
    film = rig.library.add_film("Tide", runtime=1800)
    await rig.start(paths=[{"server_path": "/media", "local_path": tmp_path}])
    monkeypatch.setattr("sidecar.workers.access.identify", lambda *_: (mount_is_back.wait(5), None))
    monkeypatch.setattr("sidecar.publish.routes.disk.PATIENCE_SECONDS", 0.05)
    with pytest.raises(MediaUnavailable, match="does not answer"):
        await rig.pipeline.access.read_hash(*await rig.admin.find("den", film.id))
    mount_is_back.set()


async def test_a_library_that_the_processor_cannot_run_blames_no_file():
    with pytest.raises(WorkerBug, match="processor lacks"):
        await ChildProcess().call("tests.workers.misbehaving:lack_an_instruction", (), 60, Meter())


async def test_a_child_that_cannot_start_says_why(monkeypatch):
    monkeypatch.setattr("sidecar.workers.child.__name__", "a_module_that_is_missing")
    with pytest.raises(WorkerBug, match=r"could not start.*No module named a_module_that_is_missing"):
        await ChildProcess().call("os:getpid", (), 60)
