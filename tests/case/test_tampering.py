"""Any edit of a case shows, and goes on showing; honest work never does."""

import os
import shutil
import sqlite3
from contextlib import closing, suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfReader

from mepesd_gui.case.file import create_case, open_case
from mepesd_gui.records.analysis import AnalysisSettings
from mepesd_gui.records.errors import CaseError
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.reporting import ReportOptions
from mepesd_gui.workflows import custody, people
from mepesd_gui.workflows.analyse import analyse
from mepesd_gui.workflows.relink import relink
from mepesd_gui.workflows.write_report import write_report
from tests.support import FIXTURES
from tests.support.importing import add, held, image, images, packed, sql
from tests.support.samples import jpeg_users, write

FORMAT_1 = (FIXTURES / "format-1.sql").read_text("utf-8")


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    case = tmp_path_factory.mktemp("sealed") / "case.mepesd"
    add(case, jpeg_users(case.parent / "e", "abc", 2))
    analyse(case, AnalysisSettings(workers=1), Monitor())
    custody.annotate(case, "a", "tag", "note")
    return case


@pytest.fixture
def case(original, tmp_path):
    return shutil.copyfile(original, tmp_path / "case.mepesd")


def fault(case):
    try:
        return custody.verify(case, Monitor()).audit_fault
    except CaseError as error:
        return str(error)


def test_honest_work_is_bound_from_the_start(case):
    assert custody.verify(case, Monitor()).summary == (
        "All 6 files match their hashes. The audit log is intact. The case's files, results and notes match it."
    )
    sql(case, "VACUUM; ANALYZE")
    assert fault(case) is None


def test_an_edit_of_any_cell_or_row_of_any_table_shows(original, case):
    edits = []
    with closing(sqlite3.connect(case)) as connection:
        for (table,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            if table not in ("audit", "_sqlite_migrations") and connection.execute(f"SELECT 1 FROM {table}").fetchone():
                edits.append(f"DELETE FROM {table} WHERE rowid = (SELECT MAX(rowid) FROM {table})")
                edits += [
                    f'UPDATE {table} SET "{column}" = 987654 WHERE rowid = (SELECT MIN(rowid) FROM {table})'
                    for _, column, *_ in connection.execute(f"PRAGMA table_info({table})")
                ]
    assert len(edits) > 50
    for edit in edits:
        shutil.copyfile(original, case)
        sql(case, f"PRAGMA ignore_check_constraints = ON; PRAGMA synchronous = OFF; {edit}")
        assert fault(case), edit


@pytest.mark.parametrize(
    "edit",
    [
        "UPDATE users SET notes = 'other' WHERE name = 'a'",
        "UPDATE users SET tags = CAST(tags AS BLOB) WHERE name = 'c'",
        "INSERT INTO users (name) VALUES ('planted')",
        "UPDATE files SET user_id = 3 - user_id WHERE user_id < 3",
        "DELETE FROM findings",
        "DELETE FROM seal",
        "DROP TABLE seal",
        "DROP TABLE linked_places",
        "CREATE TRIGGER forge AFTER UPDATE ON users BEGIN DELETE FROM findings; END",
        "UPDATE users SET notes = ''; PRAGMA user_version = 1",
        """UPDATE users SET notes = '', tags = ''; DROP TRIGGER audit_is_not_cut;
           DELETE FROM audit WHERE action = 'notes edited';
           UPDATE details SET value = (SELECT json_quote(hash) FROM audit ORDER BY id DESC) WHERE key = 'audit head'""",
    ],
)
def test_no_later_work_covers_an_edit(case, edit):
    sql(case, edit)
    assert fault(case)
    with suppress(CaseError):
        custody.annotate(case, "a", "tag", "note")
        people.merge(case, ["a"], "b")
    assert fault(case)


@pytest.mark.parametrize("cut", [1, 100, 4096, 20_000])
def test_a_cut_file_shows_and_is_left_alone(case, cut):
    os.truncate(case, case.stat().st_size - cut)
    before = case.read_bytes()
    assert "damaged" in fault(case) and case.read_bytes() == before


def test_the_report_shows_an_edit(case, tmp_path):
    sql(case, "UPDATE users SET name = 'other' WHERE name = 'a'")
    write_report(case, tmp_path / "r.pdf", ReportOptions(images=False), Monitor())
    text = " ".join(" ".join(page.extract_text() for page in PdfReader(tmp_path / "r.pdf").pages).split())
    assert "edited outside MEPESD: the people and their notes" in text and "intact" not in text
    assert custody.REWRITE_CAVEAT in text


def test_work_that_stops_between_entries_is_no_tampering(case):
    with open_case(case, write=True) as opened:
        with opened.transaction():
            opened.set_detail("half done", 1)
        with pytest.raises(KeyboardInterrupt), opened.transaction():
            opened.set_detail("rolled back", 1)
            opened.log("never happened")
            raise KeyboardInterrupt
        with pytest.raises(sqlite3.OperationalError, match="readonly"):
            opened.set_detail("outside a transaction", 1)
        with opened.transaction():
            opened.set_detail("half done", 2)
    result = custody.verify(case, Monitor())
    assert result.intact and "Work that was stopped" in result.summary
    assert "never happened" not in {entry.action for entry in custody.audit_log(case)[0]}


VALUES = st.none() | st.integers(-(2**63), 2**63 - 1) | st.floats() | st.text() | st.binary() | st.just("a\0b")


@given(st.lists(st.tuples(VALUES, VALUES, VALUES), min_size=1, max_size=6))
def test_any_value_that_the_program_stores_is_sealed_as_it_is_read_back(case_with_a_file, rows):
    with open_case(case_with_a_file, write=True) as opened:
        with opened.transaction():
            for row in rows:
                opened._db.execute("UPDATE files SET score = ?, problem = ?, scored = IFNULL(?, 0)", row)
                opened.set_detail("replaced", repr(row))
        assert opened.seal_fault() is None


@pytest.fixture(scope="module")
def case_with_a_file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("values")
    create_case(folder / "case.mepesd")
    add(folder / "case.mepesd", write(folder / "e", images("a/1.jpg")))
    return folder / "case.mepesd"


def test_a_case_of_format_1_says_from_when_it_is_bound(tmp_path):
    sql(case := tmp_path / "old.mepesd", FORMAT_1)
    case.chmod(0o444)
    assert "not bound to the log" in custody.verify(case, Monitor()).summary
    case.chmod(0o644)
    assert "since its upgrade from format 1 on" in custody.verify(case, Monitor()).summary
    assert [each.files for each in people.imports(case)] == [4]
    sql(case, "UPDATE users SET notes = ''")
    assert "edited outside" in fault(case)


# Relinking. Two people hold the same picture, and a's copy has changed.

SHARED = {"a/same.jpg": image(9), "b/same.jpg": image(9), **images("a/own.jpg", "b/own.jpg")}


@pytest.mark.parametrize("where", ["e", "e/b", "moved", "moved/b", "renamed"])
def test_relink_never_repairs_a_file_with_anothers_copy(tmp_path, where):
    add(case := tmp_path / "case.mepesd", root := write(tmp_path / "e", SHARED))
    write(root, {"a/same.jpg": image(8), "b/spare.jpg": image(9)})
    if not where.startswith("e"):
        root = root.rename(tmp_path / where.partition("/")[0])
    if where == "renamed":
        (root / "a").rename(root / "x")
        (root / "b").rename(root / "y")
    relink(case, tmp_path / where, Monitor())
    problems = [path for path, _ in custody.verify(case, Monitor()).problems]
    assert problems == (["a/own.jpg", "a/same.jpg"] if where == "moved/b" else ["a/same.jpg"])


@pytest.mark.parametrize("kind", ["backup", "renamed", "archive"])
def test_relink_gives_each_their_own_copy(tmp_path, kind):
    add(case := tmp_path / "case.mepesd", write(tmp_path / "e", SHARED))
    shutil.rmtree(tmp_path / "e")
    folders = {"a": "b2", "b": "a2"} if kind == "renamed" else {"a": "a", "b": "b"}
    copies = {folders[name[0]] + name[1:]: data for name, data in SHARED.items()}
    write(tmp_path / "new", {"all.zip": packed(copies)} if kind == "archive" else copies)
    assert relink(case, tmp_path / "new", Monitor()).startswith("Relinked 4 files")
    for owner, file in held(case):
        assert f"{folders[owner]}/" in (file.place.member or file.place.location)
