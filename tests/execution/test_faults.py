"""Kills, full disks, vanishing evidence and crashing decoders."""

import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import psutil
import pytest

from mepesd_gui.execution.pool import WorkerPool
from mepesd_gui.networks.weights import shipped_folder
from mepesd_gui.records.analysis import AnalysisSettings
from mepesd_gui.records.errors import ModelError, WorkerLost
from mepesd_gui.records.progress import Monitor
from mepesd_gui.workflows.analyse import analyse
from mepesd_gui.workflows.import_evidence import import_evidence
from mepesd_gui.workflows.ranking import overview
from tests.support.samples import jpeg_users


def scores(case):
    return {row.user.name: (row.score, row.result) for row in overview(case).rows}


def stored(case):
    with closing(sqlite3.connect(case, timeout=30)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        return connection.execute("SELECT COUNT(*) FROM measurements").fetchone()[0]


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    import_evidence(folder / "case.mepesd", [jpeg_users(folder / "e", "abcdefgh", 20)], Monitor())
    analyse(folder / "case.mepesd", AnalysisSettings(workers=1), Monitor())
    return folder


@pytest.fixture
def case(unbroken, tmp_path):
    import_evidence(tmp_path / "case.mepesd", [shutil.copytree(unbroken / "e", tmp_path / "e")], Monitor())
    return tmp_path / "case.mepesd"


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_killed_and_resumed_equals_unbroken(case, unbroken, tmp_path):
    scratch = tmp_path / "tmp"
    scratch.mkdir()
    for number in (signal.SIGKILL, signal.SIGINT, signal.SIGKILL):
        before = stored(case)
        process = psutil.Popen(
            [sys.executable, "-m", "mepesd_gui", "analyse", case],
            env=os.environ | {"TMPDIR": str(scratch)},
            stderr=subprocess.DEVNULL,
        )
        until(lambda before=before, process=process: stored(case) > before or process.poll() is not None)
        workers = process.children(recursive=True) if process.poll() is None else []
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)
        process.wait()
        until(lambda workers=workers: all(map(ended, workers)))
        assert not list(scratch.iterdir())
    analyse(case, AnalysisSettings(workers=3), Monitor())
    assert scores(case) == scores(unbroken / "case.mepesd")


def test_a_second_analysis_computes_nothing(unbroken):
    stages, before = set(), scores(unbroken / "case.mepesd")
    analyse(unbroken / "case.mepesd", AnalysisSettings(), Monitor(lambda progress: stages.add(progress.stage)))
    assert stages == {"Starting", "Reading results", "Scoring users"} and scores(unbroken / "case.mepesd") == before


def test_a_full_disk_is_explained_and_resumed(case, unbroken, mepesd):
    room = case.stat().st_size + 60_000
    failed = mepesd(
        "analyse", case, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    )
    assert "disk is full" in failed.stderr
    mepesd("analyse", case)
    assert stored(case) and scores(case) == scores(unbroken / "case.mepesd")


def test_vanished_or_changed_evidence_is_left_out_until_restored(case, unbroken, tmp_path, mepesd):
    (tmp_path / "e/a/0.jpg").unlink()
    shutil.copy(tmp_path / "e/c/0.jpg", tmp_path / "e/b/0.jpg")
    assert analyse(case, AnalysisSettings(), Monitor()).startswith("2 files are missing")
    assert overview(case).skipped == [("a/0.jpg", "missing since import"), ("b/0.jpg", "changed since import")]
    assert mepesd("verify", case, status=1).stdout.startswith(
        "a/0.jpg: missing since import\nb/0.jpg: changed since import\n"
    )
    shutil.copytree(unbroken / "e", tmp_path / "e", dirs_exist_ok=True)
    assert analyse(case, AnalysisSettings(), Monitor()) == ""
    assert scores(case) == scores(unbroken / "case.mepesd") and not overview(case).skipped


def test_an_altered_model_stops_the_analysis(case, tmp_path):
    (tmp_path / "m").mkdir()
    shutil.copy(shipped_folder() / "detector-jpeg.md", tmp_path / "m")
    (tmp_path / "m/detector-jpeg.safetensors").write_bytes(b"altered")
    with pytest.raises(ModelError, match="altered"):
        analyse(case, AnalysisSettings(models=tmp_path / "m"), Monitor())
    assert stored(case) == 0


def test_a_crash_or_a_hang_costs_one_call():
    with WorkerPool(1, seconds=2) as pool:
        with pytest.raises(WorkerLost, match="crashed"):
            pool.call(os._exit, 1)
        with pytest.raises(WorkerLost, match="hung"):
            pool.call(time.sleep, 60)
        assert pool.call(abs, -2) == 2


def test_a_pool_that_rested_starts_a_new_worker():
    with WorkerPool(1) as pool:
        first = pool.call(os.getpid)
        pool.rest()
        assert not psutil.pid_exists(first) and pool.call(os.getpid) != first
