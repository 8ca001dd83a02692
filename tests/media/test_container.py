"""Files that FFmpeg on its own would read far more of."""

import av
import pytest

from sidecar.demo.parts import credits_roll, story
from sidecar.model import Outcome
from tests import clips
from tests.detect.credit_clips import Subtitles, assert_spans, clip, detect, dubbed, spoken

PARTS = [story(40), credits_roll(14)]


@clips.once
def repeated(folder, source, name, times, options=None):
    """The story that many times, and then the credits."""
    with av.open(source) as old, av.open(folder / name, "w", options=options) as new:
        stream = new.add_stream_from_template(old.streams.video[0])
        for turn in range(times):
            old.seek(0)
            for packet in old.demux(video=0):
                if packet.size and (packet.pts * packet.time_base < 40 or turn == times - 1):
                    packet.pts = packet.dts = packet.pts + round(turn * 40 / packet.time_base)
                    packet.stream = stream
                    new.mux(packet)
    return folder / name


@pytest.mark.parametrize("flags", ["dash+global_sidx+skip_trailer", "dash", "frag_keyframe+empty_moov"])
def test_fragments_cost_at_most_twice_as_much_as_a_plain_mp4(flags):
    plain = detect(repeated(clip(PARTS), "plain.mp4", 20)).cost
    detection = detect(repeated(clip(PARTS), "fragments.mp4", 20, {"movflags": flags}))
    assert_spans(detection, (800, 814))
    assert detection.cost.bytes_read <= 2 * plain.bytes_read
    assert detection.cost.requests <= 2 * plain.requests


@pytest.mark.parametrize("flags", ["empty_moov+default_base_moof+global_sidx", "empty_moov"])
def test_fragments_need_not_start_on_keyframes(flags):
    assert_spans(detect(repeated(clip(PARTS), "a.mp4", 1, {"movflags": flags, "frag_duration": "3300000"})), (40, 54))


def test_thirty_subtitle_tracks_with_fonts_cost_at_most_twice_as_much_as_one():
    track = Subtitles(spoken(0, 40))
    plain, laden = (
        detect(dubbed(clip(PARTS), tracks=[track])),
        detect(dubbed(clip(PARTS), tracks=[track] * 30, fonts=10)),
    )
    assert laden.segments == plain.segments != ()
    assert laden.cost.bytes_read <= 2 * plain.cost.bytes_read


@pytest.mark.parametrize(("before", "after"), [(1, 8), (3, 5), (8, 1)])
def test_nothing_is_marked_where_the_clock_restarts(tmp_path, before, after):
    halves = (repeated(clip(PARTS), "half.ts", times).read_bytes() for times in (before, after))
    (path := tmp_path / "joined.ts").write_bytes(b"".join(halves))
    detection = detect(path)
    assert (detection.outcome, detection.segments) == (Outcome.UNSURE, ())
    assert "clock" in detection.note
