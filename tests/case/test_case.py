"""The case file, import and the chain of custody."""

import os
import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest

from mepesd_gui.case.file import create_case, open_case, work_on_case
from mepesd_gui.records import limits
from mepesd_gui.records.errors import CaseError, MepesdError
from mepesd_gui.records.progress import Monitor
from mepesd_gui.workflows import custody
from mepesd_gui.workflows.import_evidence import import_evidence
from mepesd_gui.workflows.ranking import export, overview
from mepesd_gui.workflows.relink import relink
from tests.support import FIXTURES
from tests.support.samples import encoded, fingerprint, jpeg_users, photo, write

PNG = encoded(photo())


@pytest.fixture
def case(tmp_path):
    return tmp_path / "a #1?.mepesd"


def imported(case, *roots):
    import_evidence(case, roots, Monitor())
    with open_case(case) as opened:
        names = {user.id: user.name for user in opened.users()}
        return {file.path: (names.get(file.user_id), file.not_analysed) for file in opened.files()}


def sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def test_every_file_is_found_and_owned(case, tmp_path):
    root = write(
        tmp_path / "seized",
        {
            "ana/a/b/x.txt": PNG,
            "ana/empty.png": b"",
            "ana/note.jpg": b"hi",
            "loose.png": PNG,
            ".DS_Store": b"x",
            os.fsdecode(b"b\xff/\xfe.png"): PNG,
        },
    )
    (root / "nobody").mkdir()
    (root / "ana/loop").symlink_to(root / "ana")
    (root / "ana/up").symlink_to(root)
    (root / "ana/self").symlink_to("self")
    (root / "ana/broken").symlink_to("gone")
    os.mkfifo(root / "ana/pipe")
    before, waiting = fingerprint(root / "ana/a"), "not analysed yet"
    assert imported(case, root) == {
        "ana/a/b/x.txt": ("ana", waiting),
        "ana/empty.png": ("ana", "empty file"),
        "ana/note.jpg": ("ana", "not an image"),
        "ana/loop": ("ana", "link loop"),
        "ana/up": ("ana", "link loop"),
        "ana/self": ("ana", "link loop"),
        "ana/broken": ("ana", "broken link"),
        "ana/pipe": ("ana", "not a regular file"),
        "loose.png": ("seized", waiting),
        ".DS_Store": (None, "not an image"),
        "b\\xff/\\xfe.png": ("b\\xff", waiting),
    }
    assert [(row.user.name, row.rank) for row in overview(case).rows] == [
        ("ana", None),
        ("b\\xff", None),
        ("nobody", None),
        ("seized", None),
    ]
    assert fingerprint(root / "ana/a") == before
    assert custody.verify(case, Monitor()).intact


def test_limits_are_refused_by_name(case, tmp_path):
    root = write(tmp_path / "e", {"u/" + "d/" * limits.MAX_FOLDER_DEPTH + "x.png": PNG, "u/huge.png": PNG})
    os.truncate(root / "u/huge.png", limits.MAX_FILE_BYTES + 1)
    assert {reason for _, reason in imported(case, root).values()} == {
        "over the limit of 64 nested folders",
        "over the limit of 1 GiB a file",
    }


def test_importing_again_adds_only_what_is_new_or_mended(case, tmp_path):
    root = write(tmp_path / "e", {"u/a.png": PNG, "u/b.png": b""})
    imported(case, root)
    write(root, {"u/a.png": encoded(photo(1)), "u/b.png": PNG, "u/c.png": PNG})
    assert "1 changed since" in import_evidence(case, [root], Monitor())
    assert overview(case).found == overview(case).pending == 3
    assert custody.verify(case, Monitor()).problems == [("u/a.png", "changed since import")]


@pytest.mark.parametrize("wrapper", ["", "export/"])
def test_a_zip_export_is_read_in_place(case, tmp_path, wrapper):
    (tmp_path / "e").mkdir()
    with zipfile.ZipFile(tmp_path / "e/export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name in (f"{wrapper}ana/1.png", f"{wrapper}bo/x/2.png", "__MACOSX/ana/._1.png"):
            archive.writestr(name, b"junk" if "MACOSX" in name else PNG)
    found = imported(case, tmp_path / "e/export.zip")
    assert {path: owner for path, (owner, _) in found.items()} == {
        "ana/1.png": "ana",
        "bo/x/2.png": "bo",
        "__MACOSX/ana/._1.png": None,
    }
    assert os.listdir(tmp_path / "e") == ["export.zip"] and custody.verify(case, Monitor()).intact  # noqa: PTH208


def test_nothing_is_written_into_the_evidence_or_over_the_case(case, tmp_path):
    root = jpeg_users(tmp_path / "e")
    with pytest.raises(MepesdError, match="inside the evidence"):
        imported(root / "ana/case.mepesd", root)
    imported(case, root)
    before = fingerprint(root)
    for out, words in ((root / "r.csv", "inside the evidence"), (case, "case file")):
        with pytest.raises(MepesdError, match=words):
            export(overview(case), out, False)
    assert fingerprint(root) == before


def test_missing_evidence_creates_no_case(case, tmp_path):
    with pytest.raises(MepesdError, match="does not exist"):
        imported(case, tmp_path / "typo")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("kind", ["text", "empty", "foreign", "newer"])
def test_other_files_are_refused_untouched(case, tmp_path, kind):
    root = jpeg_users(tmp_path / "e")
    if kind == "newer":
        create_case(case)
        sql(case, "PRAGMA user_version = 99")
    elif kind == "foreign":
        sql(case, "PRAGMA journal_mode = WAL; CREATE TABLE t (x)")
    else:
        case.write_text("some words" * (kind == "text"))
    before = fingerprint(tmp_path)
    with pytest.raises(CaseError, match="newer version" if kind == "newer" else "not a MEPESD case"):
        imported(case, root)
    assert fingerprint(tmp_path) == before


def test_a_case_of_format_1_opens_whole(case):
    sql(case, (FIXTURES / "format-1.sql").read_text("utf-8"))
    shown = overview(case)
    assert [(row.user.name, row.rank, row.result.images) for row in shown.rows if row.user.notes] == [("ana", 1, 3)]
    assert (shown.found, shown.analysed, shown.details["examiner"]) == (4, 3, "An examiner")
    assert custody.audit_log(case)[1] is None


def test_a_second_instance_is_refused_but_may_read(case, tmp_path):
    root = jpeg_users(tmp_path / "e")
    imported(case, root)
    with work_on_case(case):
        with pytest.raises(CaseError, match="already working"):
            imported(case, root)
        assert overview(case).found == 12
    assert sorted(path.name for path in tmp_path.iterdir()) == [case.name, "e"]


def test_a_read_only_case_opens_and_stays_unchanged(case, tmp_path):
    imported(case, jpeg_users(tmp_path / "e"))
    case.chmod(0o444)
    before = case.read_bytes()
    assert overview(case).read_only and custody.verify(case, Monitor()).intact
    with pytest.raises(CaseError, match="read-only"):
        custody.annotate(case, "ana", "", "x")
    assert case.read_bytes() == before


@pytest.mark.parametrize(
    "edit",
    [
        "UPDATE audit SET detail = 'x' WHERE id = 2",
        "DELETE FROM audit WHERE id = 2",
        "DELETE FROM audit WHERE id = 3",
        "DELETE FROM audit",
    ],
)
def test_tampering_with_the_log_shows_and_keeps_showing(case, tmp_path, edit):
    imported(case, jpeg_users(tmp_path / "e"))
    with pytest.raises(sqlite3.IntegrityError):
        sql(case, edit)
    sql(case, f"DROP TRIGGER audit_is_not_edited; DROP TRIGGER audit_is_not_cut; {edit}")
    assert custody.verify(case, Monitor()).audit_fault and custody.verify(case, Monitor()).audit_fault


def test_moved_evidence_is_relinked_by_hash(case, tmp_path):
    imported(case, jpeg_users(tmp_path / "e"))
    moved = shutil.move(tmp_path / "e", tmp_path / "moved")
    (moved / "ana/0.jpg").rename(moved / "renamed.bin")
    (moved / "bo/0.jpg").write_bytes(PNG)
    assert len(custody.verify(case, Monitor()).problems) == 12
    assert "Relinked 11 files" in relink(case, moved, Monitor())
    assert custody.verify(case, Monitor()).problems == [("bo/0.jpg", "missing since import")]
