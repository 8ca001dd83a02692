"""What each release stored means the same today."""

import json
import sqlite3
from contextlib import closing

import pytest

from sidecar.catalog.catalog import Catalog
from sidecar.config.rules import Rules
from sidecar.config.settings import Settings
from sidecar.model import FileKey, Marker, SegmentType
from sidecar.store.adoptions import AdoptionProgress
from sidecar.store.browse import Browse
from sidecar.store.database import DATABASE_NAME, Database
from sidecar.store.decisions import Choice
from sidecar.store.store import Store
from tests.rig import FakeClock
from tests.store.test_store import all_rows, restore, schema
from tests.store.transfers import FORMATS, as_format_1, exported, import_text, in_todays_format

DUMPS = sorted(FORMATS.glob("database-*.sql"))
EVERY_DUMP = pytest.mark.parametrize("dump", DUMPS, ids=lambda path: path.stem)
BEFORE_DECISIONS = pytest.mark.parametrize("dump", [f"database-{name}.sql" for name in (1, "1-watched", 2, 3)])
INTRO, CREDITS = SegmentType.INTRO, SegmentType.CREDITS
# In databases 2 and 3: an episode whose file was replaced, and the edited content that it had.
UPGRADED = FileKey("den", "a1cb11c4ee9d9dca3cd53b24f336c188")
ITS_OLD_CONTENT = "0c70da0985c074fda975bcc21ac71d206f43e3c97f9ec50c44c44a6c17480063"
# Each of these is compared by its meaning, in a test of its own.
RESHAPED = {"edits", "earlier_edits", "reviewed", "replaced", "published_anyway", "adopted", "adoptions", "lineage"}
RESHAPED |= {"publications"}
RESHAPED |= {"backfill"}  # only a place in a listing, which is now worked out from the scans


@pytest.fixture
def opened(tmp_path):
    """Gives a dump's rows before the migration and the store after it. `sql` first adds what the dump lacks."""
    stores = []

    def open_dump(dump, sql=""):
        restore(FORMATS / dump, tmp_path / "old")
        with closing(sqlite3.connect(tmp_path / "old" / DATABASE_NAME)) as connection:
            connection.executescript(sql)
        before = all_rows(tmp_path / "old")
        stores.append(Store(tmp_path / "old"))
        return before, stores[-1]

    yield open_dump
    for store in stores:
        store.close()


def state_of(store, key):
    settings = Settings.model_validate({"servers": [{"name": "den", "url": "http://127.0.0.1:1", "api_key": "key"}]})
    return Catalog(store, settings, Rules(settings), FakeClock()).states.of_record(store.files.get(key))


def to_review(store, key=UPGRADED):
    return {kind: edit.spans for kind, edit in state_of(store, key).facts.to_review.items()}


def spans(text):
    return tuple(map(tuple, json.loads(text)))


def frozen_export(dump):
    return dump.with_name(dump.stem.replace("database", "export") + ".json").read_text()


def in_format_of(frozen, text):
    """Without what that format could not say."""
    version, document = json.loads(frozen)["version"], json.loads(text)
    if version < 4:
        for series in document["series"]:
            del series["episodes"]
        sized = {entry["content_hash"] for entry in json.loads(frozen)["files"] if "size" in entry}
        for entry in document["files"]:
            if entry["content_hash"] not in sized:  # that of content which had left was not exported
                entry.pop("size", None)
            if kept := {kind: one for kind, one in entry.pop("owners", {}).items() if one["choice"] == "theirs"}:
                entry["owners"] = kept
    return as_format_1(json.dumps(document)) if version == 1 else document | {"version": version}


@EVERY_DUMP
def test_a_released_database_opens_whole_with_the_schema_of_a_new_one(opened, dump, tmp_path):
    before, store = opened(dump)
    assert in_format_of(frozen := frozen_export(dump), exported(store)) == in_todays_format(frozen)
    after = all_rows(tmp_path / "old")
    for table in before.keys() - (set() if "decisions" in before else RESHAPED):
        for old, new in zip(before[table], after[table], strict=True):
            old.pop("types", None)  # its fields are renamed, and the export has shown its values
            old.pop("stale", None)  # every state is worked out again
            if old.get("method") == "intro_only":
                old["method"] = "partial"
            assert old | new == new | old, table  # each column that both have is equal
    assert store.database.rows("PRAGMA foreign_key_check") == []
    assert all(state_of(store, FileKey(row["server"], row["source_id"])).word() for row in before["files"])
    assert schema(Database(tmp_path / "old")) == schema(Database(tmp_path / "new"))


@EVERY_DUMP
def test_a_released_export_imports_whole(dump, tmp_path):
    with closing(Store(tmp_path)) as store:
        import_text(store, frozen := frozen_export(dump))
        assert in_format_of(frozen, exported(store)) == in_todays_format(frozen)


@BEFORE_DECISIONS
def test_each_edit_stands_and_undo_gives_what_it_gave(opened, dump):
    before, store = opened(dump)
    earlier = {(row["content_hash"], row["type"]): row for row in before.get("earlier_edits", ())}
    for row in before["edits"]:
        decided, kind = store.decisions.of(row["content_hash"]), SegmentType(row["type"])
        assert (decided.edits[kind].choice, decided.edits[kind].spans) == (row["action"], spans(row["spans"]))
        assert store.decisions.any_of_size(decided.edits[kind].size)
        old = earlier.pop((row["content_hash"], row["type"]), None)
        undone = [(one.choice or "", one.spans) for one in decided.undoing(kind)]
        assert undone == ([(old["action"], spans(old["spans"]))] if old else [])
    assert (bool(before["edits"]), earlier) == (True, {})


def test_an_edit_that_was_removed_can_still_be_brought_back(opened):
    _, store = opened("database-3.sql", f"DELETE FROM edits WHERE content_hash = '{ITS_OLD_CONTENT}'")
    decided = store.decisions.of(ITS_OLD_CONTENT)
    assert (decided.edits, [one.spans for one in decided.undoing(INTRO)]) == ({}, [((5, 25),)])


@pytest.mark.parametrize("dump", ["database-2.sql", "database-3.sql"])
@pytest.mark.parametrize("content_hash", ["", "b" * 64])
def test_one_edit_still_awaits_review_and_the_dismissed_one_does_not(opened, dump, content_hash):
    sql = f"UPDATE files SET content_hash = '{content_hash}' WHERE source_id = '{UPGRADED.source_id}'"
    _, store = opened(dump, sql)
    assert (to_review(store), state_of(store, UPGRADED).word()) == ({CREDITS: ((1750, 1800),)}, "held")
    others = [FileKey("den", row["source_id"]) for row in store.database.rows("SELECT source_id FROM files")]
    assert [key for key in others if to_review(store, key)] == [UPGRADED]


def test_after_two_upgrades_the_later_edits_await_review(opened):
    """The dismissal was of the first content's intro, and says nothing about the second's."""
    sql = f"""
        INSERT INTO lineage VALUES (NULL, 'den', '{UPGRADED.source_id}', '{UPGRADED.source_id}', 'second00');
        INSERT INTO edits VALUES ('second00', 'intro', 'edit', '[[7,27]]'), ('second00', 'credits', 'delete', '[]');
        INSERT INTO earlier_edits VALUES ('second00', 'credits', '', '[]');
        DELETE FROM earlier_edits WHERE content_hash = '{ITS_OLD_CONTENT}'
    """
    assert to_review(opened("database-3.sql", sql)[1]) == {INTRO: ((7, 27),), CREDITS: ()}


@pytest.mark.parametrize("dump", ["database-2.sql", "database-3.sql"])
def test_a_replacement_keeps_its_old_times_and_other_choices_stand(opened, dump):
    before, store = opened(dump)
    (row,) = before["replaced"]
    facts = state_of(store, FileKey("den", row["source_id"])).facts
    assert (facts.replaced, list(facts.off)) == ({INTRO: ((10, 200),)}, [SegmentType.PREVIEW])
    anyway = [row["content_hash"] for row in before["files"] if store.decisions.of(row["content_hash"]).anyway]
    assert anyway == ["a" * 64]


def test_replaced_markers_without_an_end_or_a_length_still_export_and_import(opened, tmp_path):
    sql = """
        INSERT INTO replaced SELECT server, source_id, content_hash, 'credits',
            '[{"type":"credits","start":1700,"end":null},{"type":"credits","start":90,"end":90}]' FROM replaced
    """
    before, store = opened("database-3.sql", sql)
    with closing(Store(tmp_path)) as other:
        import_text(other, exported(store))
        assert other.decisions.of(before["replaced"][0]["content_hash"]).replaced[CREDITS] == ((1700, 1800),)


def test_copies_and_keep_theirs_stand(opened):
    before, store = opened("database-3.sql", "INSERT INTO adoptions VALUES ('attic', 4, 9, 1, 2, 'No access.', 0)")
    kept, copied = (store.decisions.of(row["content_hash"]) for row in before["adopted"])
    assert (kept.copies, kept.owners[INTRO].choice) == ({INTRO: ((400, 460),)}, Choice.THEIRS)
    assert (copied.copies, copied.owners) == ({CREDITS: ((1650, 1800),)}, {})
    assert all(store.decisions.any_of_size(row["size"]) for row in before["adopted"])
    assert store.adoptions.get("den") == AdoptionProgress(5, 5, 2, {}, True)
    assert store.adoptions.get("attic") == AdoptionProgress(4, 9, 1, {"No access.": 2}, False)


@BEFORE_DECISIONS
def test_each_marker_and_edl_file_keeps_its_owner(opened, dump):
    sql = "UPDATE publications SET edl_path = '/media/' || source_id || '.edl', edl_text = '1.000 9.000 3'"
    before, store = opened(dump, sql)
    for row in before["publications"]:
        seen = store.seen.get(FileKey(row["server"], row["source_id"]))
        ours = [
            Marker(**one | {"stamped": True, "holder": row["route"], "needs_stamp": not one.get("stamped")})
            for one in json.loads(row["markers"])
        ]
        theirs = [Marker(**one) for one in json.loads(row.get("theirs", "null")) or ()]
        assert (list(seen.markers), seen.changed_at) == (ours + theirs, row.get("changed_at", 0))
        assert (seen.edl_path, seen.edl_text, seen.recheck) == (row["edl_path"], row["edl_text"], True)
    assert store.seen.servers_with_markers() == ["den"]


def test_a_segment_that_waited_for_a_theme_still_does(opened):
    chapter = {"type": "intro", "start": 5, "end": 40, "source": "chapter", "confidence": 0.8, "evidence": "A chapter."}
    sql = f"""UPDATE scans SET types = replace(types, '"held":[]', '"held":[{json.dumps(chapter)}]')"""
    _, store = opened("database-3.sql", sql)
    parts = [part for scan in Browse(store.database).recent_scans(100) for part in scan.result.types]
    assert {(one.start, one.end) for part in parts for one in part.provisional} == {(5, 40)}


def test_database_4_has_a_row_in_every_table_and_each_kind_of_decision(opened):
    before, _ = opened("database-4.sql")
    assert [table for table, rows in before.items() if not rows] == []
    assert {row["choice"] for row in before["decisions"]} == {None, *Choice}


def test_the_decisions_and_markers_of_database_4_keep_their_meaning(opened):
    before, store = opened("database-4.sql")
    keys = {
        row["episode"]: FileKey("den", row["source_id"]) for row in before["files"] if row["series_name"] == "Harbour"
    }
    facts = {number: state_of(store, key).facts for number, key in keys.items()}
    assert (facts[1].replaced, facts[2].decided.owners[INTRO].choice) == ({INTRO: ((10, 70),)}, Choice.THEIRS)
    assert (facts[2].copies[INTRO], list(facts[2].off)) == (((11, 71),), [SegmentType.PREVIEW])
    assert {kind: edit.choice for kind, edit in facts[3].edits.items()} == {INTRO: Choice.DELETE, CREDITS: Choice.PIN}
    assert [one.spans for one in facts[3].decided.undoing(INTRO)] == [((5, 25),)]
    assert (to_review(store, keys[4]), facts[5].decided.anyway) == ({CREDITS: ((1750, 1800),)}, True)
    served = [(one.type, one.start, one.stamped) for one in state_of(store, keys[1]).served]
    assert served == [(INTRO, 300, True), (CREDITS, 1700, False)]
    assert facts[1].seen.edl_text.startswith("300.000")
    assert store.adoptions.get("den").finished
