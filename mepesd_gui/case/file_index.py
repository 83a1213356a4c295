"""Filter and sort all the files of an open case inside SQLite, which leaves Python free for the window."""

import json
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from sqlite_utils import Database

from mepesd_gui.case.checks import IS_IMAGE
from mepesd_gui.case.coverage import AWAITS, ONLY_CHECKED, STATUS
from mepesd_gui.records.file_query import FileQuery, Order, Subset
from mepesd_gui.records.findings import Weight, payload_text
from mepesd_gui.records.importing import LISTED_APART
from mepesd_gui.records.links import HeldCopy
from mepesd_gui.records.results import (
    CHECKS_ONLY,
    CONFIRMED,
    NOT_EXAMINED,
    NOTHING_FOUND,
    OPENED,
    STANDINGS,
    SUSPECTED,
    UNCONFIRMED,
)

_FILES = f"""files LEFT JOIN users ON users.id = user_id
    LEFT JOIN file_results ON file_results.file_id = files.id LEFT JOIN file_notes ON file_notes.file_id = files.id
    LEFT JOIN (SELECT sha256 AS carrier, group_concat(detail || ' ' || check_name, ' ') AS said,
               MAX(weight != '{Weight.NOTE}') AS traced, MAX(payload IS NOT NULL) AS recovered
               FROM file_findings GROUP BY sha256) ON carrier = sha256 AND status IS NOT NULL"""
# As `FileRow.standing`.
_STANDING = f"""CASE {STATUS} WHEN '{CONFIRMED}' THEN '{CONFIRMED}' WHEN '{SUSPECTED}' THEN '{SUSPECTED}'
    WHEN '{NOTHING_FOUND}' THEN iif(traced, '{UNCONFIRMED}', '{NOTHING_FOUND}')
    ELSE CASE WHEN skip_reason = '{LISTED_APART}' AND excluded IS NULL THEN '{OPENED}'
              WHEN status IS NOT NULL AND {ONLY_CHECKED} THEN iif(traced, '{UNCONFIRMED}', '{CHECKS_ONLY}')
              ELSE '{NOT_EXAMINED}' END END"""
_SUBSETS: dict[str, str] = {
    "": "TRUE",
    **{name: f"{_STANDING} = '{name}'" for name in STANDINGS},
    Subset.FINDINGS: "said IS NOT NULL",
    Subset.PAYLOADS: "recovered",
    Subset.UNSEARCHED: "unsearched",
    Subset.AWAITING: AWAITS,
    Subset.EXHIBITS: "exhibit IS NOT NULL",
    Subset.NOTED: "note != '' OR file_notes.tags != ''",
    Subset.EXCLUDED: "excluded IS NOT NULL",
}
_COUNTED = {name: f"weight = {place}" for place, name in enumerate(STANDINGS)}
_WEIGHT = f"CASE {_STANDING} {' '.join(f'WHEN {name!r} THEN {place}' for place, name in enumerate(STANDINGS))} END"
_WHY = "COALESCE(NULLIF(reason, ''), excluded, skip_reason, problem)"
_KEYS = {
    Order.WEIGHT: "weight",
    Order.PATH: "path COLLATE NOCASE",
    Order.OWNER: "name COLLATE NOCASE",
    Order.FINDING: f"COALESCE(said, NULLIF(family, ''), {_WHY})",
    Order.SCORE: "iif(:family = '', score, json_extract(scores, '$.\"' || :family || '\"'))",
    Order.EXHIBIT: "exhibit",
    Order.TAGS: "NULLIF(file_notes.tags, '') COLLATE NOCASE",
}
_TEXTS = ("path", "name", "said", "family", _WHY, "file_notes.tags", "note", "sender", "sent", "chat", "format")
_TEXT = f"printf('{'%s ' * len(_TEXTS)}', {', '.join(_TEXTS)})"
# SQLite's text ends at a zero byte, so UTF-16 is decoded in Python.
_IN_RECOVERED_TEXT = """status IS NOT NULL AND sha256 IN (SELECT sha256 FROM file_findings WHERE payload_kind = 'txt'
    AND iif(instr(payload, x'00'), payload_text(payload), CAST(payload AS TEXT)) GLOB :{})"""
_IN_CAPTION = "files.id IN (SELECT file_id FROM messages WHERE caption GLOB :{})"
_LEAST_HASH_DIGITS = 8  # a shorter word, such as "2021", would match some hash by chance


def _pattern(word: str) -> str:
    """LIKE knows the letter case of ASCII only, so each letter becomes a set of its cases for GLOB."""

    def either_case(letter: str) -> str:
        cases = "".join(each for each in {letter, letter.lower(), letter.upper()} if len(each) == 1)
        return f"[{cases}]" if len(cases) > 1 or letter in "*?[" else letter

    return f"*{''.join(map(either_case, word))}*"


class FileIndex:
    def __init__(self, db: Database) -> None:
        self._db = db
        db.conn.create_function("payload_text", 1, payload_text, deterministic=True)

    def carriers(self) -> dict[str, str]:
        """By file hash: the weightiest status of each file that is confirmed or suspected, and counts."""
        query = f"""SELECT sha256, MIN(status) FROM file_results JOIN files ON id = file_id
                    WHERE status IN (?, ?) AND {IS_IMAGE} GROUP BY sha256"""
        return dict(self._db.execute(query, [CONFIRMED, SUSPECTED]).fetchall())

    def count_awaiting(self) -> int:
        return int(self._db.execute(f"SELECT COUNT(*) FROM files WHERE {AWAITS}").fetchone()[0])

    def only_checked(self, ids: Iterable[int]) -> set[int]:
        """Those of the files that every quick check read in full, and that the statistics skip."""
        query = f"SELECT id FROM files WHERE id IN (SELECT value FROM json_each(?)) AND {ONLY_CHECKED}"
        return {number for (number,) in self._db.execute(query, [json.dumps(list(ids))])}

    def holders(self, hashes: Iterable[str]) -> dict[str, list[HeldCopy]]:
        """By file hash: each copy that counts."""
        rows = self._db.execute(
            f"""SELECT files.id, name, path, sha256, sender, sent, chat FROM files JOIN users ON users.id = user_id
                WHERE sha256 IN (SELECT value FROM json_each(?)) AND {IS_IMAGE} ORDER BY name, path, files.id""",
            [json.dumps(list(hashes))],
        )
        copies = defaultdict(list)
        for copy in map(HeldCopy._make, rows):
            copies[copy.sha256].append(copy)
        return copies

    def select(self, query: FileQuery) -> tuple[list[int], dict[str, int]]:
        """The files' ids in order, and how many of them have each standing."""
        values: dict[str, object] = {"user": query.user_id, "family": query.family}
        conditions = [_SUBSETS[query.subset], "TRUE" if query.user_id is None else "user_id = :user"]
        for number, word in enumerate(query.text.replace("\0", " ").split()):
            spellings = {unicodedata.normalize(form, word) for form in ("NFC", "NFD")}
            named = {f"word_{number}_{place}": _pattern(each) for place, each in enumerate(spellings)}
            tests = [f"{_TEXT} GLOB :{name}" for name in named]
            tests += [test.format(name) for test in (_IN_RECOVERED_TEXT, _IN_CAPTION) for name in named]
            if len(word) >= _LEAST_HASH_DIGITS:
                named[f"hash_{number}"] = word.lower()
                tests.append(f"instr(sha256, :hash_{number}) = 1")
            values |= named
            conditions.append(" OR ".join(tests))
        ids, *counts = self._db.execute(
            f"""SELECT json_group_array(id), {", ".join(f"TOTAL({test})" for test in _COUNTED.values())}
                FROM (SELECT files.id, {_WEIGHT} AS weight FROM {_FILES} WHERE ({") AND (".join(conditions)})
                      ORDER BY {_KEYS[query.order]} {"DESC" if query.descending else ""} NULLS LAST,
                      weight, traced IS NOT TRUE, score DESC NULLS LAST, path, files.id)""",
            values,
        ).fetchone()
        return json.loads(ids), dict(zip(_COUNTED, map(int, counts), strict=True))
