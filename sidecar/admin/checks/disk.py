"""Probes that touch a disk. They run in a child process, which can be killed if a mount hangs."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TypeVar, cast

from sidecar.config.settings import MEGABYTE
from sidecar.media.errors import MediaChanged, MediaUnavailable
from sidecar.media.location import Location
from sidecar.media.transport import transport_for
from sidecar.runtime.errors import Problem
from sidecar.store.database import check_database
from sidecar.workers.process import ChildProcess

SAMPLE_BYTES = 65_536
DISK_SECONDS = 60.0  # long enough for a sleeping disk to spin up
LEAST_FREE = 50 * MEGABYTE
WRITE_FIX = "Make it writable by this user, or change data_dir."

Subject = TypeVar("Subject")
Answer = TypeVar("Answer")


async def on_disk(child: ChildProcess, probe: Callable[[Subject], Answer], subject: Subject) -> Answer:
    return cast(Answer, await child.call(f"{__name__}:{probe.__name__}", (subject,), DISK_SECONDS))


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


def publishing_notes(path: Path) -> list[tuple[str, bool, str, int]]:
    """Each (server, whether it will be retried, note) with its count of files, commonest first."""
    sql = "SELECT server, owed, note, count(*) FROM publications WHERE note != '' GROUP BY 1, 2, 3 ORDER BY 4 DESC"
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as connection:
            return connection.execute(sql).fetchall()
    except sqlite3.Error:
        return []  # there is no database yet, or the check of the data folder says what is wrong with it


def try_reading(location: Location) -> None:
    """From the middle, as a scan reads. Jellyfin 10.11 sends a symlink's first few bytes and no more."""
    with closing(transport_for(location)) as transport:
        _, version = transport.fetch(max(0, (location.size or 0) - SAMPLE_BYTES) // 2, SAMPLE_BYTES)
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
