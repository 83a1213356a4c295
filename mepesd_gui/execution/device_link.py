"""A pool worker's side of the device process. Calls go through the parent, on the pipes that a worker already has."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass
from typing import Concatenate, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

ROLE = "MEPESD_WORKER_ROLE"  # in a worker's environment
UNPOOLED, CPU_POOL, DEVICE_POOL = "unpooled", "cpu pool", "device pool"


@dataclass(frozen=True)
class DeviceCall:
    request: bytes  # pickled apart, so that the parent imports nothing to pass it on
    waits: bool  # for the device, if another worker has it


@dataclass(frozen=True)
class DeviceReply:
    result: bytes | None  # None: the worker does this piece itself
    again: bool = True  # whether it is worth asking for the next


@dataclass
class _Link:
    pooled: bool = False
    exchange: Callable[[DeviceCall], bytes] | None = None


_link = _Link()


def connect(role: str, exchange: Callable[[DeviceCall], bytes]) -> None:
    _link.pooled, _link.exchange = role != UNPOOLED, exchange if role == DEVICE_POOL else None


def in_pool() -> bool:
    """A pool's workers never open a context of their own."""
    return _link.pooled


def has_device() -> bool:
    return _link.exchange is not None


def _ask(work: Callable[..., Result], arguments: object, keywords: object, waits: bool) -> Result | None:
    if _link.exchange is None:
        return None
    reply: DeviceReply = pickle.loads(_link.exchange(DeviceCall(pickle.dumps((work, arguments, keywords)), waits)))
    if not reply.again:
        _link.exchange = None
    return None if reply.result is None else pickle.loads(reply.result)


def on_device(
    work: Callable[Concatenate[str, Arguments], Result], *arguments: Arguments.args, **keywords: Arguments.kwargs
) -> Result | None:
    """Run a module-level function in the device process, with the device's name before the arguments.

    None means that there is no such process or that it failed, and the caller does the work on the CPU.
    """
    return _ask(work, arguments, keywords, True)


def on_idle_device(
    work: Callable[Concatenate[str, Arguments], Result], *arguments: Arguments.args, **keywords: Arguments.kwargs
) -> Result | None:
    """The same, but None also while the device is busy: for work that a core does nearly as fast."""
    return _ask(work, arguments, keywords, False)


def carry_out(device: str, request: bytes) -> bytes:
    """Runs in the device process."""
    work, arguments, keywords = pickle.loads(request)
    return pickle.dumps(work(device, *arguments, **keywords))
