"""Checks a set-up, and gives the fix for each failure. It needs no daemon."""

import asyncio
import time
from pathlib import Path

import httpx

from sidecar.admin.checks.disk import on_disk, try_data_folder, try_database
from sidecar.admin.checks.publishing import check_publishing
from sidecar.admin.checks.reading import OnUnreadable, ReadCheck
from sidecar.admin.checks.report import Check, Grade, Report, failure
from sidecar.admin.checks.rules import RuleCheck
from sidecar.config.rules import Rules
from sidecar.config.settings import ServerSettings, Settings
from sidecar.health.daemon import settings_problems
from sidecar.health.delivery import unusable
from sidecar.health.problems import cause_and_fix
from sidecar.health.server import KEY_FIX, SERVER_FIX, TRACEARR_FIX
from sidecar.runtime.clock import SystemClock
from sidecar.runtime.errors import Problem
from sidecar.servers.errors import KeyRefused, Misconfigured, ServerError
from sidecar.servers.link import connect
from sidecar.servers.tracearr import Tracearr
from sidecar.store.database import DATABASE_NAME
from sidecar.upkeep.feed import REPEATS, repeats_itself
from sidecar.workers.process import ChildProcess

__all__ = ["Check", "Grade", "Report", "examine", "failure"]

FEED_FIX = "Check the server's clock, and that no proxy drops a query. Until then, changes are noticed late."


async def examine(
    settings: Settings,
    client: httpx.AsyncClient,
    child: ChildProcess,
    database_is_open: bool = False,
    on_unreadable: OnUnreadable = lambda *_: None,
) -> list[Check]:
    """Disks are touched only in `child`."""
    reading, rules = ReadCheck(settings, child, on_unreadable), RuleCheck(settings)

    async def visit(entry: ServerSettings) -> list[Check]:
        name, step, checks = entry.name, "server", list[Check]()
        try:
            server = await connect(client, entry)
            checks.append(
                Check(step, name, Grade.OK, f"{server.kind} {server.identity.version} answers at {entry.url}.")
            )
            step = "API key"
            libraries = await server.libraries()
            await server.sessions()
            checks.append(Check(step, name, Grade.OK, "The server accepts it."))
            wanted = list(filter(Rules(settings).wants, libraries))
            step = "marker plugin"
            checks += await check_publishing(settings, server, wanted)
            step = "range reads"
            checks += await reading.ranges(server, wanted, libraries)
            step = "change feed"
            if await repeats_itself(server, server.api.date or time.time()):
                checks.append(Check(step, name, Grade.WARNING, REPEATS, FEED_FIX))
            step = "server"
            await rules.ask(server, libraries)
        except KeyRefused as error:
            checks.append(Check("API key", name, Grade.FAILED, cause_and_fix(str(error))[0], KEY_FIX))
        except ServerError as error:
            if step == "API key" and not isinstance(error, Misconfigured):
                step = "server"
            checks.append(failure(step, name, error, SERVER_FIX))
        return checks

    checks = [Check("config", "", Grade.OK, "The settings are valid.")]
    checks.append(await _data_folder(settings.data_dir.absolute(), child, database_is_open))
    checks += map(Check.of, settings_problems(settings, time.time()))
    for found in await asyncio.gather(*map(visit, settings.servers)):
        checks += found
    checks += rules.idle_rules(reading.seen_paths)
    checks += [await reading.path_map(rule) for rule in settings.paths if rule.local_path]
    if settings.tracearr:
        checks.append(await _tracearr(Tracearr(client, settings.tracearr, "", SystemClock())))
    faults = await on_disk(child, unusable, settings.notify.addresses) if settings.notify.urls else []
    return checks + [failure("alerts", "", fault) for fault in faults]


async def _data_folder(folder: Path, child: ChildProcess, database_is_open: bool) -> Check:
    try:
        await on_disk(child, try_data_folder, folder)
        if not database_is_open:
            await on_disk(child, try_database, folder / DATABASE_NAME)
    except Problem as problem:
        return failure("data folder", "", problem, "Check the disk that holds it, or change data_dir.")
    return Check("data folder", "", Grade.OK, f"{folder} is usable.")


async def _tracearr(tracearr: Tracearr) -> Check:
    await tracearr.history(since=time.time())
    if tracearr.problem:
        return failure("Tracearr", "", tracearr.problem, TRACEARR_FIX)
    return Check("Tracearr", "", Grade.OK, "It answers, and accepts the key.")
