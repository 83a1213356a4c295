"""Keep the scores of the corpus's finely compressed JPEGs, on which the tests try the calibration's fitter.

python -m benchmarks measured_scores CORPUS WORK
"""

import sys
from pathlib import Path

import numpy as np

from mepesd_gui.execution.pool import WorkerPool
from mepesd_gui.networks.weights import ModelSet, Weights, write_weights
from mepesd_gui.records.analysis import DEFAULT_SEED
from mepesd_gui.records.domains import FINE, JPEG
from mepesd_gui.records.progress import Monitor
from mepesd_gui.scoring.parts import parts_of
from mepesd_gui.statistics.measure import FIRST_PASS, Request
from mepesd_gui.statistics.registry import STATISTICS
from mepesd_gui.training.corpus import measured_sources
from tests.support import FIXTURES

if __name__ == "__main__":
    corpus, work = map(Path, sys.argv[1:])
    folders = [corpus / name for name in ("fit", "fit-edits", "disk", "sources/test")]
    with WorkerPool() as pool:
        sources = measured_sources(folders, Request.of(FIRST_PASS, DEFAULT_SEED, ModelSet()), work, pool, Monitor())
    parts = [part for held in sources.values() for part in parts_of(held) if part.stratum == FINE]
    scores = [
        STATISTICS["learned"].filters(ModelSet(), JPEG, FINE, each.table)(each.readings["learned"]) for each in parts
    ]
    arrays = {
        name: np.concatenate([getattr(each, name) for each in scores], dtype="f2") for name in ("values", "controls")
    }
    write_weights(
        FIXTURES / "measured-scores.safetensors", Weights(arrays, {"files": [len(each.held) for each in parts]})
    )
