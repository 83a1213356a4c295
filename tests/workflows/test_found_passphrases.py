"""What other parts make of a passphrase that opened a file."""

import json

from mepesd_gui.cli.main import main
from mepesd_gui.records.analysis import AnalysisSettings
from mepesd_gui.records.progress import Monitor
from mepesd_gui.workflows import view_file
from mepesd_gui.workflows.analyse import analyse
from mepesd_gui.workflows.files import case_files
from tests.support import FIXTURES
from tests.support.importing import add
from tests.support.linked_cases import in_this_process
from tests.support.samples import write
from tests.workflows.test_unlocking import KEY, analysed


def test_its_finding_can_be_drawn_and_the_manifest_names_it_only_on_request(tmp_path, monkeypatch):
    in_this_process(monkeypatch)
    case, steggy = tmp_path / "case.mepesd", (FIXTURES / "pixel_carriers/steggy-passphrase.png").read_bytes()
    found = analysed(case, {"ana/1.png": steggy, "ana/notes.txt": KEY.encode()})["1.png"]
    assert view_file.marks(case, case_files(case)[0].file, found[-1]).count
    for options, named in (([], None), (["--include-passphrases"], KEY)):
        main(["extract", str(case), str(tmp_path / "out"), *options])
        assert json.loads((tmp_path / "out/manifest.json").read_text())["payloads"][-1]["passphrase"] == named


def test_the_manifest_names_a_listed_one_only_on_request_too(tmp_path, monkeypatch):
    in_this_process(monkeypatch)
    case, manifest = tmp_path / "case.mepesd", tmp_path / "out/manifest.json"
    add(case, write(tmp_path / "e", {"ana/1.jpg": (FIXTURES / "jpeg_carriers/steghide-key.jpg").read_bytes()}))
    analyse(case, AnalysisSettings(workers=1, passphrases=(KEY,)), Monitor())
    main(["extract", str(case), str(manifest.parent)])
    assert KEY not in manifest.read_text() and "the examiner's list" in manifest.read_text()
    main(["extract", str(case), str(manifest.parent), "--include-passphrases"])
    assert [each["passphrase"] for each in json.loads(manifest.read_text())["payloads"]] == [KEY]


def test_scan_names_a_listed_one_only_on_request(tmp_path, monkeypatch):
    in_this_process(monkeypatch)
    (listed := tmp_path / "list.txt").write_text(KEY)
    carrier, manifest = FIXTURES / "jpeg_carriers/steghide-key.jpg", tmp_path / "out/manifest.json"
    for options, named in (([], None), (["--include-passphrases"], KEY)):
        main(["scan", str(carrier), "--passphrases", str(listed), "--extract", str(manifest.parent), *options])
        assert [each["passphrase"] for each in json.loads(manifest.read_text())["payloads"]] == [named]
