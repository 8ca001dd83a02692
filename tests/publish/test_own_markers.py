"""A marker carries its own proof, so ours stay ours whatever becomes of our records."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sidecar.model import Marker, SegmentType
from sidecar.servers.replies import from_ticks, to_ticks
from sidecar.servers.stamps import marker_ticks, read_marker
from tests.publish.test_publishing import ROUTES
from tests.rig import ScriptedScanner, credits, intro
from tests.standin import Dialect, Fault, PluginKind
from tests.store.transfers import command

INTRO, CREDITS = SegmentType.INTRO, SegmentType.CREDITS
FOREIGN = ("intro", 3, 33)


async def start(rig, **options):
    await rig.start(ScriptedScanner, **options)
    rig.daemon.console_process = ScriptedScanner()
    return rig


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.integers(0, 10**6), st.integers(2 * 10**10, 10**11), st.booleans(), st.integers(0, 1))
def test_a_stamp_comes_back_as_round_times_and_never_ends_short_of_the_runtime(start_ms, last_tick, to_the_end, lost):
    runtime = from_ticks(last_tick)
    marker = Marker(CREDITS, start_ms / 1000, runtime if to_the_end else (start_ms + 5000) / 1000, stamped=True)
    start, end = (ticks - lost for ticks in marker_ticks(marker, runtime))
    assert read_marker(CREDITS, start, end, runtime) == marker
    assert (last_tick < end < last_tick + 15_000) is to_the_end


@pytest.mark.parametrize("rate", [24_000 / 1001, 24, 25, 30_000 / 1001, 30, 50, 60_000 / 1001, 60])
def test_no_frame_begins_on_the_stamp(rate):
    assert not any(read_marker(CREDITS, to_ticks(frame / rate), None, 0).stamped for frame in range(3000))


def test_a_marker_of_ours_that_someone_moved_at_one_end_is_theirs():
    start, _ = marker_ticks(Marker(INTRO, 10, 40, stamped=True), 1800)
    assert not read_marker(INTRO, start, to_ticks(45), 1800).stamped


@pytest.mark.parametrize(("dialect", "plugin"), ROUTES)
async def test_after_an_old_backup_is_restored_edits_and_unpublish_reach_every_marker(
    rigged, tmp_path, dialect, plugin
):
    options = {"publish": {"allow_overwrite": plugin is PluginKind.INTRO_SKIPPER_A}}
    rig = await start(rigged(dialect, [plugin]), **options)
    old, edited, untouched, shared = episodes = rig.add_series(4)
    await rig.found(old, intro(20, 50), credits(1700, 1800))
    await command(rig, "backup", tmp_path / "backup.db")
    await rig.editor.edit(*await rig.admin.find("den", old.id), INTRO, [(25, 55)])
    for episode in (edited, untouched):
        await rig.found(episode, intro(20, 50), credits(1700, 1800))
    await rig.found(shared, credits(1700, 1800))
    rig.library.add_marker(shared, *FOREIGN)
    ending = rig.markers(edited)[1]

    await rig.stop()
    assert (await command(rig, "restore", tmp_path / "backup.db")).exit_code == 0
    await start(rig, **options)

    version = await rig.admin.find("den", edited.id)
    served = (await rig.editor.look(*version)).served
    assert [(one.start, one.end, one.stamped) for one in served] == [(20, 50, True), (1700, ending[2], True)]
    for times in ((12, 42), (13, 43)):  # the credits, which the backup never knew, outlast both
        assert (await rig.editor.edit(*version, INTRO, [times])).delivered
        assert rig.markers(edited) == [("intro", *times), ending]
    assert (await rig.editor.edit(*await rig.admin.find("den", old.id), INTRO, [(5, 15)])).delivered
    assert rig.markers(old) == [("intro", 5, 15), ending]

    await rig.stop()
    result = await command(rig, "unpublish", environment={"SIDECAR_PUBLISH__ALLOW_OVERWRITE": "true"})
    if plugin is PluginKind.INTRO_SKIPPER_A:
        assert (result.exit_code, result.output.count("cannot delete")) == (1, 4)
    else:
        assert (result.exit_code, result.output) == (0, "den: took our markers off 4 files.\n")
        assert [rig.markers(episode) for episode in episodes] == [[], [], [], [FOREIGN]]


async def test_so_they_reach_edl_files_but_not_one_that_someone_has_changed(rigged, tmp_path):
    (mount := tmp_path / "mount").mkdir()
    (mount / "a.mkv").touch()
    rig = await start(rigged(plugins=()), publish={"edl": True}, paths=[{"server_path": "/f", "local_path": mount}])
    await command(rig, "backup", tmp_path / "backup.db")
    films = [rig.library.add_film(name, path=f"/f/{name}.mkv", runtime=1800, size=ord(name)) for name in "abc"]
    for film in films:
        await rig.found(film, intro(20, 50), credits(1700, 1800))
    (mount / "c.edl").write_text((mount / "c.edl").read_text().splitlines(keepends=True)[1])
    await rig.stop()
    await command(rig, "restore", tmp_path / "backup.db")
    await start(rig, publish={"edl": True}, paths=[{"server_path": "/f", "local_path": mount}])

    await rig.editor.edit(*await rig.admin.find("den", films[0].id), INTRO, [(12, 42)])
    assert (mount / "a.edl").read_text().startswith("12.000")

    await rig.stop()
    paths = {"SIDECAR_PATHS__0__SERVER_PATH": "/f", "SIDECAR_PATHS__0__LOCAL_PATH": str(mount)}
    await command(rig, "unpublish", environment={"SIDECAR_PUBLISH__EDL": "true", **paths})
    assert [path.name for path in mount.glob("*.edl")] == ["c.edl"]


async def test_a_scan_or_a_deletion_ends_a_marker_that_no_record_knows(rigged, tmp_path):
    rig = await start(rigged())
    await command(rig, "backup", tmp_path / "backup.db")
    scanned, deleted = rig.add_series(2)
    for episode in (scanned, deleted):
        await rig.found(episode, intro(20, 50))
    await rig.stop()
    await command(rig, "restore", tmp_path / "backup.db")
    await start(rig)
    await rig.found(scanned)
    await rig.editor.delete(*await rig.admin.find("den", deleted.id), INTRO)
    assert (rig.markers(scanned), rig.markers(deleted)) == ([], [])


@pytest.mark.parametrize(("dialect", "plugin"), [route for route in ROUTES if route[1] != "intro_skipper_a"])
async def test_two_lost_writes_in_a_row_disown_nothing(rigged, dialect, plugin):
    rig = await start(rigged(dialect, [plugin]))
    (episode,) = rig.add_series(1)
    await rig.found(episode, intro(20, 50))
    rig.faults.add(Fault.LOST_WRITE, on="writes")
    for times in ((21, 51), (22, 52)):
        await rig.found(episode, intro(*times))
    rig.faults.clear()
    await rig.tick("changes", after=3600)
    assert (rig.markers(episode), rig.state(episode).theirs) == ([("intro", 22, 52)], [])


async def test_ours_that_a_returning_plugin_shows_again_are_not_left_as_another_providers(rigged):
    rig = await start(rigged(Dialect.JELLYFIN_12, [PluginKind.INTRO_SKIPPER_D]))
    (rig.episode,) = rig.add_series(1)
    await rig.found(rig.episode, intro(20, 50))
    rig.server.install(PluginKind.BRIDGE)
    for active in (False, True):
        rig.server.plugin(PluginKind.INTRO_SKIPPER_D).active = active
        await rig.tick("refresh", "reconcile")
        await rig.found(rig.episode, intro(25, 55))
    assert rig.markers(rig.episode) == [("intro", 25, 55)]
