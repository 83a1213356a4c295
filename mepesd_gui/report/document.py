"""Everything that the report says, as one typed document. `pdf` typesets it."""

from dataclasses import dataclass

from mepesd_gui.records.evidence import printable
from mepesd_gui.records.release import program_version
from mepesd_gui.report.case_record import CaseRecord
from mepesd_gui.report.materials import Materials
from mepesd_gui.report.parts import Fact, Svg
from mepesd_gui.report.sections import everyone, examiner, exhibits, files, leads, links, method, rates, summary

_HEADER_CHARACTERS = 70


@dataclass(frozen=True)
class Custody:
    intact: bool
    verification: str
    companions: list[Fact]  # each file's name and SHA-256
    audit_head: str
    caveat: str


@dataclass(frozen=True)
class Document:
    version: str  # of the program that wrote the report; the method names the one that analysed
    short_title: str
    practice: bool
    lab: str
    logo: Svg | None
    details: list[Fact]
    # A section is one module of `sections`, one field here, one line in `compose` and one heading in the template.
    summary: summary.Summary
    examiner: examiner.Examiner
    exhibits: exhibits.Exhibits
    links: links.LinksSection
    everyone: everyone.Everyone
    leads: list[leads.Lead]
    more_leads: str
    rates: rates.Rates
    method: method.Method
    files: files.Files
    custody: Custody


def compose(record: CaseRecord, materials: Materials) -> Document:
    overview, time = record.overview, materials.time
    stated = [
        Fact(key.capitalize(), value) for key, value in overview.details.items() if value and key != "description"
    ]
    shown = {each.drawn.row.file.id for each in materials.exhibits}
    return Document(
        version=program_version(),
        short_title=f"Case {record.name}"[:_HEADER_CHARACTERS],
        practice=overview.practice,
        lab=materials.options.lab,
        logo=materials.logo,
        details=[*stated, Fact("Case file", printable(overview.path.name)), Fact("Date", f"{time:%Y-%m-%d %H:%M %Z}")],
        summary=summary.describe(record),
        examiner=examiner.describe(record),
        exhibits=exhibits.describe(record, materials.exhibits, materials.options),
        links=links.describe(record.links),
        everyone=everyone.describe(record),
        leads=[leads.describe(record, each, shown) for each in materials.leads],
        more_leads=leads.left_out(record, shown),
        rates=rates.describe(record, materials.kinds),
        method=method.describe(record),
        files=files.describe(record),
        custody=Custody(
            intact=record.intact,
            verification=record.verification,
            companions=[Fact(*each) for each in materials.companions.items()],
            audit_head="".join(entry.hash for entry in record.audit[-1:]),
            caveat=materials.caveat,
        ),
    )
