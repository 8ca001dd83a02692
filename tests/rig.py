"""A real daemon beside a stand-in server, on a clock that the test steps by hand."""

import asyncio
import hashlib
import time
from contextlib import AsyncExitStack, closing
from dataclasses import replace

from sidecar.admin.actions import Admin
from sidecar.admin.edits import Editor
from sidecar.app import open_daemon
from sidecar.config.settings import Settings
from sidecar.detect.learning import learn
from sidecar.detect.request import DETECTOR_VERSION, Detection, LearnResult
from sidecar.detect.scan import scan
from sidecar.media.identity import identify
from sidecar.model import (
    FileKey,
    Learning,
    Method,
    Reason,
    Scan,
    ScanResult,
    Segment,
    SegmentType,
    Status,
    Theme,
    TypeResult,
)
from sidecar.store.store import Store
from tests.standin import Dialect, PluginKind, StandIn

BOTH_SERVERS = [Dialect.JELLYFIN_12, Dialect.EMBY_4_9]


class FakeClock:
    def __init__(self):
        self.date, self.elapsed = 1_790_000_000.0, 1000.0

    def now(self):
        return self.date

    def monotonic(self):
        return self.elapsed

    def advance(self, seconds):
        self.date += seconds
        self.elapsed += seconds


class ThreadScanner:
    """The real detector in a thread, so that the text model loads once for all the tests."""

    async def scan(self, request, meter, patience):
        return await asyncio.to_thread(scan, request, meter)

    async def learn(self, request, meter, patience):
        return await asyncio.to_thread(learn, request, meter)

    async def identify(self, location, meter):
        return (await asyncio.to_thread(identify, location, meter))[0]

    async def close(self):
        pass


def intro(start, end):
    return Segment(SegmentType.INTRO, start, end, "theme", 0.9, "The theme plays here.")


def credits(start, end):
    return Segment(SegmentType.CREDITS, start, end, "lettering", 0.9, "Names roll here.")


def result_with(*segments, content_hash="", duration=0.0, **fields):
    """A finished search for every type. `fields` go to the types that have no segment."""
    types = []
    for kind in SegmentType:
        found = tuple(segment for segment in segments if segment.type is kind)
        rest = {"status": Status.FOUND} if found else {"status": Status.ABSENT, **fields}
        types.append(TypeResult(kind, segments=found, detector_version=DETECTOR_VERSION, **rest))
    return ScanResult(content_hash, duration, tuple(types))


class Rig:
    """Nothing happens unless the test ticks a job or lets a worker work."""

    def __init__(self, folder, dialect=Dialect.JELLYFIN_12, plugins=(PluginKind.BRIDGE,), **server_options):
        self.folder, self.clock = folder, FakeClock()
        self.server = StandIn(dialect, plugins=plugins, clock=self.clock.now, **server_options)
        self.server.start()
        self.library, self.audience, self.faults = self.server.library, self.server.audience, self.server.faults
        self._open = AsyncExitStack()

    def add_series(self, videos, name="Harbour", **options):
        """`videos` is a list of generated videos, or a count of 30-minute episodes with no file behind them."""
        series = self.library.add_series(name, **options)
        if isinstance(videos, int):
            return [self.library.add_episode(series, 1, n + 1, runtime=1800, size=10**9 + n) for n in range(videos)]
        return [self.library.add_episode(series, 1, n + 1, video.path) for n, video in enumerate(videos)]

    async def start(self, scanner=ThreadScanner, **settings):
        """Opens the daemon, or restarts it on the same data folder, and polls once."""
        await self.stop()
        den = {"name": "den", "url": self.server.url, "api_key": self.server.api_key}
        self.settings = Settings.model_validate({"data_dir": self.folder / "data", "servers": [den], **settings})
        self.daemon = await self._open.enter_async_context(open_daemon(self.settings, self.clock, scanner))
        self.pipeline, self.store, self.admin = self.daemon.pipelines["den"], self.daemon.store, Admin(self.daemon)
        self.editor = Editor(self.daemon)
        await self.tick("poll")
        return self

    async def stop(self):
        await self._open.aclose()

    async def close(self):
        await self.stop()
        self.server.stop()

    async def tick(self, *jobs, after=0.0):
        """Ticks the named jobs in order, and returns the last one's counters."""
        self.clock.advance(after)
        for job in jobs:
            counters = await self.pipeline.jobs[job].tick(self.clock.now())
        return counters

    async def watch(self, item, user="ann", **options):
        """Someone plays the item for long enough to settle."""
        viewer = self.audience.connect(user)
        viewer.play(item, **options)
        await self.tick("poll")
        await self.tick("poll", after=self.settings.demand.settle_seconds)
        return viewer

    async def work(self):
        """Lets a worker empty the queue, and returns how many claims that took."""
        claims = 0
        while await self.daemon.pool.work_once(self.daemon.pool.scanners[0]):
            claims += 1
            assert claims < 500, "the queue never empties"
        return claims

    async def found(self, item, *segments, listed_as=None):
        """Stores a scan with these segments and publishes it, for tests that are not about detection."""
        listed = await self.pipeline.link.server.item((listed_as or item).id)
        file = listed.file(item.source_id)
        content_hash = hashlib.sha256(f"{item.path}{file.signature}".encode()).hexdigest()
        self.store_result(listed, file, result_with(*segments, content_hash=content_hash, duration=item.runtime))
        await self.pipeline.intake.publish(self.store.files.get(file.key))

    def store_result(self, listed, file, result):
        row = Scan(file.key, file.signature, result, Method.FULL, Reason.NEXT_UP, self.clock.now(), 1.0, 2_000_000, 20)
        return self.daemon.catalog.take_scan(listed, file, row)

    def key(self, item):
        return FileKey("den", item.source_id)

    def markers(self, item):
        """What a player would get, as (type, start, end) to a tenth of a second."""
        return [(m.type, round(m.start, 1), m.end and round(m.end, 1)) for m in self.library.markers(item)]

    def types(self, item):
        return [kind for kind, _, _ in self.markers(item)]

    def waiting(self):
        return [(entry.item.id, entry.reason) for entry in self.daemon.queue.waiting()]

    def rows(self, table):
        return self.store.database.rows(f"SELECT * FROM {table}")

    def other_store(self):
        """A second connection, as `sidecar import` has."""
        return closing(Store(self.settings.data_dir))

    def state(self, item):
        return self.daemon.catalog.states.of_record(self.store.files.get(self.key(item)))

    def obstacles(self, item):
        return {kind: one.delivery.obstacle for kind, one in self.state(item).types.items() if one.delivery.obstacle}

    def why_lacking(self, item):
        """The sentences that say why players lack something; empty if they lack nothing."""
        state = self.state(item)
        whys = [*state.plan.notes, state.unserved[1], *(one.why for one in state.deliveries)]
        return " ".join(filter(None, dict.fromkeys(whys))) if state.lacking else ""

    def seen(self, item):
        return self.store.seen.get(self.key(item))

    @property
    def database_changes(self):
        return self.store.database.db.conn.total_changes


async def until(condition, seconds=15):
    """By default it gives up before any wait for a stalled server would end by itself."""
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        await asyncio.sleep(0.01)


class ScriptedScanner:
    """For tests that are not about detection. Every file has credits, and an intro once its series' theme is known."""

    THEME = Theme(SegmentType.INTRO, b"theme")
    BYTES = 1_000_000  # for each type with a theme, and for each turn of learning

    def __init__(self):
        self.scans, self.learning = [], []

    async def scan(self, request, meter, patience):
        self.scans.append(request)
        types = []
        for kind in sorted(request.wanted):
            if kind.has_theme and meter.bytes_read + self.BYTES > request.byte_budget:
                types.append(TypeResult(kind, Status.OUT_OF_BYTES, note="The byte budget ran out."))
                continue
            meter.bytes_read += self.BYTES * kind.has_theme
            if kind is SegmentType.CREDITS or (kind is SegmentType.INTRO and request.themes):
                types.append(
                    TypeResult(kind, Status.FOUND, (intro(60, 100) if kind == "intro" else credits(1700, 1800),))
                )
            elif kind is SegmentType.INTRO:
                types.append(TypeResult(kind, Status.UNSURE, note="No theme is known yet.", wants_theme=True))
            else:
                types.append(TypeResult(kind, Status.ABSENT))
        types = tuple(replace(part, detector_version=DETECTOR_VERSION) for part in types)
        return Detection(await self.identify(request.location, meter), 1800.0, types)

    async def learn(self, request, meter, patience):
        self.learning.append(request)
        meter.bytes_read += self.BYTES
        return LearnResult(Learning.LEARNT, (self.THEME,))

    async def identify(self, location, meter):
        return hashlib.sha256(str(location.size).encode()).hexdigest()

    async def close(self):
        pass
