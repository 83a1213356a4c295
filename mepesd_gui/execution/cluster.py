"""Run the first stage on a Dask cluster. Image bytes travel with each task, so no disk is shared."""

import pickle
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from functools import cache
from typing import Any, Self

from mepesd_gui.execution.device_process import DeviceProcess
from mepesd_gui.execution.pool import WorkerPool
from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.release import program_version

_NO_WORKERS_SECONDS = 60
_pool_lock = threading.Lock()


@cache
def _local_pool(device: str) -> WorkerPool:
    return WorkerPool(device=DeviceProcess(device))


def _on_worker(version: str, pickled_function: bytes, data: bytes, pickled_arguments: bytes) -> Any:
    """Dask's threads hand the work to processes, so a crashing decoder takes no Dask worker with it.

    The work is unpickled only once the versions agree, since other code may lack what it names.
    """
    if version != (own := program_version()):
        raise MepesdError(
            f"A worker runs MEPESD {own} and this machine {version}. Install the same version everywhere."
        )
    function, (request, *more) = pickle.loads(pickled_function), pickle.loads(pickled_arguments)
    with _pool_lock:
        pool = _local_pool(request.device)
    return pool.call(function, data, request.with_local_models(), *more)


class Cluster:
    """Has the same `call` as a WorkerPool."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise MepesdError(
                'A cluster needs the optional extra. In the checkout, run: pip install ".[cluster]"'
            ) from None
        try:
            self._client = Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise MepesdError(f"Cannot reach the Dask scheduler at {address}: {error}") from None
        self.size = max(2, 2 * sum(self._client.nthreads().values()))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def call(self, function: Callable[..., Any], data: bytes, *arguments: object) -> Any:
        from distributed import KilledWorker

        work = pickle.dumps(function), data, pickle.dumps(arguments)
        future, alone = self._client.submit(_on_worker, program_version(), *work, pure=False), 0
        while True:
            try:
                return future.result(timeout=5)
            except TimeoutError:
                alone = 0 if self._client.nthreads() else alone + 5
                if alone >= _NO_WORKERS_SECONDS:
                    raise MepesdError(
                        "The cluster has no workers. Start some and run again; what was finished is kept."
                    ) from None
            except MepesdError:
                raise
            except (KilledWorker, OSError, CancelledError) as error:
                raise MepesdError(
                    f"The cluster failed ({error}). Run again to resume; what was finished is kept."
                ) from None
