import ast
import inspect
import pickle
import subprocess
import sys

import numpy as np

from mepesd_gui.execution.pool import WorkerPool
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.lazy import Lazy
from mepesd_gui.statistics.measure import FIRST_PASS, Request, measure
from mepesd_gui.workflows import deferred
from tests.support.samples import encoded, photo


def test_each_lazy_name_is_the_function_that_mypy_checks():
    [branch] = [node for node in ast.parse(inspect.getsource(deferred)).body if isinstance(node, ast.If)]
    checked = {each.name: f"{node.module}:{each.name}" for node in branch.body for each in node.names}
    lazy = {name: each for name, each in vars(deferred).items() if isinstance(each, Lazy)}
    assert checked == {name: f"mepesd_gui.{each.target}" for name, each in lazy.items()}
    assert all(pickle.loads(pickle.dumps(each)).resolve().__name__ == each.__name__ for each in lazy.values())


def test_the_window_starts_without_the_heavy_libraries():
    code = "import sys, mepesd_gui.gui.window; print(*{'torch', 'numba', 'scipy', 'typst'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []


def test_a_scan_leaves_numba_to_its_worker(tmp_path):
    (tmp_path / "photo.png").write_bytes(encoded(photo(0, (128, 128), "RGB")))
    code = "import sys; from mepesd_gui.cli.main import main; main(sys.argv[1:]); assert 'numba' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, "scan", tmp_path, "--device", "cpu"], check=True)


def test_a_worker_reads_a_colour_photo_without_torch():
    with WorkerPool(1) as pool:
        found = pool.call(measure, encoded(photo(0, (128, 128), "RGB")), Request.of(FIRST_PASS, 0, ModelSet()))
        assert np.isfinite(found.readings["colour-noise"]).all()
        assert not pool.call(eval, "'torch' in __import__('sys').modules")
