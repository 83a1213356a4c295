"""Progonov's whole experiment: each embedder with each re-embedder, unpaired and paired, with both kinds of key."""

import json
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from itertools import product
from pathlib import Path

import numpy as np

from mepesd_gui.evidence.guard import OutputGuard
from mepesd_gui.execution.pool import WorkerPool, run_all
from mepesd_gui.papers.progonov.experiment import FIT_SECONDS, check_payloads, spam_rows, split_errors
from mepesd_gui.papers.progonov.re_embedded import calibrated
from mepesd_gui.records.arrays import Array, stable_number
from mepesd_gui.records.experiments import (
    CALIBRATION_METHODS,
    FEATURE_KINDS,
    CalibrationGrid,
    CalibrationSettings,
    GridPoint,
)
from mepesd_gui.records.methods import METHODS
from mepesd_gui.records.progress import Monitor
from mepesd_gui.training.covers import CoverFile, list_covers, lossless

_BOTH = (False, True)
_RE_EMBEDDINGS = list(product(CALIBRATION_METHODS, _BOTH))  # (method, shared key), in the order of `spam_rows`

_Fit = tuple[str, int, bool]  # the kind of features, their row of `spam_rows`, and whether training is paired


def _fit_for(kind: str, re_embedder: str, shared_key: bool, paired: bool) -> _Fit:
    """F_nc does not depend on the re-embedding, so eight cells share one fit."""
    return kind, 0 if kind == "F_nc" else 1 + _RE_EMBEDDINGS.index((re_embedder, shared_key)), paired


@dataclass(frozen=True)
class _Run:
    files: list[CoverFile]
    settings: CalibrationSettings
    pool: WorkerPool
    monitor: Monitor

    def _describe(self, stage: str, embedder: str, payload: float) -> Array:
        arguments, rows = (replace(self.settings, embedder=embedder), payload, CALIBRATION_METHODS, _BOTH), {}
        for file, found in run_all(
            lambda file: self.pool.call(spam_rows, file, *arguments), self.files, self.pool.size, self.monitor
        ):
            rows[file] = found
            self.monitor.report(f"{stage}: re-embedding", len(rows), len(self.files))
        return np.stack([rows[file] for file in self.files])

    @cached_property
    def _covers(self) -> Array:
        return self._describe("Covers", self.settings.embedder, 0)

    def points(self, embedder: str, payload: float) -> list[GridPoint]:
        """Everything for one embedder at one payload."""
        stage = f"{METHODS[embedder].label} at {payload:.0%}"
        classes = self._covers, self._describe(stage, embedder, payload)
        cells = list(product(CALIBRATION_METHODS, _BOTH, _BOTH, FEATURE_KINDS))
        fit_of = {
            (method, paired, shared, kind): _fit_for(kind, method, shared, paired)
            for method, paired, shared, kind in cells
        }

        def work(fit: _Fit) -> list[float]:
            kind, row, paired = fit
            both = (calibrated(kind, rows[:, 0], rows[:, row]) for rows in classes)
            return self.pool.call(split_errors, *both, replace(self.settings, paired=paired))

        fits, errors = dict.fromkeys(fit_of.values()), {}
        for fit, found in run_all(work, fits, self.pool.size, self.monitor):
            errors[fit] = float(np.mean(found)), float(np.std(found))
            self.monitor.report(f"{stage}: fitting ensembles", len(errors), len(fits))
        return [GridPoint(embedder, *cell, payload, *errors[fit]) for cell, fit in fit_of.items()]

    def kept_points(self, embedder: str, payload: float, folder: Path) -> list[GridPoint]:
        key = stable_number(self.settings.seed, self.settings.splits, [file.digest for file in self.files])
        saved = folder / f"{embedder}@{payload}-{key:x}.json"
        if not saved.exists():
            guard = OutputGuard([self.settings.covers])
            guard.make_folder(folder)
            guard.write(saved, json.dumps([astuple(point) for point in self.points(embedder, payload)]).encode())
        return [GridPoint(*point) for point in json.loads(saved.read_text("utf-8"))]


def calibrate_grid(settings: CalibrationSettings, out: Path | None, monitor: Monitor) -> CalibrationGrid:
    """The settings' own methods, pairing and key are not used. Finished parts are kept in `out`, to resume from."""
    check_payloads(settings.payloads)
    if out:
        OutputGuard([settings.covers]).make_folder(out)
    points = []
    with WorkerPool(settings.workers, FIT_SECONDS) as pool:
        files = lossless(list_covers([settings.covers], pool, monitor, settings.limit))
        run = _Run(files, settings, pool, monitor)
        for payload, embedder in product(settings.payloads, CALIBRATION_METHODS):
            points += run.kept_points(embedder, payload, out / "errors") if out else run.points(embedder, payload)
    return CalibrationGrid(len(files), settings.splits, points)
