"""Prints the prices for `costs.py`, by running the real detector through HTTP ranges."""

import argparse
import time
from pathlib import Path

from sidecar.detect.batch import detect_together
from sidecar.detect.learning import learn
from sidecar.detect.request import LearnRequest, ScanRequest, SiblingResult
from sidecar.detect.scan import scan
from sidecar.detect.season import LEARNT_FIRST, PLACED_BY
from sidecar.media.location import Location
from sidecar.model import ItemKind, SegmentType
from tests.benchmarks.intro_cost import BARE, SUBTITLED, THEMELESS, THEMELESS_SUBTITLED, remuxed
from tests.media.range_server import serving

INTRO, CREDITS = SegmentType.INTRO, SegmentType.CREDITS


def priced(name, work, requests):
    """Prints the mean over `requests`."""
    began = time.thread_time()
    costs = [work(request).cost for request in requests]
    seconds = (time.thread_time() - began) / len(costs)
    megabytes = sum(cost.bytes_read for cost in costs) / len(costs) / 1e6
    count = sum(cost.requests for cost in costs) / len(costs)
    print(f"{name}: Price({megabytes:.1f}, {count:.0f}, {seconds:.1f})", flush=True)


def scans(files, kind, **known):
    return [ScanRequest(file, ItemKind.EPISODE, frozenset([kind]), **known) for file in files]


def as_sibling(request):
    detection = scan(request)
    return (SiblingResult(detection.duration, detection.segments),)


def price_credits(files):
    hint = as_sibling(*scans(files[:1], CREDITS))  # loads the models too
    priced("first credits", scan, scans(files[1:], CREDITS))
    priced("later credits", scan, scans(files[1:], CREDITS, sibling_results=hint))


def price_recaps(files):
    """Of a season that has neither a recap nor a preview."""
    found = [report.detection for report in detect_together(files, ItemKind.EPISODE, LEARNT_FIRST)]
    results = tuple(SiblingResult(one.duration, one.segments, one.content_hash) for one in found)
    known = {"siblings": tuple(files[1:]), "sibling_results": results, "settled": found[0].segments}
    priced("learning recaps or previews", learn, [LearnRequest(files[0], kind, **known) for kind in PLACED_BY])


def price_intros(kind, files, themeless):
    priced(f"{kind}, no theme known", scan, scans(files, INTRO))
    priced(f"{kind}, learning", learn, [LearnRequest(files[0], INTRO, siblings=tuple(files[1:]))])
    priced(
        f"{kind}, learning that there is none",
        learn,
        [LearnRequest(themeless[0], INTRO, siblings=tuple(themeless[1:]))],
    )
    # Two episodes teach, so that the third must be searched.
    themes = learn(LearnRequest(files[0], INTRO, siblings=(files[1],))).themes
    hint = as_sibling(*scans(files[:1], INTRO, themes=themes))
    priced(f"{kind}, known theme", scan, scans(files[2:], INTRO, themes=themes, sibling_results=hint))
    priced(
        f"{kind}, known theme that does not play",
        scan,
        scans(themeless[2:], INTRO, themes=themes, sibling_results=hint),
    )


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks.replay.measure", description=__doc__)
    parser.add_argument("full", type=Path, help="three long 1080p episodes and their labels.json")
    parser.add_argument("variants", type=Path, help="where the intro benchmark keeps its variants of them")
    options = parser.parse_args()
    with serving(options.variants) as server:
        for kind, *variants in (("bare", BARE, THEMELESS), ("subtitled", SUBTITLED, THEMELESS_SUBTITLED)):
            paths = (remuxed(options.full, options.variants, variant) for variant in variants)
            price_intros(kind, *([Location(server.url(path)) for path in episodes] for episodes in paths))
    with serving(options.full) as server:
        files = [Location(server.url(path)) for path in sorted(options.full.glob("*.mkv"))]
        price_credits(files)
        price_recaps(files)


if __name__ == "__main__":
    main()
