"""Users made from the public image sets, described once and kept on disk, for `real_sources.py`."""

import io
import pickle
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from mepesd_gui.detectors.measure import re_embedding_shifts, survey
from mepesd_gui.embedding import real_tools
from mepesd_gui.embedding.methods import embed
from mepesd_gui.features.content import is_photograph
from mepesd_gui.features.description import describer_for
from mepesd_gui.features.structural import TEST_COUNT, structural_tests
from mepesd_gui.imaging.decode import decode
from mepesd_gui.imaging.processing import History, jpeg_bytes, png_bytes
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.analysis import DEFAULT_SEED
from mepesd_gui.records.arrays import keyed_rng, stable_number
from mepesd_gui.records.errors import UnusableImage
from mepesd_gui.records.methods import FAMILIES
from mepesd_gui.scoring.sampling import re_embedding_sample


@dataclass(frozen=True)
class Person:
    source: str  # collection/folder
    files: tuple[Path, ...]
    treatment: str = ""  # "saved 80", "turned", "screenshot", "resaved", or a hiding method
    payload: float = 0.0


def _screenshot(image, rng):
    screen = Image.new("RGB", (640, 420), tuple(int(value) for value in rng.integers(225, 250, 3)))
    screen.paste(image.resize((240, 240)), (30, 90))
    for line in range(18):
        ImageDraw.Draw(screen).text((300, 20 + 21 * line), rng.bytes(18).hex(" ", 3), fill="black")
    return png_bytes(screen) if rng.random() < 0.5 else jpeg_bytes(screen, 85)


def _picture(person, path):
    data, rng, treatment = (
        path.read_bytes(),
        keyed_rng("real sources", path.name, person.source, person.treatment, person.payload),
        person.treatment,
    )
    image = Image.open(io.BytesIO(data))
    if treatment in real_tools.TOOLS:
        return decode(real_tools.hide(treatment, data, person.payload, rng))
    if person.payload:
        return embed(treatment, decode(data), person.payload, rng)
    if treatment == "screenshot":
        return decode(_screenshot(image, rng))
    if treatment == "resaved":  # what OutGuess does to an image, less the message
        return decode(jpeg_bytes(image, 75))
    if treatment == "turned":
        return decode(jpeg_bytes(image.transpose(Image.Transpose.ROTATE_90), 70))
    if treatment:
        return History(largest_side=400, first_quality=int(treatment.split()[1]), quality=70).apply(image, rng)
    return decode(data)


def _describe(person):
    describe, pictures, images = describer_for(ModelSet()).combined, {}, {}
    for path in person.files:
        try:
            picture = pictures[path.name] = _picture(person, path)
        except UnusableImage:
            continue
        found = replace(survey(picture), digest=picture.digest(), photograph=is_photograph(picture))
        images[path.name] = (
            replace(found, vector=describe(picture), tests=structural_tests(picture)) if found.photograph else found
        )
    # A guilty user borrows the re-embedding of their innocent self; see `with_shifts_of`.
    for names, count in (
        zip(re_embedding_sample(images, DEFAULT_SEED), (None, 1), strict=True) if not person.payload else ()
    ):
        for name in names:
            image = images[name]
            shifts = re_embedding_shifts(
                pictures[name], image.vector, FAMILIES[image.domain][:count], image.digest, describe
            )
            images[name] = replace(image, shifts=shifts)
    return images


def described(person, folder):
    """The person's images by file name, with raw features in place of vectors."""
    key = stable_number(person.source, [path.name for path in person.files], person.treatment, person.payload)
    saved = folder / f"{key:x}.pickle"
    if not saved.exists():
        folder.mkdir(parents=True, exist_ok=True)
        saved.write_bytes(pickle.dumps(_describe(person)))
    return pickle.loads(saved.read_bytes())


def with_shifts_of(guilty, innocent):
    return {name: replace(image, shifts=innocent[name].shifts) for name, image in guilty.items() if image.photograph}


def projected(images, models):
    """As the first stage would have stored them under these detectors."""
    result = []
    for image in images.values():
        if image.photograph:
            project = models(image.domain).projection
            vector = project(image.vector)
            shifts = {
                method: np.concatenate([project(image.vector + shift[:-TEST_COUNT]) - vector, shift[-TEST_COUNT:]])
                for method, shift in image.shifts.items()
            }
            image = replace(image, vector=vector, shifts=shifts)
        result.append(image)
    return result
