"""The one process that owns the GPU. Whatever it fails to do, the worker that asked does on its own core."""

import logging
import pickle
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

from mepesd_gui.execution.device_link import DeviceCall, DeviceReply, carry_out, carry_out_batch
from mepesd_gui.execution.devices import has_gpu_driver, working_device
from mepesd_gui.execution.pool import Worker
from mepesd_gui.records.errors import MepesdError, WorkerLost

_log = logging.getLogger(__name__)

_CALL_SECONDS = 120  # enough to load torch, or to search every seed on a small card; past that it counts as hung
MOST_FAILURES = 3  # each costs a new process


@dataclass(eq=False)
class _Waiting:
    call: DeviceCall
    served: bool = False
    result: bytes | None = None


class DeviceProcess:
    """Give it to any number of pools. While `name` is "cpu" there is no process, and pools run as without it.

    `tell` gets the messages for the analyst. `serve_cpu` runs the process even on the CPU, which tests need.
    """

    def __init__(
        self,
        wanted: str,
        tell: Callable[[str], None] = _log.warning,
        serve_cpu: bool = False,
    ) -> None:
        self.name, self.serving, self.calls_served = "cpu", False, 0
        self.tell, self._seconds, self._failures = tell, _CALL_SECONDS, 0
        self._worker: Worker | None = None
        self._waiting: list[_Waiting] = []  # calls that can join a batch
        self._busy, self._starting = threading.Lock(), threading.Lock()
        if not serve_cpu and (wanted == "cpu" or (wanted == "auto" and not has_gpu_driver())):
            return
        self.serving = True
        try:
            self.name = self._probe(wanted)
        finally:
            if self.name == "cpu" and not serve_cpu:
                self.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._starting:
            self.serving = False
        self._stop()

    def _stop(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            worker.stop()

    def _call(self, function: Callable[..., Any], *arguments: object) -> Any:
        with self._starting:
            if not self.serving:
                raise WorkerLost
            worker = self._worker = self._worker or Worker()
        result = worker.call(pickle.dumps((function, arguments)), self._seconds)
        if isinstance(result, Exception):
            raise result
        return result

    def _probe(self, wanted: str) -> str:
        try:
            name, message = self._call(working_device, wanted)
        except (WorkerLost, RuntimeError, OSError, MemoryError) as error:
            if wanted != "auto":
                raise MepesdError(f"The {wanted} device does not work ({_cause(error)}). Use --device cpu.") from None
            name, message = "cpu", f"The GPU does not work ({_cause(error)}), so the CPU is used."
        if message:
            self.tell(message)
        return str(name)

    def answer(self, call: DeviceCall) -> DeviceReply:
        """Any thread may call this. The calls take turns, and each turn also serves those that can join its batch."""
        own = _Waiting(call)
        if call.batch:
            self._waiting.append(own)
        if not self._busy.acquire(blocking=call.batch is not None):
            return DeviceReply(None)
        try:
            if not own.served:
                self._serve([each for each in list(self._waiting) if each.call.batch == call.batch] or [own])
            return DeviceReply(own.result, self.serving)
        finally:
            self._busy.release()

    def _serve(self, together: list[_Waiting]) -> None:
        batch, requests = together[0].call.batch, [each.call.request for each in together]
        for each in together if batch else ():
            each.served = True
            self._waiting.remove(each)
        try:
            if batch:
                results = self._call(carry_out_batch, self.name, batch, requests)
            else:
                results = [self._call(carry_out, self.name, *requests)]
        except (MepesdError, RuntimeError, OSError, MemoryError) as error:
            self._note_failure(error)
            return
        self.calls_served += 1
        for each, result in zip(together, results, strict=True):
            each.result = result

    def _note_failure(self, error: Exception) -> None:
        self._stop()  # after a fault in a kernel, CUDA refuses all further work from that process
        if not self.serving:
            return
        self._failures += 1
        if self._failures == 1:
            self.tell(f"The {self.name} device failed ({_cause(error)}), and the CPU did that work instead.")
        if self._failures == MOST_FAILURES:
            self.serving = False
            self.tell(f"After {MOST_FAILURES} such failures the CPU did all the rest.")


def _cause(error: Exception) -> str:
    if isinstance(error, WorkerLost):
        return "its process crashed or hung"
    # A worker's RuntimeError holds a traceback, whose first line without an indent names the exception.
    lines = [line for line in str(error).splitlines() if line[:1].strip() and not line.startswith("Traceback")]
    return lines[0].rstrip(".") if lines else type(error).__name__
