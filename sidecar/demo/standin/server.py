"""The stand-in media server: one dialect's routes and plugins over a library and its audience."""

import time
from collections.abc import Iterable

from sidecar.demo.standin.audience import Audience
from sidecar.demo.standin.emby import Emby
from sidecar.demo.standin.emby_plugins import ChapterApi, EmbyBridge
from sidecar.demo.standin.faults import Fault
from sidecar.demo.standin.jellyfin import Jellyfin
from sidecar.demo.standin.jellyfin_plugins import IntroSkipper, JellyfinBridge, OldIntroSkipper, SegmentsApi
from sidecar.demo.standin.library import Library
from sidecar.demo.standin.plugin import BUILDS, Plugin, PluginKind
from sidecar.demo.standin.records import Clock, Dialect, Reads, locked
from sidecar.demo.standin.serving import LoopbackServer
from sidecar.demo.standin.wire import Call, Refusal, Reply, Route, html


class StandIn(LoopbackServer):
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
        self.library = Library(dialect, clock, self.lock)
        self.audience = Audience(self.library)
        self.starting = False
        self.public_info_needs_key = False  # as Emby's spec says it does
        self._api = (Emby if dialect.is_emby else Jellyfin)(self.library, self.audience)
        self._core_routes = self._api.routes()
        for kind in plugins:
            self.install(kind)

    @property
    def reads(self) -> Reads:
        """The total over every file that the library has now."""
        with self.lock:
            each = [item.reads for item in self.library.items.values()]
        return Reads(sum(r.requests for r in each), sum(r.bytes for r in each), sum(r.transcodes for r in each))

    @locked
    def install(self, kind: PluginKind) -> Plugin:
        if self.dialect not in BUILDS[kind]:
            raise ValueError(f"{kind} has no build for {self.dialect}")
        bridge = EmbyBridge if self.dialect.is_emby else JellyfinBridge
        builds: dict[PluginKind, type[Plugin]] = {
            PluginKind.BRIDGE: bridge,
            PluginKind.OLD_BRIDGE: bridge,
            PluginKind.INTRO_SKIPPER_A: OldIntroSkipper,
            PluginKind.SEGMENTS_API: SegmentsApi,
            PluginKind.CHAPTER_API: ChapterApi,
        }
        self.library.plugins.append(builds.get(kind, IntroSkipper)(kind, self.library))
        return self.plugin(kind)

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
            return self._api.while_starting(call)
        return html(200, "The web client.") if call.path in ("", "/", "/web/") else None

    def handle(self, call: Call, route: Route, arguments: tuple[str, ...], fault: Fault | None) -> Reply:
        public = route.public and not (self.public_info_needs_key and route.template == "/System/Info/Public")
        if not public and self._api.key_of(call) != self.api_key:
            raise Refusal(401, "Access token is invalid or expired." if self.dialect.is_emby else "")
        if self.dialect.is_emby and route.scope != "media" and "application/json" not in call.headers.get("accept", ""):
            raise Refusal(406, "Emby may answer in XML: send Accept: application/json.")
        videos = self.library.items.values() if fault is Fault.LOST_WRITE else ()
        before = [(item, list(item.segments), list(item.chapters)) for item in videos]
        result = route.handler(call, *arguments)
        for item, segments, chapters in before:
            item.segments, item.chapters = segments, chapters
        return result if isinstance(result, Reply) else Reply(body=result)
