"""Kill an analysis at 20 random moments, resume it, and compare with an unbroken one.

python benchmarks/kills.py DATA
"""

import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from speed import bows2_case, run

from mepesd_gui.workflows.ranking import overview

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        data, whole, broken = Path(sys.argv[1]), Path(folder, "whole.mepesd"), Path(folder, "broken.mepesd")
        evidence = bows2_case(data, Path(folder, "evidence"), 8, 30)
        for sender in sorted((data / "senders").iterdir())[:8]:
            shutil.copytree(sender, evidence / sender.name)
            (evidence / sender.name).chmod(0o755)
        run("import", whole, evidence)
        shutil.copy(whole, broken)
        run("analyse", whole)
        moments, kills = random.Random(0), 0
        for _ in range(20):
            with subprocess.Popen(
                [sys.executable, "-m", "mepesd_gui", "analyse", broken], stderr=subprocess.DEVNULL
            ) as process:
                time.sleep(moments.uniform(0.5, 7))
                kills += process.poll() is None
                process.kill()
        run("analyse", broken, "--workers", 1)
        with closing(sqlite3.connect(broken)) as connection:
            integrity = connection.execute("PRAGMA integrity_check").fetchone()[0]
        print(f"{kills} kills; integrity {integrity}; results equal: {overview(whole).rows == overview(broken).rows}")
