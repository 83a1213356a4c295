"""Compute the maps of one image. This runs in a worker."""

import base64
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter

from mepesd_gui.case.file import open_case
from mepesd_gui.embedding import juniward, suniward
from mepesd_gui.embedding.filters import separable
from mepesd_gui.embedding.methods import probability_map
from mepesd_gui.evidence.reading import read_original
from mepesd_gui.features.boundary_evidence import boundary_evidence
from mepesd_gui.features.description import describer_for
from mepesd_gui.features.pixel_evidence import WEIGHTING_PAYLOAD, evidence_map
from mepesd_gui.imaging import display, tiles
from mepesd_gui.imaging.decode import decode
from mepesd_gui.imaging.picture import Jpeg, Picture
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.papers.zhong import maps
from mepesd_gui.papers.zhong.description import estimator_for
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.errors import UnusableImage
from mepesd_gui.records.evidence import EvidenceFile
from mepesd_gui.records.inspection import PART_SIZE, Inspection
from mepesd_gui.workflows.ranking import models_of, outcome_of

_SECOND_DIFFERENCE = np.array([-0.5, 1.0, -0.5])


def _evidence(picture: Picture, models: ModelSet) -> Array:
    """Scaled so that its strongest places are near ±1."""
    if isinstance(picture, Jpeg):
        chances = juniward.changes(picture.luminance, WEIGHTING_PAYLOAD).up
        evidence = boundary_evidence(describer_for(models).boundary_model, picture.luminance, chances)
    else:
        plane = picture.main_plane()
        evidence = evidence_map(describer_for(models).pixel_model, plane, suniward.changes(plane, WEIGHTING_PAYLOAD).up)
    evidence = gaussian_filter(evidence, 3)
    return evidence / (np.percentile(np.abs(evidence), 99.5) + 1e-12)


def inspect_image(
    case_path: Path, file: EvidenceFile, corner: tuple[int, int], method: str, payload: float
) -> Inspection:
    """Raises EvidenceUnavailable if the file is not the one that was imported."""
    with open_case(case_path) as case:
        outcome, copies = outcome_of(case), case.copies(file.sha256 or "")
        cover = case.detail(f"practice cover {file.sha256}")
    data, models = read_original(copies), models_of(outcome) if outcome else ModelSet()
    rgb, orientation = display.stored_part(data, *corner, PART_SIZE)
    try:
        picture = tiles.crop(decode(data), *corner, PART_SIZE)
    except UnusableImage as error:
        return Inspection(display.upright(rgb, orientation), note=f"Not analysed: {error}.")
    estimator, plane = estimator_for(describer_for(models), picture), picture.main_plane()
    estimated, true = maps.estimated_map(estimator, picture), probability_map(method, picture, payload)
    layers = {
        "estimated": estimated,
        "true": true,
        "difference": estimated - true,
        "evidence": _evidence(picture, models),
        "residual": separable(np.pad(plane.astype(np.float32), 1, "reflect"), _SECOND_DIFFERENCE, _SECOND_DIFFERENCE),
    }
    if cover is not None:
        layers["changes"] = (
            plane.astype(np.float32) - tiles.crop(decode(base64.b64decode(cover)), *corner, PART_SIZE).main_plane()
        )

    def shown(array: Array) -> Array:
        return display.upright(array[: rgb.shape[0], : rgb.shape[1]], orientation)  # a JPEG's last blocks overhang

    errors = str(maps.map_errors(estimated, true, estimator.omega))
    return Inspection(
        shown(rgb),
        {name: shown(layer.astype(np.float32)) for name, layer in layers.items()},
        shown(plane),
        estimator.omega,
        errors,
    )
