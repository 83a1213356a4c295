"""Write out what the checks recovered. No name comes from a payload or from the evidence."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mepesd_gui.case.activity import analysis_state
from mepesd_gui.case.file import is_read_only, open_case
from mepesd_gui.case.store import Case
from mepesd_gui.evidence.guard import OutputGuard
from mepesd_gui.evidence.reading import read_original
from mepesd_gui.records.errors import EvidenceUnavailable, MepesdError
from mepesd_gui.records.evidence import printable
from mepesd_gui.records.findings import Finding
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.results import AnalysisState, FileRow
from mepesd_gui.report.findings import told_once
from mepesd_gui.report.overview import progress_text
from mepesd_gui.report.words import counted, paragraph
from mepesd_gui.workflows.case_guard import guard_of
from mepesd_gui.workflows.files import read_files

MANIFEST = "manifest.json"
_PROGRAMS = ("exe", "elf")  # saved as .bin, so that a double click runs nothing
_NAME_DIGITS = 12  # of each hash


@dataclass(frozen=True)
class Extracted:
    folder: Path
    payloads: int
    locked: int  # files with a finding whose payload is known to be there, but could not be read
    warning: str = ""  # if the analysis is incomplete

    def __str__(self) -> str:
        text = f"Wrote {counted(self.payloads, 'payload')} and {MANIFEST} to {printable(self.folder)}."
        if self.locked:
            text += f" The payload of {counted(self.locked, 'file')} could not be read: try --passphrases."
        return paragraph(text, self.warning)


class PayloadFolder:
    """It refuses a bad place when it is made, before any long work. Nothing already there is replaced or forgotten."""

    def __init__(self, path: Path, guard: OutputGuard) -> None:
        self._path, self._guard = path, guard
        guard.make_folder(path)
        guard.check(path / MANIFEST, replace=True)  # reading it shows whether it is ours
        self._entries = self._listed_before()

    def _listed_before(self) -> dict[tuple[str, ...], dict[str, Any]]:
        manifest = self._path / MANIFEST
        try:
            [(key, entries)] = json.loads(manifest.read_bytes()).items()
            if key != "payloads":
                raise KeyError(key)
            return {_key(each): each for each in entries}
        except FileNotFoundError:
            return {}
        except (ValueError, KeyError, TypeError, AttributeError):
            raise MepesdError(f"{printable(manifest)} is not a list of payloads. Choose another folder.") from None

    def _write(self, name: str, payload: bytes) -> None:
        target = self._path / name
        if not target.exists():
            self._guard.write(target, payload)
        elif not target.is_file() or target.read_bytes() != payload:
            raise MepesdError(f"{printable(target)} has changed since it was extracted. Choose another folder.")

    def fill(self, found: Iterable[tuple[Sequence[FileRow], Finding]], passphrases: bool = False) -> Extracted:
        """Each finding comes with all the copies of its file. The manifest names `passphrases` only on request."""
        names, locked = set(), set()
        for copies, finding in found:
            if finding.payload is None:
                locked |= {copies[0].file.sha256} if finding.payload_bytes else set()
                continue
            entries = _entries(copies, finding if passphrases else replace(finding, passphrase=None), finding.payload)
            self._write(entries[0]["file"], finding.payload)
            self._entries |= {_key(entry): entry for entry in entries}
            names.add(entries[0]["file"])
        manifest = json.dumps({"payloads": list(self._entries.values())}, indent=1) + "\n"
        self._guard.write(self._path / MANIFEST, manifest.encode(), replace=True)
        return Extracted(self._path, len(names), len(locked))


def _key(entry: dict[str, Any]) -> tuple[str, ...]:
    return tuple(str(entry[name]) for name in ("file", "path", "user", "check"))


def payload_name(carrier: str, finding: Finding) -> str:
    """`carrier` is the hash of the file that held it."""
    sha256, kind = hashlib.sha256(finding.payload or b"").hexdigest(), finding.payload_kind
    extension = kind if kind.isalnum() and kind not in _PROGRAMS else "bin"
    return f"{carrier[:_NAME_DIGITS]}-{sha256[:_NAME_DIGITS]}.{extension}"


def _entries(copies: Sequence[FileRow], finding: Finding, payload: bytes) -> list[dict[str, Any]]:
    sha256, carrier = hashlib.sha256(payload).hexdigest(), copies[0].file.sha256 or ""
    name = payload_name(carrier, finding)
    return [
        {
            "file": name,
            "payload_sha256": sha256,
            "payload_bytes": len(payload),
            "path": row.file.path,
            "user": row.user or None,
            "sha256": carrier,
            "status": row.result.status,
            "check": finding.check,
            "detail": finding.detail,
            "weight": finding.weight.value,
            "passphrase": finding.passphrase,
        }
        for row in copies
    ]


def _reading_order(copies: Sequence[FileRow]) -> int:
    """Files that must be read come last, and in the order of import, so that each archive is unpacked once."""
    return min(row.file.id for row in copies) if any(each.left_in_file for each in copies[0].findings) else 0


def findings_of(case: Case, rows: Sequence[FileRow], monitor: Monitor) -> Iterator[tuple[list[FileRow], Finding]]:
    """With their payloads, one file's at a time, and with the copies of that file."""
    by_hash = defaultdict(list)
    for row in rows:
        if row.findings:
            by_hash[row.file.sha256 or ""].append(row)
    for sha256, copies in monitor.each("Extracting", sorted(by_hash.items(), key=lambda each: _reading_order(each[1]))):
        findings, data = told_once(case.checks.with_payloads(sha256)), b""
        if any(each.left_in_file for each in findings):
            with suppress(EvidenceUnavailable):
                data = read_original(case.copies(sha256))
        for each in findings:
            cut = data[slice(*each.span)] if data and each.span and each.left_in_file else None
            yield copies, each if cut is None else replace(each, payload=cut)


def extract(case_path: Path, folder: Path, monitor: Monitor, passphrases: bool = False) -> Extracted:
    """The payloads come from the case, so the evidence is needed only for those of some notes."""
    with open_case(case_path) as case, case.snapshot():
        state = analysis_state(case, case_path)
        if not case.results.file_results(None):
            advice = "The analysis is still running." if state is AnalysisState.RUNNING else "Run: mepesd analyse"
            raise MepesdError(f"The case has no results for its files yet. {advice}")
        target = PayloadFolder(folder, guard_of(case))
        rows = read_files(case)
        done = target.fill(findings_of(case, rows, monitor), passphrases)
    if not is_read_only(case_path):
        with open_case(case_path, write=True) as case, case.transaction():
            case.log("payloads extracted", f"{done.payloads} to {printable(folder.resolve())}")
    return replace(done, warning=progress_text(state, sum(row.awaiting for row in rows)))
