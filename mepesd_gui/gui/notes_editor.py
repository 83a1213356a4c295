"""Tags and a note, saved as they are typed."""

from collections.abc import Callable, Hashable
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QLineEdit, QVBoxLayout, QWidget

from mepesd_gui.gui.session import Session
from mepesd_gui.gui.widgets import text_box

_PAUSE_MILLISECONDS = 3000  # each save is an entry in the audit log, so not one for every key

Texts = tuple[str, str]  # the tags and the note


class NotesEditor(QWidget):
    def __init__(self, session: Session, hint: str) -> None:
        super().__init__()
        self._session = session
        self.tags, self.note = QLineEdit(placeholderText="Tags"), text_box(hint)
        self._subject: Hashable = None
        self._store: Callable[[str, str], None] | None = None
        self._typed: dict[Hashable, Texts] = {}  # saved, but not yet read back from the case
        self._unsaved = False
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.tags)
        layout.addWidget(self.note)
        self._autosave = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._autosave.timeout.connect(self._save)
        self.tags.textEdited.connect(self._edited)
        self.note.textChanged.connect(self._edited)
        session.about_to_leave.connect(self._save)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._save)

    @property
    def _texts(self) -> Texts:
        return self.tags.text(), self.note.toPlainText()

    def edit(self, subject: Hashable, stored: Texts, store: Callable[[str, str], None] | None) -> None:
        """Without `store` nothing can be typed. What is being typed is never overwritten."""
        if subject != self._subject:
            self._save()
        if self._typed.get(subject) == stored:
            del self._typed[subject]
        self._subject, self._store = subject, store
        if not self._unsaved and (shown := self._typed.get(subject, stored)) != self._texts:
            self.tags.setText(shown[0])
            self.note.setPlainText(shown[1])
            self._unsaved = False
        for field in (self.tags, self.note):
            field.setReadOnly(store is None)

    def _edited(self) -> None:
        self._unsaved = True
        self._autosave.start()

    def _save(self) -> None:
        if self._unsaved and self._store:
            self._typed[self._subject] = self._texts
            self._session.write(partial(self._store, *self._texts))
        self._unsaved = False
