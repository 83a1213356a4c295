"""Run one benchmark: python -m benchmarks NAME [its arguments]"""

import pkgutil
import runpy
import sys

import benchmarks

names = [each.name for each in pkgutil.iter_modules(benchmarks.__path__) if each.name not in ("__main__", "support")]
if len(sys.argv) < 2 or sys.argv[1] not in names:
    sys.exit(f"{__doc__}\nNAME is one of: {', '.join(names)}")
runpy.run_module(f"benchmarks.{sys.argv.pop(1)}", run_name="__main__", alter_sys=True)
