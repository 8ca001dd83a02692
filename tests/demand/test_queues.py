"""What follows by the player's own queue, and by a film's collection."""

import pytest

from sidecar.model import Reason
from sidecar.servers.replies import parse_session
from tests.standin import Dialect, Fault
from tests.standin.recordings import JELLYFINS, RecordedLibrary, needs_recordings, recorded, rows


@pytest.fixture
async def jellyfin(rigged):
    return await rigged(Dialect.JELLYFIN_10_11).start()


def foreseen(rig):
    return [entry for entry in rig.waiting() if entry[1] is not Reason.PLAYING]


async def test_a_shuffle_is_followed_in_place_of_the_series(jellyfin):
    episodes = jellyfin.add_series(9)
    order = [episodes[n] for n in (0, 7, 4, 8, 1)]
    await jellyfin.watch(order[0], queue=order)
    reasons = [Reason.PLAY_QUEUE, Reason.LOOKAHEAD, Reason.LOOKAHEAD]
    assert foreseen(jellyfin) == [(item.id, reason) for item, reason in zip(order[1:4], reasons, strict=True)]


async def test_a_queue_in_the_series_order_costs_no_request_and_the_series_goes_on_after_it(jellyfin):
    counts = []
    for name, queued in (("Plain", 0), ("Queued", 2)):
        episodes = jellyfin.add_series(4, name)
        jellyfin.server.clear_requests()
        await jellyfin.watch(episodes[0], name, queue=episodes[:queued])
        counts.append(len(jellyfin.server.requests))
    assert counts[0] == counts[1]
    assert {(episodes[1].id, Reason.NEXT_EPISODE), (episodes[3].id, Reason.LOOKAHEAD)} < set(jellyfin.waiting())


async def test_a_playlist_may_mix_kinds_and_hold_what_is_gone(jellyfin):
    film, gone, (episode,) = (
        jellyfin.library.add_film("Tide"),
        jellyfin.library.add_film("Gone"),
        jellyfin.add_series(1),
    )
    jellyfin.audience.connect("ann").play(film, queue=[film, gone, episode])
    jellyfin.library.remove(gone)
    await jellyfin.tick("poll")
    await jellyfin.tick("poll", after=30)
    assert foreseen(jellyfin) == [(episode.id, Reason.PLAY_QUEUE)]


async def test_two_viewers_of_one_episode_each_have_their_own_next(jellyfin):
    episodes = jellyfin.add_series(9)
    await jellyfin.watch(episodes[0])
    await jellyfin.watch(episodes[0], "bob", queue=[episodes[0], episodes[8]])
    assert {(episodes[1].id, Reason.NEXT_EPISODE), (episodes[8].id, Reason.PLAY_QUEUE)} < set(jellyfin.waiting())


async def test_a_queue_that_changes_during_playback_is_followed(jellyfin):
    episodes = jellyfin.add_series(9)
    viewer = await jellyfin.watch(episodes[0])
    viewer.play(episodes[0], queue=[episodes[0], episodes[8]])
    await jellyfin.tick("poll", after=10)
    assert (episodes[8].id, Reason.PLAY_QUEUE) in jellyfin.waiting()


@pytest.mark.parametrize(("then", "settles_again"), [(1, False), (2, True)])
async def test_autoplay_into_the_queued_item_need_not_settle_again(jellyfin, then, settles_again):
    order = jellyfin.add_series(6)[::-2]
    viewer = await jellyfin.watch(order[0], queue=order)
    viewer.play(order[then], queue=order)
    await jellyfin.tick("poll", after=10)
    assert bool(jellyfin.pipeline.planner.settling()) is settles_again


async def test_jellyfin_12s_stale_queue_is_not_followed(rigged):
    rig = await rigged(Dialect.JELLYFIN_12).start(demand={"lookahead": 1})
    earlier, episodes = rig.add_series(3, "Earlier"), rig.add_series(6)
    viewer = rig.audience.connect("ann")
    viewer.play(earlier[0], queue=earlier)
    order = [episodes[n] for n in (0, 5, 3)]
    viewer.play(order[0], queue=order)
    await rig.tick("poll")
    await rig.tick("poll", after=30)
    assert foreseen(rig) == [(episodes[1].id, Reason.NEXT_EPISODE)]
    viewer.play(order[1], queue=order)
    await rig.tick("poll", after=10)
    await rig.tick("poll", after=30)
    assert (order[2].id, Reason.PLAY_QUEUE) in rig.waiting()


@needs_recordings
@pytest.mark.parametrize(
    ("dialect", "item", "trusted"),
    [
        (Dialect.JELLYFIN_10_11, "first", True),
        (Dialect.JELLYFIN_10_11, "second", True),
        (Dialect.JELLYFIN_12, "first", False),
        (Dialect.JELLYFIN_12, "second", True),
    ],
)
async def test_a_recorded_shuffle(rigged, tmp_path, dialect, item, trusted):
    rig = rigged(dialect)
    library = RecordedLibrary(rig.server, tmp_path)
    (row,) = recorded(dialect, f"the web client's session: shuffle, {item} item")["reply"]
    queued = [library.items[entry["Id"]] for entry in row["NowPlayingQueue"]]
    playing = library.items[row["NowPlayingItem"]["Id"]]
    row = {**row, "NowPlayingItem": {**row["NowPlayingItem"], "Id": playing.id}}
    row["PlayState"] = {**row["PlayState"], "MediaSourceId": playing.source_id}
    row["NowPlayingQueue"] = [{**entry, "Id": library.items[entry["Id"]].id} for entry in row["NowPlayingQueue"]]
    await rig.start(demand={"lookahead": 1, "settle_seconds": 0})
    await rig.pipeline.planner.poll([parse_session("den", row)], rig.clock.now())
    expected = [queued[queued.index(playing) + 1].id] if trusted else []  # the other is its series' last episode
    assert [item_id for item_id, _ in foreseen(rig)] == expected


async def test_a_film_leads_to_the_next_of_its_collection(rig):
    films = [rig.library.add_film(f"Tide {n}") for n in range(4)]
    rig.library.add_collection("Tide", *films)
    await rig.start()
    await rig.watch(films[1])
    await rig.watch(films[3], "bob")
    await rig.tick("refresh", "poll")
    assert foreseen(rig) == [(films[2].id, Reason.COLLECTION)]


async def test_a_transcode_does_not_hold_up_the_sequel(rig):
    first, sequel = (rig.library.add_film(name) for name in ("Tide", "Tide 2"))
    rig.library.add_collection("Tide", first, sequel)
    await rig.start()
    await rig.watch(first, transcoding=True)
    assert foreseen(rig) == [(sequel.id, Reason.COLLECTION)]


@needs_recordings
@pytest.mark.parametrize("dialect", JELLYFINS)
async def test_the_recorded_collection(rigged, tmp_path, dialect):
    rig = rigged(dialect, plugins=())
    library = RecordedLibrary(rig.server, tmp_path)
    first, second = (library.items[row["Id"]] for row in rows(dialect, "a collection's members, recursive"))
    await rig.start()
    await rig.watch(first)
    assert set(foreseen(rig)) == {(second.id, Reason.COLLECTION)}


async def test_a_look_up_that_failed_is_not_taken_for_having_no_next_episode(rig):
    episodes = rig.add_series(2)
    await rig.start()
    rig.faults.add(Fault.SERVER_ERROR, path="/Episodes", times=1)
    await rig.watch(episodes[0])
    live, (playback,) = rig.pipeline.planner.live, rig.pipeline.planner.playbacks.all()
    assert "500" in live.problem(playback)
    await rig.tick("poll", after=10)
    assert (live.problem(playback), [item.id for item in live.following(playback)]) == ("", [episodes[1].id])
