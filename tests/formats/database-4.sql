BEGIN TRANSACTION;
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
INSERT INTO "_sqlite_migrations" VALUES(1,'sidecar','0001_first_schema','2027-01-02 18:53:48.639105+00:00');
INSERT INTO "_sqlite_migrations" VALUES(2,'sidecar','0002_result_for_each_type','2027-01-02 18:53:48.648912+00:00');
INSERT INTO "_sqlite_migrations" VALUES(3,'sidecar','0003_state_of_each_file','2027-01-02 18:53:48.681282+00:00');
INSERT INTO "_sqlite_migrations" VALUES(4,'sidecar','0004_three_records','2027-01-02 18:53:48.732002+00:00');
CREATE TABLE adoptions (server TEXT PRIMARY KEY, progress TEXT NOT NULL);
INSERT INTO "adoptions" VALUES('den','{"passed":8,"total":8,"files":2,"would_lose":{},"finished":true}');
CREATE TABLE audit (
            id INTEGER PRIMARY KEY,
            at REAL NOT NULL,
            actor TEXT NOT NULL,
            action TEXT NOT NULL,
            server TEXT NOT NULL,
            source_id TEXT NOT NULL,
            title TEXT NOT NULL
        );
INSERT INTO "audit" VALUES(1,1790000000.0,'admin','turn preview off for the series','den','50a9e11c3a195f44da3485ffba0e455c','Harbour S01E01 - Episode 1');
CREATE TABLE bulk_requests (id INTEGER PRIMARY KEY, server TEXT NOT NULL, item_ids TEXT NOT NULL);
INSERT INTO "bulk_requests" VALUES(1,'den','["4edc418a67b65af66f2bb1be9eaf4e8b", "50a9e11c3a195f44da3485ffba0e455c", "64673d921d0b48c0730243d515bd55eb"]');
CREATE TABLE complaints (
        id INTEGER PRIMARY KEY,
        server TEXT NOT NULL,
        source_id TEXT NOT NULL,
        content_hash TEXT NOT NULL,
        type TEXT NOT NULL,
        start REAL NOT NULL,
        end REAL NOT NULL,
        place REAL NOT NULL,
        at REAL NOT NULL,
        dismissed INTEGER NOT NULL,
        FOREIGN KEY (server, source_id) REFERENCES files (server, source_id) ON DELETE CASCADE
    );
INSERT INTO "complaints" VALUES(1,'den','b6871ed3ccf6c5df43c93481a6c3cdbb','e0d3b72f72183185c11356d4f280ceceb336622fbab3b4f4fbe6af73ca4dbcbc','credits',1700.0,1800.0,1750.0,1790000030.0,0);
CREATE TABLE decisions (
        id INTEGER PRIMARY KEY,
        press INTEGER NOT NULL,
        content_hash TEXT NOT NULL,
        size INTEGER NOT NULL DEFAULT 0,
        title TEXT NOT NULL DEFAULT '',
        type TEXT,
        question TEXT NOT NULL,
        choice TEXT,
        spans TEXT NOT NULL,
        actor TEXT NOT NULL,
        at REAL NOT NULL DEFAULT 0
    );
INSERT INTO "decisions" VALUES(1,1,'d989f350582d7a229b0b23e534a66eaf4c91e418d52b26f237ce6d771a6e2656',300000,'Harbour S01E01 - Episode 1','intro','copy','copy','[[10.0,70.0]]','sidecar',1790000000.0);
INSERT INTO "decisions" VALUES(2,1,'d989f350582d7a229b0b23e534a66eaf4c91e418d52b26f237ce6d771a6e2656',300000,'Harbour S01E01 - Episode 1','credits','copy','copy','[[1700.0,1800.0]]','sidecar',1790000000.0);
INSERT INTO "decisions" VALUES(3,3,'719ce792d261534377bdf26c09fbe210e13ccc5d879fd6b2450b6185bd09e21f',300008,'Harbour S01E02 - Episode 2','intro','copy','copy','[[11.0,71.0]]','sidecar',1790000000.0);
INSERT INTO "decisions" VALUES(4,3,'719ce792d261534377bdf26c09fbe210e13ccc5d879fd6b2450b6185bd09e21f',300008,'Harbour S01E02 - Episode 2','credits','copy','copy','[[1700.0,1800.0]]','sidecar',1790000000.0);
INSERT INTO "decisions" VALUES(5,5,'d989f350582d7a229b0b23e534a66eaf4c91e418d52b26f237ce6d771a6e2656',300000,'Harbour S01E01 - Episode 1','intro','owner','ours','[]','admin',1790000000.0);
INSERT INTO "decisions" VALUES(6,6,'d989f350582d7a229b0b23e534a66eaf4c91e418d52b26f237ce6d771a6e2656',300000,'Harbour S01E01 - Episode 1','intro','owner','ours','[[10.0,70.0]]','sidecar',1790000000.0);
INSERT INTO "decisions" VALUES(7,7,'d989f350582d7a229b0b23e534a66eaf4c91e418d52b26f237ce6d771a6e2656',300000,'Harbour S01E01 - Episode 1','intro','owner','neither','[]','admin',1790000000.0);
INSERT INTO "decisions" VALUES(8,8,'d989f350582d7a229b0b23e534a66eaf4c91e418d52b26f237ce6d771a6e2656',300000,'Harbour S01E01 - Episode 1','intro','owner','ours','[]','admin',1790000000.0);
INSERT INTO "decisions" VALUES(9,9,'d989f350582d7a229b0b23e534a66eaf4c91e418d52b26f237ce6d771a6e2656',300000,'Harbour S01E01 - Episode 1','intro','owner','ours','[[10.0,70.0]]','sidecar',1790000000.0);
INSERT INTO "decisions" VALUES(10,10,'719ce792d261534377bdf26c09fbe210e13ccc5d879fd6b2450b6185bd09e21f',300008,'Harbour S01E02 - Episode 2','intro','owner','theirs','[[11.0,71.0]]','admin',1790000000.0);
INSERT INTO "decisions" VALUES(11,10,'719ce792d261534377bdf26c09fbe210e13ccc5d879fd6b2450b6185bd09e21f',300008,'Harbour S01E02 - Episode 2','intro','copy','copy','[[11.0,71.0]]','admin',1790000000.0);
INSERT INTO "decisions" VALUES(12,12,'719ce792d261534377bdf26c09fbe210e13ccc5d879fd6b2450b6185bd09e21f',300008,'Harbour S01E02 - Episode 2','credits','owner','aside','[[1700.0,1800.0]]','sidecar',1790000000.0);
INSERT INTO "decisions" VALUES(13,13,'03b1124c0d441c58056f79e5128a46a1d9d6ce1180b46bfd1fbb990eb2e8529f',1000000003,'Harbour S01E03 - Episode 3','intro','times','edit','[[5.0,25.0]]','admin',1790000000.0);
INSERT INTO "decisions" VALUES(14,14,'03b1124c0d441c58056f79e5128a46a1d9d6ce1180b46bfd1fbb990eb2e8529f',1000000003,'Harbour S01E03 - Episode 3','intro','times','delete','[]','admin',1790000000.0);
INSERT INTO "decisions" VALUES(15,15,'03b1124c0d441c58056f79e5128a46a1d9d6ce1180b46bfd1fbb990eb2e8529f',1000000003,'Harbour S01E03 - Episode 3','credits','times','pin','[[1700.0,1800.0]]','admin',1790000000.0);
INSERT INTO "decisions" VALUES(16,16,'03b1124c0d441c58056f79e5128a46a1d9d6ce1180b46bfd1fbb990eb2e8529f',1000000003,'Harbour S01E03 - Episode 3','recap','times','edit','[[30.0,50.0]]','admin',1790000000.0);
INSERT INTO "decisions" VALUES(17,17,'03b1124c0d441c58056f79e5128a46a1d9d6ce1180b46bfd1fbb990eb2e8529f',1000000003,'Harbour S01E03 - Episode 3','recap','times',NULL,'[]','undo',1790000000.0);
INSERT INTO "decisions" VALUES(18,18,'151ebe07294677986d71716f52bcb577d5e66d067f25ef3771316e64e2cb2847',1000000004,'Harbour S01E04 - Episode 4','intro','times','edit','[[20.0,55.0]]','admin',1790000000.0);
INSERT INTO "decisions" VALUES(19,19,'151ebe07294677986d71716f52bcb577d5e66d067f25ef3771316e64e2cb2847',1000000004,'Harbour S01E04 - Episode 4','credits','times','edit','[[1750.0,1800.0]]','admin',1790000000.0);
INSERT INTO "decisions" VALUES(20,20,'0f97196e8182539473c4f0f82c4a86e49e7816dc758eaade6dc222449144b79b',2000000000,'Harbour S01E04 - Episode 4','intro','times','found','[]','admin',1790000000.0);
INSERT INTO "decisions" VALUES(21,21,'77fcc6d6cd34dd931ea1ee671558b6a0dfb54209c8253ebaf73fef941c58c009',1000000005,'Harbour S01E05 - Episode 5',NULL,'versions','anyway','[]','admin',1790000000.0);
INSERT INTO "decisions" VALUES(22,22,'36150ffd508bd76e724cb68f2bc684ea6d28b0f0b48eb7f0e17528d28e045152',1000000000,'Harbour S01E01 - Episode 1','intro','times','edit','[[10.0,55.0]]','sidecar',1.79891603104083967201e+09);
INSERT INTO "decisions" VALUES(23,23,'ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff',2000000000,'Tide','intro','times','delete','[]','sidecar',1.79891603104095268244e+09);
CREATE TABLE departures (
        server TEXT NOT NULL,
        source_id TEXT NOT NULL,
        content_hash TEXT NOT NULL,
        series INTEGER NOT NULL,
        name TEXT NOT NULL COLLATE NOCASE,
        runtime REAL NOT NULL,
        PRIMARY KEY (server, source_id, content_hash)
    );
INSERT INTO "departures" VALUES('den','e443a39830463548884e63fd9a69f205','151ebe07294677986d71716f52bcb577d5e66d067f25ef3771316e64e2cb2847',1,'1x4',1800.0);
CREATE TABLE "files" (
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
            gone_at REAL,
            retired INTEGER NOT NULL DEFAULT 0, link_path TEXT NOT NULL DEFAULT '', change_tag TEXT NOT NULL DEFAULT '', versions TEXT NOT NULL DEFAULT '[]', series INTEGER NOT NULL DEFAULT 0, state TEXT NOT NULL DEFAULT '', stale INTEGER NOT NULL DEFAULT 1, file_name TEXT COLLATE NOCASE
        AS (substr(path, length(rtrim(path, replace(replace(path, '/', ''), char(92), ''))) + 1)), replaced INTEGER NOT NULL DEFAULT 0, obstacle TEXT NOT NULL DEFAULT '', cause TEXT NOT NULL DEFAULT '', sample TEXT NOT NULL DEFAULT '',
            PRIMARY KEY (server, source_id)
        );
INSERT INTO "files" VALUES('den','50a9e11c3a195f44da3485ffba0e455c','50a9e11c3a195f44da3485ffba0e455c','50a9e11c3a195f44da3485ffba0e455c','episode','Episode 1','224c27b0135b14c630a78f330af02800','Harbour',1,1,NULL,'/media/Shows/Harbour/Season 1/S01E01.mkv',300000,1800.0,'e345191c572e472db44eb113ab267517',1,'d989f350582d7a229b0b23e534a66eaf4c91e418d52b26f237ce6d771a6e2656',NULL,0,'','10f4a54682f4f08e','[]',1,'published+disagreements+story+compared+differs+copying+ready+marked+replaced:intro+searched:intro+theirs:credits+searched:recap+searched:preview',0,0,'','','9555d8f2ebabbcf22c051b4877e88a2d/theirs');
INSERT INTO "files" VALUES('den','4edc418a67b65af66f2bb1be9eaf4e8b','4edc418a67b65af66f2bb1be9eaf4e8b','4edc418a67b65af66f2bb1be9eaf4e8b','episode','Episode 2','224c27b0135b14c630a78f330af02800','Harbour',1,2,NULL,'/media/Shows/Harbour/Season 1/S01E02.mkv',300008,1800.0,'4138587316704539882aa9bae3b59c4a',NULL,'719ce792d261534377bdf26c09fbe210e13ccc5d879fd6b2450b6185bd09e21f',NULL,0,'','8ed54ed7694062c5','[]',1,'published+copying+ready+marked+theirs:intro+theirs:credits+searched:preview',0,0,'','','9555d8f2ebabbcf22c051b4877e88a2d/theirs');
INSERT INTO "files" VALUES('den','a9b65bc0b50eb4fb43243eb1f5ed094d','a9b65bc0b50eb4fb43243eb1f5ed094d','a9b65bc0b50eb4fb43243eb1f5ed094d','episode','Episode 3','224c27b0135b14c630a78f330af02800','Harbour',1,3,NULL,'/media/Shows/Harbour/Season 1/S01E03.mkv',1000000003,1800.0,'843b69f772364831850ca3a1ee581949',2,'03b1124c0d441c58056f79e5128a46a1d9d6ce1180b46bfd1fbb990eb2e8529f',NULL,0,'','e6183df6dfc8a660','[]',1,'published+ready+marked+edited:intro+edited:credits+searched:recap+searched:preview',0,0,'','','9555d8f2ebabbcf22c051b4877e88a2d/Media Preview Bridge');
INSERT INTO "files" VALUES('den','e443a39830463548884e63fd9a69f205','e443a39830463548884e63fd9a69f205','e443a39830463548884e63fd9a69f205','episode','Episode 4','224c27b0135b14c630a78f330af02800','Harbour',1,4,NULL,'/media/Shows/Harbour/Season 1/S01E04.mkv',2000000000,1850.0,'3f8464744f90474f927718c148ca24dc',4,'0f97196e8182539473c4f0f82c4a86e49e7816dc758eaade6dc222449144b79b',NULL,0,'','6ebc6d8cd3583f98','[]',1,'held+attention+held+marked+searched:intro+searched:credits+searched:recap+searched:preview',0,1,'','','9555d8f2ebabbcf22c051b4877e88a2d/Media Preview Bridge');
INSERT INTO "files" VALUES('den','64673d921d0b48c0730243d515bd55eb','64673d921d0b48c0730243d515bd55eb','64673d921d0b48c0730243d515bd55eb','episode','Episode 5','224c27b0135b14c630a78f330af02800','Harbour',1,5,NULL,'/media/Shows/Harbour/Season 1/S01E05.mkv',1000000005,1800.0,'3a51e9e6ec6c4356b5035e9a9dcaffc9',5,'77fcc6d6cd34dd931ea1ee671558b6a0dfb54209c8253ebaf73fef941c58c009',NULL,0,'','','[{"key":["den","64673d921d0b48c0730243d515bd55eb"],"version_id":"64673d921d0b48c0730243d515bd55eb","path":"/media/Shows/Harbour/Season 1/S01E05.mkv","signature":{"size":1000000005,"runtime":1800.0,"tag":"3a51e9e6ec6c4356b5035e9a9dcaffc9"},"obstacle":"","link_path":"","is_stream":false,"subtitle_files":[]},{"key":["den","21ffa53f65eef5694f5c6a359f86159f"],"version_id":"21ffa53f65eef5694f5c6a359f86159f","path":"/media/Shows/Harbour/Season 1/S01E05 - Version 2.mkv","signature":{"size":1000000000,"runtime":2000.0,"tag":"ce8f812e593b4cb19a99318c5eca4676"},"obstacle":"","link_path":"","is_stream":false,"subtitle_files":[]}]',1,'published+ready+marked+searched:intro+searched:credits+searched:recap+searched:preview',0,0,'','','9555d8f2ebabbcf22c051b4877e88a2d/Media Preview Bridge');
INSERT INTO "files" VALUES('den','fff46ad3c4702a2147b39bc009af985b','fff46ad3c4702a2147b39bc009af985b','fff46ad3c4702a2147b39bc009af985b','episode','Episode 2','332f7db593767114950f3847f6a81c3f','Lantern',1,2,NULL,'/media/Shows/Lantern/Season 1/S01E02.mkv',100000002,1800.0,'7903e0c8d8654e80b1331c1b2683c0d5',8,'d57f1698cacb4a1e0ffaa237740c02152b28f45001b858d04cf02595f6868abe',NULL,0,'','030a9f6de4733e85','[]',2,'published+ready+marked+searched:credits+searched:recap+searched:preview',0,0,'','','9555d8f2ebabbcf22c051b4877e88a2d/Media Preview Bridge');
INSERT INTO "files" VALUES('den','b6871ed3ccf6c5df43c93481a6c3cdbb','b6871ed3ccf6c5df43c93481a6c3cdbb','b6871ed3ccf6c5df43c93481a6c3cdbb','episode','Episode 1','332f7db593767114950f3847f6a81c3f','Lantern',1,1,NULL,'/media/Shows/Lantern/Season 1/S01E01.mkv',100000001,1800.0,'81844ea41185405ca775a2caafbd786d',9,'e0d3b72f72183185c11356d4f280ceceb336622fbab3b4f4fbe6af73ca4dbcbc',NULL,0,'','faeab05e4540a996','[]',2,'published+attention+ready+marked+searched:credits+searched:recap+searched:preview',0,0,'','','9555d8f2ebabbcf22c051b4877e88a2d/Media Preview Bridge');
INSERT INTO "files" VALUES('den','bb4f81cc0b469064163b96bd80c55ed0','bb4f81cc0b469064163b96bd80c55ed0','bb4f81cc0b469064163b96bd80c55ed0','episode','Episode 3','332f7db593767114950f3847f6a81c3f','Lantern',1,3,NULL,'/media/Shows/Lantern/Season 1/S01E03.mkv',100000003,1800.0,'f05981b0b2ea4847addb3f548faf4cb7',10,'a1fa164df974c184b367b663b7f59a9ee5f34bcb22058a4a33ba205b1df70a69',NULL,0,'','0def5b7e1e8fff36','[]',2,'published+ready+marked+searched:credits+searched:recap+searched:preview',0,0,'','','9555d8f2ebabbcf22c051b4877e88a2d/Media Preview Bridge');
CREATE TABLE "imported" (
   "content_hash" TEXT PRIMARY KEY,
   "size" INTEGER NOT NULL,
   "title" TEXT NOT NULL,
   "outcome" TEXT NOT NULL,
   "duration" REAL NOT NULL,
   "first_timestamp" REAL NOT NULL,
   "unreadable" TEXT NOT NULL,
   "types" TEXT NOT NULL
);
INSERT INTO "imported" VALUES('36150ffd508bd76e724cb68f2bc684ea6d28b0f0b48eb7f0e17528d28e045152',1000000000,'Harbour S01E01 - Episode 1','found',1800.0,0.0,'','[{"type":"intro","status":"found","segments":[{"type":"intro","start":12.0,"end":54.5,"source":"theme","confidence":0.9,"evidence":"The theme plays here."}],"note":"","wants_theme":false,"detector_version":1,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]},{"type":"credits","status":"found","segments":[{"type":"credits","start":1700.0,"end":1800.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":1,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]}]');
INSERT INTO "imported" VALUES('ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff',2000000000,'Tide','found',5400.0,0.0,'','[{"type":"intro","status":"absent","segments":[],"note":"Films are not searched for intros.","wants_theme":false,"detector_version":1,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]},{"type":"credits","status":"found","segments":[{"type":"credits","start":5000.0,"end":5400.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":1,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]}]');
CREATE TABLE playbacks (
        server TEXT NOT NULL,
        session_id TEXT NOT NULL,
        began_at REAL NOT NULL,
        user_id TEXT NOT NULL,
        user TEXT NOT NULL,
        ready INTEGER,
        details TEXT NOT NULL,
        PRIMARY KEY (server, session_id, began_at)
    );
INSERT INTO "playbacks" VALUES('den','d0d24c16ea354e9d93f53ccac6fdfb89',1790000000.0,'b8e11993ce044c0395fd96151cb656b2','ann',0,'{"began_at":1790000000.0,"client":"Web","item_id":"b6871ed3ccf6c5df43c93481a6c3cdbb","source_id":"b6871ed3ccf6c5df43c93481a6c3cdbb","title":"Lantern S01E01 - Episode 1","position":30.0,"runtime":1800.0,"went_back":{},"session_id":"d0d24c16ea354e9d93f53ccac6fdfb89","user_id":"b8e11993ce044c0395fd96151cb656b2","user":"ann","ended":false,"readiness":"not_scanned","ready":false,"ours":[],"theirs":[],"skipped":[],"dry_run":false}');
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
            FOREIGN KEY (server, source_id) REFERENCES files (server, source_id) ON DELETE CASCADE
        );
INSERT INTO "scans" VALUES(1,'den','50a9e11c3a195f44da3485ffba0e455c',300000,1800.0,'e345191c572e472db44eb113ab267517','d989f350582d7a229b0b23e534a66eaf4c91e418d52b26f237ce6d771a6e2656','found',1800.0,0.0,'','[{"type":"intro","status":"found","segments":[{"type":"intro","start":300.0,"end":360.0,"source":"theme","confidence":0.9,"evidence":"The theme plays here."}],"note":"","wants_theme":false,"detector_version":4,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]},{"type":"credits","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":4,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":4,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":4,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]}]','full','next_up',1790000000.0,1.0,2000000,20);
INSERT INTO "scans" VALUES(2,'den','a9b65bc0b50eb4fb43243eb1f5ed094d',1000000003,1800.0,'843b69f772364831850ca3a1ee581949','03b1124c0d441c58056f79e5128a46a1d9d6ce1180b46bfd1fbb990eb2e8529f','found',1800.0,0.0,'','[{"type":"intro","status":"found","segments":[{"type":"intro","start":60.0,"end":100.0,"source":"theme","confidence":0.9,"evidence":"The theme plays here."}],"note":"","wants_theme":false,"detector_version":4,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]},{"type":"credits","status":"found","segments":[{"type":"credits","start":1700.0,"end":1800.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":4,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":4,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":4,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]}]','full','next_up',1790000000.0,1.0,2000000,20);
INSERT INTO "scans" VALUES(3,'den','e443a39830463548884e63fd9a69f205',1000000004,1800.0,'4f0dd49af9e34814aba03bb7afab8cc8','151ebe07294677986d71716f52bcb577d5e66d067f25ef3771316e64e2cb2847','found',1800.0,0.0,'','[{"type":"intro","status":"found","segments":[{"type":"intro","start":60.0,"end":100.0,"source":"theme","confidence":0.9,"evidence":"The theme plays here."}],"note":"","wants_theme":false,"detector_version":4,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]},{"type":"credits","status":"found","segments":[{"type":"credits","start":1700.0,"end":1800.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":4,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":4,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":4,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]}]','full','next_up',1790000000.0,1.0,2000000,20);
INSERT INTO "scans" VALUES(4,'den','e443a39830463548884e63fd9a69f205',2000000000,1850.0,'3f8464744f90474f927718c148ca24dc','0f97196e8182539473c4f0f82c4a86e49e7816dc758eaade6dc222449144b79b','found',1850.0,0.0,'','[{"type":"intro","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":4,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]},{"type":"credits","status":"found","segments":[{"type":"credits","start":1760.0,"end":1850.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":4,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":4,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":4,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]}]','full','next_up',1790000000.0,1.0,2000000,20);
INSERT INTO "scans" VALUES(5,'den','64673d921d0b48c0730243d515bd55eb',1000000005,1800.0,'3a51e9e6ec6c4356b5035e9a9dcaffc9','77fcc6d6cd34dd931ea1ee671558b6a0dfb54209c8253ebaf73fef941c58c009','found',1800.0,0.0,'','[{"type":"intro","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":4,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]},{"type":"credits","status":"found","segments":[{"type":"credits","start":1700.0,"end":1800.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":4,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":4,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":4,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]}]','full','next_up',1790000000.0,1.0,2000000,20);
INSERT INTO "scans" VALUES(6,'den','fff46ad3c4702a2147b39bc009af985b',100000002,1800.0,'7903e0c8d8654e80b1331c1b2683c0d5','d57f1698cacb4a1e0ffaa237740c02152b28f45001b858d04cf02595f6868abe','found',1800.0,0.0,'','[{"type":"credits","status":"found","segments":[{"type":"credits","start":1700.0,"end":1800.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":4,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]},{"type":"intro","status":"unsure","segments":[],"note":"No theme is known yet.","wants_theme":true,"detector_version":4,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":4,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":4,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]}]','full','next_episode',1790000030.0,0.0,2000000,0);
INSERT INTO "scans" VALUES(7,'den','b6871ed3ccf6c5df43c93481a6c3cdbb',100000001,1800.0,'81844ea41185405ca775a2caafbd786d','e0d3b72f72183185c11356d4f280ceceb336622fbab3b4f4fbe6af73ca4dbcbc','found',1800.0,0.0,'','[{"type":"credits","status":"found","segments":[{"type":"credits","start":1700.0,"end":1800.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":4,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]},{"type":"intro","status":"unsure","segments":[],"note":"No theme is known yet.","wants_theme":true,"detector_version":4,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":4,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":4,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]}]','full','playing',1790000030.0,0.0,2000000,0);
INSERT INTO "scans" VALUES(8,'den','fff46ad3c4702a2147b39bc009af985b',100000002,1800.0,'7903e0c8d8654e80b1331c1b2683c0d5','d57f1698cacb4a1e0ffaa237740c02152b28f45001b858d04cf02595f6868abe','found',1800.0,0.0,'','[{"type":"credits","status":"found","segments":[{"type":"credits","start":1700.0,"end":1800.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":4,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]},{"type":"intro","status":"found","segments":[{"type":"intro","start":60.0,"end":100.0,"source":"theme","confidence":0.9,"evidence":"The theme plays here."}],"note":"","wants_theme":false,"detector_version":4,"newest_theme":1,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":4,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":4,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]}]','partial','next_episode',1790000030.0,0.0,1000000,0);
INSERT INTO "scans" VALUES(9,'den','b6871ed3ccf6c5df43c93481a6c3cdbb',100000001,1800.0,'81844ea41185405ca775a2caafbd786d','e0d3b72f72183185c11356d4f280ceceb336622fbab3b4f4fbe6af73ca4dbcbc','found',1800.0,0.0,'','[{"type":"credits","status":"found","segments":[{"type":"credits","start":1700.0,"end":1800.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":4,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]},{"type":"intro","status":"found","segments":[{"type":"intro","start":60.0,"end":100.0,"source":"theme","confidence":0.9,"evidence":"The theme plays here."}],"note":"","wants_theme":false,"detector_version":4,"newest_theme":1,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":4,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":4,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]}]','partial','playing',1790000030.0,0.0,1000000,0);
INSERT INTO "scans" VALUES(10,'den','bb4f81cc0b469064163b96bd80c55ed0',100000003,1800.0,'f05981b0b2ea4847addb3f548faf4cb7','a1fa164df974c184b367b663b7f59a9ee5f34bcb22058a4a33ba205b1df70a69','found',1800.0,0.0,'','[{"type":"credits","status":"found","segments":[{"type":"credits","start":1700.0,"end":1800.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":4,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]},{"type":"intro","status":"found","segments":[{"type":"intro","start":60.0,"end":100.0,"source":"theme","confidence":0.9,"evidence":"The theme plays here."}],"note":"","wants_theme":false,"detector_version":4,"newest_theme":1,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":4,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":4,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","provisional":[],"theirs":[],"talk":[]}]','full','lookahead',1790000030.0,0.0,2000000,0);
CREATE TABLE seen (
        server TEXT NOT NULL,
        source_id TEXT NOT NULL,
        edl_path TEXT NOT NULL,
        record TEXT NOT NULL,
        PRIMARY KEY (server, source_id),
        FOREIGN KEY (server, source_id) REFERENCES files (server, source_id) ON DELETE CASCADE
    );
INSERT INTO "seen" VALUES('den','50a9e11c3a195f44da3485ffba0e455c','/mnt/shows/Harbour/Season 1/S01E01.edl','{"markers":[{"type":"intro","start":300.0,"end":360.0,"id":"fd4115d216c34023b9d49ccb10598cd7","stamped":true,"holder":"Media Preview Bridge"},{"type":"credits","start":1700.0,"end":1800.0,"id":"fec3c002f915459ca6dcfde99965b96b","holder":"Intro Skipper"}],"changed_at":1790000000.0,"edl_path":"/mnt/shows/Harbour/Season 1/S01E01.edl","edl_text":"300.0004543 360.0004543 3\n1700.0004543 1800.0004543 3\n"}');
INSERT INTO "seen" VALUES('den','a9b65bc0b50eb4fb43243eb1f5ed094d','/mnt/shows/Harbour/Season 1/S01E03.edl','{"markers":[{"type":"credits","start":1700.0,"end":1800.0,"id":"b51e7e4751d5494d939bbf31bd7595a3","stamped":true,"holder":"Media Preview Bridge"}],"changed_at":1790000000.0,"edl_path":"/mnt/shows/Harbour/Season 1/S01E03.edl","edl_text":"1700.0004809 1800.0004809 3\n"}');
INSERT INTO "seen" VALUES('den','e443a39830463548884e63fd9a69f205','/mnt/shows/Harbour/Season 1/S01E04.edl','{"markers":[{"type":"credits","start":1760.0,"end":1850.0,"id":"c6c29d85fd31429c832a48ef9b03a45a","stamped":true,"holder":"Media Preview Bridge"}],"changed_at":1790000000.0,"edl_path":"/mnt/shows/Harbour/Season 1/S01E04.edl","edl_text":"1760.0004467 1850.0004467 3\n"}');
INSERT INTO "seen" VALUES('den','64673d921d0b48c0730243d515bd55eb','/mnt/shows/Harbour/Season 1/S01E05.edl','{"markers":[{"type":"credits","start":1700.0,"end":1800.0,"id":"3e86f559ae9d4b63b9a136387c83cfc2","stamped":true,"holder":"Media Preview Bridge"}],"changed_at":1790000000.0,"edl_path":"/mnt/shows/Harbour/Season 1/S01E05.edl","edl_text":"1700.0004809 1800.0004809 3\n"}');
INSERT INTO "seen" VALUES('den','fff46ad3c4702a2147b39bc009af985b','/mnt/shows/Lantern/Season 1/S01E02.edl','{"markers":[{"type":"intro","start":60.0,"end":100.0,"id":"03567a82a7ff488aa595675c593facb2","stamped":true,"holder":"Media Preview Bridge"},{"type":"credits","start":1700.0,"end":1800.0,"id":"28e935dfa9f3449b8781907c2a89584b","stamped":true,"holder":"Media Preview Bridge"}],"changed_at":1790000030.0,"edl_path":"/mnt/shows/Lantern/Season 1/S01E02.edl","edl_text":"60.0001984 100.0001984 3\n1700.0001984 1800.0001984 3\n"}');
INSERT INTO "seen" VALUES('den','b6871ed3ccf6c5df43c93481a6c3cdbb','/mnt/shows/Lantern/Season 1/S01E01.edl','{"markers":[{"type":"intro","start":60.0,"end":100.0,"id":"34ab9aaed75e4e9ba48860b29e57b73e","stamped":true,"holder":"Media Preview Bridge"},{"type":"credits","start":1700.0,"end":1800.0,"id":"dfee0868fc1c48beaca4b706070c1f7f","stamped":true,"holder":"Media Preview Bridge"}],"changed_at":1790000030.0,"edl_path":"/mnt/shows/Lantern/Season 1/S01E01.edl","edl_text":"60.0001984 100.0001984 3\n1700.0001984 1800.0001984 3\n"}');
INSERT INTO "seen" VALUES('den','bb4f81cc0b469064163b96bd80c55ed0','/mnt/shows/Lantern/Season 1/S01E03.edl','{"markers":[{"type":"intro","start":60.0,"end":100.0,"id":"4f6765a81ea347d6a8c253b629afdbac","stamped":true,"holder":"Media Preview Bridge"},{"type":"credits","start":1700.0,"end":1800.0,"id":"9c439cd4de2b44fb89558a527bb4f043","stamped":true,"holder":"Media Preview Bridge"}],"changed_at":1790000030.0,"edl_path":"/mnt/shows/Lantern/Season 1/S01E03.edl","edl_text":"60.0001984 100.0001984 3\n1700.0001984 1800.0001984 3\n"}');
INSERT INTO "seen" VALUES('den','4edc418a67b65af66f2bb1be9eaf4e8b','/mnt/shows/Harbour/Season 1/S01E02.edl','{"markers":[{"type":"intro","start":11.0,"end":71.0,"id":"890df87ed8494da59ec6c886943b91d6","holder":"Intro Skipper"},{"type":"credits","start":1700.0,"end":1800.0,"id":"02fa45bdf82044e6b6bccd9e8cbeb01e","holder":"Intro Skipper"}],"edl_path":"/mnt/shows/Harbour/Season 1/S01E02.edl","edl_text":"11.0002404 71.0002404 3\n"}');
CREATE TABLE series (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        identity INTEGER NOT NULL,
        server TEXT NOT NULL,
        series_id TEXT,
        name TEXT NOT NULL COLLATE NOCASE,
        id_in_doubt INTEGER NOT NULL DEFAULT 0,
        UNIQUE (server, series_id)
    );
INSERT INTO "series" VALUES(1,1,'den','224c27b0135b14c630a78f330af02800','Harbour',0);
INSERT INTO "series" VALUES(2,2,'den','332f7db593767114950f3847f6a81c3f','Lantern',0);
CREATE TABLE servers (name TEXT PRIMARY KEY, id TEXT NOT NULL, reach TEXT NOT NULL DEFAULT '');
INSERT INTO "servers" VALUES('den','b788bd489ef14243a05a7e1c46983632','{"plugins":[{"name":"Media Preview Bridge","types":["intro","credits","recap","preview"],"one_per_type":false,"deletes":true,"deletes_any":false,"overwrites":false,"analyses":false},{"name":"Intro Skipper","types":["intro","credits","recap","preview"],"one_per_type":true,"deletes":true,"deletes_any":true,"overwrites":false,"analyses":true}],"advice":"","removal_advice":"","credits_have_end":true,"libraries":[{"id":"9555d8f2ebabbcf22c051b4877e88a2d","name":"Shows","folders":["/media/Shows"],"disabled_providers":[]}],"running":["c2cb9bf97c5d4f1a9a072d6f5e5b0001","c83d86bba1e04c35a113e2101cf4ee6b"]}');
CREATE TABLE state_inputs (digest TEXT NOT NULL);
INSERT INTO "state_inputs" VALUES('827e2b28b28eb6f950e6421810cb1f4b58df27e85f9b584cf87311e0cd80289e');
CREATE TABLE theme_rulings (
        id INTEGER PRIMARY KEY,
        series INTEGER NOT NULL,
        season INTEGER,
        type TEXT NOT NULL,
        action TEXT NOT NULL,
        theme INTEGER NOT NULL,
        newest_scan INTEGER NOT NULL
    );
INSERT INTO "theme_rulings" VALUES(1,2,1,'intro','teach',2,10);
CREATE TABLE theme_searches (
            id INTEGER PRIMARY KEY,
            server TEXT NOT NULL,
            source_id TEXT NOT NULL,
            content_hash TEXT NOT NULL,
            type TEXT NOT NULL,
            status TEXT NOT NULL,
            note TEXT NOT NULL,
            finished_at REAL NOT NULL,
            bytes_read INTEGER NOT NULL, detector_version INTEGER NOT NULL DEFAULT 2, newest_scan INTEGER NOT NULL DEFAULT 0, byte_limit INTEGER NOT NULL DEFAULT 0,
            FOREIGN KEY (server, source_id) REFERENCES files (server, source_id) ON DELETE CASCADE
        );
INSERT INTO "theme_searches" VALUES(1,'den','fff46ad3c4702a2147b39bc009af985b','d57f1698cacb4a1e0ffaa237740c02152b28f45001b858d04cf02595f6868abe','intro','found','',1790000030.0,1000000,4,7,0);
CREATE TABLE "themes" (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        series INTEGER NOT NULL,
        type TEXT NOT NULL,
        fingerprint BLOB NOT NULL
    );
INSERT INTO "themes" VALUES(1,2,'intro',X'7468656D65');
INSERT INTO "themes" VALUES(2,2,'intro',X'7468656D65');
CREATE TABLE types_off (
        series INTEGER NOT NULL,
        series_name TEXT NOT NULL COLLATE NOCASE,
        type TEXT NOT NULL,
        episodes TEXT NOT NULL,
        PRIMARY KEY (series, series_name, type, episodes)
    );
INSERT INTO "types_off" VALUES(1,'Harbour','preview','[]');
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
INSERT INTO "unfinished_searches" VALUES('den','332f7db593767114950f3847f6a81c3f','credits','b6871ed3ccf6c5df43c93481a6c3cdbb',2000000,X'0506');
CREATE UNIQUE INDEX "idx__sqlite_migrations_migration_set_name"
    ON "_sqlite_migrations" ("migration_set", "name");
CREATE INDEX audit_by_file ON audit (server, source_id);
CREATE INDEX theme_searches_by_file ON theme_searches (server, source_id);
CREATE INDEX series_by_identity ON series (identity);
CREATE INDEX series_by_name ON series (name);
CREATE INDEX themes_by_series ON themes (series);
CREATE INDEX theme_rulings_by_series ON theme_rulings (series);
CREATE INDEX complaints_by_content ON complaints (content_hash);
CREATE INDEX complaints_by_file ON complaints (server, source_id);
CREATE INDEX files_by_item ON files (server, item_id);
CREATE INDEX files_by_series ON files (server, series_id);
CREATE INDEX files_by_series_name ON files (server, series_name, series_id);
CREATE INDEX films_by_name ON files (server, name) WHERE kind = 'movie';
CREATE INDEX files_by_scan ON files (scan_id);
CREATE INDEX files_by_content ON files (content_hash);
CREATE INDEX files_gone ON files (server, gone_at) WHERE gone_at IS NOT NULL;
CREATE INDEX files_by_our_series ON files (series, season, episode);
CREATE INDEX files_stale ON files (stale) WHERE stale > 0;
CREATE INDEX files_due ON files (server, source_id) WHERE instr(state, '+due');
CREATE INDEX files_disagreements ON files (instr(state, '+story') > 0, ifnull(scan_id, 1e18))
        WHERE instr(state, '+disagreements');
CREATE INDEX files_by_file_name ON files (server, file_name);
CREATE INDEX scans_by_file ON scans (server, source_id);
CREATE INDEX scans_by_size ON scans (size);
CREATE INDEX scans_by_time ON scans (finished_at);
CREATE INDEX files_attention ON files (ifnull(scan_id, 1e18)) WHERE instr(state, '+attention');
CREATE INDEX files_unsure ON files (ifnull(scan_id, 1e18)) WHERE instr(state, '+unsure');
CREATE INDEX files_unreadable ON files (ifnull(scan_id, 1e18)) WHERE instr(state, '+unreadable');
CREATE INDEX files_unpublished ON files (ifnull(scan_id, 1e18)) WHERE instr(state, '+unpublished');
CREATE INDEX files_held ON files (ifnull(scan_id, 1e18)) WHERE instr(state, '+held');
CREATE INDEX files_compared ON files (ifnull(scan_id, 1e18)) WHERE instr(state, '+compared');
CREATE INDEX decisions_by_content ON decisions (content_hash);
CREATE INDEX decisions_by_size ON decisions (size);
CREATE INDEX departures_by_name ON departures (server, name);
CREATE INDEX seen_by_edl ON seen (edl_path) WHERE edl_path != '';
CREATE INDEX files_unserved ON files (server, obstacle) WHERE obstacle != '';
CREATE INDEX files_by_sample ON files (server, sample, source_id) WHERE sample != '';
CREATE INDEX playbacks_by_date ON playbacks (began_at, ready);
CREATE INDEX playbacks_by_viewer ON playbacks (server, user_id, began_at, user);
CREATE INDEX imported_by_size ON imported (size);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('series',2);
INSERT INTO "sqlite_sequence" VALUES('scans',10);
INSERT INTO "sqlite_sequence" VALUES('themes',2);
COMMIT;
