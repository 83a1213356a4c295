"""Hold two files against each other. This runs in a worker."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mepesd_gui.checks.pairs.coefficients import changed_blocks, coefficients_of
from mepesd_gui.checks.pairs.converted import decodings
from mepesd_gui.checks.pairs.key import colours_of
from mepesd_gui.checks.pairs.samples import pixels_of
from mepesd_gui.imaging.image_file import ImageFile, Samples
from mepesd_gui.imaging.provenance.structure import structure_in
from mepesd_gui.imaging.provenance.writers import provenance_of
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.pairs import Difference
from mepesd_gui.records.provenance import CAMERA, REWRITTEN, SERVICE

_LAYOUT = 9.0  # log odds: a careful hider can imitate a layout, so the coefficients may outvote it
_FROM_PIXELS = ("Adobe's encoder", "Apple's Image I/O", "FFmpeg")
_OPAQUE = 254  # a tool may use the lowest bit of alpha too


def _is_opaque(samples: Samples) -> Array | bool:
    return samples.values[..., -1:] >= _OPAQUE if samples.channels.endswith("A") else True


def _aligned(first: Array, second: Array, opaque: Array | bool) -> tuple[Array, Array]:
    """With the same channels. Editors and optimisers change what is not opaque, so that counts as unchanged."""
    first, second = np.broadcast_arrays(first, second)
    second = second if np.all(opaque) else np.where(opaque, second, first)
    grey = all(np.array_equal(each[..., 0], plane) for each in (first, second) for plane in np.moveaxis(each, 2, 0)[1:])
    return (first[..., :1], second[..., :1]) if grey else (first, second)


def _pixel_pairs(first: ImageFile, second: ImageFile) -> Iterator[tuple[Array, Array, bool]]:
    """The second file is lossless. A JPEG may have been decoded in several ways, of which some are guessed."""
    if not second.samples:
        return
    colours, opaque = colours_of(second.samples), _is_opaque(second.samples)
    if first.jpeg:
        yield from ((*_aligned(each, colours, opaque), guessed) for each, guessed in decodings(first, colours))
    elif first.samples and first.samples.values.shape[:2] == colours.shape[:2]:
        yield *_aligned(colours_of(first.samples), colours, opaque & _is_opaque(first.samples)), False


def _in_pixels(first: ImageFile, second: ImageFile) -> tuple[Difference, Array] | None:
    for before, after, guessed in _pixel_pairs(first, second):
        if (pixels := pixels_of(before, after, first.jpeg is not None, guessed)) and (found := pixels.difference()):
            return found, (before != after).any(axis=2)
    return None


def _lateness(file: ImageFile) -> int:
    """-1 if the writer starts from pixels, 1 if it is a library that can also keep coefficients, and 0 if unknown."""
    if not (found := provenance_of(file)):
        return 0
    if found.kind == REWRITTEN and found.name in _FROM_PIXELS:
        return 0 if structure_in(file).progressive else -1  # mozjpeg's optimiser keeps an encoder's signature
    return {CAMERA: -1, SERVICE: -1, REWRITTEN: 1}.get(found.kind, 0)


def _odds_by_layout(first: ImageFile, second: ImageFile) -> float:
    return {2: _LAYOUT, -2: -_LAYOUT}.get(_lateness(second) - _lateness(first), 0.0)


def compare(first: ImageFile, second: ImageFile) -> Difference | None:
    """None unless the difference looks like embedding, so an edit that we have never met gives no finding."""
    if first.jpeg and second.jpeg:
        found = coefficients.difference() if (coefficients := coefficients_of(first, second)) else None
        return found and replace(found, odds=found.odds + _odds_by_layout(first, second))
    if second.jpeg:
        found = compare(second, first)
        return found and replace(found, odds=-found.odds)
    return in_pixels[0] if (in_pixels := _in_pixels(first, second)) else None


def locate(original: ImageFile, changed: ImageFile) -> Array | None:
    """The pixels that differ, as booleans in the changed file's stored position."""
    if original.jpeg and changed.jpeg:
        return changed_blocks(original.jpeg, changed.jpeg)[: changed.header.height, : changed.header.width]
    first, second = (original, changed) if original.jpeg or original.data < changed.data else (changed, original)
    return found[1] if (found := _in_pixels(first, second)) else None
