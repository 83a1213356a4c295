"""A worker process: it runs pickled calls from its parent, and ends when the parent does."""

import os
import pickle
import queue
import threading
import traceback
from typing import Any, BinaryIO

from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.progress import Monitor

WORKER_FLAG = "--worker"
CANCEL = b""


class PassMonitor:
    """As an argument, stands for a monitor that reports to the parent."""


def _listen(requests: BinaryIO, calls: "queue.Queue[bytes]", monitor: Monitor) -> None:
    while len(size := requests.read(8)) == 8:
        if message := requests.read(int.from_bytes(size)):
            calls.put(message)
        else:
            monitor.cancel()
    os._exit(0)  # the parent is gone, perhaps in the middle of a call


def serve() -> int:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a library that prints must not corrupt the replies

    def reply(message: object) -> None:
        try:
            pickle.dump(message, replies)
            replies.flush()
        except OSError:
            os._exit(0)

    calls: queue.Queue[bytes] = queue.Queue()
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
