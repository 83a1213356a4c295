"""Fit the gate that turns one image's score into a log-likelihood ratio, by logistic regression."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from mepesd_gui.records.arrays import Array, keyed_rng
from mepesd_gui.statistics.learned.tail import Gate, HeavyTail, with_ones

_UNITS, _ITERATIONS = 4, 150
_DECAY = 0.004  # by cross-validation; with much less, a few odd covers pass for stego


@dataclass(frozen=True)
class Examples:
    vectors: Array
    is_stego: Array
    weights: Array


def gate_loss(parameters: Array, inputs: Array, scores: Array, examples: Examples) -> tuple[float, Array]:
    """And its gradient. Each class counts for half, and biases do not decay."""
    gate, stego = _gate(parameters), examples.is_stego
    weights = examples.weights / (2 * np.where(stego, examples.weights[stego].sum(), examples.weights[~stego].sum()))
    activations = inputs @ gate.hidden
    units = with_ones(np.logaddexp(0, activations))
    log_gain, offset = (units @ gate.outputs).T
    gained = np.exp(log_gain) * scores
    errors = weights * (expit(gained + offset) - stego)
    by_output = np.stack([errors * gained, errors], axis=1)
    by_activation = by_output @ gate.outputs[:-1].T * expit(activations)
    loss = weights @ np.logaddexp(0, np.where(stego, -1, 1) * (gained + offset))
    gradients = [inputs.T @ by_activation, units.T @ by_output]
    for gradient, layer in zip(gradients, (gate.hidden, gate.outputs), strict=True):
        loss += _DECAY * (layer[:-1] ** 2).sum()
        gradient[:-1] += 2 * _DECAY * layer[:-1]
    return float(loss), np.concatenate([each.ravel() for each in gradients])


def _gate(parameters: Array) -> Gate:
    hidden, outputs = np.split(parameters, [-2 * (_UNITS + 1)])
    return Gate(hidden.reshape(-1, _UNITS), outputs.reshape(-1, 2))


def first_parameters(width: int) -> Array:
    return 0.1 * keyed_rng("gate").standard_normal((width + 1) * _UNITS + 2 * (_UNITS + 1))


def with_gate(tail: HeavyTail, examples: Examples) -> HeavyTail:
    vectors = examples.vectors.astype(np.float64)
    found = minimize(
        gate_loss,
        first_parameters(vectors.shape[1]),
        (Gate.inputs(vectors), tail.scores(vectors), examples),
        method="L-BFGS-B",
        jac=True,
        options={"maxiter": _ITERATIONS},
    )
    return HeavyTail(tail.direction, _gate(found.x))
