"""From a viewer's complaint to a fixed marker, through the API and in Chromium."""

from playwright.async_api import expect

from tests.console.scenes import PHONE, api, button, follow, spans
from tests.console.test_browser import MARKUP
from tests.demand.test_viewers import SKIP_AND_RETURN, USUAL, act


async def attention(client):
    files = (await client.get("/api/library?filter=attention")).json()["files"]
    return {file["item_id"]: [(one["kind"], one["type"], one["place"]) for one in file["attention"]] for file in files}


async def test_playbacks_keep_what_was_offered_as_they_began(rig, serve):
    marked, unscanned = rig.add_series(2)
    rig.library.add_marker(marked, "recap", 0, 30)
    client = await serve(rig)
    await rig.found(marked, *USUAL)
    (await rig.watch(marked)).play(unscanned)
    await rig.tick("poll", after=1)
    rig.clock.advance(1)
    await rig.watch(marked, "bob")
    await client.put(api(marked, "/segments/intro"), json=spans(70, 140))
    await rig.found(unscanned, *USUAL)
    await rig.tick("poll")

    assert [one["user"] for one in (await client.get("/api/viewers")).json()["viewers"]] == ["bob", "ann"]
    (ann,) = (await client.get("/api/viewers?q=AN")).json()["viewers"]
    assert [
        (one["item_id"], one["readiness"], one["playing"], [tuple(marker.values()) for marker in one["offered"]])
        for one in ann["playbacks"]
    ] == [
        (unscanned.id, "not_scanned", True, []),
        (marked.id, "ready", False, [("recap", 0, 30, False), ("intro", 60, 150, True), ("credits", 1700, 1800, True)]),
    ]


async def test_a_marker_that_an_admin_found_right_is_not_reported_again(rig, serve):
    (episode,) = rig.add_series(1)
    rig.library.add_marker(episode, "intro", 60, 150)
    client = await serve(rig)
    await rig.found(episode, USUAL[1])
    await act(rig, episode, *SKIP_AND_RETURN)
    assert await attention(client) == {episode.id: [("complaint", "intro", 121)]}
    assert "No intro" not in (await client.get(f"/items/den/{episode.id}")).text

    assert "Went back" in (await client.get("/viewers")).text
    assert (await client.delete(api(episode, "/complaints/credits"))).status_code == 422
    assert (await client.delete(api(episode, "/complaints/intro"))).json()["attention"] == []
    viewers = (await client.get("/viewers")).text
    assert "Went back" not in viewers and "That is settled." in viewers
    await act(rig, episode, *SKIP_AND_RETURN)
    assert await attention(client) == {}


async def test_follow_a_complaint_from_the_viewer_to_a_fixed_marker(rig, serve, page):
    first, second, third = rig.add_series(3)
    client = await serve(rig)
    for episode in (first, second, third):
        await rig.found(episode, *USUAL)
        await act(rig, episode, *SKIP_AND_RETURN, user=MARKUP if episode is first else "ann")

    await page.goto(rig.url)
    await follow(page.get_by_role("navigation").get_by_role("link", name="Viewers"))
    await expect(page.get_by_role("heading", level=2)).to_have_text(["ann", MARKUP])
    assert await page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    await page.get_by_label("Search viewers").press_sequentially("ann\n")
    await expect(page.get_by_role("heading", level=2)).to_have_text(["ann"])
    latest = page.locator(".rows > li").first
    await expect(latest).to_contain_text("Offered intro 1:00 to 2:30, credits 28:20 to 30:00.")
    await expect(latest).to_contain_text("went back to 2:01")
    await follow(latest.get_by_role("link"))

    card = page.locator("#intro")
    await expect(card.locator(".notice")).to_contain_text("skipped the intro (1:00 to 2:30), then went back to 2:01")
    await card.get_by_role("textbox", name="Intro end").fill("2:00")
    await button(card, "Save and publish").click()
    await expect(card.locator(".served")).to_have_text("1:00 to 2:00 · ours")
    await expect(card.locator(".notice")).to_have_count(0)
    assert rig.markers(third)[0] == ("intro", 60, 120)
    assert set(await attention(client)) == {first.id, second.id}

    await follow(page.locator(".crumbs").get_by_role("link", name="Harbour"))
    await expect(page.locator("#episodes .notice")).to_contain_text("In 2 episodes a viewer skipped the intro")
    await button(page, "The intro markers are right").click()
    await expect(page.locator("#episodes .notice")).to_have_count(0)
    assert (await attention(client), rig.markers(first)[0]) == ({}, ("intro", 60, 150))
