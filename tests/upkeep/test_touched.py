"""Jellyfin takes a file whose date has changed for a new one, and deletes its markers."""

import asyncio
import json

import pytest

from sidecar.model import Reason
from sidecar.runtime.clock import DAY, HOUR
from tests.rig import credits
from tests.standin import Dialect
from tests.standin.recordings import needs_recordings
from tests.standin.specs import REFERENCE

JELLYFINS = {"10.11.11": Dialect.JELLYFIN_10_11, "12.0": Dialect.JELLYFIN_12}


def changes(before, after):
    """Whether each field differs."""
    old, new = ({**row, **row["MediaSources"][0]} for row in (before, after))
    return {name: old[name] != new[name] for name in ("Id", "Etag", "DateCreated", "ETag", "Size")}


@needs_recordings
@pytest.mark.parametrize("release", JELLYFINS)
async def test_the_stand_in_takes_a_touch_as_the_recorded_server_did(rigged, release):
    lines = map(json.loads, (REFERENCE / "recorded/events.jsonl").read_text(encoding="utf-8").splitlines())
    recorded = [one for one in lines if one["server"] == release and ("touch" in one["note"] or "date" in one["note"])]
    listing, segments, listing_after, segments_after, bridge_after = (one["reply"] for one in recorded)
    rig = await rigged(JELLYFINS[release]).start()
    film = rig.library.add_film("Tide", runtime=1800)
    await rig.found(film, credits(1700, 1800))
    get, query = rig.pipeline.link.server.api.get, {"ids": film.id, "fields": "Etag,MediaSources,DateCreated"}
    (before,), marked = (await get("/Items", query))["Items"], len(rig.markers(film))
    rig.clock.advance(DAY)
    rig.library.touch_file(film)
    assert changes(before, *(await get("/Items", query))["Items"]) == changes(*listing, *listing_after)
    assert (marked, len(rig.markers(film))) == (segments["TotalRecordCount"], segments_after["TotalRecordCount"])
    bridge = await get(f"/MediaPreviewBridge/Markers/{film.id}")
    assert (bridge["stale"], len(bridge["segments"])) == (bridge_after["stale"], len(bridge_after["segments"]))


@pytest.mark.parametrize("running", [True, False])
@pytest.mark.parametrize("dialect", JELLYFINS.values())
async def test_a_touched_file_gets_its_markers_back_with_no_scan_and_is_no_arrival(rigged, videos, dialect, running):
    rig = rigged(dialect)
    film, unscanned = rig.library.add_film("Tide", videos[0].path), rig.library.add_film("Reef")
    rig.clock.advance(7 * DAY)
    await rig.start()
    await rig.tick("refresh", "feed")
    viewer = await rig.watch(film)
    await rig.work()
    viewer.disconnect()
    rig.audience.mark_played("ann", film)
    await rig.tick("poll", "feed", "changes", after=HOUR)
    markers, read = rig.markers(film), rig.server.reads.bytes
    rig.library.touch_file(film)
    assert (len(markers), rig.markers(film)) == (1, [])
    if running:
        rig.library.touch_file(unscanned)
        await rig.tick("feed", "changes", after=60)
    else:
        rig.clock.advance(HOUR)
        await rig.start()
        await rig.tick("refresh", "reconcile")
    assert rig.waiting() == [(film.id, Reason.MOVED)]
    await rig.work()
    assert (rig.markers(film), [row["method"] for row in rig.rows("scans")]) == (markers, ["full", "recognised"])
    assert rig.server.reads.bytes - read < 300_000


async def test_an_upgrade_under_a_new_name_is_scanned_though_nobody_follows_its_series(rigged):
    rig = rigged()
    _, old, _ = rig.add_series(3)
    rig.clock.advance(7 * DAY)
    await rig.start()
    await rig.tick("refresh", "feed")
    await rig.found(old, credits(1700, 1800))
    rig.clock.advance(HOUR)
    rig.library.replace_file(old, runtime=1800, size=4 * 10**9)
    rig.library.rename(old, old.path.replace(".mkv", " 2160p.mkv"))
    await rig.tick("feed", "changes", after=60)
    assert rig.waiting() == [(old.id, Reason.MOVED)]


async def test_other_tasks_get_their_turns_while_many_touched_files_are_taken_up(rigged):
    rig = await rigged().start()
    films = [rig.library.add_film(f"Film {n}", runtime=1800, size=10**9 + n) for n in range(20)]
    for film in films:
        await rig.found(film, credits(1700, 1800))
        rig.daemon.catalog.content_changed(rig.key(film))
    restoring, turns = asyncio.create_task(rig.pipeline.planner.starts.restore_replaced()), 0
    while not restoring.done():
        await asyncio.sleep(0)
        turns += 1
    assert (turns >= len(films), rig.pipeline.pending.backlog_size) == (True, len(films))
