"""Pages say how much of a series is marked, and where a marker gives a viewer no button."""

from dataclasses import replace

from sidecar.model import SegmentType
from tests.console.scenes import take_down
from tests.rig import ScriptedScanner, credits, intro


def two_seasons(rig):
    episodes = rig.add_series(2)
    return [*episodes, *(rig.library.add_episode(episodes[0].series, 2, n, runtime=1800, size=n) for n in (1, 2, 3))]


async def test_the_library_shows_each_series_share_of_marked_episodes(rig, serve):
    ours, nothing, theirs, *_ = two_seasons(rig)
    rig.add_series(1, "Other")
    rig.library.add_marker(theirs, "intro", 10, 60)
    client = await serve(rig)
    await rig.found(ours, credits(1700, 1800))
    for episode in (nothing, theirs):
        await rig.found(episode)
    shelf = f"/library/den/{rig.pipeline.link.libraries[0].id}"
    for path in ("/library", "/library?q=harbour", shelf, f"/series/den/{ours.series.id}"):
        assert "2 of 5 episodes marked" in (await client.get(path)).text
    assert "No markers known" in (await client.get(shelf)).text
    await take_down(rig)
    assert ">2 episodes marked" in (await client.get("/library")).text


async def test_a_series_scan_shows_its_progress_over_all_seasons_also_after_a_restart(rig, serve):
    episodes = two_seasons(rig)
    client, path = await serve(rig, scanner=ScriptedScanner), f"/series/den/{episodes[0].series.id}"
    await client.post(f"/api{path}/scan")
    assert "0 of the 5 episodes that you asked for are scanned" in (await client.get(path)).text
    for episode in episodes[:2]:
        await rig.found(episode, intro(10, 60))
    client = await serve(rig, scanner=ScriptedScanner)
    await rig.tick("refresh")
    text = (await client.get(path)).text
    assert "2 of the 5 episodes that you asked for are scanned" in text and "data-live data-poll" in text
    await rig.work()
    text = (await client.get(path)).text
    assert "that you asked for" not in text and "5 of 5 episodes marked" in text


async def test_each_page_that_shows_a_recap_says_how_to_turn_its_button_on(rig, serve):
    (episode,) = rig.add_series(1)
    client = await serve(rig)
    paths = "/library", "/viewers", f"/series/den/{episode.series.id}", f"/items/den/{episode.id}"
    paths += "/", f"/setup/den/{episode.id}"
    for kind in (SegmentType.INTRO, SegmentType.RECAP, SegmentType.PREVIEW):
        await rig.found(episode, replace(intro(100, 160), type=kind))
        await rig.watch(episode, user=kind.value)
        said = ["Media Segment Actions" in (await client.get(path)).text for path in paths]
        assert said == [kind is not SegmentType.INTRO] * len(paths)


async def test_viewers_says_when_a_player_shows_no_buttons(rig, serve):
    (episode,) = rig.add_series(1)
    client = await serve(rig)
    for user, player in (("ann", "Swiftfin tvOS"), ("bob", "Jellyfin Web")):
        rig.audience.connect(user, client=player).play(episode)
    await rig.tick("poll")
    text = (await client.get("/viewers")).text
    assert "Swiftfin tvOS shows no skip buttons" in text and text.count("shows no skip buttons") == 1
