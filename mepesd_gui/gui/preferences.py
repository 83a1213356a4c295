"""What the window remembers between runs."""

from pathlib import Path

from PySide6.QtCore import QSettings

from mepesd_gui.networks.model_library import data_folder

_RECENT_CASES = 8


def preferences() -> QSettings:
    return QSettings(str(data_folder() / "window.ini"), QSettings.Format.IniFormat)


def recent_cases() -> list[Path]:
    stored = preferences().value("recent", [], list)
    return [Path(each) for each in stored] if isinstance(stored, list) else []


def remember_case(path: Path) -> None:
    paths = dict.fromkeys([path.absolute(), *recent_cases()])
    preferences().setValue("recent", [str(each) for each in paths][:_RECENT_CASES])
