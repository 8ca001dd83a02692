"""Opening, migrating, locking and copying the database, and wording its failures."""

import math
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import sqlite_utils
from sqlite_utils import Migrations

from sidecar.runtime.errors import Problem
from sidecar.runtime.files import replacing
from sidecar.store.schema import migrations

Row = dict[str, Any]

DATABASE_NAME = "sidecar.db"
BACKUPS_NAME = "backups"
LOCK_NAME = "sidecar.lock"
SQLITE_HEADER = b"SQLite format 3"
LIVE_FILES = (DATABASE_NAME, f"{DATABASE_NAME}-wal", f"{DATABASE_NAME}-shm", LOCK_NAME)
# Queries run on the event loop, so another program's lock may hold it up only briefly.
BUSY_MILLISECONDS = 1000

DAMAGED = (
    "is damaged, and has not been changed. Restore a backup from the data folder's backups/ with `sidecar restore`, "
    "or move the file aside to start again"
)
NOT_WRITABLE = "cannot be written. Make the folder and its files writable by this user"
ADVICE = {
    sqlite3.SQLITE_BUSY: "is locked by another program. Close that program",
    sqlite3.SQLITE_FULL: "cannot grow because the disk is full. Free some space",
    sqlite3.SQLITE_IOERR: "gave a disk error. Check that the disk is healthy and not full",
    sqlite3.SQLITE_READONLY: NOT_WRITABLE,
    sqlite3.SQLITE_CANTOPEN: NOT_WRITABLE,
    sqlite3.SQLITE_CORRUPT: DAMAGED,
    sqlite3.SQLITE_NOTADB: DAMAGED,
}


class StoreError(Problem):
    pass


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        if advice := ADVICE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF):
            raise StoreError(f"{path} {advice}.") from error
        raise
    except OSError as error:
        raise StoreError(f"Cannot use the data folder {path.parent}: {error.strerror}. Check data_dir.") from error


@contextmanager
def sole_daemon(data_dir: Path, advice: str = "Stop it first.") -> Iterator[None]:
    """SQLite's own file lock is portable, and dies with the process."""
    path = data_dir / LOCK_NAME
    with _explained(path):
        data_dir.mkdir(parents=True, exist_ok=True)
        lock = sqlite3.connect(path, timeout=0, isolation_level=None)
    with closing(lock):
        with _explained(path):
            try:
                lock.execute("PRAGMA journal_mode = OFF")
                lock.execute("BEGIN EXCLUSIVE")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
                raise StoreError(f"Another sidecar is running on {data_dir}. {advice}") from None
        yield


def _vet(db: sqlite_utils.Database, path: Path, steps: Migrations) -> tuple[set[str], set[str]]:
    """Refuses a damaged or newer database. Gives the migrations that it has, and those that this release knows."""
    if db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
        raise StoreError(f"{path} {DAMAGED}.")
    applied = {step.name for step in steps.applied(db)}
    with closing(sqlite_utils.Database(memory=True)) as blank:
        known = {step.name for step in steps.pending(blank)}
    if applied - known:
        raise StoreError(f"{path} was written by a newer sidecar. Upgrade, or restore the backup beside it.")
    return applied, known


def check_database(path: Path) -> int:
    """Raises what opening it would, and changes nothing. Gives its format, or 0 if no sidecar has written to it."""
    with _explained(path), closing(_read_only(path)) as connection:
        return len(_vet(sqlite_utils.Database(connection, execute_plugins=False), path, migrations)[0])


def upgrade_if_alone(data_dir: Path) -> None:
    """For a command that may run beside the daemon. An older daemon could not go on with the new format."""
    if not (path := data_dir / DATABASE_NAME).exists():
        return
    with _explained(path), closing(_read_only(path)) as connection:
        applied, known = _vet(sqlite_utils.Database(connection, execute_plugins=False), path, migrations)
    if known - applied:
        with sole_daemon(data_dir, "It is an older version, so restart it with this one first."):
            Database(data_dir).close()


def copy_database(path: Path, target: Path) -> None:
    """Copies one moment of it into a single file, with what its write-ahead log holds."""
    try:
        with replacing(target) as draft, closing(_read_only(path)) as connection:
            connection.execute("VACUUM INTO ?", (str(draft),))
    except (OSError, sqlite3.OperationalError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise StoreError(f"Cannot write the backup {target}: {cause}. It needs {megabytes(path)} MB.") from None


def megabytes(path: Path) -> int:
    """The most that a copy of the database takes."""
    parts = (path, Path(f"{path}-wal"))
    return math.ceil(sum(part.stat().st_size for part in parts if part.exists()) / 1e6)


def _read_only(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)


class Database:
    """One connection, which belongs to the thread that opened it."""

    def __init__(self, data_dir: Path, steps: Migrations = migrations) -> None:
        self.path = data_dir / DATABASE_NAME
        self.problem = ""  # why the last write failed; empty once one succeeds
        self.before_commit: Callable[[], None] = lambda: None
        with _explained(self.path):
            data_dir.mkdir(parents=True, exist_ok=True)
            self.db = sqlite_utils.Database(self.path, execute_plugins=False)
            try:
                self._prepare(steps)
            except BaseException:
                self.close()
                raise

    def close(self) -> None:
        self.db.close()

    def rows(self, sql: str, parameters: Sequence[object] = ()) -> list[Row]:
        with _explained(self.path):
            cursor = self.db.execute(sql, parameters)
            names = [column[0] for column in cursor.description]
            return [dict(zip(names, values, strict=True)) for values in cursor]

    def value(self, sql: str, parameters: Sequence[object] = ()) -> Any:
        """The first column of the first row, or None."""
        return next((next(iter(row.values())) for row in self.rows(sql, parameters)), None)

    def execute(self, sql: str, parameters: Sequence[object] | Row = ()) -> int:
        """One statement, as a transaction or within one. Gives the id of the row that it added, if any."""
        with self.write() as db:
            return db.execute(sql, parameters).lastrowid or 0

    def insert(self, table: str, row: Row, verb: str = "INSERT") -> int:
        return self.execute(f"{verb} INTO {table} ({', '.join(row)}) VALUES (:{', :'.join(row)})", row)

    @contextmanager
    def write(self) -> Iterator[sqlite_utils.Database]:
        """One transaction. It may be nested, and must not span an await."""
        outermost = not self.db.conn.in_transaction
        try:
            with _explained(self.path), self._begin("IMMEDIATE") if outermost else self.db.atomic():
                yield self.db
                if outermost:
                    self.before_commit()
        except StoreError as error:
            self.problem = str(error)
            raise
        self.problem = ""

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Reads within it see one moment, and hold up no writer."""
        with _explained(self.path), self._begin("DEFERRED"):
            yield

    def outside_writes(self) -> int:
        """A number that changes when another process, such as `sidecar import`, commits."""
        return int(self.value("PRAGMA data_version"))

    @contextmanager
    def _begin(self, mode: str) -> Iterator[None]:
        # Writes ask for the lock at once. One that read first would fail beside another writer, and not wait.
        with self.db.conn:
            self.db.conn.execute(f"BEGIN {mode}")
            yield

    def _prepare(self, steps: Migrations) -> None:
        self.db.execute(f"PRAGMA busy_timeout = {BUSY_MILLISECONDS}")
        applied, known = _vet(self.db, self.path, steps)
        upgrading = bool(applied and known - applied)
        try:
            with _explained(self.path):
                if upgrading:
                    copy_database(self.path, Path(f"{self.path}.format-{len(applied)}.bak"))
                self.db.enable_wal()
                steps.apply(self.db)
        except StoreError as error:
            if not upgrading:
                raise
            # For the backup, for the log of the tables that are rewritten, and for those tables beside the old ones.
            room = f"{3 * megabytes(self.path)} MB"
            raise StoreError(f"{error} The whole upgrade needs up to {room} free. No data was lost.") from error
        self.db.execute("PRAGMA foreign_keys = ON")


class Queries:
    """The base of each class that reads and writes one part of the database."""

    def __init__(self, database: Database) -> None:
        self._database = database
