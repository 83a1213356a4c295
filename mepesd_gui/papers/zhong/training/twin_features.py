"""Describe covers and their stego twins for the discriminant backbone, with a checkpoint to resume from."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from mepesd_gui.embedding.methods import embed
from mepesd_gui.imaging.picture import Picture
from mepesd_gui.networks.training import CHECKPOINT_SECONDS
from mepesd_gui.networks.weights import Weights, read_weights, write_weights
from mepesd_gui.records.arrays import Array, keyed_rng
from mepesd_gui.records.domains import DOMAINS
from mepesd_gui.records.progress import Monitor


def twin_features(
    covers: Sequence[tuple[Picture, float]],
    describe: Callable[[Picture], Array],
    recipe: str,
    seed: int,
    checkpoint: Path,
    monitor: Monitor,
) -> Array:
    """[cover, itself or its twin, feature], for covers with their payloads. `recipe` names what `describe` uses."""
    saved = read_weights(checkpoint) if checkpoint.exists() else Weights({}, {})
    facts = {"recipe": recipe, "seed": seed}
    known, saved_at = saved.arrays if saved.settings == facts else {}, time.monotonic()
    names = [f"{cover.digest()}@{payload}" for cover, payload in covers]
    missing = [(name, *cover) for name, cover in zip(names, covers, strict=True) if name not in known]
    try:
        for name, cover, payload in monitor.each("Describing covers and their twins", missing):
            method = DOMAINS[cover.domain].reference.method
            twin = embed(method, cover, payload, keyed_rng("discriminants", seed, cover.digest(), payload))
            known[name] = np.array([describe(cover), describe(twin)], np.float32)
            if time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                write_weights(checkpoint, Weights(known, facts))
                saved_at = time.monotonic()
    finally:
        write_weights(checkpoint, Weights(known, facts))
    return np.stack([known[name] for name in names])
