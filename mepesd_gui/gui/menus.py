"""The menus, as rows of a table."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from mepesd_gui.gui.commands import Commands
from mepesd_gui.gui.session import Session

Condition = Callable[[Session], bool]


def always(_: Session) -> bool:
    return True


def idle(session: Session) -> bool:
    return not session.busy


def has_case(session: Session) -> bool:
    return session.overview is not None


def idle_case(session: Session) -> bool:
    return idle(session) and has_case(session)


def can_add(session: Session) -> bool:
    return idle(session) and not (session.overview and session.overview.read_only)


def can_change(session: Session) -> bool:
    return has_case(session) and can_add(session)


def can_analyse(session: Session) -> bool:
    return can_change(session) and bool(session.overview and session.overview.found)


def has_results(session: Session) -> bool:
    return idle(session) and bool(session.overview and session.overview.outcome)


@dataclass(frozen=True)
class Item:
    name: str
    text: str
    run: Callable[[], object]
    enabled: Condition = always
    shortcut: str = ""


def menu_table(commands: Commands, session: Session, quit_: Callable[[], object]) -> dict[str, list[Item | None]]:
    """None is a separator."""
    return {
        "&File": [
            Item("new", "&New case…", commands.new_case, idle, "Ctrl+N"),
            Item("open", "&Open case…", commands.open_case, idle, "Ctrl+O"),
            Item("demo", "Open the &practice case", commands.demo, idle),
            Item("close", "&Close case", session.close_case, idle_case, "Ctrl+W"),
            None,
            Item("report", "Export PDF &report…", commands.export_report, has_results, "Ctrl+P"),
            Item("csv", "Export ranking as C&SV…", partial(commands.export_ranking, False), has_results, "Ctrl+E"),
            Item("json", "Export ranking as &JSON…", partial(commands.export_ranking, True), has_results),
            None,
            Item("quit", "&Quit", quit_, always, "Ctrl+Q"),
        ],
        "&Case": [
            Item("add", "Add evidence &folder…", commands.add_folder, can_add, "Ctrl+I"),
            Item("add zip", "Add &ZIP export…", commands.add_archive, can_add),
            Item("analyse", "&Analyse", commands.analyse, can_analyse, "F5"),
            Item("settings", "Analysis &settings…", commands.edit_settings, idle),
            None,
            Item("details", "Case &details…", commands.edit_details, can_change),
            Item("skipped", "Files &not analysed…", commands.show_skipped, has_case),
            Item("trailers", "Data after &images…", commands.show_trailers, has_case),
            None,
            Item("verify", "&Verify evidence", commands.verify, idle_case, "Ctrl+Shift+V"),
            Item("relink", "&Relink moved evidence…", commands.relink, can_change),
        ],
        "&Models": [
            Item("retrain", "&Retrain…", partial(session.panel_wanted.emit, "Training"), always, "Ctrl+T"),
            Item("calibrate", "Re-embedding &calibration…", partial(session.panel_wanted.emit, "Calibration")),
        ],
        "&View": [],
        "&Help": [
            Item("self-test", "&Self-test", commands.self_test, idle),
            Item("about", "&About MEPESD", commands.about),
        ],
    }
