"""What a panel shows of the selected file, loaded in a helper process when it is first asked for."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Signal

from mepesd_gui.execution.elsewhere import Arguments, Result
from mepesd_gui.gui.jobs import describe_error
from mepesd_gui.gui.session import Session


@dataclass
class _Request:
    arguments: tuple[Any, ...]
    waiting: bool = True
    value: Any = None
    fault: str = ""


class Loader(QObject):
    """Keeps the latest answer of each function. A panel draws what `get` gives, and draws again on `changed`."""

    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._requests: dict[Callable[..., Any], _Request] = {}
        session.file_changed.connect(self._clear)
        session.case_changed.connect(self._retry)

    def _purpose(self, function: Callable[..., Any]) -> str:
        return f"{function.__name__} for {id(self)}"

    def _clear(self) -> None:
        for function in self._requests:
            self._session.forget(self._purpose(function))
        self._requests.clear()

    def _retry(self) -> None:
        """Missing evidence may have been relinked."""
        if any(request.fault for request in self._requests.values()):
            self._clear()
            self.changed.emit()

    def get(self, helper: str, function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result | None:
        if (known := self._requests.get(function)) and known.arguments == arguments:
            return known.value
        request = self._requests[function] = _Request(arguments)

        def ended(value: object, fault: str = "") -> None:
            request.waiting, request.value, request.fault = False, value, fault
            self.changed.emit()

        purpose = self._purpose(function)
        self._session.fetch_in(
            helper, purpose, function, arguments, ended, lambda error: ended(None, describe_error(error))
        )
        return None

    def waiting(self, function: Callable[..., Any]) -> bool:
        return function in self._requests and self._requests[function].waiting

    def fault(self, function: Callable[..., Any]) -> str:
        return self._requests[function].fault if function in self._requests else ""
