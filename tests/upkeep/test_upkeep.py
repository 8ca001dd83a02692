"""Markers stay true as the library changes."""

import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidecar.model import Reason, SegmentType
from sidecar.runtime.clock import DAY
from sidecar.upkeep import feed
from sidecar.upkeep.coverage import Coverage
from sidecar.upkeep.pending import PendingChanges
from sidecar.upkeep.webhooks import read_webhook
from tests.rig import BOTH_SERVERS, ScriptedScanner, credits
from tests.standin import Dialect, Fault, PluginKind

IDENTIFYING_BYTES = 200_000  # two small blocks


@pytest.fixture(params=BOTH_SERVERS)
def rig(request, rigged):
    return rigged(request.param)


@pytest.fixture
async def stocked(rig):
    rig.episode, rig.other = rig.add_series(2)
    await rig.start()
    await rig.found(rig.episode, credits(1700, 1800))
    await rig.tick("reconcile")
    return rig


sequences = st.lists(st.booleans(), min_size=1, max_size=8)


@given(sequences, sequences)
def test_repeating_a_mark_or_failing_to_handle_it_changes_nothing(before, after):
    marks = PendingChanges(Coverage("den", lambda: None), lambda: None)
    for mark in before:
        marks.add("1", mark)
        marks.add("1", mark)
    taken = marks.take(1)
    for mark in after:
        marks.add("1", mark)
    marks.put_back(taken)
    assert marks.take(9) == {"1": any(before + after)}


def test_an_overflow_of_marks_raises_doubt():
    reconciles = []
    coverage = Coverage("den", lambda: reconciles.append(1))
    marks = PendingChanges(coverage, lambda: None, limit=2)
    for item_id in "1213":
        marks.add(item_id)
    assert (len(marks), bool(coverage.doubt), reconciles) == (2, True, [1])


async def test_a_replaced_file_is_withdrawn_and_scanned_again_though_nobody_follows_it(rig, videos):
    (episode,) = rig.add_series(videos[:1])
    rig.clock.advance(7 * DAY)
    await rig.start()
    viewer = await rig.watch(episode)
    await rig.work()
    viewer.stop()
    rig.library.replace_file(episode, videos[2].path)
    await rig.tick("poll", "feed", "changes", after=60)
    assert (rig.markers(episode), rig.waiting()) == ([], [(episode.id, Reason.MOVED)])
    await rig.work()
    assert rig.markers(episode)[-1][1] == pytest.approx(videos[2].span("credits_roll").start, abs=1)


@pytest.mark.parametrize("change", ["rename", "rebuild"])
async def test_a_moved_file_gets_its_markers_and_edits_back_without_a_full_scan(rig, videos, change):
    (episode,) = rig.add_series(videos[:1])
    rig.clock.advance(7 * DAY)
    await rig.start()
    viewer = await rig.watch(episode)
    await rig.work()
    await rig.editor.edit(*await rig.admin.find("den", episode.id), SegmentType.INTRO, [(1, 9)])
    markers, read = rig.markers(episode), rig.server.reads.bytes
    viewer.stop()

    rig.library.rename(episode, "/media/Shows/Moved/one.mkv") if change == "rename" else rig.library.rebuild()
    await rig.tick("poll", "feed", "changes", after=60)
    assert [item_id for item_id, _ in rig.waiting()] == [episode.id]
    await rig.work()

    assert (len(markers), rig.markers(episode)) == (2, markers)
    assert rig.server.reads.bytes - read < IDENTIFYING_BYTES


async def test_the_same_size_with_other_content_is_scanned_in_full(rig, videos, tmp_path):
    twin = bytearray(videos[0].path.read_bytes())
    twin[-1] ^= 1
    (tmp_path / "twin.mkv").write_bytes(twin)
    await rig.start()
    for name, path in (("One", videos[0].path), ("Twin", tmp_path / "twin.mkv")):
        await rig.watch(rig.library.add_film(name, path), name)
        await rig.work()
    assert [row["method"] for row in rig.rows("scans")] == ["full", "full"]


async def test_start_up_doubts_until_the_reconcile_has_caught_what_changed(stocked):
    await stocked.stop()
    stocked.library.replace_file(stocked.episode, size=5)
    stocked.clock.advance(DAY)
    await stocked.start()
    assert stocked.pipeline.coverage.doubt
    await stocked.tick("reconcile")
    stocked.library.restore_markers(stocked.episode)
    assert (stocked.pipeline.coverage.doubt, stocked.markers(stocked.episode)) == ("", [])


async def test_a_doubt_in_the_middle_of_a_reconcile_outlasts_it(stocked):
    coverage = stocked.pipeline.coverage
    coverage.raise_doubt("first")
    reconcile = asyncio.create_task(stocked.tick("reconcile"))
    await asyncio.sleep(0)
    coverage.raise_doubt("second")
    assert (await reconcile)["compared"] == 1
    assert coverage.doubt == "second"
    await stocked.tick("reconcile")
    assert coverage.doubt == ""


async def test_doubt_stays_while_a_withdrawal_is_owed(stocked):
    stocked.library.replace_file(stocked.episode, size=5)
    stocked.pipeline.coverage.raise_doubt("test")
    stocked.faults.add(Fault.SERVER_ERROR, on="writes")
    await stocked.tick("reconcile")
    assert stocked.pipeline.coverage.doubt
    stocked.faults.clear()
    await stocked.tick("reconcile")
    assert not stocked.pipeline.coverage.doubt


async def test_an_empty_reply_does_not_pass_for_a_withdrawal(rigged):
    rig = await rigged(Dialect.EMBY_4_8, [PluginKind.CHAPTER_API]).start()
    (episode,) = rig.add_series(1)
    await rig.found(episode, credits(1700, 1800))
    rig.library.replace_file(episode, size=5)
    rig.faults.add(Fault.EMPTY_LISTS, path="/Items", after=2, times=1)
    await rig.tick("reconcile")
    assert rig.pipeline.coverage.doubt
    await rig.tick("changes", after=30)
    assert rig.markers(episode) == []


async def test_whoever_notices_a_replaced_file_has_it_withdrawn(stocked):
    stocked.library.replace_file(stocked.episode, size=stocked.episode.size)
    stocked.episode.runtime = 1900
    await stocked.admin.find("den", stocked.episode.id)
    await stocked.tick("changes")
    assert stocked.markers(stocked.episode) == []


async def test_a_version_that_outlives_its_primary_has_not_left(stocked):
    version = stocked.library.add_version(stocked.episode)
    await stocked.found(version, credits(1400, 1500), listed_as=stocked.episode)
    stocked.episode.alternates, version.primary = [], None
    stocked.library.remove(stocked.episode)
    version.parent.children.append(version)
    await stocked.tick("reconcile")
    await stocked.tick("hygiene", after=100 * DAY)
    assert ([row["item_id"] for row in stocked.rows("files")], len(stocked.markers(version))) == ([version.id], 1)


async def test_wiped_markers_come_back_whichever_version_emby_names(rigged, tmp_path):
    rig = await rigged(Dialect.EMBY_4_9).start()
    (episode,) = rig.add_series(1)
    (path := tmp_path / "version.mkv").write_bytes(bytes(1000))  # a saved item has its bytes verified
    version = rig.library.add_version(episode, path, runtime=1500)
    await rig.editor.edit(*await rig.admin.find("den", version.id), SegmentType.CREDITS, [(1400, 1500)])
    assert rig.markers(version) == [("credits", 1400, None)]
    rig.library.wipe_markers(version)
    await rig.watch(version)
    await rig.tick("changes")
    assert rig.markers(version) == [("credits", 1400, None)]


async def test_more_changes_than_the_feed_reads_raise_doubt(stocked, monkeypatch):
    monkeypatch.setattr(feed, "PAGE", 1)
    monkeypatch.setattr(feed, "MOST_CHANGES", 2)
    assert await stocked.tick("feed") == {"marked": 2}
    assert "changed at once" in stocked.pipeline.coverage.doubt


async def test_a_long_outage_is_a_gap_in_the_feed(stocked):
    for outage, doubted in ((20, False), (3600, True)):
        stocked.faults.add(Fault.UNAVAILABLE)
        await stocked.tick("poll")
        stocked.faults.clear()
        await stocked.tick("poll", after=outage)
        assert bool(stocked.pipeline.coverage.doubt) is doubted


async def test_a_record_is_retired_after_30_days_and_deleted_after_90(stocked):
    stocked.store.themes.add(stocked.store.files.get(stocked.key(stocked.episode)).series, ScriptedScanner.THEME)
    stocked.library.remove(stocked.episode)
    await stocked.tick("reconcile")
    done = [await stocked.tick("hygiene", after=days * DAY) for days in (29.9, 0.1, 0, 59.9, 0.1, 0)]
    assert [(tick["retired"], tick["deleted"]) for tick in done] == [(0, 0), (1, 0), (0, 0), (0, 0), (0, 1), (0, 0)]
    assert [(row["actor"], row["action"]) for row in stocked.rows("audit")] == [
        ("sidecar", "retired"),
        ("sidecar", "deleted"),
    ]
    assert [stocked.rows(table) for table in ("files", "scans", "themes", "seen")] == [[]] * 4


async def test_a_record_past_both_limits_goes_in_one_tick_unless_its_withdrawal_fails(stocked):
    stocked.library.remove(stocked.episode)
    await stocked.tick("reconcile")

    def fail_the_read_back(call):
        if "mediasegments" in call.path.lower() or call.text("fields") == "Chapters":
            stocked.faults.add(Fault.SERVER_ERROR, times=1)

    stocked.server.before_request = fail_the_read_back
    assert await stocked.tick("hygiene", after=100 * DAY) == {"retired": 0, "deleted": 0, "kept": 1}
    stocked.server.before_request = None
    assert await stocked.tick("hygiene") == {"retired": 0, "deleted": 1, "kept": 0}


@pytest.mark.parametrize("trouble", ["outage", "empty replies", "unmounted", "pinned", "clock jump"])
async def test_what_deletes_nothing(stocked, trouble):
    stocked.library.add_film("In another library")
    if trouble in ("outage", "empty replies"):
        stocked.faults.add(Fault.SERVER_ERROR if trouble == "outage" else Fault.EMPTY_LISTS)
    else:
        if trouble == "pinned":
            await stocked.editor.pin(*await stocked.admin.find("den", stocked.episode.id), SegmentType.CREDITS)
        if trouble == "unmounted":
            stocked.library.remove(stocked.other)
        stocked.library.remove(stocked.episode)
    await stocked.tick("reconcile")
    stocked.clock.date += 100 * DAY
    stocked.clock.elapsed += 0 if trouble == "clock jump" else 100 * DAY
    await stocked.tick("hygiene", "reconcile", "hygiene")
    assert ([row["retired"] for row in stocked.rows("files")], len(stocked.rows("scans"))) == ([0], 1)


async def test_edits_win_survive_rescans_and_are_held_when_the_file_changes(stocked):
    rig, episode = stocked, stocked.episode
    item, file = await rig.admin.find("den", episode.id)
    await rig.editor.edit(item, file, SegmentType.CREDITS, [(1750, 1800)])
    await rig.found(episode, credits(1690, 1800))
    assert rig.markers(episode)[0][1] == 1750
    await rig.editor.delete(item, file, SegmentType.CREDITS)
    assert rig.markers(episode) == []
    await rig.editor.revert(item, file, SegmentType.CREDITS)
    await rig.editor.pin(item, file, SegmentType.CREDITS)
    await rig.found(episode, credits(1600, 1800))
    assert rig.markers(episode)[0][1] == 1690

    rig.library.replace_file(episode, runtime=1800, size=5)
    await rig.tick("feed", "changes", after=60)
    assert rig.markers(episode) == []
    await rig.found(episode, credits(1650, 1800))
    assert (rig.markers(episode)[0][1], rig.rows("decisions")[-1]["choice"]) == (1650, "pin")
    assert rig.state(episode).facts.to_review
    await rig.editor.revert(item, file, SegmentType.CREDITS)
    assert not rig.state(episode).facts.to_review


async def test_a_full_run_leaves_the_decisions_as_they_were(rig, videos):
    episodes = rig.add_series(videos)
    await rig.start()
    for episode in episodes[:3]:
        await rig.editor.edit(*await rig.admin.find("den", episode.id), SegmentType.INTRO, [(1, 3)])

    before = rig.rows("decisions")
    await rig.watch(episodes[0])
    await rig.work()
    rig.library.replace_file(episodes[0], videos[3].path)
    rig.library.rename(episodes[1], "/media/Shows/Moved/two.mkv")
    rig.library.remove(episodes[2])
    for days in (0, 31, 91):
        await rig.tick(*rig.pipeline.jobs, after=days * DAY)
        await rig.work()
    await rig.start()
    assert (len(before), rig.rows("decisions")) == (3, before)


async def test_an_upgrade_hint_has_the_series_rechecked_now(stocked):
    stocked.library.replace_file(stocked.episode, size=5)
    stocked.pipeline.take_webhook(read_webhook("sonarr", {"eventType": "Test", "series": {"title": "harbour"}}))
    assert len(stocked.pipeline.changes) == 0
    stocked.pipeline.take_webhook(read_webhook("sonarr", {"eventType": "Download", "series": {"title": "harbour"}}))
    await stocked.tick("changes")
    assert stocked.store.files.get(stocked.key(stocked.episode)).scan is None


async def test_a_failing_job_is_logged_once_and_recovers(stocked, events):
    stocked.faults.add(Fault.SERVER_ERROR)
    assert [await stocked.tick("feed") for _ in range(2)] == [{"failed": 1}] * 2
    stocked.faults.clear()
    assert ("marked" in await stocked.tick("feed"), len(events("job_failed"))) == (True, 1)


async def test_reviewing_a_replaced_file_leaves_the_edit_to_a_copy_of_the_old_one(rigged):
    rig = await rigged().start()
    replaced, copy = rig.add_series(2)
    for episode in (replaced, copy):
        await rig.found(episode, credits(1700, 1800))
    old = rig.store.files.get(rig.key(replaced))
    rig.store.files.update(rig.key(copy), content_hash=old.content_hash, scan_id=old.scan.id)
    await rig.editor.edit(*await rig.admin.find("den", replaced.id), SegmentType.INTRO, [(1, 9)])

    rig.library.replace_file(replaced, runtime=1800, size=5)
    await rig.found(replaced, credits(1700, 1800))
    await rig.editor.edit(*await rig.admin.find("den", replaced.id), SegmentType.INTRO, [(2, 19)])
    await rig.tick("reconcile")
    assert (rig.markers(replaced)[0], rig.markers(copy)[0]) == (("intro", 2, 19), ("intro", 1, 9))
    assert not rig.state(replaced).facts.to_review


async def test_an_id_that_the_server_fails_on_holds_up_no_other(rig, events):
    episodes = rig.add_series(5)
    await rig.start()
    for episode in episodes:
        await rig.found(episode, credits(1700, 1800))
    poisoned, replaced, replaced_later = episodes[:3]

    def fail_on_that_id(call):
        if poisoned.id in call.words("ids"):
            rig.faults.add(Fault.SERVER_ERROR, times=1)

    rig.server.before_request = fail_on_that_id
    for episode in (poisoned, replaced):
        rig.library.replace_file(episode, size=5)
    await rig.tick("feed", "changes", after=60)
    rig.library.replace_file(replaced_later, size=6)
    assert await rig.tick("reconcile") == {"compared": 4, "left": 0}
    assert [bool(rig.seen(episode).markers) for episode in episodes] == [True, False, False, True, True]
    assert [rig.pipeline.coverage.doubts(episode.id) for episode in episodes[:2]] == [True, False]

    rig.server.before_request = None
    await rig.tick("changes", after=30)
    assert (rig.seen(poisoned).markers, events("job_failed")) == ((), [])


@pytest.mark.parametrize("missed", ["overflow", "while stopped"])
async def test_the_reconcile_restores_markers_that_a_missed_refresh_wiped(stocked, missed, tmp_path):
    (path := tmp_path / "episode.mkv").write_bytes(bytes(1000))  # on Emby, a saved item has its bytes verified
    stocked.library.replace_file(stocked.episode, path, runtime=1800)
    await stocked.editor.edit(*await stocked.admin.find("den", stocked.episode.id), SegmentType.CREDITS, [(1700, 1800)])
    stocked.library.wipe_markers(stocked.episode)
    if missed == "overflow":
        for n in range(feed.MOST_CHANGES + 1):
            stocked.pipeline.changes.add(str(n), saved=True)
    else:
        stocked.library.touch(stocked.episode)
        await stocked.start()
    await stocked.tick("reconcile")
    assert (len(stocked.markers(stocked.episode)), stocked.pipeline.coverage.doubt) == (1, "")


async def test_routine_checks_list_the_files_of_changed_items_alone(rigged):
    rig = await rigged(Dialect.JELLYFIN_10_11).start()
    episodes = rig.add_series(5)
    for episode in episodes:
        await rig.found(episode, credits(1700, 1800))
    before = rig.library.sources_listed
    episodes[0].segments.clear()  # without saving the item
    rig.pipeline.changes.add(episodes[0].id)
    await rig.tick("reconcile", "changes", "hygiene")
    assert (rig.library.sources_listed - before, len(rig.markers(episodes[0]))) == (0, 1)
    rig.library.replace_file(episodes[1], size=5)
    await rig.tick("reconcile")
    assert (rig.library.sources_listed - before, rig.seen(episodes[1]).markers) == (1, ())


@pytest.mark.parametrize("jobs", [("feed", "changes"), ("reconcile",)])
async def test_a_whole_season_that_the_server_fails_on_holds_up_no_other_item(rig, events, jobs):
    episodes = rig.add_series(16)
    await rig.start()
    for episode in episodes:
        await rig.found(episode, credits(1700, 1800))
    replaced = episodes.pop(0)
    poisoned = {episode.id for episode in episodes}

    def fail_on_those_ids(call):
        if poisoned.intersection(call.words("ids")):
            rig.faults.add(Fault.SERVER_ERROR, times=1)

    rig.server.before_request = fail_on_those_ids
    rig.library.replace_file(replaced, size=5)
    await rig.tick(*jobs, after=60)
    assert (rig.seen(replaced).markers, events("job_failed")) == ((), [])


async def test_merged_cuts_whose_series_cannot_be_listed_hold_up_no_other_item(rigged):
    rig = await rigged(Dialect.JELLYFIN_10_11).start()
    (merged_episode,), film = rig.add_series(1), rig.library.add_film("Tide", runtime=1800)
    for item in (merged_episode, film):
        await rig.found(item, credits(1700, 1800))
    rig.library.add_version(merged_episode, runtime=1500)
    rig.library.replace_file(film, size=5)
    rig.faults.add(Fault.SERVER_ERROR, path="/Episodes")
    for item in (merged_episode, film):
        rig.pipeline.changes.add(item.id, saved=True)
    await rig.tick("changes")
    assert rig.seen(film).markers == ()


async def test_a_feed_that_keeps_failing_is_a_gap_and_then_moves_on(stocked):
    stocked.faults.add(Fault.SERVER_ERROR, path="/Items")
    doubts = []
    for seconds in (60, feed.SLOWED_SECONDS):
        await stocked.tick("feed", after=seconds)
        doubts.append(bool(stocked.pipeline.coverage.doubt))
    stocked.faults.clear()
    assert (doubts, await stocked.tick("feed", after=60)) == ([False, True], {"marked": 0})
