"""Which playbacks count as ready before play."""

from dataclasses import replace

import pytest

from sidecar.catalog.state import Readiness
from sidecar.model import SegmentType, Status
from tests.rig import credits, intro, result_with
from tests.standin import Dialect, Fault

USUAL = (intro(60, 90), credits(1700, 1800))


async def judged(rig, item):
    """Plays the item, and checks that the figure counts it as its verdict says."""
    await rig.watch(item)
    (playback,) = rig.pipeline.planner.playbacks.all()
    assert rig.daemon.activity.playbacks == {playback.ready: 1}
    return playback.readiness, playback.ready


async def store(rig, item, result):
    listed = await rig.pipeline.link.server.item(item.id)
    rig.store_result(listed, listed.files[0], replace(result, content_hash="abc", duration=item.runtime))
    await rig.pipeline.intake.publish(rig.store.files.get(rig.key(item)))


@pytest.mark.parametrize(
    ("result", "verdict"),
    [
        (result_with(*USUAL), (Readiness.READY, True)),
        (result_with(), (Readiness.NOTHING_TO_SKIP, True)),
        (result_with(USUAL[0], status=Status.UNSURE), (Readiness.READY, True)),
        (result_with(status=Status.UNSURE), (Readiness.UNSURE, False)),
        (result_with(USUAL[1], status=Status.UNSURE, wants_theme=True), (Readiness.PENDING, False)),
        (result_with(USUAL[1], status=Status.OUT_OF_BYTES), (Readiness.PENDING, False)),
        (replace(result_with(status=Status.UNSURE), unreadable="No video."), (Readiness.UNREADABLE, False)),
    ],
)
async def test_the_scan_must_have_answered(rigged, result, verdict):
    rig = await rigged().start()
    (episode,) = rig.add_series(1)
    await store(rig, episode, result)
    assert await judged(rig, episode) == verdict


@pytest.mark.parametrize(("plugins", "dry_run"), [({"plugins": ()}, False), ({}, True)])
async def test_markers_that_were_never_published_are_not_ready(rigged, plugins, dry_run):
    rig = await rigged(**plugins).start(publish={"dry_run": dry_run})
    (episode,) = rig.add_series(1)
    await rig.found(episode, *USUAL)
    assert await judged(rig, episode) == (Readiness.UNPUBLISHED, False)


async def test_a_marker_that_the_server_has_lost_is_not_ready(rig):
    (episode,) = rig.add_series(1)
    await rig.start()
    await rig.found(episode, *USUAL)
    rig.library.wipe_markers(episode)
    assert await judged(rig, episode) == (Readiness.UNPUBLISHED, False)


async def test_the_store_is_believed_if_the_server_cannot_say(rigged):
    rig = await rigged().start()
    (episode,) = rig.add_series(1)
    await rig.found(episode, *USUAL)
    rig.faults.add(Fault.SERVER_ERROR, path="/MediaSegments")
    assert await judged(rig, episode) == (Readiness.READY, True)


@pytest.mark.parametrize("noticed", [False, True])
async def test_a_replaced_file_is_not_ready(rig, noticed):
    (episode,) = rig.add_series(1)
    await rig.start()
    await rig.found(episode, *USUAL)
    rig.library.replace_file(episode, runtime=1800, size=5)
    if noticed:
        await rig.tick("feed", "changes", after=60)
    assert await judged(rig, episode) == (Readiness.REPLACED, False)


async def test_a_scan_that_ends_after_the_start_is_too_late(rig):
    (episode,) = rig.add_series(1)
    await rig.start()
    rig.audience.connect("ann").play(episode)
    await rig.tick("poll")
    await rig.found(episode, *USUAL)
    await rig.tick("poll", after=30)
    assert rig.daemon.activity.playbacks == {False: 1}


async def test_what_began_while_the_sidecar_was_stopped_is_not_counted(rig):
    (episode,) = rig.add_series(1)
    await rig.start()
    await rig.found(episode, *USUAL)
    await rig.stop()
    rig.audience.connect("ann").play(episode)
    await rig.start()
    await rig.tick("poll", after=30)
    (playback,) = rig.pipeline.planner.playbacks.settled()
    assert (playback.readiness, rig.daemon.activity.playbacks) == (Readiness.UNKNOWN, {})


async def test_another_providers_markers_and_a_type_that_is_off_leave_nothing_missing(rig):
    (episode,) = rig.add_series(1)
    rig.library.add_marker(episode, "credits", 1700, 1800)
    await rig.start()
    rig.store.types_off.set(await rig.pipeline.link.server.item(episode.id), SegmentType.INTRO, off=True)
    nothing = result_with()
    covered = replace(nothing.of(SegmentType.CREDITS), status=Status.COVERED)
    await store(rig, episode, nothing.updated_by(replace(nothing, types=(covered,))))
    assert await judged(rig, episode) == (Readiness.READY, True)


async def test_a_marker_of_ours_that_yields_to_another_providers_is_not_missing(rig):
    (episode,) = rig.add_series(1)
    rig.library.add_marker(episode, "intro", 55, 95)
    await rig.start()
    await rig.found(episode, *USUAL)
    assert await judged(rig, episode) == (Readiness.READY, True)


async def test_what_was_published_before_a_dry_run_is_ready_during_it(rig):
    (episode,) = rig.add_series(1)
    await rig.start()
    await rig.found(episode, *USUAL)
    await rig.start(publish={"dry_run": True})
    await rig.tick("reconcile", "changes")
    assert await judged(rig, episode) == (Readiness.READY, True)


@pytest.mark.parametrize(("marked", "verdict"), [(1, (Readiness.NOT_SCANNED, False)), (2, (Readiness.READY, True))])
async def test_a_file_that_was_never_stored_is_ready_if_another_provider_has_fully_marked_it(rig, marked, verdict):
    (episode,) = rig.add_series(1)
    for part in USUAL[:marked]:
        rig.library.add_marker(episode, part.type.value, part.start, part.end)
    await rig.start()
    assert await judged(rig, episode) == verdict
    assert len(rig.pipeline.planner.playbacks.all()[0].at_start.theirs) == marked


async def test_markers_that_another_provider_made_since_our_last_read_count(rig):
    (episode,) = rig.add_series(1)
    await rig.start()
    await store(rig, episode, result_with(status=Status.UNSURE))
    rig.library.add_marker(episode, "intro", 55, 95)
    assert await judged(rig, episode) == (Readiness.READY, True)


async def test_a_marker_that_the_server_can_never_carry_is_not_missing(rigged):
    rig = await rigged(Dialect.EMBY_4_9).start()
    (episode,) = rig.add_series(1)
    await rig.found(episode, USUAL[0], credits(1600, 1700))
    assert (rig.types(episode), await judged(rig, episode)) == (["intro"], (Readiness.READY, True))


async def test_markers_that_are_only_due_to_be_read_again_are_ready(rig):
    (episode,) = rig.add_series(1)
    await rig.start()
    await rig.found(episode, *USUAL)
    rig.store.seen.recheck()
    assert await judged(rig, episode) == (Readiness.READY, True)


async def test_a_recap_that_is_found_during_the_playback_shows_that_it_was_not_ready(rigged):
    rig = rigged()
    (episode,) = rig.add_series(1)
    for part in USUAL:
        rig.library.add_marker(episode, part.type.value, part.start, part.end)
    await rig.start()
    assert await judged(rig, episode) == (Readiness.READY, True)
    await rig.found(episode, replace(intro(0, 40), type=SegmentType.RECAP))
    await rig.tick("poll", after=10)
    assert not rig.pipeline.planner.playbacks.all()[0].ready
