"""Account for every file: those that were not fully examined, and findings that make no lead."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from mepesd_gui.records.evidence import printable
from mepesd_gui.records.findings import Weight
from mepesd_gui.records.results import CONFIRMED, SUSPECTED, FileRow
from mepesd_gui.report.case_record import CaseRecord
from mepesd_gui.report.findings import details, tally
from mepesd_gui.report.parts import Fact
from mepesd_gui.report.words import agreeing, counted, first_few, listed, paragraph, sentence

_MOST_PATHS = 5  # for a reason that is ordinary; the manifest has them all
_MOST_FAULTS = 200  # about a page
_MOST_REASONS, _MOST_FINDINGS, _MOST_ITEMS = 15, 20, 20


class FileGroup(NamedTuple):
    reason: str
    files: str  # how many
    paths: str


@dataclass(frozen=True)
class Files:
    items: list[Fact]  # each evidence item, and what was imported as it
    counts: str
    faults: list[FileGroup]
    gaps: list[FileGroup]  # files that await analysis, were skipped, or were examined in part
    findings: list[Fact]  # a path, and a finding that makes no lead
    more: str


def _by_reason(files: Iterable[tuple[str, str]], most: int) -> list[FileGroup]:
    """`files` has each one's path and reason."""
    grouped = defaultdict(list)
    for path, reason in sorted(files):
        grouped[reason].append(path)
    return [
        FileGroup(sentence(reason), f"{len(paths):,}", first_few(paths, most))
        for reason, paths in sorted(grouped.items(), key=lambda each: -len(each[1]))
    ]


def gap_of(row: FileRow) -> str:
    """Why the file was not examined in full, if it was not."""
    if row.awaiting:
        return "awaiting analysis"
    if row.checks_only:
        return f"the exact checks ran, but the statistics did not ({row.result.reason})"
    return row.file.not_analysed or ("" if row.result.family else row.result.reason)


def gaps_text(record: CaseRecord) -> str:
    """Divides the files that have a gap as the overview divides them all, so that the two counts fit together."""
    gaps, parts = [row for row in record.found if gap_of(row)], []
    waiting, judged = sum(row.awaiting for row in gaps), record.overview.judged
    skipped = Counter(row.standing for row in gaps if row.file.not_analysed and not row.awaiting)
    if count := skipped.total():
        statuses = f" ({tally(skipped)})" * record.has_statuses
        parts.append(f"the {count:,} that the statistics skipped{statuses}")
    if waiting:
        parts.append(f"the {waiting:,} that {agreeing(waiting, 'awaits', 'await')} analysis")
    if partly := len(gaps) - skipped.total() - waiting:
        some = f"{partly:,} of " * (partly < judged)
        parts.append(f"{some}the {judged:,} that {agreeing(judged, 'was', 'were')} analysed")
    files = f"{counted(len(gaps), 'file')} {agreeing(len(gaps), 'was', 'were')}"
    return f"{files} not fully examined: {listed(parts)}." * bool(gaps)


def describe(record: CaseRecord) -> Files:
    overview, items = record.overview, list(record.items.values())
    statuses, found, ordinary = "", overview.trailers, 0
    if record.has_statuses:
        counts = Counter(row.standing for row in record.files)
        statuses = f"By status, the {counts.total():,} are: {tally(counts)}."
        others = [row for row in record.files if row.result.status not in (CONFIRMED, SUSPECTED)]
        found = [
            (row.file.path, details(each)) for row in others for each in row.findings if each.weight != Weight.NOTE
        ]
        ordinary = sum(bool(row.findings) and not row.has_trace for row in others)
    gaps = [(row.file.path, gap) for row in record.found if (gap := gap_of(row))]
    groups = _by_reason(gaps, _MOST_PATHS)
    more = len(found) - _MOST_FINDINGS
    is_cut = len(groups) > _MOST_REASONS or len(items) > _MOST_ITEMS or len(gaps) > _MOST_PATHS
    return Files(
        items=[
            Fact(item.name, f"“{printable(item.root.name)}”, {counted(item.files, 'file')}")
            for item in items[:_MOST_ITEMS]
        ],
        counts=paragraph(overview.files_text, statuses, gaps_text(record)),
        faults=_by_reason(
            ((row.file.path, fault) for row in record.files if (fault := record.faults.get(row.file.id))), _MOST_FAULTS
        ),
        gaps=groups[:_MOST_REASONS],
        findings=[Fact(*each) for each in found[:_MOST_FINDINGS]],
        more=paragraph(
            "The manifest gives the item and the reason for every file." * is_cut,
            f"“mepesd files” lists {counted(more, 'more unconfirmed finding')}." * (more > 0),
            f"Data that innocent software leaves was also seen in {counted(ordinary, 'file')}." * bool(ordinary),
        ),
    )
