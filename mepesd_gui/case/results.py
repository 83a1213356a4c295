"""What analyses have stored in an open case."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from safetensors import numpy as safetensors
from sqlite_utils import Database

from mepesd_gui.case import audit
from mepesd_gui.case.checks import IS_IMAGE
from mepesd_gui.case.coverage import AWAITS, STATUS, present_result
from mepesd_gui.case.pairs import Pairs
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.evidence import Run
from mepesd_gui.records.measurements import Measurement
from mepesd_gui.records.methods import Target
from mepesd_gui.records.release import program_version
from mepesd_gui.records.results import CONFIRMED, FileResult, UserResult

_MEASUREMENT = "digest, domain, photograph, examined, quality, jpeg_table, history, room, readings"
_COUNTS = "skip_reason IS NULL AND excluded IS NULL"
_MEASURED = "EXISTS (SELECT 1 FROM measurements WHERE recipe = ? AND sha256 = files.sha256)"


def _columns(result: Measurement) -> list[object]:
    shifts = {f"{target}/{name}": each for target, moved in result.shifts.items() for name, each in moved.items()}
    readings = safetensors.save({name: np.asarray(each, "<f4") for name, each in (result.readings | shifts).items()})
    history = None if result.history is None else np.asarray(result.history, "<f4").tobytes()
    facts = [result.digest, result.domain, result.photograph, result.examined, result.quality, result.table]
    return [*facts, history, json.dumps(result.room), readings]


@lru_cache
def _layout(header: bytes) -> list[tuple[Target | None, str, list[int], int]]:
    """Each reading's target, name, shape and start. Most rows share a header, which safetensors would parse anew."""
    return [
        (Target.parse(target) if target else None, name, each["shape"], 8 + len(header) + each["data_offsets"][0])
        for key, each in sorted(json.loads(header).items())
        for target, _, name in [key.rpartition("/")]
    ]


def _measurement(*columns: Any) -> Measurement:
    digest, domain, photograph, examined, quality, table, history, room, stored = columns
    history = None if history is None else np.frombuffer(history, "<f4")
    result = Measurement(digest, domain, bool(photograph), examined, {}, quality, table, history, json.loads(room))
    for target, name, shape, start in _layout(stored[8 : 8 + int.from_bytes(stored[:8], "little")]):
        readings = result.shifts.setdefault(target, {}) if target else result.readings
        readings[name] = np.ndarray(shape, "<f4", stored, start)
    return result


def _verdict(result: UserResult) -> str:
    return json.dumps({name: value for name, value in vars(result).items() if name != "awaiting"}, default=vars)


class Results:
    def __init__(self, db: Database) -> None:
        self._db = db
        self.pairs = Pairs(db)

    # Runs and measurements

    def start_run(self, device: str, settings: Mapping[str, object], models: Mapping[str, str]) -> int:
        self._db.execute("UPDATE runs SET status = 'interrupted' WHERE status = 'running'")
        return (
            self._db.execute(
                "INSERT INTO runs (started, status, program, device, settings, models) VALUES (?, 'running', "
                "?, ?, ?, ?)",
                [audit.now(), program_version(), device, json.dumps(settings), json.dumps(models)],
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
            f"SELECT sha256 FROM files WHERE {_COUNTS} AND sha256 NOTNULL AND NOT {_MEASURED} ORDER BY id", [recipe]
        )
        return list(dict.fromkeys(sha256 for (sha256,) in rows))

    def lacks(self, recipe: str) -> bool:
        """Whether any readable file behind the verdicts has no result from this recipe."""
        query = """SELECT 1 FROM files WHERE scored AND problem IS NULL AND sha256 NOT IN
                   (SELECT sha256 FROM measurements WHERE recipe = ?) LIMIT 1"""
        return bool(self._db.execute(query, [recipe]).fetchone())

    def add_measurement(self, recipe: str, sha256: str, run_id: int, result: Measurement) -> None:
        self._db.execute(
            f"REPLACE INTO measurements (recipe, sha256, run_id, {_MEASUREMENT}) VALUES ({', '.join('?' * 12)})",
            [recipe, sha256, run_id, *_columns(result)],
        )

    def _measurements(self, recipe: str, hashes: str, parameter: object) -> dict[str, Measurement]:
        query = f"SELECT sha256, {_MEASUREMENT} FROM measurements WHERE recipe = ? AND sha256 IN ({hashes})"
        return {sha256: _measurement(*columns) for sha256, *columns in self._db.execute(query, [recipe, parameter])}

    def measurements(self, recipe: str, user_id: int) -> dict[str, Measurement]:
        """By file hash."""
        return self._measurements(recipe, f"SELECT sha256 FROM files WHERE user_id = ? AND {_COUNTS}", user_id)

    def measurements_of(self, recipe: str, hashes: Iterable[str]) -> dict[str, Measurement]:
        return self._measurements(recipe, "SELECT value FROM json_each(?)", json.dumps(list(hashes)))

    def qualities(self, user_id: int) -> list[int]:
        query = """SELECT MAX(quality) FROM measurements INDEXED BY measurements_by_hash
                   WHERE quality AND sha256 IN (SELECT sha256 FROM files WHERE user_id = ?) GROUP BY sha256"""
        return [quality for (quality,) in self._db.execute(query, [user_id])]

    # Results

    def replace_verdicts(self, users: Mapping[int, UserResult], files: Mapping[int, FileResult], recipe: str) -> None:
        """`recipe` is that of the measurements which they rest on."""
        self._clear_verdicts()
        self._db.execute("DELETE FROM file_results")
        self._db.conn.executemany(
            "INSERT INTO findings VALUES (?, ?)", ((user, _verdict(each)) for user, each in users.items())
        )
        self._db.conn.executemany(
            "INSERT INTO file_results VALUES (?, ?, ?, ?, ?, ?)",
            (
                (number, each.status, json.dumps(each.scores), each.family, each.reason, each.unsearched)
                for number, each in files.items()
            ),
        )
        self._db.conn.create_function("score_of", 1, lambda number: files[number].score)
        self._db.execute(
            f"""UPDATE files SET scored = 1, problem = NULL, score = score_of(id)
                WHERE id IN (SELECT file_id FROM file_results) AND {_COUNTS} AND {_MEASURED}""",
            [recipe],
        )

    def confirm(self, sha256: str) -> int:
        """Ahead of the verdicts, for a trace that nothing else in the case can weaken. Returns the number of copies."""
        query = f"REPLACE INTO file_results SELECT id, ?, '{{}}', '', '', 0 FROM files WHERE sha256 = ? AND {IS_IMAGE}"
        return self._db.execute(query, [CONFIRMED, sha256]).rowcount

    def withdraw_verdicts(self) -> None:
        """Everything that depends on who holds which files. A confirmed file is confirmed whoever holds it."""
        self._clear_verdicts()
        self.pairs.withdraw_findings()

    def _clear_verdicts(self) -> None:
        self._db.execute("DELETE FROM findings")
        self._db.execute(
            "DELETE FROM file_results WHERE status != ? OR file_id IN (SELECT id FROM files WHERE excluded NOTNULL)",
            [CONFIRMED],
        )
        self._db.execute("UPDATE file_results SET scores = '{}', family = ''")
        self._db.execute("UPDATE files SET scored = 0, score = NULL WHERE scored")

    def user_results(self) -> dict[int, UserResult]:
        """The stored verdicts, as far as they hold for the files that each user has now."""
        stored = {
            user: UserResult.from_fields(json.loads(text))
            for user, text in self._db.execute("SELECT user_id, finding FROM findings")
        }
        awaiting = dict(self._db.execute(f"SELECT user_id, COUNT(*) FROM files WHERE {AWAITS} GROUP BY 1").fetchall())
        query = "SELECT user_id, path FROM file_results JOIN files ON id = file_id WHERE status = ? ORDER BY path"
        confirmed = defaultdict(list)
        for user, path in self._db.execute(query, [CONFIRMED]):
            confirmed[user].append(path)
        return {
            user: result
            for user in sorted({*stored, *awaiting, *confirmed})
            if (result := present_result(stored.get(user), confirmed[user], awaiting.get(user, 0)))
        }

    def awaiting(self, ids: Iterable[int]) -> set[int]:
        """Those of the files that the stored verdicts do not cover."""
        query = f"SELECT id FROM files WHERE id IN (SELECT value FROM json_each(?)) AND {AWAITS}"
        return {number for (number,) in self._db.execute(query, [json.dumps(list(ids))])}

    def file_results(self, user_id: int | None = None) -> dict[int, FileResult]:
        return self._file_results("? IS NULL" if user_id is None else "user_id = ?", user_id)

    def file_results_of(self, ids: Iterable[int]) -> dict[int, FileResult]:
        return self._file_results("file_id IN (SELECT value FROM json_each(?))", json.dumps(list(ids)))

    def _file_results(self, where: str, parameter: object) -> dict[int, FileResult]:
        rows = self._db.execute(
            f"""SELECT id, {STATUS}, score, scores, family, reason, unsearched FROM file_results
                JOIN files ON id = file_id WHERE {where}""",
            [parameter],
        )
        return {
            number: FileResult(status, score, json.loads(scores), family, reason, bool(unsearched))
            for number, status, score, scores, family, reason, unsearched in rows
        }

    def image_scores(self) -> tuple[Array, Array]:
        """The user and score of every scored file."""
        rows = np.array(
            self._db.execute("SELECT user_id, score FROM files WHERE score IS NOT NULL").fetchall()
        ).reshape(-1, 2)
        return rows[:, 0].astype(int), rows[:, 1]
