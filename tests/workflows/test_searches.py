"""The slow searches, through an analysis. They run in this process, over a part of the seeds."""

import json

import pytest
from PIL import Image

from mepesd_gui.checks.jpeg.steghide_sieve import ROWS
from mepesd_gui.checks.jpeg.steghide_stream import seed_of
from mepesd_gui.checks.registry import CHECKS
from mepesd_gui.cli.main import main
from mepesd_gui.records.analysis import AnalysisSettings
from mepesd_gui.records.errors import Cancelled
from mepesd_gui.records.progress import Monitor
from mepesd_gui.workflows import analyse
from mepesd_gui.workflows.examining import search
from tests.support import FIXTURES
from tests.support.linked_cases import in_this_process
from tests.support.samples import encoded, photo, write

CARRIER = (FIXTURES / "jpeg_carriers/steghide-key.jpg").read_bytes()


@pytest.fixture
def searches(monkeypatch):
    """Lists the files that are searched."""
    searched = []

    def notice(function, data, *_):
        if function is search:
            searched.append(data)

    row = seed_of("sunshine1") % ROWS
    monkeypatch.setattr(CHECKS["steghide-seeds"], "rows", range(row, row + 1))
    in_this_process(monkeypatch, notice)
    return searched


class StopsAfterOneSearch(Monitor):
    def report(self, stage, done=0, *_):
        if stage.startswith("Searching") and done:
            raise Cancelled


def test_searches_take_the_likeliest_files_resume_and_name_what_is_left(tmp_path, searches, capsys):
    (exif := Image.Exif())[271] = "Maker"
    as_a_camera = {"exif": exif, "restart_marker_rows": 1}
    files = {f"plain/{n}.jpg": encoded(photo(n, mode="RGB"), "JPEG") for n in range(5)}
    files |= {f"hider/{n}.jpg": encoded(photo(n + 5, mode="RGB"), "JPEG", **as_a_camera) for n in range(3)}
    case = tmp_path / "case.mepesd"
    main(["import", str(case), str(write(tmp_path / "evidence", files | {"hider/7.jpg": CARRIER}))])

    def after(**settings):
        analyse.analyse(case, AnalysisSettings(**settings), Monitor())
        capsys.readouterr()
        main(["files", str(case), "--json"])
        listed = json.loads(capsys.readouterr().out)["files"]
        confirmed = [each["path"].rpartition("/")[2] for each in listed if each["status"] == "confirmed"]
        return confirmed, sum(each["unsearched"] for each in listed)

    assert after(searches=0) == ([], 6) and not searches
    assert after(searches=1) == (["7.jpg"], 5) and searches == [CARRIER]
    assert after(searches=2) == (["7.jpg"], 4) and searches[0] == CARRIER and len(searches) == 2
    assert after() == (["7.jpg"], 4) and len(searches) == 2
    main(["rank", str(case)])
    assert "was not run on 4 files" in capsys.readouterr().out

    with pytest.raises(Cancelled):
        analyse.analyse(case, AnalysisSettings(deep=True), StopsAfterOneSearch())
    assert after(searches=0) == (["7.jpg"], 3)
    searches.clear()
    assert after(deep=True) == (["7.jpg"], 0) and len(searches) == 3
