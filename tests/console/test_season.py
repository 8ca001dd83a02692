"""A season's page shows what players get, and another provider's markers are replaced in one step."""

import pytest

from sidecar.console import pages
from tests.console.scenes import PAGE, api, spans
from tests.rig import ScriptedScanner, intro
from tests.standin import Fault, PluginKind

THEIRS, OURS = ("intro", 10, 200), ("intro", 10, 60)


@pytest.fixture
def rig(rigged):
    """Intro Skipper has marked each episode's intro."""
    rig = rigged(plugins=(PluginKind.INTRO_SKIPPER_D,))
    rig.episodes = rig.add_series(3)
    for episode in rig.episodes:
        rig.server.plugin(PluginKind.INTRO_SKIPPER_D).analyse(episode, *THEIRS)
    rig.series = f"/api/series/den/{rig.episodes[0].series.id}"
    rig.replace = f"{rig.series}/seasons/1/replace/intro"
    return rig


def intros(rig):
    return [marker for episode in rig.episodes for marker in rig.markers(episode) if marker[0] == "intro"]


async def test_theirs_are_replaced_where_we_have_one_and_put_back(rig, serve):
    client = await serve(rig)
    for episode in rig.episodes[:2]:
        await rig.found(episode, intro(*OURS[1:]))
    (others,) = (await client.get(rig.series)).json()["other_providers"]
    assert (others["type"], others["marked"], others["replaceable"]) == ("intro", 3, 2)

    receipt = (await client.post(rig.replace)).json()
    message = "Players get our intro in 2 files. Theirs stays in 1 file where we have none."
    assert receipt == {"delivered": True, "message": message}
    assert intros(rig) == [OURS, OURS, THEIRS]

    assert (await client.delete(rig.replace)).json()["delivered"]
    assert intros(rig) == [THEIRS] * 3


async def test_one_refused_write_is_told_stops_no_other_and_is_tried_again(rig, serve):
    client = await serve(rig)
    for episode in rig.episodes:
        await rig.found(episode, intro(*OURS[1:]))
    rig.faults.add(Fault.SERVER_ERROR, "writes", path=rig.episodes[0].id)

    receipt = (await client.post(rig.replace)).json()

    assert not receipt["delivered"]
    assert receipt["message"].startswith("Players get our intro in 2 of 3 files. Harbour S01E01")
    rig.faults.clear()
    await rig.tick("changes", after=3600)
    assert intros(rig) == [OURS] * 3


@pytest.mark.parametrize(
    ("method", "tail", "status", "why"),
    [
        ("POST", "1/replace/intro", 422, "Theirs stays in 3 files where we have none."),
        ("POST", "1/replace/credits", 422, "no credits marker from another tool"),
        ("DELETE", "1/replace/intro", 422, "No intro marker was replaced"),
        ("POST", "2/replace/intro", 404, "no such series or season"),
    ],
)
async def test_with_nothing_to_replace_it_says_why(rig, serve, method, tail, status, why):
    refused = await (await serve(rig)).request(method, f"{rig.series}/seasons/{tail}")
    assert (refused.status_code, why in refused.text) == (status, True)
    assert intros(rig) == [THEIRS] * 3


async def test_a_season_request_searches_for_what_was_left_to_them(rig, serve):
    client = await serve(rig, demand={"check_others": False})
    rig.daemon.pool.scanners[:] = [ScriptedScanner()]
    await rig.watch(rig.episodes[0])
    await rig.work()
    assert (await client.get(rig.series)).json()["other_providers"][0]["replaceable"] == 0

    assert len((await client.post(api(rig.episodes[0], "/scan-season"))).json()["requested"]) == 3
    await rig.work()

    assert (await client.get(rig.series)).json()["other_providers"][0]["replaceable"] == 3
    assert intros(rig) == [THEIRS] * 3


async def test_an_odd_marker_of_theirs_stands_out_in_an_episode_never_scanned(rig, serve):
    odd = rig.library.add_episode(rig.episodes[0].series, 1, 4)
    rig.server.plugin(PluginKind.INTRO_SKIPPER_D).analyse(odd, "intro", 10, 500)
    episodes = (await (await serve(rig)).get(rig.series)).json()["episodes"]
    assert [episode["oddity"] for episode in episodes] == ["", "", "", "8:10 of intro, where 3:10 is usual."]


async def test_the_page_says_when_the_server_did_not_give_the_markers(rig, serve):
    client = await serve(rig)
    rig.faults.add(Fault.SERVER_ERROR, path="/MediaSegments")
    page = await client.get(rig.series.removeprefix("/api"), headers=PAGE)
    assert "For 3 files this shows our records" in page.text


async def test_undo_takes_back_all_of_save_and_replace_theirs(rig, serve):
    client, address = await serve(rig), api(rig.episodes[0], "/segments/intro")
    await rig.found(rig.episodes[0])
    assert (await client.put(address, json=spans(20, 50) | {"replace": True})).json()["delivered"]
    assert intros(rig)[0] == ("intro", 20, 50)
    assert (await client.post(f"{address}/undo")).json()["delivered"]
    assert intros(rig) == [THEIRS] * 3


async def test_a_page_lists_some_episodes_and_its_counts_and_buttons_are_the_whole_seasons(rig, serve, monkeypatch):
    monkeypatch.setattr(pages, "EPISODES_SHOWN", 2)
    client, address = await serve(rig), rig.series.removeprefix("/api")
    for episode in rig.episodes:
        await rig.found(episode, intro(*OURS[1:]))
    await client.post(api(rig.episodes[2], "/segments/intro/replace"))
    rig.library.add_episode(rig.episodes[0].series, 1, 4)

    first, second = [(await client.get(address, params={"offset": offset})).text for offset in (0, 2)]

    assert [(page.count('<li class="file'), ">3. " in page) for page in (first, second)] == [(2, False), (2, True)]
    for text in ("3 of 4 ready", "Replace 2 with ours", "Put 1 back", "Put theirs back in the series", "offset=2"):
        assert text in first and text in second, text
    assert ("at least 3 of 4" in first, "at least" in second) == (True, False)
    assert len((await client.get(rig.series)).json()["episodes"]) == 4


async def test_a_teaching_waits_only_for_scans_that_are_coming_and_goes_with_its_edit(rigged, serve):
    rig = rigged()
    first, second = rig.add_series(2)
    client = await serve(rig, scanner=ScriptedScanner)
    rig.daemon.console_process = ScriptedScanner()

    async def taught():
        reports = (await client.get(f"/api/series/den/{first.series.id}")).json()["taught"]
        return [(one["searched"], one["waiting"]) for one in reports]

    for episode in (first, second):
        await rig.found(episode, intro(10, 60))
    await client.put(api(first, "/segments/intro"), json=spans(20, 50))
    await client.post(api(first, "/segments/intro/teach"))
    assert await taught() == [(0, 1)]
    await rig.work()
    assert await taught() == [(1, 0)]
    await client.post(api(first, "/segments/intro/revert"))
    assert await taught() == []
    await client.put(api(second, "/segments/intro"), json=spans(20, 50))
    assert await taught() == [(0, 0)]
