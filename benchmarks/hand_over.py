"""Give an analysed case's hand-over to other people's programs: python -m benchmarks hand_over CASE

Needs `hfind` of The Sleuth Kit, whose library reads Autopsy's hash sets, and `case_validate` of case-utils.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def output(*command: object) -> str:
    """Stops the script if the program fails."""
    return subprocess.run([str(each) for each in command], check=True, stdout=subprocess.PIPE, text=True).stdout


with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    case = shutil.copyfile(sys.argv[1], folder / "copy.mepesd")  # an export is entered in the audit log
    output(sys.executable, "-m", "mepesd_gui", "export", case, folder)
    for hashes in sorted(folder.glob("*-md5.txt")):
        digests = [line[:32] for line in hashes.read_text("utf-8").splitlines()]
        output("hfind", "-i", "md5sum", hashes)
        found = sum(output("hfind", "-q", hashes, digest).strip() == "1" for digest in digests)
        print(f"{hashes.name}: hfind finds {found} of {len(digests)} hashes")
    graph = folder / "case.jsonld"
    print(f"{graph.name}: {len(json.loads(graph.read_bytes())['@graph']):,} nodes")
    print(output("case_validate", graph))
