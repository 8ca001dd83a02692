"""Checks a set-up, and gives the fix for each failure. It needs no daemon and takes no lock."""

import asyncio
import os
import shutil
import tempfile
import time
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

import httpx

from sidecar.config.rules import Rules, names_any, parts_below
from sidecar.config.settings import MEGABYTE, PathSettings, ServerSettings, Settings
from sidecar.media.errors import MediaChanged, MediaUnavailable, RangesIgnored
from sidecar.media.location import Location
from sidecar.media.transport import transport_for
from sidecar.model import Library, MediaFile
from sidecar.publish.routes.discovery import discover
from sidecar.runtime.clock import SystemClock
from sidecar.runtime.errors import Problem
from sidecar.servers.errors import Misconfigured, ServerError
from sidecar.servers.link import connect
from sidecar.servers.server import MediaServer
from sidecar.servers.tracearr import Tracearr
from sidecar.store.database import DATABASE_NAME, Database, check_database
from sidecar.workers.process import ChildProcess, WorkerDied

SAMPLE_BYTES = 16
SAMPLES_PER_LIBRARY = 25  # listed, so that one which may be read is among them
DISK_SECONDS = 60.0  # long enough for a sleeping disk to spin up
LEAST_FREE = 50 * MEGABYTE
SERVER_FIX = "Check that the server is running and has finished starting, and that url is right."
WRITE_FIX = "Make it writable by this user, or change data_dir."
MOUNT_FIX = "Mount the server's folder at local_path, readable by this user. Or remove local_path to read over HTTP."


class Grade(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "failed"


@dataclass(frozen=True)
class Check:
    name: str
    server: str  # empty for a check that concerns no one server
    result: Grade
    detail: str
    fix: str = ""


@dataclass(frozen=True)
class Report:
    ok: bool
    checks: list[Check]


def failure(name: str, server: str, problem: Problem | str, usual_fix: str = "") -> Check:
    """A problem's first sentence is its cause, and any more is its fix."""
    cause, _, fix = str(problem).partition(". ")
    return Check(name, server, Grade.FAILED, f"{cause.rstrip('.')}.", fix or usual_fix)


async def examine(
    settings: Settings, client: httpx.AsyncClient, child: ChildProcess, in_use: Database | None = None
) -> Report:
    """Disks are touched only in `child`, which can be killed if a mount hangs. A daemon passes its open database."""
    doctor = _Doctor(settings, client, child)

    async def visit(server: ServerSettings) -> list[Check]:
        return [check async for check in doctor.server(server)]

    checks = [Check("config", "", Grade.OK, "The settings are valid."), await doctor.data_folder(in_use)]
    for found in await asyncio.gather(*map(visit, settings.servers)):
        checks += found
    # A server that could not be asked may be the one that a rule is for.
    if len(doctor.libraries) == len(settings.servers):
        checks += doctor.idle_rules()
    checks += [await doctor.path_map(rule) for rule in settings.paths if rule.local_path]
    checks += await doctor.tracearr()
    return Report(all(check.result is not Grade.FAILED for check in checks), checks)


class _Doctor:
    def __init__(self, settings: Settings, client: httpx.AsyncClient, child: ChildProcess) -> None:
        self._settings, self._client, self._child, self._rules = settings, client, child, Rules(settings)
        self.libraries: dict[str, list[Library]] = {}  # by server
        self._samples: list[MediaFile] = []

    async def data_folder(self, in_use: Database | None) -> Check:
        folder = self._settings.data_dir.absolute()
        try:
            await self._on_disk(try_data_folder, folder)
            if not in_use:
                await self._on_disk(try_database, folder / DATABASE_NAME)
            elif in_use.problem:
                raise Problem(in_use.problem)
        except Problem as problem:
            return failure("data folder", "", problem, "Check the disk that holds it, or change data_dir.")
        return Check("data folder", "", Grade.OK, f"{folder} is usable.")

    async def server(self, settings: ServerSettings) -> AsyncIterator[Check]:
        name, step = settings.name, "server"
        try:
            server = await connect(self._client, settings)
            yield Check(step, name, Grade.OK, f"{server.kind} {server.identity.version} answers at {settings.url}.")
            step = "API key"
            libraries = self.libraries[name] = await server.libraries()
            await server.sessions()
            yield Check(step, name, Grade.OK, "The server accepts it.")
            step = "marker plugin"
            yield await self._plugin(server)
            step = "range reads"
            yield await self._ranges(server, await self._find_samples(server, libraries))
        except ServerError as error:
            if step == "API key" and not isinstance(error, Misconfigured):
                step = "server"
            yield failure(step, name, error, SERVER_FIX)

    async def _plugin(self, server: MediaServer) -> Check:
        publish = self._settings.publish
        routes = await discover(server, publish.allow_overwrite)
        if not routes.usable:
            check = failure("marker plugin", server.name, routes.advice)
            other_way = self._settings.auto_skip or publish.edl or publish.dry_run
            return replace(check, result=Grade.WARNING) if other_way else check
        route = routes.usable[0].name
        if publish.dry_run:
            detail = f"{route} is installed, but this is a dry run."
            return Check("marker plugin", server.name, Grade.WARNING, detail, "Turn publish.dry_run off to publish.")
        return Check("marker plugin", server.name, Grade.OK, f"Markers are published through {route}.")

    async def _find_samples(self, server: MediaServer, libraries: Sequence[Library]) -> list[MediaFile]:
        ids = [one for library in libraries for one in await server.video_ids(0, SAMPLES_PER_LIBRARY, library)]
        samples = [
            file
            for item in await server.items(ids)
            for file in item.files
            if not file.obstacle and not self._rules.exclusion(item, file, libraries)
        ]
        self._samples += samples
        return samples

    async def _ranges(self, server: MediaServer, samples: Sequence[MediaFile]) -> Check:
        def result(grade: Grade, detail: str, fix: str = "") -> Check:
            return Check("range reads", server.name, grade, detail, fix)

        if not samples:
            fix = "Add a video to a library, or check the include and exclude settings."
            return result(Grade.WARNING, "No video that may be read was found to try.", fix)
        if not (file := next((file for file in samples if not self._rules.local_path(file.path)), None)):
            return result(Grade.OK, "Not tried: the path map covers the files that were sampled.")
        try:
            await self._on_disk(try_reading, server.location(file))
        except RangesIgnored as error:
            fix = "Point url at the server itself, or let the proxy pass Range headers, or add a [[paths]] entry."
            return result(Grade.FAILED, f"Videos cannot be read in parts: {error}.", fix)
        except (MediaUnavailable, WorkerDied) as error:
            fix = "Check that the server can play that file, and rescan its library if the file has changed."
            detail = f"{file.path} cannot be read through the server: {str(error).rstrip('.')}."
            return result(Grade.FAILED, detail, fix)
        return result(Grade.OK, f"The server sent just the {SAMPLE_BYTES} bytes that were asked for.")

    async def path_map(self, rule: PathSettings) -> Check:
        mapping = f"{rule.server_path} is mapped to {rule.local_path}"
        file = next((file for file in self._samples if self._mapped_by(file) is rule), None)
        local = file and self._rules.local_path(file.path)
        try:
            if not (file and local):
                await self._on_disk(try_folder, rule.local_path)
                return Check("path map", "", Grade.OK, f"{mapping}, which is there. No sampled file is under it.")
            await self._on_disk(try_reading, Location(str(local), size=file.signature.size))
            no_edl = self._settings.publish.edl and not await self._on_disk(is_writable, local.parent)
        except (MediaUnavailable, WorkerDied) as error:
            detail = f"{mapping}, but {local or 'that'} is of no use: {str(error).rstrip('.')}."
            return Check("path map", "", Grade.FAILED, detail, MOUNT_FIX)
        if no_edl:
            fix = "Mount it writable, or turn publish.edl off."
            return Check("path map", "", Grade.FAILED, f"{mapping}, but EDL files cannot be written there.", fix)
        return Check("path map", "", Grade.OK, f"{mapping}, and {local.name} is there at the right size.")

    def _mapped_by(self, file: MediaFile) -> PathSettings | None:
        return next((rule for rule in self._rules.path_rules(file.path) if rule.local_path), None)

    def idle_rules(self) -> Iterator[Check]:
        """Those that name something which no server has, and so do not do what was meant."""
        libraries = [library for listed in self.libraries.values() for library in listed]
        folders = sorted({folder for library in libraries for folder in library.folders})
        for path in (rule.server_path for rule in self._settings.paths):
            if all(parts_below(path, folder) is None and parts_below(folder, path) is None for folder in folders):
                fix = f"Write server_path as the server sees it. Its folders are: {', '.join(folders) or 'none'}."
                yield Check("path map", "", Grade.FAILED, f"No library has files under {path}.", fix)
        for name in (*self._settings.include.libraries, *self._settings.exclude.libraries):
            if not any(names_any([name], library.name, library.id) for library in libraries):
                fix = f"The libraries are: {', '.join(library.name for library in libraries) or 'none'}."
                yield Check("config", "", Grade.WARNING, f"A rule names the library {name!r}, which is not there.", fix)

    async def tracearr(self) -> list[Check]:
        if not self._settings.tracearr:
            return []
        tracearr = Tracearr(self._client, self._settings.tracearr, "", SystemClock())
        await tracearr.history(since=time.time())
        if tracearr.problem:
            return [failure("Tracearr", "", tracearr.problem, "Check tracearr.url and tracearr.api_key.")]
        return [Check("Tracearr", "", Grade.OK, "It answers, and accepts the key.")]

    async def _on_disk(self, probe: Callable[..., object], subject: object) -> object:
        return await self._child.call(f"{__name__}:{probe.__name__}", (subject,), DISK_SECONDS)


# The probes below run in the child process.


def try_data_folder(folder: Path) -> None:
    """A folder that is not there yet is fine if it can be made."""
    try:
        existing = next(path for path in (folder, *folder.parents) if path.exists())
        tempfile.TemporaryFile(dir=existing).close()
        free = shutil.disk_usage(existing).free
    except OSError as error:
        raise Problem(f"{folder} cannot be written: {error.strerror}. {WRITE_FIX}") from None
    if free < LEAST_FREE:
        raise Problem(f"The disk of {folder} has only {free // MEGABYTE} MB free. Free some space.")


def try_database(path: Path) -> None:
    if path.exists():
        if not is_writable(path):
            raise Problem(f"{path} cannot be written. {WRITE_FIX}")
        check_database(path)


def try_reading(location: Location) -> None:
    with closing(transport_for(location)) as transport:
        _, version = transport.fetch(0, SAMPLE_BYTES)
    if version.size != location.size:
        raise MediaChanged(f"it has {version.size} bytes, where the server lists {location.size}")


def try_folder(folder: Path) -> None:
    try:
        empty = not any(folder.iterdir())
    except OSError as error:
        raise MediaUnavailable(error.strerror) from None
    if empty:
        raise MediaUnavailable("it is empty")


def is_writable(path: Path) -> bool:
    return os.access(path, os.W_OK)
