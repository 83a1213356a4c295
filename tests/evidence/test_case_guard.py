"""A case guards what its imports read, and nothing else of the examiner's."""

import pytest

from mepesd_gui.case.store import Case
from mepesd_gui.records.errors import MepesdError
from mepesd_gui.workflows.custody import guard_for
from tests.support.importing import add, images
from tests.support.samples import write


def test_a_link_that_was_not_followed_keeps_no_output_away(case, tmp_path, monkeypatch):
    write(tmp_path, images("e/a/1.jpg", "examiner/1.jpg"))
    (tmp_path / "e/a/out").symlink_to(tmp_path / "examiner")
    add(case, tmp_path / "e")
    guard_for(case).check(tmp_path / "examiner/report.pdf")
    monkeypatch.setattr(Case, "has_unrecorded_links", lambda _: True)
    with pytest.raises(MepesdError, match="inside the evidence"):
        guard_for(case).check(tmp_path / "examiner/report.pdf")
