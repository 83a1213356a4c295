"""Import a carrier in each kind of container through a built command, and fail unless each is confirmed.

python packaging/check_readers.py COMMAND
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))  # for the tests' evidence; the package is the installed one

from tests.support.every_kind import CONFIRMED, PASSWORDS, everything, matches
from tests.support.samples import write


def mepesd(*arguments: object) -> str:
    done = subprocess.run([sys.argv[1], *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stdout + done.stderr)
    return done.stdout


with tempfile.TemporaryDirectory() as folder:
    case, passwords = Path(folder, "case.mepesd"), write(Path(folder), {"passwords": PASSWORDS}) / "passwords"
    mepesd("import", case, write(Path(folder, "evidence"), everything()), "--passwords", passwords)
    mepesd("analyse", case, "--searches", 0)
    mepesd("verify", case)
    files = json.loads(mepesd("files", case, "--json"))["files"]
found = [(file["user"], file["path"]) for file in files if file["status"] == "confirmed"]
if not matches(found):
    raise SystemExit(f"A reader fails. These were confirmed: {found}")
print(f"Every reader works: {len(found)} carriers of {len(CONFIRMED)} people are confirmed and verified.")
