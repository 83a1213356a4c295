"""What differs on Windows, on network shares, and where nothing may be written."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path, PureWindowsPath

import pytest

import mepesd_gui
from mepesd_gui.case.file import create_case, file_uri, is_read_only
from mepesd_gui.execution.pool import WorkerPool


def test_a_worker_reads_its_calls_from_somewhere_other_than_standard_input():
    with WorkerPool(1, seconds=60) as pool:
        assert pool.call(os.read, 0, 1) == b""


def test_a_case_on_a_network_share_has_a_name_that_sqlite_takes(tmp_path):
    assert file_uri(PureWindowsPath(r"\\server\share\a #1.mepesd")) == "file:////server/share/a%20%231.mepesd"
    assert file_uri(PureWindowsPath(r"C:\é.mepesd")) == "file:///C:/%C3%A9.mepesd"
    if sys.platform != "win32":  # here, a path that begins with two slashes is an ordinary one
        with closing(sqlite3.connect(file_uri(PureWindowsPath(f"/{tmp_path}/x")), uri=True)):
            assert (tmp_path / "x").exists()


def test_a_folder_that_windows_marks_read_only_can_be_written(tmp_path, monkeypatch):
    create_case(case := tmp_path / "case.mepesd")
    tmp_path.chmod(0o555)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        read_only = is_read_only(case)
    tmp_path.chmod(0o755)
    assert not read_only


@pytest.mark.skipif(sys.platform != "linux", reason="moves the user's cache by XDG_CACHE_HOME")
def test_compiled_code_loads_where_nothing_is_writable(tmp_path):
    """Files stand where the cache folders would go, which stops even root."""
    package = shutil.copytree(
        Path(mepesd_gui.__file__).parent, tmp_path / "mepesd_gui", ignore=shutil.ignore_patterns("__pycache__")
    )
    (package / "probe.py").write_text("import numba\n@numba.njit(cache=True)\ndef cached(): ...")
    for folder in [tmp_path, package, *(each for each in package.rglob("*") if each.is_dir())]:
        (folder / "__pycache__").touch()
    (scratch := tmp_path / "scratch").mkdir()
    script = "from mepesd_gui.cli.main import main; main(['verify', 'none']); import mepesd_gui.probe"
    environment = {"XDG_CACHE_HOME": str(tmp_path / "__pycache__"), "TMPDIR": str(scratch), "NUMBA_CACHE_DIR": ""}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=os.environ | environment, check=True)
    assert not list(scratch.iterdir())
