"""Plays a month to the real daemon, on a clock that leaps from one event to the next.

Two things are left out because they can change nothing here: polls and refreshes when nothing has happened since the
last one, and reading back markers and the daily reconcile, since nothing in the model erases or replaces anything.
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
from sidecar.pipeline import FEED_SECONDS, SOONEST_SETTLING_POLL
from sidecar.runtime.clock import DAY
from sidecar.upkeep.pending import MOST_CHANGES
from tests.benchmarks.replay.scanner import PricedScanner
from tests.benchmarks.replay.server import NAME, MemoryServer, item_id
from tests.benchmarks.replay.viewers import COUNTS_AS_PLAYBACK

BACKFILL_SECONDS = 30


@dataclass
class Result:
    ready: dict = field(default_factory=dict)  # by playback: whether the server had all its markers as it began
    bytes_read: Counter = field(default_factory=Counter)  # by the kind of work
    files: int = 0  # scanned
    unwatched: int = 0
    misses: Counter = field(default_factory=Counter)  # by the kind of playback and the cause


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
                self.pipeline, database = self.daemon.pipelines[NAME], self.daemon.store.database
                database.db.execute("PRAGMA synchronous = OFF")
                self._schedule(settings.demand)
                self.daemon.pool.start()
                for action, arguments in self.timeline.until(self.month.days * DAY):
                    if pending := action(*arguments):
                        await pending
                    queue = self.daemon.queue
                    while not self.scanner.waiting and (queue.in_flight() or queue.waiting()):
                        await asyncio.sleep(0)
                scanned = {row["source_id"] for row in database.rows("SELECT source_id FROM scans")}
        watched = {item_id(play.title, play.episode) for play in self.month.playbacks()}
        self.result.files, self.result.unwatched = len(scanned), len(scanned - watched)
        self.result.bytes_read = self.scanner.bytes_read
        return self.result

    def _schedule(self, demand):
        at = self.timeline.at
        at(0, self._poll)
        at(0, self._every, demand.refresh_seconds, "refresh")
        at(0, self._tick, "reconcile")
        if demand.backfill != "off":
            at(0, self._every, BACKFILL_SECONDS, "backfill")
        for play in self.month.plays:
            at(play.start, self._start, play)
            at(play.start + play.seconds, self._stop, play)
        for title in self.month.titles:
            for episode in range(title.available(0), len(title.added)):
                at(title.added[episode], self.server.add, title, episode)
            for moment in set(title.added[title.available(0) :]):
                at(_next_multiple(moment, FEED_SECONDS), self._read_feed)

    def _start(self, play):
        name = item_id(play.title, play.episode)
        if play.seconds >= COUNTS_AS_PLAYBACK:
            self.result.ready[play] = self.server.has_every_marker(name)
            if not self.result.ready[play]:
                self.result.misses[play.kind, self._why_not_ready(name)] += 1
        self.server.start(play)
        self._poll_soon()

    def _why_not_ready(self, name):
        if not (wanted := self.pipeline.pending.strongest((NAME, name))):
            return "intro left waiting" if name in self.server.api.segments else "not foreseen"
        hold = self.pipeline.admission.refusal(wanted)
        return hold.cause.value.replace("_", " ") if hold else "not reached yet"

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
