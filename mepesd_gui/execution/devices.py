"""Find a GPU that works. torch says that one is available even when its build has no code for the card."""

import ctypes
import sys
from pathlib import Path

from mepesd_gui.records.errors import MepesdError


def has_gpu_driver() -> bool:
    """Quick, since it needs no torch. On a Mac, Metal is always there."""
    if sys.platform == "darwin" or Path("/dev/kfd").exists():  # AMD's ROCm, which torch also calls cuda
        return True
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return True


def _fault(device: str) -> str:
    """What goes wrong in a convolution and a matrix product with a known answer, or nothing."""
    import torch

    try:
        ones = torch.ones(1, 2, 6, 6, device=device)
        sums = torch.nn.functional.conv2d(ones, ones[..., :3, :3])[0, 0]
        return "" if torch.allclose((sums @ sums).cpu(), torch.tensor(4.0 * 18 * 18)) else "it gave a wrong answer"
    except Exception as error:  # torch and its libraries raise many kinds
        return str(error).strip().partition("\n")[0] or type(error).__name__


def working_device(wanted: str) -> tuple[str, str]:
    """The device, and a message for the analyst if `auto` had to pass over a GPU. This opens a context on it."""
    import torch

    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    device = next(name for name, there in present.items() if there) if wanted == "auto" else wanted
    if not present.get(device):
        raise MepesdError(f"This machine has no {wanted} device that torch can use.")
    if device == "cpu" or not (fault := _fault(device)):
        return device, ""
    if wanted != "auto":
        raise MepesdError(f"The {device} device does not work ({fault}). Use --device cpu.")
    return "cpu", f"The {device} device does not work ({fault}), so the CPU is used."
