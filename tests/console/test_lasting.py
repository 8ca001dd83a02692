"""What a save of the settings keeps, and what outlasts a restart."""

import asyncio
from datetime import UTC, datetime

from playwright.async_api import expect

from sidecar.health.problems import Kind
from sidecar.runtime.clock import DAY, HOUR
from tests.console.scenes import TOKEN, api
from tests.console.test_settings import change, den
from tests.rig import ScriptedScanner, intro, until
from tests.store.transfers import exported

AUTO_SKIP = [{"users": ["ann"], "types": ["intro"]}]


async def test_a_save_that_cannot_be_written_changes_nothing(rig, hosted, tmp_path, monkeypatch):
    episodes = rig.add_series(2)
    await hosted(rig)
    await change(rig, servers=[den(rig)])

    def full_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("sidecar.config.saved.write_private", full_disk)
    assert "Nothing has changed" in await change(rig, 503, queue__limit=5)
    await rig.watch(episodes[0])
    await rig.work()
    assert (rig.settings.queue.limit, rig.waiting(), "credits" in rig.types(episodes[1])) == (20, [], True)


async def test_a_save_is_no_start_up_for_the_disks(rig, hosted):
    await hosted(rig)
    await change(rig, servers=[den(rig)])
    await rig.tick("refresh")
    episodes = rig.add_series(3)
    viewer = rig.audience.connect("ann")
    viewer.play(episodes[0], 600)
    viewer.disconnect()
    rig.clock.advance(HOUR)
    await change(rig, demand__backfill="all")
    await rig.tick("refresh", "backfill")
    assert rig.waiting() == []
    await change(rig, demand__speculate="always")
    await rig.tick("refresh", "backfill")
    assert len(rig.waiting()) == 3


async def test_a_save_keeps_playbacks_scans_and_back_offs(rig, hosted):
    episodes = rig.add_series(3)
    client = await hosted(rig)
    await change(rig, servers=[den(rig)])
    await rig.watch(episodes[0])
    rig.pipeline.admission.backoff.failed(rig.key(episodes[1]), "It broke.")
    await rig.tick("poll")
    before = rig.waiting(), (await client.get("/api/viewers")).json()
    await change(rig, scan__workers=3, servers=[den(rig, url=rig.server.url.replace("127.0.0.1", "localhost"))])
    assert (rig.waiting(), (await client.get("/api/viewers")).json()) == before
    assert (len(before[0]), len(rig.daemon.pool.scanners)) == (2, 3)


async def test_a_running_daemon_follows_a_rename_in_the_middle_of_a_request(rig, hosted):
    go = asyncio.Event()

    class Slow(ScriptedScanner):
        async def scan(self, *arguments):
            await go.wait()
            return await super().scan(*arguments)

    episodes = rig.add_series(3)
    client = await hosted(rig, scanner=Slow)
    rig.host.start()
    await change(rig, servers=[den(rig)])
    await client.post(api(episodes[0], "/scan-season"))
    await until(rig.daemon.queue.in_flight)
    await change(rig, servers=[den(rig, name="attic")], scan__workers=1)
    go.set()
    await until(lambda: all("credits" in rig.types(episode) for episode in episodes))
    assert {row["server"] for row in rig.rows("scans")} == {"attic"}


async def test_a_viewer_who_went_back_is_not_skipped_again(rig):
    (episode,) = rig.add_series(1)
    await rig.start(auto_skip=AUTO_SKIP)
    await rig.found(episode, intro(60, 150))
    viewer = rig.audience.connect("ann")
    viewer.play(episode, 61)
    await rig.tick("poll")
    assert viewer.position == 150
    assert len(rig.rows("playbacks")) == 1  # so that a crash keeps it too
    viewer.seek(70)
    await rig.daemon.configure(rig.settings.model_copy())
    await rig.tick("poll")
    await rig.start(auto_skip=AUTO_SKIP)
    assert (viewer.position, len(rig.rows("playbacks"))) == (70, 1)


async def test_playbacks_outlast_a_restart_for_30_days_and_stay_out_of_exports(rig, serve):
    first, second = rig.add_series(2)
    await serve(rig)
    await rig.found(first, intro(60, 150))
    viewer = await rig.watch(first, "annabel")
    written = rig.database_changes
    await rig.tick("poll", "poll", after=10)
    assert rig.database_changes == written
    viewer.play(second)
    await rig.tick("poll", after=10)

    client = await serve(rig)
    status, viewers = [(await client.get(f"/api/{name}")).json() for name in ("status", "viewers")]
    assert (status["playbacks"], status["ready_before_play"]) == (2, 1)
    listed = [(one["item_id"], one["readiness"], one["playing"]) for one in viewers["viewers"][0]["playbacks"]]
    assert listed == [(second.id, "not_scanned", True), (first.id, "ready", False)]
    assert "annabel" not in exported(rig.store)
    for days, left in ((29, 2), (2, 0)):
        rig.clock.advance(days * DAY)
        await rig.daemon.watch.tick(rig.clock.now())
        assert len(rig.rows("playbacks")) == left


async def test_a_request_for_a_series_outlasts_a_restart(rig):
    episodes = rig.add_series(3)
    await rig.start(ScriptedScanner)
    rig.admin.scan_all("den", await rig.admin.series(await rig.pipeline.link.server.item(episodes[0].id)))
    await rig.start(ScriptedScanner)
    await rig.tick("refresh")
    assert (len(rig.waiting()), len(rig.rows("bulk_requests"))) == (3, 1)
    await rig.work()
    await rig.tick("refresh")
    assert (rig.rows("bulk_requests"), ["credits" in rig.types(one) for one in episodes]) == ([], [True] * 3)


async def test_the_same_server_cannot_be_added_twice(rig, hosted):
    await hosted(rig)
    await change(rig, servers=[den(rig)])
    for url in (rig.server.url, rig.server.url.replace("127.0.0.1", "localhost")):
        assert "same server" in await change(rig, 422, servers=[den(rig), den(rig, name="attic", url=url)])


async def test_a_server_that_a_config_file_lists_twice_keeps_its_scans(rig):
    (episode,) = rig.add_series(1)
    await rig.start()
    await rig.found(episode, intro(60, 150))
    await rig.start(servers=[den(rig, name="attic"), den(rig)])
    await rig.daemon.pipelines["attic"].jobs["poll"].tick(rig.clock.now())
    (problem,) = [one for one in rig.daemon.health.problems() if one.kind is Kind.SERVER_DOWN]
    assert (problem.server, problem.cause) == ("attic", "This is the same server as den.")
    await rig.start()
    assert [row["server"] for row in rig.rows("scans")] == ["den"]


async def test_removing_the_twin_that_an_earlier_release_allowed_loses_no_scan(rig):
    (episode,) = rig.add_series(1)
    await rig.start()
    await rig.found(episode, intro(60, 150))
    with rig.store.database.write() as db:
        row = {name: rig.rows("files")[0][name] for name in db.table("files").columns_dict}
        db.table("files").insert(row | {"server": "attic", "scan_id": None, "content_hash": ""})
        rig.store.servers.remember("attic", rig.library.server_id)
    await rig.start()
    assert [(row["server"], row["scan_id"]) for row in rig.rows("files")] == [("den", rig.rows("scans")[0]["id"])]


async def test_a_half_typed_pause_ends_none(rig, hosted, page):
    await hosted(rig)
    end = datetime.fromtimestamp(rig.clock.now() + DAY, UTC)
    await change(rig, servers=[den(rig)], scan__paused_until=end.isoformat())
    await page.goto(f"{rig.url.rstrip('/')}/settings")
    field = page.locator("[data-at]")
    await expect(field).not_to_have_value("")
    await field.press("Backspace")
    await page.get_by_role("button", name="Save").click()
    await expect(field).to_be_focused()
    assert rig.daemon.settings.scan.paused_until == end


async def test_an_open_tab_shows_no_names_after_signing_out(rig, serve, page):
    await serve(rig, console={"token": TOKEN})
    await rig.watch(rig.add_series(1)[0], "annabel")
    url = rig.url.rstrip("/")
    await page.request.post(f"{url}/sign-in", form={"token": TOKEN})
    await page.goto(f"{url}/viewers")
    await expect(page.get_by_text("annabel")).to_be_visible()
    await page.request.post(f"{url}/sign-out")
    await expect(page.get_by_text("annabel")).to_have_count(0)


async def test_pages_name_the_settings_pages_fields(rig, serve):
    (episode,) = rig.add_series(1)
    client = await serve(rig, exclude={"series": ["Harbour"]}, publish={"dry_run": True})
    for path, name in ((f"/items/den/{episode.id}", "exclude.series"), ("/", "publish.dry_run")):
        text = (await client.get(path)).text
        assert name not in text and "the setting &#34;" in text
    assert "exclude.series" in (await client.get(api(episode))).text
