"""The parts of the report that follow from the stored results alone."""

from datetime import datetime
from typing import Any

from mepesd_gui import __version__
from mepesd_gui.records.evidence import printable
from mepesd_gui.records.reporting import ReportOptions
from mepesd_gui.report.case_record import CaseRecord
from mepesd_gui.report.sections import everyone, exhibits, files, summary

_HEADER_CHARACTERS = 70


def _left_out(options: ReportOptions) -> str:
    included = {"pictures": options.images, "recovered data": options.payloads, "passphrases": options.passphrases}
    names = [name for name, wanted in included.items() if not wanted]
    return f"Left out of this report: {', '.join(names)}." if names else ""


def describe(record: CaseRecord, options: ReportOptions, now: datetime) -> dict[str, Any]:
    overview, details = record.overview, record.overview.details
    stated = [(key.capitalize(), value or "not stated") for key, value in details.items() if key != "description"]
    noted = [(row.user.name, row.user.tags, row.user.notes) for row in overview.rows]
    noted += [(row.file.path, row.note.tags, row.note.note) for row in record.files if not row.note.exhibit]
    return {
        "version": __version__,
        "practice": overview.practice,
        "date": f"{now:%Y-%m-%d}",
        "short_title": f"Case {record.name}"[:_HEADER_CHARACTERS],
        "details": [*stated, ("Case file", printable(overview.path.name)), ("Date", f"{now:%Y-%m-%d %H:%M %Z}")],
        "examiner": details["examiner"],
        "description": details["description"].splitlines(),
        "summary": summary.describe(record),
        "conclusion": record.conclusion.strip().splitlines(),
        "notes": [(about, tags, note.splitlines()) for about, tags, note in noted if tags or note],
        "about_exhibits": exhibits.introduction(record),
        "left_out": _left_out(options),
        "everyone": everyone.describe(record),
        "files": files.describe(record),
        "intact": record.intact,
        "verification": record.verification,
        "audit_head": "".join(entry.hash for entry in record.audit[-1:]),
    }
