"""Give numba somewhere to keep compiled code. With nowhere to write, it refuses to import a cached function."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

import platformdirs


def _can_be_made(folder: Path) -> bool:
    nearest = next(each for each in (folder, *folder.parents) if os.path.lexists(each))
    return nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)


def ensure_cache_folder() -> None:
    """Call before numba is imported. Workers inherit the choice."""
    chosen = [Path(folder).absolute()] if (folder := os.environ.get("NUMBA_CACHE_DIR")) else []
    usual = [Path(__file__).with_name("__pycache__"), platformdirs.user_cache_path("numba").absolute()]
    if not any(map(_can_be_made, chosen + usual)):
        # Private and new, since numba runs what it finds in its cache.
        os.environ["NUMBA_CACHE_DIR"] = private = tempfile.mkdtemp(prefix="mepesd-")
        atexit.register(shutil.rmtree, private, ignore_errors=True)
