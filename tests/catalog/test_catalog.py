"""Whether a file has changed, and what it still needs."""

import pytest

from sidecar.catalog import needs
from sidecar.detect.request import Detection
from sidecar.model import Reason, ScanResult, SegmentType
from sidecar.runtime.clock import DAY
from sidecar.store.old_formats import type_results
from sidecar.store.rows import TYPES
from sidecar.workers.process import WorkerDied
from tests.rig import ScriptedScanner, credits

BOTH = ["intro", "credits"]


class Crashing(ScriptedScanner):
    async def scan(self, request, meter, patience):
        raise WorkerDied("The decoder crashed.")


async def test_two_crashes_withdraw_neither_an_edit_nor_what_was_found(rigged):
    rig = await rigged().start(Crashing)
    (episode,) = rig.add_series(1)
    await rig.found(episode, credits(1700, 1800))
    item, file = await rig.admin.find("den", episode.id)
    await rig.editor.edit(item, file, SegmentType.INTRO, [(1, 9)])
    for _ in range(2):
        rig.admin.scan_now(item, file)
        await rig.work()
    record = rig.store.files.get(file.key)
    assert (record.scan.result.outcome, rig.state(episode).facts.to_review, rig.types(episode)) == (
        "unreadable",
        {},
        BOTH,
    )
    assert not rig.daemon.catalog.states.of(item, file).facts.was_replaced


async def test_an_intro_that_the_daily_budget_cut_off_is_looked_for_the_next_day(rigged):
    rig = rigged()
    first, _, third = rig.add_series(3)
    await rig.start(ScriptedScanner, demand={"lookahead": 0}, paths=[{"server_path": "/media", "daily_budget_mb": 5.5}])
    viewer = await rig.watch(first)
    await rig.work()
    viewer.play(third)
    await rig.tick("poll")
    await rig.tick("poll", after=30)
    await rig.work()
    assert (rig.types(first), rig.types(third)) == (BOTH, ["credits"])

    rig.clock.advance(DAY)
    viewer.play(third)
    await rig.tick("poll")
    await rig.work()
    assert (rig.types(third), rig.daemon.pool.scanners[0].scans[-1].wanted) == (BOTH, {"intro"})


async def test_a_type_that_no_scans_budget_covers_is_unsure_until_the_budget_is_raised(rigged):
    rig = rigged()
    (episode,) = rig.add_series(1)
    await rig.start(ScriptedScanner, scan={"budget_mb": 1.5})
    await rig.watch(episode)
    assert await rig.work() == 1
    await rig.tick("poll", after=600)
    assert (rig.state(episode).result.of(SegmentType.INTRO).status, rig.waiting()) == ("unsure", [])

    await rig.start(ScriptedScanner, scan={"budget_mb": 5})
    await rig.tick("poll", after=30)
    await rig.work()
    assert rig.daemon.pool.scanners[0].scans[0].wanted == {"intro"}


async def test_a_rename_does_not_cancel_a_pending_intro_pass(rigged):
    rig = rigged()
    (first,) = rig.add_series(1)
    await rig.start(ScriptedScanner, demand={"lookahead": 0})
    viewer = await rig.watch(first)
    await rig.work()
    viewer.stop()
    second = rig.library.add_episode(first.series, 1, 2, runtime=1800, size=5000)
    viewer = await rig.watch(second, "bob")
    await rig.work()
    viewer.stop()
    assert (rig.types(first), rig.types(second)) == (["credits"], BOTH)

    rig.library.rename(first, "/media/Shows/Moved/one.mkv")
    await rig.tick("poll", "feed", "changes", after=60)
    await rig.work()
    assert (rig.types(first), [row["method"] for row in rig.rows("scans")][-2:]) == (BOTH, ["recognised", "partial"])


async def test_a_listing_from_before_a_replacement_does_not_erase_the_new_markers(rigged):
    rig = await rigged().start()
    (episode,) = rig.add_series(1)
    await rig.found(episode, credits(1700, 1800))
    early = await rig.pipeline.link.server.item(episode.id)
    rig.library.replace_file(episode, runtime=1800, size=5)
    await rig.found(episode, credits(1650, 1800))
    await rig.pipeline.intake.sync(early)
    assert rig.markers(episode) == [("credits", 1650, 1800)]


async def test_a_scan_of_a_file_that_has_since_been_replaced_is_not_stored(rigged):
    rig = await rigged().start()
    (episode,) = rig.add_series(1)
    await rig.found(episode, credits(1700, 1800))
    early, file = await rig.admin.find("den", episode.id)
    result = rig.store.files.get(file.key).scan.result
    rig.library.replace_file(episode, runtime=1800, size=5)
    await rig.tick("feed", "changes", after=60)
    assert (rig.store_result(early, file, result), rig.store.files.get(file.key).scan) == (None, None)


async def test_an_older_detectors_markers_stay_until_demand_brings_a_new_scan(rigged, monkeypatch):
    rig = await rigged().start()
    (episode,) = rig.add_series(1)
    await rig.found(episode, credits(1700, 1800))
    monkeypatch.setattr(needs, "DETECTOR_VERSION", needs.DETECTOR_VERSION + 1)
    await rig.start()
    await rig.tick("reconcile", "refresh", "changes", "hygiene")
    assert (rig.markers(episode), rig.waiting()) == ([("credits", 1700, 1800)], [])
    await rig.watch(episode)
    assert rig.waiting() == [(episode.id, Reason.PLAYING)]


async def test_a_type_that_another_provider_marked_is_searched_for_only_once_that_marker_goes(rigged):
    rig = await rigged().start(ScriptedScanner, demand={"lookahead": 0, "check_others": False})
    episode, _ = rig.add_series(2)
    rig.library.add_marker(episode, "intro", 10, 50)
    await rig.watch(episode)
    await rig.work()
    scanner = rig.daemon.pool.scanners[0]
    assert (["intro" in scan.wanted for scan in scanner.scans], scanner.learning) == ([False], [])

    rig.library.wipe_markers(episode)
    await rig.tick("refresh", "poll", "changes", "poll", after=10)
    await rig.work()
    assert rig.markers(episode) == [("intro", 60, 100), ("credits", 1700, 1800)]


@pytest.mark.parametrize("why", ["an admin asks", "EDL files need it"])
async def test_what_another_provider_marked_is_still_searched_for_when(rigged, why, tmp_path):
    paths = [{"server_path": "/elsewhere", "local_path": tmp_path}]
    rig = await rigged().start(
        ScriptedScanner, publish={"edl": why != "an admin asks"}, paths=paths, demand={"check_others": False}
    )
    film = rig.library.add_film("Tide", runtime=1800)
    rig.library.add_marker(film, "credits", 1600, 1800)
    await rig.watch(film)
    if why == "an admin asks":
        rig.admin.scan_now(*await rig.admin.find("den", film.id))
    await rig.work()
    assert [scan.wanted for scan in rig.daemon.pool.scanners[0].scans] == [{"credits"}]


async def test_a_film_that_another_provider_marked_is_not_read_with_checks_off(rigged):
    rig = await rigged().start(ScriptedScanner, demand={"check_others": False})
    film = rig.library.add_film("Tide", runtime=1800)
    rig.library.add_marker(film, "credits", 1600, 1800)
    await rig.watch(film)
    assert (await rig.work(), rig.daemon.pool.scanners[0].scans, rig.rows("scans")[0]["bytes_read"]) == (1, [], 0)


class Refusing(ScriptedScanner):
    async def scan(self, request, meter, patience):
        self.scans.append(request)
        return Detection(await self.identify(request.location, meter), unreadable="It is no video.")


async def test_an_unreadable_film_from_the_first_format_is_tried_once_more_and_then_waits(rigged):
    rig = await rigged().start(Refusing)
    film, scanner = rig.library.add_film("Tide", runtime=1800), rig.daemon.pool.scanners[0]
    item, file = await rig.admin.find("den", film.id)
    content_hash = await scanner.identify(rig.pipeline.access.location(file), None)
    types = TYPES.validate_python(type_results("unreadable", [], {"credits": "It is no video."}, detector_version=1))
    rig.store_result(item, file, ScanResult(content_hash, types=types, unreadable="It is no video."))
    await rig.watch(film)
    assert await rig.work() == 1


async def test_an_edit_to_a_file_that_never_gave_its_hash_outlasts_further_crashes(rigged):
    rig = await rigged().start(Crashing)
    rig.daemon.console_process = ScriptedScanner()
    film = rig.library.add_film("Tide", runtime=1800)
    item, file = await rig.admin.find("den", film.id)

    async def crash_twice():
        for _ in range(2):
            rig.admin.scan_now(item, file)
            await rig.work()

    await crash_twice()
    await rig.editor.edit(item, file, SegmentType.CREDITS, [(1700, 1800)])
    await crash_twice()
    assert (rig.state(film).facts.to_review, rig.types(film)) == ({}, ["credits"])


async def test_a_file_that_is_replaced_during_every_scan_waits_between_them(rigged):
    class Overtaken(ScriptedScanner):
        async def scan(self, request, meter, patience):
            rig.library.replace_file(film, runtime=1800, size=request.location.size + 1)
            await rig.admin.find("den", film.id)
            return await super().scan(request, meter, patience)

    rig = await rigged().start(Overtaken)
    film = rig.library.add_film("Tide", runtime=1800, size=5)
    await rig.found(film)
    rig.admin.scan_now(*await rig.admin.find("den", film.id))
    assert await rig.work() == 1


async def test_a_renamed_file_gets_its_edit_back_although_another_provider_has_marked_it(rigged):
    rig = await rigged().start(ScriptedScanner)
    rig.daemon.console_process = ScriptedScanner()
    film = rig.library.add_film("Tide", runtime=1800)
    rig.library.add_marker(film, "credits", 1600, 1800)
    viewer = await rig.watch(film)
    await rig.work()
    await rig.editor.edit(*await rig.admin.find("den", film.id), SegmentType.CREDITS, [(1700, 1800)])
    viewer.stop()
    rig.library.rename(film, "/media/Films/Moved/tide.mkv")
    rig.library.add_marker(film, "credits", 1600, 1800)
    await rig.watch(film, "bob")
    await rig.work()
    assert rig.store.decisions.of(rig.store.files.get(rig.key(film)).content_hash).edits


async def test_an_older_detectors_markers_follow_a_rename_without_a_new_scan(rigged, monkeypatch):
    rig = rigged()
    film = rig.library.add_film("Tide", runtime=1800)
    rig.clock.advance(7 * DAY)
    await rig.start(ScriptedScanner)
    viewer = await rig.watch(film)
    await rig.work()
    viewer.stop()
    monkeypatch.setattr(needs, "DETECTOR_VERSION", needs.DETECTOR_VERSION + 1)
    await rig.start(ScriptedScanner)
    rig.library.rename(film, "/media/Films/Moved/tide.mkv")
    await rig.tick("feed", "changes", after=60)
    await rig.work()
    assert (rig.types(film), rig.daemon.pool.scanners[0].scans) == (["credits"], [])


async def test_a_listing_from_before_a_new_cut_does_not_bring_held_back_markers_back(rigged):
    rig = await rigged().start()
    (episode,) = rig.add_series(1)
    await rig.found(episode, credits(1700, 1800))
    early = await rig.pipeline.link.server.item(episode.id)
    rig.library.add_version(episode, runtime=2000)
    await rig.pipeline.intake.publish(rig.store.files.get(rig.key(episode)))
    await rig.pipeline.intake.sync(early)
    assert rig.markers(episode) == []


async def test_markers_written_while_the_file_was_seen_to_change_are_taken_down(rigged, monkeypatch):
    rig = await rigged().start()
    (episode,) = rig.add_series(1)
    markers = rig.pipeline.link.server.markers

    async def change_meanwhile(file):
        monkeypatch.undo()
        rig.daemon.catalog.content_changed(file.key)
        return await markers(file)

    monkeypatch.setattr(rig.pipeline.link.server, "markers", change_meanwhile)
    await rig.found(episode, credits(1700, 1800))
    await rig.tick("changes")
    assert rig.markers(episode) == []
