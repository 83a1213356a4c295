"""A carrier beside its original, through an analysis. The workers' part runs in this process."""

import json
import sqlite3
from contextlib import closing

import pytest

from mepesd_gui.case.file import open_case
from mepesd_gui.cli.main import main
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.records.analysis import AnalysisSettings
from mepesd_gui.records.errors import Cancelled
from mepesd_gui.records.progress import Monitor
from mepesd_gui.workflows import analyse, people
from mepesd_gui.workflows.examining import compare_files
from mepesd_gui.workflows.files import case_files
from mepesd_gui.workflows.locating import locate
from mepesd_gui.workflows.report_pictures import figures
from tests.support.linked_cases import in_this_process
from tests.support.pairs import SIZE, in_jpeg
from tests.support.samples import encoded, photo, write

ORIGINAL = encoded(photo(1, SIZE, "RGB"), "JPEG", quality=85)
CARRIER = in_jpeg(ORIGINAL)
FOUND = {"ben/sent.jpg": "suspected"}, ["ben"]
NOTHING = {}, []


class Work:
    def __init__(self, folder, monkeypatch, capsys):
        self.folder, self.case, self.capsys, self.comparisons = folder, folder / "case.mepesd", capsys, 0

        def notice(function, *_):
            self.comparisons += function is compare_files

        in_this_process(monkeypatch, notice)

    def add(self, name, files):
        main(["import", str(self.case), str(write(self.folder / name, files))])

    def analyse(self, monitor=None):
        return analyse.analyse(self.case, AnalysisSettings(), monitor or Monitor())

    def printed(self, command):
        self.capsys.readouterr()
        main([command, str(self.case), "--json"])
        return json.loads(self.capsys.readouterr().out)

    def state(self):
        """The statuses of the files with findings, and the leads."""
        files = {each["path"]: each["status"] for each in self.printed("files")["files"] if each["findings"]}
        return files, [each["name"] for each in self.printed("rank")["users"] if each["verdict"] == "lead"]


@pytest.fixture
def work(tmp_path, monkeypatch, capsys):
    made = Work(tmp_path, monkeypatch, capsys)
    made.add("first", {"ben/sent.jpg": CARRIER, "cy/other.jpg": encoded(photo(2, SIZE, "RGB"), "JPEG", quality=85)})
    return made


def add_original(work):
    work.add("second", {"ana/holiday.jpg": ORIGINAL, "dee/small.jpg": encoded(photo(3), "JPEG")})


class StopsAt(Monitor):
    def __init__(self, stage):
        super().__init__()
        self.last_stage = stage

    def report(self, stage, *_):
        if stage.startswith(self.last_stage):
            raise Cancelled


def test_the_finding_comes_and_goes_with_the_original(work):
    work.analyse()
    assert work.state() == NOTHING
    add_original(work)
    for _ in range(2):
        work.analyse()
        assert work.state() == FOUND
    row = case_files(work.case)[0]
    [finding] = row.findings
    assert finding.detail.startswith("a changed copy of “ana/holiday.jpg”")
    assert locate(work.case, row.file.sha256, ImageFile(CARRIER), finding).shape == SIZE[::-1]
    assert figures(work.case, row.file, row.findings, None)[1].caption.startswith("Orange")

    original = people.select_files(work.case, "ana")
    people.exclude(work.case, original, "privileged")
    assert work.state() == NOTHING
    work.analyse()
    assert work.state() == NOTHING
    people.include(work.case, original)
    work.analyse()
    assert work.state() == FOUND and work.comparisons == 1
    with open_case(work.case) as case, case.snapshot():
        [pair] = case.results.pairs.listed()
        assert pair.told and case.copies(pair.original)[0].path == "ana/holiday.jpg" and not case.seal_fault()

    people.undo_import(work.case)
    work.analyse()
    with open_case(work.case) as case:
        assert work.state() == NOTHING and not case.results.pairs.comparisons()


def test_a_stop_or_a_missing_original_loses_nothing(work):
    work.analyse()
    add_original(work)
    with pytest.raises(Cancelled):
        work.analyse(StopsAt("Comparing"))
    (path := work.folder / "second/ana/holiday.jpg").unlink()
    with pytest.raises(Cancelled):
        work.analyse(StopsAt("Comparing"))
    assert "1 pair of alike pictures could not be compared" in work.analyse()
    path.write_bytes(ORIGINAL)
    with pytest.raises(Cancelled):
        work.analyse(StopsAt("Scoring"))
    assert next(each for each in work.printed("files")["files"] if each["user"] == "ben")["awaiting"]
    work.analyse()
    assert work.state() == FOUND


def test_a_case_that_has_no_keys_gets_them(work):
    add_original(work)
    work.analyse()
    with closing(sqlite3.connect(work.case)) as connection:
        connection.executescript("DELETE FROM picture_keys; DELETE FROM comparisons; DELETE FROM file_findings")
    work.analyse()
    assert work.state() == FOUND and work.comparisons == 2
