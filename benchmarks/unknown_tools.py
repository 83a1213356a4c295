"""Put carriers of tools that the checks were not written for through `mepesd import` and `analyse`.

    python -m benchmarks unknown_tools CARRIERS MESSAGES WORK

CARRIERS has a folder for each tool of benchmarks/unknown_tools.csv, with files named COVER-BYTES, such as
screenshot-100.png. MESSAGES holds each hidden text as TOOL-BYTES.txt. Each tool is one person of one case, and no
passphrase is given. It rewrites its table in docs/error-rates.md.
"""

import json
import sys
from pathlib import Path

from benchmarks.support.rate_tables import Rate, publish
from benchmarks.support.whole_case import mepesd
from mepesd_gui.case.file import open_case
from mepesd_gui.imaging.signatures import claimed_format
from mepesd_gui.records.results import CONFIRMED, SUSPECTED
from mepesd_gui.workflows.files import findings_with_payloads

SIZES = {"100": "100 bytes", "5000": "5 kB"}


def outcomes(carriers, messages, case):
    if not case.exists():
        mepesd("import", case, carriers)
    mepesd("analyse", case)
    statuses = {each["path"]: each["status"] for each in json.loads(mepesd("files", case, "--json"))["files"]}
    with open_case(case) as opened:
        files = list(opened.files(None))
    for file in files:
        path = carriers / file.path
        cover, size = path.stem.split("-")
        message = (messages / f"{path.parent.name}-{size}.txt").read_bytes().strip()
        read = any(message in (each.payload or b"") for each in findings_with_payloads(case, file))
        print(file.path, statuses[file.path], "read" * read)
        yield claimed_format(path.read_bytes()) == "JPEG", cover, size, statuses[file.path], read


def row(words, found):
    """One tool's carriers fare alike, so the counts have no interval."""
    flags = [(status in (CONFIRMED, SUSPECTED), status == CONFIRMED, read) for *_, status, read in found]
    return ("", words, *(Rate(sum(each), len(each), independent=False) for each in zip(*flags, strict=True)))


if __name__ == "__main__":
    carriers, messages, work = map(Path, sys.argv[1:])
    work.mkdir(parents=True, exist_ok=True)
    found = list(outcomes(carriers, messages, work / "unknown-tools.mepesd"))
    lossless, groups = [each for each in found if not each[0]], {}
    for size, amount in SIZES.items():
        groups[f"Lossless carriers of {amount}"] = [each for each in lossless if each[2] == size]
        groups[f"JPEG carriers of {amount}"] = [each for each in found if each[0] and each[2] == size]
    headings = ("Carriers, with today's checks", "Confirmed or suspected", "Confirmed", "Message recovered whole")
    publish("unknown_tools", {"headings": headings, "rows": [row(*each) for each in groups.items() if each[1]]})
