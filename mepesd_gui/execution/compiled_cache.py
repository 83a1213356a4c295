"""Give numba somewhere to keep compiled code. With nowhere to write, it refuses a cached function."""

import atexit
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs

from mepesd_gui.records.release import program_version

_SHIPPED = Path(__file__).parents[2] / "mepesd-compiled"  # only the bundle has it; see packaging/build.sh
_LEVEL_3 = {"avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe"}
_LEVELS = {"x86-64-v4": _LEVEL_3 | {f"avx512{each}" for each in ("f", "bw", "cd", "dq", "vl")}, "x86-64-v3": _LEVEL_3}


def processor_levels() -> list[str]:
    """LLVM's names for the families of processors that this one belongs to, the fastest first."""
    from llvmlite.binding import get_host_cpu_features

    features = {name for name, is_present in get_host_cpu_features().items() if is_present}
    return [level for level, needed in _LEVELS.items() if needed <= features] or ["generic"]


def portable_settings(folder: Path) -> dict[str, str]:
    """With these, the code that numba keeps in `folder` also serves another installation on a similar processor."""
    return {
        "NUMBA_CACHE_DIR": str(folder),
        "NUMBA_CACHE_LOCATOR_CLASSES": "mepesd_gui.execution.portable_cache.PortableLocator",
        "NUMBA_CPU_NAME": processor_levels()[0],
        "NUMBA_CPU_FEATURES": "",
    }


def _can_be_made(folder: Path) -> bool:
    nearest = next(each for each in (folder, *folder.parents) if os.path.lexists(each))
    return nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)


def _private_folder() -> Path:
    """Private and new, since numba runs what it finds in its cache."""
    folder = tempfile.mkdtemp(prefix="mepesd-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def _copy_of_shipped(parent: Path) -> Path:
    """numba adds to its cache, and the bundle may be read-only. The copy appears whole or not at all."""
    if not (folder := parent / f"mepesd-{program_version()}").exists():
        parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=parent) as partial:
            for file in _SHIPPED.iterdir():
                shutil.copyfile(file, Path(partial, file.name))
            with suppress(OSError):  # another instance was quicker
                Path(partial).rename(folder)
    return folder


def ensure_cache_folder() -> None:
    """Call before numba is imported. Workers inherit the choice."""
    chosen = [Path(folder).absolute()] if (folder := os.environ.get("NUMBA_CACHE_DIR")) else []
    writable = next(filter(_can_be_made, [*chosen, platformdirs.user_cache_path("numba").absolute()]), None)
    if _SHIPPED.is_dir():
        with suppress(OSError):  # such as a full disk, which only makes the start slow
            os.environ |= portable_settings(_copy_of_shipped(writable or _private_folder()))
    elif not (writable or _can_be_made(Path(__file__).with_name("__pycache__"))):
        os.environ["NUMBA_CACHE_DIR"] = str(_private_folder())
