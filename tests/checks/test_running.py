import io
import zipfile

import numpy as np
import pytest

from mepesd_gui.checks import running
from mepesd_gui.checks.interface import Check
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.records.findings import Finding, Weight
from tests.support.containers import MESSAGE, PICTURE
from tests.support.hidden_bits import saved, write_bits


class Finds(Check):
    def __init__(self, name, *findings):
        self.name, self.findings = name, findings

    def applies_to(self, file):
        return True

    def find(self, file, passphrases):
        for each in self.findings:
            yield Finding(self.name, "", **{"payload_kind": "txt"} | each)


def results(monkeypatch, *checks):
    monkeypatch.setattr(running, "CHECKS", {each.name: each for each in checks})
    return running.run_checks(ImageFile(b""))


def test_an_archive_that_holds_another_checks_message_is_kept():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("note.txt", MESSAGE)
    write_bits(values := np.array(PICTURE), b"%d:" % len(MESSAGE) + MESSAGE)
    findings = running.run_checks(ImageFile(saved(values) + buffer.getvalue())).findings
    assert [each.payload for each in findings] == [MESSAGE, buffer.getvalue()]


@pytest.mark.parametrize(
    ("first", "second", "kept"),
    [
        ({}, MESSAGE, False),
        ({}, MESSAGE[5:], False),
        ({}, b"txt" + MESSAGE, False),
        ({}, MESSAGE + b"PIN 12", True),
        ({}, b"And one more thing. " + MESSAGE, True),
        ({"weight": Weight.NOTE}, MESSAGE, True),
        ({"chance": 1e-5}, MESSAGE, True),
    ],
)
def test_only_a_finding_that_adds_nothing_is_dropped(monkeypatch, first, second, kept):
    checks = Finds("first", {"payload": MESSAGE} | first), Finds("second", {"payload": second})
    assert len(results(monkeypatch, *checks).findings) == 1 + kept


def test_a_check_that_fails_keeps_what_it_had_found_and_has_not_run(monkeypatch):
    found = results(monkeypatch, Finds("broken", {"payload": MESSAGE}, {"no such field": 1}))
    assert ([each.payload for each in found.findings], found.ran, found.failed) == ([MESSAGE], (), ("broken",))
