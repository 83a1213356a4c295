"""Array types and reproducible random keys."""

import hashlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def stable_number(*parts: object) -> int:
    """A 63-bit number that depends only on the parts, on any machine."""
    return int.from_bytes(hashlib.sha256("\0".join(map(str, parts)).encode("utf-8", "surrogatepass")).digest()[:8]) >> 1


def keyed_rng(*parts: object) -> np.random.Generator:
    """An independent random stream for each distinct list of parts."""
    return np.random.default_rng(stable_number(*parts))
