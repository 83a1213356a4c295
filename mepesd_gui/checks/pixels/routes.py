"""The orders in which tools visit pixels. Each gives the row-major numbers of the first pixels visited."""

from collections.abc import Callable
from functools import lru_cache
from math import isqrt, log
from typing import NamedTuple

import numpy as np

from mepesd_gui.records.arrays import Array


class Route(NamedTuple):
    description: str
    zsteg: str | None  # zsteg's name for it
    numpy: str  # an expression for the same numbers, from `i`, which holds each pixel's number at its place
    numbers: Callable[[int, int, int], Array]  # (height, width, count); they may run out, or leave the image

    def positions(self, height: int, width: int, count: int) -> Array:
        numbers = self.numbers(height, width, min(count, height * width))
        return numbers[numbers < height * width]


def _straight(columns_first: bool, from_right: bool, from_bottom: bool) -> Route:
    def numbers(height: int, width: int, count: int) -> Array:
        slow, fast = np.divmod(np.arange(count), height if columns_first else width)
        row, column = (fast, slow) if columns_first else (slow, fast)
        return (height - 1 - row if from_bottom else row) * width + (width - 1 - column if from_right else column)

    letters = "xX"[from_right] + "yY"[from_bottom]
    corner = f"{'bottom' if from_bottom else 'top'} {'right' if from_right else 'left'}"
    description = f"{'column by column' if columns_first else 'row by row'} from the {corner}"
    numpy = f"i[::{1 - 2 * from_bottom}, ::{1 - 2 * from_right}]{'.T' * columns_first}.ravel()"
    return Route(description, letters[::-1] if columns_first else letters, numpy, numbers)


def _sieve(end: int) -> Array:
    prime = np.ones(max(end, 2), bool)
    prime[:2] = False
    for factor in range(2, isqrt(end) + 1):
        if prime[factor]:
            prime[factor * factor :: factor] = False
    return prime


def _primes(height: int, width: int, count: int) -> Array:
    beyond_last = int(1.4 * count * log(count + 1)) + 12  # by Rosser's bound
    return np.flatnonzero(_sieve(min(height * width, beyond_last)))[:count]


def _composites(height: int, width: int, count: int) -> Array:
    return np.flatnonzero(~_sieve(min(height * width, 2 * count + 8)))[2 : count + 2]


def _fibonacci(height: int, width: int, count: int) -> Array:
    numbers = [1, 2]
    while numbers[-1] < height * width:
        numbers.append(numbers[-1] + numbers[-2])
    return np.array(numbers[:count])


def _round_numbers(height: int, width: int, count: int) -> Array:
    return np.outer(10 ** np.arange(10), np.arange(1, 10)).ravel()[:count]


def _every(step: int, first: int) -> Route:
    description = f"in one pixel of every {step}, from number {first}"
    return Route(
        description, None, f"i.flat[{first}::{step}]", lambda height, width, count: first + step * np.arange(count)
    )


_MULTIPLES = "n.hstack([i.flat[k * k :: k] for k in range(2, int(i.size**0.5) + 1)])"
STRAIGHT = tuple(
    _straight(columns_first, from_right, from_bottom)
    for from_right in (False, True)
    for from_bottom in (False, True)
    for columns_first in (False, True)
)
ROWS = STRAIGHT[0]._replace(numbers=lambda height, width, count: np.arange(count))
COLUMNS, ROWS_UPWARDS = STRAIGHT[1:3]
PRIMES = Route("in the pixels with prime numbers", "xy,prime", f"n.setdiff1d(i.flat[2:], {_MULTIPLES})", _primes)
COMPOSITES = Route("in the pixels with composite numbers", None, f"n.unique({_MULTIPLES})", _composites)
TRIANGULAR = Route(
    "in the pixels with triangular numbers",
    None,
    "[k for k in i.cumsum() if k < i.size]",
    lambda height, width, count: np.arange(count).cumsum(),
)
FIBONACCI = Route("in the pixels with Fibonacci numbers", None, "", _fibonacci)
ROUND_NUMBERS = Route("in the pixels with round numbers", None, "", _round_numbers)
EVEN, ODD, ODD_FROM_THREE = _every(2, 0), _every(2, 1), _every(2, 3)


@lru_cache(maxsize=128)
def first_positions(route: Route, height: int, width: int, count: int) -> Array:
    """For the short looks that every file gets: a person's images share few sizes."""
    return route.positions(height, width, count)
