BEGIN TRANSACTION;
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
INSERT INTO "_sqlite_migrations" VALUES(1,'sidecar','0001_first_schema','2026-12-26 11:52:29.976462+00:00');
INSERT INTO "_sqlite_migrations" VALUES(2,'sidecar','0002_result_for_each_type','2026-12-26 11:52:29.999765+00:00');
CREATE TABLE audit (
            id INTEGER PRIMARY KEY,
            at REAL NOT NULL,
            actor TEXT NOT NULL,
            action TEXT NOT NULL,
            server TEXT NOT NULL,
            source_id TEXT NOT NULL,
            title TEXT NOT NULL
        );
INSERT INTO "audit" VALUES(1,1790000000.0,'admin','publish anyway','den','11e41203a1c0778b36292d672f11e36f','Harbour S01E01 - Episode 1');
INSERT INTO "audit" VALUES(2,1790000000.0,'admin','pin credits','den','11e41203a1c0778b36292d672f11e36f','Harbour S01E01 - Episode 1');
INSERT INTO "audit" VALUES(3,1790000000.0,'admin','replace intro','den','a918923c53b92c3e8f55385a96839c7c','Harbour S01E02 - Episode 2');
INSERT INTO "audit" VALUES(4,1790000000.0,'admin','edit intro','den','a1cb11c4ee9d9dca3cd53b24f336c188','Harbour S01E03 - Episode 3');
INSERT INTO "audit" VALUES(5,1790000000.0,'admin','delete intro','den','a1cb11c4ee9d9dca3cd53b24f336c188','Harbour S01E03 - Episode 3');
INSERT INTO "audit" VALUES(6,1790000000.0,'admin','edit credits','den','a1cb11c4ee9d9dca3cd53b24f336c188','Harbour S01E03 - Episode 3');
INSERT INTO "audit" VALUES(7,1790000000.0,'admin','revert intro','den','a1cb11c4ee9d9dca3cd53b24f336c188','Harbour S01E03 - Episode 3');
CREATE TABLE backfill (
            server TEXT PRIMARY KEY,
            mode TEXT NOT NULL,
            videos_passed INTEGER NOT NULL,
            series_passed INTEGER NOT NULL,
            videos INTEGER NOT NULL,
            series INTEGER NOT NULL,
            finished_at REAL
        );
INSERT INTO "backfill" VALUES('den','all',3,1,4,1,NULL);
CREATE TABLE earlier_edits (
            content_hash TEXT NOT NULL,
            type TEXT NOT NULL,
            action TEXT NOT NULL,
            spans TEXT NOT NULL,
            PRIMARY KEY (content_hash, type)
        );
INSERT INTO "earlier_edits" VALUES('aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa','credits','','[]');
INSERT INTO "earlier_edits" VALUES('0c70da0985c074fda975bcc21ac71d206f43e3c97f9ec50c44c44a6c17480063','intro','edit','[[5.0,25.0]]');
INSERT INTO "earlier_edits" VALUES('0c70da0985c074fda975bcc21ac71d206f43e3c97f9ec50c44c44a6c17480063','credits','','[]');
CREATE TABLE edits (
            content_hash TEXT NOT NULL,
            type TEXT NOT NULL,
            action TEXT NOT NULL,
            spans TEXT NOT NULL,
            PRIMARY KEY (content_hash, type)
        );
INSERT INTO "edits" VALUES('aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa','credits','pin','[[1700.0,1796.0]]');
INSERT INTO "edits" VALUES('0c70da0985c074fda975bcc21ac71d206f43e3c97f9ec50c44c44a6c17480063','intro','delete','[]');
INSERT INTO "edits" VALUES('0c70da0985c074fda975bcc21ac71d206f43e3c97f9ec50c44c44a6c17480063','credits','edit','[[1750.0,1800.0]]');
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
            retired INTEGER NOT NULL DEFAULT 0, link_path TEXT NOT NULL DEFAULT '', change_tag TEXT NOT NULL DEFAULT '', versions TEXT NOT NULL DEFAULT '[]',
            PRIMARY KEY (server, source_id)
        );
INSERT INTO "files" VALUES('den','11e41203a1c0778b36292d672f11e36f','11e41203a1c0778b36292d672f11e36f','11e41203a1c0778b36292d672f11e36f','episode','Episode 1','894a456d0a91fdb03e49786defd96bb0','Harbour',1,1,NULL,'/media/Shows/Harbour/Season 1/S01E01.mkv',1000000000,1800.0,'27d47fa8cda544459acf2e7d005f50c1',1,'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa','',NULL,0,'','','[{"key":["den","11e41203a1c0778b36292d672f11e36f"],"version_id":"11e41203a1c0778b36292d672f11e36f","path":"/media/Shows/Harbour/Season 1/S01E01.mkv","signature":{"size":1000000000,"runtime":1800.0,"tag":"27d47fa8cda544459acf2e7d005f50c1"},"obstacle":"","link_path":""},{"key":["den","62b2f55616d8d07d7ca6d9a30b5be2a1"],"version_id":"62b2f55616d8d07d7ca6d9a30b5be2a1","path":"/media/Shows/Harbour/Season 1/S01E01 - Version 2.mkv","signature":{"size":777,"runtime":2000.0,"tag":"54debb2449684896b1e34891bdf1345d"},"obstacle":"","link_path":""}]');
INSERT INTO "files" VALUES('den','a918923c53b92c3e8f55385a96839c7c','a918923c53b92c3e8f55385a96839c7c','a918923c53b92c3e8f55385a96839c7c','episode','Episode 2','894a456d0a91fdb03e49786defd96bb0','Harbour',1,2,NULL,'/media/Shows/Harbour/Season 1/S01E02.mkv',1000000001,1800.0,'4bb86783b3d24956b40dbc7c5ef86904',2,'75daa64c71727a9bb645e35efc5d04b1ddfe8a861ac5d82b409378c175f2e034','',NULL,0,'','8ed54ed7694062c5','[]');
INSERT INTO "files" VALUES('den','a1cb11c4ee9d9dca3cd53b24f336c188','a1cb11c4ee9d9dca3cd53b24f336c188','a1cb11c4ee9d9dca3cd53b24f336c188','episode','Episode 3','894a456d0a91fdb03e49786defd96bb0','Harbour',1,3,NULL,'/media/Shows/Harbour/Season 1/S01E03.mkv',5,1800.0,'6f916380959844b3a6096b1e73608f77',NULL,'','0c70da0985c074fda975bcc21ac71d206f43e3c97f9ec50c44c44a6c17480063',NULL,0,'','c733518b1e7c96b6','[]');
INSERT INTO "files" VALUES('den','f574b10d4aedeb3f360f078716074133','f574b10d4aedeb3f360f078716074133','f574b10d4aedeb3f360f078716074133','movie','Copy','','',NULL,NULL,NULL,'/media/Films/Copy.mkv',1000000000,1500.0,'67788c3847ec4e279d287d96727a6d77',NULL,'0c70da0985c074fda975bcc21ac71d206f43e3c97f9ec50c44c44a6c17480063','',NULL,0,'','e88d3b3eba244ba4','[]');
CREATE TABLE "imported" (
            content_hash TEXT PRIMARY KEY,
            size INTEGER NOT NULL,
            title TEXT NOT NULL,
            outcome TEXT NOT NULL,
            duration REAL NOT NULL,
            first_timestamp REAL NOT NULL,
            unreadable TEXT NOT NULL,
            types TEXT NOT NULL
        , edits TEXT NOT NULL DEFAULT '[]');
INSERT INTO "imported" VALUES('36150ffd508bd76e724cb68f2bc684ea6d28b0f0b48eb7f0e17528d28e045152',1000000000,'Harbour S01E01 - Episode 1','found',1800.0,0.0,'','[{"type":"intro","status":"found","segments":[{"type":"intro","start":12.0,"end":54.5,"source":"theme","confidence":0.9,"evidence":"The theme plays here."}],"note":"","learn_at":null,"detector_version":1,"newest_theme":0,"theme":""},{"type":"credits","status":"found","segments":[{"type":"credits","start":1700.0,"end":1800.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","learn_at":null,"detector_version":1,"newest_theme":0,"theme":""}]','[{"content_hash":"36150ffd508bd76e724cb68f2bc684ea6d28b0f0b48eb7f0e17528d28e045152","type":"intro","action":"edit","spans":[[10.0,55.0]]}]');
INSERT INTO "imported" VALUES('ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff',2000000000,'Tide','found',5400.0,0.0,'','[{"type":"intro","status":"absent","segments":[],"note":"Films are not searched for intros.","learn_at":null,"detector_version":1,"newest_theme":0,"theme":""},{"type":"credits","status":"found","segments":[{"type":"credits","start":5000.0,"end":5400.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","learn_at":null,"detector_version":1,"newest_theme":0,"theme":""}]','[{"content_hash":"ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff","type":"intro","action":"delete","spans":[]}]');
CREATE TABLE publications (
            server TEXT NOT NULL,
            source_id TEXT NOT NULL,
            route TEXT NOT NULL,
            markers TEXT NOT NULL,
            unconfirmed TEXT NOT NULL,
            edl_path TEXT NOT NULL,
            edl_text TEXT NOT NULL,
            owed INTEGER NOT NULL,
            note TEXT NOT NULL, left_to_others TEXT NOT NULL DEFAULT '[]', not_carried TEXT NOT NULL DEFAULT '[]', edl_unconfirmed INTEGER NOT NULL DEFAULT 0,
            PRIMARY KEY (server, source_id),
            FOREIGN KEY (server, source_id) REFERENCES files (server, source_id) ON DELETE CASCADE
        );
INSERT INTO "publications" VALUES('den','11e41203a1c0778b36292d672f11e36f','Intro Skipper','[{"type":"recap","start":4.0,"end":30.0,"id":"4aa8c852fb114bd1ba7d0aacfb53bf1f"},{"type":"intro","start":44.0,"end":90.0,"id":"03e588c58a1a45648d08c25a37c68130"},{"type":"credits","start":1704.0,"end":1800.0,"id":"0a09c94c8f44498f87cef0cde008ba10"}]','[]','','',0,'','[]','[]',0);
INSERT INTO "publications" VALUES('den','a918923c53b92c3e8f55385a96839c7c','Intro Skipper','[{"type":"intro","start":60.0,"end":90.0,"id":"1163131404a3483e88ffb69125549240"}]','[]','','',0,'','["credits"]','[]',0);
INSERT INTO "publications" VALUES('den','a1cb11c4ee9d9dca3cd53b24f336c188','Intro Skipper','[]','[]','','',0,'','[]','[]',0);
CREATE TABLE published_anyway (content_hash TEXT PRIMARY KEY);
INSERT INTO "published_anyway" VALUES('aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa');
CREATE TABLE replaced (
            server TEXT NOT NULL,
            source_id TEXT NOT NULL,
            content_hash TEXT NOT NULL,
            type TEXT NOT NULL,
            markers TEXT NOT NULL,
            PRIMARY KEY (server, source_id, content_hash, type)
        );
INSERT INTO "replaced" VALUES('den','a918923c53b92c3e8f55385a96839c7c','75daa64c71727a9bb645e35efc5d04b1ddfe8a861ac5d82b409378c175f2e034','intro','[{"type":"intro","start":10.0,"end":200.0,"id":""}]');
CREATE TABLE reviewed (
            server TEXT NOT NULL,
            source_id TEXT NOT NULL,
            content_hash TEXT NOT NULL,
            type TEXT NOT NULL,
            PRIMARY KEY (server, source_id, content_hash, type)
        );
INSERT INTO "reviewed" VALUES('den','a1cb11c4ee9d9dca3cd53b24f336c188','0c70da0985c074fda975bcc21ac71d206f43e3c97f9ec50c44c44a6c17480063','intro');
CREATE TABLE "scans" (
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
INSERT INTO "scans" VALUES(1,'den','11e41203a1c0778b36292d672f11e36f',1000000000,1800.0,'27d47fa8cda544459acf2e7d005f50c1','aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa','found',1796.0,4.0,'','[{"type":"intro","status":"found","segments":[{"type":"intro","start":40.0,"end":90.0,"source":"theme","confidence":0.9,"evidence":"The theme plays here."}],"note":"","learn_at":null,"detector_version":2,"newest_theme":0,"theme":"9f64a747"},{"type":"credits","status":"found","segments":[{"type":"credits","start":1700.0,"end":1796.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","learn_at":null,"detector_version":2,"newest_theme":0,"theme":""},{"type":"recap","status":"found","segments":[{"type":"recap","start":0.0,"end":30.0,"source":"chapter","confidence":0.8,"evidence":"A chapter says so."}],"note":"","learn_at":null,"detector_version":2,"newest_theme":0,"theme":""},{"type":"preview","status":"unsure","segments":[],"note":"The chapter was not believed.","learn_at":0.0,"detector_version":2,"newest_theme":0,"theme":""}]','full','next_up',1790000000.0,1.0,2000000,20,'');
INSERT INTO "scans" VALUES(2,'den','a918923c53b92c3e8f55385a96839c7c',1000000001,1800.0,'4bb86783b3d24956b40dbc7c5ef86904','75daa64c71727a9bb645e35efc5d04b1ddfe8a861ac5d82b409378c175f2e034','found',1800.0,0.0,'','[{"type":"intro","status":"found","segments":[{"type":"intro","start":60.0,"end":90.0,"source":"theme","confidence":0.9,"evidence":"The theme plays here."}],"note":"","learn_at":null,"detector_version":2,"newest_theme":0,"theme":""},{"type":"credits","status":"found","segments":[{"type":"credits","start":1700.0,"end":1800.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","learn_at":null,"detector_version":2,"newest_theme":0,"theme":""},{"type":"recap","status":"absent","segments":[],"note":"","learn_at":null,"detector_version":2,"newest_theme":0,"theme":""},{"type":"preview","status":"absent","segments":[],"note":"","learn_at":null,"detector_version":2,"newest_theme":0,"theme":""}]','full','next_up',1790000000.0,1.0,2000000,20,'');
INSERT INTO "scans" VALUES(3,'den','a1cb11c4ee9d9dca3cd53b24f336c188',1000000002,1800.0,'aeab2e73b9ff4f248461902689026bf9','0c70da0985c074fda975bcc21ac71d206f43e3c97f9ec50c44c44a6c17480063','nothing_found',1800.0,0.0,'','[{"type":"intro","status":"absent","segments":[],"note":"","learn_at":null,"detector_version":2,"newest_theme":0,"theme":""},{"type":"credits","status":"absent","segments":[],"note":"","learn_at":null,"detector_version":2,"newest_theme":0,"theme":""},{"type":"recap","status":"absent","segments":[],"note":"","learn_at":null,"detector_version":2,"newest_theme":0,"theme":""},{"type":"preview","status":"absent","segments":[],"note":"","learn_at":null,"detector_version":2,"newest_theme":0,"theme":""}]','full','next_up',1790000000.0,1.0,2000000,20,'');
CREATE TABLE servers (name TEXT PRIMARY KEY, id TEXT NOT NULL);
INSERT INTO "servers" VALUES('den','089e0cbf6a3948b1b2896dcffbe3765f');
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
INSERT INTO "theme_searches" VALUES(1,'den','11e41203a1c0778b36292d672f11e36f','aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa','intro','found','',1790000000.0,9000000);
CREATE TABLE themes (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            server TEXT NOT NULL,
            series_id TEXT NOT NULL,
            type TEXT NOT NULL,
            fingerprint BLOB NOT NULL
        , series_name TEXT NOT NULL DEFAULT '' COLLATE NOCASE);
INSERT INTO "themes" VALUES(1,'den','894a456d0a91fdb03e49786defd96bb0','intro',X'01020304','Harbour');
CREATE TABLE types_off (
            server TEXT NOT NULL,
            series_id TEXT NOT NULL,
            type TEXT NOT NULL,
            series_name TEXT NOT NULL,
            PRIMARY KEY (server, series_id, type)
        );
INSERT INTO "types_off" VALUES('den','894a456d0a91fdb03e49786defd96bb0','preview','Harbour');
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
INSERT INTO "unfinished_searches" VALUES('den','894a456d0a91fdb03e49786defd96bb0','credits','11e41203a1c0778b36292d672f11e36f',2000000,X'0506');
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
CREATE INDEX themes_by_series ON themes (server, series_id);
CREATE INDEX publications_owed ON publications (server, source_id) WHERE owed;
CREATE INDEX publications_unpublished ON publications (server, source_id) WHERE owed OR note != '';
CREATE INDEX audit_by_file ON audit (server, source_id);
CREATE INDEX scans_by_file ON scans (server, source_id);
CREATE INDEX scans_by_size ON scans (size);
CREATE INDEX scans_by_outcome ON scans (outcome);
CREATE INDEX scans_by_time ON scans (finished_at);
CREATE INDEX scans_in_doubt ON scans (id, outcome, doubts) WHERE outcome = 'unreadable' OR doubts != '';
CREATE INDEX imported_by_size ON imported (size);
CREATE INDEX themes_by_series_name ON themes (series_name);
CREATE INDEX theme_searches_by_file ON theme_searches (server, source_id);
CREATE INDEX publications_by_edl ON publications (edl_path) WHERE edl_path != ''
        ;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('scans',3);
INSERT INTO "sqlite_sequence" VALUES('themes',1);
COMMIT;
