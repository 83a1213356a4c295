"""Format 2: each file's readings, findings and status."""

from sqlite_utils import Database


def version_2_results(db: Database) -> None:
    # `excluded` holds the reason why the examiner left a file out. Such a file is neither examined nor judged.
    db.execute("ALTER TABLE files ADD COLUMN excluded TEXT")
    db.execute("PRAGMA user_version = 2")
