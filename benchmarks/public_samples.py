"""What `mepesd scan --deep` and binwalk make of other people's carriers.

    python -m benchmarks public_samples FOLDER... [--passphrases FILE]

The docs use `tests/fixtures` of Zeecka/AperiSolve and `samples` of zed-0xff/zsteg. binwalk must be installed.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import py7zr

IMAGES = (".png", ".jpg", ".bmp", ".gif")
OWN_PARTS = re.compile(r"Zlib|TIFF image|Copyright|XML document")  # what any image's chunks and metadata give


def binwalk(path: Path) -> str:
    listing = subprocess.run(["binwalk", path], capture_output=True, text=True, check=True).stdout
    found = (each for offset, each in re.findall(r"^(\d+) +0x\w+ +([^,:\n]+)", listing, re.MULTILINE) if offset != "0")
    return ", ".join(dict.fromkeys(each for each in found if not OWN_PARTS.match(each))) or "nothing"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--passphrases", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        for folder in options.folders:
            shutil.copytree(folder, Path(work, folder.name))
        for packed in list(Path(work).rglob("*.7z")):
            with py7zr.SevenZipFile(packed) as archive:
                archive.extractall(packed.parent)
        images = sorted(str(each.relative_to(work)) for each in Path(work).rglob("*") if each.suffix in IMAGES)
        command = [sys.executable, "-m", "mepesd_gui", "scan", *images, "--deep", "--json", "--workers", "1"]
        command += ["--passphrases", str(options.passphrases.resolve())] if options.passphrases else []
        files = json.loads(subprocess.run(command, cwd=work, stdout=subprocess.PIPE, check=True).stdout)["files"]
        print("| File | Status | Findings | binwalk |\n|---|---|---|---|")
        for file in sorted(files, key=lambda each: each["path"]):
            said = "; ".join(f"{each['check']}: {each['detail']}" for each in file["findings"]) or file["reason"] or ""
            print(f"| {file['path']} | {file['status']} | {said} | {binwalk(Path(work, file['path']))} |")


if __name__ == "__main__":
    main()
