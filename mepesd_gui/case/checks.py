"""What the exact checks have stored in an open case. It is kept by file hash, whoever holds the file."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import asdict
from functools import cache
from typing import Any

from sqlite_utils import Database

from mepesd_gui.records.findings import CheckPass, CheckResults, Finding, Weight, payload_text
from mepesd_gui.records.keys import EXAMINERS_LIST, Trials, chosen_passphrase, supersedes, with_origin
from mepesd_gui.records.provenance import Provenance
from mepesd_gui.records.results import CONFIRMED

_COLUMNS = (
    "check_name, detail, weight, chance, payload_bytes, payload_kind, span_start, span_end, reproduce, passphrase"
)
_PROVENANCE = "provenance "  # with a file's hash, a key of the table `details`
_TRIALS = "keys tried "  # the same
IS_IMAGE = "user_id IS NOT NULL AND excluded IS NULL AND (format != '' OR sha256 IS NULL)"  # or may be one


def _finding(*columns: Any, payload: bytes | None = None) -> Finding:
    check, detail, weight, chance, size, kind, start, end, reproduce, passphrase = columns
    span = None if start is None else (start, end)
    return Finding(check, detail, Weight(weight), chance, payload, size, kind, span, reproduce, passphrase)


class Checks:
    def __init__(self, db: Database) -> None:
        self._db = db

    def missing(self, wanted: CheckPass) -> list[str]:
        """The images that this pass has not finished. One made with a list of passphrases also serves for none."""
        rows = self._db.execute(
            f"""SELECT sha256 FROM files WHERE {IS_IMAGE} AND sha256 IS NOT NULL AND NOT EXISTS
                (SELECT 1 FROM checks WHERE sha256 = files.sha256
                 AND slow = ? AND suite = ? AND ? IN ('', passphrases) AND failed = '') ORDER BY id""",
            [wanted.slow, wanted.suite, wanted.passphrases],
        )
        return list(dict.fromkeys(sha256 for (sha256,) in rows))

    def add(self, made: CheckPass, sha256: str, run_id: int, results: CheckResults) -> None:
        """Replaces what the same checks found before, but for what an earlier list of passphrases opened."""
        names = [" ".join(each) for each in (results.ran, results.failed, results.searchable)]
        self._db.execute(
            "REPLACE INTO checks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [sha256, made.slow, run_id, made.suite, made.passphrases, *names, results.partial],
        )
        if results.provenance:
            stored = json.dumps(asdict(results.provenance))
            self._db.execute("REPLACE INTO details VALUES (?, ?)", [_PROVENANCE + sha256, stored])
        for name in {*results.ran, *(each.check for each in results.findings)}:
            self._db.execute(
                """DELETE FROM file_findings WHERE sha256 = ? AND check_name = ?
                   AND (? OR COALESCE(passphrase, '') = '')""",
                [sha256, name, any(each.passphrase for each in results.findings if each.check == name)],
            )
        for each in results.findings:
            self.add_finding(sha256, with_origin(each, EXAMINERS_LIST) if chosen_passphrase(each) else each)
        if results.findings:
            self._drop_superseded(sha256)

    def add_unlocked(self, sha256: str, findings: Sequence[Finding]) -> None:
        """What a key from the case found. The file awaits analysis until it is judged again, unless it is confirmed."""
        for each in findings:
            self.add_finding(sha256, each)
        self._drop_superseded(sha256)
        query = "DELETE FROM file_results WHERE status != ? AND file_id IN (SELECT id FROM files WHERE sha256 = ?)"
        self._db.execute(query, [CONFIRMED, sha256])

    def _drop_superseded(self, sha256: str) -> None:
        """A message that has been opened is no longer listed as locked too."""
        rows = self._db.execute(f"SELECT id, {_COLUMNS} FROM file_findings WHERE sha256 = ?", [sha256])
        stored = {number: _finding(*columns) for number, *columns in rows}
        opened = [each for each in stored.values() if each.passphrase]
        for number, other in stored.items():
            if any(supersedes(each, other) for each in opened):
                self._db.execute("DELETE FROM file_findings WHERE id = ?", [number])

    def trials(self, sha256: str = "") -> dict[str, Trials]:
        """By file hash. Of all files, unless one is named."""
        rows = self._db.execute(
            "SELECT substr(key, -64), value FROM details WHERE key BETWEEN :start AND :start || 'g'",
            {"start": _TRIALS + sha256},
        )
        return {each: Trials(**json.loads(stored)) for each, stored in rows}

    def set_trials(self, sha256: str, trials: Trials) -> None:
        self._db.execute("REPLACE INTO details VALUES (?, ?)", [_TRIALS + sha256, json.dumps(vars(trials))])

    def ran_among(self, names: Collection[str]) -> dict[str, set[str]]:
        """By file hash: those of these quick checks that ran on it, if any did."""
        rows = self._db.execute("SELECT sha256, ran FROM checks WHERE NOT slow")
        return {sha256: found for sha256, ran in rows if (found := set(ran.split()).intersection(names))}

    def traces(self) -> Iterator[tuple[str, Finding]]:
        """With its file's hash and its payload, each finding that innocent software does not explain."""
        query = f"SELECT sha256, payload, {_COLUMNS} FROM file_findings WHERE weight = ? ORDER BY id"
        with closing(self._db.execute(query, [Weight.TRACE.value])) as rows:
            yield from ((sha256, _finding(*columns, payload=payload)) for sha256, payload, *columns in rows)

    def recovered_texts(self) -> Iterator[tuple[str, str]]:
        """With its file's hash, each text that is more than a program's note."""
        query = "SELECT sha256, payload FROM file_findings WHERE payload_kind = 'txt' AND weight != ? ORDER BY id"
        with closing(self._db.execute(query, [Weight.NOTE.value])) as rows:
            yield from ((sha256, payload_text(payload)) for sha256, payload in rows if payload)

    def add_finding(self, sha256: str, found: Finding) -> None:
        facts = [found.check, found.detail, found.weight.value, found.chance, found.payload_bytes, found.payload_kind]
        self._db.execute(
            f"INSERT INTO file_findings (sha256, {_COLUMNS}, payload) VALUES ({', '.join('?' * 12)})",
            [sha256, *facts, *(found.span or (None, None)), found.reproduce, found.passphrase, found.payload],
        )

    def findings(self, hashes: list[str] | None = None) -> dict[str, tuple[Finding, ...]]:
        """By file hash, without their payloads. Of all files, unless some are named."""
        found = defaultdict(list)
        chosen = "? IS NOT NULL" if hashes is None else "sha256 IN (SELECT value FROM json_each(?))"
        query = f"SELECT sha256, {_COLUMNS} FROM file_findings WHERE {chosen} ORDER BY id"
        for sha256, *columns in self._db.execute(query, [json.dumps(hashes)]):
            found[sha256].append(_finding(*columns))
        return {sha256: tuple(each) for sha256, each in found.items()}

    def provenance(self, hashes: list[str]) -> dict[str, Provenance]:
        """By file hash, of those that have one."""
        query = (
            "SELECT listed.value, d.value FROM json_each(?) listed CROSS JOIN details d ON d.key = ? || listed.value"
        )
        rows = self._db.execute(query, [json.dumps(hashes), _PROVENANCE])
        return {sha256: Provenance(**json.loads(stored)) for sha256, stored in rows}

    def with_payloads(self, sha256: str) -> list[Finding]:
        rows = self._db.execute(f"SELECT payload, {_COLUMNS} FROM file_findings WHERE sha256 = ? ORDER BY id", [sha256])
        return [_finding(*columns, payload=payload) for payload, *columns in rows]

    def results(self) -> dict[str, CheckResults]:
        """By file hash: the quick and the slow checks together, without payloads."""
        rows = self._db.execute(
            """SELECT sha256, MAX(partial), group_concat(ran, ' '), group_concat(failed, ' '),
               MAX(iif(slow, '', searchable)) FROM checks GROUP BY sha256 HAVING NOT MIN(slow)"""
        ).fetchall()
        findings, provenance, results = self.findings(), self.provenance([row[0] for row in rows]), {}
        split = cache(lambda names: tuple(names.split()))  # most files have the same
        for sha256, partial, *names in rows:
            ran, failed, slow = map(split, names)
            found = findings.get(sha256, ())
            results[sha256] = CheckResults(found, ran, failed, slow, bool(partial), provenance.get(sha256))
        return results
