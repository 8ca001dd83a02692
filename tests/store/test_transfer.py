"""Export, import and backup."""

import json
import sqlite3
import threading
from contextlib import closing
from dataclasses import replace

import pytest
from click.testing import CliRunner

from sidecar.cli import main
from sidecar.model import SegmentType, Status
from sidecar.store import importing
from sidecar.store.decisions import Actor, Choice, decision
from sidecar.store.importing import BadImport
from sidecar.store.store import Store
from tests.rig import credits, intro, result_with
from tests.standin import Dialect
from tests.store.transfers import FORMATS, as_format_1, command, exported, import_text, in_todays_format

AN_EDIT = {"action": "edit", "spans": [{"start": 10, "end": 40}]}


async def test_an_export_gives_another_server_its_markers_without_a_scan(rigged, videos):
    source, target = await rigged().start(), await rigged(Dialect.EMBY_4_9).start()
    film, copy = source.library.add_film("Tide", videos[0].path), target.library.add_film("Renamed", videos[0].path)
    await source.watch(film)
    await source.work()
    await source.editor.edit(*await source.admin.find("den", film.id), SegmentType.INTRO, [(1, 9)])
    text = exported(source.store)

    source.admin.scan_now(*await source.admin.find("den", film.id))
    await source.tick("reconcile", after=1000)
    assert (await source.work(), exported(source.store)) == (1, text)

    import_text(target.store, text)
    assert exported(target.store) == text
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
    assert as_format_1((tmp_path / "out.json").read_text()) == in_todays_format(text)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (
            lambda doc: doc["files"][-1]["detected"]["segments"][0].update(end=0),
            r"Entry 2 \('.*end must be after start",
        ),
        (lambda doc: doc["files"][-1]["detected"]["segments"][0].update(start=float("nan")), "not valid JSON.*line 1"),
        (lambda doc: doc["files"][-1]["detected"]["segments"][-1].update(end=99999), "Entry 2.*ends after the file"),
        (lambda doc: doc["files"][-1].pop("content_hash"), "Entry 2.*content_hash"),
        (lambda doc: doc["files"].append(doc["files"][0] | {"detected": None}), "Entry 3.*contradicts"),
        (lambda doc: doc["files"].append(7), "Entry 3"),
        (lambda doc: doc["files"][-1].update(title="\udc3d"), "not valid JSON.*decode"),
        (lambda doc: doc["files"][-1].update(edits={"intro": AN_EDIT, "credits": AN_EDIT}), "Entry 2.*overlap"),
        (lambda doc: doc.update(version=5), "format version 5"),
        (lambda doc: doc.clear(), "not one that `sidecar export` wrote"),
    ],
)
def test_a_bad_entry_is_named_and_nothing_is_imported(tmp_path, spoil, message):
    document = json.loads((FORMATS / "export-1.json").read_text())
    spoil(document)
    with closing(Store(tmp_path)) as store:
        with pytest.raises(BadImport, match=message):
            import_text(store, json.dumps(document))
        assert json.loads(exported(store))["files"] == []


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:-20], "not valid JSON.*line"),
        (lambda text: text + text, "trailing garbage"),
        (lambda text: text.replace('"Tide"', "Tide"), "invalid char in json text at line 70"),
        (lambda text: "", "ends too soon"),
        (lambda text: "[]", "not one that"),
        (lambda text: '{"files": [' + "[" * 100_000, "nested too deeply"),
        (lambda text: text.replace("Tide", "e" * 2_100_000), "over 2,000,000 characters long at line 70"),
    ],
)
def test_broken_json_is_refused_with_its_line(tmp_path, spoil, message):
    with closing(Store(tmp_path)) as store:
        with pytest.raises(BadImport, match=message):
            import_text(store, spoil((FORMATS / "export-1.json").read_text()))
        assert (json.loads(exported(store))["files"], list(tmp_path.glob("import-*"))) == ([], [])


def test_a_long_file_is_read_in_pieces_and_a_fault_at_its_end_still_stops_all_of_it(tmp_path):
    files = [{"content_hash": f"{n:064x}", "edits": {"intro": AN_EDIT}} for n in range(2 * importing.BATCH + 1)]
    document = {"format": "sidecar-markers", "version": 2, "files": files}
    with closing(Store(tmp_path)) as store:
        with pytest.raises(BadImport, match="Entry 202"):
            import_text(store, json.dumps(document | {"files": [*files, {}]}))
        assert json.loads(exported(store))["files"] == []
        assert import_text(store, json.dumps(document, indent=3)).edits == len(files)


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(importing.LARGEST_IMPORT + 1)
    result = CliRunner(env={"SIDECAR_DATA_DIR": str(tmp_path)}).invoke(main, ["import", file.name])
    assert (result.exit_code, "over 256 MB" in result.output) == (1, True)


def test_a_write_that_reads_first_waits_for_another_writer(tmp_path):
    edit = decision(SegmentType.INTRO, Choice.EDIT, ((1, 9),))
    with closing(Store(tmp_path)) as store:
        with closing(sqlite3.connect(store.database.path, check_same_thread=False)) as other:
            other.execute("INSERT INTO state_inputs VALUES ('other')")
            (commit := threading.Timer(0.05, other.commit)).start()
            store.decisions.add(("a" * 64, 1, "Tide"), [edit], Actor.ADMIN, 0)
            commit.join()
        assert store.decisions.of("a" * 64).edits[edit.type].spans == edit.spans


async def test_an_export_carries_statuses_new_types_and_the_admins_choices(rigged):
    source, target = await rigged().start(), await rigged(Dialect.EMBY_4_9).start()
    (episode,), (same_series,) = source.add_series(1), target.add_series(1, name="HARBOUR")
    source.library.add_version(episode, runtime=2000)
    item, file = await source.admin.find("den", episode.id)
    recap = replace(intro(0, 30), type=SegmentType.RECAP)
    result = result_with(
        recap, content_hash="a" * 64, duration=1796, status=Status.UNSURE, note="Hm.", wants_theme=True, theme_near=7.0
    )
    source.store_result(item, file, result := replace(result, first_timestamp=4.0))
    await source.editor.publish_anyway(item, file, on=True)
    source.store.types_off.set(item, SegmentType.PREVIEW, off=True)

    import_text(target.store, text := exported(source.store))
    arrived = target.store.imported.of(result.content_hash).result
    assert (set(arrived.types), arrived.first_timestamp, exported(target.store)) == (set(result.types), 4, text)
    assert target.store.decisions.of(result.content_hash).anyway
    listed, _ = await target.admin.find("den", same_series.id)
    assert target.store.types_off.of(target.store.series.id_of(listed), listed) == {SegmentType.PREVIEW}
    target.store.types_off.set(listed, SegmentType.PREVIEW, off=False)
    assert not target.store.types_off.of(target.store.series.id_of(listed), listed)


async def test_an_import_names_each_edit_that_it_overwrites_or_keeps(rigged, tmp_path):
    rig = await rigged().start()
    (episode,) = rig.add_series(1)
    await rig.found(episode, credits(1700, 1800))
    version = await rig.admin.find("den", episode.id)
    await rig.editor.edit(*version, SegmentType.INTRO, [(1, 9)])
    await command(rig, "export", tmp_path / "old.json")
    await rig.editor.edit(*version, SegmentType.INTRO, [(2, 19)])

    for flags, said, marked in (
        (["--keep-edits"], "kept the edit 2-19 s in place of the edit 1-9 s", (2, 19)),
        ([], "replaced the edit 2-19 s with the edit 1-9 s", (1, 9)),
    ):
        result = await command(rig, "import", *flags, tmp_path / "old.json")
        await rig.tick("reconcile")
        assert f"'Harbour S01E01 - Episode 1', intro: {said}." in result.output
        assert rig.markers(episode)[0][1:] == marked
    await rig.editor.undo(*version, SegmentType.INTRO)
    assert rig.markers(episode)[0][1:] == (2, 19)

    await rig.editor.revert(*version, SegmentType.INTRO)
    result = await command(rig, "import", "--keep-edits", tmp_path / "old.json")
    assert ("kept a return to the detected times" in result.output, rig.state(episode).facts.edits) == (True, {})


@pytest.mark.parametrize(
    ("name", "file", "message"),
    [
        ("backup", "sidecar.db", "own files"),
        ("backup", "missing/backup.db", "Cannot write the backup"),
        ("backup", "-", "standard output"),
        ("export", "sidecar.db", "own files"),
        ("import", "sidecar.db", "a backup, not an export"),
    ],
)
def test_the_wrong_file_is_refused_with_the_reason(tmp_path, monkeypatch, name, file, message):
    monkeypatch.chdir(tmp_path)
    Store(tmp_path).close()
    result = CliRunner(env={"SIDECAR_DATA_DIR": str(tmp_path)}).invoke(main, [name, file])
    assert (result.exit_code, message in result.output) == (1, True)


async def test_whatever_is_exported_can_be_imported(rigged, tmp_path):
    rig = await rigged().start(publish={"end_advance_seconds": 5})
    pinned, late, crashed = rig.add_series(3)
    await rig.found(pinned, intro(60, 100))
    version = await rig.admin.find("den", pinned.id)
    await rig.editor.pin(*version, SegmentType.INTRO)
    await rig.editor.edit(*version, SegmentType.RECAP, [(96, 130)])
    recording = replace(result_with(content_hash="a" * 64, duration=1800), first_timestamp=1.7e9)
    rig.store_result(*await rig.admin.find("den", late.id), recording)
    await rig.found(crashed, credits(1700, 1800))
    failure = replace(result_with(status=Status.UNSURE), unreadable="The decoder crashed.")
    crashed_hash = rig.store_result(*await rig.admin.find("den", crashed.id), failure).result.content_hash

    with closing(Store(tmp_path)) as store:
        assert import_text(store, exported(rig.store)).files == 3
        assert store.imported.of(crashed_hash).result.segments == (credits(1700, 1800),)


async def test_a_local_result_that_awaits_another_search_still_wins_over_an_import(rigged):
    rig = await rigged().start()
    (episode,) = rig.add_series(1)
    await rig.found(episode, intro(10, 200))
    import_text(rig.store, exported(rig.store))
    await rig.found(episode, intro(60, 90))
    record = rig.store.files.get(rig.key(episode))
    scan = record.scan
    waiting = tuple(replace(part, status=Status.OUT_OF_BYTES) for part in scan.result.types)
    rig.store_result(record.item, record.file, replace(scan.result, types=waiting))
    await rig.tick("reconcile")
    assert rig.markers(episode) == [("intro", 60, 90)]


async def test_a_type_that_an_import_turned_off_needs_no_attention(rigged):
    rig = await rigged().start()
    await rig.found(*rig.add_series(1), intro(10, 60))
    counts = [rig.daemon.catalog.browse.count("attention")]
    series = [{"name": "HARBOUR", "types_off": ["credits"]}]
    import_text(rig.store, json.dumps({"format": "sidecar-markers", "version": 2, "files": [], "series": series}))
    assert [*counts, rig.daemon.catalog.browse.count("attention")] == [1, 0]
