"""The stand-in media server: one dialect's routes and plugins over a library and its audience."""

import time
from collections.abc import Iterable

from sidecar.demo.standin.emby_bridge import EmbyBridge
from sidecar.demo.standin.jellyfin_bridge import JellyfinBridge
from sidecar.demo.standin.plugin import Plugin
from sidecar.demo.standin.records import Clock, Reads, locked
from sidecar.demo.standin.wire import Call, Json, Refusal, Reply, Route
from tests.standin.audience import VariedAudience
from tests.standin.emby import FullEmby
from tests.standin.emby_plugins import ChapterApi
from tests.standin.faults import Fault, html
from tests.standin.jellyfin import FullJellyfin
from tests.standin.jellyfin_plugins import ChapterSegments, IntroSkipper, OldIntroSkipper, SegmentsApi
from tests.standin.kinds import BUILDS, Dialect, PluginKind
from tests.standin.library import ChangingLibrary
from tests.standin.packages import REPOSITORY, Packages, usual_builds
from tests.standin.serving import WatchedServer


class WithoutMarkers:
    """A Bridge from before markers has its ping alone, and names no features there."""

    def routes(self) -> list[Route]:
        return super().routes()[:1]

    def _ping(self, call: Call) -> Json:
        return {name: value for name, value in super()._ping(call).items() if name.lower() != "features"}


class OldJellyfinBridge(WithoutMarkers, JellyfinBridge):
    pass


class OldEmbyBridge(WithoutMarkers, EmbyBridge):
    pass


class StandIn(WatchedServer):
    def __init__(
        self,
        dialect: Dialect = Dialect.JELLYFIN_12,
        *,
        plugins: Iterable[PluginKind] = (),
        api_key: str = "0123456789abcdef0123456789abcdef",
        base_url: str = "",
        port: int = 0,
        clock: Clock = time.time,
    ) -> None:
        super().__init__(api_key, port, base_url)
        self.dialect = dialect
        self.library = ChangingLibrary(dialect, clock, self.lock)
        self.audience = VariedAudience(self.library)
        self.starting = False
        self.public_info_needs_key = False  # as Emby's spec says it does
        self.api = (FullEmby if dialect.is_emby else FullJellyfin)(self.library, self.audience)
        self.packages = Packages(self, {REPOSITORY: usual_builds(dialect)})
        self._core_routes = [*([] if dialect.is_emby else self.packages.routes()), *self.api.routes()]
        for kind in plugins:
            self.install(kind)

    def now(self) -> float:
        return self.library.clock()

    @property
    def reads(self) -> Reads:
        """The total over every file that the library has now."""
        with self.lock:
            each = [item.reads for item in self.library.items.values()]
        return Reads(sum(r.requests for r in each), sum(r.bytes for r in each), sum(r.transcodes for r in each))

    def build(self, kind: PluginKind) -> type[Plugin]:
        builds = {
            PluginKind.BRIDGE: EmbyBridge if self.dialect.is_emby else JellyfinBridge,
            PluginKind.OLD_BRIDGE: OldEmbyBridge if self.dialect.is_emby else OldJellyfinBridge,
            PluginKind.INTRO_SKIPPER_A: OldIntroSkipper,
            PluginKind.SEGMENTS_API: SegmentsApi,
            PluginKind.CHAPTER_API: ChapterApi,
            PluginKind.CHAPTER_SEGMENTS: ChapterSegments,
        }
        return builds.get(kind, IntroSkipper)

    @locked
    def install(self, kind: PluginKind) -> Plugin:
        if self.dialect not in BUILDS[kind]:
            raise ValueError(f"{kind} has no build for {self.dialect}")
        plugin = self.build(kind)(self.library)
        plugin.kind = kind
        self.library.plugins.append(plugin)
        return plugin

    def plugin(self, kind: PluginKind) -> Plugin:
        return {plugin.kind: plugin for plugin in self.library.plugins}[kind]

    def routes(self) -> list[Route]:
        return [*self._core_routes, *(route for plugin in self.library.active_plugins() for route in plugin.routes())]

    def admit(self, call: Call) -> Reply | None:
        if not f"{call.path}/".lower().startswith(f"{self.base_url}/".lower()):
            return Reply(302, headers={"location": f"{self.base_url}/web/"})
        call.path = call.path[len(self.base_url) :]
        if call.path.lower().startswith("/emby/") and self.dialect is not Dialect.JELLYFIN_12:
            call.path = call.path[len("/emby") :]
        if self.starting:
            return self.api.while_starting(call)
        if reply := self.packages.while_restarting(call):
            return reply
        return html(200, "The web client.") if call.path in ("", "/", "/web/") else None

    def check_caller(self, call: Call, route: Route) -> None:
        public = route.public and not (self.public_info_needs_key and route.template == "/System/Info/Public")
        if not public and self.api.key_of(call) != self.api_key:
            raise Refusal(401, "Access token is invalid or expired." if self.dialect.is_emby else "")
        if self.dialect.is_emby and route.scope != "media" and "application/json" not in call.headers.get("accept", ""):
            raise Refusal(406, "Emby may answer in XML: send Accept: application/json.")

    def run_under(self, fault: Fault, call: Call, route: Route, arguments: tuple[str, ...]) -> Reply:
        videos = self.library.items.values() if fault is Fault.LOST_WRITE else ()
        before = [(item, list(item.segments), list(item.chapters)) for item in videos]
        reply = self.run(call, route, arguments)
        for item, segments, chapters in before:
            item.segments, item.chapters = segments, chapters
        return reply
