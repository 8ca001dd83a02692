"""The daily backup, `sidecar restore`, and the backup that an upgrade takes."""

import resource
import shutil
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from sidecar.cli import main
from sidecar.health.daemon import lack_of_room
from sidecar.model import SegmentType
from sidecar.runtime.clock import DAY, HOUR
from sidecar.store.backups import DAILY_KEPT, back_up, back_up_daily
from sidecar.store.database import DATABASE_NAME, StoreError, sole_daemon
from sidecar.store.decisions import Actor, Choice, decision
from sidecar.store.store import Store
from tests.store.transfers import FORMATS

CONTENT = "a" * 64


def edit(store, end):
    store.decisions.add((CONTENT, 1, "Tide"), [decision(SegmentType.INTRO, Choice.EDIT, ((1, end),))], Actor.ADMIN, 0)


def edited_end(data_dir):
    with closing(Store(data_dir)) as store:
        return store.decisions.of(CONTENT).edits[SegmentType.INTRO].spans[0][1]


def restore(data_dir, file):
    return CliRunner(env={"SIDECAR_DATA_DIR": str(data_dir)}).invoke(main, ["restore", str(file)])


def released(number, path):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript((FORMATS / f"database-{number}.sql").read_text())
    return path


@pytest.fixture
def data_dir(tmp_path):
    """Its edit ends at 20 s, and did at 10 s in old.db. The later one is only in the log, as after a crash."""
    with closing(Store(tmp_path / "running")) as store:
        edit(store, 10)
        back_up(tmp_path / "running", tmp_path / "old.db")
        edit(store, 20)
        return shutil.copytree(tmp_path / "running", tmp_path / "data")


async def test_one_backup_is_made_a_day_and_the_last_few_are_kept(data_dir):
    made = [(await back_up_daily(data_dir, hours * HOUR))["backed_up"] for hours in range(0, 10 * 24, 12)]
    kept = sorted((data_dir / "backups").iterdir())
    assert (made, len(kept), kept[-1].name) == ([1, 0] * 10, DAILY_KEPT, "sidecar-1970-01-10.db")
    assert (restore(data_dir, kept[-1]).exit_code, edited_end(data_dir)) == (0, 20)


@pytest.fixture
def disk(data_dir, monkeypatch):
    """A disk of `disk.megabytes` that holds only the data folder, with a database of about 10 MB."""
    run_sql(data_dir / DATABASE_NAME, "CREATE TABLE ballast AS SELECT zeroblob(9500000)")
    disk = SimpleNamespace(megabytes=1000, days=lambda: sorted(path.stem[-2:] for path in data_dir.glob("*/*.db")))

    def usage(folder):
        return SimpleNamespace(
            free=int(disk.megabytes * 1e6) - sum(path.stat().st_size for path in data_dir.rglob("*"))
        )

    monkeypatch.setattr(shutil, "disk_usage", usage)
    return disk


@pytest.mark.parametrize(("megabytes", "kept"), [(95, ["04"]), (130, ["04"]), (185, ["03", "04"])])
async def test_on_a_small_disk_backups_rotate_and_leave_the_database_its_room(data_dir, disk, megabytes, kept):
    disk.megabytes = megabytes
    for day in range(4):
        assert (await back_up_daily(data_dir, day * DAY), lack_of_room(data_dir)) == ({"backed_up": 1}, "")
    assert disk.days() == kept


async def test_backups_give_way_as_the_disk_fills_and_the_newest_goes_last(data_dir, disk):
    for day in range(3):
        await back_up_daily(data_dir, day * DAY)
    (mine := data_dir / "backups/mine").touch()
    disk.megabytes = 85
    await back_up_daily(data_dir, 2 * DAY + HOUR)
    assert disk.days() == ["03"]
    for megabytes, kept in ((85, ["03"]), (65, [])):
        disk.megabytes = megabytes
        with pytest.raises(StoreError, match="room that the database needs"):
            await back_up_daily(data_dir, 3 * DAY)
        assert (disk.days(), lack_of_room(data_dir), mine.exists()) == (kept, "", True)


async def test_a_backup_that_fails_is_a_problem_until_one_succeeds(rigged):
    rig = await rigged().start()
    (obstacle := rig.settings.data_dir / "backups").touch()
    for listed in (True, False):
        await rig.daemon.backup.tick(rig.clock.now())
        assert any(problem.kind == "backup_fails" for problem in rig.daemon.health.problems()) is listed
        if listed:
            obstacle.unlink()
    assert len(list(obstacle.iterdir())) == 1


async def test_a_damaged_database_pushes_out_no_good_backup(data_dir):
    for day in range(DAILY_KEPT):
        await back_up_daily(data_dir, day * DAY)
    before = set((data_dir / "backups").iterdir())
    (data_dir / f"{DATABASE_NAME}-wal").unlink()
    (data_dir / DATABASE_NAME).write_bytes(b"damaged" * 1000)
    with pytest.raises(StoreError, match="damaged"):
        await back_up_daily(data_dir, 100 * DAY)
    assert set((data_dir / "backups").iterdir()) == before
    assert (restore(data_dir, max(before)).exit_code, edited_end(data_dir)) == (0, 20)


def test_a_restore_keeps_what_it_replaces_and_can_be_taken_back(data_dir):
    said = restore(data_dir, data_dir.parent / "old.db").output
    (kept,) = (data_dir / "backups").glob("replaced-*.db")
    assert (edited_end(data_dir), str(kept) in said) == (10, True)
    assert (restore(data_dir, kept).exit_code, edited_end(data_dir)) == (0, 20)


@pytest.mark.parametrize("number", [1, 2, 3])
def test_a_releases_backup_restores_into_a_new_folder(tmp_path, number):
    assert restore(tmp_path / "new", released(number, tmp_path / "old.db")).exit_code == 0
    with closing(Store(tmp_path / "new")) as store:
        assert store.database.rows("SELECT * FROM scans")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:20_000]), "damaged"),
        (lambda path: path.write_bytes(b""), "not a backup"),
        (lambda path: shutil.copy(FORMATS / "export-2.json", path), "sidecar import"),
        (lambda path: run_sql(path, "DROP TABLE _sqlite_migrations"), "not a sidecar's database"),
        (lambda path: run_sql(path, "UPDATE _sqlite_migrations SET name = name || ' later'"), "newer sidecar"),
    ],
)
def test_a_file_that_is_no_good_backup_changes_nothing(data_dir, spoil, message):
    spoil(data_dir.parent / "old.db")
    result = restore(data_dir, data_dir.parent / "old.db")
    assert (result.exit_code, message in result.output, edited_end(data_dir)) == (1, True, 20)


def run_sql(path, sql):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(sql)


def test_a_restore_is_refused_while_the_daemon_runs(data_dir):
    with sole_daemon(data_dir):
        result = restore(data_dir, data_dir.parent / "old.db")
    assert (result.exit_code, "Stop it" in result.output, edited_end(data_dir)) == (1, True, 20)


def test_an_upgrade_on_a_full_disk_leaves_no_partial_backup_and_says_what_it_needs(tmp_path):
    before = released(1, tmp_path / DATABASE_NAME).read_bytes()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) // 2, limits[1]))
    try:
        with pytest.raises(StoreError, match="upgrade needs up to 3 MB free"):
            Store(tmp_path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {DATABASE_NAME: before}
    Store(tmp_path).close()
