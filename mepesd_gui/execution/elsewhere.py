"""Run a whole workflow in a process of its own, so that it never competes with the window for Python."""

import pickle
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, TypeVarTuple

from mepesd_gui.execution.pool import Worker
from mepesd_gui.execution.worker import CANCEL, PassMonitor
from mepesd_gui.records.errors import MepesdError, WorkerLost
from mepesd_gui.records.progress import Monitor

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")

_GRACE_SECONDS = 4  # to store what is finished; a kill after that is safe too, but redoes a little


def run_elsewhere(
    workflow: Callable[[*Arguments, Monitor], Result], arguments: tuple[*Arguments], monitor: Monitor
) -> Result:
    """Call a module-level function with the arguments and a monitor. Those slow to import are in workflows.deferred."""
    worker = Worker()
    deadline = threading.Timer(_GRACE_SECONDS, worker.process.kill)
    deadline.daemon = True

    def cancel() -> None:
        with suppress(OSError, ValueError, RuntimeError):  # it has ended, or was cancelled before
            worker.send(CANCEL)
            deadline.start()

    try:
        monitor.when_cancelled(cancel)
        result = worker.call(pickle.dumps((workflow, (*arguments, PassMonitor))), threading.TIMEOUT_MAX, monitor.relay)
    except WorkerLost:
        monitor.check()
        raise MepesdError(
            "The work ended unexpectedly, perhaps for lack of memory. What was finished is kept; start it "
            "again to resume."
        ) from None
    finally:
        deadline.cancel()
        worker.stop()
    if isinstance(result, Exception):
        raise result
    return result
