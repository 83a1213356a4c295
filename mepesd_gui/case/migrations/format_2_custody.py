"""Format 2: who holds which file, and what binds the case to its audit log."""

import os

from sqlite_utils import Database

from mepesd_gui.records.evidence import printable

_MESSAGE_COLUMNS = ("sender", "sender_id", "sent", "chat")


def version_2_custody(db: Database) -> None:
    for statement in (
        # Where links in the evidence led, so that those places stay guarded after a link has gone.
        "CREATE TABLE linked_places (id INTEGER PRIMARY KEY, path BLOB NOT NULL UNIQUE)",
        "CREATE INDEX roots_by_path ON roots (path)",
        # An undone import keeps its row, so that its number in the audit log never means another.
        """CREATE TABLE imports (
            id INTEGER PRIMARY KEY, time TEXT NOT NULL, evidence TEXT NOT NULL,
            status TEXT NOT NULL CHECK (status IN ('started', 'finished', 'undone')))""",
        "ALTER TABLE users ADD COLUMN import_id INTEGER REFERENCES imports",
        "ALTER TABLE files ADD COLUMN import_id INTEGER REFERENCES imports",
        *(f"ALTER TABLE files ADD COLUMN {name} TEXT NOT NULL DEFAULT ''" for name in _MESSAGE_COLUMNS),
        # The folder, transcript or chat id by which import knows a person again after a rename or a merge.
        "CREATE TABLE origins (origin TEXT PRIMARY KEY, user_id INTEGER NOT NULL REFERENCES users)",
        "CREATE TABLE seal (name TEXT PRIMARY KEY, value BLOB NOT NULL)",
        "ALTER TABLE audit ADD COLUMN state TEXT",
        "PRAGMA user_version = 2",
    ):
        db.execute(statement)
    for number, path in db.execute("SELECT id, path FROM roots").fetchall():  # each root becomes one import
        root = printable(os.fsdecode(path))
        started = db.execute("SELECT MIN(time) FROM audit WHERE action = 'import started' AND detail = ?", [root])
        db.execute("INSERT INTO imports VALUES (?, ?, ?, 'finished')", [number, started.fetchone()[0] or "", root])
    db.execute("UPDATE files SET import_id = root_id")
    db.execute("UPDATE users SET import_id = (SELECT MIN(root_id) FROM files WHERE user_id = users.id)")
