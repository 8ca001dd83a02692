"""Setting up in the browser, and changing settings without a restart."""

import asyncio
import json
import re
from datetime import UTC, datetime

import pytest
from playwright.async_api import expect

from sidecar.config.loading import READ_AT_START, ConfigError, load_settings
from sidecar.config.settings import Settings
from sidecar.runtime.clock import HOUR
from tests.console.scenes import TOKEN, follow
from tests.health.receiver import Receiver
from tests.rig import credits, intro, until
from tests.standin.https import behind_https


def den(rig, **changes):
    return {"name": "den", "url": rig.server.url, "api_key": rig.server.api_key} | changes


async def change(rig, status=200, **changes):
    reply = await rig.client.patch("/api/settings", json={name.replace("__", "."): v for name, v in changes.items()})
    assert reply.status_code == status, reply.text
    rig.settings, rig.store, rig.pipeline = rig.daemon.settings, rig.daemon.store, rig.daemon.pipelines.get("den")
    if rig.pipeline:
        await rig.tick("poll")
    return reply.json().get("detail")


async def test_settings_that_are_changed_on_the_page_reach_players(rig, hosted, page, tmp_path):
    (episode,) = rig.add_series(1)
    await hosted(rig)
    await change(rig, servers=[den(rig)])
    await rig.found(episode, intro(10, 60), credits(1700, 1800))
    rig.host.start()

    await page.goto(f"{rig.url}/settings")
    await page.get_by_label("Intro in Shows").uncheck()
    await page.get_by_label("Recap everywhere").uncheck()
    await page.locator('[data-name="publish.start_delay_seconds"]').get_by_label("Credits").fill("4")
    await page.locator('[data-name="exclude.libraries"]').get_by_label("Shows").check()
    await page.get_by_role("button", name="Save").click()
    await expect(page.get_by_role("status")).to_have_text("Saved, and in effect.")
    await until(lambda: rig.markers(episode) == [("credits", 1704, 1800)], 60)
    await expect(page.get_by_label("Intro in Shows")).not_to_be_checked()
    await expect(page.locator('[data-name="exclude.libraries"]').get_by_label("Shows")).to_be_checked()
    assert await page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    saved = json.loads((tmp_path / "data/settings.json").read_text())
    assert (saved.pop("types.off"), saved.pop("types.off_in.intro")) == (["recap"], ["Shows"])
    assert saved.keys() == {"servers", "publish.start_delay_seconds", "exclude.libraries"}
    assert (tmp_path / "config.toml").read_text() == ""


async def test_the_key_stays_out_of_the_address_when_the_script_does_not_load(rig, hosted, page):
    await hosted(rig)
    await page.route("**/settings.js", lambda route: route.abort())
    await page.goto(rig.url)
    await page.get_by_label("Address").fill(rig.server.url)
    await page.get_by_label("API key").fill("s3cret")
    async with page.expect_request(lambda request: request.is_navigation_request()) as sent:
        await page.get_by_label("API key").press("Enter")
    assert "s3cret" not in (await sent.value).url


async def test_what_is_typed_before_the_script_has_loaded_is_saved(rig, hosted, page, tmp_path):
    await hosted(rig)
    await change(rig, servers=[den(rig)])
    held = asyncio.Queue()
    await page.route("**/settings.js", lambda route: held.put_nowait(route), times=1)
    await page.goto(f"{rig.url}/settings", wait_until="commit")
    await page.locator('[data-name="publish.start_delay_seconds"]').get_by_label("Credits").fill("4")
    await (await held.get()).continue_()
    await page.wait_for_load_state()

    await page.get_by_role("button", name="Save").click()

    await expect(page.get_by_role("status")).to_have_text("Saved, and in effect.")
    saved = json.loads((tmp_path / "data/settings.json").read_text())
    assert saved.keys() == {"servers", "publish.start_delay_seconds"}
    assert saved["publish.start_delay_seconds"]["credits"] == 4


async def test_a_change_keeps_sign_ins_and_requests_and_outlives_a_restart(rig, hosted, tmp_path):
    episodes = rig.add_series(3)
    rig.library.add_episode(episodes[0].parent.parent, 2, 1, runtime=1800, size=5)
    client = await hosted(rig, f"[console]\ntoken = '{TOKEN}'")
    assert (await client.patch("/api/settings", json={})).status_code == 401
    await client.post("/sign-in", data={"token": TOKEN})
    await change(rig, servers=[den(rig)])
    series = (await client.get("/api/library?q=Harbour")).json()["series"][0]["id"]
    assert len((await client.post(f"/api/series/den/{series}/scan")).json()["requested"]) == 4

    await change(rig, queue__limit=2)

    queue, status = [(await client.get(f"/api/{name}")).json() for name in ("queue", "status")]
    assert (queue["limit"], len(queue["waiting"]), status["servers"][0]["backlog"]) == (2, 2, 4)
    assert load_settings(tmp_path / "config.toml") == rig.settings
    assert (tmp_path / "data/settings.json").stat().st_mode & 0o077 == 0
    await change(rig, queue__limit=None)
    assert rig.settings.queue.limit == 20


async def test_the_file_and_the_environment_win_and_are_named(rig, hosted, monkeypatch):
    await hosted(rig)
    await change(rig, servers=[den(rig)], demand__lookahead=5, demand__backfill="all", queue__limit=7)
    monkeypatch.setenv("SIDECAR_DEMAND__BACKFILL", "pilots")
    monkeypatch.setenv("SIDECAR_URL", rig.server.url)
    monkeypatch.setenv("SIDECAR_API_KEY", rig.server.api_key)
    client = await hosted(rig, "[demand]\nlookahead = 1")

    assert "config.toml" in await change(rig, 422, demand__lookahead=2)
    assert "SIDECAR_API_KEY, SIDECAR_URL" in await change(rig, 422, servers=[])
    settings, page = rig.settings, (await client.get("/settings")).text
    assert (settings.demand.lookahead, settings.demand.backfill, settings.queue.limit) == (1, "pilots", 7)
    assert [server.name for server in settings.servers] == ["main"]
    assert re.findall(r'data-name="(\S+)" data-control="\w+" disabled', page) == [
        "servers",
        "demand.lookahead",
        "demand.backfill",
    ]
    assert "set by SIDECAR_DEMAND__BACKFILL" in page


async def test_a_stored_key_is_never_shown_and_never_sent_to_a_new_address(rig, rigged, hosted, tmp_path, events):
    elsewhere, client = rigged().server, await hosted(rig)
    await change(rig, servers=[den(rig)], tracearr={"url": rig.server.url, "api_key": "tracearr-s3cret"})
    await change(rig, servers=[{"name": "den", "url": f"{rig.server.url}/", "tracearr_server_id": "7"}])
    assert rig.pipeline.link.up

    moved, from_file = {"url": elsewhere.url}, {"url": elsewhere.url, "api_key_file": str(tmp_path / "config.toml")}
    for changes in ({"servers": [moved]}, {"tracearr": moved}):
        assert "Type the API key" in await change(rig, 422, **changes)
    assert "may have only" in await change(rig, 422, servers=[from_file])
    assert "not a setting" in await change(rig, 422, tracearr__url=elsewhere.url)
    assert elsewhere.requests == []
    shown = (await client.get("/settings")).text + (await client.get("/setup")).text + str(events())
    assert rig.server.api_key not in shown and "s3cret" not in shown
    assert not any(rig.server.api_key.encode() in path.read_bytes() for path in (tmp_path / "data").glob("sidecar.db*"))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"queue__limit": 0, "demand__lookahead": 1}, '"Files that may wait for a scan" under Queue is wrong: it'),
        ({"console__token": "mine"}, "not a setting"),
        ({"publish__edl": True}, '"Write EDL files" under Publishing writes beside the videos, so "The same folder'),
        ({"servers": [{"url": "http://127.0.0.1?k=1", "api_key": "k"}]}, 'the key goes in "API key"'),
        ({"servers": "den"}, "is a list"),
        ({"servers": [{"url": "nas:8096", "api_key": "k"}]}, '"Address" under Servers is wrong: write the whole'),
        ({"servers": [{"url": None, "api_key": "k"}]}, 'Fill in "Address" under Servers'),
        ({"publish__end_advance_seconds": {"intro": -1}}, '"End markers earlier" under Publishing is wrong'),
        ({"notify__urls": ["s3cret"]}, "Address 1 is not an Apprise address"),
    ],
)
async def test_a_wrong_change_is_refused_whole(rig, hosted, tmp_path, changes, message):
    await hosted(rig)
    daemon = rig.host.daemon
    assert message in await change(rig, 422, **changes)
    assert rig.host.daemon is daemon and not (tmp_path / "data/settings.json").exists()


async def test_the_page_has_every_setting_and_the_servers_lists(rig, hosted):
    episodes = rig.add_series(3)
    rig.audience.user("<b>Ann")
    client = await hosted(rig)
    await change(rig, servers=[den(rig)])
    await rig.found(episodes[0], credits(1700, 1800))
    page = (await client.get("/settings")).text
    sections = {name.partition(".")[0] for name in re.findall(r'data-name="(\S+)"', page)}
    assert sections >= Settings.model_fields.keys() - set(READ_AT_START)
    assert 'value="Shows"' in page and 'value="&lt;b&gt;Ann"' in page
    assert re.search(r"all\s*: about 135\sMB", page)


async def test_a_test_alert_gives_the_cause_of_a_failure_and_no_secret(rig, hosted):
    client = await hosted(rig)
    with Receiver() as first, Receiver() as second:
        await change(rig, notify__urls=[f"{first.address}, {second.address}"])
        second.status = 401
        reply = await client.post("/api/alerts/test")
    assert (first.titles, reply.status_code) == (["test"], 503)
    assert "reach Address 2 (json): it answered with HTTP status 401." in reply.text
    assert "s3cret" not in reply.text + (await client.get("/settings")).text


async def test_a_second_tab_removes_the_address_that_was_unticked(rig, hosted, page):
    await hosted(rig)
    one, two, three = (f"json://127.0.0.1/never-sent-to-{n}" for n in range(3))
    await change(rig, servers=[den(rig)], notify__urls=[one, two])
    await page.goto(f"{rig.url}/settings")
    await change(rig, notify__urls=[two, three])

    await page.get_by_label("Address 1 (json)").uncheck()
    await page.get_by_role("button", name="Save").click()
    await expect(page.get_by_role("alert").filter(has_text="out of date")).to_be_visible()
    await page.get_by_label("Address 1 (json)").check()
    await page.get_by_label("Address 2 (json)").uncheck()
    await page.get_by_role("button", name="Save").click()

    await expect(page.get_by_role("status")).to_have_text("Saved, and in effect.")
    assert [url.get_secret_value() for url in rig.host.daemon.settings.notify.urls] == [three]


async def test_a_servers_refusal_names_the_pages_fields(rig, hosted):
    await hosted(rig)
    for wrong in ({"api_key": "wrong"}, {"url": f"{rig.server.url}/elsewhere"}):
        assert not re.search(r"api_key|\burl\b", await change(rig, 422, servers=[den(rig, **wrong)]))


async def test_a_pause_holds_scans_until_its_end(rig, hosted):
    first, second = rig.add_series(2)
    client = await hosted(rig)
    end = datetime.fromtimestamp(rig.clock.now() + HOUR, UTC)
    await change(rig, servers=[den(rig)], scan__paused_until=end.isoformat())
    await rig.watch(first)
    await rig.tick("reconcile")
    assert (await rig.work(), [problem.kind for problem in rig.daemon.health.problems()]) == (0, ["paused"])
    assert "paused" in (await client.get(f"/api/items/den/{second.id}")).json()["file"]["why"]

    await rig.tick("poll", after=HOUR)
    assert await rig.work() and rig.markers(second) and rig.daemon.health.problems() == []


async def test_a_library_is_browsed_by_name_in_pages(rig, serve):
    for n in range(51):
        rig.add_series(1, f"Series {n:02}")
    rig.library.add_film("Tide", runtime=100)
    client = await serve(rig)
    links = dict(re.findall(r'href="(/library/\S+)">Browse (\w+)', (await client.get("/library")).text))
    pages = {name: (await client.get(link)).text for link, name in links.items()}
    assert "Tide" in pages["Films"] and "Series 0" not in pages["Films"]
    assert re.findall(r">Series (\d+)<", pages["Shows"]) == [f"{n:02}" for n in range(50)]
    following = re.search(r'rel="next" href="(\S+)"', pages["Shows"])[1]
    assert re.findall(r">Series (\d+)<", (await client.get(following)).text) == ["50"]


def test_damaged_saved_settings_are_named(tmp_path, monkeypatch):
    monkeypatch.setenv("SIDECAR_DATA_DIR", str(tmp_path))
    for content in ("{", '{"queue.limit": 0}'):
        (tmp_path / "settings.json").write_text(content)
        with pytest.raises(ConfigError, match=r"settings\.json"):
            load_settings(None)


async def test_a_self_signed_server_is_set_up_from_the_page(rigged, hosted, page, tmp_path):
    rig = rigged()
    rig.add_series(1)
    await hosted(rig)
    rig.host.start()
    async with behind_https(rig.server, tmp_path) as url:
        await page.goto(rig.url)
        await page.get_by_label("Address").fill(url)
        await page.get_by_label("API key").fill(rig.server.api_key)
        await page.get_by_role("button", name="Test and continue").click()
        await expect(page.get_by_role("alert").filter(has_text="Trust its certificate")).to_be_visible()
        await page.get_by_label("Trust its certificate").check()
        await follow(page.get_by_role("button", name="Test and continue"))
        await expect(page.get_by_role("button", name="Use these libraries")).to_be_visible()
