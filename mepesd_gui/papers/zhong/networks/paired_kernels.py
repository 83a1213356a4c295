"""The tied CONV-S0, its fusion with the map, and the mean over cells, compiled into one pass for the CPU.

Layer by layer, its full-size channels cross memory a dozen times. Here one row of cells stays in the cache.
A pair of sigmoids is sigmoid(x + b) - sigmoid(x - b) = sinh b / (cosh x + cosh b).
"""

import numpy as np

from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import njit

SIDE = 5  # of a filter
CELL = 4  # CONV-S1's stride
_LARGEST_RESPONSE = 24  # a pair is zero beyond it, to float32's precision
_compiled = njit(cache=True, fastmath=True, nogil=True, error_model="numpy")
_single = np.float32


@_compiled
def _cosh_and_sinh(value: np.float32) -> tuple[np.float32, np.float32]:
    """Taylor's series at an eighth of the value, then doubled three times. Unlike exp, this vectorises."""
    one, two = _single(1), _single(2)
    eighth = min(max(value, _single(-_LARGEST_RESPONSE)), _single(_LARGEST_RESPONSE)) / _single(8)
    square, cosh, sinh = eighth * eighth, one, one
    for order in (8, 6, 4, 2):
        cosh = one + cosh * square * _single(1 / (order * (order - 1)))
        sinh = one + sinh * square * _single(1 / (order * (order + 1)))
    sinh *= eighth
    for _ in range(3):
        cosh, sinh = two * cosh * cosh - one, two * sinh * cosh
    return cosh, sinh


@_compiled
def _filter(band: Array, width: int, taps: Array, responses: Array) -> None:
    for row in range(SIDE):
        source = band[row * width :]
        first, second, third, fourth, fifth = taps[row]
        for at in range(len(responses)):
            total = first * source[at] + second * source[at + 1] + third * source[at + 2]
            total += fourth * source[at + 3] + fifth * source[at + 4]
            responses[at] = total + responses[at] if row else total


@_compiled
def _add_tap_gradients(band: Array, width: int, of_responses: Array, of_taps: Array) -> None:
    for row in range(SIDE):
        source = band[row * width :]
        first = second = third = fourth = fifth = _single(0)
        for at in range(len(of_responses)):
            gradient = of_responses[at]
            first += gradient * source[at]
            second += gradient * source[at + 1]
            third += gradient * source[at + 2]
            fourth += gradient * source[at + 3]
            fifth += gradient * source[at + 4]
        for column, total in enumerate((first, second, third, fourth, fifth)):
            of_taps[row, column] += total


@_compiled
def cell_means(residuals: Array, weights: Array, filters: Array, widths: Array) -> Array:
    """[image, pair, cell row, cell column].

    `weights` is [image, row, column] of each filter's top left corner, and `residuals` is the same planes flattened,
    with SIDE - 1 values to spare. So a row of cells is one run of memory. Its last cell wraps round, and is left out.
    """
    images, height, width = weights.shape
    means = np.empty((images, len(filters), height // CELL - 1, width // CELL - 1), np.float32)
    values = np.empty(CELL * width, np.float32)
    for image in range(images):
        for row in range(means.shape[2]):
            band, weight = residuals[image, row * len(values) :], weights[image, row * CELL : (row + 1) * CELL].ravel()
            for pair in range(len(filters)):
                _filter(band, width, filters[pair], values)
                cosh_width = np.cosh(widths[pair])
                for at in range(len(values)):
                    values[at] = weight[at] / (_cosh_and_sinh(values[at])[0] + cosh_width)
                for line in range(1, CELL):
                    below = values[line * width :]
                    for column in range(width):
                        values[column] += below[column]
                scale, target = np.sinh(widths[pair]) / _single(CELL * CELL), means[image, pair, row]
                for cell in range(len(target)):
                    total = _single(0)
                    for column in range(CELL):
                        total += values[CELL * cell + column]
                    target[cell] = scale * total
    return means


@_compiled
def gradients(residuals: Array, weights: Array, filters: Array, widths: Array, of_means: Array) -> tuple[Array, Array]:
    """The gradients of the filters and of the widths, given that of `cell_means`."""
    images, _, width = weights.shape
    of_filters, of_widths = np.zeros_like(filters), np.zeros_like(widths)
    values, spread = np.empty(CELL * width, np.float32), np.zeros(width, np.float32)
    for image in range(images):
        for row in range(of_means.shape[2]):
            band = residuals[image, row * len(values) :]
            for pair in range(len(filters)):
                _filter(band, width, filters[pair], values)
                of_cells = of_means[image, pair, row]
                for cell in range(len(of_cells)):
                    for column in range(CELL):
                        spread[CELL * cell + column] = of_cells[cell] / _single(CELL * CELL)
                cosh_width, sinh_width, total = np.cosh(widths[pair]), np.sinh(widths[pair]), _single(0)
                for line in range(CELL):
                    responses, weight = values[line * width :], weights[image, row * CELL + line]
                    for column in range(width):
                        cosh, sinh = _cosh_and_sinh(responses[column])
                        common = spread[column] * weight[column] / ((cosh + cosh_width) * (cosh + cosh_width))
                        total += common * (cosh * cosh_width + _single(1))
                        responses[column] = -common * sinh * sinh_width  # now its gradient
                of_widths[pair] += total
                _add_tap_gradients(band, width, values, of_filters[pair])
    return of_filters, of_widths
