"""The demo's media server: Jellyfin or Emby with the Bridge, over a library and its audience."""

import secrets
import time

from sidecar.demo.standin.audience import Audience
from sidecar.demo.standin.emby import Emby
from sidecar.demo.standin.emby_bridge import EmbyBridge
from sidecar.demo.standin.jellyfin import Jellyfin
from sidecar.demo.standin.jellyfin_bridge import JellyfinBridge
from sidecar.demo.standin.library import Library
from sidecar.demo.standin.serving import LoopbackServer
from sidecar.demo.standin.wire import Call, Refusal, Route


class DemoServer(LoopbackServer):
    def __init__(self, is_emby: bool) -> None:
        super().__init__(secrets.token_hex(16))
        self.library = Library(is_emby, time.time, self.lock)
        self.audience = Audience(self.library)
        self._api = (Emby if is_emby else Jellyfin)(self.library, self.audience)
        bridge = (EmbyBridge if is_emby else JellyfinBridge)(self.library)
        self.library.plugins.append(bridge)
        self._routes = [*self._api.routes(), *bridge.routes()]

    def routes(self) -> list[Route]:
        return self._routes

    def check_caller(self, call: Call, route: Route) -> None:
        if not route.public and self._api.key_of(call) != self.api_key:
            raise Refusal(401)
