"""The analyst's own models: folders in their data directory, one of which may be in use."""

import os
import re
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_data_path

from mepesd_gui.networks.weights import ModelSet, copy_model, saved_names, shipped_folder
from mepesd_gui.records.errors import ModelError

_IN_USE = "models-in-use"
_COMPARED = re.compile(r"([\d,]+) pairs: error ([\d.]+) with the new model, ([\d.]+) with the current one")


class Comparison(NamedTuple):
    """The shares of held-back images that a model judged wrongly, and that the one in use at its training did."""

    pairs: int
    error: float
    former_error: float

    @property
    def is_worse(self) -> bool:
        return self.error > self.former_error

    @property
    def is_clearly_better(self) -> bool:
        """By more than the standard error of the difference."""
        variance = sum(each * (1 - each) for each in (self.error, self.former_error)) / (2 * self.pairs)
        return (self.former_error - self.error) ** 2 > variance and not self.is_worse


def comparison_in(figures: str) -> Comparison | None:
    """From the figures that a trainer returns and writes on the card. Only detectors are compared."""
    found = _COMPARED.search(figures)
    return Comparison(int(found[1].replace(",", "")), float(found[2]), float(found[3])) if found else None


def measured_worse(folder: Path) -> Comparison | None:
    """Of a model in the folder that is not in use already, and that erred more than the one it would replace."""
    models, current = ModelSet(folder), in_use().folder
    for name in sorted(saved_names(folder)):
        card = models.card(name)
        comparison = comparison_in(card.get("On the held-back images", ""))
        accepted = current is not None and current.is_dir() and ModelSet(current).card(name) == card
        if comparison and comparison.is_worse and not accepted:
            return comparison
    return None


def data_folder() -> Path:
    return Path(os.environ.get("MEPESD_DATA") or user_data_path("MEPESD", appauthor=False))


def new_folder() -> Path:
    stamp = datetime.now().strftime("%Y-%m-%d-%H%M%S")
    folders = (data_folder() / "models" / (f"{stamp}-{number}" if number else stamp) for number in count())
    return next(folder for folder in folders if not folder.exists())


def saved_folders() -> list[Path]:
    return sorted(folder for folder in (data_folder() / "models").glob("*/") if saved_names(folder))


def in_use() -> ModelSet:
    pointer = data_folder() / _IN_USE
    return ModelSet(Path(os.fsdecode(pointer.read_bytes())) if pointer.exists() else None)


def paper_models() -> ModelSet:
    """The shipped models, with the paper's own network as the extractor of lossless images."""
    return ModelSet(shipped_folder() / "paper")


def choose(folder: Path | None) -> ModelSet:
    """The models in `folder`, or those in use if it is None. The words `shipped` and `paper` name shipped ones."""
    if folder is None:
        return in_use()
    if str(folder) == "shipped":
        return ModelSet()
    if any(folder.glob("*.safetensors")):
        return ModelSet(folder.resolve())
    if str(folder) == "paper":
        return paper_models()
    raise ModelError(f"{folder} holds no models.")


def adopt(folder: Path | None) -> None:
    """Use these models for analyses from now on. None returns to the shipped ones."""
    pointer = data_folder() / _IN_USE
    if folder is None:
        pointer.unlink(missing_ok=True)
    else:
        pointer.parent.mkdir(parents=True, exist_ok=True)
        pointer.write_bytes(os.fsencode(folder.resolve()))


def inherit(base: ModelSet, folder: Path) -> None:
    """Copy the base's own models that `folder` lacks, so that it stands alone."""
    if base.folder:
        for name in saved_names(base.folder) - saved_names(folder):
            copy_model(base.folder, name, folder)
