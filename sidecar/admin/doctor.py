"""Checks a set-up, and gives the fix for each failure. It needs no daemon and takes no lock."""

import asyncio
import time
from collections.abc import AsyncIterator, Mapping

import httpx

from sidecar.admin.checks.disk import on_disk, publishing_notes, try_data_folder, try_database
from sidecar.admin.checks.publishing import check_publishing
from sidecar.admin.checks.reading import Reading
from sidecar.admin.checks.report import Check, Grade, Report, failure
from sidecar.admin.checks.rules import RuleCheck
from sidecar.config.rules import names_any
from sidecar.config.settings import ServerSettings, Settings
from sidecar.model import Library
from sidecar.runtime.clock import SystemClock
from sidecar.runtime.errors import Problem
from sidecar.servers.errors import Misconfigured, ServerError
from sidecar.servers.link import connect
from sidecar.servers.tracearr import Tracearr
from sidecar.store.database import DATABASE_NAME, Database
from sidecar.upkeep.feed import REPEATS, repeats_itself
from sidecar.workers.process import ChildProcess

__all__ = ["Grade", "Report", "examine", "failure"]

SERVER_FIX = "Check that the server is running and has finished starting, and that url is right."
FEED_FIX = "Check the server's clock, and that no proxy drops a query. Until then, changes are noticed late."


async def examine(
    settings: Settings,
    client: httpx.AsyncClient,
    child: ChildProcess,
    in_use: Database | None = None,
    routes_in_use: Mapping[str, str] | None = None,
) -> Report:
    """Disks are touched only in `child`. A daemon passes its open database, and its route to each server."""
    doctor = _Doctor(settings, client, child)

    async def visit(server: ServerSettings) -> list[Check]:
        return [check async for check in doctor.server(server, (routes_in_use or {}).get(server.name))]

    checks = [Check("config", "", Grade.OK, "The settings are valid."), await doctor.data_folder(in_use)]
    for found in await asyncio.gather(*map(visit, settings.servers)):
        checks += found
    checks += doctor.rules.idle_rules(doctor.reading.seen_paths)
    checks += [await doctor.reading.path_map(rule) for rule in settings.paths if rule.local_path]
    checks += await doctor.tracearr()
    return Report(all(check.result is not Grade.FAILED for check in checks), checks)


class _Doctor:
    def __init__(self, settings: Settings, client: httpx.AsyncClient, child: ChildProcess) -> None:
        self._settings, self._client, self._child = settings, client, child
        self.reading, self.rules = Reading(settings, child), RuleCheck(settings)
        self._notes: list[tuple[str, bool, str, int]] = []

    async def data_folder(self, in_use: Database | None) -> Check:
        folder = self._settings.data_dir.absolute()
        try:
            await on_disk(self._child, try_data_folder, folder)
            if not in_use:
                await on_disk(self._child, try_database, folder / DATABASE_NAME)
            elif in_use.problem:
                raise Problem(in_use.problem)
            self._notes = await on_disk(self._child, publishing_notes, folder / DATABASE_NAME)
        except Problem as problem:
            return failure("data folder", "", problem, "Check the disk that holds it, or change data_dir.")
        return Check("data folder", "", Grade.OK, f"{folder} is usable.")

    async def server(self, settings: ServerSettings, route_in_use: str | None) -> AsyncIterator[Check]:
        name, step = settings.name, "server"
        try:
            server = await connect(self._client, settings)
            yield Check(step, name, Grade.OK, f"{server.kind} {server.identity.version} answers at {settings.url}.")
            step = "API key"
            libraries = await server.libraries()
            await server.sessions()
            yield Check(step, name, Grade.OK, "The server accepts it.")
            wanted = list(filter(self._is_wanted, libraries))
            step = "marker plugin"
            notes = [note[1:] for note in self._notes if note[0] == name]
            for check in await check_publishing(self._settings, server, wanted, notes, route_in_use):
                yield check
            step = "range reads"
            for check in await self.reading.ranges(server, wanted, libraries):
                yield check
            step = "change feed"
            if await repeats_itself(server, time.time()):
                yield Check(step, name, Grade.WARNING, REPEATS, FEED_FIX)
            step = "server"
            await self.rules.ask(server, libraries)
        except ServerError as error:
            if step == "API key" and not isinstance(error, Misconfigured):
                step = "server"
            yield failure(step, name, error, SERVER_FIX)

    def _is_wanted(self, library: Library) -> bool:
        included, excluded = self._settings.include.libraries, self._settings.exclude.libraries
        names = (library.name, library.id)
        return (not included or names_any(included, *names)) and not names_any(excluded, *names)

    async def tracearr(self) -> list[Check]:
        if not self._settings.tracearr:
            return []
        tracearr = Tracearr(self._client, self._settings.tracearr, "", SystemClock())
        await tracearr.history(since=time.time())
        if tracearr.problem:
            return [failure("Tracearr", "", tracearr.problem, "Check tracearr.url and tracearr.api_key.")]
        return [Check("Tracearr", "", Grade.OK, "It answers, and accepts the key.")]
