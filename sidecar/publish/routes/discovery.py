"""Which routes a server has, best first, and what to install if it has none."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import structlog

from sidecar.common import Common
from sidecar.model import Library
from sidecar.publish.routes.bridge import PING, Bridge, EmbyBridge, JellyfinBridge
from sidecar.publish.routes.chapter_api import ChapterApi
from sidecar.publish.routes.intro_skipper import Habits, IntroSkipper
from sidecar.publish.routes.route import Route
from sidecar.publish.routes.segments_api import PROBE, SegmentsApi
from sidecar.publish.routes.timestamps import INTRO_SKIPPER_ID, Timestamps
from sidecar.servers.emby import Emby
from sidecar.servers.errors import Refused, ServerError, Unavailable
from sidecar.servers.http import Json, expected_shape
from sidecar.servers.link import Link
from sidecar.servers.server import MediaServer, Plugin

JELLYFIN_BRIDGE_ID = "c2cb9bf97c5d4f1a9a072d6f5e5b0001"
EMBY_BRIDGE_ID = "8d6c1b3e2f4a4c5d9e7f0a1b2c3d4e5f"
SEGMENTS_API_ID = "6f0aaab5e2514a6db8d5bc8c65222051"
CHAPTER_API_ID = "64d8705ec1e2401f9b642592aebde8eb"
CHAPTER_SEGMENTS_ID = "698b6f3314ca49b59d79fc3c0ab941f5"
MARKER_PLUGIN_IDS = {JELLYFIN_BRIDGE_ID, EMBY_BRIDGE_ID, SEGMENTS_API_ID, CHAPTER_API_ID, INTRO_SKIPPER_ID}
BRIDGE_REPOSITORY = "https://stevezau.github.io/media_preview_generator/jellyfin-plugin/manifest.json"
NO_PLUGIN = "has no plugin that takes markers"
# By the status of a plugin that is installed and not running.
REMEDIES = {
    "Disabled": "is disabled. Enable it under Dashboard, Plugins, and restart the server.",
    "Restart": "is waiting for a restart. Restart the server.",
    "Malfunctioned": "failed to load. Update it, and restart the server.",
    "NotSupported": "was built for another version. Update it, and restart the server.",
}

log = structlog.get_logger()


@dataclass(frozen=True)
class Routes:
    usable: tuple[Route, ...] = ()
    advice: str = ""  # set when there is none
    unsure: bool = False  # a plugin failed to say what it can do
    none_installed: bool = False  # as against a plugin that is installed and does not work
    turned_off: tuple[Library, ...] = ()  # where the server hides the best route's markers, though writes succeed

    @property
    def reaching_others(self) -> Route | None:
        return next((route for route in self.usable if route.reaches_others), None)


class KnownRoutes:
    """One server's routes, as they were last found."""

    def __init__(self, link: Link, common: Common) -> None:
        self._link, self._common = link, common
        self.found = Routes()
        self._habits: WeakKeyDictionary[MediaServer, Habits] = WeakKeyDictionary()  # an update restarts the server

    async def find(self, server: MediaServer) -> bool:
        """Returns whether they changed."""
        habits = self._habits.setdefault(server, Habits())
        found = await discover(server, self._link.libraries, self._common.settings.publish.allow_overwrite, habits)
        if found.unsure and self.found.usable:
            return False
        before, self.found = self.found, found
        names = [route.name for route in found.usable]
        if (names, found.advice) == ([route.name for route in before.usable], before.advice):
            return found.turned_off != before.turned_off
        if names:
            log.info(
                "publishing_route", server=server.name, route=names[0], dry_run=self._common.settings.publish.dry_run
            )
        else:
            log.warning("no_marker_plugin", server=server.name, fix=found.advice)
        return True

    async def holding(self, name: str) -> Route | None:
        """The route of that name, or else the best. A file stays with its route, or its markers would show twice."""
        if self.found.unsure:
            await self.find(self._link.server)
        if self.found.unsure:
            raise Unavailable(self.found.advice)
        return min(self.found.usable, key=lambda route: route.name != name, default=None)


async def discover(
    server: MediaServer, libraries: Sequence[Library], allow_overwrite: bool, habits: Habits | None = None
) -> Routes:
    plugins = await server.plugins()
    try:
        with expected_shape():
            routes = await _choose(server, plugins, allow_overwrite, habits or Habits())
    except ServerError as error:
        # If the server itself still answers, one broken plugin must not stop the scanning.
        await server.plugins()
        return Routes(advice=f"A marker plugin does not answer as it should; update or remove it. {error}", unsure=True)
    # 10.11 goes on serving a provider's markers after it is turned off.
    hides = routes.usable and server.identity.release >= (12,)
    return replace(routes, turned_off=turned_off_in(routes.usable[0], libraries)) if hides else routes


def turned_off_in(route: Route, libraries: Sequence[Library]) -> tuple[Library, ...]:
    return tuple(
        library
        for library in libraries
        if any(name and route.name.casefold().startswith(name.casefold()) for name in library.disabled_providers)
    )


async def _choose(server: MediaServer, plugins: list[Plugin], allow_overwrite: bool, habits: Habits) -> Routes:
    emby, installed = isinstance(server, Emby), {plugin.id for plugin in plugins}
    # The id of Emby's Bridge has only been read in its source, so its name counts too.
    bridged = installed & {JELLYFIN_BRIDGE_ID, EMBY_BRIDGE_ID} or any(Bridge.name in one.name for one in plugins)
    ping = await _probe(server, PING) if bridged else None
    usable: list[Route] = []
    if isinstance(ping, dict) and "markers" in (ping.get("features") or ping.get("Features") or ()):
        usable.append(EmbyBridge(server) if emby else JellyfinBridge(server))
    if CHAPTER_API_ID in installed:
        usable.append(ChapterApi(server))
    if SEGMENTS_API_ID in installed:
        usable.append(SegmentsApi(server))
    elif INTRO_SKIPPER_ID in installed and await _probe(server, PROBE) is not None:
        beside_chapters = CHAPTER_SEGMENTS_ID in installed
        usable.append(IntroSkipper(server, habits, beside_chapters=beside_chapters, allow_overwrite=allow_overwrite))
    elif INTRO_SKIPPER_ID in installed and allow_overwrite:
        usable.append(Timestamps(server))
    if usable:
        return Routes(tuple(usable))
    old_bridge = "Update Media Preview Bridge and restart the server: this build has no markers."
    repair = old_bridge if ping else await _what_to_start(server)
    advice = f"{server.kind} {server.identity.version} {NO_PLUGIN}. {repair or _what_to_install(server, installed)}"
    return Routes(advice=advice, none_installed=not repair)


async def _what_to_start(server: MediaServer) -> str:
    stopped = (
        one for one in await server.installed_plugins() if one.id in MARKER_PLUGIN_IDS and one.status in REMEDIES
    )
    return next((f"{plugin.name} {REMEDIES[plugin.status]}" for plugin in stopped), "")


def _what_to_install(server: MediaServer, installed: set[str]) -> str:
    release = server.identity.release
    if isinstance(server, Emby):
        bridge = "Media Preview Bridge for Emby, from the project stevezau/media_preview_generator,"
        return f"Install {bridge if release >= (4, 9) else 'the Chapter API plugin'} and restart the server."
    if release >= (10, 11):
        return f"Install Media Preview Bridge from the repository {BRIDGE_REPOSITORY} and restart the server."
    if release < (10, 10):
        return "Upgrade to Jellyfin 10.10 or later."
    overwrite = (
        ", or set publish.allow_overwrite to write through Intro Skipper" if INTRO_SKIPPER_ID in installed else ""
    )
    return f"Install the MediaSegments API plugin from Intro Skipper's repository and restart the server{overwrite}."


async def _probe(server: MediaServer, path: str) -> Json:
    try:
        return await server.api.get(path)
    except Refused:
        return None
