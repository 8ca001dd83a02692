"""Things that the console once said and that were not so."""

from dataclasses import replace

import pytest

from sidecar.admin.views import library
from sidecar.model import Status
from tests.console.scenes import api, awaiting_theme, spans, with_status
from tests.rig import ScriptedScanner, credits, intro
from tests.standin import Dialect, PluginKind


async def file_of(client, item):
    return (await client.get(api(item))).json()["file"]


async def needing_attention(client):
    return [file["item_id"] for file in (await client.get("/api/library?filter=attention")).json()["files"]]


async def test_a_next_episode_is_not_ready_while_its_intro_is_pending(rig, serve):
    playing, following = rig.add_series(2)
    client = await serve(rig)
    await rig.found(following, credits(1700, 1800))
    awaiting_theme(rig, following)
    await rig.watch(playing)
    shown = (await client.get("/api/status")).json()["viewers"][0]["next"]
    assert (shown["state"], shown["ready"], 'good">Ready<' in (await client.get("/")).text) == ("queued", False, False)


@pytest.mark.parametrize(("published_after", "ready"), [(-2, True), (3, False)])
async def test_a_marker_that_arrives_between_the_start_and_the_next_poll_is_too_late(rig, published_after, ready):
    film, viewer = rig.library.add_film("Tide", runtime=1800), rig.audience.connect("ann")
    await rig.start()
    for second in range(-3, 6):
        rig.clock.advance(1)
        if second == 0:
            viewer.play(film)
        if second == published_after:
            await rig.found(film, credits(1700, 1800))
    await rig.tick("poll")
    await rig.tick("poll", after=30)
    assert rig.daemon.activity.playbacks == {ready: 1}


async def test_episodes_that_were_never_searched_for_a_type_are_not_ready_once_it_is_turned_on(rig, serve):
    episodes = rig.add_series(4)
    client = await serve(rig, scanner=ScriptedScanner)
    switch, page = f"/api/series/den/{episodes[0].series.id}/off/intro", f"/series/den/{episodes[0].series.id}"
    for episode in episodes[:2]:
        await rig.found(episode, intro(60, 100), credits(1700, 1800))
    await client.put(switch)
    await client.post(api(episodes[0], "/scan-season"))
    await rig.work()
    await rig.tick("changes")
    assert "4 of 4 ready" in (await client.get(page)).text
    await client.delete(switch)
    await rig.tick("changes")
    assert "2 of 4 ready" in (await client.get(page)).text


async def test_a_file_that_another_provider_covers_never_reads_nothing_to_skip(rig, serve):
    film = rig.library.add_film("Tide", runtime=1800)
    rig.library.add_marker(film, "credits", 1600, 1800)
    client = await serve(rig, scanner=ScriptedScanner, demand={"check_others": False})
    await rig.watch(film)
    await rig.work()
    for path in ("/", "/library", f"/items/den/{film.id}"):
        page = (await client.get(path)).text
        assert ("Marked by another tool" in page, "Nothing to skip" in page) == (True, False)


async def test_saying_that_it_has_none_is_not_told_as_a_deletion(rig, serve):
    (episode,) = rig.add_series(1)
    client = await serve(rig)
    await with_status(rig, episode, intro=Status.UNSURE)
    file = (await client.delete(api(episode, "/segments/intro"))).json()
    assert (file["state"], "has no intro" in file["why"], "deleted" in file["why"]) == ("nothing_found", True, False)


@pytest.mark.parametrize(
    "path", ["/api/library?filter=attention", "/api/items/den/{0.id}", "/api/series/den/{1.id}", ""]
)
async def test_a_file_that_has_left_is_gone_everywhere_once_any_page_or_a_refresh_finds_it_missing(rig, serve, path):
    left, _ = rig.add_series(2)
    client, series = await serve(rig), left.series
    await rig.found(left, intro(10, 60))
    rig.library.remove(left)
    await (client.get(path.format(left, series)) if path else rig.tick("refresh"))
    assert (await client.get("/api/status")).json()["attention_count"] == 0
    assert (await file_of(client, left))["state"] == "gone"


@pytest.mark.parametrize(
    ("dialect", "plugin"), [(Dialect.EMBY_4_9, PluginKind.BRIDGE), (Dialect.JELLYFIN_10_11, PluginKind.INTRO_SKIPPER_C)]
)
async def test_what_a_plugin_cannot_carry_needs_no_admin(rigged, serve, dialect, plugin):
    rig = rigged(dialect, [plugin])
    (episode,) = rig.add_series(1)
    client = await serve(rig)
    await rig.found(episode, intro(10, 60), credits(1600, 1700), credits(1750, 1780))
    assert (await needing_attention(client), (await file_of(client, episode))["state"]) == ([], "partly_published")


async def test_ours_deleted_in_favour_of_another_providers_needs_no_admin(rig, serve):
    (episode,) = rig.add_series(1)
    rig.library.add_marker(episode, "intro", 10, 70)
    client = await serve(rig)
    await rig.found(episode, intro(10, 60), credits(1700, 1800))
    await client.delete(api(episode, "/segments/intro"))
    assert (await needing_attention(client), (await file_of(client, episode))["ready"]) == ([], True)


async def test_an_emptied_second_page_does_not_say_that_no_file_needs_attention(rig, serve, monkeypatch):
    monkeypatch.setattr(library, "PAGE_SIZE", 1)
    (episode,) = rig.add_series(1)
    client = await serve(rig)
    await rig.found(episode, intro(10, 60))
    page = (await client.get("/library?filter=attention&offset=1")).text
    assert ("No file needs attention" in page, "Go to the first page" in page) == (False, True)


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("Harbour Lights S01", [1, 2]),
        ("Harbour.Lights.S01E02.1080p.WEB.mkv", [2]),
        ("/downloads/Harbour_Lights_1x01_Pilot.mkv", [1]),
        ("odd name.mkv", [2]),
        ("Tide.2019.1080p.mkv", [None]),
    ],
)
async def test_search_finds_a_season_and_a_files_name(rig, serve, text, numbers):
    _, second = rig.add_series(2, "Harbour Lights")
    rig.library.add_episode(second.series, 2, 1)
    rig.library.add_film("Tide")
    rig.library.rename(second, "/media/Shows/Harbour Lights/Odd name.mkv")
    client = await serve(rig)
    await rig.found(second, credits(1700, 1800))
    assert [
        file["episode"] for file in (await client.get("/api/library", params={"q": text})).json()["files"]
    ] == numbers


async def test_stored_states_follow_a_change_of_settings(rig, serve):
    (episode,) = rig.add_series(1)
    client = await serve(rig)
    await rig.found(episode, replace(intro(10, 60), source="chapter"))
    assert await needing_attention(client) == [episode.id]
    client = await serve(rig, types={"off": "credits"})
    assert await needing_attention(client) == []


async def test_a_held_edit_comes_back_after_save_or_dismiss_and_undo(rig, serve):
    (episode,) = rig.add_series(1)
    client = await serve(rig)
    await rig.found(episode, credits(1700, 1800))
    await client.put(api(episode, "/segments/intro"), json=spans(10, 60))
    rig.library.replace_file(episode, size=5)
    await rig.found(episode, credits(1400, 1500))
    for method, tail, body in (("PUT", "", spans(12, 62)), ("POST", "/revert", None)):
        changed = await client.request(method, api(episode, f"/segments/intro{tail}"), json=body)
        assert changed.json()["state"] == "published"
        assert (await client.post(api(episode, "/segments/intro/undo"))).json()["state"] == "held"
        assert (await client.get(api(episode))).json()["types"][0]["to_review"] == [{"start": 10, "end": 60}]
