"""Tell a payload from noise. Payloads are untrusted: they are measured here, and never run or rendered."""

from dataclasses import dataclass

from mepesd_gui.checks.payloads.compression import INFLATE_LIMIT, inflate
from mepesd_gui.checks.payloads.file_types import FILE_START, whole_file
from mepesd_gui.checks.payloads.text import from_base64, is_text, leading_text

__all__ = ["FILE_START", "INFLATE_LIMIT", "Recognised", "from_base64", "inflate", "is_text", "kind_of", "recognise"]

_LARGEST_CHANCE = 2.0**-20  # about ten letters of prose


@dataclass(frozen=True)
class Recognised:
    kind: str  # a file extension; "txt" for text and "b64" for base64
    length: int
    description: str  # such as "a ZIP archive"
    chance: float = 0.0  # of so good a match in noise, at one place: multiply it by the number of places tried

    @property
    def is_text(self) -> bool:
        return self.kind in ("txt", "b64")


def recognise(data: bytes, largest_chance: float = _LARGEST_CHANCE) -> Recognised | None:
    """What the start of `data` validates as. Anything may follow it. The limit is for text."""
    if file := whole_file(data):
        return Recognised(file[0].extension, file[1], file[0].description, file[0].chance)
    text = leading_text(data, min(largest_chance, _LARGEST_CHANCE))
    if text.chance > _LARGEST_CHANCE:
        return None
    kind, description = ("b64", "base64") if text.is_base64 else ("txt", "text")
    return Recognised(kind, text.length, description, text.chance)


def kind_of(payload: bytes) -> str:
    """The extension under which to save something already known to be a payload."""
    if file := whole_file(payload):
        return file[0].extension
    return "txt" if is_text(payload) else "bin"
