"""Time MEPESD beside conseal in one run, and its largest jobs with their peak memory.

    python -m benchmarks speed DATA [--parts PART ...]

DATA holds the public image sets. `python -m benchmarks pace` times whole analyses.
"""

import argparse
import importlib.util
import subprocess
import sys
import tempfile
import time
import warnings
from contextlib import suppress
from pathlib import Path
from unittest.mock import MagicMock

import numpy as np
import psutil
from PIL import Image
from threadpoolctl import threadpool_limits

from mepesd_gui.embedding import suniward
from mepesd_gui.embedding.methods import embed
from mepesd_gui.execution.pool import WorkerPool
from mepesd_gui.features.description import describer_for
from mepesd_gui.features.neighbourhood import Neighbourhoods
from mepesd_gui.imaging.decode import decode
from mepesd_gui.imaging.encode import jpeg_bytes
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.statistics.weighted_stego import WeightedStego


def run(*arguments):
    """Seconds, and the peak of all processes' memory together in GB."""
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [sys.executable, "-m", "mepesd_gui", *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
        time.sleep(0.1)
    assert process.returncode == 0, arguments
    return time.perf_counter() - started, peak / 1e9


def whole_analysis(evidence):
    case = evidence.with_suffix(".mepesd")
    (importing, first), (analysing, second) = run("import", case, evidence), run("analyse", case)
    return importing + analysing, max(first, second)


def bows2_case(data, folder, users, images):
    """Distinct images: each photograph as it is, then mirrored."""
    paths = sorted(data.glob("bows2/*/*.png"))
    for number in range(users * images):
        image, target = Image.open(paths[number % len(paths)]), folder / f"user-{number // images}" / f"{number}.png"
        target.parent.mkdir(parents=True, exist_ok=True)
        (image if number < len(paths) else image.transpose(Image.Transpose.FLIP_LEFT_RIGHT)).save(
            target, compress_level=1
        )
    return folder


def milliseconds(work, inputs):
    work(inputs[0])  # compiles, and fills caches
    started = time.process_time()
    for each in inputs:
        work(each)
    return 1000 * (time.process_time() - started) / len(inputs)


def _srmq1():
    """sealwatch's own start-up imports torchvision and h5py, which the extractor does not need."""
    sys.modules["sealwatch"] = importlib.util.module_from_spec(importlib.util.find_spec("sealwatch"))
    sys.modules.update(dict.fromkeys(("sealwatch.tools.networks", "h5py"), MagicMock()))
    return importlib.import_module("sealwatch.srm.srmq1").extract


def srmq1_milliseconds(data):
    """Of CPU time. Run it in a worker."""
    planes = [decode(path.read_bytes()).main_plane() for path in sorted((data / "bows2/test").iterdir())[:5]]
    return milliseconds(_srmq1(), planes)


def stage_times(data):
    """Runs in a worker, where the peers get the same single thread and allocator as we do."""
    import conseal

    warnings.simplefilter("ignore")
    files = [path.read_bytes() for path in sorted((data / "bows2/test").iterdir())[:30]]
    pictures, rng, describer = [decode(each) for each in files], np.random.default_rng(0), describer_for(ModelSet())
    planes = [picture.main_plane() for picture in pictures]
    jpegs = [decode(jpeg_bytes(Image.fromarray(plane), 80)) for plane in planes]

    def their_juniward(picture):
        part = picture.luminance
        return conseal.juniward.simulate_single_channel(
            x0=picture.main_plane(), y0=part.coefficients, qt=part.table, alpha=0.4, seed=1
        )

    with threadpool_limits(1):
        return {
            "decoding a PNG": milliseconds(decode, files),
            "S-UNIWARD map": milliseconds(lambda plane: suniward.changes(plane, 0.2), planes),
            "linear prediction": milliseconds(Neighbourhoods.of, planes),
            "weighted stego": milliseconds(lambda picture: WeightedStego().read(picture, None, None), pictures),
            "all lossless features": milliseconds(describer.combined, pictures),
            "all JPEG features": milliseconds(describer.combined, jpegs),
            "S-UNIWARD": milliseconds(lambda picture: embed("s-uniward", picture, 0.4, rng), pictures),
            "conseal S-UNIWARD": milliseconds(
                lambda plane: conseal.suniward.simulate_single_channel(plane, 0.4, seed=1), planes[:8]
            ),
            "J-UNIWARD": milliseconds(lambda picture: embed("j-uniward", picture, 0.4, rng), jpegs),
            "conseal J-UNIWARD": milliseconds(their_juniward, jpegs[:8]),
        }


def peers(data, work):
    from benchmarks.speed import stage_times  # by a name that the workers can import

    with WorkerPool() as pool:
        times = pool.call(stage_times, data)
    for name, value in times.items():
        print(f"{name}: {value:.1f} ms")
    for name in ("S-UNIWARD", "J-UNIWARD"):
        print(f"{name} is {times[f'conseal {name}'] / times[name]:.0f} times as fast as conseal's")


def huge_images(data, work):
    huge = Image.fromarray(
        np.tile(np.asarray(Image.open(data / "full-size/iphone-12mp.jpg")), (5, 5, 1))[:12288, :16384]
    )
    for name in ("a/200.jpg", "b/200.bmp"):
        (work / "huge" / name).parent.mkdir(parents=True)
        huge.save(work / "huge" / name)
    seconds, peak = whole_analysis(work / "huge")
    print(f"A JPEG and a BMP of 201 megapixels: {seconds:.0f} s, {peak:.2f} GB")


def retraining(data, work):
    seconds, peak = run("train", data / "bows2/train", "--limit", 1000, "--out", work / "models")
    print(f"A quick retrain on 1,000 covers: {seconds / 60:.1f} min, {peak:.2f} GB")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (peers, huge_images, retraining)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in options.parts:
            parts[name](options.data, Path(folder))
