"""What was said with each file of an open case. It may hold a passphrase, so it is no part of a file's record."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing

from sqlite_utils import Database

from mepesd_gui.records.evidence import Message
from mepesd_gui.records.messages import ChatLine, Conversation, storable


def _packed(lines: Iterable[ChatLine]) -> str:
    return json.dumps([[storable(each) for each in line] for line in lines], ensure_ascii=False)


def _conversation(caption: str, *sides: str) -> Conversation:
    return Conversation(caption, *(tuple(ChatLine(*line) for line in json.loads(side)) for side in sides))


class Messages:
    def __init__(self, db: Database) -> None:
        self._db = db

    def keep(self, file_id: int, message: Message) -> None:
        """What is already kept stays, so importing again only fills in what an earlier release left out."""
        if message.caption or message.before or message.after:
            row = [file_id, storable(message.caption), _packed(message.before), _packed(message.after)]
            self._db.execute("INSERT OR IGNORE INTO messages VALUES (?, ?, ?, ?)", row)

    def of(self, file_id: int) -> Conversation:
        query = "SELECT caption, lines_before, lines_after FROM messages WHERE file_id = ?"
        row = self._db.execute(query, [file_id]).fetchone()
        return _conversation(*row) if row else Conversation()

    def of_copies(self, sha256: str) -> Iterator[Conversation]:
        """One for each time that a file with this hash was sent, unless that copy is excluded."""
        query = """SELECT caption, lines_before, lines_after FROM files JOIN messages ON file_id = files.id
                   WHERE sha256 = ? AND excluded IS NULL ORDER BY files.id"""
        return (_conversation(*row) for row in self._db.execute(query, [sha256]).fetchall())

    def sent_amid(self, pattern: re.Pattern[str]) -> list[str]:
        """The hashes of the files whose caption or nearby messages match, unless that copy is excluded."""
        query = """SELECT sha256, replace(caption || ' ' || lines_before || lines_after, '\\n', ' ')
                   FROM messages JOIN files ON file_id = files.id WHERE excluded IS NULL AND format != ''"""
        return list(dict.fromkeys(sha256 for sha256, said in self._db.execute(query) if pattern.search(said)))

    def times(self, chats: Iterable[str]) -> dict[str, list[str]]:
        """By chat: when its files were sent, as the export writes it."""
        query = "SELECT chat, sent FROM files WHERE sent != '' AND chat IN (SELECT value FROM json_each(?))"
        times = defaultdict(list)
        for chat, sent in self._db.execute(query, [json.dumps(list(chats))]):
            times[chat].append(sent)
        return times

    def lines(self) -> Iterator[tuple[ChatLine, str]]:
        """Each different text that is kept with a file that is not excluded, and its chat."""
        query = """SELECT sender, sent, chat, caption, lines_before, lines_after
                   FROM messages JOIN files ON file_id = files.id WHERE excluded IS NULL ORDER BY file_id"""
        seen = {""}
        with closing(self._db.execute(query)) as rows:
            for sender, sent, chat, *columns in rows:
                said = _conversation(*columns)
                for line in (*said.before, ChatLine(sender, sent, said.caption), *said.after):
                    if line.text not in seen:
                        seen.add(line.text)
                        yield line, chat
