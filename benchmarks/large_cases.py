"""Make a large case that only needs judging, for `python -m benchmarks pace`.

    python -m benchmarks large_cases CASE PEOPLE IMAGES

It holds random vectors drawn from the shipped reference, with no images behind them.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np

from mepesd_gui.case.file import create_case, open_case
from mepesd_gui.checks.running import check_pass
from mepesd_gui.imaging.encode import png_bytes
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.analysis import DEFAULT_SEED
from mepesd_gui.records.evidence import Header, Place
from mepesd_gui.records.findings import CheckResults
from mepesd_gui.records.importing import PlannedFile
from mepesd_gui.records.measurements import Measurement
from mepesd_gui.records.methods import ADAPTIVE
from mepesd_gui.statistics.learned.statistic import detector_for
from mepesd_gui.statistics.measure import FIRST_PASS, RE_EMBEDDING, REFERENCE_RE_EMBEDDING, Request, measure
from tests.support.samples import photo


def stored_case(path, users, images):
    reference, rng = detector_for(ModelSet(), "grey").reference_for("grey", ""), np.random.default_rng(0)
    first, *later = (
        Request.of(work, DEFAULT_SEED, ModelSet()).recipe for work in (FIRST_PASS, RE_EMBEDDING, REFERENCE_RE_EMBEDDING)
    )
    shifts = {ADAPTIVE.target: {"learned": reference.shifts[0]}}
    others = measure(png_bytes(photo(0, (256, 256))), Request.of(FIRST_PASS, DEFAULT_SEED, ModelSet())).readings
    create_case(path)
    with open_case(path, write=True) as case, case.transaction():
        import_id = case.holdings.start_import("stored vectors")
        run_id = case.results.start_run("cpu", {"seed": DEFAULT_SEED, "false_alarm": 0.05}, {})
        for number, vector in enumerate(rng.multivariate_normal(reference.mean, reference.within, users * images)):
            name, sha256 = f"user-{number // images}", rng.bytes(32).hex()
            case.add_file(
                case.holdings.user_for(name),
                PlannedFile(Place(path.parent, f"{number}.png"), f"{name}/{number}.png", None),
                1,
                sha256,
                Header("PNG", 256, 256),
                import_id,
            )
            made = partial(
                Measurement,
                sha256,
                "grey",
                True,
                1.0,
                others | {"learned": vector, "weighted-stego": rng.normal(size=len(others["weighted-stego"]))},
                room={ADAPTIVE.method: 8192},
            )
            case.checks.add(check_pass(False, ()), sha256, run_id, CheckResults())
            case.results.pairs.add_key(sha256, None)
            case.results.add_measurement(first, sha256, run_id, made())
            for recipe in later:
                case.results.add_measurement(recipe, sha256, run_id, made(shifts=shifts))


if __name__ == "__main__":
    stored_case(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
