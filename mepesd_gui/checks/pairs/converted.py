"""What a JPEG's pixels were when a lossless copy was made of it. Decoders differ, by more than embedding does."""

from collections.abc import Iterator
from functools import reduce

import numpy as np

from mepesd_gui.checks.pairs.changes import FEWEST_CHANGES
from mepesd_gui.checks.pairs.key import orientation_of
from mepesd_gui.checks.pixels.causes import follows_colour
from mepesd_gui.checks.pixels.jpeg_chroma import BRIGHTNESS
from mepesd_gui.checks.pixels.jpeg_colours import Colours
from mepesd_gui.imaging.display import upright
from mepesd_gui.imaging.header import opened
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.records.arrays import Array

_MOST_ODD = 0.15  # of the pixels
_MOST_VARIANCE = 0.6  # of the brightness, between two decoders
_A_STEP = 0.75  # of brightness, less the rounding of three channels
_LEAST_DIFFERING = 0.004  # of the pixels: where the colours are stored in full, decoders differ in few
_MOST_NEARBY, _NEARBY_BY_CHANCE = 2.5, 0.01  # a factor, and a share of the pixels
_SAMPLE = 200_000  # pixels
_STEPS = np.concatenate([np.eye(3, dtype=int), -np.eye(3, dtype=int)])
_AROUND = np.mgrid[-1:2, -1:2].reshape(2, -1)


def _by_another_decoder(decoded: Array, copy: Array) -> Array | None:
    """The copy with each tint that no decoder gives moved by the step which brings it nearest to a likely one.

    Decoders smooth the tints as ours does, or repeat them. So that is ours, or a neighbour's.
    """
    pixels, (height, width) = np.ascontiguousarray(copy).reshape(-1, 3), copy.shape[:2]
    colours = Colours(pixels)
    if not FEWEST_CHANGES <= colours.impossible_count <= _MOST_ODD * colours.unclipped_count:
        return None
    known, odd, ours = colours.unclipped, colours.impossible(colours.decoder), decoded.reshape(-1, 3)

    def brighter(places: Array) -> Array:
        places = places[known[places] & ~odd[places] & (ours[places] % 255).all(axis=1)]
        return (pixels[places] - ours[places].astype(np.int16)) @ BRIGHTNESS

    sample, places = np.arange(0, len(pixels), len(pixels) // _SAMPLE + 1), np.flatnonzero(odd)
    rows, columns = (each[:, None] + step for each, step in zip(np.divmod(places, width), _AROUND, strict=True))
    near = rows.clip(0, height - 1) * width + columns.clip(0, width - 1)
    anywhere, nearby = brighter(sample), brighter(near.ravel())
    if min(len(anywhere), len(nearby)) < FEWEST_CHANGES or anywhere.var() > _MOST_VARIANCE:
        return None
    # A decoder leaves its mark all over the picture. A faint filter leaves more where it also leaves odd tints.
    marked, marked_nearby = (np.mean(abs(each - np.median(anywhere)) > _A_STEP) for each in (anywhere, nearby))
    if np.mean((pixels[sample] != ours[sample]).any(axis=1) & ~odd[sample]) < _LEAST_DIFFERING:
        return None
    if marked_nearby > _MOST_NEARBY * marked + _NEARBY_BY_CHANCE or follows_colour(pixels, odd, known):
        return None
    likely = np.where((near == places[:, None])[..., None], ours[near], pixels[near])  # [place, 9, channel]
    attempts = pixels[places, None] + _STEPS
    impossible = Colours(attempts.astype(np.uint8).reshape(-1, 3)).impossible(colours.decoder).reshape(-1, len(_STEPS))
    misfits = ((attempts - each[:, None]).var(axis=2) for each in likely.swapaxes(0, 1))
    misfit = reduce(np.minimum, misfits) + ((attempts - ours[places, None]) @ BRIGHTNESS) ** 2 + 1e6 * impossible
    mended = pixels.copy()
    mended[places] = attempts[np.arange(len(places)), misfit.argmin(axis=1)]
    return mended.reshape(copy.shape)


def decodings(jpeg: ImageFile, copy: Array) -> Iterator[tuple[Array, bool]]:
    """Pictures of the copy's size, [row, column, channel], which it may have been made from; and if each is a guess."""
    with opened(jpeg.data) as image:
        stored = np.atleast_3d(np.asarray(image))
    for orientation in sorted({1, orientation_of(jpeg)}):
        if (decoded := upright(stored, orientation)).shape[:2] == copy.shape[:2]:
            yield decoded, False
            if decoded.shape[2] == copy.shape[2] == 3 and (mended := _by_another_decoder(decoded, copy)) is not None:
                yield mended, True
