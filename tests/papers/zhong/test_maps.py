import numpy as np
import pytest

from mepesd_gui.features.description import describer_for
from mepesd_gui.imaging.decode import decode
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.papers.zhong import maps
from mepesd_gui.papers.zhong.description import estimator_for
from tests.support.samples import encoded, photo


def test_map_errors_follow_equations_10_to_12():
    true, estimated = np.array([[0.2, 0.1, 0.02, 0.0]]), np.array([[0.15, 0.02, 0.04, 0.005]])
    errors = maps.map_errors(estimated, true, omega=0.16)
    assert errors.mae == pytest.approx(0.155 / 4)
    assert errors.mre == pytest.approx((0.25 + 0.8 + 1 + 0.5) / 4)
    assert errors.max_f_beta == pytest.approx(1.3 * 0.5 / (0.3 + 0.5))  # precision 1, recall 1/2


def test_the_shipped_estimator_follows_the_true_map():
    picture = decode(encoded(photo(1, (300, 200))))
    estimated, true = (
        maps.estimated_map(estimator_for(describer_for(ModelSet()), picture), picture),
        maps.true_map(picture),
    )
    assert np.corrcoef(estimated.ravel(), true.ravel())[0, 1] > 0.93
