"""The numbered migrations. A released one never changes: add another."""

import json

from sqlite_utils import Database, Migrations

from sidecar.store import format_3, format_4
from sidecar.store.old_formats import type_results

migrations = Migrations("sidecar")


def _run(db: Database, script: str) -> None:
    # executescript would commit, and so break the migration's transaction.
    for statement in script.split(";"):
        db.execute(statement)


@migrations(name="0001_first_schema")
def first_schema(db: Database) -> None:
    _run(
        db,
        """
        CREATE TABLE files (
            server TEXT NOT NULL,
            source_id TEXT NOT NULL,
            item_id TEXT NOT NULL,
            version_id TEXT NOT NULL,
            kind TEXT NOT NULL,
            name TEXT NOT NULL COLLATE NOCASE,
            series_id TEXT NOT NULL,
            series_name TEXT NOT NULL COLLATE NOCASE,
            season INTEGER,
            episode INTEGER,
            last_episode INTEGER,
            path TEXT NOT NULL,
            size INTEGER NOT NULL,
            runtime REAL NOT NULL,
            tag TEXT NOT NULL,
            scan_id INTEGER REFERENCES scans (id) ON DELETE SET NULL,
            content_hash TEXT NOT NULL DEFAULT '',
            held_hash TEXT NOT NULL DEFAULT '',
            gone_at REAL,
            retired INTEGER NOT NULL DEFAULT 0,
            PRIMARY KEY (server, source_id)
        );
        CREATE INDEX files_by_item ON files (server, item_id);
        CREATE INDEX files_by_series ON files (server, series_id);
        CREATE INDEX files_by_series_name ON files (server, series_name, series_id);
        CREATE INDEX films_by_name ON files (server, name) WHERE kind = 'movie';
        CREATE INDEX files_by_scan ON files (scan_id);
        CREATE INDEX files_by_content ON files (content_hash);
        CREATE INDEX files_gone ON files (server, gone_at) WHERE gone_at IS NOT NULL;
        CREATE INDEX files_held ON files (server, source_id) WHERE held_hash != '';

        CREATE TABLE scans (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            server TEXT NOT NULL,
            source_id TEXT NOT NULL,
            size INTEGER NOT NULL,
            runtime REAL NOT NULL,
            tag TEXT NOT NULL,
            content_hash TEXT NOT NULL,
            outcome TEXT NOT NULL,
            duration REAL NOT NULL,
            segments TEXT NOT NULL,
            notes TEXT NOT NULL,
            detector_version INTEGER NOT NULL,
            newest_theme INTEGER NOT NULL,
            method TEXT NOT NULL,
            reason TEXT NOT NULL,
            finished_at REAL NOT NULL,
            seconds REAL NOT NULL,
            bytes_read INTEGER NOT NULL,
            requests INTEGER NOT NULL,
            FOREIGN KEY (server, source_id) REFERENCES files (server, source_id) ON DELETE CASCADE
        );
        CREATE INDEX scans_by_file ON scans (server, source_id);
        CREATE INDEX scans_by_size ON scans (size);
        CREATE INDEX scans_by_outcome ON scans (outcome);
        CREATE INDEX scans_by_time ON scans (finished_at);

        CREATE TABLE themes (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            server TEXT NOT NULL,
            series_id TEXT NOT NULL,
            type TEXT NOT NULL,
            fingerprint BLOB NOT NULL
        );
        CREATE INDEX themes_by_series ON themes (server, series_id);

        CREATE TABLE publications (
            server TEXT NOT NULL,
            source_id TEXT NOT NULL,
            route TEXT NOT NULL,
            markers TEXT NOT NULL,
            unconfirmed TEXT NOT NULL,
            edl_path TEXT NOT NULL,
            edl_text TEXT NOT NULL,
            owed INTEGER NOT NULL,
            note TEXT NOT NULL,
            PRIMARY KEY (server, source_id),
            FOREIGN KEY (server, source_id) REFERENCES files (server, source_id) ON DELETE CASCADE
        );
        CREATE INDEX publications_owed ON publications (server, source_id) WHERE owed;
        CREATE INDEX publications_unpublished ON publications (server, source_id) WHERE owed OR note != '';

        CREATE TABLE audit (
            id INTEGER PRIMARY KEY,
            at REAL NOT NULL,
            actor TEXT NOT NULL,
            action TEXT NOT NULL,
            server TEXT NOT NULL,
            source_id TEXT NOT NULL,
            title TEXT NOT NULL
        );
        CREATE INDEX audit_by_file ON audit (server, source_id);

        CREATE TABLE edits (
            content_hash TEXT NOT NULL,
            type TEXT NOT NULL,
            action TEXT NOT NULL,
            spans TEXT NOT NULL,
            PRIMARY KEY (content_hash, type)
        );

        CREATE TABLE imported (
            content_hash TEXT PRIMARY KEY,
            size INTEGER NOT NULL,
            title TEXT NOT NULL,
            outcome TEXT NOT NULL,
            duration REAL NOT NULL,
            segments TEXT NOT NULL,
            notes TEXT NOT NULL,
            detector_version INTEGER NOT NULL
        );
        CREATE INDEX imported_by_size ON imported (size)
        """,
    )


@migrations(name="0002_result_for_each_type")
def result_for_each_type(db: Database) -> None:
    def types(outcome: str, segments: str, notes: str, detector_version: int, newest_theme: int) -> str:
        results = type_results(outcome, json.loads(segments), dict(json.loads(notes)), detector_version, newest_theme)
        return json.dumps(results, separators=(",", ":"))

    db.conn.create_function("types_of", 5, types)
    _run(
        db,
        """
        ALTER TABLE files ADD COLUMN link_path TEXT NOT NULL DEFAULT '';
        ALTER TABLE files ADD COLUMN change_tag TEXT NOT NULL DEFAULT '';
        ALTER TABLE files ADD COLUMN versions TEXT NOT NULL DEFAULT '[]';

        CREATE TABLE new_scans (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            server TEXT NOT NULL,
            source_id TEXT NOT NULL,
            size INTEGER NOT NULL,
            runtime REAL NOT NULL,
            tag TEXT NOT NULL,
            content_hash TEXT NOT NULL,
            outcome TEXT NOT NULL,
            duration REAL NOT NULL,
            first_timestamp REAL NOT NULL,
            unreadable TEXT NOT NULL,
            types TEXT NOT NULL,
            method TEXT NOT NULL,
            reason TEXT NOT NULL,
            finished_at REAL NOT NULL,
            seconds REAL NOT NULL,
            bytes_read INTEGER NOT NULL,
            requests INTEGER NOT NULL,
            doubts TEXT NOT NULL,
            FOREIGN KEY (server, source_id) REFERENCES files (server, source_id) ON DELETE CASCADE
        );
        INSERT INTO new_scans
            SELECT id, server, source_id, size, runtime, tag, content_hash, outcome, duration, 0,
                iif(outcome = 'unreadable', ifnull(json_extract(notes, '$[0][1]'), 'It is no usable video.'), ''),
                types_of(outcome, segments, notes, detector_version, newest_theme),
                method, reason, finished_at, seconds, bytes_read, requests, ''
            FROM scans;
        UPDATE new_scans SET doubts = 'intro' WHERE types GLOB '*"intro","status":"unsure"*';
        UPDATE new_scans SET doubts = ltrim(doubts || ' credits') WHERE types GLOB '*"credits","status":"unsure"*'
            OR (outcome = 'found' AND types GLOB '*"credits","status":"absent"*');
        DELETE FROM sqlite_sequence WHERE name = 'new_scans';
        UPDATE sqlite_sequence SET name = 'new_scans' WHERE name = 'scans';
        DROP TABLE scans;
        ALTER TABLE new_scans RENAME TO scans;
        CREATE INDEX scans_by_file ON scans (server, source_id);
        CREATE INDEX scans_by_size ON scans (size);
        CREATE INDEX scans_by_outcome ON scans (outcome);
        CREATE INDEX scans_by_time ON scans (finished_at);
        CREATE INDEX scans_in_doubt ON scans (id, outcome, doubts) WHERE outcome = 'unreadable' OR doubts != '';

        CREATE TABLE new_imported (
            content_hash TEXT PRIMARY KEY,
            size INTEGER NOT NULL,
            title TEXT NOT NULL,
            outcome TEXT NOT NULL,
            duration REAL NOT NULL,
            first_timestamp REAL NOT NULL,
            unreadable TEXT NOT NULL,
            types TEXT NOT NULL
        );
        INSERT INTO new_imported
            SELECT content_hash, size, title, outcome, duration, 0,
                iif(outcome = 'unreadable', ifnull(json_extract(notes, '$[0][1]'), 'It is no usable video.'), ''),
                types_of(outcome, segments, notes, detector_version, 0)
            FROM imported;
        DROP TABLE imported;
        ALTER TABLE new_imported RENAME TO imported;
        CREATE INDEX imported_by_size ON imported (size);

        ALTER TABLE themes ADD COLUMN series_name TEXT NOT NULL DEFAULT '' COLLATE NOCASE;
        UPDATE themes SET series_name = ifnull(
            (SELECT series_name FROM files WHERE server = themes.server AND series_id = themes.series_id), ''
        );
        CREATE INDEX themes_by_series_name ON themes (series_name);

        CREATE TABLE theme_searches (
            id INTEGER PRIMARY KEY,
            server TEXT NOT NULL,
            source_id TEXT NOT NULL,
            content_hash TEXT NOT NULL,
            type TEXT NOT NULL,
            status TEXT NOT NULL,
            note TEXT NOT NULL,
            finished_at REAL NOT NULL,
            bytes_read INTEGER NOT NULL,
            FOREIGN KEY (server, source_id) REFERENCES files (server, source_id) ON DELETE CASCADE
        );
        CREATE INDEX theme_searches_by_file ON theme_searches (server, source_id);

        CREATE TABLE unfinished_searches (
            server TEXT NOT NULL,
            series_id TEXT NOT NULL,
            type TEXT NOT NULL,
            source_id TEXT NOT NULL,
            bytes_read INTEGER NOT NULL,
            progress BLOB NOT NULL,
            PRIMARY KEY (server, series_id, type),
            FOREIGN KEY (server, source_id) REFERENCES files (server, source_id) ON DELETE CASCADE
        );

        ALTER TABLE imported ADD COLUMN edits TEXT NOT NULL DEFAULT '[]';

        CREATE TABLE servers (name TEXT PRIMARY KEY, id TEXT NOT NULL);

        CREATE TABLE earlier_edits (
            content_hash TEXT NOT NULL,
            type TEXT NOT NULL,
            action TEXT NOT NULL,
            spans TEXT NOT NULL,
            PRIMARY KEY (content_hash, type)
        );

        CREATE TABLE reviewed (
            server TEXT NOT NULL,
            source_id TEXT NOT NULL,
            content_hash TEXT NOT NULL,
            type TEXT NOT NULL,
            PRIMARY KEY (server, source_id, content_hash, type)
        );

        CREATE TABLE replaced (
            server TEXT NOT NULL,
            source_id TEXT NOT NULL,
            content_hash TEXT NOT NULL,
            type TEXT NOT NULL,
            markers TEXT NOT NULL,
            PRIMARY KEY (server, source_id, content_hash, type)
        );

        CREATE TABLE published_anyway (content_hash TEXT PRIMARY KEY);

        CREATE TABLE backfill (
            server TEXT PRIMARY KEY,
            mode TEXT NOT NULL,
            videos_passed INTEGER NOT NULL,
            series_passed INTEGER NOT NULL,
            videos INTEGER NOT NULL,
            series INTEGER NOT NULL,
            finished_at REAL
        );

        CREATE TABLE types_off (
            server TEXT NOT NULL,
            series_id TEXT NOT NULL,
            type TEXT NOT NULL,
            series_name TEXT NOT NULL,
            PRIMARY KEY (server, series_id, type)
        );

        ALTER TABLE publications ADD COLUMN left_to_others TEXT NOT NULL DEFAULT '[]';
        ALTER TABLE publications ADD COLUMN not_carried TEXT NOT NULL DEFAULT '[]';
        ALTER TABLE publications ADD COLUMN edl_unconfirmed INTEGER NOT NULL DEFAULT 0;
        CREATE INDEX publications_by_edl ON publications (edl_path) WHERE edl_path != ''
        """,
    )


migrations(name="0003_state_of_each_file")(format_3.migrate)
migrations(name="0004_three_records")(format_4.migrate)
