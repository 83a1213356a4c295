"""What is said of files that the statistics read only as a sample."""

from types import SimpleNamespace

import pytest

from mepesd_gui.records.provenance import CAMERA, REWRITTEN, Provenance
from mepesd_gui.records.results import INCONCLUSIVE, NOTHING_FOUND, Amount, FileResult, UserResult
from mepesd_gui.report.findings import sample_text
from mepesd_gui.report.person import Row, about


def test_methods_that_were_not_looked_for_are_not_ruled_out():
    result = UserResult(
        INCONCLUSIVE, 0, 12, caught={"steghide": 0.4}, in_every_image={"steghide": Amount(0.4, 61_000, 12)}
    )
    lines = dict(Row(None, 1, 0, result).caught_lines)
    assert "61 kB" in lines.pop("Steghide") and list(lines.values()) == ["not ruled out"] * 3


def test_no_jpeg_method_is_listed_for_lossless_images():
    assert len(Row(None, 1, 0, UserResult(INCONCLUSIVE, 0, 12, caught={"s-uniward": None})).caught_lines) == 1


@pytest.mark.parametrize(
    ("kind", "methods", "sampled"),
    [(CAMERA, ["steghide"], True), (CAMERA, ["j-uniward"], False), (CAMERA, [], False), (REWRITTEN, ["nsf5"], False)],
)
def test_only_a_sampled_file_is_said_to_be(kind, methods, sampled):
    row = SimpleNamespace(provenance=Provenance(kind), result=FileResult(NOTHING_FOUND, 0, dict.fromkeys(methods, 0)))
    assert ("only part" in sample_text(row)) == sampled


def test_a_range_names_its_unit_once():
    assert [about(each) for each in ([509, 734], [214, 61_000])] == [
        "about 509 to 734 bytes",
        "about 214 bytes to 61 kB",
    ]
