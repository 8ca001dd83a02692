"""Our markers stay ours after a lost data folder or a new name for the server."""

import json
import shutil
from dataclasses import replace

import pytest

from sidecar.app import open_daemon
from sidecar.media.identity import identify
from sidecar.media.meter import Meter
from sidecar.model import SegmentType, Status
from tests.publish.test_publishing import ROUTES
from tests.rig import BOTH_SERVERS, ThreadScanner, credits, intro, result_with
from tests.standin import Dialect, PluginKind
from tests.store.transfers import as_format_1, command, exported, import_text

INTRO = SegmentType.INTRO
CAN_DELETE = [route for route in ROUTES if route[1] is not PluginKind.INTRO_SKIPPER_A]
FOREIGN = ("intro", 3, 33)


async def start(rig, name="den", **settings):
    """With files identified in a thread, which spares each test a child process."""
    server = {"name": name, "url": rig.server.url, "api_key": rig.server.api_key}
    if name == "den":
        await rig.start(**settings)
    else:
        await rig.stop()
        renamed = rig.settings.model_validate({"data_dir": rig.settings.data_dir, "servers": [server]})
        rig.daemon = await rig._open.enter_async_context(open_daemon(renamed, rig.clock, ThreadScanner))
        rig.pipeline, rig.store = rig.daemon.pipelines[name], rig.daemon.store
        rig.admin, rig.editor = type(rig.admin)(rig.daemon), type(rig.editor)(rig.daemon)
        await rig.tick("poll")
    rig.daemon.console_process = ThreadScanner()
    return rig


async def stocked(rigged, tmp_path, dialect=Dialect.JELLYFIN_12, plugins=(PluginKind.BRIDGE,), **settings):
    """Three published episodes: one with an edit, one as detected, and one whose intro is another provider's."""
    rig = await start(rigged(dialect, plugins), **settings)
    series, rig.episodes = rig.library.add_series("Harbour"), []
    for number in (1, 2, 3):
        (path := tmp_path / f"{number}.mkv").write_bytes(bytes(1000 + number))
        rig.episodes.append(episode := rig.library.add_episode(series, 1, number, path, runtime=1800))
        if number == 3:
            rig.library.add_marker(episode, *FOREIGN)
        item, file = await rig.admin.find("den", episode.id)
        content_hash, _ = identify(rig.pipeline.access.location(file), Meter())
        found = result_with(intro(20, 50), credits(1700, 1799.9), content_hash=content_hash, duration=1799.9)
        rig.store_result(item, file, found)
        await rig.pipeline.intake.publish(rig.store.files.get(file.key))
    await rig.editor.edit(*await rig.admin.find("den", rig.episodes[0].id), INTRO, [(10, 40)])
    return rig


async def lose_the_data_folder(rig):
    await rig.stop()
    shutil.rmtree(rig.settings.data_dir)


async def edit_and_unpublish(rig, name="den"):
    first = rig.episodes[0]
    _, their_credits = rig.markers(first)
    version = await rig.admin.find(name, first.id)
    assert [marker.stamped for marker in (await rig.editor.look(*version)).served] == [True, True]
    assert (await rig.editor.edit(*version, INTRO, [(12, 42)])).delivered
    assert rig.markers(first) == [("intro", 12, 42), their_credits]
    await rig.stop()
    result = await command(rig, "unpublish", name=name)
    assert (result.exit_code, result.output) == (0, f"{name}: took our markers off 3 files.\n")
    assert [rig.markers(episode) for episode in rig.episodes] == [[], [], [FOREIGN]]


@pytest.mark.parametrize(("dialect", "plugin"), CAN_DELETE)
async def test_after_an_import_edits_reach_players_and_unpublish_takes_ours(rigged, tmp_path, dialect, plugin):
    rig = await stocked(rigged, tmp_path, dialect, [plugin])
    await command(rig, "export", tmp_path / "markers.json")
    await lose_the_data_folder(rig)
    await command(rig, "import", tmp_path / "markers.json")
    await edit_and_unpublish(await start(rig))


async def test_so_they_do_from_format_1_with_a_delay_and_two_plugins(rigged, tmp_path):
    plugins = [PluginKind.INTRO_SKIPPER_D]
    rig = await stocked(rigged, tmp_path, plugins=plugins, publish={"start_delay_seconds": 2})
    text = json.dumps(as_format_1(exported(rig.store)))
    await lose_the_data_folder(rig)
    rig.server.install(PluginKind.BRIDGE)
    await start(rig, publish={"start_delay_seconds": 2})
    import_text(rig.store, text)
    await rig.editor.delete(*await rig.admin.find("den", rig.episodes[1].id), INTRO)
    assert rig.markers(rig.episodes[1]) == [("credits", 1702, 1800)]


async def test_an_import_that_comes_after_a_viewer_takes_no_marker_away(rigged, tmp_path):
    rig = await stocked(rigged, tmp_path)
    text, episode, marked = exported(rig.store), rig.episodes[1], rig.markers(rig.episodes[1])
    content_hash = rig.store.files.get(rig.key(episode)).content_hash
    await lose_the_data_folder(rig)
    await start(rig)
    covered = result_with(content_hash=content_hash, duration=1800, status=Status.COVERED)
    rig.store_result(*await rig.admin.find("den", episode.id), covered)
    import_text(rig.store, text)
    await rig.pipeline.intake.publish(rig.store.files.get(rig.key(episode)))
    assert (rig.markers(episode), rig.state(episode).ours) == (marked, [INTRO, SegmentType.CREDITS])


async def test_after_an_import_an_edl_file_is_ours_again(rigged, tmp_path):
    (folder := tmp_path / "mount/Harbour/Season 1").mkdir(parents=True)
    for number in (1, 2, 3):
        (folder / f"S01E0{number}.mkv").write_bytes(bytes(1000 + number))
    paths = [{"server_path": "/media/Shows", "local_path": tmp_path / "mount"}]
    rig = await stocked(rigged, tmp_path, publish={"edl": True}, paths=paths)
    text = exported(rig.store)
    await lose_the_data_folder(rig)
    await start(rig, publish={"edl": True}, paths=paths)
    import_text(rig.store, text)
    await rig.editor.delete(*await rig.admin.find("den", rig.episodes[0].id), INTRO)
    assert (folder / "S01E01.edl").read_text().startswith("1700.000")


@pytest.mark.parametrize("dialect", BOTH_SERVERS)
async def test_a_backup_beside_the_daemon_holds_the_latest_edit(rigged, tmp_path, dialect):
    rig = await stocked(rigged, tmp_path, dialect)
    assert (await command(rig, "backup", tmp_path / "backup.db")).exit_code == 0
    await lose_the_data_folder(rig)
    rig.settings.data_dir.mkdir()
    shutil.copy(tmp_path / "backup.db", rig.settings.data_dir / "sidecar.db")
    await start(rig)
    assert len(rig.rows("decisions")) == 1
    await edit_and_unpublish(rig)


@pytest.mark.parametrize("dialect", BOTH_SERVERS)
@pytest.mark.parametrize("id_is_stored", [True, False])
async def test_a_renamed_server_keeps_its_markers_and_choices(rigged, tmp_path, dialect, id_is_stored):
    rig = await stocked(rigged, tmp_path, dialect)
    item, _ = await rig.admin.find("den", rig.episodes[0].id)
    rig.store.types_off.set(item, SegmentType.RECAP, off=True)
    if not id_is_stored:  # as in format 1
        rig.store.servers.remember("den", "")
    await start(rig, "lounge")
    for table in ("files", "scans", "series", "seen"):
        assert {row["server"] for row in rig.rows(table)} == {"lounge"}
    await edit_and_unpublish(rig, "lounge")


async def test_rows_under_both_names_are_joined(rigged, tmp_path):
    """An earlier release went on under the new name, and took our markers for another provider's."""
    rig = await stocked(rigged, tmp_path)
    rig.store.servers.rename("den", "attic")
    await rig.found(rig.episodes[1], intro(20, 50))
    for name in ("den", "attic"):
        rig.store.servers.remember(name, "")
    await start(rig)
    assert (list(rig.store.servers.ids()), rig.store.database.rows("PRAGMA foreign_key_check")) == (["den"], [])
    await edit_and_unpublish(rig)


@pytest.mark.parametrize("id_is_stored", [True, False])
async def test_another_server_inherits_nothing_and_unpublish_says_what_remains(rigged, tmp_path, id_is_stored):
    rig, other = await stocked(rigged, tmp_path), rigged()
    if not id_is_stored:
        rig.store.servers.remember("den", "")
    await rig.stop()
    other.folder = rig.folder
    result = await command(other, "unpublish", name="lounge")
    assert (result.exit_code, "Markers may remain, or may not be back, on den" in result.output) == (1, True)


async def test_two_servers_can_swap_names(rigged, tmp_path):
    rig, other = await stocked(rigged, tmp_path), rigged()
    for names in (("den", "attic"), ("attic", "den")):
        pairs = zip(names, (rig.server, other.server), strict=True)
        await rig.start(servers=[{"name": name, "url": one.url, "api_key": one.api_key} for name, one in pairs])
        await rig.daemon.pipelines["attic"].jobs["poll"].tick(rig.clock.now())
    assert ({row["server"] for row in rig.rows("seen")}, set(rig.store.servers.ids())) == (
        {"attic"},
        set(names),
    )


async def test_an_import_adopts_a_trimmed_marker_of_ours_but_none_that_only_shares_an_edge(rigged, tmp_path):
    rig = await start(rigged(plugins=[PluginKind.INTRO_SKIPPER_D]))
    (episode,) = rig.add_series(1)
    theirs = [("recap", 0, 25), ("credits", 1600, 1750), ("preview", 1750, 1800)]
    for marker in theirs:
        rig.library.add_marker(episode, *marker)
    recap, preview = replace(intro(0, 12), type=SegmentType.RECAP), replace(intro(1770, 1800), type=SegmentType.PREVIEW)
    await rig.found(episode, recap, intro(20, 50), preview)
    assert ("intro", 25, 50) in rig.markers(episode)
    text = exported(rig.store)
    await lose_the_data_folder(rig)
    await start(rig)
    import_text(rig.store, text)
    await rig.stop()
    await command(rig, "unpublish")
    assert rig.markers(episode) == theirs


async def test_unpublish_succeeds_after_an_import_of_an_edit_whose_file_is_gone(rigged):
    rig = await start(rigged())
    entry = {
        "content_hash": "a" * 64,
        "title": "Tide",
        "edits": {"intro": {"action": "edit", "spans": [{"start": 1, "end": 9}]}},
    }
    import_text(rig.store, json.dumps({"format": "sidecar-markers", "version": 1, "files": [entry]}))
    await rig.stop()
    result = await command(rig, "unpublish")
    assert result.exit_code == 0
