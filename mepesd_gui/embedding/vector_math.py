"""exp and log of one float32, to about a millionth, written so that the compiled loops which call them vectorise."""

import numpy as np

from mepesd_gui.records.compiled import njit

# Not every liberty of fastmath: a forbidden change has an infinite cost.
vectorised = njit(cache=True, nogil=True, fastmath={"contract", "reassoc", "arcp", "nsz"}, error_model="numpy")
_single, _whole = np.float32, np.int32
_LN_2, _ROOT_OF_HALF = np.log(2), 0x3F3504F3  # the latter's bits
_LARGEST_EXPONENT = 80


@vectorised
def exp(value: np.float32) -> np.float32:
    value = min(max(value, _single(-_LARGEST_EXPONENT)), _single(_LARGEST_EXPONENT))
    power = np.floor(value * _single(1 / _LN_2) + _single(0.5))
    rest, series = value - power * _single(_LN_2), _single(1 / 720)
    for term in (1 / 120, 1 / 24, 1 / 6, 1 / 2, 1.0, 1.0):
        series = series * rest + _single(term)
    return series * _whole((_whole(power) + 127) << 23).view(np.float32)


@vectorised
def log(value: np.float32) -> np.float32:
    """Of a positive number."""
    bits = _single(value).view(np.int32)
    power = _whole(_whole(bits - _ROOT_OF_HALF) >> 23)
    mantissa = _whole(bits - (power << 23)).view(np.float32)
    ratio, series = (mantissa - _single(1)) / (mantissa + _single(1)), _single(2 / 7)
    for term in (2 / 5, 2 / 3, 2.0):
        series = series * ratio * ratio + _single(term)
    return series * ratio + _single(power) * _single(_LN_2)
