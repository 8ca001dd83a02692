"""A download that has its full size, with a stretch that is still zeros."""

import random
from types import SimpleNamespace as Fields

import av
import pytest

from sidecar.demo.parts import black, credit_cards, credits_roll, story
from sidecar.media.damage import Damage
from sidecar.model import SegmentType, Status
from tests.detect.credit_clips import PICTURE, clip, detect
from tests.media.test_video import remux

SCENE_BETWEEN = [story(40), credit_cards(16), story(25), credits_roll(16), black(1)]


def with_hole(path, start, end, fill=bytes):
    with av.open(path) as video:
        places = [packet.pos for packet in video.demux(video=0) if packet.size and start <= seconds(packet) < end]
    data = bytearray(path.read_bytes())
    first = min(places) - 40  # with the head of the packet, and of its cluster
    data[first : max(places)] = fill(max(places) - first)
    path.write_bytes(data)
    return path


def seconds(packet):
    return (packet.pts - (packet.stream.start_time or 0)) * packet.time_base


@pytest.mark.parametrize("fill", [bytes, random.Random(1).randbytes], ids=["zeros", "noise"])
@pytest.mark.parametrize(
    ("name", "options"), [("a.mkv", None), ("b.mkv", {"live": "1"}), ("c.mp4", None), ("d.ts", None)]
)
def test_no_marker_spans_a_scene_that_is_missing(tmp_path, name, options, fill):
    detection = detect(with_hole(remux(clip(SCENE_BETWEEN), tmp_path / name, options=options), 55, 83, fill))
    assert detection.segments or "damaged" in detection.note
    assert all(segment.end <= 56 or segment.start >= 81 for segment in detection.segments), detection


def test_damage_is_no_pause_between_cards_over_picture(tmp_path):
    parts = [story(20, chapter="Story"), credit_cards(46, background=PICTURE, chapter="Credits")]
    (path := tmp_path / "a.mkv").write_bytes(clip(parts).read_bytes())
    first, second = detect(with_hole(path, 39, 45)).segments
    assert (first.end <= 39, second.start >= 45) == (True, True)


def test_a_chapter_is_cut_back_where_it_is_damaged_and_says_so(tmp_path):
    parts = [story(35, chapter="Recap"), black(145, chapter="Story")]
    (path := tmp_path / "a.mkv").write_bytes(clip(parts).read_bytes())
    [segment] = detect(with_hole(path, 17, 31), wanted=frozenset([SegmentType.RECAP])).segments
    assert (segment.start, segment.end) == (0, 16)
    assert "from 16 s to 32 s is left out, because it cannot be decoded" in segment.evidence


def test_whatever_the_budget_no_marker_spans_damage(tmp_path):
    (path := tmp_path / "a.mkv").write_bytes(clip(SCENE_BETWEEN).read_bytes())
    whole = detect(with_hole(path, 55, 83)).cost.bytes_read
    for share in (0.5, 0.7, 0.9):
        segments = detect(path, byte_budget=int(share * whole)).segments
        assert all(segment.end <= 56 or segment.start >= 81 for segment in segments)


def test_credits_that_may_lie_in_the_damage_are_unsure(tmp_path):
    (path := tmp_path / "a.mkv").write_bytes(clip([story(40), credits_roll(14), story(10)]).read_bytes())
    [result] = detect(with_hole(path, 39, 56)).types
    assert result.status is Status.UNSURE
    assert "cannot be decoded" in result.note
    assert (result.met_damage, detect(clip([story(40), credits_roll(14), story(10)])).met_damage) == (True, False)


@pytest.mark.parametrize(
    "packets",
    [
        [
            (kind, n / 5 + lead, 50_000 * (n + lead), 100)
            for n in range(9)
            for kind, lead in (("audio", 0), ("video", 1.5))
        ],
        [("video", 0, 0, 100), *[("audio", n / 30, 100, 2500) for n in range(8)], ("video", 3, 20_100, 100)],
    ],
    ids=["a padded broadcast with its picture sent ahead", "laced sound under a held picture"],
)
def test_ordinary_gaps_between_packets_are_no_damage(packets):
    damage = Damage(None, has_clusters=False)
    muxed = (Fields(stream=Fields(type=kind), time=time, pos=pos, size=size) for kind, time, pos, size in packets)
    assert len(list(damage.watch(muxed, lambda packet: packet.time))) == len(packets)
    assert damage.spans == []
