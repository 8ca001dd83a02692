"""What keeps one server's players from getting markers."""

from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from sidecar.catalog.delivery import Obstacle
from sidecar.catalog.reach import Reach
from sidecar.common import Common
from sidecar.config.rules import Rules
from sidecar.config.settings import Settings
from sidecar.health.problems import HealthProblem, Kind, cause_and_fix
from sidecar.health.reads import FailedReads
from sidecar.publish.publisher import Publisher
from sidecar.runtime.clock import DAY
from sidecar.runtime.jobs import Counters
from sidecar.servers.errors import ServerError
from sidecar.servers.link import Link
from sidecar.servers.tracearr import Tracearr
from sidecar.upkeep.coverage import Coverage

PROBE_SECONDS = 20.0
ROUTES_SECONDS = 120.0  # between looks at the plugins, libraries and markers of a server that has no problem with them
LONGEST_WAIT = 300.0  # markers that are waiting to be published become a problem after this
CAUSES_NAMED = 3
FAILURES_COUNTED = 100  # every page and probe asks, so the count must stay cheap
SERVER_FIX = "Check that the server is running and has finished starting, and that its address is right."
KEY_FIX = "Create a new key in the server's dashboard. Enter it under Settings, or set api_key and restart the sidecar."
PROVIDER_FIX = "Turn it on in the library's settings, under Media segment providers."
PUBLISHING_FIX = (
    "Library, Needs attention lists the files. The sidecar tries again by itself, and the server's log may say more."
)
TRACEARR_FIX = "Check tracearr.url and tracearr.api_key."
DOUBT_FIX = (
    "The stored files are being compared with the server. Until then, each is checked before its markers are used."
)


def route_problems(server: str, reach: Reach, settings: Settings) -> Iterator[HealthProblem]:
    if reach.advice:
        yield HealthProblem.from_message(Kind.NO_PLUGIN, server, reach.advice)
    elif names := [one.name for one in reach.libraries if Rules(settings).wants(one) and not reach.working_in(one)]:
        where = f"{'libraries' if names[1:] else 'library'} {', '.join(names)}"
        cause = f"{reach.plugins[0].name} is turned off for the {where}, so players get none of its markers there."
        yield HealthProblem(Kind.PROVIDER_OFF, server, cause, PROVIDER_FIX)


@dataclass
class ServerWatch:
    link: Link
    common: Common
    coverage: Coverage
    tracearr: Tracearr | None
    reads: FailedReads
    publisher: Publisher
    retry_jobs: Callable[[], Awaitable[None]]
    _routes_due: float | None = None
    _none_waiting_at: float | None = None

    def problems(self) -> Iterator[HealthProblem]:
        name = self.link.name
        # Whatever else fails on a server that cannot be asked follows from that, or cannot be known.
        if self.link.key_refused:
            yield HealthProblem(Kind.KEY_REFUSED, name, cause_and_fix(self.link.problem)[0], KEY_FIX)
        elif not self.link.up:
            yield HealthProblem.from_message(Kind.SERVER_DOWN, name, self.link.problem, SERVER_FIX)
        else:
            yield from self._marker_problems()
            if unread := self.reads.problem():
                yield unread
            if self.tracearr and self.tracearr.problem:
                yield HealthProblem.from_message(Kind.TRACEARR_FAILS, name, self.tracearr.problem, TRACEARR_FIX)
            if self.coverage.doubt:
                yield HealthProblem(Kind.COVERAGE_DOUBT, name, self.coverage.doubt, DOUBT_FIX)

    def _marker_problems(self) -> Iterator[HealthProblem]:
        """Wanted markers that are not served, whatever the cause. A dry run is on the daemon's own list."""
        explained = list(route_problems(self.link.name, self.publisher.reach, self.common.settings))
        # EDL files reach players without a plugin, for as long as every file with a marker has one.
        by_edl = self.common.settings.publish.edl and not self._unserved(Obstacle.NO_PLUGIN)
        yield from (problem for problem in explained if not (by_edl and problem.kind is Kind.NO_PLUGIN))
        overdue = self._none_waiting_at and self.common.clock.monotonic() - self._none_waiting_at > LONGEST_WAIT
        obstacles = [Obstacle.FAILED, Obstacle.HIDDEN, Obstacle.UNDELETABLE]
        obstacles += [Obstacle.WAITING] * bool(overdue) + [Obstacle.PROVIDER_OFF] * (not explained)
        if causes := sum(map(self._unserved, obstacles), Counter[str]()):
            parts = [
                f"Publishing fails for {count} file{'s' * (count > 1)}{' or more' * (count == FAILURES_COUNTED)}: {why}"
                for why, count in causes.most_common(CAUSES_NAMED)
            ]
            yield HealthProblem(Kind.PUBLISHING_FAILS, self.link.name, " ".join(parts), PUBLISHING_FIX)

    def _unserved(self, obstacle: Obstacle) -> Counter[str]:
        return self.common.catalog.browse.unserved(self.link.name, obstacle, FAILURES_COUNTED)

    async def tick(self, now: float) -> Counters:
        await self._probe(admin_asked=False)
        return {}

    async def retry(self) -> None:
        await self._probe(admin_asked=True)
        await self.retry_jobs()
        if self.tracearr and self.tracearr.problem:
            await self.tracearr.history(self.common.clock.now() - self.common.settings.demand.recent_days * DAY)

    async def _probe(self, admin_asked: bool) -> None:
        elapsed = self.common.clock.monotonic()
        self._routes_due = self._routes_due or elapsed + ROUTES_SECONDS
        if self._none_waiting_at is None or not self._unserved(Obstacle.WAITING):
            self._none_waiting_at = elapsed
        broken = any(route_problems(self.link.name, self.publisher.reach, self.common.settings))
        with suppress(ServerError):  # the poll tells of a server that fails
            if admin_asked or broken or elapsed >= self._routes_due:
                self._routes_due = elapsed + ROUTES_SECONDS
                await self.publisher.refresh_routes()
                await self.publisher.sample()
        with suppress(ServerError):
            await self.reads.probe(admin_asked)
