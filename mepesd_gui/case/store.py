"""Read and write an open case."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from sqlite_utils import Database

from mepesd_gui import __version__
from mepesd_gui.case import audit
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.evidence import NOT_YET_ANALYSED, AuditEntry, EvidenceFile, Header, Place, Run, User
from mepesd_gui.records.measurements import Measurement
from mepesd_gui.records.results import Finding

_WHY_NOT = f"COALESCE(skip_reason, CASE WHEN scored THEN NULL ELSE COALESCE(problem, '{NOT_YET_ANALYSED}') END)"
_PAGE = 500


def _pack(array: Array) -> bytes:
    return np.asarray(array, "<f4").tobytes()


def _unpack(blob: bytes) -> Array:
    return np.frombuffer(blob, "<f4")


def _measurement(*columns: Any) -> Measurement:
    digest, domain, photograph, examined, vector, tests, quality, table, traces, names, shifts = columns
    methods = names.split()
    by_method = dict(zip(methods, _unpack(shifts).reshape(len(methods), -1), strict=True)) if methods else {}
    history = None if traces is None else _unpack(traces)
    return Measurement(
        digest, domain, bool(photograph), examined, _unpack(vector), _unpack(tests), quality, table, history, by_method
    )


class Case:
    def __init__(self, db: Database, read_only: bool) -> None:
        self._db = db
        self.read_only = read_only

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

    # Runs and measurements

    def start_run(self, device: str, settings: Mapping[str, object], models: Mapping[str, str]) -> int:
        self._db.execute("UPDATE runs SET status = 'interrupted' WHERE status = 'running'")
        return (
            self._db.execute(
                "INSERT INTO runs (started, status, program, device, settings, models) VALUES (?, 'running', "
                "?, ?, ?, ?)",
                [audit.now(), __version__, device, json.dumps(settings), json.dumps(models)],
            ).lastrowid
            or 0
        )

    def end_run(self, run_id: int, status: str) -> None:
        self._db.execute("UPDATE runs SET finished = ?, status = ? WHERE id = ?", [audit.now(), status, run_id])

    def runs(self) -> list[Run]:
        rows = self._db.execute(
            "SELECT id, started, finished, status, program, device, settings, models FROM runs ORDER BY id"
        )
        return [Run(*row[:6], json.loads(row[6]), json.loads(row[7])) for row in rows]  # type: ignore[call-arg]

    def unmeasured(self, recipe: str) -> list[str]:
        rows = self._db.execute(
            """SELECT sha256 FROM files WHERE skip_reason IS NULL AND sha256 NOT IN
               (SELECT sha256 FROM measurements WHERE recipe = ?) GROUP BY sha256 ORDER BY MIN(id)""",
            [recipe],
        )
        return [sha256 for (sha256,) in rows]

    def lacks(self, recipe: str) -> bool:
        """Whether any readable file behind the verdicts has no result from this recipe."""
        query = """SELECT 1 FROM files WHERE scored AND problem IS NULL AND sha256 NOT IN
                   (SELECT sha256 FROM measurements WHERE recipe = ?) LIMIT 1"""
        return bool(self._db.execute(query, [recipe]).fetchone())

    def sample_of_others(self, user_id: int, count: int) -> list[EvidenceFile]:
        """Scored files of other users. Hash order is as good as random, and nearly the same for every user."""
        query = "SELECT id FROM files WHERE score IS NOT NULL AND user_id != ? GROUP BY sha256 ORDER BY sha256 LIMIT ?"
        return list(self._files(f"id IN ({query})", user_id, count))

    def add_measurement(self, recipe: str, sha256: str, run_id: int, result: Measurement) -> None:
        self._db.execute(
            "REPLACE INTO measurements VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [
                recipe,
                sha256,
                run_id,
                result.digest,
                result.domain,
                result.photograph,
                result.examined,
                result.quality,
                result.table,
                _pack(result.vector),
                _pack(result.tests),
                None if result.traces is None else _pack(result.traces),
                " ".join(result.shifts),
                b"".join(map(_pack, result.shifts.values())),
            ],
        )

    def measurements(self, recipe: str, user_id: int) -> dict[str, Measurement]:
        """By file hash."""
        rows = self._db.execute(
            """SELECT sha256, digest, domain, photograph, examined, vector, tests, quality, jpeg_table, traces,
               shift_names, shifts FROM measurements WHERE recipe = ?
               AND sha256 IN (SELECT sha256 FROM files WHERE user_id = ? AND skip_reason IS NULL)""",
            [recipe, user_id],
        )
        return {sha256: _measurement(*columns) for sha256, *columns in rows}

    def qualities(self, user_id: int) -> list[int]:
        query = """SELECT MAX(quality) FROM measurements INDEXED BY measurements_by_hash
                   WHERE quality AND sha256 IN (SELECT sha256 FROM files WHERE user_id = ?) GROUP BY sha256"""
        return [quality for (quality,) in self._db.execute(query, [user_id])]

    # Results

    def replace_findings(
        self, findings: Mapping[int, Finding], image_scores: Iterable[tuple[int, str, float | None]]
    ) -> None:
        """`image_scores` holds the user, file hash and score of every file that the findings rest on."""
        self._db.execute("DELETE FROM findings")
        self._db.execute("UPDATE files SET scored = 0, score = NULL")
        self._db.conn.executemany(
            "INSERT INTO findings VALUES (?, ?)", ((user, json.dumps(vars(each))) for user, each in findings.items())
        )
        self._db.conn.executemany(
            "UPDATE files INDEXED BY files_by_hash SET scored = 1, problem = NULL, score = ? WHERE user_id = "
            "? AND sha256 = ?",
            ((score, user, sha256) for user, sha256, score in image_scores),
        )

    def findings(self) -> dict[int, Finding]:
        return {
            user: Finding(**json.loads(text))
            for user, text in self._db.execute("SELECT user_id, finding FROM findings")
        }

    def image_scores(self) -> tuple[Array, Array]:
        """The user and score of every scored file."""
        rows = np.array(
            self._db.execute("SELECT user_id, score FROM files WHERE score IS NOT NULL").fetchall()
        ).reshape(-1, 2)
        return rows[:, 0].astype(int), rows[:, 1]
