"""Cut one grey 256x256 cover from each photograph of the real sources, for the lossless networks to train on.

    python -m benchmarks cut_covers SOURCES/train COVERS [--colour]

Each photograph is first shrunk to half its size or less, which leaves no trace of JPEG's blocks. One cover a
photograph keeps it on one side of training's split. Running it again resumes.
"""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image

from mepesd_gui.features.content import is_photograph
from mepesd_gui.imaging import header  # noqa: F401  (it teaches Pillow to read HEIC)
from mepesd_gui.imaging.picture import Raster
from mepesd_gui.imaging.tiles import TILE
from mepesd_gui.records.arrays import keyed_rng

LEAST_SHRINKING = 2
FILTERS = (Image.Resampling.LANCZOS, Image.Resampling.BICUBIC)


def cut(image, mode, rng):
    """None if the image is too small, or that part of it is no photograph."""
    most = min(image.size) / TILE
    if most < LEAST_SHRINKING:
        return None
    side = TILE * np.exp(rng.uniform(np.log(LEAST_SHRINKING), np.log(most)))
    left, top = (rng.random() * max(length - side, 0) for length in image.size)
    image.draft(mode, image.size)  # for grey, a JPEG's colours are then not decoded
    box = (left, top, min(left + side, image.width), min(top + side, image.height))
    cover = image.convert(mode).resize((TILE, TILE), FILTERS[rng.integers(len(FILTERS))], box)
    return cover if is_photograph(Raster(np.atleast_3d(cover).transpose(2, 0, 1))) else None


def cut_all(sources, covers, mode):
    for path in sorted(sources.glob("*/*")):
        target = covers / path.parent.name / f"{path.name}.png"
        if target.exists() or path.parent.name.startswith("screenshots"):
            continue
        with Image.open(path) as image:
            cover = cut(image, mode, keyed_rng("cut", path.parent.name, path.name))
        if cover:
            target.parent.mkdir(parents=True, exist_ok=True)
            partial = covers / "partial"
            Image.fromarray(np.asarray(cover)).save(partial, "PNG")  # without the photograph's metadata
            partial.replace(target)
    print(f"{len(list(covers.glob('*/*.png'))):,} covers")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path)
    parser.add_argument("covers", type=Path)
    parser.add_argument("--colour", action="store_const", dest="mode", const="RGB", default="L", help="instead of grey")
    cut_all(**vars(parser.parse_args()))
