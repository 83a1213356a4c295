"""The small parts that several sections of the report are made of."""

from dataclasses import dataclass
from typing import NamedTuple


class Svg(str):
    """A drawing of our own. Unlike all other text, it is typeset without escapes."""


class Fact(NamedTuple):
    name: str
    value: str


@dataclass(frozen=True)
class Figure:
    svg: Svg
    caption: str
