BEGIN TRANSACTION;
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
INSERT INTO "_sqlite_migrations" VALUES(1,'sidecar','0001_first_schema','2027-01-02 18:20:21.323501+00:00');
INSERT INTO "_sqlite_migrations" VALUES(2,'sidecar','0002_result_for_each_type','2027-01-02 18:20:21.333123+00:00');
INSERT INTO "_sqlite_migrations" VALUES(3,'sidecar','0003_state_of_each_file','2027-01-02 18:20:21.367585+00:00');
INSERT INTO "_sqlite_migrations" VALUES(4,'sidecar','0004_three_records','2027-01-02 18:20:21.387185+00:00');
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
INSERT INTO "audit" VALUES(1,1790000000.0,'admin','turn preview off for the series','den','f6e8e2974aebaa108d065669b64ad384','Harbour S01E01 - Episode 1');
CREATE TABLE backfill (
            server TEXT PRIMARY KEY,
            mode TEXT NOT NULL,
            videos_passed INTEGER NOT NULL,
            series_passed INTEGER NOT NULL,
            videos INTEGER NOT NULL,
            series INTEGER NOT NULL,
            finished_at REAL
        );
INSERT INTO "backfill" VALUES('den','all',3,1,8,2,NULL);
CREATE TABLE bulk_requests (id INTEGER PRIMARY KEY, server TEXT NOT NULL, item_ids TEXT NOT NULL);
INSERT INTO "bulk_requests" VALUES(1,'den','["2454f8fe2dc9085962fbd6f72e25d4dd", "7b8ad08390d2a9bc4c80caca06c6987e"]');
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
INSERT INTO "complaints" VALUES(1,'den','4b41d307ae1272e45ce0ae7d93e43ba7','e0d3b72f72183185c11356d4f280ceceb336622fbab3b4f4fbe6af73ca4dbcbc','credits',1700.0,1800.0,1750.0,1790000030.0,0);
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
INSERT INTO "decisions" VALUES(12,12,'2596b1fc20a797358f96a0dde137c5baf2c87b3626bba9ed24ca84d41c016de5',1000000003,'Harbour S01E03 - Episode 3','intro','times','edit','[[5.0,25.0]]','admin',1790000000.0);
INSERT INTO "decisions" VALUES(13,13,'2596b1fc20a797358f96a0dde137c5baf2c87b3626bba9ed24ca84d41c016de5',1000000003,'Harbour S01E03 - Episode 3','intro','times','delete','[]','admin',1790000000.0);
INSERT INTO "decisions" VALUES(14,14,'2596b1fc20a797358f96a0dde137c5baf2c87b3626bba9ed24ca84d41c016de5',1000000003,'Harbour S01E03 - Episode 3','credits','times','pin','[[1700.0,1800.0]]','admin',1790000000.0);
INSERT INTO "decisions" VALUES(15,15,'2596b1fc20a797358f96a0dde137c5baf2c87b3626bba9ed24ca84d41c016de5',1000000003,'Harbour S01E03 - Episode 3','recap','times','edit','[[30.0,50.0]]','admin',1790000000.0);
INSERT INTO "decisions" VALUES(16,16,'2596b1fc20a797358f96a0dde137c5baf2c87b3626bba9ed24ca84d41c016de5',1000000003,'Harbour S01E03 - Episode 3','recap','times',NULL,'[]','undo',1790000000.0);
INSERT INTO "decisions" VALUES(17,17,'3b3c9f79533ee99693c3d6720b2098a4e8eca034954237e6181de84e5a33b6c7',1000000004,'Harbour S01E04 - Episode 4','intro','times','edit','[[20.0,55.0]]','admin',1790000000.0);
INSERT INTO "decisions" VALUES(18,18,'3b3c9f79533ee99693c3d6720b2098a4e8eca034954237e6181de84e5a33b6c7',1000000004,'Harbour S01E04 - Episode 4','credits','times','edit','[[1750.0,1800.0]]','admin',1790000000.0);
INSERT INTO "decisions" VALUES(19,19,'8a186afd998f8713b1f466148d8fe40d11c213c6e355841228d25229eb296d67',2000000000,'Harbour S01E04 - Episode 4','intro','times','found','[]','admin',1790000000.0);
INSERT INTO "decisions" VALUES(20,20,'bbab48d51b1ba259c2933e05253a9e9f599c20edc73933420a44a210a98cc5ae',1000000005,'Harbour S01E05 - Episode 5',NULL,'versions','anyway','[]','admin',1790000000.0);
INSERT INTO "decisions" VALUES(21,21,'36150ffd508bd76e724cb68f2bc684ea6d28b0f0b48eb7f0e17528d28e045152',1000000000,'Harbour S01E01 - Episode 1','intro','times','edit','[[10.0,55.0]]','sidecar',1.79891402327918362613e+09);
INSERT INTO "decisions" VALUES(22,22,'ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff',2000000000,'Tide','intro','times','delete','[]','sidecar',1.79891402327929973608e+09);
CREATE TABLE departures (
        server TEXT NOT NULL,
        source_id TEXT NOT NULL,
        content_hash TEXT NOT NULL,
        series INTEGER NOT NULL,
        name TEXT NOT NULL COLLATE NOCASE,
        runtime REAL NOT NULL,
        PRIMARY KEY (server, source_id, content_hash)
    );
INSERT INTO "departures" VALUES('den','ca2edf0fc22259c325a4735868041e97','3b3c9f79533ee99693c3d6720b2098a4e8eca034954237e6181de84e5a33b6c7',1,'1x4',1800.0);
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
INSERT INTO "files" VALUES('den','f6e8e2974aebaa108d065669b64ad384','f6e8e2974aebaa108d065669b64ad384','f6e8e2974aebaa108d065669b64ad384','episode','Episode 1','089eb714147b01c8ffbecf1563b9b82d','Harbour',1,1,NULL,'/media/Shows/Harbour/Season 1/S01E01.mkv',300000,1800.0,'915f587e1d1c4794b9ecb939915dcf47',1,'d989f350582d7a229b0b23e534a66eaf4c91e418d52b26f237ce6d771a6e2656',NULL,0,'','10f4a54682f4f08e','[]',1,'published+disagreements+story+compared+differs+copying+ready+replaced:intro+searched:intro+theirs:credits+searched:credits+searched:recap+searched:preview',0,0,'','','f26ee3ded6c66547c1796e9a0bc345bf/theirs');
INSERT INTO "files" VALUES('den','2454f8fe2dc9085962fbd6f72e25d4dd','2454f8fe2dc9085962fbd6f72e25d4dd','2454f8fe2dc9085962fbd6f72e25d4dd','episode','Episode 2','089eb714147b01c8ffbecf1563b9b82d','Harbour',1,2,NULL,'/media/Shows/Harbour/Season 1/S01E02.mkv',300008,1800.0,'f6ecfca39707429784ea5739e37fb524',NULL,'719ce792d261534377bdf26c09fbe210e13ccc5d879fd6b2450b6185bd09e21f',NULL,0,'','8ed54ed7694062c5','[]',1,'published+copying+ready+theirs:intro+theirs:credits+searched:preview',0,0,'','','f26ee3ded6c66547c1796e9a0bc345bf/theirs');
INSERT INTO "files" VALUES('den','68969384d8861aa3605868ae3956d019','68969384d8861aa3605868ae3956d019','68969384d8861aa3605868ae3956d019','episode','Episode 3','089eb714147b01c8ffbecf1563b9b82d','Harbour',1,3,NULL,'/media/Shows/Harbour/Season 1/S01E03.mkv',1000000003,1800.0,'d4cbb648d930412cade21264bbd9ea0c',2,'2596b1fc20a797358f96a0dde137c5baf2c87b3626bba9ed24ca84d41c016de5',NULL,0,'','e6183df6dfc8a660','[]',1,'published+ready+edited:intro+edited:credits+searched:recap+searched:preview',0,0,'','','f26ee3ded6c66547c1796e9a0bc345bf/Media Preview Bridge');
INSERT INTO "files" VALUES('den','ca2edf0fc22259c325a4735868041e97','ca2edf0fc22259c325a4735868041e97','ca2edf0fc22259c325a4735868041e97','episode','Episode 4','089eb714147b01c8ffbecf1563b9b82d','Harbour',1,4,NULL,'/media/Shows/Harbour/Season 1/S01E04.mkv',2000000000,1850.0,'943e41db66054598a6144f156eab39fb',4,'8a186afd998f8713b1f466148d8fe40d11c213c6e355841228d25229eb296d67',NULL,0,'','6ebc6d8cd3583f98','[]',1,'held+attention+held+searched:intro+searched:credits+searched:recap+searched:preview',0,0,'','','f26ee3ded6c66547c1796e9a0bc345bf/Media Preview Bridge');
INSERT INTO "files" VALUES('den','7b8ad08390d2a9bc4c80caca06c6987e','7b8ad08390d2a9bc4c80caca06c6987e','7b8ad08390d2a9bc4c80caca06c6987e','episode','Episode 5','089eb714147b01c8ffbecf1563b9b82d','Harbour',1,5,NULL,'/media/Shows/Harbour/Season 1/S01E05.mkv',1000000005,1800.0,'c70c5c3add604911b3fec66bde298971',5,'bbab48d51b1ba259c2933e05253a9e9f599c20edc73933420a44a210a98cc5ae',NULL,0,'','','[{"key":["den","7b8ad08390d2a9bc4c80caca06c6987e"],"version_id":"7b8ad08390d2a9bc4c80caca06c6987e","path":"/media/Shows/Harbour/Season 1/S01E05.mkv","signature":{"size":1000000005,"runtime":1800.0,"tag":"c70c5c3add604911b3fec66bde298971"},"obstacle":"","link_path":"","is_stream":false,"subtitle_files":[]},{"key":["den","4849b13e2c0e809b119934b6635a94c1"],"version_id":"4849b13e2c0e809b119934b6635a94c1","path":"/media/Shows/Harbour/Season 1/S01E05 - Version 2.mkv","signature":{"size":1000000000,"runtime":2000.0,"tag":"a772920637934dca86fd3baff10200a3"},"obstacle":"","link_path":"","is_stream":false,"subtitle_files":[]}]',1,'published+ready+searched:intro+searched:credits+searched:recap+searched:preview',0,0,'','','f26ee3ded6c66547c1796e9a0bc345bf/Media Preview Bridge');
INSERT INTO "files" VALUES('den','a021cef8cdb63a3cb357b90ddb7aa155','a021cef8cdb63a3cb357b90ddb7aa155','a021cef8cdb63a3cb357b90ddb7aa155','episode','Episode 2','45e0072d5ba96e3cbc92123f3b54a98f','Lantern',1,2,NULL,'/media/Shows/Lantern/Season 1/S01E02.mkv',100000002,1800.0,'0e4a1f6b027b40e4bdcb1a215bea1134',8,'d57f1698cacb4a1e0ffaa237740c02152b28f45001b858d04cf02595f6868abe',NULL,0,'','030a9f6de4733e85','[]',2,'published+ready+searched:credits+searched:recap+searched:preview',0,0,'','','f26ee3ded6c66547c1796e9a0bc345bf/Media Preview Bridge');
INSERT INTO "files" VALUES('den','4b41d307ae1272e45ce0ae7d93e43ba7','4b41d307ae1272e45ce0ae7d93e43ba7','4b41d307ae1272e45ce0ae7d93e43ba7','episode','Episode 1','45e0072d5ba96e3cbc92123f3b54a98f','Lantern',1,1,NULL,'/media/Shows/Lantern/Season 1/S01E01.mkv',100000001,1800.0,'64520408569342c88436d9182d34f818',9,'e0d3b72f72183185c11356d4f280ceceb336622fbab3b4f4fbe6af73ca4dbcbc',NULL,0,'','faeab05e4540a996','[]',2,'published+attention+ready+searched:credits+searched:recap+searched:preview',0,0,'','','f26ee3ded6c66547c1796e9a0bc345bf/Media Preview Bridge');
INSERT INTO "files" VALUES('den','fcaf16dafb0f42e1ee6f0121862991d7','fcaf16dafb0f42e1ee6f0121862991d7','fcaf16dafb0f42e1ee6f0121862991d7','episode','Episode 3','45e0072d5ba96e3cbc92123f3b54a98f','Lantern',1,3,NULL,'/media/Shows/Lantern/Season 1/S01E03.mkv',100000003,1800.0,'9f7fbff9f2c54c4c9bf68a4e172e9504',10,'a1fa164df974c184b367b663b7f59a9ee5f34bcb22058a4a33ba205b1df70a69',NULL,0,'','0def5b7e1e8fff36','[]',2,'published+ready+searched:credits+searched:recap+searched:preview',0,0,'','','f26ee3ded6c66547c1796e9a0bc345bf/Media Preview Bridge');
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
INSERT INTO "imported" VALUES('36150ffd508bd76e724cb68f2bc684ea6d28b0f0b48eb7f0e17528d28e045152',1000000000,'Harbour S01E01 - Episode 1','found',1800.0,0.0,'','[{"type":"intro","status":"found","segments":[{"type":"intro","start":12.0,"end":54.5,"source":"theme","confidence":0.9,"evidence":"The theme plays here."}],"note":"","wants_theme":false,"detector_version":1,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"credits","status":"found","segments":[{"type":"credits","start":1700.0,"end":1800.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":1,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]}]');
INSERT INTO "imported" VALUES('ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff',2000000000,'Tide','found',5400.0,0.0,'','[{"type":"intro","status":"absent","segments":[],"note":"Films are not searched for intros.","wants_theme":false,"detector_version":1,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"credits","status":"found","segments":[{"type":"credits","start":5000.0,"end":5400.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":1,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]}]');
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
INSERT INTO "playbacks" VALUES('den','ff10404d233745f69402d0aa419d4e71',1790000000.0,'901a4bec7dcb4e9ea50ac8e7a8cd904b','ann',0,'{"session_id":"ff10404d233745f69402d0aa419d4e71","began_at":1790000000.0,"user_id":"901a4bec7dcb4e9ea50ac8e7a8cd904b","user":"ann","client":"Web","item_id":"4b41d307ae1272e45ce0ae7d93e43ba7","source_id":"4b41d307ae1272e45ce0ae7d93e43ba7","title":"Lantern S01E01 - Episode 1","position":30.0,"runtime":1800.0,"ended":false,"readiness":"not_scanned","ready":false,"ours":[],"theirs":[],"skipped":[],"dry_run":false,"went_back":{}}');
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
INSERT INTO "scans" VALUES(1,'den','f6e8e2974aebaa108d065669b64ad384',300000,1800.0,'915f587e1d1c4794b9ecb939915dcf47','d989f350582d7a229b0b23e534a66eaf4c91e418d52b26f237ce6d771a6e2656','found',1800.0,0.0,'','[{"type":"intro","status":"found","segments":[{"type":"intro","start":300.0,"end":360.0,"source":"theme","confidence":0.9,"evidence":"The theme plays here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"credits","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]}]','full','next_up',1790000000.0,1.0,2000000,20);
INSERT INTO "scans" VALUES(2,'den','68969384d8861aa3605868ae3956d019',1000000003,1800.0,'d4cbb648d930412cade21264bbd9ea0c','2596b1fc20a797358f96a0dde137c5baf2c87b3626bba9ed24ca84d41c016de5','found',1800.0,0.0,'','[{"type":"intro","status":"found","segments":[{"type":"intro","start":60.0,"end":100.0,"source":"theme","confidence":0.9,"evidence":"The theme plays here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"credits","status":"found","segments":[{"type":"credits","start":1700.0,"end":1800.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]}]','full','next_up',1790000000.0,1.0,2000000,20);
INSERT INTO "scans" VALUES(3,'den','ca2edf0fc22259c325a4735868041e97',1000000004,1800.0,'6983116819db4eba885846db4391d07a','3b3c9f79533ee99693c3d6720b2098a4e8eca034954237e6181de84e5a33b6c7','found',1800.0,0.0,'','[{"type":"intro","status":"found","segments":[{"type":"intro","start":60.0,"end":100.0,"source":"theme","confidence":0.9,"evidence":"The theme plays here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"credits","status":"found","segments":[{"type":"credits","start":1700.0,"end":1800.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]}]','full','next_up',1790000000.0,1.0,2000000,20);
INSERT INTO "scans" VALUES(4,'den','ca2edf0fc22259c325a4735868041e97',2000000000,1850.0,'943e41db66054598a6144f156eab39fb','8a186afd998f8713b1f466148d8fe40d11c213c6e355841228d25229eb296d67','found',1850.0,0.0,'','[{"type":"intro","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"credits","status":"found","segments":[{"type":"credits","start":1760.0,"end":1850.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]}]','full','next_up',1790000000.0,1.0,2000000,20);
INSERT INTO "scans" VALUES(5,'den','7b8ad08390d2a9bc4c80caca06c6987e',1000000005,1800.0,'c70c5c3add604911b3fec66bde298971','bbab48d51b1ba259c2933e05253a9e9f599c20edc73933420a44a210a98cc5ae','found',1800.0,0.0,'','[{"type":"intro","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"credits","status":"found","segments":[{"type":"credits","start":1700.0,"end":1800.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]}]','full','next_up',1790000000.0,1.0,2000000,20);
INSERT INTO "scans" VALUES(6,'den','a021cef8cdb63a3cb357b90ddb7aa155',100000002,1800.0,'0e4a1f6b027b40e4bdcb1a215bea1134','d57f1698cacb4a1e0ffaa237740c02152b28f45001b858d04cf02595f6868abe','found',1800.0,0.0,'','[{"type":"credits","status":"found","segments":[{"type":"credits","start":1700.0,"end":1800.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"intro","status":"unsure","segments":[],"note":"No theme is known yet.","wants_theme":true,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]}]','full','next_episode',1790000030.0,0.0,2000000,0);
INSERT INTO "scans" VALUES(7,'den','4b41d307ae1272e45ce0ae7d93e43ba7',100000001,1800.0,'64520408569342c88436d9182d34f818','e0d3b72f72183185c11356d4f280ceceb336622fbab3b4f4fbe6af73ca4dbcbc','found',1800.0,0.0,'','[{"type":"credits","status":"found","segments":[{"type":"credits","start":1700.0,"end":1800.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"intro","status":"unsure","segments":[],"note":"No theme is known yet.","wants_theme":true,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]}]','full','playing',1790000030.0,0.0,2000000,0);
INSERT INTO "scans" VALUES(8,'den','a021cef8cdb63a3cb357b90ddb7aa155',100000002,1800.0,'0e4a1f6b027b40e4bdcb1a215bea1134','d57f1698cacb4a1e0ffaa237740c02152b28f45001b858d04cf02595f6868abe','found',1800.0,0.0,'','[{"type":"credits","status":"found","segments":[{"type":"credits","start":1700.0,"end":1800.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"intro","status":"found","segments":[{"type":"intro","start":60.0,"end":100.0,"source":"theme","confidence":0.9,"evidence":"The theme plays here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":1,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]}]','partial','next_episode',1790000030.0,0.0,1000000,0);
INSERT INTO "scans" VALUES(9,'den','4b41d307ae1272e45ce0ae7d93e43ba7',100000001,1800.0,'64520408569342c88436d9182d34f818','e0d3b72f72183185c11356d4f280ceceb336622fbab3b4f4fbe6af73ca4dbcbc','found',1800.0,0.0,'','[{"type":"credits","status":"found","segments":[{"type":"credits","start":1700.0,"end":1800.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"intro","status":"found","segments":[{"type":"intro","start":60.0,"end":100.0,"source":"theme","confidence":0.9,"evidence":"The theme plays here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":1,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]}]','partial','playing',1790000030.0,0.0,1000000,0);
INSERT INTO "scans" VALUES(10,'den','fcaf16dafb0f42e1ee6f0121862991d7',100000003,1800.0,'9f7fbff9f2c54c4c9bf68a4e172e9504','a1fa164df974c184b367b663b7f59a9ee5f34bcb22058a4a33ba205b1df70a69','found',1800.0,0.0,'','[{"type":"credits","status":"found","segments":[{"type":"credits","start":1700.0,"end":1800.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"intro","status":"found","segments":[{"type":"intro","start":60.0,"end":100.0,"source":"theme","confidence":0.9,"evidence":"The theme plays here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":1,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]}]','full','lookahead',1790000030.0,0.0,2000000,0);
CREATE TABLE seen (
        server TEXT NOT NULL,
        source_id TEXT NOT NULL,
        edl_path TEXT NOT NULL,
        record TEXT NOT NULL,
        PRIMARY KEY (server, source_id),
        FOREIGN KEY (server, source_id) REFERENCES files (server, source_id) ON DELETE CASCADE
    );
INSERT INTO "seen" VALUES('den','f6e8e2974aebaa108d065669b64ad384','/mnt/shows/Harbour/Season 1/S01E01.edl','{"markers":[{"type":"intro","start":300.0,"end":360.0,"id":"b9b73c64b39d46d3be6b98c4888416fb","stamped":true,"holder":"Media Preview Bridge"},{"type":"credits","start":1700.0,"end":1800.0,"id":"b7a388a49a624b269812b37d59375a21","holder":"Intro Skipper"}],"changed_at":1790000000.0,"edl_path":"/mnt/shows/Harbour/Season 1/S01E01.edl","edl_text":"300.0004543 360.0004543 3\n1700.0004543 1800.0004543 3\n"}');
INSERT INTO "seen" VALUES('den','2454f8fe2dc9085962fbd6f72e25d4dd','/mnt/shows/Harbour/Season 1/S01E02.edl','{"markers":[{"type":"intro","start":11.0,"end":71.0,"id":"b6d433d9759b448ab5cded3a1054e937","holder":"Intro Skipper"},{"type":"credits","start":1700.0,"end":1800.0,"id":"83ddffe8e5a548429410f1b845ef00e0","holder":"Intro Skipper"}],"edl_path":"/mnt/shows/Harbour/Season 1/S01E02.edl","edl_text":"11.0004474 71.0004474 3\n1700.0004474 1800.0004474 3\n"}');
INSERT INTO "seen" VALUES('den','68969384d8861aa3605868ae3956d019','/mnt/shows/Harbour/Season 1/S01E03.edl','{"markers":[{"type":"credits","start":1700.0,"end":1800.0,"id":"af98c3a16f9a4d99a7699c3c185a15ed","stamped":true,"holder":"Media Preview Bridge"}],"changed_at":1790000000.0,"edl_path":"/mnt/shows/Harbour/Season 1/S01E03.edl","edl_text":"1700.0004809 1800.0004809 3\n"}');
INSERT INTO "seen" VALUES('den','ca2edf0fc22259c325a4735868041e97','/mnt/shows/Harbour/Season 1/S01E04.edl','{"markers":[{"type":"credits","start":1760.0,"end":1850.0,"id":"3e5362ff383149558f3d599f215b406f","stamped":true,"holder":"Media Preview Bridge"}],"changed_at":1790000000.0,"edl_path":"/mnt/shows/Harbour/Season 1/S01E04.edl","edl_text":"1760.0004467 1850.0004467 3\n"}');
INSERT INTO "seen" VALUES('den','7b8ad08390d2a9bc4c80caca06c6987e','/mnt/shows/Harbour/Season 1/S01E05.edl','{"markers":[{"type":"credits","start":1700.0,"end":1800.0,"id":"95f0878743fb446db81a27bd8065fd45","stamped":true,"holder":"Media Preview Bridge"}],"changed_at":1790000000.0,"edl_path":"/mnt/shows/Harbour/Season 1/S01E05.edl","edl_text":"1700.0004809 1800.0004809 3\n"}');
INSERT INTO "seen" VALUES('den','a021cef8cdb63a3cb357b90ddb7aa155','/mnt/shows/Lantern/Season 1/S01E02.edl','{"markers":[{"type":"intro","start":60.0,"end":100.0,"id":"3851297a6296431a956b2a0c3a8ec027","stamped":true,"holder":"Media Preview Bridge"},{"type":"credits","start":1700.0,"end":1800.0,"id":"785c6a6bc8004cde8454403e21c0a0eb","stamped":true,"holder":"Media Preview Bridge"}],"changed_at":1790000030.0,"edl_path":"/mnt/shows/Lantern/Season 1/S01E02.edl","edl_text":"60.0001984 100.0001984 3\n1700.0001984 1800.0001984 3\n"}');
INSERT INTO "seen" VALUES('den','4b41d307ae1272e45ce0ae7d93e43ba7','/mnt/shows/Lantern/Season 1/S01E01.edl','{"markers":[{"type":"intro","start":60.0,"end":100.0,"id":"cc5a1402ab5842fb9e3cb6bb62d5ac28","stamped":true,"holder":"Media Preview Bridge"},{"type":"credits","start":1700.0,"end":1800.0,"id":"2334f6e11261425c93dfd7f23744dad4","stamped":true,"holder":"Media Preview Bridge"}],"changed_at":1790000030.0,"edl_path":"/mnt/shows/Lantern/Season 1/S01E01.edl","edl_text":"60.0001984 100.0001984 3\n1700.0001984 1800.0001984 3\n"}');
INSERT INTO "seen" VALUES('den','fcaf16dafb0f42e1ee6f0121862991d7','/mnt/shows/Lantern/Season 1/S01E03.edl','{"markers":[{"type":"intro","start":60.0,"end":100.0,"id":"f5ee0bd887c0458d84a03c63e19bbed4","stamped":true,"holder":"Media Preview Bridge"},{"type":"credits","start":1700.0,"end":1800.0,"id":"ddb75893219148d09239ad109a8b05f2","stamped":true,"holder":"Media Preview Bridge"}],"changed_at":1790000030.0,"edl_path":"/mnt/shows/Lantern/Season 1/S01E03.edl","edl_text":"60.0001984 100.0001984 3\n1700.0001984 1800.0001984 3\n"}');
CREATE TABLE series (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        identity INTEGER NOT NULL,
        server TEXT NOT NULL,
        series_id TEXT,
        name TEXT NOT NULL COLLATE NOCASE,
        id_in_doubt INTEGER NOT NULL DEFAULT 0,
        UNIQUE (server, series_id)
    );
INSERT INTO "series" VALUES(1,1,'den','089eb714147b01c8ffbecf1563b9b82d','Harbour',0);
INSERT INTO "series" VALUES(2,2,'den','45e0072d5ba96e3cbc92123f3b54a98f','Lantern',0);
CREATE TABLE servers (name TEXT PRIMARY KEY, id TEXT NOT NULL, reach TEXT NOT NULL DEFAULT '');
INSERT INTO "servers" VALUES('den','83df6f6119f24bad983bac9e99921f24','{"plugins":[{"name":"Media Preview Bridge","types":["intro","credits","recap","preview"],"one_per_type":false,"deletes":true,"deletes_any":false,"overwrites":false,"analyses":false},{"name":"Intro Skipper","types":["intro","credits","recap","preview"],"one_per_type":true,"deletes":true,"deletes_any":true,"overwrites":false,"analyses":true}],"advice":"","removal_advice":"","credits_have_end":true,"libraries":[{"id":"f26ee3ded6c66547c1796e9a0bc345bf","name":"Shows","folders":["/media/Shows"],"disabled_providers":[]}],"running":["c2cb9bf97c5d4f1a9a072d6f5e5b0001","c83d86bba1e04c35a113e2101cf4ee6b"]}');
CREATE TABLE state_inputs (digest TEXT NOT NULL);
INSERT INTO "state_inputs" VALUES('8996be40f9a9eb4dcc873c662301fe307b735fc56812bbc1798b6a98767455e7');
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
INSERT INTO "theme_searches" VALUES(1,'den','a021cef8cdb63a3cb357b90ddb7aa155','d57f1698cacb4a1e0ffaa237740c02152b28f45001b858d04cf02595f6868abe','intro','found','',1790000030.0,1000000,3,7,0);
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
INSERT INTO "unfinished_searches" VALUES('den','45e0072d5ba96e3cbc92123f3b54a98f','credits','4b41d307ae1272e45ce0ae7d93e43ba7',2000000,X'0506');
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
