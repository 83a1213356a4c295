"""A pool worker's side of the device process. Calls go through the parent, on the pipes that a worker already has."""

import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

if TYPE_CHECKING:
    from mepesd_gui.records.arrays import Array

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

ROLE = "MEPESD_WORKER_ROLE"  # in a worker's environment
UNPOOLED, CPU_POOL, DEVICE_POOL = "unpooled", "cpu pool", "device pool"


@dataclass(frozen=True)
class DeviceCall:
    request: bytes  # pickled apart, so that the parent imports nothing to pass it on
    batch: bytes | None = None  # waiting calls that agree in this are run as one; `request` then holds only the inputs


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


def _ask(call: Callable[[], DeviceCall]) -> Any:
    if _link.exchange is None:
        return None
    reply: DeviceReply = pickle.loads(_link.exchange(call()))
    if not reply.again:
        _link.exchange = None
    return None if reply.result is None else pickle.loads(reply.result)


def on_idle_device(
    work: Callable[Concatenate[str, Arguments], Result], *arguments: Arguments.args, **keywords: Arguments.kwargs
) -> Result | None:
    """Run a module-level function in the device process, with the device's name before the arguments.

    None means that there is no such process, or that it is busy or failed. The caller then does the work on the CPU.
    """
    return _ask(lambda: DeviceCall(pickle.dumps((work, arguments, keywords))))


def in_a_batch(
    work: Callable[..., "Array"], *arguments: object, inputs: Sequence["Array"], axis: int
) -> "Array | None":
    """The same, but it waits its turn, and is joined with other files' calls of the same work, arguments and shapes.

    Each array of `inputs` has one entry for each tile along its first axis, and the result has them along `axis`.
    """
    shapes = [each.shape[1:] for each in inputs]
    return _ask(lambda: DeviceCall(pickle.dumps(inputs, 5), pickle.dumps((work, arguments, axis, shapes))))


def carry_out_batch(device: str, batch: bytes, requests: Sequence[bytes]) -> list[bytes]:
    """Runs in the device process."""
    import numpy as np

    (work, arguments, axis, _), inputs = pickle.loads(batch), [pickle.loads(each) for each in requests]
    result = work(device, *arguments, *map(np.concatenate, zip(*inputs, strict=True)))
    ends = np.cumsum([len(each[0]) for each in inputs])
    return [pickle.dumps(each) for each in np.split(result, ends[:-1], axis)]


def carry_out(device: str, request: bytes) -> bytes:
    """Runs in the device process."""
    work, arguments, keywords = pickle.loads(request)
    return pickle.dumps(work(device, *arguments, **keywords))
