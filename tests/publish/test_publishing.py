"""One contract, over every route and every plugin's quirks."""

import pytest

from sidecar.catalog.delivery import Obstacle
from sidecar.media.identity import identify
from sidecar.media.meter import Meter
from sidecar.model import SegmentType
from sidecar.publish.routes.chapter_api import ChapterApi
from sidecar.publish.routes.route import Change
from sidecar.publish.routes.segments_api import SegmentsApi
from sidecar.runtime.clock import DAY
from tests.rig import credits, intro, result_with
from tests.standin import Dialect, Fault, PluginKind
from tests.standin.specs import needs_reference, request_problems

ROUTES = [
    (Dialect.JELLYFIN_12, PluginKind.BRIDGE),
    (Dialect.JELLYFIN_10_11, PluginKind.BRIDGE),
    (Dialect.JELLYFIN_10_10, PluginKind.INTRO_SKIPPER_A),
    (Dialect.JELLYFIN_10_11, PluginKind.INTRO_SKIPPER_B),
    (Dialect.JELLYFIN_10_11, PluginKind.INTRO_SKIPPER_C),
    (Dialect.JELLYFIN_12, PluginKind.INTRO_SKIPPER_D),
    (Dialect.JELLYFIN_10_10, PluginKind.SEGMENTS_API),
    (Dialect.EMBY_4_9, PluginKind.BRIDGE),
    (Dialect.JELLYFIN_12, PluginKind.INTRO_SKIPPER_CD),
    (Dialect.JELLYFIN_10_11, PluginKind.INTRO_SKIPPER_C_WIPING),
    (Dialect.EMBY_4_8, PluginKind.CHAPTER_API),
]
CAN_DELETE = [route for route in ROUTES if route[1] is not PluginKind.INTRO_SKIPPER_A]
USUAL = (intro(60.0004, 90.25), credits(1700.5, 1799.8))


@pytest.fixture(params=ROUTES, ids=lambda route: "-".join(route))
async def rig(request, rigged):
    dialect, plugin = request.param
    rig = rigged(dialect, [plugin])
    rig.plugin, rig.emby = plugin, dialect.startswith("emby")
    rig.overwrites = plugin is PluginKind.INTRO_SKIPPER_A
    rig.options = {"publish": {"allow_overwrite": rig.overwrites}}
    rig.episode, rig.other = rig.add_series(2)
    rig.usual = [("intro", 60, 90.2), ("credits", 1700.5, None if rig.emby else 1800)]
    return await rig.start(**rig.options)


def writes(rig):
    return [sent for sent in rig.server.requests if sent.method != "GET" or "update_chapters" in sent.path]


async def recheck(rig, after=0):
    rig.pipeline.changes.add(rig.episode.id)
    await rig.tick("changes", after=after)


async def test_publishing_twice_writes_once(rig):
    await rig.found(rig.episode, *USUAL)
    assert rig.markers(rig.episode) == rig.usual
    rig.server.clear_requests()
    await rig.found(rig.episode, *USUAL)
    await rig.start(**rig.options)
    await rig.tick("reconcile")
    await recheck(rig)
    assert (rig.markers(rig.episode), writes(rig)) == (rig.usual, [])


async def test_a_new_result_replaces_ours(rig):
    await rig.found(rig.episode, *USUAL)
    await rig.found(rig.episode, intro(65, 95), USUAL[1])
    assert rig.markers(rig.episode) == [("intro", 65, 95), rig.usual[1]]


@needs_reference
async def test_every_request_is_a_documented_one(rig):
    for segments in (USUAL, [intro(65, 95)], []):
        await rig.found(rig.episode, *segments)
    assert {problem for sent in rig.server.requests for problem in request_problems(rig.server.dialect, sent)} == set()


async def test_a_plugin_that_goes_away_for_a_while_costs_nothing(rig):
    await rig.found(rig.episode, *USUAL)
    rig.server.plugin(rig.plugin).active = False
    await rig.found(rig.other, *USUAL)
    await rig.tick("refresh", "changes", "reconcile", after=60)
    rig.server.plugin(rig.plugin).active = True
    await rig.tick("refresh", "changes", "reconcile", after=3600)
    assert (rig.markers(rig.episode), rig.markers(rig.other)) == (rig.usual, rig.usual)


async def test_other_providers_and_real_chapters_are_left_alone(rig):
    rig.library.add_chapter(rig.episode, 60, "Intro")
    rig.library.add_chapter(rig.episode, 1700.5, "Credits")
    rig.library.add_marker(rig.episode, "intro", 55, 85)
    theirs = ("intro", 55, 85)
    await rig.found(rig.episode, *USUAL)
    assert rig.markers(rig.episode) == [theirs, rig.usual[1]]
    assert rig.obstacles(rig.episode) == {"intro": Obstacle.THEIRS}

    await rig.found(rig.episode)
    assert rig.markers(rig.episode) == [theirs, *rig.usual[1:] * rig.overwrites]  # that build cannot delete
    assert [row.name for row in rig.episode.chapters if row.type == "Chapter"] == ["Intro", "Credits"]


async def test_an_equal_marker_of_someone_elses_is_not_taken_for_ours(rig):
    rig.library.add_marker(rig.episode, "intro", 60, 90)
    await rig.found(rig.episode, intro(60, 90))
    await rig.found(rig.episode)
    assert (rig.markers(rig.episode), writes(rig)) == ([("intro", 60, 90)], [])


@pytest.mark.parametrize("rig", CAN_DELETE, indirect=True)
async def test_an_equal_marker_that_takes_the_place_of_ours_is_not_ours(rig):
    """As when a provider that reads chapters marks the new file, whose intro is where the old one's was."""
    await rig.found(rig.episode, intro(60, 90))
    rig.library.replace_file(rig.episode, runtime=1800, size=5)
    rig.library.wipe_markers(rig.episode)
    rig.library.add_marker(rig.episode, "intro", 60, 90)
    await rig.tick("feed", "changes", after=60)
    await rig.tick("changes", "reconcile", after=60)
    assert rig.markers(rig.episode) == [("intro", 60, 90)]
    assert (rig.state(rig.episode).due, rig.pipeline.coverage.doubt) == (False, "")


@pytest.mark.parametrize("rig", CAN_DELETE, indirect=True)
async def test_an_equal_marker_that_joins_ours_is_left_standing_alone(rig):
    await rig.found(rig.episode, credits(1700, 1800))
    rig.library.add_marker(rig.episode, "credits", 1700, 1800)
    await recheck(rig)
    assert (len(rig.markers(rig.episode)), rig.state(rig.episode).due) == (1, False)
    await rig.found(rig.episode)
    assert len(rig.markers(rig.episode)) == 1


@pytest.mark.parametrize("rig", [ROUTES[6], ROUTES[-1]], indirect=True)
async def test_two_attempts_that_both_land_late_leave_one_row_that_is_ours(rig):
    rig.faults.add(Fault.SERVER_ERROR, on="writes")
    await rig.found(rig.episode, credits(1700, 1800))
    rig.faults.clear()
    state = rig.state(rig.episode)
    late = Change(state.facts.item, state.facts.file, state.types["credits"].delivery.wanted, [], [], [], None)
    for _ in range(2):
        await (ChapterApi if rig.emby else SegmentsApi)(rig.pipeline.link.server).write(late)
    assert len(rig.markers(rig.episode)) == 2
    await rig.tick("changes", after=60)
    assert len(rig.markers(rig.episode)) == 1
    await rig.found(rig.episode)
    assert rig.markers(rig.episode) == []


@pytest.mark.parametrize("fault", [Fault.SERVER_ERROR, Fault.LOST_WRITE, Fault.DISCONNECT])
async def test_a_failed_publish_is_retried_from_the_store_after_a_restart(rig, fault):
    rig.faults.add(fault, on="writes")
    await rig.found(rig.episode, *USUAL)
    assert rig.state(rig.episode).due or rig.markers(rig.episode) == rig.usual
    rig.faults.clear()
    await rig.start(**rig.options)
    await rig.tick("changes")
    assert (rig.markers(rig.episode), rig.state(rig.episode).due) == (rig.usual, False)
    assert rig.server.reads.requests == 0


async def test_a_write_that_stops_half_way_is_finished_without_duplicates(rig):
    rig.faults.add(Fault.SERVER_ERROR, on="writes", after=1, times=1)
    await rig.found(rig.episode, *USUAL)
    await rig.tick("changes", after=60)
    assert rig.markers(rig.episode) == rig.usual
    assert len([row for row in rig.episode.chapters if row.type != "Chapter"]) == (3 if rig.emby else 0)


async def test_no_marker_spans_a_scene(rig):
    await rig.found(rig.episode, credits(1600, 1700), credits(1750, 1800))
    both = [("credits", 1600, 1700), ("credits", 1750, 1800)]
    several = rig.plugin in (PluginKind.BRIDGE, PluginKind.INTRO_SKIPPER_D, PluginKind.SEGMENTS_API)
    assert rig.markers(rig.episode) == ([("credits", 1750, None)] if rig.emby else both if several else both[:1])

    await rig.found(rig.other, credits(1600, 1700))
    assert rig.markers(rig.other) == ([] if rig.emby else both[:1])


async def test_markers_that_a_refresh_wiped_come_back_for_upcoming_items(rig, tmp_path):
    """Emby has no file tag, so there the content is checked first, with one small read."""
    (path := tmp_path / "a.mkv").write_bytes(bytes(1000))
    rig.library.replace_file(rig.other, path, runtime=1800)
    item, file = await rig.admin.find("den", rig.other.id)
    content_hash, _ = identify(rig.pipeline.access.location(file), Meter())
    rig.store_result(item, file, result_with(*USUAL, content_hash=content_hash, duration=1800))
    await rig.tick("changes")
    assert rig.markers(rig.other) == rig.usual
    reads = rig.server.reads.requests
    rig.library.wipe_markers(rig.other)
    await rig.watch(rig.episode)
    await rig.tick("changes")
    assert (rig.markers(rig.other), rig.server.reads.requests - reads) == (rig.usual, rig.emby)


async def test_a_replaced_file_loses_its_markers(rig):
    await rig.found(rig.episode, *USUAL)
    rig.library.replace_file(rig.episode, runtime=1900, size=12345)
    await rig.tick("feed", "changes", "reconcile", after=60)
    rig.library.restore_markers(rig.episode)
    await recheck(rig)
    if rig.overwrites:
        assert "cannot delete" in rig.why_lacking(rig.episode)
    else:
        assert rig.markers(rig.episode) == []
    assert (rig.state(rig.episode).due, rig.pipeline.coverage.doubt) == (False, "")


async def test_each_version_gets_its_own_markers(rig):
    longer = rig.library.add_version(rig.episode, runtime=2000, size=777)
    await rig.found(rig.episode, *USUAL)
    await rig.found(longer, intro(100, 130), listed_as=rig.episode)
    assert rig.markers(longer) == [("intro", 100, 130)]
    # Android TV asks Jellyfin by item id, whichever version plays.
    assert rig.markers(rig.episode) == (rig.usual if rig.emby else [])


async def test_an_edit_is_published_at_once(rig):
    await rig.found(rig.episode, *USUAL)
    await rig.editor.edit(*await rig.admin.find("den", rig.episode.id), SegmentType.INTRO, [(10, 40)])
    assert rig.markers(rig.episode) == [("intro", 10, 40), rig.usual[1]]


# On Emby it returns under a new id, as a moved file does.
@pytest.mark.parametrize("rig", [route for route in ROUTES if route[0].startswith("jellyfin")], indirect=True)
@pytest.mark.parametrize("days", [1, 30])
async def test_an_item_that_returns_gets_its_markers_back(rig, days):
    await rig.found(rig.episode, *USUAL)
    rig.library.remove(rig.episode)
    await rig.tick("reconcile")
    assert (await rig.tick("hygiene", after=days * DAY))["retired"] == (days == 30)
    rig.library.put_back(rig.episode)
    await rig.tick("reconcile")
    assert (rig.markers(rig.episode), rig.why_lacking(rig.episode)) == (rig.usual, "")
    assert rig.server.reads.requests == 0
