"""The database's formats, and its migrations."""

import json
import sqlite3
from contextlib import closing

import pytest
from sqlite_utils import Migrations

from sidecar.model import FileKey
from sidecar.store.database import DATABASE_NAME, Database, StoreError
from sidecar.store.schema import first_schema, result_for_each_type
from sidecar.store.store import Store
from tests.store.transfers import FORMATS, as_format_1, exported


def restore(dump, folder):
    folder.mkdir(exist_ok=True)
    with closing(sqlite3.connect(folder / DATABASE_NAME)) as connection:
        connection.executescript(dump.read_text())
    return folder


def schema(database):
    with closing(database):
        return sorted(
            " ".join(row["sql"].split()) for row in database.rows("SELECT sql FROM sqlite_master") if row["sql"]
        )


def with_another_step(step):
    steps = Migrations("sidecar")
    steps(name="0001_first_schema")(first_schema)
    steps(name="0002_result_for_each_type")(result_for_each_type)
    steps(name="9999_later")(step)
    return steps


def add_column(db):
    db.execute("ALTER TABLE files ADD COLUMN later TEXT")


def test_a_released_database_opens_whole_with_the_schema_of_a_new_one(tmp_path):
    with closing(Store(restore(FORMATS / "database-1.sql", tmp_path / "old"))) as store:
        assert as_format_1(exported(store)) == json.loads((FORMATS / "export-1.json").read_text())
        (source_id,) = {row["source_id"] for row in store.database.rows("SELECT source_id FROM publications")}
        assert len(store.publications.get(FileKey("den", source_id)).markers) == 2
    assert schema(Database(tmp_path / "old")) == schema(Database(tmp_path / "new"))


def test_a_migration_takes_a_backup_and_ends_at_the_schema_of_a_new_database(tmp_path):
    old = restore(FORMATS / "database-1.sql", tmp_path / "old")
    steps = with_another_step(add_column)
    assert schema(Database(old, steps)) == schema(Database(tmp_path / "new", steps))
    (old / f"{DATABASE_NAME}.format-1.bak").replace(old / DATABASE_NAME)
    with closing(Store(old)) as store:
        assert store.scans.recent(5)


def test_a_migration_that_fails_changes_nothing(tmp_path):
    def fail_half_way(db):
        add_column(db)
        raise RuntimeError

    before = schema(Database(restore(FORMATS / "database-1.sql", tmp_path)))
    with pytest.raises(RuntimeError):
        Database(tmp_path, with_another_step(fail_half_way))
    assert schema(Database(tmp_path)) == before


def test_a_newer_database_is_refused_untouched(tmp_path):
    Database(tmp_path, with_another_step(add_column)).close()
    before = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(StoreError, match="newer sidecar"):
        Database(tmp_path)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == before
