"""Run the real Steghide and OutGuess. Only training and evaluation need them, and only on public covers."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from mepesd_gui.records.errors import MepesdError, UnusableImage

TOOLS = ("steghide", "outguess")


def _run(folder: str, *command: str) -> bytes:
    if shutil.which(command[0]) is None:
        raise MepesdError(f"{command[0]} is not installed. On Debian: apt-get install {command[0]}")
    done = subprocess.run(command, cwd=folder, input=b"n", capture_output=True, timeout=300, start_new_session=True)
    return done.stdout + done.stderr


def hide(tool: str, jpeg: bytes, share: float, rng: np.random.Generator, quality: int = 70) -> bytes:
    """Fill `share` of the tool's stated capacity with random bytes, under a random key.

    OutGuess saves the picture again at `quality`, which it raises to 75 if it is lower.
    """
    key = rng.bytes(8).hex()
    with tempfile.TemporaryDirectory(prefix="mepesd-") as folder:
        message, stego = Path(folder, "message"), Path(folder, "stego.jpg")
        Path(folder, "cover.jpg").write_bytes(jpeg)
        if tool == "steghide":
            command = [
                "steghide",
                "embed",
                "-cf",
                "cover.jpg",
                "-ef",
                "message",
                "-sf",
                "stego.jpg",
                "-p",
                key,
                "-f",
                "-Z",
            ]
            found = re.search(rb"capacity: ([\d.]+) (\w)", _run(folder, "steghide", "info", "cover.jpg"))
            capacity = float(found[1]) * {b"K": 1 << 10, b"M": 1 << 20}.get(found[2], 1) if found else 0
        else:
            command = ["outguess", "-p", str(quality), "-k", key, "-d", "message", "cover.jpg", "stego.jpg"]
            message.write_bytes(b"?")
            found = re.search(rb"Correctable message size: (\d+)", _run(folder, *command[:-1], "probe.jpg"))
            capacity = int(found[1]) / 8 if found else 0
        if not 0 < capacity < len(jpeg) * 8:
            raise UnusableImage(f"{tool} finds no room in this image")
        message.write_bytes(rng.bytes(max(1, int(capacity * share))))
        _run(folder, *command)
        if not stego.exists() or not stego.stat().st_size:
            raise UnusableImage(f"{tool} could not embed in this image")
        return stego.read_bytes()
