"""Run the command that each finding gives, and see whether the other program shows the same payload.

    python -m benchmarks reproduce FOLDER... [--passphrase TEXT]

The folders hold carriers that you trust, since the tools write files under the names in them. Each command runs on a
copy, in a folder of its own. Programs are taken from the PATH, and commands whose program is missing are counted apart.
"""

import argparse
import shlex
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from mepesd_gui.checks.running import run_checks
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.records.findings import Finding


def program(finding: Finding) -> str:
    return finding.reproduce.split()[0].lstrip("(")


def outcome(path: Path, finding: Finding) -> str:
    if not shutil.which(program(finding)):
        return "no such program"
    with tempfile.TemporaryDirectory() as folder:
        copy, passphrase = Path(shutil.copy(path, Path(folder, f"carrier{path.suffix}"))), finding.passphrase or ""
        command = finding.reproduce.replace("FILE", copy.name).replace("PASSPHRASE", shlex.quote(passphrase))
        # With no terminal, stegpy reads its passphrase from standard input.
        typed = f"{passphrase}\n".encode()
        done = subprocess.run(command, shell=True, cwd=folder, input=typed, capture_output=True, start_new_session=True)
        outputs = [done.stdout, *(each.read_bytes() for each in Path(folder).iterdir() if each != copy)]
    if finding.payload is not None and any(finding.payload in each for each in outputs):
        return "shows the payload"
    if finding.payload is None and not done.returncode and any(outputs):
        return "runs; there is no payload to compare"
    print(f"  {path.name}: {command[:100]}\n    {(done.stderr or done.stdout)[-200:]!r}", flush=True)
    return "FAILS"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--passphrase", default="sunshine1", help="that of the tests' carriers by default")
    options, counts = parser.parse_args(), Counter()
    for path in sorted(each for folder in options.folders for each in folder.rglob("*") if each.is_file()):
        for finding in run_checks(ImageFile(path.read_bytes()), [options.passphrase]).findings:
            if finding.reproduce:
                counts[finding.check, program(finding), outcome(path, finding)] += 1
    for (check, name, result), count in sorted(counts.items()):
        print(f"{check:16}{name:14}{count:4}  {result}")


if __name__ == "__main__":
    main()
