"""Set-up's libraries and plugin, going live, and leaving."""

import json
import re

import httpx
import pytest
from playwright.async_api import expect

from sidecar.publish.installer import QUIET_SECONDS
from sidecar.runtime.errors import Problem
from tests.console.scenes import TOKEN, api, button, follow
from tests.console.test_settings import change, den
from tests.rig import ThreadScanner, credits, intro, until
from tests.standin import Dialect, PluginKind
from tests.standin.packages import DEFAULT_SETTINGS, REPOSITORY
from tests.standin.recordings import needs_recordings, plugin_exchanges

OWN = {"Name": "The admin's own", "Url": "http://127.0.0.1/own.json", "Enabled": False}
TRIGGERS = [{"Type": "WeeklyTrigger", "DayOfWeek": "Sunday", "TimeOfDayTicks": 5}]
SKIPPER = (PluginKind.INTRO_SKIPPER_D,)


async def press(rig, path, status=200, **body):
    reply = await rig.client.post(f"/api/servers/den/{path}", json=body)
    assert reply.status_code == status, reply.text
    return reply.text


async def set_up(rig, hosted, config=""):
    await hosted(rig, config)
    await change(rig, servers=[den(rig)])


async def restart_sidecar(rig, hosted):
    await hosted(rig)
    await change(rig)


async def come_back(rig):
    for _ in range(6):
        await rig.tick("poll", "install", "probe", after=10)


async def test_from_an_empty_folder_and_no_plugin_to_a_marker_on_an_old_film(rigged, hosted, page, videos):
    rig = rigged(plugins=())
    film = rig.library.add_film("Tide", videos[0].path)
    private = rig.library.add_film("Wedding", videos[1].path, library="Private")
    rig.clock.advance(5 * 365 * 86400)
    rig.server.packages.repositories = [OWN]
    client = await hosted(rig, scanner=ThreadScanner)
    rig.host.start()
    assert (await client.get("/healthz")).json()["problems"][0]["kind"] == "no_server"

    await page.goto(rig.url)
    await page.get_by_label("Address").fill(f"{rig.server.url}/web/")
    await page.get_by_label("API key").fill("wrong")
    await button(page, "Test and continue").click()
    await expect(page.get_by_role("alert").filter(has_text="refused the API key")).to_be_visible()
    await page.get_by_label("API key").fill(rig.server.api_key)
    await follow(button(page, "Test and continue"))
    await expect(page.locator("#total")).to_have_text(re.compile(r"[1-9][\d.]* MB"))
    both = await page.locator("#total").inner_text()
    await page.get_by_label("Private").uncheck()
    await expect(page.locator("#total")).not_to_have_text(both)
    assert rig.server.reads.requests == 0
    await follow(button(page, "Use these libraries"))

    await expect(page.get_by_text("has no plugin that takes markers")).to_have_count(1)
    rig.clock.advance(QUIET_SECONDS)
    await button(page, "Install, and restart once nobody is watching").click()
    await until(lambda: rig.server.packages.restarts)
    await expect(page.get_by_text("takes markers through Intro Skipper")).to_be_visible()
    await expect(page.get_by_text("It is off.")).to_be_visible()
    await follow(page.get_by_role("link", name="Continue the dry run"))
    await follow(page.get_by_role("button", name="Scan Tide"))
    await page.locator("figure.skipped img").first.wait_for(timeout=180_000)
    assert rig.markers(film) == []
    await follow(button(page, "Go live"))

    await until(lambda: rig.types(film) == ["credits"], 60)
    assert (rig.server.packages.restarts, private.reads.requests) == (1, 0)
    assert [one["Url"] for one in rig.server.packages.repositories] == [OWN["Url"], REPOSITORY]

    await follow(page.get_by_role("link", name="Settings"))
    await follow(page.get_by_role("link", name="See what players would lose"))
    await expect(page.get_by_text("1 credits marker")).to_be_visible()
    await button(page, "Take our markers away").click()
    await expect(page.get_by_text("Our markers are gone")).to_be_visible()
    await button(page, "Turn its analysis back on").click()
    await until(lambda: rig.server.packages.triggers)
    assert (rig.markers(film), rig.server.packages.settings) == ([], DEFAULT_SETTINGS)


async def test_nothing_is_read_until_the_libraries_are_chosen_even_after_a_restart(rig, hosted):
    first, second = rig.add_series(2)
    await hosted(rig)
    await change(rig, servers=[den(rig, awaits_libraries=True)], demand__backfill="all")
    await restart_sidecar(rig, hosted)
    await rig.watch(first)
    await rig.tick("refresh", "backfill", "reconcile")
    assert (await rig.client.post(f"/api/items/den/{first.id}/scan")).status_code == 422
    await rig.client.get("/doctor")
    assert (await rig.work(), rig.server.reads.requests) == (0, 0)
    assert "/setup?server=den" in (await rig.client.get("/")).text

    assert "at least one" in await press(rig, "libraries", 422, chosen=[])
    await press(rig, "libraries", chosen=[rig.pipeline.link.libraries[0].id])

    await rig.tick("poll", "refresh")
    assert await rig.work() and rig.markers(second) and rig.daemon.health.problems() == []


async def test_a_second_server_waits_alone_and_its_choice_spares_the_first(rig, rigged, hosted, page):
    (episode,), attic = rig.add_series(1), rigged()
    attic.add_series(1)
    attic.library.add_film("Tide")
    await set_up(rig, hosted)
    rig.host.start()
    await page.goto(f"{rig.url}/settings")
    await button(page.locator("#servers"), "Add").click()
    row = page.locator("#servers .table-row").last
    for label, text in {"Address": attic.server.url, "API key": attic.server.api_key, "Name": "attic"}.items():
        await row.get_by_label(label).fill(text)
    await follow(button(page, "Save"))
    assert rig.daemon.rules.waiting == ["attic"]

    await page.get_by_label("Shows").uncheck()
    await follow(button(page, "Use these libraries"))

    wanted = {
        name: [one.name for one in pipeline.link.libraries if rig.daemon.rules.wants(one)]
        for name, pipeline in rig.daemon.pipelines.items()
    }
    assert (wanted, rig.daemon.rules.waiting) == ({"den": ["Shows"], "attic": ["Films"]}, [])
    assert (await rig.client.post(f"/api/items/den/{episode.id}/scan")).is_success


@pytest.mark.parametrize(
    ("dialect", "plugins", "name", "version"),
    [
        (Dialect.JELLYFIN_10_10, (), "MediaSegments API", "1.0.2.0"),
        (Dialect.JELLYFIN_10_11, (PluginKind.OLD_BRIDGE,), "Intro Skipper", "1.10.11.20"),
        (Dialect.JELLYFIN_12, (), "Intro Skipper", "12.0.1.0"),
    ],
)
async def test_the_restart_waits_for_consent_and_for_every_player(rigged, hosted, dialect, plugins, name, version):
    rig = rigged(dialect, plugins=plugins)
    packages = rig.server.packages
    await set_up(rig, hosted)
    await press(rig, "plugin")
    await rig.tick("install")
    listener = rig.audience.connect("ann")
    listener.play_music()
    await press(rig, "restart?agreed=true")
    await restart_sidecar(rig, hosted)
    await rig.tick("install")
    rig.audience.viewers.clear()
    await rig.tick("install", after=QUIET_SECONDS / 2)
    assert packages.restarts == 0

    await rig.tick("install", after=QUIET_SECONDS)
    assert "is restarting" in (await rig.client.get("/setup")).text
    await come_back(rig)

    assert [one.name for one in rig.pipeline.publisher.reach.plugins] == [name]
    assert (packages.restarts, rig.library.plugins[-1].version, packages.settings) == (1, version, DEFAULT_SETTINGS)


async def test_a_restart_by_someone_else_uses_up_the_consent(rigged, hosted):
    rig = rigged(plugins=())
    await set_up(rig, hosted)
    await press(rig, "plugin", restart=True, stop_analysis=True)
    await rig.pipeline.link.server.api.send("POST", "/System/Restart")
    await come_back(rig)
    assert (rig.server.packages.restarts, rig.server.packages.triggers) == (1, [])


async def test_a_failed_install_names_its_cause_and_can_be_tried_again(rigged, hosted):
    rig = rigged(plugins=())
    packages = rig.server.packages
    packages.repositories, (*for_10_11, for_12) = [OWN], packages.manifests.pop(REPOSITORY)
    await set_up(rig, hosted)
    assert "could not find Intro Skipper" in await press(rig, "plugin", 503, restart=True)
    packages.manifests[REPOSITORY] = for_10_11
    assert "no build for Jellyfin 12" in await press(rig, "plugin", 503, restart=True)
    for_10_11.append(for_12)
    for_12.downloads = False
    assert "failed, or was damaged" in await press(rig, "plugin", 503, restart=True)
    await rig.tick("install")
    assert (packages.waiting, packages.restarts) == ([], 0)

    for_12.downloads = True
    await press(rig, "plugin")

    assert (packages.waiting, packages.repositories[0], len(packages.repositories)) == ([for_12], OWN, 2)


async def test_the_analysis_goes_off_and_back_on_with_the_admins_settings_whole(rigged, hosted):
    rig = rigged(plugins=SKIPPER)
    packages = rig.server.packages
    own = DEFAULT_SETTINGS | {"MinimumIntroDuration": 20, "ScanPreview": False}
    packages.settings, packages.triggers = dict(own), TRIGGERS
    await set_up(rig, hosted)
    await rig.tick("install")
    assert "Turn its analysis off" in (await rig.client.get("/setup")).text and packages.settings == own

    for _ in range(2):
        await press(rig, "analysis?on=false")
    assert [name for name, value in packages.settings.items() if value] == [
        "UpdateMediaSegments",
        "MinimumIntroDuration",
    ]
    assert packages.triggers == []
    packages.settings["ExcludeSeries"] = "Harbour"
    await restart_sidecar(rig, hosted)
    await press(rig, "analysis?on=true")

    assert (packages.settings, packages.triggers) == (own | {"ExcludeSeries": "Harbour"}, TRIGGERS)


async def answer_from_recording(rig, dialect, *notes):
    """The server's API then gives the replies that have these notes. Gives the bodies that it is sent, by path."""
    await rig.start()
    recorded, sent = [one for one in plugin_exchanges(dialect) if one["note"].startswith(notes)], {}

    def answer(request):
        def kind(line):
            return re.sub(r"(Packages(/Installed)?|Plugins)/[^/]+|\?.*", r"\1", line)

        sent[request.url.path] = json.loads(request.content) if request.content else dict(request.url.params)
        asked = kind(f"{request.method} {request.url.path}")
        found = next(one for one in recorded if kind(one["request"]) == asked)
        # The recording installed the Bridge, from a repository on its own machine.
        text = re.sub(r"http://[\d.:]+/j\d+\.json", REPOSITORY, json.dumps(found["reply"]))
        return httpx.Response(found["status"], text=text if found["reply"] is not None else "")

    rig.pipeline.link.server.api._client = httpx.AsyncClient(transport=httpx.MockTransport(answer))
    return sent


@needs_recordings
@pytest.mark.parametrize(
    ("dialect", "notes", "refusal"),
    [
        (Dialect.JELLYFIN_10_11, ["the manifest is out"], "could not find"),
        (Dialect.JELLYFIN_10_11, ["the manifest lists", "the download fails"], "failed, or was damaged"),
        (Dialect.JELLYFIN_10_11, ["the manifest lists", "install the Bridge"], ""),
        (Dialect.JELLYFIN_12, ["the manifest lists", "install the Bridge"], "no build for Jellyfin 12"),
    ],
)
async def test_installing_on_a_real_servers_replies(rigged, dialect, notes, refusal):
    rig = rigged(dialect, plugins=())
    sent = await answer_from_recording(rig, dialect, "before adding", "add a repository", *notes)
    if refusal:
        with pytest.raises(Problem, match=refusal):
            await rig.pipeline.installer.install()
    else:
        await rig.pipeline.installer.install()
        assert sent["/Packages/Installed/Intro Skipper"]["version"] == "10.11.0.3"
    assert [one["Name"] for one in sent["/Repositories"]] == ["The admin's own", "Intro Skipper"]


@needs_recordings
async def test_only_the_analysis_changes_in_a_real_intro_skippers_settings(rigged):
    rig, notes = rigged(Dialect.JELLYFIN_10_10, plugins=()), ("Intro Skipper's", "send one key", "remove its trigger")
    sent = await answer_from_recording(rig, Dialect.JELLYFIN_10_10, *notes)
    (real,) = (one["reply"] for one in plugin_exchanges(Dialect.JELLYFIN_10_10) if "'s defaults" in one["note"])

    await rig.pipeline.installer.set_analysis(False)

    off = dict.fromkeys(["AutoDetectIntros", "ScanIntroduction", "ScanCredits", "ScanRecap", "ScanPreview"], False)
    assert sent["/Plugins/c83d86bba1e04c35a113e2101cf4ee6b/Configuration"] == real | off
    assert sent["/ScheduledTasks/eed9a58097ab2f196265820308ec2e1c/Triggers"] == []


async def test_leaving_says_what_goes_and_nothing_comes_back(rigged, hosted, tmp_path):
    rig = rigged(plugins=SKIPPER)
    first, second, third = rig.add_series(3)
    rig.server.plugin(*SKIPPER).analyse(first, "intro", 10, 200)
    await set_up(rig, hosted)
    folder = tmp_path / "media" / first.path.rpartition("/")[0].removeprefix("/media/")
    folder.mkdir(parents=True)
    for episode in (first, second):
        with (folder / episode.path.rpartition("/")[2]).open("wb") as video:
            video.truncate(episode.size)
    await change(rig, paths=[{"server_path": "/media", "local_path": str(tmp_path / "media")}], publish__edl=True)
    for episode in (first, second):
        await rig.found(episode, intro(10, 60), credits(1700, 1800))
    losses = re.findall(r">(\d \w+ \w+)<", (await rig.client.get("/settings/leave")).text)
    assert losses == ["1 intro marker", "2 credits markers", "2 EDL files"]

    with rig.server.lock:  # the server cannot answer, so leaving cannot end yet
        await rig.client.post("/api/leave", json={})
        refusal = await rig.client.patch("/api/settings", json={"publish.dry_run": False})
    assert (refusal.status_code, "being taken away" in refusal.text) == (422, True)
    assert await rig.host.leaving == []
    await rig.tick("changes", "reconcile")
    await restart_sidecar(rig, hosted)
    await rig.watch(second)
    await rig.found(third, credits(1700, 1800))
    await rig.tick("changes", "reconcile")

    assert [rig.markers(one) for one in (first, second, third)] == [[("intro", 10, 200)], [], []]
    assert list(folder.glob("*.edl")) == []
    await change(rig, publish__dry_run=False)
    await rig.daemon.catalog.states.catch_up()
    await rig.tick("changes", "reconcile")
    assert rig.types(second) == ["intro", "credits"]


async def test_leaving_can_put_a_replaced_marker_back_beside_the_running_jobs(rigged, hosted):
    rig = rigged(plugins=SKIPPER)
    (episode,) = rig.add_series(1)
    rig.server.plugin(*SKIPPER).analyse(episode, "intro", 10, 200)
    await set_up(rig, hosted)
    await rig.found(episode, intro(10, 60), credits(1700, 1800))
    await rig.client.put(api(episode, "/segments/intro"), json={"spans": [{"start": 10, "end": 70}], "replace": True})
    assert rig.markers(episode)[0] == ("intro", 10, 70)
    rig.host.start()

    await rig.client.post("/api/leave", json={"put_back": True})

    assert (await rig.host.leaving, rig.markers(episode)) == ([], [("intro", 10, 200)])


async def test_leaving_is_refused_where_the_config_file_would_publish_again(rig, hosted):
    (episode,) = rig.add_series(1)
    await set_up(rig, hosted, "[publish]\ndry_run = false")
    await rig.found(episode, credits(1700, 1800))
    reply = await rig.client.post("/api/leave", json={})
    assert (reply.status_code, "config.toml" in reply.text, rig.types(episode)) == (422, True, ["credits"])


@pytest.mark.parametrize(
    ("dialect", "plugins", "shown"),
    [
        (Dialect.JELLYFIN_12, (PluginKind.BRIDGE,), []),
        (Dialect.JELLYFIN_10_10, (PluginKind.INTRO_SKIPPER_A,), ["allow_overwrite"]),
        (Dialect.EMBY_4_9, (PluginKind.BRIDGE,), ["skip_previews_on_emby"]),
    ],
)
async def test_settings_shows_what_applies_to_the_servers(rigged, hosted, dialect, plugins, shown):
    rig = rigged(dialect, plugins=plugins)
    await set_up(rig, hosted)
    page = (await rig.client.get("/settings")).text
    assert re.findall("allow_overwrite|skip_previews_on_emby|tracearr_server_id", page) == shown


async def test_the_header_is_one_line_on_a_phone(rig, serve, page):
    await serve(rig, {"token": TOKEN})
    await page.goto(f"{rig.url}/settings")
    await page.get_by_label("Token").fill(TOKEN)
    await follow(page.get_by_role("button"))
    for width in (320, 360, 390, 412, 440, 480, 740):
        await page.set_viewport_size({"width": width, "height": 800})
        assert (await page.locator("header").bounding_box())["height"] < 60, width
        assert await page.evaluate("document.documentElement.scrollWidth") <= width


async def test_an_old_film_is_prepared_unasked_however_late_the_libraries_are_chosen(rig, hosted):
    film = rig.library.add_film("Tide", runtime=1800, size=10**9)
    rig.clock.advance(5 * 365 * 86400)
    await hosted(rig)
    await change(rig, servers=[den(rig, awaits_libraries=True)])
    for after in (0, 86400):
        await rig.tick(*rig.pipeline.jobs, after=after)
    assert await rig.work() == 0

    await press(rig, "libraries", chosen=[rig.pipeline.link.libraries[0].id])

    await rig.tick(*rig.pipeline.jobs)
    await rig.work()
    assert rig.types(film) == ["credits"]


async def test_a_library_that_is_added_during_set_up_can_be_left_out(rig, hosted):
    rig.add_series(1)
    await hosted(rig)
    await change(rig, servers=[den(rig, awaits_libraries=True)])
    rig.library.add_film("Wedding", library="Private")
    shows, _ = re.findall(r'name="chosen" value="(\w+)"', (await rig.client.get("/setup")).text)
    assert "Preparing first plays" not in (await rig.client.get("/")).text

    await press(rig, "libraries", chosen=[shows])

    assert rig.daemon.settings.exclude.libraries == ["Private"]


@pytest.mark.parametrize("sidecar_restarts", [False, True])
async def test_the_restart_spares_a_viewer_who_is_between_two_episodes(rigged, hosted, sidecar_restarts):
    rig = rigged(plugins=())
    (episode,) = rig.add_series(1)
    await set_up(rig, hosted)
    rig.audience.connect("ann").play(episode)
    await rig.tick("poll", after=600)
    rig.audience.viewers.clear()
    await press(rig, "plugin", restart=True)
    if sidecar_restarts:
        await restart_sidecar(rig, hosted)
    await rig.tick("poll", "install", after=5)
    assert rig.server.packages.restarts == 0
    await rig.tick("poll", "install", after=QUIET_SECONDS)
    assert rig.server.packages.restarts == 1
