"""Write the PDF report."""

import hashlib
from datetime import datetime
from pathlib import Path
from typing import Any

from mepesd_gui import __version__
from mepesd_gui.case.file import open_case
from mepesd_gui.evidence.guard import OutputGuard
from mepesd_gui.execution.pool import WorkerPool
from mepesd_gui.imaging.display import overlay
from mepesd_gui.records.errors import EvidenceUnavailable, MepesdError, UnusableImage
from mepesd_gui.records.evidence import EvidenceFile, printable
from mepesd_gui.records.inspection import part_corners
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.reporting import ReportOptions
from mepesd_gui.report import charts, content, pdf
from mepesd_gui.report.overview import Row
from mepesd_gui.workflows.custody import REWRITE_CAVEAT, verify
from mepesd_gui.workflows.inspect_image import inspect_image
from mepesd_gui.workflows.ranking import read_overview
from mepesd_gui.workflows.user_detail import user_detail
from mepesd_gui.workflows.votes import gaussian_votes

_STRONGEST = 3


def _image_section(case_path: Path, file: EvidenceFile, with_images: bool, pool: WorkerPool) -> dict[str, Any]:
    about, pictures = f"{file.format}, {file.width}×{file.height}", []
    if with_images:
        corners = part_corners(file.width, file.height)
        try:
            seen = pool.call(
                inspect_image,
                case_path,
                file,
                corners[len(corners) // 2],
                "j-uniward" if file.format == "JPEG" else "s-uniward",
                0.4,
            )
            pictures = [
                {"svg": pdf.picture_svg(rgb)}
                for rgb in (seen.rgb, overlay(seen.rgb, seen.layers["estimated"], seen.map_top))
            ]
            about += "; a part is shown" if len(corners) > 1 else ""
        except (EvidenceUnavailable, UnusableImage) as error:
            about += f"; not shown: {error}"
    return {
        "path": file.path,
        "score": f"{file.score:.1f}",
        "about": about,
        "sha256": file.sha256,
        "pictures": pictures,
    }


def _lead_section(case_path: Path, row: Row, with_images: bool, pool: WorkerPool, monitor: Monitor) -> dict[str, Any]:
    detail, votes = user_detail(case_path, row.user.id), gaussian_votes(case_path, row.user.id, monitor)
    strongest = list({file.sha256: file for file in detail.files if file.score is not None}.values())[:_STRONGEST]
    return {
        "name": row.user.name,
        "verdict": row.verdict_text,
        "facts": [
            ("Score", f"{row.score:.2f} (rank {row.rank})"),
            *detail.sources.items(),
            ("Second opinion", votes.title),
        ],
        "charts": [
            {"svg": charts.histogram_chart(detail.own_scores, detail.other_scores, "Image score")},
            {"svg": charts.histogram_chart(votes.own, votes.others, "Gaussian votes an image")},
        ],
        "images": [
            _image_section(case_path, file, with_images, pool) for file in monitor.each("Drawing images", strongest)
        ],
    }


def write_report(case_path: Path, out: Path, options: ReportOptions, monitor: Monitor) -> str:
    """Returns the result of hashing the evidence again."""
    with open_case(case_path) as case, case.snapshot():
        overview, places, runs = read_overview(case, case_path), case.evidence_places(), case.results.runs()
    if overview.outcome is None:
        raise MepesdError("This case has not been analysed yet, so there is nothing to report.")
    guard = OutputGuard(places)
    guard.check(out)
    checked = verify(case_path, monitor)
    with WorkerPool() as pool:
        leads = [_lead_section(case_path, row, options.images, pool, monitor) for row in overview.leads]
    monitor.report("Typesetting")
    with open_case(case_path) as case:
        document = pdf.typeset(
            {
                **content.describe(
                    overview, next(run for run in runs if run.id == overview.outcome.run), datetime.now().astimezone()
                ),
                "version": __version__,
                "leads": leads,
                "with_images": options.images,
                "integrity": {
                    "summary": checked.summary,
                    "caveat": REWRITE_CAVEAT,
                    "problems": checked.problems,
                    "audit_broken": bool(checked.audit_fault),
                },
                "audit_head": "".join(entry.hash for entry in case.audit_entries()[-1:]),
            }
        )
        monitor.check()
        guard.write(out, document)
        if not case.read_only:
            with case.transaction():
                case.log("report written", f"{printable(out)}, SHA-256 {hashlib.sha256(document).hexdigest()}")
    return checked.summary
