"""Check each statistic's stated tails against innocent photographs that no detector was tuned to.

    python -m benchmarks tails DATA SOURCES WORK

SOURCES is the `train` or the `test` folder that sources.py writes. For each statistic, this counts the files
whose p-value falls below each level, beside the number that the level allows, and writes that into the docs.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.support.rate_tables import write_table
from benchmarks.support.real_users import Bench, Person
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.scoring.budget import Budget
from mepesd_gui.scoring.scorer import Scorer
from mepesd_gui.scoring.stratum import shipped_engines
from mepesd_gui.scoring.verdicts import parts_of

LEVELS = np.array([1e-2, 1e-3, 1e-4, 1e-5])
PHOTOS = 12


def innocents(data, sources):
    people = [Person.of(folder, PHOTOS) for folder in sorted(sources.iterdir()) if folder.is_dir()]
    small = [each for each in people if each.source.split("/")[1].startswith("flickr")][::6]
    grey = sorted((data / "bows2/test").iterdir())[: 20 * PHOTOS]
    return [*people, *(each.first(8).treated("converted") for each in small), *Person.dealt("bows2", grey, 20)]


def scorers(bench, people):
    for person in people:
        for part in parts_of(0, [bench.held(photo, ModelSet()) for photo in person.photos], False):
            engines = shipped_engines(ModelSet(), part.domain, part.stratum, part.table)
            yield person, part, Scorer(engines, part.grouping, Budget(1, 1, 0.05))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "sources", "work"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    log_p = defaultdict(list)
    for _, part, scorer in scorers(Bench(options.work), innocents(options.data, options.sources)):
        files = scorer.files(part.readings, part.readings)[0] + scorer.file_shares
        for name in scorer.engines:
            log_p[name] += files[:, scorer.owners == name].ravel().tolist()
    lines = [["Statistic", "Tests", *(f"p < {level:g}" for level in LEVELS)]]
    for name, values in log_p.items():
        cells = [f"{np.sum(np.array(values) < np.log(level))} ({len(values) * level:.2g})" for level in LEVELS]
        lines.append([name, f"{len(values):,}", *cells])
    write_table("tails", lines)
