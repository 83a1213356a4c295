"""The terminal, the window, the PDF and the JSON agree, also on a case whose analysis has not finished."""

import json
import re
import shutil
from contextlib import ExitStack
from dataclasses import replace

import pytest
from pypdf import PdfReader

from mepesd_gui.case.file import open_case, work_on_case
from mepesd_gui.cli.main import main
from mepesd_gui.gui.files.words import account
from mepesd_gui.gui.glossary import TERMS
from mepesd_gui.records.analysis import AnalysisSettings
from mepesd_gui.records.findings import Finding
from mepesd_gui.records.pairs import PAIR_CHECK
from mepesd_gui.records.progress import Monitor
from mepesd_gui.report.findings import STATUS_WORDS, caution
from mepesd_gui.report.person import Standing
from mepesd_gui.workflows.analyse import analyse
from mepesd_gui.workflows.files import case_files
from mepesd_gui.workflows.ranking import overview
from tests.support.analyst import column
from tests.support.importing import add, packed
from tests.support.samples import encoded, jpeg_users, photo, write

UNFINISHED = {
    "running": "The analysis is still running.",
    "stopped": "The last analysis was stopped before it finished.",
    "failed": "The last analysis failed before it finished.",
}


@pytest.fixture(scope="module")
def _analysed(tmp_path_factory):
    """Cy holds a carrier, Bo a doubtful picture, Di only a format that no statistic reads, and Ed no image."""
    case = tmp_path_factory.mktemp("story") / "case.mepesd"
    carrier = encoded(photo(20, (128, 128), "RGB"), "JPEG") + packed({"plan.txt": b"the plan"})
    more = {"cy/zip.jpg": carrier, "di/a.webp": encoded(photo(30), "WEBP"), "ed/list.txt": b"milk"}
    add(case, write(jpeg_users(case.parent / "e", ("ana", "bo", "cy"), 2), more))
    analyse(case, AnalysisSettings(workers=1), Monitor())
    doubtful = next(row.file.sha256 for row in case_files(case) if row.file.path == "bo/0.jpg")
    with open_case(case, write=True) as opened, opened.transaction():
        found = Finding("low-planes", "a picture in the lowest bits", chance=2e-4, payload=b"png", payload_kind="png")
        opened.checks.add_finding(doubtful, found)
        users = {  # as if the carrier had raised the scores of the photos beside it
            user: replace(each, named=[*each.named, "cy/0.jpg"]) if each.confirmed else each
            for user, each in opened.results.user_results().items()
        }
        opened.results.replace_verdicts(users, opened.results.file_results(), opened.detail("outcome")["recipe"])
    return case


@pytest.fixture
def case(_analysed, tmp_path):
    return shutil.copyfile(_analysed, tmp_path / "case.mepesd")


def break_off(case, status):
    """Leaves what a first analysis has stored midway: the confirmed file, and no outcome."""
    with open_case(case, write=True) as opened, opened.transaction():
        opened.results.withdraw_verdicts()
        opened.set_detail("outcome", None)
        first = opened.results.runs()[-1]
        run = opened.results.start_run("cpu", first.settings, first.models)
        if status != "running":
            opened.results.end_run(run, status)


def flat(text):
    return " ".join(text.split())


@pytest.mark.parametrize("state", ["finished", "running", "stopped", "failed"])
def test_every_output_gives_the_same_verdicts_and_counts(case, state, analyst, capsys, tmp_path):
    def printed(command, *options):
        assert main([command, str(case), *map(str, options)]) == 0
        return capsys.readouterr().out

    with ExitStack() as stack:
        if state != "finished":
            break_off(case, state)
        if state == "running":
            stack.enter_context(work_on_case(case))
        ranking, listing = json.loads(printed("rank", "--json")), json.loads(printed("files", "--json"))
        terminal, files_text = flat(printed("rank")), printed("files")
        printed("report", tmp_path / "r.pdf", "--no-images")
        printed("export", tmp_path / "out")
        window = analyst.open(case)
    pages = [flat(page.extract_text()) for page in PdfReader(tmp_path / "r.pdf").pages]
    pdf, users, counts = " ".join(pages), ranking["users"], ranking["files"]
    on_screen = " ".join(each.text() for each in (window.sentence, window.warning, window.notice))

    assert ranking["analysis"] == listing["analysis"] == state
    assert json.loads((tmp_path / "out/people.json").read_text()) == ranking
    assert "1 of the 5 people is a lead" in ranking["summary"] and UNFINISHED.get(state, "") in ranking["summary"]
    for sentence in re.split(r"(?<=\.) ", ranking["summary"]):
        assert sentence in terminal and sentence in pdf and sentence in on_screen
    assert UNFINISHED.get(state, "") in pages[0] and UNFINISHED.get(state, "") in files_text

    others = "inconclusive" if state == "finished" else "awaiting analysis"
    standings = {"cy": "lead", "ana": others, "bo": others, "di": others, "ed": "not analysed"}
    assert {user["name"]: user["shown_as"] for user in users} == standings and users[0]["name"] == "cy"
    titles = ("Person", "Verdict", "Image files", "Confirmed", "Reason for the verdict")
    for user, cells in zip(users, zip(*(column(window.table, title) for title in titles), strict=True), strict=True):
        name, shown, images, confirmed = (user[key] for key in ("name", "shown_as", "image_files", "confirmed"))
        assert cells == (name, shown.capitalize(), str(images), str(confirmed or ""), user["grounds"])
        assert re.search(rf"{shown} \S+ {confirmed} 0 {images} {name}\b", terminal)
        score = r"(not needed|not possible|not yet|\S?\d\.\d\d)?"
        assert re.search(rf"{name} {shown.capitalize()} ([A-Z]\w+ )?{score} ?{images} {confirmed or ''}", pdf)

    files = listing["files"]
    assert counts["confirmed"] == sum(each["status"] == "confirmed" for each in files) == 1
    assert counts["awaiting"] == sum(each["awaiting"] for each in files) == (0 if state == "finished" else 8)
    assert counts["unsearched"] == sum(each["unsearched"] for each in files)
    if counts["unsearched"]:
        assert all(f"was not run on {counts['unsearched']} files" in text for text in (terminal, files_text, pdf))
        assert window.buttons["unsearched"].text().startswith(f"{counts['unsearched']} files")
    assert files_text.splitlines()[0].partition(": ")[2] in pdf
    table = analyst.tab("Files").table
    assert analyst.window.panels["Files"].count.text().startswith(files_text.splitlines()[0])
    assert [each.lower() for each in column(table, "Status")] == [each["shown_as"] for each in files]
    if state != "finished":
        assert "Of 9 files, 1 was skipped by the statistics and 8 await analysis." in ranking["summary"]


def test_an_analysis_that_was_killed_is_told_as_stopped(case):
    break_off(case, "running")
    case.with_name(f"{case.name}-lock").touch()
    assert overview(case).state == "stopped"


def test_a_lead_names_only_the_files_that_it_rests_on(case):
    [lead] = overview(case).leads
    assert lead.result.named == ["cy/zip.jpg"] and "cy/0.jpg" not in lead.verdict_text


def test_people_whom_no_statistic_can_read(case):
    rows = {row.user.name: row for row in overview(case).rows}
    assert (rows["di"].image_files, rows["ed"].image_files) == (1, 0)
    assert rows["di"].checks_word == "Clean" and rows["di"].grounds.startswith("Only the exact checks ran")
    assert "holds no images" in rows["ed"].grounds


def test_the_tips_explain_every_verdict_and_status():
    assert all(f"{each}:" in TERMS["verdict"] for each in Standing)
    assert all(f"{each}:" in TERMS["status"] for each in STATUS_WORDS.values())


def test_a_doubtful_finding_is_never_told_as_nothing_found(case):
    row = next(row for row in case_files(case) if row.file.path == "bo/0.jpg")
    said = account(row)
    assert row.result.status == "nothing-found" and said.startswith("Unconfirmed.")
    assert "A picture was recovered" in said and "none showed" not in said and "low-planes" not in said


def test_a_comparison_is_given_no_chance():
    said = caution(Finding(PAIR_CHECK, "a changed copy", chance=0.001))
    assert "only make a file suspected" in said and "1,000" not in said
    assert "1 in 1,000 innocent files" in caution(Finding("low-planes", "a picture", chance=0.001))


def test_the_chart_names_people_and_leaves_out_proven_ones(case, analyst):
    plot = analyst.open(case).plot
    [ticks] = plot.getAxis("bottom")._tickLevels
    assert sorted(name for _, name in ticks) == ["ana", "bo"]
