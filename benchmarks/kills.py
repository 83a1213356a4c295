"""Kill import, analysis, search and extraction at random moments, resume each, and compare with an unbroken run.

python -m benchmarks kills

The system ends the command, with no chance to tidy up, when it has used a random share of the CPU time that it needs.
Unlike the clock, that puts the kills where the command is working, and not where it waits. Needs Linux or macOS.
"""

import json
import os
import random
import shutil
import signal
import sqlite3
import sys
import tempfile
import zipfile
from contextlib import closing
from pathlib import Path

import mepesd_gui.workflows.analyse  # noqa: F401  loaded once, so that no kill is spent on starting Python
from mepesd_gui.cli.main import main
from mepesd_gui.records.progress import Monitor
from mepesd_gui.workflows import custody, extract, files, import_evidence  # noqa: F401
from tests.support import FIXTURES
from tests.support.samples import encoded, fingerprint, photo, write

CARRIER = FIXTURES / "jpeg_carriers/steghide-key.jpg"  # only the search finds it
KEPT_TABLES = ("files", "measurements", "checks", "file_findings")  # which a kill may never shrink


def make_evidence(root):
    contents = {"hider/keyed.jpg": CARRIER.read_bytes()}
    for number in range(12):
        jpeg = encoded(photo(number, (64, 64), "RGB"), "JPEG", optimize=True)
        contents[f"user-{number % 3}/{number}.jpg"] = jpeg + f"A message after image number {number}. ".encode() * 9
    write(root / "people", contents)
    with zipfile.ZipFile(root / "many.zip", "w") as archive:
        for number in range(300):
            archive.writestr(f"other-{number % 3}/{number}.txt", str(number))
    return root


def run(arguments, output, seconds=0.0):
    """Returns whether it was killed, and the CPU time that it used itself."""
    sys.stdout.flush()
    timing, report = os.pipe()
    if not (child := os.fork()):
        os.dup2(os.open(output, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 1)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        signal.setitimer(signal.ITIMER_PROF, seconds)
        status = 1
        try:
            status = main(list(map(str, arguments)))
            os.write(report, str(sum(os.times()[:2])).encode())
        finally:
            os._exit(status)
    os.close(report)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGPROF), (arguments, status)
    with os.fdopen(timing) as used:
        return bool(status), 0.0 if status else float(used.read())


def rows(case):
    if not case.exists():
        return [0] * len(KEPT_TABLES)
    with closing(sqlite3.connect(case)) as connection:
        return [connection.execute(f"SELECT COUNT(*) FROM {table}").fetchone()[0] for table in KEPT_TABLES]


def outcome(folder):
    """Everything that an examiner would get from the folder."""
    printed = []
    for command in ("rank", "files"):
        run([command, folder / "case.mepesd", "--json"], folder / "printed")
        printed.append(json.loads((folder / "printed").read_text()))
    return printed, rows(folder / "case.mepesd"), {path.name: path.read_bytes() for path in folder.glob("payloads/*")}


def trial(name, arguments, folder, kills, moments):
    """Leaves `folder` as the unbroken command leaves it."""
    case, start = folder / "case.mepesd", shutil.copytree(folder, folder.with_name(f"before {name}"))
    _, needed = run(arguments, os.devnull)
    expected, killed, finished, unlogged = outcome(folder), 0, 0, 0
    while killed < kills:
        shutil.rmtree(folder)
        shutil.copytree(start, folder)
        before = rows(case)
        while run(arguments, os.devnull, moments.uniform(0.001, needed) if killed < kills else 0.0)[0]:
            killed += 1
            if case.exists():  # on a copy, so that the command itself meets whatever the kill left
                copy = shutil.copytree(folder, folder.with_name("copy")) / case.name
                verified, now = custody.verify(copy, Monitor()), rows(copy)
                assert verified.intact and all(map(int.__ge__, now, before)), (verified.summary, before, now)
                before, unlogged = now, unlogged + ("was stopped" in verified.summary)
                shutil.rmtree(copy.parent)
        finished += 1
        assert outcome(folder) == expected and custody.verify(case, Monitor()).intact, name
    print(
        f"{name}: {killed} kills, {unlogged} of them after a commit between audit entries; the case verified after "
        f"each, and {finished} of {finished} resumed runs equal the unbroken one"
    )


if __name__ == "__main__":
    import_evidence._COMMIT_SECONDS = 0.005  # so that a small import commits often, as a large one does
    with tempfile.TemporaryDirectory() as temporary:
        evidence, folder = make_evidence(Path(temporary, "evidence")), Path(temporary, "work")
        folder.mkdir()
        case, untouched, moments = folder / "case.mepesd", fingerprint(evidence), random.Random(0)
        trial("import", ["import", case, evidence / "people", evidence / "many.zip"], folder, 70, moments)
        case.unlink()
        run(["import", case, evidence / "people"], os.devnull)
        trial("analysis", ["analyse", case, "--workers", 1, "--searches", 0], folder, 45, moments)
        trial("search", ["analyse", case, "--workers", 1, "--searches", 1], folder, 20, moments)
        trial("extraction", ["extract", case, folder / "payloads"], folder, 65, moments)
        assert fingerprint(evidence) == untouched
        print(f"{len(list(folder.glob('payloads/*'))) - 1} payloads extracted; the evidence is untouched")
