"""These run on a GPU where one works, and otherwise on the CPU."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from mepesd_gui.embedding import juniward, suniward
from mepesd_gui.imaging.blocks import Component, blocks_to_plane, forward_dct
from mepesd_gui.imaging.picture import Jpeg, Raster, standard_table
from mepesd_gui.networks.runtime import pick_device
from mepesd_gui.papers.zhong.training.twin_source import TwinSource, whole_tile
from tests.support.samples import photo

PAYLOADS = (0.05, 0.4)


def cover(seed, jpeg, contrast=1.0, size=(256, 256)):
    plane = np.clip(contrast * (np.asarray(photo(seed, size)) - 128.0) + 128, 0, 255).astype(np.uint8)
    return whole_tile(Jpeg((Component.compress(plane, standard_table(80)),)) if jpeg else Raster(plane[None]))


def source_of(picture, its_map=None):
    its_map = np.zeros((256, 256)) if its_map is None else its_map
    return TwinSource([(picture, its_map[None])], PAYLOADS, torch.device(pick_device()))


def places(*numbers):
    return torch.tensor(numbers, device=pick_device())


def keys(seed=0):
    return torch.Generator(pick_device()).manual_seed(seed)


@given(st.integers(0, 20), st.booleans(), st.sampled_from([0, 1, 4]), st.sampled_from([(256, 256), (96, 200)]))
def test_the_chances_of_change_are_the_simulators(seed, jpeg, contrast, size):
    picture = cover(seed, jpeg, contrast, size)
    ups, downs = (each.cpu().numpy() for each in source_of(picture).chances(places(0, 0), places(0, 1)))
    for payload, up, down in zip(PAYLOADS, ups, downs, strict=True):
        true = juniward.changes(picture.luminance, payload) if jpeg else suniward.changes(picture.main_plane(), payload)
        np.testing.assert_allclose([up, down], [true.up, true.down], atol=1e-3)


@pytest.mark.parametrize("jpeg", [False, True])
def test_every_twin_has_its_own_key_and_the_pixels_that_its_file_would_have(jpeg):
    picture = cover(1, jpeg, contrast=2)
    source, chosen, payloads = source_of(picture), places(0, 0), places(1, 1)
    twins = source.twins(chosen, payloads, keys(), boost=2)
    moves = twins[:, 1] - twins[:, 0]
    for sign, chances in zip((1, -1), source.chances(chosen, payloads), strict=True):
        assert int((moves == sign).sum()) == pytest.approx(float((2 * chances).clamp(max=0.5).sum()), rel=0.1)
    assert (moves[0] * moves[1]).sum().abs() < 0.2 * moves[0].abs().sum()
    assert source.picture(0, twins[1, 0]).digest() == picture.digest()
    shown = source.inputs(chosen, twins)[0].cpu().numpy()
    assert (shown[3, 0] != source.picture(0, twins[1, 1]).main_plane()).mean() < 0.01  # ties in rounding


@pytest.mark.parametrize("jpeg", [False, True])
def test_a_turned_and_rolled_map_stays_on_its_pixels_or_coefficients(jpeg):
    def sizes(plane):
        return blocks_to_plane(np.abs(forward_dct(plane - 128.0))) if jpeg else plane

    picture = cover(2, jpeg)
    source, seen = source_of(picture, sizes(picture.main_plane())), set()
    twins = source.twins(places(0), places(0), keys())
    for turn in range(8):
        pixels, maps = (each.cpu().numpy() for each in source.inputs(places(0), twins, turn, (13, 70)))
        np.testing.assert_allclose(maps[:, 0], [sizes(pixels[0, 0])] * 2, atol=1)
        seen.add(pixels.tobytes())
    seen.add(source.inputs(places(0), twins)[0].cpu().numpy().tobytes())
    assert len(seen) == 1 + (4 if jpeg else 8)
