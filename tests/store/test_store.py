"""The database's formats, and its migrations."""

import json
import sqlite3
from contextlib import closing

import pytest
import sqlite_utils
from click.testing import CliRunner
from sqlite_utils import Migrations

from sidecar.cli import main
from sidecar.demo.standin.library import SEGMENT_TYPES
from sidecar.demo.standin.records import Segment, ticks
from sidecar.store.database import DATABASE_NAME, Database, StoreError, sole_daemon
from sidecar.store.schema import migrations
from sidecar.store.store import Store
from tests.standin import PluginKind
from tests.store.transfers import FORMATS, command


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
    for released in migrations.pending(sqlite_utils.Database(memory=True)):
        steps(name=released.name)(released.fn)
    steps(name="9999_later")(step)
    return steps


def add_column(db):
    db.execute("ALTER TABLE files ADD COLUMN later TEXT")


def all_rows(folder):
    with closing(sqlite3.connect(folder / DATABASE_NAME)) as connection:
        connection.row_factory = sqlite3.Row
        tables = [name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {
            table: [dict(row) for row in connection.execute(f"SELECT * FROM {table} ORDER BY rowid")]
            for table in tables
            if "sqlite_" not in table
        }


@pytest.mark.parametrize("name", ["den", "renamed"])
async def test_the_markers_that_a_release_published_are_still_ours(rigged, name):
    """This database is the first release's own work: four episodes watched, and an edit, a pin and a deletion."""
    rig = rigged()
    rig.folder.mkdir()
    stored = all_rows(restore(FORMATS / "database-1-watched.sql", rig.folder / "data"))
    series, episodes = rig.library.add_series("Harbour"), []
    series.id = stored["themes"][0]["series_id"]
    bridge, published = rig.server.plugin(PluginKind.BRIDGE), {row["source_id"]: row for row in stored["publications"]}
    for row in stored["files"]:
        episode = rig.library.add_episode(series, 1, row["episode"], runtime=row["runtime"], size=row["size"])
        del rig.library.items[episode.id]
        episode.id, episode.source_id, episode.file_tag = row["item_id"], row["source_id"], row["tag"]
        rig.library.items[episode.id] = episode
        segments = [
            Segment(SEGMENT_TYPES[marker["type"]], ticks(marker["start"]), ticks(marker["end"]), bridge.name)
            for marker in json.loads(published[episode.id]["markers"])
        ]
        bridge.stored[episode.id] = segments, row["size"]
        bridge.publish(episode)
        episodes.append(episode)
    marked = [rig.markers(episode) for episode in episodes]

    if name == "den":
        await rig.start()
        await rig.tick("reconcile", "changes")
        assert [rig.markers(episode) for episode in episodes] == marked
        served = [marker for episode in episodes for marker in rig.seen(episode).markers]
        assert {(marker.stamped, marker.needs_stamp) for marker in served} == {(True, False)}
        assert len(rig.daemon.catalog.series.themes(rig.store.files.get(rig.key(episodes[0])).item).all) == 1
        await rig.stop()
    result = await command(rig, "unpublish", name=name)
    assert (result.output, any(map(rig.markers, episodes))) == (f"{name}: took our markers off 4 files.\n", False)


def test_a_migration_takes_a_backup_and_ends_at_the_schema_of_a_new_database(tmp_path):
    old = restore(FORMATS / "database-1.sql", tmp_path / "old")
    steps = with_another_step(add_column)
    assert schema(Database(old, steps)) == schema(Database(tmp_path / "new", steps))
    (old / f"{DATABASE_NAME}.format-1.bak").replace(old / DATABASE_NAME)
    with closing(Store(old)) as store:
        assert store.database.rows("SELECT * FROM scans")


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


@pytest.mark.parametrize("arguments", [["export"], ["import", str(FORMATS / "export-1.json")]], ids=lambda one: one[0])
def test_a_command_does_not_migrate_the_database_under_an_older_daemon(tmp_path, arguments):
    before = all_rows(restore(FORMATS / "database-1.sql", tmp_path))
    runner = CliRunner(env={"SIDECAR_DATA_DIR": str(tmp_path)})
    with sole_daemon(tmp_path):
        assert "older version" in runner.invoke(main, arguments).output
    assert (all_rows(tmp_path), runner.invoke(main, arguments).exit_code) == (before, 0)
