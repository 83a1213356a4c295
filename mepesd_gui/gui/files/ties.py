"""The pages that show a file among the rest of the case: in its chat, and beside the files that are tied to it."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

from mepesd_gui.gui.session import Session
from mepesd_gui.gui.tables import Column, RecordTable
from mepesd_gui.records.links import FileContext
from mepesd_gui.records.messages import ChatLine, Conversation
from mepesd_gui.records.results import FileRow
from mepesd_gui.report.tables import visible, visible_lines
from mepesd_gui.report.words import first_few

_MOST_NAMES, _CAPTION_CHARACTERS = 4, 120  # in the summary


def show_file(session: Session, file_id: int) -> None:
    """In the Files tab, whatever that was filtered by."""
    session.go_to([file_id], 0)
    session.files_wanted.emit("")


def summary(row: FileRow, context: FileContext) -> str:
    """The file's caption, and the other people that it is tied to."""
    others: dict[str, dict[str, None]] = {}
    for words, file in (each for each in context.ties if each.file.user != row.user):
        others.setdefault(words, {})[file.user] = None
    said = [f"{words}: {first_few(list(names), _MOST_NAMES)}." for words, names in others.items()]
    if caption := " ".join(context.said.caption.split()):
        said.insert(0, f"Caption: “{caption[:_CAPTION_CHARACTERS]}{'…' * (len(caption) > _CAPTION_CHARACTERS)}”")
    return visible("   ".join(said))


class TieTable(RecordTable):
    def __init__(self, session: Session) -> None:
        super().__init__(
            [
                Column("Link", lambda tie: tie.words, width=16),
                Column("Person", lambda tie: tie.file.user, width=17),
                Column("File", lambda tie: tie.file.path),
                Column("Sent", lambda tie: tie.file.sent, width=20),
            ]
        )
        self.setAccessibleName("The files that are tied to this one")
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.activated.connect(lambda: show_file(session, self.current().file.id))


class ChatView(QPlainTextEdit):
    """Messages are inserted as plain text. The file's own is in bold."""

    def __init__(self) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True)
        self.setAccessibleName("The messages around this file")
        self.setPlaceholderText("No caption or message is recorded with this file.")

    def show_chat(self, row: FileRow | None, said: Conversation) -> None:
        self.clear()
        if row is None or not said.texts:
            return
        sending, cursor, own_place = row.file.message, QTextCursor(self.document()), 0
        own = ChatLine(sending.sender, sending.sent, f"[this file] {said.caption}".strip())
        for place, line in enumerate((*said.before, own, *said.after)):
            (style := QTextCharFormat()).setFontWeight(700 if line is own else 400)
            if place:
                cursor.insertBlock()
            own_place = cursor.position() if line is own else own_place
            text = visible_lines(line.text).replace("\n", "\n\t")  # so that no text can pass for another message
            cursor.insertText(f"{visible(line.sent)}   {visible(line.sender)}:  {text}".strip(), style)
        cursor.setPosition(own_place)
        self.setTextCursor(cursor)
        self.centerCursor()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.centerCursor()
