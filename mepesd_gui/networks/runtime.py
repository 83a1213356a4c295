"""Put networks on a device and run them there."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from mepesd_gui.networks.weights import Weights
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.errors import MepesdError

Network = TypeVar("Network", bound=nn.Module)
Result = TypeVar("Result")

# TF32 would make scores depend on the card.
torch.backends.cuda.matmul.allow_tf32 = False
torch.backends.cudnn.allow_tf32 = False


def pick_device(wanted: str = "auto") -> str:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if wanted == "auto":
        return next(name for name, available in present.items() if available)
    if not present.get(wanted):
        raise MepesdError(f"This machine has no {wanted} device that torch can use.")
    return wanted


def mixed_precision(network: nn.Module) -> torch.autocast:
    """For a training step's forward pass: bfloat16 where the CPU has instructions for it, and float32 elsewhere.

    bfloat16 keeps 8 bits, which loses a change of 1 in a bright pixel. So filter pixels under `full_precision`.
    """
    return torch.autocast("cpu", torch.bfloat16, enabled=on_cpu(network) and torch.cpu._is_avx512_bf16_supported())


def full_precision() -> torch.autocast:
    """Suspends `mixed_precision`."""
    return torch.autocast("cpu", enabled=False)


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
    device = next(network.parameters()).device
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
    raise MepesdError("The graphics card is out of memory. Analyse on the CPU instead.")


def on_cpu(network: nn.Module) -> bool:
    return next(network.parameters()).device.type == "cpu"


def run_batched(network: nn.Module, *inputs: Array, batch: int, axis: int = 0) -> Array:
    """`batch` suits a CPU's cache; a GPU takes many times more at once."""

    def work(size: int) -> Array:
        batches = (
            [tensor_for(network, each[start : start + size]) for each in inputs]
            for start in range(0, len(inputs[0]), size)
        )
        return np.concatenate([network(*tensors).cpu().numpy() for tensors in batches], axis=axis)

    with torch.inference_mode():
        return halving(work, batch if on_cpu(network) else 32 * batch)
