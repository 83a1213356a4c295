"""A document that was opened is never said to be skipped."""

import pypdf

from mepesd_gui.records.analysis import AnalysisSettings
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.reporting import ReportOptions
from mepesd_gui.workflows.analyse import analyse
from mepesd_gui.workflows.ranking import overview
from mepesd_gui.workflows.write_report import write_report
from tests.support.evidence_files import ILKA, mail
from tests.support.importing import add, images, packed
from tests.support.samples import write


def test_the_window_and_the_report_count_what_it_holds(case, tmp_path):
    letter = packed({"[Content_Types].xml": b"<a/>"} | images("word/1.jpg"))
    add(case, write(tmp_path / "e", {"a/x.docx": letter, "a/x.eml": mail(ILKA, {"x.docx": letter}).as_bytes()}))
    analyse(case, AnalysisSettings(workers=1), Monitor())
    shown = overview(case)
    assert (shown.found, shown.opened) == (2, 3) and all(path.endswith(".jpg") for path, _ in shown.skipped)
    write_report(case, tmp_path / "report.pdf", ReportOptions(), Monitor())
    text = " ".join(" ".join(page.extract_text() for page in pypdf.PdfReader(tmp_path / "report.pdf").pages).split())
    assert "3 documents or messages that had to be opened to reach them, the case lists 5 files" in text
    assert "All 5 files match" in text and "not an image" not in text
