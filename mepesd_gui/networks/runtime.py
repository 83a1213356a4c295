"""Put networks on a device and run them there."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor, nn

from mepesd_gui.execution.device_link import in_a_batch
from mepesd_gui.execution.devices import working_device
from mepesd_gui.networks.weights import Weights
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.errors import MepesdError

Network = TypeVar("Network", bound=nn.Module)
Result = TypeVar("Result")
Loader = Callable[[str], nn.Module]  # gives a network on the named device; it must pickle

_GPU_BATCHES = 32  # a GPU takes so many of a CPU's batches at once
_shared: WeakKeyDictionary[nn.Module, tuple[Loader, str]] = WeakKeyDictionary()  # and each layer's path in it

# TF32 would make scores depend on the card.
torch.backends.cuda.matmul.allow_tf32 = False
torch.backends.cudnn.allow_tf32 = False


@cache
def pick_device(wanted: str = "auto") -> str:
    """For a process that uses the device itself. A pool's workers share a DeviceProcess instead."""
    device, message = working_device(wanted)
    if message:
        logging.getLogger(__name__).warning(message)
    return device


def mixed_precision(network: nn.Module) -> torch.autocast:
    """For a training step's forward pass: bfloat16 where the device has instructions for it, and float32 elsewhere.

    bfloat16 keeps 8 bits, which loses a change of 1 in a bright pixel. So filter pixels under `full_precision`.
    """
    if device_of(network).type == "cuda":
        return torch.autocast("cuda", torch.bfloat16, enabled=torch.cuda.is_bf16_supported(including_emulation=False))
    return torch.autocast("cpu", torch.bfloat16, enabled=on_cpu(network) and torch.cpu._is_avx512_bf16_supported())


@contextmanager
def full_precision() -> Iterator[None]:
    """Suspends `mixed_precision`."""
    with torch.autocast("cpu", enabled=False), torch.autocast("cuda", enabled=False):
        yield


def to_weights(network: Any, **more: object) -> Weights:
    arrays = {name: tensor.detach().cpu().numpy() for name, tensor in network.state_dict().items()}
    return Weights(arrays, {"network": network.settings, **more})


def load_state(network: nn.Module, weights: Weights) -> None:
    network.load_state_dict({name: torch.from_numpy(array.copy()) for name, array in weights.arrays.items()})


def place(network: Network, device: str) -> Network:
    return network.to(device=device, memory_format=torch.channels_last)  # type: ignore[call-overload]


def restore(kind: Callable[..., Network], weights: Weights, device: str = "cpu") -> Network:
    network = kind(**weights.settings["network"])
    load_state(network, weights)
    return place(network, device).eval()


def tensor_for(network: nn.Module, array: Array) -> Tensor:
    device = device_of(network)
    tensor = torch.from_numpy(np.ascontiguousarray(array, np.float32))
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor.to(device)


def halving(work: Callable[[int], Result], batch: int) -> Result:
    """Do the work with this batch size, and with half of it whenever the device runs out of memory."""
    while batch:
        try:
            return work(batch)
        except RuntimeError as error:
            if "out of memory" not in str(error).lower():
                raise
            batch //= 2
    raise MepesdError("The graphics card is out of memory. Use --device cpu.")


def in_parts(work: Callable[..., Array], inputs: Sequence[Array], size: int, axis: int = 0) -> Array:
    """Do the work on so many rows of the inputs at a time, or on as many as the device has room for."""

    def joined(rows: int) -> Array:
        parts = ([each[start : start + rows] for each in inputs] for start in range(0, len(inputs[0]), rows))
        return np.concatenate([work(*part) for part in parts], axis=axis)

    with torch.inference_mode():
        return halving(joined, max(size, 1))


def device_of(network: nn.Module) -> torch.device:
    return next(network.parameters()).device


def on_cpu(network: nn.Module) -> bool:
    return device_of(network).type == "cpu"


def share(network: nn.Module, loader: Loader) -> None:
    """From now on `run_batched` gives the work of this network, or of a part of it, to the device process's copy."""
    _shared.update({part: (loader, path) for path, part in network.named_modules()})


def _run_copy(device: str, loader: Loader, path: str, batch: int, axis: int, *inputs: Array) -> Array:
    return run_batched(loader(device).get_submodule(path), *inputs, batch=batch, axis=axis)


def run_batched(network: nn.Module, *inputs: Array, batch: int, axis: int = 0) -> Array:
    """`batch` suits a CPU's cache."""
    if network in _shared:
        found = in_a_batch(_run_copy, *_shared[network], batch, axis, inputs=inputs, axis=axis)
        if found is not None:
            return found

    def work(*part: Array) -> Array:
        return np.asarray(network(*(tensor_for(network, each) for each in part)).cpu())

    return in_parts(work, inputs, batch if on_cpu(network) else _GPU_BATCHES * batch, axis)
