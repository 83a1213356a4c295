"""A worker process: it runs pickled calls from its parent, and ends when the parent does."""

import os
import pickle
import queue
import sys
import threading
import traceback
from typing import Any, BinaryIO

from mepesd_gui.execution import device_link
from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.progress import Monitor

WORKER_FLAG = "--worker"
CANCEL = b""
_STD_INPUT_HANDLE = -10  # Windows' number for it


class PassMonitor:
    """As an argument, stands for a monitor that reports to the parent."""


def _listen(requests: BinaryIO, calls: "queue.Queue[bytes]", monitor: Monitor) -> None:
    while len(size := requests.read(8)) == 8:
        if message := requests.read(int.from_bytes(size)):
            calls.put(message)
        else:
            monitor.cancel()
    os._exit(0)  # the parent is gone, perhaps in the middle of a call


def _close_standard_input() -> None:
    """On Windows a library that so much as looks at standard input, as numpy's do on loading, waits for as long as
    a thread is reading it. Ours always is, so it reads a copy, and standard input becomes the null device."""
    with open(os.devnull, "rb") as null:  # noqa: PTH123
        os.dup2(null.fileno(), 0)
    if sys.platform == "win32":  # dup2 tells the system only in a console program
        import ctypes
        import msvcrt

        ctypes.windll.kernel32.SetStdHandle(_STD_INPUT_HANDLE, ctypes.c_void_p(msvcrt.get_osfhandle(0)))


def serve() -> int:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    _close_standard_input()
    os.dup2(2, 1)  # a library that prints must not corrupt the replies

    def reply(message: object) -> None:
        try:
            pickle.dump(message, replies)
            replies.flush()
        except OSError:
            os._exit(0)

    calls: queue.Queue[bytes] = queue.Queue()

    def exchange(call: device_link.DeviceCall) -> bytes:
        reply(call)
        return calls.get()

    device_link.connect(os.environ.get(device_link.ROLE, device_link.UNPOOLED), exchange)
    monitor = Monitor(reply)
    threading.Thread(target=_listen, args=(requests, calls, monitor), daemon=True).start()
    result: Any = "ready"
    while True:
        reply(result)
        try:
            function, arguments = pickle.loads(calls.get())
            result = function(*(monitor if each is PassMonitor else each for each in arguments))
        except (MepesdError, OSError, MemoryError) as error:
            result = error
        except Exception:
            result = RuntimeError(traceback.format_exc())
        arguments = ()  # let go of a large file before waiting
