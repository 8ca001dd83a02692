"""The console in real headless Chromium."""

from urllib.parse import urlsplit

import pytest
from playwright.async_api import expect

from sidecar.admin.words import timecode
from sidecar.model import Outcome, Status
from tests.console.scenes import PHONE, TOKEN, button, every_page, follow, scanned, with_status
from tests.rig import credits, intro
from tests.standin import PluginKind

MARKUP = '<img src=x onerror=alert(1)><b id="made">\'&amp;</title></script>{{7*7}}'


async def sign_in(page, url):
    await page.goto(f"{url}/library")
    await page.get_by_label("Token").fill(TOKEN)
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("heading", name="Library")).to_be_visible()


async def second_half_of_a_double_click(target):
    await target.hover()
    await target.page.mouse.down(click_count=2)
    await target.page.mouse.up(click_count=2)
    assert await target.get_attribute("aria-busy") is None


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
    await expect(page.locator("#queue a")).to_have_text(["Harbour S01E01 - Episode 1"])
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
    await expect(card.locator("dd").last).to_have_text("1:15.5 to 1:40 · ours")
    assert (rig.markers(episode), episode.reads.requests) == ([("credits", 75.5, 100)], 0)

    await card.get_by_label("Show frames at the credits start").click()
    await card.get_by_role("button", name="1:17.5 skipped").click()
    assert await card.locator("img").first.evaluate("picture => picture.naturalWidth") > 0
    await card.get_by_role("button", name="Add a segment").click()
    await page.keyboard.type("1:00")
    await card.get_by_role("textbox", name="Credits end").last.press_sequentially("65\n")
    await expect(card.locator("dd").last).to_contain_text("1:17.5 to 1:40 · ours")
    assert rig.markers(episode) == [("credits", 60, 65), ("credits", 77.5, 100)]

    await card.get_by_role("button", name="Delete").click()
    await expect(page.locator("#answer .badge")).to_have_text("Marker deleted")
    await expect(card.locator("form")).to_be_focused()
    assert rig.markers(episode) == []
    await card.get_by_role("button", name="Undo").click()
    await expect(card.locator(".served")).to_contain_text("1:17.5 to 1:40")
    await card.get_by_role("button", name="Return to detected").click()
    await card.get_by_role("button", name="Pin").click()
    await expect(card).to_contain_text("An admin pinned")
    assert rig.markers(episode) == [("credits", 80, 100)]
    await page.get_by_role("button", name="Scan now").click()
    await expect(page.locator("#answer")).to_contain_text("number 1 in the queue")


async def test_markup_stays_text_and_fits_a_phone_on_every_page(rig, serve, page):
    series = rig.library.add_series(MARKUP)
    episodes = [rig.library.add_episode(series, 1, n, name=MARKUP + "W" * 80, runtime=1800) for n in range(1, 6)]
    await serve(rig, {"token": TOKEN}, queue={"limit": 1})
    await sign_in(page, rig.url)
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


async def test_two_consoles_on_one_host_and_a_new_sub_path_each_keep_their_sign_in(rigged, serve, page):
    one, other = rigged(), rigged()
    for rig in (one, other):
        await serve(rig, {"token": TOKEN})
        await sign_in(page, rig.url)
    await page.goto(one.url)
    await expect(page.get_by_role("heading", name="Overview")).to_be_visible()

    await page.goto("about:blank")  # an open overview reloads once signed out, which would cancel the next visit
    await serve(one, {"token": TOKEN, "base_path": "/sidecar", "port": urlsplit(one.url).port})
    await sign_in(page, one.url)


async def test_a_crowd_leaves_the_queue_in_reach_and_a_stopped_daemon_shows_wherever_one_is(rig, serve, page):
    episodes = rig.add_series(2)
    await serve(rig)
    for n in range(30):
        rig.audience.connect(f"viewer{n}").play(episodes[0])
    await rig.tick("poll", "reconcile")
    await rig.tick("poll", after=30)
    await page.goto(rig.url)
    assert (await page.locator("#queue").bounding_box())["y"] < PHONE["height"]
    await expect(page.locator(".viewer:visible")).to_have_count(5)
    await page.get_by_text("25 more").click()
    await rig.found(episodes[1], credits(1700, 1800))
    await expect(page.locator(".viewer .badge.good:visible")).to_have_count(30)
    await expect(page.locator("#headline .badge:visible")).to_have_text("Running")

    await page.locator(".foot").scroll_into_view_if_needed()
    await rig.console.aclose()

    await expect(page.get_by_role("alert")).to_contain_text("not answering")
    await expect(page.get_by_role("alert")).to_be_in_viewport()
    await expect(page.locator("#headline .badge:visible")).to_have_text("Not answering")


async def test_frames_step_to_any_distance_and_down_to_a_tenth(rig, serve, page, videos):
    (episode,) = rig.add_series(videos[:1])
    await serve(rig)
    await rig.found(episode, credits(80, 100))
    await page.goto(f"{rig.url}/items/den/{episode.id}")
    start = page.locator("#credits .boundary").first

    await start.get_by_label("Show frames").click()
    await start.get_by_label("Time between frames").select_option("10 s")
    await expect(button(start, "0:50 plays")).to_be_visible()
    await button(start, "Earlier").click()
    await button(start, "0:10 plays").click()
    await start.get_by_label("Time between frames").select_option("0.1 s")
    await button(start, "0:09.8 plays").click()

    await expect(start.get_by_role("textbox")).to_have_value("0:09.8")
    assert await page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


async def test_frames_open_near_the_end_for_credits_and_keep_their_place_when_the_step_changes(
    rig, serve, page, videos
):
    (episode,) = rig.add_series(videos[:1])
    await serve(rig)
    await page.goto(f"{rig.url}/items/den/{episode.id}")
    start = page.locator("#credits .boundary").first
    likely = int(episode.runtime * 0.8)

    await start.get_by_label("Show frames").click()
    await button(start, timecode(likely)).click()
    await button(start, "Earlier").click()
    await expect(button(start, f"{timecode(likely - 10)} plays")).to_be_visible()
    await start.get_by_label("Time between frames").select_option("0.5 s")

    await expect(button(start, f"{timecode(likely - 11)}.5 plays")).to_be_visible()
    await expect(start.get_by_role("textbox")).to_have_value(timecode(likely))


async def test_pin_keeps_the_times_that_are_typed(rig, serve, page):
    (episode,) = rig.add_series(1)
    await serve(rig)
    await rig.found(episode, credits(1700, 1800))
    await page.goto(f"{rig.url}/items/den/{episode.id}")

    await page.get_by_role("textbox", name="Credits start").fill("28:30")
    await button(page, "Pin").click()

    await expect(page.locator("#credits .served")).to_contain_text("28:30")
    assert rig.markers(episode) == [("credits", 1710, 1800)]


async def test_another_providers_marker_is_replaced_and_put_back(rigged, serve, page):
    rig = rigged(plugins=(PluginKind.INTRO_SKIPPER_D,))
    (episode,) = rig.add_series(1)
    rig.server.plugin(PluginKind.INTRO_SKIPPER_D).analyse(episode, "intro", 10, 200)
    await serve(rig)
    await rig.found(episode, intro(10, 60), credits(1700, 1800))
    await page.goto(f"{rig.url}/items/den/{episode.id}")
    card = page.locator("#intro")
    await expect(card.locator(".served")).to_have_text("0:10 to 3:20 · another tool's")

    await button(card, "Replace it with ours").click()
    await expect(card.locator(".served")).to_have_text("0:10 to 1:00 · ours")
    await second_half_of_a_double_click(button(card, "Put theirs back"))
    assert rig.markers(episode) == [("intro", 10, 60), ("credits", 1700, 1800)]

    await button(card, "Put theirs back").click()
    await expect(card.locator(".served")).to_have_text("0:10 to 3:20 · another tool's")
    assert rig.markers(episode) == [("intro", 10, 200), ("credits", 1700, 1800)]

    await follow(card.get_by_role("link", name="See the season"))
    await button(page, "Replace 1 with ours").click()
    await expect(button(page, "Put 1 back")).to_be_visible()
    assert rig.markers(episode) == [("intro", 10, 60), ("credits", 1700, 1800)]


async def test_times_are_saved_over_theirs_and_turning_off_offers_to_remove_theirs(rigged, serve, page):
    rig = rigged(plugins=(PluginKind.INTRO_SKIPPER_D,))
    episodes = rig.add_series(2)
    await serve(rig)
    for episode in episodes:
        rig.server.plugin(PluginKind.INTRO_SKIPPER_D).analyse(episode, "intro", 10, 200)
        await rig.found(episode)
    await page.goto(f"{rig.url}/items/den/{episodes[0].id}")
    await page.get_by_role("textbox", name="Intro start").fill("0:10")
    await page.get_by_role("textbox", name="Intro end").fill("1:00")
    await button(page, "Save and replace theirs").click()
    await expect(page.locator("#intro .served")).to_have_text("0:10 to 1:00 · ours")

    await follow(page.get_by_role("link", name="See the season"))
    row = page.locator("#series-intro")
    await button(row, "Turn off").click()
    await expect(row).to_contain_text("Players still get another tool's")
    await button(row, "Remove other tools' too").click()
    await button(row, "Press again to remove them").click()
    await expect(row).not_to_contain_text("Players still get")
    assert [rig.markers(episode) for episode in episodes] == [[("intro", 10, 60)], []]
    assert await page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

    await button(row, "Put theirs back in the series").click()
    await expect(row).to_contain_text("Players still get")
    assert [rig.markers(episode) for episode in episodes] == [[("intro", 10, 200)]] * 2


async def test_one_edit_teaches_a_season(rig, serve, page, videos):
    first, second = rig.add_series(videos[:2])
    theme, expected = (video.span("theme") for video in videos[:2])
    await serve(rig)
    await page.goto(f"{rig.url}/items/den/{first.id}")
    await page.get_by_role("textbox", name="Intro start").fill(str(theme.start))
    await page.get_by_role("textbox", name="Intro end").fill(str(theme.start + 2))
    await page.keyboard.press("Enter")
    await expect(button(page, "Find it in the season")).to_be_visible()

    await page.get_by_role("textbox", name="Intro end").fill(str(theme.end))  # not saved yet
    await button(page, "Find it in the season").click()
    await expect(page.locator("#toast")).to_contain_text("The theme is learnt. Asked for 2 scans.")
    await rig.work()

    assert rig.markers(second)[0][1:] == pytest.approx((expected.start, expected.end), abs=1.5)
    await follow(page.get_by_role("link", name="Harbour", exact=True))
    await expect(page.locator("#episodes .badge")).to_have_text(["Ready", "Ready"])
    await button(page.locator("#series-intro"), "Forget the theme").dblclick()
    await expect(page.locator("#series-intro")).to_contain_text("known")
    await button(page, "Press again to forget it").click()
    await expect(page.locator("#series-intro")).not_to_contain_text("known")
    await rig.tick("changes")
    assert [[kind for kind, *_ in rig.markers(one)] for one in (first, second)] == [["intro", "credits"], ["credits"]]


async def test_a_file_leaves_the_attention_list_once_it_is_fixed(rig, serve, page):
    episode, other = rig.add_series(2)
    await serve(rig)
    await with_status(rig, episode, intro(10, 60), credits=Status.UNSURE)
    await rig.found(other, intro(10, 60), credits(1700, 1800))
    await page.goto(rig.url)
    await follow(page.get_by_role("link", name="1 file needs attention"))
    await expect(page.locator(".file .badge")).to_have_text(["Ready", "No credits"])

    await follow(page.get_by_role("link", name="Harbour S01E01"))
    await page.get_by_role("textbox", name="Credits start").press_sequentially("28:20\n")
    await expect(page.locator("#answer .badge")).to_have_text(["Ready"])

    await page.go_back()
    await expect(page.locator("#listing")).to_have_text("No file needs attention.")


async def test_replace_it_with_ours_takes_the_typed_times(rigged, serve, page):
    rig = rigged(plugins=(PluginKind.INTRO_SKIPPER_D,))
    (episode,) = rig.add_series(1)
    rig.server.plugin(PluginKind.INTRO_SKIPPER_D).analyse(episode, "intro", 10, 200)
    await serve(rig)
    await rig.found(episode, intro(10, 60))
    await page.goto(f"{rig.url}/items/den/{episode.id}")
    card = page.locator("#intro")

    await card.get_by_role("textbox", name="Intro end").fill("1:15")
    await button(card, "Replace it with ours").click()

    await expect(card.locator(".served")).to_have_text("0:10 to 1:15 · ours")
    await button(card, "Undo").click()
    await expect(card.locator(".served")).to_contain_text("0:10 to 3:20")
    assert rig.markers(episode) == [("intro", 10, 200)]
