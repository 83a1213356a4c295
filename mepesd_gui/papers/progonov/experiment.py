"""Progonov's experiment: does embedding again help a SPAM detector?"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mepesd_gui.embedding.methods import change_map
from mepesd_gui.execution.pool import WorkerPool, run_all
from mepesd_gui.networks import model_library
from mepesd_gui.networks.weights import Weights, save_model
from mepesd_gui.papers.progonov.fld_ensemble import best_subspace, fit_ensemble
from mepesd_gui.papers.progonov.re_embedded import RE_EMBEDDING_PAYLOADS, calibrated
from mepesd_gui.papers.progonov.spam import spam_features
from mepesd_gui.records.arrays import Array, keyed_rng
from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.experiments import FEATURE_KINDS, Calibration, CalibrationSettings, ErrorPoint
from mepesd_gui.records.progress import Monitor
from mepesd_gui.training.covers import CoverFile, list_covers, lossless
from mepesd_gui.training.total_error import total_error

FIT_SECONDS = 3600  # a worker's limit for one cell's ensembles


def spam_rows(
    file: CoverFile, settings: CalibrationSettings, payload: float, re_embedders: Sequence[str], shared: Sequence[bool]
) -> Array:
    """SPAM of the image with this payload, then again after each re-embedder with each choice of key."""
    key, pixels = ("steganographer", settings.seed, file.digest, payload), file.view().main_plane()
    if payload:
        pixels = change_map(settings.embedder, pixels, payload).sample(pixels, keyed_rng(*key))
    rows = [spam_features(pixels)]
    for method in re_embedders:
        analyst = keyed_rng("analyst", *key)
        changes = change_map(method, pixels, analyst.uniform(*RE_EMBEDDING_PAYLOADS))
        rows += [spam_features(changes.sample(pixels, keyed_rng(*key) if same else analyst)) for same in shared]
    return np.array(rows, np.float32)


def _image_features(file: CoverFile, settings: CalibrationSettings) -> Array:
    choice = [settings.re_embedder], [settings.shared_key]
    return np.array([spam_rows(file, settings, payload, *choice) for payload in (0, *settings.payloads)])


def _classes(features: Array, kind: str, column: int) -> tuple[Array, Array]:
    covers, stegos = (calibrated(kind, features[:, each, 0], features[:, each, 1]) for each in (0, column))
    return covers, stegos


def split_errors(covers: Array, stegos: Array, settings: CalibrationSettings) -> list[float]:
    """P_E on each 90/10 split. A photograph and its twin always fall on the same side."""
    errors, subspace = [], 0
    for split in range(settings.splits):
        rng = keyed_rng("split", settings.seed, split)
        test, training = np.split(rng.permutation(len(covers)), [len(covers) // 10])
        half = len(training) // 2
        rows = (
            (covers[training], stegos[training])
            if settings.paired
            else (covers[training[:half]], stegos[training[half : 2 * half]])
        )
        subspace = subspace or best_subspace(*rows, rng)
        ensemble = fit_ensemble(*rows, subspace, rng)
        errors.append(total_error(ensemble.votes(covers[test]), ensemble.votes(stegos[test])))
    return errors


def check_payloads(payloads: Sequence[float]) -> None:
    if not payloads or not all(0 < payload <= 1 for payload in payloads):
        raise MepesdError("Choose at least one payload, each above 0 and at most 1.")


def calibrate(settings: CalibrationSettings, monitor: Monitor) -> Calibration:
    check_payloads(settings.payloads)
    with WorkerPool(settings.workers, FIT_SECONDS) as pool:
        files = lossless(list_covers([settings.covers], pool, monitor, settings.limit))
        described = {}
        for file, rows in run_all(lambda file: pool.call(_image_features, file, settings), files, pool.size, monitor):
            described[file] = rows
            monitor.report("Embedding and re-embedding", len(described), len(files))
        features = np.stack([described[file] for file in files])
        cells, errors = (
            [(kind, column) for kind in FEATURE_KINDS for column in range(1, len(settings.payloads) + 1)],
            {},
        )
        monitor.report("Fitting ensembles", 0, len(cells))
        for cell, found in run_all(
            lambda cell: pool.call(split_errors, *_classes(features, *cell), settings), cells, pool.size, monitor
        ):
            errors[cell] = found
            monitor.report("Fitting ensembles", len(errors), len(cells))
    points = [
        ErrorPoint(
            kind,
            settings.payloads[column - 1],
            float(np.mean(errors[kind, column])),
            float(np.std(errors[kind, column])),
        )
        for kind, column in cells
    ]
    return Calibration(settings, points, features)


def save_detector(calibration: Calibration, kind: str, payload: float, folder: Path | None, monitor: Monitor) -> Path:
    """Save an ensemble fitted on all covers, beside a copy of the models in use. It ranks; it gives no verdicts."""
    settings = calibration.settings
    if settings.shared_key:
        raise MepesdError(
            "A detector that needs the steganographer's key is of no use on a case. Calibrate with independent keys."
        )
    monitor.report("Fitting the detector")
    rng, classes = (
        keyed_rng("saved", settings.seed),
        _classes(calibration.features, kind, settings.payloads.index(payload) + 1),
    )
    ensemble = fit_ensemble(*classes, best_subspace(*classes, rng), rng)
    error = next(point.error for point in calibration.points if (point.features, point.payload) == (kind, payload))
    card = {
        "Data": calibration.title,
        "Trained on": f"{kind} at {payload} bpp",
        "On the held-back images": f"error {error:.3f}",
    }
    folder = folder or model_library.new_folder()
    save_model(folder, "spam", Weights(vars(ensemble), {"features": kind, "re_embedder": settings.re_embedder}), card)
    model_library.inherit(model_library.in_use(), folder)
    return folder
