"""The audit log. Each entry's hash covers the one before, so an edit or a cut breaks the chain."""

import getpass
import hashlib
import json
from datetime import UTC, datetime

from sqlite_utils import Database

from mepesd_gui.records.evidence import AuditEntry, printable

HEAD = "audit head"


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _hash(previous: str, *fields: object) -> str:
    return hashlib.sha256(json.dumps([previous, *fields], default=repr).encode()).hexdigest()


def _actor() -> str:
    try:
        return printable(getpass.getuser())
    except (KeyError, OSError):
        return "unnamed account"


def head(db: Database) -> str:
    row = db.execute(
        "SELECT json_extract(value, '$') FROM details WHERE key = ? AND json_valid(value)", [HEAD]
    ).fetchone()
    return str(row[0]) if row else ""


def append(db: Database, action: str, detail: str, state: str) -> None:
    """Call inside the transaction that makes the change."""
    fields = (now(), _actor(), action, printable(detail), state)
    digest = _hash(head(db), *fields)
    db.execute(
        "INSERT INTO audit (time, actor, action, detail, state, hash) VALUES (?, ?, ?, ?, ?, ?)", [*fields, digest]
    )
    db.execute("REPLACE INTO details VALUES (?, ?)", [HEAD, json.dumps(digest)])


def entries(db: Database) -> list[AuditEntry]:
    return [
        AuditEntry(*row)
        for row in db.execute("SELECT id, time, actor, action, detail, hash, state FROM audit ORDER BY id")
    ]


def fault(db: Database) -> str | None:
    previous = ""
    for entry in entries(db):
        state = () if entry.state is None else (entry.state,)
        if entry.hash != _hash(previous, entry.time, entry.actor, entry.action, entry.detail, *state):
            return f"The audit log was altered at or before entry {entry.number}."
        previous = entry.hash
    return None if previous and previous == head(db) else "Entries are missing from the end of the audit log."
