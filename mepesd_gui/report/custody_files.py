"""The hash manifest, the audit log and hash lists, as files that other programs read."""

import csv
import io
import json
from collections.abc import Iterable, Mapping

from mepesd_gui.records.evidence import Place, printable
from mepesd_gui.report.case_record import CaseRecord
from mepesd_gui.report.tables import cell, visible

_HASH_RULE = (
    "Each hash is the SHA-256 of Python's json.dumps([previous hash, time, actor, action, detail, state]). "
    "The first entry's previous hash is empty, and a state that is null is left out."
)
_NAME_BYTES = 400  # The Sleuth Kit reads a hash list in lines of at most 512 bytes


def source_of(place: Place) -> str:
    """The file on the disk, then the member of each archive."""
    return " > ".join([printable(place.file), *(printable(name) for _, name in place.steps)])


def manifest(record: CaseRecord) -> bytes:
    """Every file of the case, in the order of import."""
    named = {row.file.id for lead in record.overview.leads for row in record.named_by(lead)}
    text = io.StringIO()
    writer = csv.writer(text)
    columns = ["path", "user", "bytes", "sha256", "verified", "status", "reason", "named_in_lead", "exhibit", "source"]
    writer.writerow([*columns, "item"])
    for row in sorted(record.files, key=lambda row: row.file.id):
        file = row.file
        writer.writerow(
            [
                cell(file.path),
                cell(row.user),
                file.size,
                file.sha256,
                cell(record.faults.get(file.id, "matches" if file.sha256 else "never read")),
                row.result.status,
                cell(row.result.reason),
                "yes" if file.id in named else "no",
                row.note.exhibit,
                cell(source_of(file.place)),
                cell(record.items[file.place.root].name),
            ]
        )
    return text.getvalue().encode("utf-8-sig")  # the mark makes spreadsheets read names as UTF-8


def audit_log(record: CaseRecord, checks: Mapping[str, int] | None = None) -> bytes:
    """With all that is needed to repeat the analysis. `checks` counts the distinct files that each check ran on."""
    log = {
        "verification": record.verification,
        "analysis": vars(record.run) | ({} if checks is None else {"checks": checks}),
        "hash_rule": _HASH_RULE,
        "entries": [vars(entry) for entry in record.audit],
    }
    return (json.dumps(log, indent=1, default=repr) + "\n").encode()


def hash_list(files: Iterable[tuple[str, str]]) -> bytes:
    """Hashes and names in md5sum's form. It has no heading, since Autopsy tells the form from the first line."""
    lines = (
        f"{digest}  {visible(name).encode()[-_NAME_BYTES:].decode(errors='ignore')}\n" for digest, name in sorted(files)
    )
    return "".join(lines).encode()
