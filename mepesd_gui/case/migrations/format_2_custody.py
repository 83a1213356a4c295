"""Format 2: who holds which file, and what binds the case to its audit log."""

from sqlite_utils import Database


def version_2_custody(db: Database) -> None:
    # Where links in the evidence led, so that those places stay guarded after a link has gone.
    db.execute("CREATE TABLE linked_places (id INTEGER PRIMARY KEY, path BLOB NOT NULL UNIQUE)")
    db.execute("PRAGMA user_version = 2")
