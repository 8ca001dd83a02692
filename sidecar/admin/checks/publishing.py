"""Whether markers can reach a server's players."""

from collections.abc import Sequence
from dataclasses import replace

from sidecar.admin.checks.report import Check, Grade
from sidecar.config.settings import Settings
from sidecar.health.server import PROVIDER_FIX, route_problems
from sidecar.model import Library
from sidecar.publish.routes.discovery import discover
from sidecar.servers.server import MediaServer

NAME = "marker plugin"


async def check_publishing(settings: Settings, server: MediaServer, libraries: Sequence[Library]) -> list[Check]:
    _, reach = await discover(server, libraries, settings.publish.allow_overwrite)
    if problems := list(route_problems(server.name, reach, settings)):
        # EDL files need no plugin. A running daemon knows whether they are enough.
        optional = settings.publish.edl and not reach.plugins
        return [replace(check, result=Grade.WARNING) if optional else check for check in map(Check.of, problems)]
    route = reach.plugins[0]
    details = [
        f"{route.name} is turned off for the library {library.name}, which hides its markers from Jellyfin 12 on."
        for library in libraries
        if all(plugin.is_off_in(library) for plugin in reach.plugins)
    ]
    warnings = [Check(NAME, server.name, Grade.WARNING, detail, PROVIDER_FIX) for detail in details]
    return warnings or [Check(NAME, server.name, Grade.OK, f"{route.name} is installed.")]
