"""Format 2: each file's readings, findings and status."""

import json

import numpy as np
from safetensors.numpy import save
from sqlite_utils import Database

# Format 1 held one vector and two structural tests, and one shift of both for each method.
_PAYLOADS = {"s-uniward": 0.4, "lsb-matching": 0.2, "lsb-replacement": 0.1}
_PAYLOADS |= {"j-uniward": 0.4, "nsf5": 0.2, "steghide": 0.25, "outguess": 0.25}
_SECOND_OPINIONS = ("residuals", "extractor", "spam")


def _named_readings(recipe: str, domain: str, vector: bytes, tests: bytes, methods: str, shifts: bytes) -> bytes:
    work = recipe.partition("/")[0]
    trained = work if work in _SECOND_OPINIONS else "learned"
    structural = "sign-test" if domain == "jpeg" else "weighted-stego"
    arrays = {trained: np.frombuffer(vector, "<f4"), structural: np.frombuffer(tests, "<f4")}
    rows = np.frombuffer(shifts, "<f4").reshape(len(methods.split()), -1) if methods else ()
    for method, row in zip(methods.split(), rows, strict=True):
        target = f"{method}@{_PAYLOADS[method]}"
        arrays |= {f"{target}/{trained}": row[:-2], f"{target}/{structural}": row[-2:]}
    return save({name: array for name, array in arrays.items() if len(array)})


def version_2_results(db: Database) -> None:
    db.conn.create_function("named_readings", 6, _named_readings)
    for statement in (
        # The reason why the examiner left a file out. Such a file is neither examined nor judged.
        "ALTER TABLE files ADD COLUMN excluded TEXT",
        "ALTER TABLE measurements RENAME TO old_measurements",
        # `readings` is a safetensors file. Its names are DETECTOR, or METHOD@PAYLOAD/DETECTOR for a shift.
        """CREATE TABLE measurements (
            recipe TEXT NOT NULL, sha256 TEXT NOT NULL, run_id INTEGER NOT NULL REFERENCES runs,
            digest TEXT NOT NULL, domain TEXT NOT NULL, photograph INTEGER NOT NULL, examined REAL NOT NULL,
            quality INTEGER NOT NULL, jpeg_table TEXT NOT NULL, history BLOB, room TEXT NOT NULL,
            readings BLOB NOT NULL, PRIMARY KEY (recipe, sha256))""",
        """INSERT INTO measurements SELECT recipe, sha256, run_id, digest, domain, photograph, examined, quality,
            jpeg_table, traces, '{}', named_readings(recipe, domain, vector, tests, shift_names, shifts)
            FROM old_measurements""",
        "DROP TABLE old_measurements",
        "CREATE INDEX measurements_by_hash ON measurements (sha256)",
        # `suite` names the checks and their versions, and `passphrases` is a digest of the analyst's list.
        """CREATE TABLE checks (
            sha256 TEXT NOT NULL, slow INTEGER NOT NULL, run_id INTEGER NOT NULL REFERENCES runs, suite TEXT NOT NULL,
            passphrases TEXT NOT NULL, ran TEXT NOT NULL, failed TEXT NOT NULL, searchable TEXT NOT NULL,
            partial INTEGER NOT NULL, PRIMARY KEY (sha256, slow))""",
        """CREATE TABLE file_findings (
            id INTEGER PRIMARY KEY, sha256 TEXT NOT NULL, check_name TEXT NOT NULL, detail TEXT NOT NULL,
            weight TEXT NOT NULL, chance REAL NOT NULL, payload_bytes INTEGER, payload_kind TEXT NOT NULL,
            span_start INTEGER, span_end INTEGER, reproduce TEXT NOT NULL, passphrase TEXT, payload BLOB)""",
        "CREATE INDEX file_findings_by_hash ON file_findings (sha256)",
        """CREATE TABLE file_results (
            file_id INTEGER PRIMARY KEY REFERENCES files ON DELETE CASCADE, status TEXT NOT NULL,
            scores TEXT NOT NULL, family TEXT NOT NULL, reason TEXT NOT NULL, unsearched INTEGER NOT NULL)""",
        "PRAGMA user_version = 2",
    ):
        db.execute(statement)
    for (stored,) in db.execute("SELECT value FROM details WHERE key = 'outcome'").fetchall():
        outcome = json.loads(stored)
        query = """SELECT recipe FROM measurements WHERE recipe GLOB 'first pass/*' AND run_id <= ?
                   ORDER BY run_id DESC LIMIT 1"""
        (outcome["recipe"],) = db.execute(query, [outcome["run"]]).fetchone() or ("",)
        db.execute("UPDATE details SET value = ? WHERE key = 'outcome'", [json.dumps(outcome)])
