"""The database's format, and export and import."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner
from sqlite_utils import Migrations

from sidecar.cli import main
from sidecar.model import FileKey, SegmentType
from sidecar.store.database import DATABASE_NAME, Database, StoreError
from sidecar.store.schema import first_schema, result_for_each_type
from sidecar.store.store import Store
from sidecar.store.transfer import BadImport, export_markers, import_markers
from tests.standin import Dialect

# What each released format looks like with something in every table. These files never change.
FORMATS = Path(__file__).parents[1] / "formats"
AN_EDIT = {"action": "edit", "spans": [{"start": 10, "end": 40}]}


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


@pytest.mark.parametrize("dump", sorted(FORMATS.glob("database-*.sql")), ids=lambda path: path.stem)
def test_a_released_database_opens_whole_with_the_schema_of_a_new_one(dump, tmp_path):
    with closing(Store(restore(dump, tmp_path / "old"))) as store:
        assert json.loads(export_markers(store)) == json.loads((FORMATS / "export-1.json").read_text())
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


async def test_an_export_gives_another_server_its_markers_without_a_scan(rigged, videos):
    source, target = await rigged().start(), await rigged(Dialect.EMBY_4_9).start()
    film, copy = source.library.add_film("Tide", videos[0].path), target.library.add_film("Renamed", videos[0].path)
    await source.watch(film)
    await source.work()
    await source.editor.edit(*await source.admin.find("den", film.id), SegmentType.INTRO, [(1, 9)])
    exported = export_markers(source.store)

    source.admin.scan_now(*await source.admin.find("den", film.id))
    await source.tick("reconcile", after=1000)
    assert (await source.work(), export_markers(source.store)) == (1, exported)

    import_markers(target.store, exported.encode())
    assert export_markers(target.store) == exported
    await target.watch(copy)
    await target.work()
    assert [marker[:2] for marker in target.markers(copy)] == [marker[:2] for marker in source.markers(film)]
    assert ([row["method"] for row in target.rows("scans")], copy.reads.bytes < 200_000) == (["recognised"], True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_released_export_imports_however_it_was_saved(tmp_path, encoding):
    text = (FORMATS / "export-1.json").read_text()
    (tmp_path / "in.json").write_text(text, encoding, newline="\r\n")
    runner = CliRunner(env={"SIDECAR_DATA_DIR": str(tmp_path / "data")})
    assert runner.invoke(main, ["import", str(tmp_path / "in.json")]).exit_code == 0
    assert runner.invoke(main, ["export", str(tmp_path / "out.json")]).exit_code == 0
    assert json.loads((tmp_path / "out.json").read_text()) == json.loads(text)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (
            lambda doc: doc["files"][-1]["detected"]["segments"][0].update(end=0),
            r"Entry 2 \('.*end must be after start",
        ),
        (lambda doc: doc["files"][-1]["detected"]["segments"][0].update(start=float("nan")), "Entry 2.*start"),
        (lambda doc: doc["files"][-1]["detected"]["segments"][-1].update(end=99999), "Entry 2.*ends after the file"),
        (lambda doc: doc["files"][-1].pop("content_hash"), "Entry 2.*content_hash"),
        (lambda doc: doc["files"].append(doc["files"][0] | {"detected": None}), "Entry 3.*contradicts"),
        (lambda doc: doc["files"].append(7), "Entry 3"),
        (lambda doc: doc["files"][-1].update(title="\ud83d"), "Entry 2.*title"),
        (lambda doc: doc["files"][-1]["detected"]["segments"][0].update(evidence="\ud83d"), "Entry 2.*evidence"),
        (lambda doc: doc["files"][-1].update(edits={"intro": AN_EDIT, "credits": AN_EDIT}), "Entry 2.*overlap"),
        (lambda doc: doc.update(version=2), "format version 2"),
        (lambda doc: doc.clear(), "not one that `sidecar export` wrote"),
    ],
)
def test_a_bad_entry_is_named_and_nothing_is_imported(tmp_path, spoil, message):
    document = json.loads((FORMATS / "export-1.json").read_text())
    spoil(document)
    with closing(Store(tmp_path)) as store:
        with pytest.raises(BadImport, match=message):
            import_markers(store, json.dumps(document).encode())
        assert json.loads(export_markers(store))["files"] == []
