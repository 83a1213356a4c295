"""What the reader of one kind of chat export is given, and what it returns."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from mepesd_gui.records.evidence import Message
from mepesd_gui.records.messages import LINES_AROUND, ChatLine


@dataclass(frozen=True)
class Transcript:
    name: str  # of the file
    folder: str  # the name of the folder or archive that holds it
    pages: Sequence[str]  # in the order of their numbers
    siblings: Collection[str]  # the names of the files and folders beside it


@dataclass(frozen=True)
class Post:
    message: Message  # its caption is what it said, whether or not it has files
    files: Sequence[str] = ()


@dataclass(frozen=True)
class Export:
    """References to files are paths as the export wrote them."""

    title: str
    threads: Sequence[Sequence[Post]] = ()  # each conversation, in the order of sending
    extras: Sequence[str] = ()  # previews, avatars and icons, which nobody sent

    def references(self) -> list[str]:
        return [*(file for posts in self.threads for post in posts for file in post.files), *self.extras]

    def attachments(self) -> Iterator[tuple[str, Message]]:
        """Each with the nearest messages that have any text."""
        for posts in self.threads:
            places = [place for place, post in enumerate(posts) if post.message.caption]
            said = (posts[place].message for place in places)
            lines = tuple(ChatLine(each.sender, each.sent, each.caption) for each in said)
            for place, post in enumerate(posts):
                if post.files:
                    end, start = bisect_left(places, place), bisect_right(places, place)
                    before, after = lines[max(0, end - LINES_AROUND) : end], lines[start : start + LINES_AROUND]
                    message = replace(post.message, before=before, after=after).cleaned()
                    yield from ((file, message) for file in post.files)


@dataclass(frozen=True)
class ChatFormat:
    file_name: re.Pattern[str]  # its first group is the same for all the pages of one transcript
    start: re.Pattern[str]  # found in the first few hundred bytes
    # None if it turns out to be something else. Raises ValueError or the like if it cannot be read.
    read: Callable[[Transcript], Export | None]
    # Given the transcript's name, the folders that belong to the export. "." is the files beside the transcript.
    media_folders: Callable[[str], Sequence[str]]
    extra_folders: Sequence[str] = ()  # hold nothing but extras
    # Given the transcript's name and its siblings': whether to read it however it starts.
    in_export: Callable[[str, Collection[str]], bool] = lambda name, siblings: False
    from_top: bool = False  # references start at the top of a download, not beside the transcript
    is_cut: Callable[[str], bool] = lambda page: False  # for a kind that is read as far as it goes
