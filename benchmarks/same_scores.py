"""Analyse one small case on two systems, and compare the scores.

python -m benchmarks same_scores make FOLDER       # on the first
python -m benchmarks same_scores compare FOLDER    # on the second
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.samples import encoded, hidden, jpeg_users, photo, write

ROUNDING = 0.005  # scores are shown to two decimals


def mepesd(*arguments):
    command = [sys.executable, "-m", "mepesd_gui", *map(str, arguments)]
    return subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout


def ranking(case, evidence):
    mepesd("import", case, evidence)
    mepesd("analyse", case, "--workers", 1, "--searches", 0)
    return json.loads(mepesd("rank", case, "--json"))


def make_evidence(root):
    jpeg_users(root, ["jpeg-1", "jpeg-2", "jpeg-é王"])
    for number in range(12):
        image = photo(number, (128, 128), "RGB" if number % 4 == 3 else "L")
        image = hidden(image, "s-uniward", 0.4, number) if number < 4 else image
        write(root, {f"lossless-{number // 4}/{number}.png": encoded(image)})
    return root


if __name__ == "__main__":
    folder = Path(sys.argv[2])
    if sys.argv[1] == "make":
        (folder / "first.json").write_text(json.dumps(ranking(folder / "first.mepesd", make_evidence(folder / "e"))))
    else:
        first, second = json.loads((folder / "first.json").read_text()), ranking(folder / "second.mepesd", folder / "e")
        assert first["files"] == second["files"], second["files"]
        pairs = list(
            zip(*(sorted(each["users"], key=lambda user: user["name"]) for each in (first, second)), strict=True)
        )
        gap = max(abs(one["score"] - other["score"]) for one, other in pairs)
        same = sum(one["verdict"] == other["verdict"] for one, other in pairs)
        print(
            f"On {sys.platform}: {same} of {len(pairs)} verdicts equal; the largest difference in a score is {gap:.1e}"
        )
        print(f"The temporary folder was {tempfile.gettempdir()!a}")
        sys.exit(gap > ROUNDING or same < len(pairs))
