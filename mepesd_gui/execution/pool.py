"""Worker processes with time-outs. A call that crashes or hangs costs one worker, which is replaced."""

import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import islice
from typing import Any, Protocol, Self, TypeVar

from mepesd_gui.execution.device_link import CPU_POOL, DEVICE_POOL, ROLE, UNPOOLED, DeviceCall, DeviceReply
from mepesd_gui.execution.worker import WORKER_FLAG
from mepesd_gui.records import limits
from mepesd_gui.records.errors import Cancelled, MepesdError, WorkerLost
from mepesd_gui.records.progress import Monitor, Progress

Task = TypeVar("Task")
Result = TypeVar("Result")

_ENVIRONMENT = {
    # One thread each: workers fill the cores, and sums come out the same on any number of them.
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"),
    # glibc would hand every image-sized array back to the system, and fault it in again.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(128 << 20),
}


def default_workers() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, 8)


def start_child(flag: str, role: str = UNPOOLED) -> "subprocess.Popen[bytes]":
    """This program again, doing what the flag names, with pipes to it and from it."""
    return subprocess.Popen(
        [sys.executable, *([] if getattr(sys, "frozen", False) else ["-P", "-m", "mepesd_gui"]), flag],
        stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | _ENVIRONMENT | {ROLE: role},
        start_new_session=True,  # Ctrl-C is for the parent
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),  # the same on Windows, and no console pops up
    )  # fmt: skip


class Device(Protocol):
    """See device_process, which is itself built on a Worker."""

    serving: bool

    def answer(self, call: DeviceCall) -> DeviceReply: ...


class Worker:
    def __init__(self, pooled: bool = False, device: Device | None = None) -> None:
        self._device = device
        role = (DEVICE_POOL if device and device.serving else CPU_POOL) if pooled else UNPOOLED
        self.process = start_child(WORKER_FLAG, role)
        self._started = False
        self._sending = threading.Lock()

    def send(self, message: bytes) -> None:
        assert self.process.stdin
        with self._sending:
            self.process.stdin.writelines([len(message).to_bytes(8), message])
            self.process.stdin.flush()

    def call(self, request: bytes, seconds: float, relay: Callable[[Progress], None] = lambda _: None) -> Any:
        """The time that the worker waits for the device does not count among its seconds."""
        while True:
            started = time.monotonic()
            reply = self._exchange(request, seconds, relay)
            if not isinstance(reply, DeviceCall):
                return reply
            assert self._device
            seconds -= time.monotonic() - started
            request = pickle.dumps(self._device.answer(reply))

    def _exchange(self, request: bytes, seconds: float, relay: Callable[[Progress], None]) -> Any:
        assert self.process.stdout
        hung = threading.Event()

        def give_up() -> None:
            hung.set()
            self.process.kill()

        timer = threading.Timer(seconds, give_up)
        timer.start()
        try:
            self._started = self._started or pickle.load(self.process.stdout) == "ready"
            self.send(request)
            while isinstance(reply := pickle.load(self.process.stdout), Progress):
                relay(reply)
            return reply
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            self.stop()
            if not self._started:
                raise MepesdError("A worker process could not start. Run the self-test, or reinstall MEPESD.") from None
            raise WorkerLost(
                "the decoder hung on this file" if hung.is_set() else "the decoder crashed on this file"
            ) from None
        finally:
            timer.cancel()

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        for pipe in (self.process.stdin, self.process.stdout):
            with suppress(OSError):
                assert pipe
                pipe.close()


class WorkerPool:
    """Workers start when first needed. Leaving the `with` block kills them. Without `device` they use no GPU."""

    def __init__(
        self, size: int | None = None, seconds: float = limits.DECODE_SECONDS, device: Device | None = None
    ) -> None:
        self.size = size or default_workers()
        self._seconds, self._device = seconds, device
        self._idle: queue.LifoQueue[Worker | None] = queue.LifoQueue()
        self._all: set[Worker] = set()
        self._lock = threading.Lock()
        self._closed = False
        for _ in range(self.size):
            self._idle.put(None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
        self.rest()

    def rest(self) -> None:
        """Free the workers' memory. No call may be under way, and the next one starts a worker again."""
        for worker in self._all:
            worker.stop()

    def call(self, function: Callable[..., Result], *arguments: object) -> Result:
        """Run a module-level function in a worker. Any thread may call this.

        A lost worker gets one more try, since the system may have killed it for other reasons.
        """
        request = pickle.dumps((function, arguments))
        try:
            result = self._try(request)
        except WorkerLost:
            result = self._try(request)
        if isinstance(result, Exception):
            raise result
        return result

    def _try(self, request: bytes) -> Any:
        worker = self._idle.get()
        try:
            with self._lock:
                if self._closed:
                    raise Cancelled
                if worker is None or worker.process.poll() is not None:
                    worker = Worker(True, self._device)
                    self._all.add(worker)
            return worker.call(request, self._seconds)
        finally:
            self._idle.put(worker)


def run_all(
    work: Callable[[Task], Result], tasks: Iterable[Task], width: int, monitor: Monitor
) -> Iterator[tuple[Task, Result]]:
    """Run `work` in threads, a few tasks ahead of the caller, and yield results as they come."""
    threads = ThreadPoolExecutor(width + 1)  # one more, so that reading overlaps computing
    waiting = iter(tasks)
    running: dict[Future[Result], Task] = {}
    try:
        while True:
            running |= {threads.submit(work, task): task for task in islice(waiting, 2 * width + 2 - len(running))}
            if not running:
                return
            monitor.check()
            for future in wait(running, timeout=0.1, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
