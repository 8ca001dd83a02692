"""Finding an item, and being told why it has or lacks a marker."""

import pytest

from sidecar.admin.views.library import PAGE_SIZE
from sidecar.model import Outcome
from tests.console.scenes import PAGE, api, scanned, take_down
from tests.rig import BOTH_SERVERS, ScriptedScanner, credits, intro
from tests.standin import Dialect, Fault


async def answer(client, item):
    """The state and its reason as one text. The page must render in each state too."""
    file = (await client.get(api(item))).json()["file"]
    assert (await client.get(f"/items/den/{item.id}", headers=PAGE)).status_code == 200
    return f"{file['state']}: {file['why']}"


async def test_why_follows_an_episode_from_unseen_to_published(rig, serve):
    first, second, third = rig.add_series(3)
    client = await serve(rig, queue={"limit": 1})
    assert (await answer(client, first)).startswith("not_scanned: Nobody is near it yet.")
    rig.audience.connect("ann").play(first)
    await rig.tick("poll")
    assert "just started playing" in await answer(client, first)
    await rig.tick("poll", after=30)
    assert await answer(client, second) == "queued: It is number 1 in the queue (next episode)."
    assert await answer(client, third) == "waiting: It is wanted (coming soon). It waits for room in the queue."
    with rig.daemon.queue.claim():
        assert (await answer(client, second)).startswith("scanning")
        await rig.found(second, credits(1700, 1800))
    assert await answer(client, second) == "published: The server has its credits, through Media Preview Bridge."
    await client.post(api(second, "/scan"))
    assert (await answer(client, second)).endswith("It is number 1 in the queue (an admin asked).")
    rig.library.replace_file(second, size=5)
    assert "The file has changed since it was scanned." in await answer(client, second)
    rig.library.remove(second)
    await rig.tick("reconcile")
    assert (await answer(client, second)).startswith("gone")


async def test_why_names_the_rule_the_source_or_the_failure(rig, serve):
    (private,) = rig.add_series(1, "Private")
    remote = rig.library.add_film("Remote", form="strm")
    missing, childs = rig.library.add_film("Missing"), rig.library.add_film("Cartoon")
    client = await serve(rig, exclude={"series": "Private", "users": "kid"})
    await rig.watch(childs, "kid")
    await rig.watch(missing)
    await rig.work()
    assert await answer(client, private) == "passed_over: It is not read. It is left out by the setting exclude.series."
    assert "passed_over: It is not read. It is a .strm file" in await answer(client, remote)
    assert "The last attempt failed" in await answer(client, missing)
    assert "exclude.users" in await answer(client, childs)


@pytest.mark.parametrize(
    ("dialect", "options", "settings", "expected"),
    [
        (Dialect.JELLYFIN_12, {"plugins": ()}, {}, ("unpublished", "Install Intro Skipper")),
        (Dialect.JELLYFIN_12, {}, {"publish": {"dry_run": True}}, ("unpublished", "during a dry run")),
        (Dialect.EMBY_4_9, {}, {}, ("partly_published", "Emby has no end marker")),
    ],
)
async def test_why_says_what_keeps_a_segment_from_players(rigged, serve, dialect, options, settings, expected):
    rig = rigged(dialect, **options)
    (episode,) = rig.add_series(1)
    client = await serve(rig, **settings)
    await rig.found(episode, intro(10, 60), credits(1600, 1700))
    state, _, why = (await answer(client, episode)).partition(": ")
    assert (state, expected[1] in why) == (expected[0], True)


async def test_each_filter_lists_its_own(rig, serve):
    fine, unsure, unreadable, unpublished, held, rescanned = rig.add_series(6)
    client = await serve(rig)
    rig.daemon.console_process = ScriptedScanner()  # a dismissal is about the new content, which has no bytes here
    await scanned(rig, rescanned, Outcome.UNSURE, "Too dark.")
    for episode in (fine, held, rescanned):
        await rig.found(episode, credits(1700, 1800))
    await scanned(rig, unsure, Outcome.UNSURE, "Too dark.")
    await scanned(rig, unreadable, Outcome.UNREADABLE, "it has no video")
    await client.put(api(held, "/segments/credits"), json={"spans": [{"start": 1650, "end": 1800}]})
    rig.library.replace_file(held, size=5)
    await rig.tick("reconcile")
    rig.faults.add(Fault.SERVER_ERROR, "writes")
    await rig.found(unpublished, credits(1700, 1800))

    for name, episode in {"unsure": unsure, "unreadable": unreadable, "unpublished": unpublished, "held": held}.items():
        files = (await client.get("/api/library", params={"filter": name})).json()["files"]
        assert [(file["item_id"], file["state"]) for file in files] == [(episode.id, name)]
        assert episode.id in (await client.get("/library", params={"filter": name})).text
    assert (await answer(client, unsure)).endswith("Too dark.")
    assert "27:30 to 30:00</span>." in (await client.get(f"/items/den/{held.id}")).text
    await client.post(api(held, "/segments/credits/revert"))
    assert (await client.get("/api/library?filter=held")).json()["files"] == []


async def test_stored_files_come_in_pages(rig, serve):
    episodes = rig.add_series(PAGE_SIZE + 1)
    client = await serve(rig)
    for episode in episodes:
        await rig.found(episode)
    first = (await client.get("/api/library")).json()
    rest = (await client.get("/api/library", params={"offset": first["next_offset"]})).json()
    assert [file["item_id"] for file in first["files"] + rest["files"]] == [one.id for one in reversed(episodes)]
    assert rest["next_offset"] is None


@pytest.mark.parametrize("dialect", BOTH_SERVERS)
async def test_the_store_stands_in_for_a_server_that_is_down(rigged, serve, dialect):
    rig = rigged(dialect)
    scanned_episode, unscanned = rig.add_series(2, "The Harbour")
    rig.add_series(1, "Harbour Lights")
    film = rig.library.add_film("Harbourmaster")
    client = await serve(rig)
    await rig.found(scanned_episode, credits(1700, 1800))
    await rig.found(film)

    async def seen():
        found = (await client.get("/api/library?q=harbour")).json()
        season = (await client.get(f"/api/series/den/{unscanned.series.id}")).json()
        names = {one["name"] for one in found["series"] + found["files"]}
        return names, len(season["episodes"]), bool(found["warning"]), bool(season["warning"])

    assert await seen() == ({"The Harbour", "Harbour Lights", "Harbourmaster"}, 2, False, False)
    await take_down(rig)
    assert await seen() == ({"The Harbour", "Harbourmaster"}, 1, True, True)
    assert (await answer(client, scanned_episode)).startswith("published")
    assert (await client.get(api(unscanned))).status_code == 503
    assert (await client.get("/api/library", params={"q": "%' OR 1 --"})).json()["series"] == []


async def test_the_odd_episode_of_a_season_stands_out(rig, serve):
    episodes = rig.add_series(6)
    rig.library.add_episode(episodes[0].series, 0, 1)
    client = await serve(rig)
    for episode, start in zip(episodes, (1740, 1738, 1400, 1742), strict=False):
        await rig.found(episode, credits(start, 1800))
    await rig.found(episodes[4])

    season = (await client.get(f"/api/series/den/{episodes[0].series.id}")).json()

    assert (season["season"], season["seasons"]) == (1, [0, 1])
    long, none = "6:40 of credits, where 1:00 is usual.", "No credits, where 1:00 is usual."
    assert [episode["oddity"] for episode in season["episodes"]] == ["", "", long, "", none, ""]


@pytest.mark.parametrize("dialect", BOTH_SERVERS)
async def test_each_version_has_its_own_answer(rigged, serve, dialect):
    rig = rigged(dialect)
    film = rig.library.add_film("Paper Boats", runtime=1800)
    other = rig.library.add_version(film, runtime=1800, size=7)
    client = await serve(rig)
    await rig.found(other, credits(1700, 1800), listed_as=film)

    report = (await client.get(api(film), params={"source_id": other.source_id})).json()
    versions = (await client.get(api(film, "/segments"))).json()["versions"]

    assert (report["file"]["state"], [one["state"] for one in report["other_versions"]]) == (
        "published",
        ["not_scanned"],
    )
    assert [version["source_id"] for version in versions] == [other.source_id]
    assert f"source_id={other.source_id}" in (await client.get(f"/items/den/{film.id}")).text
