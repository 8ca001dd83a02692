BEGIN TRANSACTION;
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
INSERT INTO "_sqlite_migrations" VALUES(1,'sidecar','0001_first_schema','2026-12-25 18:43:26.210790+00:00');
CREATE TABLE audit (
            id INTEGER PRIMARY KEY,
            at REAL NOT NULL,
            actor TEXT NOT NULL,
            action TEXT NOT NULL,
            server TEXT NOT NULL,
            source_id TEXT NOT NULL,
            title TEXT NOT NULL
        );
INSERT INTO "audit" VALUES(1,1790000000.0,'admin','edit intro','den','0ee922e8a379338ea97a26de8779e06e','Harbour S01E01 - Episode 1');
CREATE TABLE edits (
            content_hash TEXT NOT NULL,
            type TEXT NOT NULL,
            action TEXT NOT NULL,
            spans TEXT NOT NULL,
            PRIMARY KEY (content_hash, type)
        );
INSERT INTO "edits" VALUES('36150ffd508bd76e724cb68f2bc684ea6d28b0f0b48eb7f0e17528d28e045152','intro','edit','[[10.0,55.0]]');
INSERT INTO "edits" VALUES('ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff','intro','delete','[]');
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
INSERT INTO "files" VALUES('den','0ee922e8a379338ea97a26de8779e06e','0ee922e8a379338ea97a26de8779e06e','0ee922e8a379338ea97a26de8779e06e','episode','Episode 1','ed4db895443dd7a1dd56867928ec934e','Harbour',1,1,NULL,'/media/Shows/Harbour/Season 1/S01E01.mkv',1000000000,1800.0,'cae12b3a77514fb4b1fe4b7df463b378',1,'36150ffd508bd76e724cb68f2bc684ea6d28b0f0b48eb7f0e17528d28e045152','',NULL,0);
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
INSERT INTO "imported" VALUES('ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff',2000000000,'Tide','found',5400.0,'[{"type":"credits","start":5000.0,"end":5400.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}]','[["intro","Films are not searched for intros."]]',1);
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
INSERT INTO "publications" VALUES('den','0ee922e8a379338ea97a26de8779e06e','Media Preview Bridge','[{"type":"credits","start":1700.0,"end":1800.0,"id":"36839ef700bd46af853ff5a747022fbc"},{"type":"intro","start":10.0,"end":55.0,"id":"bbcd1ce17ee54dc59c0f826b57925881"}]','[]','','',0,'');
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
INSERT INTO "scans" VALUES(1,'den','0ee922e8a379338ea97a26de8779e06e',1000000000,1800.0,'cae12b3a77514fb4b1fe4b7df463b378','36150ffd508bd76e724cb68f2bc684ea6d28b0f0b48eb7f0e17528d28e045152','found',1800.0,'[{"type":"intro","start":12.0,"end":54.5,"source":"theme","confidence":0.9,"evidence":"The theme plays here."},{"type":"credits","start":1700.0,"end":1800.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}]','[]',1,0,'full','next_up',1790000000.0,1.0,2000000,20);
CREATE TABLE themes (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            server TEXT NOT NULL,
            series_id TEXT NOT NULL,
            type TEXT NOT NULL,
            fingerprint BLOB NOT NULL
        );
INSERT INTO "themes" VALUES(1,'den','ed4db895443dd7a1dd56867928ec934e','intro',X'01020304');
CREATE UNIQUE INDEX "idx__sqlite_migrations_migration_set_name"
    ON "_sqlite_migrations" ("migration_set", "name");
CREATE INDEX files_by_item ON files (server, item_id);
CREATE INDEX files_by_series ON files (server, series_id);
CREATE INDEX files_by_series_name ON files (server, series_name, series_id);
CREATE INDEX films_by_name ON files (server, name) WHERE kind = 'movie';
CREATE INDEX files_by_scan ON files (scan_id);
CREATE INDEX files_by_content ON files (content_hash);
CREATE INDEX files_gone ON files (server, gone_at) WHERE gone_at IS NOT NULL;
CREATE INDEX files_held ON files (server, source_id) WHERE held_hash != '';
CREATE INDEX scans_by_file ON scans (server, source_id);
CREATE INDEX scans_by_size ON scans (size);
CREATE INDEX scans_by_outcome ON scans (outcome);
CREATE INDEX scans_by_time ON scans (finished_at);
CREATE INDEX themes_by_series ON themes (server, series_id);
CREATE INDEX publications_owed ON publications (server, source_id) WHERE owed;
CREATE INDEX publications_unpublished ON publications (server, source_id) WHERE owed OR note != '';
CREATE INDEX audit_by_file ON audit (server, source_id);
CREATE INDEX imported_by_size ON imported (size)
        ;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('scans',1);
INSERT INTO "sqlite_sequence" VALUES('themes',1);
COMMIT;
