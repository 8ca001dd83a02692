"""Ways in which markers were once lost, doubled or left wrong, judged by what players get and by the health list."""

import json

import pytest

from sidecar.admin.views.overview import checkup
from sidecar.health.problems import Kind
from sidecar.health.server import LONGEST_WAIT, ROUTES_SECONDS
from sidecar.media.identity import identify
from sidecar.media.meter import Meter
from sidecar.model import SegmentType
from sidecar.runtime.clock import DAY
from tests.publish.test_own_markers import start
from tests.publish.test_publishing import CAN_DELETE, ROUTES, recheck, writes
from tests.rig import ThreadScanner, credits, intro, result_with
from tests.standin import Dialect, Fault, PluginKind
from tests.standin.recordings import FILES, JELLYFINS, needs_recordings
from tests.standin.specs import REFERENCE
from tests.store.transfers import command

INTRO = SegmentType.INTRO
THEIRS, OURS, ENDING = ("intro", 10, 200), ("intro", 60, 90), ("credits", 1700, 1800)
V10_10, V10_11, V12 = JELLYFINS
BRIDGE, CHAPTERS = PluginKind.BRIDGE, PluginKind.CHAPTER_SEGMENTS
ON_JELLYFIN = [route for route in ROUTES if not route[0].is_emby]
SKIPPERS = [route for route in ROUTES if route[1].startswith("intro_skipper")]
ON_12 = [plugin for dialect, plugin in ROUTES if dialect is V12]
OPTIONS = {"publish": {"allow_overwrite": True}}


def on(routes):
    return pytest.mark.parametrize(("dialect", "plugin"), routes)


async def running(rigged, dialect, *plugins, episodes=1, **options):
    rig = rigged(dialect, plugins)
    rig.episodes = rig.add_series(episodes)
    rig.episode, rig.plugin = rig.episodes[0], rig.server.plugin(plugins[0]) if plugins else None
    if PluginKind.INTRO_SKIPPER_A in plugins:
        rig.plugin.remaining_seconds_of_intro = 0
    await start(rig, **OPTIONS, **options)
    await rig.tick("reconcile", "probe")
    return rig


async def published(rigged, dialect, *plugins, **options):
    rig = await running(rigged, dialect, *plugins, **options)
    for episode in rig.episodes:
        await rig.found(episode, intro(60, 90))
    return rig


async def minutes_pass(rig):
    """Nobody watches, and no item is saved."""
    await rig.tick("probe", "changes", after=ROUTES_SECONDS)


def problems(rig):
    return {problem.kind: problem.cause for problem in rig.daemon.health.problems()}


def served(rig):
    return [rig.markers(episode) for episode in rig.episodes]


@on(SKIPPERS)
async def test_a_row_that_a_refresh_hides_is_neither_written_over_nor_unpublished(rigged, dialect, plugin):
    rig = await running(rigged, dialect, plugin)
    rig.plugin.analyse(rig.episode, *THEIRS)
    rig.library.wipe_markers(rig.episode)
    await rig.found(rig.episode, intro(60, 90))
    assert (writes(rig), "Media Segment Scan" in problems(rig)[Kind.PUBLISHING_FAILS]) == ([], True)
    await rig.stop()
    await command(rig, "unpublish", environment={"SIDECAR_PUBLISH__ALLOW_OVERWRITE": "true"})
    rig.library.restore_markers(rig.episode)
    assert served(rig) == [[THEIRS]]
    await start(rig, **OPTIONS)
    await rig.tick("reconcile", "changes")
    assert (served(rig), problems(rig)) == ([[THEIRS]], {})


@on([route for route in SKIPPERS if route[0] is not V10_10])
async def test_what_the_bridge_wrote_into_such_a_gap_leaves_when_the_row_is_back(rigged, dialect, plugin):
    rig = await running(rigged, dialect, plugin, BRIDGE)
    rig.plugin.analyse(rig.episode, *THEIRS)
    rig.library.wipe_markers(rig.episode)
    await rig.found(rig.episode, intro(60, 90))
    rig.library.restore_markers(rig.episode)
    await minutes_pass(rig)
    assert (served(rig), problems(rig)) == ([[THEIRS]], {})


@on(SKIPPERS)
@pytest.mark.parametrize("hidden", [False, True])
async def test_ours_that_was_moved_in_the_plugins_editor_is_the_owners(rigged, dialect, plugin, hidden):
    rig = await published(rigged, dialect, plugin)
    rig.plugin.move(rig.episode, "intro", end=95)
    if hidden:
        rig.library.wipe_markers(rig.episode)
    rig.server.clear_requests()
    await recheck(rig)
    await rig.found(rig.episode)
    rig.library.restore_markers(rig.episode)
    assert (served(rig), writes(rig)) == ([[("intro", 60, 95)]], [])


@on(ROUTES)
async def test_a_marker_with_the_times_of_a_failed_write_is_not_ours(rigged, dialect, plugin):
    rig = await running(rigged, dialect, plugin)
    rig.faults.add(Fault.SERVER_ERROR, on="writes")
    await rig.found(rig.episode, intro(60, 90))
    rig.faults.clear()
    rig.server.clear_requests()
    rig.library.add_marker(rig.episode, *OURS)
    await rig.tick("changes", after=60)
    await rig.found(rig.episode)
    assert (served(rig), writes(rig), problems(rig)) == ([[OURS]], [], {})


async def test_a_build_that_wipes_the_written_type_is_given_no_type_that_another_provider_has(rigged):
    rig = await running(rigged, V10_11, PluginKind.INTRO_SKIPPER_C_WIPING, CHAPTERS)
    rig.server.plugin(CHAPTERS).analyse(rig.episode, "credits", 1500, 1550)
    await rig.found(rig.episode, intro(60, 90), credits(1700, 1800))
    await rig.editor.edit(*await rig.admin.find("den", rig.episode.id), SegmentType.CREDITS, [(1710, 1800)])
    assert served(rig) == [[OURS, ("credits", 1500, 1550)]]

    row = {"Type": "Outro", "StartTicks": 17 * 10**9, "EndTicks": 18 * 10**9}
    await rig.pipeline.link.server.api.send("POST", f"/MediaSegmentsApi/{rig.episode.id}", {"providerId": "x"}, row)
    assert served(rig) == [[OURS, ENDING]]  # as a write of ours would have left it


@on(ROUTES)
async def test_a_restore_reaches_players_with_nobody_watching(rigged, tmp_path, dialect, plugin):
    rig = await published(rigged, dialect, plugin)
    await command(rig, "backup", tmp_path / "backup.db")
    await rig.editor.edit(*await rig.admin.find("den", rig.episode.id), INTRO, [(300, 600)])
    await rig.stop()
    assert (await command(rig, "restore", tmp_path / "backup.db")).exit_code == 0
    await start(rig, **OPTIONS)
    await rig.tick("changes")
    assert served(rig) == [[OURS]]


@on([route for route in ON_JELLYFIN if route in CAN_DELETE])
async def test_a_provider_that_returns_doubles_nothing(rigged, dialect, plugin):
    rig = await running(rigged, dialect, plugin, CHAPTERS, episodes=3)
    provider = rig.server.plugin(CHAPTERS)
    for episode in rig.episodes:
        provider.analyse(episode, *THEIRS)
        await rig.found(episode, intro(60, 90))
    provider.active = False
    await minutes_pass(rig)
    assert served(rig) == [[OURS]] * 3
    provider.active = True
    for episode in rig.episodes:
        episode.segments = [row for row in episode.segments if row.provider != provider.name]
        provider.show(episode, [provider.segment({"type": "Intro", "startticks": 10**8, "endticks": 2 * 10**9})])
    await minutes_pass(rig)
    assert (served(rig), problems(rig)) == ([[THEIRS]] * 3, {})


async def test_a_double_that_the_plugin_cannot_delete_is_a_problem(rigged):
    rig = await published(rigged, V10_10, PluginKind.INTRO_SKIPPER_A)
    rig.library.add_marker(rig.episode, *THEIRS)
    await minutes_pass(rig)
    assert "cannot delete" in problems(rig)[Kind.PUBLISHING_FAILS]


@on([route for route in ROUTES if route[0].is_emby])
@pytest.mark.parametrize("wiped", [False, True])
@pytest.mark.parametrize(("byte", "marked"), [(b"a", [OURS]), (b"b", [])])
async def test_on_emby_other_bytes_of_the_same_size_lose_the_markers(
    rigged, tmp_path, dialect, plugin, wiped, byte, marked
):
    rig = await rigged(dialect, [plugin]).start()
    rig.daemon.console_process = ThreadScanner()
    (path := tmp_path / "a.mkv").write_bytes(b"a" * 1000)
    film = rig.library.add_film("Tide", path, runtime=1800)
    item, file = await rig.admin.find("den", film.id)
    content_hash, _ = identify(rig.pipeline.access.location(file), Meter())
    rig.store_result(item, file, result_with(intro(60, 90), content_hash=content_hash, duration=1800))
    await rig.tick("reconcile")
    assert rig.markers(film) == [OURS]
    path.write_bytes(byte * 1000)
    rig.library.replace_file(film, path, runtime=1800)
    if wiped:
        rig.library.wipe_markers(film)
    await rig.tick("feed", "changes", after=60)
    assert rig.markers(film) == marked
    await rig.tick("reconcile", after=DAY)
    assert rig.markers(film) == marked


@on(ON_JELLYFIN)
async def test_a_plugin_whose_update_waits_for_a_restart_goes_on_publishing(rigged, dialect, plugin):
    rig = await running(rigged, dialect, plugin)
    rig.library.updated.append(rig.plugin)
    await minutes_pass(rig)
    await rig.found(rig.episode, intro(60, 90))
    assert (served(rig), problems(rig)) == ([[OURS]], {})


@needs_recordings
@pytest.mark.parametrize(("dialect", "plugin"), [(V10_10, PluginKind.SEGMENTS_API), (V10_11, BRIDGE), (V12, BRIDGE)])
async def test_so_it_does_with_a_real_servers_list_of_plugins(rigged, monkeypatch, dialect, plugin):
    lines = map(json.loads, (REFERENCE / "recorded/plugins.jsonl").read_text(encoding="utf-8").splitlines())
    reply = next(one["reply"] for one in lines if one["server"] == FILES[dialect] and "has fetched" in one["note"])
    rig = await running(rigged, dialect, plugin)
    rig.library.updated.append(rig.plugin)
    api = rig.pipeline.link.server.api
    get, simulated = api.get, await api.get("/Plugins")
    assert [(one["Id"], one["Status"]) for one in simulated] == [(one["Id"], one["Status"]) for one in reply]

    async def replay(path, *rest, **options):
        return reply if path == "/Plugins" else await get(path, *rest, **options)

    monkeypatch.setattr(api, "get", replay)
    await minutes_pass(rig)
    await rig.found(rig.episode, intro(60, 90))
    assert (served(rig), problems(rig)) == ([[OURS]], {})


@pytest.mark.parametrize("leaving", [CHAPTERS, BRIDGE])
@pytest.mark.parametrize("dialect", [V10_11, V12])
async def test_markers_of_an_uninstalled_plugin_are_replaced_after_the_restart(rigged, dialect, leaving):
    rig = await running(rigged, dialect, leaving, PluginKind.INTRO_SKIPPER_C, episodes=5)
    for episode in rig.episodes:
        if leaving is CHAPTERS:
            rig.plugin.analyse(episode, *THEIRS)
        await rig.found(episode, intro(60, 90))
    before = served(rig)
    rig.library.uninstalled.append(rig.plugin)
    await minutes_pass(rig)
    assert served(rig) == before
    rig.library.restart()
    assert served(rig) == [[]] * 5
    await minutes_pass(rig)
    assert (served(rig), problems(rig)) == ([[OURS]] * 5, {})


@pytest.mark.parametrize("second", [plugin for plugin in ON_12 if plugin is not BRIDGE])
async def test_markers_move_to_the_second_plugin_where_the_first_is_off(rigged, second):
    rig = await published(rigged, V12, BRIDGE, second, episodes=3)
    names = [rig.plugin.name, rig.server.plugin(second).name]
    for off in (names[:1], [], names[1:], names, []):
        rig.library.disabled_providers["Shows"] = off
        await minutes_pass(rig)
        expected = ([[]] * 3, [Kind.PROVIDER_OFF]) if off == names else ([[OURS]] * 3, [])
        assert (served(rig), list(problems(rig))) == expected


@pytest.mark.parametrize("plugin", ON_12)
async def test_health_and_the_doctor_name_the_library_where_the_only_plugin_is_off(rigged, plugin):
    rig = await published(rigged, V12, plugin, episodes=2)
    rig.library.disabled_providers["Shows"] = [rig.plugin.name]
    await rig.found(rig.episode, intro(65, 95))  # before the next probe
    cause = f"{rig.plugin.name} is turned off for the library Shows, so players get none of its markers there."
    assert problems(rig) == {Kind.PROVIDER_OFF: cause}
    assert cause in (await command(rig, "doctor")).output
    rig.library.disabled_providers.clear()
    await minutes_pass(rig)
    assert (served(rig), problems(rig)) == ([[("intro", 65, 95)], [OURS]], {})


@pytest.mark.parametrize("dialect", Dialect)
async def test_an_auto_skip_rule_does_not_excuse_a_missing_plugin(rigged, dialect):
    rig = await published(rigged, dialect, auto_skip=[{"users": ["ann"]}])
    assert list(problems(rig)) == [Kind.NO_PLUGIN]


def vanish(rig, episodes):
    """With no sign in the item, the feed or the list of plugins."""
    for episode in episodes:
        episode.segments, episode.chapters = [], []


@on(ROUTES)
async def test_the_sample_finds_a_library_whose_markers_vanished_and_they_come_back(rigged, dialect, plugin):
    rig = await published(rigged, dialect, plugin, episodes=3)
    others = rig.add_series(3, "Reef", library="Anime")
    await rig.tick("refresh")
    for episode in others:
        await rig.found(episode, intro(60, 90))
    vanish(rig, others)
    await minutes_pass(rig)
    assert ([rig.markers(episode) for episode in others], problems(rig)) == ([[OURS]] * 3, {})


async def test_the_sample_comes_round_to_a_single_file(rigged):
    rig = await published(rigged, V12, BRIDGE, episodes=5)
    vanish(rig, [max(rig.episodes, key=lambda episode: episode.source_id)])
    for _ in range(3):
        await minutes_pass(rig)
    assert served(rig) == [[OURS]] * 5


@on(ROUTES)
async def test_markers_that_vanish_and_do_not_come_back_are_a_problem(rigged, dialect, plugin):
    rig = await published(rigged, dialect, plugin, episodes=3)
    vanish(rig, rig.episodes)
    rig.faults.add(Fault.LOST_WRITE, on="writes")
    await minutes_pass(rig)
    assert "fails for 3 files" in problems(rig)[Kind.PUBLISHING_FAILS]
    rig.faults.clear()
    await rig.tick("changes", after=60)
    assert (served(rig), Kind.PUBLISHING_FAILS in problems(rig)) == ([[OURS]] * 3, False)


async def test_the_doctor_reads_the_sample_at_once(rigged):
    rig = await rigged().start()
    (episode,) = rig.add_series(1)
    await rig.found(episode, intro(60, 90))
    vanish(rig, [episode])
    rig.faults.add(Fault.LOST_WRITE, on="writes")
    assert any("fails for 1 file" in check.detail for check in (await checkup(rig.daemon)).checks)


async def test_a_server_that_fails_to_list_markers_is_a_problem(rigged):
    rig = await published(rigged, V12, BRIDGE)
    rig.faults.add(Fault.SERVER_ERROR, path="/MediaSegments/")
    await minutes_pass(rig)
    assert list(problems(rig)) == [Kind.PUBLISHING_FAILS]
    rig.faults.clear()
    await minutes_pass(rig)
    assert problems(rig) == {}


async def test_markers_that_the_loop_never_gets_to_are_a_problem(rigged):
    rig = await published(rigged, V12, BRIDGE)
    vanish(rig, rig.episodes)
    await rig.tick("probe", after=ROUTES_SECONDS)
    assert problems(rig) == {}
    await rig.tick("probe", after=LONGEST_WAIT + 1)
    assert list(problems(rig)) == [Kind.PUBLISHING_FAILS]


async def test_a_marker_to_put_back_waits_for_a_plugin_although_an_edl_file_serves(rigged, tmp_path):
    options = {"publish": {"edl": True}, "paths": [{"server_path": "/f", "local_path": tmp_path}]}
    rig = await start(rigged(V12, [PluginKind.INTRO_SKIPPER_D]), **options)
    film, plugin = rig.library.add_film("Tide", path="/f/a.mkv", runtime=1800), rig.library.plugins[0]
    rig.library.add_marker(film, *THEIRS)
    await rig.found(film, intro(60, 90))
    version = await rig.admin.find("den", film.id)
    await rig.editor.replace(*version, INTRO)
    plugin.active = False
    await rig.tick("refresh", "changes")
    await rig.editor.undo_replace(*version, INTRO)
    plugin.active = True
    await rig.tick("refresh", "changes", after=60)
    assert rig.markers(film) == [THEIRS]


@on(ROUTES)
async def test_one_edit_lists_its_item_once(rigged, dialect, plugin):
    rig = await published(rigged, dialect, plugin)
    rig.server.clear_requests()
    statements = []
    rig.store.database.db.conn.set_trace_callback(statements.append)
    await rig.editor.edit(*await rig.admin.find("den", rig.episode.id), INTRO, [(10, 40)])
    listings = [sent for sent in rig.server.requests if "mediasources" in str(sent).lower()]
    assert (served(rig), len(listings)) == ([[("intro", 10, 40)]], 1)
    assert len(rig.server.requests) <= 7 and len(statements) < 180
