"""Numbers as they are written for people."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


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


def listed(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def awaiting(files: int) -> str:
    return f"{counted(files, 'file')} {'awaits' if files == 1 else 'await'} analysis"


def sentence(words: str) -> str:
    """With a capital and a full stop."""
    return f"{words[:1].upper()}{words[1:].removesuffix('.')}."
