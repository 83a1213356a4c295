"""Write a case's results as files that other programs read. None holds a payload or a passphrase."""

import os
from collections.abc import Callable, Iterable
from operator import attrgetter
from pathlib import Path

from mepesd_gui.evidence.reading import md5s_of
from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.evidence import EvidenceFile, printable
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.results import CONFIRMED, SUSPECTED
from mepesd_gui.report import case_uco, custody_files, file_tables, tables
from mepesd_gui.report.case_record import CaseRecord
from mepesd_gui.report.words import counted, paragraph
from mepesd_gui.workflows.case_record import log_outputs, sha256_of, verified_record
from mepesd_gui.workflows.custody import guard_for
from mepesd_gui.workflows.files import files_and_state

_SPREADSHEET = "utf-8-sig"  # the mark makes spreadsheets read names as UTF-8
EXPORTS: dict[str, Callable[[CaseRecord], bytes]] = {
    "files.csv": lambda record: file_tables.as_csv(record.files).encode(_SPREADSHEET),
    "files.json": lambda record: file_tables.as_json(record.files, record.overview.state).encode(),
    "people.csv": lambda record: tables.as_csv(record.overview).encode(_SPREADSHEET),
    "people.json": lambda record: tables.as_json(record.overview).encode(),
    "case.jsonld": case_uco.as_json_ld,
    "manifest.csv": custody_files.manifest,
    "audit-log.json": custody_files.audit_log,
}
HASH_LISTS = {CONFIRMED: "confirmed-md5.txt", SUSPECTED: "suspected-md5.txt"}  # apart, since only one is proof
SUMS = "SHA256SUMS"


def _md5s(record: CaseRecord, monitor: Monitor) -> dict[str | None, str]:
    """By SHA-256, of the carriers that have an intact copy. Autopsy looks up only MD5, which the case lacks."""
    wanted, intact = {row.file.sha256 for row in record.carriers}, dict[str | None, EvidenceFile]()
    for file in sorted((row.file for row in record.files if row.file.sha256 in wanted), key=attrgetter("id")):
        if file.id not in record.faults:
            intact.setdefault(file.sha256, file)
    found = zip(monitor.each("Hashing for Autopsy", list(intact)), md5s_of(intact.values()), strict=True)
    return {sha256: md5 for sha256, md5 in found if md5}


def _refuse_taken(folder: Path, names: Iterable[str]) -> None:
    if taken := [name for name in names if os.path.lexists(folder / name)]:
        raise MepesdError(
            f"{printable(folder)} already holds {taken[0]}, which is never overwritten. Choose a new or empty folder."
        )


def hand_over(case_path: Path, folder: Path, monitor: Monitor) -> str:
    """Returns what was written, and the result of hashing the evidence again."""
    guard, names = guard_for(case_path), [*EXPORTS, *HASH_LISTS.values(), SUMS]
    guard.check_outside(folder)
    _refuse_taken(folder, names)
    record = verified_record(case_path, monitor)
    contents = {name: EXPORTS[name](record) for name in monitor.each("Exporting", list(EXPORTS))}
    md5s = _md5s(record, monitor)
    for status, name in HASH_LISTS.items():
        rows = [row for row in record.carriers if row.result.status == status and row.file.sha256 in md5s]
        if rows:  # Autopsy refuses an empty list
            contents[name] = custody_files.hash_list((md5s[row.file.sha256], row.file.path) for row in rows)
    contents[SUMS] = custody_files.hash_list((sha256_of(data), name) for name, data in contents.items())
    monitor.check()
    _refuse_taken(folder, names)
    guard.make_folder(folder)
    written = {folder / name: data for name, data in contents.items()}
    for path, data in written.items():
        guard.write(path, data)
    log_outputs(case_path, "results handed over", written)
    said = [f"Wrote {counted(len(written), 'file')} to {printable(folder)}."]
    if not record.carriers:
        said.append("No file is confirmed or suspected, so there is no hash list.")
    if lost := sum(row.file.sha256 not in md5s for row in record.carriers):
        said.append(f"The hash lists lack {counted(lost, 'changed or missing file')}.")
    return paragraph(*said, record.overview.warning, record.verification)


def export_files(case_path: Path, out: Path, as_json: bool, monitor: Monitor) -> None:
    """Only the table of files, without reading the evidence. The window has asked about replacing `out`."""
    monitor.report("Exporting")
    rows, state = files_and_state(case_path)
    data = file_tables.as_json(rows, state).encode() if as_json else file_tables.as_csv(rows).encode(_SPREADSHEET)
    guard_for(case_path).write(out, data, replace=True)
    log_outputs(case_path, "files exported", {out: data})
