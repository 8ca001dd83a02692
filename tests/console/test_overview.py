"""The overview says only what is true."""

import re

from sidecar.media.errors import MediaUnavailable
from sidecar.runtime.clock import DAY
from tests.console.scenes import api, awaiting_theme
from tests.console.test_settings import change, den
from tests.rig import ScriptedScanner, credits
from tests.standin import Fault


async def headline(client):
    return re.search(r'class="badge \w*">([^<]+)', (await client.get("/")).text)[1]


async def test_the_queue_and_the_item_say_when_a_theme_is_being_learnt(rig, serve):
    (episode,) = rig.add_series(1)
    client = await serve(rig)
    await rig.found(episode, credits(1700, 1800))
    awaiting_theme(rig, episode)
    await rig.watch(episode)

    assert [entry["learning"] for entry in (await client.get("/api/queue")).json()["waiting"]] == [True]
    assert "learning the theme" in (await client.get("/")).text
    report = (await client.get(api(episode))).json()
    assert report["file"]["why"].endswith("to learn its series' theme.")
    assert report["types"][0]["known"] == "waiting_for_theme" and "must be learnt first" in report["types"][0]["why"]


async def test_a_fault_of_our_own_is_told(rig, serve):
    client = await serve(rig)
    rig.daemon.activity.scan_problem = "A module is missing."
    assert await headline(client) == "Scans are failing"
    assert "A module is missing." in (await client.get("/")).text


async def test_a_refused_key_is_not_an_outage(rig, serve):
    client = await serve(rig)
    rig.faults.add(Fault.UNAUTHORIZED)
    await rig.tick("poll")
    assert await headline(client) == "Key refused"
    assert "Server down" not in (await client.get("/")).text

    rig.faults.clear()
    rig.server.starting = True
    await rig.tick("poll")
    assert await headline(client) == "Server down"


async def test_a_failed_look_up_is_not_the_end_of_the_series(rig, serve):
    first, _ = rig.add_series(2)
    client = await serve(rig)
    rig.faults.add(Fault.SERVER_ERROR, path="/episodes")
    await rig.watch(first)
    page = (await client.get("/")).text
    assert "could not be looked up" in page and "No next episode" not in page


async def test_discards_begin_with_evictions_and_can_all_be_seen(rig, serve):
    series = [rig.add_series(5, f"Series {n}") for n in range(5)]
    client = await serve(rig, queue={"limit": 3})
    for n, episodes in enumerate(series):
        await rig.watch(episodes[0], f"viewer{n}")

    dropped, page = (await client.get("/api/discards")).json(), (await client.get("/")).text

    first = dropped["discards"][0]
    assert (first["cause"], first["displaced_by"]["reason"]) == ("evicted", "next_episode")
    assert dropped["count"] == len(dropped["discards"]) == rig.daemon.activity.discards.total() > 8
    assert f"{dropped['count']} since start-up" in page and "made way for" in page
    evicted, turned_away = (
        {one["entry"]["item_id"] for one in dropped["discards"] if one["cause"] == cause}
        for cause in ("evicted", "queue_full")
    )
    assert evicted and turned_away and not evicted & turned_away
    assert "in the last day" not in page + (await client.get("/discards")).text
    assert series[4][1].id in page.partition('id="discards"')[2].partition("</section>")[0]
    assert (await client.get("/discards")).text.count('class="badge') == dropped["count"]
    rig.clock.advance(DAY)
    assert "Nothing was dropped in the last day" in (await client.get("/")).text


async def test_video_read_counts_reads_that_broke_off(rig, serve):
    class BreaksOnce(ScriptedScanner):
        async def scan(self, request, meter, patience):
            if not self.scans:
                self.scans.append(request)
                meter.bytes_read += 5_000_000
                raise MediaUnavailable("the transfer broke off")
            return await super().scan(request, meter, patience)

    client = await serve(rig, scanner=BreaksOnce)
    await rig.watch(rig.library.add_film("Tide", runtime=1800, size=10**9))
    await rig.work()
    await rig.tick("poll", after=60)
    await rig.work()
    assert "6.0 MB from files of 1.0 GB" in (await client.get("/")).text


async def test_a_viewer_whose_markers_never_reached_players_is_not_called_ready(rigged, serve):
    rig = rigged(plugins=())
    (episode,) = rig.add_series(1)
    client = await serve(rig)
    await rig.found(episode, credits(1700, 1800))
    await rig.watch(episode)
    assert "not ready: markers were not published" in (await client.get("/")).text


async def test_backfill_shows_its_progress(rig, serve):
    rig.add_series(2)
    client = await serve(rig, demand={"backfill": "starts"})
    await rig.tick("refresh", "backfill")
    assert (await client.get("/api/status")).json()["servers"][0]["backfill"]["total"] == 1
    assert re.search(r"Preparing first plays:</strong>\s+0 of 1, about [\d.]+\sMB left", (await client.get("/")).text)


async def test_the_overview_can_stop_backfill(rig, hosted, page):
    rig.add_series(2)
    client = await hosted(rig)
    await change(rig, servers=[den(rig)])
    await rig.tick("poll", "refresh", "backfill")
    assert len(rig.waiting()) == 1
    await page.goto(rig.url)
    for label in ("Stop", "Stop on every server?"):
        await page.get_by_role("button", name=label).click()
    await page.get_by_text("Preparing first plays").wait_for(state="detached")
    assert ("Preparing first plays" in (await client.get("/")).text, rig.waiting()) == (False, [])
