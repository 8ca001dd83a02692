"""A scanner that reads nothing. It finds what a title has, and takes the time and bytes that `costs.py` says."""

import asyncio
import math
from collections import Counter

from sidecar.detect.request import DETECTOR_VERSION, Detection, LearnResult
from sidecar.detect.season import PLACED_BY
from sidecar.model import Learning, SegmentType, Status, Theme, TypeResult
from tests.benchmarks.replay.costs import price
from tests.rig import credits, intro


def credits_work(title, has_sibling):
    return "film credits" if title.is_film else "later credits" if has_sibling else "first credits"


def learning_work(title):
    return "learning" if title.has_theme else "learning that there is none"


class PricedScanner:
    def __init__(self, server, timeline):
        self._server, self._timeline = server, timeline
        self.bytes_read = Counter()  # by the kind of work
        self.waiting = False  # for the timeline to move on

    async def scan(self, request, meter, patience):
        name = request.location.target
        title, results = self._server.title_of(name), {kind: {"status": Status.ABSENT} for kind in request.wanted}
        if SegmentType.CREDITS in results:
            await self._spend(credits_work(title, bool(request.sibling_results)), title, meter)
            results[SegmentType.CREDITS] = _found(credits(title.runtime - 60, title.runtime))
        if SegmentType.INTRO in results:
            await self._spend("known theme" if request.themes else "no listening", title, meter)
            waits = {"status": Status.UNSURE, "wants_theme": True}
            results[SegmentType.INTRO] = _found(intro(60, 100)) if request.themes else waits
        for kind in results.keys() & PLACED_BY:
            await self._spend("no recap or preview", title, meter)
            results[kind] |= {"wants_theme": True}
        types = (TypeResult(kind, detector_version=DETECTOR_VERSION, **fields) for kind, fields in results.items())
        return Detection(name, title.runtime, tuple(types))

    async def learn(self, request, meter, patience):
        """A second or so at a time, since learning gives way to stronger demand."""
        title = self._server.title_of(request.location.target)
        work = "learning recaps or previews" if request.type in PLACED_BY else learning_work(title)
        steps = math.ceil(price(work, title).seconds)
        first = int(request.progress or 0)
        for step in range(first, steps):
            if (step + 1 - first) * price(work, title).bytes / steps > request.byte_budget:
                return LearnResult(Learning.OUT_OF_BYTES, progress=b"%d" % step)
            if meter.stop.is_set():
                return LearnResult(Learning.GAVE_WAY, progress=b"%d" % step)
            await self._spend(work, title, meter, 1 / steps)
        if title.has_theme and request.type is SegmentType.INTRO:
            return LearnResult(Learning.LEARNT, (Theme(SegmentType.INTRO, b"theme"),))
        return LearnResult(Learning.NONE_SHARED)

    async def close(self):
        pass

    async def _spend(self, work, title, meter, share=1.0):
        cost, over = price(work, title), asyncio.Event()

        def wake():
            self.waiting = False
            over.set()

        self.waiting = True
        self._timeline.at(self._timeline.elapsed + cost.seconds * share, wake)
        await over.wait()
        meter.bytes_read += round(cost.bytes * share)
        meter.requests += round(cost.requests * share)
        self.bytes_read[work] += round(cost.bytes * share)


def _found(segment):
    return {"status": Status.FOUND, "segments": (segment,)}
