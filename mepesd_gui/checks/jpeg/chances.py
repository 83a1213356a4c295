"""Which chances are worth reporting."""

import math

_NEGLIGIBLE = 1e-12  # far below one in a billion
LARGEST_QUICK = 1e-7  # a quick check runs on every file, and 10,000 of them must stay under 1 in 1,000


def stated(chance: float) -> float:
    return 0.0 if chance < _NEGLIGIBLE else min(chance, 1.0)


def length_odds(length: int, field_bits: int) -> float:
    """P(length | noise) / P(length | a message), if every order of magnitude is as likely in a message."""
    return length * (1 + field_bits * math.log(2)) / 2**field_bits
