"""An idle sidecar asks little, and still misses no change."""

import pytest

from sidecar.demand import rechecks
from sidecar.model import Reason
from sidecar.runtime.clock import DAY, HOUR
from sidecar.workers.access import Access
from tests.rig import credits
from tests.standin import Dialect, Fault, Tracearr

ALWAYS = {"speculate": "always"}


@pytest.fixture
def two_a_refresh(monkeypatch):
    monkeypatch.setattr(rechecks, "A_MINUTE", 0)
    monkeypatch.setattr(rechecks, "FEWEST_A_REFRESH", 2)


async def household(rig, size, marked=False):
    """Each has seen the first episode of their own series, an hour before the first refresh."""
    shows = [rig.add_series(3, f"Show {n}") for n in range(size)]
    for n, show in enumerate(shows):
        rig.audience.mark_played(f"user{n}", show[0])
    rig.clock.advance(HOUR)
    await rig.start(demand=ALWAYS)
    for show in shows if marked else ():
        await rig.found(show[1], credits(1700, 1800))
    await rig.tick("refresh", "changes")
    return shows


async def refresh(rig, after=900):
    """Returns how many users' lists were read."""
    rig.server.clear_requests()
    await rig.tick("poll", "refresh", "changes", after=after)
    return sum(sent.path == "/Shows/NextUp" for sent in rig.server.requests)


def wipe_without_a_save(episode):
    episode.segments.clear()


async def test_only_the_lists_of_those_who_did_something_are_read(rig):
    shows = await household(rig, 3)
    listed = rig.library.sources_listed
    assert (await refresh(rig), len(rig.waiting()), rig.library.sources_listed) == (0, 3, listed)
    rig.audience.mark_played("user1", shows[1][1])
    assert await refresh(rig) == 1
    assert {item_id for item_id, _ in rig.waiting()} == {shows[0][1].id, shows[1][2].id, shows[2][1].id}


async def test_what_follows_within_a_minute_of_the_date_of_last_activity_is_not_missed(rig):
    (show,) = await household(rig, 1)
    shown = rig.clock.now()
    rig.audience.mark_played("user0", show[0])
    await refresh(rig, after=10)
    rig.audience.mark_played("user0", show[1])
    rig.audience.user("user0").last_active = shown
    assert (await refresh(rig), await refresh(rig), rig.waiting()) == (1, 0, [(show[2].id, Reason.NEXT_UP)])


async def test_lists_that_changed_with_no_sign_are_read_again_after_a_day_and_not_all_at_once(rig):
    shows = await household(rig, 2)
    rig.audience.set_favourite("user1", shows[0][2])
    assert [await refresh(rig, after) for after in (DAY, 900, 900)] == [1, 1, 0]
    assert (shows[0][2].id, Reason.FAVOURITE) in rig.waiting()


async def test_a_removed_or_replaced_next_episode_is_noticed_with_no_feed(rig):
    removed, replaced, _ = await household(rig, 3)
    rig.library.remove(removed[1])
    rig.library.replace_file(replaced[1], size=77)
    assert await refresh(rig) == 2
    sizes = {entry.item.id: entry.file.signature.size for entry in rig.daemon.queue.waiting()}
    assert (removed[1].id in sizes, removed[2].id in sizes, sizes[replaced[1].id]) == (False, True, 77)


async def test_an_episode_that_is_added_with_an_old_date_reaches_an_idle_users_list(rig):
    (episode,) = rig.add_series(1)
    rig.audience.mark_played("ann", episode)
    await household(rig, 1)
    added = rig.library.add_episode(episode.series, 1, 2)
    added.created -= 400 * DAY
    await rig.tick("feed", "changes", after=60)
    assert (await refresh(rig), (added.id, Reason.NEXT_UP) in rig.waiting()) == (1, True)


async def test_a_list_that_cannot_be_read_stands_and_is_asked_for_again(rig):
    (show,) = await household(rig, 1)
    rig.audience.mark_played("user0", show[1])
    rig.faults.add(Fault.SERVER_ERROR, path="/NextUp", times=1)
    await refresh(rig)
    assert rig.waiting() == [(show[1].id, Reason.NEXT_UP)]
    await refresh(rig)
    assert rig.waiting() == [(show[2].id, Reason.NEXT_UP)]


async def test_tracearrs_plays_are_followed_once(rig):
    episodes = rig.add_series(2)
    with Tracearr(clock=rig.clock.now) as tracearr:
        tracearr.add_play(rig.server, "ann", episodes[0], when=rig.clock.now() - DAY)
        await rig.start(demand=ALWAYS, tracearr={"url": tracearr.url, "api_key": tracearr.api_key})
        await refresh(rig)
        await refresh(rig)
    assert not any(sent.path.endswith("/Episodes") for sent in rig.server.requests)
    assert rig.waiting() == [(episodes[1].id, Reason.HISTORY)]


async def test_markers_are_read_back_in_turn(rigged, two_a_refresh):
    rig = rigged(Dialect.JELLYFIN_12)
    shows = await household(rig, 6, marked=True)
    for show in shows:
        wipe_without_a_save(show[1])
    restored = []
    for _ in range(3):
        await refresh(rig)
        restored.append(sum(bool(rig.markers(show[1])) for show in shows))
    assert restored == [2, 4, 6]


async def test_a_wipe_that_saves_the_item_need_not_wait_its_turn(rig, two_a_refresh, monkeypatch):
    async def same_hash(access, item, file):
        return rig.store.files.get(file.key).content_hash

    monkeypatch.setattr(Access, "read_hash", same_hash)  # Emby's saves are verified, and these files have no bytes
    shows = await household(rig, 6, marked=True)
    for show in shows:
        rig.library.wipe_markers(show[1])
    await refresh(rig)
    assert all(rig.markers(show[1]) for show in shows)


async def test_a_wiped_marker_returns_as_its_viewer_opens_a_player(rigged, two_a_refresh):
    rig = rigged(Dialect.JELLYFIN_12)
    shows = await household(rig, 6, marked=True)
    await refresh(rig)
    rig.clock.advance(900)
    for n, show in enumerate(shows):
        wipe_without_a_save(show[1])
        rig.audience.connect(f"user{n}")
        await rig.tick("poll", "changes", after=10)
        assert rig.markers(show[1]) == [("credits", 1700, 1800)]
    rig.server.clear_requests()
    await rig.tick("poll", "changes", after=10)
    assert [sent.path for sent in rig.server.requests] == ["/Sessions"]
