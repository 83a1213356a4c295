"""The audit log. Each entry's hash covers the one before, so an edit or a cut breaks the chain."""

import getpass
import hashlib
import json
from datetime import UTC, datetime

from sqlite_utils import Database

from mepesd_gui.records.evidence import AuditEntry, printable

_HEAD = "audit head"


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _hash(previous: str, *fields: object) -> str:
    return hashlib.sha256(json.dumps([previous, *fields]).encode()).hexdigest()


def _actor() -> str:
    try:
        return printable(getpass.getuser())
    except (KeyError, OSError):
        return "unnamed account"


def head(db: Database) -> str:
    row = db.execute("SELECT value FROM details WHERE key = ?", [_HEAD]).fetchone()
    return json.loads(row[0]) if row else ""


def append(db: Database, action: str, detail: str) -> None:
    """Call inside the transaction that makes the change."""
    fields = (now(), _actor(), action, printable(detail))
    digest = _hash(head(db), *fields)
    db.execute("INSERT INTO audit (time, actor, action, detail, hash) VALUES (?, ?, ?, ?, ?)", [*fields, digest])
    db.execute("REPLACE INTO details VALUES (?, ?)", [_HEAD, json.dumps(digest)])


def entries(db: Database) -> list[AuditEntry]:
    return [
        AuditEntry(*row) for row in db.execute("SELECT id, time, actor, action, detail, hash FROM audit ORDER BY id")
    ]


def fault(db: Database) -> str | None:
    previous = ""
    for entry in entries(db):
        if entry.hash != _hash(previous, entry.time, entry.actor, entry.action, entry.detail):
            return f"The audit log was altered at or before entry {entry.number}."
        previous = entry.hash
    return None if previous and previous == head(db) else "Entries are missing from the end of the audit log."
