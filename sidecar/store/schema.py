"""The numbered migrations. A released one never changes: add another."""

from sqlite_utils import Database, Migrations

migrations = Migrations("sidecar")

# The admin's tables. Nothing but an admin's own action may write to them.
ADMIN_TABLES = ("edits", "imported")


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
