"""A file whose first timestamp is not zero: a browser counts from zero, and other players from that timestamp."""

from dataclasses import replace

import av
import pytest

from sidecar.model import SegmentType
from tests import clips
from tests.rig import credits, intro, result_with
from tests.standin import Dialect

LATE = 4


@clips.once
def starting_late(folder, source, seconds):
    with av.open(str(source)) as early, av.open(str(folder / "late.mkv"), "w") as late:
        streams = {stream: late.add_stream_from_template(stream) for stream in early.streams}
        for packet in (packet for packet in early.demux() if packet.dts is not None):
            ticks = round(seconds / packet.time_base)
            packet.pts, packet.dts, packet.stream = packet.pts + ticks, packet.dts + ticks, streams[packet.stream]
            late.mux(packet)
    return folder / "late.mkv"


async def test_credits_start_no_earlier_than_they_do_in_a_browser(rigged, videos):
    rig = await rigged().start()
    usual = rig.library.add_film("Usual", videos[3].path)
    late = rig.library.add_film("Late", starting_late(videos[3].path, LATE))
    for film in (usual, late):
        await rig.watch(film)
    await rig.work()
    ((_, start, end),), ((_, late_start, late_end),) = rig.markers(usual), rig.markers(late)
    assert (late_start, late_end) == pytest.approx((start + LATE, end), abs=0.5)


async def scanned(rig, *segments, runtime, first_timestamp=0.0, **source):
    """Thirty minutes of video."""
    film = rig.library.add_episode(rig.library.add_series("Harbour"), 1, 1, runtime=runtime, **source)
    listed = await rig.pipeline.link.server.item(film.id)
    result = result_with(*segments, content_hash="a" * 64, duration=1800)
    rig.store_result(listed, listed.files[0], replace(result, first_timestamp=first_timestamp))
    await rig.pipeline.intake.publish(rig.store.files.get(rig.key(film)))
    return film


@pytest.mark.parametrize(
    ("runtime", "first_timestamp", "name", "gap"),
    [
        (1830, 30, "very late.mkv", 30),
        (1804, 4, "late.mkv", 4),
        (1800, 4, "runtime without it.mp4", 4),
        (1845, 45, "beyond the length guard.mkv", 45),
        (1800, 30_000, "broadcast.ts", 0),
        (1800.1, 0.1, "usual.mkv", 0),
    ],
)
async def test_a_marker_holds_only_what_is_safe_on_both_clocks(rigged, runtime, first_timestamp, name, gap):
    rig = await rigged().start()
    found = intro(60, 120), credits(1700, 1800)
    episode = await scanned(rig, *found, runtime=runtime, first_timestamp=first_timestamp, path=f"/media/Shows/{name}")
    assert rig.markers(episode) == [("intro", 60 + gap, 120), ("credits", 1700 + gap, runtime)]


async def test_a_marker_shorter_than_the_gap_is_held_back_with_the_reason(rigged):
    rig = await rigged().start()
    episode = await scanned(rig, intro(60, 80), runtime=1830, first_timestamp=30)
    assert rig.markers(episode) == []
    assert "clocks can differ by 30 s" in rig.why_lacking(episode)


async def test_typed_times_may_come_from_either_clock(rigged):
    rig = await rigged().start()
    episode = await scanned(rig, runtime=1804, first_timestamp=4)
    item, file = await rig.admin.find("den", episode.id)
    await rig.editor.edit(item, file, SegmentType.INTRO, [(60, 120)])
    await rig.editor.edit(item, file, SegmentType.CREDITS, [(1700, 1804)])
    assert rig.markers(episode) == [("intro", 64, 116), ("credits", 1704, 1804)]


async def test_emby_the_edl_file_and_auto_skip_wait_too(rigged, tmp_path):
    rig = rigged(Dialect.EMBY_4_9)
    await rig.start(auto_skip=[{}], publish={"edl": True}, paths=[{"server_path": "/media", "local_path": tmp_path}])
    episode = await scanned(rig, credits(1700, 1800), runtime=1804, first_timestamp=4, path="/media/late.mkv")
    assert rig.markers(episode) == [("credits", 1704, None)]
    assert [round(float(word), 3) for word in (tmp_path / "late.edl").read_text().split()] == [1704, 1804, 3]
    viewer = rig.audience.connect("ann")
    viewer.play(episode, at=1701)
    await rig.tick("poll")
    assert viewer.seeks == []
    await rig.tick("poll", after=4)
    assert viewer.seeks == [1804]
