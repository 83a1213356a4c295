"""Find the pairs worth comparing, from the keys alone. Each picture proposes a few, however many are alike."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from math import sqrt

import numpy as np
import scipy

from mepesd_gui.imaging.display import upright
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.pairs import GRID, PictureKey

NEIGHBOURS = 3  # of a picture's own kind, and as many JPEGs for a lossless one
_SLACK = 12  # a neighbour may be missed for one that is up to so many times further, which keeps a crowd's search short
_JITTER = 1e-7  # grey levels
# The root mean square by which the cells may differ.
_LOSSLESS_LEVELS = 2.0  # decoders differ, and so do clipped colours from the brightness that a JPEG stores
_DC_STEPS, _DC_STEPS_IN_A_BLOCK = 0.15, 1.5  # what changes may add to all blocks alike, and to each at random

Points = dict[str, Array]  # by file hash


def same_pictures(keys: Mapping[str, PictureKey]) -> dict[str, list[str]]:
    """The hashes of the files that store each picture, under the least of them."""
    alike = defaultdict(list)
    for sha256, key in sorted(keys.items()):
        alike[key.width, key.height, key.orientation, key.tables, key.checksum, key.cells.tobytes()].append(sha256)
    return {hashes[0]: hashes for hashes in alike.values()}


def _jittered(cells: Iterable[Array]) -> Array:
    """A tree cannot split equal points, nor search quickly from the very middle of a crowd."""
    points = np.array([each.ravel() for each in cells], float)
    return points + _JITTER * np.random.default_rng(0).standard_normal(points.shape)


def _nearest(asking: Points, among: list[tuple[str, Array]], levels: float) -> Iterator[tuple[str, str]]:
    tree = scipy.spatial.KDTree(_jittered(cells for _, cells in among))
    places = tree.query(_jittered(asking.values()), NEIGHBOURS + 1, eps=_SLACK)
    for sha256, distances, found in zip(asking, *(each.tolist() for each in places), strict=True):
        near = [among[at][0] for at, distance in zip(found, distances, strict=True) if distance <= levels * GRID]
        yield from (
            (min(sha256, other), max(sha256, other)) for other in [each for each in near if each != sha256][:NEIGHBOURS]
        )


def candidates(keys: Mapping[str, PictureKey]) -> list[tuple[str, str]]:
    """`keys` has one file of each picture. The hashes in a pair, and the pairs, are sorted."""
    kinds: dict[tuple[int, int, str], Points] = defaultdict(dict)
    decoded: dict[tuple[int, int], list[tuple[str, Array]]] = defaultdict(list)  # JPEGs, as stored and upright
    for sha256, key in sorted(keys.items()):
        kinds[key.width, key.height, key.tables][sha256] = key.cells[0] + key.cells[1]
        for orientation in sorted({1, key.orientation}) if key.tables else ():
            size = (key.height, key.width) if orientation > 4 else (key.width, key.height)
            decoded[size].append((sha256, upright(key.cells[0], orientation)))
    found: set[tuple[str, str]] = set()
    for (width, height, tables), points in kinds.items():
        levels = _LOSSLESS_LEVELS
        if tables:
            blocks_in_a_cell = (width // 8) * (height // 8) / GRID**2
            levels = keys[next(iter(points))].dc_step * (_DC_STEPS + _DC_STEPS_IN_A_BLOCK / sqrt(blocks_in_a_cell))
        elif originals := decoded.get((width, height)):
            found.update(_nearest(points, originals, levels))
        if len(points) > 1:
            found.update(_nearest(points, list(points.items()), levels))
    return sorted(found)
