"""numba's decorators, put off until a function is first called. A command that only judges never imports numba."""

import threading
from collections.abc import Callable
from functools import partial
from pkgutil import resolve_name
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

_waking = threading.RLock()


class _Waiting:
    def __init__(self, function: Any, decorator: str, options: dict[str, Any]) -> None:
        self._function, self._decorator, self._options = function, decorator, options
        self._decorated: Any = None

    def _woken(self) -> Any:
        """numba finds what a function calls among its globals, so the real ones take the place of all that wait."""
        with _waking:
            if self._decorated is None:
                self._decorated = resolve_name(self._decorator)(self._function, **self._options)
                names = self._function.__globals__
                names |= {name: each._woken() for name, each in list(names.items()) if isinstance(each, _Waiting)}
            return self._decorated

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._woken()(*arguments, **keywords)


def njit(**options: Any) -> Callable[[Function], Function]:
    decorator: Any = partial(_Waiting, decorator="numba:njit", options=options)
    return decorator


def intrinsic(function: Callable[..., Any]) -> Any:
    return _Waiting(function, "numba.extending:intrinsic", {})
