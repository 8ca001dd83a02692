"""Finding a file by what the console calls it, and telling versions apart."""

import pytest

from sidecar.admin.views.library import PAGE_SIZE
from tests.console.scenes import take_down
from tests.rig import BOTH_SERVERS, credits


async def search(client, text):
    return (await client.get("/api/library", params={"q": text})).json()


@pytest.mark.parametrize("dialect", BOTH_SERVERS)
async def test_an_episode_is_found_by_its_title_or_its_number(rigged, serve, dialect):
    rig = rigged(dialect)
    series = rig.library.add_series("Harbour Lights")
    rig.library.add_episode(series, 1, 1, name="Low Water")
    wanted = rig.library.add_episode(series, 1, 2, name="Salt and Iron")
    rig.library.add_episode(series, 2, 2, name="Fog")
    client = await serve(rig)
    await rig.found(wanted)

    async def found(text):
        return [file["item_id"] for file in (await search(client, text))["files"]]

    printed = "Harbour Lights S01E02 - Salt and Iron"
    for text in ("salt and", "Harbour Lights S01E02", "harbour s1e2", "Harbour Lights 1x02", printed):
        assert await found(text) == [wanted.id], text
    assert await found("Harbour Lights S01E09") == []
    await take_down(rig)
    assert await found(printed) == [wanted.id]


async def test_a_search_says_when_it_stops_short(rig, serve):
    for n in range(PAGE_SIZE):
        rig.library.add_film(f"Boats {n}")
    client = await serve(rig)
    assert not (await search(client, "boats"))["truncated"]
    rig.library.add_film("More Boats")
    found = await search(client, "boats")
    assert (len(found["files"]), found["truncated"]) == (PAGE_SIZE, True)
    assert "There are more matches" in (await client.get("/library?q=boats")).text


@pytest.mark.parametrize("dialect", BOTH_SERVERS)
async def test_versions_and_namesakes_are_told_apart(rigged, serve, dialect):
    rig = rigged(dialect)
    film = rig.library.add_film("Paper Boats", runtime=1800)
    other = rig.library.add_version(film, runtime=1800, size=7)
    for library in ("Films", "Films in 4K"):
        rig.library.add_film("Paper Moons", library=library)
    client = await serve(rig)
    await rig.found(film, credits(1700, 1800))
    await rig.found(other, credits(1700, 1800), listed_as=film)

    found, recent = (await search(client, "paper"))["files"], (await client.get("/api/library")).json()["files"]
    scans = (await client.get("/api/scans")).json()["scans"]

    assert [len({row["version"] for row in rows} - {""}) for rows in (found, recent, scans)] == [4, 2, 2]
    page = (await client.get(f"/items/den/{film.id}", params={"source_id": other.source_id})).text
    assert f'<h1>Paper Boats <span class="version">{recent[0]["version"]}</span>' in page
