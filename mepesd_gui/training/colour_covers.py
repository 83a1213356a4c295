"""Cut many small covers from each photograph, each with a history of its own. Decoding is the costly part."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import numpy as np

from mepesd_gui.embedding.methods import change_map
from mepesd_gui.execution.pool import WorkerPool, run_all
from mepesd_gui.features.colour_patches import is_readable
from mepesd_gui.imaging.header import is_lossless, opened
from mepesd_gui.networks.weights import Weights, read_weights, write_weights
from mepesd_gui.records.arrays import Array, keyed_rng, stable_number
from mepesd_gui.records.errors import UnusableImage
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.training import TrainingSettings
from mepesd_gui.training.covers import cover_paths
from mepesd_gui.training.history.colour import ColourHistory, random_colour_history

SIDE = 80
RATE_UNIT = 1 / 750  # of a stored chance of +1, which is at most a third
_SMALLEST_PHOTOGRAPH = 128
_PIXELS_A_COVER = 150  # along the photograph's shorter side
_LOSSLESS_COVERS, _LOSSLESS_UNTOUCHED = 24, 0.5  # real lossless photographs are few, and show what no history imitates
_ADAPTIVE_METHODS = ("s-uniward", "s-uniward", "s-uniward", "hill")
_PAYLOADS = (0.3, 0.7)  # the busy parts of an image, which are the ones read, carry more than their share
_MOST_PHOTOGRAPHS = 2000  # their covers fill about a gigabyte


@dataclass(frozen=True)
class Cut:
    """The covers of one photograph."""

    source: str
    covers: Array  # [cover, the pixels and then an adaptive method's chances of +1, channel, SIDE, SIDE]


def _with_rates(planes: Array, rng: np.random.Generator) -> Array:
    method, payload = rng.choice(_ADAPTIVE_METHODS), rng.uniform(*_PAYLOADS)
    rates = np.stack([change_map(method, plane, payload).up for plane in planes])
    return np.stack([planes, np.minimum(np.rint(rates / RATE_UNIT), 255).astype(np.uint8)])


def _cut(path: Path, seed: int, folder: Path) -> Path:
    """Runs in a worker, and returns where the covers are kept."""
    data = path.read_bytes()
    kept = folder / f"{stable_number(seed, hashlib.sha256(data).hexdigest()):x}.safetensors"
    if kept.exists():
        return kept
    with opened(data) as file:
        image, lossless = file.convert("RGB"), is_lossless(file, data)
    short, rng, covers = min(image.size), keyed_rng("colour covers", kept.stem), []
    count = _LOSSLESS_COVERS if lossless else -(-short // _PIXELS_A_COVER)
    for _ in range(count if short >= _SMALLEST_PHOTOGRAPH else 0):
        untouched = lossless and rng.random() < _LOSSLESS_UNTOUCHED
        history = ColourHistory() if untouched else random_colour_history(short / _SMALLEST_PHOTOGRAPH, rng)
        planes = history.apply(image, SIDE, rng)
        if is_readable(planes):
            covers.append(_with_rates(planes, rng))
    write_weights(kept, Weights({"covers": np.array(covers, np.uint8).reshape(-1, 2, 3, SIDE, SIDE)}, {}))
    return kept


def _files(settings: TrainingSettings) -> list[tuple[str, Path]]:
    """Each with its source. The sources take turns, so that a limit cuts only the largest."""
    by_source = defaultdict(list)
    for number, folder in enumerate(settings.covers):
        for path, _ in sorted(cover_paths([folder])):
            source = f"{number}/{''.join(path.relative_to(folder).parts[:-1][:1])}"
            by_source[source].append((source, path))
    in_turn = [each for turn in zip_longest(*by_source.values()) for each in turn if each]
    return in_turn[: settings.limit or _MOST_PHOTOGRAPHS]


def cut_covers(settings: TrainingSettings, folder: Path, monitor: Monitor) -> list[Cut]:
    """One for each distinct colour photograph. They are kept in `folder` as they come, so stopped work resumes."""
    files, made = _files(settings), {}
    folder.mkdir(parents=True, exist_ok=True)
    with WorkerPool(settings.workers) as pool:

        def cut(file: tuple[str, Path]) -> Path | None:
            try:
                return pool.call(_cut, file[1], settings.seed, folder)
            except UnusableImage:
                return None

        for file, kept in run_all(cut, files, pool.size, monitor):
            made[file] = kept
            monitor.report("Cutting covers", len(made), len(files))
    sources = {kept: file[0] for file in files if (kept := made[file])}
    cuts = [Cut(source, read_weights(kept).arrays["covers"]) for kept, source in sources.items()]
    return [each for each in cuts if len(each.covers)]
