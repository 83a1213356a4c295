"""Users made from the public image sets, and cases of them that go through the product's own passes and verdicts.

Only the storage differs from `mepesd analyse`: results are kept by file, so that thousands of cases share them.
"""

import hashlib
import itertools
import os
import pickle
import sqlite3
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from mepesd_gui.checks.running import check_pass
from mepesd_gui.embedding.methods import embed
from mepesd_gui.imaging.decode import decode
from mepesd_gui.imaging.encode import with_luminance
from mepesd_gui.networks.weights import ModelSet, save_model
from mepesd_gui.records.analysis import DEFAULT_FALSE_ALARM, DEFAULT_SEED
from mepesd_gui.records.arrays import keyed_rng, stable_number
from mepesd_gui.records.errors import UnusableImage
from mepesd_gui.records.held import HeldImage
from mepesd_gui.records.models import CALIBRATION
from mepesd_gui.records.progress import Monitor
from mepesd_gui.scoring.calibration import as_weights, cells_of
from mepesd_gui.statistics.measure import FIRST_PASS, Request, measure
from mepesd_gui.workflows.examining import examine
from mepesd_gui.workflows.judging import judge_case
from tests.support import real_tools


@dataclass(frozen=True)
class Photo:
    path: Path
    treatment: str = ""  # a hiding method, or "rewritten"
    amount: float = 0.0

    def made(self):
        data, rng = self.path.read_bytes(), keyed_rng("real users", *self.path.parts[-2:], self.treatment, self.amount)
        if not self.treatment:
            return data
        match self.treatment:
            case "steghide" | "outguess":
                return real_tools.hide(self.treatment, data, self.amount, rng)
            case "rewritten":  # what our planting does to a file, less the message
                return with_luminance(data, decode(data).luminance.coefficients)
        return with_luminance(data, embed(self.treatment, decode(data), self.amount, rng).luminance.coefficients)


@dataclass(frozen=True)
class Person:
    source: str  # collection/folder
    photos: tuple[Photo, ...]

    @classmethod
    def of(cls, folder, most=None, wanted=None):
        paths = itertools.islice(filter(wanted, sorted(folder.iterdir())), most)
        return cls(f"{folder.parent.name}/{folder.name}", tuple(map(Photo, paths)))

    def treated(self, treatment, amount=0.0):
        return replace(self, photos=tuple(Photo(photo.path, treatment, amount) for photo in self.photos))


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

    def judge(self, people, models, with_power=False):
        """The judgement, and each person's file results. No slow search runs, so the figures are the statistics' own.

        Re-embedding decides only who is cleared, so it is left out unless `with_power`.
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

            return {sha256: re_embedded(sha256) for sha256 in files if with_power}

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
