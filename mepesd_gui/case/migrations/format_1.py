"""The tables of format 1."""

from sqlite_utils import Database

APPLICATION_ID = int.from_bytes(b"MPSD")


def version_1(db: Database) -> None:
    for statement in (
        "CREATE TABLE details (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
        # Paths are bytes, since file names need not be valid UTF-8.
        "CREATE TABLE roots (id INTEGER PRIMARY KEY, path BLOB NOT NULL)",
        """CREATE TABLE users (
            id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE,
            tags TEXT NOT NULL DEFAULT '', notes TEXT NOT NULL DEFAULT '')""",
        """CREATE TABLE files (
            id INTEGER PRIMARY KEY, root_id INTEGER NOT NULL REFERENCES roots, user_id INTEGER REFERENCES users,
            location BLOB NOT NULL, member TEXT NOT NULL, path TEXT NOT NULL, size INTEGER NOT NULL, sha256 TEXT,
            format TEXT NOT NULL, width INTEGER NOT NULL, height INTEGER NOT NULL, camera TEXT NOT NULL,
            trailer TEXT NOT NULL, skip_reason TEXT, problem TEXT, scored INTEGER NOT NULL DEFAULT 0, score REAL)""",
        "CREATE INDEX files_by_user ON files (user_id)",
        "CREATE INDEX files_by_hash ON files (sha256)",
        "CREATE INDEX files_by_place ON files (root_id, location, member)",
        """CREATE TABLE runs (
            id INTEGER PRIMARY KEY, started TEXT NOT NULL, finished TEXT, status TEXT NOT NULL,
            program TEXT NOT NULL, device TEXT NOT NULL, settings TEXT NOT NULL, models TEXT NOT NULL)""",
        # `recipe` names everything that the result depends on: the kind of work, the models and the seed.
        """CREATE TABLE measurements (
            recipe TEXT NOT NULL, sha256 TEXT NOT NULL, run_id INTEGER NOT NULL REFERENCES runs,
            digest TEXT NOT NULL, domain TEXT NOT NULL, photograph INTEGER NOT NULL, examined REAL NOT NULL,
            quality INTEGER NOT NULL, jpeg_table TEXT NOT NULL, vector BLOB NOT NULL, tests BLOB NOT NULL,
            traces BLOB, shift_names TEXT NOT NULL, shifts BLOB NOT NULL, PRIMARY KEY (recipe, sha256))""",
        "CREATE INDEX measurements_by_hash ON measurements (sha256)",
        "CREATE TABLE findings (user_id INTEGER PRIMARY KEY REFERENCES users, finding TEXT NOT NULL)",
        """CREATE TABLE audit (
            id INTEGER PRIMARY KEY, time TEXT NOT NULL, actor TEXT NOT NULL, action TEXT NOT NULL,
            detail TEXT NOT NULL, hash TEXT NOT NULL)""",
        "CREATE TRIGGER audit_is_not_edited BEFORE UPDATE ON audit BEGIN SELECT RAISE(ABORT, 'append-only'); END",
        "CREATE TRIGGER audit_is_not_cut BEFORE DELETE ON audit BEGIN SELECT RAISE(ABORT, 'append-only'); END",
        f"PRAGMA application_id = {APPLICATION_ID}",
        "PRAGMA user_version = 1",
    ):
        db.execute(statement)
