"""Which seeks count as a complaint, how long one stands, and what watching for them costs."""

import json

import pytest

from sidecar.demand.viewers import QUICK_POLL
from sidecar.model import SegmentType
from tests.rig import credits, intro
from tests.standin.recordings import needs_recordings
from tests.standin.specs import REFERENCE

USUAL = (intro(60, 150), credits(1700, 1800))
SKIP_AND_RETURN = (62, "seek 150", 4, "seek 120", 14)


async def act(rig, episode, *steps, user="ann", at=0):
    """A step is seconds of playing, polled as near a marker, or a player's command. Gives the places complained of."""
    viewer = rig.audience.connect(user)
    viewer.play(episode, at)
    await rig.tick("poll")
    for step in steps:
        match str(step).split():
            case ["seek", position]:
                viewer.seek(float(position))
            case ["leap", seconds]:  # a report corrects the server's count
                viewer.seek(viewer.position + float(seconds))
            case ["pause" | "resume" as command]:
                viewer.pause(command == "pause")
            case ["replay", position]:
                viewer.play(episode, float(position))
            case ["next"]:
                viewer.play(episode.series.episodes()[1])
            case [seconds]:
                far = max(0, float(seconds) - 20)  # one poll stands for the uneventful middle
                quick = [QUICK_POLL] * int((float(seconds) - far) / QUICK_POLL)
                for wait in quick[:1] + [far] * bool(far) + quick[1:]:
                    await rig.tick("poll", after=wait)
    viewer.disconnect()
    return places(rig, episode)


def places(rig, episode):
    return [complaint.place for complaint in rig.state(episode).complaints]


async def marked(rig, count=1, **settings):
    episodes = rig.add_series(count)
    await rig.start(**settings)
    for episode in episodes:
        await rig.found(episode, *USUAL)
    return episodes


STORIES = {
    "a skip and a return": (SKIP_AND_RETURN, [121]),
    "a return to the very start": ((62, "seek 150", 4, "seek 60", 14), [61]),
    "a long seek across it": ((20, "seek 400", 50, "seek 100", 14), [101]),
    "several steps back": ((62, "seek 150", 2, "seek 142", 2, "seek 130", 14), [131]),
    "a return while paused": ((62, "seek 150", 2, "pause", "seek 120", 300, "resume", 14), [120]),
    "a skip that stays skipped": ((62, "seek 150", 90), []),
    "going back to before it": ((62, "seek 150", 4, "seek 40", 20, 20, 20), []),
    "stepping back through it": ((62, "seek 150", 2, "seek 120", 2, "seek 80", 2, "seek 30", 20, 20), []),
    "a look and another skip": ((62, "seek 150", 4, "seek 100", 6, "seek 150", 20), []),
    "a return and a pause": ((62, "seek 150", 4, "seek 120", 2, "pause", 90), []),
    "a return and leaving": ((62, "seek 150", 4, "seek 120", 4), []),
    "a return after over a minute": ((62, "seek 150", 70, "seek 120", 14), []),
    "a rewind after watching it": ((155, "seek 120", 14), []),
    "a jump after watching it": ((146, "seek 180", 4, "seek 120", 14), []),
    "double speed and a rewind": ((130, "leap 10", 10, "leap 10", 4, "seek 120", 14), []),
    "buffering after a skip": ((62, "seek 150", 8, "leap -10", 20), []),
    "closing credits and a return": ((1702, "seek 1800", 2, "replay 1710", 20), [1711]),
    "closing credits and a replay": ((1702, "seek 1800", 2, "replay 0", 20), []),
}


@pytest.mark.parametrize(("steps", "expected"), STORIES.values(), ids=STORIES)
async def test_only_going_back_into_a_skipped_marker_counts(rigged, steps, expected):
    rig = rigged()
    (episode,) = await marked(rig)
    assert await act(rig, episode, *steps) == expected
    assert rig.markers(episode) == [("intro", 60, 150), ("credits", 1700, 1800)]


START_NOW = (4, "next", 4, "replay 0", 4)  # and then Previous
ENDINGS = {
    "a seek to just before the credits": (1698, (*START_NOW, "seek 1690", 20, 6), [1702]),
    "a seek to a scene within them": (1698, (*START_NOW, "seek 1760", 14), [1762]),
    "a player that resumes": (1698, (4, "next", 4, "replay 1702", 16), [1704]),
    "a glance at the credits": (1698, (*START_NOW, "seek 1690", 16), []),
    "the last scene again": (1698, (*START_NOW, "seek 1600", *[20] * 7), []),
    "credits that were watched before": (1750, (*START_NOW, "seek 1700", 20, 20), []),
    "leaving long before the credits": (900, (*START_NOW, "seek 1690", 20, 20), []),
    "leaving in the intro": (62, (*START_NOW, "seek 60", 20, 20), []),
    "a return after the next episode": (1698, (4, "next", 900, "replay 1690", 20, 20), []),
}


@pytest.mark.parametrize(("at", "steps", "expected"), ENDINGS.values(), ids=ENDINGS)
async def test_coming_back_from_the_next_episode_for_the_ending_counts(rigged, at, steps, expected):
    rig = rigged()
    first, second = await marked(rig, 2)
    assert (await act(rig, first, *steps, at=at), places(rig, second)) == (expected, [])


@pytest.mark.parametrize(("rules", "place"), [([], 1703), ([{}], 1701)])
async def test_the_ending_counts_on_each_server_and_is_not_auto_skipped_twice(rig, rules, place):
    first, _ = await marked(rig, 2, auto_skip=rules)
    assert await act(rig, first, 2, "next", 4, "replay 0", 4, "seek 1690", 20, 6, at=1701) == [place]


@needs_recordings
@pytest.mark.parametrize("version", ["10.11.11", "12.0"])
async def test_the_recorded_return_from_the_next_episode_counts(rigged, version):
    lines = map(json.loads, (REFERENCE / "recorded" / "events.jsonl").read_text(encoding="utf-8").splitlines())
    polls = [one["reply"][0] for one in lines if (one["server"], one["request"]) == (version, "GET /Sessions")]
    rig, episodes = rigged(), {}
    series = rig.library.add_series("Harbour")
    for item in (poll["NowPlayingItem"] for poll in polls[:2]):
        runtime, number = item["RunTimeTicks"] / 1e7, item["IndexNumber"]
        episodes[item["Id"]] = rig.library.add_episode(series, 1, number, runtime=runtime, size=number)
    left, _ = episodes.values()
    await rig.start()
    await rig.found(left, credits(233, left.runtime))
    viewer = rig.audience.connect("third")
    for poll in polls:
        rig.clock.advance(3)
        viewer.play(episodes[poll["NowPlayingItem"]["Id"]], poll["PlayState"]["PositionTicks"] / 1e7)
        await rig.tick("poll")
    assert (len(polls), places(rig, left)) == (4, [])
    for _ in range(7):  # the recording ends at the seek, and the viewer watches on
        await rig.tick("poll", after=QUICK_POLL)
    assert places(rig, left) == [234]


async def test_a_user_whom_a_rule_leaves_out_is_not_followed(rig):
    (episode,) = await marked(rig, exclude={"users": ["bob"]})
    assert await act(rig, episode, *SKIP_AND_RETURN, user="bob") == []
    assert rig.rows("playbacks") == []


async def test_another_providers_marker_counts_even_if_it_is_read_after_the_return(rig):
    (episode,) = rig.add_series(1)
    rig.library.add_marker(episode, "intro", 0, 90)
    await rig.start()
    viewer = rig.audience.connect("ann")
    viewer.play(episode)
    for seek, wait in ((0, 0), (90, 2), (70, 2), (72, 12)):
        viewer.seek(seek)
        await rig.tick("poll", after=wait)
    await rig.found(episode)
    await rig.tick("poll", after=10)
    assert places(rig, episode) == [71]


async def test_a_marker_that_came_after_the_jump_is_not_blamed(rigged):
    rig = await rigged().start()
    (episode,) = rig.add_series(1)
    viewer = rig.audience.connect("ann")
    viewer.play(episode)
    for seek, wait in ((60, 0), (160, 2), (130, 2), (132, 12)):
        viewer.seek(seek)
        await rig.tick("poll", after=wait)
    await rig.found(episode, *USUAL)
    await rig.tick("poll", after=10)
    assert places(rig, episode) == []


async def test_a_complaint_is_written_once_and_outlasts_a_restart(rig):
    (episode,) = await marked(rig)
    await act(rig, episode, 62, "seek 150", 20)
    assert rig.rows("complaints") == []

    await act(rig, episode, *SKIP_AND_RETURN)
    await act(rig, episode, 62, "seek 150", 4, "seek 90", 14, user="bob")
    assert len(rig.rows("complaints")) == 1
    await rig.start()
    assert places(rig, episode) == [121]
    assert [record.file.key for record in rig.daemon.catalog.browse.listed("attention", 5)] == [rig.key(episode)]


async def test_it_is_void_once_that_marker_or_the_content_changes(rigged):
    rig = rigged()
    episodes = rescanned, replaced, other_type = await marked(rig, 3)
    for episode in episodes:
        assert await act(rig, episode, *SKIP_AND_RETURN)
    await rig.found(rescanned, intro(60, 120), USUAL[1])
    await rig.found(other_type, USUAL[0], credits(1650, 1800))
    rig.library.replace_file(replaced, runtime=1800, size=5)
    await rig.found(replaced, *USUAL)
    assert [places(rig, episode) for episode in episodes] == [[], [], [121]]
    assert rig.daemon.catalog.browse.count("attention") == 1


@pytest.mark.parametrize("plugins", [{}, {"plugins": ()}])
async def test_two_episodes_stop_auto_skip_of_that_type_in_that_season(rigged, plugins):
    rig = rigged(**plugins)
    first, second, third = await marked(rig, 3, auto_skip=[{}])
    next_season = rig.library.add_episode(first.series, 2, 1, runtime=1800, size=7)
    await rig.found(next_season, *USUAL)

    async def auto_skips(episode, at):
        viewer = rig.audience.connect("bob")
        viewer.play(episode, at)
        await rig.tick("poll")
        viewer.disconnect()
        return bool(viewer.seeks)

    assert await act(rig, first, 4, "seek 120", 14, at=61) == [121]
    assert await auto_skips(third, 61)
    assert await act(rig, second, 4, "seek 120", 14, at=61) == [121]
    await rig.start(auto_skip=[{}])
    assert [await auto_skips(*one) for one in ((third, 61), (third, 1701), (next_season, 61))] == [False, True, True]

    rig.daemon.catalog.complaints.dismiss([rig.store.files.get(rig.key(second))], SegmentType.INTRO)
    assert await auto_skips(third, 61)


async def polls_in(rig, seconds):
    """Counts the polls, each made when the last one asked for it."""
    job, end, polls = rig.pipeline.jobs["poll"], rig.clock.monotonic() + seconds, 0
    while rig.clock.monotonic() < end:
        job._soonest = rig.settings.demand.poll_seconds
        await rig.tick("poll")
        rig.clock.advance(job._soonest)
        polls += 1
    return polls


async def test_polls_are_quick_only_where_a_skip_or_a_return_is_likely(rigged):
    rig = rigged()
    (episode,) = await marked(rig, demand={"settle_seconds": 0})
    viewer = rig.audience.connect("ann")
    viewer.play(episode)
    assert [await polls_in(rig, seconds) for seconds in (60, 30, 30)] == [6, 15, 3]
    viewer.seek(150)
    assert [await polls_in(rig, seconds) for seconds in (62, 60)] == [31, 6]
    viewer.seek(1690)
    assert [await polls_in(rig, seconds) for seconds in (10, 30, 60)] == [1, 15, 6]


async def test_many_viewers_cost_at_most_half_as_many_polls_again(rigged):
    rig = rigged()
    (episode,) = await marked(rig, demand={"settle_seconds": 0})
    viewers, counts = [rig.audience.connect(f"user {n}") for n in range(5)], []
    for _ in range(30):
        for viewer in viewers:
            viewer.play(episode, 60)
        counts.append(await polls_in(rig, 20))
    assert counts[0] == 10
    assert sum(counts[10:]) <= 1.5 * 2 * len(counts[10:]) + 5
