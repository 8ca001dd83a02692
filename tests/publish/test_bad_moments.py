"""Files that change, and writes that are refused, at the worst moment for the loop that publishes."""

import pytest

from sidecar.media.identity import identify
from sidecar.media.meter import Meter
from sidecar.model import ScanResult, SegmentType, Status, TypeResult
from sidecar.publish import publisher
from tests.publish.test_other_providers import CHAPTERS, ENDING, OURS, THEIRS, marked_by
from tests.publish.test_outcomes import published, running
from tests.publish.test_publishing import recheck
from tests.rig import ThreadScanner, credits, intro, result_with
from tests.standin import Dialect, PluginKind

INTRO, CREDITS = SegmentType.INTRO, SegmentType.CREDITS
V11, V12, BRIDGE = Dialect.JELLYFIN_10_11, Dialect.JELLYFIN_12, PluginKind.BRIDGE


async def scanned_anew(rig, result):
    """The file is replaced, and a scan of it ends before the loop has had a turn."""
    rig.library.replace_file(rig.episode, size=5, runtime=1800)
    item = await rig.pipeline.link.server.item(rig.episode.id)
    rig.store_result(item, item.files[0], result)


@pytest.mark.parametrize(
    "result",
    [ScanResult("new", unreadable="It is damaged."), ScanResult("new", 1800, (TypeResult(CREDITS, Status.ABSENT),))],
)
async def test_the_old_files_marker_goes_although_the_new_files_scan_says_nothing_of_its_type(rigged, result):
    rig = await published(rigged, V12, PluginKind.INTRO_SKIPPER_D)
    await scanned_anew(rig, result)
    await recheck(rig)
    assert rig.markers(rig.episode) == []


async def test_a_marker_that_is_removed_as_a_scan_ends_is_kept_with_the_new_content(rigged, monkeypatch):
    rig = await marked_by(rigged, V12, PluginKind.INTRO_SKIPPER_D)
    await rig.found(rig.episode, intro(60, 90))
    await rig.editor.replace(*rig.version, INTRO)
    read_markers = publisher.read_markers

    async def overtaken(*arguments):
        monkeypatch.undo()
        await scanned_anew(rig, result_with(intro(60, 90), content_hash="new", duration=1800))
        rig.library.add_marker(rig.episode, "intro", 300, 330)
        return await read_markers(*arguments)

    monkeypatch.setattr(publisher, "read_markers", overtaken)
    await recheck(rig)
    assert rig.markers(rig.episode) == [OURS]
    await rig.editor.undo_replace(*await rig.admin.find("den", rig.episode.id), INTRO)
    assert rig.markers(rig.episode) == [("intro", 300, 330)]


async def test_the_sample_does_not_take_a_new_files_marker_for_a_correction_of_the_old_files_copy(rigged):
    rig = await marked_by(rigged, V12, BRIDGE, PluginKind.INTRO_SKIPPER_D)
    await rig.found(rig.episode, credits(1700, 1800))
    await rig.editor.keep_theirs(*rig.version, INTRO)
    content_hash = rig.store.files.get(rig.key(rig.episode)).content_hash
    rig.library.replace_file(rig.episode, size=5, runtime=1800)
    rig.provider.analyse(rig.episode, "intro", 300, 330)
    await rig.pipeline.publisher.sample()
    await rig.tick("changes")
    assert rig.store.decisions.of(content_hash).copies == {INTRO: ((10, 200),)}


async def test_a_sample_does_not_start_the_recheck_of_its_group_anew(rigged):
    rig = await published(rigged, V12, BRIDGE, episodes=4)
    for episode in rig.episodes:
        rig.library.wipe_markers(episode)
    await rig.pipeline.publisher.sample()
    done = min(rig.episodes, key=lambda episode: episode.source_id)
    await rig.pipeline.publisher.publish(rig.key(done))
    await rig.pipeline.publisher.sample()
    assert [one for one in rig.episodes if not rig.state(one).due] == [done]


async def film_on_emby(rigged, path, *segments, theirs=None):
    rig = await rigged(Dialect.EMBY_4_9, [PluginKind.CHAPTER_API]).start()
    rig.daemon.console_process = ThreadScanner()
    path.write_bytes(b"a" * 1000)
    rig.episode = rig.library.add_film("Tide", path, runtime=1800)
    if theirs:
        rig.library.add_marker(rig.episode, *theirs)
    item, file = await rig.admin.find("den", rig.episode.id)
    content_hash, _ = identify(rig.pipeline.access.location(file), Meter())
    rig.store_result(item, file, result_with(*segments, content_hash=content_hash, duration=1800))
    await recheck(rig)
    return rig


@pytest.mark.parametrize("later", [False, True])
async def test_on_emby_a_marker_that_had_yielded_is_not_given_to_other_bytes(rigged, tmp_path, later):
    rig = await film_on_emby(rigged, path := tmp_path / "a.mkv", intro(60, 90), theirs=THEIRS)
    path.write_bytes(b"b" * 1000)
    rig.library.replace_file(rig.episode, path, runtime=1800)
    if later:
        await rig.tick("feed", "changes", after=60)
        assert not rig.state(rig.episode).due
    rig.library.wipe_markers(rig.episode)
    await recheck(rig)
    assert rig.markers(rig.episode) == []


async def test_on_emby_a_deleted_marker_goes_although_the_file_cannot_be_compared(rigged, tmp_path):
    rig = await film_on_emby(rigged, path := tmp_path / "a.mkv", intro(60, 90), credits(1700, 1800))
    path.unlink()
    rig.library.touch(rig.episode)
    await rig.tick("feed", "changes", after=60)
    await rig.editor.delete(*await rig.admin.find("den", rig.episode.id), INTRO)
    assert (rig.types(rig.episode), "cannot be compared" in rig.why_lacking(rig.episode)) == (["credits"], True)


@pytest.mark.parametrize("allowed", [False, True])
async def test_a_write_that_may_wipe_a_commercial_is_made_only_if_allowed(rigged, allowed):
    rig = await marked_by(rigged, V11, PluginKind.INTRO_SKIPPER_B, publish={"allow_overwrite": allowed})
    rig.library.add_marker(rig.episode, "recap", 600, 700)
    rig.episode.segments[-1].type = "Commercial"
    await rig.found(rig.episode, intro(60, 90), credits(1700, 1800))
    await rig.editor.replace(*rig.version, INTRO)
    rows = [(row.type, row.start // 10**7) for row in rig.episode.segments]
    assert sorted(rows) == ([("Intro", 60), ("Outro", 1700)] if allowed else [("Commercial", 600), ("Intro", 10)])
    assert ("allow_overwrite" in rig.why_lacking(rig.episode)) is not allowed


async def test_a_refused_write_does_not_bring_back_a_marker_that_has_gone_since(rigged):
    rig = await marked_by(rigged, V11, PluginKind.INTRO_SKIPPER_B, CHAPTERS)
    await rig.found(rig.episode, intro(60, 90), credits(1700, 1800))
    rig.provider.file_replaced(rig.episode)
    rig.library.wipe_markers(rig.episode)
    await recheck(rig)
    assert rig.markers(rig.episode) == [OURS, ENDING]


async def test_a_doubt_that_lasts_has_all_markers_read_back_only_once(rigged, monkeypatch):
    rig = await running(rigged, V12, BRIDGE)
    await rig.found(rig.episode, intro(60, 90))
    monkeypatch.setattr(rig.daemon.catalog.browse, "withdrawal_due", lambda server: True)
    rig.pipeline.coverage.overflowed("Much has changed.")
    await rig.tick("reconcile")
    before = rig.database_changes
    await rig.tick("reconcile", after=300)
    assert rig.database_changes == before


async def test_the_loop_rests_however_many_files_keep_failing(rigged, monkeypatch):
    rig, failing = await running(rigged, V12, BRIDGE), [(f"{n:032x}",) * 2 for n in range(11_000)]
    browse = rig.daemon.catalog.browse
    monkeypatch.setattr(browse, "due", lambda server, after, limit: [one for one in failing if one[0] > after][:limit])
    monkeypatch.setattr(browse, "is_due", lambda server, item_id: True)
    handled = [(await rig.tick("changes"))["handled"] for _ in range(7)]
    assert (sum(handled), handled[-1]) == (len(failing), 0)
