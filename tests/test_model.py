from sidecar.model import Segment, SegmentType


def test_a_segment_knows_its_length():
    assert Segment(SegmentType.CREDITS, 10, 25.5, "lettering", 0.9, "").length == 15.5
