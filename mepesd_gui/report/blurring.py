"""Blur the report's pictures, so that a reader need not see what they show."""

from dataclasses import replace

import numpy as np
from PIL import Image, ImageFilter

from mepesd_gui.records.arrays import Array
from mepesd_gui.report.materials import DrawnFile

_CELLS = 8  # along the longer side


def blurred(rgb: Array) -> Array:
    """[row, column, 3]. Only the mean colours of a few cells are kept, so sharpening cannot bring the rest back."""
    image = Image.fromarray(rgb)
    cell = max(image.size) / _CELLS
    small = image.resize((max(round(image.width / cell), 1), max(round(image.height / cell), 1)), Image.Resampling.BOX)
    return np.asarray(small.resize(image.size, Image.Resampling.BICUBIC).filter(ImageFilter.GaussianBlur(cell / 4)))


def blurred_file(drawn: DrawnFile) -> DrawnFile:
    """Marks and maps are left out: sharp ones would show the picture's outlines, and blurred ones show nothing."""
    return replace(drawn, drawings=[each._replace(rgb=blurred(each.rgb)) for each in drawn.drawings[:1]])
