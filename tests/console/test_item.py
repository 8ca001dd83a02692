"""The item page shows what players really get, and each change says what became of it."""

import re

import pytest

from tests.console.scenes import api, spans
from tests.rig import BOTH_SERVERS, credits, intro
from tests.standin import Dialect, Fault, PluginKind
from tests.store.transfers import exported, import_text


@pytest.mark.parametrize("dialect", BOTH_SERVERS)
async def test_another_providers_marker_shows_and_no_change_claims_to_have_moved_it(rigged, serve, dialect):
    rig = rigged(dialect)
    (episode,) = rig.add_series(1)
    rig.library.add_marker(episode, "intro", 5, 300)
    client = await serve(rig)
    await rig.found(episode, credits(1700, 1800))

    report = (await client.get(api(episode))).json()
    deleted = (await client.delete(api(episode, "/segments/intro"))).json()

    served = [(marker["type"], marker["start"], marker["ours"]) for marker in report["markers"]]
    assert sorted(served) == [("credits", 1700, True), ("intro", 5, False)]
    assert "intro from another tool" in report["file"]["why"]
    assert not deleted["delivered"] and "nother tool" in deleted["message"]


async def test_no_change_is_called_delivered_while_the_server_refuses_it(rig, serve):
    (episode,) = rig.add_series(1)
    client = await serve(rig)
    await rig.found(episode, credits(1700, 1800))
    path = api(episode, "/segments/credits")
    assert (await client.put(path, json=spans(1650, 1800))).json()["delivered"]
    rig.faults.add(Fault.SERVER_ERROR, "writes")

    for method, tail in (("DELETE", ""), ("POST", "/revert"), ("POST", "/pin"), ("POST", "/undo")):
        reply = (await client.request(method, path + tail)).json()
        assert (reply["delivered"], reply["publish_pending"], reply["state"]) == (False, True, "unpublished"), tail


async def test_markers_that_the_server_has_lost_are_not_called_ready(rig, serve):
    (episode,) = rig.add_series(1)
    client = await serve(rig)
    await rig.found(episode, credits(1700, 1800))
    rig.library.wipe_markers(episode)
    file = (await client.get(api(episode))).json()["file"]
    assert (file["state"], "does not show our credits" in file["why"]) == ("unpublished", True)


async def test_a_plugin_that_was_removed_is_not_named_as_the_route(rig, serve):
    (episode,) = rig.add_series(1)
    client = await serve(rig)
    await rig.found(episode, credits(1700, 1800))
    rig.library.plugins.remove(rig.server.plugin(PluginKind.BRIDGE))
    await rig.tick("refresh")
    for file in ((await client.get(api(episode))).json()["file"], *(await client.get("/api/library")).json()["files"]):
        assert "through" not in file["why"]


async def test_rare_types_stay_folded_and_a_film_shows_only_credits(rig, serve):
    (episode,) = rig.add_series(1)
    film = rig.library.add_film("Paper Boats", runtime=1800)
    client = await serve(rig)
    await rig.found(episode, intro(60, 90), credits(1700, 1800))
    await rig.found(film, credits(1700, 1800))

    async def cards(item):
        page = (await client.get(f"/items/den/{item.id}")).text
        return re.findall(r'<details id="(\w+)" class="card type"( open)?', page)

    assert await cards(film) == [("credits", " open")]
    assert await cards(episode) == [("intro", " open"), ("credits", " open"), ("recap", ""), ("preview", "")]
    assert (await client.put(api(episode, "/segments/recap"), json=spans(0, 40))).status_code == 200
    assert ("recap", " open") in await cards(episode)


async def test_the_form_holds_the_times_before_any_delay(rig, serve):
    (episode,) = rig.add_series(1)
    client = await serve(rig, publish={"start_delay_seconds": 5})
    await rig.found(episode, credits(1700, 1800))
    page = (await client.get(f"/items/den/{episode.id}")).text
    assert 'value="28:20"' in page and "28:25 to 30:00" in page


async def test_a_time_copied_from_a_neighbours_rounded_edge_is_no_overlap(rig, serve):
    (episode,) = rig.add_series(1)
    client = await serve(rig)
    await rig.found(episode, intro(59.96, 90.04))
    assert (await client.put(api(episode, "/segments/recap"), json=spans(0, "1:00"))).status_code == 200
    assert (await client.put(api(episode, "/segments/credits"), json=spans("1:30", 120))).status_code == 200
    segments = (await client.get(api(episode))).json()["file"]["segments"]
    assert [(part["start"], part["end"]) for part in segments] == [(0, 59.96), (59.96, 90.04), (90.04, 120)]


async def test_no_change_claims_to_remove_what_was_never_there(rig, serve):
    (episode,) = rig.add_series(1)
    client = await serve(rig)
    await rig.found(episode, credits(1700, 1800))
    assert "no edit to remove" in (await client.post(api(episode, "/segments/credits/revert"))).text
    assert "It is noted as having no intro." in (await client.delete(api(episode, "/segments/intro"))).text


async def test_publish_anyway_is_offered_where_versions_differ(rig, serve):
    film = rig.library.add_film("Paper Boats", runtime=1800)
    rig.library.add_version(film, runtime=2000, size=7)
    client = await serve(rig)
    await rig.found(film, credits(1700, 1800))
    assert ">Publish anyway<" in (await client.get(f"/items/den/{film.id}")).text

    assert (await client.put(api(film, "/publish-anyway"))).json()["delivered"]
    assert rig.markers(film) == [("credits", 1700, 1800)]
    assert ">Stop publishing<" in (await client.get(f"/items/den/{film.id}")).text
    await client.delete(api(film, "/publish-anyway"))
    assert rig.markers(film) == []


async def test_a_strm_item_takes_typed_times(rig, serve):
    film = rig.library.add_film("Remote", form="strm")
    client = await serve(rig)
    assert (await client.put(api(film, "/segments/credits"), json=spans(60, 90))).json()["delivered"]
    assert "1:00 to 1:30" in (await client.get(f"/items/den/{film.id}")).text


async def test_markers_of_ours_can_be_edited_and_deleted_straight_after_an_import(rigged, serve):
    rig = rigged(Dialect.EMBY_4_9)
    (episode,) = rig.add_series(1)
    await serve(rig)
    await rig.found(episode, credits(1700, 1800))
    text = exported(rig.store)
    client = await serve(rig, data_dir=rig.folder / "new")
    import_text(rig.store, text)

    page = (await client.get(f"/items/den/{episode.id}")).text
    assert ('value="28:20"' in page, 'value="30:00"' in page, page.count(">Delete<")) == (True, True, 1)
