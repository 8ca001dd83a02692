"""Which routes a server has, best first, and what to install if it has none."""

from collections.abc import Sequence
from dataclasses import replace

from sidecar.catalog.reach import Reach
from sidecar.model import Library
from sidecar.publish.routes.bridge import NAME as BRIDGE
from sidecar.publish.routes.bridge import PING, EmbyBridge, JellyfinBridge
from sidecar.publish.routes.chapter_api import ChapterApi
from sidecar.publish.routes.intro_skipper import IntroSkipper
from sidecar.publish.routes.route import Route
from sidecar.publish.routes.segments_api import PROBE, SegmentsApi
from sidecar.publish.routes.timestamps import INTRO_SKIPPER_ID, Timestamps
from sidecar.servers.emby import Emby
from sidecar.servers.errors import Refused, ServerError
from sidecar.servers.http import Json, expected_shape
from sidecar.servers.server import MediaServer, Plugin

JELLYFIN_BRIDGE_ID = "c2cb9bf97c5d4f1a9a072d6f5e5b0001"
EMBY_BRIDGE_ID = "8d6c1b3e2f4a4c5d9e7f0a1b2c3d4e5f"
SEGMENTS_API_ID = "6f0aaab5e2514a6db8d5bc8c65222051"
SEGMENTS_API = Plugin(SEGMENTS_API_ID, "MediaSegments API")
CHAPTER_API_ID = "64d8705ec1e2401f9b642592aebde8eb"
CHAPTER_SEGMENTS_ID = "698b6f3314ca49b59d79fc3c0ab941f5"
MARKER_PLUGIN_IDS = {JELLYFIN_BRIDGE_ID, EMBY_BRIDGE_ID, SEGMENTS_API_ID, CHAPTER_API_ID, INTRO_SKIPPER_ID}
# Intro Skipper's, which also has MediaSegments API for 10.10. Many servers have its older address.
REPOSITORIES = ("https://intro-skipper.org/manifest.json", "https://manifest.intro-skipper.org/manifest.json")
NO_PLUGIN = "has no plugin that takes markers"
# By the status of a plugin that is installed and not running.
REMEDIES = {
    "Disabled": "is disabled. Enable it under Dashboard, Plugins, and restart the server.",
    "Restart": "is waiting for a restart. Restart the server.",
    "Malfunctioned": "failed to load. Update it, and restart the server.",
    "NotSupported": "was built for another version. Update it, and restart the server.",
}

CANNOT_REMOVE = "The installed plugins cannot remove another tool's marker."
ON_JELLYFIN_12 = (
    f"{CANNOT_REMOVE} Turn its provider off under Dashboard, Libraries, Manage library, Media segment providers, which "
    "hides all its markers there. To remove single markers, install Intro Skipper."
)
# A provider that is turned off for a library is still served on these versions.
ON_JELLYFIN_10 = (
    f"{CANNOT_REMOVE} Uninstall its plugin under Dashboard, Plugins, which hides all its markers; turning it off for "
    "the library does not. To remove single markers, install {}."
)
ON_EMBY = (
    "Media Preview Bridge can only put one of ours in its place. To remove it, install the Chapter API plugin. "
    'Or turn off intro detection in the library\'s settings, and refresh the item with "Replace all metadata".'
)


async def discover(
    server: MediaServer, libraries: Sequence[Library], allow_overwrite: bool, known: Sequence[Route] = ()
) -> tuple[list[Route], Reach]:
    """The `known` routes keep what they have learnt of their plugins' builds. Raises ServerError."""
    plugins, routes, advice = await server.plugins(), [one for one in known if one.server is server], ""
    try:
        with expected_shape():
            routes, advice = await _choose(server, plugins, allow_overwrite, routes)
    except ServerError as error:
        # If the server itself still answers, one broken plugin must not stop the scanning.
        await server.plugins()
        advice = f"A marker plugin does not answer as it should; update or remove it. {error}"
    abilities = tuple(route.ability for route in routes if route.ability.types)
    advice = "" if abilities else advice
    hides = server.identity.release >= (12,)  # 10.11 goes on serving a provider's markers after it is turned off
    return routes, Reach(
        plugins=abilities,
        advice=advice,
        removal_advice="" if any(one.deletes_any for one in abilities) else advice or _where_to_remove(server),
        credits_have_end=server.credits_have_end,
        libraries=tuple(one if hides else replace(one, disabled_providers=()) for one in libraries),
        running=tuple(sorted(plugin.id for plugin in plugins if plugin.is_running)),
    )


async def _choose(
    server: MediaServer, plugins: list[Plugin], allow_overwrite: bool, known: Sequence[Route]
) -> tuple[list[Route], str]:
    """With the advice for when none of them takes markers."""
    installed, routes = {plugin.id for plugin in plugins if plugin.is_running}, list[Route]()
    # The id of Emby's Bridge has only been read in its source, so its name counts too.
    named = any(BRIDGE in one.name and one.is_running for one in plugins)
    ping = await _probe(server, PING) if named or installed & {JELLYFIN_BRIDGE_ID, EMBY_BRIDGE_ID} else None
    if isinstance(ping, dict) and "markers" in (ping.get("features") or ping.get("Features") or ()):
        routes.append(EmbyBridge(server) if isinstance(server, Emby) else JellyfinBridge(server))
    if CHAPTER_API_ID in installed:
        routes.append(ChapterApi(server))
    if SEGMENTS_API_ID in installed:
        routes.append(SegmentsApi(server))
    if INTRO_SKIPPER_ID in installed and SEGMENTS_API_ID not in installed and await _probe(server, PROBE) is not None:
        skipper = next((one for one in known if isinstance(one, IntroSkipper)), None) or IntroSkipper(server)
        skipper.may_wipe, skipper.beside_chapters = allow_overwrite, CHAPTER_SEGMENTS_ID in installed
        routes.append(skipper)
    elif INTRO_SKIPPER_ID in installed:
        routes.append(old := Timestamps(server))
        if SEGMENTS_API_ID in installed or not allow_overwrite:  # it is then only asked what it holds
            old.ability = replace(old.ability, types=())
    # Jellyfin lists an update after the build that it replaces.
    stopped = (one for one in plugins[::-1] if one.id in MARKER_PLUGIN_IDS - installed and one.status in REMEDIES)
    fix = next((f"{plugin.name} {REMEDIES[plugin.status]}" for plugin in stopped), _what_to_install(server, installed))
    if ping and isinstance(server, Emby):
        fix = "Update Media Preview Bridge and restart the server: this build has no markers."
    return routes, f"{server.kind} {server.identity.version} {NO_PLUGIN}. {fix}"


def recommended(server: MediaServer) -> Plugin | None:
    """The one that set-up installs. Emby installs only from its own catalogue."""
    if isinstance(server, Emby) or (release := server.identity.release) < (10, 10):
        return None
    return Plugin(INTRO_SKIPPER_ID, "Intro Skipper") if release > (10, 10) else SEGMENTS_API


def _where_to_remove(server: MediaServer) -> str:
    if isinstance(server, Emby):
        return ON_EMBY
    if (release := server.identity.release) >= (12,):
        return ON_JELLYFIN_12
    return ON_JELLYFIN_10.format("Intro Skipper" if release >= (10, 11) else "the MediaSegments API plugin")


def _what_to_install(server: MediaServer, installed: set[str]) -> str:
    release = server.identity.release
    if isinstance(server, Emby):
        bridge = "Media Preview Bridge for Emby, from the project stevezau/media_preview_generator,"
        return f"Install {bridge if release >= (4, 9) else 'the Chapter API plugin'} and restart the server."
    if not (plugin := recommended(server)):
        return "Upgrade to Jellyfin 10.10 or later."
    verb = "Update" if plugin.id in installed else "Install"
    through = ", or set publish.allow_overwrite to write through Intro Skipper"
    other_way = through if INTRO_SKIPPER_ID in installed - {plugin.id} else ""
    return f"{verb} {plugin.name} from the repository {REPOSITORIES[0]} and restart the server{other_way}."


async def _probe(server: MediaServer, path: str) -> Json:
    try:
        return await server.api.get(path)
    except Refused:
        return None
