"""Read and write an open case."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from mepesd_gui.case import audit
from mepesd_gui.case.results import Results
from mepesd_gui.records.evidence import NOT_YET_ANALYSED, AuditEntry, EvidenceFile, Header, Place, User

_WHY_NOT = f"COALESCE(skip_reason, CASE WHEN scored THEN NULL ELSE COALESCE(problem, '{NOT_YET_ANALYSED}') END)"
_PAGE = 500


class Case:
    def __init__(self, db: Database, read_only: bool) -> None:
        self._db = db
        self.read_only = read_only
        self.results = Results(db)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Takes the write lock at once: a transaction that read first could not wait for it."""
        with self._db.conn:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Reads inside see one state of the case."""
        with self._db.atomic():
            yield

    # Details and the audit log

    def detail(self, key: str, default: Any = None) -> Any:
        row = self._db.execute("SELECT value FROM details WHERE key = ?", [key]).fetchone()
        return json.loads(row[0]) if row else default

    def set_detail(self, key: str, value: object) -> None:
        self._db.execute("REPLACE INTO details VALUES (?, ?)", [key, json.dumps(value)])

    def log(self, action: str, detail: str = "") -> None:
        audit.append(self._db, action, detail)

    def audit_entries(self) -> list[AuditEntry]:
        return audit.entries(self._db)

    def audit_fault(self) -> str | None:
        with self.snapshot():
            return audit.fault(self._db)

    # Users

    def users(self) -> list[User]:
        return [User(*row) for row in self._db.execute("SELECT id, name, tags, notes FROM users ORDER BY name")]

    def user_id(self, name: str) -> int:
        """Adds the user if the name is new."""
        self._db.execute("INSERT OR IGNORE INTO users (name) VALUES (?)", [name])
        return int(self._db.execute("SELECT id FROM users WHERE name = ?", [name]).fetchone()[0])

    def annotate(self, user_id: int, tags: str, notes: str) -> None:
        self._db.execute("UPDATE users SET tags = ?, notes = ? WHERE id = ?", [tags, notes, user_id])

    # Files

    def roots(self) -> dict[int, Path]:
        return {number: Path(os.fsdecode(path)) for number, path in self._db.execute("SELECT id, path FROM roots")}

    def evidence_places(self) -> list[Path]:
        """Every place that import read: what it was given, and where links led from there."""
        rows = self._db.execute("SELECT path FROM roots UNION SELECT path FROM linked_places")
        return [Path(os.fsdecode(path)) for (path,) in rows]

    def add_linked_places(self, places: Iterable[Path]) -> None:
        rows = ([os.fsencode(place)] for place in places)
        self._db.conn.executemany("INSERT OR IGNORE INTO linked_places (path) VALUES (?)", rows)

    def root_id(self, root: Path) -> int:
        known = {path: number for number, path in self.roots().items()}
        return (
            known.get(root)
            or self._db.execute("INSERT INTO roots (path) VALUES (?)", [os.fsencode(root)]).lastrowid
            or 0
        )

    def file_at(self, place: Place) -> EvidenceFile | None:
        where = "root_id IN (SELECT id FROM roots WHERE path = ?) AND location = ? AND member = ?"
        return next(self._files(where, os.fsencode(place.root), os.fsencode(place.location), place.member), None)

    def add_file(
        self, user_id: int | None, place: Place, path: str, size: int, sha256: str | None, header: Header
    ) -> None:
        self._db.execute(
            """INSERT INTO files (root_id, user_id, location, member, path, size, sha256,
               format, width, height, camera, trailer, skip_reason) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
            [
                self.root_id(place.root),
                user_id,
                os.fsencode(place.location),
                place.member,
                path,
                size,
                sha256,
                *asdict(header).values(),
            ],
        )

    def is_skipped(self, file_id: int) -> bool:
        return self._db.execute("SELECT skip_reason FROM files WHERE id = ?", [file_id]).fetchone()[0] is not None

    def remove_file(self, file_id: int) -> None:
        self._db.execute("DELETE FROM files WHERE id = ?", [file_id])

    def move_file(self, file_id: int, place: Place) -> None:
        self._db.execute(
            "UPDATE files SET root_id = ?, location = ?, member = ?, problem = NULL WHERE id = ?",
            [self.root_id(place.root), os.fsencode(place.location), place.member, file_id],
        )

    def _files(self, where: str, *parameters: object) -> Iterator[EvidenceFile]:
        """A page at a time, so that no read stays open while the caller works."""
        last, roots = 0, self.roots()
        query = f"""SELECT id, user_id, root_id, location, member, path, size, sha256, format, width, height,
                    camera, trailer, {_WHY_NOT}, score FROM files WHERE {where} AND id > ? ORDER BY id LIMIT {_PAGE}"""
        while rows := self._db.execute(query, [*parameters, last]).fetchall():
            for last, user_id, root_id, location, member, *rest in rows:
                yield EvidenceFile(last, user_id, Place(roots[root_id], os.fsdecode(location), member), *rest)

    def files(self, user_id: int | None = None) -> Iterator[EvidenceFile]:
        return self._files("1") if user_id is None else self._files("user_id = ?", user_id)

    def copies(self, sha256: str) -> list[EvidenceFile]:
        return list(self._files("sha256 = ?", sha256))

    def file_count(self) -> int:
        return int(self._db.execute("SELECT COUNT(*) FROM files").fetchone()[0])

    def has_lossless(self) -> bool:
        return bool(
            self._db.execute("SELECT 1 FROM files WHERE skip_reason IS NULL AND format != 'JPEG' LIMIT 1").fetchone()
        )

    def skipped(self) -> list[tuple[str, str]]:
        """The path and reason of every file that the verdicts do not rest on."""
        return self._db.execute(
            f"SELECT path, {_WHY_NOT} AS why FROM files WHERE why IS NOT NULL ORDER BY path"
        ).fetchall()

    def trailers(self) -> list[tuple[str, str]]:
        return self._db.execute("SELECT path, trailer FROM files WHERE trailer != '' ORDER BY path").fetchall()

    def skip(self, sha256: str, reason: str) -> None:
        self._db.execute("UPDATE files SET skip_reason = ? WHERE sha256 = ?", [reason, sha256])

    def note_problem(self, sha256: str, problem: str) -> None:
        """Unlike a skip, a problem is tried again by the next analysis."""
        self._db.execute("UPDATE files SET problem = ? WHERE sha256 = ?", [problem, sha256])

    def sample_of_others(self, user_id: int, count: int) -> list[EvidenceFile]:
        """Scored files of other users. Hash order is as good as random, and nearly the same for every user."""
        query = "SELECT id FROM files WHERE score IS NOT NULL AND user_id != ? GROUP BY sha256 ORDER BY sha256 LIMIT ?"
        return list(self._files(f"id IN ({query})", user_id, count))
