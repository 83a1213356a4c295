"""Everything that can stand as the extractor."""

from typing import Any

from mepesd_gui.papers.zhong.networks.baselines import DilatedResidual, RichModel
from mepesd_gui.papers.zhong.networks.discriminants import Discriminants
from mepesd_gui.papers.zhong.networks.extractor import Extractor
from mepesd_gui.records.training import DISCRIMINANTS, MDNNSD, SRMQ1

Backbone = Extractor | Discriminants | DilatedResidual | RichModel

_OTHERS: dict[str, type[Backbone]] = {DISCRIMINANTS: Discriminants, MDNNSD: DilatedResidual, SRMQ1: RichModel}


def any_extractor(backbone: str, **settings: Any) -> Backbone:
    """The extractor that a model file's settings describe."""
    return _OTHERS[backbone](**settings) if backbone in _OTHERS else Extractor(backbone=backbone, **settings)
