BEGIN TRANSACTION;
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
INSERT INTO "_sqlite_migrations" VALUES(1,'sidecar','0001_first_schema','2027-01-02 18:09:58.355087+00:00');
INSERT INTO "_sqlite_migrations" VALUES(2,'sidecar','0002_result_for_each_type','2027-01-02 18:09:58.367859+00:00');
INSERT INTO "_sqlite_migrations" VALUES(3,'sidecar','0003_state_of_each_file','2027-01-02 18:09:58.486525+00:00');
INSERT INTO "_sqlite_migrations" VALUES(4,'sidecar','0004_three_records','2027-01-02 18:09:58.529758+00:00');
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
INSERT INTO "audit" VALUES(1,1790000000.0,'admin','turn preview off for the series','den','81dafd36a7533bd855b9492eefacfdee','Harbour S01E01 - Episode 1');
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
INSERT INTO "complaints" VALUES(1,'den','d4a7cead71241f99cb4ac552fa35cd46','e0d3b72f72183185c11356d4f280ceceb336622fbab3b4f4fbe6af73ca4dbcbc','credits',1700.0,1800.0,1750.0,1790000030.0,0);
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
INSERT INTO "decisions" VALUES(12,12,'c88665caa9200bb3e9c5d65fb760ef52b83eb42cfbe5ffe922959e140110d83c',1000000003,'Harbour S01E03 - Episode 3','intro','times','edit','[[5.0,25.0]]','admin',1790000000.0);
INSERT INTO "decisions" VALUES(13,13,'c88665caa9200bb3e9c5d65fb760ef52b83eb42cfbe5ffe922959e140110d83c',1000000003,'Harbour S01E03 - Episode 3','intro','times','delete','[]','admin',1790000000.0);
INSERT INTO "decisions" VALUES(14,14,'c88665caa9200bb3e9c5d65fb760ef52b83eb42cfbe5ffe922959e140110d83c',1000000003,'Harbour S01E03 - Episode 3','credits','times','pin','[[1700.0,1800.0]]','admin',1790000000.0);
INSERT INTO "decisions" VALUES(15,15,'c88665caa9200bb3e9c5d65fb760ef52b83eb42cfbe5ffe922959e140110d83c',1000000003,'Harbour S01E03 - Episode 3','recap','times','edit','[[30.0,50.0]]','admin',1790000000.0);
INSERT INTO "decisions" VALUES(16,16,'c88665caa9200bb3e9c5d65fb760ef52b83eb42cfbe5ffe922959e140110d83c',1000000003,'Harbour S01E03 - Episode 3','recap','times',NULL,'[]','undo',1790000000.0);
INSERT INTO "decisions" VALUES(17,17,'436516786e9f703a4cda60db71462441ff5e10265eed385a336308f138749e4b',1000000004,'Harbour S01E04 - Episode 4','intro','times','edit','[[20.0,55.0]]','admin',1790000000.0);
INSERT INTO "decisions" VALUES(18,18,'436516786e9f703a4cda60db71462441ff5e10265eed385a336308f138749e4b',1000000004,'Harbour S01E04 - Episode 4','credits','times','edit','[[1750.0,1800.0]]','admin',1790000000.0);
INSERT INTO "decisions" VALUES(19,19,'57b04acb7304cab20aec3c3b8de39bd60b01f24c84b264ed242fe8f55a02fb6b',2000000000,'Harbour S01E04 - Episode 4','intro','times','found','[]','admin',1790000000.0);
INSERT INTO "decisions" VALUES(20,20,'d5dd51f92ba734cb33d9a48d6ce81b30ff476386f61287ccaea21d844536e904',1000000005,'Harbour S01E05 - Episode 5',NULL,'versions','anyway','[]','admin',1790000000.0);
INSERT INTO "decisions" VALUES(21,21,'36150ffd508bd76e724cb68f2bc684ea6d28b0f0b48eb7f0e17528d28e045152',1000000000,'Harbour S01E01 - Episode 1','intro','times','edit','[[10.0,55.0]]','sidecar',1.7989134070973720551e+09);
INSERT INTO "decisions" VALUES(22,22,'ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff',2000000000,'Tide','intro','times','delete','[]','sidecar',1.79891340709753298756e+09);
CREATE TABLE departures (
        server TEXT NOT NULL,
        source_id TEXT NOT NULL,
        content_hash TEXT NOT NULL,
        series INTEGER NOT NULL,
        name TEXT NOT NULL COLLATE NOCASE,
        runtime REAL NOT NULL,
        PRIMARY KEY (server, source_id, content_hash)
    );
INSERT INTO "departures" VALUES('den','4426b08fc4fb9712f70141b0636d0f94','436516786e9f703a4cda60db71462441ff5e10265eed385a336308f138749e4b',1,'1x4',1800.0);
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
INSERT INTO "files" VALUES('den','81dafd36a7533bd855b9492eefacfdee','81dafd36a7533bd855b9492eefacfdee','81dafd36a7533bd855b9492eefacfdee','episode','Episode 1','22167be230556188484e21b63636dbbc','Harbour',1,1,NULL,'/media/Shows/Harbour/Season 1/S01E01.mkv',300000,1800.0,'2031aa33e0884cf9a64d6ac53dbb2085',1,'d989f350582d7a229b0b23e534a66eaf4c91e418d52b26f237ce6d771a6e2656',NULL,0,'','10f4a54682f4f08e','[]',1,'published+disagreements+story+compared+differs+copying',0,0,'','','6e027c5407fe0acf1fc43ef5b869d6c8/theirs');
INSERT INTO "files" VALUES('den','b7bb005bf0ea73eb68f2fa9c3a26bdbd','b7bb005bf0ea73eb68f2fa9c3a26bdbd','b7bb005bf0ea73eb68f2fa9c3a26bdbd','episode','Episode 2','22167be230556188484e21b63636dbbc','Harbour',1,2,NULL,'/media/Shows/Harbour/Season 1/S01E02.mkv',300008,1800.0,'a9bfcd95812a43b5bdea8cbd63bfd1ea',NULL,'719ce792d261534377bdf26c09fbe210e13ccc5d879fd6b2450b6185bd09e21f',NULL,0,'','8ed54ed7694062c5','[]',1,'partly_published+copying',0,0,'','','6e027c5407fe0acf1fc43ef5b869d6c8/theirs');
INSERT INTO "files" VALUES('den','63db0820fc064f53d02f6a83b14082f3','63db0820fc064f53d02f6a83b14082f3','63db0820fc064f53d02f6a83b14082f3','episode','Episode 3','22167be230556188484e21b63636dbbc','Harbour',1,3,NULL,'/media/Shows/Harbour/Season 1/S01E03.mkv',1000000003,1800.0,'67b7c83c6e2e4e54bc6f7bf074cb82c0',2,'c88665caa9200bb3e9c5d65fb760ef52b83eb42cfbe5ffe922959e140110d83c',NULL,0,'','e6183df6dfc8a660','[]',1,'published',0,0,'','','6e027c5407fe0acf1fc43ef5b869d6c8/Media Preview Bridge');
INSERT INTO "files" VALUES('den','4426b08fc4fb9712f70141b0636d0f94','4426b08fc4fb9712f70141b0636d0f94','4426b08fc4fb9712f70141b0636d0f94','episode','Episode 4','22167be230556188484e21b63636dbbc','Harbour',1,4,NULL,'/media/Shows/Harbour/Season 1/S01E04.mkv',2000000000,1850.0,'350e597e28a0401a976ecf468676163d',4,'57b04acb7304cab20aec3c3b8de39bd60b01f24c84b264ed242fe8f55a02fb6b',NULL,0,'','6ebc6d8cd3583f98','[]',1,'held+attention+held',0,0,'','','6e027c5407fe0acf1fc43ef5b869d6c8/Media Preview Bridge');
INSERT INTO "files" VALUES('den','4e7ed4932eed92f90eef7642ee772c47','4e7ed4932eed92f90eef7642ee772c47','4e7ed4932eed92f90eef7642ee772c47','episode','Episode 5','22167be230556188484e21b63636dbbc','Harbour',1,5,NULL,'/media/Shows/Harbour/Season 1/S01E05.mkv',1000000005,1800.0,'0b3386b36f12411da68a0d95959d9b56',5,'d5dd51f92ba734cb33d9a48d6ce81b30ff476386f61287ccaea21d844536e904',NULL,0,'','','[{"key":["den","4e7ed4932eed92f90eef7642ee772c47"],"version_id":"4e7ed4932eed92f90eef7642ee772c47","path":"/media/Shows/Harbour/Season 1/S01E05.mkv","signature":{"size":1000000005,"runtime":1800.0,"tag":"0b3386b36f12411da68a0d95959d9b56"},"obstacle":"","link_path":"","is_stream":false,"subtitle_files":[]},{"key":["den","cc15410abff9f5047b4da1985a869fbe"],"version_id":"cc15410abff9f5047b4da1985a869fbe","path":"/media/Shows/Harbour/Season 1/S01E05 - Version 2.mkv","signature":{"size":1000000000,"runtime":2000.0,"tag":"8a48395d57f9426f82da77ae26edd3fe"},"obstacle":"","link_path":"","is_stream":false,"subtitle_files":[]}]',1,'published',0,0,'','','6e027c5407fe0acf1fc43ef5b869d6c8/Media Preview Bridge');
INSERT INTO "files" VALUES('den','00dcd78a6b850ae7c2a088f9d57d8380','00dcd78a6b850ae7c2a088f9d57d8380','00dcd78a6b850ae7c2a088f9d57d8380','episode','Episode 2','2193b21c07901298f045c8a8ed4f0a96','Lantern',1,2,NULL,'/media/Shows/Lantern/Season 1/S01E02.mkv',100000002,1800.0,'01073e3fbdee4457aa8a98d4dc3fe8c2',8,'d57f1698cacb4a1e0ffaa237740c02152b28f45001b858d04cf02595f6868abe',NULL,0,'','030a9f6de4733e85','[]',2,'published',0,0,'','','6e027c5407fe0acf1fc43ef5b869d6c8/Media Preview Bridge');
INSERT INTO "files" VALUES('den','d4a7cead71241f99cb4ac552fa35cd46','d4a7cead71241f99cb4ac552fa35cd46','d4a7cead71241f99cb4ac552fa35cd46','episode','Episode 1','2193b21c07901298f045c8a8ed4f0a96','Lantern',1,1,NULL,'/media/Shows/Lantern/Season 1/S01E01.mkv',100000001,1800.0,'4570812ecc38405c9c1aefcafc47a310',9,'e0d3b72f72183185c11356d4f280ceceb336622fbab3b4f4fbe6af73ca4dbcbc',NULL,0,'','faeab05e4540a996','[]',2,'published+attention',0,0,'','','6e027c5407fe0acf1fc43ef5b869d6c8/Media Preview Bridge');
INSERT INTO "files" VALUES('den','65737e2af888792bb8ec34fcbc3741f6','65737e2af888792bb8ec34fcbc3741f6','65737e2af888792bb8ec34fcbc3741f6','episode','Episode 3','2193b21c07901298f045c8a8ed4f0a96','Lantern',1,3,NULL,'/media/Shows/Lantern/Season 1/S01E03.mkv',100000003,1800.0,'4f5ea28ea84845c79f639c792266362d',10,'a1fa164df974c184b367b663b7f59a9ee5f34bcb22058a4a33ba205b1df70a69',NULL,0,'','0def5b7e1e8fff36','[]',2,'published',0,0,'','','6e027c5407fe0acf1fc43ef5b869d6c8/Media Preview Bridge');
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
INSERT INTO "scans" VALUES(1,'den','81dafd36a7533bd855b9492eefacfdee',300000,1800.0,'2031aa33e0884cf9a64d6ac53dbb2085','d989f350582d7a229b0b23e534a66eaf4c91e418d52b26f237ce6d771a6e2656','found',1800.0,0.0,'','[{"type":"intro","status":"found","segments":[{"type":"intro","start":300.0,"end":360.0,"source":"theme","confidence":0.9,"evidence":"The theme plays here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"credits","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]}]','full','next_up',1790000000.0,1.0,2000000,20);
INSERT INTO "scans" VALUES(2,'den','63db0820fc064f53d02f6a83b14082f3',1000000003,1800.0,'67b7c83c6e2e4e54bc6f7bf074cb82c0','c88665caa9200bb3e9c5d65fb760ef52b83eb42cfbe5ffe922959e140110d83c','found',1800.0,0.0,'','[{"type":"intro","status":"found","segments":[{"type":"intro","start":60.0,"end":100.0,"source":"theme","confidence":0.9,"evidence":"The theme plays here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"credits","status":"found","segments":[{"type":"credits","start":1700.0,"end":1800.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]}]','full','next_up',1790000000.0,1.0,2000000,20);
INSERT INTO "scans" VALUES(3,'den','4426b08fc4fb9712f70141b0636d0f94',1000000004,1800.0,'fafd0945b1964a149a7395bb4aa5b716','436516786e9f703a4cda60db71462441ff5e10265eed385a336308f138749e4b','found',1800.0,0.0,'','[{"type":"intro","status":"found","segments":[{"type":"intro","start":60.0,"end":100.0,"source":"theme","confidence":0.9,"evidence":"The theme plays here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"credits","status":"found","segments":[{"type":"credits","start":1700.0,"end":1800.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]}]','full','next_up',1790000000.0,1.0,2000000,20);
INSERT INTO "scans" VALUES(4,'den','4426b08fc4fb9712f70141b0636d0f94',2000000000,1850.0,'350e597e28a0401a976ecf468676163d','57b04acb7304cab20aec3c3b8de39bd60b01f24c84b264ed242fe8f55a02fb6b','found',1850.0,0.0,'','[{"type":"intro","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"credits","status":"found","segments":[{"type":"credits","start":1760.0,"end":1850.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]}]','full','next_up',1790000000.0,1.0,2000000,20);
INSERT INTO "scans" VALUES(5,'den','4e7ed4932eed92f90eef7642ee772c47',1000000005,1800.0,'0b3386b36f12411da68a0d95959d9b56','d5dd51f92ba734cb33d9a48d6ce81b30ff476386f61287ccaea21d844536e904','found',1800.0,0.0,'','[{"type":"intro","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"credits","status":"found","segments":[{"type":"credits","start":1700.0,"end":1800.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]}]','full','next_up',1790000000.0,1.0,2000000,20);
INSERT INTO "scans" VALUES(6,'den','00dcd78a6b850ae7c2a088f9d57d8380',100000002,1800.0,'01073e3fbdee4457aa8a98d4dc3fe8c2','d57f1698cacb4a1e0ffaa237740c02152b28f45001b858d04cf02595f6868abe','found',1800.0,0.0,'','[{"type":"credits","status":"found","segments":[{"type":"credits","start":1700.0,"end":1800.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"intro","status":"unsure","segments":[],"note":"No theme is known yet.","wants_theme":true,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]}]','full','next_episode',1790000030.0,0.0,2000000,0);
INSERT INTO "scans" VALUES(7,'den','d4a7cead71241f99cb4ac552fa35cd46',100000001,1800.0,'4570812ecc38405c9c1aefcafc47a310','e0d3b72f72183185c11356d4f280ceceb336622fbab3b4f4fbe6af73ca4dbcbc','found',1800.0,0.0,'','[{"type":"credits","status":"found","segments":[{"type":"credits","start":1700.0,"end":1800.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"intro","status":"unsure","segments":[],"note":"No theme is known yet.","wants_theme":true,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]}]','full','playing',1790000030.0,0.0,2000000,0);
INSERT INTO "scans" VALUES(8,'den','00dcd78a6b850ae7c2a088f9d57d8380',100000002,1800.0,'01073e3fbdee4457aa8a98d4dc3fe8c2','d57f1698cacb4a1e0ffaa237740c02152b28f45001b858d04cf02595f6868abe','found',1800.0,0.0,'','[{"type":"credits","status":"found","segments":[{"type":"credits","start":1700.0,"end":1800.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"intro","status":"found","segments":[{"type":"intro","start":60.0,"end":100.0,"source":"theme","confidence":0.9,"evidence":"The theme plays here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":1,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]}]','partial','next_episode',1790000030.0,0.0,1000000,0);
INSERT INTO "scans" VALUES(9,'den','d4a7cead71241f99cb4ac552fa35cd46',100000001,1800.0,'4570812ecc38405c9c1aefcafc47a310','e0d3b72f72183185c11356d4f280ceceb336622fbab3b4f4fbe6af73ca4dbcbc','found',1800.0,0.0,'','[{"type":"credits","status":"found","segments":[{"type":"credits","start":1700.0,"end":1800.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"intro","status":"found","segments":[{"type":"intro","start":60.0,"end":100.0,"source":"theme","confidence":0.9,"evidence":"The theme plays here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":1,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]}]','partial','playing',1790000030.0,0.0,1000000,0);
INSERT INTO "scans" VALUES(10,'den','65737e2af888792bb8ec34fcbc3741f6',100000003,1800.0,'4f5ea28ea84845c79f639c792266362d','a1fa164df974c184b367b663b7f59a9ee5f34bcb22058a4a33ba205b1df70a69','found',1800.0,0.0,'','[{"type":"credits","status":"found","segments":[{"type":"credits","start":1700.0,"end":1800.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"intro","status":"found","segments":[{"type":"intro","start":60.0,"end":100.0,"source":"theme","confidence":0.9,"evidence":"The theme plays here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":1,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]}]','full','lookahead',1790000030.0,0.0,2000000,0);
CREATE TABLE seen (
        server TEXT NOT NULL,
        source_id TEXT NOT NULL,
        edl_path TEXT NOT NULL,
        record TEXT NOT NULL,
        PRIMARY KEY (server, source_id),
        FOREIGN KEY (server, source_id) REFERENCES files (server, source_id) ON DELETE CASCADE
    );
INSERT INTO "seen" VALUES('den','81dafd36a7533bd855b9492eefacfdee','/mnt/shows/Harbour/Season 1/S01E01.edl','{"markers":[{"type":"intro","start":300.0,"end":360.0,"id":"eadda2adda7c4397831993955e6b5dc4","stamped":true,"holder":"Media Preview Bridge"},{"type":"credits","start":1700.0,"end":1800.0,"id":"76caceb639de4afcb9378940a8d4179e","holder":"Intro Skipper"}],"changed_at":1790000000.0,"to_restore":[{"type":"intro","start":10.0,"end":70.0}],"edl_path":"/mnt/shows/Harbour/Season 1/S01E01.edl","edl_text":"300.0004543 360.0004543 3\n1700.0004543 1800.0004543 3\n"}');
INSERT INTO "seen" VALUES('den','b7bb005bf0ea73eb68f2fa9c3a26bdbd','/mnt/shows/Harbour/Season 1/S01E02.edl','{"markers":[{"type":"intro","start":11.0,"end":71.0,"id":"59af238c956a42afabd5e20cf9ba9a3b","holder":"Intro Skipper"},{"type":"credits","start":1700.0,"end":1800.0,"id":"77e16bfe2fa54fafaad68a6c2e7e7b0c","holder":"Intro Skipper"}],"edl_path":"/mnt/shows/Harbour/Season 1/S01E02.edl","edl_text":"11.0004474 71.0004474 3\n1700.0004474 1800.0004474 3\n"}');
INSERT INTO "seen" VALUES('den','63db0820fc064f53d02f6a83b14082f3','/mnt/shows/Harbour/Season 1/S01E03.edl','{"markers":[{"type":"credits","start":1700.0,"end":1800.0,"id":"0dbfca0d1b104dffac475337e3aa2b3b","stamped":true,"holder":"Media Preview Bridge"}],"changed_at":1790000000.0,"edl_path":"/mnt/shows/Harbour/Season 1/S01E03.edl","edl_text":"1700.0004809 1800.0004809 3\n"}');
INSERT INTO "seen" VALUES('den','4426b08fc4fb9712f70141b0636d0f94','/mnt/shows/Harbour/Season 1/S01E04.edl','{"markers":[{"type":"credits","start":1760.0,"end":1850.0,"id":"2f1144dc8ed6425da93db9401e23d2fe","stamped":true,"holder":"Media Preview Bridge"}],"changed_at":1790000000.0,"edl_path":"/mnt/shows/Harbour/Season 1/S01E04.edl","edl_text":"1760.0004467 1850.0004467 3\n"}');
INSERT INTO "seen" VALUES('den','4e7ed4932eed92f90eef7642ee772c47','/mnt/shows/Harbour/Season 1/S01E05.edl','{"markers":[{"type":"credits","start":1700.0,"end":1800.0,"id":"e663265da1504313882e29d73c836b92","stamped":true,"holder":"Media Preview Bridge"}],"changed_at":1790000000.0,"edl_path":"/mnt/shows/Harbour/Season 1/S01E05.edl","edl_text":"1700.0004809 1800.0004809 3\n"}');
INSERT INTO "seen" VALUES('den','00dcd78a6b850ae7c2a088f9d57d8380','/mnt/shows/Lantern/Season 1/S01E02.edl','{"markers":[{"type":"intro","start":60.0,"end":100.0,"id":"a81123998812431ebe03ec95fe16f2c6","stamped":true,"holder":"Media Preview Bridge"},{"type":"credits","start":1700.0,"end":1800.0,"id":"0cd91a24e2354accadafa3f4d5865b0f","stamped":true,"holder":"Media Preview Bridge"}],"changed_at":1790000030.0,"edl_path":"/mnt/shows/Lantern/Season 1/S01E02.edl","edl_text":"60.0001984 100.0001984 3\n1700.0001984 1800.0001984 3\n"}');
INSERT INTO "seen" VALUES('den','d4a7cead71241f99cb4ac552fa35cd46','/mnt/shows/Lantern/Season 1/S01E01.edl','{"markers":[{"type":"intro","start":60.0,"end":100.0,"id":"eaf43591f6234fd3b312e11866ac2861","stamped":true,"holder":"Media Preview Bridge"},{"type":"credits","start":1700.0,"end":1800.0,"id":"86ba84346e4b4d8999509b8e5286059d","stamped":true,"holder":"Media Preview Bridge"}],"changed_at":1790000030.0,"edl_path":"/mnt/shows/Lantern/Season 1/S01E01.edl","edl_text":"60.0001984 100.0001984 3\n1700.0001984 1800.0001984 3\n"}');
INSERT INTO "seen" VALUES('den','65737e2af888792bb8ec34fcbc3741f6','/mnt/shows/Lantern/Season 1/S01E03.edl','{"markers":[{"type":"intro","start":60.0,"end":100.0,"id":"32bc67e6193d4d9bbb5159a4f6659c55","stamped":true,"holder":"Media Preview Bridge"},{"type":"credits","start":1700.0,"end":1800.0,"id":"00965a11767d446da708deda5e5c6582","stamped":true,"holder":"Media Preview Bridge"}],"changed_at":1790000030.0,"edl_path":"/mnt/shows/Lantern/Season 1/S01E03.edl","edl_text":"60.0001984 100.0001984 3\n1700.0001984 1800.0001984 3\n"}');
CREATE TABLE series (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        identity INTEGER NOT NULL,
        server TEXT NOT NULL,
        series_id TEXT,
        name TEXT NOT NULL COLLATE NOCASE,
        id_in_doubt INTEGER NOT NULL DEFAULT 0,
        UNIQUE (server, series_id)
    );
INSERT INTO "series" VALUES(1,1,'den','22167be230556188484e21b63636dbbc','Harbour',0);
INSERT INTO "series" VALUES(2,2,'den','2193b21c07901298f045c8a8ed4f0a96','Lantern',0);
CREATE TABLE servers (name TEXT PRIMARY KEY, id TEXT NOT NULL, reach TEXT NOT NULL DEFAULT '[]');
INSERT INTO "servers" VALUES('den','4346346c9fb840f49eba625c0906b060','{"plugins":[{"name":"Media Preview Bridge","types":["intro","credits","recap","preview"],"one_per_type":false,"deletes":true,"deletes_any":false,"overwrites":false,"analyses":false},{"name":"Intro Skipper","types":["intro","credits","recap","preview"],"one_per_type":true,"deletes":true,"deletes_any":true,"overwrites":false,"analyses":true}],"advice":"","removal_advice":"","credits_have_end":true,"libraries":[{"id":"6e027c5407fe0acf1fc43ef5b869d6c8","name":"Shows","folders":["/media/Shows"],"disabled_providers":[]}],"running":["c2cb9bf97c5d4f1a9a072d6f5e5b0001","c83d86bba1e04c35a113e2101cf4ee6b"]}');
CREATE TABLE state_inputs (digest TEXT NOT NULL);
INSERT INTO "state_inputs" VALUES('2555eb86ddeabc6e0457badfb4594d8f16004ce79f5b8bf31bc14fb03b185f50');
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
INSERT INTO "theme_searches" VALUES(1,'den','00dcd78a6b850ae7c2a088f9d57d8380','d57f1698cacb4a1e0ffaa237740c02152b28f45001b858d04cf02595f6868abe','intro','found','',1790000030.0,1000000,3,7,0);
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
INSERT INTO "unfinished_searches" VALUES('den','2193b21c07901298f045c8a8ed4f0a96','credits','d4a7cead71241f99cb4ac552fa35cd46',2000000,X'0506');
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
CREATE INDEX imported_by_size ON imported (size);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('series',2);
INSERT INTO "sqlite_sequence" VALUES('scans',10);
INSERT INTO "sqlite_sequence" VALUES('themes',2);
COMMIT;
