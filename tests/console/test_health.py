"""Every page, command and probe shows one health list, and each problem on it ends by itself."""

import asyncio
import html
import json
import re
from pathlib import Path

import httpx
import pytest
from click.testing import CliRunner

from sidecar.cli import main
from sidecar.runtime.clock import HOUR
from tests.console.scenes import BEARER, PAGE, TOKEN, every_page
from tests.faults.test_data_folder import full, read_only
from tests.rig import credits
from tests.standin import Fault, PluginKind

JUNK = Path(__file__)  # it can be read, which is all that these tests ask of a file


@pytest.fixture
def started(serve):
    async def start(rig, **settings):
        rig.client = await serve(rig, **settings)
        await rig.tick("reconcile", "probe")
        return rig

    return start


async def command(rig, *arguments):
    config = rig.folder / "config.toml"
    server = f"name = 'den'\nurl = '{rig.server.url}'\napi_key = '{rig.server.api_key}'"
    config.write_text(f"[console]\nport = {httpx.URL(rig.url).port}\n[[servers]]\n{server}")
    return await asyncio.to_thread(CliRunner().invoke, main, [*arguments, "--config", str(config)])


async def kinds(rig):
    """The kinds on the health list, once everything that shows the list is seen to agree."""
    health, status = [(await rig.client.get(path)).json() for path in ("/healthz", "/api/status")]
    listed = [problem["kind"] for problem in health["problems"]]
    metrics, page = [(await rig.client.get(path)).text for path in ("/metrics", "/")]
    assert listed == [problem["kind"] for problem in status["problems"] if problem["cause"] and problem["fix"]]
    assert listed == re.findall(r'sidecar_problems\{kind="(\w+)"\} 1', metrics)
    assert (health["status"] == "ok") == (">Running<" in page) == (not listed)
    assert (await command(rig, "status", "--check")).exit_code == bool(listed)
    return listed


async def test_a_missing_plugin_is_listed_until_it_is_installed(rigged, started):
    rig = await started(rigged(plugins=()))
    assert await kinds(rig) == ["no_plugin"]
    plain = await command(rig, "status")
    assert (plain.exit_code, "Install Intro Skipper" in plain.output) == (0, True)
    rig.server.install(PluginKind.BRIDGE)
    await rig.tick("probe", after=20)
    assert await kinds(rig) == []


async def test_auto_skip_excuses_no_missing_or_broken_plugin(rigged, started):
    rig = await started(rigged(plugins=()), auto_skip=[{}])
    assert await kinds(rig) == ["no_plugin"]
    rig.server.install(PluginKind.BRIDGE).active = False
    await rig.tick("probe", after=120)
    assert await kinds(rig) == ["no_plugin"]


async def test_a_provider_that_is_turned_off_is_listed_and_check_again_retries(rig, started):
    film = rig.library.add_film("Tide", JUNK, runtime=100)
    await started(rig)
    rig.library.disabled_providers["Films"] = ["Media Preview Bridge"]
    await rig.found(film, credits(70, 100))
    await rig.tick("probe", after=120)
    began = rig.clock.now()
    assert await kinds(rig) == ["provider_off"]
    assert "Publishes through" not in (await rig.client.get("/")).text
    await rig.tick("probe", after=HOUR)
    assert rig.daemon.health.problems()[0].since == began

    rig.library.disabled_providers.clear()
    assert "No check failed" in (await rig.client.get("/doctor")).text
    assert await kinds(rig) == []


async def test_the_doctor_is_not_green_in_a_dry_run(rig, started):
    await started(rig, publish={"dry_run": True})
    assert await kinds(rig) == ["dry_run"]
    assert "notice good" not in (await rig.client.get("/doctor")).text


async def test_an_open_doctor_tab_learns_of_a_new_problem(rig, started):
    await started(rig)
    polled = html.unescape(re.search(r'data-poll="(.+?)"', (await rig.client.get("/doctor")).text)[1])
    assert "No check failed" in (await rig.client.get(polled)).text
    rig.faults.add(Fault.UNAUTHORIZED)
    await rig.tick("poll")
    assert re.search("out of date.*refused the API key", (await rig.client.get(polled)).text, re.DOTALL)


async def test_the_doctor_retries_failed_writes_beside_the_daemon(rig, started):
    film = rig.library.add_film("Tide", JUNK, runtime=100)
    await started(rig)
    rig.faults.add(Fault.SERVER_ERROR, "writes")
    await rig.found(film, credits(70, 100))
    assert await kinds(rig) == ["publishing_fails"]
    report = json.loads((await command(rig, "doctor", "--json")).stdout)
    assert (report["ok"], report["checks"][0]["name"]) == (False, "marker plugin")

    rig.faults.clear()
    assert (await command(rig, "doctor")).exit_code == 0
    assert rig.markers(film) and await kinds(rig) == []


async def test_an_unmounted_disk_is_listed_until_it_is_back_and_no_data_is_read(rig, started, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    (disk / "a.mkv").write_bytes(b"v" * 100_000)
    series = rig.library.add_series("Private Lives")
    episodes = [rig.library.add_episode(series, 1, n, disk / "a.mkv", runtime=100) for n in (1, 2)]
    await started(rig)
    disk.rename(tmp_path / "away")
    viewer = await rig.watch(episodes[0])
    await rig.work()
    assert await kinds(rig) == ["reads_fail"]
    assert "2 files of Private Lives" in (await rig.client.get("/")).text
    assert "Private" not in (await rig.client.get("/healthz")).text

    viewer.stop()
    await rig.tick("poll", "probe", after=HOUR)
    assert await kinds(rig) == ["reads_fail"]
    (tmp_path / "away").rename(disk)
    await rig.tick("probe", after=20)
    assert (await kinds(rig), rig.server.reads.bytes) == ([], 0)


async def test_a_scan_that_works_hides_no_other_files_failure(rig, started):
    rig.library.add_episode(rig.library.add_series("Readable"), 1, 1, JUNK, runtime=100)
    (missing,), junk = rig.add_series(1), rig.library.add_film("Junk", JUNK, runtime=100)
    await started(rig)
    for item in (missing, junk):
        await rig.watch(item, item.name)
        await rig.work()
    await rig.tick("probe", after=20)
    assert await kinds(rig) == ["reads_fail"]
    assert "Will retry" in (await rig.client.get("/")).text
    assert "notice good" not in (await rig.client.get("/doctor")).text

    rig.library.remove(missing)
    await rig.tick("probe", after=20)
    assert await kinds(rig) == []


async def test_a_file_that_is_there_but_fails_is_read_ever_more_rarely(rig, started):
    film = rig.library.add_film("Tide", JUNK, runtime=100)
    await started(rig)
    rule = rig.faults.add(Fault.SHORT_RANGE, "media")
    viewer = await rig.watch(film)
    await rig.work()
    viewer.stop()
    await rig.tick("poll", after=HOUR)
    for _ in range(30):
        await rig.tick("probe", after=20)
    assert rule.hits < 40 and await kinds(rig) == ["reads_fail"]
    rig.faults.clear()
    await rig.tick("probe", after=HOUR)
    assert await kinds(rig) == []


async def test_queued_episodes_that_were_deleted_are_no_problem(rig, started):
    episodes = rig.add_series(2)
    await started(rig)
    await rig.watch(episodes[0])
    for episode in episodes:
        rig.library.remove(episode)
    assert await rig.work() == 2
    assert await kinds(rig) == []


async def test_the_doctors_unreadable_sample_joins_the_list(rig, started):
    rig.library.add_film("Missing")
    await started(rig)
    assert not (await rig.client.get("/api/doctor")).json()["ok"]
    assert await kinds(rig) == ["reads_fail"]


@pytest.mark.parametrize("trouble", [full, read_only])
async def test_a_database_that_cannot_be_written_is_probed_until_it_can(rig, started, trouble):
    await started(rig)
    await rig.watch(rig.library.add_film("Junk", JUNK, runtime=100))
    with trouble(rig.store):
        await rig.work()
        await rig.daemon.watch.tick(rig.clock.now())
        assert await kinds(rig) == ["cannot_save"]
    await rig.daemon.watch.tick(rig.clock.now())
    assert await kinds(rig) == []


async def test_a_decoder_that_failed_is_tried_again_with_no_scan(rig, started):
    await started(rig)
    rig.daemon.activity.scan_problem = "A module is missing."
    for wait, listed in ((0, ["decoder_fails"]), (300, [])):
        rig.clock.advance(wait)
        await rig.daemon.watch.tick(rig.clock.now())
        assert await kinds(rig) == listed


async def test_every_page_shows_the_list_once_and_no_page_without_a_sign_in_does(rig, serve):
    (episode,) = rig.add_series(1)
    client = await serve(rig, {"token": TOKEN}, publish={"dry_run": True})
    for path in [*every_page(episode), "/viewers", "/settings", "/no-such-page"]:
        page = (await client.get(path, headers=PAGE | BEARER)).text
        assert page.count('<p class="notice warn">This is a dry run') == 1, path
    for method, path in (("GET", "/sign-in"), ("PUT", "/sign-in"), ("POST", "/healthz")):
        page = (await client.request(method, path, headers=PAGE)).text
        assert ("<html" in page, "dry run" in page) == (True, False), path
