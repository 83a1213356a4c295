import hashlib
import io
import json
import subprocess
import sys
import zipfile

import pytest

from mepesd_gui.case.file import open_case
from mepesd_gui.records.analysis import AnalysisSettings
from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.progress import Monitor
from mepesd_gui.workflows import demo
from mepesd_gui.workflows.demo import JSTEG_USER, STEGANO_USER
from mepesd_gui.workflows.extract import extract
from mepesd_gui.workflows.scan import scan
from tests.support.containers import COVERS, JPEG, MESSAGE, PNG, ZIP, noise
from tests.support.samples import fingerprint, write


def payloads(folder):
    entries = json.loads((folder / "manifest.json").read_text())["payloads"]
    assert {each.name for each in folder.iterdir()} == {"manifest.json", *(each["file"] for each in entries)}
    assert all(
        hashlib.sha256((folder / each["file"]).read_bytes()).hexdigest() == each["payload_sha256"] for each in entries
    )
    return [(each, (folder / each["file"]).read_bytes()) for each in entries]


def test_scan_answers_for_each_file_as_it_was_named_and_leaves_nothing_behind(mepesd, tmp_path, monkeypatch):
    contents = {
        "a/clean.jpg": JPEG,
        "b/clean.jpg": JPEG + ZIP,
        "more/Иван 王.gif": COVERS["GIF"] + MESSAGE,
        "more/odd.jpg": JPEG + noise(200),
        "more/cut.png": PNG[:900],
        "notes.txt": b"no image",
    }
    root, temporary = write(tmp_path / "e", contents), tmp_path / "Временная"
    temporary.mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    before, named = fingerprint(root), ["a/clean.jpg", "b/clean.jpg", "a/clean.jpg", "more", "notes.txt"]
    done = mepesd("scan", *named, "--json", "--extract", tmp_path / "out", "--workers", 1, cwd=root)
    files = {each["path"].replace("\\", "/"): each for each in json.loads(done.stdout)["files"]}
    assert {path: (each["status"], len(each["findings"]), each["user"]) for path, each in files.items()} == {
        "b/clean.jpg": ("confirmed", 1, None),
        "more/Иван 王.gif": ("confirmed", 1, None),
        "more/odd.jpg": ("nothing-found", 1, None),
        "a/clean.jpg": ("nothing-found", 0, None),
        "more/cut.png": ("not-examined", 0, None),
        "notes.txt": ("not-examined", 0, None),
    }
    assert {payload for _, payload in payloads(tmp_path / "out")} == {ZIP, MESSAGE}
    assert fingerprint(root) == before and not list(temporary.glob("mepesd-*"))


def test_a_killed_scan_leaves_no_case_behind(tmp_path, monkeypatch):
    root = write(tmp_path / "e", {"a.jpg": JPEG + ZIP})
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    command = [sys.executable, "-m", "mepesd_gui", "scan", root, "--workers", "1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        while not list(temporary.glob("*/scan.mepesd")):
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.02)
        process.kill()
        process.communicate()  # standard error stays open until its children have ended too
    assert not list(temporary.glob("mepesd-*"))


def test_scan_refuses_a_missing_file_and_a_folder_in_the_evidence_before_any_work(tmp_path):
    root = write(tmp_path / "e", {"1.jpg": JPEG})
    with pytest.raises(MepesdError, match="typo.jpg does not exist"):
        scan([root / "1.jpg", root / "typo.jpg"], AnalysisSettings(), tmp_path / "out", Monitor())
    with pytest.raises(MepesdError, match="inside the evidence"):
        scan([root], AnalysisSettings(), root / "out", Monitor())
    assert not (tmp_path / "out").exists() and not (root / "out").exists()


def test_the_practice_case_has_messages_to_read(mepesd, practice, tmp_path):
    assert "Wrote 3 payloads" in mepesd("extract", practice, tmp_path / "out").stderr
    found = {(each["user"], each["check"]): payload for each, payload in payloads(tmp_path / "out")}
    assert found[STEGANO_USER, "stegano"] == found[JSTEG_USER, "jsteg-go"] == demo.MESSAGE
    assert zipfile.ZipFile(io.BytesIO(found[JSTEG_USER, "container"])).read("payments.csv") == demo.PAYMENTS
    with open_case(practice) as case:
        assert case.audit_entries()[-1].action == "payloads extracted"


def test_extracting_again_loses_nothing(practice, tmp_path):
    out = tmp_path / "out"
    extract(practice, out, Monitor())
    manifest = json.loads((out / "manifest.json").read_text())
    manifest["payloads"].append(manifest["payloads"][0] | {"path": "from/another/case.png"})
    (out / "manifest.json").write_text(json.dumps(manifest))
    extract(practice, out, Monitor())
    assert json.loads((out / "manifest.json").read_text()) == manifest
    (edited := out / manifest["payloads"][0]["file"]).write_bytes(b"the analyst's own edit")
    with pytest.raises(MepesdError, match="has changed since"):
        extract(practice, out, Monitor())
    assert edited.read_bytes() == b"the analyst's own edit"


def test_extract_writes_neither_into_the_evidence_nor_over_another_manifest(practice, tmp_path):
    with open_case(practice) as case:
        evidence = case.evidence_places()[0]
    with pytest.raises(MepesdError, match="inside the evidence"):
        extract(practice, evidence / "out", Monitor())
    other = write(tmp_path / "app", {"manifest.json": b'{"name": "an app"}'})
    with pytest.raises(MepesdError, match="not a list of payloads"):
        extract(practice, other, Monitor())
    assert [each.read_bytes() for each in other.iterdir()] == [b'{"name": "an app"}']
