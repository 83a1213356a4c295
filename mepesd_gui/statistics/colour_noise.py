"""Changes of 1 that a colour image's channels do not share, as the colour model sees them."""

import numpy as np

from mepesd_gui.features.colour_patches import chosen_patches
from mepesd_gui.features.content import is_inked
from mepesd_gui.features.description import Describer
from mepesd_gui.imaging.picture import Picture, Raster
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.domains import COLOUR, Domain
from mepesd_gui.records.methods import ADAPTIVE, LSB_MATCHING
from mepesd_gui.records.models import COLOUR_MODEL
from mepesd_gui.statistics.interface import Filters, Statistic, Test

# Scores for each unit of log-odds. A source too noisy to judge has log-odds of 0, and few innocent ones pass 1.
_SCALE = np.array([2.0, 1.8])
# How plainly innocent a file is must not widen its owner's spread, nor how plainly embedded promise more power.
_RANGE = (-1.0, 10.0)


class ColourNoise(Statistic):
    """Reads two scores: of changes anywhere, and of changes in the busy parts."""

    name, label, domains = "colour-noise", "changes that the colour channels do not share", (COLOUR,)
    models, version = (COLOUR_MODEL,), 3

    def read(self, picture: Picture, describer: Describer, key: object) -> Array:
        assert isinstance(picture, Raster)
        patches, busy = chosen_patches(picture)
        if not busy or is_inked(picture.main_plane()):  # a screenshot's dither is LSB matching by another name
            return np.full(2, np.nan, np.float32)
        odds = describer.colour_model(patches)
        # One more patch, of no evidence, keeps a small image from saying much.
        means = [odds[:, 0].sum() / (len(odds) + 1), odds[:busy, 1].sum() / (busy + 1)]
        return np.clip(_SCALE * means, *_RANGE).astype(np.float32)

    def filters(self, models: ModelSet, domain: Domain, stratum: str, table: str) -> Filters:
        """On sources that training never saw these find far more than the trained detector, so they weigh more."""
        return Filters.plain(Test("anywhere", LSB_MATCHING, 0.6, 0.5), Test("busy", ADAPTIVE, 1.0, 0.5))
