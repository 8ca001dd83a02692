"""The console in real headless Chromium."""

import os
import shutil

import pytest
from playwright.async_api import async_playwright, expect

from sidecar.model import Outcome
from tests.console.scenes import TOKEN, every_page, scanned, take_down
from tests.rig import credits, intro

MARKUP = '<img src=x onerror=alert(1)><b id="made">\'&amp;</title></script>{{7*7}}'
PHONE = {"width": 360, "height": 740}

expect.set_options(timeout=30_000)


@pytest.fixture
async def page():
    """A script error, a dialog or a breach of the content security policy fails the test."""
    if not (chromium := shutil.which("chromium")):
        stop = pytest.fail if os.environ.get("SIDECAR_TEST_REQUIRE_BROWSER") == "1" else pytest.skip
        stop("there is no `chromium` on PATH; on Debian, apt-get install chromium")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium)
        page, faults = await browser.new_page(viewport=PHONE), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        yield page
        await browser.close()
    assert faults == []


async def test_sign_in_by_keyboard_and_watch_the_queue_change(rig, serve, page):
    first, second = rig.add_series(2)
    await serve(rig, {"token": TOKEN, "base_path": "/sidecar"})
    await page.goto(rig.url)
    await page.get_by_label("Token").press_sequentially("wrong\n")
    await expect(page.get_by_role("alert")).to_have_text("That is not the token.")
    await page.get_by_label("Token").press_sequentially(f"{TOKEN}\n")
    await expect(page.locator("#queue")).to_contain_text("Nothing is waiting.")

    await rig.watch(first)

    await expect(page.locator("#queue a")).to_have_text(["Harbour S01E02 - Episode 2", "Harbour S01E01 - Episode 1"])
    await page.locator("#queue a").last.focus()
    await rig.found(second, credits(1700, 1800))
    await rig.tick("poll")
    await expect(page.locator("#viewers .badge")).to_have_text("Ready")
    await expect(page.locator("#queue a")).to_be_focused()
    await page.get_by_role("button", name="Sign out").click()
    await expect(page.get_by_label("Token")).to_be_visible()


async def test_an_edit_arrives_at_the_server(rig, serve, page, videos):
    (episode,) = rig.add_series(videos[:1])
    await serve(rig, {"base_path": "/sidecar"})
    await rig.found(episode, credits(80, 100))
    await page.goto(f"{rig.url}/items/den/{episode.id}")
    card = page.locator("#credits")
    start = card.get_by_role("textbox", name="Credits start")

    await start.fill("soon")
    await start.press("Enter")
    await expect(card.get_by_role("alert")).to_contain_text("'soon' is not a time")
    await start.fill("1:15.5")
    await start.press("Enter")
    await expect(card.locator("dd").last).to_have_text("1:15.5 to 1:40")
    assert (rig.markers(episode), episode.reads.requests) == ([("credits", 75.5, 100)], 0)

    await card.get_by_label("Show frames at the credits start").click()
    await card.get_by_role("button", name="1:17.5 skipped").click()
    assert await card.locator("img").first.evaluate("picture => picture.naturalWidth") > 0
    await card.get_by_role("button", name="Add a segment").click()
    await page.keyboard.type("1:00")
    await card.get_by_role("textbox", name="Credits end").last.press_sequentially("65\n")
    await expect(card.locator("dd").last).to_have_text("1:17.5 to 1:40")
    assert rig.markers(episode) == [("credits", 60, 65), ("credits", 77.5, 100)]

    await card.get_by_role("button", name="Delete").click()
    await expect(page.locator("#answer .badge")).to_have_text("Marker deleted")
    await expect(card).to_be_focused()
    assert rig.markers(episode) == []
    await card.get_by_role("button", name="Return to detected").click()
    await card.get_by_role("button", name="Pin").click()
    await expect(card).to_contain_text("An admin pinned")
    assert rig.markers(episode) == [("credits", 80, 100)]
    await page.get_by_role("button", name="Scan now").click()
    await expect(page.locator("#answer")).to_contain_text("number 1 in the queue")


async def test_a_scan_that_ends_keeps_what_is_being_typed(rig, serve, page):
    (episode,) = rig.add_series(1)
    await serve(rig)
    await rig.found(episode, credits(1700, 1800))
    rig.admin.scan_now(*await rig.admin.find("den", episode.id))
    await page.goto(f"{rig.url}/items/den/{episode.id}")
    start = page.get_by_role("textbox", name="Credits start")
    await start.fill("28:00")

    await rig.found(episode, intro(10, 60), credits(1710, 1800))
    await expect(page.get_by_role("textbox", name="Intro start")).to_have_value("0:10")
    await expect(start).to_have_value("28:00")


async def test_a_page_says_when_it_cannot_be_updated(rig, serve, page):
    (episode,) = rig.add_series(1)
    await serve(rig)
    await rig.watch(episode)
    await page.goto(f"{rig.url}/items/den/{episode.id}")

    await take_down(rig)
    await expect(page.get_by_role("alert")).to_contain_text("could not be updated")
    rig.server.starting = False
    await rig.tick("poll", after=60)
    await expect(page.get_by_role("alert")).to_be_hidden()


async def test_markup_stays_text_and_fits_a_phone_on_every_page(rig, serve, page):
    series = rig.library.add_series(MARKUP)
    episodes = [rig.library.add_episode(series, 1, n, name=MARKUP + "W" * 80, runtime=1800) for n in range(1, 6)]
    await serve(rig, queue={"limit": 1})
    await rig.found(episodes[0], intro(10, 60))
    await scanned(rig, episodes[1], Outcome.UNSURE, MARKUP)
    await rig.watch(episodes[1], MARKUP)

    for path in every_page(episodes[1]):
        await page.goto(rig.url + path)
        assert MARKUP in await page.locator("main").inner_text(), path
        assert await page.locator("#made, main img").count() == 0, path
        assert await page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], path
    await page.goto(f"{rig.url}/library")
    await page.get_by_role("searchbox").press_sequentially(f"{MARKUP}\n")
    await expect(page.get_by_role("link", name=MARKUP, exact=True)).to_be_visible()
    await expect(page.get_by_role("searchbox")).to_have_value(MARKUP)
