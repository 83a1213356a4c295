"""Put a folder of users through the product's own commands. Used by the benchmarks of the exact checks."""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple


class Outcome(NamedTuple):
    """Of one user."""

    lead: bool
    files: dict[str, dict]  # the entries of `files --json`, by file name
    payloads: list[bytes]  # as `extract` wrote them

    @property
    def confirmed(self) -> bool:
        return any(each["status"] == "confirmed" for each in self.files.values())


def mepesd(*arguments: object) -> bytes:
    command = [sys.executable, "-m", "mepesd_gui", *map(str, arguments)]
    return subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout


def examine(evidence: Path) -> dict[str, Outcome]:
    """At default settings. The case and the payloads go beside the evidence, so a second run resumes."""
    case, extracted = evidence.with_suffix(".mepesd"), evidence.with_name(f"{evidence.name}-payloads")
    mepesd("import", case, evidence)
    mepesd("analyse", case, "--workers", 1)  # results do not depend on the number
    mepesd("extract", case, extracted)
    files, payloads = defaultdict(dict), defaultdict(list)
    for each in json.loads(mepesd("files", case, "--json"))["files"]:
        files[each["user"]][Path(each["path"]).name] = each
    for each in json.loads((extracted / "manifest.json").read_text())["payloads"]:
        payloads[each["user"]].append((extracted / each["file"]).read_bytes())
    return {
        each["name"]: Outcome(each["verdict"] == "lead", files[each["name"]], payloads[each["name"]])
        for each in json.loads(mepesd("rank", case, "--json"))["users"]
    }
