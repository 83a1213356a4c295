"""Run one benchmark: python -m benchmarks NAME [its arguments]"""

import os
import pkgutil
import runpy
import sys
from pathlib import Path

import benchmarks

names = [each.name for each in pkgutil.iter_modules(benchmarks.__path__) if each.name not in ("__main__", "support")]
if len(sys.argv) < 2 or sys.argv[1] not in names:
    sys.exit(f"{__doc__}\nNAME is one of: {', '.join(names)}")
os.environ["PYTHONPATH"] = str(Path(__file__).parents[1])  # some benchmarks send their own functions to workers
runpy.run_module(f"benchmarks.{sys.argv.pop(1)}", run_name="__main__", alter_sys=True)
