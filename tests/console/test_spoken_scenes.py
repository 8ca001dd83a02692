"""Another provider's marker, or our copy of one, that covers a spoken scene."""

from dataclasses import replace

import pytest

from sidecar.model import SegmentType
from tests.console.scenes import api
from tests.console.test_attention import listed
from tests.rig import ScriptedScanner, ThreadScanner
from tests.standin import PluginKind
from tests.store.transfers import exported
from tests.upkeep.test_adoption import adopt, remove_provider, video

THEIRS, OURS = ("credits", 1600, 1800), ("credits", 1700, 1800)


class Hearing(ScriptedScanner):
    """People talk in every file at these times, which a scan hears only inside a marker that it is told of."""

    TALK = 1640.0, 1660.0

    async def scan(self, request, meter, patience):
        detection, (start, end) = await super().scan(request, meter, patience), self.TALK
        told = [kind for kind, spans in request.theirs if any(low <= start and end <= high for low, high in spans)]
        types = (replace(part, talk=(self.TALK,) * (part.type in told)) for part in detection.types)
        return replace(detection, types=tuple(types))

    async def identify(self, location, meter):
        return await ThreadScanner().identify(location, meter)


@pytest.fixture
def rig(rigged):
    rig = rigged(plugins=(PluginKind.BRIDGE, PluginKind.INTRO_SKIPPER_D))
    rig.provider, series = rig.server.plugin(PluginKind.INTRO_SKIPPER_D), rig.library.add_series("Harbour")
    rig.episodes = [rig.library.add_episode(series, 1, n, video(rig, n), runtime=1800) for n in (1, 2)]
    return rig


def credits_of(rig, episode):
    return [marker for marker in rig.markers(episode) if marker[0] == "credits"]


async def near(rig):
    """A viewer nears the second episode."""
    viewer = await rig.watch(rig.episodes[0])
    await rig.work()
    await rig.tick("changes")
    viewer.disconnect()
    await rig.tick("poll")


async def with_a_copy(rig, serve, **settings):
    rig.provider.analyse(rig.episodes[1], *THEIRS)
    client = await serve(rig, scanner=Hearing, **settings)
    await adopt(rig)
    await remove_provider(rig)
    return client, rig.episodes[1]


async def test_their_marker_needs_attention_only_with_talk_and_is_never_changed(rig, serve):
    silent, spoken = rig.episodes
    rig.provider.analyse(silent, "credits", 1670, 1800)
    rig.provider.analyse(spoken, *THEIRS)
    client = await serve(rig, scanner=Hearing)
    await adopt(rig)
    await near(rig)
    assert await listed(client) == {spoken.id: ["credits"]}
    assert (await listed(client, "disagreements")).keys() == {silent.id, spoken.id}
    assert "covers a spoken scene. People talk at 27:20." in (await client.get("/library?filter=attention")).text
    assert credits_of(rig, spoken) == [THEIRS]
    assert {row["choice"] for row in rig.rows("decisions")} == {"copy"}
    assert SegmentType.CREDITS not in {one.type for one in rig.state(spoken).skippable}

    await client.post(api(spoken, "/segments/credits/keep/theirs"))
    assert await listed(client) == {}
    rig.provider.active = False
    await rig.tick("refresh", "adopt", "changes")
    assert credits_of(rig, spoken) == [THEIRS]


async def test_a_marker_that_comes_after_our_scan_is_listened_to_once_and_judged_as_it_moves(rig, serve):
    client, episode = await serve(rig, scanner=Hearing), rig.episodes[1]
    await near(rig)
    rig.provider.analyse(episode, *THEIRS)
    await client.get(api(episode))
    assert await listed(client) == {}
    await near(rig)
    assert await listed(client) == {episode.id: ["credits"]}

    scans = len(rig.rows("scans"))
    rig.provider.move(episode, "credits", end=1641)
    await near(rig)
    assert (await listed(client), len(rig.rows("scans"))) == ({}, scans)


async def test_ours_takes_a_copys_place_as_a_viewer_nears_it_until_that_is_undone(rig, serve):
    client, episode = await with_a_copy(rig, serve)
    assert credits_of(rig, episode) == [THEIRS]
    await near(rig)
    assert (credits_of(rig, episode), await listed(client)) == ([OURS], {})
    text = (await client.get(f"/items/den/{episode.id}")).text
    assert "cover a spoken scene, so they are set aside" in text and ">Undo<" in text

    assert (await client.post(api(episode, "/segments/credits/undo"))).json()["delivered"]
    assert credits_of(rig, episode) == [THEIRS]
    client = await serve(rig, scanner=Hearing)
    await client.post(api(episode, "/scan"))
    await near(rig)
    assert (credits_of(rig, episode), await listed(client)) == ([THEIRS], {})
    assert '"theirs"' in exported(rig.store)


async def test_a_provider_that_returns_keeps_its_marker_although_the_copy_was_set_aside(rig, serve):
    client, episode = await with_a_copy(rig, serve)
    await near(rig)
    rig.provider.active = True
    await rig.tick("refresh", "changes")
    await near(rig)
    assert (credits_of(rig, episode), await listed(client)) == ([THEIRS], {episode.id: ["credits"]})


async def test_a_dry_run_decides_nothing(rig, serve):
    client, episode = await with_a_copy(rig, serve, publish={"dry_run": True})
    await near(rig)
    assert await listed(client) == {episode.id: ["credits"]}
    assert {row["choice"] for row in rig.rows("decisions")} == {"copy"}
