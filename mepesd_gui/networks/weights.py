"""Model files: safetensors, each beside a JSON record of its hash and a card that tells people how it was made."""

import hashlib
import json
import re
import shutil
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
_WEIGHTS, _RECORD, _CARD = ".safetensors", ".json", ".md"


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


def is_saved(folder: Path, name: str) -> bool:
    """Weights whose hash is recorded nowhere are unfinished."""
    return any((folder / f"{name}{suffix}").exists() for suffix in (_RECORD, _CARD))


def saved_names(folder: Path) -> set[str]:
    names = {path.stem for suffix in (_WEIGHTS, _CARD) for path in folder.glob(f"*{suffix}")}
    return {name for name in names if is_saved(folder, name)}


def save_model(folder: Path, name: str, weights: Weights, card: Mapping[str, object]) -> None:
    path = folder / f"{name}{_WEIGHTS}"
    if is_saved(folder, name):
        raise ModelError(f"{path} exists, and models are never overwritten.")
    folder.mkdir(parents=True, exist_ok=True)
    write_weights(path, weights)
    sha256 = hashlib.sha256(path.read_bytes()).hexdigest()
    lines = {**card, "SHA-256": sha256}
    text = f"# {name}\n\n" + "".join(f"- **{label}:** {value}\n" for label, value in lines.items())
    path.with_suffix(_CARD).write_text(text, "utf-8", "backslashreplace")
    partial = path.with_suffix(".partial")
    partial.write_text(json.dumps({"sha256": sha256}) + "\n", "utf-8")
    partial.replace(path.with_suffix(_RECORD))


def copy_model(source: Path, name: str, folder: Path) -> None:
    """Does nothing if the source lacks the weights."""
    if (source / f"{name}{_WEIGHTS}").exists():
        for suffix in (_WEIGHTS, _CARD, _RECORD):
            if (path := source / f"{name}{suffix}").exists():
                shutil.copy(path, folder)


def shipped_folder() -> Path:
    return Path(str(files("mepesd_models")))


@dataclass(frozen=True)
class ModelSet:
    """The shipped models, with those in `folder` taking their place."""

    folder: Path | None = None

    def replaces(self, name: str) -> bool:
        if self.folder is not None and not self.folder.is_dir():
            raise ModelError(f"The model folder {self.folder} is missing.")
        return self.folder is not None and is_saved(self.folder, name)

    def path(self, name: str) -> Path:
        return (self.folder if self.folder and self.replaces(name) else shipped_folder()) / f"{name}{_WEIGHTS}"

    def has(self, name: str) -> bool:
        return is_saved(self.path(name).parent, name)

    def card(self, name: str) -> dict[str, str]:
        """Empty if the card was deleted."""
        path = self.path(name).with_suffix(_CARD)
        text = path.read_text("utf-8") if path.exists() else ""
        return dict(re.findall(r"^- \*\*(.+?):\*\* (.*)$", text, re.MULTILINE))

    def _recorded_hash(self, name: str) -> str | None:
        """The models that earlier releases saved have it only on their cards."""
        record = self.path(name).with_suffix(_RECORD)
        if not record.exists() and self.has(name):
            return self.card(name).get("SHA-256")
        try:
            return str(json.loads(record.read_bytes())["sha256"])
        except (ValueError, KeyError, TypeError):
            raise ModelError(f"The model file {record} is damaged. Restore it or reinstall MEPESD.") from None

    def sha256(self, name: str) -> str:
        """The model's hash, after checking it against the recorded one."""
        path = self.path(name)
        try:
            actual, recorded = hashlib.sha256(path.read_bytes()).hexdigest(), self._recorded_hash(name)
        except FileNotFoundError as error:
            raise ModelError(f"The model file {error.filename} is missing. Restore it or reinstall MEPESD.") from None
        if actual != recorded:
            raise ModelError(
                f"The model file {path} was altered: its hash is not the recorded one. Restore it or reinstall MEPESD."
            )
        return actual

    def load(self, name: str) -> Weights:
        self.sha256(name)
        return read_weights(self.path(name))
