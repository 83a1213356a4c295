"""Format 4: the arrangement of each file's parts, which orders an analysis."""

from sqlite_utils import Database


def version_4(db: Database) -> None:
    db.execute("ALTER TABLE files ADD COLUMN arrangement TEXT NOT NULL DEFAULT ''")
    db.execute("PRAGMA user_version = 4")
