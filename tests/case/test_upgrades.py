"""What earlier releases stored keeps opening, stays sealed, and is looked at afresh."""

import os
import stat

import pytest

from mepesd_gui.case.file import create_case, open_case
from mepesd_gui.records.analysis import AnalysisSettings
from mepesd_gui.records.evidence import Header
from mepesd_gui.records.progress import Monitor
from mepesd_gui.workflows import custody, identify
from mepesd_gui.workflows.analyse import analyse
from mepesd_gui.workflows.files import case_files, findings_with_payloads
from mepesd_gui.workflows.ranking import overview
from mepesd_gui.workflows.relink import relink
from tests.support import FIXTURES
from tests.support.evidence_files import JPEG_CARRIER, sample
from tests.support.importing import WAITING, add, image, images, packed, reasons, sql
from tests.support.samples import write

EVIDENCE = {  # of the stored case
    "ana/1.jpg": image(0),
    "ana/minutes.pdf": sample("minutes.pdf"),
    "bo/carrier.jpg": JPEG_CARRIER,
}


@pytest.fixture
def case(tmp_path):
    return tmp_path / "case.mepesd"


@pytest.fixture
def format_2(case):
    sql(case, (FIXTURES / "format-2.sql").read_text("utf-8"))
    return case


def seal_fault(case):
    with open_case(case) as opened, opened.snapshot():
        return opened.damage() or opened.audit_fault() or opened.seal_fault()


@pytest.mark.parametrize("mode", [0o600, 0o400])
def test_a_case_of_format_2_opens_whole(format_2, mode):
    format_2.chmod(mode)
    shown, [exhibit] = overview(format_2), [row for row in case_files(format_2) if row.note.exhibit]
    assert [(row.user.name, row.result.verdict, row.result.checks, row.user.notes) for row in shown.rows] == [
        ("bo", "lead", "found", ""),
        ("ana", "inconclusive", "incomplete", "A note"),  # stored as clean, although her PDF was never opened
        ("cy", "inconclusive", "clean", ""),
    ]
    assert (shown.found, shown.analysed, shown.unopened, shown.details["examiner"]) == (6, 4, 1, "An examiner")
    assert (exhibit.file.path, exhibit.result.status) == ("bo/carrier.jpg", "confirmed")
    assert findings_with_payloads(format_2, exhibit.file)[0].payload
    assert seal_fault(format_2) is None and "stopped" not in custody.verify(format_2, Monitor()).extent
    actions = [entry.action for entry in custody.audit_log(format_2)[0]]
    assert actions[8:9] == (["case upgraded"] if mode == 0o600 else [])


@pytest.mark.parametrize("mode", [0o600, 0o400])
def test_an_upgrade_covers_no_earlier_edit(format_2, mode):
    sql(format_2, "UPDATE files SET user_id = 1 WHERE path = 'bo/carrier.jpg'")
    format_2.chmod(mode)
    assert seal_fault(format_2) == "The case was edited outside MEPESD: the file records."


@pytest.mark.parametrize("mode", [0o600, 0o400])
def test_a_case_of_format_3_opens_whole_and_can_be_analysed_again(case, tmp_path, mode):
    def verdicts():
        return [(row.user.name, row.result.verdict, row.result.checks) for row in overview(case).rows]

    sql(case, (FIXTURES / "format-3.sql").read_text("utf-8"))
    case.chmod(mode)
    assert verdicts() == [("ana", "lead", "found"), ("bo", "lead", "found")] and seal_fault(case) is None
    assert findings_with_payloads(case, case_files(case)[0].file)[0].payload
    if mode == 0o600:
        relink(case, write(tmp_path / "evidence", EVIDENCE), Monitor())
        assert not analyse(case, AnalysisSettings(workers=1), Monitor())
        assert verdicts() == [("ana", "lead", "found"), ("bo", "lead", "found")] and seal_fault(case) is None


def test_importing_again_opens_what_format_2_did_not(format_2, tmp_path):
    root = write(tmp_path / "evidence", EVIDENCE)
    relink(format_2, root, Monitor())
    assert "Imported 2 files" in add(format_2, root)
    assert reasons(format_2)["ana/minutes.pdf/image 4.jpg"] == WAITING and not overview(format_2).unopened
    assert seal_fault(format_2) is None


def test_skipped_files_are_tried_again_by_another_release_and_a_vanished_one_is_named(case, tmp_path, monkeypatch):
    root = write(tmp_path / "e", images("a/1.jpg", "a/2.jpg") | {"a/x": packed(images("3.jpg"))})
    with monkeypatch.context() as earlier:
        earlier.setattr(identify, "program_version", lambda: "an earlier one")
        earlier.setattr("mepesd_gui.imaging.header.read_header", lambda _: Header(skip_reason="not an image"))
        earlier.setattr("mepesd_gui.evidence.walk.kind_of", lambda _: None)
        add(case, root)
    add(case, write(tmp_path / "more", images("b/1.jpg")))
    assert list(reasons(case).values()) == [WAITING, WAITING, identify.NEVER_OPENED, WAITING]
    (root / "a/2.jpg").unlink()
    assert "a/2.jpg (missing since import)" in analyse(case, AnalysisSettings(workers=1), Monitor())
    logged = {entry.action: entry.detail for entry in custody.audit_log(case)[0]}
    assert logged["files unavailable"] == "a/2.jpg (missing since import)"
    assert logged["skipped files tried again"] == "3 files of 3 read differently"


def test_a_case_and_its_journal_are_for_their_owner_alone(case, tmp_path):
    mask = os.umask(0)
    try:
        create_case(case)
        with open_case(case, write=True) as opened, opened.transaction():
            opened.set_detail("examiner", "x")
            modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()}
    finally:
        os.umask(mask)
    assert modes == {case.name: 0o600, f"{case.name}-journal": 0o600}
