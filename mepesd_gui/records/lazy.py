"""Name a function without importing it."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any


@dataclass(frozen=True)
class Lazy:
    """Only a process that calls it imports the module. It pickles as its name."""

    target: str  # "module:function", within mepesd_gui

    @property
    def __name__(self) -> str:
        return self.target.partition(":")[2]

    def resolve(self) -> Any:
        return resolve_name(f"mepesd_gui.{self.target}")

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.resolve()(*arguments, **keywords)
