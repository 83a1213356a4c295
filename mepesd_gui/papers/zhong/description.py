"""Take a picture through the estimator and the extractor of its domain."""

from typing import Any

import numpy as np

from mepesd_gui.features.description import Describer
from mepesd_gui.imaging import tiles
from mepesd_gui.imaging.picture import Jpeg, Picture
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.papers.zhong.map_weighted import map_weighted_features
from mepesd_gui.papers.zhong.maps import extractor_maps
from mepesd_gui.papers.zhong.rich_model import srmq1_features
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.domains import COLOUR, JPEG
from mepesd_gui.records.models import COLOUR_EXTRACTOR
from mepesd_gui.records.training import BACKBONES, DISCRIMINANTS, SRMQ1


def estimator_for(describer: Describer, picture: Picture) -> Any:
    return describer.network("jpeg-estimator" if isinstance(picture, Jpeg) else "estimator")


def extractor_name(models: ModelSet, domain: str) -> str:
    """A grey extractor that was chosen also reads colour images, unless a colour one was chosen too."""
    if domain == COLOUR.name and (models.replaces(COLOUR_EXTRACTOR) or not models.replaces("extractor")):
        return COLOUR_EXTRACTOR
    return "jpeg-extractor" if domain == JPEG.name else "extractor"


def backbone_label(models: ModelSet, domain: str) -> str:
    """In words, what gives the features of this domain's vote."""
    return BACKBONES[models.load(extractor_name(models, domain)).settings["network"]["backbone"]]


def _map_for(extractor: Any, describer: Describer, view: Picture) -> Array:
    return extractor_maps(extractor.maps, estimator_for(describer, view), [view])[0]


def _statistics(discriminants: Any, describer: Describer, view: Picture) -> Array:
    """What that backbone reads, as [1, statistic]."""
    owner = extractor_name(describer.models, view.domain)
    return map_weighted_features(view, _map_for(discriminants, describer, view), describer, owner)[None]


def discriminant_margins(describer: Describer, view: Picture) -> Array:
    """The 1,000 features of the discriminant backbone, before they saturate."""
    from mepesd_gui.networks.runtime import tensor_for

    extractor = describer.network(extractor_name(describer.models, view.domain))
    return np.asarray(extractor.margins(tensor_for(extractor, _statistics(extractor, describer, view)))[0].cpu())


def extracted(describer: Describer, view: Picture) -> Array:
    """The paper's features, one row a tile; the discriminants and SRMQ1 give one row for the view."""
    from mepesd_gui.networks.runtime import run_batched

    extractor = describer.network(extractor_name(describer.models, view.domain))
    if extractor.settings["backbone"] == SRMQ1:
        return srmq1_features(view.main_plane())[None]
    if extractor.settings["backbone"] == DISCRIMINANTS:
        return run_batched(extractor, _statistics(extractor, describer, view), batch=1)
    cut = tiles.split(np.stack([view.main_plane(), _map_for(extractor, describer, view)], dtype=np.float32))
    return run_batched(extractor, cut[:, :1], cut[:, 1:], batch=4)
