"""Numbers as they are written for people."""

from collections.abc import Sequence

from mepesd_gui.records.words import listed as listed

_FEW_PEOPLE, _LINE = 5, 75  # a line in characters


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def agreeing(number: int, one: str, many: str) -> str:
    """The form of a verb or a pronoun that goes with the number."""
    return one if number == 1 else many


def decimal(number: float | None, places: int) -> str:
    """Never with a minus before zero."""
    return "-" if number is None else f"{number:z.{places}f}"


def size(count: int) -> str:
    """To two figures from a kilobyte up."""
    if count < 1000:
        return counted(count, "byte")
    rounded = float(f"{count:.2g}")
    return f"{rounded / 1e3:g} kB" if rounded < 1e6 else f"{rounded / 1e6:g} MB"


def people(number: int) -> str:
    return "1 person" if number == 1 else f"{number:,} people"


def who(names: Sequence[str]) -> str:
    """Their names if they are few and fit a line, and otherwise their number."""
    named = listed(names)
    return named if 0 < len(names) <= _FEW_PEOPLE and len(named) <= _LINE else people(len(names))


def awaiting(files: int) -> str:
    return f"{counted(files, 'file')} {agreeing(files, 'awaits', 'await')} analysis"


def first_few(names: Sequence[str], most: int) -> str:
    return listed([*names[:most], f"{len(names) - most:,} more"] if len(names) > most else [*names])


def sentence(words: str) -> str:
    """With a capital and a full stop."""
    return f"{words[:1].upper()}{words[1:].removesuffix('.')}."


def paragraph(*sentences: str) -> str:
    """Of those that are not empty."""
    return " ".join(filter(None, sentences))
