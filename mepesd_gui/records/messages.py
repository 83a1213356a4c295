"""What was said with a file, and around it."""

from dataclasses import dataclass
from typing import NamedTuple

LINES_AROUND = 5  # on each side of a file
MAX_CHARACTERS = 4096  # of one message


class ChatLine(NamedTuple):
    sender: str
    sent: str  # as the export writes it
    text: str


@dataclass(frozen=True)
class Conversation:
    caption: str = ""
    before: tuple[ChatLine, ...] = ()  # both in the order of sending
    after: tuple[ChatLine, ...] = ()

    @property
    def nearest(self) -> list[ChatLine]:
        """The messages on both sides, nearest first: the order in which to look for a passphrase."""
        sides = [*enumerate(self.after), *enumerate(reversed(self.before))]
        return [line for _, line in sorted(sides, key=lambda each: each[0])]

    @property
    def texts(self) -> list[str]:
        """The caption, then the other messages, nearest first."""
        return [text for text in (self.caption, *(line.text for line in self.nearest)) if text]


def storable(value: object) -> str:
    """JSON may hold numbers in place of text, and halves of characters."""
    return str(value or "")[:MAX_CHARACTERS].encode("utf-8", "backslashreplace").decode().strip()
