"""What the reader of one kind of chat export is given, and what it returns."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from mepesd_gui.records.evidence import Message


@dataclass(frozen=True)
class Transcript:
    name: str  # of the file
    folder: str  # the name of the folder or archive that holds it
    text: str  # of all its pages, in order
    siblings: Collection[str]  # the names of the files beside it


@dataclass(frozen=True)
class Export:
    """References are paths from the transcript's folder, as the export wrote them."""

    title: str
    attachments: Sequence[tuple[str, Message]] = field(default_factory=list)
    extras: Sequence[str] = field(default_factory=list)  # previews, avatars and icons, which nobody sent


@dataclass(frozen=True)
class ChatFormat:
    file_name: re.Pattern[str]  # its first group is the same for all the pages of one transcript
    start: re.Pattern[str]  # found in the first few hundred bytes
    read: Callable[[Transcript], Export | None]  # None if it turns out to be something else
    # Given the transcript's name, the folders that belong to the export. "." is the files beside the transcript.
    media_folders: Callable[[str], Sequence[str]]
    extra_folders: Sequence[str] = ()  # hold nothing but extras
