"""Progonov's calibration: SPAM features before and after embedding again (Eqs. 10 to 13)."""

import numpy as np

from mepesd_gui.embedding.methods import embed
from mepesd_gui.imaging.picture import Raster
from mepesd_gui.papers.progonov.spam import spam_features
from mepesd_gui.records.arrays import Array

RE_EMBEDDING_PAYLOADS = (0.01, 0.5)


def re_embedded_spam(pixels: Array, method: str, payload: float, rng: np.random.Generator) -> Array:
    return spam_features(embed(method, Raster(pixels[None]), payload, rng).main_plane())


def calibrated(kind: str, plain: Array, re_embedded: Array) -> Array:
    if kind == "F_CC":
        return np.concatenate([plain, re_embedded], axis=-1)
    return {"F_nc": plain, "F_re-emb": re_embedded, "F_DF": re_embedded - plain}[kind]
