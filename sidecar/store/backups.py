"""Backups of the database: by hand, daily, and restoring one."""

import asyncio
import shutil
import threading
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import structlog

from sidecar.runtime.files import drafting
from sidecar.runtime.jobs import Counters
from sidecar.store.database import (
    BACKUPS_NAME,
    DATABASE_NAME,
    LIVE_FILES,
    SQLITE_HEADER,
    Database,
    StoreError,
    check_database,
    copy_database,
    megabytes,
    sole_daemon,
)
from sidecar.store.seen import Sightings

DAILY_KEPT = 7
# Megabytes that no daily backup may take: a little more than the free space at which the health list warns.
DATABASE_ROOM = 60
# The doctor may ask for a backup while the job's thread is making one.
_ONE_AT_A_TIME = threading.Lock()

log = structlog.get_logger()


def check_file_name(data_dir: Path, path: Path) -> None:
    if path.resolve() in [(data_dir / name).resolve() for name in LIVE_FILES]:
        raise StoreError(f"{path} is one of the sidecar's own files. Give another name.")
    if path.exists() and not path.is_file():
        raise StoreError(f"{path} is not a plain file. Give a file's name.")


def back_up(data_dir: Path, target: Path) -> None:
    """It is safe beside a running daemon."""
    check_file_name(data_dir, target)
    check_database(data_dir / DATABASE_NAME)
    copy_database(data_dir / DATABASE_NAME, target)


async def back_up_daily(data_dir: Path, now: float) -> Counters:
    """Makes today's backup unless it exists, and keeps as many of the newest as leave the database its room."""

    def in_turn() -> int:
        with _ONE_AT_A_TIME:
            return _back_up_today(data_dir, now)

    return {"backed_up": await asyncio.to_thread(in_turn)}


def _back_up_today(data_dir: Path, now: float) -> int:
    live, target = (
        data_dir / DATABASE_NAME,
        data_dir / BACKUPS_NAME / f"sidecar-{datetime.fromtimestamp(now, UTC):%Y-%m-%d}.db",
    )
    try:
        target.parent.mkdir(exist_ok=True)
        size, due = megabytes(live), not target.exists()
        # Free megabytes. A new backup must leave the least; earlier ones also leave room to grow and to upgrade.
        ample, least = 2 * DATABASE_ROOM + 3 * size, DATABASE_ROOM + size
        # Measured once, since some file systems count a deleted file as free only later.
        free = shutil.disk_usage(target.parent).free / 1e6
        if not due and free >= ample:
            return 0
        check_database(live)  # a damaged database must push out no good backup
        if due and free + sum(map(_size, _daily(target))) >= least + size:
            free = _prune(target, free, wanted=least + size, keep=0)
            copy_database(live, target)
            log.info("backed_up", file=str(target))
            free -= _size(target)
        free = _prune(target, free, wanted=ample, keep=1)
        free = _prune(target, free, wanted=DATABASE_ROOM, keep=0)
    except OSError as error:
        raise StoreError(f"Cannot keep backups in {target.parent}: {error.strerror}.") from None
    if not target.exists():
        raise StoreError(
            f"A backup in {target.parent} would take the room that the database needs. "
            f"Free some space: the disk has {free:.0f} MB free, and needs {least + size} MB."
        )
    return int(due)


def _prune(today: Path, free: float, wanted: int, keep: int) -> float:
    """Deletes the oldest daily backups, but for `keep`, until `wanted` megabytes are free. Gives the free megabytes."""
    backups = _daily(today)
    while len(backups) > DAILY_KEPT or (len(backups) > keep and free < wanted):
        free += _size(oldest := backups.pop(0))
        oldest.unlink()
    return free


def _daily(today: Path) -> list[Path]:
    """The oldest is first. Today's is last, even after the clock was set back."""
    return sorted(today.parent.glob("sidecar-????-??-??.db"), key=lambda path: (path == today, path))


def _size(backup: Path) -> float:
    return backup.stat().st_size / 1e6


def restore(data_dir: Path, backup: Path, now: float) -> Path | None:
    """Puts a copy of `backup` in place of the database. Gives the replaced database's new path, if there was one."""
    check_file_name(data_dir, backup)
    with sole_daemon(data_dir, "Stop it, and restore again."):
        try:
            _check_backup(backup)
            with drafting(data_dir / DATABASE_NAME) as folder:
                folder.mkdir()
                draft = folder / DATABASE_NAME
                copy_database(backup, draft)
                # An upgrade that fails must do so before anything is replaced.
                with closing(Database(folder)) as restored:
                    for flag in ("recheck", "edl_recheck"):  # players still get what was published since the backup
                        Sightings(restored).recheck(flag=flag)
                kept = _set_aside(data_dir, now)
                draft.replace(data_dir / DATABASE_NAME)
        except OSError as error:
            raise StoreError(f"Cannot restore {backup}: {error.strerror}.") from None
    return kept


def _check_backup(backup: Path) -> None:
    with backup.open("rb") as file:
        is_sqlite = file.read(len(SQLITE_HEADER)) == SQLITE_HEADER
    if not is_sqlite:
        raise StoreError(f"{backup} is not a backup. If it is an export, use `sidecar import`. Nothing was changed.")
    if not check_database(backup):
        raise StoreError(f"{backup} is not a sidecar's database. Nothing was changed.")


def _set_aside(data_dir: Path, now: float) -> Path | None:
    """Moves the database and its write-ahead log away, unread, since they may be damaged."""
    live, folder = data_dir / DATABASE_NAME, data_dir / BACKUPS_NAME
    folder.mkdir(exist_ok=True)
    stem = f"replaced-{datetime.fromtimestamp(now, UTC):%Y-%m-%d-%H%M%S}"
    kept, existed = folder / f"{stem}-{len(list(folder.glob(f'{stem}-*.db'))) + 1}.db", live.exists()
    # The log goes first. Left beside the restored file, it would be applied to that file.
    for suffix in ("-wal", "-shm", ""):
        if (part := Path(f"{live}{suffix}")).exists():
            part.replace(f"{kept}{suffix}")
    return kept if existed else None
