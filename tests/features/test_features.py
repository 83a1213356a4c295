import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from mepesd_gui.embedding import suniward
from mepesd_gui.embedding.methods import embed
from mepesd_gui.features.content import is_photograph
from mepesd_gui.features.description import describer_for
from mepesd_gui.features.jpeg_residuals import edge_alternation
from mepesd_gui.features.matched_evidence import method_maps
from mepesd_gui.features.neighbourhood import Neighbourhoods
from mepesd_gui.features.on_device import features
from mepesd_gui.features.pixel_evidence import CONFIDENCE_BINS
from mepesd_gui.imaging.decode import decode
from mepesd_gui.imaging.picture import Raster
from mepesd_gui.imaging.tiles import view_of
from mepesd_gui.networks.runtime import run_batched
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.domains import GREY, SAVED_TWICE
from mepesd_gui.statistics import strata as history
from mepesd_gui.statistics.measure import survey
from mepesd_gui.statistics.weighted_stego import WeightedStego
from mepesd_gui.training import groups
from mepesd_gui.training.covers import CoverFile
from tests.support.samples import encoded, hidden, photo

DESCRIBER = describer_for(ModelSet())


def test_the_pixel_model_never_sees_the_pixel_it_predicts():
    pixels, at = np.asarray(photo(1, (256, 256))), np.array([100 * 256 + 100])
    changed = pixels.copy()
    changed[100, 100] ^= 4
    (before, offset), (after, moved) = (Neighbourhoods.of(each).rows(at) for each in (pixels, changed))
    np.testing.assert_allclose(before, after, atol=0.05)
    assert abs(moved - offset) == pytest.approx(4, abs=0.05)


@given(st.integers(0, 99), st.integers(1, 900), st.sampled_from([0, 1, 40]))
def test_the_compiled_pixel_model_equals_torchs(seed, count, noise):
    rng = np.random.default_rng(seed)
    pixels = np.clip(np.asarray(photo(seed % 4, (64, 64))) + rng.normal(0, noise, (64, 64)), 0, 255).astype(np.uint8)
    inputs = Neighbourhoods.of(pixels).rows(rng.integers(pixels.size, size=count))
    expected = run_batched(DESCRIBER.network("pixel-model"), *inputs, batch=2048, axis=1)
    np.testing.assert_allclose(DESCRIBER.pixel_model()(*inputs), expected, rtol=1e-3, atol=1e-7)


@pytest.mark.parametrize("size", [(200, 150), (64, 96)])
def test_the_device_reads_a_batch_of_planes_as_the_compiled_code_reads_each(size):
    planes = np.stack([np.asarray(photo(number, size)) for number in range(3)])
    planes[1, :40], planes[2] = 255, 77
    maps = np.stack([suniward.changes(each, 0.2).up for each in planes])
    others = np.stack([method_maps(each, np.arange(each.size)) for each in planes])
    on_device = features(describer_for(ModelSet(), "auto").network("pixel-model"), planes, maps, others)
    np.testing.assert_allclose(on_device, DESCRIBER.pixel_features(planes, maps, matched=True), atol=0.01)


@pytest.mark.parametrize(("method", "test"), [("lsb-replacement", 0), ("lsb-top", 1)])
def test_structural_tests_see_replacement(method, test):
    covers = [photo(number, (200, 200), "RGB") for number in range(6)]
    clean, stego = (
        np.mean([WeightedStego().read(decode(encoded(each)), DESCRIBER, 0)[test] for each in images])
        for images in (covers, [hidden(each, method, 0.2, key) for key, each in enumerate(covers)])
    )
    assert clean < (1, 2.2)[test] and stego > (3.5, 4)[test]  # the second is the largest of 18 prefixes


def test_a_stretched_histogram_is_not_replacement():
    stretched = [
        photo(number, (200, 200), "RGB").point(lambda value: min(255, round(1.37 * value))) for number in range(6)
    ]
    assert (
        np.mean([WeightedStego().read(decode(encoded(each)), DESCRIBER, 0) for each in stretched], axis=0).max() < 1.5
    )


def _stratum(first_step):
    pictures = [
        decode(encoded(first_step(photo(number, (288, 288), "RGB")), "JPEG", quality=75)) for number in range(8)
    ]
    return set(history.histories_of([survey(each) for each in pictures]))


def _saved(image, quality):
    return Image.open(io.BytesIO(encoded(image, "JPEG", quality=quality)))


def test_processing_history_is_recognised():
    assert _stratum(lambda image: image) == {"jpeg-coarse"}
    assert _stratum(lambda image: _saved(image, 60)) == _stratum(lambda image: _saved(image, 85)) == {SAVED_TWICE}


def test_block_edges_alternate_after_a_save_at_half_the_size_and_not_where_tiles_meet():
    def alternation(image):
        return edge_alternation(view_of(decode(encoded(image, "JPEG")), 0).luminance).item()

    plain = photo(0, (288, 288)).resize((1100, 800))
    assert abs(alternation(plain)) < 0.03 and alternation(_saved(plain.reduce(2), 50).resize(plain.size)) > 0.1


def test_training_takes_a_large_photos_stratum_from_the_whole_of_it(tmp_path, monkeypatch):
    monkeypatch.setattr(groups, "strata_of", lambda images: [str(each.history.sum()) for each in images])
    (path := tmp_path / "large.jpg").write_bytes(encoded(photo(0, (288, 288)).resize((800, 600)), "JPEG", quality=95))
    files = (CoverFile(path, "set", "set/a", "digest", "jpeg", False, 600),) * 3
    [group] = groups.make_groups(groups.GroupPlan("combined", "jpeg", files, "a", None, (), ""), ModelSet(), "cpu")
    whole = survey(decode(path.read_bytes()))
    assert (group.stratum, group.table) == (str(whole.history.sum()), whole.table)


@pytest.mark.parametrize("method", ["hugo", "hill", "mipod", "mg"])
def test_matched_evidence_begins_with_the_plain_bins_and_answers_to_each_method(method):
    cover = Raster(np.asarray(photo(1, (128, 128)))[None])
    plain, matched = (DESCRIBER.combined(cover, [name]) for name in ("pixel-evidence", "matched-evidence"))
    assert np.array_equal(matched[: len(plain)], plain)
    moved = DESCRIBER.combined(embed(method, cover, 0.4, np.random.default_rng(0)), ["matched-evidence"]) - matched
    own_map = ["hugo", "hill", "mipod", "mg"].index(method)
    assert moved[len(plain) :].reshape(CONFIDENCE_BINS, 8, -1)[:, own_map, 1].sum() > 0


def test_only_photographs_are_judged():
    screen = Image.new("RGB", (400, 300), "#eeeeee")
    screen.paste(photo(0, (150, 150), "RGB"), (10, 10))
    ImageDraw.Draw(screen).text((200, 40), "Hello\n" * 9, fill="black")
    for kind in ("PNG", "JPEG"):
        assert is_photograph(decode(encoded(photo(), kind)))
        assert not any(
            is_photograph(decode(encoded(each, kind)))
            for each in (screen, Image.new("L", (99, 99), 7), photo(0, (20, 20)))
        )
    assert np.isfinite(DESCRIBER.combined(decode(encoded(screen)))).all()


@pytest.mark.parametrize("background", [0, 128, 246, 255])
@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
def test_a_subject_on_a_plain_background_is_a_photograph(background, kind):
    plain = Image.new("RGB", (400, 300), (background,) * 3)
    plain.paste(photo(0, (240, 200), "RGB"), (80, 50))
    assert is_photograph(decode(encoded(plain, kind)))


@pytest.mark.real_data
def test_a_real_photo_on_a_plain_background_is_judged(data):
    assert is_photograph(decode((data / "carriers/rgba-two-bits.png").read_bytes()))


def test_a_faint_target_gets_the_mean_of_several_twins_and_the_first_target_one(tmp_path):
    files = []
    for number in range(3):
        (path := tmp_path / f"{number}.png").write_bytes(encoded(photo(number, (128, 128))))
        files.append(CoverFile(path, "set", "set/a", str(number), "grey", False, 128))
    first, faint = GREY.thorough_targets[:2]
    plans = groups.plan("combined", "grey", files * 20, GREY.thorough_targets, groups.Budget(0, 2, faint_twins=3), 0)
    assert len(plans) > 3 and all(each.targets.count(first) == 1 and each.targets.count(faint) >= 3 for each in plans)

    def spread(twins):
        planned = groups.GroupPlan("combined", "grey", tuple(files), "a", None, (faint,) * twins, "")
        return np.linalg.norm(groups.make_groups(planned, ModelSet(), "cpu")[0].shifts[faint])

    assert 0.3 < spread(4) / spread(1) < 0.8
