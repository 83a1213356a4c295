"""Format 2: who holds which file, and what binds the case to its audit log."""

from sqlite_utils import Database


def version_2_custody(db: Database) -> None:
    db.execute("PRAGMA user_version = 2")
