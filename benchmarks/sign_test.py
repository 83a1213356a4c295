"""Count whom the sign test alone would make a lead, among real sources with and without the real tools.

    python -m benchmarks sign_test SOURCES WORK

SOURCES is the `test` folder that sources.py writes. Each source is one person with 12 photos, in a case of 30 such.
Readings are kept in WORK, so a run resumes. `outguess` and the Go `jsteg` must be on the PATH.
"""

import argparse
import io
import subprocess
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image

from mepesd_gui.imaging.decode import decode
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.analysis import DEFAULT_FALSE_ALARM
from mepesd_gui.records.arrays import keyed_rng
from mepesd_gui.records.domains import JPEG
from mepesd_gui.records.errors import UnusableImage
from mepesd_gui.scoring.budget import Budget
from mepesd_gui.scoring.scorer import Grouping, Scorer
from mepesd_gui.scoring.stratum import shipped_engines
from mepesd_gui.statistics.sign_test import SignTest
from tests.support import real_tools

KINDS, PHOTOS, PEOPLE = ("camera", "messenger", "flickr"), 12, 30
BUDGET = Budget(PEOPLE, PEOPLE * PHOTOS, DEFAULT_FALSE_ALARM)


def saved_again(path, work, rng):
    saved = io.BytesIO()
    Image.open(path).save(saved, "JPEG", quality=75)
    return saved.getvalue()


def by_jsteg(path, work, rng):
    (work / "message").write_bytes(rng.bytes(1000))
    subprocess.run(["jsteg", "hide", path, work / "message", work / "stego.jpg"], check=True)
    return (work / "stego.jpg").read_bytes()


# How many of a person's photos get each treatment, the largest first. The rest are left as they are.
TREATMENTS = {
    "Innocent": (PHOTOS, lambda path, work, rng: path.read_bytes()),
    "Innocent, saved again at quality 75": (PHOTOS, saved_again),
    "Go jsteg, 1 kB in one photo": (1, by_jsteg),
    "OutGuess, 25% in every photo": (
        PHOTOS,
        lambda path, _, rng: real_tools.hide("outguess", path.read_bytes(), 0.25, rng),
    ),
}


def reading(path, treatment, work):
    key = f"{path.parent.name} {path.name} {treatment}"
    kept = work / f"{key} {SignTest.version}.npy"
    if not kept.exists():
        try:
            data = TREATMENTS[treatment][1](path, work, keyed_rng(key))
        except (subprocess.CalledProcessError, UnusableImage):
            print(f"The tool failed, so it is left as it is: {key}")
            data = path.read_bytes()
        np.save(kept, SignTest().read(decode(data), None, 0))
    return np.load(kept)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("sources", "work"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    engines = shipped_engines(ModelSet(), JPEG, JPEG.stratum(75))
    for treatment, (treated, _) in TREATMENTS.items():
        leads, highest = defaultdict(list), []
        for kind in KINDS:
            for source in sorted(options.sources.glob(f"{kind}-*")):
                paths = [each for each in sorted(source.iterdir()) if each.suffix.lower() in (".jpg", ".jpeg")][:PHOTOS]
                paths.sort(key=lambda each: -each.stat().st_size)
                done = [treatment if place < treated else "Innocent" for place in range(len(paths))]
                scores = np.stack([reading(*each, options.work) for each in zip(paths, done, strict=True)])
                scorer = Scorer(engines, Grouping([np.arange(len(paths))]), BUDGET)
                leads[kind].append(scorer.least(scorer.test({SignTest.name: scores})) <= BUDGET.log_limit)
                highest += scores.max(axis=1).tolist()
        cells = " | ".join(f"{sum(each)} of {len(each)}" for each in leads.values())
        print(f"| {treatment} | {cells} |  highest score of {len(highest)} photos: {max(highest):.1f}", flush=True)
