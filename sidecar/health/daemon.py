"""What keeps every server's players from getting markers: the settings, the data folder and the decoder."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from sidecar.common import Common
from sidecar.config.settings import MEGABYTE, Settings
from sidecar.health.problems import HealthProblem, Kind
from sidecar.runtime.jobs import Counters
from sidecar.runtime.processor import PROCESSOR_FIX, TOO_OLD
from sidecar.store.backups import back_up_daily
from sidecar.store.database import StoreError
from sidecar.workers.process import SHORT_CALL_PATIENCE, ChildProcess, WorkerBug, WorkerDied

LEAST_FREE = 50 * MEGABYTE
DECODER_PROBE_SECONDS = 300.0
DECODER_FIX = "The log has the details. Reinstall the sidecar, or report the error."
NO_SERVER = HealthProblem(Kind.NO_SERVER, "", "No server is set.", "Open the console, and enter its address and key.")
DRY_RUN = HealthProblem(
    Kind.DRY_RUN,
    "",
    "This is a dry run: files are scanned, and nothing is published.",
    "To publish, turn off the setting publish.dry_run.",
)


def settings_problems(settings: Settings, now: float) -> Iterator[HealthProblem]:
    if not settings.servers:
        yield NO_SERVER
    elif settings.publish.dry_run:
        yield DRY_RUN
    for name in (server.name for server in settings.servers if server.awaits_libraries):
        yield HealthProblem(Kind.NO_SERVER, name, "Nothing is read from it yet.", "Choose its libraries in set-up.")
    if settings.scan.is_paused(now):
        cause = f"Scanning is paused until {settings.scan.paused_until:%Y-%m-%d %H:%M %Z}".rstrip()
        yield HealthProblem(
            Kind.PAUSED, "", f"{cause}. Markers that are published stay.", "Wait, or end the pause under Settings."
        )


def lack_of_room(folder: Path) -> str:
    free = shutil.disk_usage(folder).free
    return f"The disk of {folder} has only {free // MEGABYTE} MB free. Free some space." if free < LEAST_FREE else ""


def load_decoders() -> None:
    """Runs in a child process."""
    import_module("sidecar.detect.scan")


class DaemonWatch:
    def __init__(self, common: Common, child: ChildProcess) -> None:
        self._common, self._child, self._database = common, child, common.store.database
        self._save_failure = self._backup_failure = ""
        self._decoder_due: float | None = None

    def problems(self) -> Iterator[HealthProblem]:
        yield from settings_problems(self._common.settings, self._common.clock.now())
        # Only the probe ends this, since a small write can succeed on a disk that has no room for a scan.
        self._save_failure = self._database.problem or self._save_failure
        if self._save_failure:
            yield HealthProblem.from_message(Kind.CANNOT_SAVE, "", self._save_failure, "Check the data folder's disk.")
            self._backup_failure = ""  # one breakage is one problem
        if self._backup_failure:
            yield HealthProblem.from_message(Kind.BACKUP_FAILS, "", self._backup_failure, "Check the data folder.")
        if cause := self._common.activity.scan_problem:
            yield HealthProblem(Kind.DECODER_FAILS, "", cause, PROCESSOR_FIX if TOO_OLD in cause else DECODER_FIX)

    async def probe(self) -> None:
        self._probe_saving()
        elapsed = self._common.clock.monotonic()
        failing = self._common.activity.scan_problem
        self._decoder_due = (self._decoder_due or elapsed + DECODER_PROBE_SECONDS) if failing else None
        if self._decoder_due and elapsed >= self._decoder_due:
            await self._probe_decoder()

    async def back_up(self, now: float) -> Counters:
        try:
            counters = await back_up_daily(self._database.path.parent, now)
        except StoreError as error:
            self._backup_failure = str(error)
            raise
        self._backup_failure = ""
        return counters

    async def retry(self) -> None:
        self._probe_saving()
        if self._backup_failure:
            with suppress(StoreError):
                await self.back_up(self._common.clock.now())
        if self._common.activity.scan_problem:
            await self._probe_decoder()

    def _probe_saving(self) -> None:
        try:
            if self._save_failure or self._database.problem:
                with self._database.write() as db:
                    db.execute("CREATE TABLE room AS SELECT zeroblob(100000)")
                    db.execute("DROP TABLE room")
            self._save_failure = lack_of_room(self._database.path.parent)
        except StoreError as error:
            self._save_failure = str(error)
        except OSError as error:
            self._save_failure = f"The data folder cannot be used: {error.strerror}."

    async def _probe_decoder(self) -> None:
        """A bug that only one file meets is listed again when that file is next tried."""
        self._decoder_due = None
        with suppress(WorkerBug, WorkerDied):
            await self._child.call(f"{__name__}:{load_decoders.__name__}", (), SHORT_CALL_PATIENCE)
            self._common.activity.scan_problem = ""
