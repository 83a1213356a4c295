"""What analyses have stored in an open case."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from sqlite_utils import Database

from mepesd_gui import __version__
from mepesd_gui.case import audit
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.evidence import Run
from mepesd_gui.records.measurements import Measurement
from mepesd_gui.records.results import UserResult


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


class Results:
    def __init__(self, db: Database) -> None:
        self._db = db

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
        self, findings: Mapping[int, UserResult], image_scores: Iterable[tuple[int, str, float | None]]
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

    def forget_verdicts(self) -> None:
        """Everything that depends on who holds which files. What is stored by file hash stays."""
        self.replace_findings({}, ())

    def findings(self) -> dict[int, UserResult]:
        return {
            user: UserResult(**json.loads(text))
            for user, text in self._db.execute("SELECT user_id, finding FROM findings")
        }

    def image_scores(self) -> tuple[Array, Array]:
        """The user and score of every scored file."""
        rows = np.array(
            self._db.execute("SELECT user_id, score FROM files WHERE score IS NOT NULL").fetchall()
        ).reshape(-1, 2)
        return rows[:, 0].astype(int), rows[:, 1]
