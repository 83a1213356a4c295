"""Choose the patches of a colour image that the colour model reads."""

import numpy as np

from mepesd_gui.features.content import is_photograph
from mepesd_gui.imaging.picture import Raster
from mepesd_gui.records.arrays import Array

PATCH = 64  # it divides a tile, so no patch of a view crosses a seam
_BUSY_SHARE = 0.4  # of an image, which holds most of an adaptive method's changes
_MOST_BUSY, _MOST_OTHERS = 16, 10  # more add time and little else, since sources differ more than patches do


def is_readable(planes: Array) -> bool:
    """The model is taught and asked only about what looks photographed, and in colour."""
    return bool((planes != planes[1]).any()) and is_photograph(Raster(planes))


def _promise(patches: Array) -> Array:
    """Adaptive methods go where there is detail, and show where the channels share it."""
    detail = np.diff(np.diff(patches.astype(np.float32), axis=2), axis=3)
    green = detail[:, 1:2]
    return np.log(2 + np.abs(green)).mean(axis=(1, 2, 3)) - np.log(2 + np.abs(detail[:, ::2] - green)).mean(
        axis=(1, 2, 3)
    )


def chosen_patches(picture: Raster) -> tuple[Array, int]:
    """[patch, channel, PATCH, PATCH], and how many at the start are the busy ones. There may be none."""
    rows, columns = (side // PATCH for side in picture.shape)
    grid = picture.planes[:, : rows * PATCH, : columns * PATCH].reshape(3, rows, PATCH, columns, PATCH)
    patches = grid.transpose(1, 3, 0, 2, 4).reshape(-1, 3, PATCH, PATCH)
    patches = patches[np.array([is_readable(each) for each in patches], bool)]
    order = np.argsort(-_promise(patches), kind="stable")
    busy = min(int(np.ceil(_BUSY_SHARE * rows * columns)), _MOST_BUSY, len(order))
    others = order[busy :: max(1, -(-(len(order) - busy) // _MOST_OTHERS))]
    return patches[np.concatenate([order[:busy], others])], busy
