"""Tags, notes and exhibits on files."""

import pytest

from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.notes import FileNote
from mepesd_gui.records.progress import Monitor
from mepesd_gui.workflows import custody, notes, people
from mepesd_gui.workflows.files import case_files
from tests.support.importing import add, held, images, sql
from tests.support.samples import write


@pytest.fixture
def case(tmp_path):
    add(tmp_path / "case.mepesd", write(tmp_path / "e", images("a/1.jpg", "a/2.jpg", "b/3.jpg")))
    return tmp_path / "case.mepesd"


def test_exhibits_keep_their_numbers_and_every_change_is_logged(case):
    first, second, third = (file for _, file in held(case))
    notes.mark_exhibits(case, [third, first], True)
    notes.annotate_file(case, first, "key", "It's\n<b>this</b> one")
    notes.mark_exhibits(case, [third], False)
    notes.mark_exhibits(case, [first, second], True)
    people.merge(case, ["a"], "b")
    assert {row.file.path: row.note for row in case_files(case)} == {
        first.path: FileNote("key", "It's\n<b>this</b> one", 2),
        second.path: FileNote(exhibit=3),
        third.path: FileNote(),
    }
    logged = [entry for entry in custody.audit_log(case)[0] if entry.action.startswith(("exhibit", "file notes"))]
    assert len(logged) == 5 and third.sha256 in logged[0].detail
    assert custody.verify(case, Monitor()).intact
    sql(case, "UPDATE file_notes SET note = 'forged'")
    assert "exhibits" in custody.verify(case, Monitor()).summary


def test_a_note_never_lands_on_a_file_that_took_over_an_id(case, tmp_path):
    old = held(case)[0][1]
    notes.annotate_file(case, old, "", "goes with its import")
    people.undo_import(case)
    add(case, write(tmp_path / "f", images("c/9.jpg")))
    with pytest.raises(MepesdError, match="no longer in this case"):
        notes.annotate_file(case, old, "", "late")
    assert held(case)[0][1].id == old.id and case_files(case)[0].note == FileNote()
