"""The menus, as rows of a table."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from mepesd_gui.gui.commands import Commands
from mepesd_gui.gui.session import Session

Condition = Callable[[Session], bool]

# The right-click menus, by the items' names. None is a separator.
FILE_ITEMS = (
    *("show image", "show file", None, "exhibit", "withdraw", "search files", None),
    *("copy path", "copy hash", "save copy", "save view", None, "give", "exclude", "include"),
)
PERSON_ITEMS = ("rename", "merge", "exclude person", "include person")


def actions_for(names: Iterable[str | None], actions: Mapping[str, QAction], owner: QWidget) -> list[QAction]:
    def separator() -> QAction:
        made = QAction(owner)
        made.setSeparator(True)
        return made

    return [actions[name] if name else separator() for name in names]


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
    return idle(session) and bool(session.overview and session.overview.has_results)


def has_file(session: Session) -> bool:
    return session.file is not None


def can_note(session: Session) -> bool:
    """Unlike other changes, notes can be made during an analysis."""
    return bool(session.chosen and session.overview and not session.overview.read_only)


def can_mark(session: Session) -> bool:
    return can_note(session) and (len(session.chosen) > 1 or not (session.file and session.file.note.exhibit))


def can_withdraw(session: Session) -> bool:
    return can_note(session) and (len(session.chosen) > 1 or not can_mark(session))


def can_change_files(session: Session) -> bool:
    return can_change(session) and bool(session.chosen)


def can_change_person(session: Session) -> bool:
    return can_change(session) and session.row is not None


def can_merge(session: Session) -> bool:
    return can_change_person(session) and bool(session.overview and len(session.overview.rows) > 1)


@dataclass(frozen=True)
class Item:
    name: str
    text: str
    run: Callable[[], object]
    enabled: Condition = always
    shortcut: str = ""


def menu_table(
    commands: Commands, session: Session, save_view: Callable[[], object], quit_: Callable[[], object]
) -> dict[str, list[Item | None]]:
    """None is a separator."""
    cases, analysis, exports, files, people = (
        commands.cases,
        commands.analysis,
        commands.exports,
        commands.files,
        commands.people,
    )

    def show(panel: str) -> Callable[[], object]:
        return partial(session.panel_wanted.emit, panel)

    return {
        "&File": [
            Item("new", "&New case…", cases.new_case, idle, "Ctrl+N"),
            Item("open", "&Open case…", cases.open_case, idle, "Ctrl+O"),
            Item("demo", "Open the &practice case", cases.demo, idle),
            Item("close", "&Close case", session.close_case, idle_case, "Ctrl+W"),
            None,
            Item("report", "Write the PDF &report…", exports.report, has_results, "Ctrl+P"),
            Item("hand over", "&Hand over to other programs…", exports.hand_over, has_results),
            Item("extract", "E&xtract all payloads…", exports.extract, has_results),
            Item("csv", "Export ranking as C&SV…", partial(exports.ranking, False), has_results, "Ctrl+E"),
            Item("json", "Export ranking as &JSON…", partial(exports.ranking, True), has_results),
            Item("files csv", "Export &files as CSV…", partial(exports.files, False), has_results),
            Item("files json", "Export f&iles as JSON…", partial(exports.files, True), has_results),
            Item("save view", "Save this &view…", save_view, always, "Ctrl+Shift+S"),
            None,
            Item("quit", "&Quit", quit_, always, "Ctrl+Q"),
        ],
        "&Case": [
            Item("add", "Add a &folder…", cases.add_folder, can_add, "Ctrl+I"),
            Item("add files", "Add archives, &chats or images…", cases.add_files, can_add, "Ctrl+Shift+I"),
            Item("known", "Exclude &known files by hash…", cases.exclude_known, can_analyse),
            Item("undo", "&Undo an import…", cases.undo_import, can_change),
            None,
            Item("analyse", "&Analyse", analysis.analyse, can_analyse, "F5"),
            Item("deep", "Search all files d&eeper…", analysis.search_case, can_analyse, "Shift+F5"),
            Item("passphrases", "Try &passphrases…", analysis.try_passphrases, can_analyse, "Ctrl+K"),
            Item("settings", "Analysis &settings…", analysis.edit_settings, idle),
            None,
            Item("details", "Case &details and conclusion…", cases.edit_details, can_change),
            Item("skipped", "Files &not read by the statistics…", cases.show_skipped, has_case),
            None,
            Item("verify", "&Verify the evidence and the case", cases.verify, idle_case, "Ctrl+Shift+V"),
            Item("relink", "&Relink moved evidence…", cases.relink, can_change),
        ],
        "S&election": [
            Item("show image", "Show the &image", show("Image"), has_file),
            Item("show file", "Show the &finding and properties", show("Files"), has_file),
            None,
            Item("exhibit", "Mark as e&xhibit", partial(files.mark_exhibits, True), can_mark, "Ctrl+M"),
            Item("withdraw", "&Withdraw exhibit", partial(files.mark_exhibits, False), can_withdraw, "Ctrl+Shift+M"),
            Item("search files", "Search &deeper", analysis.search_chosen, can_change_files, "Ctrl+D"),
            None,
            Item("copy path", "Copy &path", files.copy_paths, has_file, "Ctrl+Shift+C"),
            Item("copy hash", "Copy SHA-256 &hash", files.copy_hashes, has_file, "Ctrl+Shift+H"),
            Item("save copy", "&Save a copy…", files.save_copy, lambda each: idle(each) and has_file(each), "Ctrl+S"),
            None,
            Item("give", "Mo&ve to another person…", people.give_files, can_change_files),
            Item("exclude", "&Exclude from the analysis…", people.exclude_files, can_change_files),
            Item("include", "I&nclude again", people.include_files, can_change_files),
            None,
            Item("rename", "&Rename the person…", people.rename, can_change_person, "F2"),
            Item("merge", "&Merge the person into…", people.merge, can_merge),
            Item("exclude person", "Exclude &all the person's files…", people.exclude_person, can_change_person),
            Item("include person", "Include all the person's files a&gain", people.include_person, can_change_person),
        ],
        "&Models": [
            Item("retrain", "&Retrain…", show("Training"), always, "Ctrl+T"),
            Item("calibrate", "Re-embedding &calibration…", show("Calibration")),
        ],
        "&View": [],
        "&Help": [
            Item("guide", "The examiner's &guide", commands.help.guide, always, "F1"),
            Item("self-test", "&Self-test", commands.help.self_test, idle),
            Item("about", "&About MEPESD", commands.help.about),
        ],
    }
