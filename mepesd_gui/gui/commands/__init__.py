"""What the menus and buttons do: ask for what is needed, then start a workflow."""

from PySide6.QtWidgets import QWidget

from mepesd_gui.gui.commands.analysis import AnalysisCommands
from mepesd_gui.gui.commands.cases import CaseCommands
from mepesd_gui.gui.commands.exports import ExportCommands
from mepesd_gui.gui.commands.files import FileCommands
from mepesd_gui.gui.commands.help import HelpCommands
from mepesd_gui.gui.commands.people import PeopleCommands
from mepesd_gui.gui.session import Session


class Commands:
    def __init__(self, window: QWidget, session: Session) -> None:
        self.analysis = AnalysisCommands(window, session)
        self.cases = CaseCommands(window, session, self.analysis)
        self.exports = ExportCommands(window, session)
        self.files = FileCommands(window, session)
        self.people = PeopleCommands(window, session)
        self.help = HelpCommands(window, session)
