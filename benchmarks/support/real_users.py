"""Users made from the public image sets, and cases of them that go through the product's own passes and verdicts.

Only the storage differs from `mepesd analyse`: results are kept by file, so that thousands of cases share them.
"""

import hashlib
import io
import itertools
import os
import pickle
import sqlite3
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from mepesd_gui.checks.running import check_pass
from mepesd_gui.embedding.methods import embed
from mepesd_gui.imaging.decode import decode
from mepesd_gui.imaging.encode import jpeg_bytes, png_bytes, with_luminance
from mepesd_gui.networks.weights import ModelSet, save_model
from mepesd_gui.records.analysis import DEFAULT_FALSE_ALARM, DEFAULT_SEED
from mepesd_gui.records.arrays import keyed_rng, stable_number
from mepesd_gui.records.domains import JPEG
from mepesd_gui.records.errors import UnusableImage
from mepesd_gui.records.held import HeldImage
from mepesd_gui.records.models import CALIBRATION
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.training import TrainingSettings
from mepesd_gui.scoring.calibration import as_weights, cells_of
from mepesd_gui.statistics.measure import FIRST_PASS, Request, measure
from mepesd_gui.training.detector import TUNING, training_groups
from mepesd_gui.training.fitting import fit_detector
from mepesd_gui.training.history.files import History
from mepesd_gui.workflows.examining import examine
from mepesd_gui.workflows.judging import judge_case
from tests.support import real_tools

FOLDS = 3
TRAINING_SETS = ("bows2/train", "senders", "flickr", "cameras", "lossless-colour")


def _screenshot(image, rng):
    screen = Image.new("RGB", (640, 420), tuple(int(value) for value in rng.integers(225, 250, 3)))
    screen.paste(image.resize((240, 240)), (30, 90))
    for line in range(18):
        ImageDraw.Draw(screen).text((300, 20 + 21 * line), rng.bytes(18).hex(" ", 3), fill="black")
    return png_bytes(screen) if rng.random() < 0.5 else jpeg_bytes(screen, 85)


def _replaced_bits(image, count, scattered, rng):
    """Random bytes with no header, so that no tool's check knows them."""
    values = np.array(image.convert("RGB"))
    places = rng.permutation(values.size)[: 8 * count] if scattered else np.arange(min(8 * count, values.size))
    values.flat[places] = values.flat[places] & 254 | rng.integers(0, 2, len(places), np.uint8)
    return png_bytes(Image.fromarray(values))


@dataclass(frozen=True)
class Photo:
    path: Path
    treatment: str = ""  # a hiding method, or one of the other words below
    amount: float = 0.0

    def made(self):
        data, rng = self.path.read_bytes(), keyed_rng("real users", *self.path.parts[-2:], self.treatment, self.amount)
        if not self.treatment:
            return data
        image = Image.open(io.BytesIO(data))
        match self.treatment:
            case "steghide" | "outguess":
                return real_tools.hide(self.treatment, data, self.amount, rng)
            case "bits in a row" | "scattered bits":
                return _replaced_bits(image, int(self.amount), self.treatment == "scattered bits", rng)
            case "converted":
                return png_bytes(image.convert("RGB"))
            case "screenshot":
                return _screenshot(image, rng)
            case "resaved":  # what OutGuess does to an image, less the message
                return jpeg_bytes(image, 75)
            case "turned":
                return jpeg_bytes(image.transpose(Image.Transpose.ROTATE_90), 70)
            case "saved twice":
                return History(largest_side=400, first_quality=int(self.amount), quality=70).encode(image, rng)
            case "rewritten":  # what our planting does to a file, less the message
                return with_luminance(data, decode(data).luminance.coefficients)
        return with_luminance(data, embed(self.treatment, decode(data), self.amount, rng).luminance.coefficients)


@dataclass(frozen=True)
class Person:
    source: str  # collection/folder
    photos: tuple[Photo, ...]

    @classmethod
    def of(cls, folder, most=None):
        return cls(f"{folder.parent.name}/{folder.name}", tuple(map(Photo, sorted(folder.iterdir())[:most])))

    @classmethod
    def dealt(cls, name, paths, count):
        return [cls(f"{name}/{number}", tuple(map(Photo, paths[number::count]))) for number in range(count)]

    def first(self, count):
        return replace(self, photos=self.photos[:count])

    def treated(self, treatment, amount=0.0, count=None):
        """In the first `count` photos, or in all."""
        changed = [Photo(photo.path, treatment, amount) for photo in self.photos[:count]]
        return replace(self, photos=(*changed, *self.photos[len(changed) :]))


class Bench:
    def __init__(self, work):
        work.mkdir(parents=True, exist_ok=True)
        self.work, self._store = work, sqlite3.connect(work / "results.sqlite", timeout=60, isolation_level=None)
        self._store.executescript("PRAGMA synchronous = OFF; CREATE TABLE IF NOT EXISTS kept (key PRIMARY KEY, value)")
        self._memory, self._photos, self._checks = {}, {}, check_pass(False, ())
        self._request = cache(lambda models: Request.of(FIRST_PASS, DEFAULT_SEED, models, "cpu"))

    def _kept(self, key, make):
        if key not in self._memory:
            row = self._store.execute("SELECT value FROM kept WHERE key = ?", [repr(key)]).fetchone()
            self._memory[key] = pickle.loads(row[0]) if row else make()
            if not row:
                self._store.execute("REPLACE INTO kept VALUES (?, ?)", [repr(key), pickle.dumps(self._memory[key])])
        return self._memory[key]

    def data(self, photo):
        """Empty if the tool refuses the photo."""
        if not photo.treatment:
            return photo.made()
        path = self.work / "made" / f"{stable_number(photo):x}"
        if not path.exists():
            try:
                data = photo.made()
            except UnusableImage:
                data = b""
            path.parent.mkdir(exist_ok=True)
            path.with_suffix(f".{os.getpid()}").write_bytes(data)
            path.with_suffix(f".{os.getpid()}").replace(path)
        return path.read_bytes()

    def held(self, photo, models, number=0):
        request = self._request(models)

        def first_pass():
            data = self.data(photo)
            return data and (hashlib.sha256(data).hexdigest(), examine(data, request, True, ()))

        if not (kept := self._kept((photo, request.recipe, self._checks), first_pass)):
            return self.held(Photo(photo.path), models, number)  # the hider sends it as it is
        sha256, found = kept
        self._photos[sha256] = photo
        return HeldImage(number, photo.path.name, sha256, found.measurement, found.checks, found.skip_reason or "")

    def judge(self, people, models, with_power=()):
        """The judgement, and each person's file results. No slow search runs, so the figures are the statistics' own.

        Re-embedding decides only who is cleared, so it is left out unless `with_power` names someone or is None.
        """
        numbers = itertools.count()
        images = {
            user: [self.held(photo, models, next(numbers)) for photo in person.photos]
            for user, person in enumerate(people)
        }

        def later_pass(stage, request, files):
            def re_embedded(sha256):
                data = partial(self.data, self._photos[sha256])
                return self._kept((sha256, request.recipe), lambda: measure(data(), request, files[sha256]))

            return {sha256: re_embedded(sha256) for sha256 in files if with_power != ()}

        found = judge_case(images, self._request(models), DEFAULT_FALSE_ALARM, later_pass, None, Monitor())
        return list(found.users.values()), [[found.files[each.id] for each in held] for held in images.values()]

    def without(self, statistic):
        """The shipped models, with a calibration in which this statistic abstains. The others share its budget."""
        folder = self.work / f"without-{statistic}-{ModelSet().sha256(CALIBRATION)[:8]}"
        if not folder.exists():
            cells = cells_of(ModelSet())
            for row in cells.values():
                row.pop(statistic, None)
            save_model(folder, CALIBRATION, as_weights(cells), {})
        return ModelSet(folder)

    def held_out_models(self, data, sources, fold_of):
        """For each fold, the shipped JPEG detector, fitted without anything made from that fold's users."""
        folders = [self.work / f"fold-{fold}" for fold in range(FOLDS)]
        if not all((folder / "detector-jpeg.md").exists() for folder in folders):
            covers = (*(data / name for name in TRAINING_SETS), sources)
            settings = TrainingSettings(covers, self.work, preset="thorough", domain=JPEG.name, workers=1)
            _, targets, _, groups = training_groups(settings, Monitor())
            for fold, folder in enumerate(folders):
                rest = [group for group in groups if fold_of.get(group.source) != fold]
                model = replace(
                    fit_detector(JPEG.name, rest, targets, TUNING[JPEG.name], Monitor()), blocks=JPEG.blocks
                )
                save_model(folder, "detector-jpeg", model.to_weights(), {})
        return [ModelSet(folder) for folder in folders]
