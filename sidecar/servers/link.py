"""The connection to one server: finding out what it is, and knowing whether it is up."""

from collections.abc import Awaitable, Callable, Mapping

import httpx
import structlog

from sidecar.config.settings import ServerSettings
from sidecar.model import Library
from sidecar.runtime.clock import Clock
from sidecar.servers.emby import Emby, emby_headers
from sidecar.servers.errors import KeyRefused, Misconfigured, Refused, ServerError, Unavailable
from sidecar.servers.http import Api, Json
from sidecar.servers.jellyfin import Jellyfin, jellyfin_headers
from sidecar.servers.server import Identity, MediaServer

SAME_TIME = 5.0  # seconds; a date is whole seconds, and a reply takes a while

log = structlog.get_logger()


async def connect(client: httpx.AsyncClient, settings: ServerSettings) -> MediaServer:
    """Tells Jellyfin from Emby. Success does not yet prove that the key works or that the server is ready."""
    key = settings.api_key.get_secret_value()

    def api(headers: Mapping[str, str]) -> Api:
        return Api(client, settings.url, headers, settings.trust_certificate)

    not_a_server = Misconfigured(
        f"{settings.url} is not a Jellyfin or Emby server. Check the port and any base path in its address."
    )
    try:
        info = await _public_info(api({}), api(emby_headers(key)))
    except Refused:
        raise not_a_server from None
    if isinstance(info, dict) and ("version" in info or info.get("StartupWizardCompleted") is False):
        raise Unavailable(f"{settings.url} is starting, or its set-up wizard is unfinished.")
    if not (isinstance(info, dict) and "Id" in info and "Version" in info):
        raise not_a_server
    identity = Identity(str(info["Id"]), str(info.get("ServerName", "")), str(info["Version"]))
    if "jellyfin" in str(info.get("ProductName")).lower():
        return Jellyfin(settings.name, api(jellyfin_headers(key)), identity)
    return Emby(settings.name, api(emby_headers(key)), identity)


async def _public_info(without_key: Api, with_key: Api) -> Json:
    try:
        return await without_key.get("/System/Info/Public")
    except KeyRefused:
        # Emby's spec has this route asking for the key.
        return await with_key.get("/System/Info/Public")


class Link:
    """The poll opens it and marks it down. Everything else only asks whether it is up."""

    def __init__(self, name: str, dial: Callable[[], Awaitable[MediaServer]], clock: Clock) -> None:
        self.name, self._dial, self._clock = name, dial, clock
        self.libraries: list[Library] = []
        self.problem = "Not contacted yet."  # empty while it is up
        self.key_refused = False
        self.down_since = clock.monotonic()
        self.last_seen: MediaServer | None = None
        self._retry_at = 0.0
        self.clock_ahead = 0.0  # the server's clock less ours

    @property
    def up(self) -> bool:
        return not self.problem

    @property
    def server(self) -> MediaServer:
        if self.problem or not self.last_seen:
            raise Unavailable(self.problem)
        return self.last_seen

    @property
    def asked_to_wait(self) -> bool:
        return self._clock.monotonic() < self._retry_at

    async def dial(self) -> MediaServer:
        """Finds the server and proves the key. The link stays down until `mark_up`."""
        server = await self._dial()
        await self.read_libraries(server)
        return server

    async def read_libraries(self, server: MediaServer) -> None:
        # An empty reply must not lift the rules that name libraries.
        self.libraries = await server.libraries() or self.libraries

    def compare_clocks(self, server: MediaServer) -> None:
        """Just after a reply."""
        ahead = server.api.date - self._clock.now() if server.api.date else 0.0
        self.clock_ahead = ahead if abs(ahead) > SAME_TIME else 0.0

    def mark_up(self, server: MediaServer) -> None:
        self.last_seen, self.problem, self.key_refused = server, "", False
        log.info("server_connected", server=self.name, kind=server.kind, version=server.identity.version)

    def hang_up(self) -> None:
        """The address or the key has changed, so the next poll dials again."""
        if self.up:
            self.down_since = self._clock.monotonic()
        self.problem, self.key_refused, self._retry_at = "Not contacted yet.", False, 0.0

    def mark_down(self, error: ServerError) -> None:
        if self.up:
            self.down_since = self._clock.monotonic()
        if isinstance(error, Unavailable):
            self._retry_at = self._clock.monotonic() + error.retry_after
        if str(error) != self.problem:
            if isinstance(error, Misconfigured):
                log.error("server_misconfigured", server=self.name, cause=str(error))
            else:
                log.warning("waiting_for_server", server=self.name, cause=str(error))
        self.problem, self.key_refused = str(error), isinstance(error, KeyRefused)
