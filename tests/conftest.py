import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["MEPESD_SEARCHES"] = "0"  # a slow search takes seconds a file
settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--data", type=Path, help="the folder of public image sets, for tests marked real_data")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--data") is None:
        left_out = [item for item in items if item.get_closest_marker("real_data")]
        config.hook.pytest_deselected(items=left_out)
        items[:] = [item for item in items if item not in left_out]


@pytest.fixture(scope="session")
def data(request):
    return request.config.getoption("--data").resolve()


@pytest.fixture(autouse=True)
def data_folder(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("user-data")
    monkeypatch.setenv("MEPESD_DATA", str(folder))
    return folder


@pytest.fixture(scope="session")
def mepesd():
    def run(*arguments, status=0, **options):
        done = subprocess.run(
            [sys.executable, "-m", "mepesd_gui", *map(str, arguments)], capture_output=True, text=True, **options
        )
        assert done.returncode == status and "Traceback" not in done.stderr, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def _practice(tmp_path_factory, mepesd):
    case = tmp_path_factory.mktemp("practice") / "practice.mepesd"
    mepesd("demo", "--case", case, "--no-window")
    return case


@pytest.fixture
def practice(_practice, tmp_path):
    """A copy of the analysed practice case. Its evidence is shared between tests."""
    copy = tmp_path / "practice.mepesd"
    copy.write_bytes(_practice.read_bytes())
    return copy


@pytest.fixture
def analyst(qtbot, monkeypatch):
    from mepesd_gui.gui import app
    from tests.support.analyst import Analyst

    made = Analyst(qtbot, monkeypatch)
    yield made
    app.destroy(made.window)


@pytest.fixture(autouse=True)
def _subnormal_floats():
    """Loading a network switches them off for speed, and Hypothesis then refuses to draw floats."""
    yield
    if torch := sys.modules.get("torch"):
        torch.set_flush_denormal(False)
