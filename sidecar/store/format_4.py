"""The migration to the fourth format."""

from sqlite_utils import Database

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


def migrate(db: Database) -> None:
    # executescript would commit, and so break the migration's transaction.
    for statement in PLAYBACKS.split(";"):
        db.execute(statement)
