"""Which routes a server has, best first, and what to install if it has none."""

from dataclasses import dataclass

from sidecar.publish.routes.bridge import PING, EmbyBridge, JellyfinBridge
from sidecar.publish.routes.chapter_api import ChapterApi
from sidecar.publish.routes.route import Route
from sidecar.publish.routes.segments_api import PROBE, IntroSkipper, SegmentsApi
from sidecar.publish.routes.timestamps import INTRO_SKIPPER_ID, Timestamps
from sidecar.servers.emby import Emby
from sidecar.servers.errors import Refused, ServerError
from sidecar.servers.http import Json, expected_shape
from sidecar.servers.server import MediaServer

JELLYFIN_BRIDGE_ID = "c2cb9bf97c5d4f1a9a072d6f5e5b0001"
SEGMENTS_API_ID = "6f0aaab5e2514a6db8d5bc8c65222051"
CHAPTER_API_ID = "64d8705ec1e2401f9b642592aebde8eb"


@dataclass(frozen=True)
class Routes:
    usable: tuple[Route, ...] = ()
    advice: str = ""  # set when there is none
    unsure: bool = False  # a plugin failed to say what it can do


async def discover(server: MediaServer, allow_overwrite: bool) -> Routes:
    installed = {plugin.id for plugin in await server.plugins()}
    try:
        with expected_shape():
            return await _choose(server, installed, allow_overwrite)
    except ServerError as error:
        # If the server itself still answers, one broken plugin must not stop the scanning.
        await server.plugins()
        return Routes(advice=f"A marker plugin does not answer as it should; update or remove it. {error}", unsure=True)


async def _choose(server: MediaServer, installed: set[str], allow_overwrite: bool) -> Routes:
    emby = isinstance(server, Emby)
    # The id of Emby's Bridge is not published, so only its ping can show it.
    ping = await _probe(server, PING) if emby or JELLYFIN_BRIDGE_ID in installed else None
    kinds: list[type[Route]] = []
    if isinstance(ping, dict) and "markers" in (ping.get("features") or ping.get("Features") or ()):
        kinds.append(EmbyBridge if emby else JellyfinBridge)
    if CHAPTER_API_ID in installed:
        kinds.append(ChapterApi)
    if SEGMENTS_API_ID in installed:
        kinds.append(SegmentsApi)
    elif INTRO_SKIPPER_ID in installed and await _probe(server, PROBE) is not None:
        kinds.append(IntroSkipper)
    elif INTRO_SKIPPER_ID in installed and allow_overwrite:
        kinds.append(Timestamps)
    if kinds:
        return Routes(tuple(kind(server.api) for kind in kinds))
    fix = "Update Media Preview Bridge: this build has no markers." if ping else _what_to_install(server, installed)
    return Routes(advice=f"{server.kind} {server.identity.version} has no plugin that takes markers. {fix}")


def _what_to_install(server: MediaServer, installed: set[str]) -> str:
    release = server.identity.release
    if isinstance(server, Emby):
        return "Install Media Preview Bridge for Emby." if release >= (4, 9) else "Install the Chapter API plugin."
    if release >= (10, 11):
        return "Install Media Preview Bridge or Intro Skipper."
    if release < (10, 10):
        return "Upgrade to Jellyfin 10.10 or later."
    overwrite = (
        ", or set publish.allow_overwrite to write through Intro Skipper" if INTRO_SKIPPER_ID in installed else ""
    )
    return f"Install the MediaSegments API plugin{overwrite}."


async def _probe(server: MediaServer, path: str) -> Json:
    try:
        return await server.api.get(path)
    except Refused:
        return None
