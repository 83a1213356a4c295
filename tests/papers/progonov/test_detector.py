import numpy as np
import pytest
import scipy.io
from PIL import Image

from mepesd_gui.imaging.decode import decode
from mepesd_gui.papers.progonov.fld_ensemble import best_subspace, fit_ensemble
from mepesd_gui.papers.progonov.spam import spam_features
from mepesd_gui.training.total_error import total_error
from tests.support.samples import encoded


@pytest.mark.real_data
def test_spam_equals_the_matlab_code(data):
    # The reference was computed on the cover saved at quality 75 and decompressed without rounding.
    pixels = decode(encoded(Image.open(data / "reference/seal1.png"), "JPEG", quality=75)).luminance.pixels(np.float64)
    np.testing.assert_allclose(
        spam_features(pixels), scipy.io.loadmat(data / "reference/seal1-spam.mat")["features"].ravel(), atol=1e-6
    )


def test_spam_of_a_ramp():
    straight, diagonal = spam_features(np.tile(np.arange(0, 20, 2, dtype=np.uint8), (9, 1))).reshape(2, 7, 7, 7)
    assert (straight[1, 1, 1], straight[3, 3, 3], straight[5, 5, 5]) == (0.25, 0.5, 0.25)
    assert (diagonal[1, 1, 1], diagonal[5, 5, 5]) == (0.5, 0.5)


def test_the_ensemble_nears_the_best_possible_error():
    rng = np.random.default_rng(0)
    covers, stegos = (
        rng.normal(size=(2, 2400, 60)) + np.array([0, 2 / 60**0.5])[:, None, None]
    )  # two deviations apart: 0.159
    ensemble = fit_ensemble(covers[:1200], stegos[:1200], best_subspace(covers[:1200], stegos[:1200], rng), rng)
    assert 0.13 < total_error(ensemble.votes(covers[1200:]), ensemble.votes(stegos[1200:])) < 0.2
    assert total_error(np.zeros(5), np.zeros(5)) == 0.5 and total_error(np.zeros(5), np.ones(5)) == 0
