"""Describe photographs, as they are and after simulated processing, with and without hidden data.

What is made of each photograph is written to disk as it comes, so stopped work resumes.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mepesd_gui.embedding.in_tiles import TileEmbedder
from mepesd_gui.execution.pool import WorkerPool, run_all
from mepesd_gui.features.content import is_photograph
from mepesd_gui.features.jpeg_traces import GROUP_TILES, trace_features
from mepesd_gui.imaging.blocks import Component
from mepesd_gui.imaging.busy_tiles import busy_corners
from mepesd_gui.imaging.decode import decode
from mepesd_gui.imaging.header import opened
from mepesd_gui.imaging.picture import Jpeg
from mepesd_gui.imaging.tiles import views
from mepesd_gui.networks.weights import Weights, read_weights, write_weights
from mepesd_gui.records.arrays import Array, keyed_rng, stable_number
from mepesd_gui.records.errors import UnusableImage
from mepesd_gui.records.methods import ADAPTIVE_JPEG, F5, Target
from mepesd_gui.records.progress import Monitor
from mepesd_gui.training.history.luminance import random_pipeline

_SECOND_TARGETS = (Target("uerd", 0.4), F5.target, F5.target)  # each picture gets J-UNIWARD, and one of these
_ORIGINAL_PIXELS = 2_900_000  # a smaller photo has been through a service already, and gives few simulated versions
_FROM_AN_ORIGINAL, _FROM_A_SMALL_PHOTO = 7, 0.35
_SIMULATED_USER = 6  # photos of one source that go through the same pipeline
_PHOTOS_A_SOURCE, _MANY_SOURCES = 24, 20  # among many sources, another photo of one teaches little


@dataclass(frozen=True)
class Photo:
    path: Path
    source: str
    place: int  # among the source's photos


@dataclass(frozen=True)
class Sample:
    """One JPEG and its two stego twins."""

    photo: Photo
    pipeline: str  # empty for the photo as it is
    second_target: Target
    table: Array
    long_side: int
    features: Array  # [the cover, J-UNIWARD or the second target, group of tiles, feature]

    @property
    def user(self) -> str:
        return self.photo.source + self.pipeline


def plan_photos(paths: Sequence[tuple[Path, str]]) -> list[Photo]:
    """From paths and their sources."""
    by_source = defaultdict(list)
    for path, source in paths:
        by_source[source].append(path)
    most = _PHOTOS_A_SOURCE if len(by_source) >= _MANY_SOURCES else None
    return [Photo(path, name, place) for name in sorted(by_source) for place, path in enumerate(by_source[name][:most])]


def _versions(photo: Photo, tables: Sequence[Array], seed: int) -> Iterator[tuple[str, Component]]:
    """The photo's own luminance, and then simulated ones, each with the name of its pipeline."""
    data, user = photo.path.read_bytes(), (seed, photo.source, photo.place // _SIMULATED_USER)
    with opened(data) as image:
        if image.format in ("JPEG", "MPO") and isinstance(picture := decode(data), Jpeg):
            yield "", picture.luminance
        original = image.width * image.height >= _ORIGINAL_PIXELS or image.format not in ("JPEG", "MPO")
        count = _FROM_AN_ORIGINAL if original else int(keyed_rng("small", *user).random() < _FROM_A_SMALL_PHOTO)
        if not count:
            return
        image.draft("L", image.size)
        grey = image.convert("L")
    for number in range(count):
        steps = random_pipeline(tables, keyed_rng("pipeline", *user, number))
        yield f"#{user[-1]}.{number}", steps(grey, keyed_rng("processing", *user, number, photo.place))


def _write_samples(photo: Photo, tables: Sequence[Array], seed: int, path: Path) -> None:
    """Runs in a worker."""
    arrays, facts = {}, []
    try:
        for name, part in _versions(photo, tables, seed):
            picture, rng = Jpeg((part,)), keyed_rng("twins", seed, photo.source, photo.place, name)
            if is_photograph(views(picture, seed, 1)[0]):
                embedder = TileEmbedder(part, busy_corners(part, GROUP_TILES * (1 if name else 2)))
                second = _SECOND_TARGETS[rng.integers(len(_SECOND_TARGETS))]
                twins = embedder.cover, embedder.embed(ADAPTIVE_JPEG.target, rng), embedder.embed(second, rng)
                arrays[name + "/features"] = np.stack([trace_features(each, part.table) for each in twins])
                arrays[name + "/table"] = part.table
                facts.append((name, str(second), max(picture.shape)))
    except UnusableImage:
        pass
    write_weights(path, Weights(arrays, {"samples": facts}))


def _read_samples(photo: Photo, path: Path) -> Iterator[Sample]:
    saved = read_weights(path)
    for name, second, side in saved.settings["samples"]:
        yield Sample(
            photo, name, Target.parse(second), saved.arrays[name + "/table"], side, saved.arrays[name + "/features"]
        )


def _luminance_table(path: Path) -> tuple[int, ...]:
    try:
        with opened(path.read_bytes()) as image:
            return tuple(getattr(image, "quantization", {}).get(0, ()))
    except UnusableImage:
        return ()


def collect_samples(
    photos: Sequence[Photo], seed: int, folder: Path, pool: WorkerPool, monitor: Monitor
) -> list[Sample]:
    folder.mkdir(parents=True, exist_ok=True)
    saved = {
        each: folder / f"{stable_number(seed, each.source, each.place, each.path.name):x}.safetensors"
        for each in photos
    }
    if missing := [photo for photo in photos if not saved[photo].exists()]:
        found = {pool.call(_luminance_table, photo.path) for photo in photos if photo.place < 3}
        tables = [np.reshape(each, (8, 8)) for each in sorted(found) if each]

        def write(photo: Photo) -> None:
            pool.call(_write_samples, photo, tables, seed, saved[photo])

        for done, _ in enumerate(run_all(write, missing, pool.size, monitor), 1):
            monitor.report("Describing images", done, len(missing))
    return [sample for photo in photos for sample in _read_samples(photo, saved[photo])]
