"""Installs Jellyfin's marker plugin, restarts the server, and turns Intro Skipper's analysis off and on again."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

import structlog
from pydantic import TypeAdapter, ValidationError

from sidecar.common import Common
from sidecar.publish.routes.discovery import REPOSITORIES, recommended
from sidecar.publish.routes.timestamps import INTRO_SKIPPER_ID
from sidecar.runtime.errors import Problem
from sidecar.runtime.files import write_private
from sidecar.runtime.jobs import Counters
from sidecar.servers.errors import Failed, NotFound, Refused
from sidecar.servers.http import Json, Query, expected_shape, route
from sidecar.servers.link import Link
from sidecar.servers.server import Plugin, version_numbers

CONSENTS_NAME = "plugins.json"
DOWNLOAD_SECONDS = 180.0
QUIET_SECONDS = 60.0  # between two episodes, a viewer plays nothing for a moment
ANALYSIS = ("AutoDetectIntros", "ScanIntroduction", "ScanCredits", "ScanRecap", "ScanPreview", "ScanCommercial")
ANALYSIS_TASK = "IntroSkipperDetectSegmentsTask"
CONFIGURATION = route("Plugins", INTRO_SKIPPER_ID, "Configuration")
UNCHANGED = "Nothing was installed. Check that the server can reach the internet, and try again."

log = structlog.get_logger()


@dataclass
class Consent:
    """What the admin has agreed to and is still to be done, and the way back."""

    restart: bool = False
    stop_analysis: bool = False
    switches: list[str] = field(default_factory=list)  # of Intro Skipper, which we turned off
    triggers: list[Json] = field(default_factory=list)  # of its task, which we removed


CONSENTS = TypeAdapter(dict[str, Consent])  # by the server's own id


class Installer:
    def __init__(self, link: Link, common: Common) -> None:
        self._link, self._clock, self._path = link, common.clock, common.settings.data_dir / CONSENTS_NAME
        self.restarted_at = 0.0
        self.played_at = self._clock.monotonic()  # someone may have been watching just before start-up

    @property
    def consent(self) -> Consent:
        return self._consents().get(self._link.server.identity.id, Consent())

    @property
    def plugin(self) -> Plugin | None:
        return recommended(self._link.server)

    def record(self, **changes: Json) -> None:
        consents = self._consents() | {self._link.server.identity.id: replace(self.consent, **changes)}
        try:
            write_private(self._path, CONSENTS.dump_json(consents, indent=2).decode())
        except OSError as error:
            raise Problem(f"{self._path} cannot be written: {error.strerror}.") from None

    async def install(self) -> None:
        server, api = self._link.server, self._link.server.api
        if not (plugin := self.plugin):
            raise Problem(f"{server.kind} {server.identity.version} cannot be given a plugin from here.")
        query: Query = {"assemblyGuid": plugin.id}
        try:
            with expected_shape():
                listed = await api.get("/Repositories")
                if not any(one["Url"] in REPOSITORIES and one["Enabled"] for one in listed):
                    ours = {"Name": "Intro Skipper", "Url": REPOSITORIES[0], "Enabled": True}
                    await api.send("POST", "/Repositories", body=[*listed, ours])  # this replaces the whole list
                # A server also offers builds for older servers, which then fail to load.
                builds = {
                    version_numbers(one["version"]): {"repositoryUrl": one["repositoryUrl"], "version": one["version"]}
                    for one in (await api.get(route("Packages", plugin.name), query))["versions"]
                    if one["repositoryUrl"] in REPOSITORIES
                    and _line(one["targetAbi"]) == _line(server.identity.version)
                }
            if not builds:
                raise Refused(f"{plugin.name} has no build for Jellyfin {server.identity.version} yet.")
            query = {**query, **builds[max(builds)]}
            await api.send("POST", route("Packages", "Installed", plugin.name), query, seconds=DOWNLOAD_SECONDS)
        except NotFound:
            raise Refused(f"Jellyfin could not find {plugin.name} at {REPOSITORIES[0]}. {UNCHANGED}") from None
        except Failed:
            raise Refused(f"Jellyfin's download of {plugin.name} failed, or was damaged. {UNCHANGED}") from None
        log.info("plugin_installed", server=server.name, plugin=plugin.name, version=query["version"])

    async def awaits_restart(self) -> bool:
        waiting = {one.id for one in await self._link.server.plugins() if one.status == "Restart"}
        return bool(self.plugin and self.plugin.id in waiting)

    async def analyses(self) -> bool | None:
        """None unless Intro Skipper is running."""
        with suppress(Failed, Refused), expected_shape():
            return any(map((await self._link.server.api.get(CONFIGURATION)).get, ANALYSIS))
        return None

    async def set_analysis(self, on: bool) -> None:
        """Turns on only what we turned off. The way back is stored before anything is changed."""
        api, before = self._link.server.api, self.consent
        with expected_shape():
            settings = await api.get(CONFIGURATION)
            task: Json = next((one for one in await api.get("/ScheduledTasks") if one.get("Key") == ANALYSIS_TASK), {})
            switches = [name for name in ANALYSIS if name in before.switches or settings.get(name)]
            triggers = task.get("Triggers") or before.triggers
            if not on:
                self.record(switches=switches, triggers=triggers)
            # A key that is left out would return to its default.
            await api.send("POST", CONFIGURATION, body=settings | dict.fromkeys(switches, on))
            if task:
                await api.send("POST", route("ScheduledTasks", task["Id"], "Triggers"), body=triggers if on else [])
        self.record(stop_analysis=False, switches=[] if on else switches, triggers=[] if on else triggers)
        log.info("intro_skipper_analysis", server=self._link.name, on=on)

    async def tick(self, now: float) -> Counters:
        """Does what the admin has agreed to, as soon as it can be done."""
        server, consent = self._link.server, self.consent
        if consent.restart and not await self.awaits_restart():
            self.record(restart=False)  # someone else has restarted it
        elif consent.restart and await server.is_playing():
            self.played_at = self._clock.monotonic()
        elif consent.restart and self._clock.monotonic() >= self.played_at + QUIET_SECONDS and self.consent.restart:
            self.record(restart=False)  # first, so that one consent never leads to two restarts
            await server.api.send("POST", "/System/Restart")
            self.restarted_at = now
            log.info("server_restarted", server=server.name)
        elif consent.stop_analysis and await self.analyses() is not None:
            await self.set_analysis(False)
        return {}

    def _consents(self) -> dict[str, Consent]:
        try:
            return CONSENTS.validate_json(self._path.read_bytes()) if self._path.exists() else {}
        except (OSError, ValidationError):
            raise Problem(f"{self._path} cannot be read, or is damaged. Repair or delete it.") from None


def _line(version: str) -> tuple[int, ...]:
    """10.10 and 10.11 each need their own builds. All later releases count as one line."""
    return min(version_numbers(version)[:2], (10, 12))
