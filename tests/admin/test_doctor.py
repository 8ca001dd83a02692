"""`sidecar doctor`, run as a user runs it."""

import asyncio
import json
import sqlite3
from contextlib import closing

import pytest
from click.testing import CliRunner

from sidecar.cli import main
from sidecar.health.reads import SAMPLE_BYTES
from sidecar.store.store import Store
from tests.rig import BOTH_SERVERS, credits
from tests.standin import Dialect, Fault, PluginKind, Tracearr
from tests.standin.recordings import JELLYFINS

pytestmark = pytest.mark.slow


@pytest.fixture
def video(tmp_path):
    path = tmp_path / "mount" / "a.mkv"
    path.parent.mkdir()
    path.write_bytes(b"v" * 100_000)
    return path


@pytest.fixture
def rig(rigged, video):
    rig = rigged()
    rig.library.add_film("Paper Boats", video, path="/media/Films/a.mkv", runtime=100)
    return rig


async def doctor(rig, more="", *flags, **server):
    server = {"name": "den", "url": rig.server.url, "api_key": rig.server.api_key} | server
    rig.folder.mkdir(exist_ok=True)
    config = rig.folder / "config.toml"
    config.write_text("\n".join([more, "[[servers]]", *(f"{name} = '{value}'" for name, value in server.items())]))
    result = await asyncio.to_thread(CliRunner().invoke, main, ["doctor", "--config", str(config), *flags])
    assert server["api_key"] not in result.output
    return result


async def failures(rig, more="", **server):
    """Each failed check's cause and fix, by its name."""
    result = await doctor(rig, more, "--json", **server)
    failed = [check for check in json.loads(result.stdout)["checks"] if check["result"] == "failed"]
    assert result.exit_code == bool(failed)
    assert all(check["fix"] for check in failed)
    return {check["name"]: f"{check['detail']} {check['fix']}" for check in failed}


def mapped(server_path, local_path):
    return f"[[paths]]\nserver_path = '{server_path}'\nlocal_path = '{local_path}'"


@pytest.mark.parametrize("dialect", BOTH_SERVERS)
async def test_a_sound_set_up_passes_on_a_few_bytes_and_leaves_nothing(rigged, video, dialect):
    rig = rigged(dialect)
    for name in "AB":
        rig.library.add_film(name, video, runtime=100)

    result = await doctor(rig)

    assert (result.exit_code, [line[:2] for line in result.output.splitlines()]) == (0, ["ok"] * 6)
    assert (rig.server.reads.requests, rig.server.reads.bytes) == (1, SAMPLE_BYTES)
    assert not (rig.folder / "data").exists()


async def test_it_runs_beside_a_daemon(rig):
    await rig.start()
    result = await doctor(rig, "[console]\nport = 0")
    assert (result.exit_code, "Its health is not known" in result.output) == (0, True)


async def test_a_mistyped_setting(rig):
    assert "Did you mean queue.limit?" in (await failures(rig, "[queue]\nlimt = 3"))["config"]


async def test_a_wrong_key(rig):
    result = await doctor(rig, api_key="not-the-key")
    assert result.exit_code == 1
    assert "failed  API key (den)" in result.output and "and restart the sidecar" in result.output


async def test_a_server_that_is_down(rig):
    rig.server.stop()
    assert list(await failures(rig)) == ["server"]


async def test_no_plugin_fails_unless_players_are_reached_another_way(rigged, tmp_path):
    rig = rigged(plugins=())
    assert "Install Intro Skipper" in (await failures(rig))["marker plugin"]
    assert list(await failures(rig, "[[auto_skip]]")) == ["marker plugin"]
    assert "marker plugin" not in await failures(rig, f"{mapped('/media', tmp_path)}\n[publish]\nedl = true")


async def test_ranges_that_are_ignored(rig):
    rig.faults.add(Fault.IGNORE_RANGE, "media")
    assert "Range headers" in (await failures(rig))["range reads"]


async def test_excluded_files_are_not_read(rig):
    result = await doctor(rig, "[exclude]\nlibraries = ['Films', 'Flims']")
    assert (result.exit_code, rig.server.reads.requests) == (0, 0)
    assert "'Flims', which is not there" in result.output


async def test_a_type_that_is_off_in_no_real_library_and_a_bad_alert_address(rig):
    output = (await doctor(rig, "[types.off_in]\nintro = ['Flims']\n[notify]\nurls = ['s3cret']")).output
    assert "types.off_in.intro names the library 'Flims'" in output
    assert "failed  alerts: Address 1 is not an Apprise address" in output and "s3cret" not in output


async def test_the_path_map(rig, video, tmp_path):
    assert await failures(rig, mapped("/media/Films", video.parent)) == {}
    assert rig.server.reads.requests == 0
    assert "No such file" in (await failures(rig, mapped("/media", video.parent)))["path map"]
    assert "folders are: /media/Films" in (await failures(rig, mapped("/movies", video.parent)))["path map"]
    video.write_bytes(b"another file")
    assert "the server lists 100000" in (await failures(rig, mapped("/media/Films", video.parent)))["path map"]


async def test_the_data_folder(rig, video):
    assert "cannot be written" in (await failures(rig, f"data_dir = '{video}'"))["data folder"]
    Store(rig.folder / "data").close()
    database = rig.folder / "data" / "sidecar.db"
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("UPDATE _sqlite_migrations SET name = 'from_the_future_' || name")
    assert "newer sidecar" in (await failures(rig))["data folder"]
    database.write_bytes(b"not a database" * 100)
    assert "damaged" in (await failures(rig))["data folder"]
    assert database.read_bytes() == b"not a database" * 100


async def test_tracearr(rig):
    with Tracearr() as tracearr:
        section = f"[tracearr]\nurl = '{tracearr.url}'\napi_key = "
        assert await failures(rig, f"{section}'{tracearr.api_key}'") == {}
        assert list(await failures(rig, f"{section}'wrong'")) == ["Tracearr"]


@pytest.mark.parametrize("dialect", JELLYFINS)
async def test_the_middle_of_a_file_is_read_in_each_library_that_is_not_excluded(rigged, video, dialect):
    rig = rigged(dialect, plugins=())
    films = [
        rig.library.add_film(name, video, library=name, runtime=100, link_target=f"/cloud/{name}.mkv")
        for name in ("Films", "Kids", "Private")
    ]
    rig.library.add_collection("Sea", films[0])
    assert list(await failures(rig, "[exclude]\nlibraries = ['Private']")) == ["marker plugin"]
    assert [film.reads.bytes for film in films] == [65_536, 65_536, 0]
    assert {sent.range for sent in rig.server.requests if sent.range} == {"bytes=17232-82767"}


async def test_a_library_that_cannot_be_read_is_named(rig, tmp_path):
    rig.library.add_film("Gone", library="Unmounted")
    assert "in Unmounted, cannot be read" in (await failures(rig))["range reads"]


async def test_a_path_map_may_name_the_targets_of_symlinks(rigged, video):
    rig = rigged(Dialect.JELLYFIN_10_11)
    rig.library.add_film("Tide", video, runtime=100, link_target="/cloud/a.mkv")
    assert await failures(rig, mapped("/cloud", video.parent)) == {}
    assert rig.server.reads.requests == 0


@pytest.mark.parametrize(("dialect", "grade"), [(Dialect.JELLYFIN_10_11, "warning"), (Dialect.JELLYFIN_12, "failed")])
async def test_a_library_where_the_plugin_is_turned_off_is_named(rigged, video, dialect, grade):
    rig = rigged(dialect)
    rig.library.add_film("Tide", video, runtime=100)
    rig.library.disabled_providers["Films"] = ["Media Preview Bridge"]
    said = "marker plugin (den): Media Preview Bridge is turned off for the library Films"
    assert f"{grade:<8}{said}" in (await doctor(rig)).output
    assert said not in (await doctor(rig, "[exclude]\nlibraries = ['Films']")).output


async def test_a_feed_that_repeats_itself(rig):
    rig.library.feed_ignores_dates = True
    assert "warning change feed (den)" in (await doctor(rig)).output


async def test_a_missing_plugin_is_told_from_a_disabled_one(rigged):
    rig = rigged(plugins=())
    fix = (await failures(rig))["marker plugin"]
    assert "manifest.json" in fix and "restart the server" in fix
    rig.server.install(PluginKind.BRIDGE).active = False
    assert "Media Preview Bridge is disabled. Enable it" in (await failures(rig))["marker plugin"]


async def test_an_item_stops_naming_a_removed_plugin_and_keeps_its_markers_if_it_returns(rig):
    (episode,) = rig.add_series(1)
    await rig.start()
    await rig.found(episode, credits(1700, 1800))
    for active in (False, True):
        rig.server.plugin(PluginKind.BRIDGE).active = active
        await rig.tick("refresh", "reconcile")
        assert (len(rig.state(episode).ours), "is disabled" in rig.why_lacking(episode)) == (active, not active)


@pytest.mark.parametrize(
    ("setting", "idle", "working"),
    [
        ("paths", ["/mnt/user/Films", "/mnt/user/*/Extras"], ["/media/Films/Extras", "/media/*/Extras", "*.iso"]),
        ("users", ["Mum,Kids"], ["mum", "Kids"]),
        ("series", ["Harbor", "Harb"], ["harbour"]),
    ],
)
async def test_rules_that_match_nothing(rig, setting, idle, working):
    series = rig.library.add_series("Harbour")
    rig.library.add_episode(series, 1, 1, form="strm")
    users = [rig.audience.user(name) for name in ("Mum", "Kids")]
    by_id = {"users": [users[0].id], "series": [series.id]}.get(setting, [])
    result = await doctor(rig, f"[exclude]\n{setting} = {[*idle, *working, *by_id]}", "--json")
    warnings = [check["detail"] for check in json.loads(result.stdout)["checks"] if check["result"] == "warning"]
    assert [warning.split("'")[1] for warning in warnings] == idle


async def test_it_names_an_auto_skip_client_with_no_session_and_a_player_that_refuses_remote_control(rig):
    rig.audience.connect("ann", client="Jellyfin Android TV")
    rig.audience.connect("ann", client="Roku", remote_control=False).play(rig.library.add_film("Tide"))
    said = (await doctor(rig, "[[auto_skip]]\nclients = ['Android TV', 'roku']")).output
    assert "'Android TV', which matches no session" in said and "are: Jellyfin Android TV, Roku" in said
    assert ("'Roku' refuses remote control" in said, "'roku', which" in said) == (True, False)
