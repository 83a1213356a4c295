"""Files that no statistic reads are told apart by what was done with them, in the same words everywhere."""

import json

import pytest
from pypdf import PdfReader

from mepesd_gui.cli.main import main
from mepesd_gui.gui.files.words import account
from mepesd_gui.records.analysis import AnalysisSettings
from mepesd_gui.records.file_query import FileQuery
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.results import STANDINGS
from mepesd_gui.workflows.analyse import analyse
from mepesd_gui.workflows.files import case_files, query_files
from tests.support import FIXTURES
from tests.support.analyst import column
from tests.support.importing import add, images, packed
from tests.support.samples import encoded, photo, write

HEIC = (FIXTURES / "small.heic").read_bytes()
SHOWN = {
    "ana/a.heic": "checks only",
    "bo/cut.jpg": "not examined",
    "bo/list.txt": "not examined",
    "bo/x.docx": "opened",
    "bo/x.docx/word/1.jpg": "nothing found",
    "cy/tail.heic": "unconfirmed",
}
TALLY = "1 unconfirmed, 1 nothing found, 1 given the exact checks only, 2 not examined and 1 opened."


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    case = tmp_path_factory.mktemp("standings") / "case.mepesd"
    files = {
        "ana/a.heic": HEIC,
        "bo/cut.jpg": encoded(photo(1, (128, 128), "RGB"), "JPEG")[:-900],
        "bo/list.txt": b"milk",
        "bo/x.docx": packed({"[Content_Types].xml": b"<a/>"} | images("word/1.jpg")),
        "cy/tail.heic": HEIC + photo(2).tobytes()[:700],
    }
    add(case, write(case.parent / "e", files))
    analyse(case, AnalysisSettings(workers=1), Monitor())
    return case


def test_every_output_counts_them_alike(case, analyst, capsys, tmp_path):
    def printed(command, *options):
        assert main([command, str(case), *map(str, options)]) == 0
        return capsys.readouterr().out

    files, counts = json.loads(printed("files", "--json"))["files"], json.loads(printed("rank", "--json"))["files"]
    assert {each["path"]: each["shown_as"] for each in files} == SHOWN
    assert [each["path"] for each in files if each["status"] != "not-examined"] == ["bo/x.docx/word/1.jpg"]
    assert (counts["found"], counts["opened"]) == (5, 1) and printed("files").startswith(f"6 files: {TALLY}")
    printed("report", tmp_path / "r.pdf", "--no-images")
    pdf = " ".join(" ".join(page.extract_text() for page in PdfReader(tmp_path / "r.pdf").pages).split())
    assert f"the 6 are: {TALLY}" in pdf and "The exact checks ran, but the statistics did not" in pdf
    assert "Of 5 files, 1 was analysed and 4 were skipped by the statistics." in pdf
    skipped = "the 4 that the statistics skipped (1 unconfirmed, 1 given the exact checks only and 2 not examined)"
    assert pdf.count(f"5 files were not fully examined: {skipped} and the 1 that was analysed.") == 2
    analyst.open(case)
    panel = analyst.tab("Files")
    assert panel.count.text() == f"6 files: {TALLY}"
    assert [each.lower() for each in column(panel.table, "Status")] == [each["shown_as"] for each in files]


@pytest.mark.parametrize("standing", STANDINGS)
def test_the_filter_chooses_what_is_shown(case, standing):
    wanted = [row.file.id for row in case_files(case) if row.standing == standing]
    assert query_files(case, FileQuery(subset=standing), 0).ids == wanted


def test_a_file_says_once_that_only_the_checks_read_it(case):
    said = {row.file.path: account(row) for row in case_files(case)}
    assert said["ana/a.heic"] == (
        "Checks only. The exact checks found nothing, but the statistics skipped it (no detector for HEIC)."
    )
    assert "found nothing" not in said["cy/tail.heic"] and "statistics skipped it" in said["cy/tail.heic"]
