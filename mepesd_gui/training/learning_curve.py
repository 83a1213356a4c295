"""A quick fit to the groups described so far, to show whether more covers are still helping."""

from collections.abc import Sequence

import numpy as np

from mepesd_gui.records.arrays import Array
from mepesd_gui.records.methods import Target
from mepesd_gui.training.fitting import Group
from mepesd_gui.training.total_error import total_error

_MOST_GROUPS = 40


def learning_point(groups: Sequence[Group], target: Target) -> dict[str, float]:
    """The squared loss of a ridge regression, and its error on a quarter of the units. Empty if there are too few."""
    usable = [group for group in groups if target in group.shifts][:_MOST_GROUPS]
    held_units = list(dict.fromkeys(group.unit for group in usable))[1::4]
    if not held_units:
        return {}

    def pairs(held: bool) -> Array:
        chosen = [group for group in usable if (group.unit in held_units) == held]
        return np.concatenate(
            [group.covers for group in chosen] + [group.covers + group.shifts[target] for group in chosen]
        )

    training = pairs(False)
    centre, labels = training.mean(axis=0), np.repeat([-1.0, 1.0], len(training) // 2)
    gram = (training - centre) @ (training - centre).T
    dual = np.linalg.solve(gram + (0.02 * gram.diagonal().mean() + 1e-12) * np.eye(len(gram)), labels)
    scores = (pairs(True) - centre) @ ((training - centre).T @ dual)
    return {"loss": float(np.mean((gram @ dual - labels) ** 2)), "validation": total_error(*np.split(scores, 2))}
