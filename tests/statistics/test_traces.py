"""The trace model: its tiles, null and training."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mepesd_gui.embedding.in_tiles import TileEmbedder
from mepesd_gui.embedding.methods import embed
from mepesd_gui.features.description import describer_for
from mepesd_gui.features.jpeg_traces import HISTORY_FEATURES, trace_features
from mepesd_gui.imaging.blocks import Component
from mepesd_gui.imaging.busy_tiles import busy_corners, cut, tile_corners
from mepesd_gui.imaging.decode import decode
from mepesd_gui.imaging.picture import Jpeg, standard_table
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.arrays import keyed_rng
from mepesd_gui.records.domains import JPEG
from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.methods import Target
from mepesd_gui.records.models import TRACE_MODEL
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.training import TrainingSettings
from mepesd_gui.scoring.novelty import NoveltyEngine, distances
from mepesd_gui.statistics.traces.model import FAMILIES, UNKNOWN_SERVICE
from mepesd_gui.statistics.traces.statistic import Traces
from mepesd_gui.workflows.train import train
from tests.support.samples import encoded, photo

DESCRIBER = describer_for(ModelSet())
ENGINE = NoveltyEngine(Traces().null(ModelSet(), JPEG, "jpeg-coarse"))
quick = settings(max_examples=30, deadline=None, derandomize=True)


def half_blank(side):
    pixels = np.tile(photo(5, (128, 128)), (side // 128, side // 128))
    pixels[:, side // 2 :] = 200
    return Component.compress(pixels, standard_table(80))


@quick
@given(st.integers(4, 70), st.integers(4, 70), st.integers(1, 12), st.booleans())
def test_busy_tiles_are_distinct_and_inside_the_picture(rows, columns, count, blank):
    blocks = keyed_rng(rows, columns).integers(0, 1 if blank else 4, (rows, columns, 8, 8), np.int16)
    part = Component(blocks, standard_table(75))
    corners = busy_corners(part, count)
    assert 1 <= len(np.unique(corners, axis=0)) == len(corners) <= count
    for (y, x), tile in zip(corners, cut(blocks, corners), strict=True):
        assert np.array_equal(tile, blocks[y : y + 16, x : x + 16])


def test_busy_tiles_leave_the_blank_half_alone():
    assert busy_corners(half_blank(768), 12)[:, 1].max() < 48


@pytest.mark.parametrize("target", [Target("j-uniward", 0.4), Target("uerd", 0.4), Target("nsf5", 0.2)], ids=str)
def test_embedding_in_tiles_changes_as_many_as_embedding_in_the_whole(target):
    part = half_blank(640)
    corners = busy_corners(part, 8)
    embedder = TileEmbedder(part, corners)
    whole = embed(target.method, Jpeg((part,)), target.payload, keyed_rng(1)).luminance.coefficients
    changes = [
        np.count_nonzero(each != embedder.cover) for each in (embedder.embed(target, keyed_rng(2)), cut(whole, corners))
    ]
    assert changes[0] == pytest.approx(changes[1], rel=0.12)


def test_features_do_not_tell_a_picture_from_its_negative():
    part = half_blank(256)
    tiles = cut(part.coefficients, tile_corners(part))
    features = trace_features(tiles, part.table)
    assert features[:, -HISTORY_FEATURES:].any()
    assert np.allclose(features, trace_features(-tiles, part.table), atol=1e-4)


def _users(count, images, source_distance, rng):
    """Readings whose scores err as the null says they may."""
    directions = ENGINE.width - 2 * len(FAMILIES)
    source, own = rng.normal(size=(count, 1, ENGINE.width)), rng.normal(size=(count, images, ENGINE.width))
    spread = np.sqrt([3 * source_distance + UNKNOWN_SERVICE] * 2 + [0, 0] + [source_distance / directions] * directions)
    readings = source * spread + own * np.sqrt([0.3, 0.3, 0, 0] + [0.3 / directions] * directions)
    readings[..., 2:4] = UNKNOWN_SERVICE
    return readings


@pytest.mark.parametrize("images", [1, 3, 12, 60])
@pytest.mark.parametrize("source_distance", [0, 0.05, 1])
def test_innocent_sources_get_honest_p_values_however_far_they_lie(images, source_distance):
    log_p = ENGINE.pooled(_users(1500, images, source_distance, keyed_rng(images, source_distance)))
    assert np.mean(log_p < np.log(0.01)) < 0.014


def test_the_shared_distance_is_told_from_the_noise():
    shared, noise = distances(_users(300, 12, 0.2, keyed_rng("distances"))[..., 4:])
    assert (shared.mean(), noise.mean()) == pytest.approx((0.2, 0.3 / 12), rel=0.05)


@pytest.mark.real_data
def test_the_shipped_model_sees_embedding_in_a_service_that_it_never_saw(data):
    covers = [decode(min(folder.iterdir()).read_bytes()) for folder in sorted((data / "senders").iterdir())[:12]]
    before = np.array([Traces().read(each, DESCRIBER, 0) for each in covers])
    assert ENGINE.pooled(before).min() > np.log(0.02)
    for number, (method, payload) in enumerate(each.target for each in FAMILIES):
        after = np.array(
            [Traces().read(embed(method, each, payload, keyed_rng(each.digest())), DESCRIBER, 0) for each in covers]
        )
        promised = [
            Traces().read_twins(each, [Target(method, payload)], DESCRIBER, 0)[method, payload] for each in covers
        ]
        moved = (after - before)[:, number].mean()
        assert moved > 0.5 and moved == pytest.approx((promised - before)[:, number].mean(), rel=0.3)


def test_training_gives_a_model_that_analysis_reads(tmp_path):
    def trained(count, out):
        for number in range(count):
            (tmp_path / "covers").mkdir(exist_ok=True)
            (tmp_path / f"covers/{number}.jpg").write_bytes(encoded(photo(number, (128, 128)), "JPEG", quality=80))
        return train(
            TrainingSettings((tmp_path / "covers",), tmp_path / out, TRACE_MODEL, steps=20, workers=1), Monitor()
        )

    with pytest.raises(MepesdError, match="at least 20 different photographs"):
        trained(3, "few")
    assert "24 pairs" in trained(24, "out")
    picture = decode(encoded(photo(99, (128, 128)), "JPEG", quality=80))
    own, shipped = (Traces().read(picture, describer_for(ModelSet(each)), 0) for each in (tmp_path / "out", None))
    assert own.shape == shipped.shape == (ENGINE.width,) and np.isfinite(own).all() and not np.allclose(own, shipped)
