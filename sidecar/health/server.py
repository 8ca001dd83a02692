"""What keeps one server's players from getting markers."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from sidecar.common import Common
from sidecar.config.rules import Rules
from sidecar.config.settings import Settings
from sidecar.health.problems import HealthProblem, Kind, cause_and_fix
from sidecar.health.reads import FailedReads
from sidecar.publish.routes.discovery import Routes
from sidecar.runtime.clock import DAY
from sidecar.runtime.jobs import Counters
from sidecar.servers.errors import ServerError
from sidecar.servers.link import Link
from sidecar.servers.tracearr import Tracearr
from sidecar.upkeep.coverage import Coverage

PROBE_SECONDS = 20.0
ROUTES_SECONDS = 120.0  # between looks at the plugins and libraries of a server that has no problem with them
FAILURES_COUNTED = 100  # every page and probe asks, so the count must stay cheap
SERVER_FIX = "Check that the server is running and has finished starting, and that its address is right."
KEY_FIX = "Create a new key in the server's dashboard. Enter it under Settings, or set api_key and restart the sidecar."
PROVIDER_FIX = "Turn it on in the library's settings, under Media segment providers."
PUBLISHING_FIX = "Look for the cause in the server's log. The sidecar tries again by itself."
TRACEARR_FIX = "Check tracearr.url and tracearr.api_key."
DOUBT_FIX = (
    "The stored files are being compared with the server. Until then, each is checked before its markers are used."
)


def route_problems(server: str, routes: Routes, settings: Settings) -> Iterator[HealthProblem]:
    # An admin who installed no plugin may mean to reach players by auto-skip or EDL files alone.
    other_way = settings.publish.dry_run or (routes.none_installed and (settings.auto_skip or settings.publish.edl))
    if routes.advice and not other_way:
        yield HealthProblem.from_message(Kind.NO_PLUGIN, server, routes.advice)
    if names := [library.name for library in routes.turned_off if Rules(settings).wants(library)]:
        where = f"{'libraries' if names[1:] else 'library'} {', '.join(names)}"
        cause = f"{routes.usable[0].name} is turned off for the {where}, so players get none of its markers there."
        yield HealthProblem(Kind.PROVIDER_OFF, server, cause, PROVIDER_FIX)


@dataclass
class ServerWatch:
    link: Link
    common: Common
    coverage: Coverage
    tracearr: Tracearr | None
    reads: FailedReads
    routes: Callable[[], Routes]
    find_routes: Callable[[], Awaitable[None]]
    retry_jobs: Callable[[], Awaitable[None]]
    _routes_due: float | None = None

    def problems(self) -> Iterator[HealthProblem]:
        name, routes = self.link.name, self.routes()
        # Whatever else fails on a server that cannot be asked follows from that, or cannot be known.
        if self.link.key_refused:
            yield HealthProblem(Kind.KEY_REFUSED, name, cause_and_fix(self.link.problem)[0], KEY_FIX)
        elif not self.link.up:
            yield HealthProblem.from_message(Kind.SERVER_DOWN, name, self.link.problem, SERVER_FIX)
        else:
            yield from (of_routes := list(route_problems(name, routes, self.common.settings)))
            if unread := self.reads.problem():
                yield unread
            if not of_routes and (causes := self.common.store.publications.failures(name, FAILURES_COUNTED)):
                files = f"{len(causes)} files" if causes[1:] else "1 file"
                more = " or more" if len(causes) == FAILURES_COUNTED else ""
                cause = f"Publishing fails for {files}{more}: {causes[0]}"
                yield HealthProblem(Kind.PUBLISHING_FAILS, name, cause, PUBLISHING_FIX)
            if self.tracearr and self.tracearr.problem:
                yield HealthProblem.from_message(Kind.TRACEARR_FAILS, name, self.tracearr.problem, TRACEARR_FIX)
            if self.coverage.doubt:
                yield HealthProblem(Kind.COVERAGE_DOUBT, name, self.coverage.doubt, DOUBT_FIX)

    async def tick(self, now: float) -> Counters:
        await self._probe(admin_asked=False)
        return {}

    async def retry(self) -> None:
        await self.retry_jobs()
        await self._probe(admin_asked=True)
        if self.tracearr and self.tracearr.problem:
            await self.tracearr.history(self.common.clock.now() - self.common.settings.demand.recent_days * DAY)

    async def _probe(self, admin_asked: bool) -> None:
        elapsed = self.common.clock.monotonic()
        self._routes_due = self._routes_due or elapsed + ROUTES_SECONDS
        broken = any(route_problems(self.link.name, self.routes(), self.common.settings))
        with suppress(ServerError):  # the poll tells of a server that fails
            if admin_asked or broken or elapsed >= self._routes_due:
                self._routes_due = elapsed + ROUTES_SECONDS
                await self.find_routes()
        with suppress(ServerError):
            await self.reads.probe(admin_asked)
