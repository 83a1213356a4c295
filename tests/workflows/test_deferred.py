import ast
import inspect
import pickle
import subprocess
import sys

from mepesd_gui.records.lazy import Lazy
from mepesd_gui.workflows import deferred


def test_each_lazy_name_is_the_function_that_mypy_checks():
    [branch] = [node for node in ast.parse(inspect.getsource(deferred)).body if isinstance(node, ast.If)]
    checked = {each.name: f"{node.module}:{each.name}" for node in branch.body for each in node.names}
    lazy = {name: each for name, each in vars(deferred).items() if isinstance(each, Lazy)}
    assert checked == {name: f"mepesd_gui.{each.target}" for name, each in lazy.items()}
    assert all(pickle.loads(pickle.dumps(each)).resolve().__name__ == each.__name__ for each in lazy.values())


def test_the_window_starts_without_the_heavy_libraries():
    code = "import sys, mepesd_gui.gui.window; print(*{'torch', 'numba', 'scipy', 'typst'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []
