"""Wording that every layer needs."""

from collections.abc import Iterable


def listed(parts: Iterable[str]) -> str:
    """As “a, b and c”."""
    each = list(parts)
    return " and ".join(filter(None, [", ".join(each[:-1]), *each[-1:]]))
