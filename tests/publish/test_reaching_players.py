"""Publishing beyond the contract: choosing a route, the settings and auto-skip."""

import asyncio

import pytest
from click.testing import CliRunner

from sidecar.cli import main
from sidecar.model import SegmentType
from sidecar.runtime.clock import DAY
from tests.rig import BOTH_SERVERS, credits, intro, result_with
from tests.standin import Dialect, Fault, PluginKind


@pytest.mark.parametrize(
    ("dialect", "plugins", "advice"),
    [
        (Dialect.JELLYFIN_12, [], "Install Intro Skipper from the repository"),
        (Dialect.JELLYFIN_10_11, [PluginKind.OLD_BRIDGE], "Install Intro Skipper"),
        (Dialect.JELLYFIN_10_10, [], "Install MediaSegments API"),
        (Dialect.JELLYFIN_10_10, [PluginKind.INTRO_SKIPPER_A], "publish.allow_overwrite"),
        (Dialect.EMBY_4_9, [], "Install Media Preview Bridge for Emby"),
        (Dialect.EMBY_4_8, [], "Install the Chapter API plugin"),
    ],
)
async def test_with_no_plugin_one_line_says_what_to_install(rigged, events, dialect, plugins, advice):
    rig = await rigged(dialect, plugins).start()
    for episode in rig.add_series(2):
        await rig.found(episode, credits(1700, 1800))
        await rig.tick("poll", "refresh", "changes", "reconcile", after=900)
        assert rig.markers(episode) == []
    assert [advice in str(line) for line in events() if line["log_level"] != "info"] == [True]


async def test_stored_scans_are_published_once_a_plugin_arrives(rigged):
    rig = await rigged(plugins=()).start()
    (episode,) = rig.add_series(1)
    await rig.found(episode, credits(1700, 1800))
    rig.server.install(PluginKind.INTRO_SKIPPER_D)
    await rig.tick("refresh", "reconcile")
    assert rig.markers(episode) == [("credits", 1700, 1800)]

    rig.server.install(PluginKind.BRIDGE)
    await rig.tick("refresh", "reconcile")
    await rig.found(episode, credits(1710, 1800))
    assert rig.markers(episode) == [("credits", 1710, 1800)]


async def test_markers_that_another_program_put_in_the_bridge_stay(rigged):
    rig = await rigged().start()
    (episode,) = rig.add_series(1)
    theirs = {"segments": [{"type": "Recap", "startTicks": 0, "endTicks": 300_000_000}]}
    await rig.pipeline.link.server.api.send("POST", f"/MediaPreviewBridge/Markers/{episode.id}", body=theirs)
    await rig.found(episode, credits(1700, 1800))
    assert [start for _, start, _ in rig.markers(episode)] == [0, 1700]
    await rig.found(episode)
    assert rig.markers(episode) == [("recap", 0, 30)]


async def test_a_pending_write_to_intro_skipper_is_owed_until_it_shows(rigged):
    rig = await rigged(plugins=[PluginKind.INTRO_SKIPPER_D]).start()
    (episode,) = rig.add_series(1)
    plugin = rig.server.plugin(PluginKind.INTRO_SKIPPER_D)
    plugin.update_media_segments = False
    await rig.found(episode, credits(1700, 1800))
    assert rig.state(episode).due
    plugin.update_media_segments = True
    await rig.tick("changes")
    assert (rig.markers(episode), rig.state(episode).due) == ([("credits", 1700, 1800)], False)


async def test_a_refusal_that_embys_bridge_sends_as_200_is_a_failure(rigged):
    rig = await rigged(Dialect.EMBY_4_9).start()
    film = rig.library.add_film("Tide", size=0)
    await rig.found(film, credits(1400, 1500))
    assert (rig.state(film).due, "FileSize must be positive" in rig.why_lacking(film)) == (True, True)


async def test_a_write_that_the_oldest_intro_skipper_stores_and_then_fails_is_ours(rigged):
    rig = await rigged(Dialect.JELLYFIN_10_10, [PluginKind.INTRO_SKIPPER_A]).start(publish={"allow_overwrite": True})
    (episode,), plugin = rig.add_series(1), rig.server.plugin(PluginKind.INTRO_SKIPPER_A)
    plugin.season_queued = False
    await rig.found(episode, intro(60, 90))
    rig.library.restore_markers(episode)
    await rig.tick("changes")
    assert (len(rig.state(episode).ours), rig.why_lacking(episode)) == (1, "")


async def test_a_dry_run_only_logs(rigged, events):
    rig = await rigged().start(publish={"dry_run": True}, auto_skip=[{}])
    (episode,) = rig.add_series(1)
    await rig.found(episode, credits(1700, 1800))
    await rig.watch(episode, at=1700)
    assert {sent.method for sent in rig.server.requests} == {"GET"}
    assert (events("would_publish")[0]["markers"], len(events("would_auto_skip"))) == ("credits 1700.0-1800.0", 1)

    await rig.start(publish={"start_delay_seconds": 2.5})
    await rig.tick("reconcile")
    assert rig.markers(episode) == [("credits", 1702.5, 1800)]


@pytest.mark.parametrize(
    ("duration", "found", "decision", "marked"),
    [
        (1790, (1700, 1790), None, (1700, 1800)),
        (1830, (1700, 1830), None, (1700, 1800)),
        (1830, (1700, 1805), None, None),
        (900, (800, 900), None, None),
        (900, (800, 900), "pin", (800, 900)),
        (900, (800, 900), "edit", (1600, 1700)),
    ],
)
async def test_only_credits_with_nothing_after_them_are_stretched(rigged, duration, found, decision, marked):
    rig = await rigged().start()
    (episode,) = rig.add_series(1)
    await rig.found(episode)
    item, file = await rig.admin.find("den", episode.id)
    scan = rig.store.files.get(file.key).scan
    rig.store_result(item, file, result_with(credits(*found), content_hash=scan.result.content_hash, duration=duration))
    if decision == "pin":
        await rig.editor.pin(item, file, SegmentType.CREDITS)
    if decision == "edit":
        await rig.editor.edit(item, file, SegmentType.CREDITS, [marked])
    await rig.tick("reconcile")
    assert rig.markers(episode) == ([("credits", *marked)] if marked else [])


@pytest.mark.parametrize("plugin", [PluginKind.INTRO_SKIPPER_C, PluginKind.INTRO_SKIPPER_D])
async def test_a_stale_row_that_intro_skipper_still_holds_does_not_stay(rigged, plugin):
    rig = await rigged(plugins=[plugin]).start()
    (episode,) = rig.add_series(1)
    await rig.found(episode, intro(60, 90))
    rig.library.replace_file(episode, size=5)
    rig.library.wipe_markers(episode)
    rig.library.add_marker(episode, "intro", 5, 25)
    await rig.tick("feed", "changes", after=60)
    rig.library.restore_markers(episode)
    if plugin is PluginKind.INTRO_SKIPPER_C:
        await rig.tick("reconcile")  # it cannot safely be asked to delete a row that does not show
    assert rig.markers(episode) == [("intro", 5, 25)]


async def test_an_item_that_left_says_nothing_about_which_intro_skipper_it_is(rigged):
    rig = await rigged(plugins=[PluginKind.INTRO_SKIPPER_D]).start()
    gone, episode = rig.add_series(2)
    await rig.found(gone, credits(1700, 1800))
    rig.library.remove(gone)
    await rig.tick("reconcile", "refresh")
    await rig.tick("hygiene", after=30 * DAY)
    await rig.found(episode, credits(1600, 1700), credits(1750, 1800))
    assert len(rig.markers(episode)) == 2


async def test_a_plugins_late_analysis_is_not_fought(rigged):
    rig = await rigged(plugins=[PluginKind.INTRO_SKIPPER_B]).start()
    (episode,) = rig.add_series(1)
    await rig.found(episode, credits(1700, 1800))
    rig.server.plugin(PluginKind.INTRO_SKIPPER_B).analyse(episode, "credits", 1500, 1600)
    await rig.found(episode, credits(1700, 1800))
    await rig.found(episode)
    assert rig.markers(episode) == [("credits", 1500, 1600)]


async def test_the_primary_stays_held_back_when_it_is_listed_under_another_version(rigged):
    rig = await rigged().start()
    rig.library.lists_alternates = True
    (episode,) = rig.add_series(1)
    longer = rig.library.add_version(episode, runtime=2000)
    await rig.found(episode, credits(1700, 1800))
    await rig.found(longer, credits(1900, 2000))
    assert rig.markers(episode) == []


async def test_a_new_cut_holds_back_the_primary_versions_markers(rigged):
    rig = await rigged().start()
    (episode,) = rig.add_series(1)
    await rig.found(episode, credits(1700, 1800))
    rig.library.add_version(episode, runtime=1800.4)
    await rig.tick("reconcile")
    assert rig.markers(episode)
    rig.library.add_version(episode, runtime=2000, path="/media/Shows/Harbour/long.mkv")
    await rig.tick("reconcile")
    assert rig.markers(episode) == []


@pytest.mark.parametrize("dialect", BOTH_SERVERS)
async def test_the_first_of_two_episodes_never_skips_the_second(rigged, dialect):
    rig = await rigged(dialect).start()
    double = rig.library.add_episode(rig.library.add_series("Harbour"), 1, 1, number_end=2, runtime=1400)
    for too_much in ((660, 1400), (660, 1000), (1060, 1400)):
        await rig.found(double, credits(*too_much))
        assert rig.markers(double) == []
    await rig.found(double, credits(660, 700), credits(1360, 1400))
    jellyfin = [("credits", 660, 700), ("credits", 1360, 1400)]
    assert rig.markers(double) == (jellyfin if dialect is Dialect.JELLYFIN_12 else [("credits", 1360, None)])


@pytest.mark.parametrize("dialect", BOTH_SERVERS)
async def test_unpublish_takes_only_ours(rigged, tmp_path, dialect):
    rig = await rigged(dialect).start()
    first, second = rig.add_series(2)
    rig.library.add_marker(second, "intro", 5, 25)
    await rig.found(first, intro(10, 40), credits(1700, 1800))
    await rig.found(second, credits(1700, 1800))
    environment = {
        "SIDECAR_URL": rig.server.url,
        "SIDECAR_API_KEY": rig.server.api_key,
        "SIDECAR_SERVERS__0__NAME": "den",
        "SIDECAR_DATA_DIR": str(rig.settings.data_dir),
    }
    refused = await asyncio.to_thread(CliRunner().invoke, main, ["unpublish"], env=environment)
    assert "Another sidecar is running" in refused.output
    await rig.stop()
    result = await asyncio.to_thread(CliRunner().invoke, main, ["unpublish"], env=environment)
    assert (result.exit_code, result.output) == (0, "den: took our markers off 2 files.\n")
    assert (rig.markers(first), rig.markers(second)) == ([], [("intro", 5, 25)])


async def test_unpublish_goes_on_past_a_server_that_is_down(rigged):
    rig, attic = await rigged().start(), rigged()
    (episode,) = rig.add_series(1)
    await rig.found(episode, credits(1700, 1800))
    await rig.stop()
    attic.faults.add(Fault.UNAVAILABLE)
    environment = {"SIDECAR_DATA_DIR": str(rig.settings.data_dir)}
    for number, (name, server) in enumerate((("attic", attic.server), ("den", rig.server))):
        values = {"NAME": name, "URL": server.url, "API_KEY": server.api_key}
        environment |= {f"SIDECAR_SERVERS__{number}__{key}": value for key, value in values.items()}
    result = await asyncio.to_thread(CliRunner().invoke, main, ["unpublish"], env=environment)
    assert (result.exit_code, "attic: " in result.output, rig.markers(episode)) == (1, True, [])


@pytest.fixture(params=BOTH_SERVERS)
async def skipping(request, rigged):
    rig = await rigged(request.param, plugins=()).start(
        auto_skip=[{"users": ["Ann"], "clients": ["web"], "types": ["intro"]}]
    )
    rig.episode, rig.other = rig.add_series(2)
    await rig.found(rig.episode, intro(60, 120), credits(1700, 1800))
    return rig


async def test_auto_skip_acts_once_for_each_playback(skipping):
    viewer = await skipping.watch(skipping.episode, at=20)
    assert viewer.seeks == []
    await skipping.tick("poll", after=10)
    assert viewer.position == 120
    viewer.seek(65)
    await skipping.tick("poll", after=10)
    viewer.seek(1710)
    await skipping.tick("poll")
    assert len(viewer.seeks) == 1

    viewer.stop()
    await skipping.tick("poll")
    viewer.play(skipping.episode, at=61)
    await skipping.tick("poll")
    assert len(viewer.seeks) == 2


async def test_auto_skip_leaves_everyone_else_alone(skipping):
    connect = skipping.audience.connect
    viewers = [connect("bob"), connect("ann", client="Roku"), connect("ann", remote_control=False), connect("ann")]
    for viewer in viewers:
        viewer.play(skipping.episode, at=70)
    viewers[-1].pause()
    await skipping.tick("poll")
    assert [viewer.seeks for viewer in viewers] == [[]] * 4


async def test_auto_skip_finds_a_version_that_emby_listed_under_its_own_id(rigged):
    rig = await rigged(Dialect.EMBY_4_9, plugins=()).start(auto_skip=[{}])
    longer = rig.library.add_version(rig.add_series(1)[0], runtime=2000)
    await rig.found(longer, intro(60, 120))
    assert (await rig.watch(longer, at=70)).seeks == [120]


@pytest.mark.parametrize("change", ["item", "file"])
async def test_auto_skip_looks_again_just_before_it_seeks(skipping, change):
    viewer = await skipping.watch(skipping.episode, at=20)

    def meanwhile(call):
        if call.path.lower().endswith("/items"):
            skipping.server.before_request = None
            if change == "item":
                viewer.play(skipping.other, at=70)
            else:
                skipping.library.replace_file(skipping.episode, size=999)

    skipping.server.before_request = meanwhile
    await skipping.tick("poll", after=15)
    assert (skipping.server.before_request, viewer.seeks) == (None, [])
