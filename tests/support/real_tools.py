"""Run the real Steghide and OutGuess. Only training and evaluation need them, and only on public covers."""

import io
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from mepesd_gui.embedding.methods import room
from mepesd_gui.imaging.decode import decode
from mepesd_gui.records.errors import MepesdError, UnusableImage

TOOLS = ("steghide", "outguess")
_MOST_SECONDS = 300
_LEAST_OUTGUESS_QUALITY = 75
_MOST_CUTS, _CUT = 16, 0.025  # of the height


def _run(folder: Path, *command: str) -> bytes:
    if shutil.which(command[0]) is None:
        raise MepesdError(f"{command[0]} is not installed. On Debian: apt-get install {command[0]}")
    try:
        done = subprocess.run(
            command, cwd=folder, input=b"n", capture_output=True, timeout=_MOST_SECONDS, start_new_session=True
        )
    except subprocess.TimeoutExpired:
        raise UnusableImage(f"{command[0]} took over {_MOST_SECONDS} seconds on this image") from None
    return done.stdout + done.stderr


def _write_message(folder: Path, tool: str, capacity: float, share: float, rng: np.random.Generator) -> None:
    if not capacity:
        raise UnusableImage(f"{tool} finds no room in this image")
    (folder / "message").write_bytes(rng.bytes(max(1, int(capacity * share))))


def _steghide(folder: Path, jpeg: bytes, share: float, key: str, rng: np.random.Generator) -> None:
    (folder / "cover.jpg").write_bytes(jpeg)
    found = re.search(rb"capacity: ([\d.]+) (\w)", _run(folder, "steghide", "info", "cover.jpg"))
    capacity = float(found[1]) * {b"K": 1 << 10, b"M": 1 << 20}.get(found[2], 1) if found else 0
    _write_message(folder, "steghide", capacity, share, rng)
    _run(folder, "steghide", "embed", "-cf", "cover.jpg", "-ef", "message", "-sf", "stego.jpg", "-p", key, "-f", "-Z")


def _outguess(folder: Path, jpeg: bytes, share: float, key: str, rng: np.random.Generator, quality: int) -> None:
    """OutGuess's own sum for its capacity overflows 32 bits in photos from about a megapixel, so it is made here.

    Where the overflow makes the tool refuse the message, rows are cut off the bottom until the sum wraps elsewhere.
    """
    whole = Image.open(io.BytesIO(jpeg)).convert("RGB")
    for cuts in range(_MOST_CUTS):
        cover, saved = whole.crop((0, 0, whole.width, round(whole.height * (1 - cuts * _CUT)))), io.BytesIO()
        cover.save(folder / "cover.ppm")
        cover.save(saved, "JPEG", quality=quality)
        _write_message(folder, "outguess", room("outguess", decode(saved.getvalue())), share, rng)
        said = _run(folder, "outguess", "-p", str(quality), "-k", key, "-d", "message", "cover.ppm", "stego.jpg")
        if b"larger than correctable" not in said:
            return


def hide(tool: str, jpeg: bytes, share: float, rng: np.random.Generator, quality: int = 70) -> bytes:
    """Fill `share` of the tool's capacity with random bytes, under a random key.

    OutGuess saves the picture again at `quality`, which it raises to 75 if it is lower.
    """
    key = rng.bytes(8).hex()
    with tempfile.TemporaryDirectory(prefix="mepesd-") as name:
        if tool == "steghide":
            _steghide(Path(name), jpeg, share, key, rng)
        else:
            _outguess(Path(name), jpeg, share, key, rng, max(quality, _LEAST_OUTGUESS_QUALITY))
        stego = Path(name, "stego.jpg")
        if not stego.exists() or not stego.stat().st_size:
            raise UnusableImage(f"{tool} could not embed in this image")
        return stego.read_bytes()
