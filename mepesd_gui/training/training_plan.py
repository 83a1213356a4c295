"""How long training will take, and what it takes to resume it."""

import json
from dataclasses import asdict
from pathlib import Path

from mepesd_gui.execution.pool import default_workers
from mepesd_gui.networks.model_library import data_folder
from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.training import TrainingSettings, Variant

_PLAN = "unfinished.json"
# Seconds on one core of a 2021 server, for 256x256 covers; JPEG covers are taken to be 400x533.
_TWIN_SECONDS = 0.15
_IMAGE_SECONDS = {"grey": 0.055, "colour": 0.15, "jpeg": 0.06}


def check_plan(settings: TrainingSettings) -> None:
    """Refuse choices that would be ignored."""
    if settings.continued and (not settings.model.steps or settings.variant != Variant()):
        raise MepesdError("--continue needs a network as the --part, and keeps that network's variant.")
    if settings.taught and (not settings.model.has_backbones or not settings.takes_steps):
        raise MepesdError("--teach needs an extractor as the --part, with a network as its backbone.")
    if settings.minutes and (settings.steps or not settings.takes_steps):
        raise MepesdError("--minutes needs a network that is trained by steps, and takes the place of --steps.")


def note_plan(settings: TrainingSettings) -> None:
    (settings.out / _PLAN).write_text(json.dumps(asdict(settings), default=str), "utf-8")


def clear_plan(settings: TrainingSettings) -> None:
    (settings.out / _PLAN).unlink(missing_ok=True)


def unfinished() -> TrainingSettings | None:
    """The latest training in the data folder, if it was stopped."""
    for path in sorted((data_folder() / "models").glob(f"*/{_PLAN}"))[-1:]:
        plan = json.loads(path.read_text("utf-8"))
        plan |= {name: tuple(plan[name]) for name in ("methods", "payloads")}
        plan |= {
            "covers": tuple(map(Path, plan["covers"])),
            "out": path.parent,
            "base": plan["base"] and Path(plan["base"]),
        }
        return TrainingSettings(**plan | {"variant": Variant(**plan["variant"])})
    return None


def time_estimate(settings: TrainingSettings, monitor: Monitor) -> str:
    files = 0
    for folder in settings.covers:
        if not folder.is_dir():
            return "That folder does not exist."
        for path in folder.rglob("*"):
            monitor.check()
            files += path.is_file()
    workers = settings.workers or default_workers()
    if settings.minutes:
        seconds = 20 + 60 * settings.minutes / workers**0.6
    elif settings.model.steps and not settings.takes_steps:
        seconds = 20 + files * _TWIN_SECONDS / workers**0.6
    elif settings.model.steps:
        seconds = settings.network_steps * settings.model.steps.seconds / workers**0.6
    else:
        passes = 3 * files + 2 * min(4 * files, 2000 if settings.preset == "thorough" else 700)
        seconds = 20 + passes * _IMAGE_SECONDS[settings.domain or "grey"] / workers
    return (
        f"{files:,} files: roughly {max(1, round(seconds / 60))} min on {workers} cores. Large images take up to "
        "four times as long."
    )
