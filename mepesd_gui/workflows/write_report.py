"""Write the PDF report, and beside it the hash manifest and the audit log."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path

from mepesd_gui.case.file import open_case
from mepesd_gui.case.store import Case
from mepesd_gui.evidence.guard import OutputGuard
from mepesd_gui.execution.pool import WorkerPool
from mepesd_gui.records.domains import DOMAINS
from mepesd_gui.records.errors import EvidenceUnavailable, UnusableImage
from mepesd_gui.records.evidence import printable
from mepesd_gui.records.findings import Finding
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.reporting import ReportOptions
from mepesd_gui.records.results import FileRow
from mepesd_gui.report import custody_files, pdf
from mepesd_gui.report.blurring import blurred_file
from mepesd_gui.report.case_record import CaseRecord
from mepesd_gui.report.document import compose
from mepesd_gui.report.logo import read_logo
from mepesd_gui.report.materials import DrawnFile, ExhibitMaterial, LeadMaterial, Materials
from mepesd_gui.report.overview import Row
from mepesd_gui.report.sections import exhibits, leads, rates
from mepesd_gui.report.words import listed, paragraph
from mepesd_gui.statistics.strata import strata_of
from mepesd_gui.workflows.case_guard import guard_of
from mepesd_gui.workflows.case_record import log_outputs, sha256_of, verified_record
from mepesd_gui.workflows.custody import REWRITE_CAVEAT
from mepesd_gui.workflows.files import findings_with_payloads
from mepesd_gui.workflows.report_pictures import figures
from mepesd_gui.workflows.user_detail import user_detail
from mepesd_gui.workflows.votes import gaussian_votes

_WRITTEN = "report written"
_COMPANIONS = ("manifest.csv", "audit-log.json")
_STEM_BYTES = 200  # leaves room for a companion's ending in a name of 255 bytes
_PICTURES_A_LEAD = 2
_ADAPTIVE = {domain.reference.method: domain.reference for domain in DOMAINS.values()}


@dataclass(frozen=True)
class _Illustrator:
    """Gathers what is read from the evidence."""

    record: CaseRecord
    options: ReportOptions
    pool: WorkerPool
    monitor: Monitor

    def _drawn(self, row: FileRow, findings: Sequence[Finding], family: str) -> DrawnFile:
        if not self.options.images or not row.file.format:
            return DrawnFile(row)
        try:
            drawings = self.pool.call(figures, self.record.overview.path, row.file, findings, _ADAPTIVE.get(family))
        except (EvidenceUnavailable, UnusableImage) as error:
            return DrawnFile(row, problem=str(error))
        drawn = DrawnFile(row, drawings)
        return blurred_file(drawn) if self.options.blur else drawn

    def exhibit(self, row: FileRow) -> ExhibitMaterial:
        findings = findings_with_payloads(self.record.overview.path, row.file) if row.findings else []
        return ExhibitMaterial(self._drawn(row, row.findings, row.result.family), findings)

    def lead(self, lead: Row, shown: set[int]) -> LeadMaterial:
        """`shown` holds the files that the exhibits already picture."""
        case_path, result = self.record.overview.path, lead.result
        illustrated = not result.confirmed
        voted = illustrated and result.family in _ADAPTIVE  # the vote sees no other
        votes = gaussian_votes(case_path, lead.user.id, self.monitor) if voted else None
        pictured = self.record.named_by(lead)[:_PICTURES_A_LEAD] if illustrated and self.options.images else []
        drawn = [self._drawn(row, (), result.family) for row in pictured if row.file.id not in shown]
        return LeadMaterial(lead, user_detail(case_path, lead.user.id), votes, drawn)


def _kinds_of_source(case: Case, record: CaseRecord) -> Counter[str]:
    kinds = Counter[str]()
    if record.outcome is None:
        return kinds
    for person in record.overview.rows:
        judged = {row.file.sha256 for row in record.files_of(person) if row.file.not_analysed is None}
        measured = case.results.measurements(record.outcome.recipe, person.user.id)
        images = {image.digest: image for sha256, image in measured.items() if sha256 in judged}.values()
        kinds.update(strata_of([image for image in images if image.readings]))
        kinds.update(rates.NOT_PHOTOGRAPHS for image in images if not image.readings)
    return kinds


def _checks_run(case: Case, record: CaseRecord) -> dict[str, int]:
    held = {row.file.sha256 for row in record.files if row.file.excluded is None}
    runs = Counter(name for sha256, each in case.checks.results().items() if sha256 in held for name in each.ran)
    return dict(sorted(runs.items()))


def _companion_paths(out: Path, record: CaseRecord) -> list[Path]:
    """The analyst named only the report, so a file in the way is kept, unless it came with the report now replaced."""
    replaced = sha256_of(out.read_bytes()) if out.is_file() else None
    entry = " ".join(
        each.detail for each in record.audit if replaced and each.action == _WRITTEN and replaced in each.detail
    )

    def is_free(path: Path) -> bool:
        if entry and path.is_file() and not path.is_symlink():
            return f"{printable(path.name)}, SHA-256 {sha256_of(path.read_bytes())}" in entry
        return not os.path.lexists(path)

    stem = os.fsencode(out.stem)[:_STEM_BYTES].decode(errors="ignore")
    prefixes = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    choices = ([out.with_name(f"{prefix}-{name}") for name in _COMPANIONS] for prefix in prefixes)
    return next(paths for paths in choices if all(map(is_free, paths)))


def _guard(case_path: Path) -> OutputGuard:
    """It knows this case's earlier reports by the hashes in the audit log."""
    with open_case(case_path) as case:
        logged = " ".join(entry.detail for entry in case.audit_entries() if entry.action == _WRITTEN)
        return guard_of(case, re.findall(r"SHA-256 ([0-9a-f]{64})", logged))


def write_report(case_path: Path, out: Path, options: ReportOptions, monitor: Monitor, replace: bool = False) -> str:
    """Returns what was written beside the report, and the result of hashing the evidence again.

    `replace` says that the user has agreed to lose whatever `out` holds.
    """
    guard = _guard(case_path)
    guard.check(out, replace)
    logo = read_logo(options.logo) if options.logo else None
    record = verified_record(case_path, monitor)
    time, shown = datetime.now().astimezone(), exhibits.shown_files(record)
    with open_case(case_path) as case, case.snapshot():
        kinds, checks = _kinds_of_source(case, record), _checks_run(case, record)
    with WorkerPool(1) as pool:
        illustrator, ids = _Illustrator(record, options, pool, monitor), {row.file.id for row in shown}
        of_exhibits = [illustrator.exhibit(row) for row in monitor.each("Exhibits", shown)]
        of_leads = [
            illustrator.lead(lead, ids)
            for lead in monitor.each("Leads", leads.beyond_exhibits(record, ids)[: leads.MOST_LEADS])
        ]
    monitor.report("Typesetting")
    contents = custody_files.manifest(record), custody_files.audit_log(record, checks)
    beside = dict(zip(_companion_paths(out, record), contents, strict=True))
    companions = {printable(path.name): sha256_of(data) for path, data in beside.items()}
    materials = Materials(options, time, of_exhibits, of_leads, kinds, companions, REWRITE_CAVEAT, logo)
    written = {**beside, out: pdf.typeset(compose(record, materials))}
    monitor.check()
    for path in written:
        guard.check(path, replace and path == out)
    for path, data in written.items():
        guard.write(path, data, replace and path == out)
    log_outputs(case_path, _WRITTEN, written)
    said = f"{listed(printable(path.name) for path in beside)} go with the report."
    return paragraph(said, record.overview.warning, record.verification)
