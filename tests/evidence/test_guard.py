"""No output may land in the evidence or on a case, by whatever name."""

import os
import stat

import pytest

from mepesd_gui.evidence.guard import OutputGuard
from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.progress import Monitor
from mepesd_gui.workflows import custody
from mepesd_gui.workflows.ranking import export, overview
from tests.support.importing import add
from tests.support.samples import fingerprint, jpeg_users, write


@pytest.fixture
def linked(tmp_path):
    """Evidence that reaches outside itself in every way, and its case."""
    root = jpeg_users(tmp_path / "ev", ["own"], 1)
    jpeg_users(tmp_path, ["far", "farther", "single"], 1)
    (tmp_path / "empty").mkdir()
    for link, target in {
        "ev/a": "far",
        "far/deeper": "farther",
        "ev/b": "empty",
        "ev/own/one.jpg": "single/0.jpg",
        "ev/own/broken.jpg": "single/gone.jpg",
        "ev/own/up": ".",
        "ev/own/self": "ev/own/self",
        "alias": "ev",
        "shortcut.csv": "ev/own/0.jpg",
    }.items():
        (tmp_path / link).symlink_to(tmp_path / target)
    add(tmp_path / "case.db", root, follow_links=True)
    return tmp_path / "case.db"


INSIDE = [
    "ev/new.csv",
    "ev/a/0.jpg",
    "ev/a/new.csv",
    "far/0.jpg",
    "far/new.csv",
    "farther/0.jpg",
    "empty/new.csv",
    "single/0.jpg",
    "single/gone.jpg",
    "ev/own/one.jpg",
    "ev/own/up",
    "ev/own/self",
    "alias/own/0.jpg",
    "shortcut.csv",
    "single/../ev/new.csv",
]


def test_no_way_into_the_evidence_is_open(linked, tmp_path):
    before, shown = fingerprint(tmp_path), overview(linked)
    for name in INSIDE:
        with pytest.raises(MepesdError, match="inside the evidence"):
            export(shown, tmp_path / name, False)
        with pytest.raises(MepesdError, match="inside the evidence"):
            custody.guard_for(linked).make_folder(tmp_path / name / "folder" if "new" in name else tmp_path / name)
    assert fingerprint(tmp_path) == before


def test_a_place_stays_guarded_after_its_link_has_gone(linked, tmp_path):
    (tmp_path / "ev/a").unlink()
    with pytest.raises(MepesdError, match="inside the evidence"):
        export(overview(linked), tmp_path / "far/0.jpg", False)


def test_no_case_is_made_where_a_link_leads(linked, tmp_path):
    with pytest.raises(MepesdError, match="inside the evidence"):
        add(tmp_path / "farther/new.mepesd", tmp_path / "ev", follow_links=True)
    with pytest.raises(MepesdError, match="inside the evidence"):
        add(tmp_path / "empty/new.mepesd", tmp_path / "ev")
    with pytest.raises(MepesdError, match="inside the evidence"):
        custody.new_case(tmp_path / "far/new.mepesd", linked)
    assert not list(tmp_path.rglob("new.mepesd"))


def test_no_case_is_overwritten_whatever_its_name(linked, tmp_path):
    write(tmp_path, {"other.pdf": linked.read_bytes()})
    (tmp_path / "link.csv").symlink_to(linked)
    before = fingerprint(tmp_path)
    for name in ("case.db", "other.pdf", "link.csv", "case.db-journal", "other.pdf-lock", "new.MEPESD"):
        with pytest.raises(MepesdError, match="case file"):
            export(overview(linked), tmp_path / name, False)
    assert fingerprint(tmp_path) == before


def test_other_places_are_written_and_leave_the_evidence_whole(linked, tmp_path):
    os.link(tmp_path / "ev/own/0.jpg", tmp_path / "hard.csv")
    (tmp_path / "out.csv.partial").symlink_to(tmp_path / "ev/own/0.jpg")
    for name in ("out.csv", "hard.csv", "single/beside.csv", "ev/../up.csv", "ev-2.csv"):
        OutputGuard([tmp_path / "ev"]).write(tmp_path / name, b"text", replace=True)
        assert (tmp_path / name).read_bytes() == b"text"
    assert custody.verify(linked, Monitor()).intact


def test_outputs_and_their_new_folders_are_for_the_owner_alone(tmp_path):
    guard, mask = OutputGuard([]), os.umask(0)
    try:
        (tmp_path / "shared").mkdir()
        write(tmp_path, {"shared/old.csv": b"old"})
        guard.make_folder(tmp_path / "shared/a/b")
        guard.write(tmp_path / "shared/a/b/payload.bin", b"secret")
        guard.write(tmp_path / "shared/old.csv", b"new", replace=True)
    finally:
        os.umask(mask)
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in tmp_path.rglob("*")}
    assert modes == {"shared": 0o777, "a": 0o700, "b": 0o700, "payload.bin": 0o600, "old.csv": 0o600}


def test_only_an_earlier_output_or_an_empty_file_is_replaced_unasked(tmp_path):
    write(tmp_path, {"notes.md": b"mine", "empty.md": b""})
    for text in (b"first", b"second"):
        OutputGuard([]).write_results(tmp_path, {"results.md": text, "empty.md": text})
    assert (tmp_path / "results.md").read_bytes() == (tmp_path / "empty.md").read_bytes() == b"second"
    write(tmp_path, {"results.md": b"second, with my remarks"})
    before = fingerprint(tmp_path)
    for name in ("notes.md", "results.md"):
        with pytest.raises(MepesdError, match=f"{name} already exists"):
            OutputGuard([]).write_results(tmp_path, {"empty.md": b"third", name: b"third"})
    assert fingerprint(tmp_path) == before
