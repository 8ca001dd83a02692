"""A database that cannot be written or trusted, and a clock that jumps."""

import os
import sqlite3
import sys
from contextlib import closing, contextmanager
from types import SimpleNamespace

import pytest

from sidecar.runtime.clock import DAY, HOUR
from sidecar.store.store import Store
from tests.faults.process import Run
from tests.rig import credits

NEVER_REACHED = SimpleNamespace(url="http://127.0.0.1:1", api_key="unused")  # these runs end before they connect
# File modes bind root only once it has given up CAP_DAC_OVERRIDE. For anyone else the call fails, harmlessly.
OBEY_FILE_MODES = "import ctypes; ctypes.CDLL(None).prctl(24, 1, 0, 0, 0)"
NO_ROOM = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))"


def launcher(statements):
    return sys.executable, "-c", f"{statements}; import os, sys; os.execv(sys.argv[1], sys.argv[1:])"


@contextmanager
def full(store):
    """The database may not grow, and ballast stands in for the scan that would next need a new page."""
    db = store.database.db
    db.execute("CREATE TABLE ballast (bytes)")
    db.execute("CREATE TRIGGER grow AFTER INSERT ON scans BEGIN INSERT INTO ballast VALUES (zeroblob(9000)); END")
    db.execute("VACUUM")  # the migrations leave free pages
    db.execute("PRAGMA max_page_count = 1")
    yield "the disk is full"
    db.execute("PRAGMA max_page_count = 1000000")


@contextmanager
def read_only(store):
    store.database.db.execute("PRAGMA query_only = ON")
    try:
        yield "cannot be written"
    finally:
        store.database.db.execute("PRAGMA query_only = OFF")


@contextmanager
def locked(store):
    with closing(sqlite3.connect(store.database.path, isolation_level=None)) as other_program:
        other_program.execute("BEGIN EXCLUSIVE")
        yield "locked by another program"


@pytest.mark.parametrize("trouble", [full, read_only, locked])
async def test_a_scan_that_cannot_be_stored_is_kept_until_it_can(rigged, film, trouble, is_marked, events):
    rig = await rigged().start()
    item = rig.library.add_film("Tide", film.path)
    await rig.watch(item)
    with trouble(rig.store) as message:
        await rig.work()
        assert message in events("scan_interrupted")[0]["cause"] and message in rig.store.database.problem
        assert (rig.rows("scans"), rig.rows("files"), rig.markers(item)) == ([], [], [])
    reads = item.reads.requests

    await rig.tick("poll", after=HOUR)
    await rig.work()

    assert is_marked(rig.server, item)
    assert (len(rig.rows("scans")), item.reads.requests, rig.store.database.problem) == (1, reads, "")


async def test_a_publish_that_the_database_interrupts_is_made_good(rigged, film, is_marked, monkeypatch):
    rig = await rigged().start()
    item = rig.library.add_film("Tide", film.path)
    await rig.watch(item)
    await rig.tick("changes")
    publish = rig.pipeline.publisher.publish

    async def publish_while_read_only(*arguments):
        with read_only(rig.store):
            await publish(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(rig.pipeline.publisher, "publish", publish_while_read_only)
        await rig.work()
    assert (len(rig.rows("scans")), rig.markers(item)) == (1, [])

    await rig.tick("refresh", "poll", "changes", after=rig.settings.demand.refresh_seconds)

    assert is_marked(rig.server, item)


async def test_damage_while_running_is_named_and_withdraws_nothing(rigged, is_marked, events):
    rig = await rigged().start()
    item = rig.library.add_film("Tide", runtime=100)
    await rig.found(item, credits(70, 100))
    database = rig.store.database
    database.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    damage(database.path)
    database.db.execute("PRAGMA shrink_memory")

    await rig.watch(item)
    await rig.tick("refresh", "changes", "reconcile", "hygiene")

    assert events("job_failed") and all("is damaged" in line["cause"] for line in events("job_failed"))
    assert is_marked(rig.server, item)


def damage(path, start=4096):
    with path.open("r+b") as file:
        file.seek(start)
        file.write(b"\xa5" * (path.stat().st_size - start))


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="limits a process in Linux's ways")
@pytest.mark.parametrize(
    ("trouble", "message"),
    [
        ("read-only", "cannot be written"),
        ("full", "not full"),
        ("locked", "locked by another program"),
        ("damaged", "is damaged"),
    ],
)
def test_a_folder_that_cannot_be_used_gives_one_line_and_is_left_alone(tmp_path, trouble, message):
    data = tmp_path / "data"
    Store(data).close()
    path = data / "sidecar.db"
    if trouble == "damaged":
        damage(path)
    before = path.read_bytes()
    if trouble == "read-only":
        path.chmod(0o444)
        data.chmod(0o555)
    with closing(sqlite3.connect(":memory:" if trouble != "locked" else path, isolation_level=None)) as other_program:
        other_program.execute("PRAGMA locking_mode = EXCLUSIVE")
        other_program.execute("BEGIN EXCLUSIVE")
        with Run(data, NEVER_REACHED, launcher=launcher(NO_ROOM if trouble == "full" else OBEY_FILE_MODES)) as run:
            line = run.refusal()
    data.chmod(0o755)
    assert message in line and os.fspath(data) in line
    assert path.read_bytes() == before


@pytest.mark.parametrize("days", [400, -400])
@pytest.mark.parametrize("writable", [True, False], ids=["", "while the database is read-only"])
async def test_a_clock_that_jumps_deletes_nothing_and_stops_nothing(rigged, days, writable, is_marked, events):
    rig = await rigged().start()
    away, kept, new = (rig.library.add_film(name, runtime=100, size=size) for size, name in enumerate("ABC", 1))
    for item in (away, kept):
        await rig.found(item, credits(70, 100))
    rig.library.remove(away)
    await rig.tick("reconcile")

    rig.clock.date += days * DAY
    if not writable:
        with read_only(rig.store):
            await rig.tick("hygiene")
    await rig.tick("hygiene")

    assert [line["seconds"] for line in events("clock_jumped")] == [days * DAY]
    assert "clock jumped" in rig.pipeline.coverage.doubt
    assert [row["retired"] for row in rig.rows("files")] == [0, 0] and is_marked(rig.server, kept)
    await rig.watch(new)
    assert [item_id for item_id, _ in rig.waiting()] == [new.id]
    assert (await rig.tick("hygiene", after=31 * DAY))["retired"] == 1
