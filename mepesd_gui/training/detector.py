"""Train the default detector for one domain, or the residual detector, and compare it with the one in use."""

import platform
import shutil
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from mepesd_gui.execution.device_process import DeviceProcess
from mepesd_gui.execution.pool import WorkerPool, default_workers
from mepesd_gui.networks.weights import ModelSet, is_saved, save_model
from mepesd_gui.records.arrays import stable_number
from mepesd_gui.records.domains import DOMAINS, Domain
from mepesd_gui.records.errors import MepesdError, ModelError
from mepesd_gui.records.methods import METHODS, Target, family_of
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.training import TrainingSettings
from mepesd_gui.statistics.learned.model import DetectorModel
from mepesd_gui.training.covers import CoverFile, list_covers, require
from mepesd_gui.training.fitting import Group, Tuning, fit_detector
from mepesd_gui.training.groups import Budget, collect, heavy_targets, plan
from mepesd_gui.training.total_error import total_error

_THOROUGH = {"grey": Budget(130, 5, faint_twins=3), "colour": Budget(110, 3), "jpeg": Budget(300, 2)}
_QUICK = {"grey": Budget(60, 2), "colour": Budget(30, 1), "jpeg": Budget(90, 2)}
TUNING = {
    "grey": Tuning(0.012, 1.0, 0.01, gated=True),
    "colour": Tuning(0.02, 1.0),
    "jpeg": Tuning(0.001, 1.0, 0.07),
    "residuals": Tuning(0.05, 1.0),
}
_RESIDUAL_TARGETS, _RESIDUAL_BUDGET = (Target("s-uniward", 0.3),), Budget(0, 1)
_GROUP_SECONDS = 1800


def _targets(settings: TrainingSettings, domain: Domain) -> list[Target]:
    """Those that verdicts need, then the analyst's."""
    targets = [family.target for family in domain.families if family.trained_steps]
    if settings.part == "residuals":
        targets = list(_RESIDUAL_TARGETS)
    elif settings.preset == "thorough":
        targets = list(domain.thorough_targets)
    fitting = [name for name, each in METHODS.items() if each.jpeg == METHODS[domain.reference.method].jpeg]
    for method in settings.methods or [domain.reference.method] * bool(settings.payloads):
        if method not in fitting:
            raise MepesdError(f"{method} is not a method for {domain.name} images. Choose from: {', '.join(fitting)}.")
        targets += [Target(method, payload) for payload in settings.payloads or (0.2,)]
    if not all(0 < target.payload <= 1 for target in targets):
        raise MepesdError("A payload must be above 0 and at most 1.")
    return list(dict.fromkeys(targets))


def training_groups(
    settings: TrainingSettings, monitor: Monitor
) -> tuple[str, list[Target], list[CoverFile], list[Group]]:
    """The domain, the targets, the covers and their features."""
    with DeviceProcess(settings.device) as gpu, WorkerPool(settings.workers, _GROUP_SECONDS, gpu) as pool:
        covers = require(list_covers(settings.covers, pool, monitor, settings.limit), "images")
        domain = (
            "grey"
            if settings.part == "residuals"
            else settings.domain or Counter(cover.domain for cover in covers).most_common(1)[0][0]
        )
        targets = _targets(settings, DOMAINS[domain])
        budget = (
            _RESIDUAL_BUDGET
            if settings.part == "residuals"
            else (_THOROUGH if settings.preset == "thorough" else _QUICK)[domain]
        )
        budget = replace(budget, simulated_groups=min(budget.simulated_groups, len(covers) // 3))
        kind = "residuals" if settings.part == "residuals" else "combined"
        plans = plan(kind, domain, covers, targets, budget, settings.seed)
        groups = collect(plans, ModelSet(settings.base), settings.device, pool, settings.out / "features", monitor)
    targets = list(dict.fromkeys([*targets, *heavy_targets(kind, domain)]))
    if len({group.unit for group in groups}) < 5 or any(
        all(target not in group.shifts for group in groups) for target in targets
    ):
        raise MepesdError(
            f"Too few of the covers are {domain} photographs to train on. Add more, or choose fewer methods."
        )
    return domain, targets, covers, groups


def _error(model: DetectorModel, groups: Sequence[Group], target: Target) -> float:
    """P_E on single images, along the direction that the model would use for the target's family."""
    families = [family_of(each.method) for each in model.targets]
    number = model.targets.index(target) if target in model.targets else families.index(family_of(target.method))
    covers, stegos = [], []
    for group in groups:
        vectors = model.projection(group.covers)
        reference = model.reference_for(group.stratum, group.table)
        direction = np.linalg.solve(reference.within + reference.between, reference.shifts[number])
        direction /= np.sqrt(direction @ reference.shifts[number]) + 1e-12
        covers.append((vectors - reference.mean) @ direction)
        stegos.append((model.projection(group.covers + group.shifts[target]) - reference.mean) @ direction)
    return total_error(np.concatenate(covers), np.concatenate(stegos))


def _compare(
    domain: str,
    groups: list[Group],
    targets: list[Target],
    tuning: Tuning,
    current: DetectorModel | None,
    monitor: Monitor,
) -> str:
    """Fit without a fifth of the units, and score both models on that fifth."""
    usable = [group for group in groups if targets[0] in group.shifts]
    usable = [group for group in usable if group.collection] or usable
    units = sorted({group.unit for group in usable}, key=stable_number)
    held_units = set(units[::5])
    held = [group for group in usable if group.unit in held_units]
    trial = fit_detector(domain, [group for group in groups if group.unit not in held_units], targets, tuning, monitor)
    method, payload = targets[0]
    text = (
        f"{METHODS[method].label} at {METHODS[method].amount(payload)}, "
        f"{sum(len(group.covers) for group in held)} pairs: error {_error(trial, held, targets[0]):.3f}"
    )
    return text + (
        f" with the new model, {_error(current, held, targets[0]):.3f} with the current one (lower is better)"
        if current
        else ""
    )


def train_detector(settings: TrainingSettings, monitor: Monitor) -> str:
    started, base = time.monotonic(), ModelSet(settings.base)
    domain, targets, covers, groups = training_groups(settings, monitor)
    name, tuning = (
        ("residuals", TUNING["residuals"]) if settings.part == "residuals" else (f"detector-{domain}", TUNING[domain])
    )
    if is_saved(settings.out, name):
        raise ModelError(f"{settings.out} already holds {name}, and models are never overwritten.")
    cover_model = base.sha256(DOMAINS[domain].cover_model) if settings.part == "detector" else ""
    blocks = DOMAINS[domain].blocks
    current = DetectorModel.from_weights(base.load(name)) if base.has(name) else None
    with threadpool_limits(settings.workers or default_workers()):
        figures = _compare(
            domain,
            groups,
            targets,
            tuning,
            current if current and (current.cover_model, current.blocks) == (cover_model, blocks) else None,
            monitor,
        )
        model = replace(fit_detector(domain, groups, targets, tuning, monitor), blocks=blocks, cover_model=cover_model)
    real, simulated = (
        sum(len(group.covers) for group in groups if bool(group.collection) == wanted) for wanted in (True, False)
    )
    card = {
        "Data": (
            f"{real} images as they are and {simulated} with simulated processing, from {len(covers)} "
            f"photographs. {settings.credit}"
        ),
        "Trained on": ", ".join(map(str, targets)),
        "Command": f"`{settings.command}`",
        "Training": f"{(time.monotonic() - started) / 60:.0f} minutes since it was last started ({platform.machine()})",
        "On the held-back images": f"{figures}. The saved model was then fitted on all images.",
    }
    save_model(settings.out, name, model.to_weights(), card)
    shutil.rmtree(settings.out / "features")
    return figures
