"""What gets into the queue, and when."""

import pytest

from sidecar.demand.priority import priority
from sidecar.model import Reason
from sidecar.runtime.clock import DAY
from tests.rig import credits
from tests.standin import Fault, Tracearr


def test_no_bonus_lifts_a_case_over_a_stronger_kind():
    order = [Reason.ADMIN, Reason.NEXT_EPISODE, Reason.PLAYING, Reason.NEXT_UP, Reason.LOOKAHEAD, Reason.FAVOURITE]
    for stronger, weaker in zip(order, [*order[1:], Reason.BACKFILL], strict=True):
        distance = 25 if stronger is Reason.LOOKAHEAD else 0
        assert priority(stronger, 1, 999 * DAY, distance) > priority(weaker, 1000, 0)


def test_viewers_and_recency_strengthen_a_case():
    assert priority(Reason.NEXT_UP, 2, 0) > priority(Reason.NEXT_UP, 1, 0) > priority(Reason.NEXT_UP, 1, 5 * DAY)


async def test_playback_settles_and_then_wants_what_follows(rig):
    episodes = rig.add_series(6)
    await rig.start()
    rig.audience.connect("ann").play(episodes[0])
    await rig.tick("poll")
    await rig.tick("poll", after=29)
    assert rig.waiting() == []
    await rig.tick("poll", after=1)
    reasons = {1: Reason.NEXT_EPISODE, 0: Reason.PLAYING, 2: Reason.LOOKAHEAD, 3: Reason.LOOKAHEAD}
    assert rig.waiting() == [(episodes[n].id, reason) for n, reason in reasons.items()]


@pytest.mark.parametrize(("then", "settles_again"), [(1, False), (4, True)])
async def test_only_autoplay_skips_the_settling_delay(rig, then, settles_again):
    episodes = rig.add_series(6)
    await rig.start()
    viewer = await rig.watch(episodes[0])
    viewer.stop()
    await rig.tick("poll", after=10)
    viewer.play(episodes[then])
    await rig.tick("poll", after=10)
    assert bool(rig.pipeline.planner.settling()) is settles_again


async def test_each_recent_users_lists_are_read(rig):
    shows, old_show, film = rig.add_series(3), rig.add_series(3, "Old"), rig.library.add_film("Tide")
    unseen = rig.add_series(2, "Unseen")
    rig.audience.mark_played("long gone", old_show[0])
    rig.clock.advance(60 * DAY)
    rig.audience.mark_played("ann", shows[0])
    rig.audience.set_resume("ann", film, 600, when=rig.clock.now() - 2 * DAY)
    rig.audience.set_favourite("ann", unseen[0].series)
    await rig.start()
    await rig.tick("refresh")
    assert rig.waiting() == [(shows[1].id, Reason.NEXT_UP), (film.id, Reason.RESUME), (unseen[0].id, Reason.FAVOURITE)]


async def test_watched_favourites_do_not_hide_unwatched_ones(rig):
    *watched, unwatched = (rig.library.add_film(f"Film {letter}") for letter in "ABCDEFGHIJKL")
    unseen = rig.add_series(2, "Unseen")
    for film in watched:
        rig.audience.mark_played("ann", film)
    for item in (*watched, unwatched, unseen[0].series):
        rig.audience.set_favourite("ann", item)
    await rig.start()
    await rig.tick("refresh")
    assert set(rig.waiting()) == {(unwatched.id, Reason.FAVOURITE), (unseen[0].id, Reason.FAVOURITE)}


async def test_a_rewatch_is_followed_through_history(rig):
    episodes = rig.add_series(3)
    for episode in [*episodes, episodes[0]]:
        rig.clock.advance(DAY)
        rig.audience.mark_played("ann", episode)
    await rig.start()
    await rig.tick("refresh")
    assert rig.waiting() == [(episodes[1].id, Reason.HISTORY)]


async def test_without_backfill_requests_do_not_grow_with_the_library(rig):
    episodes = rig.add_series(5)
    rig.audience.mark_played("ann", episodes[0])
    counts = []
    for size in (0, 200):
        for n in range(size):
            rig.add_series(10, f"Filler {n}")
        rig.clock.advance(DAY)
        rig.server.clear_requests()
        await rig.start(demand={"backfill": "off"})
        viewer = await rig.watch(episodes[1])
        await rig.tick("refresh", "feed", "changes", "reconcile", "hygiene", "backfill")
        counts.append(len(rig.server.requests))
        viewer.disconnect()
    assert counts[0] == counts[1]


async def test_an_overload_is_logged_once_and_what_was_discarded_comes_back(rig, events):
    quiet, busy = rig.add_series(2, "Quiet"), rig.add_series(4, "Busy")
    rig.audience.mark_played("bob", quiet[0])
    await rig.start(queue={"limit": 2})
    await rig.tick("refresh")
    await rig.watch(busy[0])
    await rig.tick("poll", after=10)
    evicted = next(line for line in events("candidate_discarded") if line["cause"] == "evicted")
    assert (evicted["item_id"], evicted["displaced_by_id"]) == (quiet[1].id, busy[0].id)
    lines = len(events("candidate_discarded"))

    for _ in range(5):
        await rig.tick("poll", "refresh", after=10)
    assert len(events("candidate_discarded")) == lines
    assert len(events("queue_refreshed")[-1]["head"]) == 2

    for episode in busy[:2]:
        await rig.found(episode)
    await rig.tick("poll", after=10)
    assert rig.waiting() == [(quiet[1].id, Reason.NEXT_UP), (busy[2].id, Reason.LOOKAHEAD)]


async def test_a_refresh_drops_what_nobody_wants_any_more(rig, events):
    episodes = rig.add_series(2)
    await rig.start()
    viewer = await rig.watch(episodes[0])
    await rig.tick("refresh")
    assert len(rig.waiting()) == 2
    viewer.seek(0)
    viewer.stop()
    await rig.tick("poll", "refresh", after=10)
    assert rig.waiting() == []
    assert [line["cause"] for line in events("candidate_discarded")] == ["no_longer_wanted"] * 2


@pytest.mark.parametrize("speculate", ["awake", "always"])
async def test_sleeping_disks_stay_asleep_until_someone_watches(rig, speculate):
    episodes, film = rig.add_series(2), rig.library.add_film("Tide")
    await rig.start(demand={"speculate": speculate})
    await rig.tick("refresh")
    rig.audience.mark_played("ann", episodes[0])
    await rig.tick("poll", "refresh", "feed", "reconcile", after=900)
    assert bool(rig.waiting()) is (speculate == "always")

    viewer = await rig.watch(film, "bob")
    assert (episodes[1].id, Reason.NEXT_UP) in rig.waiting()
    viewer.pause()
    await rig.tick("poll", after=10)
    assert ((episodes[1].id, Reason.NEXT_UP) in rig.waiting()) is (speculate == "always")


async def test_only_backfill_yields_to_a_transcode(rig):
    episodes, film = rig.add_series(4), rig.library.add_film("Tide")
    await rig.start()
    await rig.tick("refresh", "backfill")
    viewer = await rig.watch(episodes[0], transcoding=True)
    assert {item_id for item_id, _ in rig.waiting()} == {episode.id for episode in episodes}
    viewer.play(episodes[0])
    await rig.tick("poll", after=10)
    assert rig.waiting()[4:] == [(film.id, Reason.BACKFILL)]


async def test_a_new_episode_of_a_followed_series_is_wanted_while_nobody_watches(rig):
    (followed,), (ignored,) = rig.add_series(1), rig.add_series(1, "Ignored")
    rig.audience.mark_played("ann", followed)
    rig.clock.advance(7 * DAY)
    await rig.start()
    await rig.tick("refresh", "feed", after=3600)
    new = rig.library.add_episode(followed.series, 1, 2)
    rig.library.add_episode(ignored.series, 1, 2)
    rig.library.touch(followed)
    await rig.tick("feed", "changes", after=60)
    assert rig.waiting() == [(new.id, Reason.NEW_EPISODE)]


@pytest.mark.parametrize(("mode", "count"), [("off", 0), ("pilots", 2), ("all", 6)])
async def test_backfill_is_weakest(rig, mode, count):
    pilots = {rig.add_series(3, name)[0].id for name in ("One", "Two")}
    await rig.start(demand={"backfill": mode})
    await rig.tick("refresh", "backfill")
    assert [reason for _, reason in rig.waiting()] == [Reason.BACKFILL] * count
    assert mode != "pilots" or {item_id for item_id, _ in rig.waiting()} == pilots


async def test_an_admins_season_waits_below_the_next_episode(rig, events):
    season, watched = rig.add_series(8), rig.add_series(2, "Watched")
    await rig.start(queue={"limit": 4})
    await rig.found(season[0], credits(1700, 1800))
    item, file = await rig.admin.find("den", season[0].id)
    assert len(await rig.admin.scan_season(item)) == 7
    assert events("candidate_discarded") == []
    await rig.watch(watched[0])
    rig.admin.scan_now(item, file)
    await rig.tick("refresh")
    assert [reason for _, reason in rig.waiting()] == [Reason.ADMIN, Reason.NEXT_EPISODE, Reason.PLAYING, Reason.SEASON]


@pytest.mark.parametrize(
    ("rules", "kept"),
    [
        ({"exclude": {"libraries": ["anime"]}}, {"Harbour"}),
        ({"include": {"libraries": ["Anime"]}}, {"Blade"}),
        ({"exclude": {"series": ["HARBOUR"]}}, {"Blade"}),
        ({"include": {"series": ["Harbour"]}}, {"Harbour"}),
        ({"exclude": {"users": ["Bob"]}}, {"Harbour"}),
        ({"include": {"users": ["bob"]}}, {"Blade"}),
        ({"exclude": {"paths": ["/media/Shows/"]}}, {"Blade"}),
        ({"exclude": {"paths": ["/media/Show"]}}, {"Blade", "Harbour"}),
        ({"include": {"paths": ["*/Blade/*"]}}, {"Blade"}),
    ],
)
async def test_include_and_exclude_rules(rig, rules, kept):
    harbour, blade = rig.add_series(3), rig.add_series(3, "Blade", library="Anime")
    rig.audience.mark_played("bob", blade[1])
    await rig.start(**rules)
    await rig.watch(harbour[0], "ann")
    await rig.watch(blade[0], "bob")
    await rig.tick("refresh")
    assert {entry.item.series_name for entry in rig.daemon.queue.waiting()} == kept


async def test_tracearr_history_is_paged_and_its_rate_limit_obeyed(rig, rigged):
    episodes, film = rig.add_series(3), rig.library.add_film("Tide")
    elsewhere = rigged(rig.server.dialect)
    foreign = [*elsewhere.add_series(3, "Another")][1]
    with Tracearr(clock=rig.clock.now) as tracearr:
        tracearr.add_play(rig.server, "ann", episodes[0], when=rig.clock.now() - DAY)
        tracearr.add_play(elsewhere.server, "cy", foreign)
        for _ in range(150):
            tracearr.add_play(rig.server, "bob", film, share=0.4)
        await rig.start(tracearr={"url": tracearr.url, "api_key": tracearr.api_key})
        await rig.tick("refresh")
        expected = [(film.id, Reason.HISTORY), (episodes[1].id, Reason.HISTORY)]
        assert (rig.waiting(), len(tracearr.requests)) == (expected, 3)  # two pages, and the accounts

        tracearr.faults.add(Fault.RATE_LIMITED, retry_after=120)
        await rig.tick("refresh", after=10)
        await rig.tick("refresh", after=100)
        assert (rig.waiting(), len(tracearr.requests)) == (expected, 4)


async def test_a_series_that_the_server_fails_to_list_holds_up_no_other(rig, events):
    sound, broken = rig.add_series(2), rig.add_series(2, "Broken")
    await rig.start()
    rig.faults.add(Fault.SERVER_ERROR, path=f"/Shows/{broken[0].series.id}/", times=2)
    rig.audience.connect("bob").play(broken[0])
    await rig.watch(sound[0])
    await rig.tick("poll", after=10)
    assert {item_id for item_id, _ in rig.waiting()} == {sound[0].id, sound[1].id, broken[0].id}
    await rig.tick("poll", after=10)
    assert (broken[1].id, Reason.NEXT_EPISODE) in rig.waiting()
    assert (len(events("episodes_unlisted")), events("waiting_for_server")) == (1, [])


@pytest.mark.parametrize(
    ("path", "fault"), [("/Items", Fault.SERVER_ERROR), ("/Items", Fault.HTML), ("/Episodes", Fault.UNAVAILABLE)]
)
async def test_a_look_up_that_keeps_failing_is_logged_once_and_is_no_outage(rig, events, path, fault):
    episodes = rig.add_series(2)
    await rig.start()
    rig.faults.add(fault, path=path)
    await rig.watch(episodes[0])
    for _ in range(3):
        await rig.tick("poll", after=10)
    assert [len(events(name)) for name in ("server_connected", "waiting_for_server", "episodes_unlisted")] == [1, 0, 1]
    rig.faults.clear()
    await rig.tick("poll", after=10)
    assert rig.waiting() == [(episodes[1].id, Reason.NEXT_EPISODE), (episodes[0].id, Reason.PLAYING)]


async def test_a_series_that_the_server_fails_to_list_stops_neither_refresh_nor_backfill(rig):
    sound, broken, unseen = rig.add_series(2), rig.add_series(2, "Broken"), rig.add_series(2, "Unseen")
    for episode in [sound[0], *broken, broken[0]]:
        rig.clock.advance(DAY)
        rig.audience.mark_played("ann", episode)
    with Tracearr(clock=rig.clock.now) as tracearr:
        tracearr.add_play(rig.server, "ann", broken[0])
        await rig.start(demand={"backfill": "pilots"}, tracearr={"url": tracearr.url, "api_key": tracearr.api_key})
        rig.faults.add(Fault.SERVER_ERROR, path=f"/Shows/{broken[0].series.id}/")
        await rig.tick("refresh", "backfill")
    assert {item_id for item_id, _ in rig.waiting()} == {sound[0].id, sound[1].id, unseen[0].id}
