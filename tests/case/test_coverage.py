"""Nobody is cleared, in any output, while they hold a file that the stored verdicts do not cover."""

import csv
import io
import json
import shutil
from dataclasses import replace

import pytest
from pypdf import PdfReader

from mepesd_gui.case.file import open_case
from mepesd_gui.cli.main import main
from mepesd_gui.records.analysis import AnalysisSettings
from mepesd_gui.records.errors import Cancelled
from mepesd_gui.records.file_query import FileQuery, Subset
from mepesd_gui.records.findings import CheckPass, CheckResults, Finding
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.results import Amount
from mepesd_gui.report.overview import Standing
from mepesd_gui.workflows import custody
from mepesd_gui.workflows.analyse import analyse
from mepesd_gui.workflows.files import case_files, query_files
from mepesd_gui.workflows.ranking import overview
from tests.support import FIXTURES
from tests.support.analyst import column
from tests.support.importing import add, packed, sql
from tests.support.samples import encoded, jpeg_users, photo, write

SETTINGS = AnalysisSettings(workers=1)
WEBP = encoded(photo(30), "WEBP")  # only the exact checks read it


def carrier(number):
    return encoded(photo(number, (128, 128), "RGB"), "JPEG") + packed({"plan.txt": b"the plan"})


@pytest.fixture(scope="module")
def _cleared(tmp_path_factory):
    """Ana and Bo are cleared, which would take many more images, and Cy holds a confirmed file."""
    case = tmp_path_factory.mktemp("cleared") / "case.mepesd"
    add(case, write(jpeg_users(case.parent / "e", images=2), {"cy/zip.jpg": carrier(20), "bo/a.webp": WEBP}))
    analyse(case, SETTINGS, Monitor())
    claims = {"caught": {"j-uniward": 0.4}, "in_every_image": {"j-uniward": Amount(0.4, 300, 2)}}
    with open_case(case, write=True) as opened, opened.transaction():
        users = {
            user: each if each.confirmed else replace(each, verdict="nothing-found", reason="", **claims)
            for user, each in opened.results.user_results().items()
        }
        opened.results.replace_verdicts(users, opened.results.file_results(), opened.detail("outcome")["recipe"])
    return case


@pytest.fixture
def case(_cleared, tmp_path):
    return shutil.copyfile(_cleared, tmp_path / "case.mepesd")


@pytest.fixture
def grown(case, tmp_path):
    add(case, write(tmp_path / "more", {"ana/x.jpg": carrier(21), "ana/y.jpg": carrier(22), "cy/z.jpg": carrier(23)}))
    return case


def run(*arguments):
    assert main([str(each) for each in arguments]) == 0


def standings(case, *view):
    return {row.user.name: (row.standing, row.result.awaiting) for row in overview(case, *view).rows}


BEFORE = {"ana": (Standing.NOTHING_FOUND, 0), "bo": (Standing.NOTHING_FOUND, 0), "cy": (Standing.LEAD, 0)}
GROWN = BEFORE | {"ana": (Standing.AWAITING, 2), "cy": (Standing.LEAD, 1)}


def test_the_ranking_and_the_files_in_every_form(grown, capsys):
    def printed(*arguments):
        run(arguments[0], grown, *arguments[1:])
        return capsys.readouterr().out

    grown.chmod(0o444)
    ranking = json.loads(printed("rank", "--json"))
    cy, bo, ana = ranking["users"]
    keys = ("verdict", "checks", "awaiting", "rank", "examined", "would_have_caught", "reason")
    assert [ana[key] for key in keys] == ["inconclusive", "incomplete", 2, None, None, {}, "2 files await analysis"]
    assert [bo[key] for key in keys] == ["nothing-found", "clean", 0, 2, 1.0, {"j-uniward": 0.4}, None]
    assert [cy[key] for key in keys] == ["lead", "found", 1, 1, None, {}, None] and cy["named_files"] == ["cy/zip.jpg"]
    assert [ranking["files"][key] for key in ("found", "analysed", "awaiting")] == [11, 7, 3]
    last = list(csv.DictReader(io.StringIO(printed("rank", "--csv"))))[-1]
    assert [last[key] for key in ("name", "verdict", "would_have_caught", "awaiting")] == [
        "ana",
        "inconclusive",
        "",
        "2",
    ]
    text = printed("rank")
    assert "“awaiting analysis” for 1" in text and "- - awaiting analysis incomplete 0 0 4 ana" in " ".join(
        text.split()
    )
    awaiting = {
        each["path"]: each["status"] for each in json.loads(printed("files", "--json"))["files"] if each["awaiting"]
    }
    assert awaiting == dict.fromkeys(["ana/x.jpg", "ana/y.jpg", "cy/z.jpg"], "not-examined")
    assert "3 files await analysis" in printed("files")
    assert json.loads(printed("rank", "--json", "--ranking", "mmd-lof"))["users"][-1] == ana


def test_the_report_and_the_hand_over(grown, tmp_path):
    run("report", grown, tmp_path / "r.pdf", "--no-images")
    pages = [" ".join(page.extract_text().split()) for page in PdfReader(tmp_path / "r.pdf").pages]
    text = " ".join(pages)
    assert "The analysis is incomplete. 3 files await analysis" in pages[0] and "by cy and ana" in pages[0]
    assert "ana Awaiting analysis Incomplete not yet 4 2 " in text and "bo Nothing found Clean" in text
    assert "Of 11 files, 7 were analysed, 1 was skipped by the statistics and 3 await analysis" in text
    run("export", grown, tmp_path / "out")
    assert json.loads((tmp_path / "out/people.json").read_text())["users"][-1]["awaiting"] == 2
    graph = json.loads((tmp_path / "out/case.jsonld").read_text())["@graph"]
    verdicts = {
        node["uco-core:tag"]: node["uco-core:statement"] for node in graph if node.get("uco-core:name") == "verdict"
    }
    assert verdicts["inconclusive"].startswith("Awaiting analysis") and "1 still awaits analysis" in verdicts["lead"]
    assert [len(node["uco-action:object"]) for node in graph if "uco-action:object" in node] == [8]


def test_the_window(grown, analyst):
    ranking = analyst.open(grown)
    assert [column(ranking.table, title)[-1] for title in ("Person", "Verdict", "Checks", "Image files", "Score")] == [
        "ana", "Awaiting analysis", "Incomplete", "4", ""
    ]  # fmt: skip
    assert ranking.buttons["analyse"].isVisible()
    analyst.click(ranking.buttons["awaiting"])
    assert column(analyst.window.panels["Files"].table, "File") == ["ana/x.jpg", "ana/y.jpg", "cy/z.jpg"]


def test_a_stopped_analysis_clears_nobody_and_a_finished_one_ends_the_wait(grown):
    def stop(progress):
        if progress.stage == "Scoring users":
            raise Cancelled

    with pytest.raises(Cancelled):
        analyse(grown, SETTINGS, Monitor(stop))
    assert standings(grown) == GROWN | {"ana": (Standing.LEAD, 2)}  # her carriers were confirmed before the stop
    analyse(grown, SETTINGS, Monitor())
    assert standings(grown)["ana"] == (Standing.LEAD, 0) and not overview(grown).pending


def test_what_a_stopped_search_found_ends_a_clean_verdict(case):
    file = next(row.file for row in case_files(case) if row.file.path == "ana/0.jpg")
    with open_case(case, write=True) as opened, opened.transaction():
        found = CheckResults((Finding("steghide-seeds", "a header"),), ("steghide-seeds",))
        opened.checks.add(CheckPass(True, "", ""), file.sha256, opened.results.start_run("cpu", {}, {}), found)
    assert standings(case) == BEFORE | {"ana": (Standing.AWAITING, 1)}
    [row] = query_files(case, FileQuery(subset=Subset.AWAITING), 9).first_rows
    assert (row.file.id, row.result.status) == (file.id, "not-examined")
    assert file.id not in query_files(case, FileQuery(subset="nothing-found"), 0).ids


@pytest.mark.parametrize(
    ("name", "data", "count"),
    [("a.webp", WEBP, 1), ("cut.jpg", carrier(1)[:900], 1), ("a.txt", b"x", 0)],
    ids=["webp", "cut", "text"],
)
def test_every_image_counts_even_if_the_statistics_skip_it(case, tmp_path, name, data, count):
    said = add(case, write(tmp_path / "more", {f"ana/{name}": data}))
    assert standings(case)["ana"] == (Standing.AWAITING if count else Standing.NOTHING_FOUND, count)
    shown = overview(case)
    assert (shown.judged, shown.unanalysable, shown.pending) == (7, 2 - count, count)
    assert ("1 file awaits analysis" in said) == bool(count)


@pytest.mark.parametrize("data", [carrier(24), encoded(photo(31), "WEBP")], ids=["jpeg", "webp"])
def test_a_file_that_was_missing_awaits_analysis_once_it_is_relinked(case, tmp_path, data):
    add(case, write(tmp_path / "more", {"ana/lost": data}))
    (tmp_path / "more").rename(tmp_path / "moved")
    analyse(case, SETTINGS, Monitor())
    assert standings(case)["ana"] == (Standing.INCONCLUSIVE, 0)
    run("relink", case, tmp_path / "moved")
    assert standings(case)["ana"] == (Standing.AWAITING, 1)
    assert next(row.result.reason for row in case_files(case) if row.awaiting).startswith("not analysed yet")


@pytest.mark.parametrize(
    ("changes", "lead"),
    [
        ([["merge", "cy", "--into", "ana"]], "ana"),
        ([["split", "cy", "cy/zip.jpg", "--to", "bo", "--join"]], "bo"),
        ([["exclude", "ana/0.jpg", "--reason", "x"], ["include", "ana"]], "cy"),
        ([["undo-import"]], "cy"),
        ([["undo-import"], ["exclude", "cy/zip.jpg", "--reason", "x"]], None),
    ],
)
def test_a_change_of_hands_keeps_only_the_confirmed_files_lead(grown, changes, lead):
    for command, *arguments in changes:
        run(command, grown, *arguments)
    rows = overview(grown).rows
    assert [row.standing for row in rows] == [
        Standing.LEAD if row.user.name == lead else Standing.AWAITING for row in rows
    ]
    assert lead is None or (rows[0].user.name, rows[0].result.named) == (lead, ["cy/zip.jpg"])
    assert custody.verify(grown, Monitor()).intact


@pytest.mark.parametrize("read_only", [False, True])
def test_a_case_in_which_the_first_release_left_a_verdict_standing(tmp_path, read_only):
    sql(old := tmp_path / "old.mepesd", (FIXTURES / "format-1.sql").read_text("utf-8"))
    sql(
        old,
        """UPDATE findings SET finding = json_set(finding, '$.verdict', 'nothing-found');
           INSERT INTO files
           VALUES (5, 1, 1, X'78', '', 'ana/x', 9, 'ab', 'JPEG', 9, 9, '', '', NULL, NULL, 0, NULL)""",
    )
    old.chmod(0o444 if read_only else 0o644)
    assert standings(old) == {"ana": (Standing.AWAITING, 1), "bo": (Standing.NOT_ANALYSED, 0)}


def test_an_upgraded_case_keeps_its_verdicts_until_it_grows(tmp_path, monkeypatch):
    sql(old := tmp_path / "old.mepesd", (FIXTURES / "format-1.sql").read_text("utf-8"))
    assert standings(old)["ana"] == (Standing.INCONCLUSIVE, 0)
    monkeypatch.setattr("mepesd_gui.case.audit.now", lambda: "2030-01-01T00:00:00+00:00")
    add(old, write(tmp_path / "more", {"ana/a.webp": WEBP}))
    assert standings(old)["ana"] == (Standing.AWAITING, 1)
