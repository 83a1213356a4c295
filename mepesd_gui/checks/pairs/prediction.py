"""Predict a value from those around it, by least squares on its own surroundings.

How the channels go together varies across a picture, so a filter for each place beats one for the whole.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mepesd_gui.records.arrays import Array

_GREY, _COLOUR = (3, 12), (1, 8)  # in pixels: the reach of the filter, and of the surroundings that it is fitted on
_RIDGE, _CALM = 10.0, 10.0  # squared levels
_NEAR = 2.5  # pixels, within which the filter's errors give the variance
_LEAST_VARIANCE = 0.03


def _mirrored(middle: int, reach: int, length: int) -> Array:
    last = length - 1
    return last - abs(last - abs(np.arange(middle - reach, middle + reach + 1)))


def _regressors(patch: Array, channel: int, reach: int) -> tuple[Array, Array]:
    """From [row, column, channel] to what is known, [pixel, term], and what is wanted, [pixel]."""
    side, channels = 2 * reach + 1, patch.shape[2]
    windows, centre = sliding_window_view(patch, (side, side), (0, 1)).reshape(-1, channels, side**2), side**2 // 2
    windows = windows - windows[..., centre + np.array([-1, 1, -side, side])].mean(axis=2, keepdims=True)
    if channels == 1:  # opposite neighbours share a weight
        return windows[:, 0, :centre] + windows[:, 0, :centre:-1], windows[:, 0, centre]
    return np.delete(windows.reshape(len(windows), -1), channel * side**2 + centre, axis=1), windows[:, channel, centre]


def prediction_errors(first: Array, second: Array, at: Array) -> Array:
    """[error in levels or its variance, place], for the mean of two pictures [row, column, channel].

    `at` is [axis, place]. Both sides of the pictures must be longer than 15 pixels.
    """
    reach, around = _GREY if first.shape[2] == 1 else _COLOUR
    distances = (np.mgrid[-around : around + 1, -around : around + 1] ** 2).sum(axis=0).ravel()  # squared
    nearness = (distances > 0) * np.exp(-1.5 * distances / around**2)
    near = (distances > 2) * np.exp(-distances / (2 * _NEAR**2))  # the nearest errors hold the value itself
    found = np.empty((2, at.shape[1]))
    for number, (row, column, channel) in enumerate(at.T):
        area = np.ix_(_mirrored(row, reach + around, len(first)), _mirrored(column, reach + around, first.shape[1]))
        known, wanted = _regressors((first[area].astype(float) + second[area]) / 2, channel, reach)
        weights = nearness / (np.einsum("ij,ij->i", known, known) / known.shape[1] + _CALM)
        weighted = known * (weights / weights.mean())[:, None]
        inverse = np.linalg.inv(weighted.T @ known + _RIDGE * np.eye(known.shape[1]))
        leverages = np.einsum("ij,ij->i", known @ inverse, weighted)
        errors = (wanted - known @ (inverse @ (wanted @ weighted))) / (1 - leverages)  # each as if it were left out
        found[:, number] = errors[len(errors) // 2], near @ errors**2 / near.sum() + _LEAST_VARIANCE
    return found
