"""Plays a month to the real daemon, on a clock that leaps from one event to the next.

Two things are left out because they can change nothing here: polls and refreshes when nothing has happened since the
last one, and reading back markers, which nothing in the model erases.
"""

import asyncio
import heapq
import itertools
import math
import tempfile
from collections import Counter
from dataclasses import dataclass, field

from sidecar.app import open_daemon
from sidecar.config.settings import Settings
from sidecar.detect.intro import FAILED_ATTEMPTS
from sidecar.detect.request import Detection
from sidecar.media.meter import Cost
from sidecar.model import Outcome, SegmentType, Theme
from sidecar.pipeline import FEED_SECONDS, SOONEST_SETTLING_POLL
from sidecar.runtime.clock import DAY
from sidecar.upkeep.pending import MOST_CHANGES
from tests.benchmarks.replay import costs
from tests.benchmarks.replay.server import NAME, MemoryServer, item_id
from tests.benchmarks.replay.viewers import COUNTS_AS_PLAYBACK, WEEK
from tests.rig import credits, intro

BACKFILL_SECONDS = 30


@dataclass
class Result:
    playbacks: Counter = field(default_factory=Counter)  # by (follows an earlier episode, ready)
    once_warm: Counter = field(default_factory=Counter)  # those that follow, after the first week, by ready
    bytes_read: int = 0
    scans: int = 0
    unwatched: int = 0
    discards: int = 0
    transactions: int = 0
    misses: Counter = field(default_factory=Counter)  # why those that follow an earlier episode were not ready


class Timeline:
    """The daemon's clock, and what is due on it."""

    def __init__(self):
        self.elapsed, self._due, self._order = 0.0, [], itertools.count()

    def now(self):
        return self.date_of(self.elapsed)

    def monotonic(self):
        return self.elapsed

    def date_of(self, moment):
        return 20_000 * DAY + moment

    def at(self, moment, action, *arguments):
        heapq.heappush(self._due, (moment, next(self._order), action, arguments))

    def until(self, end):
        while self._due and self._due[0][0] < end:
            self.elapsed, _, action, arguments = heapq.heappop(self._due)
            yield action, arguments


def price(series, theme_known, siblings_scanned):
    if series.has_theme:
        search = costs.KNOWN_THEME if theme_known else costs.LEARNING
    else:
        search = costs.FAILED_LEARNING if siblings_scanned < FAILED_ATTEMPTS else costs.GLANCE
    return search + (costs.LATER_CREDITS if siblings_scanned else costs.FIRST_CREDITS)


class PricedScanner:
    """Finds what the series has, and takes the simulated time that the benchmark's costs imply."""

    def __init__(self, server, timeline):
        self._server, self._timeline = server, timeline
        self.done = asyncio.Event()
        self.done.set()

    async def scan(self, request, seconds):
        name = request.location.target
        series = self._server.series[name.partition("-")[0]]
        cost = price(series, bool(request.themes), len(request.sibling_results))
        self.done.clear()
        self._timeline.at(self._timeline.elapsed + cost.seconds, self.done.set)
        await self.done.wait()
        found = (*[intro(60, 100)] * series.has_theme, credits(series.runtime - 60, series.runtime))
        learnt = (Theme(SegmentType.INTRO, b"theme"),) if series.has_theme and not request.themes else ()
        return Detection(
            Outcome.FOUND,
            duration=series.runtime,
            segments=found,
            learnt=learnt,
            content_hash=name,
            cost=Cost(cost.bytes, cost.requests),
        )

    async def close(self):
        pass


class Replay:
    def __init__(self, month):
        self.month, self.timeline, self.result = month, Timeline(), Result()
        self.server = MemoryServer(month, self.timeline)
        self.scanner = PricedScanner(self.server, self.timeline)
        self._polls_due = set()
        self._history_changed = True

    async def run(self, demand):
        async def connect(client, settings):
            return self.server

        with tempfile.TemporaryDirectory() as folder:
            den = {"name": NAME, "url": "http://127.0.0.1", "api_key": "unused"}
            settings = Settings(data_dir=folder, servers=[den], demand=demand)
            async with open_daemon(settings, self.timeline, lambda: self.scanner, connect) as self.daemon:
                self.pipeline, connection = self.daemon.pipelines[NAME], self.daemon.store.database.db.conn
                connection.execute("PRAGMA synchronous = OFF")
                connection.set_trace_callback(self._count_commit)
                self._schedule(settings.demand)
                self.daemon.pool.start()
                for action, arguments in self.timeline.until(self.month.days * DAY):
                    if pending := action(*arguments):
                        await pending
                    queue = self.daemon.queue
                    while self.scanner.done.is_set() and (queue.in_flight() or queue.waiting()):
                        await asyncio.sleep(0)
                scanned = [row["source_id"] for row in self.daemon.store.database.rows("SELECT source_id FROM scans")]
        watched = {item_id(play.series, play.episode) for play in self.month.playbacks()}
        self.result.scans, self.result.unwatched = len(scanned), sum(name not in watched for name in scanned)
        self.result.bytes_read = self.daemon.activity.bytes_read
        self.result.discards = self.daemon.activity.discards.total()
        return self.result

    def _count_commit(self, statement):
        self.result.transactions += statement == "COMMIT"

    def _schedule(self, demand):
        at = self.timeline.at
        at(0, self._poll)
        at(0, self._every, demand.refresh_seconds, "refresh")
        at(0, self._every, DAY, "reconcile")
        if demand.backfill != "off":
            at(0, self._every, BACKFILL_SECONDS, "backfill")
        for play in self.month.plays:
            at(play.start, self._start, play)
            at(play.start + play.seconds, self._stop, play)
        for series in self.month.library:
            for episode in range(series.available(0), len(series.added)):
                at(series.added[episode], self.server.add, series, episode)
                at(_next_multiple(series.added[episode], FEED_SECONDS), self._read_feed)

    def _start(self, play):
        name = item_id(play.series, play.episode)
        if play.seconds >= COUNTS_AS_PLAYBACK:
            ready = name in self.server.api.segments
            self.result.playbacks[play.follows, ready] += 1
            self.result.once_warm[ready] += play.follows and play.start >= WEEK
            if play.follows and not ready:
                self.result.misses["rewatch begun midway" if play.leaps else self._why_not_ready(name)] += 1
        self.server.start(play)
        self._poll_soon()

    def _why_not_ready(self, name):
        if not (wanted := self.pipeline.pending.strongest((NAME, name))):
            return "not foreseen"
        hold = self.pipeline.admission.refusal(wanted)
        return hold.cause.value if hold else "not reached yet"

    def _stop(self, play):
        self.server.stop(play)
        self._poll_soon()

    def _poll_soon(self):
        self._poll_at(_next_multiple(self.timeline.elapsed, self.daemon.settings.demand.poll_seconds))

    def _poll_at(self, moment):
        if moment not in self._polls_due:
            self._polls_due.add(moment)
            self.timeline.at(moment, self._poll)

    async def _poll(self):
        self._polls_due.discard(self.timeline.elapsed)
        self._history_changed = True
        await self._tick("poll")
        playbacks = self.pipeline.planner.playbacks
        if waits := [playbacks.seconds_to_settle(playback) for playback in playbacks.settling()]:
            self._poll_at(self.timeline.elapsed + max(min(waits), SOONEST_SETTLING_POLL))

    async def _every(self, seconds, job):
        self.timeline.at(self.timeline.elapsed + seconds, self._every, seconds, job)
        if job == "refresh":
            if not self._history_changed:
                return
            self._history_changed = False
        if await self._tick(job) and self.pipeline.planner.playbacks.all():
            self._poll_soon()

    async def _read_feed(self):
        await self._tick("feed")
        await self._tick("changes")
        self._poll_soon()

    async def _tick(self, job):
        counters = await self.pipeline.jobs[job].tick(self.timeline.now())
        assert "failed" not in counters, f"the {job} job failed"
        if job != "feed":
            self.pipeline.changes.take(MOST_CHANGES)
        return counters


def _next_multiple(moment, step):
    return math.ceil(moment / step) * step


def scan_on_play(month):
    """The simplest rival, worked out and not run: scan what plays for long enough, at once and with no queue."""
    result, scanned, of_series = Result(), set(), Counter()
    for play in month.playbacks():
        ready = (play.series, play.episode) in scanned
        result.playbacks[play.follows, ready] += 1
        if not ready:
            result.bytes_read += price(play.series, bool(of_series[play.series]), of_series[play.series]).bytes
            scanned.add((play.series, play.episode))
            of_series[play.series] += 1
    result.scans = len(scanned)
    return result


def whole_library(month):
    """Also worked out, and given the benefit of having finished before day 0 and of keeping up with new files."""
    playbacks = month.playbacks()
    scans = sum(len(series.added) for series in month.library)
    return Result(
        Counter((play.follows, True) for play in playbacks),
        bytes_read=scans * costs.BASELINE_WINDOWS * costs.BYTES_PER_SECOND,
        scans=scans,
        unwatched=scans - len({(play.series, play.episode) for play in playbacks}),
    )
