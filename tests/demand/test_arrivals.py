"""New films and first episodes are scanned as they arrive, up to a daily cap."""

from datetime import UTC, datetime

import pytest

from sidecar.model import Reason
from sidecar.runtime.clock import DAY, HOUR
from tests.demand.scans import scan_all
from tests.standin import Dialect


async def running(rig, **demand):
    """Long enough after start-up for the disks to be asleep."""
    await rig.start(demand=demand)
    await rig.tick("refresh", "feed")
    await rig.tick("feed", after=HOUR)


def add_films(rig, count, name="Film"):
    """A second apart, and returned newest first."""
    films = []
    for n in range(count):
        rig.clock.advance(1)
        films.insert(0, rig.library.add_film(f"{name} {n}", size=10**9 + len(rig.library.items)))
    return films


def arrivals(items):
    return [(item.id, Reason.ARRIVAL) for item in items]


async def test_a_new_film_is_marked_while_nobody_watches(rig, videos):
    await running(rig)
    film = rig.library.add_film("Tide", videos[0].path)
    await rig.tick("feed", "changes", after=60)
    assert rig.waiting() == arrivals([film])
    await rig.work()
    assert [marker[0] for marker in rig.markers(film)] == ["credits"]


async def test_only_the_first_episode_of_each_season_arrives(rig):
    (old,) = rig.add_series(1, "Old")
    await running(rig)
    pilot, *_ = rig.add_series(4, "New")
    opener, _ = (rig.library.add_episode(old.series, 2, number) for number in (13, 14))
    rig.library.add_episode(old.series, 1, 2)
    rig.library.add_episode(old.series, 0, 1)
    await rig.tick("feed", "changes", after=60)
    assert set(rig.waiting()) == set(arrivals([pilot, opener]))


async def test_merged_versions_take_one_place(rigged):
    rig = rigged(Dialect.JELLYFIN_10_11)
    await running(rig, arrivals_per_day=2)
    (film,) = add_films(rig, 1)
    rig.clock.advance(1)
    (pilot,) = rig.add_series(1)
    version = rig.library.add_version(pilot)
    await rig.tick("feed", "changes", after=60)
    assert {entry.key.source_id for entry in rig.daemon.queue.waiting()} == {film.id, pilot.id, version.id}


async def test_what_was_there_before_has_not_arrived_when_it_is_saved_again(rig):
    (film,) = add_films(rig, 1)
    await running(rig)
    rig.library.touch(film)
    await rig.tick("feed", "changes", after=60)
    assert rig.waiting() == []


async def test_files_with_old_dates_arrive_but_a_refresh_of_the_library_does_not(rig):
    add_films(rig, 3)
    (old,) = rig.add_series(1, "Old")
    await running(rig)
    (film,), (pilot, second) = add_films(rig, 1, "Copied"), rig.add_series(2, "New")
    opener = rig.library.add_episode(old.series, 2, 1)
    for item in (film, pilot, second, opener):
        item.created -= 400 * DAY
    for item in rig.library.items.values():
        rig.library.touch(item)
    await rig.tick("feed", "changes", after=60)
    assert set(rig.waiting()) == set(arrivals([film, pilot, opener]))


async def test_the_cap_goes_to_the_newest_even_if_they_come_later(rig):
    await running(rig, arrivals_per_day=3)
    first = add_films(rig, 5)
    await rig.tick("feed", "changes", after=60)
    assert rig.waiting() == arrivals(first[:3])
    later = add_films(rig, 2, "Later")
    await rig.tick("feed", "changes", "poll", after=60)
    assert rig.waiting() == arrivals([*later, first[0]])


async def test_an_excluded_film_takes_no_place(rig):
    await rig.start(demand={"arrivals_per_day": 1}, exclude={"libraries": ["Private"]})
    (film,) = add_films(rig, 1)
    rig.clock.advance(1)
    rig.library.add_film("Home video", library="Private")
    await rig.tick("refresh", "feed", "changes", after=60)
    assert rig.waiting() == arrivals([film])


async def test_an_import_is_no_pass_over_the_library_however_often_it_restarts(rig):
    await running(rig, arrivals_per_day=3)
    rig.clock.advance(DAY - rig.clock.now() % DAY)
    films = add_films(rig, 30)
    by_day = []
    for _ in range(4):
        for _ in range(3):
            for film in films:
                rig.library.touch(film)
            await rig.tick("feed", "changes", after=60)
            scan_all(rig)
            await running(rig, arrivals_per_day=3)
            scan_all(rig)
        by_day.append(len(rig.rows("scans")))
        rig.clock.advance(DAY - rig.clock.now() % DAY + 60)
    assert by_day[0] == 3
    assert by_day[-1] <= 6


async def test_what_came_while_the_sidecar_was_stopped_is_caught_up(rig):
    _, scanned = add_films(rig, 2)
    await running(rig)
    await rig.found(scanned)
    await rig.stop()
    missed = add_films(rig, 2, "Missed")
    await rig.start()
    await rig.tick("refresh")
    assert rig.waiting() == arrivals(missed)


@pytest.mark.parametrize("followed", [False, True])
async def test_the_setting_turns_off_arrivals_but_not_a_followed_series(rig, followed):
    (episode,) = rig.add_series(1)
    rig.clock.advance(7 * DAY)
    if followed:
        rig.audience.mark_played("ann", episode)
    await running(rig, arrivals_per_day=0)
    add_films(rig, 1)
    opener = rig.library.add_episode(episode.series, 2, 1)
    await rig.tick("feed", "changes", after=60)
    assert rig.waiting() == [(opener.id, Reason.NEW_EPISODE)] * followed


async def test_a_film_that_was_scanned_while_it_was_copied_needs_no_second_place(rig):
    await running(rig, arrivals_per_day=1)
    (film,) = add_films(rig, 1)
    await rig.tick("feed", "changes", after=60)
    scan_all(rig)
    add_films(rig, 1, "Over the cap")
    rig.library.replace_file(film, size=5 * 10**9)
    await rig.tick("feed", "changes", after=60)
    assert rig.waiting() == [(film.id, Reason.MOVED)]


async def test_a_scan_that_is_running_counts_against_the_cap(rig):
    await running(rig, arrivals_per_day=1)
    add_films(rig, 1)
    await rig.tick("feed", "changes", after=60)
    with rig.daemon.queue.claim():
        add_films(rig, 1, "Later")
        await rig.tick("feed", "changes", after=60)
        assert rig.waiting() == []


@pytest.mark.parametrize("ahead", [-600, 3 * DAY, -3 * DAY])
async def test_a_server_whose_clock_is_wrong_hides_no_arrival_and_invents_none(rig, ahead):
    rig.library.clock = lambda: rig.clock.now() + ahead
    (old,) = add_films(rig, 1, "Old")
    rig.clock.advance(HOUR)
    await running(rig)
    films = add_films(rig, 1)
    rig.library.touch(old)
    await rig.tick("feed", "changes", after=60)
    assert rig.waiting() == arrivals(films)

    scan_all(rig)
    await rig.stop()
    missed = add_films(rig, 1, "Missed")
    await rig.start()
    await rig.tick("refresh")
    assert rig.waiting() == arrivals(missed)


async def test_files_that_are_dated_in_the_future_use_up_no_arrivals(rig):
    (scanned,) = add_films(rig, 1, "Scanned")
    for film in (misdated := add_films(rig, 3, "Misdated")):
        film.created = datetime(2098, 1, 1, tzinfo=UTC).timestamp()
    await running(rig)
    await rig.found(scanned)
    await running(rig, arrivals_per_day=2)
    assert scan_all(rig) == []
    films = add_films(rig, 2)
    for film in misdated:
        rig.library.touch(film)
    await rig.tick("feed", "changes", after=60)
    assert rig.waiting() == arrivals(films)


async def test_a_transcode_holds_up_no_new_episode_and_no_arrival(rig):
    (episode,), film = rig.add_series(1), rig.library.add_film("Tide", size=8)
    rig.clock.advance(7 * DAY)
    rig.audience.mark_played("ann", episode)
    await running(rig)
    await rig.watch(film, "bob", transcoding=True)
    scan_all(rig)
    tonight, (new_film,) = rig.library.add_episode(episode.series, 1, 2, size=7), add_films(rig, 1)
    await rig.tick("feed", "changes", "backfill", after=60)
    assert rig.waiting() == [(tonight.id, Reason.NEW_EPISODE), (new_film.id, Reason.ARRIVAL)]
