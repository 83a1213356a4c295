"""Format 2: the examiner's notes, tags and exhibits."""

from sqlite_utils import Database


def version_2_notes(db: Database) -> None:
    db.execute(
        """CREATE TABLE file_notes (
            file_id INTEGER PRIMARY KEY REFERENCES files ON DELETE CASCADE, tags TEXT NOT NULL, note TEXT NOT NULL,
            exhibit INTEGER UNIQUE)"""
    )
    db.execute("PRAGMA user_version = 2")
