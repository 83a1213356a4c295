"""Model files: safetensors, each beside a card that says how it was made and holds its hash."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import numpy as safetensors

from mepesd_gui.records.arrays import Array
from mepesd_gui.records.errors import ModelError

FORMAT_VERSION = 1
_HEADER = "__settings__"


@dataclass(frozen=True)
class Weights:
    arrays: dict[str, Array]
    settings: dict[str, Any]


def write_weights(path: Path, weights: Weights) -> None:
    header = json.dumps({"format": FORMAT_VERSION, **weights.settings}, sort_keys=True).encode()
    arrays = {name: np.asarray(array, order="C") for name, array in weights.arrays.items()}
    partial = path.with_suffix(".partial")
    partial.write_bytes(safetensors.save({**arrays, _HEADER: np.frombuffer(header, np.uint8)}))
    partial.replace(path)


def read_weights(path: Path) -> Weights:
    arrays = safetensors.load(path.read_bytes())
    settings = json.loads(arrays.pop(_HEADER).tobytes())
    if settings.pop("format") > FORMAT_VERSION:
        raise ModelError(f"{path} was made by a newer version of MEPESD.")
    return Weights(arrays, settings)


def save_model(folder: Path, name: str, weights: Weights, card: Mapping[str, object]) -> None:
    """The card is written last: a model without one is unfinished."""
    path = folder / f"{name}.safetensors"
    if path.with_suffix(".md").exists():
        raise ModelError(f"{path} exists, and models are never overwritten.")
    folder.mkdir(parents=True, exist_ok=True)
    write_weights(path, weights)
    lines = {**card, "SHA-256": hashlib.sha256(path.read_bytes()).hexdigest()}
    text = f"# {name}\n\n" + "".join(f"- **{label}:** {value}\n" for label, value in lines.items())
    path.with_suffix(".md").write_text(text, "utf-8", "backslashreplace")


def shipped_folder() -> Path:
    return Path(str(files("mepesd_models")))


@dataclass(frozen=True)
class ModelSet:
    """The shipped models, with those in `folder` taking their place."""

    folder: Path | None = None

    def replaces(self, name: str) -> bool:
        if self.folder is not None and not self.folder.is_dir():
            raise ModelError(f"The model folder {self.folder} is missing.")
        return self.folder is not None and (self.folder / f"{name}.md").exists()

    def path(self, name: str) -> Path:
        return (self.folder if self.folder and self.replaces(name) else shipped_folder()) / f"{name}.safetensors"

    def has(self, name: str) -> bool:
        return self.path(name).with_suffix(".md").exists()

    def card(self, name: str) -> dict[str, str]:
        text = self.path(name).with_suffix(".md").read_text("utf-8")
        return dict(re.findall(r"^- \*\*(.+?):\*\* (.*)$", text, re.MULTILINE))

    def sha256(self, name: str) -> str:
        """The model's hash, after checking it against the card."""
        path = self.path(name)
        try:
            actual, recorded = hashlib.sha256(path.read_bytes()).hexdigest(), self.card(name).get("SHA-256")
        except FileNotFoundError as error:
            raise ModelError(f"The model file {error.filename} is missing. Restore it or reinstall MEPESD.") from None
        if actual != recorded:
            raise ModelError(
                f"The model file {path} was altered: its hash is not the one on its card. Restore it or "
                "reinstall MEPESD."
            )
        return actual

    def load(self, name: str) -> Weights:
        self.sha256(name)
        return read_weights(self.path(name))
