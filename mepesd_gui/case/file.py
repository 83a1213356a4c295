"""Create, recognise, open and lock a case file."""

import os
import sqlite3
import stat
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from pathlib import Path

from sqlite_utils import Database

from mepesd_gui.case import audit
from mepesd_gui.case.migrations.format_1 import APPLICATION_ID
from mepesd_gui.case.schema import FORMAT_VERSION, migrations
from mepesd_gui.case.seal import Seal
from mepesd_gui.case.store import Case
from mepesd_gui.records.errors import CaseError
from mepesd_gui.records.evidence import file_uri

_WAIT_SECONDS = 30  # for another connection's transaction
_LOCK_SECONDS = 0.2  # a reader that asks whether work is running holds the lock for a moment
_OWNER_ONLY = 0o600
_CACHE_KILOBYTES = 64_000  # holds the indexes of 100,000 files, which are read at random since hashes are their keys


def _connect(path: Path, options: str, timeout: float = _WAIT_SECONDS) -> sqlite3.Connection:
    return sqlite3.connect(
        f"{file_uri(path.absolute())}?{options}", uri=True, timeout=timeout, isolation_level="IMMEDIATE"
    )


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            raise CaseError(
                f"Cannot write {path}: the disk is full or failing. What was stored is safe; free some space "
                "and run again."
            ) from None
        if name.startswith("SQLITE_BUSY"):
            raise CaseError(f"{path} is in use by another program. Try again when it has finished.") from None
        if name.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN")):
            raise CaseError(f"Cannot write {path}: the file or its folder is read-only or missing.") from None
        if name.startswith("SQLITE_CORRUPT"):
            raise CaseError(f"{path} is damaged ({error}). Restore it from a backup.") from None
        if str(error).startswith(("no such table", "no such column", "Could not decode")):
            raise CaseError(f"{path} was altered by another program ({error}). Restore it from a backup.") from None
        if name == "SQLITE_NOTADB":
            raise CaseError(f"{path} is not a MEPESD case file.") from None
        raise


def _version(connection: sqlite3.Connection, path: Path) -> int:
    if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise CaseError(f"{path} is not a MEPESD case file.")
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise CaseError(
            f"{path} was made by a newer version of MEPESD (format {version}; this one reads up to "
            f"{FORMAT_VERSION}). Upgrade to open it."
        )
    return version


def is_read_only(path: Path) -> bool:
    if sys.platform == "win32":  # it marks Documents and Desktop read-only although they can be written, so try
        with suppress(OSError), path.open("r+b"):
            return False
        return True
    return not all(
        os.access(each, os.W_OK) and each.stat().st_mode & stat.S_IWUSR for each in (path, path.absolute().parent)
    )


def create_case(path: Path) -> None:
    """The file appears whole or not at all. Only its owner may read it, and SQLite gives its journal the same mode."""
    if path.exists():
        raise CaseError(f"{path} already exists, and a case is never overwritten.")
    partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
    try:
        with suppress(OSError):  # SQLite says why, below
            partial.unlink(missing_ok=True)
            partial.touch(_OWNER_ONLY, exist_ok=False)
        with _explained(path), closing(_connect(partial, "mode=rw")) as connection:
            db = Database(connection, execute_plugins=False)
            with db.atomic():
                migrations.apply(db)
                Seal(db).begin("case created", path.name)
        partial.rename(path)
    finally:
        with suppress(OSError):
            partial.unlink()


def _is_sealed(db: Database) -> bool:
    return "state" in db["audit"].columns_dict and any(entry.state for entry in audit.entries(db))


def _upgrade(db: Database, path: Path, seal: bool) -> None:
    """All steps or none. A sealed case is never sealed afresh, which would cover an earlier edit."""
    with db.conn:
        db.execute("BEGIN IMMEDIATE")
        if (version := _version(db.conn, path)) == FORMAT_VERSION:  # another connection was quicker
            return
        entry, sealed = ("case upgraded", f"from format {version} to {FORMAT_VERSION}"), _is_sealed(db)
        with Seal(db).carried_over(*entry) if seal and sealed else nullcontext():
            migrations.apply(db)
        if seal and not sealed:
            Seal(db).begin(*entry)


@contextmanager
def open_case(path: Path, write: bool = False) -> Iterator[Case]:
    """A connection for this thread. A foreign or newer file is refused before anything can touch it."""
    if not path.is_file():
        raise CaseError(f"{path} is not a MEPESD case file." if path.exists() else f"There is no case file at {path}.")
    with _explained(path):
        # A file in the middle of a transaction can look damaged from outside; it is checked again below.
        with suppress(sqlite3.DatabaseError), closing(_connect(path, "mode=ro&immutable=1")) as connection:
            _version(connection, path)
        read_only = is_read_only(path)
        if write and read_only:
            raise CaseError(f"{path} is read-only. Copy it to a writable folder to change it.")
        with closing(_connect(path, "mode=ro" if read_only else "mode=rw")) as connection:
            outdated = _version(connection, path) < FORMAT_VERSION
            db = Database(connection, execute_plugins=False)
            original = None
            if outdated and read_only:  # upgrade a copy in memory
                original, db = db if _is_sealed(db) else None, Database(memory=True, execute_plugins=False)
                connection.backup(db.conn)
            if outdated:
                _upgrade(db, path, seal=not read_only)
            db.execute("PRAGMA foreign_keys = ON")
            db.execute("PRAGMA temp_store = MEMORY")  # nothing of the case goes to the temporary folder
            db.execute(f"PRAGMA cache_size = -{_CACHE_KILOBYTES}")
            yield Case(db, read_only, outdated and read_only and not original, original)


@contextmanager
def work_on_case(path: Path) -> Iterator[Case]:
    """Open for long work, which only one instance may do at a time. The system frees the lock of a killed one."""
    lock_path = path.resolve().with_name(f"{path.resolve().name}-lock")
    with open_case(path, write=True) as case, closing(_connect(lock_path, "mode=rwc", _LOCK_SECONDS)) as lock:
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_BUSY":
                raise
            raise CaseError(f"Another MEPESD is already working on {path}. Try again when it has finished.") from None
        try:
            yield case
        finally:
            with suppress(OSError):  # Windows keeps an open file
                lock_path.unlink()
