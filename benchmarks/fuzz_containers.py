"""Seeded fuzzing of the container parsers and their check: no crash, hang or runaway memory.

python -m benchmarks fuzz_containers DATA [ROUNDS]
"""

import resource
import sys
import time
from pathlib import Path

import numpy as np

from mepesd_gui.checks.container.every_byte import EveryByte
from mepesd_gui.imaging.image_file import ImageFile
from tests.support.containers import CAMERA_FILES, COVERS, mutated

LARGEST_SEED = 60_000  # bytes


def main(data: Path, rounds: int) -> None:
    real = [path.read_bytes() for path in sorted(data.glob("formats/*/*")) if path.stat().st_size < LARGEST_SEED]
    seeds, check, slowest = [*COVERS.values(), *CAMERA_FILES.values(), *real], EveryByte(), (0.0, 0)
    for number in range(rounds):
        file = ImageFile(mutated(seeds[number % len(seeds)], np.random.default_rng(number)))
        started = time.process_time()
        try:
            assert file.picture or file.skip_reason
            if check.applies_to(file):
                list(check.find(file, ("",)))
                assert sum(span.size for span in file.layout.spans) == len(file.data)
        except Exception as error:
            error.add_note(f"in round {number}")
            raise
        slowest = max(slowest, (time.process_time() - started, number))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    print(f"{rounds:,} mutations of {len(seeds)} files; peak {peak} MiB")
    print(f"The slowest was round {slowest[1]}, at {slowest[0]:.1f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 30_000)
