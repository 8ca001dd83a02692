"""Publishing beyond the contract: choosing a route, the settings, auto-skip and EDL files."""

import asyncio

import pytest
from click.testing import CliRunner

from sidecar.cli import main
from sidecar.demo.standin import Dialect, PluginKind
from tests.rig import BOTH_SERVERS, credits, intro


@pytest.mark.parametrize(
    ("dialect", "plugins", "advice"),
    [
        (Dialect.JELLYFIN_12, [], "Install Media Preview Bridge or Intro Skipper."),
        (Dialect.JELLYFIN_10_11, [PluginKind.OLD_BRIDGE], "Update Media Preview Bridge"),
        (Dialect.JELLYFIN_10_10, [], "Install the MediaSegments API plugin."),
        (Dialect.JELLYFIN_10_10, [PluginKind.INTRO_SKIPPER_A], "publish.allow_overwrite"),
        (Dialect.EMBY_4_9, [], "Install Media Preview Bridge for Emby."),
        (Dialect.EMBY_4_8, [], "Install the Chapter API plugin."),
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
    assert [start for _, start, _ in rig.markers(episode)] == [0]
    assert "another program" in rig.publication(episode).note


async def test_a_pending_write_to_intro_skipper_is_owed_until_it_shows(rigged):
    rig = await rigged(plugins=[PluginKind.INTRO_SKIPPER_D]).start()
    (episode,) = rig.add_series(1)
    plugin = rig.server.plugin(PluginKind.INTRO_SKIPPER_D)
    plugin.update_media_segments = False
    await rig.found(episode, credits(1700, 1800))
    assert rig.publication(episode).owed
    plugin.update_media_segments = True
    await rig.tick("changes")
    assert (rig.markers(episode), rig.publication(episode).owed) == ([("credits", 1700, 1800)], False)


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
    await rig.found(double, credits(660, 1400))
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


async def test_edl_files_are_written_replaced_and_removed_only_when_ours(rigged, tmp_path):
    rig = rigged(plugins=())
    ours, theirs, removed = (rig.library.add_film(name, path=f"/films/{name}.v2.mkv", runtime=1800) for name in "abc")
    rig.library.add_film("Stays")
    (tmp_path / "b.v2.edl").write_text("1 2 0\n")
    await rig.start(publish={"edl": True}, paths=[{"server_path": "/films", "local_path": tmp_path}])
    for film in (ours, theirs, removed):
        await rig.found(film, credits(1600, 1700))
    await rig.found(ours, intro(10, 40), credits(1700.25, 1800))
    assert (tmp_path / "a.v2.edl").read_text() == "10.000 40.000 3\n1700.250 1800.000 3\n"

    rig.library.replace_file(ours, size=5)
    rig.library.replace_file(theirs, size=6)
    rig.library.remove(removed)
    await rig.tick("reconcile")
    assert {path.name: path.read_text() for path in tmp_path.glob("*.edl*")} == {"b.v2.edl": "1 2 0\n"}
