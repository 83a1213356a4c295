"""Tell a second picture in the low bits from an echo of the first.

Near-lossless coding and translucent layers leave low bits that change where the upper ones do. Another scene runs on
smoothly across the cover's edges, and has its own edges elsewhere.
"""

import numpy as np

from mepesd_gui.records.arrays import Array

_COMPARED = 1_000_000  # pixels, in evenly spread rows
_MOST_ROUGHNESS = (
    0.2  # its mean step at the cover's edges, in its standard deviations; near-lossless WebP gives 0.3 or more
)
# Its own edges, by the levels on their sides. A glow or a tint has few kinds, and two planes cannot hold enough.
_FEWEST_KINDS, _FEWEST_OF_A_KIND = 12, 3
_MOST_SHARED_EDGES = 0.1  # the correlation between where the two change


def shows_another_scene(values: Array, planes: range) -> bool:
    """`values` is uint8, [row, column, channel]."""
    rows = np.arange(0, len(values) - 1, -(-values[..., 0].size // _COMPARED))
    here, neighbours = values[rows, :-1], np.stack([values[rows, 1:], values[rows + 1, :-1]])
    own, beside = ((each >> planes.start & 2 ** len(planes) - 1).astype(np.int8) for each in (here, neighbours))
    steps, at_edge = abs(own - beside), (here ^ neighbours) >> planes.stop > 0
    if not at_edge.any() or steps[at_edge].mean() > _MOST_ROUGHNESS * own.std(axis=(0, 1)).mean():
        return False
    kinds = (own.astype(np.int16) << len(planes) | beside)[(steps > 1) & ~at_edge]
    if np.count_nonzero(np.bincount(kinds) >= _FEWEST_OF_A_KIND) < _FEWEST_KINDS:
        return False
    changes = [each.any(axis=(0, 3)).ravel() for each in (steps, at_edge)]
    return all(0 < each.mean() < 1 for each in changes) and abs(np.corrcoef(changes)[0, 1]) <= _MOST_SHARED_EDGES
