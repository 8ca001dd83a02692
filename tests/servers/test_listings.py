"""Change tags, remembered files, play queues, collections and pages."""

import pytest

from sidecar.servers.collections import READ_AT_ONCE
from tests.standin import Dialect


@pytest.fixture(params=[dialect for dialect in Dialect if dialect is not Dialect.EMBY_4_8])
async def rig(request, rigged):
    return await rigged(request.param, plugins=()).start()


@pytest.fixture
def server(rig):
    return rig.pipeline.link.server


def ids(items):
    return [item.id for item in items]


async def test_a_tag_changes_only_with_its_item_and_costs_no_source(rig, server):
    same, saved, gone = episodes = rig.add_series(3)
    listed = await server.items(ids(episodes))
    rig.library.touch(saved)
    rig.library.remove(gone)
    before = rig.library.sources_listed
    tags = await server.change_tags({item.id: item.change_tag for item in listed})
    assert {item.id: tags[item.id] == item.change_tag != "" for item in listed[:2]} == {same.id: True, saved.id: False}
    assert (gone.id in tags, rig.library.sources_listed) == (False, before)


async def test_a_second_versions_new_file_never_goes_unseen(rig, server):
    film = rig.library.add_film("Tide")
    version = rig.library.add_version(film)
    (listed,) = (await server.look_up([film.id])).values()
    assert bool(listed.change_tag) == (rig.server.dialect is not Dialect.JELLYFIN_12)
    rig.library.replace_file(version, size=5)
    assert (
        not listed.change_tag or (await server.change_tags({film.id: listed.change_tag}))[film.id] != listed.change_tag
    )
    assert (await server.look_up([film.id]))[film.id].file(version.source_id).signature.size == 5


async def test_a_full_listing_is_always_fresh_and_corrects_the_memory(rig, server):
    film = rig.library.add_film("Tide")
    earlier = (await server.look_up([film.id]))[film.id]
    film.size = 5  # as a symlink's does, with nothing saved
    assert (await server.item(film.id)).files[0].signature.size == 5
    later = (await server.look_up([film.id]))[film.id]
    assert (later.files[0].signature.size, later.listed_at > earlier.listed_at) == (5, True)


async def test_a_queue_is_trusted_only_while_it_names_the_playing_entry(rig, server):
    episodes, earlier = rig.add_series(4), rig.add_series(2, "Earlier")
    shuffled = [episodes[n] for n in (2, 0, 3, 1)]
    viewer = rig.audience.connect("ann")
    viewer.play(earlier[0], queue=[*earlier, *episodes])
    queues = []
    for episode in shuffled[:2]:
        viewer.play(episode, queue=shuffled)
        queues += [list(session.queue) for session in await server.sessions()]
    current = [ids(shuffled[1:]), ids(shuffled[2:])]
    expected = {Dialect.JELLYFIN_12: [[], current[1]], Dialect.EMBY_4_9: [[], []]}
    assert queues == expected.get(rig.server.dialect, current)


async def test_the_next_films_come_from_the_smallest_collection(rig, server):
    rig.audience.user("ann")
    zulu, echo, alpha, other, alone = (
        rig.library.add_film(name) for name in ("Zulu", "Echo", "Alpha", "Other", "Alone")
    )
    rig.library.add_collection("Best", zulu, other, echo, alpha)
    trilogy = rig.library.add_collection("Trilogy", zulu, echo)
    first = await server.item(zulu.id)
    assert ids(await server.next_in_collection(first, 2)) == [echo.id]
    rig.library.add_to_collection(trilogy, alpha)
    following = await server.next_in_collection(first, 2)
    assert ids(following) == [echo.id, alpha.id] and all(film.files for film in following)
    assert await server.next_in_collection(await server.item(alone.id), 2) == []
    rig.server.clear_requests()
    await server.next_in_collection(first, 2)
    assert len(rig.server.requests) == 2


async def test_many_collections_are_read_a_few_at_a_time_and_the_likeliest_first(rig, server):
    films = [rig.library.add_film(f"Tide {n}") for n in (1, 2)]
    for n in range(3 * READ_AT_ONCE):
        rig.library.add_collection(f"List number{n}")
    rig.library.add_collection("Tide Collection", *films)
    first = await server.item(films[0].id)
    rig.server.clear_requests()
    assert ids(await server.next_in_collection(first, 1)) == [films[1].id]
    assert len(rig.server.requests) <= READ_AT_ONCE + 4


async def test_titles_come_in_order_without_sources(rig, server):
    added = []
    for name in "BAC":
        rig.clock.advance(60)
        added.append((rig.library.add_film(name), rig.add_series(1, name)[0]))
    films, episodes = (list(reversed(column)) for column in zip(*added, strict=True))
    rig.library.add_collection("All", films[0], episodes[0].series)

    assert (await server.newest_ids("Movie", 2), await server.count("Movie")) == (ids(films[:2]), 3)
    assert await server.newest_ids("Series", 5) == [episode.series.id for episode in episodes]
    (first, total), (last, _) = [await server.library_titles(start, 5, with_episodes=False) for start in (0, 5)]
    assert (len({*first, *last}), total, last[-1].added_at) == (9, 9, rig.clock.now())
    assert [title.id for title in first + last if title.kind == "Movie"] == ids(films[::-1])
    assert rig.library.sources_listed == 0
