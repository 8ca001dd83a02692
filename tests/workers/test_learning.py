"""Learning a theme is a job of its own, for the series, and gives way."""

import asyncio
from dataclasses import replace

import pytest

from sidecar.admin.series import SeriesActions
from sidecar.detect.request import LearnResult
from sidecar.media.errors import MediaChanged, MediaUnavailable
from sidecar.model import Learning, SegmentType, Status
from sidecar.runtime.clock import DAY
from tests.rig import ScriptedScanner, intro, until
from tests.standin import Fault

BOTH = ["intro", "credits"]


class Patient(ScriptedScanner):
    """Its first turn of learning lasts until it is asked to stop."""

    async def learn(self, request, meter, patience):
        if request.progress:
            return await super().learn(request, meter, patience)
        self.learning.append(request)
        await until(meter.stop.is_set)
        return LearnResult(Learning.GAVE_WAY, progress=b"heard so far")


class StalledOnFilms(Patient):
    async def scan(self, request, meter, patience):
        if request.kind == "movie":
            await asyncio.Event().wait()
        return await super().scan(request, meter, patience)


def concluding(status):
    class Concluding(ScriptedScanner):
        async def learn(self, request, meter, patience):
            await super().learn(request, meter, patience)
            return LearnResult(status, note="The episodes share no music.")

    return Concluding


async def test_credits_are_published_first_and_learning_waits_below_what_is_playing(rigged):
    rig = await rigged().start(ScriptedScanner, demand={"lookahead": 1})
    playing, following = rig.add_series(2)
    await rig.watch(playing)
    pool = rig.daemon.pool
    await pool.work_once(pool.scanners[0])
    assert rig.types(following) == ["credits"]
    assert [(entry.item.id, entry.learning) for entry in rig.daemon.queue.waiting()] == [
        (playing.id, False),
        (following.id, True),
    ]
    await rig.work()
    assert (rig.types(playing), rig.types(following), len(pool.scanners[0].learning)) == (BOTH, BOTH, 1)
    assert [row["method"] for row in rig.rows("scans")] == ["full", "full", "partial", "partial"]


@pytest.mark.parametrize("stronger", ["next episode", "scan now", "scan now of the same file"])
async def test_learning_gives_way_and_then_goes_on_from_where_it_was(rigged, stronger):
    rig = await rigged().start(Patient, demand={"lookahead": 1})
    slow = rig.add_series(2)
    film = rig.library.add_film("Tide", runtime=1800, size=7)
    scanner = rig.daemon.pool.scanners[0]
    await rig.watch(slow[0])
    rig.daemon.pool.start()
    await until(lambda: scanner.learning)
    scans = len(scanner.scans)

    if stronger == "next episode":
        other = rig.library.add_series("Other")
        watched, _ = (rig.library.add_episode(other, 1, n, runtime=1800, size=n) for n in (1, 2))
        rig.daemon.catalog.series.set_off(await rig.pipeline.link.server.item(watched.id), SegmentType.INTRO, True)
        await rig.watch(watched, "bob")
    else:
        rig.admin.scan_now(*await rig.admin.find("den", (film if stronger == "scan now" else slow[1]).id))

    await until(lambda: rig.types(slow[0]) == rig.types(slow[1]) == BOTH)
    assert not scanner.scans[scans].themes
    assert [turn.progress for turn in scanner.learning] == [b"", b"heard so far"]
    assert scanner.learning[0].location == scanner.learning[1].location


async def test_a_second_worker_takes_other_work_while_a_series_theme_is_learnt(rigged):
    rig = await rigged().start(Patient, scan={"workers": 2})
    scanner = rig.daemon.pool.scanners[0]
    slow, film = rig.add_series(3), rig.library.add_film("Tide", runtime=1800, size=7)
    rig.audience.set_resume("bob", film, 600)
    await rig.watch(slow[0])
    first_worker = asyncio.create_task(rig.work())
    await until(lambda: scanner.learning)
    await rig.tick("refresh")
    pool = rig.daemon.pool
    while await pool.work_once(pool.scanners[1]):
        pass
    assert (rig.types(film), rig.types(slow[2]), pool.scanners[1].learning) == (["credits"], ["credits"], [])
    first_worker.cancel()
    await asyncio.gather(first_worker, return_exceptions=True)


@pytest.mark.parametrize(("status", "searches"), [(Learning.NONE_SHARED, 2), (Learning.UNSETTLED, 4)])
async def test_a_season_with_no_theme_is_remembered_except_by_its_fifth_episode(rigged, status, searches):
    rig = await rigged().start(concluding(status), demand={"lookahead": 5})
    episodes = rig.add_series(6)
    viewer = await rig.watch(episodes[0])
    await rig.work()
    intros = [rig.state(episode).result.of(SegmentType.INTRO) for episode in episodes]
    assert {(part.status, part.note, part.wants_theme) for part in intros} == {
        (status.value, "The episodes share no music.", False)
    }
    assert (len(rig.daemon.pool.scanners[0].learning), len(rig.rows("scans"))) == (searches, 6)

    await rig.start(concluding(status), demand={"lookahead": 0})
    viewer.stop()
    for season, turns in ((1, 0), (2, 1)):
        await rig.watch(rig.library.add_episode(episodes[0].series, season, 7, runtime=1800, size=season), str(season))
        await rig.work()
        assert len(rig.daemon.pool.scanners[0].learning) == turns


async def test_a_series_whose_episodes_cannot_be_listed_still_gets_credits(rigged):
    rig = await rigged().start(ScriptedScanner)
    first, _ = rig.add_series(2)
    rig.faults.add(Fault.SERVER_ERROR, path="/Episodes")
    await rig.watch(first)
    await rig.work()
    assert (rig.types(first), rig.rows("theme_searches")) == (["credits"], [])
    rig.faults.clear()
    await rig.tick("poll", after=60)
    await rig.work()
    assert rig.types(first) == BOTH


@pytest.mark.parametrize("restart", [False, True])
async def test_learning_that_the_daily_budget_cuts_off_goes_on_the_next_day(rigged, restart):
    class Hungry(ScriptedScanner):
        async def learn(self, request, meter, patience):
            if request.progress:
                return await super().learn(request, meter, patience)
            meter.bytes_read += request.byte_budget
            return LearnResult(Learning.GAVE_WAY, progress=b"half")

    rig = rigged()
    first, _ = rig.add_series(2)
    settings = {"demand": {"lookahead": 0}, "paths": [{"server_path": "/media", "daily_budget_mb": 10}]}
    await rig.start(Hungry, **settings)
    viewer = await rig.watch(first)
    await rig.work()
    assert (rig.types(first), rig.daemon.activity.bytes_read) == (["credits"], 10_000_000)
    if restart:
        await rig.start(Hungry, **settings)
        await rig.tick("poll", after=30)
        assert await rig.work() == 0
    rig.clock.advance(DAY)
    viewer.play(first)
    await rig.tick("poll")
    await rig.work()
    assert (rig.types(first), rig.rows("unfinished_searches")) == (BOTH, [])


@pytest.fixture
async def two_servers(rigged):
    """Over the same files. Gives the rig of the daemon, and each server's episodes."""

    async def start(scanner, attic_name="Harbour", **settings):
        den, attic = rigged(), rigged()
        both = {"den": den.server, "attic": attic.server}
        servers = [{"name": name, "url": one.url, "api_key": one.api_key} for name, one in both.items()]
        await den.start(scanner, servers=servers, demand={"lookahead": 0, "settle_seconds": 0}, **settings)

        async def watch_in_attic(item):
            attic.audience.connect("bob").play(item)
            await den.daemon.pipelines["attic"].jobs["poll"].tick(den.clock.now())

        return den, attic, den.add_series(3), attic.add_series(3, attic_name), watch_in_attic

    return start


@pytest.mark.parametrize("tie", ["name", "content"])
async def test_a_second_server_over_the_same_files_does_not_learn_the_theme_again(two_servers, tie):
    den, attic, here, there, watch_in_attic = await two_servers(
        ScriptedScanner, "Harbour" if tie == "name" else "Hafen"
    )
    await den.watch(here[0])
    await den.work()
    for episode in there[2:] if tie == "name" else there[::2]:
        await watch_in_attic(episode)
        await den.work()
    assert (attic.types(there[2]), len(den.daemon.pool.scanners[0].learning)) == (BOTH, 1)


async def test_two_servers_that_want_the_same_content_at_once_scan_it_once(two_servers):
    class Unhurried(ScriptedScanner):
        async def scan(self, request, meter, patience):
            await until(lambda: len(den.daemon.queue.in_flight()) == 2)
            return await super().scan(request, meter, patience)

    den, _, here, there, watch_in_attic = await two_servers(Unhurried, scan={"workers": 2})
    await den.watch(here[0])
    await watch_in_attic(there[0])
    await asyncio.gather(*map(den.daemon.pool.work_once, den.daemon.pool.scanners))
    assert [row["method"] for row in den.rows("scans")] == ["full", "recognised"]


async def test_an_intro_from_a_chapter_is_searched_again_once_and_its_theme_learnt_once(rigged):
    class WithChapters(ScriptedScanner):
        async def scan(self, request, meter, patience):
            detection = await super().scan(request, meter, patience)
            by_chapter = {"status": Status.FOUND, "segments": (intro(58, 101),)}
            types = (part if not part.wants_theme else replace(part, **by_chapter) for part in detection.types)
            return replace(detection, types=tuple(types))

    rig = await rigged().start(WithChapters, demand={"lookahead": 0})
    first, _ = rig.add_series(2)
    await rig.watch(first)
    await rig.work()
    assert (rig.markers(first)[0], len(rig.daemon.pool.scanners[0].learning)) == (("intro", 60, 100), 1)


@pytest.mark.parametrize("error", [MediaUnavailable, MediaChanged])
async def test_learning_starts_over_when_the_episode_that_it_began_with_is_lost(rigged, error):
    class Losing(ScriptedScanner):
        async def learn(self, request, meter, patience):
            if request.progress:
                raise error("it is not as it was")
            if self.learning:
                return await super().learn(request, meter, patience)
            self.learning.append(request)
            meter.stop.set()
            viewer.stop()
            await rig.tick("poll")
            return LearnResult(Learning.GAVE_WAY, progress=b"heard so far")

    rig = await rigged().start(Losing, demand={"lookahead": 0})
    lost, second, _ = rig.add_series(3)
    viewer = await rig.watch(lost)
    await rig.work()
    await rig.watch(second, "bob")
    await rig.work()
    await rig.tick("changes")
    assert (rig.types(second), rig.types(lost)) == (BOTH, [] if error is MediaChanged else ["credits"])


async def test_learning_from_one_episode_does_not_take_every_days_budget_for_ever(rigged):
    class Insatiable(ScriptedScanner):
        async def learn(self, request, meter, patience):
            meter.bytes_read += request.byte_budget
            return LearnResult(Learning.OUT_OF_BYTES, progress=request.progress + b"more")

    rig = rigged()
    first, _ = rig.add_series(2)
    metered = [{"server_path": "/media", "daily_budget_mb": 10}]
    await rig.start(Insatiable, demand={"lookahead": 0}, scan={"budget_mb": 25}, paths=metered)
    viewer = await rig.watch(first)
    for _ in range(5):
        await rig.work()
        rig.clock.advance(DAY)
        viewer.play(first)
        await rig.tick("poll")
    assert (
        rig.daemon.activity.bytes_read == 25_000_000 + 2 * ScriptedScanner.BYTES
    )  # the learning, and the scan before it


async def test_an_empty_list_of_episodes_is_not_taken_for_a_lone_episode(rigged):
    rig = await rigged().start(ScriptedScanner, demand={"lookahead": 0})
    first, _ = rig.add_series(2)
    await rig.watch(first)
    rig.faults.add(Fault.EMPTY_LISTS, path="/Episodes")
    await rig.work()
    rig.faults.clear()
    await rig.tick("poll", after=60)
    await rig.work()
    assert rig.types(first) == BOTH


async def test_a_theme_that_a_name_shared_is_forgotten_with_its_markers_on_both_servers(two_servers):
    den, attic, here, there, watch_in_attic = await two_servers(ScriptedScanner)
    await den.watch(here[0])
    await den.work()
    await watch_in_attic(there[2])
    await den.work()
    SeriesActions(den.daemon).forget_theme(await den.pipeline.link.server.item(here[0].id), SegmentType.INTRO)
    await den.daemon.pipelines["attic"].jobs["changes"].tick(den.clock.now())
    assert attic.types(there[2]) == ["credits"]


async def test_two_requests_do_not_wait_for_learning_when_one_worker_is_free(rigged):
    rig = await rigged().start(StalledOnFilms, demand={"lookahead": 0}, scan={"workers": 2})
    films = [rig.library.add_film(f"Tide {n}", runtime=1800, size=n) for n in (1, 2)]
    await rig.watch(rig.add_series(2)[0])
    rig.daemon.pool.start()
    await until(lambda: any(scanner.learning for scanner in rig.daemon.pool.scanners))
    for found in [await rig.admin.find("den", film.id) for film in films]:
        rig.admin.scan_now(*found)
    await until(lambda: [entry.reason for entry in rig.daemon.queue.in_flight()] == ["admin"] * 2, seconds=5)


async def test_a_stand_by_worker_does_not_give_way_to_files_that_it_would_not_take(two_servers, monkeypatch):
    monkeypatch.setattr("sidecar.workers.pool.PATIENCE_SECONDS", 0)
    den, _, _, there, watch_in_attic = await two_servers(StalledOnFilms)
    films = [den.library.add_film(f"Tide {n}", runtime=1800, size=n) for n in (1, 2)]
    for film in films:
        den.admin.scan_now(*await den.admin.find("den", film.id))
    den.daemon.pool.start()
    await watch_in_attic(there[0])
    stand_by = den.daemon.pool._stand_bys["attic"]
    await until(lambda: stand_by.learning)
    await den.tick("poll")
    await asyncio.sleep(0.2)
    assert len(stand_by.learning) == 1


async def test_a_files_cost_counts_every_pass_and_its_learning_and_its_size_once(rigged):
    rig = await rigged().start(ScriptedScanner, demand={"lookahead": 0})
    first, _ = rig.add_series(2)
    await rig.watch(first)
    await rig.work()
    rig.admin.scan_now(*await rig.admin.find("den", first.id))
    await rig.work()
    assert rig.daemon.catalog.browse.recent_costs(10) == [(rig.daemon.activity.bytes_read, 10**9)]


async def test_a_season_with_no_theme_is_not_searched_again_for_a_second_server(two_servers):
    den, _, here, there, watch_in_attic = await two_servers(concluding(Learning.NONE_SHARED))
    await den.watch(here[0])
    await watch_in_attic(there[0])
    await den.work()
    assert len(den.daemon.pool.scanners[0].learning) == 1


async def test_a_clean_stop_keeps_learnings_progress_and_its_bytes(rigged):
    class Counting(Patient):
        async def learn(self, request, meter, patience):
            meter.bytes_read += 7
            return await super().learn(request, meter, patience)

    rig = await rigged().start(Counting, demand={"lookahead": 0})
    await rig.watch(rig.add_series(2)[0])
    rig.daemon.pool.start()
    await until(lambda: rig.daemon.pool.scanners[0].learning)
    await rig.start(Counting)
    assert [(row["progress"], row["bytes_read"]) for row in rig.rows("unfinished_searches")] == [(b"heard so far", 7)]
