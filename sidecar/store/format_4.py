"""The migration to database 4, in which one table holds every decision and one what servers were seen to serve."""

import json
from typing import Any

from sqlite_utils import Database

ADD = "INSERT INTO decisions (press, content_hash, type, question, choice, spans, actor) SELECT"
SPANS_OF_MARKERS = """(
    SELECT json_group_array(json_array(json_extract(value, '$.start'), ifnull(json_extract(value, '$.end'), runtime)))
    FROM json_each(markers)
    WHERE json_extract(value, '$.start')
        < ifnull(json_extract(value, '$.end'), iif(replaced.type = 'credits', runtime, 0))
)"""
# Presses are numbered below zero, in the order in which they stand, so that later ones come after them.
# The latest edit of a file's earlier contents is the one to review. A dismissal counts if it answered them all.
# A dismissal on a file whose content is not known goes to a stand-in content that has left that file.
SCRIPT = f"""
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
    CREATE INDEX decisions_by_content ON decisions (content_hash);
    CREATE INDEX decisions_by_size ON decisions (size);
    {ADD} -3, content_hash, type, 'copy', 'copy', spans, 'sidecar' FROM adopted;
    {ADD} -3, content_hash, type, 'owner', 'theirs', spans, 'sidecar' FROM adopted WHERE preferred;
    {ADD} -3, content_hash, type, 'owner', 'ours', {SPANS_OF_MARKERS}, 'sidecar' FROM (
        SELECT replaced.*, ifnull(runtime, 0) AS runtime FROM replaced LEFT JOIN files USING (server, source_id)
    ) AS replaced;
    {ADD} -3, content_hash, NULL, 'versions', 'anyway', '[]', 'sidecar' FROM published_anyway;
    {ADD} -2, content_hash, type, 'times', action, spans, 'sidecar' FROM earlier_edits WHERE action != '';
    {ADD} -1, content_hash, type, 'times', 'found', '[]', 'admin'
        FROM earlier_edits LEFT JOIN edits USING (content_hash, type) WHERE edits.action IS NULL;
    {ADD} -1, content_hash, type, 'times', edits.action, edits.spans, iif(undo.action IS NULL, 'sidecar', 'admin')
        FROM edits LEFT JOIN earlier_edits AS undo USING (content_hash, type)
        ORDER BY (SELECT max(id) FROM lineage WHERE content_hash = edits.content_hash) NULLS LAST;
    DELETE FROM reviewed WHERE EXISTS (
        SELECT 1 FROM lineage CROSS JOIN edits USING (content_hash) CROSS JOIN files USING (server, source_id)
        WHERE (server, source_id, type) = (reviewed.server, reviewed.source_id, reviewed.type)
            AND lineage.content_hash != files.content_hash AND NOT EXISTS (
                SELECT 1 FROM reviewed AS other WHERE (other.server, other.source_id, other.content_hash, other.type)
                    = (lineage.server, lineage.source_id, lineage.content_hash, edits.type)
            )
    );
    INSERT OR IGNORE INTO lineage SELECT NULL, server, source_id, '', 'unknown:' || source_id
        FROM reviewed JOIN files USING (server, source_id) WHERE files.content_hash = '';
    {ADD} DISTINCT -1, iif(files.content_hash = '', 'unknown:' || source_id, files.content_hash), type,
        'times', 'found', '[]', 'admin' FROM reviewed JOIN files USING (server, source_id)
        WHERE NOT EXISTS (
            SELECT 1 FROM decisions WHERE (content_hash, type, question) = (files.content_hash, reviewed.type, 'times')
        );
    UPDATE decisions SET (size, title) = (
        SELECT ifnull(max(size), 0), ifnull(max(title), '') FROM (
            SELECT size, title FROM imported WHERE content_hash = decisions.content_hash UNION ALL
            SELECT size, '' FROM adopted WHERE content_hash = decisions.content_hash UNION ALL
            SELECT size, '' FROM files WHERE content_hash = decisions.content_hash UNION ALL
            SELECT size, '' FROM scans WHERE content_hash = decisions.content_hash
        )
    );
    DELETE FROM imported WHERE types = '[]';

    DROP TABLE backfill;

    CREATE TABLE departures (
        server TEXT NOT NULL,
        source_id TEXT NOT NULL,
        content_hash TEXT NOT NULL,
        series INTEGER NOT NULL,
        name TEXT NOT NULL COLLATE NOCASE,
        runtime REAL NOT NULL,
        PRIMARY KEY (server, source_id, content_hash)
    );
    CREATE INDEX departures_by_name ON departures (server, name);
    INSERT OR IGNORE INTO departures
        SELECT server, source_id, content, series,
            iif(episode IS NULL, name, ifnull(season, 0) || 'x' || episode), runtime
        FROM files JOIN (
            SELECT server, source_id, content_hash AS content FROM lineage UNION
            SELECT server, source_id, content_hash FROM files WHERE gone_at IS NOT NULL
        ) USING (server, source_id) WHERE content IN (SELECT content_hash FROM decisions);

    CREATE TABLE seen (
        server TEXT NOT NULL,
        source_id TEXT NOT NULL,
        edl_path TEXT NOT NULL,
        record TEXT NOT NULL,
        PRIMARY KEY (server, source_id),
        FOREIGN KEY (server, source_id) REFERENCES files (server, source_id) ON DELETE CASCADE
    );
    CREATE INDEX seen_by_edl ON seen (edl_path) WHERE edl_path != '';
    INSERT INTO seen SELECT server, source_id, edl_path,
        seen_record(route, markers, unconfirmed, theirs, changed_at, edl_path, edl_text, edl_unconfirmed)
        FROM publications;

    ALTER TABLE files ADD COLUMN replaced INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE files ADD COLUMN obstacle TEXT NOT NULL DEFAULT '';
    ALTER TABLE files ADD COLUMN cause TEXT NOT NULL DEFAULT '';
    ALTER TABLE files ADD COLUMN sample TEXT NOT NULL DEFAULT '';
    UPDATE files SET stale = 1, replaced = scan_id IS NULL
        AND (server, source_id) IN (SELECT server, source_id FROM scans UNION SELECT server, source_id FROM lineage);
    CREATE INDEX files_unserved ON files (server, obstacle) WHERE obstacle != '';
    CREATE INDEX files_by_sample ON files (server, sample, source_id) WHERE sample != '';
    DROP INDEX files_dormant;

    UPDATE scans SET types = replace(types, '"held":', '"provisional":') WHERE instr(types, '"held":[{{');
    UPDATE scans SET method = 'partial' WHERE method = 'intro_only';
    UPDATE scans SET first_timestamp = runtime - duration
        WHERE first_timestamp = 0 AND duration > 0 AND runtime - duration BETWEEN 0.25 AND max(5, 0.02 * runtime)
        AND types GLOB '*"detector_version":1[,}}]*';
    ALTER TABLE types_off RENAME TO old_types_off;
    CREATE TABLE types_off (
        series INTEGER NOT NULL,
        series_name TEXT NOT NULL COLLATE NOCASE,
        type TEXT NOT NULL,
        episodes TEXT NOT NULL,
        PRIMARY KEY (series, series_name, type, episodes)
    );
    INSERT INTO types_off SELECT *, '[]' FROM old_types_off;
    DROP TABLE old_types_off;
    ALTER TABLE servers DROP COLUMN libraries;
    ALTER TABLE servers ADD COLUMN reach TEXT NOT NULL DEFAULT '';
    INSERT OR IGNORE INTO servers SELECT DISTINCT server, '', '' FROM files;
    ALTER TABLE adoptions RENAME TO old_adoptions;
    CREATE TABLE adoptions (server TEXT PRIMARY KEY, progress TEXT NOT NULL);
    INSERT INTO adoptions SELECT server, json_object(
        'passed', passed, 'total', total, 'files', files, 'finished', finished,
        'would_lose', json(iif(skipped, json_object(problem, skipped), '{{}}'))
    ) FROM old_adoptions
"""
PLAYBACKS = """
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
    CREATE INDEX playbacks_by_date ON playbacks (began_at, ready);
    CREATE INDEX playbacks_by_viewer ON playbacks (server, user_id, began_at, user);

    CREATE TABLE bulk_requests (id INTEGER PRIMARY KEY, server TEXT NOT NULL, item_ids TEXT NOT NULL)
"""
REPLACED_TABLES = "edits earlier_edits reviewed replaced published_anyway adopted lineage publications old_adoptions"


def migrate(db: Database) -> None:
    db.conn.create_function("seen_record", 8, _seen_record)
    for trigger in db.triggers:
        db.execute(f"DROP TRIGGER {trigger.name}")
    # For the sizes of the decisions, which would otherwise cost a pass over the scans each.
    db.execute("CREATE INDEX scans_by_content ON scans (content_hash)")
    for statement in f"{SCRIPT};{PLAYBACKS}".split(";"):
        db.execute(statement)
    db.execute("DROP INDEX scans_by_content")
    for table in REPLACED_TABLES.split():
        db.execute(f"DROP TABLE {table}")
    db.table("imported").transform(drop={"edits"})


def _seen_record(route: str, shown: str, unconfirmed: str, theirs: str, changed_at: float, *edl: Any) -> str:
    """Markers that were read back without a stamp are written again with one. An attempt has no id, and is no proof."""
    hidden = [one | {"hidden": True} for one in json.loads(unconfirmed) if one.get("id")]
    ours = [
        one | {"stamped": True, "holder": route, "needs_stamp": not one.get("stamped")}
        for one in (*json.loads(shown), *hidden)
    ]
    record = {"markers": ours + (json.loads(theirs) or []), "changed_at": changed_at, "recheck": True}
    return json.dumps(
        record | dict(zip(("edl_path", "edl_text", "edl_recheck"), edl, strict=True)), separators=(",", ":")
    )
