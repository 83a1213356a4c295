"""Any two states of the code have different versions."""

import pickle
import re

import pytest

from mepesd_gui import __version__
from mepesd_gui.case.file import create_case, open_case
from mepesd_gui.execution.cluster import _on_worker
from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.release import program_version, source_digest
from tests.support.samples import write

SOURCE = {"p/__init__.py": b"", "p/a/b.py": b"x = 1\ny = 2\n", "r/report.typ": b"=\n", "r/measured.json": b"{}"}


def digest(folder, contents):
    return source_digest(write(folder, contents) / "p", folder / "r")


@pytest.mark.parametrize(
    "change", [{"p/a/b.py": b"x = 1\ny = 3\n"}, {"p/c.py": b""}, {"r/report.typ": b""}, {"r/measured.json": b"[]"}]
)
def test_any_change_of_the_source_changes_the_digest(tmp_path, change):
    assert digest(tmp_path / "one", SOURCE) != digest(tmp_path / "two", SOURCE | change)


def test_the_place_line_ends_and_caches_do_not(tmp_path):
    installed = {name: data.replace(b"\n", b"\r\n") for name, data in SOURCE.items()}
    installed |= {"p/__pycache__/b.pyc": b"x", "p/a/._b.py": b"x", "r/__init__.py": b""}
    assert digest(tmp_path / "one", SOURCE) == digest(tmp_path / "two", installed)


def test_a_run_records_the_version_that_the_command_prints(tmp_path, mepesd):
    create_case(tmp_path / "case.mepesd")
    with open_case(tmp_path / "case.mepesd", write=True) as case, case.transaction():
        case.results.start_run("cpu", {}, {})
        [run] = case.results.runs()
    assert re.fullmatch(rf"{__version__}\+[0-9a-f]{{12}}", run.program)
    assert mepesd("--version").stdout.split() == ["mepesd", run.program]


def test_a_worker_with_other_code_refuses_before_it_reads_the_work():
    with pytest.raises(MepesdError, match=re.escape(program_version())):
        _on_worker(f"{__version__}+{'0' * 12}", b"cno_such_module\nmeasure\n.", b"", pickle.dumps(()))
