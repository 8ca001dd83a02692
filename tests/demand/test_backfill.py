"""The walk through the library: its order, its limits, and its progress."""

import pytest

from sidecar.demand import starts as source
from sidecar.demand import walk
from sidecar.demand.allowance import CHEAP_LEARNING, FILM_BYTES, SERIES_BYTES
from sidecar.demand.starts import Progress
from sidecar.detect.request import LearnResult
from sidecar.media.errors import MediaUnavailable
from sidecar.model import Learning, Reason, SegmentType
from sidecar.runtime.clock import DAY, HOUR
from sidecar.workers.access import Access
from tests.demand.scans import scan_all
from tests.rig import ScriptedScanner
from tests.standin import Dialect, Fault

STARTS = {}  # the default


@pytest.fixture
def small_steps(monkeypatch):
    monkeypatch.setattr(walk, "PAGE", 4)
    monkeypatch.setattr(source, "STEP", 3)


def stock(rig, count):
    """Two films to each series. Returns the ids of the starts: the films and then the pilots, each newest first."""
    films, pilots = [], []
    for n in range(count):
        rig.clock.advance(DAY)
        if n % 3:
            films.insert(0, rig.library.add_film(f"Film {n}", size=10**9 + n).id)
        else:
            pilots.insert(0, rig.add_series(2, f"Series {n}")[0].id)
    rig.clock.advance(DAY)
    return films + pilots


async def start(rig, **demand):
    await rig.start(demand={**STARTS, **demand})
    await rig.tick("refresh")


async def walk_through(rig, ticks=20, pause=30):
    scanned = []
    for _ in range(ticks):
        await rig.tick("backfill", after=pause)
        scanned += scan_all(rig)
    return scanned


async def test_starts_are_every_film_and_pilot(rig, small_steps):
    starts = stock(rig, 14)
    await start(rig)
    assert await walk_through(rig) == starts
    assert rig.pipeline.planner.starts.progress() == Progress("starts", 14, 14, 0, complete=True)


async def test_a_restart_goes_on_from_the_first_unfinished_step(rig, small_steps):
    starts = stock(rig, 14)
    await start(rig)
    scanned = await walk_through(rig, 2)
    await rig.tick("backfill")
    scanned += scan_all(rig, most=1)

    await start(rig)
    left = 2 * FILM_BYTES + 5 * SERIES_BYTES
    assert rig.pipeline.planner.starts.progress() == Progress("starts", 7, 14, left, complete=False)
    assert scanned + await walk_through(rig) == starts


async def test_progress_counts_what_waits_as_still_to_do(rig):
    stock(rig, 5)
    await rig.start()
    progress = rig.pipeline.planner.starts.progress
    assert (progress().total, progress().bytes_left, progress().complete) == (0, None, False)
    await rig.tick("refresh", "backfill")
    assert progress() == Progress("starts", 0, 5, 3 * FILM_BYTES + 2 * SERIES_BYTES, complete=False)
    rig.pipeline.follow_settings()
    await rig.tick("refresh")  # which walks again
    scan_all(rig, most=2)
    assert progress() == Progress("starts", 2, 5, FILM_BYTES + 2 * SERIES_BYTES, complete=False)
    await start(rig, backfill="off")
    assert rig.pipeline.planner.starts.progress() is None


async def test_a_finished_walk_rests_and_after_a_restart_or_a_day_only_lists(rig, small_steps):
    stock(rig, 14)
    await start(rig)
    await walk_through(rig)
    listed = rig.library.sources_listed
    await start(rig, speculate="always", arrivals_per_day=0)
    rig.server.clear_requests()
    written = rig.database_changes
    assert (await rig.tick("backfill", after=HOUR), rig.server.requests, rig.database_changes) == ({}, [], written)

    assert await rig.tick("refresh", "backfill", after=DAY) == {}
    pages = [sent for sent in rig.server.requests if sent.path == "/Items"]
    assert len(pages) == 5
    assert (rig.waiting(), rig.library.sources_listed) == ([], listed)


async def test_the_next_days_walk_finds_what_was_added(rig):
    stock(rig, 3)
    await start(rig, speculate="always", arrivals_per_day=0)
    await walk_through(rig, 2)
    film = rig.library.add_film("Late")
    await rig.tick("refresh", after=DAY)
    assert await walk_through(rig, 1) == [film.id]


async def test_another_mode_starts_over(rig):
    stock(rig, 3)
    await start(rig)
    await walk_through(rig, 2)
    await start(rig, backfill="all")
    assert len(await walk_through(rig, 2)) == 1


async def test_an_excluded_library_is_passed_over_in_one_tick(rig, small_steps, events):
    starts = stock(rig, 1)
    for n in range(12):
        rig.library.add_film(f"Home video {n}", library="Private")
    await rig.start(demand=STARTS, exclude={"libraries": ["Private"]})
    await rig.tick("refresh")
    assert (await walk_through(rig, 1), events("candidate_discarded")) == (starts, [])


@pytest.mark.parametrize(("mode", "goes_on"), [("starts", True), ("all", False)])
async def test_only_starts_outlast_the_first_minutes_of_a_start_up(rig, small_steps, mode, goes_on):
    stock(rig, 14)
    await start(rig, backfill=mode)
    await walk_through(rig, 8, pause=240)
    assert rig.pipeline.planner.starts.progress().complete is goes_on


async def test_it_waits_for_a_viewer_who_does_not_transcode(rig):
    stock(rig, 3)
    await start(rig)
    assert await rig.tick("backfill", after=HOUR) == {}
    film = rig.library.add_film("Tide")
    viewer = await rig.watch(film, transcoding=True)
    assert await rig.tick("backfill") == {}
    viewer.play(film)
    assert await rig.tick("poll", "backfill", after=10) == {"listed": 3}


async def test_a_listing_that_fails_loses_no_place(rig, small_steps):
    starts = stock(rig, 8)
    await start(rig)
    scanned = await walk_through(rig, 1)
    rig.faults.add(Fault.UNAVAILABLE, path="/Items", times=1)
    assert await rig.tick("backfill") == {"failed": 1}
    assert scanned + await walk_through(rig) == starts


@pytest.mark.parametrize(
    ("mode", "mixed", "whole"), [("starts", False, True), ("starts", True, False), ("pilots", False, False)]
)
async def test_every_episode_of_a_shuffled_series_is_a_start(rigged, mode, mixed, whole):
    rig = rigged(Dialect.JELLYFIN_10_11)
    episodes, other = rig.add_series(12), rig.add_series(1, "Other")
    await start(rig, backfill=mode)
    order = [episodes[0], *other * mixed, episodes[9], episodes[2]]
    await rig.watch(order[0], queue=order)
    assert ({episode.id for episode in episodes} <= set(await walk_through(rig, 2))) is whole


async def test_files_that_wait_for_tomorrows_budget_hold_up_no_others_and_outlast_a_restart(rig, small_steps):
    starts = stock(rig, 5)
    metered = rig.library.add_film("Far away", library="Cloud")
    settings = {"demand": STARTS, "paths": [{"server_path": "/media/Cloud", "daily_budget_mb": 10}]}
    await rig.start(**settings)
    rig.pipeline.access.exhaust((await rig.pipeline.link.server.item(metered.id)).files[0])
    await rig.tick("refresh")
    assert await walk_through(rig, 5) == starts
    assert rig.pipeline.planner.starts.progress().done == 5

    rig.clock.advance(DAY - rig.clock.now() % DAY)
    await rig.start(**settings)
    await rig.tick("refresh", "backfill")
    assert scan_all(rig) == [metered.id]


async def test_a_new_or_well_rated_title_comes_first(rig):
    plain, good, poor = (rig.library.add_film(name) for name in ("Plain", "Good", "Poor"))
    good.rating, poor.rating = 8.5, 3.0
    rig.clock.advance(400 * DAY)
    new = rig.library.add_film("New")
    rig.clock.advance(7 * DAY)
    await start(rig)
    assert await walk_through(rig, 1) == [new.id, good.id, plain.id, poor.id]


@pytest.mark.parametrize(("runtime", "whole"), [(1300, True), (2600, False)])
async def test_a_short_episode_that_nobody_foresaw_has_its_series_prepared(rig, runtime, whole):
    series = rig.library.add_series("Corner Shop")
    episodes = [rig.library.add_episode(series, 1, n, runtime=runtime, size=10**9 + n) for n in range(1, 13)]
    await start(rig)
    await rig.watch(episodes[7])
    assert ({episode.id for episode in episodes} <= set(await walk_through(rig, 2))) is whole


class Costly(ScriptedScanner):
    """A scan reads 400 MB, and no theme is found within any budget."""

    def __init__(self):
        super().__init__()
        self.searches = []

    async def scan(self, request, meter, patience):
        meter.bytes_read += 400_000_000
        return await super().scan(request, meter, patience)

    async def learn(self, request, meter, patience):
        self.searches.append((request.type, request.byte_budget, request.progress))
        meter.bytes_read += request.byte_budget - 1000
        return LearnResult(Learning.OUT_OF_BYTES, progress=b"so far")


async def test_the_days_allowance_binds_backfill_alone_and_outlasts_a_restart(rig):
    films = [rig.library.add_film(f"Film {n}", size=10**9 + n) for n in range(8)]
    rig.clock.advance(3 * DAY - rig.clock.now() % DAY)

    async def scans_after_a_start():
        await rig.start(Costly, demand={"backfill_gb_per_day": 1})
        await rig.tick("refresh", "backfill")
        await rig.work()
        return len(rig.rows("scans"))

    assert [await scans_after_a_start(), await scans_after_a_start()] == [3, 3]
    assert "allowance is used up" in rig.pipeline.planner.starts.progress().waits
    await rig.watch(next(film for film in films if not rig.store.files.get(rig.key(film))))
    assert await rig.work() == 1
    await rig.tick("poll", "backfill", after=DAY)
    assert await rig.work() == 3


async def test_a_dear_theme_waits_for_the_series_first_viewer(rig):
    pilot, *_ = rig.add_series(4)
    rig.clock.advance(7 * DAY)
    for searches in ([(SegmentType.INTRO, CHEAP_LEARNING, b"")], []):
        await rig.start(Costly, demand={"lookahead": 0})
        await rig.tick("refresh", "backfill")
        await rig.work()
        assert rig.daemon.pool.scanners[0].searches == searches
        assert (rig.types(pilot), rig.pipeline.planner.starts.progress().complete) == (["credits"], True)
    await rig.watch(pilot)
    await rig.work()
    _, budget, progress = rig.daemon.pool.scanners[0].searches[0]
    assert (budget > CHEAP_LEARNING, progress) == (True, b"so far")


@pytest.mark.parametrize("allowed", [[], ["cloud"]])
async def test_a_slow_library_is_left_out_until_the_admin_allows_it(rig, monkeypatch, allowed):
    timed = []

    async def read_ends(access, item, file):
        is_first_of_disk = "Cloud" not in file.path and all("Cloud" in path for path in timed)
        rig.clock.advance(8 if is_first_of_disk else 1.5 if "Cloud" in file.path else 0.05)
        timed.append(file.path)

    monkeypatch.setattr(Access, "read_hash", read_ends)
    far = [rig.library.add_film(f"Far {n}", library="Cloud").id for n in range(5)]
    near = stock(rig, 6)
    await start(rig, slow_libraries=allowed)
    assert set(await walk_through(rig, 3)) == {*near, *(far if allowed else ())}
    assert sum("Cloud" in path for path in timed) == 3
    await rig.tick("refresh")
    progress = rig.pipeline.planner.starts.progress()
    assert (progress.total, progress.slow_libraries) == ((11, ()) if allowed else (6, ("Cloud",)))


async def test_an_idle_day_touches_no_file_though_first_plays_are_left(rig):
    stock(rig, 9)
    rig.audience.mark_played("ann", rig.add_series(3, "Followed")[0])
    rig.audience.set_favourite("ann", rig.library.add_film("Liked"))
    rig.clock.advance(DAY)
    await rig.start()
    await rig.tick("refresh", "backfill", "reconcile")
    scan_all(rig, most=4)
    await rig.tick("poll", "changes", after=HOUR)
    touched = rig.library.sources_listed, rig.server.reads.requests
    rig.server.clear_requests()
    for _ in range(13):
        await rig.tick(*rig.pipeline.jobs, after=2 * HOUR)
        assert await rig.work() == 0
    assert (rig.library.sources_listed, rig.server.reads.requests) == touched
    assert not [sent.path for sent in rig.server.requests if "/Videos/" in sent.path or sent.path.endswith("/File")]
    await rig.watch(rig.library.add_film("Tonight"))
    assert Reason.BACKFILL in dict(rig.waiting()).values()


async def test_one_read_that_woke_a_disk_leaves_no_library_out(rig, monkeypatch):
    async def read_ends(access, item, file):
        rig.clock.advance(8)

    monkeypatch.setattr(Access, "read_hash", read_ends)
    starts = stock(rig, 1)
    await start(rig)
    assert await walk_through(rig, 1) == starts


async def test_reads_that_fail_do_not_pass_a_slow_library_as_quick(rig, monkeypatch):
    failures = [MediaUnavailable("the mount is away")] * 3

    async def read_ends(access, item, file):
        if failures:
            raise failures.pop()
        rig.clock.advance(1.5)

    monkeypatch.setattr(Access, "read_hash", read_ends)
    for n in range(8):
        rig.library.add_film(f"Far {n}", library="Cloud")
    await start(rig)
    assert await walk_through(rig, 1) == []


async def test_a_favourite_is_prepared_once_a_save_lets_its_library_be_read(rig):
    film = rig.library.add_film("Liked", library="Private")
    rig.audience.set_favourite("ann", film)
    await rig.start(demand={"backfill": "off"}, exclude={"libraries": ["Private"]})
    await rig.tick("refresh")
    await rig.daemon.configure(rig.settings.model_copy(update={"exclude": type(rig.settings.exclude)()}))
    await rig.tick("refresh")
    assert rig.waiting() == [(film.id, Reason.FAVOURITE)]
