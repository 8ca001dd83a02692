BEGIN TRANSACTION;
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
INSERT INTO "_sqlite_migrations" VALUES(1,'sidecar','0001_first_schema','2027-01-02 18:12:06.007327+00:00');
INSERT INTO "_sqlite_migrations" VALUES(2,'sidecar','0002_result_for_each_type','2027-01-02 18:12:06.017281+00:00');
INSERT INTO "_sqlite_migrations" VALUES(3,'sidecar','0003_state_of_each_file','2027-01-02 18:12:06.213839+00:00');
INSERT INTO "_sqlite_migrations" VALUES(4,'sidecar','0004_three_records','2027-01-02 18:12:06.323347+00:00');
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
INSERT INTO "audit" VALUES(1,1790000000.0,'admin','turn preview off for the series','den','552dfc3a05f2cad94c8ec1ac6183321d','Harbour S01E01 - Episode 1');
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
INSERT INTO "complaints" VALUES(1,'den','102d9a6b8ce489ec74053695f0e6f745','e0d3b72f72183185c11356d4f280ceceb336622fbab3b4f4fbe6af73ca4dbcbc','credits',1700.0,1800.0,1750.0,1790000030.0,0);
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
INSERT INTO "decisions" VALUES(12,12,'5f1841cb3028ffda06b84caf9705b15dac24bcb13283c0c1747ea180ed0c63ca',1000000003,'Harbour S01E03 - Episode 3','intro','times','edit','[[5.0,25.0]]','admin',1790000000.0);
INSERT INTO "decisions" VALUES(13,13,'5f1841cb3028ffda06b84caf9705b15dac24bcb13283c0c1747ea180ed0c63ca',1000000003,'Harbour S01E03 - Episode 3','intro','times','delete','[]','admin',1790000000.0);
INSERT INTO "decisions" VALUES(14,14,'5f1841cb3028ffda06b84caf9705b15dac24bcb13283c0c1747ea180ed0c63ca',1000000003,'Harbour S01E03 - Episode 3','credits','times','pin','[[1700.0,1800.0]]','admin',1790000000.0);
INSERT INTO "decisions" VALUES(15,15,'5f1841cb3028ffda06b84caf9705b15dac24bcb13283c0c1747ea180ed0c63ca',1000000003,'Harbour S01E03 - Episode 3','recap','times','edit','[[30.0,50.0]]','admin',1790000000.0);
INSERT INTO "decisions" VALUES(16,16,'5f1841cb3028ffda06b84caf9705b15dac24bcb13283c0c1747ea180ed0c63ca',1000000003,'Harbour S01E03 - Episode 3','recap','times',NULL,'[]','undo',1790000000.0);
INSERT INTO "decisions" VALUES(17,17,'80fbe367860b6e61741c2d15c38b7fc5b9801fcd087af49230127649d8657dd8',1000000004,'Harbour S01E04 - Episode 4','intro','times','edit','[[20.0,55.0]]','admin',1790000000.0);
INSERT INTO "decisions" VALUES(18,18,'80fbe367860b6e61741c2d15c38b7fc5b9801fcd087af49230127649d8657dd8',1000000004,'Harbour S01E04 - Episode 4','credits','times','edit','[[1750.0,1800.0]]','admin',1790000000.0);
INSERT INTO "decisions" VALUES(19,19,'d390c17d98875ba263cd44659ce210df4a4a8a953575ca60add2b5e38e2b369d',2000000000,'Harbour S01E04 - Episode 4','intro','times','found','[]','admin',1790000000.0);
INSERT INTO "decisions" VALUES(20,20,'081e8cf1067d8457a5c815361c766516ed650a2a5b289e6dd187ac1ebe181c79',1000000005,'Harbour S01E05 - Episode 5',NULL,'versions','anyway','[]','admin',1790000000.0);
INSERT INTO "decisions" VALUES(21,21,'36150ffd508bd76e724cb68f2bc684ea6d28b0f0b48eb7f0e17528d28e045152',1000000000,'Harbour S01E01 - Episode 1','intro','times','edit','[[10.0,55.0]]','sidecar',1.79891353568682479859e+09);
INSERT INTO "decisions" VALUES(22,22,'ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff',2000000000,'Tide','intro','times','delete','[]','sidecar',1.7989135356869525909e+09);
CREATE TABLE departures (
        server TEXT NOT NULL,
        source_id TEXT NOT NULL,
        content_hash TEXT NOT NULL,
        series INTEGER NOT NULL,
        name TEXT NOT NULL COLLATE NOCASE,
        runtime REAL NOT NULL,
        PRIMARY KEY (server, source_id, content_hash)
    );
INSERT INTO "departures" VALUES('den','4eacb6039147d7d1d088c75243607ab8','80fbe367860b6e61741c2d15c38b7fc5b9801fcd087af49230127649d8657dd8',1,'1x4',1800.0);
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
INSERT INTO "files" VALUES('den','552dfc3a05f2cad94c8ec1ac6183321d','552dfc3a05f2cad94c8ec1ac6183321d','552dfc3a05f2cad94c8ec1ac6183321d','episode','Episode 1','e47bc18709a028c0314c3c1aa70bc8ea','Harbour',1,1,NULL,'/media/Shows/Harbour/Season 1/S01E01.mkv',300000,1800.0,'13097b585a884e1cb04f76a21f9793a0',1,'d989f350582d7a229b0b23e534a66eaf4c91e418d52b26f237ce6d771a6e2656',NULL,0,'','10f4a54682f4f08e','[]',1,'published+disagreements+story+compared+differs+copying',0,0,'','','cc57dc58294976013a7167a54d193f25/theirs');
INSERT INTO "files" VALUES('den','4fa071100bcd7292945ccf601b1776c9','4fa071100bcd7292945ccf601b1776c9','4fa071100bcd7292945ccf601b1776c9','episode','Episode 2','e47bc18709a028c0314c3c1aa70bc8ea','Harbour',1,2,NULL,'/media/Shows/Harbour/Season 1/S01E02.mkv',300008,1800.0,'4865aa72b08d4af5814fcc5a6131d539',NULL,'719ce792d261534377bdf26c09fbe210e13ccc5d879fd6b2450b6185bd09e21f',NULL,0,'','8ed54ed7694062c5','[]',1,'partly_published+copying',0,0,'','','cc57dc58294976013a7167a54d193f25/theirs');
INSERT INTO "files" VALUES('den','99680a2378905559ab229cccc40e2824','99680a2378905559ab229cccc40e2824','99680a2378905559ab229cccc40e2824','episode','Episode 3','e47bc18709a028c0314c3c1aa70bc8ea','Harbour',1,3,NULL,'/media/Shows/Harbour/Season 1/S01E03.mkv',1000000003,1800.0,'5583f3d4bbd24fd88849dba29ed753d4',2,'5f1841cb3028ffda06b84caf9705b15dac24bcb13283c0c1747ea180ed0c63ca',NULL,0,'','e6183df6dfc8a660','[]',1,'published',0,0,'','','cc57dc58294976013a7167a54d193f25/Media Preview Bridge');
INSERT INTO "files" VALUES('den','4eacb6039147d7d1d088c75243607ab8','4eacb6039147d7d1d088c75243607ab8','4eacb6039147d7d1d088c75243607ab8','episode','Episode 4','e47bc18709a028c0314c3c1aa70bc8ea','Harbour',1,4,NULL,'/media/Shows/Harbour/Season 1/S01E04.mkv',2000000000,1850.0,'44c9b1909f4c411f8b2b4ac6418a8045',4,'d390c17d98875ba263cd44659ce210df4a4a8a953575ca60add2b5e38e2b369d',NULL,0,'','6ebc6d8cd3583f98','[]',1,'held+attention+held',0,0,'','','cc57dc58294976013a7167a54d193f25/Media Preview Bridge');
INSERT INTO "files" VALUES('den','8c0291a1e9044a4e21963db7157e29b4','8c0291a1e9044a4e21963db7157e29b4','8c0291a1e9044a4e21963db7157e29b4','episode','Episode 5','e47bc18709a028c0314c3c1aa70bc8ea','Harbour',1,5,NULL,'/media/Shows/Harbour/Season 1/S01E05.mkv',1000000005,1800.0,'31ce662ad53846a594f89d7c4abc77ce',5,'081e8cf1067d8457a5c815361c766516ed650a2a5b289e6dd187ac1ebe181c79',NULL,0,'','','[{"key":["den","8c0291a1e9044a4e21963db7157e29b4"],"version_id":"8c0291a1e9044a4e21963db7157e29b4","path":"/media/Shows/Harbour/Season 1/S01E05.mkv","signature":{"size":1000000005,"runtime":1800.0,"tag":"31ce662ad53846a594f89d7c4abc77ce"},"obstacle":"","link_path":"","is_stream":false,"subtitle_files":[]},{"key":["den","3f170a64801d347b6f5ccd03af6b0783"],"version_id":"3f170a64801d347b6f5ccd03af6b0783","path":"/media/Shows/Harbour/Season 1/S01E05 - Version 2.mkv","signature":{"size":1000000000,"runtime":2000.0,"tag":"832cc45f2fde46a1a1b04b5c402f53ee"},"obstacle":"","link_path":"","is_stream":false,"subtitle_files":[]}]',1,'published',0,0,'','','cc57dc58294976013a7167a54d193f25/Media Preview Bridge');
INSERT INTO "files" VALUES('den','b52ce8bbe6af0e2389fc9b8640530763','b52ce8bbe6af0e2389fc9b8640530763','b52ce8bbe6af0e2389fc9b8640530763','episode','Episode 2','369fd2463a7a567299090ac931996098','Lantern',1,2,NULL,'/media/Shows/Lantern/Season 1/S01E02.mkv',100000002,1800.0,'e1070ad46c6041998196b0bea4165bf6',8,'d57f1698cacb4a1e0ffaa237740c02152b28f45001b858d04cf02595f6868abe',NULL,0,'','030a9f6de4733e85','[]',2,'published',0,0,'','','cc57dc58294976013a7167a54d193f25/Media Preview Bridge');
INSERT INTO "files" VALUES('den','102d9a6b8ce489ec74053695f0e6f745','102d9a6b8ce489ec74053695f0e6f745','102d9a6b8ce489ec74053695f0e6f745','episode','Episode 1','369fd2463a7a567299090ac931996098','Lantern',1,1,NULL,'/media/Shows/Lantern/Season 1/S01E01.mkv',100000001,1800.0,'77dff2f539c34fe1ae75f9e55837650c',9,'e0d3b72f72183185c11356d4f280ceceb336622fbab3b4f4fbe6af73ca4dbcbc',NULL,0,'','faeab05e4540a996','[]',2,'published+attention',0,0,'','','cc57dc58294976013a7167a54d193f25/Media Preview Bridge');
INSERT INTO "files" VALUES('den','a8ab1355853e4cc1ed79fff7ef0e367e','a8ab1355853e4cc1ed79fff7ef0e367e','a8ab1355853e4cc1ed79fff7ef0e367e','episode','Episode 3','369fd2463a7a567299090ac931996098','Lantern',1,3,NULL,'/media/Shows/Lantern/Season 1/S01E03.mkv',100000003,1800.0,'7849bdab343242ae8635c8072e9cd679',10,'a1fa164df974c184b367b663b7f59a9ee5f34bcb22058a4a33ba205b1df70a69',NULL,0,'','0def5b7e1e8fff36','[]',2,'published',0,0,'','','cc57dc58294976013a7167a54d193f25/Media Preview Bridge');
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
INSERT INTO "scans" VALUES(1,'den','552dfc3a05f2cad94c8ec1ac6183321d',300000,1800.0,'13097b585a884e1cb04f76a21f9793a0','d989f350582d7a229b0b23e534a66eaf4c91e418d52b26f237ce6d771a6e2656','found',1800.0,0.0,'','[{"type":"intro","status":"found","segments":[{"type":"intro","start":300.0,"end":360.0,"source":"theme","confidence":0.9,"evidence":"The theme plays here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"credits","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]}]','full','next_up',1790000000.0,1.0,2000000,20);
INSERT INTO "scans" VALUES(2,'den','99680a2378905559ab229cccc40e2824',1000000003,1800.0,'5583f3d4bbd24fd88849dba29ed753d4','5f1841cb3028ffda06b84caf9705b15dac24bcb13283c0c1747ea180ed0c63ca','found',1800.0,0.0,'','[{"type":"intro","status":"found","segments":[{"type":"intro","start":60.0,"end":100.0,"source":"theme","confidence":0.9,"evidence":"The theme plays here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"credits","status":"found","segments":[{"type":"credits","start":1700.0,"end":1800.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]}]','full','next_up',1790000000.0,1.0,2000000,20);
INSERT INTO "scans" VALUES(3,'den','4eacb6039147d7d1d088c75243607ab8',1000000004,1800.0,'21acb06f02404c189826b7e71d71c460','80fbe367860b6e61741c2d15c38b7fc5b9801fcd087af49230127649d8657dd8','found',1800.0,0.0,'','[{"type":"intro","status":"found","segments":[{"type":"intro","start":60.0,"end":100.0,"source":"theme","confidence":0.9,"evidence":"The theme plays here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"credits","status":"found","segments":[{"type":"credits","start":1700.0,"end":1800.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]}]','full','next_up',1790000000.0,1.0,2000000,20);
INSERT INTO "scans" VALUES(4,'den','4eacb6039147d7d1d088c75243607ab8',2000000000,1850.0,'44c9b1909f4c411f8b2b4ac6418a8045','d390c17d98875ba263cd44659ce210df4a4a8a953575ca60add2b5e38e2b369d','found',1850.0,0.0,'','[{"type":"intro","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"credits","status":"found","segments":[{"type":"credits","start":1760.0,"end":1850.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]}]','full','next_up',1790000000.0,1.0,2000000,20);
INSERT INTO "scans" VALUES(5,'den','8c0291a1e9044a4e21963db7157e29b4',1000000005,1800.0,'31ce662ad53846a594f89d7c4abc77ce','081e8cf1067d8457a5c815361c766516ed650a2a5b289e6dd187ac1ebe181c79','found',1800.0,0.0,'','[{"type":"intro","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"credits","status":"found","segments":[{"type":"credits","start":1700.0,"end":1800.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]}]','full','next_up',1790000000.0,1.0,2000000,20);
INSERT INTO "scans" VALUES(6,'den','b52ce8bbe6af0e2389fc9b8640530763',100000002,1800.0,'e1070ad46c6041998196b0bea4165bf6','d57f1698cacb4a1e0ffaa237740c02152b28f45001b858d04cf02595f6868abe','found',1800.0,0.0,'','[{"type":"credits","status":"found","segments":[{"type":"credits","start":1700.0,"end":1800.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"intro","status":"unsure","segments":[],"note":"No theme is known yet.","wants_theme":true,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]}]','full','next_episode',1790000030.0,0.0,2000000,0);
INSERT INTO "scans" VALUES(7,'den','102d9a6b8ce489ec74053695f0e6f745',100000001,1800.0,'77dff2f539c34fe1ae75f9e55837650c','e0d3b72f72183185c11356d4f280ceceb336622fbab3b4f4fbe6af73ca4dbcbc','found',1800.0,0.0,'','[{"type":"credits","status":"found","segments":[{"type":"credits","start":1700.0,"end":1800.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"intro","status":"unsure","segments":[],"note":"No theme is known yet.","wants_theme":true,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]}]','full','playing',1790000030.0,0.0,2000000,0);
INSERT INTO "scans" VALUES(8,'den','b52ce8bbe6af0e2389fc9b8640530763',100000002,1800.0,'e1070ad46c6041998196b0bea4165bf6','d57f1698cacb4a1e0ffaa237740c02152b28f45001b858d04cf02595f6868abe','found',1800.0,0.0,'','[{"type":"credits","status":"found","segments":[{"type":"credits","start":1700.0,"end":1800.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"intro","status":"found","segments":[{"type":"intro","start":60.0,"end":100.0,"source":"theme","confidence":0.9,"evidence":"The theme plays here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":1,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]}]','partial','next_episode',1790000030.0,0.0,1000000,0);
INSERT INTO "scans" VALUES(9,'den','102d9a6b8ce489ec74053695f0e6f745',100000001,1800.0,'77dff2f539c34fe1ae75f9e55837650c','e0d3b72f72183185c11356d4f280ceceb336622fbab3b4f4fbe6af73ca4dbcbc','found',1800.0,0.0,'','[{"type":"credits","status":"found","segments":[{"type":"credits","start":1700.0,"end":1800.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"intro","status":"found","segments":[{"type":"intro","start":60.0,"end":100.0,"source":"theme","confidence":0.9,"evidence":"The theme plays here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":1,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]}]','partial','playing',1790000030.0,0.0,1000000,0);
INSERT INTO "scans" VALUES(10,'den','a8ab1355853e4cc1ed79fff7ef0e367e',100000003,1800.0,'7849bdab343242ae8635c8072e9cd679','a1fa164df974c184b367b663b7f59a9ee5f34bcb22058a4a33ba205b1df70a69','found',1800.0,0.0,'','[{"type":"credits","status":"found","segments":[{"type":"credits","start":1700.0,"end":1800.0,"source":"lettering","confidence":0.9,"evidence":"Names roll here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"intro","status":"found","segments":[{"type":"intro","start":60.0,"end":100.0,"source":"theme","confidence":0.9,"evidence":"The theme plays here."}],"note":"","wants_theme":false,"detector_version":3,"newest_theme":1,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"preview","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]},{"type":"recap","status":"absent","segments":[],"note":"","wants_theme":false,"detector_version":3,"newest_theme":0,"theme_near":null,"theme":"","taught":false,"byte_limit":0,"subtitles_tag":"","held":[]}]','full','lookahead',1790000030.0,0.0,2000000,0);
CREATE TABLE seen (
        server TEXT NOT NULL,
        source_id TEXT NOT NULL,
        edl_path TEXT NOT NULL,
        record TEXT NOT NULL,
        PRIMARY KEY (server, source_id),
        FOREIGN KEY (server, source_id) REFERENCES files (server, source_id) ON DELETE CASCADE
    );
INSERT INTO "seen" VALUES('den','552dfc3a05f2cad94c8ec1ac6183321d','/mnt/shows/Harbour/Season 1/S01E01.edl','{"markers":[{"type":"intro","start":300.0,"end":360.0,"id":"c53efb8f3e1e42e29bda2e9a5c049c65","stamped":true,"holder":"Media Preview Bridge"},{"type":"credits","start":1700.0,"end":1800.0,"id":"570f0ed8c9264b53a153d71e9a71df45","holder":"Intro Skipper"}],"changed_at":1790000000.0,"to_restore":[{"type":"intro","start":10.0,"end":70.0}],"edl_path":"/mnt/shows/Harbour/Season 1/S01E01.edl","edl_text":"300.0004543 360.0004543 3\n1700.0004543 1800.0004543 3\n"}');
INSERT INTO "seen" VALUES('den','4fa071100bcd7292945ccf601b1776c9','/mnt/shows/Harbour/Season 1/S01E02.edl','{"markers":[{"type":"intro","start":11.0,"end":71.0,"id":"434d0752df3b435c89771640c60a778f","holder":"Intro Skipper"},{"type":"credits","start":1700.0,"end":1800.0,"id":"fd3dcd807c8644dd9b531f79414a5233","holder":"Intro Skipper"}],"edl_path":"/mnt/shows/Harbour/Season 1/S01E02.edl","edl_text":"11.0004474 71.0004474 3\n1700.0004474 1800.0004474 3\n"}');
INSERT INTO "seen" VALUES('den','99680a2378905559ab229cccc40e2824','/mnt/shows/Harbour/Season 1/S01E03.edl','{"markers":[{"type":"credits","start":1700.0,"end":1800.0,"id":"483c51968396430c98ed9e7ae836585d","stamped":true,"holder":"Media Preview Bridge"}],"changed_at":1790000000.0,"edl_path":"/mnt/shows/Harbour/Season 1/S01E03.edl","edl_text":"1700.0004809 1800.0004809 3\n"}');
INSERT INTO "seen" VALUES('den','4eacb6039147d7d1d088c75243607ab8','/mnt/shows/Harbour/Season 1/S01E04.edl','{"markers":[{"type":"credits","start":1760.0,"end":1850.0,"id":"d578bd7abd97496e91bfa53c11dbc1e9","stamped":true,"holder":"Media Preview Bridge"}],"changed_at":1790000000.0,"edl_path":"/mnt/shows/Harbour/Season 1/S01E04.edl","edl_text":"1760.0004467 1850.0004467 3\n"}');
INSERT INTO "seen" VALUES('den','8c0291a1e9044a4e21963db7157e29b4','/mnt/shows/Harbour/Season 1/S01E05.edl','{"markers":[{"type":"credits","start":1700.0,"end":1800.0,"id":"d6de84d5c45c472f8f78fe19bbdfad21","stamped":true,"holder":"Media Preview Bridge"}],"changed_at":1790000000.0,"edl_path":"/mnt/shows/Harbour/Season 1/S01E05.edl","edl_text":"1700.0004809 1800.0004809 3\n"}');
INSERT INTO "seen" VALUES('den','b52ce8bbe6af0e2389fc9b8640530763','/mnt/shows/Lantern/Season 1/S01E02.edl','{"markers":[{"type":"intro","start":60.0,"end":100.0,"id":"8437be45f09542ba8a05993a3da9caff","stamped":true,"holder":"Media Preview Bridge"},{"type":"credits","start":1700.0,"end":1800.0,"id":"d405ca6d53bf4ed2b78f1bd9581c1391","stamped":true,"holder":"Media Preview Bridge"}],"changed_at":1790000030.0,"edl_path":"/mnt/shows/Lantern/Season 1/S01E02.edl","edl_text":"60.0001984 100.0001984 3\n1700.0001984 1800.0001984 3\n"}');
INSERT INTO "seen" VALUES('den','102d9a6b8ce489ec74053695f0e6f745','/mnt/shows/Lantern/Season 1/S01E01.edl','{"markers":[{"type":"intro","start":60.0,"end":100.0,"id":"44d718b5cdd646988ccff40beff166e2","stamped":true,"holder":"Media Preview Bridge"},{"type":"credits","start":1700.0,"end":1800.0,"id":"8b44e5649f6a47a6be0d884ef87de54a","stamped":true,"holder":"Media Preview Bridge"}],"changed_at":1790000030.0,"edl_path":"/mnt/shows/Lantern/Season 1/S01E01.edl","edl_text":"60.0001984 100.0001984 3\n1700.0001984 1800.0001984 3\n"}');
INSERT INTO "seen" VALUES('den','a8ab1355853e4cc1ed79fff7ef0e367e','/mnt/shows/Lantern/Season 1/S01E03.edl','{"markers":[{"type":"intro","start":60.0,"end":100.0,"id":"2618fb7f573641a487715c41c046e762","stamped":true,"holder":"Media Preview Bridge"},{"type":"credits","start":1700.0,"end":1800.0,"id":"07682284e174483889cafdee0fdd0795","stamped":true,"holder":"Media Preview Bridge"}],"changed_at":1790000030.0,"edl_path":"/mnt/shows/Lantern/Season 1/S01E03.edl","edl_text":"60.0001984 100.0001984 3\n1700.0001984 1800.0001984 3\n"}');
CREATE TABLE series (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        identity INTEGER NOT NULL,
        server TEXT NOT NULL,
        series_id TEXT,
        name TEXT NOT NULL COLLATE NOCASE,
        id_in_doubt INTEGER NOT NULL DEFAULT 0,
        UNIQUE (server, series_id)
    );
INSERT INTO "series" VALUES(1,1,'den','e47bc18709a028c0314c3c1aa70bc8ea','Harbour',0);
INSERT INTO "series" VALUES(2,2,'den','369fd2463a7a567299090ac931996098','Lantern',0);
CREATE TABLE servers (name TEXT PRIMARY KEY, id TEXT NOT NULL, reach TEXT NOT NULL DEFAULT '');
INSERT INTO "servers" VALUES('den','ec7cea515bab404386b6ee8b9ee7c2b5','{"plugins":[{"name":"Media Preview Bridge","types":["intro","credits","recap","preview"],"one_per_type":false,"deletes":true,"deletes_any":false,"overwrites":false,"analyses":false},{"name":"Intro Skipper","types":["intro","credits","recap","preview"],"one_per_type":true,"deletes":true,"deletes_any":true,"overwrites":false,"analyses":true}],"advice":"","removal_advice":"","credits_have_end":true,"libraries":[{"id":"cc57dc58294976013a7167a54d193f25","name":"Shows","folders":["/media/Shows"],"disabled_providers":[]}],"running":["c2cb9bf97c5d4f1a9a072d6f5e5b0001","c83d86bba1e04c35a113e2101cf4ee6b"]}');
CREATE TABLE state_inputs (digest TEXT NOT NULL);
INSERT INTO "state_inputs" VALUES('c3463ce83351ee29004439688ab198a61337ac2eeb58e00d140de4ba3cd6ef79');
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
INSERT INTO "theme_searches" VALUES(1,'den','b52ce8bbe6af0e2389fc9b8640530763','d57f1698cacb4a1e0ffaa237740c02152b28f45001b858d04cf02595f6868abe','intro','found','',1790000030.0,1000000,3,7,0);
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
INSERT INTO "unfinished_searches" VALUES('den','369fd2463a7a567299090ac931996098','credits','102d9a6b8ce489ec74053695f0e6f745',2000000,X'0506');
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
