"""Every hiding method behind one interface: a probability map and a simulator."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mepesd_gui.embedding import hill, hugo, jpeg_tools, juniward, lsb, mg, mipod, nsf5, suniward, uerd, wow
from mepesd_gui.embedding.simulator import ChangeMap
from mepesd_gui.imaging.blocks import blocks_to_plane
from mepesd_gui.imaging.picture import Jpeg, Picture, Raster
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.methods import METHODS


@dataclass(frozen=True)
class _PerChannel:
    """Each colour channel carries the payload on its own."""

    changes: Callable[[Array, float], ChangeMap]

    def probabilities(self, picture: Raster, payload: float) -> Array:
        return self.changes(picture.main_plane(), payload).up

    def embed(self, picture: Raster, payload: float, rng: np.random.Generator) -> Raster:
        return Raster(np.stack([self.changes(plane, payload).sample(plane, rng) for plane in picture.planes]))


@dataclass(frozen=True)
class _Luminance:
    changes: Callable[..., ChangeMap]

    def probabilities(self, picture: Jpeg, payload: float) -> Array:
        return blocks_to_plane(self.changes(picture.luminance, payload).up)

    def embed(self, picture: Jpeg, payload: float, rng: np.random.Generator) -> Jpeg:
        stego = self.changes(picture.luminance, payload).sample(picture.luminance.coefficients, rng)
        return Jpeg((replace(picture.luminance, coefficients=stego), *picture.components[1:]))


@dataclass(frozen=True)
class _AllComponents:
    """For tools that leave zeros alone."""

    changes: Callable[[Array, float], ChangeMap]

    def probabilities(self, picture: Jpeg, payload: float) -> Array:
        return blocks_to_plane(self.changes(picture.luminance.coefficients, payload).up)

    def embed(self, picture: Jpeg, payload: float, rng: np.random.Generator) -> Jpeg:
        cover = np.concatenate([part.coefficients.ravel() for part in picture.components])
        ends = np.cumsum([part.coefficients.size for part in picture.components])
        used = np.flatnonzero(cover != 0)
        cover[used] = self.changes(cover[used], payload).sample(cover[used], rng)
        pieces = np.split(cover, ends[:-1])
        return Jpeg(
            tuple(
                replace(part, coefficients=piece.reshape(part.coefficients.shape))
                for part, piece in zip(picture.components, pieces, strict=True)
            )
        )


_SIMULATORS: dict[str, Any] = {
    "s-uniward": _PerChannel(suniward.changes),
    "hugo": _PerChannel(hugo.changes),
    "wow": _PerChannel(wow.changes),
    "hill": _PerChannel(hill.changes),
    "mipod": _PerChannel(mipod.changes),
    "mg": _PerChannel(mg.changes),
    "lsb-matching": _PerChannel(lsb.matching),
    "lsb-replacement": _PerChannel(lsb.replacement),
    "lsb-top": _PerChannel(lsb.replacement_from_top),
    "j-uniward": _Luminance(juniward.changes),
    "uerd": _Luminance(uerd.changes),
    "nsf5": _Luminance(nsf5.changes),
    "steghide": _AllComponents(jpeg_tools.steghide),
    "outguess": _AllComponents(jpeg_tools.outguess),
}


def _simulator(method: str, picture: Picture) -> Any:
    if method not in METHODS:
        raise MepesdError(f"Unknown method {method!r}. Choose from: {', '.join(METHODS)}.")
    if METHODS[method].jpeg != isinstance(picture, Jpeg):
        raise MepesdError(
            f"{METHODS[method].label} does not work on {'JPEG' if isinstance(picture, Jpeg) else 'lossless'} images."
        )
    return _SIMULATORS[method]


def probability_map(method: str, picture: Picture, payload: float) -> Array:
    """The probability of +1 in the main plane; for a JPEG, of each luminance coefficient, block by block."""
    return _simulator(method, picture).probabilities(picture, payload)


def change_map(method: str, plane: Array, payload: float) -> ChangeMap:
    """A spatial method's probabilities for one plane, from which any number of keys can sample."""
    return _simulator(method, Raster(plane[None])).changes(plane, payload)


def room(method: str, picture: Picture) -> float:
    """The bytes that a payload of 1 stands for in this picture."""
    if isinstance(picture, Raster):
        return picture.planes.size / 8
    if method in jpeg_tools.CAPACITY_BITS:
        return jpeg_tools.CAPACITY_BITS[method]([part.coefficients for part in picture.components]) / 8
    luminance = picture.luminance.coefficients
    return (np.count_nonzero(luminance) - np.count_nonzero(luminance[..., 0, 0])) / 8


def embed(method: str, picture: Picture, payload: float, rng: np.random.Generator) -> Picture:
    """Simulate hiding a random message. The cover is not changed."""
    return _simulator(method, picture).embed(picture, payload, rng)
