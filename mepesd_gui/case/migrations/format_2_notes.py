"""Format 2: the examiner's notes, tags and exhibits."""

from sqlite_utils import Database


def version_2_notes(db: Database) -> None:
    db.execute("PRAGMA user_version = 2")
