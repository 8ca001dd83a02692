"""A second opinion on another provider's markers, and settling what it finds."""

import pytest
from playwright.async_api import expect

from tests.console.scenes import PHONE, api, button, follow
from tests.rig import ScriptedScanner, credits, intro
from tests.standin import Dialect, PluginKind

SKIPPER = PluginKind.INTRO_SKIPPER_D
CHECKS_OFF = {"demand": {"check_others": False}}
LIST = "/api/library?filter=disagreements"


@pytest.fixture
def rig(rigged):
    rig = rigged(plugins=(PluginKind.BRIDGE, SKIPPER))
    rig.provider = rig.server.plugin(SKIPPER)
    return rig


async def listed(client):
    files = (await client.get(LIST)).json()["files"]
    return [(file["item_id"], one["type"], one["story_seconds"]) for file in files for one in file["disagreements"]]


@pytest.mark.parametrize(
    ("settings", "searched"),
    [({}, True), (CHECKS_OFF, False), (CHECKS_OFF | {"publish": {"dry_run": True}}, True)],
)
async def test_what_another_provider_marked_is_searched_for_unless_that_is_turned_off(rig, serve, settings, searched):
    playing, far_off = rig.add_series(1)[0], rig.add_series(1, "Other")[0]
    for episode in (playing, far_off):
        rig.provider.analyse(episode, "credits", 1500, 1800)
    client = await serve(rig, scanner=ScriptedScanner, **settings)
    await rig.watch(playing)
    await rig.work()
    assert await listed(client) == [(playing.id, "credits", 200)] * searched
    assert ("credits", 1500, 1800) in rig.markers(playing) and rig.types(playing).count("credits") == 1


async def test_those_that_skip_story_come_first_and_the_overview_gives_the_share(rig, serve):
    theirs = [(30, 150), (64, 146), (60, 100), (400, 460), (60, 150)]
    long, close, short, elsewhere, unsearched = episodes = rig.add_series(5)
    client = await serve(rig)
    for episode, span in zip(episodes, theirs, strict=True):
        rig.provider.analyse(episode, "intro", *span)
    for episode in (long, elsewhere, close, short):
        await rig.found(episode, intro(60, 150), credits(1700, 1800))

    assert await listed(client) == [(elsewhere.id, "intro", 60), (long.id, "intro", 30), (short.id, "intro", 0)]
    status = (await client.get("/api/status")).json()
    assert [status[name] for name in ("compared", "agreed", "disagreement_count")] == [4, 1, 3]
    assert "We agree with Intro Skipper or other tools on 25%" in (await client.get("/")).text
    assert (await client.get(api(unsearched))).json()["file"]["disagreements"] == []


async def test_two_different_intros_are_not_shown_as_ready(rig, serve):
    (episode,) = rig.add_series(1)
    rig.provider.analyse(episode, "intro", 400, 460)
    client = await serve(rig)
    await rig.found(episode, intro(60, 150), credits(1700, 1800))
    assert rig.types(episode) == ["intro", "credits"] and ("intro", 400, 460) in rig.markers(episode)
    assert await listed(client) == [(episode.id, "intro", 60)]
    for path in (f"/items/den/{episode.id}", f"/series/den/{episode.series.id}"):
        text = (await client.get(path)).text
        assert ">Disagreement<" in text and ">Ready<" not in text


async def test_a_choice_outlasts_the_provider_and_can_be_changed(rig, serve):
    (episode,) = rig.add_series(1)
    rig.provider.analyse(episode, "intro", 400, 460)
    client = await serve(rig)
    await rig.found(episode, intro(60, 150))

    kept = (await client.post(api(episode, "/segments/intro/keep/theirs"))).json()
    assert (kept["delivered"], kept["disagreements"], rig.markers(episode)) == (True, [], [("intro", 400, 460)])
    rig.provider.active = False
    await rig.tick("refresh", "adopt", "changes")
    assert (await listed(client), rig.markers(episode)) == ([], [("intro", 400, 460)])

    assert (await client.post(api(episode, "/segments/intro/keep/ours"))).json()["delivered"]
    assert (await listed(client), rig.markers(episode)) == ([], [("intro", 60, 150)])
    await client.delete(api(episode, "/segments/intro/replace"))
    assert rig.markers(episode) == [("intro", 400, 460)]
    assert (await client.post(api(episode, "/segments/recap/keep/theirs"))).status_code == 422


@pytest.mark.parametrize(("dialect", "can_replace"), [(Dialect.JELLYFIN_12, False), (Dialect.EMBY_4_9, True)])
async def test_the_list_says_beforehand_when_theirs_cannot_be_removed(rigged, serve, dialect, can_replace):
    rig = rigged(dialect)
    (episode,) = rig.add_series(1)
    rig.library.add_marker(episode, "intro", 10, 200)
    client = await serve(rig)
    await rig.found(episode, intro(60, 150))
    text = (await client.get("/library?filter=disagreements")).text
    assert ("Use ours" in text, "cannot remove" in text) == (can_replace, not can_replace)
    assert (await client.post(api(episode, "/segments/intro/keep/ours"))).is_success is can_replace


async def test_settle_each_way_with_one_press_and_adopt_the_rest(rig, serve, page, videos):
    first, second, third = episodes = rig.add_series(videos[:3])
    await serve(rig)
    for episode in episodes:
        rig.provider.analyse(episode, "intro", 2, 50)
    for episode in (first, second):
        await rig.found(episode, intro(10, 30))

    await page.goto(rig.url)
    await follow(page.get_by_role("link", name="Settle the disagreements"))
    rows = page.locator(".disagreement")
    await expect(rows.locator(".badge")).to_have_text(["Theirs may skip 20 s of story"] * 2)
    await expect(rows.first.locator("figcaption")).to_have_text(
        ["Starts at 0:02", "Ends at 0:50", "Starts at 0:10", "Ends at 0:30"]
    )
    for picture in await rows.first.locator("img").all():
        await picture.scroll_into_view_if_needed()
        assert await picture.evaluate("picture => picture.decode().then(() => picture.naturalWidth)") > 100
    assert await page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

    await button(rows.first, "Use ours").click()
    await expect(rows).to_have_count(1)
    await button(rows.first, "Keep theirs").click()
    await expect(page.get_by_text("No disagreement with another tool is open.")).to_be_visible()
    assert [rig.markers(one) for one in (first, second)] == [[("intro", 2, 50)], [("intro", 10, 30)]]

    await button(page, "Copy their markers").click()
    await expect(page.locator("#adopt")).to_contain_text("Copying")
    await rig.tick("adopt")
    await expect(page.locator("#adopt")).to_contain_text("The markers of 2 files are copied.")
    assert rig.state(third).types["intro"].known == "adopted"
