"""Prints the prices for `costs.py`, by running the real detector."""

import argparse
import time

from sidecar.detect.intro import FAILED_ATTEMPTS
from sidecar.detect.request import ScanRequest, SiblingResult
from sidecar.detect.scan import scan
from sidecar.media.location import Location
from sidecar.model import ItemKind, SegmentType


def priced(name, files, wanted, **known):
    """The mean over `files`. With no name nothing is printed."""
    began = time.process_time()
    found = [scan(ScanRequest(file, ItemKind.EPISODE, frozenset([wanted]), **known)) for file in files]
    seconds = (time.process_time() - began) / len(files)
    megabytes = sum(one.cost.bytes_read for one in found) / len(files) / 1e6
    requests = sum(one.cost.requests for one in found) / len(files)
    if name:
        print(f"{name} = Price({megabytes:.1f}, {requests:.0f}, {seconds:.1f})")
    return found[0]


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks.replay.measure", description=__doc__)
    parser.add_argument("episodes", nargs=3, type=Location, help="of one series")
    parser.add_argument("themeless", type=Location, help="a file like them that lacks their theme")
    options = parser.parse_args()
    first, others = options.episodes[0], tuple(options.episodes[1:])

    warm_up = priced("", [first], SegmentType.CREDITS)
    priced("FIRST_CREDITS", others, SegmentType.CREDITS)
    hint = SiblingResult(warm_up.duration, warm_up.segments)
    priced("LATER_CREDITS", others, SegmentType.CREDITS, sibling_results=(hint,))
    lesson = priced("LEARNING", [first], SegmentType.INTRO, siblings=others)
    hint = SiblingResult(lesson.duration, lesson.segments)
    priced("KNOWN_THEME", others, SegmentType.INTRO, themes=lesson.learnt, sibling_results=(hint,))
    priced("FAILED_LEARNING", [options.themeless], SegmentType.INTRO, siblings=others)
    failures = (SiblingResult(lesson.duration, ()),) * FAILED_ATTEMPTS
    priced("GLANCE", [options.themeless], SegmentType.INTRO, siblings=others, sibling_results=failures)


main()
